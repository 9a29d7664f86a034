"""From a file's graph to a draft, and from a draft to a valid graph."""

import json
import os
import re
from copy import deepcopy
from pathlib import Path

from ....asset import NO_GRAPH, Asset
from ....diagnostics import FlowgraphError, error
from ....graph import Graph
from ....ops.definition import ADAPTERS
from ....scene.model import SceneModel
from ... import open_asset
from ...json_text import parse_json
from ..animations import HOSTED
from ..document import EXTENSION, Document, Json, dig
from ..exporting.ordering import array_at
from ..properties import FLAGS
from ..reader import read
from ..references import CAMERAS, LAMPS, MATERIALS, references
from ..structure import ROOT
from ..upgrade import write_by_the_letter
from .draft import ORIGIN, SPARE, Draft, living

MENDABLE = {"input-type", "missing-input", "unknown-output", "configuration"}
MENDABLE |= {"value-order", "flow-order", "flow-cycle"}
"""A graph that was rejected for these alone can be corrected in the editor."""
STUBS: dict[str, Json] = {
    "/nodes": {},
    "/animations": {HOSTED: True},
    MATERIALS: {"pbrMetallicRoughness": {}},
    LAMPS: {"type": "point"},
    CAMERAS: {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}},
}
MOST_STUBS = 10_000
SPELLED = re.compile(r'"(/nodes|/materials|/cameras|/animations)/(\d{1,9})"')


def open_graph_file(path: str | os.PathLike[str]) -> Document:
    """An asset, or the JSON of the glTF extension or of one graph. Raises FlowgraphError."""
    try:
        return open_asset(path)
    except FlowgraphError as fault:
        if fault.diagnostics[0].code != "not-gltf":
            raise
    given = parse_json(Path(path).read_bytes())
    extension = dig(given, f"extensions/{EXTENSION}") or dig(given, EXTENSION) or given
    if dig(extension, "declarations"):
        extension = {"graphs": [extension]}
    if not dig(extension, "graphs"):
        raise error("no-graph", NO_GRAPH)
    root: Json = {"asset": {"version": "2.0"}, "extensions": {EXTENSION: extension}}
    # It has no scene, so it gets a nameless one that is large enough for what it names.
    graphs = filter(None, read(Document(deepcopy(root))).graphs)
    named = [(each.collection, each.member or 0) for graph in graphs for each in references(graph)]
    named += [(kind, int(index)) for kind, index in SPELLED.findall(json.dumps(extension))]
    for collection, index in named:
        if collection in STUBS and index < MOST_STUBS:
            items = array_at(root, collection)
            items += [deepcopy(STUBS[collection]) for _ in range(len(items), index + 1)]
    root["extensionsUsed"] = [name for name in FLAGS.values() if name in json.dumps(extension)]
    return Document(root)


def draft_of(root: Json, asset: Asset, index: int) -> Draft:
    """`root` has been repaired by reading the asset from it.

    Raises FlowgraphError if there is no such graph, or its JSON is too damaged.
    """
    location = f"{ROOT}/graphs/{index}"
    faults = [each for each in asset.errors if f"{each.location}/".startswith(f"{location}/")]
    is_mendable = faults and all(each.code in MENDABLE for each in faults)
    known = asset.graph(index).nodes if not is_mendable else []
    source = root["extensions"][EXTENSION]["graphs"][index]
    nodes = dict(enumerate(source.get("nodes", ())))
    for place, node in enumerate(known):
        if node.origin != place:
            nodes[place] = {**nodes[place], ORIGIN: node.origin}
    draft = Draft(location, asset.scene)
    draft.set_header({key: part for key, part in source.items() if key != "nodes"})
    draft.put(nodes)
    draft.changed.clear()
    return draft


def view_of(graph: Graph, scene: SceneModel) -> Draft:
    """A graph of another format, which the editor shows and does not change."""
    draft = Draft(graph.location, scene)
    draft.graph, draft.nodes = graph, [{"op": node.op} for node in graph.nodes]
    draft.header = {"variables": [{}] * len(graph.variables), "events": [{}] * len(graph.events)}
    return draft


def finished(draft: Draft) -> Json:
    """The graph as the specification wants it. Raises FlowgraphError where it cannot be."""
    graph, source = draft.playable(), deepcopy(draft.header)
    declarations = source.setdefault("declarations", [])
    declarations.append({"op": "", "extension": ADAPTERS})  # What has this is dropped.
    source["nodes"] = [
        _tidied(deepcopy(node), set(each.inputs))
        if node
        else {"declaration": len(declarations) - 1}
        for node, each in zip(draft.nodes, graph.nodes, strict=True)
    ]
    write_by_the_letter(source, graph, draft.scene)
    _close_gaps(source)
    return {key: part for key, part in source.items() if part not in ([], {})}


def _tidied(node: Json, inputs: set[str]) -> Json:
    node["values"] = {name: each for name, each in node.get("values", {}).items() if name in inputs}
    for each in node["values"].values():
        if "node" in each:  # What it is linked to may have another type by now.
            each.pop("type", None)
    empty = [key for key in ("configuration", "values", "flows") if not node.get(key)]
    return {key: part for key, part in node.items() if key not in (ORIGIN, SPARE, *empty)}


def _close_gaps(source: Json) -> None:
    """Drop the deleted variables and events."""
    moved = {}
    for kind in ("variable", "event"):
        members, kept = source.get(f"{kind}s", []), living(source, kind)
        moved[kind] = {old: new for new, old in enumerate(kept)}
        source[f"{kind}s"] = [members[index] for index in kept]
    for node in source.get("nodes", ()):
        declaration = source["declarations"][int(node["declaration"])]
        kind, config = declaration["op"].partition("/")[0], node.get("configuration", {})
        if kind not in moved or "extension" in declaration:
            continue
        for name in {kind, f"{kind}s"} & config.keys():
            config[name]["value"] = [moved[kind].get(old, old) for old in config[name]["value"]]
        if declaration["op"] == "variable/set":
            node["values"] = {str(moved[kind][int(n)]): v for n, v in node["values"].items()}

"""From a file's graph to a draft, and from a draft to a valid graph."""

from copy import deepcopy

from ....asset import Asset
from ....graph import Graph
from ....runtime.operation import ADAPTERS
from ....scene.model import SceneModel
from ..document import EXTENSION, Json
from ..read_only_properties import ROOT
from ..upgrade import rewrite_to_specification
from .draft import ORIGIN, SPARE, Draft, living

MENDABLE = {"input-type", "missing-input", "unknown-output", "configuration"}
MENDABLE |= {"value-order", "flow-order", "flow-cycle"}
"""A graph that was rejected for these alone can be corrected in the editor."""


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
    rewrite_to_specification(source, graph, draft.scene)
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

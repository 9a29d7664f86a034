"""Makes one graph of all the glTF graphs of a file, which then run together and share events."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from ..asset import Asset
from ..diagnostics import FlowgraphError, error
from ..graph import Graph, NodeSource
from ..scene.model import SceneModel
from .gltf.document import EXTENSION, Json
from .gltf.faults import Faults
from .gltf.read_only_properties import ROOT, DocumentStructure
from .gltf.reader import TRAITS, read_graph

Writer = Callable[[SceneModel], tuple[Json, list[NodeSource]]]
"""Returns a graph's JSON, valid by the specification, and where each of its nodes comes from."""
MARK = "flowgraphSource"
"""The key under which a node or a variable takes its place in the file through the merge."""


def merger_of(
    root: Json, asset: Asset, edited: Mapping[int, Writer] = {}
) -> Callable[[], Graph] | None:
    """Return the function that merges an asset's graphs, once. None unless it has several.

    `root` is the JSON as reading has repaired it, and `edited` writes the graphs that differ.
    """
    count = asset.formats.count(TRAITS)
    if count < 2:
        return None
    graphs = {index: graph for index, graph in enumerate(asset.graphs[:count]) if graph}
    return cache(partial(_merge, root, asset.scene, graphs, edited)) if graphs else None


def _merge(
    root: Json, scene: SceneModel, graphs: Mapping[int, Graph], edited: Mapping[int, Writer]
) -> Graph:
    # Imported here, so that loading a file does not wait for them.
    from .gltf.exporting.copying import copy_json
    from .gltf.exporting.graph_merging import merge_graphs_of_file
    from .gltf.upgrade import rewrite_to_specification

    parts, names = [], [each.name for each in graphs.values()]
    for index, graph in graphs.items():
        label = graph.name if graph.name and names.count(graph.name) == 1 else f"Graph {index}"
        if index in edited:
            part, sources = edited[index](scene)
            at = f"{ROOT}/graphs/{index}/nodes"
            sources = [e._replace(location=f"{at}/{i}", number=i) for i, e in enumerate(sources)]
        else:
            part = copy_json(root["extensions"][EXTENSION]["graphs"][index])
            sources = list(map(graph.source_of, rewrite_to_specification(part, graph, scene)))
        for node, source in zip(part.get("nodes", ()), sources, strict=True):
            node[MARK] = source._replace(context=label)
        for place, variable in enumerate(part.get("variables", ())):
            variable[MARK] = NodeSource(graph.locate_variable(place), place, context=label)
        parts.append(part)
    try:
        whole, faults = merge_graphs_of_file(parts), Faults()
    except FlowgraphError as fault:
        raise error("graph-conflict", fault.diagnostics[0].message, ROOT) from None
    merged = read_graph(whole, ROOT, DocumentStructure(root), faults, None)
    if merged is None:
        raise FlowgraphError(*faults.found)
    merged.name = "All graphs"
    _trace_nodes(merged, list(map(_mark_of, whole.get("nodes", ()))))
    _trace_variables(merged, list(map(_mark_of, whole.get("variables", ()))))
    return merged


def _mark_of(item: Json) -> NodeSource | None:
    return found if isinstance(found := item.get(MARK), NodeSource) else None


def _trace_nodes(graph: Graph, sources: Sequence[NodeSource | None]) -> None:
    """Give each node its source. One that was added belongs to the file's node that it serves."""
    main: dict[NodeSource | None, int] = {}
    for index, source in enumerate(sources):
        if source not in main or not graph.nodes[main[source]].has_flows:
            main[source] = index
    served = None
    for node, source in zip(graph.nodes, sources, strict=True):
        node.source = served = source or served
        node.origin = main[served]


def _trace_variables(graph: Graph, sources: Sequence[NodeSource | None]) -> None:
    """Locate each variable, and call it `name@graph` if an earlier graph has its name."""
    graph.variable_locations = [each.location if each else graph.location for each in sources]
    owners: dict[str, str] = {}
    for index, (variable, source) in enumerate(zip(graph.variables, sources, strict=True)):
        name = variable.name
        if source and name and owners.setdefault(name, source.context) != source.context:
            graph.variables[index] = variable._replace(name=f"{name}@{source.context}")

"""Reads the graphs that can become trees: sound ones, mendable ones, and release 1.0's drafts."""

from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...asset import Asset
from ...formats.gltf.document import EXTENSION, Json
from ...formats.gltf.faults import Faults
from ...formats.gltf.graph_header import GraphHeader
from ...formats.gltf.read_only_properties import ROOT
from ...formats.gltf.reader import SCHEDULE, TRAITS
from ...formats.gltf.upgrade.rewriter import links
from ...graph import Graph, Node, Sockets
from ...ops import REGISTRY
from ...runtime.operation import ADAPTERS
from ...scene.model import SceneModel
from ...values import NULL, REF
from .lenient_nodes import lenient_node

MENDABLE = {"input-type", "missing-input", "unknown-output", "configuration"}
MENDABLE |= {"value-order", "flow-order", "flow-cycle"}
"""A graph that was rejected for these alone can be corrected in the editor."""
ORIGIN, SPARE, DELETED = "flowgraphOrigin", "flowgraphSpare", "flowgraphDeleted"
"""Keys that only a draft has: on a node that a repair added, on a node for the constants that its
links have replaced, and on a variable or event."""
MOST_READINGS = 8
"""How often a node is read again as the types of its inputs change, which in a loop may not end."""


class GraphSource(NamedTuple):
    """A graph's repaired JSON, and what was read from it. A deleted node has no `op`."""

    json: Json
    graph: Graph
    deleted_variables: Collection[int] = ()
    deleted_events: Collection[int] = ()


def read_imported(root: Json, asset: Asset, index: int) -> GraphSource:
    """Return one of a file's glTF graphs. Reading the asset from `root` has repaired that.

    Raises FlowgraphError if there is no such graph, or its JSON is too damaged.
    """
    location = f"{ROOT}/graphs/{index}"
    faults = [each for each in asset.errors if f"{each.location}/".startswith(f"{location}/")]
    is_mendable = faults and all(each.code in MENDABLE for each in faults)
    graph = None if is_mendable else asset.graph(index)
    json = root["extensions"][EXTENSION]["graphs"][index]
    return GraphSource(json, graph or _read_leniently(json, asset.scene, location))


def read_draft(header: Json, nodes: Sequence[Json | None], scene: SceneModel) -> GraphSource:
    """Return a graph as release 1.0 stored it after an edit: in any order, with gaps and faults."""
    own = [{k: v for k, v in (node or {}).items() if k not in (ORIGIN, SPARE)} for node in nodes]
    json = {**header, "nodes": own}
    graph = _read_leniently(json, scene, f"{ROOT}/graphs/0")
    for node, written in zip(graph.nodes, nodes, strict=True):
        node.origin = (written or {}).get(ORIGIN, node.origin)
    variables, events = (
        {index for index, each in enumerate(header.get(key, ())) if DELETED in each}
        for key in ("variables", "events")
    )
    return GraphSource(json, graph, variables, events)


def _read_leniently(json: Json, scene: SceneModel, location: str) -> Graph:
    """Return a graph in which each node has the sockets that suit it best. It cannot be run."""
    graph, nodes = Graph(TRAITS, SCHEDULE, location), json.get("nodes", ())
    header = GraphHeader(json, graph, Faults(), lambda p: scene.fixed_value(p, REF) or NULL, None)
    for index, read in enumerate(header.declarations):
        if read and json["declarations"][index].get("extension") == ADAPTERS:
            header.declarations[index] = read._replace(op=REGISTRY[read.name])
    graph.nodes = [Node("", Sockets(), {}, {}, {}, i, supported=False) for i in range(len(nodes))]
    readers, readings = defaultdict(list), [0] * len(nodes)
    for index, node in enumerate(nodes):
        for link in links(node, "values"):
            readers[int(link["node"])].append(index)
    pending = deque(index for index, node in enumerate(nodes) if node)
    waiting = set(pending)
    while pending:
        waiting.remove(index := pending.popleft())
        outputs = graph.nodes[index].sockets.outputs
        graph.nodes[index] = lenient_node(nodes[index], index, graph, header)
        readings[index] += 1
        if graph.nodes[index].sockets.outputs != outputs and readings[index] < MOST_READINGS:
            again = sorted(set(readers[index]) - waiting)
            pending += again
            waiting.update(again)
    return graph

"""Adds the nodes that serve all uses at once, and so can only be made after the last."""

from ..graph import Link, NodeSource
from ..scene.model import VISIBLE
from ..values import BOOL
from .artist.appearance import FLAG_PATHS
from .emitter import Emitter
from .model import NodePath
from .tables import GraphTables
from .terms import Term, literal, zero


def add_start(tables: GraphTables) -> None:
    """Add the first node of the graph: a handler that runs before any behaviour's."""
    tables.graph.order.append(Emitter(tables.graph, tables.graph.nodes).add("event/onStart"))
    tables.paths.append(NodePath(-1, ()))
    tables.common_nodes.append(0)


def finish(tables: GraphTables, has_start: bool) -> None:
    """Complete a graph whose uses are all placed."""
    emit = Emitter(tables.graph, tables.graph.nodes)
    if has_start:
        _keep_authored_values(emit, tables)
    _hide_variants(emit, tables)


def _keep_authored_values(emit: Emitter, tables: GraphTables) -> None:
    """Let the first handler read each property that a node may set back."""
    graph, count = tables.graph, len(tables.graph.nodes)
    values = {
        index: _copy_of(emit, pointer, graph.variables[index].type)
        for index, pointer in tables.authored().items()
    }
    if values:
        graph.nodes[0].flows = {"out": Link(emit.assign_all(values), "in")}
    graph.nodes[0].source = NodeSource("/behaviours", 0, "", "the scene", "The start of play")
    _adopt(tables, count, 0)


def _copy_of(emit: Emitter, pointer: str, type_: str) -> Term:
    """In Babylon.js, a variable that is set straight from a transform goes on following that."""
    value = emit.result(emit.pointer_at("get", pointer, type_))
    is_transform = pointer.startswith("/nodes/") and type_ != BOOL
    return emit.math("add", value, zero(type_)) if is_transform else value


def _hide_variants(emit: Emitter, tables: GraphTables) -> None:
    """Give each object one chain that hides all its variants, for each switch to run first."""
    variants: dict[str, dict[str, None]] = {}
    for _, authored, shown in tables.switches:
        variants.setdefault(authored, {authored: None})[shown] = None
    chains: dict[str, Link] = {}
    for node, authored, _ in tables.switches:
        if authored not in chains:
            count = len(emit.nodes)
            hide = [
                emit.pointer("set", literal(each), FLAG_PATHS[VISIBLE], BOOL, value=False)
                for each in variants[authored]
            ]
            chains[authored] = emit.fan_out([Link(each, "in") for each in hide])
            _adopt(tables, count, node)
        emit.nodes[node].flows = {"0": chains[authored], **emit.nodes[node].flows}


def _adopt(tables: GraphTables, first: int, served: int) -> None:
    """Count the nodes from some index on as part of the same tree node as another."""
    graph = tables.graph
    for index in range(first, len(graph.nodes)):
        graph.nodes[index].source = graph.source_of(served)._replace(number=index)
        graph.order.append(index)
        tables.common_nodes.append(index)
        tables.paths.append(tables.paths[served])

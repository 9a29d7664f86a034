"""Repairs for what older writers put in a file and that has one clear meaning.

Some older forms are legal today but mean something else. Those are repaired only in a graph that
needed another repair, so a valid graph keeps the meaning that the specification gives it.
"""

from ..document import Json
from ..faults import Repaired
from . import operations, references, spelling
from .graph_json import GraphJson
from .log import RepairLog
from .scene import repair_scene
from .spelling import repair_root

__all__ = ["RepairLog", "repair_graph", "repair_root", "repair_scene"]

STILL_WRITTEN = {"empty", "non-finite", "flow-order"}
"""The faults that current writers make too, and that so do not mark a graph as an old one."""


def repair_graph(source: Json, location: str, log: RepairLog) -> Repaired | None:
    """Repair a graph's JSON in place. Return what was appended, or None if nothing changed."""
    graph = GraphJson(source, location, log)
    spelling.drop_empties(graph)
    own_types = len(graph.array("types"))
    spelling.rename_types(graph)
    spelling.unquote(graph)
    operations.rename(graph)
    operations.declare_pick_handlers(graph)
    operations.complete_physics(graph)
    operations.merge_declarations(graph)
    own_declarations = len(graph.array("declarations"))
    operations.list_set_variables(graph)
    spelling.unquote_settings(graph, required=True)
    references.anchor_pointers(graph)
    references.adapt_outputs(graph)
    references.adapt_inputs(graph)
    operations.note_backward_flows(graph)
    if graph.kinds - STILL_WRITTEN:
        spelling.unquote_settings(graph, required=False)
    if graph.kinds:
        spelling.note_variable_ids(graph)
        references.trim_references(graph)
        operations.stop_propagation(graph)
        operations.complete_logs(graph)
    if not graph.is_changed:
        return None
    return Repaired(own_types, own_declarations, graph.added, is_older=bool(graph.kinds))

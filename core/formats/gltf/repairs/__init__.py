"""Repairs for what older writers put in a file and that has one clear meaning.

Some older forms are legal today but mean something else. Those are repaired only in a graph that
needed another repair, so a valid graph keeps the meaning that the specification gives it.
"""

from ..document import Json
from ..faults import Repaired
from . import operations, references, spelling
from .draft import Draft
from .log import RepairLog
from .scene import repair_scene
from .spelling import repair_root

__all__ = ["RepairLog", "repair_graph", "repair_root", "repair_scene"]

STILL_WRITTEN = {"empty", "non-finite", "flow-order"}
"""Current writers make these faults too, and mean the rest of the file as it stands."""


def repair_graph(source: Json, location: str, log: RepairLog) -> Repaired | None:
    """Repair a graph's JSON in place. None if it needed nothing."""
    draft = Draft(source, location, log)
    spelling.drop_empties(draft)
    own_types = len(draft.array("types"))
    spelling.rename_types(draft)
    spelling.unquote(draft)
    operations.rename(draft)
    operations.declare_pick_handlers(draft)
    operations.merge_declarations(draft)
    own_declarations = len(draft.array("declarations"))
    operations.list_set_variables(draft)
    spelling.unquote_settings(draft, required=True)
    references.anchor_pointers(draft)
    references.adapt_outputs(draft)
    references.adapt_inputs(draft)
    operations.note_backward_flows(draft)
    if draft.kinds - STILL_WRITTEN:
        spelling.unquote_settings(draft, required=False)
    if draft.kinds:
        spelling.note_variable_ids(draft)
        references.trim_references(draft)
        operations.stop_propagation(draft)
        operations.complete_logs(draft)
    if not draft.is_changed:
        return None
    return Repaired(own_types, own_declarations, draft.added, is_older=bool(draft.kinds))

"""Changes an asset's bindings, and has the trees of its graphs follow.

A tree names data-blocks, and not the indices that stood for them when it was written.
"""

from collections.abc import Mapping, Sequence

from bpy.types import ID

from ...core.authoring.model import Target
from ...core.values import Value
from ..compiling import edited_graphs
from ..compiling.converted_graphs import imported_targets
from ..nodes.edits import note_edit
from ..nodes.node_data import OperationNode
from ..nodes.reading import ORIGIN
from ..nodes.sockets import own_sockets
from ..nodes.tree_data import TreeData
from ..storage.import_record import bind
from ..storage.stored import EditedGraph, StoredAsset, all_assets

Replacements = Mapping[tuple[int, str], Target]
"""By the id and the bone of a target, the one that takes its place."""


def rebind(stored: StoredAsset, choices: Sequence[tuple[str, ID | None, str]]) -> None:
    """Store which data-block, and which bone of it, each of some pointers is now to stand for."""
    records = [each for each in stored.trees if each.tree]
    edited = [edited_graphs.shown_tree(stored, each).is_edited for each in records]
    before = imported_targets(stored)
    bind(stored, choices)
    after = imported_targets(stored)
    new = {(old.id, old.bone): after[p] for p, old in before.items() if after.get(p, old) != old}
    for record, is_edited in zip(records, edited, strict=True):
        edited_graphs.forget_shown(record)
        is_own = record.tree.is_changeable and not _is_shared(record)
        if is_own and (is_edited or before.keys() <= after.keys()):
            _replace_targets(record.tree, new)
        elif choices and not is_edited:
            record.tree = None  # The editor writes the trees again.


def _is_shared(record: EditedGraph) -> bool:
    """Whether an asset and its duplicate have the same trees."""
    return sum(each.tree == record.tree for stored in all_assets() for each in stored.trees) > 1


def _replace_targets(top: TreeData, new: Replacements) -> None:
    """Change the targets in a graph's trees, but not in groups that the user has brought in."""

    def replacement(value: Value) -> Target | None:
        return new.get((value.id, value.bone)) if isinstance(value, Target) else None

    for tree in top.with_groups() if new else ():
        is_imported = tree == top or any(each.get(ORIGIN) is not None for each in tree.nodes)
        if is_imported and tree.is_changeable:
            fields = [*tree.variables, *(value for each in tree.events for value in each.carried)]
            for node in tree.nodes:
                fields += own_sockets(node.inputs)
                if isinstance(node, OperationNode):
                    found = {key: replacement(each) for key, each in node.read_settings().items()}
                    node.write_settings({key: each for key, each in found.items() if each})
            for field in fields:
                if target := replacement(field.value):
                    field.value = target
            note_edit(tree)

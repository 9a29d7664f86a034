"""Writes the trees that show an imported graph. compiling/edited_graphs.py reads them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from bpy.types import NodeTree

from ...core import gc_pause
from ...core.authoring.model import Tree
from ...core.debug.source_map import walk
from ..compiling import edited_graphs
from ..compiling.converted_graphs import converted_tree
from ..nodes import edits, syncing
from ..nodes.reading import read_tree
from ..nodes.retargeting import with_targets
from ..nodes.tree_data import new_tree
from ..nodes.writing import fill_group, write_tree
from ..storage.stored import FORMAT, EditedGraph, StoredAsset

WRITTEN_AT_ONCE = 250
"""In a graph with more nodes, a group stays empty until it is needed."""


@gc_pause.paused()
def ensure_trees(stored: StoredAsset, graph: int) -> EditedGraph:
    """Return the record of a graph's trees, which are written if need be. Raises FlowgraphError."""
    if (record := edited_graphs.record_of(stored, graph)) and not _shows_the_original(
        stored, record
    ):
        return record
    top = converted_tree(stored, graph)
    is_lazy = sum(1 for _ in walk(top)) > WRITTEN_AT_ONCE
    own = (each for each in stored.trees if each.graph == graph)
    record = cast(EditedGraph, next(own, None) or stored.trees.add())
    record.graph = graph
    record.views.clear()

    def write(plain: Tree) -> NodeTree:
        made, view = new_tree(plain.name), record.views.add()
        is_filled = not is_lazy or plain is top or any(node.group for node in plain.nodes)
        view.tree, view.part, view.is_filled = made, plain.id, is_filled
        write_tree(plain if is_filled else replace(plain, nodes=(), links=()), made, write)
        return made

    with _not_an_edit():
        record.tree = write(top)
    for block in stored.blocks:
        record.tree.asset_blocks.add().id = block.id
    _note_digests(stored, record, {each.tree.session_uid for each in record.views})
    stored.format = FORMAT
    return record


def fill(stored: StoredAsset, record: EditedGraph, wanted: Collection[int] | None = None) -> None:
    """Give some empty groups their nodes, by session_uid, or else all."""
    empty = [each for each in record.views if edited_graphs.is_unwritten(each)]
    empty = [each for each in empty if wanted is None or each.tree.session_uid in wanted]
    if not empty:
        return
    unwritten, top = edited_graphs.unwritten_groups(stored, record), read_tree(record.tree)
    originals = edited_graphs.copies_of(stored.blocks, record.tree.asset_blocks)
    was_edited = edited_graphs.shown_tree(stored, record).is_edited
    with _not_an_edit():
        for view in empty:
            fill_group(with_targets(unwritten[view.tree.session_uid], originals), view.tree, top)
            view.is_filled = True
            if was_edited:  # A variable or an event may have another type by now.
                with edits.paused():
                    syncing.refresh_nodes(view.tree)
    if not was_edited:
        _note_digests(stored, record, {each.tree.session_uid for each in empty})


@gc_pause.paused()
def settle(stored: StoredAsset, record: EditedGraph) -> None:
    """If a graph's trees differ from what was written, complete them, and keep them for good."""
    if record.views and edited_graphs.shown_tree(stored, record).is_edited:
        fill(stored, record)
        record.views.clear()


def settle_if_due(stored: StoredAsset, record: EditedGraph) -> None:
    """Call `settle` if no group is empty, or if a variable or an event has been edited."""
    has_empty = any(map(edited_graphs.is_unwritten, record.views))
    if not has_empty or edited_graphs.shown_tree(stored, record).is_redeclared:
        settle(stored, record)


def _shows_the_original(stored: StoredAsset, record: EditedGraph) -> bool:
    """Whether a duplicated asset shares unedited trees, and may as well have its own."""
    is_local = not (stored.collection.library or stored.collection.override_library)
    is_copy = is_local and bool(edited_graphs.copies_of(record.tree.asset_blocks, stored.blocks))
    return is_copy and not edited_graphs.shown_tree(stored, record).is_edited


def _note_digests(stored: StoredAsset, record: EditedGraph, uids: Collection[int]) -> None:
    views = [each for each in record.views if each.tree and each.tree.session_uid in uids]
    digests = edited_graphs.digests_of(stored, record, [read_tree(each.tree) for each in views])
    for view, digest in zip(views, digests, strict=True):
        view.digest = digest
    edited_graphs.forget_shown(record)


@contextmanager
def _not_an_edit() -> Iterator[None]:
    """Writing a view changes nothing that plays, so it must not make Play compile again."""
    count = edits.state.count
    try:
        yield
    finally:
        edits.state.count = count

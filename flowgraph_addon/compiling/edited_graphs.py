"""Says whether an imported graph has been edited, and gives the tree that then takes its place.

The editor shows a graph as real trees, and notes a digest of each as it wrote it. While all still
match, they are mere views, and the graph's JSON plays. A large graph's groups stay empty until
they are needed; here their nodes come from the conversion instead.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple

from ...core.authoring.model import Target, Tree
from ...core.debug.source_map import walk
from ...core.values import Value
from .. import file_state
from ..nodes.reading import read_tree
from ..nodes.retargeting import Copies, retargeted
from ..nodes.targets import target_of
from ..storage.stored import DataBlock, EditedGraph, StoredAsset, WrittenTree
from .converted_graphs import converted_tree, draft_of, imported_targets


class ShownTree(NamedTuple):
    """The trees that the editor has written for a graph, as they are now."""

    read: Tree
    whole: Tree
    """The same, with the nodes of the groups that are still empty."""
    is_edited: bool
    is_redeclared: bool = False
    """Whether a variable or an event has changed, which the groups that are empty may name."""


@dataclass
class ShownTrees:
    by_tree: dict[int, ShownTree] = field(default_factory=dict)
    """By the outermost tree's session_uid."""
    digests: dict[int, tuple[Tree, str]] = field(default_factory=dict)
    """By session_uid, each tree as it was last read, with its digest."""
    completed: dict[int, tuple[tuple[Tree, Tree], Tree]] = field(default_factory=dict)
    """By session_uid, each empty group with what it is to hold, and the two together."""


_known = file_state.part(ShownTrees)


def edited_tree(stored: StoredAsset, graph: int) -> Tree | None:
    """Return the tree that plays in place of a graph's JSON, or None if that is not edited."""
    record, has_draft = record_of(stored, graph), draft_of(stored, graph) is not None
    if record is None:
        return converted_tree(stored, graph) if has_draft else None
    shown = shown_tree(stored, record)
    return shown.whole if shown.is_edited or has_draft else None


def record_of(stored: StoredAsset, graph: int) -> EditedGraph | None:
    """Return what points to a graph's trees, unless there are none."""
    return next((each for each in stored.trees if each.graph == graph and each.tree), None)


def copies_of(originals: Iterable[DataBlock], copies: Iterable[DataBlock]) -> Copies:
    """Compare the data-blocks of an asset with those of its duplicate or override.

    Such a copy still has the trees of the original, but each of its objects is another.
    """
    pairs = ((a.id, b.id) for a, b in zip(originals, copies, strict=False) if a.id and b.id)
    found = {}
    for original, copy in pairs:
        if original != copy:
            found[original.session_uid] = target_of(copy)
        elif not found and original.id_type == "OBJECT":
            break
    return found


def shown_tree(stored: StoredAsset, record: EditedGraph) -> ShownTree:
    """Return a graph's trees as plain data, which is the same object until they change."""
    copies = copies_of(record.tree.asset_blocks, stored.blocks)
    read = retargeted(read_tree(record.tree), stored.collection, copies)
    if not record.views:
        return ShownTree(read, read, True)
    known = _known.by_tree.get(read.id)
    if known is None or known.read is not read:
        written = {each.tree.session_uid: each.digest for each in record.views if each.tree}
        trees = _trees_in(read)
        is_edited = digests_of(stored, record, trees) != [written.get(each.id) for each in trees]
        unwritten = unwritten_groups(stored, record)
        imported = converted_tree(stored, record.graph) if unwritten and is_edited else read
        is_redeclared = _declarations(imported) != _declarations(read)
        known = ShownTree(read, _completed(read, unwritten), is_edited, is_redeclared)
        _known.by_tree[read.id] = known
    return known


def forget_shown(record: EditedGraph) -> None:
    """Call after a change to a record's views."""
    _known.by_tree.pop(record.tree.session_uid, None)


def is_unwritten(view: WrittenTree) -> bool:
    """Whether a group is still empty. A duplicate of its asset may have filled it."""
    return bool(view.tree) and not (view.is_filled or view.tree.nodes)


def unwritten_groups(stored: StoredAsset, record: EditedGraph) -> dict[int, Tree]:
    """Return what each group that is still empty is to hold, by its session_uid.

    Their nodes follow any variable or event that has been renamed since.
    """
    empty = [each for each in record.views if is_unwritten(each)]
    if not empty:
        return {}
    top, names = converted_tree(stored, record.graph), dict[tuple[str, Value], str]()
    for key, old, new in (
        ("variable", [each.name for each in top.variables], record.tree.variables.keys()),
        ("event", [each.name for each in top.events], record.tree.events.keys()),
    ):
        pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
        names |= {(key, before): now for before, now in pairs if before != now}
    groups = {each.id: each for each in _trees_in(top)}
    return {each.tree.session_uid: _renamed(groups[each.part], names) for each in empty}


def digests_of(stored: StoredAsset, record: EditedGraph, trees: Sequence[Tree]) -> list[str]:
    """Return a digest of what each of a graph's trees does, without places or labels."""
    known = _known.digests
    if new := [each for each in trees if each.id not in known or known[each.id][0] is not each]:
        names = _lasting_names(stored, record)
        known |= {each.id: (each, _digest(each, names)) for each in new}
    return [known[each.id][1] for each in trees]


def _lasting_names(stored: StoredAsset, record: EditedGraph) -> dict[tuple[int, str], str]:
    """Return a name that outlasts the session for each target and group, by its id and bone."""
    names = {(each.id, each.bone): pointer for pointer, each in imported_targets(stored).items()}
    return names | {(e.tree.session_uid, ""): str(e.part) for e in record.views if e.tree}


def _digest(tree: Tree, names: Mapping[tuple[int, str], str]) -> str:
    def lasting(value: Value) -> Value:
        return names.get((value.id, value.bone), "?") if isinstance(value, Target) else value

    nodes = [
        (
            (node.name, node.kind, node.is_muted, node.group and names.get((node.group.id, ""))),
            [(k, lasting(v)) for k, v in (*node.settings.items(), *node.inputs.items())],
        )
        for node in tree.nodes
    ]
    variables = [each._replace(initial=lasting(each.initial)) for each in tree.variables]
    parts = sorted(map(repr, nodes)), sorted(tree.links), variables, tree.events, tree.extras
    return sha256(repr((parts, tree.inputs, tree.outputs)).encode()).hexdigest()


def _declarations(tree: Tree) -> list[object]:
    events = ((each.name, [(v.label, v.type) for v in each.values]) for each in tree.events)
    return [*((each.name, each.type) for each in tree.variables), *events]


def _trees_in(tree: Tree) -> list[Tree]:
    return [tree, *(node.group for _, node in walk(tree) if node.group)]


def _renamed(tree: Tree, names: Mapping[tuple[str, Value], str]) -> Tree:
    if not names:
        return tree
    nodes = [
        replace(node, settings={k: names.get((k, v), v) for k, v in node.settings.items()})
        for node in tree.nodes
    ]
    return replace(tree, nodes=nodes)


def _completed(tree: Tree, unwritten: Mapping[int, Tree]) -> Tree:
    """Return a tree whose empty groups have their nodes."""
    if plain := unwritten.get(tree.id):
        # A patch compiles again whatever is another object than before.
        if tree.id not in _known.completed or _known.completed[tree.id][0] != (tree, plain):
            _known.completed[tree.id] = (tree, plain), _with_nodes(tree, plain)
        return _known.completed[tree.id][1]
    if not (unwritten and any(node.group for node in tree.nodes)):
        return tree
    nodes = [replace(n, group=_completed(n.group, unwritten)) if n.group else n for n in tree.nodes]
    return replace(tree, nodes=nodes)


def _with_nodes(empty: Tree, plain: Tree) -> Tree:
    """Return an empty group with another's nodes, linked to the keys that Blender chose."""
    inputs, outputs = (
        {a.key: b.key for a, b in zip(old, new, strict=False)}
        for old, new in ((plain.inputs, empty.inputs), (plain.outputs, empty.outputs))
    )
    links = [
        link._replace(
            from_socket=inputs.get(link.from_socket, link.from_socket),
            to_socket=outputs.get(link.to_socket, link.to_socket),
        )
        for link in plain.links
    ]
    return replace(empty, nodes=plain.nodes, links=links)

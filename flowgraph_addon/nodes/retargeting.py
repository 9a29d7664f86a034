"""Makes a tree act on copies of the data-blocks that it names.

Overriding or duplicating a collection leaves its node trees as they are, pointing to the originals.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import bpy
from bpy.types import ID, Object

from ...core.authoring.model import Target, Tree
from ...core.values import Value
from .. import file_state
from .targets import block_of, target_of

KINDS = ("objects", "materials", "actions", "lights", "cameras", "collections")
Copies = Mapping[int, Target]
"""By the id of a data-block, what is to take its place."""


class Retargeted(NamedTuple):
    """A tree as it is for one user."""

    original: Tree
    copies: Copies
    tree: Tree


@dataclass
class RetargetedTrees:
    """By the ids of a tree and of its user. They are kept, as a new `Tree` counts as an edit."""

    known: dict[tuple[int, int], Retargeted] = field(default_factory=dict)
    searched_at: dict[tuple[int, int], int] = field(default_factory=dict)
    """How many data-blocks there were when overrides were last looked for."""


_state = file_state.part(RetargetedTrees)


def retargeted(tree: Tree, user: ID, copies: Copies) -> Tree:
    """Return a tree with other targets. It is the same object until the tree or those change."""
    key = tree.id, user.session_uid
    if (known := _state.known.get(key)) is None or known[:2] != (tree, copies):
        known = _state.known[key] = Retargeted(tree, copies, with_targets(tree, copies))
    return known.tree


def with_overrides(tree: Tree, user: ID) -> Tree:
    """Return a tree whose targets are the library overrides that were made with its user."""
    if (root := _root_of(user)) is None:
        return tree
    key, count = (tree.id, root.session_uid), sum(len(getattr(bpy.data, k)) for k in KINDS)
    known = _state.known.get(key)
    is_known = known and (known.original, _state.searched_at.get(key)) == (tree, count)
    if known and is_known and all(map(block_of, known.copies.values())):
        return known.tree
    _state.searched_at[key] = count
    return retargeted(tree, root, _overrides(root, set(_named(tree))))


def _root_of(block: ID) -> ID | None:
    return block.override_library.hierarchy_root if block.override_library else None


def _overrides(root: ID, named: set[int]) -> Copies:
    """Return the first override of each of some data-blocks, in a hierarchy if that has one.

    A duplicate of an override is in the same hierarchy, until Blender gives it one of its own.
    """
    own, others = dict[int, Target](), dict[int, Target]()
    for block in (block for kind in KINDS if named for block in getattr(bpy.data, kind)):
        original = block.override_library and block.override_library.reference
        if original and original.session_uid in named:
            if _root_of(block) == root:
                own.setdefault(original.session_uid, target_of(block))
            elif isinstance(original, Object) and not original.users_scene:
                others.setdefault(original.session_uid, target_of(block))
    return others | own


def _named(top: Tree) -> Iterator[int]:
    trees = [top]
    for tree in trees:
        trees += {node.group for node in tree.nodes if node.group}.difference(trees)
        values = [
            v for node in tree.nodes for v in (*node.settings.values(), *node.inputs.values())
        ]
        values += [each.default for each in tree.inputs] + [each.initial for each in tree.variables]
        yield from (each.id for each in values if isinstance(each, Target))


def with_targets(top: Tree, copies: Copies) -> Tree:
    """Return a tree, with its groups, that names other data-blocks."""

    def own(value: Value) -> Value:
        is_copied = isinstance(value, Target) and value.id in copies
        return copies[value.id]._replace(bone=value.bone) if is_copied else value

    @cache
    def copy(tree: Tree) -> Tree:
        nodes = [
            replace(
                node,
                settings={key: own(value) for key, value in node.settings.items()},
                inputs={key: own(value) for key, value in node.inputs.items()},
                group=node.group and copy(node.group),
            )
            for node in tree.nodes
        ]
        inputs = [each._replace(default=own(each.default)) for each in tree.inputs]
        variables = [each._replace(initial=own(each.initial)) for each in tree.variables]
        return replace(tree, nodes=tuple(nodes), inputs=tuple(inputs), variables=tuple(variables))

    return copy(top) if copies else top

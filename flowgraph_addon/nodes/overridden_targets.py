"""Makes a linked tree act on the library overrides of what it names.

Overriding a collection leaves its node trees linked, and so pointing to the library's own objects.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import bpy
from bpy.types import ID

from ...core.authoring.model import Target, Tree
from ...core.values import Value
from .. import file_state
from .targets import block_of, target_of

KINDS = ("objects", "materials", "actions", "lights", "cameras", "collections")


class Retargeted(NamedTuple):
    """A tree as it is for one hierarchy of overrides."""

    linked: Tree
    block_count: int
    overrides: Mapping[int, Target]
    """By the id of each data-block that the linked tree names, its override if it has one."""
    tree: Tree


@dataclass
class RetargetedTrees:
    """By the ids of a tree and of a hierarchy's root. Callers tell an edit by a new `Tree`."""

    known: dict[tuple[int, int], Retargeted] = field(default_factory=dict)


_state = file_state.part(RetargetedTrees)


def as_used_by(tree: Tree, user: ID) -> Tree:
    """Return a tree whose targets are the overrides that were made together with its user."""
    if (root := _root_of(user)) is None:
        return tree
    key, count = (tree.id, root.session_uid), sum(len(getattr(bpy.data, k)) for k in KINDS)
    known = _state.known.get(key)
    if known and known[:2] == (tree, count) and all(map(block_of, known.overrides.values())):
        return known.tree
    overrides = dict(_overrides(root, set(_named(tree))))
    if not (known and known.linked is tree and known.overrides == overrides):
        known = Retargeted(tree, count, overrides, _retargeted(tree, overrides))
    _state.known[key] = known._replace(block_count=count)
    return known.tree


def _root_of(block: ID) -> ID | None:
    return block.override_library.hierarchy_root if block.override_library else None


def _overrides(root: ID, named: set[int]) -> Iterator[tuple[int, Target]]:
    for block in (block for kind in KINDS if named for block in getattr(bpy.data, kind)):
        if (
            _root_of(block) == root
            and (uid := block.override_library.reference.session_uid) in named
        ):
            yield uid, target_of(block)


def _named(top: Tree) -> Iterator[int]:
    trees = [top]
    for tree in trees:
        trees += {node.group for node in tree.nodes if node.group}.difference(trees)
        values = [
            v for node in tree.nodes for v in (*node.settings.values(), *node.inputs.values())
        ]
        values += [each.default for each in tree.inputs] + [each.initial for each in tree.variables]
        yield from (each.id for each in values if isinstance(each, Target))


def _retargeted(top: Tree, overrides: Mapping[int, Target]) -> Tree:
    def own(value: Value) -> Value:
        is_overridden = isinstance(value, Target) and value.id in overrides
        return overrides[value.id]._replace(bone=value.bone) if is_overridden else value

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

    return copy(top) if overrides else top

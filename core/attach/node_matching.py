"""Finds each of the source's nodes in the target: by its name, and then by its place."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ..formats.gltf.bounds import Box
from ..formats.gltf.exporting.matches import MISSING
from ..formats.gltf.read_only_properties import value_at
from ..values import Vector
from .scene_file import SceneFile, is_near, is_same_box

MOST_PAIRS = 250_000
"""How many pairs of equally named nodes are compared, where their order does not match them."""


class _Traits(NamedTuple):
    """What tells a node from others of its name."""

    local: Vector
    world: Vector
    box: Box | None
    children: list[str]
    materials: set[str]
    meshes: set[str]


def match_nodes(source: SceneFile, target: SceneFile) -> list[int]:
    """Return the target's node for each of the source's, or MISSING."""
    return _NodeMatcher(source, target).run()


def _by_name(file: SceneFile, nodes: Iterable[int]) -> dict[str | None, list[int]]:
    groups = defaultdict(list)
    for each in sorted(nodes):
        groups[file.name(each)].append(each)
    return groups


def _roots(file: SceneFile) -> list[int]:
    return [index for index, node in enumerate(file.model.nodes) if node.parent is None]


def _traits(file: SceneFile, node: int) -> _Traits:
    holders, root = file.holders(node), file.root
    materials = (part.get("material") for each in holders for part in file.primitives(each))
    return _Traits(
        file.local(node),
        file.world(node),
        file.box(holders),
        sorted(filter(None, map(file.name, file.model.children[node]))),
        {str(value_at(root, f"/materials/{each}/name")) for each in materials},
        {str(value_at(root, f"/meshes/{file.nodes[each]['mesh']}/name")) for each in holders},
    )


class _NodeMatcher:
    def __init__(self, source: SceneFile, target: SceneFile) -> None:
        self._source, self._target, self._traits = source, target, cache(_traits)
        self._found = [MISSING] * len(source.nodes)
        self._free = set(range(len(target.nodes)))

    def run(self) -> list[int]:
        source, target, found = self._source, self._target, self._found
        everywhere = _by_name(target, self._free)
        for name, own in _by_name(source, range(len(found))).items():
            if name and len(own) == len(everywhere[name]) == 1:
                self._pair(own[0], everywhere[name][0])
        self._match(_roots(source), _roots(target), are_siblings=True)
        self._match_children()
        self._match(filter(source.name, range(len(found))), self._free, are_siblings=False)
        self._match_children()
        return found

    def _match_children(self) -> None:
        model = self._source.model
        for node in model.subtree(*_roots(self._source)):
            if (other := self._found[node]) != MISSING and model.children[node]:
                self._match(model.children[node], self._target.model.children[other], True)

    def _match(self, own: Iterable[int], others: Iterable[int], are_siblings: bool) -> None:
        free = _by_name(self._target, self._free.intersection(others))
        unmatched = (each for each in own if self._found[each] == MISSING)
        for name, group in _by_name(self._source, unmatched).items():
            if are_siblings and name and len(group) == len(free[name]) == 1:
                self._pair(group[0], free[name][0])
            else:
                self._match_by_place(group, free[name], are_siblings)

    def _match_by_place(self, own: list[int], others: list[int], are_siblings: bool) -> None:
        """Pair the nodes that are most alike. Optimisers keep the order, so that breaks a tie."""
        if len(own) == len(others):
            in_order = [self._cost(*pair, are_siblings) for pair in zip(own, others, strict=True)]
            is_large = len(own) ** 2 > MOST_PAIRS
            if all(cost and not any(cost[: 2 if is_large else None]) for cost in in_order):
                for pair in zip(own, others, strict=True):
                    self._pair(*pair)
                return
        if len(own) * len(others) > MOST_PAIRS:
            return
        costs = ((self._cost(a, b, are_siblings), a, b) for a in own for b in others)
        for _, node, other in sorted(each for each in costs if each[0]):
            if self._found[node] == MISSING and other in self._free:
                self._pair(node, other)

    def _cost(self, node: int, other: int, are_siblings: bool) -> tuple[bool, ...]:
        """Return the ways in which two nodes differ, gravest first, or () if they lie apart."""
        a, b = self._traits(self._source, node), self._traits(self._target, other)
        is_placed = is_near(a.local, b.local) if are_siblings else is_near(a.world, b.world)
        has_same_box = is_same_box(a.box, b.box)
        # An unnamed node with another node's meshes has only been made to hold those.
        is_named = bool(self._source.name(node))
        is_kept = is_named or has_same_box or a.box is None or b.box is None
        if not ((is_placed and is_kept) or has_same_box):
            return ()
        return (
            not (has_same_box or a.box == b.box),
            a.children != b.children,
            a.materials != b.materials,
            a.meshes != b.meshes,
            not is_placed,
        )

    def _pair(self, node: int, other: int) -> None:
        self._found[node] = other
        self._free.remove(other)

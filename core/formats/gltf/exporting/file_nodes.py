"""The node hierarchy of an exported file, to which nodes can be added. Indices stay as they are."""

from collections.abc import Collection, Iterator, Sequence
from math import isclose
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....maths.matrix import compose, decompose
from ....values import Vector
from ..document import Json, dig
from ..properties import TRS
from ..references import OWNER
from .ordering import POINTER, channel_targets

Matrix = NDArray[np.floating[Any]]
Transform = Sequence[Sequence[float]]
"""A translation, a rotation and a scale."""


class FileNodes:
    """A file's nodes. As a parent, the number -1 - k stands for scene k."""

    def __init__(self, root: Json) -> None:
        self._root = root
        self.nodes: list[Json] = root.setdefault("nodes", [])
        self._children: dict[int, dict[int, None]] = {
            **{i: dict.fromkeys(each.get("children", ())) for i, each in enumerate(self.nodes)},
            **{
                -1 - k: dict.fromkeys(each.get("nodes", ()))
                for k, each in enumerate(root["scenes"])
            },
        }
        self.parents = {child: parent for parent, own in self._children.items() for child in own}
        self.animated = set(_moved_by_animations(root))
        """The nodes whose transforms the file's own animations set."""

    def add(self, parent: int | None, name: str | None, transform: Transform | None = None) -> int:
        """Append a node. Without a parent it is in no scene."""
        index = len(self.nodes)
        self.nodes.append({"name": name} if name else {})
        self._children[index] = {}
        self.move(index, parent)
        if transform:
            self.set_transform(index, transform)
        return index

    def add_matrix(self, parent: int, name: str, matrix: Matrix) -> int:
        """Append no, one or two nodes that make up a matrix, and return the lowest, or `parent`."""
        if np.allclose(matrix, np.eye(4), atol=1e-7):
            return parent
        if np.allclose(as_matrix(as_transform(matrix)), matrix, atol=1e-6):
            return self.add(parent, name, as_transform(matrix))
        first, second = matrix.copy(), np.eye(4)  # One node cannot shear, but two can.
        left, sizes, second[:3, :3] = np.linalg.svd(matrix[:3, :3])
        first[:3, :3] = left * sizes
        return self.add(self.add(parent, name, as_transform(first)), name, as_transform(second))

    def move(self, node: int, parent: int | None) -> None:
        if self.parents.get(node) != parent:
            if node in self.parents:
                del self._children[self.parents.pop(node)][node]
            if parent is not None:
                self.parents[node], self._children[parent][node] = parent, None

    def children(self, parent: int) -> list[int]:
        return list(self._children[parent])

    def put_first(self, parent: int, children: Sequence[int]) -> None:
        """Make those of some nodes that are a parent's children its first ones, in that order."""
        own = self._children[parent]
        self._children[parent] = dict.fromkeys([*(each for each in children if each in own), *own])

    def dissolve(self, nodes: Collection[int]) -> None:
        """Give the places of some nodes to their children."""
        for parent in {self.parents[each] for each in nodes}.difference(nodes):
            pending, order = self.children(parent)[::-1], []
            while pending:
                if (each := pending.pop()) in nodes:
                    pending += self.children(each)[::-1]
                    self.move(each, None)
                else:
                    self.move(each, parent)
                    order.append(each)
            self.put_first(parent, order)

    def ancestry(self, node: int | None) -> Iterator[int]:
        """Yield a node, its parent and so on, without the scene."""
        while node is not None and node >= 0:
            yield node
            node = self.parents.get(node)

    def has_only_skins(self, node: int) -> bool:
        """Whether a node is a skinned mesh, or an empty parent of nothing else."""
        own, children = self.nodes[node], self._children[node]
        is_fit = "skin" in own or (bool(children) and own.keys().isdisjoint(("mesh", "camera")))
        return is_fit and all(map(self.has_only_skins, children))

    def transform(self, node: int) -> list[Vector]:
        own = self.nodes[node]
        if "matrix" in own:
            return list(decompose(tuple(own["matrix"])))
        return [tuple(own.get(key) or default) for key, (_, default) in TRS.items()]

    def set_transform(self, node: int, transform: Transform) -> None:
        own = self.nodes[node]
        own.pop("matrix", None)
        for (key, (_, default)), value in zip(TRS.items(), transform, strict=True):
            own.pop(key, None)
            if tuple(value) != default:
                own[key] = list(value)

    def is_identity(self, node: int) -> bool:
        defaults = (part for _, default in TRS.values() for part in default)
        own = (part for each in self.transform(node) for part in each)
        return all(isclose(a, b, abs_tol=1e-6) for a, b in zip(own, defaults, strict=True))

    def product(self, nodes: Sequence[int]) -> Matrix:
        """Return the matrix of some nodes in a row, given from the lowest up."""
        matrix: Matrix = np.eye(4)
        for node in nodes:
            matrix = as_matrix(self.transform(node)) @ matrix
        return matrix

    def write(self) -> None:
        """Put the hierarchy back into the JSON."""
        for parent, children in self._children.items():
            owner, key = (
                (self.nodes[parent], "children")
                if parent >= 0
                else (self._root["scenes"][-1 - parent], "nodes")
            )
            owner.pop(key, None)
            if children:
                owner[key] = list(children)


def as_matrix(transform: Transform) -> Matrix:
    return np.reshape(compose(*map(tuple, transform)), (4, 4)).T


def as_transform(matrix: Matrix) -> Transform:
    return decompose(tuple(matrix.T.ravel().tolist()))


def _moved_by_animations(root: Json) -> Iterator[int]:
    for target in channel_targets(root):
        pointer = (
            dig(target, f"{POINTER}/pointer") or f"/nodes/{target.get('node')}/{target['path']}"
        )
        match = OWNER.match(pointer)
        if match and match[1] == "/nodes" and pointer[match.end() + 1 :] in TRS:
            yield int(match[2])

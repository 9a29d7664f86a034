"""The world matrices of many scene nodes, computed level by level."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ...maths import matrix
from ...scene.batch_blending import Array
from ...scene.model import SceneModel
from ...values import Value
from .columns import Column, apply_to_columns
from .terms import LaneTerm, ReadTerm

WIDE = 4
"""The mean number of nodes in a level from which numpy is quicker."""
ZERO, ONE = -2, -1
"""The places of two constants, after the components of all the matrices."""


class WorldTerm(LaneTerm):
    """For each lane, what `NodeMatrices.world` gives. A path leads from its node to the root."""

    def __init__(self, scene: SceneModel, slots: list[Value], paths: list[list[int]]) -> None:
        depths = {node: depth for path in paths for depth, node in enumerate(reversed(path))}
        order = sorted(depths, key=depths.__getitem__)
        places: dict[int | None, int] = {node: place for place, node in enumerate(order)}
        nodes = [scene.nodes[node] for node in order]
        self._scene, self._slots, self._nodes = scene, slots, [path[0] for path in paths]
        self._wanted = np.array([places[node] for node in self._nodes])
        self._placed = [place for place, node in enumerate(nodes) if node.basis]
        """The places of the nodes that the file places by a matrix."""
        self._bases = np.array([node.basis for node in nodes if node.basis])
        self._levels = []
        """For each level below the roots: where its matrices lie, and where their factors do."""
        for depth, level in groupby(order, depths.__getitem__):
            if depth:
                own = [places[node] for node in level]
                factors = _factors([places[nodes[place].parent] for place in own], own)
                self._levels.append((slice(16 * own[0], 16 * own[-1] + 16), *factors))
        parts: list[list[int]] = []
        if len(nodes) >= WIDE * len(self._levels) and len(self._placed) < len(nodes):
            # A node with a basis has no rotation or scale. It reads another's in vain.
            other = next(node.translation for node in nodes if not node.basis)
            parts = [
                [other + i if i and n.basis else n.translation + i for n in nodes] for i in range(3)
            ]
        super().__init__(Column(), [ReadTerm.at(slots, each) for each in parts])

    def update(self) -> None:
        if not self.inputs:
            world = self._scene.matrices.world
            self.column = Column([world(node, self._slots) for node in self._nodes])
        elif self._has_changed(columns := [each.column for each in self.inputs]):
            self.column = Column(array=self._compute(columns).take(self._wanted, 0).T)

    def _compute(self, parts: list[Column]) -> Array:
        """Return the world matrices of all the nodes, a row each."""
        count = len(parts[0].items)
        flat = np.empty(16 * count + 2)
        flat[ZERO], flat[ONE] = 0.0, 1.0
        matrices = flat[:ZERO].reshape(count, 16)
        matrices[:] = apply_to_columns(matrix.compose, parts, count).array.T
        if self._placed:
            matrices[self._placed, :12] = self._bases
        for level, left, right in self._levels:
            # Across the first axis numpy adds in order. Starting from 0 leaves no -0.
            np.add.reduce(flat.take(left) * flat.take(right), 0, out=flat[level], initial=0.0)
        return matrices


def _factors(parents: list[int], children: list[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return where the factors of `matrix.attach` lie, by term and then by component."""
    term, node, column, row = np.indices((4, len(children), 4, 4))
    left = 16 * np.array(parents)[node] + 4 * term + row
    right = 16 * np.array(children)[node] + 4 * column + term
    is_offset = (term == 3) & (column == 3)
    is_fixed = (term == 3) | (row == 3)
    fixed = np.where(is_offset, ONE, ZERO)
    left = np.where(is_fixed & ~(is_offset & (row < 3)), fixed, left)
    return left.reshape(4, -1), np.where(is_fixed, fixed, right).reshape(4, -1)

"""The world matrices of many scene nodes, computed level by level."""

from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from ...scene.batch_blending import Array
from ...scene.model import SceneModel
from ...values import Value
from .columns import Column, compose_into
from .terms import LaneTerm, ReadTerm

WIDE = 4
"""The mean number of nodes in a level from which numpy is quicker."""
ZERO, ONE = 0, 1
"""The places of two constants, before the components of all the matrices."""
Places = NDArray[np.intp]


class WorldTerm(LaneTerm):
    """For each lane, what `NodeMatrices.world` gives. A path leads from its node to the root."""

    def __init__(self, scene: SceneModel, slots: list[Value], paths: list[list[int]]) -> None:
        depths = {node: depth for path in paths for depth, node in enumerate(reversed(path))}
        order = sorted(depths, key=depths.__getitem__)
        nodes = [scene.nodes[node] for node in order]
        self._scene, self._slots, self._nodes = scene, slots, [path[0] for path in paths]
        parts: list[list[int]] = []
        other = next((node.translation for node in nodes if not node.basis), None)
        if other is not None and len(nodes) >= WIDE * depths[order[-1]]:
            self._lay_out([[*level] for _, level in groupby(order, depths.__getitem__)])
            # A node with a basis has no rotation or scale. It reads another's in vain.
            parts = [
                [other + i if i and n.basis else n.translation + i for n in nodes] for i in range(3)
            ]
        super().__init__(Column(), [ReadTerm.at(slots, each) for each in parts])

    def _lay_out(self, levels: list[list[int]]) -> None:
        """Give all the matrices their places in one array, given the nodes of each level."""
        nodes = self._scene.nodes
        ranks: dict[int | None, int] = {node: rank for rank, node in enumerate(chain(*levels))}
        bases = {ranks[node]: nodes[node].basis for node in chain(*levels) if nodes[node].basis}
        self._flat = np.zeros(2 + 12 * (2 * len(ranks) + len(bases)))
        self._flat[ONE], end = 1.0, 2

        def allot(count: int) -> tuple[Array, Places]:
            """Return room for three rows of some matrices, and its places by column, row, node."""
            nonlocal end
            start, end = end, end + 12 * count
            return self._flat[start:end], np.arange(start, end).reshape(4, 3, count)

        places = np.full((4, 4, len(ranks)), ZERO)
        places[3, 3] = ONE
        composed, places[:, :3] = allot(len(ranks))
        self._locals = composed.reshape(4, 3, -1)
        for rank, basis in bases.items():
            room, own = allot(1)
            room[:], places[:3, :, rank] = basis, own.reshape(3, 4)
        self._levels = []
        """For each level below the roots: its matrices' room, and where their factors lie."""
        for level in levels[1:]:
            children = [ranks[node] for node in level]
            parents = [ranks[nodes[node].parent] for node in level]
            factors = _factors(places[..., parents], places[..., children])
            places[:3, 3, children] = ZERO
            room, places[:, :3, children] = allot(len(level))
            self._levels.append((room, *factors))
        self._wanted = places.reshape(16, -1).take([ranks[node] for node in self._nodes], 1)

    def update(self) -> None:
        if not self.inputs:
            world = self._scene.matrices.world
            self.column = Column([world(node, self._slots) for node in self._nodes])
        elif self._has_changed(columns := [each.column for each in self.inputs]):
            compose_into(self._locals, *[each.array for each in columns])
            take, add_up = self._flat.take, np.add.reduce
            for room, left, right in self._levels:
                # Across the first axis numpy adds in order. Starting from 0 leaves no -0.
                add_up(take(left) * take(right), 0, out=room, initial=0.0)
            self.column = Column(array=take(self._wanted))


def _factors(parents: Places, children: Places) -> tuple[Places, Places]:
    """Return where the factors of `matrix.attach` lie, by term and then by component."""
    term, column, row, node = np.indices((4, 4, 3, parents.shape[-1]))
    left, right = parents[term, row, node], children[column, term, node]
    left[3, :3] = right[3, :3] = ZERO
    return left.reshape(4, -1), right.reshape(4, -1)

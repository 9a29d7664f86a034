"""Local and world matrices, which are computed again only when their slots have changed.

What is kept is checked against the slots on each read, so it holds for any player and any past.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from operator import itemgetter

from ..maths import matrix
from ..values import Value, Vector
from .hierarchy import SceneNode, ancestry

DEEP = 32
"""The longest path to the root that is checked at once. A deeper node starts from an ancestor."""
Reader = Callable[[Sequence[Value]], object]


class NodeMatrices:
    """Computes and caches the local and world matrices of a scene's nodes."""

    def __init__(self, nodes: Sequence[SceneNode]) -> None:
        self._nodes = nodes
        self._locals: list[tuple[Value, ...]] = [(None,) * 4] * len(nodes)
        self._worlds: dict[int, tuple[Reader | None, object, Vector]] = {}

    def follow_added_nodes(self) -> None:
        """Call when the list of nodes has grown."""
        self._locals += [(None,) * 4] * (len(self._nodes) - len(self._locals))

    def local(self, node: int, slots: Sequence[Value]) -> Vector:
        _, _, slot, basis, _ = self._nodes[node]
        if basis:
            return (*basis, *slots[slot], 1.0)
        translation, rotation, scale, found = self._locals[node]
        if translation is slots[slot] and rotation is slots[slot + 1] and scale is slots[slot + 2]:
            return found  # type: ignore[no-any-return]
        translation, rotation, scale = slots[slot : slot + 3]
        composed = matrix.compose(translation, rotation, scale)
        self._locals[node] = translation, rotation, scale, composed
        return composed

    def world(self, node: int, slots: Sequence[Value]) -> Vector:
        stale, worlds = [], self._worlds
        while (parent := self._nodes[node][1]) is not None:
            read, seen, product = worlds.get(node) or self._prepare(node)
            present = read and read(slots)
            if read and present == seen:
                break
            stale.append((node, read, present))
            node = parent
        else:
            product = self.local(node, slots)
        while stale:
            node, read, present = stale.pop()
            product = matrix.attach(product, self.local(node, slots))
            worlds[node] = read, present, product
        return product

    def _prepare(self, node: int) -> tuple[Reader | None, object, Vector]:
        """Return a node's first cache entry, with a reader of the slots that its matrix needs."""
        path = [self._nodes[each] for each in islice(ancestry(self._nodes, node), DEEP + 1)]
        parts = [n.translation + i for n in path for i in range(1 if n.basis else 3)]
        return itemgetter(*parts) if len(path) <= DEEP else None, None, ()

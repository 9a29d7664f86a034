"""The scene's nodes, and their parents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..values import Vector


class SceneNode(NamedTuple):
    """A node of the glTF scene, as opposed to a node of a graph."""

    name: str | None
    parent: int | None
    translation: int
    """The slot of the translation. Rotation and scale follow it, unless `basis` is given."""
    basis: Vector | None
    """The first three columns of the matrix, for a node that the file places by a matrix."""
    has_mesh: bool


def ancestry(nodes: Sequence[SceneNode], node: int | None) -> Iterator[int]:
    """Yield a node, then its parent, and so on up to the root."""
    while node is not None:
        yield node
        node = nodes[node].parent

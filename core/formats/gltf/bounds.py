"""The box around each node's mesh, in the node's own space."""

from math import isfinite
from typing import Any

from ...values import Vector, as_int, is_number
from .document import Json, dig, objects
from .structure import value_at

BOUNDS = "flowgraphBounds"
"""On a node whose geometry is kept elsewhere: the box's lowest and highest corner."""
Box = tuple[Vector, Vector]
UNIT: Box = ((-0.5, -0.5, -0.5), (0.5, 0.5, 0.5))


def bounds_of(root: Json, index: int) -> Box:
    """A cube of side 1 where the file does not tell."""
    node = root["nodes"][index]
    corners = node.get(BOUNDS)
    if not isinstance(corners, list):
        parts = value_at(root, f"/meshes/{as_int(node.get('mesh'))}/primitives")
        used = [dig(each, "attributes/POSITION") for each in parts] if type(parts) is list else []
        accessors = [value_at(root, f"/accessors/{as_int(each)}") for each in used]
        corners = [dig(each, end) for each in accessors for end in ("min", "max")]
    axes = list(zip(*filter(_is_point, corners), strict=True))
    low, high = (tuple(float(end(axis)) for axis in axes) for end in (min, max))
    return (low, high) if axes else UNIT


def mark_bounds(root: Json) -> None:
    """Before the geometry is dropped."""
    for index, node in enumerate(objects(root, "nodes")):
        if "mesh" in node:
            node[BOUNDS] = list(map(list, bounds_of(root, index)))


def _is_point(given: Any) -> bool:
    is_triple = isinstance(given, list) and len(given) == 3
    return is_triple and all(is_number(each) and isfinite(each) for each in given)

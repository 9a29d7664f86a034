"""The box around each node's mesh, in the node's own space."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from math import isfinite
from typing import Any

from ...diagnostics import FlowgraphError
from ...maths import matrix
from ...values import Vector, as_int, is_number
from .document import Document, Json, dig, index_into, objects
from .object_model import build_scene
from .read_only_properties import DocumentStructure, value_at

BOUNDS = "flowgraphBounds"
"""The key for a box's lowest and highest corner, on a node whose mesh is skinned or dropped."""
Box = tuple[Vector, Vector]
UNIT: Box = ((-0.5, -0.5, -0.5), (0.5, 0.5, 0.5))
NORMALISED_ONE: dict[int | None, int] = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}
"""By component type, the integer that stands for 1 in a normalised accessor."""


def bounds_of(root: Json, index: int) -> Box:
    """Return a node's box, or a cube of side 1 where the file does not tell."""
    node = root["nodes"][index]
    corners = node.get(BOUNDS)
    if not isinstance(corners, list):
        parts = value_at(root, f"/meshes/{as_int(node.get('mesh'))}/primitives")
        used = [dig(each, "attributes/POSITION") for each in parts] if type(parts) is list else []
        accessors = [value_at(root, f"/accessors/{as_int(each)}") for each in used]
        corners = [_corner(each, end) for each in accessors for end in ("min", "max")]
    return _enclosing_box(corners)


def mark_bounds(document: Document) -> None:
    """Store each mesh's box on its node, so that the geometry can be dropped."""
    mark_skinned_bounds(document)
    for index, node in enumerate(objects(document.json, "nodes")):
        if "mesh" in node:
            node[BOUNDS] = list(map(list, bounds_of(document.json, index)))


def mark_skinned_bounds(document: Document) -> None:
    """Store on each skinned mesh's node the box as the skin's first joint places it.

    Skinning ignores the node's transform, so the scale and offset of a quantised mesh are in the
    inverse bind matrices. A node whose skin cannot be read is left as it is.
    """
    root = document.json
    nodes = objects(root, "nodes")
    skinned = [i for i, node in enumerate(nodes) if "skin" in node and BOUNDS not in node]
    if not skinned:
        return
    from .accessors import Accessors  # Only an asset that needs numpy pays for importing it.

    accessors, scene = Accessors(document), build_scene(DocumentStructure(root), has_flags=False)
    for index in skinned:
        skin = f"/skins/{as_int(nodes[index]['skin'])}"
        with suppress(FlowgraphError):
            joint = index_into(len(nodes), value_at(root, f"{skin}/joints/0"), skin)
            given = value_at(root, f"{skin}/inverseBindMatrices")
            inverse_bind = accessors.floats(index_into(len(accessors.json), given, skin))[:1]
            to_node, is_valid = matrix.inverse(scene.matrices.world(index, scene.initial))
            if is_valid and inverse_bind.size == 16:
                placed = matrix.multiply(to_node, scene.matrices.world(joint, scene.initial))
                placed = matrix.multiply(placed, tuple(inverse_bind[0].tolist()))
                nodes[index][BOUNDS] = list(map(list, _transformed(bounds_of(root, index), placed)))


def _corner(accessor: object, end: str) -> object:
    """Return an accessor's `min` or `max`, normalised if the accessor is."""
    corner = dig(accessor, end)
    one = NORMALISED_ONE.get(as_int(dig(accessor, "componentType")))
    if one and dig(accessor, "normalized") is True and is_point(corner):
        return [max(each / one, -1.0) for each in corner]
    return corner


def _transformed(box: Box, transform: Vector) -> Box:
    corners = product(*zip(*box, strict=True), [1.0])
    return _enclosing_box(list(matrix.transform(each, transform)[:3]) for each in corners)


def _enclosing_box(points: Iterable[Any]) -> Box:
    axes = list(zip(*filter(is_point, points), strict=True))
    low, high = (tuple(float(end(axis)) for axis in axes) for end in (min, max))
    return (low, high) if axes else UNIT


def is_point(given: Any) -> bool:
    is_triple = isinstance(given, list) and len(given) == 3
    return is_triple and all(is_number(each) and isfinite(each) for each in given)

"""Finds the parts of a collection or of an object, and where they lie in the whole."""

import re
from collections.abc import Sequence

import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ..scene_map import coordinates
from ..scene_map.blocks import instanced_collection
from ..scene_map.dependency_graph import Dependencies


def parts_of(whole: Collection | Object, scope: Dependencies) -> list[Object]:
    """Return a collection's top objects or an object's children, by name, if they can be seen.

    Where that is a single one with children, the parts are those.
    """
    if isinstance(whole, Collection):
        members = scope.present.intersection(whole.all_objects)
        found = [each for each in members if members.isdisjoint(coordinates.ancestors(each))]
    else:
        found = scope.children.get(whole, [])
    found = sorted(filter(scope.is_seen, found), key=_as_in_outliner)
    return (parts_of(found[0], scope) or found) if len(found) == 1 else found


def _as_in_outliner(each: Object) -> tuple[list[int | str], str]:
    """Return a key that sorts names whatever their case, and numbers in them by value."""
    pieces = enumerate(re.split(r"([0-9]+)", each.name.casefold()))
    return [int(text) if place % 2 else text for place, text in pieces], each.name


def offsets_of(parts: Sequence[Object], scope: Dependencies) -> list[Vector]:
    """Return the way from the middle of some parts to that of each, as a change of its location."""
    corners = [np.array(_corners(each, scope, _world(each))) for each in parts]
    middle = _middle(np.concatenate(corners))
    return [
        _parent_space(each).to_3x3().inverted_safe() @ (_middle(own) - middle)
        for each, own in zip(parts, corners, strict=True)
    ]


def _middle(corners: np.ndarray[tuple[int, ...], np.dtype[np.float64]]) -> Vector:
    return Vector(((corners.min(0) + corners.max(0)) / 2).tolist())


def _corners(top: Object, scope: Dependencies, world: Matrix) -> list[tuple[float, ...]]:
    """Return the corners of the boxes of an object and all below it, or else its origin."""
    found, shift = [], world @ _world(top).inverted_safe()
    for each in (pending := [top]):
        pending += scope.children.get(each, ())
        placed = shift @ _world(each)
        if collection := instanced_collection(each):
            inner, inside = (
                Dependencies(collection.all_objects),
                coordinates.instance_shift(collection),
            )
            for member in inner.children.get(None, ()):
                found += _corners(member, inner, placed @ inside @ _world(member))
        elif hasattr(each.data, "materials"):
            found += [(placed @ Vector(corner[:]))[:] for corner in each.bound_box]
    return found or [world.translation[:]]


def _world(each: Object) -> Matrix:
    """Return an authored world matrix. `matrix_world` may still be as Play has left it."""
    return _parent_space(each) @ each.matrix_basis


def _parent_space(each: Object) -> Matrix:
    if each.parent is None:
        return Matrix()
    if each.parent_type != "OBJECT":
        return each.matrix_world @ each.matrix_basis.inverted_safe()
    return _world(each.parent) @ each.matrix_parent_inverse

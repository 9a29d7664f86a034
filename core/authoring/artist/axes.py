"""Converts transforms between Blender's axes and those of a glTF node. See `NodeAxes`."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce
from math import sqrt

from ...maths.quaternion import conjugate, multiply, rotate
from ...values import Vector
from ..emitter import Emitter
from ..expansion import Expansion
from ..scene_index import NO_TURN, NodeAxes
from ..terms import AXES, ORIGIN, Term

SWAP = (sqrt(0.5), 0.0, 0.0, sqrt(0.5))
"""The turn from glTF's axes to Blender's."""
PLAIN = NodeAxes()
Conversion = Callable[[Emitter, Term, NodeAxes], Term]


def possible_axes(x: Expansion, node: Term) -> list[NodeAxes]:
    """Return a node's axes or, if it is chosen during play, all that it may have."""
    index = (node.constant or "").removeprefix("/nodes/")
    if index.isdecimal():
        return [x.scene.axes(int(index))]
    return [x.context.chosen.usual, *(axes for _, axes in x.context.chosen.unusual)]


def by_axes(x: Expansion, node: Term, value: Callable[[NodeAxes], Term]) -> Term:
    """Return a value that depends on a node's axes, which the graph may have to choose."""
    usual, *others = possible_axes(x, node)
    found, tests = value(usual), defaultdict(list)
    for index, axes in x.context.chosen.unusual if others else ():
        tests[axes].append(x.is_node(node, index))
    for axes, own in tests.items():
        found = x.select(reduce(partial(x.math, "or"), own), value(axes), found)
    return found


def for_node(x: Expansion, node: Term, convert: Conversion, value: Term) -> Term:
    """Return a value as one of this module's functions converts it for a node's axes."""
    return by_axes(x, node, partial(convert, x, value))


def world_axes(x: Expansion) -> NodeAxes:
    """Return the axes of a point in the world."""
    return NodeAxes(unit=x.context.tables.unit)


def outer(axes: NodeAxes) -> Vector:
    """Return the turn from the axes of a node's parent in glTF to those in Blender."""
    return multiply(axes.after, SWAP)


def inner(axes: NodeAxes) -> Vector:
    """Return the turn from an object's own axes in Blender to those in glTF."""
    return multiply(conjugate(SWAP), axes.before)


def blender_vector(emit: Emitter, vector: Term, axes: NodeAxes = PLAIN) -> Term:
    """Return a glTF translation as a location."""
    found = emit.math("rotate3D", vector, outer(axes))
    if axes.unit != 1:
        found = emit.math("mul", found, (axes.unit,) * 3)
    if axes.stretch:
        found = _transformed(emit, axes.stretch.inverse_rows, found)
    return found if axes.origin == ORIGIN else emit.math("sub", found, axes.origin)


def gltf_offset(emit: Emitter, offset: Term, axes: NodeAxes) -> Term:
    """Return a difference of locations as one of glTF translations."""
    if axes.stretch:
        offset = _transformed(emit, axes.stretch.rows, offset)
    if axes.unit != 1:
        offset = emit.math("div", offset, (axes.unit,) * 3)

    def swapped(known: Vector) -> Vector:  # Unlike a turn, this leaves no rounding error.
        x, y, z = rotate(known, conjugate(axes.after))
        return x, z, 0.0 - y

    return offset.folded(offset.type, swapped) or emit.math(
        "rotate3D", offset, conjugate(outer(axes))
    )


def _transformed(emit: Emitter, rows: tuple[Vector, ...], vector: Term) -> Term:
    return emit.math("combine3", *(emit.math("dot", vector, each) for each in rows))


def gltf_translation(emit: Emitter, location: Term, axes: NodeAxes) -> Term:
    """Return a location as a glTF translation."""
    moved = location if axes.origin == ORIGIN else emit.math("add", location, axes.origin)
    return gltf_offset(emit, moved, axes)


def between(emit: Emitter, left: Vector, rotation: Term, right: Vector) -> Term:
    """Return the product of a rotation and a constant one on either side."""
    if left != NO_TURN:
        rotation = emit.math("quatMul", left, rotation)
    return rotation if right == NO_TURN else emit.math("quatMul", rotation, right)


def blender_rotation(emit: Emitter, rotation: Term, axes: NodeAxes) -> Term:
    return between(emit, outer(axes), rotation, inner(axes))


def gltf_rotation(emit: Emitter, rotation: Term, axes: NodeAxes) -> Term:
    return between(emit, conjugate(outer(axes)), rotation, conjugate(inner(axes)))


def scale_order(axes: NodeAxes) -> list[int]:
    """Return the glTF axis that lies along each of an object's axes in Blender."""
    lengths = [[*map(abs, rotate(axis, inner(axes)))] for axis in AXES]
    order = [each.index(max(each)) for each in lengths]
    return order if len(set(order)) == 3 else [0, 2, 1]


def blender_scale(emit: Emitter, scale: Term, axes: NodeAxes) -> Term:
    parts = emit.results("extract3", scale)
    found = emit.math("combine3", *(parts[axis] for axis in scale_order(axes)))
    return emit.math("div", found, axes.stretch.sizes) if axes.stretch else found


def gltf_scale(emit: Emitter, scale: Term, axes: NodeAxes) -> Term:
    if axes.stretch:
        scale = emit.math("mul", scale, axes.stretch.sizes)
    parts, order = emit.results("extract3", scale), scale_order(axes)
    return emit.math("combine3", *(parts[order.index(axis)] for axis in range(3)))

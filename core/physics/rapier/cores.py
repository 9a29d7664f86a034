"""Finds a ball inside a body, whose middle no other solid may reach."""

from functools import lru_cache
from operator import add
from typing import NamedTuple

import numpy as np

from ...maths.quaternion import rotate
from ...values import Vector
from ..bodies import ZERO, Body, Filter
from ..shapes import HalfSpace, Hull, Shape, TriangleMesh
from ..step_parts import extents
from .colliders import is_in_pieces
from .decomposition import convex_pieces
from .hulls import plain_hull, surface_of


class Core(NamedTuple):
    point: tuple[float, float, float]
    """Its middle, in the body's space. The centre of mass will not do, as a ring's is outside."""
    radius: float
    length: float
    """The length of the body's longest collider."""
    collider: int
    filter: Filter


def core_of(body: Body) -> Core | None:
    """Return the largest ball about the middle of a solid collider, or of a piece of one."""
    found, solid = [], {}
    for index, each in enumerate(body.colliders):
        is_hollow = isinstance(each.shape, TriangleMesh) and not is_in_pieces(each, body)
        if each.is_solid and not (is_hollow or isinstance(each.shape, HalfSpace)):
            solid[index] = each
    length = max((extents(each.shape)[1] for each in solid.values()), default=0.0)
    for index, each in solid.items():
        radius, middle = _ball_in(each.shape)
        x, y, z = map(add, each.pose.position, rotate(middle, each.pose.rotation))
        found.append(Core((x, y, z), radius, length, index, each.filter))
    return max(found, key=lambda each: each.radius, default=None)


@lru_cache(maxsize=1024)
def _ball_in(shape: Shape) -> tuple[float, Vector]:
    """Return the radius and the middle of a ball in a shape."""
    if not isinstance(shape, Hull | TriangleMesh):
        return extents(shape)[0] / 2, ZERO
    balls = []
    pieces = [shape.points] if isinstance(shape, Hull) else convex_pieces(shape)
    for hull in map(plain_hull, pieces):
        middle: Vector = hull.mass_properties(1.0).local_com.to_tuple()
        surface = surface_of(hull)
        balls.append((float(np.min(surface.offsets - surface.normals @ middle)), middle))
    return max(balls)

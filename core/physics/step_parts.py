"""Divides a step into parts with stiffer contacts, for bodies that are thin or outweighed.

A contact gives way by a fixed distance under a load, and is found only once in a part. So small
bodies would sink into each other, and a tumbling card would pass through a floor.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from functools import lru_cache
from itertools import islice
from math import ceil, dist, inf, sqrt
from typing import Any

import numpy as np

from ..values import Value
from .bodies import Body, Contact, Touch
from .shapes import SMALLEST, Box, Capsule, Cylinder, Hull, Shape, Sphere, TriangleMesh

STACK, THICK = 15, 0.4
"""With whole steps, a stack of so many bodies of this thickness sinks by 1%."""
MOST_FINENESS, MOST_PARTS = 4, 16
FRAME = 1 / 60
TURNS = 10
FLAKE = 0.005
"""The greatest thickness of a coin or a card."""


class BodySizes:
    """The size and mass of each body that has been dynamic, in a run's tables."""

    def __init__(self, table: Callable[[str], dict[Any, Value]]) -> None:
        self._thicknesses: dict[int, float] = table("physics thicknesses")
        self._lengths: dict[int, float] = table("physics lengths")
        self._masses: dict[int, float] = table("physics masses")
        self.balls: dict[int, float] = table("physics balls")
        """The radius of each that is a bouncy ball."""
        self._crossers: dict[int, None] = table("physics crossers")
        self._counts: dict[str, int] = table("physics step counts")
        """Whose turn it is to be looked at, and the fineness while that is known."""

    def note(self, key: int, body: Body, mass: float) -> None:
        self.forget(key)
        solid = [each for each in body.colliders if each.is_solid]
        if solid and mass:
            self._thicknesses[key] = max(extents(each.shape)[0] for each in solid)
            self._lengths[key] = max(extents(each.shape)[1] for each in solid)
            self._masses[key] = mass
        if len(solid) == 1 and isinstance(shape := solid[0].shape, Sphere) and mass:
            off_centre = dist(solid[0].pose.position, body.centre_of_mass or solid[0].pose.position)
            if solid[0].material.restitution and off_centre < shape.radius / 100:
                self.balls[key] = shape.radius

    def forget(self, key: int) -> None:
        self._thicknesses.pop(key, None)
        self._lengths.pop(key, None)
        self._masses.pop(key, None)
        self.balls.pop(key, None)
        self._crossers.pop(key, None)
        self._counts.pop("fineness", None)

    def crossers(
        self, speed: Callable[[int, float], float], seconds: float, edited: Set[int]
    ) -> Set[int]:
        """Return the bodies that are thin or fast enough to cross a surface in the next step.

        Those that have not been edited are looked at in turns.
        """
        thicknesses, crossers = self._thicknesses, self._crossers
        seconds = seconds or FRAME  # The first step has no length, but gives starting velocities.
        turn = self._counts["turn"] = (self._counts.get("turn", 0) + 1) % TURNS
        for key in (*islice(thicknesses, turn, None, TURNS), *(edited & thicknesses.keys())):
            thickness, reach = thicknesses[key], self._lengths[key] / 2
            if thickness < THICK or speed(key, reach) * seconds > thickness / 4:
                crossers[key] = None
            elif key in crossers:
                del crossers[key]
        return crossers.keys()

    def fineness(self) -> int:
        """Return how many times shorter the parts have to be. A contact gives by 1 / its square."""
        if "fineness" not in self._counts:
            self._counts["fineness"] = self._wanted_fineness()
        return self._counts["fineness"]

    def _wanted_fineness(self) -> int:
        if not (masses := self._masses.values()):
            return 1
        load = max(max(masses) / min(masses) / STACK, 1.0)
        wanted = sqrt(load * THICK / max(min(self._thicknesses.values()), SMALLEST))
        return min(max(ceil(wanted - 0.01), 1), MOST_FINENESS)


def part_count(seconds: float, fineness: int) -> int:
    """Return into how many parts a step is divided."""
    return 1 if fineness == 1 else min(max(round(fineness * seconds / FRAME), 1), MOST_PARTS)


def merged_contacts(parts: Iterable[list[Contact]]) -> tuple[Contact, ...]:
    """Return the contacts of a whole step: each where it was last, with all of its impulse."""
    found: dict[tuple[Touch, int], Contact] = {}
    for contacts in parts:
        counts = Counter[Touch]()
        for each in contacts:
            counts[each.touch] += 1
            earlier = found.get(key := (each.touch, counts[each.touch]))
            found[key] = each._replace(impulse=each.impulse + earlier.impulse) if earlier else each
    return tuple(sorted(found.values()))


def is_flake(body: Body) -> bool:
    """Whether a body is like a coin, which any fall makes fast for its thickness."""
    sizes = [extents(each.shape) for each in body.colliders]
    return bool(sizes) and all(thin < min(FLAKE, long / 4) for thin, long in sizes)


@lru_cache(maxsize=256)
def extents(shape: Shape) -> tuple[float, float]:
    """Return a shape's thickness and its length."""
    sizes: Sequence[float] = (inf,)
    match shape:
        case Box(size):
            sizes = size
        case Sphere(radius):
            sizes = (2 * radius,)
        case Capsule(height, radius):
            sizes = (2 * radius, height + 2 * radius)
        case Cylinder(height, radius):
            sizes = (2 * radius, height)
        case Hull() | TriangleMesh():
            centred = shape.points - shape.points.mean(axis=0, dtype=float)
            axes = np.hstack((np.linalg.eigh(centred.T @ centred)[1], np.eye(3)))
            sizes = np.ptp(centred @ axes, axis=0).tolist()
    return min(sizes), max(sizes)

"""Passes an impact on from ball to ball, as in a Newton's cradle or a break in billiards.

Rapier solves all the contacts of a step together, so a row of balls that is struck moves as one.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import rapier3d as rp
from numpy.typing import NDArray

from ..bodies import Body
from ..contact_rules import combined
from .queries import EngineQueries

SLOWEST = 0.02
"""The closing speed below which two balls only rest on each other."""
IMPACTS_PER_BALL = 8
Floats = NDArray[np.float64]


def pass_on_impacts(
    engine: EngineQueries,
    radii: Mapping[int, float],
    bodies: Mapping[int, Body],
    let_collide: Callable[[int, int], bool],
) -> None:
    """Play out, one by one, the impacts that some balls are about to have in the engine's step.

    The engine is left alone unless a ball meets more than one other.
    """
    keys = [each for each in radii if each in engine.handles]
    balls = [engine.world.rigid_bodies[engine.handles[each]] for each in keys]
    if all(each.is_sleeping for each in balls):
        return
    seconds = engine.world.integration_parameters.dt
    places = np.array([each.center_of_mass.to_tuple() for each in balls])
    speeds = np.array([each.linvel.to_tuple() for each in balls])
    sizes = np.array([radii[each] for each in keys])
    first, second = np.triu_indices(len(keys), 1)
    gaps = _lengths(places[second] - places[first]) - sizes[first] - sizes[second]
    is_near = gaps <= 2 * seconds * _lengths(speeds).max()
    pairs = np.column_stack((first, second))[is_near]
    if len(pairs) < 2:
        return
    run = _Impacts(pairs, places.copy(), speeds, sizes, seconds)
    partners: dict[int, set[int]] = {}
    for _ in range(IMPACTS_PER_BALL * len(keys)):
        if (found := run.next_pair()) is None:
            break
        a, b = pairs[found].tolist()
        bounce = _restitution([bodies[keys[a]], bodies[keys[b]]])
        if bounce and let_collide(keys[a], keys[b]):
            run.collide(found, balls[a].mass, balls[b].mass, bounce)
            partners.setdefault(a, set()).add(b)
            partners.setdefault(b, set()).add(a)
        else:
            run.is_left[found] = True
    in_chains = {e for own, others in partners.items() if len(others) > 1 for e in (own, *others)}
    for index in sorted(in_chains):
        ball = balls[index]
        ball.translation += rp.Vec3(*(run.places[index] - places[index]).tolist())
        ball.linvel = rp.Vec3(*run.speeds[index].tolist())
        engine.world.wake_up(engine.handles[keys[index]])


class _Impacts:
    """Balls that move in straight lines. Each goes on only as far as its own next impact."""

    def __init__(
        self, pairs: NDArray[np.intp], places: Floats, speeds: Floats, radii: Floats, seconds: float
    ) -> None:
        self.places, self.speeds = places, speeds
        self.is_left = np.zeros(len(pairs), bool)
        """By pair, whether it is left to the engine."""
        self._first, self._second = pairs.T
        self._touching = radii[self._first] + radii[self._second]
        self._seconds = seconds

    def next_pair(self) -> int | None:
        """Return the pair that meets soonest, if one does within the length of a step."""
        first, second = self._first, self._second
        apart, motion = (each[second] - each[first] for each in (self.places, self.speeds))
        closing, distances = -(apart * motion).sum(axis=1), _lengths(apart)
        room = np.maximum(distances**2 - self._touching**2, 0)
        square = closing**2 - _lengths(motion) ** 2 * room
        meets = (closing > SLOWEST * distances) & (square > 0) & ~self.is_left
        self._times = np.full(len(first), np.inf)
        self._times[meets] = room[meets] / (closing[meets] + np.sqrt(square[meets]))
        found = int(self._times.argmin())
        return found if self._times[found] <= self._seconds else None

    def collide(self, pair: int, first_mass: float, second_mass: float, bounce: float) -> None:
        """Bring the pair that `next_pair` has found together, and let it rebound."""
        ends = a, b = [self._first[pair], self._second[pair]]
        self.places[ends] += self.speeds[ends] * self._times[pair]
        normal = self.places[b] - self.places[a]
        change = normal * ((self.speeds[a] - self.speeds[b]) * normal).sum() / (normal**2).sum()
        change *= (1 + bounce) / (first_mass + second_mass)
        self.speeds[a] -= change * second_mass
        self.speeds[b] += change * first_mass


def _restitution(pair: Sequence[Body]) -> float:
    """Return that between two balls, or 0 if they pass through each other."""
    a, b = (next(each for each in body.colliders if each.is_solid) for body in pair)
    meet = a.filter.groups & b.filter.mask and b.filter.groups & a.filter.mask
    return min(combined(a.material, b.material, is_sliding=False)[1], 1.0) if meet else 0.0


def _lengths(vectors: Floats) -> Floats:
    found: Floats = np.sqrt((vectors * vectors).sum(axis=1))
    return found

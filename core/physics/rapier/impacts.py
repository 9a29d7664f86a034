"""Passes an impact on from ball to ball, as in a Newton's cradle or a break in billiards.

Rapier solves all the contacts of a step together, so a row of balls that is struck moves as one.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import rapier3d as rp
from numpy.typing import NDArray

from ..bodies import Body, Contact, Filter, RayHit, Touch
from ..contact_rules import combined
from .queries import EngineQueries

SLOWEST = 0.02
"""The closing speed below which two balls only rest on each other."""
AHEAD = 2
"""Within how many steps an impact has to come. Forces may bring it sooner than a straight line."""
IMPACTS_PER_BALL = 8
FLAT = 1e4
"""The radius of the immovable ball that stands for a static surface."""
Floats = NDArray[np.float64]


class Ball(NamedTuple):
    """A ball as a step begins, or a static surface that one is about to meet."""

    key: int
    collider: int
    place: Floats
    velocity: Floats
    radius: float
    inverse_mass: float


class Impacts:
    """Plays out, one by one, the impacts that an engine's balls are about to have in its step."""

    def __init__(self, engine: EngineQueries, bodies: Mapping[int, Body]) -> None:
        self._engine, self._bodies = engine, bodies

    def pass_on(
        self, radii: Mapping[int, float], let_collide: Callable[[int, int], bool]
    ) -> Iterator[tuple[int, Contact]]:
        """Yield each ball's impacts. One that meets a single other is left to the engine."""
        seconds = AHEAD * self._engine.world.integration_parameters.dt
        balls, pairs = self._near(radii, seconds)
        if len(pairs) < 2:
            return
        run, partners, contacts = _Run(balls, pairs), defaultdict(set), defaultdict(list)
        for _ in range(IMPACTS_PER_BALL * len(balls)):
            if (found := run.next_pair(seconds)) is None:
                break
            a, b = pairs[found]
            bounce = self._restitution(balls[a], balls[b])
            is_allowed = bounce and let_collide(balls[a].key, balls[b].key)
            if not (
                is_allowed and self._would_touch(balls[a], balls[b], run.meeting(found), radii)
            ):
                run.is_left[found] = True
                continue
            impulse = run.collide(found, bounce)
            for own, other in ((a, b), (b, a)):
                partners[own].add(other)
                contacts[own].append(run.contact(own, other, impulse))
        middles = (own for own, others in partners.items() if len(others) > 1)
        for index in sorted({each for own in middles for each in (own, *partners[own])}):
            if (ball := balls[index]).inverse_mass:
                self._move(ball, run.places[index], run.velocities[index])
            yield from ((ball.key, each) for each in contacts[index])

    def _near(
        self, radii: Mapping[int, float], seconds: float
    ) -> tuple[list[Ball], list[tuple[int, int]]]:
        """Return the balls and surfaces that may meet, and their pairs by position."""
        own = {key: body for key in radii if (body := self._engine.body(key)) and body.mass}
        if all(each.is_sleeping for each in own.values()):
            return [], []
        places = np.array([each.center_of_mass.to_tuple() for each in own.values()])
        velocities = np.array([each.linvel.to_tuple() for each in own.values()])
        sizes, fastest = np.array([radii[key] for key in own]), _lengths(velocities).max()
        gaps = _lengths(places[:, None] - places) - sizes[:, None] - sizes
        first, second = np.nonzero(np.triu(gaps <= 2 * seconds * fastest, 1))
        if fastest < SLOWEST / 2 or not len(first):
            return [], []
        balls = [
            Ball(key, self._solid(key), place, velocity, radii[key], 1 / body.mass)
            for (key, body), place, velocity in zip(own.items(), places, velocities, strict=True)
        ]
        pairs = list(zip(first.tolist(), second.tolist(), strict=True))
        for index in sorted({each for pair in pairs for each in pair}):
            for surface in self._surfaces_at(balls[index], seconds):
                pairs.append((index, len(balls)))
                balls.append(surface)
        return balls, pairs

    def _surfaces_at(self, ball: Ball, seconds: float) -> Iterator[Ball]:
        """Yield the static surfaces that a ball touches, and the one that it is heading for."""
        touched = self._engine.contacts(ball.key)
        found = {each.touch[1:]: (each.point, np.array(each.normal)) for each in touched}
        if (speed := _lengths(ball.velocity)) > SLOWEST:
            way = ball.velocity * (seconds + 2 * ball.radius / speed)
            hit = self._cast(ball.place, ball.place + way, self._is_static)
            if hit and hit.fraction:
                point = tuple(ball.place + way * hit.fraction)
                found.setdefault((hit.body, hit.collider), (point, -np.array(hit.normal)))
        for (key, collider), (point, inward) in found.items():
            if self._is_static(key):
                centre = point + inward / _lengths(inward) * FLAT
                yield Ball(key, collider, centre, np.zeros(3), FLAT, 0.0)

    def _would_touch(
        self, ball: Ball, other: Ball, meeting: tuple[Floats, Floats], balls: Container[int]
    ) -> bool:
        """Whether a surface is really where a ball would meet it, or nothing parts two balls."""
        if not other.inverse_mass:
            place, towards = meeting
            end = place + towards * 1.1 * ball.radius
            return bool(self._cast(place, end, lambda key: key == other.key))
        return not self._cast(ball.place, other.place, lambda key: key not in balls)

    def _cast(self, start: Floats, end: Floats, accepts: Callable[[int], bool]) -> RayHit | None:
        line = tuple(start.tolist()), tuple(end.tolist())
        return self._engine.cast_ray(*line, Filter(), lambda key, _: accepts(key))

    def _is_static(self, key: int) -> bool:
        return key in self._bodies and self._bodies[key].type == "static"

    def _solid(self, key: int) -> int:
        return next(i for i, each in enumerate(self._bodies[key].colliders) if each.is_solid)

    def _restitution(self, *pair: Ball) -> float:
        """Return that between two balls, or 0 if they pass through each other."""
        a, b = (self._bodies[each.key].colliders[each.collider] for each in pair)
        meet = a.filter.groups & b.filter.mask and b.filter.groups & a.filter.mask
        return min(combined(a.material, b.material, is_sliding=False)[1], 1.0) if meet else 0.0

    def _move(self, ball: Ball, place: Floats, velocity: Floats) -> None:
        world, handle = self._engine.world, self._engine.handles[ball.key]
        body = world.rigid_bodies[handle]
        body.translation += rp.Vec3(*(place - ball.place).tolist())
        body.linvel = rp.Vec3(*velocity.tolist())
        world.wake_up(handle)


class _Run:
    """Balls that move in straight lines. Each goes on only as far as its own next impact."""

    def __init__(self, balls: list[Ball], pairs: list[tuple[int, int]]) -> None:
        self._balls = balls
        self.places = np.array([each.place for each in balls])
        self.velocities = np.array([each.velocity for each in balls])
        self.is_left = np.zeros(len(pairs), bool)
        """By pair, whether it is left to the engine."""
        self._first, self._second = np.array(pairs).T
        self._touching = np.array([balls[a].radius + balls[b].radius for a, b in pairs])
        self._times = np.zeros(len(pairs))

    def next_pair(self, seconds: float) -> int | None:
        """Return the pair that meets soonest, if one does within some time."""
        first, second = self._first, self._second
        apart, motion = (each[second] - each[first] for each in (self.places, self.velocities))
        closing, distances = -(apart * motion).sum(axis=1), _lengths(apart)
        room = np.maximum(distances**2 - self._touching**2, 0)
        square = closing**2 - _lengths(motion) ** 2 * room
        meets = (closing > SLOWEST * distances) & (square > 0) & ~self.is_left
        self._times[:] = np.inf
        self._times[meets] = room[meets] / (closing[meets] + np.sqrt(square[meets]))
        found = int(self._times.argmin())
        return found if self._times[found] <= seconds else None

    def meeting(self, pair: int) -> tuple[Floats, Floats]:
        """Return where the first of that pair is when it meets, and the direction to the other."""
        ends = [self._first[pair], self._second[pair]]
        first, second = self.places[ends] + self.velocities[ends] * self._times[pair]
        return first, (second - first) / _lengths(second - first)

    def collide(self, pair: int, bounce: float) -> float:
        """Bring the pair that `next_pair` has found together. Return the impulse that parts it."""
        ends = a, b = [self._first[pair], self._second[pair]]
        self.places[ends] += self.velocities[ends] * self._times[pair]
        normal, shares = self._normal(a, b), [self._balls[each].inverse_mass for each in ends]
        closing = float(((self.velocities[a] - self.velocities[b]) * normal).sum())
        impulse = closing * (1 + bounce) / sum(shares)
        self.velocities[a] -= normal * impulse * shares[0]
        self.velocities[b] += normal * impulse * shares[1]
        return impulse

    def contact(self, own: int, other: int, impulse: float) -> Contact:
        """Return the contact of a ball with one that it has just met."""
        ball, met, normal = self._balls[own], self._balls[other], self._normal(own, other)
        point = self.places[own] + normal * ball.radius
        touch = Touch(ball.collider, met.key, met.collider)
        return Contact(touch, tuple(point.tolist()), tuple(normal.tolist()), 0.0, impulse)

    def _normal(self, start: int, end: int) -> Floats:
        way: Floats = self.places[end] - self.places[start]
        return way / _lengths(way)


def _lengths(vectors: Floats) -> Floats:
    found: Floats = np.sqrt((vectors * vectors).sum(axis=-1))
    return found

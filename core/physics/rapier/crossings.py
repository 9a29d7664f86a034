"""Finds what the middle of a body has passed through during a step.

Rapier stops a fast body at its first touch, and no more once it touches. One that then swings about
that point gets its middle across a thin floor, and the contacts push it out on the far side. Rapier
also lists only the sensors that a body is in at one moment, and so misses a thin one.
"""

from collections.abc import Callable, Iterator, Mapping, Set
from math import copysign
from operator import add, sub
from typing import NamedTuple
from weakref import proxy

import numpy as np
import rapier3d as rp

from ...maths.vector import dot, scale
from ..bodies import Body, Pose, Touch
from .colliders import groups
from .cores import Core, core_of
from .grazes import Triple, Way, grazed, reach_of, sensors_near
from .queries import EngineQueries
from .tags import untag

LARGER = 3.0
"""How many times longer a dynamic body has to be to count as a floor or wall for another."""


class _Followed(NamedTuple):
    body: rp.RigidBody
    others: rp.QueryFilter
    core: Core
    reach: float
    """How far its colliders go from its middle."""

    def middle(self) -> Triple:
        """Return where its core is."""
        body, _, core, _ = self
        found = body.position.transform_point(core.point) if any(core.point) else body.translation
        return found.to_tuple()


class Crossings:
    """Follows some bodies through a step. It only reads the engine."""

    def __init__(self, engine: EngineQueries, bodies: Mapping[int, Body]) -> None:
        # The engine's thread ends only when the engine is freed, so there must be no circle.
        self._engine: EngineQueries = proxy(engine)
        self._bodies = bodies
        self._known: dict[int, _Followed | None] = {}
        self._starts: dict[int, tuple[_Followed, Triple]] = {}
        self._turns: dict[int, rp.Rotation3] = {}
        """If there are any sensors, how the followed bodies were turned at their starts."""
        self._has_sensors: bool | None = None
        self._guarded: Set[int] = set()
        self._floors: dict[int, rp.Isometry3] = {}
        """The moving bodies that others must not cross, each with its pose before the step."""
        self._sensors: dict[int, rp.Isometry3] = {}
        """The same for the swept bodies that have sensors."""

    def forget(self, key: int) -> None:
        """Drop what is known of a body, since it has changed."""
        self._known.pop(key, None)
        self._has_sensors = None

    def depart(self, keys: Set[int]) -> None:
        """Note where some bodies are, and their sensors, before they are swept elsewhere."""
        self._follow(keys)
        sensing = (key for key in keys if any(e.is_sensor for e in self._bodies[key].colliders))
        self._sensors = {key: body.position for key in sensing if (body := self._engine.body(key))}

    def _follow(self, keys: Set[int]) -> None:
        known, starts = self._known.get, self._starts
        if keys and self._has_sensors is None:
            colliders = (each for body in self._bodies.values() for each in body.colliders)
            self._has_sensors = any(each.is_sensor for each in colliders)
        for key in keys:
            if own := known(key) or self._followed(key):
                starts[key] = own, own.middle()
                if self._has_sensors:
                    self._turns[key] = own.body.rotation

    def guard(self, keys: Set[int]) -> None:
        """Follow those of some dynamic bodies that are awake, and keep them in front of solids."""
        awake = dict(self._engine.awake()) if keys else {}
        self._guarded = (awake.keys() & keys) - self._starts.keys()
        self._follow(self._guarded)
        self._guarded &= self._starts.keys()
        self._floors = {}
        if lengths := {key: self._starts[key][0].core.length for key in self._guarded}:
            least = min(lengths.values())
            larger = (key for key, length in lengths.items() if length >= LARGER * least)
            others = (key for key in awake.keys() - self._guarded if self._is_floor(key, least))
            self._floors = {key: awake[key].position for key in (*larger, *others)}

    def finish(
        self, seconds: float, collide: Callable[[int, int], bool]
    ) -> tuple[dict[int, Pose], list[tuple[int, Touch]]]:
        """Return the poses to put bodies back to, and each sensor's body with what it has met.

        `collide` says whether the joints between two bodies let them collide.
        """
        poses, starts, ends = {}, self._starts, dict[int, Triple]()
        meetings = set[tuple[int, int]]()
        cast, near = self._engine.world.query_pipeline.cast_ray, self._overtaken()
        turns, self._starts, self._turns = self._turns, {}, {}
        for key, (own, start) in starts.items():
            (x, y, z), (u, v, w) = start, (end := own.middle())
            ray = rp.Ray(start, (u - x, v - y, w - z))
            if turns:
                beside = sensors_near(self._engine.world, start, end, own.reach)
                meetings.update((each, key) for each in beside if each != key)
            if not (key in near or cast(ray, 1.0, True, own.others)):
                continue
            solids = [each for each, _ in self._on_line(own, ray, is_sensor=False)]
            for floor in (*solids, *near.get(key, ())) if key in self._guarded else ():
                shift = self._shift(own, floor, start, end)
                if shift and collide(key, floor):
                    place, turn = self._engine.pose(key)
                    poses[key] = Pose(tuple(map(add, place, shift)), turn)
                    ray, ends[key] = rp.Ray(start, ray.dir + shift), (shift + end).to_tuple()
                    break
            meetings.update((each, key) for each, _ in self._on_line(own, ray, is_sensor=True))
        for moved, before in self._sensors.items():
            around = self._engine.bodies_in(*self._engine.swept_box(moved, before))
            meetings.update((moved, key) for key in around - {moved})
        passes = []
        for sensing, key in sorted(meetings):
            if met := self._followed(key):
                end = ends.get(key) or met.middle()
                start = self._carried(starts[key][1] if key in starts else end, sensing, seconds)
                ray = rp.Ray(start, rp.Vec3(*map(sub, end, start)))
                sensors = (i for each, i in self._on_line(met, ray, True) if each == sensing)
                found = {(index, met.core.collider) for index in sensors}
                first = self._turned(turns.get(key, met.body.rotation), sensing, seconds)
                way = Way(met.core.point, start, end, first)
                found |= grazed(self._engine, sensing, met.body, way, except_for=found)
                passes += [(sensing, Touch(i, key, collider)) for i, collider in sorted(found)]
        return dict(sorted(poses.items())), passes

    def _carried(self, point: Triple, key: int, seconds: float) -> Triple:
        """Return where a point is now, if it has moved along with a body during the step."""
        body = self._engine.world.rigid_bodies[self._engine.handles[key]]
        if before := self._floors.get(key) or self._sensors.get(key):
            return body.position.transform_point(before.inverse().transform_point(point)).to_tuple()
        return (body.velocity_at_point(point) * seconds + point).to_tuple()

    def _turned(self, turn: rp.Rotation3, key: int, seconds: float) -> rp.Rotation3:
        """Return what a rotation is now, if it has turned along with a body during the step."""
        body = self._engine.world.rigid_bodies[self._engine.handles[key]]
        before = self._floors.get(key) or self._sensors.get(key)
        turned: rp.Rotation3 = (
            body.rotation * before.rotation.inverse()
            if before
            else rp.Rotation3.from_scaled_axis(body.angvel * seconds)
        ) * turn
        return turned

    def _followed(self, key: int) -> _Followed | None:
        if key not in self._known:
            body, core, self._known[key] = self._engine.body(key), core_of(self._bodies[key]), None
            if body and core:
                own = self._engine.handles[key]
                others = rp.QueryFilter(groups=groups(core.filter), exclude_rigid_body=own)
                self._known[key] = _Followed(
                    body, others, core, reach_of(self._engine.world, body, core.point)
                )
        return self._known[key]

    def _is_floor(self, key: int, length: float) -> bool:
        """Whether a body is one that another of some length must not cross."""
        if self._bodies[key].type != "dynamic":
            return True
        own = self._followed(key)
        return own is not None and own.core.length >= LARGER * length

    def _overtaken(self) -> dict[int, list[int]]:
        """Return, by body, the floors that may have moved across the point where it started."""
        found: dict[int, list[int]] = {}
        keys = [*self._guarded] if self._floors else []
        starts = np.array([self._starts[key][1] for key in keys])
        for floor, before in sorted(self._floors.items()):
            low, high = self._engine.swept_box(floor, before)
            for row in np.flatnonzero(((low <= starts) & (starts <= high)).all(axis=1)).tolist():
                found.setdefault(keys[row], []).append(floor)
        return found

    def _on_line(self, own: _Followed, ray: rp.Ray, is_sensor: bool) -> Iterator[tuple[int, int]]:
        """Return the body and index of each solid or each sensor on a line, the nearest first."""
        world, hits = self._engine.world, list[tuple[float, int]]()

        def note(handle: rp.ColliderHandle, hit: rp.RayIntersection) -> bool:
            if (collider := world.colliders[handle]).is_sensor == is_sensor:
                hits.append((hit.toi, collider.user_data))
            return True

        world.query_pipeline.intersect_ray(ray, 1.0, True, note, own.others)
        return (untag(each) for _, each in sorted(hits))

    def _shift(self, own: _Followed, floor: int, start: Triple, end: Triple) -> rp.Vec3 | None:
        """Return what takes a body back in front of another, if its middle has gone into that."""
        if not self._is_floor(floor, own.core.length):
            return None
        start = self._carried(start, floor, 0.0)
        hit = self._engine.cast_ray(start, end, own.core.filter, lambda each, _: each == floor)
        if not (hit and hit.fraction):
            return None
        way = tuple(map(sub, end, start))
        outwards = scale(hit.normal, -copysign(own.core.radius, dot(hit.normal, way)))
        return rp.Vec3(*map(add, scale(way, hit.fraction - 1), outwards))

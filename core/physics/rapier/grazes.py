"""Finds the sensors that a body has touched during a step, though its middle has missed them."""

from collections.abc import Set
from itertools import product
from math import dist, hypot
from operator import sub
from typing import NamedTuple

import rapier3d as rp

from .queries import EngineQueries
from .tags import untag

Triple = tuple[float, float, float]
"""Rapier reads these faster than vectors of its own."""
SENSORS = rp.QueryFilter(rp.QueryFilterFlags.EXCLUDE_SOLIDS)
MOMENT = 0.05
"""A share of a step in which a turning body's point moves all but straight."""


class Way(NamedTuple):
    """The straight line on which a point of a body has come, while the body turned about it."""

    point: Triple
    """In the body's space."""
    start: Triple
    end: Triple
    turn: rp.Rotation3
    """The body's rotation at the start."""


def reach_of(world: rp.PhysicsWorld, body: rp.RigidBody, point: Triple) -> float:
    """Return the radius of a ball about a point in a body's space that holds all of the body."""
    radii = [0.0]
    for each in map(world.colliders.__getitem__, body.colliders):
        box = each.shape.compute_aabb(each.position_wrt_parent or rp.Isometry3())
        sides = zip(box.mins.to_tuple(), box.maxs.to_tuple(), point, strict=True)
        radii.append(hypot(*(max(middle - low, high - middle) for low, high, middle in sides)))
    return max(radii)


def sensors_near(world: rp.PhysicsWorld, start: Triple, end: Triple, reach: float) -> list[int]:
    """Return the bodies whose sensors may be within reach of a line."""
    found: list[rp.ColliderHandle] = []
    (x, y, z), half = end, reach + dist(start, end)
    box = rp.Aabb((x - half, y - half, z - half), (x + half, y + half, z + half))
    world.query_pipeline.intersect_aabb_conservative(box, found.append, SENSORS)
    return [untag(world.colliders[each].user_data)[0] for each in found]


def grazed(
    engine: EngineQueries,
    sensing: int,
    body: rp.RigidBody,
    way: Way,
    except_for: Set[tuple[int, int]],
) -> set[tuple[int, int]]:
    """Return the index of each sensor of one body, with that of a collider that has run into it."""
    found, world = set(), engine.world
    sensors, solids = (
        list(enumerate(map(world.colliders.__getitem__, owner.colliders)))
        for owner in (world.rigid_bodies[engine.handles[sensing]], body)
    )
    for (index, sensor), (own, solid) in product(sensors, solids):
        is_open = sensor.is_sensor and not solid.is_sensor and (index, own) not in except_for
        # At time 0 it was inside already, and may have left since.
        if is_open and _time_of_touch(world, sensor, solid, way, body.rotation):
            found.add((index, own))
    return found


def _time_of_touch(
    world: rp.PhysicsWorld, sensor: rp.Collider, solid: rp.Collider, way: Way, last: rp.Rotation3
) -> float | None:
    """Return the share of a way after which a collider touches a sensor, if it does."""
    origin = rp.Vec3(*way.start) - way.turn.transform_vector(way.point)
    local = solid.position_wrt_parent or rp.Isometry3()
    motion = rp.NonlinearRigidMotion(
        rp.Isometry3(origin, way.turn) * local,
        local.inverse().transform_point(way.point).to_tuple(),
        rp.Vec3(*map(sub, way.end, way.start)),
        (last * way.turn.inverse()).scaled_axis,
    )
    wanted = rp.QueryFilter(
        rp.QueryFilterFlags.EXCLUDE_SOLIDS,
        solid.collision_groups,
        predicate=lambda _, each: each.user_data == sensor.user_data,
    )
    queries, options = world.query_pipeline, rp.ShapeCastOptions(1.0)
    if not (hit := queries.cast_shape_nonlinear(motion, solid.shape, options, 0.0, 1.0, wanted)):
        return None
    # That cast also reports some near misses. A straight one is exact, and will do for a moment.
    time, point = hit[1].time_of_impact, hit[1].witness2
    now, then = map(motion.position_at_time, (time, min(time + MOMENT, 1.0)))
    onwards = then.transform_point(point) - now.transform_point(point)
    return time if queries.cast_shape(now, onwards, solid.shape, options, wanted) else None

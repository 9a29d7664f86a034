"""An impact runs from ball to ball."""

from math import hypot
from random import Random

import pytest
from flowgraph_core.physics.bodies import Body, Collider, Filter, Material, Pose, Velocity
from flowgraph_core.physics.shapes import Sphere
from pytest import approx
from support.worlds import world_with


def ball(radius, bounce=1.0, mass=1.0, **more):
    collider = Collider(Sphere(radius), material=Material(0, bounce), **more)
    return Body(colliders=(collider,), mass=mass, gravity_factor=0, rest_speed=0)


def speeds_after(world, count, steps=40):
    for _ in range(steps):
        world.step(1 / 60)
    return [world.velocity(key).linear for key in range(count)]


@pytest.mark.parametrize("seed", range(12))
def test_as_many_balls_leave_a_row_as_strike_it(seed):
    r, world = Random(seed), world_with(Body("static"))
    radius, strikers = r.choice([0.01, 0.1, 0.5]), r.randint(1, 2)
    spacing, speed = radius * r.choice([2, 2.004, 2.04]), radius**0.5 * r.uniform(3, 8)
    start = r.uniform(0.1, 0.2)
    for key in range(5):
        is_striker = key < strikers
        place = Pose((key * spacing - is_striker * start * speed, 0, 0))
        world.add(key, ball(radius), place, Velocity((speed * is_striker, 0, 0)))
    found = [each[0] / speed for each in speeds_after(world, 5)]
    assert found == approx([0] * (5 - strikers) + [1] * strikers, abs=0.03)


@pytest.mark.parametrize("seed", range(6))
def test_a_break_keeps_the_momentum_and_gains_no_energy(seed):
    r, world = Random(seed), world_with(Body("static"))
    places = [(row * 0.0495, 0, (i - row / 2) * 0.0572) for row in range(5) for i in range(row + 1)]
    masses, bounce = [r.uniform(0.1, 0.3) for _ in range(16)], r.uniform(0.8, 1)
    for key, place in enumerate(places, 1):
        world.add(key, ball(0.0285, bounce, masses[key]), Pose(place))
    cue = Pose((-0.5, 0, r.uniform(-0.02, 0.02))), Velocity((6, 0, 0))
    world.add(0, ball(0.0285, bounce, masses[0]), *cue)
    found = list(zip(masses, speeds_after(world, 16), strict=True))
    assert sum(m * v[0] for m, v in found) == approx(masses[0] * 6, rel=1e-3)
    assert 0.3 < sum(m * hypot(*v) ** 2 for m, v in found) / (masses[0] * 36) <= 1.001


def test_balls_that_a_filter_keeps_apart_pass_through_each_other():
    world = world_with(Body("static"))
    world.add(0, ball(0.5, filter=Filter(1, 1)), Pose((-1, 0, 0)), Velocity((5, 0, 0)))
    for key in (1, 2):
        world.add(key, ball(0.5, filter=Filter(2, 2)), Pose((key, 0, 0)))
    assert [each[0] for each in speeds_after(world, 3)] == [5, 0, 0]

"""An impact runs from ball to ball."""

from itertools import product
from math import hypot
from random import Random

import pytest
from flowgraph_core.physics.bodies import Body, Collider, Filter, Material, Pose, Velocity
from flowgraph_core.physics.shapes import Box, Sphere
from flowgraph_core.physics.world import World
from flowgraph_core.runtime.state import State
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


def test_a_watched_ball_has_the_contacts_of_its_impacts():
    world = world_with(Body("static"))
    for key in range(4):
        world.add(key, ball(0.5), Pose((key or -0.5, 0, 0)), Velocity((0 if key else 4, 0, 0)))
    world.watch_contacts(1)
    impulses = {0: 0, 2: 0}
    for _ in range(30):
        world.step(1 / 60)
        for each in world.contacts(1):
            impulses[each.touch.other] += each.impulse
    assert impulses == approx({0: 4, 2: 4}, abs=0.01)
    assert world.velocity(3).linear[0] == approx(4, abs=0.01)


@pytest.mark.parametrize("gap", [0, 0.01, 0.05])
@pytest.mark.parametrize("height", [1.0, 1.3, 1.7])
def test_a_light_ball_that_falls_on_a_heavy_one_shoots_up(gap, height):
    slab = Collider(Box((9, 1, 9)), Pose((0, -0.5, 0)), Material(0, 1.0))
    world = world_with(Body("static", (slab,)))
    for key, (radius, mass, above) in enumerate([(0.12, 1, 0.12), (0.04, 0.1, 0.28 + gap)]):
        falling = ball(radius, mass=mass)._replace(gravity_factor=1)
        world.add(key, falling, Pose((0, height + above, 0)))
    speeds = [speeds_after(world, 2, steps=1)[1][1] for _ in range(45)]
    assert max(speeds) == approx((2 * 9.81 * height) ** 0.5 * 2.9 / 1.1, rel=0.05)


@pytest.mark.parametrize("kind", ["static", "kinematic"])
@pytest.mark.parametrize("start", [-0.3, -0.31, -0.32])
def test_a_ball_does_not_strike_others_through_a_wall(kind, start):
    wall = Collider(Box((0.02, 1, 1)), material=Material(0, 0, restitution_combine="multiply"))
    world = world_with(Body(kind, (wall,)))
    for key, x in enumerate((start, 0.04, 0.097)):
        world.add(key, ball(0.0285), Pose((x, 0, 0)), Velocity((0 if key else 8, 0, 0)))
    assert [each[0] for each in speeds_after(world, 3)[1:]] == [0, 0]


def test_balls_that_a_filter_keeps_apart_pass_through_each_other():
    world = world_with(Body("static"))
    world.add(0, ball(0.5, filter=Filter(1, 1)), Pose((-1, 0, 0)), Velocity((5, 0, 0)))
    for key in (1, 2):
        world.add(key, ball(0.5, filter=Filter(2, 2)), Pose((key, 0, 0)))
    assert [each[0] for each in speeds_after(world, 3)] == [5, 0, 0]


@pytest.mark.parametrize("seed", range(4))
def test_balls_in_a_box_stay_in_it_and_replay_from_any_frame(seed):
    r, state = Random(seed), State(0, [])
    world = World(state, pytest.fail)
    world.is_in_metres, world.gravity = True, (0, -9.81, 0)
    sides = [(0, -0.8, 0), (0.8, 0, 0), (-0.8, 0, 0), (0, 0, 0.8), (0, 0, -0.8), (0, 0.8, 0)]
    walls = (Collider(Box((1, 1, 1)), Pose(each), Material(0.3, 0.9)) for each in sides)
    world.add(-1, Body("static", tuple(walls)))
    for key, place in enumerate(product((-0.15, 0.15), repeat=3)):
        falling = ball(0.1, 0.9, r.uniform(0.2, 2))._replace(gravity_factor=1)
        world.add(key, falling, Pose(place), Velocity(tuple(r.gauss(0, 3) for _ in "xyz")))

    def places_after_step():
        world.step(1 / 60)
        return [world.pose(key).position for key in range(8)]

    saved, seen = zip(*((state.copy(), places_after_step()) for _ in range(90)), strict=True)
    assert max(abs(x) for places in seen for each in places for x in each) < 0.25
    for frame in r.sample(range(85), 8):
        state.copy_from(saved[frame])
        assert [places_after_step() for _ in range(5)] == list(seen[frame : frame + 5])

"""Bodies of a few centimetres or millimetres, for which a step is divided into parts."""

from random import Random

import pytest
from flowgraph_core.maths.vector import unit
from flowgraph_core.physics.bodies import Body, Collider, Filter, Joint, Material, Pose, Velocity
from flowgraph_core.physics.shapes import Box, Capsule, Cylinder, Sphere
from flowgraph_core.physics.world import World
from flowgraph_core.runtime.state import State
from pytest import approx
from support.bodies import Bodies, place_of, run
from support.worlds import sheet, world_with

CARD = {"kind": "box", "size": (0.06, 0.001, 0.09)}
COIN = {"kind": "cylinder", "height": 0.002, "radiusTop": 0.012, "radiusBottom": 0.012}


@pytest.mark.parametrize("shape", [CARD, COIN])
@pytest.mark.parametrize("is_animated", [False, True])
def test_tumbling_cards_and_coins_stay_on_a_thin_floor(shape, is_animated):
    b, r = Bodies(), Random(1)
    slab = {"collider": b.collider(b.shape(size=(60, 0.02, 60)))}
    b.place(
        (0, -0.01, 0), physics=slab | ({"motion": {"isKinematic": True}} if is_animated else {})
    )
    own = b.collider(b.shape(**shape))
    thin = [
        b.body(
            (index % 8 * 2 - 8, r.uniform(0.5, 4), index // 8 * 2 - 8),
            own,
            {"angularVelocity": [r.gauss(0, 8) for _ in "xyz"]},
            rotation=unit(tuple(r.gauss(0, 1) for _ in "xyzw")),
        )
        for index in range(64)
    ]
    player = b.play(110)
    assert min(place_of(player, each)[1] for each in thin) > -0.002


def test_a_card_that_falls_flat_from_any_height_stays_on_the_floor():
    b = Bodies()
    b.static((0, -0.003, 0), b.collider(b.shape(size=(60, 0.006, 60))))
    own = b.collider(b.shape(**CARD))
    cards = [b.body((index / 4, 0.3 + index / 13, 0), own) for index in range(60)]
    player = b.play(75)
    assert min(place_of(player, each)[1] for each in cards) > -0.002


@pytest.mark.parametrize("size", [0.025, 0.05, 0.11, 0.4, 1.0])
def test_a_stack_of_fifteen_cubes_keeps_its_height(size):
    b = Bodies()
    b.floor()
    own = b.collider(b.shape(size=(size,) * 3))
    *_, top = (b.body((0, size * (level + 0.5), 0), own) for level in range(15))
    assert place_of(b.play(120), top)[1] + size / 2 == approx(15 * size, rel=0.011)


def test_a_heavy_body_does_not_sink_into_a_light_one():
    b = Bodies()
    b.floor()
    b.body((0, 0.5, 0))
    heavy = b.body((0, 1.5, 0), motion={"mass": 200})
    assert place_of(b.play(90), heavy)[1] == approx(1.5, abs=0.01)


def test_a_fast_ball_does_not_pass_through_a_loose_plank():
    b = Bodies((0, 0, 0))
    plank = b.body((3, 0, 0), b.collider(b.shape(size=(0.5, 4, 4))))
    ball = b.body(
        collider=b.collider(b.shape("sphere", radius=0.25)), motion={"linearVelocity": (100, 0, 0)}
    )
    player = b.play(10)
    assert place_of(player, ball)[0] < place_of(player, plank)[0]


def test_a_moving_platform_carries_a_small_body_at_its_own_speed():
    b = Bodies()
    platform = b.body((0, -0.5, 0), motion={"isKinematic": True})
    die = b.body((0, 0.01, 0), b.collider(b.shape(size=(0.02,) * 3)))
    player = b.play(5)
    for frame in range(1, 61):
        player.set(f"/nodes/{platform}/translation", (frame / 120, frame / 600 - 0.5, 0))
        run(player, 1)
    assert place_of(player, die) == approx((0.47, 0.11, 0), abs=0.015)


def test_a_bounce_within_a_step_is_among_its_contacts():
    bouncy = Material(restitution=1.0)
    for height in (0.03, 0.05, 0.07, 0.09):
        world = World(State(0, []), pytest.fail)
        world.add(
            0, Body("static", (Collider(Box((9, 1, 9)), material=bouncy),)), Pose((0, -0.5, 0))
        )
        ball = Body("dynamic", (Collider(Sphere(0.02), material=bouncy),), mass=1)
        world.add(1, ball, Pose((0, height, 0)), Velocity((0, -3, 0)))
        world.is_in_metres = True
        world.watch_contacts(1)
        impulses = []
        for _ in range(4):
            world.step(1 / 60)
            impulses += [each.impulse for each in world.contacts(1)]
        assert world.velocity(1).linear[1] > 2 and sum(impulses) == approx(6, rel=0.05)


@pytest.mark.parametrize("type_", ["static", "kinematic", "dynamic"])
def test_small_bodies_of_any_shape_stay_on_a_floor_without_thickness(type_):
    r, shape = Random(type_), Box((40, 0.002, 40)) if type_ == "dynamic" else sheet(20)
    world = world_with(Body(type_, (Collider(shape),), mass=1e4, gravity_factor=0))
    world.set_velocity(-1, (0, 2, 0))
    for key in range(64):
        thin, long = r.uniform(0.001, 0.005), r.uniform(0.01, 0.2)
        own = r.choice([Cylinder(thin, long / 2), Capsule(long, thin / 2), Box((thin, thin, long))])
        place = (key % 8 * 2 - 8, r.uniform(0.5, 3), key // 8 * 2 - 8)
        pose = Pose(place, tuple(r.gauss(0, 1) for _ in "xyzw"))
        world.add(key, Body("dynamic", (Collider(own),), mass=0.1), pose)
    for _ in range(70):
        places = {key: place for key, place, _ in world.step(1 / 60)}
        assert min(each[1] for each in places.values()) >= world.pose(-1).position[1]


@pytest.mark.parametrize("kind", ["joint", "filter", "sensor"])
def test_a_small_body_passes_a_floor_that_it_does_not_collide_with(kind):
    floor = Collider(sheet(2), filter=Filter(1, 1), is_sensor=kind == "sensor")
    world = world_with(Body("static", (floor,)))
    own = Collider(Sphere(0.01), filter=Filter(2 if kind == "filter" else 1))
    world.add(0, Body("dynamic", (own,)), Pose((0, 0.1, 0)))
    if kind == "joint":
        world.set_joint(0, Joint(-1, 0))
    for _ in range(30):
        world.step(1 / 60)
    assert world.pose(0).position[1] == approx(0.1 - 9.81 / 8, abs=0.01)

"""Joints of KHR_physics_rigid_bodies."""

from math import atan2, cos, dist, pi

import pytest
from support.bodies import PHYSICS, Bodies, motion, near, place_of, run

NONE = (0, 0, 0)
PINNED = {"linearAxes": [0, 1, 2], "min": 0, "max": 0}
HINGE = [PINNED, {"angularAxes": [0, 1], "min": 0, "max": 0}]


@pytest.mark.parametrize("axes", [[2], [0, 2]])
def test_a_soft_limit_gives_way_by_the_torque_over_its_stiffness(axes):
    b = Bodies()
    door = b.body((1, 0, 0), motion={"extras": {"angularDamping": 5}})
    soft = {"angularAxes": axes, "min": -0.3 if axes == [2] else 0, "max": 0.3, "stiffness": 40}
    soft["damping"] = 5
    b.joint([NONE], [(-1, 0, 0), door], [*HINGE, soft])
    x, y, _ = place_of(b.play(180), door)
    assert atan2(-y, x) == near(0.3 + 9.81 * x / 40, 0.01)


def test_a_least_distance_holds_a_body_up():
    b = Bodies()
    ball = b.body((0, 1.2, 0))
    limits = [{"linearAxes": [0, 1, 2], "min": 1, "max": 2}]
    b.joint([NONE], [NONE, ball], limits)
    assert place_of(b.play(60), ball) == near((0, 1, 0), 0.005)


def test_a_hinge_swings_to_its_limit():
    b = Bodies()
    door = b.body((2, 0, 0), motion={"extras": {"angularDamping": 5}})
    b.joint([NONE], [(-2, 0, 0), door], [*HINGE, {"angularAxes": [2], "min": -pi / 6, "max": 0}])
    assert place_of(b.play(120), door) == near((2 * cos(pi / 6), -1, 0), 0.03)


@pytest.mark.parametrize(
    ("limit", "length"),
    [
        ({"linearAxes": [0, 1, 2], "max": 3}, 3),
        ({"linearAxes": [0, 1, 2], "min": 2, "max": 2}, 2),
        ({"linearAxes": [1], "min": -2.5}, 2.5),
        ({"linearAxes": [1], "min": -2.5, "max": 0, "stiffness": 10, "damping": 6}, 3.481),
        ({"linearAxes": [0, 1, 2], "max": 3, "stiffness": 10, "damping": 6}, 3.981),
        ({"linearAxes": [0, 1, 2], "min": 0, "max": 0, "stiffness": 10, "damping": 6}, 0.981),
    ],
)
def test_ropes_rods_and_springs_hang_at_their_length(limit, length):
    b = Bodies()
    weight = b.body((0, -2, 0))
    b.joint([NONE], [NONE, weight], [limit])
    assert dist(place_of(b.play(180), weight), NONE) == near(length, 0.03)


def test_a_drive_follows_its_pointer_and_joined_bodies_do_not_collide():
    b = Bodies()
    base, wheel = b.static(), b.body((0.2, 0, 0))
    drive = {
        "type": "angular",
        "mode": "acceleration",
        "axis": 2,
        "velocityTarget": 3,
        "damping": 99,
    }
    b.joint([(0.2, 0, 0), base], [NONE, wheel], HINGE, [drive])
    b.after(1, b.assign(f"/extensions/{PHYSICS}/physicsJoints/0/drives/0/velocityTarget", -1.0))
    player = b.play(60)
    assert player.get(motion(wheel, "angularVelocity")) == near((0, 0, 3))
    assert run(player, 30).get(motion(wheel, "angularVelocity")) == near((0, 0, -1))


@pytest.mark.parametrize("length", [5, 12, 20])
def test_a_row_of_welded_bodies_stays_nearly_straight(length):
    b = Bodies()
    last = b.static()
    welded = [{key: [0, 1, 2], "min": 0, "max": 0} for key in ("linearAxes", "angularAxes")]
    for place in range(1, length):
        before, last = last, b.body((place, 0, 0))
        b.joint(((0.5, 0, 0), before), ((-0.5, 0, 0), last), welded)
    player = b.play()
    for _ in range(120):
        player.tick()
        assert player.get(f"/nodes/{last}/translation")[1] > -0.2

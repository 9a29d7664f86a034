"""Rays and triggers of KHR_physics_rigid_bodies."""

from math import cos, hypot, pi, sin
from random import Random

import pytest
from support.bodies import Bodies, logged


def test_a_ray_finds_the_nearest_collider_from_the_start_on():
    b = Bodies()
    floor, _ = b.floor(filter_={"collisionSystems": ["ground"]}), b.trigger((0, 8, 0))
    body = b.place((0, 4, 0), physics={"motion": {}})
    part = b.static((0, 0.5, 0), b.collider(filter_={"collisionSystems": ["crate"]}), parent=body)
    only_ground = b.shared("collisionFilters", {"collideWithSystems": ["ground"]})
    rays = []
    for end, filter_ in ((-10.0, -1), (-10.0, only_ground), (6.0, -1)):
        ray = b.node(
            "rigid_body/rayCast",
            rayStart=(0.0, 10.0, 0.0),
            rayEnd=(0.0, end, 0.0),
            collisionFilterIndex=filter_,
        )
        told = b.log("{n} {f} {v}", n=ray["hitNodeIndex"], f=ray["hitFraction"], v=ray["hitNormal"])
        rays.append(ray.to(hit=told, miss=b.log("miss")))
    b.node("event/onStart").to(b.sequence(*rays))
    lines = [each.replace("-0", "0") for each in logged(b.play())]
    assert lines == [f"{part} 0.25 (0, 1, 0)", f"{floor} 0.5 (0, 1, 0)", "miss"]


def watch(b, trigger):
    for name in ("Entered", "Exited"):
        on = b.node(f"event/rigid_body_trigger{name}", {"nodeIndex": trigger})
        on.to(b.log(name + " {c} {m}", c=on["colliderNodeIndex"], m=on["motionNodeIndex"]))


def test_a_compound_trigger_fires_once_for_a_collider_that_passes_through():
    b = Bodies()
    whole = b.place(physics={"trigger": {"nodes": [1, 2]}})
    b.trigger((0, 0, 0), parent=whole), b.trigger((0, -1, 0), parent=whole), b.trigger((0, 0, 0))
    body = b.place((0, 2, 0), physics={"motion": {}})
    part = b.static(parent=body)
    watch(b, whole)
    assert logged(b.play(90)) == [f"Entered {part} {body}", f"Exited {part} {body}"]


def test_a_trigger_notices_a_moved_static_collider_and_a_sleeper_stays_in_it():
    b = Bodies()
    b.floor()
    trigger, sleeper, wall = b.trigger((0, 1, 0)), b.body((0, 0.5, 0)), b.static((9, 1.9, 0))
    watch(b, trigger)
    b.after(4, b.assign(f"/nodes/{wall}/translation", (0.0, 1.9, 0.0)))
    assert logged(b.play(260)) == [f"Entered {sleeper} {sleeper}", f"Entered {wall} -1"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_kinematic", [False, True])
def test_a_thin_trigger_notices_each_body_that_passes_between_two_frames(seed, is_kinematic):
    b, r = Bodies((0, 0, 0)), Random(seed)
    trigger, passing = b.trigger((0, 0, 0), scale=(99, 0.006, 99)), []
    for index in range(8):
        size, start = r.choice([0.02, 0.5]), (2 * index, r.uniform(1, 2), 0)
        node = b.body(start, motion={"isKinematic": is_kinematic}, scale=(size,) * 3)
        if is_kinematic:
            end = (2 * index, -r.uniform(5, 8), 0)
            clip = b.animation(f"/nodes/{node}/translation", [0, 0.1, 0.3], [start, start, end])
            step = b.node("animation/start", animation=clip, startTime=0.0, endTime=0.3, speed=1.0)
        else:
            step = b.push(node, (0.0, -r.uniform(10, 60), 0.0))
        b.node("event/onStart").to(step)
        passing += [f"{kind} {node} {node}" for kind in ("Entered", "Exited")]
    watch(b, trigger)
    assert sorted(logged(b.play(25))) == sorted(passing)


@pytest.mark.parametrize("kind", ["box", "sphere"])
@pytest.mark.parametrize("size", [0.1, 0.5])
@pytest.mark.parametrize("gap", [-0.02, 0.02])
def test_a_trigger_notices_what_grazes_it_between_two_frames_and_not_a_near_miss(kind, size, gap):
    b, r = Bodies((0, 0, 0)), Random(1)
    trigger, passing = b.trigger((0, 0, 0), scale=(1, 0.05, 99)), []
    for index in range(12):
        start = (0.5 + size / 2 + gap, r.uniform(1, 2), 2 * index)
        moving = {"linearVelocity": (0, -r.uniform(20, 90), 0)}
        node = b.body(start, b.collider(b.shape(kind)), motion=moving, scale=(size,) * 3)
        passing += [f"{event} {node} {node}" for event in ("Entered", "Exited") if gap < 0]
    watch(b, trigger)
    assert sorted(logged(b.play(25))) == sorted(passing)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("thickness", [0.02, 0.5])
@pytest.mark.parametrize("gap", [-0.02, 0.02])
def test_a_trigger_notices_each_swing_of_a_blades_tip_and_not_a_near_miss(seed, thickness, gap):
    b, r = Bodies((0, 0, 0)), Random(seed)
    swings, reach = r.randint(3, 9), hypot(2, thickness / 2)
    trigger = b.trigger((0, reach + gap + 0.5, 0), scale=(0.01, 1, 1))
    spinning = {"angularVelocity": (0, 0, r.choice([-1, 1]) * pi * swings), "isKinematic": seed < 2}
    b.body((0, 0, 0), motion=spinning, scale=(4, thickness, 0.5))
    watch(b, trigger)
    entries = [each for each in logged(b.play(60)) if each.startswith("Entered")]
    corners = 2 if thickness > 0.1 else 1  # Those of a thick tip may be noticed one by one.
    expected = range(swings, swings * corners + 1) if gap < 0 else [0]
    assert len(entries) in expected


def test_a_swinging_trigger_notices_each_thing_in_its_way():
    b = Bodies((0, 0, 0))
    motion = {"isKinematic": True, "angularVelocity": (0, 0, 18), "centerOfMass": (0, 0, 0)}
    arm = b.place(physics={"motion": motion})
    watch(b, b.trigger((1, 0, 0), scale=(2, 0.01, 1), parent=arm))
    met = [b.body((1.8 * cos(a), 1.8 * sin(a), 0), scale=(0.02,) * 3) for a in (1, 2, 3.1, 4)]
    b.body((0, 2.05, 0), scale=(0.02,) * 3)
    assert logged(b.play(17)) == [f"{kind} {e} {e}" for e in met for kind in ("Entered", "Exited")]


def test_a_moving_trigger_notices_what_it_grazes():
    b = Bodies((0, 0, 0))
    trigger = b.trigger((0, 0, 0), scale=(0.006, 1, 1))
    grazed = b.body((2.25, 0.53, 0), scale=(0.1,) * 3)
    b.body((2.25, -0.57, 0), scale=(0.1,) * 3)
    watch(b, trigger)
    player = b.play(0)
    for frame in range(1, 9):
        player.set(f"/nodes/{trigger}/translation", (frame / 2, 0, 0))
        player.tick()
    assert logged(player) == [f"{kind} {grazed} {grazed}" for kind in ("Entered", "Exited")]


def test_a_ray_at_the_start_finds_the_floor():
    b = Bodies()
    b.floor()
    ray = b.node(
        "rigid_body/rayCast",
        rayStart=(0.0, 1.0, 0.0),
        rayEnd=(0.0, -1.0, 0.0),
        collisionFilterIndex=-1,
    )
    ray.to(hit=b.log("hit"), miss=b.log("miss"))
    b.node("event/onStart").to(ray)
    assert logged(b.play(1)) == ["hit"]


def test_a_thin_trigger_notices_what_it_sweeps_over_and_not_what_it_follows():
    b = Bodies((0, 0, 0))
    trigger = b.trigger((0, 0, 0), scale=(0.006, 9, 9))
    still = [b.body((1.05 + 0.73 * i, 2, 0), scale=(0.02,) * 3) for i in range(4)]
    ahead = b.body((9, -2, 0), motion={"linearVelocity": (12, 0, 0)}, scale=(0.02,) * 3)
    watch(b, trigger)
    player = b.play(0)
    for frame in range(1, 30):
        player.set(f"/nodes/{trigger}/translation", (frame / 5, 0, 0))
        if frame == 3:
            player.set(f"/nodes/{ahead}/translation", (0.5, -2, 0))
        player.tick()
    assert logged(player) == [f"{kind} {e} {e}" for e in still for kind in ("Entered", "Exited")]

"""The behaviours that act on Flowlab's bodies, and the replay of a level that uses them all."""

from math import atan2, degrees, dist, exp
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core.formats.flowlab import limits, placements, spatial_index
from flowgraph_core.formats.flowlab.poses import spawned
from pytest import approx
from support.flowlab import (
    FALL,
    SPEED,
    Sheet,
    floor,
    level,
    log,
    place,
    play,
    sending,
    tap,
    tick,
    timeline,
    type_,
)

AWAY = (50, 50)


def places(player):
    return [each.translation[:2] for each in spawned(player.state)]


def angle(rotation):
    return -degrees(2 * atan2(*rotation[2:])) % 360


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, (0, -1)),
        ({"angle": 90}, (-1, 0)),
        ({"independent": True}, (1, 0)),
        ({"offsetX": 64, "offsetY": -32}, (1, -3)),
    ],
)
def test_emit_launches_from_the_emitters_forward_direction(fields, expected):
    s = Sheet()
    turned = s.number(s.add("Once"), 90) >> s.add("Rotation")
    turned >> s.add("Emit", objectType="Shot", force=1 / SPEED, expire=0, **fields)["emit"]
    s.log(s.add("Collision"))
    gun = type_("Gun", s, (0, 0), body={"movable": True})
    player = play(gun, type_("Shot", None, AWAY), frames=60)
    assert places(player) == [approx(expected, abs=1e-4)]
    assert (place(player), log(player)) == ((0, 0), "")


def test_what_is_emitted_expires_and_only_so_many_live():
    s = Sheet()
    emit = s.add("Emit", objectType="Shot", expire=3)
    s.add("Once") >> s.add("Repeater", count=250)["in"] >> emit["emit"]
    s.key("A") >> emit["emit"]
    player = play(type_("Gun", s, (0, 0)), type_("Shot", None, AWAY, body={"solid": False}))
    assert [len(places(tick(player, n))) for n in (5, 1)] == [limits.EMITTED, 0]
    assert len(places(tap(player, "A"))) == 1


def test_a_disabled_body_hangs_unseen_and_goes_on_as_it_was():
    s, eye = sending("Velocity", "x", 1 / SPEED), Sheet()
    enabled = s.add("Enabled")
    s.key("A") >> enabled["false"]
    s.key("B") >> enabled["true"]
    eye.log((eye.key("C") >> eye.add("Proximity", objectType="A", distance=999)["check"])["miss"])
    player = play(type_("A", s, (0, 0)), type_("Eye", eye, (0, 5)), frames=29, gravityY=45)
    held = place(tap(player, "A"))
    assert (place(tick(tap(player, "C"), 30)), log(player)) == (held, "1")
    assert place(tick(tap(player, "B"), 30)) == approx((1, -FALL / 2), rel=0.01)


@pytest.mark.parametrize("body", [{}, {"movable": True}, {"movable": True, "rotation": True}])
@pytest.mark.parametrize("turns", [0.25, -0.02])
def test_spin_is_in_clockwise_turns_a_second(body, turns):
    player = play(type_("A", sending("Spin", "set", turns), (0, 0), body=body), frames=120)
    assert angle(player.get("/nodes/0/rotation")) == approx(720 * turns % 360, abs=0.01)


def test_a_spin_motor_rolls_a_wheel_along():
    s = Sheet()
    s.log((s.number(s.add("Always"), 10) >> s.add("SpinMotor"))["spin"])
    player = play(type_("Wheel", s, (0, 1)), floor(-1, 9), frames=60, gravityY=45)
    assert float(player.variables["log"][0]) == approx(1 / 6) and place(player)[0] > 1


@pytest.mark.parametrize(
    ("port", "value", "x"), [("density", 0, 10), ("density", 100, 0.5), ("friction", 0, 1)]
)
def test_material_changes_one_instance(port, value, x):
    s = Sheet()
    changed = s.number(s.key("A"), value) >> s.add("Material")[port]
    s.number(changed[port], 1 / SPEED) >> s.add("Impulse")
    gravity = 45 * (port == "friction")
    player = play(type_("A", s, (0, 1)), floor(-1, 12), frames=5, gravityY=gravity)
    assert place(tick(tap(player, "A"), 60))[0] == approx(x, rel=0.01)


def test_material_makes_a_body_bounce():
    ball = type_("A", sending("Material", "bounce", 100), (0, 3), body={"movable": True})
    player = play(ball, floor(-1, 2), frames=40, gravityY=45)
    assert max(place(tick(player))[1] for _ in range(30)) == approx(3, abs=0.2)


@pytest.mark.parametrize(
    ("port", "value", "expected"),
    [
        ("speed", 50, (0.5, 0)),
        ("speed", 0, (0, 0)),
        ("drag", 10, (1 - exp(-1), 0)),
        ("gravity", -45, (1, FALL / 2)),
    ],
)
def test_level_physics(port, value, expected):
    s = sending("Velocity", "x", 1 / SPEED)
    s.log((s.number(s.add("Once"), value) >> s.add("LevelPhysics")[port])[port])
    player = play(s, frames=60)
    assert (place(player), log(player)) == (approx(expected, rel=0.02), str(value))


def joined(**fields):
    s = Sheet()
    joint = s.add("PhysicsJoint", objectType="Load", **fields)
    s.add("Once") >> joint["on"]
    for letter, port in zip("ABC", ("on", "off", "break"), strict=True):
        s.key(letter) >> joint[port]
        s.log(joint[port], port)
    return s


def hanging(s, body=None, gravity=45):
    load = type_("Load", sending("Spin", "set", 0.25), AWAY, body=body or {})
    return play(type_("Hook", s, (0, 0)), load, gravityY=gravity)


@pytest.mark.parametrize(("kind", "turned"), [("spinning", 90), ("welded", 0)])
def test_a_joint_holds_its_object_in_place(kind, turned):
    (load,) = spawned(tick(hanging(joined(jointType=kind, offsetX=64)), 60).state)
    assert load.translation == approx((2, 0, 0), abs=0.01)
    assert (angle(load.rotation) + 1) % 360 == approx(turned + 1, abs=0.5)


@pytest.mark.parametrize(("gravity", "length"), [(45, 3), (-45, 1)])
def test_a_string_keeps_between_its_lengths(gravity, length):
    s = joined(jointType="string", offsetY=64, minDistance=32, maxDistance=96)
    (load,) = places(tick(hanging(s, gravity=gravity), 40))
    assert dist(load, (0, 0)) == approx(length, abs=0.02) and load[1] < 0


@pytest.mark.parametrize("kind", ["spinning", "welded"])
@pytest.mark.parametrize("act", ["Flip", "Flip sprite", "Position", "Rotation"])
def test_a_joined_object_goes_along_with_a_jump_and_stays_through_a_flip(kind, act):
    s = Sheet()
    s.add("Once") >> s.add("PhysicsJoint", objectType="B", jointType=kind, offsetX=64)["on"]
    if act == "Position":
        s.number(s.key("F"), 320) >> s.add("Position")["+x"]
    elif act == "Rotation":
        s.number(s.key("F"), 90) >> s.add("Rotation")
    else:
        s.key("F") >> s.add("Flip", spriteOnly=act != "Flip")["toggle"]
    owner = type_("A", s, (0, 0), body={"movable": True})
    player = tick(tap(play(owner, type_("B", None, (50, 50)), frames=5), "F"), 30)
    wanted = {"Position": [10, 0, 12, 0], "Rotation": [0, 0, 0, -2]}.get(act, [0, 0, 2, 0])
    assert [*place(player), *places(player)[0]] == approx(wanted, abs=0.01)


def test_a_joint_is_made_once_destroyed_and_broken():
    player = hanging(joined(offsetX=64))
    assert [len(places(tick(tap(player, each)))) for each in "ABCA"] == [1, 0, 0, 1]
    assert places(tick(tap(player, "C"), 60))[0][1] < -9
    assert log(player) == "on off on break"


@pytest.mark.parametrize(("fragility", "breaks"), [(0, False), (89, False), (91, True)])
def test_a_fragile_joint_breaks_under_weight(fragility, breaks):
    player = hanging(joined(offsetY=64, fragility=fragility), {"density": 500})
    assert ([*timeline(player, 30).values()] == ["break"]) == breaks


@pytest.mark.parametrize(("shape", "count"), [("rectangle", "2"), ("circle", "1")])
def test_a_sensor_has_a_shape_and_notices_what_is_not_movable(shape, count):
    s, other = Sheet(), Sheet()
    s.log(s.add("Sensor", width=128, height=128, shape=shape)["count"])
    other.add("Sensor", width=999, height=999)
    types = type_("B", None, (2, 0), (2.2, 2.2)), type_("C", other, (0, 5))
    assert log(play(type_("A", s, (0, 0)), *types, frames=3)) == count


def test_a_pause_holds_bodies_and_contacts():
    s = Sheet()
    pause = s.add("PauseGame", exempt=True)
    s.key("A") >> pause["pause"]
    s.key("B") >> pause["play"]
    s.log(s.add("Collision"))
    hero = type_("A", s, (0, 3), (5, 1), body={"movable": True})
    player = play(hero, floor(0, 1), type_("B", None, (5, 0)), frames=9, gravityY=45)
    held = place(tap(player, "A"))
    assert place(tick(player, 30)) == held
    assert (place(tick(tap(player, "B"), 60))[1], log(player)) == (approx(1, abs=0.01), "1 1")


def test_a_joined_object_that_goes_during_a_pause_is_forgotten():
    s = joined(offsetX=64)
    s.key("P") >> s.add("PauseGame", exempt=True)
    player = hanging(s)
    for letter in "PBBBA":
        tap(player, letter)
    assert (len(places(player)), log(player)) == (1, "on off off off on")


@pytest.mark.parametrize("is_spawned", [True, False])
def test_a_crowd_in_one_place_is_refused(is_spawned, monkeypatch):
    monkeypatch.setattr(fg.limits, "COLLIDER_PAIRS", 1000)
    s = Sheet()
    s.add("Collision")
    s.add("Once") >> (s.add("Spawn", objectType="A")["spawn"] if is_spawned else s.add("Position"))
    cells = [(2 * x, 0) for x in range(1 if is_spawned else 60)]
    assert play(type_("A", s, *cells), frames=2).state.stopped.code == "physics-limit"


def busy_level():
    """Each key from A to L does something else to the bodies."""
    s, tile, shot = Sheet(), Sheet(), Sheet()
    joint = s.add("PhysicsJoint", objectType="Wheel", offsetX=40, fragility=40)
    rope = s.add("PhysicsJoint", objectType="Wheel", jointType="string", offsetY=-50)
    enabled = s.add("Enabled")
    ports = [joint["on"], joint["off"], rope["on"], rope["break"], enabled[0], enabled[1]]
    ports += [s.add("Emit", objectType="Shot", angle=30)["emit"], s.add("Impulse")["y"]]
    ports += [s.add("Velocity"), s.add("Size"), s.add("Material")[1], s.add("LevelPhysics")[1]]
    for letter, port, value in zip("ABCDEFGHIJKL", ports, [6] * 9 + [130, 60, 5], strict=True):
        s.number(s.key(letter), value) >> port
    s.log(s.add("Collision", top=False))
    s.log(s.add("Sensor", width=96, height=96)["count"])
    s.log(s.add("Timer", delay=1, count=0, v=3) >> s.add("RayCast", angle=80)["cast"])
    tile.add("Collision", objectType="Shot") >> tile.add("Destroyer")
    tile.number(tile.add("Collision", objectType="Wheel"), 3) >> tile.add("Position")["+y"]
    shot.number(shot.add("Always"), 9) >> shot.add("SpinMotor")
    return level(
        type_("Hero", s, (0, 1), (3, 2), body={"shape": "capsule"}),
        type_("Tile", tile, *[(x, y) for x in range(-4, 14) for y in (0, -1)]),
        type_("Shot", shot, (6, 1), body={"shape": "rectangle"}),
        type_("Wheel", None, (8, 3)),
        gravityY=45,
    )


def test_forgetting_what_has_come_and_gone_changes_nothing(monkeypatch):
    def run():
        player = fg.Player(busy_level())
        for letter in "GAGCJ":
            tick(tap(player, letter), 12)
        return bits(player)

    usual = run()
    for module in (placements, spatial_index):
        monkeypatch.setattr(module, "BACKLOG", -99)
    assert run() == usual


def bits(player):
    tables = {name: table for name, table in player.state.tables.items() if table}
    return repr((player.state.slots, sorted(tables.items())))


@pytest.mark.parametrize("seed", range(4))
def test_a_frame_has_the_same_bits_however_it_is_reached(seed):
    r, asset, frames = Random(seed), busy_level(), 120
    player, seen, snapshots = fg.Player(asset), {}, {}
    for _ in range(frames):
        if r.random() < 0.3:
            player.key_down(key := f"Key{r.choice('AABCCDEEFGGGHIJKL')}")
            player.key_up(key)
        if r.random() < 0.03:
            player.set(f"/nodes/{r.randrange(12)}/translation", (r.uniform(0, 9), 2, 0))
        if r.random() < 0.005:
            player.send("restart")
        tick(player)
        seen[player.frame], snapshots[player.frame] = bits(player), player.snapshot()
    assert not player.state.stopped and player.variables["log"]
    untouched = fg.Player(asset, journal=player.journal)
    untouched.replay(frames)
    assert bits(untouched) == seen[frames]
    for _ in range(12):
        start = r.randrange(1, frames)
        end, other = min(start + r.randint(1, 25), frames), r.choice([player, untouched])
        other.restore(snapshots[start])
        if r.random() < 0.5:  # Another future must leave nothing behind.
            tick(tap(tap(other, "G"), "C"), 5).restore(snapshots[start])
            other.replace_future(snapshots[frames].journal[snapshots[start].cursor :])
        other.replay(end)
        assert bits(other) == seen[end], (start, end)


def test_stepping_back_from_a_collision_and_on_again_gives_the_same_run():
    asset = busy_level()
    plain, debugger = fg.Player(asset), fg.Debugger(asset)
    for each in (plain, debugger):
        tick(tap(tap(each, "G"), "A"), 8)
    debugger.break_on(fg.AtNode(next(iter(asset.graph().using("flowlab/Collision"))).origin))
    tick(debugger, 50)
    assert debugger.pause
    frame = debugger.state.frame
    for _ in range(20):
        debugger.step_back()
    assert debugger.state.frame < frame
    debugger.break_on()
    debugger.resume()
    tick(debugger, 60 - debugger.frame)
    assert bits(debugger) == bits(tick(plain, 60 - plain.frame))

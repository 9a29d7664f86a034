"""Flowlab's plane, its instances and its detectors."""

from itertools import pairwise
from math import sin

import flowgraph_core as fg
import pytest
from flowgraph_core.formats.flowlab import limits
from flowgraph_core.formats.flowlab.looks import looks_in
from flowgraph_core.formats.flowlab.poses import spawned
from flowgraph_core.physics.world import World
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from support.flowlab import (
    Sheet,
    document,
    level,
    load,
    log,
    play,
    sending,
    tap,
    tick,
    timeline,
    type_,
)

PLACE, HALF = "/nodes/0/translation", 0.5**0.5


@pytest.mark.parametrize("rate", [60, 30])
@pytest.mark.parametrize(
    ("kind", "port", "pixels"),
    [
        ("Velocity", "x", (54, 0)),
        ("Velocity", "y", (0, -54)),
        ("Impulse", "y", (0, 54)),
        ("Impulse", "forward", (54, 0)),
        ("PushMotor", "y", (0, 0.9)),
    ],
)
def test_axes_and_units_of_motion(kind, port, pixels, rate):
    player = play(sending(kind, port, 2), frames=rate, step=1 / rate)
    assert player.get(PLACE) == approx((pixels[0] / 32, pixels[1] / 32, 0), rel=1e-5)


def test_rotation_is_clockwise_and_forward_follows_it():
    s = Sheet()
    s.number(s.add("Once"), 90) >> s.add("Rotation") >> s.add("Velocity")["forward"]
    player = play(s, frames=60)
    assert player.get("/nodes/0/rotation") == approx((0, 0, -HALF, HALF))
    assert player.get(PLACE) == approx((0, -90 * 27 / 32, 0), rel=1e-5)


@pytest.mark.parametrize("rotation", [(HALF, 0, 0, HALF), (0, HALF, 0, HALF), (0, 1, 0, 0)])
def test_an_object_that_is_turned_out_of_the_plane_still_takes_an_angle(rotation):
    s = Sheet()
    s.log(s.number(s.add("Always"), 30) >> s.add("Rotation"))
    root = document(type_("A", s, (0, 0)))
    root["nodes"][0]["rotation"] = rotation
    assert log(tick(fg.Player(load(root)), 2)) == "30 30 30"


def test_an_edit_is_seen_and_depth_is_kept():
    s = Sheet()
    s.log(s.number(s.key("A"), 32) >> s.add("Position")["+x"])
    player = play(s)
    player.set(PLACE, (5, 1, 7))
    assert (log(tap(player, "A")), player.get(PLACE)) == ("192", (6, 1, 7))


@settings(max_examples=25)
@given(*[st.integers(-999, 999)] * 3)
def test_a_position_in_cells_is_the_middle_of_the_cell(column, row, steps):
    s = Sheet()
    once, position = s.add("Once"), s.add("Position", pixelUnits=False)
    for port, value in (("x", column), ("y", row), ("+x", steps), ("+y", -steps)):
        s.number(once, value) >> position[port]
    assert play(s).get(PLACE) == (column + steps + 0.5, -(row - steps + 0.5), 0)


def test_a_child_node_is_placed_in_the_levels_space():
    root = document(type_("A", sending("Position", "x", 320), (0, 1)), type_("B", None, (2, 0)))
    root["nodes"][1] |= {"children": [0], "scale": [2, 2, 2]}
    root["scenes"] = [{"nodes": [1]}]
    assert tick(fg.Player(load(root))).get("/nodes/0/globalMatrix")[12:15] == approx((10, 2, 0))


def test_size_is_against_the_authored_scale_and_alpha_needs_a_material_of_its_own():
    s = Sheet()
    s.number(s.add("Always"), 50) >> s.add("Size")["x"]
    s.number(s.add("Once"), 25) >> s.add("Alpha")
    root = document(type_("A", s, (0, 0), (2, 0), (4, 0)))
    root["nodes"][0] |= {"scale": [4, 4, 4], "mesh": 1}
    root["meshes"] = [{"primitives": [{"material": i}]} for i in range(2)]
    root["materials"] = [{"pbrMetallicRoughness": {}}] * 2
    player = tick(fg.Player(load(root)), 3)
    colours = [player.get(f"/materials/{i}/pbrMetallicRoughness/baseColorFactor") for i in (0, 1)]
    assert (player.get("/nodes/0/scale"), colours[0][3], colours[1][3]) == ((2, 4, 4), 1, 0.25)
    assert [each.code for each in player.unhandled] == ["no-own-material"]


def entries(state):
    return sum(map(len, (state.slots, state.queue, state.delays, *state.tables.values())))


def test_a_spawned_instance_runs_at_once_is_removed_a_frame_after_its_end_and_scrubs():
    s, shot = Sheet(), Sheet()
    made = s.key("A") >> s.add("Spawn", objectType="Shot", spawnX=64)["spawn"]
    s.number(made, 40) >> s.add("Message", message="fade", target="last spawned")
    shot.add("Mailbox", message="fade") >> shot.add("Alpha")
    shot.log(shot.add("Once"), "born")
    shot.log(shot.add("Timer", delay=1, v=3) >> shot.add("Destroyer"), "gone")
    player = play(
        type_("Gun", s, (0, 3)), type_("Shot", shot, template=2), type_("-", None, (0, 0), (7, 7))
    )
    size, before = entries(player.state), player.snapshot()
    assert log(tap(player, "A")) == "born"
    assert timeline(player, 6) == {7: "gone"}
    alive = [(3, 2, (2, 3, 0), (0, 0, 0, 1), (1, 1, 1))]
    assert [*spawned(player.state)] == alive
    assert looks_in(player.state)[3].colour == (1, 1, 1, 0.4)
    assert not [*spawned(tick(player).state)]
    assert entries(player.state) <= size + 3
    player.restore(before)
    player.replay(4)
    assert [*spawned(player.state)] == alive


def test_spawning_stops_at_its_limit():
    s = Sheet()
    s.add("Once") >> s.add("Spawn", objectType="Object")["spawn"]
    player = play(s)
    assert len([*spawned(player.state)]) == limits.INSTANCES
    assert [each.code for each in player.unhandled] == ["level-limit"]


def moving():
    """By a quarter of a cell in each frame."""
    return sending("Velocity", "x", 8 * 60 / 27)


PASSES = {"solid": False, "shape": "rectangle"}


@pytest.mark.parametrize(
    ("fields", "frames"),
    [
        ({}, [6, 26]),
        ({"objectType": "Wall", "repeatDelay": 3}, [6]),
        ({"repeatDelay": 20}, [6, 26]),
        ({"repeatDelay": 21}, [6]),
        ({"objectType": "Solid"}, [6]),
        ({"objectName": "Coin"}, [26]),
        ({"objectType": "Wall", "right": False, "top": False, "bottom": False}, [9]),
    ],
)
def test_a_collision_with_what_is_not_solid_is_noticed_and_does_not_block(fields, frames):
    s = moving()
    s.log(s.add("Collision", **fields))
    others = type_("Wall", None, (2.1, 0), parent=3), type_("Coin", None, (7.1, 0))
    player = play(type_("Ball", s, (0, 0), body=PASSES), *others, type_("Solid", None))
    assert [*timeline(player, 40)] == frames
    assert player.get(PLACE) == approx((10, 0, 0))


@pytest.mark.parametrize(("delay", "expected"), [(0, "1 1"), (1, "1"), (10, "1")])
def test_resting_contacts_fire_only_when_they_begin(delay, expected):
    s = Sheet()
    s.log(s.add("Collision", repeatDelay=delay))
    player = play(type_("A", s, (0, 0)), type_("B", None, (0.9, 0), (-0.9, 0)), frames=60)
    assert log(player) == expected


@settings(max_examples=40)
@given(st.lists(st.booleans(), max_size=30), st.integers(0, 8))
def test_a_new_contact_fires_unless_the_repeat_delay_is_running(touches, delay):
    s = Sheet()
    s.log(s.add("Collision", repeatDelay=delay))
    player, fired = play(type_("A", s, (0, 0)), type_("B", None, (5, 0))), []
    for was_touching, is_touching in pairwise([False, *touches]):
        player.set("/nodes/1/translation", (0.9 if is_touching else 5, 0, 0))
        frames = [*timeline(player, 1)]
        is_ready = not fired or player.frame - fired[-1] >= delay
        assert bool(frames) == (is_touching and not was_touching and is_ready)
        fired += frames


def test_a_message_reaches_the_last_contact():
    s, coin = moving(), Sheet()
    s.add("Collision") >> s.add("Message", message="take", target="last contact")
    coin.add("Mailbox", message="take") >> coin.add("Destroyer")
    player = play(type_("Ball", s, (0, 0)), type_("Coin", coin, (2, 0), (2, 5)), frames=9)
    shown = [player.get(f"/nodes/{i}/extensions/KHR_node_visibility/visible") for i in range(3)]
    assert shown == [True, False, True]


def test_a_sensor_counts_what_is_in_its_region():
    s = moving()
    sensor = s.add("Sensor", width=96, height=96)
    s.log(sensor["enter"], "enter")
    s.log(sensor["leave"], "leave")
    s.log(sensor["count"])
    player = play(type_("Ball", s, (0, 0)), type_("Wall", None, (3.1, 1.5)))
    assert timeline(player, 30) == {6: "enter 1", 22: "leave 0"}


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("Proximity", {"objectType": "B"}, "64 0"),
        ("Proximity", {"objectType": "B", "mode": "first"}, "96 0"),
        ("Proximity", {"objectType": "B", "mode": "all", "distance": 150}, "96 0 64 0 0 160"),
        ("Proximity", {"objectType": "B", "distance": 40}, "miss"),
        ("Proximity", {}, "miss"),
        ("Proximity", {"objectType": "", "mode": "all"}, "miss"),
        ("Proximity", {"objectName": "B"}, "miss"),
        ("RayCast", {}, "64"),
        ("RayCast", {"stopAtFirst": False}, "64 96"),
        ("RayCast", {"angle": 90, "length": 1e300}, "160"),
        ("RayCast", {"angle": 45, "length": 999}, "miss"),
    ],
)
def test_what_a_search_finds(kind, fields, expected):
    s = Sheet()
    node = s.add(kind, **fields)
    s.add("Once") >> node[node.ports[0][-1]]
    for name in node.ports[1]:
        s.log(node[name], "miss" if name == "miss" else None)
    assert log(play(type_("A", s, (0, 0)), type_("B", None, (3, 0), (2, 0), (0, -5)))) == expected


@settings(max_examples=40)
@given(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5), st.integers(0, 359), st.integers(-99, 99))
def test_a_ray_misses_what_it_starts_in(x, y, angle, length):
    s = Sheet()
    ray = s.add("RayCast", angle=angle, length=length)
    s.add("Once") >> ray["cast"]
    s.log(ray["miss"], "miss")
    assert log(play(type_("A", s, (0, 0)), type_("B", None, (x, y)))) == "miss"


@pytest.mark.parametrize("stops", [True, False])
def test_a_ray_goes_on_from_what_it_starts_in_to_what_it_enters(stops):
    s, other = Sheet(), Sheet()
    hit = s.log(s.add("Once") >> s.add("RayCast", stopAtFirst=stops)["cast"])
    hit >> s.add("Message", target="last ray hit")
    other.log(other.add("Mailbox"), "told")
    types = type_("A", s, (0, 0)), type_("B", None, (0.2, 0)), type_("C", other, (2, 0))
    assert log(play(*types)) == "64 told"


def test_a_search_sees_a_move_of_the_same_frame():
    s, wall = Sheet(), Sheet()
    near = s.add("Proximity", objectType="B")
    s.add("Once") >> near["check"]
    s.log(near["miss"], "miss")
    s.add("Once") >> s.add("Message", message="come", target="chosen object") >> near["check"]
    s.log(near["x"])
    wall.add("Mailbox", message="come") >> wall.add("Position")
    assert log(play(type_("A", s, (0, 0)), type_("B", wall, (50, 0)))) == "miss 1"


def test_finding_contacts_asks_only_about_what_moves(monkeypatch):
    asked, original = [], World.touches
    monkeypatch.setattr(World, "touches", lambda w, key: asked.append(key) or original(w, key))
    s = Sheet()
    s.log(s.add("Collision"))
    tiles = type_("Tile", s, *[(x, y) for x in range(20) for y in range(20)])
    player = play(type_("Ball", moving(), (-3, 0)), tiles, frames=20)
    assert (log(player), asked) == ("1", [0] * 21)


@pytest.mark.parametrize(
    "camera",
    [fg.Camera(orthographic=(2, 1, 0, 9)), fg.Camera((0, 0, 1), perspective=(2, 1.5708, 0.1, 9))],
)
def test_in_view_follows_the_camera(camera):
    s = moving()
    view = s.add("InView")
    s.log(view["in"], "in")
    s.log(view["out"], "out")
    player = fg.Player(level(type_("A", s, (-3.1, 0))))
    player.set_camera(camera)
    assert timeline(player, 40) == {3: "in", 23: "out"}


def test_usage_says_which_nodes_listen_for_right_clicks():
    s = Sheet()
    s.add("MouseClick", rightClick=True)
    s.add("MouseClick", rightClick=True, anywhere=True)
    s.add("MouseClick", rightClick=False)
    s.add("MouseClick")
    s.add("Keyboard", rightClick=True)
    found = [node.usage.right_clicks for node in level(s).graph().nodes]
    assert found == [True, True, False, False, False]


def test_the_mouse_and_what_the_graph_wants():
    s = Sheet()
    click, move = s.add("MouseClick"), s.add("MouseMove")
    for name in click.ports[1]:
        s.log(click[name], name)
    s.log(s.add("MouseClick", rightClick=True), "right")
    s.log(move["y"])
    s.key("A")
    player = play(type_("A", s, (0, 0)), type_("B", None, (3, 0)))
    wanted = [("press", 0), ("select", 0), ("hover", 0), ("move", None), ("key", "KeyA")]
    unwanted = [("press", 1), ("release", None), ("hover", 1), ("key", "KeyB")]
    assert [player.wants(*each) for each in wanted + unwanted] == [True] * 5 + [False] * 4
    player.hover(0)
    player.press(0, (0, 0.25, 0))
    player.select(0)
    assert timeline(player, 2) == {1: "over down -8"}
    player.release(0)
    player.press(0, button=2)
    player.press(1)
    player.hover(1)
    assert timeline(player, 2) == {3: "out up right"}


def test_a_spawned_instance_is_clicked_by_its_box():
    s, target = Sheet(), Sheet()
    s.add("Once") >> s.add("Spawn", objectType="Target", spawnX=160)["spawn"]
    target.add("MouseClick") >> target.add("Destroyer")
    player = play(type_("A", s, (0, 0)), type_("Target", target, (0, 9)))
    for x, left in ((4.4, 1), (4.6, 0)):
        assert player.wants("press", None)
        player.press(None, (x, 0, 0))
        assert len([*spawned(tick(player, 2).state)]) == left
    assert not player.wants("press", None)


def test_a_heavy_level_moves_every_instance():
    s = Sheet()
    count, wave = (
        s.add("Always") >> s.add("Number")["+"],
        s.add("Expression", expression="Math.sin(A / 10) * 2"),
    )
    count >> wave["A"]
    count >> wave["eval"] >> s.add("Position")["+x"]
    player = play(type_("A", s, *[(0, row) for row in range(500)]), frames=50)
    x = sum(sin(frame / 10) * 2 for frame in range(1, 52)) / 32
    assert all(player.get(f"/nodes/{i}/translation") == approx((x, i, 0)) for i in range(500))

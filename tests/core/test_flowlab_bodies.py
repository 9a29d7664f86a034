"""Flowlab's bodies: gravity, solids, materials, shapes, and floors of tiles."""

import base64
import struct
from cmath import phase
from math import cos, pi, sin

import flowgraph_core as fg
import pytest
from flowgraph_core.formats.flowlab.identity import EXTENSION as FLOWLAB
from flowgraph_core.physics import engine_access
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx
from support.flowlab import (
    FALL,
    SPEED,
    Sheet,
    document,
    floor,
    load,
    log,
    place,
    play,
    sending,
    tap,
    tick,
    type_,
)

MOVABLE = {"movable": True}
BOX = {"movable": True, "shape": "rectangle"}


def running(speed, port="x"):
    s = Sheet()
    s.number(s.add("Always"), speed) >> s.add("Velocity")[port]
    return s


def started(root, frames):
    return tick(fg.Player(load(root)), frames)


@pytest.mark.parametrize(
    ("body", "fallen"),
    [({}, 0), (MOVABLE, FALL / 2), (MOVABLE | {"affectedByGravity": False}, 0)],
)
def test_what_is_movable_falls(body, fallen):
    player = play(type_("A", None, (0, 0), body=body), gravityY=45)
    assert place(player) == (0, 0)
    assert place(tick(player, 60)) == approx((0, -fallen), rel=0.01)


@pytest.mark.parametrize("rate", [60, 30])
def test_the_handbooks_jump_clears_a_tile_and_comes_down(rate):
    s = Sheet()
    s.number(s.key("W"), 10) >> s.add("Impulse")["y"]
    player = play(type_("A", s, (0, 1)), floor(-2, 3), frames=60, step=1 / rate, gravityY=45)
    player.key_down("KeyW")
    heights = [place(tick(player, 1, 1 / rate))[1] - 1 for _ in range(2 * rate)]
    assert (max(heights), heights[-1]) == approx((1.875, 0), abs=0.05)


@pytest.mark.parametrize(
    ("wall", "x", "hits"),
    [({}, 2, "1"), ({"solid": False}, 5, "1"), ({"solid": False, "collisions": False}, 5, "")],
)
def test_only_a_solid_blocks_and_only_collisions_are_noticed(wall, x, hits):
    s = running(5 / SPEED)
    s.log(s.add("Collision"))
    player = play(type_("A", s, (0, 0)), type_("Wall", None, (3, 0), body=wall), frames=60)
    assert (place(player)[0], log(player)) == (approx(x, abs=0.01), hits)


@pytest.mark.parametrize(("density", "scale", "mass"), [(100, 1, 2), (50, 2, 4), (12.5, 2, 1)])
def test_mass_follows_density_and_size(density, scale, mass):
    s = Sheet()
    sized = s.number(s.add("Once"), 100 * scale) >> s.add("Size")
    s.number(sized, 1) >> s.add("Impulse")
    player = play(type_("A", s, (0, 0), body={"density": density}), frames=60)
    assert place(player)[0] == approx(SPEED / mass, rel=1e-4)


@pytest.mark.parametrize(("own", "ground"), [(50, 100), (100, 25), (0, 100)])
def test_the_lower_friction_counts(own, ground):
    crate = type_("A", sending("Velocity", "x", 5), (0, 1), body=BOX | {"friction": own})
    player = play(crate, floor(-2, 9, friction=ground), frames=90, gravityY=45)
    grip, speed = min(own, ground) / 100 * FALL, 5 * SPEED
    assert place(player)[0] == approx(speed**2 / 2 / grip if grip else speed * 1.5, rel=0.05)


@pytest.mark.parametrize(("own", "wall"), [(100, 0), (0, 50), (0, 0)])
def test_the_higher_bounce_counts_and_a_rebound_is_a_collision(own, wall):
    s = sending("Velocity", "x", 10)
    s.log(s.add("Collision", left=False, top=False, bottom=False))
    ball = type_("A", s, (0, 0), body={"bounce": own})
    player = play(ball, type_("Wall", None, (3, 0), body={"bounce": wall}), frames=30)
    speed = -(place(player)[0] - place(tick(player, 60))[0]) / SPEED
    assert (speed, log(player)) == (approx(-max(own, wall) / 10, abs=0.2), "1")


@pytest.mark.parametrize(("forward", "way"), [("up", (0, 1)), ("left", (-1, 0)), ("down", (0, -1))])
def test_forward_is_the_types_own(forward, way):
    pushed = sending("Velocity", "forward", 1 / SPEED)
    player = play(type_("A", pushed, (0, 0), body={"forward": forward}), frames=60)
    assert place(player) == approx(way, abs=1e-4)


def test_a_push_on_what_is_not_movable_is_reported():
    player = play(type_("A", running(5), (0, 0), body={"movable": False}), frames=9)
    assert (place(player), [each.code for each in player.unhandled]) == ((0, 0), ["not-movable"])


@settings(max_examples=25)
@example("rectangle", 5.0, [1.0] * 12, 0.0, 60)
@given(
    st.sampled_from(["rectangle", "circle", "capsule"]),
    st.floats(0.5, 20) | st.floats(-20, -0.5),
    st.lists(st.sampled_from([0.25, 1.0, 1.7]), min_size=12, max_size=12),
    st.sampled_from([0.0, 0.005, -0.1]),
    st.sampled_from([60, 30]),
)
def test_a_player_crosses_tiles_of_any_size_and_material_without_a_hitch(
    shape, speed, sizes, gap, rate
):
    s = running(speed)
    s.log(s.add("Collision", bottom=False), "side")
    root = document(
        type_("A", s, (0, 1), body={"shape": shape, "friction": 0}),
        type_("Grass", None, *[(0, 0)] * 6),
        type_("Ice", None, *[(0, 0)] * 6, body={"friction": 0}),
        gravityY=45,
    )
    edge, way = -0.2, 1 if speed > 0 else -1
    for index, size in enumerate(sizes):
        tile = root["nodes"][1 + index // 2 + index % 2 * 6]
        tile |= {"translation": [way * (edge + size / 2), 0.5 - size / 2, 0], "scale": [size] * 3}
        edge += size + gap
    player, pace = fg.Player(load(root)), speed * SPEED / rate
    for frame in range(1, min(int((edge - 0.2) / abs(pace)), 100)):
        assert place(tick(player, 1, 1 / rate)) == approx((frame * pace, 1), abs=0.01)
    assert not log(player)


@pytest.mark.parametrize("shape", ["rectangle", "circle", "capsule"])
def test_a_player_who_pushes_against_a_wall_of_tiles_slides_down_it(shape):
    hero = type_("A", running(5), (0, 9), body={"shape": shape, "friction": 0})
    wall = type_("Wall", None, *[(1, y) for y in range(-9, 12)])
    assert place(play(hero, wall, frames=60, gravityY=45)) == approx((0, 9 - FALL / 2), abs=0.1)


@pytest.mark.parametrize("shape", ["rectangle", "circle", "capsule"])
@pytest.mark.parametrize("speed", [3, 8, 13])
def test_running_into_a_wall_of_tiles_is_one_collision(shape, speed):
    s = running(speed)
    s.log(s.add("Collision", objectType="Wall"))
    wall = type_("Wall", None, *[(3, y) for y in range(1, 4)])
    hero = type_("A", s, (0, 1), body={"shape": shape, "friction": 0})
    assert log(play(hero, wall, floor(-1, 4), frames=90, gravityY=45)) == "1"


def test_a_capsule_grips_the_floor_but_not_a_wall():
    hero = type_("A", running(5), (0, 3), body={"shape": "capsule"})
    wall = type_("Wall", None, *[(1, y) for y in range(1, 5)])
    assert place(play(hero, wall, floor(-1, 2), frames=40, gravityY=45))[1] == approx(1, abs=0.01)
    hero = type_("A", sending("Velocity", "x", 3), (0, 1), body={"shape": "capsule"})
    assert place(play(hero, floor(-1, 5), frames=60, gravityY=45))[0] < 0.5


def test_each_tile_is_told_apart_and_can_be_destroyed():
    s, tile = running(3), Sheet()
    s.add("Collision", objectName="Trap") >> s.add("Message", target="last contact")
    tile.add("Mailbox") >> tile.add("Destroyer")
    root = document(
        type_("A", s, (0, 1)), type_("Tile", tile, *[(x, 0) for x in range(9)]), gravityY=45
    )
    root["nodes"][4]["name"] = root["nodes"][5]["name"] = "Trap"
    player = started(root, 150)
    shown = [player.get(f"/nodes/{i}/extensions/KHR_node_visibility/visible") for i in range(1, 7)]
    assert shown == [True, True, True, False, False, True] and place(player)[1] < -1


@pytest.mark.parametrize("how", ["destroyed", "moved", "edited", "disabled"])
def test_a_sleeping_body_falls_when_its_tile_goes(how):
    tile = Sheet()
    if how == "moved":
        tile.number(tile.key("A"), 999) >> tile.add("Position")
    elif how != "edited":
        tile.key("A") >> (tile.add("Destroyer") if how == "destroyed" else tile.add("Enabled")[1])
    types = type_("A", None, (0, 1), body=MOVABLE), type_("Tile", tile, (0, 0))
    player = play(*types, frames=120, gravityY=45)
    assert place(player)[1] == approx(1, abs=0.01)
    if how == "edited":
        player.set("/nodes/1/translation", (9, 0, 0))
    assert place(tick(tap(player, "A"), 30))[1] < -0.9


def test_the_side_that_a_destroyed_tile_covered_is_a_wall():
    tile = Sheet()
    tile.add("Once") >> tile.add("Destroyer")
    hero = type_("A", running(2), (0, 0.95), body=BOX)
    player = play(hero, type_("Gone", tile, (1, 0)), floor(2, 5), frames=90)
    assert place(player)[0] == approx(1, abs=0.01)


@pytest.mark.parametrize("shape", ["rectangle", "circle", "capsule"])
def test_a_heap_comes_to_rest(shape):
    heap = type_("A", None, *[(i * 0.37 % 3, 1 + i) for i in range(8)], body=BOX | {"shape": shape})
    player = play(heap, floor(-12, 15), frames=400, gravityY=45)
    before = list(player.state.slots)
    assert tick(player, 5).state.slots == before


def ramp_document(kind, **hero):
    """A wedge from (1.5, 0.5) up to (5.5, 1.5), between two floors."""
    top = type_("Top", None, *[(x, 1) for x in range(6, 20)])
    ramp = type_("Ramp", None, (1.5, 0.5), body={"shape": kind})
    root = document(type_("A", running(4), (0, 1), body=hero), ramp, floor(-1, 6), top, gravityY=45)
    data = struct.pack("9f", 0, 0, 0, 4, 0, 0, 4, 1, 1)
    uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    positions = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    root["nodes"][1]["mesh"] = 1
    root["meshes"].append({"primitives": [{"attributes": {"POSITION": 0}}]})
    return root | {
        "buffers": [{"uri": uri, "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [positions | {"min": [0, 0, 0], "max": [4, 1, 1]}],
    }


@pytest.mark.parametrize("hero", ["rectangle", "circle", "capsule"])
def test_a_polygon_follows_its_mesh(hero):
    x, y = place(started(ramp_document("polygon", shape=hero), 180))
    assert x > 8 and y == approx(2, abs=0.01)
    assert place(started(ramp_document("rectangle", shape=hero), 60)) == approx((1, 1), abs=0.01)


@pytest.mark.parametrize(
    "rotation", [(0, 0, 0, 1), (sin(pi / 4), 0, 0, cos(pi / 4)), (0, 1, 0, 0), (0.5, 0.5, 0.5, 0.5)]
)
@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 2, 2)])
def test_a_body_tips_over_alike_under_any_parent(rotation, scale):
    crate = type_("A", None, (0, 0), body=BOX | {"rotation": True})
    root = document(crate, type_("Wall", None, (0.7, 0)), floor(-9, 9, y=-2), gravityY=45)
    root["nodes"][0]["scale"] = [1 / abs(scale[0])] * 3
    root["nodes"].append({"children": [0], "translation": [0, 1, 3], "rotation": rotation})
    root["nodes"][-1]["scale"] = scale
    root["scenes"][0]["nodes"][0] = len(root["nodes"]) - 1
    player = fg.Player(load(root))
    before, after = (tick(player, n).get("/nodes/0/globalMatrix") for n in (0, 45))
    axis = max((0, 4, 8), key=lambda i: abs(before[i]))
    turn = complex(*after[axis : axis + 2]) / complex(*before[axis : axis + 2])
    assert (after[14], abs(turn)) == approx((3, 1)) and 0.5 < phase(turn) < 2.5
    assert place(tick(player, 200))[1] == approx(-1, abs=0.01)


def test_a_mesh_under_a_player_goes_along_and_does_not_push_it():
    sword = Sheet()
    sword.log(sword.add("Collision"))
    hero, coin = type_("A", running(1 / SPEED), (0, 0)), type_("B", None, (1.8, 0.9))
    root = document(hero, type_("Sword", sword, (0.4, 0.2)), coin | {"body": {"solid": False}})
    root["nodes"][0]["children"], root["scenes"][0]["nodes"] = [1], [0, 2]
    player = started(root, 40)
    assert (place(player), log(player)) == (approx((2 / 3, 0), abs=1e-4), "1")


def test_a_mesh_under_a_destroyed_object_does_not_block():
    door = Sheet()
    door.add("Once") >> door.add("Destroyer")
    hero = type_("A", running(5 / SPEED), (0, 0))
    root = document(hero, type_("Door", door, (3, 0)), type_("Knob", None, (0, 0)))
    root["nodes"][1]["children"], root["scenes"][0]["nodes"] = [2], [0, 1]
    assert place(started(root, 60))[0] == approx(5, abs=0.01)


def test_a_level_of_format_1_plays_with_the_new_rules():
    hero, wall = type_("A", running(5), (0, 3)), type_("Wall", None, (4, 1), (4, 2))
    root = document(hero, wall, floor(-1, 9))
    level = root["extensions"][FLOWLAB]
    root["extensions"][FLOWLAB] = {"format": 1, "types": level["types"]}
    for each in level["types"]:
        each.pop("body", None)
    assert place(started(root, 120)) == approx((3, 1), abs=0.01)


def test_restart_puts_back_the_bodies_and_the_levels_physics():
    s = running(2)
    s.number(s.key("A"), -45) >> s.add("LevelPhysics")["gravity"]
    player = play(type_("A", s, (0, 3)), floor(-1, 9), frames=60, gravityY=45)
    first = place(player)
    tick(tap(player, "A"), 30).send("restart")
    assert place(tick(player)) == (0, 3)
    assert place(tick(player, 60)) == approx(first, abs=1e-3)


def test_without_the_engine_a_level_gives_one_message_and_its_logic_runs(monkeypatch):
    monkeypatch.setattr(engine_access, "engine_class", lambda: None)
    s = running(2)
    s.log(s.add("Collision"), "hit")
    s.add("Always") >> s.add("RayCast")["cast"]
    s.add("Always") >> s.add("Emit", objectType="Floor")["emit"]
    s.add("Once") >> s.add("PhysicsJoint", objectType="Floor", fragility=5)
    s.log(s.add("Once"), "ran")
    player = play(type_("A", s, (0, 1)), floor(-1, 9), frames=30, gravityY=45)
    assert ([each.code for each in player.unhandled], log(player)) == (
        ["physics-unavailable"],
        "ran",
    )


def test_a_level_without_bodies_never_asks_for_the_engine(monkeypatch):
    monkeypatch.delattr(engine_access, "engine_class")
    assert place(play(sending("Position", "x", 64), frames=5)) == (2, 0)


def test_a_body_may_be_destroyed_in_a_levels_first_frame():
    s = Sheet()
    s.add("Once") >> s.add("Destroyer")
    stone = type_("Stone", None, (5, 0), body={"movable": True})
    alone = play(stone, frames=9, gravityY=45)
    player = play(type_("Gone", s, (0, 0), body={"movable": True}), stone, frames=9, gravityY=45)
    assert player.stopped is None
    assert player.get("/nodes/1/translation") == approx(alone.get("/nodes/0/translation"))

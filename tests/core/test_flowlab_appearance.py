"""The Flowlab behaviours that turn, mirror, tint and animate an instance, and Extractor."""

import base64
import struct

import flowgraph_core as fg
import pytest
from flowgraph_core.formats.flowlab.looks import looks_in
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from support.flowlab import (
    FLOWLAB,
    TEXT,
    Sheet,
    document,
    floor,
    load,
    log,
    place,
    play,
    tap,
    tick,
    timeline,
    type_,
)

COLOUR = "/materials/0/pbrMetallicRoughness/baseColorFactor"
STOOD_UP = [0.5**0.5, 0, 0, 0.5**0.5]


def axes(player):
    return player.get("/nodes/0/globalMatrix")[:12]


def extracted(s, source, what, **fields):
    return s.log(source >> s.add("Extractor", property=what, **fields))


def test_colors_multiply_the_authored_colour_and_a_restart_takes_that_back():
    s = Sheet()
    colors = s.add("Colors")
    for letter, percent in (("A", 50), ("B", 100)):
        s.number(s.key(letter), percent) >> colors["green"]
    root = document(type_("A", s, (0, 0)))
    root["meshes"] = [{"primitives": [{"material": 0}]}]
    root["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0.25, 1]}}]
    player = tap(tap(fg.Player(load(root)), "A"), "A")
    assert player.get(COLOUR) == (1, 0.25, 0.25, 1)
    assert tap(player, "B").get(COLOUR) == (1, 0.5, 0.25, 1)
    tap(player, "A").send("restart")
    assert tick(player).get(COLOUR) == (1, 0.5, 0.25, 1) and not looks_in(player.state)


def test_display_order_is_a_depth_that_does_not_add_up():
    s = Sheet()
    s.number(s.add("Always"), 250) >> s.add("DisplayOrder")
    assert play(s, frames=3).get("/nodes/0/translation") == approx((0, 0, 0.25))


@settings(max_examples=60, derandomize=True)
@given(
    st.fixed_dictionaries(dict.fromkeys(("vertical", "lockAxis", "spriteOnly"), st.booleans())),
    st.sampled_from(["right", "up"]),
    st.sampled_from([0, 30, 200]),
    st.booleans(),
)
def test_a_flip_is_a_mirror_that_back_undoes(fields, forward, angle, is_plane):
    s = Sheet()
    s.number(s.add("Once"), angle) >> s.add("Rotation")
    flip = s.add("Flip", **fields)
    s.key("F") >> flip["flip"]
    s.key("B") >> flip["toggle"]
    s.number(s.add("Always"), 200) >> s.add("Size")
    root = document(type_("A", s, (0, 0), body={"forward": forward}))
    root["nodes"][0] |= {"rotation": STOOD_UP} if is_plane else {}
    player = tick(fg.Player(load(root)))
    before, axis = axes(player), int(fields["vertical"])
    if fields["lockAxis"] and not fields["spriteOnly"]:
        mirrored = [-x if i % 4 == axis else x for i, x in enumerate(before)]
    else:
        own = 2 if axis and is_plane else axis
        mirrored = [-x if i // 4 == own else x for i, x in enumerate(before)]
    assert axes(tap(tap(player, "F"), "F")) == approx(mirrored, abs=1e-9)
    assert axes(tap(player, "B")) == approx(before, abs=1e-9)


@pytest.mark.parametrize("rotates", [False, True])
@pytest.mark.parametrize(("sprite_only", "way"), [(False, -1), (True, 1)])
def test_a_flipped_body_walks_the_other_way_and_stays_on_the_floor(sprite_only, way, rotates):
    s = Sheet()
    s.add("Once") >> s.add("Flip", spriteOnly=sprite_only)
    s.number(s.add("Always", x=9), 2) >> s.add("Velocity")["forward"]
    hero = type_("A", s, (0, 1), body={"shape": "rectangle", "rotation": rotates, "friction": 0})
    player = play(hero, floor(-4, 5), frames=60, gravityY=45)
    assert place(player) == approx((way * 27 / 16, 1), abs=0.05)
    assert (axes(player)[0], axes(player)[5]) == approx((-1, 1), abs=0.01)


@pytest.mark.parametrize(("forward", "angle"), [("right", "45"), ("up", "135")])
def test_point_at_turns_the_forward_direction(forward, angle):
    s = Sheet()
    aim, once = s.add("PointAt"), s.add("Once")
    s.number(once, 64) >> aim["x"]
    s.number(once, 32) >> aim["y"]
    s.log(aim)
    assert log(play(type_("A", s, (1, 0), body={"forward": forward}))).split()[-1] == angle


def test_an_extractor_reads_each_property():
    s = Sheet()
    once = s.add("Once")
    settings = [("Alpha", 0, 30), ("Rotation", 0, 90), ("Size", "y", 50), ("Spin", 0, 2)]
    for kind, port, value in [*settings, ("Velocity", "y", 4)]:
        s.number(once, value) >> s.add(kind)[port]
    names = "x, y, alpha, rotation, spin speed, x velocity, y velocity, x scale, y scale, id, name"
    for each in names.split(", "):
        extracted(s, once, each)
    assert log(play(type_("A", s, (0.3125, 2)))) == "10 -64 30 90 2 0 4 100 50 1 A"


def test_an_extractor_reads_another_instance_and_its_variable():
    s, other = Sheet(), Sheet()
    variable = other.add("ObjectVariable", tag="mood", dataType=TEXT, startVal="calm")
    other.text(other.key("A"), "cross") >> variable["set"]
    key = s.key("B")
    extracted(s, key, "object variable", variable="mood", objectType="B")
    extracted(s, key, "x velocity", objectName="B")
    extracted(s, key, "x", objectName="Nobody")
    extracted(s, key, "object variable", variable="mood")
    player = play(type_("A", s, (0, 0)), type_("B", other, (3, 0)))
    assert log(tap(tap(tap(player, "B"), "A"), "B")) == "calm 0 0 cross 0 0"


@pytest.mark.parametrize(("kind", "port"), [("Spawn", 2), ("Emit", 1), ("Attacher", 0)])
@pytest.mark.parametrize(("value", "kept"), [(2.5, "2.5"), ("7", "0")])
def test_a_made_instance_has_a_starting_value(kind, port, value, kept):
    s, made = Sheet(), Sheet()
    source = (s.text if isinstance(value, str) else s.number)(s.add("Once"), value)
    source >> s.add(kind, objectType="B")[port]
    extracted(made, made.add("Once"), "starting value")
    player = play(type_("A", s, (0, 0)), type_("B", made, (5, 0)), frames=1)
    assert sorted(log(player).split()) == ["0", kept]


def animated(sheet):
    """In a second, `wave` moves a child up by 6, and would move and treble the instance."""
    root = document(type_("A", sheet, (0, 0)))
    root["nodes"][0]["children"] = [1]
    root["nodes"].append({"translation": [0, 0, 9]})
    data = struct.pack("14f", 0, 1, 0, 0, 0, 0, 6, 0, 1, 1, 1, 3, 3, 3)
    uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    root["buffers"] = [{"uri": uri, "byteLength": len(data)}]
    root["bufferViews"] = [{"buffer": 0, "byteLength": len(data)}]
    root["accessors"] = [
        {"bufferView": 0, "byteOffset": at, "componentType": 5126, "count": 2, "type": kind}
        for at, kind in ((0, "SCALAR"), (8, "VEC3"), (32, "VEC3"))
    ]
    targets = [(0, 1, "translation"), (0, 0, "translation"), (1, 0, "scale")]
    channels = [{"sampler": s, "target": {"node": n, "path": path}} for s, n, path in targets]
    samplers = [{"input": 0, "output": output} for output in (1, 2)]
    root["animations"] = [{"name": "wave", "channels": channels, "samplers": samplers}]
    root["extensions"][FLOWLAB]["media"] = {"framesPerSecond": 10}
    return tick(fg.Player(load(root)), 0)


def waving(**fields):
    s = Sheet()
    node = s.add("Animation", animation="wave", **fields)
    for letter, port, value in (("A", "start", 5), ("S", "stop", 6), ("G", "go to", 3)):
        s.number(s.key(letter), value) >> node[port]
    s.log(node["done"])
    return s


def pose(player):
    return (*player.get("/nodes/1/translation")[1:], player.get("/nodes/0/scale")[0])


@pytest.mark.parametrize(("stays", "end"), [(False, (0, 9, 1)), (True, (6, 0, 3))])
def test_an_animation_plays_once_without_moving_its_instance(stays, end):
    player = tick(tap(animated(waving(stayOnLastFrame=stays)), "A"), 30)
    assert (*pose(player), *place(player)) == approx((3, 0, 2, 0, 0))
    assert timeline(player, 40) == {61: "5"} and pose(player) == approx(end)


def test_a_loop_is_done_only_when_it_is_stopped_and_a_restart_takes_it_back():
    player = tick(tap(animated(waving(loop=True)), "A"), 74)
    assert (pose(tap(player, "A")), log(player)) == (approx((1.5, 0, 1.5)), "")
    assert pose(tap(player, "G")) == approx((1.2, 0, 1.4))
    assert (pose(tap(tap(player, "S"), "S")), log(player)) == (approx((0, 9, 1)), "6")
    assert pose(tick(tap(player, "G"), 9)) == approx((1.2, 0, 1.4))
    player.send("restart")
    assert pose(tick(player)) == (0, 9, 1)


@pytest.mark.parametrize(("priority", "expected"), [(0, "5"), (1, "other")])
def test_only_an_equal_or_higher_priority_interrupts(priority, expected):
    s = waving(priority=1)
    s.log(s.key("O") >> s.add("Animation", animation="missing", priority=priority), "other")
    player = tick(tap(tap(animated(s), "A"), "O"), 70)
    assert (log(player), pose(player)) == (expected, approx((0, 9, 1)))
    assert [each.code for each in player.unhandled] == ["no-animation"] * priority

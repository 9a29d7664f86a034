"""Sampling animations, and controlling them."""

import math
from math import inf, nan
from random import Random

import pytest
from flowgraph_core import Builder, Typed
from flowgraph_core.scene import animation
from hypothesis import given
from hypothesis import strategies as st
from support.graphs import load, logged, on_event, on_start, play, tick

WEIGHT, STATE = "/nodes/0/weights/0", "/animations/0/extensions/KHR_interactivity"


def scene(targets=1):
    meshes = [{"primitives": [{"targets": [{}] * targets}]}]
    return Builder(nodes=[{"mesh": 0}], meshes=meshes, materials=[{}])


@pytest.fixture
def b():
    """With a clip of two seconds in which the weight equals the time."""
    b = scene()
    b.animation("/nodes/0/weights", [0.0, 2.0], [0.0, 2.0])
    return b


def start(b, begin=0.0, end=2.0, speed=1.0, animation="/animations/0"):
    node = b.node("animation/start", animation=animation, startTime=begin, endTime=end, speed=speed)
    status = b.pointer("get", f"{STATE}/isPlaying", "bool")
    done = b.log("done {w} {playing}", w=b.pointer("get", WEIGHT, "float"), playing=status)
    return node.to(err=b.log("err"), done=done)


def pose(b, time):
    on_start(b, start(b, time, time))
    return play(b, 1)


def test_nothing_plays_by_itself(b):
    b.node("event/onStart")
    player = play(b, 30)
    assert [player.get(p) for p in (WEIGHT, f"{STATE}/playhead", f"{STATE}/virtualPlayhead")] == [
        0
    ] * 3


@pytest.mark.parametrize(
    ("mode", "rows", "time", "expected"),
    [
        ("STEP", [10.0, 20.0], 2.9, 10),
        ("STEP", [10.0, 20.0], 3.0, 20),
        ("LINEAR", [10.0, 20.0], 0.5, 10),
        ("LINEAR", [10.0, 20.0], 1.5, 12.5),
        # The cubic t³ on [1, 3] is its own Hermite spline.
        ("CUBICSPLINE", [99.0, 1.0, 3.0, 27.0, 27.0, 99.0], 1.5, 3.375),
        ("CUBICSPLINE", [99.0, 1.0, 3.0, 27.0, 27.0, 99.0], 3.0, 27),
    ],
)
def test_interpolation_modes(mode, rows, time, expected):
    scalar, vector = scene(), scene()
    scalar.animation("/materials/0/alphaCutoff", [1.0, 3.0], rows, mode)
    vector.animation("/nodes/0/scale", [1.0, 3.0], [(x, 2 * x, 0.0) for x in rows], mode)
    assert pose(scalar, time).get("/materials/0/alphaCutoff") == expected
    assert pose(vector, time).get("/nodes/0/scale") == (expected, 2 * expected, 0)


def test_rotations_take_the_short_way_and_cubic_ones_are_normalised():
    linear, cubic, zero = scene(), scene(), (0.0,) * 4
    linear.animation(
        "/nodes/0/rotation", [0.0, 3.0], [(0.0, 0.0, 0.0, 1.0), (0.0, -0.6, 0.0, -0.8)]
    )
    angle = math.asin(0.6) / 3
    assert pose(linear, 1.0).get("/nodes/0/rotation") == pytest.approx(
        (0, math.sin(angle), 0, math.cos(angle))
    )
    rows = [zero, (0.0, 0.0, 0.0, 1.0), zero, zero, (1.0, 0.0, 0.0, 0.0), zero]
    cubic.animation("/nodes/0/rotation", [0.0, 2.0], rows, "CUBICSPLINE")
    assert pose(cubic, 1.0).get("/nodes/0/rotation") == pytest.approx((0.5**0.5, 0, 0, 0.5**0.5))


def test_cubic_morph_weights_are_grouped_by_tangent():
    b = scene(targets=2)
    b.animation("/nodes/0/weights", [0.0, 1.0], [0, 0, 0, 4, 8, 0, 0, 0, 2, 6, 0, 0], "CUBICSPLINE")
    player = pose(b, 0.5)
    assert [player.get(f"/nodes/0/weights/{i}") for i in (0, 1)] == [2, 5]


@pytest.mark.parametrize(
    ("code", "stored", "normalized", "expected"),
    [
        ("b", -128, True, -1),
        ("B", 51, True, 0.2),
        ("h", 32767, True, 1),
        ("H", 65535, True, 1),
        ("B", 7, False, 7),
    ],
)
def test_integer_accessors(code, stored, normalized, expected):
    b = scene()
    b.animation("/nodes/0/weights", [0.0], b.accessor([stored], code, normalized=normalized))
    assert pose(b, 0.0).get(WEIGHT) == expected


@pytest.mark.parametrize(("has_base", "expected"), [(True, 6), (False, 4.5)])
def test_sparse_accessors(has_base, expected):
    b = scene()
    where, what = b.accessor([1], "H"), b.accessor([9.0])
    sparse = {
        "count": 1,
        "indices": {"bufferView": where, "componentType": 5123},
        "values": {"bufferView": what},
    }
    output = b.accessor([3.0, 3.0], sparse=sparse)
    if not has_base:
        del b.root["accessors"][output]["bufferView"]
    b.animation("/nodes/0/weights", [0.0, 1.0], output)
    assert pose(b, 0.5).get(WEIGHT) == expected


def test_strided_accessors():
    b = scene()
    output = b.accessor([9.0, 1.0, 9.0, 3.0], count=2, byteOffset=4)
    b.root["bufferViews"][output]["byteStride"] = 8
    b.animation("/nodes/0/weights", [0.0, 1.0], output)
    assert pose(b, 0.5).get(WEIGHT) == 2


def test_a_boolean_can_be_animated():
    b, pointer = scene(), "/nodes/0/extensions/KHR_node_visibility/visible"
    b.animation(pointer, [0.0, 1.0], b.accessor([7, 0], "B"), "STEP")
    assert pose(b, 1.0).get(pointer) is False


def test_unused_samplers_do_not_count(b):
    b.root["animations"][0]["samplers"].append({"input": b.accessor([0.0, 9.0]), "output": 0})
    b.node("event/onStart")
    assert play(b).get(f"{STATE}/maxTime") == 2


@given(st.integers(-80, 80).map(lambda n: n / 8))
def test_times_outside_the_clip_wrap_as_specified(requested):
    b = scene()
    b.animation("/nodes/0/weights", [0.0, 2.0], [0.0, 2.0])
    passes = math.ceil((requested - 2) / 2) if requested > 0 else math.floor(requested / 2)
    player = pose(b, requested)
    assert player.get(WEIGHT) == player.get(f"{STATE}/playhead") == requested - 2 * passes
    assert player.get(f"{STATE}/virtualPlayhead") == requested


@pytest.mark.parametrize(
    ("inputs", "frames", "weight", "lines"),
    [
        ({}, 60, 1, []),
        ({}, 120, 2, ["done 2 false"]),
        ({"speed": 4.0}, 30, 2, ["done 2 false"]),
        ({"begin": 2.0, "end": 0.5}, 30, 1.5, []),
        ({"begin": 2.0, "end": 0.5}, 99, 0.5, ["done 0.5 false"]),
        ({"end": inf}, 270, 0.5, []),
        ({"end": -inf}, 30, 1.5, []),
        ({"begin": 1.0, "end": 1.0}, 1, 1, ["done 1 false"]),
        *(({"speed": speed}, 9, 0, ["err"]) for speed in (0.0, -1.0, nan, inf)),
        *((times, 9, 0, ["err"]) for times in ({"begin": nan}, {"begin": inf}, {"end": nan})),
        *(
            ({"animation": bad}, 9, 0, ["err"])
            for bad in ("/animations/9", "/nodes/0", Typed("ref"))
        ),
    ],
)
def test_start(b, inputs, frames, weight, lines):
    on_start(b, start(b, **inputs))
    player = play(b, frames)
    assert (player.get(WEIGHT), logged(player)) == (pytest.approx(weight), lines)
    assert player.get(f"{STATE}/isPlaying") == (not lines)


def test_a_clip_of_no_length():
    b = scene()
    b.animation("/nodes/0/weights", [0.0], [3.0])
    on_start(b, start(b, end=0.5))
    assert logged(play(b, 30)) == ["done 3 false"]


def test_restarting_or_stopping_drops_the_earlier_done(b):
    on_event(b, "start", start(b))
    on_event(b, "stop", b.node("animation/stop", animation="/animations/0").to(b.log("out")))
    player = play(b)
    for event in ("stop", "start", "start", "stop"):
        tick(player, 90).send(event)
    assert (tick(player, 200).get(WEIGHT), logged(player)) == (1.5, ["out", "out"])


def test_an_animation_can_be_started_from_its_own_done(b):
    on_start(b, start(b).to(done=start(b, 2.0, 0.0)))
    assert play(b, 150).get(WEIGHT) == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("stop", "weight", "lines"),
    [
        (1.5, 1.5, ["out", "stopped"]),
        (0.25, 0.25, ["out", "stopped"]),
        *((time, 2, ["out", "done 2 false"]) for time in (2.0, inf, -inf, -1.0)),
        (nan, 2, ["err", "done 2 false"]),
    ],
)
def test_stop_at(b, stop, weight, lines):
    on_start(b, start(b))
    node = b.node("animation/stopAt", animation="/animations/0", stopTime=stop)
    on_event(b, "stop", node.to(out=b.log("out"), err=b.log("err"), done=b.log("stopped")))
    player = play(b, 60)
    player.send("stop")
    assert (tick(player, 99).get(WEIGHT), logged(player)) == (weight, lines)
    player.send("stop")
    assert logged(tick(player, 9)) == lines[:1]


@pytest.mark.parametrize(
    "damage", [{"count": 3}, {"count": 2**31 - 1}, {"bufferView": 9}, {"type": "VEC3"}]
)
def test_an_unreadable_animation_is_reported_and_fires_err(b, damage):
    b.root["accessors"][0] |= damage
    on_start(b, start(b))
    assert load(b).errors[0].location.startswith("/accessors/0")
    player = play(b)
    assert logged(player) == ["err"] and math.isnan(player.get(f"{STATE}/maxTime"))


def test_max_time_is_the_stated_bound_and_reaches_the_last_key():
    b = scene()
    b.animation("/nodes/0/weights", [0.0, 0.1], [0.0, 1.0], "STEP")
    b.root["accessors"][-1]["max"] = [0.1]
    player = pose(b, 0.1)
    assert (player.get(f"{STATE}/maxTime"), player.get(WEIGHT)) == (0.1, 1)


@pytest.mark.parametrize("mode", ["STEP", "LINEAR", "CUBICSPLINE"])
@pytest.mark.parametrize("seed", range(3))
def test_a_long_track_plays_the_same_in_sections(mode, seed, monkeypatch):
    random, b = Random(seed), scene()
    times = sorted(random.randrange(1, 40) / 8 for _ in range(30))
    rows = [
        tuple(random.random() for _ in range(4))
        for _ in times * (3 if mode == "CUBICSPLINE" else 1)
    ]
    b.animation("/nodes/0/rotation", times, rows, mode)
    b.node("event/onStart")

    def poses():
        model, found = load(b).scene, []
        for time in range(90):
            model.animations["/animations/0"].apply(time / 16, slots := list(model.initial))
            found.append(slots)
        return found

    whole = poses()
    monkeypatch.setattr(animation, "SECTION", 4)
    assert repr(poses()) == repr(whole)

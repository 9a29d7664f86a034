"""The Flowlab behaviours for the clock, the mouse, sound and the network."""

import json
from datetime import UTC, datetime
from itertools import product
from math import isfinite
from random import Random

import flowgraph_core as fg
import jsonschema
import pytest
from blenders import PROJECT
from flowgraph_core.cli import main
from flowgraph_core.formats.flowlab.choices import choosable
from flowgraph_core.formats.flowlab.controls import hides_cursor
from flowgraph_core.scenario import read_scenario, write_scenario
from hypothesis import given, settings
from hypothesis import strategies as st
from support.flowlab import FLOWLAB, Sheet, document, load, log, play, tap, tick, timeline, type_


def logging_all(s, node):
    for name in node.ports[1]:
        s.log(node[name])
    return node


@settings(max_examples=25, derandomize=True)
@given(st.integers(-(10**9), 10**10), st.sampled_from([0, -18_000, 20_700]))
def test_the_clock_goes_on_from_its_input_in_local_time(stamp, offset):
    s = Sheet()
    key = s.key("A")
    for kind in ("Calendar", "Clock"):
        key >> logging_all(s, s.add(kind))["now"]
    player = play(s, frames=7)
    player.give(player.inputs.clock(stamp, offset))
    t = datetime.fromtimestamp(stamp + offset + 2, UTC)
    parts = t.year, t.month, t.day, int(f"{t:%w}") + 1, t.hour, t.minute, t.second, stamp + 2
    assert log(tap(tick(player, 119), "A")) == " ".join(map(str, parts))


def test_the_clock_the_wheel_and_motion_replay_from_a_scenario():
    s = Sheet()
    lock = logging_all(s, s.add("LockedMouse"))
    s.key("L") >> lock["on"]
    s.key("U") >> lock["off"]
    s.log(s.add("MouseMove"), "moved")
    s.log(s.add("MouseWheel"))
    s.log((s.key("C") >> s.add("Clock"))["stamp"])
    player = fg.Player(load(document(type_("A", s, (0, 0)))))
    give, inputs = player.give, player.inputs
    give(inputs.clock(1e9 + 0.5, 3600))
    give(inputs.motion((9, 9)))
    assert not player.wants("motion", None) and hides_cursor(tap(tap(player, "L"), "L").state)
    for each in (inputs.wheel(1), inputs.wheel(2), inputs.motion((1, 2)), inputs.motion((3, 0))):
        give(each)
    player.move(None, (1, 1, 0))
    tap(tap(tick(player, 30), "C"), "U")
    assert log(player) == "1 4 2 3 1000000001 1" and not hides_cursor(player.state)
    written = json.loads(write_scenario(player))
    jsonschema.validate(written, json.loads((PROJECT / "docs/scenario.schema.json").read_text()))
    again = fg.Player(player.asset, journal=read_scenario(written).journal(inputs))
    again.replay(player.frame)
    assert log(again) == log(player)


@pytest.mark.parametrize(
    "entry",
    [{"clock": "now"}, {"clock": 0, "utcOffset": 1e6}, {"wheel": None}, {"motion": [1, "NaN"]}],
)
def test_a_faulty_input_is_refused_with_its_place(entry):
    scenario = read_scenario({"version": 1, "inputs": [{"time": 0, **entry}]})
    with pytest.raises(fg.FlowgraphError) as fault:
        scenario.journal(play(Sheet()).inputs)
    assert fault.value.diagnostics[0].location == "/inputs/0"


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("Cloud", {}, {1: "fail fail fail"}),
        ("Leaderboard", {}, {0: "show hide", 1: "failed"}),
        ("Achievement", {}, {}),
        ("UserInfo", {}, {0: "id name"}),
        ("Ad", {"iosBanner": "x"}, {0: "banner hide", 1: "close"}),
        ("GameCenter", {}, {0: "score display"}),
        ("FullScreen", {}, {0: "on off toggle width height"}),
        ("DeviceCheck", {}, {0: "browser"}),
        ("TouchCheck", {}, {0: "mouse"}),
        ("FetchUrl", {}, {0: "out"}),
        ("FetchUrl", {"img": True}, {1: "fail"}),
        *((kind, {}, {0: "out"}) for kind in ("Clipboard", "Vibrate")),
        *((kind, {}, {}) for kind in ("Shake", "Accelerometer", "Gesture", "Controller")),
        ("Shader", {"inputCount": 5, "effect": 3}, {0: "on off"}),
    ],
)
def test_which_outputs_fire_when_offline(kind, fields, expected):
    s = Sheet()
    once, node = s.add("Once"), s.add(kind, **fields)
    for name in node.ports[0]:
        once >> node[name]
    for name in node.ports[1]:
        s.log(node[name], name)
    s.log(s.key("Z"))
    player = play(s)
    assert {0: log(player)} | timeline(player, 3) == {0: ""} | expected


def sounding(**fields):
    s = Sheet()
    node = s.add("Sound", sound="ping", **fields)
    keys = {"P": ("play", 1), "H": ("pause", 1), "S": ("stop", 1), "V": ("vol", 50)}
    for letter, (port, value) in (keys | {"F": ("pitch", 200), "O": ("pos", 0.25)}).items():
        s.number(s.key(letter), value) >> node[port]
    s.log(node["done"], "done")
    root = document(type_("A", s, (0, 0)))
    root["extensions"][FLOWLAB]["media"] = {"sounds": {"ping": 0.5}}
    return fg.Player(load(root))


@pytest.mark.parametrize(
    ("fields", "keys", "frames"),
    [
        ({}, "P", [31]),
        ({"seconds": 1}, "P", [61]),
        ({}, "FP", [17]),
        ({}, "OP", [17]),
        ({}, "PXP", [33]),
        ({"overlap": True}, "PXP", [31, 33]),
        ({}, "PHXXP", [34]),
        ({}, "PH", []),
        ({}, "PS", []),
        ({"loop": True}, "P", []),
    ],
)
def test_a_sound_is_done_when_it_is_over(fields, keys, frames):
    player = sounding(**fields)
    for letter in keys:
        tap(player, letter)
    assert [*timeline(player, 70)] == frames


def test_a_volume_counts_once_and_play_resumes_a_paused_sound():
    player = sounding()
    for letter in "VPHP":
        tap(player, letter)
    asked = [(each.action, each.volume) for each in player.outbox.drain()]
    assert asked == [("volume", 0.5), ("play", 1), ("pause", 1), ("resume", 1)]


VALUES = st.one_of(st.floats(allow_nan=False, allow_infinity=False), st.text(max_size=4))


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.lists(VALUES, min_size=1, max_size=2), st.integers(0, 99))
def test_any_value_at_any_input_replays_to_the_same_state(values, seed):
    kinds = [name for name in choosable() if name not in ("LoadLevel", "RestartGame", "PauseGame")]
    s = Sheet()
    timer = s.add("Timer", delay=0.3, count=0, v=3)
    sources = [(s.text if isinstance(v, str) else s.number)(timer, v) for v in values]
    sources.append(timer >> s.add("TextList", startVal=["b", "1"])["all"])
    for name in Random(seed).sample(kinds, 30):
        node = s.add(name)
        for source, port in product(sources, node.ports[0]):
            source >> node[port]
    player = tick(fg.Player(load(document(type_("A", s, (0, 0), (3, 0))))), 3)
    snapshot, expected = player.snapshot(), repr(tick(player, 4).state.tables)
    player.restore(snapshot)
    player.replay(7)
    assert repr(player.state.tables) == expected and not player.stopped
    assert all(map(isfinite, player.get("/nodes/0/globalMatrix")))


def test_check_turns_the_wheel_and_moves_a_locked_mouse(tmp_path):
    s = Sheet()
    s.log(s.add("MouseWheel") >> s.add("LockedMouse"))
    s.log(s.add("LockedMouse")["x"])
    (tmp_path / "a.json").write_text(json.dumps(s.payload))
    assert main(["check", str(tmp_path / "a.json"), "--min-coverage", "100", "--jobs", "1"]) == 0

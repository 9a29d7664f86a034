"""Control flow, delays, variables and the log."""

from math import inf, nan

import pytest
from flowgraph_core import Builder, Typed, limits
from flowgraph_core.formats.gltf.builder import LINEAR
from support.graphs import graph_of, load, logged, on_event, on_start, play, tick

BAD_DURATIONS = [-1.0, nan, inf]


@pytest.fixture
def b():
    return Builder()


def logs(b, *names):
    return {name: b.log(name) for name in names}


def test_sequence_sorts_by_utf16_code_units(b):
    names = ["0", "10", "9", "B", "a", "\U0001f855", "\ufffd"]
    on_start(b, b.node("flow/sequence").to(**logs(b, *reversed(names))))
    assert logged(play(b)) == names


def test_a_flow_into_a_missing_socket_does_nothing_and_its_sequence_goes_on(b):
    on_start(b, b.sequence(b.log("lost")["nowhere"], b.math("Pi"), b.log("next")))
    assert logged(play(b)) == ["next"]


def test_for_reads_its_end_on_each_pass(b):
    end = b.variable("end", 5)
    loop = b.node("flow/for", {"initialIndex": 7}, startIndex=1, endIndex=b.get(end))
    body = b.log("{i}", i=loop["index"]).to(b.set(end, 3))
    loop.to(loopBody=body, completed=b.log("end {i}", i=loop["index"]))
    on_start(b, b.sequence(b.log("before {i}", i=loop["index"]), loop))
    assert logged(play(b)) == ["before 7", "1", "2", "end 3"]


@pytest.mark.parametrize("start", [4, -(2**31)])
def test_for_stays_at_the_start_of_an_empty_range(b, start):
    loop = b.node("flow/for", startIndex=start, endIndex=-(2**31))
    on_start(b, loop.to(completed=b.log("{i}", i=loop["index"])))
    assert logged(play(b)) == [str(start)]


@pytest.mark.parametrize(
    ("cases", "selection", "taken"),
    [
        ([1, 1, -2], -2, "-2"),
        ([1, 0.5], 1, "default"),
        ([1, 2**31], 1, "default"),
        ([1], -2, "default"),
    ],
)
def test_switch(b, cases, selection, taken):
    switch = b.node("flow/switch", {"cases": cases}, selection=selection)
    on_start(b, switch.to(**logs(b, "1", "-2", "default")))
    assert logged(play(b)) == [taken]


def test_do_n_reads_n_each_time_and_resets(b):
    n = b.variable("n", 1)
    gate = b.node("flow/doN", n=b.get(n))
    gate.to(b.log("{count}", count=gate["currentCount"]))
    on_start(b, b.sequence(gate, gate, b.set(n, 2), gate, gate, gate["reset"], gate))
    assert logged(play(b)) == ["1", "2", "1"]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"isRandom": False, "isLoop": True}, "abcab"),
        ({"isRandom": False, "isLoop": False}, "abc"),
        ({"isRandom": "true", "isLoop": True}, "abc"),
        ({"isLoop": True}, "abc"),
    ],
)
def test_multi_gate(b, config, expected):
    gate = b.node("flow/multiGate", config).to(**logs(b, *"cba"))
    on_start(b, b.sequence(*[gate] * 5))
    assert "".join(logged(play(b, strict=False))) == expected


def test_a_random_multi_gate_uses_each_output_once_a_round(b):
    gate = b.node("flow/multiGate", {"isRandom": True, "isLoop": True}).to(**logs(b, *"abcde"))
    on_start(b, b.sequence(*[gate] * 50))
    lines = logged(play(b))
    rounds = ["".join(lines[i : i + 5]) for i in range(0, 50, 5)]
    assert {"".join(sorted(each)) for each in rounds} == {"abcde"} and len(set(rounds)) > 5


@pytest.mark.parametrize(("count", "expected"), [(2, ["1", "1", "all", "all", "1"]), (65, [])])
def test_wait_all(b, count, expected):
    wait = b.node("flow/waitAll", {"inputFlows": count})
    wait.to(out=b.log("{n}", n=wait["remainingInputs"]), completed=b.log("all"))
    on_start(b, b.sequence(*(wait[name] for name in ("0", "0", "1", "0", "reset", "1"))))
    assert logged(play(b)) == expected


@pytest.mark.parametrize("op", ["flow/setDelay", "flow/throttle"])
@pytest.mark.parametrize("duration", BAD_DURATIONS)
def test_bad_durations_fire_only_err(b, op, duration):
    on_start(b, b.node(op, duration=duration).to(**logs(b, "out", "err", "done")))
    assert logged(play(b, 5)) == ["err"]


def test_throttle(b):
    throttle = b.node("flow/throttle", duration=0.5).to(b.log("passed"))
    on_event(b, "try", throttle)
    on_event(b, "reset", throttle["reset"])
    on_event(b, "ask", b.log("{t}", t=throttle["lastRemainingTime"]))
    player = play(b)
    for frames, event in [
        (0, "ask"),
        (0, "try"),
        (15, "try"),
        (0, "ask"),
        (15, "try"),
        (0, "reset"),
        (0, "ask"),
        (0, "try"),
    ]:
        tick(player, frames).send(event)
    assert logged(player) == ["NaN", "passed", "0.25", "passed", "NaN", "passed"]


def test_a_throttle_of_zero_passes_everything(b):
    throttle = b.node("flow/throttle", duration=0.0).to(b.log("passed"))
    on_start(b, b.sequence(throttle, throttle))
    assert len(logged(play(b))) == 2


def test_delays_fire_in_time_order_on_the_frame_that_they_are_due(b):
    delays = [
        b.node("flow/setDelay", duration=d).to(done=b.log(str(d))) for d in (0.5, 0.495, 0.49)
    ]
    on_start(b, b.sequence(*delays, delays[0]))
    player = play(b, 29)
    assert logged(player) == []
    assert logged(tick(player)) == ["0.49", "0.495", "0.5", "0.5"]


def test_cancelling_delays(b):
    delay = b.node("flow/setDelay", duration=0.1).to(done=b.log("done"))
    pending = b.pointer(
        "get", "/extensions/KHR_interactivity/delays/{d}", "ref", d=delay["lastDelay"]
    )
    ask = b.log("{valid}", valid=pending["isValid"])
    on_event(b, "set", delay)
    on_event(b, "ask", ask)
    on_event(b, "all", b.sequence(delay["cancel"], b.log("{last}", last=delay["lastDelay"])))
    on_event(b, "last", b.node("flow/cancelDelay", delay=delay["lastDelay"]).to(b.log("out")))
    player = play(b)
    for event in ("last", "set", "set", "ask", "last", "ask", "last"):
        player.send(event)
    assert logged(tick(player, 10)) == ["out", "true", "out", "false", "out", "done"]
    for event in ("set", "set", "all"):
        player.send(event)
    assert logged(tick(player, 10)) == ["null"]


def test_a_delay_can_cancel_another_that_is_due_in_the_same_frame(b):
    second = b.node("flow/setDelay", duration=0.011).to(done=b.log("second"))
    on_start(b, b.node("flow/setDelay", duration=0.01).to(out=second, done=second["cancel"]))
    assert logged(play(b, 3)) == []


def test_delays_past_the_limit_fire_err(b):
    delay = b.node("flow/setDelay", duration=9.0).to(err=b.log("err"))
    on_start(
        b, b.node("flow/for", startIndex=0, endIndex=limits.PENDING_DELAYS + 2).to(loopBody=delay)
    )
    assert logged(play(b)) == ["err", "err"]


def test_random_holds_within_an_activation_and_changes_with_each(b):
    random = b.math("random")
    shared = b.math("mul", random, 2.0)
    line = b.log("{same} {x}", same=b.math("eq", shared, b.math("add", random, random)), x=shared)
    on_start(b, b.node("flow/for", startIndex=0, endIndex=2000).to(loopBody=line))
    lines = [text.split() for text in logged(play(b))]
    numbers = [float(x) / 2 for _, x in lines]
    assert {same for same, _ in lines} == {"true"} and len(set(numbers)) == 2000
    assert all(160 < sum(int(x * 10) == bucket for x in numbers) < 240 for bucket in range(10))
    assert logged(play(b, seed=1)) == logged(play(b, seed=1)) != logged(play(b, seed=2))


def test_setting_several_variables_reads_them_all_first(b):
    x, y = b.variable("x", 1), b.variable("y", 2.0)
    swapped = {
        "0": b.node("type/floatToInt", a=b.get(y)),
        "1": b.node("type/intToFloat", a=b.get(x)),
    }
    on_start(b, b.node("variable/set", {"variables": [x, y, x]}, **swapped))
    assert list(play(b).variables) == [2, 1.0]


def test_a_shared_value_sees_every_write(b):
    x = b.variable("x", 1)
    doubled = b.math("add", b.get(x), b.get(x))
    show = b.log("{a} {b}", a=doubled, b=doubled)
    on_start(b, b.sequence(show, b.set(x, doubled), show))
    assert logged(play(b)) == ["2 2", "4 4"]


def ease(b, variable, value, duration=1.0, slerp=False, **curve):
    config = {"variable": variable, "useSlerp": slerp}
    node = b.node(
        "variable/interpolate", config, value=value, duration=duration, **(LINEAR | curve)
    )
    return node.to(**logs(b, "out", "err", "done"))


def test_easing_solves_for_time_as_css_does(b):
    on_start(b, ease(b, b.variable("x", 0.0), 1.0, p1=(0.42, 0.0), p2=(1.0, 1.0)))
    player = play(b, 30)
    assert player.variables["x"] == pytest.approx(0.315, abs=5e-4)
    assert (tick(player, 30).variables["x"], logged(player)) == (1.0, ["out", "done"])


@pytest.mark.parametrize(("slerp", "w"), [(True, 0.5**0.5), (False, 0.5)])
def test_use_slerp(b, slerp, w):
    on_start(b, ease(b, b.variable("q", (0.0, 0.0, 0.0, 1.0)), (1.0, 0.0, 0.0, 0.0), slerp=slerp))
    assert play(b, 30).variables["q"] == pytest.approx((w, 0, 0, w))


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        *(({"duration": duration}, ["err"]) for duration in BAD_DURATIONS),
        *(({"p2": point}, ["err"]) for point in [(1.1, 0.0), (-0.1, 0.0), (nan, 0.0), (0.5, inf)]),
        ({"p1": (0.5, 7.0)}, ["out", "done"]),
        ({"duration": 0.0}, ["out", "done"]),
    ],
)
def test_interpolation_inputs(b, inputs, expected):
    on_start(b, ease(b, b.variable("x", 0.0), 1.0, **inputs))
    assert logged(play(b, 60)) == expected


def test_a_set_or_a_second_interpolation_cancels_the_first_without_done(b):
    x, y = b.variable("x", 0.0), b.variable("y", 0.0)
    on_start(b, b.sequence(ease(b, x, 1.0), b.set(x, 5.0), ease(b, y, 1.0), ease(b, y, 2.0)))
    player = play(b, 70)
    assert (list(player.variables), logged(player)) == ([5.0, 2.0], ["out"] * 3 + ["done"])


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("{{{a}}} {v} {a} {t}{r}", "{1.5} (1, -0) 1.5 truenull"),
        *((bad, "") for bad in ("{a", "a}", "{}", "{a{b}", "{a}}")),
    ],
)
def test_log_text(b, message, expected):
    on_start(b, b.log(message, a=1.5, v=(1.0, -0.0), t=True, r=Typed("ref")).to(b.log("out")))
    assert logged(play(b)) == [expected, "out"]


def test_an_unsupported_operation_gives_type_defaults_and_never_fires(b):
    alien = b.node("vendor/op").to(b.log("fired"))
    on_start(b, b.sequence(alien, b.log("{x}", x=alien["x"])))
    root = b.json()
    declaration = graph_of(root)["declarations"][
        graph_of(root)["nodes"][alien.index]["declaration"]
    ]
    declaration |= {"extension": "VND_op", "outputValueSockets": {"x": {"type": 2}}}
    assert logged(play(root)) == ["NaN"]
    assert [found.code for found in load(root).diagnostics] == ["unsupported-operation"]

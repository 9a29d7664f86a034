"""Custom operations that are events, or have signals, settings, open types and payloads."""

import json

import flowgraph_core as fg
import pytest
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.cli import main
from hypothesis import given, settings
from hypothesis import strategies as st
from support import editor_graphs
from support.graphs import graph_of, load, logged, on_event, on_start, play, tick
from support.scenes import named


@pytest.fixture(autouse=True, scope="module")
def acme():
    @fg.data_operation(
        "more/label",
        {"text": "string", "thing": "any"},
        {"value": "string", "same": "any"},
        config={"times": 1, "gap": " "},
        defaults={"text": "usual"},
    )
    def label(text, thing, times, gap):
        return gap.join([text] * times), thing

    kinds = ("start", "tick", "select", "hover", "press", "keyDown", "keyUp")

    @fg.event_operation("more/onAny", outputs={"what": "string"}, flows=("out", "late"), on=kinds)
    def on_any(running):
        running.memory = (running.memory or 0) + 1
        running.output("what", f"{running.memory} {running.signal} {running.target}")
        return "late" if running.signal == "tick" else True

    def told(running, frames):
        if frames < 0:
            raise fg.OperationError("Too few", frames=frames)
        running.memory = running.signal == "hurry"
        running.set_shared("signals", running.get_shared("signals", 0) + 1)
        running.output("signals", running.get_shared("signals"))

    fg.async_operation(
        "more/wait",
        {"frames": "int"},
        {"signals": "int"},
        signals=["hurry"],
        on_signal=told,
        parallel=True,
    )(lambda running, frames: running.memory or running.elapsed * 60 > frames - 0.5)
    fg.flow_operation("more/catch", outputs={"why": "string"})(
        lambda running: running.output("why", str(running.payload))
    )
    fg.flow_operation("more/hoard")(lambda running: setattr(running, "memory", ([],)))
    yield
    fg.unregister_operations("more")


def give_each_input(player):
    tick(player).select(0)
    player.hover(0)
    player.press(None)
    player.key_down("KeyA")
    player.key_up("KeyA")
    return logged(player)


HEARD = ["1 start None", "late", "3 select /nodes/0", "4 hover /nodes/0", "5 press None"]
HEARD += ["6 keyDown KeyA", "7 keyUp KeyA"]


def listening():
    b = named("Box")
    event = b.node("more/onAny")
    event.to(b.log("{x}", x=event["what"]), late=b.log("late"))
    return b


def test_an_event_hears_the_scene_in_both_formats(tmp_path):
    player = play(listening())
    assert player.wants("key", "KeyQ") and player.reacts_to_select(0)
    assert give_each_input(player) == HEARD
    g = editor_graphs.Graph(box=editor_graphs.mesh("box"))
    event = g.add("more/onAny")
    event.to(g.log(event["what"]), late=g.log("late"), done=g.log("done"))
    lines = give_each_input(fg.Player(fg.load(editor_graphs.save(tmp_path / "g.json", g))))
    assert lines[:4] == ["done", HEARD[0], "late", "done"]
    assert [each for each in lines if each != "done"] == HEARD


def test_the_commands_take_a_custom_event(tmp_path):
    path = listening().save(tmp_path / "a.glb")
    result = check_file(str(path), Options(effort=0.02))
    assert result["diagnostics"] == [] and result["exercised"][0]["never_ran"] == []
    assert [main([each, str(path)]) for each in ("show", "inspect")] == [0, 0]


def test_strings_settings_and_any_type_in_gltf():
    b = fg.Builder()
    first = b.node("more/label", {"times": 2}, text="hi", thing=b.math("add", 1, 2))
    second = b.node("more/label", {"gap": "-", "times": 2}, text=first, thing=(1.0, 2.0))
    usual = b.node("more/label", thing="text")
    on_start(b, b.log("{a} {b} {c} {d}", a=second, b=first["same"], c=second["same"], d=usual))
    assert b.asset().diagnostics == [] and logged(play(b)) == ["hi hi-hi hi 3 (1, 2) usual"]
    root = b.json()
    for declaration in graph_of(root)["declarations"]:
        declaration.get("inputValueSockets", {}).get("text", {})["type"] = 2
    assert "not declared with the sockets" in load(root).diagnostics[0].message


def test_strings_settings_and_any_type_in_babylon(tmp_path):
    g, colour = editor_graphs.Graph(), editor_graphs.rich("Color3", 1, 0, 0)
    label, usual = g.add("more/label", {"times": 2}, text=7, thing=colour), g.add("more/label")
    g.on("SceneReady", *(g.log(each[k]) for each in (label, usual) for k in ("value", "same")))
    path = editor_graphs.save(tmp_path / "g.json", g)
    assert logged(tick(fg.Player(fg.load(path)))) == [
        "7 7",
        "{R: 1 G: 0 B: 0}",
        "usual",
        "undefined",
    ]
    g.add("more/label", {"times": "many"})
    (fault,) = fg.load(editor_graphs.save(path, g)).errors
    assert fault.code == "bad-block" and 'as its "times"' in fault.message


def test_a_payload_lasts_for_its_error_flow_and_contexts_share_nothing(tmp_path):
    g = editor_graphs.Graph()
    catch, wait = g.add("more/catch"), g.add("more/wait", frames=1)
    catch.to(g.log(catch["why"]))
    faulty = g.add("more/wait", frames=-1).to(error=g.log("first").to(catch))
    g.add("SceneReadyEvent").to(out=[faulty, catch, wait.to(g.log(wait["signals"]))])
    g.contexts.append({})
    player = tick(fg.Player(fg.load(editor_graphs.save(tmp_path / "g.json", g))))
    assert logged(player) == ["first", "{'message': 'Too few', 'frames': -1}", "None", "1"] * 2
    assert player.unhandled == []


def test_an_unhandled_failure_and_mutable_memory_are_reported():
    b = fg.Builder()
    on_start(b, b.sequence(b.node("more/wait", frames=-1), b.node("more/hoard")))
    first, second, _ = play(b).unhandled
    assert first.code == "unhandled-err" and "failed: Too few" in first.message
    assert second.code == "operation-failed" and "has to be immutable" in second.message


def waiting():
    b = listening()
    wait = b.node("more/wait", frames=2)
    wait.to(done=b.log("done {n}", n=wait["signals"]))
    for name in ("in", "hurry", "cancel"):
        on_event(b, name, wait[name])
    catch = b.node("more/catch")
    on_event(b, "fail", b.node("more/wait", frames=-1).to(err=catch.to(b.log("caught"))))
    return b


def test_parallel_tasks_take_signals_and_have_a_limit():
    def lines(*names):
        for name in names:
            player.send(name)
        return [each for each in logged(tick(player)) if each.startswith("done")]

    player = play(waiting())
    assert lines("in", "in", "hurry") == ["done 4"] * 2
    assert lines("in", "cancel") == lines() == lines("in") == [] and lines() == ["done 7"]
    assert len(lines(*["in"] * 101, "hurry")) == 100 and "100 tasks" in player.unhandled[0].message


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["in", "hurry", "cancel", "fail", "", ""]), max_size=12))
def test_snapshots_and_stepping_back_restore_all_state(actions):
    debugger, snapshots = fg.Debugger(waiting().asset()), []
    for action in actions:
        snapshots.append(debugger.snapshot())
        debugger.send(action) if action else debugger.tick()
    end = tick(debugger).snapshot().state
    for snapshot in snapshots:
        player = fg.Player(debugger.asset, journal=debugger.journal)
        player.restore(snapshot)
        player.replay(debugger.frame)
        assert player.state.slots == end.slots
        assert player.state.table("custom operations") == end.table("custom operations")
    for _ in range(len(actions)):
        debugger.step_back()
    debugger.resume()
    debugger.replay(end.frame - 1)
    assert json.dumps(debugger.state.slots) == json.dumps(end.slots)


@pytest.mark.parametrize(
    ("define", "said"),
    [
        (lambda: fg.event_operation("more/x", on="midi"), "listens to some of"),
        (lambda: fg.event_operation("more/x", flows=()), "needs a flow"),
        (lambda: fg.flow_operation("more/x", signals="reset"), "a list of names"),
        (lambda: fg.flow_operation("more/x", signals=["in"]), "have to differ"),
        (lambda: fg.async_operation("more/x", signals=["pause"]), "on_signal"),
        (lambda: fg.flow_operation("more/x", config={"event": 1}), "is taken"),
        (lambda: fg.flow_operation("more/x", config={"size": [1]}), "as its default"),
        (lambda: fg.flow_operation("more/x", defaults={"a": 1}), "no such socket"),
        (lambda: fg.flow_operation("more/x", {"a": "int"}, defaults={"a": "1"}), "does not fit"),
    ],
)
def test_a_definition_that_does_not_fit_says_why(define, said):
    with pytest.raises(ValueError, match=said):
        define()

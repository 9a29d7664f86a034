"""All the graphs of a glTF file, running together."""

import json

import flowgraph_core as fg
import pytest
from flowgraph_core.cli import main
from flowgraph_core.scenario import write_scenario
from hypothesis import given, settings
from hypothesis import strategies as st
from support.graphs import load_any, logged, on_event, on_start, tick
from support.several_graphs import ping_pong, with_graphs

GRAPHS = "/extensions/KHR_interactivity/graphs"


def together(root, kind=fg.Player):
    return kind(load_any(root), graph=fg.ALL_GRAPHS)


def test_graphs_share_events_only_if_asked_to():
    assert tick(fg.Player(load_any(ping_pong())), 3).get("/nodes/0/translation") == (0, 0, 0)
    player = tick(together(ping_pong()), 2)
    assert player.get("/nodes/0/translation") == (2, 0, 0)
    assert (player.variables["n"], player.variables["n@Graph 1"]) == (1, 5)
    assert json.loads(write_scenario(player))["graph"] == "all"


def test_a_rejected_graph_stays_out_and_a_single_one_plays():
    root = ping_pong()
    graphs = root["extensions"]["KHR_interactivity"]["graphs"]
    graphs.insert(0, {"nodes": [{"declaration": 9}]})
    assert tick(together(root), 2).variables["n"] == 1
    del graphs[0], graphs[1]
    assert len(tick(together(root)).outbox.drain()) == 1


def test_a_stop_reaches_later_graphs_only_for_a_shared_event():
    a, b = fg.Builder(), fg.Builder()
    for handler in (a.node("event/onStart"), a.node("event/receive", {"event": a.event("go")})):
        handler.to(a.node("event/stopPropagation", event=handler["event"], stopImmediate=True))
    on_start(b, b.log("started"))
    on_event(b, "go", b.log("heard"))
    player = together(with_graphs(a, b))
    player.send("go")
    assert logged(tick(player)) == ["started"]
    sources = {player.graph.locate(i) for i in range(len(player.graph.nodes))}
    assert sources == {f"{GRAPHS}/{g}/nodes/{n}" for g in range(2) for n in range(4)}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.tuples(*[st.sampled_from(["a", "b", "_c"])] * 2), max_size=3),
        min_size=2,
        max_size=4,
    )
)
def test_each_receiver_hears_each_event_of_its_id_in_the_next_frame(plans):
    builders = [fg.Builder() for _ in plans]
    for index, (b, plan) in enumerate(zip(builders, plans, strict=True)):
        events = {id_: b.event(id_, sender=0) for id_ in ("a", "b", "_c")}
        on_start(b, *(b.node("event/send", {"event": events[s]}, sender=index) for s, _ in plan))
        for _, id_ in plan:
            heard = b.node("event/receive", {"event": events[id_]})
            heard.to(b.log(f"{index} {id_} {{x}}", x=heard["sender"]))
    assert logged(tick(together(with_graphs(*builders)))) == [
        f"{receiver} {sent} {sender}"
        for sender, sends in enumerate(plans)
        for sent, _ in sends
        for receiver, hears in enumerate(plans)
        for _, id_ in hears
        if id_ == sent and (receiver == sender or sent != "_c")
    ]


def test_the_debugger_names_the_graph_and_steps_back_across_them():
    debugger = together(ping_pong(), fg.Debugger)
    debugger.break_on(fg.OnChange("n"))
    assert tick(debugger, 2).pause
    written = debugger.last_write("/nodes/0/translation").text
    assert "node 2 (Set Pointer" in written and "of Graph 1" in written
    for _ in range(5):
        debugger.step_back()
    assert debugger.get("/nodes/0/translation") == (0, 0, 0)


@pytest.fixture
def check(tmp_path, capsys):
    def run(root, *options):
        (path := tmp_path / "a.gltf").write_text(json.dumps(root))
        main(["check", str(path), "--no-config", "--format=json", *options])
        report = json.loads(capsys.readouterr().out)
        return report["files"][0] if isinstance(report, dict) else report[0]

    return run


def test_run_check_and_scenarios_take_all(tmp_path, check, capsys):
    scenario = {"version": 1, "expect": [{"time": 0.1, "variable": "n@Graph 1", "equals": 5}]}
    (path := tmp_path / "a.scenario.json").write_text(json.dumps(scenario))
    result = check(ping_pong(), "--all-graphs")
    assert [each["passed"] for each in result["tests"]] == [True]
    assert [(e["graph"], e["never_ran"]) for e in result["exercised"]] == [("all", [])]
    run = ["run", str(tmp_path / "a.gltf"), "--scenario", str(path)]
    assert main([*run, "--graph", "all"]) == 0 and main(run) == 1
    path.write_text(json.dumps(scenario | {"graph": "all"}))
    assert main(run) == 0
    capsys.readouterr()
    assert [each["passed"] for each in check(ping_pong())["tests"]] == [True]
    path.write_text(json.dumps(scenario | {"graph": -1}))
    assert main(run) == 1 and 'from 0, or "all"' in capsys.readouterr().err


def test_check_locates_findings_in_the_files_own_graphs(check):
    a, b = fg.Builder(), fg.Builder()
    on_start(
        a,
        a.node("event/send", {"event": a.event("go", x=1.0)}, x=1.0),
        a.set(a.variable("v", 0), 1),
    )
    unset = b.variable("unset", fg.Typed("float"))
    on_start(b, b.node("flow/setDelay", duration=b.get(unset)))
    found = {e["code"]: e for e in check(with_graphs(a, b), "--all-graphs")["diagnostics"]}
    assert found["nan-variable"]["location"] == f"{GRAPHS}/1/variables/0"
    assert found["unhandled-err"]["location"] == f"{GRAPHS}/1/nodes/{len(b.nodes) - 1}"
    assert found["unhandled-err"]["scenario"]["graph"] == "all"
    b.event("go", x=True)
    assert "graph-conflict" in [
        e["code"] for e in check(with_graphs(a, b), "--all-graphs")["diagnostics"]
    ]
    with pytest.raises(fg.FlowgraphError, match="float in one graph and bool in another"):
        together(with_graphs(a, b))

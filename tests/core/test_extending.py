"""Other add-ons' operations, the builder, and the verbose log."""

import json

import flowgraph_core as fg
import pytest
from flowgraph_core.cli import main
from support import editor_graphs
from support.graphs import graph_of, load, logged, on_start, play, tick


@pytest.fixture(autouse=True)
def acme():
    fg.data_operation("acme/split", {"a": "float"}, {"whole": "int", "rest": "float"})(
        lambda a: divmod(a, 1)
    )

    @fg.flow_operation(
        "acme/lift", {"by": "float"}, {"calls": "int"}, ("out", "again"), ["/nodes/*/translation"]
    )
    def lift(running, by):
        x, y, z = running.get("/nodes/0/translation")
        running.set("/nodes/0/translation", (x, y + 1 / by, z))
        running.memory = (running.memory or 0) + 1
        running.output("calls", running.memory)
        running.effect(print, by)
        return "again" if running.memory > 1 else None

    fg.async_operation("acme/wait", {"frames": "int"})(
        lambda running, frames: running.elapsed * 60 > frames - 0.5
    )
    yield
    fg.unregister_operations("acme")


def lifting(by=2.0):
    b = fg.Builder(nodes=[{}])
    lift = b.node("acme/lift", by=b.node("acme/split", a=by + 0.25)["rest"] if by else 0.0)
    lift.to(out=b.log("first"), again=b.log("call {n}", n=lift["calls"]))
    b.node("event/onTick").to(lift)
    return b


def test_operations_load_from_gltf_declarations():
    b = lifting()
    assert {"op": "acme/split", "extension": "acme"}.items() <= graph_of(b.json())["declarations"][
        0
    ].items()
    player = play(b, 1)
    assert player.asset.diagnostics == [] and player.get("/nodes/0/translation") == (0, 8, 0)
    assert logged(player) == ["first", "call 2"]


def test_operations_load_from_babylon_class_names(tmp_path):
    g = editor_graphs.Graph(who=editor_graphs.mesh("box"))
    lift = g.add("acme/lift", by=g.add("acme/split", a=editor_graphs.integer(4))["whole"])
    g.on("SceneReady", g.add("acme/wait", frames=3).to(done=lift.to(g.log(lift["calls"]))))
    path = editor_graphs.save(tmp_path / "g.json", g)
    player = tick(fg.Player(fg.load(path)), 2)
    assert logged(player) == [] and logged(tick(player)) == ["1"]
    assert player.get("/nodes/0/translation") == (0, 0.25, 0)
    fg.unregister_operations("acme")
    assert [each.code for each in fg.load(path).errors] == ["unsupported-block"] * 3


def test_a_fault_takes_err_even_beside_a_flow_named_error():
    fg.flow_operation("acme/fail", flows=("ok", "error"))(lambda _: 1 / 0)
    b = fg.Builder()
    on_start(b, b.node("acme/fail").to(error=b.log("own"), err=b.log("err")))
    assert logged(play(b)) == ["err"]


def test_a_replay_restores_memory_and_repeats_no_effect():
    player = play(lifting())
    snapshot = player.snapshot()
    calls = [each for each in tick(player, 3).outbox.drain() if isinstance(each, fg.Call)]
    assert [each.arguments for each in calls] == [(0.25,)] * 4
    end = player.state.copy()
    player.restore(snapshot)
    player.replay(3)
    assert player.state == end or repr(player.state) == repr(end)
    assert player.outbox.drain() == []


def test_a_task_can_be_cancelled_and_is_listed():
    b = fg.Builder()
    wait = b.node("acme/wait", frames=5).to(done=b.log("done"))
    for name, target in (("go", wait), ("halt", wait["cancel"])):
        b.node("event/receive", {"event": b.event(name)}).to(out=target)
    player = fg.Debugger(b.asset())
    player.send("go")
    assert [each.kind for each in tick(player, 3).pending()] == ["task"]
    player.send("halt")
    assert logged(tick(player, 9)) == []
    player.send("go")
    assert logged(tick(player, 5)) == ["done"]


def test_an_exception_is_reported_once_and_the_run_goes_on():
    player = play(lifting(by=0), 5)
    assert [each.code for each in player.unhandled] == ["operation-failed", "unhandled-err"]
    assert "ZeroDivisionError" in player.unhandled[0].message and not player.stopped


def test_without_its_operation_a_node_does_nothing():
    source, asset = lifting().json(), lifting().asset()
    fg.unregister_operations("acme")
    assert {each.code for each in load(source).diagnostics} == {"unsupported-operation"}
    assert logged(play(source, 2)) == []
    with pytest.raises(fg.FlowgraphError, match="registered no longer"):
        fg.Player(asset)


@pytest.mark.parametrize(
    ("name", "type_"),
    [("math/mine", "float"), ("plain", "float"), ("acme/split", "float"), ("acme/x", "text")],
)
def test_a_definition_that_does_not_fit_is_refused(name, type_):
    with pytest.raises(ValueError, match=r"taken|module/name|already|types"):
        fg.data_operation(name, {}, {"value": type_})(lambda: 1.0)


def test_the_builder_gives_the_data_that_the_reader_gives(tmp_path):
    b = lifting()
    assert b.asset().graphs == fg.load(b.save(tmp_path / "a.glb")).graphs
    b.node("math/add", a=1.0, b=True)
    assert [each.code for each in b.asset().errors] == ["input-type"]


def test_babylons_flow_log_writes_any_value():
    b = fg.Builder()
    on_start(b, b.node("flow/log", message=(1.0, 2.0)), b.node("flow/log", message=True))
    assert logged(play(b)) == ["(1, 2)", "true"]


def test_the_verbose_log_has_every_action_and_value_by_context(tmp_path):
    g = editor_graphs.Graph(n=1)
    g.on("SceneReady", g.set("n", g.add("Multiply", a=g.get("n"), b=3)))
    g.contexts.append({"name": "other", "_userVariables": {"n": 5}})
    path, log = editor_graphs.save(tmp_path / "g.json", g), fg.VerboseLog()
    fg.Player(fg.load(path), trace=log).start()
    ready, write = log.of("other")
    assert (ready.node, ready.socket, write.node, write.inputs) == (3, "", 2, {"value": 15})
    assert write.values == {0: {"value": 5}, 1: {"value": 15, "isValid": True}}
    assert [each.wrote for each in log.actions] == [{}, {"n": 3}, {}, {"n@other": 15}]
    for more in ([], ["--verbose"]):
        assert main(["run", str(path), "--trace", str(tmp_path / "t"), *more]) == 0
        lines = list(map(json.loads, (tmp_path / "t").read_text().splitlines()))
        assert [(x["node"], x["context"], x["step"]) for x in lines] == [
            (x.node, x.context, x.step) for x in log.actions
        ]
    assert lines[-1]["wrote"] == {"n@other": 15}

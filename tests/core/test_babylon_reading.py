"""What a Babylon.js file keeps of a fault: refused graphs, data cycles; snippets and logging."""

import json

import flowgraph_core as fg
import pytest
from flowgraph_core.cli import main
from hypothesis import given, settings
from hypothesis import strategies as st
from support.editor_graphs import Graph, coordinator, save
from support.graphs import load_any, logged, tick


def embedded(*graphs, **more):
    extensions = {"BABYLON_flow_graph": {"flowGraph": coordinator(*graphs, **more)}}
    return load_any({"asset": {"version": "2.0"}, "extensions": extensions})


def greeter(name):
    g = Graph(name)
    g.on("SceneReady", g.log(name))
    return g


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda g: g.add("CodeExecution"), "unsupported-block"),
        (lambda g: g.add("nobody/knows"), "unsupported-block"),
        (lambda g: g.add("Add", nope=1), "bad-block"),
        (lambda g: g.add("GetVariable", {"variable": 1}), "bad-block"),
        (lambda g: g.add("SendCustomEvent", {"eventId": 1}), "bad-block"),
        (lambda g: g.add("Abs", a=Graph("elsewhere").get("x")), "bad-block"),
        (lambda g: g.contexts.append({"_userVariables": 1}), "bad-block"),
    ],
)
def test_a_faulty_block_stops_only_its_own_graph(damage, code):
    graphs = list(map(greeter, "abc"))
    damage(graphs[1])
    asset = embedded(*graphs)
    (fault,) = asset.errors
    assert fault.code == code and "/_flowGraphs/1/" in fault.location
    assert fault.message.endswith('So "b" does not run.')
    assert logged(tick(fg.Player(asset))) == ["a", "c"]
    last = asset.graph().source_of(3)
    assert (last.number, last.context) == (sum(len(g.blocks) for g in graphs) - 1, "c")
    assert embedded(graphs[1]).graphs == [None]


def adders(sources):
    """Blocks that add two others, or else 1 and 10. Each sum is logged."""
    g = Graph()
    blocks = [g.add("Add", a=1, b=10) for _ in sources]
    for block, pair in zip(blocks, sources, strict=True):
        for socket, source in zip("ab", pair, strict=True):
            if source is not None:
                output = blocks[source % len(blocks)].point("dataOutputs", "value")
                block.point("dataInputs", socket)["connectedPointIds"].append(output["uniqueId"])
    return g, blocks


INDEX = st.none() | st.integers(0, 5)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(INDEX, INDEX), min_size=1, max_size=6), st.sets(st.integers(0, 5)))
def test_an_input_in_a_data_cycle_gives_its_default(sources, chosen):
    def pulled(index, resolving):
        linked = [None if each is None else each % len(sources) for each in sources[index]]
        return sum(
            usual if each is None or each in resolving else pulled(each, {*resolving, each})
            for each, usual in zip(linked, (1, 10), strict=True)
        )

    g, blocks = adders(sources)
    g.contexts.append({})
    read = sorted(each for each in chosen if each < len(blocks))
    g.on("SceneReady", *(g.log(blocks[each]) for each in read))
    assert logged(tick(fg.Debugger(embedded(g)))) == [str(pulled(i, {i})) for i in read] * 2


def test_a_cycle_is_reported_and_too_dense_a_one_is_refused():
    (found,) = embedded(adders([(1, None), (0, None)])[0]).diagnostics
    assert (found.code, found.severity) == ("data-cycle", "warning") and '"a"' in found.message
    assert not embedded(adders([(i + 1, None) for i in range(2000)])[0]).errors
    (fault,) = embedded(adders([(i + 1, i + 2) for i in range(60)])[0], greeter("b")).errors
    assert "more than 10,000 ways" in fault.message


def test_a_scene_snippet_is_mentioned():
    (found,) = embedded(greeter("a"), sceneSnippetId="#ABC123#4").diagnostics
    assert (found.code, found.severity) == (
        "scene-snippet",
        "info",
    ) and "#ABC123#4" in found.message
    assert embedded(greeter("a"), sceneSnippetId="").diagnostics == []


def counter():
    g = Graph(n=0)
    g.on("SceneTick", g.set("n", g.add("Add", a=g.get("n"), b=1)))
    g.contexts.append({"name": "loud", "_userVariables": {"n": 5}, "enableLogging": True})
    return g


def test_a_context_turns_its_own_verbose_log_on():
    asset, traced = embedded(counter()), []
    player = tick(fg.Player(asset, trace=traced.append), 2)
    assert [each.wrote for each in player.verbose_log.actions] == [
        *({}, {"n@loud": 6}, {}, {"n@loud": 7})
    ]
    assert len(traced) == 8 and len(tick(fg.Player(asset, verbose=True)).verbose_log.drain()) == 4
    quiet = tick(fg.Player(asset, verbose=False), 2)
    assert quiet.verbose_log is None and quiet.state == player.state


def test_going_back_logs_nothing_twice_but_a_new_future_is_logged():
    debugger = fg.Debugger.take_over(tick(fg.Player(embedded(counter()))))
    log = debugger.verbose_log
    debugger.break_on(fg.OnChange("n@loud"))
    assert log.drain() == [] and tick(debugger).pause
    assert [each.wrote for each in log.drain()] == [{}, {"n@loud": 7}]
    debugger.break_on()
    debugger.step_back()
    assert log.drain() == [] and debugger.graph.nodes[debugger.pause.node].is_handler
    debugger.change("n@loud", 20)
    debugger.resume()
    assert [each.wrote for each in log.drain()] == [{}, {"n@loud": 21}]


def test_run_prints_the_verbose_log(tmp_path, capsys):
    def run(*options):
        assert main(["run", str(save(tmp_path / "g", counter())), "--seconds=0.02", *options]) == 0
        return capsys.readouterr().out

    line = "node 2 (babylon/SetVariable) of loud; given value = 6; node 0 gave value = 5;"
    assert line in run() and "wrote n = 1" not in run()
    assert "wrote n = 1" in run("--verbose") and "wrote" not in run("--no-verbose")
    last = json.loads(run("--format=json"))["log"][-1]
    assert (last["kind"], last["context"], last["wrote"]) == ("action", "loud", {"n@loud": 6})

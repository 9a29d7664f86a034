"""`flowgraph run` and `flowgraph inspect`, and scenario files."""

import json
import subprocess
import sys

import jsonschema
import pytest
from blenders import PROJECT
from flowgraph_core import Builder
from flowgraph_core.cli import main
from make_example import EXAMPLE
from support.graphs import on_start

SOLUTION = EXAMPLE.with_name("all_lit.scenario.json")
SCHEMA = jsonschema.Draft202012Validator(
    json.loads((PROJECT / "docs/scenario.schema.json").read_text())
)


@pytest.fixture
def flowgraph(capsys):
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def scenario(tmp_path):
    def write(**content):
        (tmp_path / "s.json").write_text(json.dumps({"version": 1, **content}))
        return tmp_path / "s.json"

    return write


def test_run_prints_the_log_and_the_final_state():
    command = [sys.executable, "-m", "flowgraph_core", "run", EXAMPLE, "--scenario", SOLUTION]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    for line in (
        "All lit in 3 moves!",
        "sent solved(moves = 3)",
        "[0] moves = 3",
        "visible = true",
    ):
        assert line in done.stdout
    SCHEMA.validate(json.loads(SOLUTION.read_text()))


def test_inspect(flowgraph):
    status, out, _ = flowgraph("inspect", EXAMPLE)
    assert status == 0
    for line in (
        "Graph [0] (default)",
        "[0] moves: int = 0",
        "solved(moves: int)",
        "[2] Tile A1",
        "/nodes/1/scale",
    ):
        assert line in out


def test_the_trace_has_a_line_for_each_activation(flowgraph, tmp_path):
    b = Builder()
    handler = b.node("event/onTick").to(line := b.log("{x}", x=b.math("random")))
    path = b.save(tmp_path / "a.glb")
    _, first, _ = flowgraph("run", path, "--seconds", 0.05, "--trace", tmp_path / "t", "--seed", 1)
    lines = map(json.loads, (tmp_path / "t").read_text().splitlines())
    expected = [(frame, node.index) for frame in range(4) for node in (handler, line)]
    assert [(each["frame"], each["node"]) for each in lines] == expected
    assert flowgraph("run", path, "--seconds", 0.05, "--seed", 1)[1] == first
    assert flowgraph("run", path, "--seconds", 0.05, "--seed", 2)[1] != first


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["run"],
        ["play", EXAMPLE],
        ["run", EXAMPLE, "--seconds", "nan"],
        ["run", EXAMPLE, "--trace", EXAMPLE],
    ],
)
def test_wrong_usage_exits_with_2(flowgraph, arguments):
    assert flowgraph(*arguments)[:2] == (2, "")


def test_faults_exit_with_1(flowgraph, tmp_path):
    endless, old = Builder(), Builder()
    on_start(endless, endless.node("flow/while", condition=True))
    old.math("pi")
    assert flowgraph("run", old.save(tmp_path / "old.glb"))[0] == 0
    for arguments, words in [
        ([endless.save(tmp_path / "endless.glb")], "work-limit"),
        ([tmp_path / "old.glb", "--strict"], "unknown-operation"),
        ([tmp_path / "old.glb", "--graph", 1], "no graph 1"),
        ([tmp_path / "missing.glb"], "cannot be read"),
        ([Builder().save(tmp_path / "plain.glb")], "no behaviour graph"),
    ]:
        status, _, errors = flowgraph("run", *arguments)
        assert status == 1 and words in errors


def test_text_from_an_asset_cannot_steer_the_terminal(flowgraph, tmp_path):
    b, hostile = Builder(), "\x1b[2J\r\n\u202e\ud800\x9b"
    b.variable(hostile, 0), b.event(hostile)
    on_start(
        b, b.log(hostile), b.node("flow/for", {"initialIndex": hostile}, startIndex=0, endIndex=0)
    )
    for command in ("run", "inspect"):
        _, out, errors = flowgraph(command, b.save(tmp_path / "a.glb"))
        assert "\\x1b[2J\\r\\n" in out and errors
        assert (out + errors).replace("\n", "").isprintable()


def test_every_kind_of_input_and_expectation(flowgraph, scenario):
    camera = "/extensions/KHR_interactivity/activeCamera"
    path = scenario(
        seed=3,
        step=0.1,
        setup=[{"variable": "moves", "value": 10}, {"camera": {"position": [1, 2, "Infinity"]}}],
        inputs=[
            {"time": 1, "select": 2.0, "point": [0, 0, 0], "controller": 1},
            {"time": 0, "hover": "Tile A1"},
            {"time": 1, "hover": None},
            {"time": 1, "send": "solved", "values": {"moves": 1}},
            {"time": 1, "pointer": "/nodes/0/scale", "value": [2, 2, 2]},
        ],
        expect=[
            {"time": 1, "variable": 0, "equals": 10},
            {"time": 1.1, "variable": 0, "equals": 11},
            {"time": 1, "pointer": "/nodes/2/scale", "equals": [1, 1.79, 1], "tolerance": 0.02},
            {"time": 0, "pointer": f"{camera}/position", "equals": [1, 2, "Infinity"]},
            {"time": 0, "pointer": f"{camera}/orthographic/xmag", "equals": "NaN"},
        ],
    )
    SCHEMA.validate(json.loads(path.read_text()))
    assert flowgraph("run", EXAMPLE, "--scenario", path)[::2] == (0, "")


@pytest.mark.parametrize(
    ("content", "fits_schema", "words"),
    [
        ({"version": 2}, False, "/version"),
        ({"step": 0}, False, "/step"),
        ({"input": []}, False, '"input" is not one of'),
        ({"inputs": [{"select": 2}]}, False, "/inputs/0/time"),
        ({"inputs": [{"time": 0, "select": 2, "hover": 2}]}, False, "exactly one"),
        ({"inputs": [{"time": 0, "variable": 0}]}, False, 'needs "value"'),
        (
            {"inputs": [{"time": 0, "select": "Tile Z9"}]},
            True,
            "/inputs/0: In the scenario, no node is named",
        ),
        ({"inputs": [{"time": 0, "select": 2, "point": {"a": 1}}]}, False, "/inputs/0"),
        ({"expect": [{"time": 0, "variable": "moves", "equals": 1}]}, True, "is 0, not 1"),
        ({"expect": [{"time": 0, "variable": "moves", "equals": False}]}, True, "is 0, not false"),
        ({"expect": [{"time": 0, "pointer": "/x", "equals": 1}]}, True, "no property"),
        ({"expect": [{"time": 1, "event": "solved"}]}, True, "no such event"),
        ({"seconds": 1, "expect": [{"time": 2, "event": "solved"}]}, True, "ended before"),
    ],
)
def test_a_bad_scenario_says_where(flowgraph, scenario, content, fits_schema, words):
    status, _, errors = flowgraph("run", EXAMPLE, "--scenario", scenario(**content))
    assert status == 1 and words in errors
    assert SCHEMA.is_valid({"version": 1, **content}) == fits_schema


@pytest.mark.parametrize("command", ["run", "check", "upgrade", "inspect"])
def test_each_commands_help_has_its_own_examples(command, capsys):
    assert main([command, "--help"]) == 0
    examples = capsys.readouterr().out.partition("examples:\n")[2].splitlines()
    assert examples and all(line.startswith(f"  flowgraph {command} ") for line in examples)


def test_help_imports_no_part_of_the_runtime():
    script = (
        "import sys; from flowgraph_core.cli import main; main(['--help']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "flowgraph_core.cli" in loaded
    assert not {"flowgraph_core.asset", "flowgraph_core.runtime"} & set(loaded)


@pytest.mark.parametrize("command", ["check", "upgrade", "page"])
def test_a_name_that_is_too_long_is_an_error_and_no_traceback(command, capsys, tmp_path):
    assert main([command, "a" * 5000 + ".json", "-o", str(tmp_path / "out")]) == 1
    assert "unreadable" in capsys.readouterr().err

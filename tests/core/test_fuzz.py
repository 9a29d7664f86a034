"""A short run of scripts/fuzz.py, and what longer ones have found."""

import json

import flowgraph_core as fg
import fuzz
import pytest
from flowgraph_core.check import lint
from flowgraph_core.check.settings import PathPatterns
from fuzzing import readers
from make_example import EXAMPLE
from support.editor_graphs import Graph, coordinator
from support.graphs import load, logged, on_start


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_the_first_cases(target, tmp_path):
    is_reader = fuzz.TARGETS[target].__module__ == readers.__name__
    for number in range(60 if is_reader else 12):
        fuzz.run_case(target, number, tmp_path)


@pytest.mark.parametrize(
    ("text", "words"),
    [("'\ud800'", "is no condition"), ("[" * 199 + "1 1", "nested|is no condition")],
    ids=["half a character", "brackets"],
)
def test_a_condition_that_python_cannot_parse(text, words):
    with pytest.raises(ValueError, match=words):
        fg.Debugger(fg.load(EXAMPLE)).break_on(fg.AtNode(0, text))


@pytest.mark.parametrize("odd", [{"id": []}, {"name": {}}])
def test_a_babylon_object_with_a_name_that_is_no_text_is_a_plain_object(odd, tmp_path):
    g = Graph()
    g.on(
        "SceneReady",
        g.log(g.read({"id": "a", "name": "a", "className": "Mesh"} | odd, "className")),
    )
    (tmp_path / "a").write_text(json.dumps(coordinator(g)))
    player = fg.Player(fg.load(tmp_path / "a"))
    player.start()
    assert logged(player) == ["Mesh"]


def test_a_long_pointer_is_refused():
    b = fg.Builder()
    b.pointer("get", "/nodes/0" * 200, "float")
    assert "at most 1,000 characters" in load(b).errors[0].message


def test_lint_stops_searching_for_indices_that_would_work(monkeypatch):
    monkeypatch.setattr(lint, "MOST_SEARCHED", 15_000)
    b = fg.Builder(nodes=[{}])
    index = b.get(b.variable("n", 0))
    pointers = ["/nodes/[n]/a", "/nodes/[n]/b", "/nodes/0/c"]
    on_start(b, *(b.pointer("set", each, "float", n=index, value=1.0) for each in pointers))
    asset = load(b)
    found = [each.message.split('"')[1] for each in lint.lint(asset.graph(), asset.scene)]
    assert found == ["/nodes/*/a", "/nodes/0/c"]


def test_a_pattern_with_many_wildcards_is_matched_without_backtracking(tmp_path):
    patterns = PathPatterns(tmp_path, ["**a*a" * 20 + "b"])
    assert not patterns.match(str(tmp_path / ("a" * 60)))
    assert patterns.match(str(tmp_path / ("a" * 60 + "b")))

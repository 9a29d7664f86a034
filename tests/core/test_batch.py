"""`flowgraph check` on many files, and its reports."""

import json
import os
import shutil
import sys
from html.parser import HTMLParser

import junitparser
import pytest
from flowgraph_core.check import workers
from flowgraph_core.check.files import find_files
from flowgraph_core.cli import main
from make_example import EXAMPLE
from sarif_pydantic import Sarif
from support import scenes
from support.graphs import on_start

HOSTILE = "<script>alert(1)</script>]]>&\"'\x1b[2J\n[x](http://x){0}\u202e\ud800"


@pytest.fixture
def folder(tmp_path):
    """One file that is fine, one with a warning, one that is damaged, and one that is no asset."""
    (tmp_path / "in/deeper").mkdir(parents=True)
    shutil.copy(EXAMPLE, tmp_path / "in/a fine é.GLB")
    b = scenes.named(HOSTILE)
    b.variable("TestResult_HasPassed_" + HOSTILE, True)
    on_start(b, b.pointer("set", "/nodes/0/scale", "float", value=1.0))
    b.save(tmp_path / "in/deeper/<b>warned.glb")
    (tmp_path / "in/z.gltf").write_text("{")
    (tmp_path / "in/notes.txt").touch()
    return tmp_path / "in"


@pytest.fixture
def check(capsys):
    return lambda *arguments: (main(["check", *map(str, arguments)]), *capsys.readouterr())


def summary(output):
    return [[each["code"] for each in file["diagnostics"]] for file in json.loads(output)["files"]]


def test_json_and_progress(check, folder):
    status, output, progress = check(folder, folder / "z.gltf", "--format", "json")
    assert (status, summary(output)) == (1, [[], ["pointer-type", "unhandled-err"], ["not-json"]])
    found = json.loads(output)["files"][1]["diagnostics"][0]
    assert {"code", "severity", "message", "location", "advice"} <= found.keys()
    assert found["objects"] == [{"pointer": "/nodes/0", "name": HOSTILE.replace("\ud800", "?")}]
    assert progress.endswith("Checked 3 of 3\n")


def test_ignoring_and_promoting(check, folder):
    assert check(folder / "deeper")[0] == 0
    assert check(folder / "deeper", "--promote", "pointer-*")[0] == 1
    status, output, _ = check(folder, "--ignore", "not-json,unhandled-err", "--format=json")
    assert (status, summary(output)) == (0, [[], ["pointer-type"], []])
    assert summary(check(folder / "deeper", "--no-exercise", "--format=json")[1]) == [
        ["pointer-type"]
    ]


@pytest.mark.parametrize("parts", [1, 2, 5])
def test_shards_cover_each_file_once(check, folder, parts):
    outputs = (
        check(folder, "--format=json", "--no-exercise", f"--shard={i + 1}/{parts}")[1]
        for i in range(parts)
    )
    paths = [file["path"] for output in outputs for file in json.loads(output)["files"]]
    assert sorted(paths) == sorted(find_files([str(folder)])) and len(paths) == 3


@pytest.mark.parametrize(
    "arguments", ["--shard=0/2", "--shard=3/2", "--ignore=typo", "--jobs=0", "--output=a.glb"]
)
def test_wrong_usage(check, folder, arguments):
    assert check(folder, arguments)[:2] == (2, "")


def test_what_cannot_be_checked_is_an_error(check, tmp_path):
    assert check(tmp_path)[0] == 2
    (tmp_path / "a.blend").touch()
    status, output, _ = check(tmp_path, tmp_path / "missing.glb", "--format=json")
    assert (status, summary(output)) == (1, [["needs-blender"], ["unreadable"]])


def test_scenarios_are_written_on_request(check, folder, tmp_path, capsys):
    check(folder, "--scenarios", tmp_path / "out")
    (scenario,) = (tmp_path / "out").iterdir()
    main(["run", str(folder / "deeper/<b>warned.glb"), "--scenario", str(scenario)])
    assert "unhandled-err" in capsys.readouterr().err


def test_text(check, folder):
    output = check(folder)[1]
    assert output.replace("\n", "").isprintable() and "\\x1b[2J\\n" in output
    assert output.endswith("3 files: 1 with errors, 1 with warnings only, 1 fine.\n")


def test_junit(check, folder, tmp_path):
    assert check(folder, "--format=junit", "-o", tmp_path / "r.xml")[:2] == (1, "")
    suites = list(junitparser.JUnitXml.fromfile(str(tmp_path / "r.xml")))
    assert [[case.is_passed for case in suite] for suite in suites] == [
        [True],
        [True, True],
        [False],
    ]
    assert [(suite.tests, suite.failures) for suite in suites] == [(1, 0), (2, 0), (1, 1)]
    assert "<script>alert(1)</script>]]>" in next(iter(suites[1])).system_out


def test_sarif(check, folder):
    (run,) = Sarif.model_validate_json(check(folder, "--format=sarif")[1]).runs
    assert [each.level.value for each in run.results] == ["warning", "warning", "error"]
    assert {each.rule_id for each in run.results} <= {rule.id for rule in run.tool.driver.rules}
    assert "\\[x\\](http://x){{0}}" in run.results[0].message.text
    assert (
        run.results[0]
        .locations[0]
        .physical_location.artifact_location.uri.endswith("%3Cb%3Ewarned.glb")
    )


def test_html(check, folder):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        texts.append,
    )
    parser.feed(check(folder, "--format=html")[1])
    assert not any(
        tag == "script" or {"src", "href"} & attributes.keys() for tag, attributes in tags
    )
    assert "Concerns: <script>alert(1)</script>" in "".join(texts) and "<b>warned.glb" in "".join(
        texts
    )


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_file_that_hangs_costs_only_its_own_result(check, tmp_path):
    os.mkfifo(tmp_path / "a.glb")
    shutil.copy(EXAMPLE, tmp_path / "b.glb")
    output = check(tmp_path, "--jobs=1", "--timeout=3", "--no-exercise", "--format=json")[1]
    assert summary(output) == [["timeout"], []]


WORKER = """
import os, sys
from flowgraph_core.check import workers, results
def check(path):
    return os.abort() if path == "fatal" else results.result(f"{path} {os.getpid()}")
workers.serve(sys.argv[1], check)
"""


def test_a_crash_costs_only_its_own_result_and_workers_are_shared_and_renewed(monkeypatch):
    monkeypatch.setattr(workers, "FILES_A_WORKER", 5)
    files = ["fatal" if index in (0, 7) else str(index) for index in range(30)]
    results = list(workers.check_all(files, [sys.executable, "-c", WORKER], jobs=2, timeout=60))
    assert [each["path"].split()[0] for each in results] == files
    assert [i for i, each in enumerate(results) if each["diagnostics"]] == [0, 7]
    assert results[7]["diagnostics"][0]["code"] == "crash"
    assert 6 <= len({each["path"].split()[-1] for each in results}) < 15

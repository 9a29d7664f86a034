"""`check` never passes an asset that has lost its graph, or whose tests fail or are not run."""

import json
import shutil

import junitparser
import pytest
from flowgraph_core.check.reports import REPORTS
from flowgraph_core.cli import main
from hypothesis import given, settings
from hypothesis import strategies as st
from make_example import EXAMPLE
from support import scenes
from support.graphs import on_start

PASSING = {"version": 1, "expect": [{"time": 0, "variable": "moves", "equals": 0}]}
FAILING = {"version": 1, "expect": [{"time": 0, "variable": "moves", "equals": 7}]}


@pytest.fixture
def check(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(*arguments, report="json"):
        status = main(["check", *map(str, arguments), "--format", report, "--jobs", "1"])
        output = capsys.readouterr().out
        return status, json.loads(output) if report in ("json", "sarif") else output

    return check


def found(report):
    return {
        file["path"]: [(each["code"], each["severity"]) for each in file["diagnostics"]]
        for file in report["files"]
    }


def write(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize("report", REPORTS)
@pytest.mark.parametrize("options", [[], ["--no-exercise"]])
def test_a_scenario_beside_a_file_without_a_graph(check, tmp_path, report, options):
    scenes.named("Door").save(tmp_path / "door.glb")
    write(tmp_path / "door.scenario.json", PASSING)
    status, output = check(".", *options, report=report)
    assert status == 1 and "optimiser" in str(output)


@pytest.mark.parametrize(
    ("name", "content"),
    [("door.json", PASSING), ("door.json", {"tests": []}), ("door.SCENARIO.JSON", "{")],
)
def test_any_companion_shows_that_a_graph_is_missing(check, tmp_path, name, content):
    scenes.named("Door").save(tmp_path / "door.glb")
    write(tmp_path / name, content)
    status, report = check(".")
    assert status == 1 and list(found(report)) == ["door.glb"]
    assert ("graph-removed", "error") in found(report)["door.glb"]


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        ({"buffers": [{"uri": "absent.bin", "byteLength": 4}]}, "buffer"),
        ({"nodes": [{"children": [0]}]}, "bad-gltf"),
    ],
)
def test_an_error_does_not_hide_the_missing_graph(check, tmp_path, damage, code):
    write(tmp_path / "door.gltf", {"asset": {"version": "2.0"}, **damage})
    assert found(check(".")[1]) == {"door.gltf": [(code, "error"), ("no-graph", "info")]}
    write(tmp_path / "door.scenario.json", PASSING)
    assert found(check(".")[1]) == {"door.gltf": [(code, "error"), ("graph-removed", "error")]}


def test_run_names_the_missing_graph_beside_another_error(tmp_path, capsys):
    buffers = [{"uri": "absent.bin", "byteLength": 4}]
    write(tmp_path / "door.gltf", {"asset": {"version": "2.0"}, "buffers": buffers})
    assert main(["run", str(tmp_path / "door.gltf")]) == 1
    said = capsys.readouterr().err
    assert "[buffer]" in said and "[no-graph]" in said


def test_a_file_that_only_lists_the_extension_gets_a_warning(check, tmp_path):
    write(
        tmp_path / "a.gltf", {"asset": {"version": "2.0"}, "extensionsUsed": ["KHR_interactivity"]}
    )
    assert found(check(".")[1]) == {"a.gltf": [("graph-removed", "warning")]}


@pytest.mark.parametrize("report", REPORTS)
def test_a_failed_test_is_an_error_even_if_its_finding_is_ignored(check, tmp_path, report):
    shutil.copy(EXAMPLE, tmp_path / "a.glb")
    write(tmp_path / "a.scenario.json", FAILING)
    status, output = check(".", "--ignore", "*", report=report)
    assert status == 1 and "is 0, not 7" in str(output)


@pytest.mark.parametrize(
    "text", [json.dumps(FAILING)[:-1] + ",}", json.dumps({"expect": FAILING["expect"]})]
)
def test_a_damaged_scenario_with_the_plain_name_fails(check, tmp_path, text):
    shutil.copy(EXAMPLE, tmp_path / "a.glb")
    write(tmp_path / "a.json", text)
    status, report = check(".")
    [file] = report["files"]
    assert status == 1 and [each["passed"] for each in file["tests"]] == [False]
    assert file["diagnostics"][0]["file"] == "a.json"


def test_scenarios_that_match_no_asset(check, tmp_path):
    shutil.copy(EXAMPLE, tmp_path / "a.v2.glb")
    for name in ("a.v2.scenario.json", "a.scenario.json", "a.v2.glb.scenario.json", "clicks.json"):
        write(tmp_path / name, PASSING)
    write(tmp_path / "replay.json", {"version": 1, "inputs": []})
    write(tmp_path / "package.json", {"version": "1.0.0", "expect": "nothing"})
    status, report = check(".")
    assert status == 1 and found(report) == {
        "a.scenario.json": [("unmatched-scenario", "error")],
        "a.v2.glb": [],
        "a.v2.glb.scenario.json": [("unmatched-scenario", "error")],
        "clicks.json": [("unmatched-scenario", "warning")],
    }


def test_a_scenario_that_is_named_stands_for_its_asset(check, tmp_path):
    shutil.copy(EXAMPLE, tmp_path / "a.glb")
    write(tmp_path / "a.scenario.json", FAILING)
    for paths in (["a.scenario.json"], ["a.glb", "a.scenario.json"], ["*"]):
        assert found(check(*paths)[1]) == {"a.glb": [("expectation", "error")]}


def test_patterns_are_expanded_as_a_unix_shell_would(check, tmp_path):
    (tmp_path / "set [1]/deep").mkdir(parents=True)
    names = ["set [1]/a.glb", "set [1]/b.glb", "set [1]/deep/c.glb"]
    for name in names:
        scenes.named("Door").save(tmp_path / name)
    assert list(found(check("set [1]/*.glb")[1])) == names[:2]
    assert list(found(check("set [1]/?.glb", "**/*.glb")[1])) == names
    status, report = check("*.gltf")
    assert status == 1 and found(report) == {"*.gltf": [("unreadable", "error")]}


def faulty(*nodes):
    b = scenes.named("Door", "Lamp", "Fan")
    on_start(b, *(b.pointer("set", f"/nodes/{n}/scale", "float", value=1.0) for n in nodes))
    return b


def test_sarif_fingerprints_tell_findings_apart_and_last(check, tmp_path):
    def fingerprints(path):
        results = check(path, "--no-exercise", report="sarif")[1]["runs"][0]["results"]
        return [each["partialFingerprints"]["primaryLocationLineHash"] for each in results]

    for name in ("a.glb", "b.glb"):
        faulty(0, 1).save(tmp_path / name)
    before = fingerprints(".")
    assert len(set(before)) == len(before) == 4 and fingerprints(tmp_path) == before
    faulty(0, 1, 2).save(tmp_path / "a.glb")
    assert set(before) < set(fingerprints("."))


def test_junit_as_gitlab_and_jenkins_read_it(check, tmp_path):
    b = scenes.named("Door")
    for _ in range(2):
        b.variable("TestResult_same", False)
    b.variable("moves", 0)
    on_start(b, b.log("ready"))
    b.save(tmp_path / "door.v2.glb")
    write(tmp_path / "door.v2.scenario.json", FAILING)
    sub_tests = [{"name": "same", "successResultVarId": index} for index in (0, 1)]
    write(tmp_path / "door.v2.json", {"tests": [{"subTests": sub_tests}]})
    [suite] = junitparser.JUnitXml.fromstring(check(".", report="junit")[1].encode())
    assert {case.classname for case in suite} == {"door_v2_glb"}
    bodies = {case.name: case.result[0].text for case in suite}
    assert list(bodies) == ["check", "door.v2.scenario.json#/expect/0", "same", "same (2)"]
    assert "is 0, not 7" in bodies["door.v2.scenario.json#/expect/0"]
    assert "is false, not true" in bodies["same (2)"]


@settings(max_examples=12)
@given(
    st.booleans(),
    st.sampled_from([PASSING, FAILING, {"version": 9}, "{"]),
    st.sampled_from([*REPORTS]),
)
def test_the_status_is_0_only_if_the_scenario_ran_and_passed(
    tmp_path_factory, has_graph, scenario, report
):
    folder, b = tmp_path_factory.mktemp("assets"), scenes.named("Door")
    if has_graph:
        b.variable("moves", 0)
        on_start(b, b.log("ready"))
    b.save(folder / "a.glb")
    write(folder / "a.scenario.json", scenario)
    status = main(["check", str(folder), "--format", report, "-o", str(folder / "report")])
    assert status == (0 if has_graph and scenario == PASSING else 1)

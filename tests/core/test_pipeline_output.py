"""`--version`, JSON from `run` and `inspect`, and `upgrade` on a folder."""

import json
import math
import shutil

import pytest
from blenders import PROJECT
from flowgraph_core import load
from flowgraph_core.check.checker import Check, Options, check_file
from flowgraph_core.check.reports.summaries import figures
from flowgraph_core.cli import main
from flowgraph_core.formats import open_asset
from flowgraph_core.version import VERSION
from make_example import EXAMPLE
from support.scenes import named, set_on_start


@pytest.fixture
def as_json(capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--format", "json"])
        return status, json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


def test_the_version_is_printed(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"flowgraph {VERSION}\n"


def test_run_gives_json(as_json):
    status, run = as_json("run", EXAMPLE, "--scenario", EXAMPLE.with_suffix(".scenario.json"))
    assert (status, run["diagnostics"]) == (0, [])
    assert {"name": "moves", "type": "int", "value": 3} in run["variables"]
    events = [(each["id"], each["values"]) for each in run["log"] if each["kind"] == "event"]
    assert ("solved", {"moves": 3}) in events


def test_json_has_nan_as_text_and_faults_as_diagnostics(as_json, tmp_path):
    b = named("Door")
    b.node("event/onSelect", {"nodeIndex": 0}).to(b.set(b.variable("far", math.inf), 1.0))
    path = set_on_start(b, {"/nodes/0/scale": (math.nan, 1.0, 1.0)}).save(tmp_path / "a.glb")
    assert as_json("run", path)[1]["changed"] == {"/nodes/0/scale": ["NaN", 1.0, 1.0]}
    (graph,) = as_json("inspect", path)[1]["graphs"]
    assert graph["variables"] == [{"name": "far", "type": "float", "value": "Infinity"}]
    assert graph["clickable"] == [{"index": 0, "name": "Door"}]
    assert graph["writes"] == ["/nodes/0/scale"]
    for command in ("run", "inspect"):
        status, content = as_json(command, tmp_path / "missing.glb")
        assert (status, content["diagnostics"][0]["code"]) == (1, "unreadable")


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def test_upgrading_a_folder_keeps_every_file_and_goes_on_after_a_bad_one(tmp_path, capsys):
    source, target = tmp_path / "in", tmp_path / "out"
    (source / "deep" / "empty").mkdir(parents=True)
    old = set_on_start(named("Door"), {"/nodes/0/scale": (2.0, 2.0, 2.0)}).json()
    (source / "deep" / "old.gltf").write_text(json.dumps(old | {"extensionsUsed": []}))
    (source / "bad.glb").write_text("{")
    (source / "notes.json").write_text("[]")
    shutil.copy(EXAMPLE, source / "fine.glb")
    before = contents(source)
    assert main(["upgrade", str(source), "-o", str(source / "deep")]) == 2
    assert main(["upgrade", str(source), "-o", str(tmp_path)]) == 2
    assert main(["upgrade", str(source), "-o", str(target)]) == 1
    out, err = capsys.readouterr()
    assert "3 assets: 1 upgraded, 1 up to date, 1 failed." in out and "bad.glb: " in err
    after = contents(target)
    assert contents(source) == before and after.keys() == before.keys()
    assert [name for name in before if before[name] != after[name]] == ["deep/old.gltf"]
    assert (target / "deep" / "empty").is_dir()
    assert load(target / "deep" / "old.gltf", strict=True).diagnostics == []
    assert main(["upgrade", str(source), "--in-place"]) == 1
    assert contents(source) == after


def test_unreached_nodes_of_several_lists_are_told_apart():
    checked = check_file(str(PROJECT / "examples" / "coin_run.gltf"), Options(effort=0.001))
    lines = [each for each in figures(checked) if "no run reached" in each]
    assert len(set(lines)) > 1 and all("/types/" in each for each in lines)


@pytest.mark.parametrize(("name", "is_empty"), [("coin_run.gltf", True), ("chair.glb", False)])
def test_check_knows_a_file_that_blender_cannot_import_for_lack_of_geometry(name, is_empty):
    assert Check(name, open_asset(PROJECT / "examples" / name)).has_only_bounds == is_empty

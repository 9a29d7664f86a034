"""`flowgraph show`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from blenders import PROJECT
from flowgraph_core import Builder
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf import open_document
from flowgraph_core.formats.gltf.upgrade import upgrade
from flowgraph_core.formats.gltf.upgrade.saving import save
from support import editor_graphs, flowlab, random_graphs
from support.corpus import MODELS, needs_corpus
from support.graphs import on_start
from support.versions import reordered, saved, shown

EXAMPLES = PROJECT / "examples"
DOOR = """\
variables:
  $open: bool = false
  $pushed: int = "Front Door"

events:
  "opened"(speed: float = 0)

on click Switch:
  $open = not $open
  if $open:
    nodes[$pushed].translation = (0, 2, 0)
    after 0.5 s:
      send "opened"(speed: (1 + 2) * 3)
  else:
    material Oak.baseColorFactor = (1, 0.1, 0, 1)
"""


def door(names=("Front Door", "Switch")):
    oak = {"name": "Oak", "pbrMetallicRoughness": {}}
    b = Builder(nodes=[{"name": each} for each in names], materials=[oak])
    is_open, pushed = b.variable("open", False), b.variable("pushed", names.index("Front Door"))
    speed = b.math("mul", b.math("add", 1.0, 2.0), 3.0)
    send = b.node("event/send", {"event": b.event("opened", speed=0.0)}, speed=speed)
    up = b.pointer("set", "/nodes/[n]/translation", "float3", n=b.get(pushed), value=(0, 2.0, 0))
    up.to(b.node("flow/setDelay", duration=0.5).to(done=send))
    paint = b.assign("/materials/0/pbrMetallicRoughness/baseColorFactor", (1.0, 0.1, 0.0, 1.0))
    branch = b.node("flow/branch", condition=b.get(is_open)).to(true=up, false=paint)
    click = b.node("event/onSelect", {"nodeIndex": names.index("Switch")})
    click.to(b.set(is_open, b.math("not", b.get(is_open))), branch)
    return b


@pytest.fixture
def text(tmp_path, capsys):
    return lambda source: shown(saved(source, tmp_path / "a.gltf"), capsys)


def test_it_names_objects_materials_variables_and_events_whatever_their_indices(text):
    assert text(door()) == DOOR
    assert text(reordered(door(("Wall", "Switch", "Front Door")).json(), 1)) == DOOR


def test_namesakes_are_told_apart_by_parent_and_then_by_place(text):
    def lamps(order):
        parts = {
            "left": {"name": "Left", "children": [order.index("bulb")]},
            "bulb": {"name": "Bulb"},
            "near": {"name": "Bulb", "translation": [1, 0, 0]},
            "far": {"name": "Bulb", "translation": [5, 0, 0]},
        }
        b = Builder(nodes=[parts[each] for each in order])
        scales = (f"/nodes/{order.index(each)}/scale" for each in ("bulb", "far"))
        on_start(b, *(b.assign(each, (2.0, 2.0, 2.0)) for each in scales))
        return b

    expected = "on start:\n  Left/Bulb.scale = (2, 2, 2)\n  Bulb#2.scale = (2, 2, 2)\n"
    assert text(lamps(["left", "bulb", "near", "far"])) == expected
    assert text(lamps(["far", "near", "bulb", "left"])) == expected


@needs_corpus
@pytest.mark.parametrize("name", ["Events", "Ghost", "Sundial", "TrafficLight", "WhackAMole"])
def test_an_upgrade_and_another_order_change_nothing(name, tmp_path, capsys):
    model, new = MODELS / f"{name}.glb", tmp_path / "new.glb"
    upgrade(model, new)
    expected = shown(model, capsys)
    assert shown(new, capsys) == expected
    document = open_document(new)
    document.json = reordered(document.json, 1, keeps_handlers=name == "Events")
    save(document, new, tmp_path / "other.glb", is_changed=True)
    assert shown(tmp_path / "other.glb", capsys) == expected


def test_random_graphs_read_the_same_in_any_order(text, monkeypatch):
    monkeypatch.setattr(random_graphs, "load", Builder.json)
    for seed in range(25):
        root = random_graphs.random_asset(Random(seed))
        assert text(reordered(root, seed)) == text(root), seed


def test_handlers_keep_the_files_order_only_where_it_matters(text):
    def starts(*writes):
        b = Builder()
        variables = {name: b.variable(name, 0) for name in "ab"}
        for name, value in writes:
            on_start(b, b.set(variables[name], value))
        return text(b)

    assert starts(("a", 1), ("b", 2)) == starts(("b", 2), ("a", 1))
    assert starts(("a", 1), ("a", 2)).endswith("$a = 2\n")
    assert starts(("a", 2), ("a", 1)).endswith("$a = 1\n")


def test_what_runs_after_a_failure_stands_outside_a_do_block(text):
    def with_flow(join):
        b = Builder()
        on_start(b, join(b, b.node("flow/doN", n=1).to(b.log("once")), b.log("always")))
        return text(b)

    assert with_flow(lambda b, *steps: b.sequence(*steps)) == (
        'on start:\n  do:\n    doN(n: 1)\n    log "once"\n  log "always"\n'
    )


def test_a_random_number_that_is_used_twice_has_a_name(text):
    b = Builder()
    once = b.node("math/random")
    twice = b.math("sub", b.node("math/random"), b.node("math/random"))
    on_start(b, b.log("{a} {b}", a=b.math("sub", once, once), b=twice))
    assert text(b).splitlines()[1:] == [
        '  log "{v1 - v1} {random() - random()}"',
        "  where:",
        "    v1 = random()",
    ]


def test_shared_values_and_flows_are_written_once(text):
    b = Builder()
    value = b.get(b.variable("x", 1.0))
    for _ in range(400):
        value = b.math("add", value, value)
    step = b.set(0, value)
    for _ in range(400):
        step = b.sequence(step, step)
    on_start(b, step)
    for _ in range(50):
        b.node("event/onTick").to(b.set(0, b.math("neg", value)))
    assert len(text(b)) < 40_000


def test_depth_is_no_limit(text):
    b = Builder()
    value = b.get(b.variable("x", True))
    for _ in range(2000):
        value = b.math("not", value)
    step = b.set(0, value)
    for _ in range(2000):
        step = b.node("flow/branch", condition=b.get(0)).to(true=step)
    on_start(b, step)
    written = text(b)
    assert (written.count("if $x:"), written.count("not ")) == (2000, 2000)
    assert max(map(len, written.splitlines())) < 200


def test_nodes_that_never_run_are_listed(text):
    b = Builder()
    b.log("forgotten")
    assert text(b) == 'never runs:\n  log "forgotten"\n'


def test_names_stay_text(text):
    evil = "x\x1b[2J\non start:\u202e"
    b = Builder(nodes=[{"name": evil}])
    b.variable(evil, 0)
    send = b.node("event/send", {"event": b.event(evil)})
    on_start(b, b.assign("/nodes/0/scale", (1.0, 1.0, 1.0)), b.log(evil), send)
    lines = text(b).splitlines()
    assert all(line.isprintable() for line in lines)
    assert [line for line in lines if line.startswith("on ")] == ["on start:"]


def test_other_formats(capsys):
    babylon, flowlab = (
        shown(EXAMPLES / f"walker.{each}.json", capsys) for each in ("babylon", "flowlab")
    )
    assert 'GetProperty(object: Cube, propertyName: "position.z")' in babylon
    assert "for ArrowLeft:\n  down:\n" in flowlab


def test_cycles_of_flows_end(tmp_path, capsys):
    g = editor_graphs.Graph()
    first, second = g.log("a"), g.log("b")
    g.on("SceneReady", first, second)
    second.to(first)
    lost = g.log("c")
    lost.to(lost)
    written = shown(editor_graphs.save(tmp_path / "b.json", g), capsys)
    assert [written.count(each) for each in ('"a"', '"b"', '"c"', "run ")] == [1, 1, 1, 3]
    sheet = flowlab.Sheet()
    one = sheet.number(sheet.key("A"), 1)
    sheet.number(one, 2) >> one["get"]
    written = shown(saved(sheet.payload, tmp_path / "f.json"), capsys)
    assert [written.count(each) for each in ("startVal: 1", "startVal: 2", "run ")] == [1, 1, 2]


def test_a_file_without_a_graph_is_fine_and_one_that_cannot_be_read_is_not(tmp_path, capsys):
    assert "no behaviour graph" in shown(
        saved({"asset": {"version": "2.0"}}, tmp_path / "a"), capsys
    )
    (tmp_path / "b").write_text("version https://git-lfs")
    assert main(["show", str(tmp_path / "b")]) == main(["show", str(tmp_path / "missing")]) == 1


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_manuals_recipe_for_git(tmp_path):
    manual = (PROJECT / "docs/comparing.md").read_text()
    (recipe,) = [
        each for each in re.findall(r"```sh\n(.*?)```", manual, re.S) if "textconv" in each
    ]
    folders = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": folders, "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}

    def shell(command):
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(["sh", "-ec", command], check=True, **options).stdout

    def changed():
        lines = shell("git diff").splitlines()
        return [each for each in lines if re.match(r"[-+](?!--|\+\+)", each)]

    door().save(tmp_path / "door.glb")
    shell(f"git init -q\n{recipe}git add door.glb")
    b = door(("Switch", "Front Door"))
    b.node("event/onTick").to(b.log("tick"))
    b.save(tmp_path / "door.glb")
    assert sorted(changed()) == ["+", '+  log "tick"', "+on tick:"]
    (tmp_path / "door.glb").write_text("damaged")
    assert any(each.startswith("+") and "error" in each for each in changed())

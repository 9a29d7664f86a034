"""Ticks of editor files beside Babylon.js, and of a Flowlab level, which has no rival here."""

import json
import site
from collections.abc import Iterator
from importlib import import_module
from math import isclose
from pathlib import Path
from typing import Any

import babylon
import flowgraph_core as fg
from blenders import PROJECT

from . import ticks

site.addsitedir(str(PROJECT / "tests"))
editor, flowlab = import_module("support.editor_graphs"), import_module("support.flowlab")
CUBE = {"size": [1, 1, 1], "position": [0, 0, 0], "rotation": [0, 0, 0], "scaling": [1, 1, 1]}


def _loop(g: Any, count: int, body: Any) -> Any:
    return g.add("ForLoop", startIndex=0, endIndex=count, step=1).to(executionFlow=body)


def scalars() -> Any:
    g = editor.Graph(total=0)
    wave = g.add("Sin", a=g.add("Multiply", a=g.get("total"), b=0.37))
    more = g.add("Add", a=g.add("Multiply", a=g.get("total"), b=0.999), b=g.add("Abs", a=wave))
    g.on("SceneTick", _loop(g, 10, _loop(g, 1000, g.set("total", g.add("Add", a=more, b=0.1)))))
    return g


def vectors() -> Any:
    g = editor.Graph(total=0, v=editor.rich("Vector3", 1, 2, 3))
    turned = g.add("Cross", a=g.get("v"), b=editor.rich("Vector3", 0, 0.01, 0))
    moved = g.add("Normalize", a=g.add("Add", a=g.get("v"), b=turned))
    height = g.add("Dot", a=g.get("v"), b=editor.rich("Vector3", 1, 1, 1))
    g.on("SceneTick", _loop(g, 1000, g.set("v", moved).to(g.set("total", height))))
    return g


def movers(count: int) -> Any:
    g = editor.Graph(total=0)
    for each in (editor.mesh(f"Cube {i}") for i in range(count)):
        moved = g.add("Add", a=g.read(each, "position"), b=editor.rich("Vector3", 0.01, 0, 0.02))
        g.on("SceneTick", g.write(each, "position", moved))
    g.on("SceneTick", g.set("total", g.read(editor.mesh("Cube 0"), "position.x")))
    return g


def swaying() -> Any:
    s = flowlab.Sheet()
    frames = s.add("Always") >> s.add("Number")["+"]
    wave = s.add("Expression", expression="Math.sin(A / 10) * 2")
    frames >> wave["A"]
    frames >> wave["eval"] >> s.add("Position")["+x"]
    return s


def platformer(tiles: int, players: int) -> Any:
    """A level with players who run on ten rows of tiles, and notice what they touch."""
    s = flowlab.Sheet()
    s.number(s.add("Always"), 3) >> s.add("Velocity")
    s.add("Collision") >> s.add("Number")["+"]
    cells = [(x, -y) for x in range(tiles // 10) for y in range(10)]
    places = [(x % 100 * 2, 1 + x // 100) for x in range(players)]
    types = flowlab.type_("Player", s, *places), flowlab.type_("Tile", None, *cells)
    return flowlab.level(*types, gravityY=45)


def save_both(folder: Path) -> tuple[Path, Path]:
    """An editor file and a Flowlab payload, for 500 objects named as `movers` names them."""
    (folder / "Flowlab.json").write_text(json.dumps(swaying().payload))
    return editor.save(folder / "Babylon.js.json", movers(500)), folder / "Flowlab.json"


def table(folder: Path) -> Iterator[list[str]]:
    yield ["Work", "Flowgraph, ms", "Babylon.js, ms", "Ratio", "Same result"]
    work = ticks.Work("", folder / "graph.json", 0, {})
    for name, graph, cubes in (
        ("10,000 passes of scalar maths", scalars(), 0),
        ("1,000 passes of vector maths", vectors(), 0),
        ("500 meshes moved", movers(500), 500),
        ("One mesh moved", movers(1), 1),
    ):
        meshes = [{"name": f"Cube {i}", **CUBE} for i in range(cubes)]
        scene = {"meshes": meshes, "materials": [], "animationGroups": []}
        saved = json.loads(editor.save(work.path, graph).read_bytes())
        job = {"graph": saved, "scene": scene, "frames": work.frames, "isTimed": True}
        theirs = babylon.play_editor_graphs([job] * ticks.RUNS)
        players = [fg.Player(fg.load(work.path)) for _ in range(ticks.RUNS)]
        ours = [ticks.play(each, work) for each in players]
        a, b = (min(work.figure(run["times"]) for run in runs) for runs in (ours, theirs))
        wanted = theirs[0]["checkpoints"][-1]["variables"][0][0]["total"]
        right = "Yes" if isclose(players[0].variables["total"], wanted) else ticks.WRONG
        yield [name, f"{a:.3g}", f"{b:.3g}", f"{b / a:.1f}", right]
    moved = flowlab.level(flowlab.type_("A", swaying(), *[(0, row) for row in range(500)]))
    for name, level in (
        ("500 instances moved by an Expression", moved),
        ("a player on 5,000 tiles", platformer(5000, 1)),
        ("500 players on 5,000 tiles", platformer(5000, 500)),
    ):
        runs = [ticks.play(fg.Player(level), work) for _ in range(ticks.RUNS)]
        least = min(work.figure(run["times"]) for run in runs)
        yield [f"Flowlab: {name}", f"{least:.3g}", "", "", ""]

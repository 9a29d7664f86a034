"""Has the product use a case, as its commands and its API would."""

import io
import json
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from random import Random

import flowgraph_core as fg
from blenders import PROJECT
from flowgraph_core import formats
from flowgraph_core.check.checker import Check
from flowgraph_core.check.reports import REPORTS
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf.upgrade import upgrade
from flowgraph_core.runtime.base_player import BasePlayer
from flowgraph_core.scenario import FaultMonitor
from flowgraph_core.scene_usage import handled_nodes, used, written_pointers
from flowgraph_core.values import to_text

from .graphs import (
    KEYS,
    scene,
)

EXAMPLES = PROJECT / "examples"


def use(r: Random, path: Path, scene: Path | None = None, choices: Path | None = None) -> None:
    """Check, play and upgrade a file."""
    with suppress(fg.FlowgraphError):
        check = Check(str(path), formats.open_asset(path, scene, choices))
        for index in (index for index, graph in enumerate(check.asset.graphs) if graph):
            kind = r.choice([fg.Player, fg.Player, fg.Debugger])
            check.add(play(r, kind(check.asset, 0, index)))
        if r.random() < 0.05:
            check.play(0, {})
        "".join(r.choice(list(REPORTS.values()))([check.result])).encode()
    with suppress(fg.FlowgraphError):
        upgrade(path, path.with_stem("upgraded"))


def play(r: Random, player: BasePlayer) -> Iterator[fg.Diagnostic]:
    """Play a few frames with random inputs, and yield the faults."""
    graph, model, monitor = player.graph, player.asset.scene, FaultMonitor(player)
    written_pointers(graph), used(graph, "keys"), handled_nodes(graph, model, "clicks")
    for _ in range(8):
        player.tick(r.choice([1 / 60, 1 / 60, 0.3]))
        if model.nodes:
            r.choice([player.select, player.hover, player.press, player.release, player.move])(  # type: ignore[operator]
                r.randrange(len(model.nodes))
            )
        r.choice([player.key_down, player.key_up])(r.choice(KEYS))  # type: ignore[operator]
        if graph.events:
            player.send(r.randrange(len(graph.events)))
        list(map(str, player.outbox.drain())), list(map(to_text, player.variables))
        yield from monitor.new_faults()


def use_json(r: Random, root: object, folder: Path, has_scene: bool = False) -> None:
    path = saved(root, folder / "case.json")
    use(r, path, scene().save(folder / "scene.glb") if has_scene else None)


def saved(root: object, path: Path) -> Path:
    """Write JSON to a file. Python spells infinity as a word, which is not JSON."""
    path.write_text(json.dumps(root).replace(" Infinity", " 1e999"))
    return path


def command(*arguments: str | Path) -> tuple[int, str]:
    """Run `flowgraph` in this process, and return its exit status and its standard output."""
    output = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with redirect_stdout(output), redirect_stderr(io.StringIO()):
        status = main(list(map(str, arguments)))
    assert status in (0, 1)
    output.seek(0)
    return status, output.read()


@cache
def example(name: str) -> fg.Asset:
    return fg.load(EXAMPLES / name)

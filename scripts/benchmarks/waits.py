"""What users wait for outside Blender, and what watching a run costs."""

import gc
import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from shutil import copytree
from time import perf_counter

import babylon
import flowgraph_core as fg
from blenders import CORPUS, PROJECT
from flowgraph_core.runtime.observers import FileTrace

from . import formats, ticks, workloads

MODELS = CORPUS / "khronos" / "models"
HOUR = 60 * 60 * 60


def seconds(work: Callable[[], object], times: int = 5) -> float:
    """The least of some runs."""

    def once() -> float:
        gc.collect()
        began = perf_counter()
        work()
        return perf_counter() - began

    return min(once() for _ in range(times))


def watching(folder: Path) -> Iterator[list[str]]:
    yield ["Times as long as plain play", "Debugger", "`--trace`", "`trace=` function"]
    for work in ticks.all_work(folder):
        asset, times = fg.load(work.path), []
        with (folder / "trace").open("w") as file:
            kinds: list[Callable[[fg.Asset], fg.Player | fg.Debugger]] = [
                fg.Player,
                fg.Debugger,
                partial(fg.Player, trace=FileTrace(file)),
                partial(fg.Player, trace=lambda _: None),
            ]
            for kind in kinds:
                runs = (ticks.play(kind(asset), work) for _ in range(3))
                times.append(min(work.figure(run["times"]) for run in runs))
        yield [work.name, *(f"{each / times[0]:.1f}" for each in times[1:])]


def loading(folder: Path) -> Iterator[list[str]]:
    yield ["Load and link", "ms", "Peak, MB"]
    sizes = (10_000, 100_000)
    made = [workloads.many_nodes(size).save(folder / f"{size:,} nodes.glb") for size in sizes]
    for path in (MODELS / "Flocking.glb", *made):

        def link(path: Path = path) -> fg.Player:
            return fg.Player(fg.load(path))

        taken = seconds(link)
        tracemalloc.start()
        link()
        yield [path.stem, f"{1000 * taken:,.0f}", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}"]
        tracemalloc.stop()


def commands(folder: Path) -> Iterator[list[str]]:
    yield ["Work", "Seconds"]
    tests = sorted(CORPUS.glob("khronos/tests/*/*.glb"))
    ours = sum(seconds(partial(_load_and_play, path), 1) for path in tests)
    yield [f"Load {len(tests)} tests and play 60 frames of each, in one process", f"{ours:.2f}"]
    theirs = sum(each["total"] for each in babylon.play(tests, 60, strict=False)) / 1000
    yield ["The same in Babylon.js", f"{theirs:.2f}"]
    for copy in range(10):
        copytree(tests[0].parents[1], folder / "copies" / str(copy))
    cached = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    one, ten = str(tests[0].parents[1]), str(folder / "copies")
    editor_file, payload = map(str, formats.save_both(folder))
    for title, arguments in (
        ("`--help`", ["--help"]),
        ("`run` on the example", ["run", str(PROJECT / "examples" / "all_lit.glb")]),
        ("`run` on the editor file with 500 meshes", ["run", editor_file]),
        ("`check` on it", ["check", editor_file]),
        ("`check` on the Flowlab payload", ["check", payload]),
        ("`check` on Flocking", ["check", str(MODELS / "Flocking.glb")]),
        ("`check --no-exercise` on the tests", ["check", "--no-exercise", one]),
        ("`check` on the tests", ["check", one]),
        ("`check` on ten copies of them", ["check", ten]),
    ):

        def run(arguments: list[str] = arguments) -> None:
            command = [sys.executable, "-m", "flowgraph_core", *arguments]
            subprocess.run(command, capture_output=True, env=os.environ | cached)

        yield [title, f"{seconds(run, 2):.2f}"]


def _load_and_play(path: Path) -> None:
    fg.Player(fg.load(path)).replay(60)


def an_hour(_folder: Path) -> Iterator[list[str]]:
    yield ["Blocks of memory in use", "After 10 minutes", "After an hour"]
    for name in ("WhackAMole", "Sundial"):
        for kind in (fg.Player, fg.Debugger):
            player, counts = kind(fg.load(MODELS / f"{name}.glb")), []
            for frames in (HOUR // 6, HOUR - HOUR // 6):
                for _ in range(frames):
                    player.tick()
                gc.collect()
                counts.append(f"{sys.getallocatedblocks():,}")
            yield [f"{name}, `{kind.__name__}`", *counts]

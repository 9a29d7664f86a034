"""Time ticks in Flowgraph and in Babylon.js, then what Flowgraph costs inside Blender.

Needs the corpus, Node.js, and flowgraph_core installed.
"""

import math
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import babylon
import blenders
import flowgraph_core as fg
from blenders import CORPUS, PROJECT

FRAMES, CHECKED_FRAME = 60, 10
WORK = [
    "ref-dialect/models/Flocking.pinned.glb",
    "workloads/scalar_loop_10k.gltf",
    "workloads/vec_pointer_1k.gltf",
    "workloads/interpolate_1k_unrolled.gltf",
    "workloads/event_pingpong_1k.gltf",
]
Run = tuple[float, list[list[Any]]]
"""The median milliseconds a tick, and the variables after the checked frame."""


def in_babylon(path: Path) -> Run:
    (result,) = babylon.play([path], FRAMES)
    return median(result["times"][CHECKED_FRAME:]), result["variables"]


def in_flowgraph(path: Path) -> Run:
    player, times, variables = fg.Player(fg.load(path)), [], []
    player.start()
    while player.frame < FRAMES:
        began = perf_counter()
        player.tick(1 / 60)
        times.append(1000 * (perf_counter() - began))
        if player.frame == CHECKED_FRAME:
            variables = [list(v) if isinstance(v, tuple) else [v] for v in player.variables]
    return median(times[CHECKED_FRAME:]), variables


def agree(ours: list[list[Any]], theirs: list[list[Any]]) -> str:
    alike = sum(
        all(y is not None and math.isclose(x, y, abs_tol=1e-4) for x, y in zip(a, b, strict=True))
        for a, b in zip(ours, theirs, strict=True)
    )
    return f"{alike} of {len(ours)}"


def batches() -> None:
    tests = sorted(CORPUS.glob("khronos/tests/*/*.glb"))
    began = perf_counter()
    for path in tests:
        fg.Player(fg.load(path)).replay(FRAMES)
    ours, results = perf_counter() - began, babylon.play(tests, FRAMES, strict=False)
    totals = [each["total"] / 1000 for each in results if "total" in each]
    print(f"\nLoading {len(tests)} tests and playing {FRAMES} frames: {ours:.2f} s.", end=" ")
    print(
        f"Babylon.js loads {len(totals)}, in {sum(totals):.2f} s: {sum(totals) / ours:.1f} times."
    )
    for options in (["--no-exercise"], ["--no-exercise", "--jobs=1"], []):
        command = [
            sys.executable,
            "-m",
            "flowgraph_core",
            "check",
            str(tests[0].parents[1]),
            *options,
        ]
        began = perf_counter()
        subprocess.run(command, capture_output=True)
        print(f"check {' '.join(options)}: {perf_counter() - began:.2f} s")


def main() -> int:
    print("| Work | Flowgraph, ms | Babylon.js, ms | Ratio | Variables that agree |")
    print("|---" * 5 + "|")
    for path in (CORPUS / name for name in WORK):
        (ours, values), (theirs, reference) = in_flowgraph(path), in_babylon(path)
        figures = f"{ours:.2f} | {theirs:.1f} | {theirs / ours:.1f} | {agree(values, reference)}"
        print(f"| {path.stem} | {figures} |", flush=True)
    batches()
    with blenders.with_extension(blenders.find()) as blender:
        script = PROJECT / "scripts" / "in_blender" / "measure.py"
        printed = blender.run("--background", "--python-exit-code", "1", "--python", script).stdout
    print("", *(line for line in printed.splitlines() if line.startswith("|")), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""The same frames in Flowgraph and in Babylon.js."""

import json
from collections.abc import Iterator
from math import isclose
from pathlib import Path
from statistics import mean, median
from time import perf_counter
from typing import Any, NamedTuple

import babylon
import flowgraph_core as fg
from blenders import CORPUS

from . import workloads

Values = dict[str, list[Any] | None]
"""By pointer or `var:N`: the right components, or None where the other engine is the judge."""
WARM, FRAMES, RUNS = 10, 60, 3
WRONG = "WRONG"


class Work(NamedTuple):
    name: str
    path: Path
    target: int
    expected: dict[int, Values]
    """By frame."""
    frames: int = FRAMES
    inputs: tuple[tuple[int, str, int], ...] = ()

    def figure(self, times: list[float]) -> float:
        """Where inputs make a few frames count, a median would miss them."""
        return mean(times) if self.inputs else median(times[WARM:])


def all_work(folder: Path) -> Iterator[Work]:
    def workload(name: str, target: int, expected: Values) -> Work:
        return Work(name, CORPUS / "workloads" / f"{name}.gltf", target, {WARM: expected})

    yield _traced("Flocking.pinned", 20)._replace(frames=FRAMES)
    yield workload("scalar_loop_10k", 25, {"var:0": [18.05746933722392]})
    yield workload("vec_pointer_1k", 15, {"var:1": [1.7446145, 3.111, 0.3103549]})
    moved: Values = {f"/nodes/{i}/translation": None for i in range(1000)}
    yield workload("interpolate_1k_unrolled", 10, moved)
    yield workload("event_pingpong_1k", 15, {"var:0": None, "var:1": None})
    yield _traced("PhysicsMath", 15, CORPUS / "more")
    for name in (
        "Calculator",
        "Sundial",
        "WhackAMole.pinned",
        "Ghost",
        "Events.pinned",
        "TrafficLight",
    ):
        yield _traced(name, 2)
    for name, built in (
        ("Matrices of 200 nodes", workloads.matrices(200)),
        ("World transforms of 200 nodes", workloads.world_transforms(20)),
        ("20 skins of 50 joints", workloads.skins(20)),
    ):
        yield Work(name, built.save(folder / f"{name}.glb"), 8, {WARM: {"var:0": None}})


def table(folder: Path) -> Iterator[list[str]]:
    yield ["Work", "Flowgraph, ms", "Babylon.js, ms", "Ratio", "Target", "Right values"]
    for work in all_work(folder):
        probes = {f: list(values) for f, values in work.expected.items() if f <= work.frames}
        theirs = babylon.play(
            [work.path] * RUNS, work.frames, False, inputs=work.inputs, probes=probes
        )
        if "error" in theirs[0]:
            raise RuntimeError(f"Babylon.js cannot play {work.name}: {theirs[0]['error']}")
        asset = fg.load(work.path)
        ours = [play(fg.Player(asset), work) for _ in range(RUNS)]
        a, b = (min(work.figure(run["times"]) for run in runs) for runs in (ours, theirs))
        right = _verdict(work, ours[0]["values"], theirs[0]["values"])
        yield [work.name, f"{a:.3g}", f"{b:.3g}", f"{b / a:.1f}", str(work.target), right]


def play(player: fg.Player | fg.Debugger, work: Work) -> dict[str, Any]:
    times, values = [], {}
    for frame in range(work.frames + 1):
        given = [each for each in work.inputs if each[0] == frame - 1]
        began = perf_counter()
        for _, kind, node in given:
            if kind == "select":
                player.select(node, (0, 0, 0), (0, 0, 5))
            else:
                player.hover(None if node < 0 else node)
        if frame:
            player.tick()
        else:
            player.start()
        times.append(1000 * (perf_counter() - began))
        player.outbox.drain()
        if frame in work.expected:
            values[str(frame)] = [_read(player, key) for key in work.expected[frame]]
    return {"times": times, "values": values}


def _traced(name: str, target: int, folder: Path | None = None) -> Work:
    """Return a model that is driven by its trace. `folder` is for one that lies beside that."""
    traced = folder / f"{name}.trace.json" if folder else CORPUS / "traces" / f"{name}.json"
    trace = json.loads(traced.read_bytes())
    expected = {
        each["frame"]: each["stable"] or each["frameExact"] for each in trace["checkpoints"]
    }
    inputs = tuple((round(60 * time), kind, node) for time, kind, node in trace["inputs"])
    path = (folder or CORPUS / "ref-dialect" / "models") / f"{name}.glb"
    return Work(name, path, target, expected, max(expected), inputs)


def _read(player: fg.Player | fg.Debugger, key: str) -> list[Any]:
    value = player.variables[int(key[4:])] if key.startswith("var:") else player.get(key)
    return list(value) if isinstance(value, tuple) else [value]


def _verdict(work: Work, ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    rows = [
        (key, wanted, mine, other)
        for frame in ours
        for (key, wanted), mine, other in zip(
            work.expected[int(frame)].items(), ours[frame], theirs[frame], strict=True
        )
    ]
    a = sum(_agree(key, mine, wanted or other) for key, wanted, mine, other in rows)
    b = sum(_agree(key, other, wanted or mine) for key, wanted, mine, other in rows)
    if a < len(rows):
        return f"{WRONG}: {a} of {len(rows)}"
    return f"{a:,} in both" if a == b else f"{a:,}; Babylon.js {b:,}"


def _agree(key: str, found: list[Any], wanted: list[Any]) -> bool:
    return None not in found + wanted and any(
        all(
            isclose(sign * x, y, rel_tol=1e-4, abs_tol=1e-4)
            for x, y in zip(found, wanted, strict=True)
        )
        for sign in ((1, -1) if key.endswith("rotation") else (1,))
    )

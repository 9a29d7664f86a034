"""Shows the inputs of the chosen takes as timeline markers."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bpy.types import Scene

from ...core import FlowgraphError
from ...core.diagnostics import printable
from ...core.json_text import parse_json
from ...core.scenario import read_scenario
from ..compiling.program_sources import ProgramSource, sources_in
from . import take_targets
from .clock import Clock, whole_frame

FORMAT = 1
MARK = "▸ "
"""Begins the name of each marker that is ours."""
MARKED = {"select": "", "hover": "hover ", "send": "send "}
MOST = 500
LAST_FRAME = 1_048_574


def update(scene: Scene) -> None:
    """Replace our markers by those of the chosen takes. One that the user has changed stays."""
    markers, wanted = scene.timeline_markers, list(islice(_wanted(scene), MOST))
    made = {*_recorded(scene), *wanted}
    ours = [each for each in markers if (each.frame, each.name) in made and not each.camera]
    if [(each.frame, each.name) for each in ours] != wanted:
        for marker in ours:
            markers.remove(marker)
        for frame, name in wanted:
            markers.new(name, frame=frame).select = False
    _record(scene, wanted)


def record_older(scene: Scene) -> None:
    """Record the markers that release 1.0, which kept no record, made for the chosen takes."""
    if not _recorded(scene) and any(each.name.startswith(MARK) for each in scene.timeline_markers):
        _record(scene, list(islice(_wanted(scene), MOST)))


def _recorded(scene: Scene) -> list[tuple[int, str]]:
    """Return the frame and name of each marker that we made last."""
    stored = json.loads(ProgramSource(scene).settings.markers or "{}")
    return [*map(tuple, stored["markers"])] if stored.get("format") == FORMAT else []


def _record(scene: Scene, made: list[tuple[int, str]]) -> None:
    if made != _recorded(scene):
        ProgramSource(scene).settings.markers = json.dumps({"format": FORMAT, "markers": made})


def _wanted(scene: Scene) -> Iterator[tuple[int, str]]:
    """Yield the frame and name of each marker, at the first frame that shows its effect."""
    clock = Clock.of(scene)
    for source in sources_in(scene):
        with suppress(FlowgraphError):  # No take is chosen, or the panel says what is wrong.
            holder = source.takes(scene)
            take = read_scenario(parse_json(holder.scenario()))
            objects = take_targets.node_names(take_targets.of_chosen(holder))
            for frame, kind, entry, _ in take.inputs:
                if kind in MARKED and entry[kind] is not None and not entry.get("fromScene"):
                    shown = min(whole_frame(clock.frame((frame + 1) * take.step)), LAST_FRAME)
                    name = entry[kind] if kind == "send" else objects.get(entry[kind], entry[kind])
                    yield shown, printable(f"{MARK}{MARKED[kind]}{name}")

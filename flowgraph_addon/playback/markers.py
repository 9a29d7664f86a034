"""Shows the inputs of the chosen takes as timeline markers."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bpy.types import Scene

from ...core import FlowgraphError
from ...core.diagnostics import printable
from ...core.json_text import parse_json
from ...core.scenario import read_scenario
from ..compiling.program_sources import sources_in
from . import take_targets
from .clock import Clock, whole_frame

MARK = "▸ "
"""Begins the name of each marker that is ours."""
MARKED = {"select": "", "hover": "hover ", "send": "send "}
MOST = 500
LAST_FRAME = 1_048_574


def update(scene: Scene) -> None:
    """Replace our markers by those of the chosen takes."""
    markers, wanted = scene.timeline_markers, list(islice(_wanted(scene), MOST))
    ours = [each for each in markers if each.name.startswith(MARK) and not each.camera]
    if [(each.frame, each.name) for each in ours] != wanted:
        for marker in ours:
            markers.remove(marker)
        for frame, name in wanted:
            markers.new(name, frame=frame).select = False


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

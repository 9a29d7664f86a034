"""Works out how the run marks each shown node: lit, paused, never run, and with a breakpoint."""

from dataclasses import dataclass, field
from enum import Enum, auto
from time import perf_counter
from typing import NamedTuple

from bpy.types import Scene

from ...core import Debugger
from ...core.authoring.model import GROUP_INPUT, GROUP_OUTPUT
from ...core.debug.source_map import SourceMap
from .. import file_state
from ..playback.saved_breakpoints import breakpoints_in
from .editor_state import EditorState

GLOW = 0.8
"""The seconds for which a node stays lit after it has run."""


class RunStatus(Enum):
    """What a node has to do with the run. A later one takes the place of an earlier one."""

    PLAIN = auto()
    NEVER_RUN = auto()
    LIT = auto()
    IN_STACK = auto()
    CULPRIT = auto()
    PAUSED = auto()


class Mark(NamedTuple):
    status: RunStatus = RunStatus.PLAIN
    hits: int | None = None
    """None for a value node, and without a run."""
    has_breakpoint: bool = False
    strength: float = 1.0


@dataclass
class MarkedNodes:
    tree: int = 0
    """The session_uid of the tree that is marked."""
    by_name: dict[str, Mark] = field(default_factory=dict)
    reached: set[int] | None = None
    """The graph nodes that have run or been read; None while there is no run."""
    reached_at: object = None
    place: object = None
    hits: dict[int, int] = field(default_factory=dict)
    lit: dict[int, float] = field(default_factory=dict)
    """By graph node, when it last ran or was read."""


state = file_state.part(MarkedNodes)


def update(shown: EditorState | None, scene: Scene, tree: int) -> bool:
    """Mark the nodes of the shown tree, whose session_uid is given. Says whether any changed."""
    marks: dict[str, Mark] = {}
    last, model = (shown.last, shown.model) if shown else (None, None)
    if shown and last and model:
        marks = _of_run(shown, last, model.sources)
    else:
        state.reached = state.reached_at = None
    for _, saved in breakpoints_in(scene, shown.uid, shown.graph_index) if shown else ():
        is_here = saved.tree.session_uid == tree if saved.tree else bool(shown and shown.viewer)
        if saved.node and is_here:
            marks[saved.node] = marks.get(saved.node, Mark())._replace(has_breakpoint=True)
    is_changed = (tree, marks) != (state.tree, state.by_name)
    state.tree, state.by_name = tree, marks
    return is_changed


def _names(shown: EditorState) -> list[str]:
    if shown.viewer:
        return [*map(str, shown.viewer.layout.boxes)]
    nodes = shown.group.nodes if shown.group else ()
    return [each.name for each in nodes if each.kind not in (GROUP_INPUT, GROUP_OUTPUT)]


def _of_run(shown: EditorState, last: Debugger, sources: SourceMap) -> dict[str, Mark]:
    live, now, marks = shown.live, perf_counter(), {}
    members = {name: sources.nodes_at(shown.address(name)) for name in _names(shown)}
    if state.reached_at != (progress := (last, last.hits.count(0))):
        state.reached, state.reached_at = last.reached(), progress
    _light(shown, last, {i: last.hits[i] for own in members.values() for i in own}, now)
    pause, reached = live.pause if live else None, state.reached or set()
    stops: dict[int | None, RunStatus] = {}
    if pause:
        stops = dict.fromkeys(pause.stack, RunStatus.IN_STACK)
        stops |= {pause.culprit: RunStatus.CULPRIT, pause.node: RunStatus.PAUSED}
    groups = {each.name for each in shown.group.nodes if each.group} if shown.group else ()
    for name, own in members.items():
        if not own:
            continue
        since = max((state.lit[i] for i in own if i in state.lit), default=None)
        found = [stops[index] for index in own if index in stops]
        found.append(RunStatus.NEVER_RUN if reached.isdisjoint(own) else RunStatus.PLAIN)
        status = max(
            found if since is None else [*found, RunStatus.LIT], key=lambda each: each.value
        )
        entries = [] if name in groups else sources.entries_at(shown.address(name))
        strength = 1 - (now - since) / GLOW if since and status == RunStatus.LIT else 1
        hits = sum(last.hits[index] for index in entries) if entries else None
        marks[name] = Mark(status, hits, strength=strength)
    return marks


def _light(shown: EditorState, last: Debugger, hits: dict[int, int], now: float) -> None:
    """Light the nodes that have run since the last look, and the values that they read."""
    if state.place != last:
        state.place, state.hits, state.lit = last, {}, {}
    fired = [index for index, count in hits.items() if count > state.hits.get(index, count)]
    lit = state.lit | dict.fromkeys(last.graph.with_inputs(fired), now) if shown.live else {}
    state.hits, state.lit = hits, {i: since for i, since in lit.items() if now - since < GLOW}

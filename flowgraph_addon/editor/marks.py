"""Works out how the run marks each shown node: lit, paused, never run, and with a breakpoint."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from time import perf_counter
from typing import NamedTuple

from bpy.types import ID, Node, Scene

from ...core import Debugger
from ...core.authoring.model import GROUP_INPUT, GROUP_OUTPUT
from ...core.debug.source_map import SourceMap, UseId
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
    """The marks of one tree that an editor shows."""

    shown: EditorState
    by_name: dict[str, Mark] = field(default_factory=dict)
    reached: set[int] | None = None
    """The shown use's graph nodes that have run or been read; None while there is no run."""
    reached_at: object = None
    place: object = None
    hits: dict[int, int] = field(default_factory=dict)
    lit: dict[int, float] = field(default_factory=dict)
    """By graph node, when it last ran or was read."""


@dataclass
class MarkedTrees:
    by_uid: dict[int, MarkedNodes] = field(default_factory=dict)


state = file_state.part(MarkedTrees)


def marked(tree: ID | None) -> MarkedNodes | None:
    """Return the marks of a tree, if an editor shows it."""
    return state.by_uid.get(tree.session_uid) if tree else None


def mark_of(node: Node) -> Mark:
    own = marked(node.id_data)
    return own.by_name.get(node.name, Mark()) if own else Mark()


def reached_in(shown: EditorState, use: UseId) -> set[int] | None:
    """Return a use's graph nodes that have run or been read, or None while there is no run."""
    if use != shown.use and (last := shown.last) and (model := shown.model):
        return last.reached(model.sources.nodes_of(use))
    return next((each.reached for each in state.by_uid.values() if each.shown is shown), None)


def update(places: Mapping[int, EditorState], scene: Scene) -> bool:
    """Mark the nodes of the shown trees, by their session_uids. Says whether any changed."""
    before, state.by_uid = state.by_uid, {}
    is_changed = before.keys() != places.keys()
    for tree, shown in places.items():
        own = state.by_uid[tree] = before.get(tree) or MarkedNodes(shown)
        own.shown, old = shown, own.by_name
        own.by_name = _marks(own, scene, tree)
        is_changed |= own.by_name != old
    return is_changed


def _marks(own: MarkedNodes, scene: Scene, tree: int) -> dict[str, Mark]:
    shown, marks = own.shown, dict[str, Mark]()
    if (last := shown.last) and (model := shown.model):
        marks = _of_run(own, last, model.sources)
    else:
        own.reached = own.reached_at = None
    for _, saved in breakpoints_in(scene, shown.uid, shown.graph_index):
        is_here = saved.tree.session_uid == tree if saved.tree else bool(shown.viewer)
        if saved.node and is_here:
            marks[saved.node] = marks.get(saved.node, Mark())._replace(has_breakpoint=True)
    return marks


def _names(shown: EditorState) -> list[str]:
    if shown.viewer:
        return [*map(str, shown.viewer.layout.boxes)]
    nodes = shown.group.nodes if shown.group else ()
    return [each.name for each in nodes if each.kind not in (GROUP_INPUT, GROUP_OUTPUT)]


def _of_run(record: MarkedNodes, last: Debugger, sources: SourceMap) -> dict[str, Mark]:
    shown = record.shown
    live, now, marks = shown.live, perf_counter(), {}
    members = {name: sources.nodes_at(shown.address(name)) for name in _names(shown)}
    if record.reached_at != (progress := (last, sources, shown.use, last.hits.count(0))):
        record.reached, record.reached_at = last.reached(sources.nodes_of(shown.use)), progress
    _light(record, last, {i: last.hits[i] for own in members.values() for i in own}, now)
    pause, reached = live.pause if live else None, record.reached or set()
    stops: dict[int | None, RunStatus] = {}
    if pause:
        stops = dict.fromkeys(pause.stack, RunStatus.IN_STACK)
        stops |= {pause.culprit: RunStatus.CULPRIT, pause.node: RunStatus.PAUSED}
    groups = {each.name for each in shown.group.nodes if each.group} if shown.group else ()
    for name, own in members.items():
        if not own:
            continue
        since = max((record.lit[i] for i in own if i in record.lit), default=None)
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


def _light(record: MarkedNodes, last: Debugger, hits: dict[int, int], now: float) -> None:
    """Light the nodes that have run since the last look, and the values that they read."""
    if record.place != last:
        record.place, record.hits, record.lit = last, {}, {}
    fired = [index for index, count in hits.items() if count > record.hits.get(index, count)]
    lit = (
        record.lit | dict.fromkeys(last.graph.with_inputs(fired), now) if record.shown.live else {}
    )
    record.hits, record.lit = hits, {i: since for i, since in lit.items() if now - since < GLOW}

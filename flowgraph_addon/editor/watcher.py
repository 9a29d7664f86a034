"""While an editor is open, keeps it in step with the asset and the run. Otherwise it sleeps."""

from array import array
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import bpy

from ...core import FlowgraphError
from ...core.view.outline import Page
from .. import file_state
from ..host import start_timer, stop_timer
from ..playback import current_session, debugging, views
from . import capturing, editor_state, lists, trees, zooming
from .editor_state import EditorState

INTERVAL, GLOW = 0.1, 0.8
"""Seconds between looks, and for which a node stays lit."""
PLAIN, DIM, LIT = (0.19, 0.19, 0.19), (0.125, 0.125, 0.125), (0.13, 0.38, 0.2)
PAUSED, IN_STACK, CULPRIT = (0.5, 0.33, 0.03), (0.32, 0.27, 0.16), (0.36, 0.07, 0.07)


@dataclass
class WatcherState:
    """What the editor showed when it was last brought up to date."""

    wants_tab: bool = False
    """Whether a new editor has yet to show its Flowgraph tab, which exists once it is drawn."""
    is_undone: bool = False
    seen: dict[str, object] = field(default_factory=dict)
    hits: dict[int, int] = field(default_factory=dict)
    lit: dict[int, float] = field(default_factory=dict)


state = file_state.part(WatcherState)


def notice_editor(_header: Any, context: Any) -> None:
    """Drawn with the node editor's header, which is how Blender tells that one has opened."""
    if views.is_editor(context.space_data):
        wake()


def wake() -> None:
    if not bpy.app.timers.is_registered(_on_timer):
        state.seen.clear()
        start_timer(_on_timer)


def after_undo(*_: Any) -> None:
    state.is_undone = True
    trees.forget()
    if editor_state.opened.current and (stored := editor_state.opened.current.stored):
        with suppress(FlowgraphError):
            editor_state.opened.current.catch_up(stored, bpy.context.scene)


def _places(tree: Any) -> Any:
    places = array("f", bytes(8 * len(tree.nodes)))
    tree.nodes.foreach_get("location", places)
    return places


def _is_dragging() -> bool:
    """Such an operator holds on to nodes and sockets."""
    running = (each for window, _ in views.editors() for each in window.modal_operators)
    # Disabling an add-on leaves its modal handlers without an operator.
    alive = filter(bpy.types.bpy_struct.as_pointer, filter(None, running))
    return any(each.bl_idname.startswith(("NODE_OT", "TRANSFORM_OT")) for each in alive)


def stop() -> None:
    editor_state.close()
    stop_timer(_on_timer)


def update(context: Any) -> None:
    editors, tree = views.editors(), trees.the_tree()
    if _is_news("awake", True):
        debugging.sync()
    paused = current_session.state.session.paused if current_session.state.session else None
    pause = paused.debugger.pause if paused and paused.debugger else None
    is_new_pause = _is_news("pause", (id(current_session.state.session), pause))
    shown = editor_state.open_asset(context, paused.uid if paused and is_new_pause else 0)
    if shown and pause and is_new_pause:
        node = pause.culprit if pause.node is None else pause.node
        roots = [each for each in pause.stack[-1:] if shown.graph.nodes[each].is_handler]
        if node is not None:
            shown.show(node, *roots)
    if shown and state.is_undone and tree.desk == shown.identity:
        shown.page = Page(*tree.page)
        shown.lay_out(shown.stored)
    if shown and _is_news("places", _places(tree)):
        capturing.capture(shown, tree)
    state.is_undone = False
    is_built = trees.mirror(shown, tree)
    for _, area in editors:
        if area.spaces.active.node_tree != tree:
            area.spaces.active.node_tree = tree
    if state.wants_tab:
        _show_tab(editors)
    if shown:
        lists.fill(shown)
        _bring_focus(shown, tree, editors)
    if (shown and _colour(shown, tree, is_built)) or is_built:
        for _, area in editors:
            area.tag_redraw()


def _on_timer() -> float | None:
    if not views.has_editor():
        debugging.sync()
        return None
    if not (
        current_session.state.is_suspended or bpy.app.is_job_running("RENDER") or _is_dragging()
    ):
        update(bpy.context)
    return INTERVAL


def _show_tab(editors: list[tuple[Any, Any]]) -> None:
    for sidebar in (
        region for _, area in editors for region in area.regions if region.type == "UI"
    ):
        with suppress(AttributeError, TypeError):
            sidebar.active_panel_category = "Flowgraph"
            sidebar.tag_redraw()
            state.wants_tab = False


def _is_news(what: str, value: Any) -> bool:
    old, state.seen[what] = state.seen.get(what, ...), value
    return bool(old != value)


def _bring_focus(shown: EditorState, tree: Any, editors: list[tuple[Any, Any]]) -> None:
    sizes = [(r.x, r.width, r.height) for _, area in editors for r in area.regions]
    is_settling = _is_news("sizes", sizes)
    if shown.focus in shown.sheet.boxes:
        trees.choose(tree, shown.focus)
    elif shown.is_framed:
        return
    lists.mark_page(shown)
    if not is_settling and all([zooming.bring_into_view(shown, *each) for each in editors]):  # noqa: C419
        shown.focus, shown.is_framed = None, True


def _colour(shown: EditorState, tree: Any, is_built: bool) -> bool:
    """Says whether there is anything new to draw."""
    last, live, now = shown.last, shown.live, perf_counter()
    hits = {index: last.hits[index] for index in shown.sheet.boxes} if last else {}
    pause = live.pause if live else None
    # The panels count delays down, though nothing else changes.
    run = (last, live, pause, live and (live.state.epoch, bool(live.state.delays) and live.frame))
    if not (_is_news("run", run) | _is_news("hits", hits) or is_built or state.lit):
        return False
    if last is None:
        shown.reached = None
    elif _is_news("reached", (shown, shown.revision, last, last.hits.count(0))):
        shown.reached = last.reached()
    fired = [i for i, count in hits.items() if count > state.hits.get(i, count if is_built else 0)]
    state.lit.update(dict.fromkeys(shown.graph.with_inputs(fired), now))
    state.hits.clear()
    state.hits.update(hits)
    for index in [index for index, since in state.lit.items() if now - since > GLOW or not live]:
        del state.lit[index]
    marks: dict[int | None, tuple[float, ...]] = {}
    if pause:
        marks = {**dict.fromkeys(pause.stack, IN_STACK), pause.culprit: CULPRIT, pause.node: PAUSED}
    for node in trees.own_nodes(tree):
        colour = (
            marks.get(node.index)
            or (CULPRIT if shown.draft.fault(node.index) else None)
            or _glow(node.index, now)
        )
        colour = colour or (None if node.is_reached else DIM)
        if node.use_custom_color != bool(colour):
            node.use_custom_color = bool(colour)
        if colour and any(abs(a - b) > 1e-3 for a, b in zip(node.color, colour, strict=True)):
            node.color = colour
    return True


def _glow(index: int, now: float) -> tuple[float, ...] | None:
    if index not in state.lit:
        return None
    faded = (now - state.lit[index]) / GLOW
    return tuple(lit + (plain - lit) * faded for lit, plain in zip(LIT, PLAIN, strict=True))

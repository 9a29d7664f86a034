"""While an editor is open, keeps it in step with the file and the run. Otherwise it sleeps."""

from dataclasses import dataclass, field

import bpy
from bpy.types import Area, Context, Header, Scene, Window

from ...core.debug.source_map import UseId
from .. import file_state
from ..compiling.edited_graphs import edited_tree
from ..compiling.program_sources import listed_sources
from ..host import modal_idnames, start_timer, stop_timer
from ..nodes import overlay
from ..nodes.typed_api import active_object, given
from ..playback import current_session, debugging, saved_breakpoints, views
from ..storage.stored import all_assets
from . import areas, graph_trees, lists, marks, opening, viewer, zooming
from .editor_state import EditorState, opened
from .node_overlay import DebugOverlay

INTERVAL = 0.1
"""The seconds between looks."""


@dataclass
class WatcherState:
    """What the editor showed when it was last brought up to date."""

    wanted_tab: str = ""
    """The sidebar's tab that the editor has yet to show. A tab exists once it has been drawn."""
    area: int = 0
    """The address of the editor that is debugged in, which is the one last turned by the user."""
    paths: dict[int, list[int]] = field(default_factory=dict)
    """By an editor's address, the session_uids of the trees that it was last seen to show."""
    seen: dict[str, object] = field(default_factory=dict)


state = file_state.part(WatcherState)


def notice_editor(_header: Header, context: Context) -> None:
    """Drawn with the node editor's header, which is how Blender tells that one has opened."""
    if views.is_editor(context.space_data):
        wake()


def wake() -> None:
    if not bpy.app.timers.is_registered(_on_timer):
        state.seen.pop("awake", None)
        start_timer(_on_timer)


def stop() -> None:
    stop_timer(_on_timer)


def after_undo(*_: object) -> None:
    """An undo may have changed the viewer's tree, and the breakpoints."""
    viewer.state.is_changed = True
    state.seen.pop("awake", None)


def before_save(*_: object) -> None:
    """Complete the trees of a graph that has been edited, since another file may link them."""
    for stored in all_assets():
        for record in stored.trees if stored.collection.is_editable else ():
            if record.tree:
                graph_trees.settle(stored, record)


def main_editor() -> tuple[Window, Area] | None:
    """Return the editor that is debugged in."""
    editors = views.editors()
    editors.sort(key=lambda each: (each[1].as_pointer() != state.area, areas.space_of(each[1]).pin))
    return editors[0] if editors else None


def update(context: Context) -> None:
    """Follow the user and the run, and then have the editor show the result."""
    scene = context.scene
    assert scene
    if saved_breakpoints.follow_renaming(scene) | _is_news("awake", True):
        debugging.sync()
    _follow_editors(context, scene)
    _follow_click(scene)
    _follow_pause(scene)
    present(context)


def present(context: Context) -> None:
    """Have the editor show its state."""
    scene, editor, shown = context.scene, main_editor(), opened.current
    assert scene
    if not isinstance(overlay.state.current, DebugOverlay):
        overlay.state.current = DebugOverlay()
    if shown and shown.is_asset and shown.stored is None:
        shown = opened.current = None
    if shown:
        shown = opening.open_program(scene, shown.uid)
    is_changed = bool(shown and shown.viewer and viewer.write_page(shown))
    trees = areas.trees_for(shown) if shown else []
    if editor and areas.space_of(editor[1]).pin and areas.trees_in(editor[1])[:1] != trees[:1]:
        state.area = 0  # A pinned editor keeps its tree, if there is another to turn.
        editor = main_editor()
    if shown:
        stored = shown.stored
        if shown.wants_model or (stored and not edited_tree(stored, shown.graph_index)):
            shown.build_model(scene)
        is_changed |= lists.fill(shown)
        if editor:
            areas.turn(editor[1], shown)
            state.paths[editor[1].as_pointer()] = _uids_in(editor[1])
        if trees:
            _bring_focus(shown, trees[-1], editor)
    if editor and state.wanted_tab and areas.show_tab(editor[1], state.wanted_tab):
        state.wanted_tab = ""
    places = _further_places(context, editor[1] if editor else None)
    if shown and trees:
        places[trees[-1].session_uid] = shown
    is_changed |= marks.update(places, scene)
    lives = filter(None, (each.live for each in places.values()))
    # The panels count delays down, though nothing else changes.
    runs = [(e, e.pause, e.state.epoch, bool(e.state.delays) and e.frame) for e in lives]
    if _is_news("run", (runs, shown, shown and shown.model, opened.refusal)) or is_changed:
        for _, area in views.editors():
            area.tag_redraw()


def turn_to_area(context: Context) -> None:
    """Debug in the editor that an operator has been called from, if that is a further one."""
    area, editor = context.area, main_editor()
    if area and editor and area != editor[1] and views.is_editor(area.spaces.active):
        state.area = area.as_pointer()
        opening.open_trees(given(context.scene), areas.trees_in(area), active_object(context))


def _further_places(context: Context, main: Area | None) -> dict[int, EditorState]:
    """Return the states of the other editors, by the session_uid of the tree that each shows."""
    found, scene = {}, given(context.scene)
    for _, area in views.editors():
        trees = areas.trees_in(area)
        if trees and area != main and trees[0].bl_idname != views.VIEWER_TYPE:
            last = marks.marked(trees[-1])
            before = last.shown if last and last.shown is not opened.current else None
            shown = opening.state_beside(scene, trees, active_object(context), before)
            found[trees[-1].session_uid] = shown
    return found


def _on_timer() -> float | None:
    if not views.has_editor():
        debugging.sync()
        return None
    is_busy = current_session.state.is_suspended or bpy.app.is_job_running("RENDER")
    if not (is_busy or _is_dragging()):
        update(bpy.context)
    return INTERVAL


def _is_dragging() -> bool:
    """Whether an operator is running that holds on to nodes and sockets."""
    running = (each for window, _ in views.editors() for each in modal_idnames(window))
    return any(each.startswith(("NODE_OT", "TRANSFORM_OT")) for each in running)


def _is_news(what: str, value: object) -> bool:
    old, state.seen[what] = state.seen.get(what, ...), value
    return bool(old != value)


def _uids_in(area: Area) -> list[int]:
    return [each.session_uid for each in areas.trees_in(area)]


def _follow_editors(context: Context, scene: Scene) -> None:
    """Open what the user has turned an editor to, and debug the use of the active object."""
    active = context.view_layer.objects.active if context.view_layer else None
    shown = opened.current
    if shown and not shown.is_asset and shown.uid != scene.session_uid:
        shown = opened.current = None
    # An undo takes away the trees that were written after its step. They are written again.
    is_lost = shown and shown.is_asset and shown.tree and not opening.tree_with(shown.tree.id)
    for _, area in views.editors():
        before, trees = state.paths.get(area.as_pointer()), areas.trees_in(area)
        now = state.paths[area.as_pointer()] = _uids_in(area)
        is_viewer = areas.space_of(area).tree_type == views.VIEWER_TYPE
        if opened.current is None and (is_viewer or not trees):
            _open_first_asset(scene, is_viewer)
        elif (opened.current is None or now != before) and not (is_lost or is_viewer):
            state.area = area.as_pointer()
            opening.open_trees(scene, trees, active)
    if _is_news("active", active and active.session_uid) and opened.current:
        opening.choose_use(opened.current, scene, active)


def _open_first_asset(scene: Scene, is_viewer: bool) -> None:
    """Give an editor that shows nothing an imported graph. One that is refused is tried once."""
    assets = [stored for each in listed_sources(scene) if (stored := each.stored)]
    assets.sort(key=lambda each: each.is_editable == is_viewer)
    if not assets:
        opening.open_behaviour(scene, None)
    elif _is_news("tried", (assets[0].collection.session_uid, assets[0].revision)):
        opening.open_program(scene, assets[0].collection.session_uid)


def _follow_click(scene: Scene) -> None:
    """Debug the use that has just been clicked, if it is one of the shown tree."""
    session, shown = current_session.state.session, opened.current
    click = session.click if session else None
    if not (_is_news("click", click) and click and shown and shown.tree and not shown.is_asset):
        return
    if click.running is shown.playing:
        nodes = (each.node for each in click.remarks if each.node is not None)
        reached = [each.use for each in (shown.address_for(node, scene) for node in nodes) if each]
        own = {UseId.of(each) for each in shown.uses(scene) if each.tree.id == shown.tree.id}
        if shown.use not in reached:
            shown.use = next((each for each in reached if each in own), shown.use)


def _follow_pause(scene: Scene) -> None:
    """Go to where the debugger has just stopped."""
    session = current_session.state.session
    paused = session.paused if session else None
    pause = paused.debugger.pause if paused and paused.debugger else None
    if not (_is_news("pause", (id(session), pause)) and paused and pause):
        return
    shown = opening.open_program(scene, paused.program.uid, paused.program.instance)
    state.wanted_tab = areas.DEBUG_TAB
    node = pause.culprit if pause.node is None else pause.node
    if shown and node is not None and (address := shown.address_for(node, scene)):
        nodes = paused.player.graph.nodes
        shown.show(address, scene, *(each for each in pause.stack[-1:] if nodes[each].is_handler))


def _bring_focus(
    shown: EditorState, tree: bpy.types.NodeTree, editor: tuple[Window, Area] | None
) -> None:
    """Select the node in focus, and zoom to it once the editor has drawn it and is at rest."""
    sizes = [(each.x, each.width, each.height) for each in editor[1].regions] if editor else []
    is_settling = _is_news("view", (sizes, tree.session_uid, len(tree.nodes)))
    node = tree.nodes.get(shown.focus or "")
    if shown.focus is None and shown.is_framed:
        return
    if node and not (node.select and tree.nodes.active == node):
        for each in tree.nodes:
            each.select = each == node
        tree.nodes.active = node
    if editor is None or (
        not is_settling and zooming.bring_into_view(*editor, tree, node, shown.is_framed)
    ):
        shown.focus, shown.is_framed = None, True
        shown.visited.add(tree.session_uid)

"""The one session that may be running, and how it gives way to saving, undo and export."""

from dataclasses import dataclass

import bpy
from bpy.types import Scene

from ...core import gc_pause
from .. import file_state
from ..bindings import authored_values
from ..bodies.poses import switch_simulation_off
from ..bodies.world_collections import has_cycle
from ..compiling.format_adapter import adapters_of
from ..compiling.program import Program, build_program
from ..compiling.program_sources import ProgramSource, sources_in
from ..compiling.scopes import Scopes
from ..nodes import socket_backups
from ..nodes.typed_api import given
from ..scene_map.dependencies import is_offset_fixed
from . import (
    bake_records,
    covered_edits,
    edited_copies,
    game_view,
    repeated_operators,
    saved_values,
    timeline_tweaks,
)
from .scene_setup import reveal
from .scene_stepper import layer_of
from .session import Session


@dataclass
class SessionState:
    """The session of the open file."""

    session: Session | None = None
    last: Session | None = None
    """The running or most recent session, for its log."""
    is_suspended: bool = False
    """While true, the scene is as authored, and links to Blender data may be stale."""
    played_at: tuple[int, float] | None = None
    """The scene's id and the frame of the recorded authored values, while those may be unkeyed."""


state = file_state.part(SessionState)


def begin(scene: Scene, on_timeline: bool, is_debugged: bool = False) -> Session:
    """End any session, and start one. Bakes are set aside for as long as it runs."""
    moment = state.played_at if on_timeline else _moment(scene)
    _drop_session()
    socket_backups.restore_all()  # No timer runs in a script that has just enabled the add-on.
    bake_records.set_aside()
    # A frame handler updates the scene only for what is mapped from its world matrix.
    is_needed = not (on_timeline and all(is_offset_fixed(e) for e in bpy.data.objects if e.parent))
    if is_needed and bpy.context.view_layer:
        bpy.context.view_layer.update()
    try:
        with gc_pause.paused():
            state.session = state.last = Session(scene, on_timeline, is_debugged)
    except BaseException:
        end()
        raise
    state.played_at = moment
    repeated_operators.look()
    return state.session


def end() -> None:
    """End any session, and give the scene back as it was authored or baked."""
    _drop_session()
    bake_records.put_back()


def _drop_session() -> None:
    saved_values.flush()
    was_playing = is_playing()
    for running in state.session.assets if state.session else ():
        running.sounds.fall_silent()
    state.session, state.is_suspended = None, False
    game_view.restore()
    restore_scene()
    if was_playing and (scene := bpy.context.scene) and has_cycle(scene):
        # Blender would start a body from where its parent was in the run.
        switch_simulation_off(scene)
        layer_of(scene).update()
        authored_values.restore_all()
    state.played_at = None


def restore_scene() -> None:
    """Undo whatever any play has done to the open file, but for what the user has edited."""
    edited_copies.save_edits()
    with covered_edits.made_again():
        animated = authored_values.restore_all()
    if is_at_played_frame():
        timeline_tweaks.keep_through_update(animated, layer_of(given(bpy.context.scene)))
    else:
        state.played_at = None


def is_at_played_frame() -> bool:
    """Whether the recorded authored values are those of the current frame."""
    return bpy.context.scene is not None and state.played_at == _moment(bpy.context.scene)


def keep_tweaks() -> None:
    """Have `restore_scene` keep the values that are not keyed yet, as it does after Play."""
    if state.session is None and bpy.context.scene:
        state.played_at = _moment(bpy.context.scene)


def drop_tweaks() -> None:
    """Call when the frame changes, which on the timeline drops such values as it always does."""
    if not (is_playing() or state.is_suspended):
        state.played_at = None


def _moment(scene: Scene) -> tuple[int, float]:
    return scene.session_uid, scene.frame_current_final


def suspend() -> None:
    """Give the scene back until `resume`, for a save, an undo or an export."""
    state.is_suspended = True
    game_view.restore()
    restore_scene()
    bake_records.put_back()


def resume() -> None:
    """Show the session again after `suspend`, or end it if the scene no longer fits it."""
    state.is_suspended = False
    restore_scene()
    scene = scene_of_session()
    if scene:
        bake_records.set_aside()
    if (
        state.session is None
        or scene is None
        or (state.session.rebind(scene) and (state.session.on_timeline or not state.session.assets))
    ):
        end()
    else:
        state.session.show()


def restart_by_event() -> bool:
    """Restart a graph that has an event for that, and the other assets anew.

    Returns False, and does nothing, if no running graph has one.
    """
    scene, session = scene_of_session(), state.session
    running = (each for each in session.assets if not each.player.stopped) if session else ()
    kept = next((each for each in running if each.adapter.restart_event), None)
    if not (scene and session and kept and kept.adapter.restart_event):
        return False
    kept.player.send(kept.adapter.restart_event)
    restore_scene()
    sources, scopes = {(each.uid, each.instance): each for each in sources_in(scene)}, Scopes(scene)
    for place, other in enumerate(session.assets):
        if other is not kept and (source := sources.get((other.uid, other.program.instance))):
            other.sounds.fall_silent()
            session.assets[place] = session.start(source, scopes) or other
    resume()
    return True


def program_of(source: ProgramSource, scene: Scene) -> Program:
    """Return the program of a source: the playing one, or else a new one. Raises FlowgraphError."""
    playing = (each.program for each in state.session.assets) if state.session else ()
    if found := next(
        (p for p in playing if (p.uid, p.instance) == (source.uid, source.instance)), None
    ):
        return found
    with bake_records.aside():
        changes = reveal(scene, adapters_of(source.settings.formats if source.stored else ()))
        try:
            return build_program(source, scene)
        finally:
            authored_values.restore(field for field, _ in changes)


def scene_of_session() -> Scene | None:
    """Return the scene that is playing, or following the timeline."""
    uid = state.session.scene_uid if state.session else None
    return next((scene for scene in bpy.data.scenes if scene.session_uid == uid), None)


def is_playing() -> bool:
    """Whether Play, rather than the timeline, is running."""
    return state.session is not None and not state.session.on_timeline

"""What Flowgraph does when Blender changes frame, saves, loads, undoes or exports."""

from contextlib import ExitStack

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from .. import file_state
from ..compiling.program_sources import ProgramSource, forget_sources
from ..compiling.start_frame import note_saved_starts
from ..exporting import exporter
from ..exporting.stock import Settings
from ..host import start_timer, stop_timer
from ..nodes import socket_backups
from ..nodes.typed_api import given
from ..scene_map.blocks import TEMPORARY
from ..storage.stored import drop_shape_key_pointers
from ..storage.takes import on_choice
from . import (
    bake_records,
    covered_edits,
    current_session,
    edited_copies,
    markers,
    repeated_operators,
    saved_values,
    shading,
    takes,
    timeline,
    timeline_tweaks,
    viewport,
)


def on_frame(scene: Scene, *_: object) -> None:
    """Bring the graphs to the new frame, if the scene follows the timeline."""
    current_session.drop_tweaks()
    timeline.follow(scene)


def on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    """Note which kinds of data an update of the scene has changed."""
    if scene.get(TEMPORARY):
        return
    timeline.note_update()
    if depsgraph.id_type_updated("COLLECTION"):
        forget_sources()
    if play := viewport.state.play:
        play.scene_updated = True
    if not (session := current_session.state.session):
        return
    if session.body_watcher:
        session.body_watcher.note_update(depsgraph)
    for each in edited_copies.pinned_objects():
        edited_copies.watch(each)
    layer = given(depsgraph.view_layer)
    if not current_session.state.is_suspended and repeated_operators.is_due(layer):
        start_timer(repeated_operators.repeat)
    if active := layer.objects.active:
        edited_copies.watch(active)
        covered_edits.watch(active)
        if active.mode not in ("OBJECT", "POSE") and active.data and active.data.get(TEMPORARY):
            start_timer(edit_the_original)


def edit_the_original() -> None:
    """End playback, since the user has begun to edit a mesh of which it shows a copy."""
    scene, active = current_session.scene_of_session(), given(bpy.context.view_layer).objects.active
    if scene and active and (mode := active.mode) != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
        ProgramSource(scene).settings.follow_timeline = False
        viewport.stop()
        bpy.ops.object.mode_set(mode=mode)


def before_load(*_: object) -> None:
    """End playback before the open file is replaced."""
    viewport.detach()
    current_session.end()


def after_load(*_: object) -> None:
    """Start with an empty state, and follow the timeline if the opened scene does."""
    file_state.replace()
    note_saved_starts()
    for scene in bpy.data.scenes:
        markers.record_older(scene)
    if bpy.context.view_layer and ProgramSource(given(bpy.context.scene)).settings.follow_timeline:
        bpy.context.view_layer.update()  # A file does not hold world matrices.
    resume_playback()


def before_undo(*_: object) -> None:
    """Restore the authored values before an undo or a redo."""
    current_session.suspend()
    if current_session.state.session and bpy.context.view_layer:
        # Undo keeps the dependency graph, which still points to the copies that were just removed.
        bpy.context.view_layer.update()


def after_undo(*_: object) -> None:
    """Show the played state again, unless an operator is about to be repeated without it."""
    if repeated_operators.is_being_repeated():
        current_session.suspend()
        given(bpy.context.view_layer).update()
        start_timer(_resume_if_needed)
        if session := current_session.state.session:
            session.is_remapping_due = True
    else:
        resume_playback()


def before_save(*_: object) -> None:
    """Restore the authored values and shading, so that the file keeps nothing of playback."""
    current_session.suspend()
    shading.restore()
    drop_shape_key_pointers()


def resume_playback(*_: object) -> None:
    """Show the played state again after a save, a load, an undo or an export."""
    forget_sources()
    timeline.state.is_updated = True
    current_session.resume()
    if current_session.is_playing():
        viewport.override_shading()
    else:
        viewport.detach()
        if bpy.context.scene:
            timeline.follow(bpy.context.scene)


def before_export(settings: Settings) -> None:
    """Restore the authored values, and prepare the scene for Blender's glTF exporter."""
    socket_backups.restore_all()  # No timer runs in a script that has just enabled the add-on.
    if current_session.is_at_played_frame():
        current_session.suspend()  # It gives back what Play has set aside at this frame.
        tweaks = timeline_tweaks.keyed_values()
    else:
        tweaks = timeline_tweaks.keyed_values()
        current_session.suspend()
    scene = current_session.scene_of_session()
    if scene := bpy.context.scene if bake_records.set_aside() else scene:
        # The exporter has chosen its frame, and what was restored may be that of another.
        timeline_tweaks.evaluate_frame(scene, tweaks)
    current_session.keep_tweaks()
    # The exporter does not call back if it fails.
    start_timer(_resume_if_needed)
    for hooks in exporter.hooks_of(settings):
        hooks.begin(settings)


def after_export(settings: Settings) -> None:
    """Finish a glTF export, and resume playback."""
    for hooks in exporter.hooks_of(settings):
        hooks.end(settings)
    resume_playback()


def _resume_if_needed() -> None:
    """Resume playback if it is still suspended, or has not been started."""
    if current_session.state.is_suspended or current_session.state.session is None:
        resume_playback()


HANDLERS = {
    "frame_change_pre": on_frame,
    "depsgraph_update_post": on_update,
    "render_init": timeline.before_render,
    "render_complete": timeline.after_render,
    "render_cancel": timeline.after_render,
    "load_pre": before_load,
    "load_post": after_load,
    "load_post_fail": resume_playback,
    "save_pre": before_save,
    "save_post": resume_playback,
    "save_post_fail": resume_playback,
    "undo_pre": before_undo,
    "undo_post": after_undo,
    "redo_pre": before_undo,
    "redo_post": resume_playback,
}


def register(undo: ExitStack) -> None:
    """Add the handlers to Blender, and their removal to `undo`."""
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).append(persistent(handler))
        undo.callback(getattr(bpy.app.handlers, name).remove, handler)
    saved_values.register(undo)
    on_choice.append(takes.show)
    undo.callback(on_choice.clear)
    # The open file may hold a played pose, and its data is out of reach while registering.
    start_timer(_resume_if_needed)
    undo.callback(stop_timer, _resume_if_needed)

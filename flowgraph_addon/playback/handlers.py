"""What Flowgraph does when Blender changes frame, saves, loads, undoes or exports."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .. import file_state
from ..compiling.program_sources import forget_sources
from ..exporting import exporter
from ..host import start_timer, stop_timer
from ..storage.takes import on_choice
from . import bake_records, clock, current_session, shading, takes, timeline, viewport


def on_frame(scene: Any, *_: Any) -> None:
    timeline.follow(scene)


def on_update(_scene: Any, depsgraph: Any) -> None:
    timeline.note_update()
    if depsgraph.id_type_updated("COLLECTION"):
        forget_sources()
    if viewport.state.play:
        viewport.state.play.scene_updated = True


def before_load(*_: Any) -> None:
    viewport.detach()
    current_session.end()


def after_load(*_: Any) -> None:
    file_state.replace()
    clock.note_saved_starts()
    carry_on()


def step_aside(*_: Any) -> None:
    current_session.suspend()


def before_save(*_: Any) -> None:
    current_session.suspend()
    shading.restore()


def carry_on(*_: Any) -> None:
    forget_sources()
    current_session.resume()
    if current_session.is_playing():
        viewport.override_shading()
    else:
        viewport.detach()
        if bpy.context.scene:
            timeline.follow(bpy.context.scene)


def before_export(settings: Any) -> None:
    current_session.suspend()
    scene = current_session.scene_of_session()
    if scene := bpy.context.scene if bake_records.set_aside() else scene:
        # The exporter has chosen its frame, and what was given back may be that of another.
        scene.frame_set(scene.frame_current)
    # The exporter does not call back if it fails.
    start_timer(_catch_up)
    for hooks in exporter.hooks_of(settings):
        hooks.begin(settings)


def after_export(settings: Any) -> None:
    for hooks in exporter.hooks_of(settings):
        hooks.end(settings)
    carry_on()


def _catch_up() -> None:
    if current_session.state.is_suspended or current_session.state.session is None:
        carry_on()


HANDLERS = {
    "frame_change_pre": on_frame,
    "depsgraph_update_post": on_update,
    "render_init": timeline.before_render,
    "render_complete": timeline.after_render,
    "render_cancel": timeline.after_render,
    "load_pre": before_load,
    "load_post": after_load,
    "load_post_fail": carry_on,
    "save_pre": before_save,
    "save_post": carry_on,
    "save_post_fail": carry_on,
    "undo_pre": step_aside,
    "undo_post": carry_on,
    "redo_pre": step_aside,
    "redo_post": carry_on,
}


def register(undo: ExitStack) -> None:
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).append(persistent(handler))
        undo.callback(getattr(bpy.app.handlers, name).remove, handler)
    on_choice.append(takes.show)
    undo.callback(on_choice.clear)
    # The open file may hold a played pose, and its data is out of reach while registering.
    start_timer(_catch_up)
    undo.callback(stop_timer, _catch_up)

"""What Flowgraph does when Blender changes frame, saves, loads, undoes or exports."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from . import clock, control, shading, timeline, viewport


@persistent
def on_frame(scene: Any, *_: Any) -> None:
    timeline.follow(scene)


@persistent
def on_update(*_: Any) -> None:
    if viewport.play:
        viewport.play.scene_updated = True


@persistent
def before_load(*_: Any) -> None:
    viewport.detach()
    control.end()
    control.last = None


@persistent
def after_load(*_: Any) -> None:
    clock.note_saved_starts()
    carry_on()


@persistent
def step_aside(*_: Any) -> None:
    control.suspend()


@persistent
def before_save(*_: Any) -> None:
    control.suspend()
    shading.give_back()


@persistent
def carry_on(*_: Any) -> None:
    control.resume()
    if control.is_playing():
        viewport.lend_shading()
    else:
        viewport.detach()
        if bpy.context.scene:
            timeline.follow(bpy.context.scene)


def before_export(_settings: Any) -> None:
    control.suspend()
    # The exporter does not call back if it fails.
    if not bpy.app.timers.is_registered(_after_failed_export):
        bpy.app.timers.register(_after_failed_export)


def after_export(_settings: Any) -> None:
    carry_on()


def _after_failed_export() -> None:
    if control.is_suspended:
        carry_on()


HANDLERS = {
    "frame_change_pre": on_frame,
    "depsgraph_update_post": on_update,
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


def register() -> None:
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_after_failed_export):
        bpy.app.timers.unregister(_after_failed_export)

"""The operators that make and remove a bake."""

from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import bpy

from ...core import gc_pause
from ...core.diagnostics import printable
from .. import file_state
from ..playback import bake_records, current_session, timeline, viewport, views
from ..playback.baking import Bake, remove_bake
from .transport import AssetOperator


@dataclass
class BakeState:
    """The bake that is running, if one is."""

    progress: float | None = None
    """The part that is done."""
    timers: list[tuple[int, bpy.types.Timer]] = field(default_factory=list)
    """Its timer, with the address of that timer's window."""


state = file_state.part(BakeState)


class BakeOperator(AssetOperator):
    """Turn what the timeline shows over the frame range into keyframes, replacing the last bake"""

    bl_idname, bl_label = "flowgraph.bake", "Bake to Keyframes"
    # With priority, Blender 4.3 does not trip over the dead handler of a disabled add-on.
    bl_options = {"UNDO", "MODAL_PRIORITY"}  # noqa: RUF012

    @classmethod
    def unregister(cls) -> None:
        """Blender drops a running operator without cancelling it."""
        _release(bpy.context)

    def execute(self, context: Any) -> Any:
        with gc_pause.paused():
            self._prepare(context.scene)
            for _ in self._recording:
                pass
            return self._finish(context)

    def invoke(self, context: Any, _event: Any) -> Any:
        self._prepare(context.scene)
        manager = context.window_manager
        window = context.window
        state.timers.append((window.as_pointer(), manager.event_timer_add(0.01, window=window)))
        manager.modal_handler_add(self)
        context.workspace.status_text_set("Baking. Esc cancels")
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type == "ESC":
            self.cancel(context)
            timeline.follow(context.scene)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        until = perf_counter() + 0.25
        with gc_pause.paused():
            for done in self._recording:
                if perf_counter() > until:
                    state.progress = done
                    views.redraw(sidebar_only=True)
                    return {"RUNNING_MODAL"}
        _release(context)
        return self._finish(context)

    def cancel(self, context: Any) -> None:
        _release(context)
        current_session.end()

    def _prepare(self, scene: bpy.types.Scene) -> None:
        if viewport.state.play:
            viewport.stop()
        self._bake = Bake(scene, range(scene.frame_start, scene.frame_end + 1))
        self._recording = self._bake.record()

    def _finish(self, context: Any) -> Any:
        if refusal := self._bake.refusal():
            current_session.end()
            timeline.follow(context.scene)
            self.report({"ERROR"}, printable(f"Nothing was baked. {refusal}"))
            return {"CANCELLED"}
        self.report({"INFO"}, f"Baked {self._bake.write()} properties")
        return {"FINISHED"}


class RemoveBakeOperator(bpy.types.Operator):
    """Remove the baked keyframes, and put the scene back as it was before"""

    bl_idname, bl_label = "flowgraph.remove_bake", "Remove Bake"
    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: bpy.types.Context | None) -> bool:
        cls.poll_message_set("The scene has no bake")
        return bool(context and context.scene and bake_records.is_baked(context.scene))

    def execute(self, context: Any) -> Any:
        if viewport.state.play:
            viewport.stop()
        remove_bake(context.scene)
        return {"FINISHED"}


def _release(context: Any) -> None:
    state.progress = None
    while state.timers:
        address, timer = state.timers.pop()
        views.remove_timer(address, timer)
        if window := views.window_at(address):
            with context.temp_override(window=window):
                window.workspace.status_text_set(None)
            views.redraw(sidebar_only=True)


CLASSES = (BakeOperator, RemoveBakeOperator)

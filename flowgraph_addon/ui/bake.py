"""The Bake operator, and its progress."""

from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import bpy

from .. import file_state
from ..playback import current_session, timeline, viewport, views
from ..playback.baking import Bake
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
    """Turn what the timeline shows over the scene's frame range into ordinary keyframes"""

    bl_idname, bl_label = "flowgraph.bake", "Bake to Keyframes"
    # With priority, Blender 4.3 does not trip over the dead handler of a disabled add-on.
    bl_options = {"UNDO", "MODAL_PRIORITY"}  # noqa: RUF012

    @classmethod
    def unregister(cls) -> None:
        """Blender drops a running operator without cancelling it."""
        _release(bpy.context)

    def execute(self, context: Any) -> Any:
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

    def _prepare(self, scene: Any) -> None:
        if viewport.state.play:
            viewport.stop()
        self._bake = Bake(scene, range(scene.frame_start, scene.frame_end + 1))
        self._recording = self._bake.record()

    def _finish(self, context: Any) -> Any:
        session = current_session.state.session
        uids = [*session.refused, *(running.uid for running in session.assets)] if session else []
        found = [each for uid in uids if session for each in session.diagnostics(uid)]
        if errors := [each for each in found if each.severity == "error"]:
            current_session.end()
            timeline.follow(context.scene)
            self.report({"ERROR"}, f"Nothing was baked. {errors[0].plain_text()}")
            return {"CANCELLED"}
        self.report({"INFO"}, f"Baked {self._bake.write()} properties")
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


CLASSES = (BakeOperator,)

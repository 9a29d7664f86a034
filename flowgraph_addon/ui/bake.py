"""The Bake operator, and its progress."""

from time import perf_counter
from typing import Any

from ..playback import control, timeline, viewport, views
from ..playback.baking import Bake
from .transport import AssetOperator

progress: float | None = None
"""The part that is done, while a bake runs."""


class BakeOperator(AssetOperator):
    """Turn what the timeline shows over the scene's frame range into ordinary keyframes"""

    bl_idname, bl_label = "flowgraph.bake", "Bake to Keyframes"
    bl_options = {"UNDO"}  # noqa: RUF012

    def execute(self, context: Any) -> Any:
        self._prepare(context.scene)
        for _ in self._recording:
            pass
        return self._finish(context)

    def invoke(self, context: Any, _event: Any) -> Any:
        self._prepare(context.scene)
        manager = context.window_manager
        self._timer = manager.event_timer_add(0.01, window=context.window)
        manager.modal_handler_add(self)
        context.workspace.status_text_set("Baking. Esc cancels")
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        global progress
        if event.type == "ESC":
            self.cancel(context)
            timeline.follow(context.scene)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        until = perf_counter() + 0.25
        for done in self._recording:
            if perf_counter() > until:
                progress = done
                views.redraw(sidebar_only=True)
                return {"RUNNING_MODAL"}
        self._release(context)
        return self._finish(context)

    def cancel(self, context: Any) -> None:
        self._release(context)
        control.end()

    def _prepare(self, scene: Any) -> None:
        if viewport.play:
            viewport.stop()
        self._bake = Bake(scene, range(scene.frame_start, scene.frame_end + 1))
        self._recording = self._bake.record()

    def _release(self, context: Any) -> None:
        global progress
        progress = None
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        views.redraw(sidebar_only=True)

    def _finish(self, context: Any) -> Any:
        session = control.session
        uids = [*session.refused, *(actor.uid for actor in session.actors)] if session else []
        found = [each for uid in uids if session for each in session.diagnostics(uid)]
        if errors := [each for each in found if each.severity == "error"]:
            control.end()
            timeline.follow(context.scene)
            self.report({"ERROR"}, f"Nothing was baked. {errors[0]}")
            return {"CANCELLED"}
        self.report({"INFO"}, f"Baked {self._bake.write()} properties")
        return {"FINISHED"}


CLASSES = (BakeOperator,)

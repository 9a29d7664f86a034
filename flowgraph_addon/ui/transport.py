"""Play, Pause, Step, Restart and Stop."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatVectorProperty
from mathutils import Vector

from ...core.diagnostics import printable
from ...core.runtime.inputs import LEFT, RIGHT
from ..compiling.program_sources import listed_sources
from ..playback import viewport, views
from ..playback.keyboard import CODES
from ..playback.picking import Ray

BUTTONS = {"LEFTMOUSE": LEFT, "RIGHTMOUSE": RIGHT}


class AssetOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("The scene has no behaviour graph")
        return bool(listed_sources(context.scene))


class PlayingOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, _context: Any) -> bool:
        cls.poll_message_set("Nothing is playing")
        return viewport.state.play is not None


def begin(operator: Any, context: Any, records: bool, paused: bool, stepping: int = 0) -> Any:
    session = viewport.start(context, records, paused, stepping)
    if viewport.state.play is None:
        faults = [found for each in session.refused.values() for found in each]
        why = faults[0].message if faults else "Every asset is switched off."
        operator.report({"ERROR"}, printable(f"Nothing can play. {why}"))
        return {"CANCELLED"}
    views.redraw(sidebar_only=False)
    return {"FINISHED"}


class PlayOperator(AssetOperator):
    """Run the scene's graphs in real time. Click and hover the model; Esc stops"""

    bl_idname, bl_label = "flowgraph.play", "Play"

    record: BoolProperty(name="Record", description="Keep the run as a take", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        recording = "Play, and keep the clicks, hovers and edits as a take for the timeline"
        return recording if properties.record else str(cls.__doc__)

    def execute(self, context: Any) -> Any:
        if viewport.state.play is None:
            return begin(self, context, self.record, paused=False)
        viewport.state.play.records |= self.record
        viewport.resume()
        return {"FINISHED"}


class PauseOperator(PlayingOperator):
    """Hold the graphs where they are"""

    bl_idname, bl_label = "flowgraph.pause", "Pause"

    def execute(self, _context: Any) -> Any:
        if viewport.state.play:
            viewport.state.play.is_paused = True
        return {"FINISHED"}


class StepOperator(AssetOperator):
    """Play to the end of the next frame, and pause"""

    bl_idname, bl_label = "flowgraph.step", "Step"

    def execute(self, context: Any) -> Any:
        if viewport.state.play is None:
            return begin(self, context, records=False, paused=True)
        viewport.state.play.is_paused = True
        viewport.step()
        views.redraw(sidebar_only=True)
        return {"FINISHED"}


class RestartOperator(PlayingOperator):
    """Play again from the beginning. A game level keeps its Globals"""

    bl_idname, bl_label = "flowgraph.restart", "Restart"

    def execute(self, context: Any) -> Any:
        if viewport.restart_by_event():
            return {"FINISHED"}
        return begin(
            self, context, bool(viewport.state.play and viewport.state.play.records), paused=False
        )


class StopOperator(PlayingOperator):
    """Stop playing, and put the scene back as it was"""

    bl_idname, bl_label = "flowgraph.stop", "Stop"

    def execute(self, _context: Any) -> Any:
        _stop()
        return {"FINISHED"}


def _stop() -> None:
    records = viewport.state.play and viewport.state.play.records
    viewport.stop()
    if records:
        bpy.ops.ed.undo_push(message="Record Take")


class RayOperator(PlayingOperator):
    bl_options = {"INTERNAL"}  # noqa: RUF012
    origin: FloatVectorProperty(name="Origin", description="Where the ray starts, in the world")
    direction: FloatVectorProperty(
        name="Direction", description="Where the ray points", default=(0, 0, -1)
    )

    def follow(self, ray: Ray) -> None:
        raise NotImplementedError

    def execute(self, _context: Any) -> Any:
        direction = Vector(self.direction)
        if not direction.length:
            self.report({"ERROR"}, "The direction has no length")
            return {"CANCELLED"}
        self.follow(Ray(Vector(self.origin), direction.normalized()))
        return {"FINISHED"}


class ClickOperator(RayOperator):
    """Click whatever a ray meets first, as the mouse would"""

    bl_idname, bl_label = "flowgraph.click", "Click"

    def follow(self, ray: Ray) -> None:
        viewport.click_along(ray)


class HoverOperator(RayOperator):
    """Hover whatever a ray meets first, as the mouse would"""

    bl_idname, bl_label = "flowgraph.hover", "Hover"

    def follow(self, ray: Ray) -> None:
        viewport.hover_along(ray)


class InteractOperator(PlayingOperator):
    """Pass the mouse and the keys to the playing graphs"""

    bl_idname, bl_label = "flowgraph.interact", "Flowgraph"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def invoke(self, context: Any, _event: Any) -> Any:
        self._play, self._taken = viewport.state.play, dict[int, bool]()
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: Any, event: Any) -> Any:
        play = viewport.state.play
        if play is None or play is not self._play:
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS":
            _stop()
            return {"CANCELLED"}
        mouse = (event.mouse_x, event.mouse_y)
        if event.type == "MOUSEMOVE":
            play.mouse.at = mouse
        elif event.type == "WINDOW_DEACTIVATE":
            play.mouse.at = None
            play.keyboard.let_go()
        if event.type in BUTTONS:
            is_taken = self._take_button(event, mouse)
        else:
            is_key = event.type in CODES and event.value in ("PRESS", "RELEASE")
            is_taken = is_key and viewport.key(event)
        return {"RUNNING_MODAL" if is_taken else "PASS_THROUGH"}

    def _take_button(self, event: Any, mouse: tuple[int, int]) -> bool:
        button = BUTTONS[event.type]
        if event.value in ("PRESS", "DOUBLE_CLICK"):
            # With a modifier the click is Blender's, to navigate or to select the object.
            is_plain = not (event.alt or event.ctrl or event.shift or event.oskey)
            self._taken[button] = is_plain and viewport.click(mouse, button)
        elif event.value == "RELEASE":
            viewport.release(button)
        return self._taken.get(button, False)

    def cancel(self, _context: Any) -> None:
        """The window is closing. The timer notices, and gives the scene back."""


CLASSES = (
    PlayOperator,
    PauseOperator,
    StepOperator,
    RestartOperator,
    StopOperator,
    ClickOperator,
    HoverOperator,
    InteractOperator,
)

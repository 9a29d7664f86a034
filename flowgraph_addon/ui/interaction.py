"""The operators that pass the mouse, the keys and scripted rays to the playing graphs."""

from bpy.props import FloatVectorProperty
from bpy.types import Context, Event
from mathutils import Vector

from ...core.runtime.inputs import LEFT, RIGHT
from ..nodes.typed_api import Status, given
from ..playback import viewport, viewport_input
from ..playback.keyboard import CODES
from ..playback.picking import Ray
from .transport import PlayingOperator, stop_with_undo_step

BUTTONS = {"LEFTMOUSE": LEFT, "RIGHTMOUSE": RIGHT}
NOTCHES = {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1}


class RayOperator(PlayingOperator):
    """The base of the operators that stand in for the mouse with a ray."""

    bl_options = {"INTERNAL"}  # noqa: RUF012
    origin: FloatVectorProperty(name="Origin", description="Where the ray starts, in the world")
    direction: FloatVectorProperty(
        name="Direction", description="Where the ray points", default=(0, 0, -1)
    )

    def follow(self, ray: Ray) -> None:
        """Act on what the ray meets."""
        raise NotImplementedError

    def execute(self, context: Context) -> Status:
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
        viewport_input.click_along(ray)


class HoverOperator(RayOperator):
    """Hover whatever a ray meets first, as the mouse would"""

    bl_idname, bl_label = "flowgraph.hover", "Hover"

    def follow(self, ray: Ray) -> None:
        viewport_input.hover_along(ray)


class InteractOperator(PlayingOperator):
    """Pass the mouse and the keys to the playing graphs"""

    bl_idname, bl_label = "flowgraph.interact", "Flowgraph"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def invoke(self, context: Context, event: Event) -> Status:
        self._play, self._taken = viewport.state.play, dict[int, bool]()
        given(context.window_manager).modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        play = viewport.state.play
        if play is None or play is not self._play:
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS":
            stop_with_undo_step()
            return {"CANCELLED"}
        mouse = (event.mouse_x, event.mouse_y)
        if event.type == "MOUSEMOVE":
            viewport_input.move(mouse)
        elif event.type == "WINDOW_DEACTIVATE":
            play.mouse.at = None
            play.keyboard.release_all()
        if event.type in BUTTONS:
            is_taken = self._take_button(event, mouse)
        elif event.type in NOTCHES:
            is_taken = _is_plain(event) and viewport_input.wheel(mouse, NOTCHES[event.type])
        else:
            is_key = event.type in CODES and event.value in ("PRESS", "RELEASE")
            is_taken = is_key and viewport_input.key(event)
        return {"RUNNING_MODAL" if is_taken else "PASS_THROUGH"}

    def _take_button(self, event: Event, mouse: tuple[int, int]) -> bool:
        """Pass a mouse button's event on, and return whether Blender is to be kept from it."""
        button = BUTTONS[event.type]
        if event.value in ("PRESS", "DOUBLE_CLICK"):
            self._taken[button] = _is_plain(event) and viewport_input.click(mouse, button)
        elif event.value == "RELEASE":
            viewport_input.release(button)
        return self._taken.get(button, False)

    def cancel(self, context: Context) -> None:
        """Do nothing when the window closes. The timer notices, and restores the scene."""


def _is_plain(event: Event) -> bool:
    """With a modifier, an event is Blender's, to navigate or to select the object."""
    return not (event.alt or event.ctrl or event.shift or event.oskey)


CLASSES = (ClickOperator, HoverOperator, InteractOperator)

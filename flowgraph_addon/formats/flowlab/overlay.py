"""Draws a game's labels, bars and alert over the viewport, and darkens what its camera misses."""

from contextlib import ExitStack
from math import atan2, cos, radians, sin
from typing import TYPE_CHECKING, NamedTuple

import blf
import bpy
from bpy.types import SpaceView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Matrix, Vector

from ....core.formats.flowlab.identity import TRAITS
from ....core.runtime.state import State
from ...compiling.screen_shapes import ScreenLayer, ScreenRectangle, ScreenText, ShapeAnchor
from ...playback import current_session
from ...playback.views import PixelBox, View
from ...ui.drawing import Colour, Point, fill
from .widget_shapes import alert_layer, alert_layout, widget_layers

if TYPE_CHECKING:
    from ....core.formats.flowlab.shown_screen import GameScreen

FONT, LARGEST_FONT = 0, 1000
SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}
"""By alignment, how much of a line lies to the left of its place."""
OUTSIDE: Colour = (0.0, 0.0, 0.0, 0.85)
AROUND = [(cos(radians(angle)), sin(radians(angle))) for angle in range(0, 360, 30)]


class Canvas(NamedTuple):
    """Where a game's pixels, with y downwards, lie in a region."""

    origin: Point
    scale: float
    turn: float = 0.0
    """In radians, anticlockwise."""

    def at(self, x: float, y: float) -> Point:
        along, across = cos(self.turn) * self.scale, sin(self.turn) * self.scale
        return self.origin[0] + x * along + y * across, self.origin[1] + x * across - y * along

    def draw(self, layer: ScreenLayer) -> None:
        for each in layer.shapes:
            if isinstance(each, ScreenRectangle):
                x, y, width, height, colour = each
                fill([self.at(x + a, y + b) for b in (0, height) for a in (0, width)], colour)
            elif each.size * self.scale >= 1:
                self._text(each)

    def _text(self, text: ScreenText) -> None:
        line, x, y, size, colour, alignment, spread = text
        x -= SHARE_BEFORE[alignment] * _width(line, size)
        blf.size(FONT, min(size * self.scale, LARGEST_FONT))
        blf.color(FONT, *colour)
        blf.enable(FONT, blf.ROTATION)
        blf.rotation(FONT, self.turn)
        for across, down in AROUND if spread else [(0.0, 0.0)]:
            blf.position(FONT, *self.at(x + across * spread, y + size + down * spread), 0)
            blf.draw(FONT, line)
        blf.disable(FONT, blf.ROTATION)


def register(undo: ExitStack) -> None:
    handle = SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
    undo.callback(SpaceView3D.draw_handler_remove, handle, "WINDOW")


def screen_in(state: State) -> "GameScreen | None":
    """Return what a run's screen shows. Only a scene that has a game pays for the import."""
    from ....core.formats.flowlab.shown_screen import screen_of

    return screen_of(state)


def is_on_button(screen: "GameScreen", view: View, mouse: tuple[int, int]) -> bool:
    """Return whether a position in the window is on the button of the alert in front."""
    if screen.alert is None:
        return False
    canvas = _canvas(screen, view.fitted(*screen.camera.screen))
    x, y, width, height = alert_layout(screen.alert, screen.camera.screen, _width).button
    (left, top), (right, bottom) = canvas.at(x, y), canvas.at(x + width, y + height)
    return bool(
        left <= mouse[0] - view.region.x <= right and bottom <= mouse[1] - view.region.y <= top
    )


def _draw() -> None:
    context, session = bpy.context, current_session.state.session
    if session is None or current_session.state.is_suspended:
        return
    if context.area and context.region and current_session.scene_of_session() == context.scene:
        for running in session.assets:
            is_game = running.player.graph.format == TRAITS
            if is_game and (screen := screen_in(running.player.state)):
                _draw_screen(screen, View(context.area, context.region), running.sync.bound.space())


def _draw_screen(screen: "GameScreen", view: View, to_world: Matrix) -> None:
    box = view.fitted(*screen.camera.screen)
    canvas = _canvas(screen, box)
    for layer in widget_layers(screen, _width):
        if own := _anchored(layer.anchor, view, to_world) if layer.anchor else canvas:
            own.draw(layer)
    if screen.camera.is_used and not len(view.space.region_quadviews):
        _darken_around(box, view.region.width, view.region.height)
    canvas.draw(alert_layer(screen, _width))


def _canvas(screen: "GameScreen", box: PixelBox) -> Canvas:
    return Canvas((box.left, box.bottom + box.height), box.width / screen.camera.screen[0])


def _anchored(anchor: ShapeAnchor, view: View, to_world: Matrix) -> Canvas | None:
    """Return the canvas that goes with an object, or None if that is behind the viewer."""
    (x, y), turn = anchor.position, radians(anchor.angle)
    origin, ahead = (
        location_3d_to_region_2d(view.region, view.region_view, to_world @ Vector((a, b, 0)))
        for a, b in ((x, y), (x + cos(turn), y - sin(turn)))
    )
    if origin is None or ahead is None:
        return None
    step = ahead - origin
    return Canvas((origin.x, origin.y), step.length * anchor.pixel, atan2(step.y, step.x))


def _darken_around(box: PixelBox, width: int, height: int) -> None:
    left, bottom, right, top = box.left, box.bottom, box.left + box.width, box.bottom + box.height
    outer = (0, 0), (width, 0), (width, height), (0, height), (0, 0)
    inner = (left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)
    fill([point for pair in zip(outer, inner, strict=True) for point in pair], OUTSIDE)


def _width(line: str, size: float) -> float:
    """Return a line's width in the game's pixels, which is the same in any viewport."""
    blf.size(FONT, 100)
    return float(blf.dimensions(FONT, line)[0]) * size / 100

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
from ...playback import current_session
from ...playback.views import PixelBox, View
from ...ui.drawing import Colour, Point, fill

if TYPE_CHECKING:
    from ....core.formats.flowlab.screen import (
        AlertWidget,
        BarWidget,
        LabelAnchor,
        LabelWidget,
    )
    from ....core.formats.flowlab.shown_screen import GameScreen

FONT, LINE_HEIGHT, BOLD, LARGEST_FONT = 0, 1.2, 600, 1000
MOST_CHARACTERS = 2000
"""How much of a text is drawn."""
OUTSIDE: Colour = (0.0, 0.0, 0.0, 0.85)
PANEL: Colour = (0.09, 0.1, 0.13, 0.95)
BUTTON: Colour = (0.28, 0.45, 0.7, 1.0)
WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
ALERT_WIDTH, MARGIN, TITLE_SIZE, TEXT_SIZE, BUTTON_HEIGHT = 300.0, 14.0, 24.0, 16.0, 32.0
"""In the game's pixels."""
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

    def rectangle(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        fill([self.at(x + a, y + b) for b in (0, height) for a in (0, width)], colour)

    def text(self, line: str, x: float, y: float, size: float, colour: Colour) -> None:
        """Draw one line, from its top left corner."""
        blf.size(FONT, min(size * self.scale, LARGEST_FONT))
        blf.color(FONT, *colour)
        blf.position(FONT, *self.at(x, y + size), 0)
        blf.enable(FONT, blf.ROTATION)
        blf.rotation(FONT, self.turn)
        blf.draw(FONT, line)
        blf.disable(FONT, blf.ROTATION)


class AlertLayout(NamedTuple):
    """Where an alert's parts lie, in the game's pixels."""

    panel: tuple[float, float, float, float]
    button: tuple[float, float, float, float]
    lines: list[tuple[str, float, float]]
    """Each line's text, top and size."""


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
    x, y, width, height = _alert_layout(screen.alert, screen.camera.screen).button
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
    from ....core.formats.flowlab.screen import BarWidget, LabelWidget

    box = view.fitted(*screen.camera.screen)
    canvas = _canvas(screen, box)
    for widget, anchor in screen.widgets:
        if isinstance(widget, BarWidget):
            _draw_bar(widget, canvas)
        elif isinstance(widget, LabelWidget):
            if not (anchor and widget.is_attached):
                _draw_label(widget, canvas, widget.alpha)
            elif own := _anchored(anchor, view, to_world):
                _draw_label(widget, own, widget.alpha * anchor.alpha)
    if screen.camera.is_used and not len(view.space.region_quadviews):
        _darken_around(box, view.region.width, view.region.height)
    if screen.alert:
        _draw_alert(screen.alert, screen.camera.screen, canvas)


def _canvas(screen: "GameScreen", box: PixelBox) -> Canvas:
    return Canvas((box.left, box.bottom + box.height), box.width / screen.camera.screen[0])


def _anchored(anchor: "LabelAnchor", view: View, to_world: Matrix) -> Canvas | None:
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


def _draw_bar(bar: "BarWidget", canvas: Canvas) -> None:
    fraction, x, y, width, height, colour, frame_colour = bar
    canvas.rectangle(x, y, width * fraction, height, (*colour, 1.0))
    edges = [(x - 1, end, width + 2, 1.0) for end in (y - 1, y + height)]
    for edge in (*edges, *((end, y, 1.0, height) for end in (x - 1, x + width))):
        canvas.rectangle(*edge, (*frame_colour, 1.0))


def _draw_label(label: "LabelWidget", canvas: Canvas, alpha: float) -> None:
    size, share = label.size, {"left": 0.0, "center": 0.5, "right": 1.0}[label.alignment]
    if not alpha or size * canvas.scale < 1:
        return
    strokes = [(x * label.outline, y * label.outline, label.outline_colour) for x, y in AROUND]
    strokes = [*(strokes if label.outline else ()), (0.0, 0.0, label.colour)]
    if label.weight >= BOLD:
        strokes.append((size / 24, 0.0, label.colour))
    for row, line in enumerate(_lines(label.text, size, label.max_width)):
        x, y = label.x - share * _width(line, size), label.y + row * size * LINE_HEIGHT
        for across, down, colour in strokes:
            canvas.text(line, x + across, y + down, size, (*colour, alpha))


def _draw_alert(alert: "AlertWidget", screen: Point, canvas: Canvas) -> None:
    layout = _alert_layout(alert, screen)
    canvas.rectangle(*layout.panel, PANEL)
    canvas.rectangle(*layout.button, BUTTON)
    for line, top, size in layout.lines:
        canvas.text(line, (screen[0] - _width(line, size)) / 2, top, size, WHITE)


def _alert_layout(alert: "AlertWidget", screen: Point) -> AlertLayout:
    """Lay an alert out in the middle of the screen. Lines that would hide its button are cut."""
    inner, rows, height = ALERT_WIDTH - 2 * MARGIN, list[tuple[str, float, float]](), MARGIN
    for text, size in ((alert.title, TITLE_SIZE), (alert.message, TEXT_SIZE)):
        for line in _lines(text, size, inner):
            if not rows or height + size + BUTTON_HEIGHT + 2 * MARGIN < screen[1]:
                rows.append((line, height, size))
                height += size * LINE_HEIGHT
        height += MARGIN / 2
    caption = next(iter(_lines(alert.button, TEXT_SIZE, inner)), "")
    rows.append((caption, height + (BUTTON_HEIGHT - TEXT_SIZE * 1.3) / 2, TEXT_SIZE))
    whole = height + BUTTON_HEIGHT + MARGIN
    left, top = (screen[0] - ALERT_WIDTH) / 2, (screen[1] - whole) / 2
    return AlertLayout(
        (left, top, ALERT_WIDTH, whole),
        (left + MARGIN, top + height, inner, BUTTON_HEIGHT),
        [(line, top + y, size) for line, y, size in rows],
    )


def _lines(text: str, size: float, most: float) -> list[str]:
    """Return a text's lines, broken between words where they are wider than `most`, unless 0."""
    lines = []
    for paragraph in text[:MOST_CHARACTERS].splitlines():
        first, *words = paragraph.split(" ") if most > 0 else [paragraph]
        lines.append(first)
        for word in words:
            if _width(f"{lines[-1]} {word}", size) <= most:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return lines


def _width(line: str, size: float) -> float:
    """Return a line's width in the game's pixels, which is the same in any viewport."""
    blf.size(FONT, 100)
    return float(blf.dimensions(FONT, line)[0]) * size / 100

"""Lays out a game's labels, bars and alert as rectangles and lines of text."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...compiling.screen_shapes import ScreenLayer, ScreenRectangle, ScreenShape, ScreenText
from ...ui.drawing import Colour, Point

if TYPE_CHECKING:
    from ....core.formats.flowlab.screen import AlertWidget, BarWidget, LabelWidget
    from ....core.formats.flowlab.shown_screen import GameScreen

TextWidth = Callable[[str, float], float]
"""Returns the width of a line of text at a size."""
LINE_HEIGHT, BOLD = 1.2, 600
MOST_CHARACTERS = 2000
"""How much of a text is drawn."""
PANEL: Colour = (0.09, 0.1, 0.13, 0.95)
BUTTON: Colour = (0.28, 0.45, 0.7, 1.0)
WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
ALERT_WIDTH, MARGIN, TITLE_SIZE, TEXT_SIZE, BUTTON_HEIGHT = 300.0, 14.0, 24.0, 16.0, 32.0
"""In the game's pixels."""


class AlertLayout(NamedTuple):
    """Where an alert's parts lie, in the game's pixels."""

    panel: tuple[float, float, float, float]
    button: tuple[float, float, float, float]
    lines: list[tuple[str, float, float]]
    """Each line's text, top and size."""


def widget_layers(screen: "GameScreen", width: TextWidth) -> Iterator[ScreenLayer]:
    """Yield the labels and bars, from back to front."""
    from ....core.formats.flowlab.screen import BarWidget, LabelWidget

    for widget, anchor in screen.widgets:
        if isinstance(widget, BarWidget):
            yield ScreenLayer([*_bar(widget)])
        elif isinstance(widget, LabelWidget):
            own = anchor if widget.is_attached else None
            if alpha := widget.alpha * (own.alpha if own else 1):
                yield ScreenLayer([*_label(widget, alpha, width)], own)


def alert_layer(screen: "GameScreen", width: TextWidth) -> ScreenLayer:
    """Return the shapes of the alert in front. Without one there are none."""
    if screen.alert is None:
        return ScreenLayer([])
    size = screen.camera.screen
    panel, button, lines = alert_layout(screen.alert, size, width)
    texts = (ScreenText(line, size[0] / 2, top, own, WHITE, "center") for line, top, own in lines)
    return ScreenLayer([ScreenRectangle(*panel, PANEL), ScreenRectangle(*button, BUTTON), *texts])


def alert_layout(alert: "AlertWidget", screen: Point, width: TextWidth) -> AlertLayout:
    """Lay an alert out in the middle of the screen. Lines that would hide its button are cut."""
    inner, rows, height = ALERT_WIDTH - 2 * MARGIN, list[tuple[str, float, float]](), MARGIN
    for text, size in ((alert.title, TITLE_SIZE), (alert.message, TEXT_SIZE)):
        for line in _lines(text, size, inner, width):
            if not rows or height + size + BUTTON_HEIGHT + 2 * MARGIN < screen[1]:
                rows.append((line, height, size))
                height += size * LINE_HEIGHT
        height += MARGIN / 2
    caption = next(iter(_lines(alert.button, TEXT_SIZE, inner, width)), "")
    rows.append((caption, height + (BUTTON_HEIGHT - TEXT_SIZE * 1.3) / 2, TEXT_SIZE))
    whole = height + BUTTON_HEIGHT + MARGIN
    left, top = (screen[0] - ALERT_WIDTH) / 2, (screen[1] - whole) / 2
    return AlertLayout(
        (left, top, ALERT_WIDTH, whole),
        (left + MARGIN, top + height, inner, BUTTON_HEIGHT),
        [(line, top + y, size) for line, y, size in rows],
    )


def _bar(bar: "BarWidget") -> Iterator[ScreenShape]:
    fraction, x, y, width, height, colour, frame_colour = bar
    yield ScreenRectangle(x, y, width * fraction, height, (*colour, 1.0))
    edges = [(x - 1, end, width + 2, 1.0) for end in (y - 1, y + height)]
    for edge in (*edges, *((end, y, 1.0, height) for end in (x - 1, x + width))):
        yield ScreenRectangle(*edge, (*frame_colour, 1.0))


def _label(label: "LabelWidget", alpha: float, width: TextWidth) -> Iterator[ScreenShape]:
    size, colour = label.size, (*label.colour, alpha)
    for row, line in enumerate(_lines(label.text, size, label.max_width, width)):
        top = label.y + row * size * LINE_HEIGHT
        text = ScreenText(line, label.x, top, size, colour, label.alignment)
        if label.outline:
            yield text._replace(colour=(*label.outline_colour, alpha), spread=abs(label.outline))
        yield text
        if label.weight >= BOLD:
            yield text._replace(x=text.x + size / 24)


def _lines(text: str, size: float, most: float, width: TextWidth) -> list[str]:
    """Return a text's lines, broken between words where they are wider than `most`, unless 0."""
    lines = []
    for paragraph in text[:MOST_CHARACTERS].splitlines():
        first, *words = paragraph.split(" ") if most > 0 else [paragraph]
        lines.append(first)
        for word in words:
            if width(f"{lines[-1]} {word}", size) <= most:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return lines

"""The rectangles and texts that a game shows over its scene, in its pixels, with y downwards."""

from typing import NamedTuple, Protocol

ScreenColour = tuple[float, float, float, float]
"""Red, green and blue in sRGB, and alpha."""


class ScreenRectangle(NamedTuple):
    """A filled rectangle, placed by its top left corner."""

    x: float
    y: float
    width: float
    height: float
    colour: ScreenColour


class ScreenText(NamedTuple):
    """One line, placed by the top of its "left" end, its "center" or its "right" end."""

    line: str
    x: float
    y: float
    size: float
    colour: ScreenColour
    alignment: str
    spread: float = 0.0
    """How far the letters are thickened on all sides, to make an outline."""


ScreenShape = ScreenRectangle | ScreenText


class ShapeAnchor(Protocol):
    """A place in an asset's XY plane, from which some shapes are measured."""

    @property
    def position(self) -> tuple[float, float]: ...
    @property
    def angle(self) -> float:
        """In degrees clockwise."""

    @property
    def pixel(self) -> float:
        """The length of a pixel, in glTF's units."""


class ScreenLayer(NamedTuple):
    """Some shapes from back to front, measured from an anchor or the screen's top left corner."""

    shapes: list[ScreenShape]
    anchor: ShapeAnchor | None = None


class ScreenPicture(NamedTuple):
    """A screen's width and height, and its layers from back to front."""

    size: tuple[float, float]
    layers: list[ScreenLayer]

"""The physics of an object type and of a level, which a copy of behaviours does not hold."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from ...diagnostics import error, misfit, quote
from ...values import is_number

AUTOMATIC, RECTANGLE, CIRCLE, CAPSULE, POLYGON = SHAPES = (
    "automatic",
    "rectangle",
    "circle",
    "capsule",
    "polygon",
)
FORWARD = {"right": 0.0, "down": 90.0, "left": 180.0, "up": 270.0}
"""The directions that a type can face in, in degrees clockwise."""
CHOICES = {"shape": SHAPES, "forward": tuple(FORWARD)}
RANGES = {
    "density": (5.0, 10_000.0),
    "friction": (0.0, 100.0),
    "bounce": (0.0, 100.0),
    "gravityX": (-1000.0, 1000.0),
    "gravityY": (-1000.0, 1000.0),
    "drag": (0.0, 100.0),
    "speed": (0.0, 1000.0),
}
"""The lowest and the highest value of each number, by its stored key."""


class BodySettings(NamedTuple):
    """What the bodies of an object type are like."""

    movable: bool = False
    affected_by_gravity: bool = True
    solid: bool = True
    collisions: bool = True
    """Whether detectors notice it although it is not solid."""
    rotation: bool = False
    density: float = 50.0
    friction: float = 50.0
    bounce: float = 0.0
    shape: str = AUTOMATIC
    forward: str = "right"

    @property
    def collides(self) -> bool:
        return self.solid or self.collisions

    @property
    def rotates(self) -> bool:
        """Whether contacts and motors turn it."""
        return self.movable and self.solid and self.rotation

    @property
    def actual_shape(self) -> str:
        if self.shape != AUTOMATIC:
            return self.shape
        return CIRCLE if self.movable else RECTANGLE


class LevelSettings(NamedTuple):
    """What acts on all the bodies of a level. Gravity's y is downwards."""

    gravity_x: float = 0.0
    gravity_y: float = 45.0
    drag: float = 0.0
    speed: float = 100.0


def stored_key(field: str) -> str:
    """Return the key under which a setting is stored: `gravityX` for `gravity_x`."""
    first, *rest = field.split("_")
    return first + "".join(map(str.title, rest))


_Settings = TypeVar("_Settings", BodySettings, LevelSettings)


def replaced(settings: _Settings, field: str, number: float) -> _Settings:
    """Return some settings with one number changed, as far as its range allows."""
    low, high = RANGES[stored_key(field)]
    change: dict[str, Any] = {field: max(low, min(number, high))}
    return settings._replace(**change)


def given_settings(
    stored: object, defaults: BodySettings | LevelSettings, location: str
) -> Mapping[str, Any]:
    """Return the settings that some JSON has, by field. Raises FlowgraphError for a bad one."""
    if stored is None:
        return {}
    if not isinstance(stored, dict):
        raise error("bad-level", misfit("an object", stored), location)
    fields = {stored_key(each): each for each in defaults._fields}
    for key, value in stored.items():
        if key not in fields:
            message = f"There is no setting {quote(key)}. There are: {', '.join(fields)}."
            raise error("bad-level", message, location)
        if wanted := _wanted_instead(key, value):
            raise error("bad-level", misfit(wanted, value), f"{location}/{key}")
    return {fields[key]: float(value) if key in RANGES else value for key, value in stored.items()}


def _wanted_instead(key: str, value: Any) -> str:
    """Return what a setting takes, or an empty text if it takes a value."""
    if key in CHOICES:
        return "" if value in CHOICES[key] else f"one of {', '.join(map(quote, CHOICES[key]))}"
    if key in RANGES:
        low, high = RANGES[key]
        return "" if is_number(value) and low <= value <= high else f"{low:g} to {high:g}"
    return "" if isinstance(value, bool) else "true or false"

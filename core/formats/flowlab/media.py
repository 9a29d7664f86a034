"""What a host knows about a level's sounds, animations and materials, which no payload holds."""

from collections.abc import Mapping
from typing import NamedTuple

from ...diagnostics import error, misfit
from . import limits


class LevelMedia(NamedTuple):
    """The level's `media`."""

    sounds: Mapping[str, float]
    """The length of each sound in seconds, by name."""
    frames_per_second: float
    """The rate at which the frames of an animation are counted."""
    shows_looks: bool
    """Whether the host shows each instance's colour and alpha, so that no material is written."""


def read_media(given: object, location: str) -> LevelMedia:
    """Return a level's media. Raises FlowgraphError if they are malformed."""
    media = _object(given, location)
    sounds = _object(media.get("sounds"), f"{location}/sounds")
    return LevelMedia(
        {name: _positive(each, f"{location}/sounds") for name, each in sounds.items()},
        _positive(media.get("framesPerSecond", 24), f"{location}/framesPerSecond"),
        media.get("showsLooks") is True,
    )


def _object(given: object, location: str) -> Mapping[str, object]:
    if given is not None and not isinstance(given, dict):
        raise error("bad-level", misfit("an object", given), location)
    return given or {}


def _positive(given: object, location: str) -> float:
    if isinstance(given, bool) or not (
        isinstance(given, int | float) and 1e-6 <= given < limits.MAGNITUDE
    ):
        raise error("bad-level", misfit("a number above 0", given), location)
    return float(given)

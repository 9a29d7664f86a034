"""Every behaviour, defined once. Importing a family adds it to `KNOWN` or `INFERRED`."""

from ..behaviour_definition import BY_NAME, INFERRED, KNOWN
from . import (  # noqa: F401
    animation,
    appearance,
    attaching,
    bundles,
    camera,
    data,
    dates,
    detectors,
    extractor,
    game_flow,
    gui,
    logic,
    motion,
    mouse,
    objects,
    offline,
    physics,
    sound,
    spawning,
    text_and_lists,
    timing,
    triggers,
)

__all__ = ["BY_NAME", "INFERRED", "KNOWN"]

"""Every behaviour, defined once. Importing a family adds it to `KNOWN` or `INFERRED`."""

from ..behaviour_definition import BY_NAME, INFERRED, KNOWN
from . import (  # noqa: F401
    animation,
    appearance,
    bundles,
    data,
    dates,
    detectors,
    extractor,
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

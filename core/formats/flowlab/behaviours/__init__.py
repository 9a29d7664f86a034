"""Every behaviour, defined once. Importing a family adds it to `KNOWN` or `INFERRED`."""

from ..behaviour_definition import INFERRED, KNOWN
from . import (  # noqa: F401
    bundles,
    data,
    detectors,
    logic,
    motion,
    objects,
    physics,
    spawning,
    timing,
    triggers,
)

__all__ = ["INFERRED", "KNOWN"]

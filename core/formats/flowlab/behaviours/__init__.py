"""Every behaviour, defined once. Importing a family adds it to `KNOWN` or `INFERRED`."""

from ..behaviour_definition import INFERRED, KNOWN
from . import bundles, data, detectors, logic, motion, objects, timing, triggers  # noqa: F401

__all__ = ["INFERRED", "KNOWN"]

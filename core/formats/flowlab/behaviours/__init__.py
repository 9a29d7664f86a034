"""Every behaviour, defined once. Importing a family adds it to `KNOWN` or `INFERRED`."""

from ..kinds import INFERRED, KNOWN
from . import bundles, data, detectors, logic, motion, objects, timing, triggers  # noqa: F401

__all__ = ["INFERRED", "KNOWN"]

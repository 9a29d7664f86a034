"""Every behaviour, defined once. Importing a family registers it."""

from . import bundles, data, detectors, logic, motion, objects, timing, triggers  # noqa: F401

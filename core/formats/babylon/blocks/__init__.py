"""The block classes, by family. Importing a family registers its blocks."""

from . import animation, audio, data, events, flow, geometry, input, maths, scene  # noqa: F401

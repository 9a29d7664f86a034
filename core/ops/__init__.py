"""Every operation, defined once. Importing a family registers its operations."""

from . import (  # noqa: F401
    adapters,
    animation,
    arithmetic,
    colour,
    events,
    flow,
    geometry,
    log,
    logic,
    pointers,
    rotation,
    selection,
    timing,
    variables,
)
from .definition import REGISTRY

__all__ = ["REGISTRY"]

"""Every operation, defined once. Importing a family registers its operations."""

from ..runtime.operation import REGISTRY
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
    rigid_bodies,
    rotation,
    selection,
    timing,
    variables,
)

__all__ = ["REGISTRY"]

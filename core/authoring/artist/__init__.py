"""The artist's nodes, by family. Importing a family adds its nodes to `ARTIST_KINDS`."""

from . import (  # noqa: F401
    actions,
    appearance,
    events,
    flow,
    maths,
    parts,
    physics,
    transforms,
    variables,
    viewer,
)
from .defining import ARTIST_KINDS

__all__ = ["ARTIST_KINDS"]

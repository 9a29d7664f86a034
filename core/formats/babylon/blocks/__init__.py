"""The block classes, by family. Importing a family adds its blocks to `BLOCKS`."""

from ..block_definition import BLOCKS
from . import (  # noqa: F401
    animation,
    audio,
    data,
    events,
    flow,
    geometry,
    input,
    maths,
    physics,
    pointers,
    scene,
)

__all__ = ["BLOCKS"]

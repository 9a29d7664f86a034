"""Readers: each turns one file format into an Asset."""

import os

from .. import collector
from ..asset import Asset
from . import gltf


@collector.paused()
def load(path: str | os.PathLike[str], strict: bool = False) -> Asset:
    """Read a file. Faults in its graphs become `asset.diagnostics`.

    With `strict`, what could be repaired is rejected instead. Raises FlowgraphError if the file
    cannot be read at all.
    """
    return gltf.read(gltf.open_document(path), strict)

"""Decodes the sounds that a graph brings."""

import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aud import Sound as Samples

try:
    aud: Any = import_module("aud")
except ImportError:  # Some builds of Blender lack it.
    aud = None


def decode(data: bytes) -> "Samples | None":
    """Return the samples of a sound file as an `aud.Sound`, or None if Blender cannot read it."""
    if aud is None:
        return None
    # Windows cannot delete a file that a decoder or a virus scanner still has open.
    with tempfile.TemporaryDirectory(prefix="flowgraph-", ignore_cleanup_errors=True) as folder:
        (path := Path(folder, "sound")).write_bytes(data)
        with suppress(aud.error):
            samples: Samples = aud.Sound(str(path)).cache()
            return samples
    return None

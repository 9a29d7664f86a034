"""Decodes the sounds that a Babylon.js file brings."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ...core.formats.babylon.identity import EXTENSION as BABYLON
from ...core.formats.gltf.document import Json, dig

try:
    aud: Any = import_module("aud")
except ImportError:  # Some builds of Blender lack it.
    aud = None


@contextmanager
def _as_file(data: bytes) -> Iterator[Any]:
    # Windows cannot delete a file that a decoder or a virus scanner still has open.
    with tempfile.TemporaryDirectory(prefix="flowgraph-", ignore_cleanup_errors=True) as folder:
        (path := Path(folder, "sound")).write_bytes(data)
        yield aud.Sound(str(path))


def decoded(root: Json) -> Iterator[tuple[Json, Any]]:
    """Each entry of a Babylon.js file's sounds that Blender can read, with its samples."""
    from ...core.formats.babylon.sounds import clip_of, entries

    source = dig(root, f"extensions/{BABYLON}/flowGraph")
    for entry in entries(source) if aud and isinstance(source, dict) else ():
        with suppress(aud.error), _as_file(clip_of(entry).data) as file:
            yield entry, file.cache()

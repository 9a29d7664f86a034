"""The sounds that a file brings. They are embedded, or lie in its folder; none is fetched."""

import base64
import io
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ... import limits
from ...values import is_number
from ..gltf.document import Document, Json, embedded

SECONDS = "flowgraphSeconds"
"""The key for a sound's length, which a host that can decode the sound may add."""


class SoundClip(NamedTuple):
    """A sound file, and its length if that is known."""

    data: bytes
    """The file's bytes, or none if it cannot be read."""
    seconds: float | None


def entries(root: Json) -> Iterator[Json]:
    """Yield the well-formed entries of a file's `soundAssets`."""
    listed = root.get("soundAssets")
    for each in listed if isinstance(listed, list) else ():
        if isinstance(each, dict) and all(isinstance(each.get(k), str) for k in ("name", "url")):
            yield each


def embed_sounds(root: Json, folder: Path | None) -> None:
    """Replace the URL of each sound that lies in the folder with a data URL."""
    for each in entries(root):
        if not each["url"].startswith("data:"):
            try:
                path = Document({}, folder).locate(each["url"])
                if path.stat().st_size <= limits.SOUND_BYTES:
                    each["url"] = f"data:;base64,{base64.b64encode(path.read_bytes()).decode()}"
            except (OSError, ValueError):
                continue  # The reader reports it.


def clip_of(entry: Json) -> SoundClip:
    """Return the clip for an entry of `soundAssets`."""
    url, stated = entry["url"], entry.get(SECONDS)
    try:
        data = embedded(url) if url.startswith("data:") else b""
    except ValueError:
        data = b""
    if is_number(stated):
        return SoundClip(data, stated)
    try:
        with wave.open(io.BytesIO(data)) as sound:
            return SoundClip(data, sound.getnframes() / sound.getframerate())
    except (wave.Error, EOFError, RuntimeError, ZeroDivisionError):
        return SoundClip(data, None)

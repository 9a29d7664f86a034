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
"""A sound's length, where a host that can decode it has noted that."""


class Clip(NamedTuple):
    data: bytes
    """Empty if it cannot be read."""
    seconds: float | None


def entries(root: Json) -> Iterator[Json]:
    listed = root.get("soundAssets")
    for each in listed if isinstance(listed, list) else ():
        if isinstance(each, dict) and all(isinstance(each.get(k), str) for k in ("name", "url")):
            yield each


def embed_sounds(root: Json, folder: Path | None) -> None:
    for each in entries(root):
        if not each["url"].startswith("data:"):
            try:
                path = Document({}, folder).locate(each["url"])
                if path.stat().st_size <= limits.SOUND_BYTES:
                    each["url"] = f"data:;base64,{base64.b64encode(path.read_bytes()).decode()}"
            except (OSError, ValueError):
                continue  # The reader reports it.


def clip_of(entry: Json) -> Clip:
    url, stated = entry["url"], entry.get(SECONDS)
    try:
        data = embedded(url) if url.startswith("data:") else b""
    except ValueError:
        data = b""
    if is_number(stated):
        return Clip(data, stated)
    try:
        with wave.open(io.BytesIO(data)) as sound:
            return Clip(data, sound.getnframes() / sound.getframerate())
    except (wave.Error, EOFError, RuntimeError, ZeroDivisionError):
        return Clip(data, None)

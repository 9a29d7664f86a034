"""An asset's stored glTF, read."""

from functools import lru_cache

from ...core import Asset
from ...core.formats import gltf, read
from ...core.formats.gltf.document import Json
from .. import file_state


class ReadSources:
    """The assets that have been read most recently, by their text."""

    def __init__(self) -> None:
        self.load = lru_cache(maxsize=64)(lambda source: repaired(source)[1])


_read = file_state.part(ReadSources)


def load_source(source: str) -> Asset:
    return _read.load(source)


def parse_source(source: str) -> Json:
    return gltf.parse_document(source.encode()).json


def repaired(source: str) -> tuple[Json, Asset]:
    document = gltf.parse_document(source.encode())
    return document.json, read(document)

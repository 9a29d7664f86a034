"""An asset's stored glTF, read."""

from functools import lru_cache

from ...core import Asset
from ...core.formats import gltf, read
from ...core.formats.gltf.document import Json


@lru_cache(maxsize=64)
def load_source(source: str) -> Asset:
    return read(gltf.parse_document(source.encode()))


def parse_source(source: str) -> Json:
    return gltf.parse_document(source.encode()).json


def repaired(source: str) -> tuple[Json, Asset]:
    document = gltf.parse_document(source.encode())
    return document.json, read(document)

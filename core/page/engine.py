"""The pinned files of Babylon.js that a page loads. `scripts/pin_engine.py` writes engine.json."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..diagnostics import error, quote
from ..formats.gltf.document import Json

CDN = "https://cdn.jsdelivr.net/npm/"
PINS = Path(__file__).with_name("engine.json")
WITHOUT_DECODER = ("KHR_texture_basisu",)
"""The extensions that the engine knows, but whose decoders are not pinned."""


@dataclass(frozen=True)
class EngineFiles:
    """What one page loads. Each dictionary of files has integrity hashes by URL."""

    scripts: dict[str, str]
    """The engine's core, and the decoders that the asset needs."""
    modules: dict[str, str]
    """The glTF loader, with its entry point first."""
    core_imports: dict[str, list[str]]
    """The names that the loader imports from each module of the core."""


def files_for(root: Json) -> EngineFiles:
    """Return the files that an asset needs. Raises FlowgraphError if it requires any others."""
    pins = json.loads(PINS.read_bytes())
    for name in listed(root, "extensionsRequired"):
        if name in WITHOUT_DECODER:
            why = "A page cannot decode KTX2 textures. Export them as PNG, JPEG or WebP."
            raise error("no-page", why, "/extensionsRequired")
        if name not in pins["extensions"]:
            why = f"The asset requires {quote(name)}, which the page's Babylon.js does not have."
            raise error("no-page", why, "/extensionsRequired")
    scripts = dict(pins["core"])
    for name, decoder in pins["decoders"].items():
        if name in listed(root, "extensionsUsed"):
            scripts |= decoder
    return EngineFiles(_by_url(scripts), _by_url(pins["loader"]), pins["core_imports"])


def listed(root: Json, key: str) -> list[object]:
    """Return the names in one of an asset's lists of extensions."""
    names = root.get(key)
    return names if isinstance(names, list) else []


def _by_url(hashes: dict[str, str]) -> dict[str, str]:
    return {CDN + path: integrity for path, integrity in hashes.items()}

"""Write core/page/engine.json: the files of Babylon.js that a page loads, with their hashes.

The core is its one bundled file. The glTF loader is the very modules that the other tests run.
"""

import hashlib
import json
import posixpath
import re
from base64 import b64encode

from blenders import PROJECT
from browser import VERSION, installed

PINS = PROJECT / "core" / "page" / "engine.json"
ENTRY = "glTF/2.0/index.js"
DECODERS = {
    "KHR_draco_mesh_compression": [
        "assets/Draco/draco_wasm_wrapper_gltf.js",
        "assets/Draco/draco_decoder_gltf.wasm",
    ],
    "EXT_meshopt_compression": ["assets/meshopt/meshopt_decoder.js"],
}
STATIC = re.compile(r'^(?:import|export) (?:(?:\{([^}]*)\}|\*) from )?"([^"]+)";', re.MULTILINE)
DYNAMIC = re.compile(r'\bimport\("([^"]+)"\)')
EXPORTED = re.compile(r"^export (?:class|function|const|\{) (\w+)", re.MULTILINE)
REGISTERED = re.compile(r'^const NAME = "(\w+)";', re.MULTILINE)


def hashes(package: str, paths: list[str]) -> dict[str, str]:
    """Return the integrity hashes of some files of a package, by their paths on a CDN."""
    folder = installed() / "node_modules" / package
    digests = {path: hashlib.sha384((folder / path).read_bytes()).digest() for path in paths}
    return {
        f"{package}@{VERSION}/{p}": f"sha384-{b64encode(d).decode()}" for p, d in digests.items()
    }


def _whole(source: str) -> tuple[str, str]:
    """Return a dynamic import as a static one. Of the core's module, it takes all names."""
    if source.startswith("."):
        return "", source
    text = (installed() / "node_modules" / source).read_text(encoding="utf-8")
    return ",".join(EXPORTED.findall(text)), source


def pins() -> str:
    """Return the text of engine.json, from the npm packages."""
    folder = installed() / "node_modules" / "@babylonjs" / "loaders"
    modules, core_imports, extensions = [ENTRY], dict[str, set[str]](), set[str]()
    for module in modules:
        text = (folder / module).read_text(encoding="utf-8")
        extensions.update(REGISTERED.findall(text))
        for names, source in [*STATIC.findall(text), *map(_whole, DYNAMIC.findall(text))]:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(module), source))
            if not source.startswith("."):
                imported = re.findall(r"(?:^|,)\s*(\w+)", names)
                core_imports.setdefault(source, set()).update(imported)
            elif path not in modules:
                modules.append(path)
    content = {
        "core": hashes("babylonjs", ["babylon.js"]),
        "decoders": {name: hashes("@babylonjs/core", paths) for name, paths in DECODERS.items()},
        "loader": hashes("@babylonjs/loaders", [ENTRY, *sorted(modules[1:])]),
        "core_imports": {source: sorted(names) for source, names in sorted(core_imports.items())},
        "extensions": sorted(extensions),
    }
    return json.dumps(content, indent=1) + "\n"


if __name__ == "__main__":
    PINS.write_text(pins(), encoding="utf-8")

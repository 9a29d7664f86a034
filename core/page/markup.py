"""Puts a page together from the template, its style and scripts, and an asset."""

import hashlib
import html
import json
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from posixpath import commonprefix
from string import Template

from ..diagnostics import error
from ..formats.gltf.document import Json, Span
from .engine import WITHOUT_DECODER, EngineFiles

SOURCES = Path(__file__).parent
SCRIPTS = ("loading.js", "bounds.js", "lighting.js", "view.js", "picking.js", "input.js", "main.js")
PIECE_BYTES = 3 << 20
"""Files are cut into pieces, since a browser limits the length of a string."""


def page(
    title: str, root: Json, files: list[Span], engine: EngineFiles, camera: int | None
) -> Iterator[bytes]:
    """Yield a page's bytes. `camera` is the node that gives the first view."""
    style, script = _source("page.css"), "\n".join(map(_source, SCRIPTS))
    import_map = _as_script(_import_map(engine))
    settings = {"scripts": engine.scripts, "camera": camera, "disabled": WITHOUT_DECODER}
    head = Template(_source("page.html")).substitute(
        policy=_policy(engine, style, [import_map, script]),
        title=html.escape(title),
        style=style,
        import_map=import_map,
        settings=_as_script(settings),
        script=script,
    )
    yield head.encode(errors="replace")
    yield f'<script type="application/json" id="gltf">{_as_script(root)}</script>\n'.encode()
    for number, span in enumerate(files):
        opening = b'<script type="text/plain" data-file="file-%d">' % number
        for start in range(0, max(span.length, 1), PIECE_BYTES):
            yield from (opening, b64encode(span.read(start, PIECE_BYTES)), b"</script>\n")
    yield b'<template id="end"></template>\n'


def _source(name: str) -> str:
    return (SOURCES / name).read_text(encoding="utf-8")


def _as_script(value: object) -> str:
    """Return JSON in which nothing can end its script element, or open a comment."""
    try:
        return json.dumps(value, allow_nan=False, separators=(",", ":")).replace("<", r"\u003c")
    except ValueError:
        raise error("bad-gltf", "A number is NaN or too large for JSON.") from None


def _import_map(engine: EngineFiles) -> Json:
    """Have the loader's modules take the core from its one bundled file, which sets `BABYLON`."""
    imports = {
        module: f"data:text/javascript,export const {{{','.join(names)}}}=BABYLON"
        for module, names in engine.core_imports.items()
    }
    return {"imports": imports, "integrity": engine.modules}


def _policy(engine: EngineFiles, style: str, scripts: list[str]) -> str:
    """Return a Content-Security-Policy under which only the engine's files can be fetched."""
    loader = commonprefix(list(engine.modules)).rpartition("/")[0]
    pinned = " ".join([*engine.scripts, f"{loader}/"])
    return "; ".join(
        [
            "default-src 'none'",
            f"script-src {' '.join(map(_hash, scripts))} 'wasm-unsafe-eval' data: {pinned}",
            f"style-src {_hash(style)}",
            f"connect-src blob: data: {pinned}",
            "img-src blob: data:",
            "base-uri 'none'",
            "form-action 'none'",
        ]
    )


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

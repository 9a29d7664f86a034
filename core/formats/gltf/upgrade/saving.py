"""Writes a document back in its own container, all at once or not at all."""

import filecmp
import json
import os
import shutil
import struct
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ....diagnostics import error, quote
from ..document import Document, Json, Span, inside, objects

PIECE_BYTES = 1 << 20


def save(document: Document, source: Path, target: Path, is_changed: bool) -> None:
    """Write a document to `target`. In another folder, the files that it names are copied along."""
    if target.suffix.lower() == (".gltf" if document.chunks else ".glb") != source.suffix.lower():
        why = f"The output keeps the container of {source.name}, so it cannot be {target.suffix}."
        raise error("unwritable", why)
    try:
        content = _encoded(document) if is_changed else _pieces(_whole(source))
        for original, copy in _companions(document, target.absolute().parent.resolve()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy_file(original, copy)
        target.resolve().parent.mkdir(parents=True, exist_ok=True)
        replace_file(target.resolve(), content)
    except OSError as why:
        raise error("unwritable", f"{target} cannot be written: {why.strerror}.") from None


def _encoded(document: Document) -> Iterable[bytes]:
    layout: Json = {"separators": (",", ":")} if document.chunks else {"indent": 2}
    try:
        text = json.dumps(document.json, allow_nan=False, **layout).encode()
    except ValueError:
        why = "A number outside the graph's values is NaN or too large for JSON."
        raise error("no-faithful-repair", why) from None
    if document.chunks is None:
        return [text, b"\n"]
    text += b" " * (-len(text) % 4)
    rest, binary = _pieces(document.chunks), document.binary
    added = b""
    if binary and document.appended:
        added = document.appended + bytes(-(binary.length + len(document.appended)) % 4)
        head = struct.pack("<I4s", binary.length + len(added), b"BIN\0")
        after = document.chunks.length - 8 - binary.length
        later = Span(binary.path, binary.start + binary.length, after)
        rest = chain([head], _pieces(binary), [added], _pieces(later))
    length = 20 + len(text) + document.chunks.length + len(added)
    header = struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON")
    return chain([header, text], rest)


def _companions(document: Document, folder: Path) -> list[tuple[Path, Path]]:
    """Return the buffers and images to copy to a folder, each with its destination."""
    pairs = []
    for key in ("buffers", "images") if folder != document.folder else ():
        for index, item in enumerate(objects(document.json, key)):
            uri = item.get("uri")
            if not isinstance(uri, str) or uri.startswith("data:") or "://" in uri:
                continue
            named = inside(document.folder or Path(), uri)
            if named and not os.path.lexists(named):
                continue
            try:
                original, copy = document.locate(uri), inside(folder, uri)
                if not (copy and (copy := copy.resolve()).is_relative_to(folder)):
                    raise ValueError("it would land outside the output's folder")
                if not copy.exists():
                    pairs.append((original, copy))
                elif not filecmp.cmp(original, copy, shallow=False):
                    raise ValueError("another file of that name is there")
            except ValueError as why:
                message = f"{quote(uri)} cannot be copied beside the output: {why}."
                raise error("unwritable", message, f"/{key}/{index}/uri") from None
    return pairs


def _whole(path: Path) -> Span:
    return Span(path, 0, path.stat().st_size)


def _pieces(span: Span) -> Iterator[bytes]:
    return (span.read(start, PIECE_BYTES) for start in range(0, span.length, PIECE_BYTES))


def copy_file(original: Path, copy: Path) -> None:
    """Copy a file all at once. Raises OSError."""
    replace_file(copy, _pieces(_whole(original)))


def replace_file(path: Path, content: Iterable[bytes]) -> None:
    """Write a file all at once, or leave it as it was. Raises OSError."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)

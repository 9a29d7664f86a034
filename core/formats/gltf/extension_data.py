"""Finds a document's extension objects, and the buffer views that they name."""

from collections.abc import Iterator

from .document import EXTENSION, Json, dig

KEPT_VIEW = "flowgraphExtensionData"
"""The key, in the extras of a stored copy's buffer view, that marks it as an extension's."""
HOLDERS = ("scenes", "nodes", "materials")


def extensions_of(holder: object) -> Json:
    """Return the extension objects of a glTF object, by name."""
    extensions = dig(holder, "extensions")
    return extensions if isinstance(extensions, dict) else {}


def objects_within(value: object) -> Iterator[Json]:
    """Yield each object in some JSON, outside of extras."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending += [part for key, part in item.items() if key != "extras"]
        elif isinstance(item, list):
            pending += item


def view_users(root: Json) -> list[Json]:
    """Return the objects that name a buffer view, in the extensions of the root and HOLDERS."""
    members = (each for key in HOLDERS if isinstance(root.get(key), list) for each in root[key])
    return [
        each
        for holder in (root, *members)
        for name, content in extensions_of(holder).items()
        if name != EXTENSION
        for each in objects_within(content)
        if "bufferView" in each
    ]

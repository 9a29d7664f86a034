"""Lists that a node keeps in one text field: `a, b` or `a: int, b: float`, or else JSON."""

import json
from collections.abc import Mapping, Sequence

from ..formats.gltf.document import Json
from .terms import TreeError


def read_list(text: str) -> list[str]:
    """Return the names in a text, without repeats. Raises TreeError."""
    if not text.startswith("["):
        return [*dict.fromkeys(filter(None, map(str.strip, text.split(","))))]
    try:
        return [*dict.fromkeys(map(str, json.loads(text)))]
    except (ValueError, RecursionError):
        raise TreeError("A list has names with commas between them, or is JSON.") from None


def write_list(names: Sequence[str]) -> str:
    """Return a text for `read_list`. It is JSON only if a name needs that."""
    text = ", ".join(names)
    return text if text[:1] != "[" and read_list(text) == [*names] else json.dumps(names)


def read_pairs(text: str) -> dict[str, str]:
    """Return the type of each name in a text. Raises TreeError."""
    pairs = [each.rpartition(":") for each in read_list(text)]
    if not all(colon for _, colon, _ in pairs):
        raise TreeError("Each name needs a type, as in: speed: float, count: int.")
    return {name: type_.strip() for name, _, type_ in pairs}


def write_pairs(types: Mapping[str, str]) -> str:
    """Return a text for `read_pairs`."""
    return write_list([f"{name}: {type_}" for name, type_ in types.items()])


def read_object(text: str) -> Json:
    """Return the JSON object in a text, which may be empty. Raises TreeError."""
    try:
        found = json.loads(text or "{}")
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise TreeError("A field that holds a JSON object has something else in it.")
    return found


def write_object(value: Json) -> str:
    """Return a text for `read_object`."""
    return json.dumps(value) if value else ""

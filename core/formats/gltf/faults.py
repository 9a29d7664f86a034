"""Collects what is wrong with a graph's JSON, so that reading goes on past the first fault."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...diagnostics import Diagnostic, child, quote
from ...values import as_int
from .document import Json


class Added(int):
    """An index that a repair wrote. Only such an index can name what a repair appended."""


class Repaired(NamedTuple):
    """How long a graph's arrays were before repairs appended to them."""

    types: int
    declarations: int
    origins: list[int]
    """For each appended node, the index of the node that it serves."""


class Faults:
    def __init__(self) -> None:
        self.found: list[Diagnostic] = []
        self.errors = 0

    def error(self, code: str, message: str, location: str) -> None:
        self.errors += 1
        self.found.append(Diagnostic(code, "error", message, location))

    def warn(self, code: str, message: str, location: str) -> None:
        self.found.append(Diagnostic(code, "warning", message, location))

    def expected(self, what: str, found: object, location: str) -> None:
        self.error("json-type", f"Expected {what}, but found {quote(found)}.", location)

    def collection(self, owner: Json, key: str, kind: type, location: str) -> Any:
        """An optional array or object, which may not be empty; an empty one if it is faulty."""
        if key not in owner:
            return kind()
        value = owner[key]
        if not isinstance(value, kind):
            self.expected("an array" if kind is list else "an object", value, child(location, key))
            return kind()
        if not value:
            self.error("empty", f"An empty {quote(key)} must be left out.", child(location, key))
        return value

    def members(
        self, owner: Json, key: str, kind: type, location: str
    ) -> Iterable[tuple[Any, Json | None, str]]:
        """The key, object and location of each member; the object is None if it is not one."""
        if key not in owner:
            return ()
        return self._each(self.collection(owner, key, kind, location), f"{location}/{key}")

    def _each(self, items: Any, location: str) -> Iterator[tuple[Any, Json | None, str]]:
        for name, item in enumerate(items) if isinstance(items, list) else items.items():
            at = f"{location}/{name}" if str(name).isalnum() else child(location, name)
            if isinstance(item, dict):
                yield name, item, at
            else:
                self.expected("an object", item, at)
                yield name, None, at

    def string(self, owner: Json, key: str, location: str, required: bool = False) -> str | None:
        value = owner.get(key)
        if isinstance(value, str):
            return value
        if key in owner:
            self.expected("a string", value, f"{location}/{key}")
        elif required:
            self.error("missing-property", f"{quote(key)} is required.", location)
        return None

    def index(self, owner: Json, key: str, count: int, what: str, location: str) -> int | None:
        index = owner.get(key)
        if type(index) is int and 0 <= index < count:
            return index
        index = as_int(index)
        if index is not None and index >= 0 and (index < count or isinstance(owner[key], Added)):
            return index
        if key not in owner:
            self.error("missing-property", f"{quote(key)} is required.", location)
        elif index is None or index < 0:
            self.expected("an index", owner[key], f"{location}/{key}")
        else:
            message = f"There is no index {index} among the {count} {what}."
            self.error("index-range", message, f"{location}/{key}")
        return None

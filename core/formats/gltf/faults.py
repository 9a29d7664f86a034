"""Collects what is wrong with a graph's JSON, so that reading goes on past the first fault."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import inf
from typing import Any, NamedTuple

from ... import limits
from ...diagnostics import Diagnostic, child, misfit, quote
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
    is_older: bool
    """Whether the graph had a fault, and so is read as older viewers read it."""


class TooManyFaultsError(Exception):
    """Reading has found more errors than `Faults.most`, and stops."""


def abridged(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return diagnostics without repeats, and with at most `limits.FAULTS` of each code."""
    counts, kept = Counter[str](), dict[Diagnostic, None]()
    for each in found:
        if counts[each.code] <= limits.FAULTS and each not in kept:
            counts[each.code] += 1
            rest = f"There are more than {limits.FAULTS:,} of these. The rest are left out."
            is_last = counts[each.code] > limits.FAULTS
            kept[Diagnostic(each.code, each.severity, rest) if is_last else each] = None
    return list(kept)


class Faults:
    """Reads parts of a graph's JSON, and records a diagnostic for each that is faulty."""

    def __init__(self) -> None:
        self.found: list[Diagnostic] = []
        self.errors = 0
        self.most = inf
        """The number of errors past which each further one raises TooManyFaultsError."""

    def error(self, code: str, message: str, location: str) -> None:
        self.errors += 1
        self.found.append(Diagnostic(code, "error", message, location))
        if self.errors > self.most:
            raise TooManyFaultsError

    def warn(self, code: str, message: str, location: str) -> None:
        self.found.append(Diagnostic(code, "warning", message, location))

    def expected(self, what: str, found: object, location: str) -> None:
        """Record that a value has the wrong JSON type."""
        self.error("json-type", misfit(what, found), location)

    def collection(self, owner: Json, key: str, kind: type, location: str) -> Any:
        """Return an optional array or object, or an empty one if faulty. It may not be empty."""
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
        """Return the key, object and location of each member, with None for a non-object."""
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
        """Return a string property, or None if it is missing or faulty."""
        value = owner.get(key)
        if isinstance(value, str):
            return value
        if key in owner:
            self.expected("a string", value, f"{location}/{key}")
        elif required:
            self.error("missing-property", f"{quote(key)} is required.", location)
        return None

    def index(self, owner: Json, key: str, count: int, what: str, location: str) -> int | None:
        """Return a required property that is an index below `count`, or None if it is faulty."""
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

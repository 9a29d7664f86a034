"""Numbers, text and lists, and how each is read as another."""

import re
from collections.abc import Callable, Iterable
from math import isfinite

from ...runtime.state import State
from ...values import Value, to_text
from . import limits

LEADING_NUMBER = re.compile(r"\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)")


def finite(number: float) -> float:
    """Return a number, or 0 if it is not finite."""
    return number if isfinite(number) else 0.0


def bounded(number: float) -> float:
    """Return a number clamped to the largest magnitude, or 0 if it is not finite."""
    most = limits.MAGNITUDE
    return number if -most < number < most else max(-most, min(finite(number), most))


def as_number(value: Value) -> float:
    """Return a value as a finite number, or else 0. A text gives its leading number."""
    if type(value) is float:
        return value if isfinite(value) else 0.0
    if isinstance(value, str):
        found = LEADING_NUMBER.match(value)
        return finite(float(found[1])) if found else 0.0
    return float(value) if isinstance(value, int) else 0.0


def as_text(value: Value) -> str:
    """Return a value as text. A list gives its items, joined by commas."""
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return joined(value, ",")[: limits.TEXT_CHARACTERS]
    return to_text(as_number(value) + 0.0)


def joined(items: Iterable[Value], delimiter: str) -> str:
    """Join items as text, stopping soon after the length limit."""
    parts, length = [], -len(delimiter)
    for item in items:
        parts.append(as_text(item))
        length += len(parts[-1]) + len(delimiter)
        if length > limits.TEXT_CHARACTERS:
            break
    return delimiter.join(parts)


def position_in(count: int, value: Value) -> int:
    """Return the index for a position that counts from 1, rounded down and clamped."""
    return int(max(min(as_number(value), count), 1)) - 1


class ListHandle(tuple[Value, ...]):
    """A handle to a list. For people to read, it holds the items as of when it was made."""

    key = 0
    is_text = False

    def item(self, value: Value) -> Value:
        """Convert a value to the type of the list's items."""
        return as_text(value) if self.is_text else as_number(value)


class ListStore:
    """Holds the current items of every list, so that nodes can share one through handles."""

    def __init__(self, state: State, variables: range, spend: Callable[[int], None]) -> None:
        self._spend = spend
        self._state, self._table = state, state.table("flowlab/lists")
        self._swept = state.table("flowlab/swept")
        self._variables = [slot for slot in variables if isinstance(state.slots[slot], tuple)]

    def new(self, items: Iterable[Value], is_text: bool) -> ListHandle:
        """Make a list, and return its handle."""
        self._state.serial += 1
        return self._put(self._state.serial, items, is_text)

    def now(self, handle: ListHandle) -> ListHandle:
        """Return a handle with a list's current items."""
        found: ListHandle = self._table[handle.key]
        return found

    def of(self, value: Value, is_text: bool | None = None) -> ListHandle:
        """Return a value's own list if its items have the type, or else a new list made of it."""
        if isinstance(value, ListHandle) and value.key in self._table:
            if is_text in (None, value.is_text):
                return self.now(value)
            value = self.now(value)
        items = value[: limits.LIST_ITEMS] if isinstance(value, tuple) else (value,)
        self._spend(16 * len(items))
        is_text = any(isinstance(each, str) for each in items) if is_text is None else is_text
        return self.new(map(as_text if is_text else as_number, items), is_text)

    def change(self, handle: ListHandle, items: Iterable[Value]) -> ListHandle:
        """Replace a list's items, and return the new handle."""
        changed, slots = self._put(handle.key, items, handle.is_text), self._state.slots
        for slot in self._variables:
            if getattr(slots[slot], "key", None) == handle.key:
                slots[slot] = changed
        return changed

    def sweep(self) -> None:
        """Drop the lists that nothing holds, if there may be enough. Call it between frames."""
        table = self._table
        if len(table) <= 2 * self._swept.get("kept", 8):
            return
        others = (each for each in self._state.tables.values() if each is not table)
        held = [value for each in others for value in each.values()]
        held += [self._state.slots[slot] for slot in self._variables]
        for key in table.keys() - {each.key for each in held if type(each) is ListHandle}:
            del table[key]
        self._swept["kept"] = max(len(table), 8)

    def _put(self, key: int, items: Iterable[Value], is_text: bool) -> ListHandle:
        made = self._table[key] = ListHandle(items)
        made.key, made.is_text = key, is_text
        return made

"""Parses values as Babylon saves them in JSON."""

from collections.abc import Callable
from typing import Any

from ...diagnostics import quote
from ...values import NON_FINITE, Items, Value, is_number
from ..gltf.document import Json
from .limits import VALUE_ITEMS
from .values import DEFAULTS, Record, to_integer

DEEPEST = 32
Finder = Callable[[Json], Value]
"""Returns the scene object that a saved reference names, or None."""


def is_reference(given: object) -> bool:
    """Return whether a piece of JSON names a scene object."""
    if not isinstance(given, dict) or "value" in given:
        return False
    names = given.get("id"), given.get("name")
    is_named = all(isinstance(each, str) or each in (None, 0) for each in names)
    return is_named and any(names)


def parse(given: object, find: Finder) -> Value:
    """Return the value that a piece of JSON stands for. Raises ValueError if it is malformed."""
    items = [given]
    for item in items:
        if isinstance(item, dict | list):
            items += item.values() if isinstance(item, dict) else item
            if len(items) > VALUE_ITEMS:
                raise ValueError(f"a value has more than {VALUE_ITEMS:,} items")
    return _parse(given, find, 0)


def _parse(given: Any, find: Finder, depth: int) -> Value:
    if not isinstance(given, dict | list):
        return float(given) if is_number(given) else given
    if depth > DEEPEST:
        raise ValueError(f"a value is nested more than {DEEPEST} deep")
    if isinstance(given, list):
        return Items(_parse(each, find, depth + 1) for each in given)
    if is_reference(given) and (found := find(given)) is not None:
        return found
    name = given.get("type") or given.get("className")
    name = name.replace("FlowGraphMatrix", "Matrix") if isinstance(name, str) else None
    if name in DEFAULTS and "value" in given:
        return _typed(name, given["value"])
    if "value" in given and not depth:
        return _parse(given["value"], find, 1)
    # Babylon saves these without their class, and then fails to read them back.
    if given.keys() == {"_m"} and isinstance(given["_m"], list) and len(given["_m"]) in (4, 9):
        return _typed("Matrix2D" if len(given["_m"]) == 4 else "Matrix3D", given["_m"])
    if given.keys() == {"_isDirty", "_x", "_y", "_z"}:
        return _typed("Vector3", [given[axis] for axis in ("_x", "_y", "_z")])
    return Record({key: _parse(each, find, depth + 1) for key, each in given.items()})


def _typed(name: str, given: Any) -> Value:
    example = DEFAULTS[name]
    if isinstance(example, tuple):
        items = [given.get(str(i)) for i in range(len(given))] if isinstance(given, dict) else given
        if not isinstance(items, list) or len(items) < len(example):
            raise ValueError(f"a {name} has {len(example)} numbers, not {quote(given)}")
        return type(example)(map(_number, items[: len(example)]))
    first = given[0] if isinstance(given, list) and given else given
    if name in ("number", "FlowGraphInteger"):
        return _number(first) if name == "number" else to_integer(_number(first))
    if type(first) is not type(example):
        raise ValueError(f"{quote(given)} is not a {name}")
    return first


def _number(given: Any) -> float:
    """Return a saved number. JSON has null for whatever is not finite."""
    if given is None or (isinstance(given, str) and given in NON_FINITE):
        return NON_FINITE[given or "NaN"]
    if not is_number(given):
        raise ValueError(f"{quote(given)} is not a number")
    return float(given)

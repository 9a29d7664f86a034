"""Parsers for the kinds of configuration property."""

from collections.abc import Sized
from typing import Any

from ..pointer_template import PointerTemplate, parse_template
from ..runtime.operation import SettingContext
from ..values import BOOL, INT, convert


def boolean(items: list[Any], _scope: SettingContext) -> bool:
    return bool(convert(BOOL, items))


def integer(items: list[Any], _scope: SettingContext) -> int:
    return int(convert(INT, items))


def integers(items: list[Any], scope: SettingContext) -> tuple[int, ...]:
    """Parse a list of integers, and drop any repeats."""
    return tuple(dict.fromkeys(integer([item], scope) for item in items))


def string(items: list[Any], _scope: SettingContext) -> str:
    if len(items) != 1 or not isinstance(items[0], str):
        raise ValueError("it takes one string")
    return items[0]


def variable(items: list[Any], scope: SettingContext) -> int:
    return _within(integer(items, scope), scope.graph.variables, "variables")


def variables(items: list[Any], scope: SettingContext) -> tuple[int, ...]:
    return tuple(variable([index], scope) for index in integers(items, scope))


def event(items: list[Any], scope: SettingContext) -> int:
    return _within(integer(items, scope), scope.graph.events, "events")


def value_type(items: list[Any], scope: SettingContext) -> str:
    return scope.types[_within(integer(items, scope), scope.types, "types")]


def template(items: list[Any], scope: SettingContext) -> PointerTemplate:
    return parse_template(string(items, scope))


def _within(index: int, collection: Sized, what: str) -> int:
    if not 0 <= index < len(collection):
        raise ValueError(f"the graph has {len(collection)} {what}")
    return index

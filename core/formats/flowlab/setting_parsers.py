"""Parses the values of settings: flags, numbers, text, lists and choices."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any

from ...diagnostics import quote
from ...runtime.operation import Setting
from ...values import Value, as_int, is_number
from . import limits
from .values import LEADING_NUMBER, as_number, as_text


def normalised(name: str) -> str:
    """Return a name in lower case, without spaces, underscores and hyphens."""
    return re.sub(r"[\s_-]", "", name.lower())


@dataclass(frozen=True, eq=False)
class OptionParser:
    """Parses a setting that is one of some words."""

    options: tuple[str, ...]
    numbers: Mapping[int, str]
    """The words that a file may give as numbers."""

    def __call__(self, items: list[Value], _scope: object) -> str:
        given = items[0]
        if isinstance(given, str):
            found = next((e for e in self.options if normalised(e) == normalised(given)), None)
        else:
            found = self.numbers.get(number) if (number := as_int(given)) is not None else None
        if found is None:
            raise ValueError(f"one of {', '.join(map(quote, self.numbers or self.options))}")
        return found


def choice(*options: str, numbers: Mapping[int, str] | None = None) -> Setting:
    """Return a setting that is one of some words, the first by default."""
    return Setting(OptionParser(options, numbers or {}), options[0])


def options_of(setting: Setting) -> tuple[str, ...]:
    """Return the words that a setting chooses from, or none if it is another kind of setting."""
    return setting.parse.options if isinstance(setting.parse, OptionParser) else ()


def as_setting(given: Value) -> Setting:
    """Return a setting as it is, or else the setting that has a value as its default."""
    if isinstance(given, Setting):
        return given
    read = {bool: _flag, float: _number, str: _text, tuple: _items, type(None): _any}[type(given)]
    return Setting(lambda items, _scope: read(items[0]), given)


def _flag(given: object) -> bool:
    if given not in (0, 1):
        raise ValueError("true or false")
    return bool(given)


def _number(given: Any) -> float:
    if isinstance(given, str) and (found := LEADING_NUMBER.match(given)) and found[0] == given:
        return as_number(given)
    if not (is_number(given) and isfinite(given)):
        raise ValueError("a number")
    return float(given)


def _text(given: object) -> str:
    if not (is_number(given) or isinstance(given, str)):
        raise ValueError("text")
    if len(text := as_text(given)) > limits.TEXT_CHARACTERS:
        raise ValueError(f"at most {limits.TEXT_CHARACTERS:,} characters")
    return text


def _items(given: object) -> tuple[Value, ...]:
    if not isinstance(given, list) or len(given) > limits.LIST_ITEMS:
        raise ValueError(f"an array of at most {limits.LIST_ITEMS:,} items")
    return tuple(_text(each) if isinstance(each, str) else _number(each) for each in given)


def _any(given: object) -> Value:
    if isinstance(given, list):
        return _items(given)
    return _text(given) if isinstance(given, str) else _number(given)

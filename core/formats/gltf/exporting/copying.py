"""Copies JSON, several times as fast as `deepcopy` does."""

from typing import Any

from ..document import Json


def copy_json(item: Json) -> Json:
    """Return a copy of an object that shares no object or array with it."""
    return {key: _copy(part) for key, part in item.items()}


def _copy(value: Any) -> Any:
    if isinstance(value, dict):
        return copy_json(value)
    return [_copy(each) for each in value] if isinstance(value, list) else value

"""Copies JSON, several times as fast as `deepcopy` does."""

from typing import Any

from ..document import Json

CONTAINERS = (dict, list)


def copy_json(item: Json) -> Json:
    """Return a copy of an object that shares no object or array with it."""
    return {key: _copy(x) if isinstance(x, CONTAINERS) else x for key, x in item.items()}


def _copy(value: Json | list[Any]) -> Json | list[Any]:
    if isinstance(value, dict):
        return copy_json(value)
    return [_copy(x) if isinstance(x, CONTAINERS) else x for x in value]

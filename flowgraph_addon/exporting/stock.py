"""Helpers for working with Blender's own glTF add-on."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def stock_module(*names: str) -> ModuleType:
    """The first of some modules under `io_scene_gltf2.io` that this version of Blender has."""
    return import_module(next(filter(find_spec, (f"io_scene_gltf2.io.{each}" for each in names))))


def remove_extra(item: Any, name: str) -> None:
    """Take one of our properties out of an exported item. Custom Properties copies them there."""
    if isinstance(item.extras, dict) and name in item.extras:
        item.extras = {key: value for key, value in item.extras.items() if key != name} or None

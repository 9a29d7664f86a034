"""Gives the operations that other add-ons define their nodes, for as long as they are defined."""

import bpy

from ...core import custom_operations
from ..io import drafts
from ..io.sources import load_source
from . import editor_state, trees
from .nodes import node_class

_classes: dict[str, type] = {}


def register() -> None:
    custom_operations.observers.append(_catch_up)
    _catch_up()


def unregister() -> None:
    custom_operations.observers.remove(_catch_up)
    while _classes:
        bpy.utils.unregister_class(_classes.popitem()[1])


def _catch_up() -> None:
    """What has been read so far may have lacked an operation, or have had one that is gone."""
    load_source.cache_clear()
    drafts.forget()
    if editor_state.current:
        trees.mirror(None, trees.the_tree())
    editor_state.close()
    for name in _classes.keys() - custom_operations.added.keys():
        bpy.utils.unregister_class(_classes.pop(name))
    for name in custom_operations.added.keys() - _classes.keys():
        _classes[name] = node_class(name, custom_operations.added[name].description, {})
        bpy.utils.register_class(_classes[name])

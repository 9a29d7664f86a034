"""Gives the operations that other add-ons define their nodes, for as long as they are defined."""

from contextlib import ExitStack
from functools import partial

import bpy

from ...core import custom_operations
from .. import file_state
from ..io.drafts import OpenDrafts
from ..io.sources import ReadSources
from . import editor_state, trees
from .nodes import node_class


def register(undo: ExitStack) -> None:
    classes: dict[str, type] = {}
    observer = partial(_catch_up, classes)
    custom_operations.observers.append(observer)
    undo.callback(custom_operations.observers.remove, observer)
    undo.callback(lambda: list(map(bpy.utils.unregister_class, classes.values())))
    observer()


def _catch_up(classes: dict[str, type]) -> None:
    """Register a node class for each custom operation, and none for those that are gone."""
    # What has been read so far may have lacked an operation, or have had one that is gone.
    file_state.discard(ReadSources, OpenDrafts)
    if editor_state.opened.current:
        trees.mirror(None, trees.the_tree())
    editor_state.close()
    added = custom_operations.added
    for name in classes.keys() - added.keys():
        bpy.utils.unregister_class(classes.pop(name))
    for name in added.keys() - classes.keys():
        classes[name] = node_class(name, added[name].description, {})
        bpy.utils.register_class(classes[name])

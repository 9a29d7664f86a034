"""Everything that touches Blender."""

import sys
from contextlib import ExitStack
from importlib.util import find_spec
from types import ModuleType

import bpy

from .. import core
from ..core import cli
from ..core.cli.check import Host
from . import checking, file_state, formats, host, unloading
from .bindings import authored_values, instance_materials, late_armatures
from .bodies import world_collections
from .editor import registration as editor
from .exporting.exporter import ExportHooks as glTF2ExportUserExtension
from .importing import deferred_reading, draco_library
from .importing.importer import ImportHooks as glTF2ImportUserExtension
from .library import registration as library
from .nodes import behaviours, edits, socket_backups, tree_type
from .playback import asset_settings, bake_records, current_session, debugging, handlers, viewport
from .playback.handlers import after_export as glTF2_post_export_callback
from .playback.handlers import before_export as glTF2_pre_export_callback
from .storage import body_records, node_flags, stored
from .storage import takes as stored_takes
from .ui import attach, bake, check, flags, interaction, panels, settings, sharing, takes, transport

__all__ = [
    "glTF2ExportUserExtension",
    "glTF2ImportUserExtension",
    "glTF2_post_export_callback",
    "glTF2_pre_export_callback",
    "register",
    "unregister",
]

API_NAME = "flowgraph_core"
CLASSES = (
    *stored_takes.CLASSES,
    *stored.CLASSES,
    *body_records.CLASSES,
    *tree_type.CLASSES,
    *library.CLASSES,
    asset_settings.AssetSettings,
    *authored_values.CLASSES,
    *bake_records.CLASSES,
    *settings.CLASSES,
    *debugging.CLASSES,
    *transport.CLASSES,
    *interaction.CLASSES,
    *takes.CLASSES,
    *bake.CLASSES,
    *attach.CLASSES,
    *panels.CLASSES,
    *formats.CLASSES,
    *check.CLASSES,
    *sharing.CLASSES,
    *editor.CLASSES,
)
_api = ModuleType(API_NAME, core.__doc__)
"""Lets scripts in Blender import the public names just as they do outside it."""
vars(_api).update({name: getattr(core, name) for name in core.__all__})
_undo = ExitStack()
"""Takes back all that `register` has done, in reverse order."""


def _properties() -> list[tuple[type, str, object]]:
    """Return the owner, name and definition of each property that is added to Blender's types."""
    pointer = bpy.props.PointerProperty
    asset = pointer(type=asset_settings.AssetSettings, override={"LIBRARY_OVERRIDABLE"})
    return [
        (bpy.types.Collection, "flowgraph", asset),
        (bpy.types.Scene, "flowgraph", pointer(type=settings.SceneSettings)),
        (bpy.types.WindowManager, "flowgraph", pointer(type=debugging.DebugSettings)),
        *authored_values.properties(),
        *late_armatures.properties(),
        *instance_materials.properties(),
        *world_collections.properties(),
        *bake_records.properties(),
        *behaviours.properties(),
        *node_flags.properties(),
        *body_records.properties(),
        *flags.properties(),
        *formats.properties(),
        *debugging.properties(),
        *editor.properties(),
    ]


def _command(arguments: list[str]) -> int:
    """Run `blender --command flowgraph`, and return its exit status."""
    command = (bpy.app.binary_path, "--background", "--disable-autoexec", "--command", "flowgraph")
    return cli.main(arguments, Host(command, checking.check_file))


@edits.paused()  # Blender updates the file's trees while their classes are half registered.
def register() -> None:
    """Add the add-on's classes, properties, handlers and command to Blender."""
    for cls in CLASSES:
        bpy.utils.register_class(cls)
        _undo.callback(bpy.utils.unregister_class, cls)
    for owner, name, definition in _properties():
        setattr(owner, name, definition)
        _undo.callback(delattr, owner, name)
    tree_type.register(_undo)
    library.register(_undo)
    handlers.register(_undo)
    deferred_reading.register(_undo)
    draco_library.register(_undo)
    editor.register(_undo)
    formats.register(_undo)
    sharing.register(_undo)
    socket_backups.register(_undo)
    unloading.register(_undo)
    # The bpy module has no command line, and that of 4.2 crashes on exit if it has a command.
    if not host.is_module():
        command = bpy.utils.register_cli_command("flowgraph", _command)
        _undo.callback(bpy.utils.unregister_cli_command, command)
    if API_NAME not in sys.modules and find_spec(API_NAME) is None:
        sys.modules[API_NAME] = _api
        _undo.callback(sys.modules.pop, API_NAME, None)


def unregister() -> None:
    """Stop playing, restore the scene, and remove all that `register` has added."""
    viewport.detach()
    current_session.end()
    with edits.paused():
        _undo.close()
    file_state.replace()

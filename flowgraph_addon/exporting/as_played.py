"""Exports the scene as Play shows it, which the exporter's options alone cannot do."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Object

from ...core.diagnostics import error
from .. import file_state
from ..nodes.typed_api import given
from ..scene_map.blocks import instanced_collection
from .instances import parent_of
from .program_export import ProgramExport
from .stock import Settings, StockTree

DRAWN = ("MESH", "CURVE", "FONT", "SURFACE", "META", "LIGHT")
WARNING = "Warning: "


@dataclass
class AsPlayedState:
    """Whether the export that is running is one of `export_as_played`."""

    is_exporting: bool = False


_state = file_state.part(AsPlayedState)


def export_as_played(path: Path) -> list[str]:
    """Write the scene as a .glb, and return the warnings. Raises FlowgraphError if refused."""
    printed = io.StringIO()
    _state.is_exporting = True
    try:
        # Blender only prints the reports of an operator that another one calls.
        with _keeping_mode(), redirect_stdout(printed):
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                use_active_scene=True,
                export_cameras=True,
                export_lights=True,
                export_apply=True,
                export_influence_nb=8,  # As many as the web page takes.
                export_gn_mesh=True,
                export_rest_position_armature=False,
                export_current_frame=True,
                export_animations=False,  # A graph brings those that it plays.
            )
    except RuntimeError as why:
        raise error("not-exported", _reason(str(why))) from None
    finally:
        _state.is_exporting = False
    lines = printed.getvalue().splitlines()
    return list(dict.fromkeys(e.removeprefix(WARNING) for e in lines if e.startswith(WARNING)))


def _reason(report: str) -> str:
    """Return why the export was refused, or the last line of the exporter's traceback."""
    lines = [e.strip() for e in report.splitlines() if e.strip() and not e.startswith("Location:")]
    if "Traceback" in report:
        return f"Blender's glTF exporter failed: {lines[-1]}"
    return " ".join(lines[1:] or lines)


@contextmanager
def _keeping_mode() -> Iterator[None]:
    """Go back to the active object's mode, which the exporter leaves."""
    objects = given(bpy.context.view_layer).objects
    mode = objects.active.mode if objects.active else None
    try:
        yield
    finally:
        if mode and objects.active and objects.active.mode != mode:
            bpy.ops.object.mode_set(mode=mode)


class AsPlayedHooks:
    """Leaves out what the viewport hides, and keeps the shape keys that a graph uses."""

    def __init__(self, programs: list[ProgramExport]) -> None:
        nodes = [node for each in programs for node in each.program.scene_map.nodes]
        self._mapped = {uid for node in nodes for uid in (node.carrier, *node.parts)}
        self._morphed = {uid for each in programs for uid in each.morphed_objects()}

    def gather_tree_filter_tag_hook(self, tree: StockTree, _settings: Settings) -> None:
        """Leave out hidden objects that no graph knows. An instancer decides for its contents."""
        children = {key for each in tree.nodes.values() for key in each.children}
        pending = [(key, False) for key in tree.nodes if key not in children]
        for key, in_hidden_instance in pending:
            node = tree.nodes[key]
            own, is_hidden = node.blender_object, in_hidden_instance
            if isinstance(own, Object) and not in_hidden_instance:
                is_hidden = not (own.session_uid in self._mapped or own.visible_get())
            if is_hidden and (in_hidden_instance or getattr(own, "type", "") in DRAWN):
                node.keep_tag = False
            collection = instanced_collection(own) if isinstance(own, Object) else None
            for child in node.children:
                is_instanced = bool(collection) and parent_of(tree, child) != own
                if is_hidden or not is_instanced:
                    pending.append((child, in_hidden_instance or is_instanced))

    def gather_node_mesh_hook(self, _choice: object, own: object, settings: Settings) -> None:
        """Apply an object's modifiers, unless that would lose shape keys that a graph uses."""
        if isinstance(own, Object) and (own.original or own).session_uid in self._morphed:
            settings["gltf_apply"] = False

    def gather_node_hook(self, _node: object, _own: object, settings: Settings) -> None:
        settings["gltf_apply"] = True


def hooks_for(programs: list[ProgramExport]) -> list[AsPlayedHooks]:
    """Return the hooks to add to the running export: none, unless it is `export_as_played`."""
    return [AsPlayedHooks(programs)] if _state.is_exporting else []

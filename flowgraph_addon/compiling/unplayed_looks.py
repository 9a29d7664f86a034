"""Finds what a file cannot show of materials, lights and cameras, or of their Actions."""

from collections.abc import Iterator
from typing import Any

from bpy.types import FCurve

from ...core import Diagnostic
from ...core.formats.gltf.references import MATERIALS
from ...core.scene.model import ANIMATIONS, SceneModel
from ..bindings import fcurves
from ..bindings.binding import BindingContext
from ..bindings.scene_sync import SceneSync
from ..bindings.shader_sockets import ShaderSockets
from .member_mapper import COLLECTIONS
from .scene_mapper import SceneMapper


def lost_colours(mapper: SceneMapper) -> Iterator[Diagnostic]:
    """Yield a warning for each material of a behaviour whose colour the exporter cannot write."""
    members = enumerate(mapper.map.members[MATERIALS] if mapper.is_exported else ())
    own = {uid: index for index, each in members if not each.is_imported for uid in each.blocks}
    for uid, index in own.items():
        if ShaderSockets(material := mapper.scopes.blocks.get(uid)).is_colour_lost():
            message = (
                f"The exporter leaves out the colour of {material.name}. "
                "Use one output for all engines, and a Principled BSDF with a colour or an image."
            )
            yield Diagnostic("not-shown", "warning", message, f"{MATERIALS}/{index}")


def unplayed_looks(mapper: SceneMapper, model: SceneModel) -> Iterator[Diagnostic]:
    """Yield a warning for each Action that keys a property for which glTF has no pointer."""
    users = [
        (index, block, assignment)
        for index, clip in mapper.clips.items()
        if not mapper.map.animations[index].is_imported
        for block, assignment in clip.users.items()
        if block.id_type in COLLECTIONS
    ]
    if not users:
        return
    sync = SceneSync(BindingContext(mapper.map, model, mapper.scopes.scene, mapper.scopes.blocks))
    prefixes = tuple(COLLECTIONS.values())
    slots = (slot for slot, pointer in enumerate(model.pointers) if pointer.startswith(prefixes))
    fields = [field for each in sync.bindings(slots) if each.decode for field in each.fields]
    for index, block, assignment in users:
        own = (each for each in fields if each.block == block)
        played = {curve for each in own for curve in fcurves.curves_of(each, assignment)}
        curves = filter(_changes_a_look, fcurves.action_curves(assignment) or ())
        if lost := next((each for each in curves if each not in played), None):
            what = f"{_label(block, lost.data_path)} of {block.name}"
            message = f"{assignment.action.name} animates {what}, which a file cannot."
            yield Diagnostic("not-shown", "warning", message, f"{ANIMATIONS}/{index}")


def _changes_a_look(curve: FCurve) -> bool:
    """Whether a curve has several values, and is not that of a custom property."""
    is_varied = bool(curve.modifiers) or len({each.co.y for each in curve.keyframe_points}) > 1
    return is_varied and fcurves.is_played(curve) and not curve.data_path.startswith("[")


def _label(block: Any, path: str) -> str:
    """Return what Blender's interface calls a property, or its path if that is gone."""
    within, _, name = path.rpartition(".")
    holder = block.node_tree if path.startswith("nodes[") else block
    try:
        owner = holder.path_resolve(within) if within else holder
        is_socket = name == "default_value"
        return (
            f"{owner.node.name}'s {owner.name}"
            if is_socket
            else owner.rna_type.properties[name].name
        )
    except (ValueError, KeyError):
        return path

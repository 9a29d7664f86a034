"""What follows what in a scene, through parents, constraints and drivers."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import (
    ID,
    ArmatureModifier,
    Constraint,
    FCurve,
    GeometryNodeGroup,
    NodeTree,
    Object,
    PoseBone,
    ShaderNodeGroup,
)

from .blocks import BAKED
from .coordinates import parent_bone
from .driver_inputs import inputs_of, with_scene_drivers
from .model import IDENTITY
from .modifier_sources import ModifierSources

READS_GEOMETRY = {"SHRINKWRAP", "FOLLOW_PATH", "CLAMP_TO", "SPLINE_IK", "GEOMETRY_ATTRIBUTE"}
GROUP_NODES = (ShaderNodeGroup, GeometryNodeGroup)
NO_DELTAS = {
    "delta_rotation_euler": (0.0, 0.0, 0.0),
    "delta_rotation_quaternion": IDENTITY,
    "delta_scale": (1.0, 1.0, 1.0),
}
INHERITS_ALL = {"use_inherit_rotation": True, "inherit_scale": "FULL", "use_local_location": True}
"""The settings with which a bone follows its parent as a glTF node does."""


def data_of(each: Object) -> list[ID]:
    """Return an object's data, shape keys and materials."""
    data = each.data
    if data is None:
        return []
    found = [data, getattr(data, "shape_keys", None), *(s.material for s in each.material_slots)]
    return list(dict.fromkeys(filter(None, found)))


def action_holders(each: Object) -> list[ID]:
    """Return an object, with its data and their node groups, whose Actions count as its own."""
    return [each, *(data := data_of(each)), *groups_in(data)]


def first_material(objects: Iterable[Object]) -> bpy.types.Material | None:
    """Return the material in the first slot of some objects that has one."""
    return next(filter(None, (slot.material for e in objects for slot in e.material_slots)), None)


def group_nodes(block: ID) -> list[Any]:
    """Return the group nodes of a node group, material or light."""
    tree = block if isinstance(block, NodeTree) else getattr(block, "node_tree", None)
    nodes = (e for e in tree.nodes if isinstance(e, GROUP_NODES)) if tree else ()
    return [each for each in nodes if each.node_tree]


def groups_in(blocks: Iterable[ID]) -> list[ID]:
    """Return the node groups that some materials or the like use, however deeply."""
    own = dict.fromkeys(node.node_tree for each in blocks for node in group_nodes(each))
    return list(dict.fromkeys([*own, *groups_in(own)])) if own else []


def rigs_of(each: Object) -> list[Object]:
    """Return the armatures that deform an object."""
    return [m.object for m in each.modifiers if isinstance(m, ArmatureModifier) and m.object]


def skin_modifier(each: Object) -> Any:
    """Return the Armature modifier that a file has of a mesh: the last, if possible that is on.

    The exporter makes no skin of a mesh without vertex groups, or that hangs on one of the bones.
    """
    own = [m for m in each.modifiers if isinstance(m, ArmatureModifier) and m.object]
    if not (own and each.type == "MESH" and each.vertex_groups):
        return None
    last = max(own[::-1], key=lambda modifier: modifier.show_viewport)
    return None if each.parent == last.object and each.parent_type == "BONE" else last


def linked_objects() -> set[Object]:
    """Return the file's objects, but for those that are deleted or that a bake has made."""
    holders = (*bpy.data.collections, *(each.collection for each in bpy.data.scenes))
    return {each for h in holders if h and not h.get(BAKED) for each in h.objects}


def deleted_supports(objects: Iterable[Object], linked: set[Object]) -> dict[Object, Object]:
    """Return the deleted parents and armatures of some objects, each with one that needs it.

    Blender keeps a deleted object while anything points to it, and what hung on it stays there.
    """
    found: dict[Object, Object] = {}
    pending = [(each, each) for each in objects]
    for each, user in pending:
        for support in (each.parent, *(rigs_of(each) if each.modifiers else ())):
            if support and support not in linked and support not in found:
                found[support] = user
                pending.append((support, user))
    return found


def sources_of(block: ID) -> set[ID]:
    """Return what a data-block's constraints, drivers, vertex parent and group nodes read."""
    found = {source for _, curve in drivers_of(block) for source in driver_sources(curve)}
    if isinstance(block, Object):
        for constraint in constraints_of(block):
            found.update(getattr(holder, name) for holder, name in target_fields(constraint))
        if block.parent and block.parent.type == "CURVE" and block.parent.data:
            found.add(block.parent.data)  # Its Evaluation Time moves the object along the path.
        for shaped in with_shape_sources(geometry_sources(block)):
            data = shaped.data if getattr(shaped.data, "animation_data", None) else None
            keys = getattr(shaped.data, "shape_keys", None)
            found.update(filter(None, [shaped, data, keys, *rigs_of(shaped)]))
        if block.data and inheritance_drivers(block):
            found.add(block.data)
    else:
        found.update(each.node_tree for each in group_nodes(block))
    return found


def geometry_sources(block: ID) -> Iterator[Object]:
    """Yield the objects whose shape, and not just transform, decides an object's pose."""
    if not isinstance(block, Object):
        return
    if block.parent and not is_offset_fixed(block):
        yield block.parent
    for constraint in constraints_of(block):
        target = getattr(constraint, "target", None)
        is_group = target and getattr(constraint, "subtarget", "") and not target.pose
        if target and (is_group or constraint.type in (*READS_GEOMETRY, "ACTION")):
            yield target


def with_shape_sources(objects: Iterable[Object]) -> list[Object]:
    """Return some objects, and all from which their modifiers shape them, such as hooks."""
    found, modifiers = list(dict.fromkeys(objects)), ModifierSources()
    for each in found:
        read = (one for source in modifiers.of(each) for one in source.objects)
        found += [one for one in dict.fromkeys(read) if one not in found]
    return found


def is_offset_fixed(each: Object) -> bool:
    """Whether an object's settings tell its offset from its parent, and not some geometry."""
    parent = each.parent
    if parent is None:
        return True
    if parent.pose and (bone := parent_bone(each)):
        return not parent.pose.bones[bone].bone.use_relative_parent
    follows_path = parent.type == "CURVE" and getattr(parent.data, "use_path", False)
    return not follows_path and each.parent_type not in ("VERTEX", "VERTEX_3")


def needed_by(blocks: Iterable[ID]) -> list[ID]:
    """Return some data-blocks, and all that Blender needs in order to evaluate them."""
    found = dict.fromkeys(blocks)
    pending = list(found)
    for block in pending:
        new = [
            each
            for each in parent_and_sources(block)
            if each not in found and each.id_type != "SCENE"
        ]
        found.update(dict.fromkeys(new))
        pending += new
    return pending


def parent_and_sources(block: ID) -> list[ID]:
    """Return an object's parent, and then a data-block's sources in a fixed order."""
    parent = block.parent if isinstance(block, Object) else None
    sources = sorted(sources_of(block), key=lambda each: each.session_uid)
    return list(dict.fromkeys(filter(None, [parent, *sources])))


def constraints_of(each: Object) -> list[Constraint]:
    """Return the constraints of an object and its bones that are on, or may be keyed to be."""
    holders: list[Object | PoseBone] = [each, *(each.pose.bones if each.pose else ())]
    is_keyed = bool(each.animation_data)
    return [c for holder in holders for c in holder.constraints if c.enabled or is_keyed]


def target_fields(constraint: Constraint) -> Iterator[tuple[Any, str]]:
    """Yield the owner and name of each property by which a constraint names an object."""
    for holder in (constraint, *getattr(constraint, "targets", ())):
        for name in ("target", "pole_target", "space_object"):
            if getattr(holder, name, None):
                yield holder, name


def animation_data_of(block: ID) -> Iterator[tuple[str, Any]]:
    """Yield the animation data of a data-block and of its node tree, each with its path."""
    if data := getattr(block, "animation_data", None):
        yield "animation_data", data
    if (tree := getattr(block, "node_tree", None)) and tree.animation_data:
        yield "node_tree.animation_data", tree.animation_data


def drivers_of(block: ID) -> Iterator[tuple[str, FCurve]]:
    """Yield each driver of a data-block that is not muted, with its path."""
    for path, data in animation_data_of(block):
        for position, curve in enumerate(data.drivers):
            if not curve.mute:
                yield f"{path}.drivers[{position}]", curve


def transform_drivers(each: Object, of_bones: bool = False) -> list[str]:
    """Return the paths of the drivers that set an object's transform, or else its bones'."""
    found = []
    for path, curve in drivers_of(each):
        owner, _, name = curve.data_path.rpartition(".")
        is_own = (
            owner.startswith("pose.bones") and "constraints[" not in owner
            if of_bones
            else not owner
        )
        if is_own and name.removeprefix("delta_").startswith(("location", "rotation_", "scale")):
            found.append(path)
    return found


def has_driven_visibility(block: ID) -> bool:
    """Whether a driver sets an object's Disable in Renders."""
    return any(curve.data_path == "hide_render" for _, curve in drivers_of(block))


def driver_sources(curve: FCurve) -> set[ID]:
    """Return the data-blocks that a driver reads, also by way of a scene's drivers."""
    found = {each.block for one in with_scene_drivers(curve) for each in inputs_of(one)}
    if curve.driver and curve.driver.use_self and curve.id_data:
        found.add(curve.id_data)
    return found


def is_object_plain(each: Object) -> bool:
    """Whether an object's own location, rotation and scale alone place it under its parent."""
    if each.constraints and (each.animation_data or any(c.enabled for c in each.constraints)):
        return False
    if each.animation_data and transform_drivers(each):
        return False
    has_deltas = any(getattr(each, name)[:] != none for name, none in NO_DELTAS.items())
    return not has_deltas and each.parent_type in ("OBJECT", "BONE", "ARMATURE", "LATTICE")


def is_rig_plain(armature: Object) -> bool:
    """Whether each bone's own location, rotation and scale alone place it under its parent."""
    if not armature.pose:
        return True
    if transform_drivers(armature, of_bones=True) or inheritance_drivers(armature):
        return False
    return not any(
        any(c.enabled or armature.animation_data for c in each.constraints)
        or (each.bone.use_connect and any(each.location[:]))
        or any(getattr(each.bone, name) != usual for name, usual in INHERITS_ALL.items())
        for each in armature.pose.bones
    )


def inheritance_drivers(each: Object) -> list[str]:
    """Return the paths, from an armature's data, of the drivers that set what its bones inherit."""
    drivers = drivers_of(each.data) if each.pose and each.data else ()
    return [path for path, curve in drivers if curve.data_path.endswith((*INHERITS_ALL,))]

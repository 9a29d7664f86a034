"""Warns of what Play shows, and what the stock exporter or its options keep out of the file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from ...core.authoring.model import Instance
from ..bindings.fcurves import action_curves
from ..compiling.pose_recorder import has_shear
from ..nodes.typed_api import given
from ..scene_map.blocks import instanced_collection
from ..scene_map.coordinates import is_near
from ..scene_map.dependencies import animation_data_of, rigs_of
from ..scene_map.model import Place
from .exported_scene import ExportedScene
from .options import FILTERS, is_whole
from .program_export import ProgramExport
from .stock import Settings, warn

SURFACES = ("MESH", "CURVE", "FONT", "SURFACE")
HARMLESS_MODIFIERS = {"ARMATURE", "COLLISION", "WEIGHTED_NORMAL", "NORMAL_EDIT", "TRIANGULATE"}
UNUSED_ID = 2**31 - 1


def warn_of(programs: list[ProgramExport], exported: ExportedScene, settings: Settings) -> None:
    """Warn of the surfaces that the file lacks, or has although Play does not show them."""
    program, has_instances = programs[0], settings["gltf_gn_mesh"]
    is_filtered = any(settings[each] for each in FILTERS) or not is_whole(settings)
    for found, message in (
        (
            _with_modifiers(program, exported, settings),
            "The file lacks what modifiers show in Play, on {}. "
            "Turn on Apply Modifiers, under Data > Mesh.",
        ),
        (
            _with_modifiers_and_morphs(program, exported) if settings["gltf_apply"] else (),
            "The file lacks what modifiers show in Play, on {}, as it has shape keys.",
        ),
        (
            _with_lattice_parents(program, exported),
            "The file lacks the shape that a lattice gives {}. Use a Lattice modifier.",
        ),
        (
            _metaballs(program, exported),
            "The file lacks the metaball {}, which Play shows. Convert it to a mesh.",
        ),
        (
            () if has_instances else _with_generated_instances(exported),
            "The file lacks the instances that {} makes. "
            "Realize them, or turn on Geometry Nodes Instances, under Data > Scene Graph.",
        ),
        (
            _generating_in_instances(exported),
            "The file lacks the instances that {} makes inside a collection instance. "
            "Realize them, or make them real.",
        ),
        (
            () if is_filtered else _below_wrong_parents(exported),
            "The file lacks {}, which Play shows. The exporter leaves out the children of an "
            "object that instances others, and a skin that is instanced without its rig.",
        ),
        (
            _in_background_scene(),
            "The file lacks {}, which Play shows from the Background Scene. Link it to this scene.",
        ),
        (
            _not_in_view_layer(program, exported),
            "The file has {}, which Play does not show. Turn on Visible Objects, under Include.",
        ),
    ):
        if names := list(dict.fromkeys(found)):
            warn(settings, message.format(_listed(names)))


class FrameChanges(NamedTuple):
    """The ids of the objects that differ between the exporter's frame and the one that is shown."""

    moved: set[int]
    reshaped: set[int]
    """By modifiers."""


def change_frame(scene: Scene, frame: int) -> FrameChanges:
    """Go to a frame, and return what that changes."""
    poses, boxes = _local_poses(), _modified_boxes()
    scene.frame_set(frame)
    return FrameChanges(
        {uid for uid, now in _local_poses().items() if not all(map(is_near, now, poses[uid]))},
        {uid for uid, now in _modified_boxes().items() if now != boxes[uid]},
    )


def _modified_boxes() -> dict[int, list[object]]:
    """Return, by id, the bounds of the objects with modifiers, unless bones or shape keys count."""
    modified = (each for each in bpy.data.objects if each.modifiers and is_modified(each))
    return {
        each.session_uid: [each.bound_box[0][:], each.bound_box[6][:]]
        for each in modified
        if not (rigs_of(each) or getattr(each.data, "shape_keys", None))
    }


def _local_poses() -> dict[int, list[Matrix]]:
    """Return, by id, the transforms of objects and their bones, if the frame may change them."""
    return {
        each.session_uid: [
            each.matrix_local.copy(),
            *(bone.matrix.copy() for bone in (each.pose.bones if each.pose else ())),
        ]
        for each in bpy.data.objects
        if each.animation_data or each.constraints or each.pose or each.rigid_body
    }


def warn_of_frame(
    frame: int,
    changes: FrameChanges,
    programs: list[ProgramExport],
    exported: ExportedScene,
    settings: Settings,
) -> None:
    """Warn of what is otherwise on frame 0 than on the frame that Play shows.

    What a program maps has Play's pose.
    """
    moved, reshaped = changes.moved, changes.reshaped if settings["gltf_apply"] else set()
    if settings["gltf_current_frame"] or not (moved or reshaped or bpy.data.actions):
        return
    mapped = {place for each in programs for place in each.program.scene_map.places}
    uids = [each.object for each in exported.nodes if each.object in moved and each not in mapped]
    reshaped = reshaped.difference(*(each.program.followers.unfollowed for each in programs))
    uids += [each.object for each in exported.nodes if each.object in reshaped]
    names = [each.name for each in programs[0].blocks.all(uids)]
    for block in (*bpy.data.shape_keys, *bpy.data.materials, *bpy.data.lights):
        curves = (c for _, data in animation_data_of(block) for c in action_curves(data) or ())
        if block.users and any(each.evaluate(0) != each.evaluate(frame) for each in curves):
            names.append(getattr(block, "user", block).name)
    if names := sorted(set(names)):
        advice = "Turn on Use Current Frame as Object Rest Transformations, under Animation."
        warn(settings, f"The file has {_listed(names)} as on frame 0, unlike Play. {advice}")


def posed_armatures() -> dict[int, str]:
    """Return the names of the armatures that Blender shows out of their rest pose, by id."""
    return {
        each.session_uid: each.name
        for each in bpy.data.objects
        if each.pose and not all(is_near(b.matrix, b.bone.matrix_local) for b in each.pose.bones)
    }


def warn_of_poses(
    posed: dict[int, str],
    programs: list[ProgramExport],
    exported: ExportedScene,
    settings: Settings,
) -> None:
    """Warn of the posed armatures that will not keep their pose. One that a graph maps does."""
    mapped = {place for each in programs for place in each.program.scene_map.places if posed}
    others = (each.object for each in exported.nodes if each.bone and each not in mapped)
    uids = [each for each in dict.fromkeys(others if posed else ()) if each in posed]
    if settings["gltf_rest_position_armature"]:
        lost, advice = "pose", "Turn off Use Rest Position Armature"
    else:
        lost, advice = "stretch", "Turn on Flatten Bone Hierarchy"
        rigs = [] if settings["gltf_flatten_bones_hierarchy"] else programs[0].blocks.all(uids)
        uids = [each.session_uid for each in rigs if _has_sheared_bones(each)]
    if names := [posed[each] for each in uids]:
        what = f"The file lacks the {lost} that Play shows, on {_listed(names)}"
        warn(settings, f"{what}. {advice}, under Data > Armature.")


def _has_sheared_bones(rig: Any) -> bool:
    below = (each for each in rig.pose.bones if each.parent)
    return any(has_shear(each.parent.matrix.inverted_safe() @ each.matrix) for each in below)


def _listed(names: list[str]) -> str:
    return f"{names[0]} and {len(names) - 1} more" if names[1:] else names[0]


def _not_in_view_layer(program: ProgramExport, exported: ExportedScene) -> list[str]:
    """Return the names of the exported surfaces that are excluded, or disabled in viewports."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    present = set(given(bpy.context.scene).objects)
    own = program.blocks.all({each.object: None for each in exported.nodes if not each.instance})
    return [
        each.name
        for each in own
        if hasattr(each.data, "materials") and each in present
        if not each.evaluated_get(depsgraph).is_evaluated
    ]


def _with_generated_instances(exported: ExportedScene) -> list[str]:
    """Return the names of the exported objects whose Geometry Nodes make instances."""
    if not any(each.type == "GEOMETRY" for each in bpy.data.node_groups):
        return []
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    makers = {each.parent.original for each in instances if each.is_instance and each.parent}
    present = {place.object for place in exported.nodes}
    return sorted(
        each.name
        for each in makers
        if each and each.session_uid in present and each.type == "MESH"
        if any(modifier.type == "NODES" for modifier in each.modifiers)
    )


def _with_modifiers(
    program: ProgramExport, exported: ExportedScene, settings: Settings
) -> Iterator[str]:
    """Yield the exported objects whose modifiers, or bevel or taper objects, are left out."""
    for each in program.blocks.all(dict.fromkeys(place.object for place in exported.nodes)):
        is_swept = any(getattr(each.data, name, None) for name in ("bevel_object", "taper_object"))
        if each.type in SURFACES and (is_modified(each) or is_swept) and not settings["gltf_apply"]:
            yield each.name


def _with_modifiers_and_morphs(program: ProgramExport, exported: ExportedScene) -> Iterator[str]:
    """Yield the exported objects that have kept their shape keys, and so lost their modifiers."""
    morphing = (p.object for p, node in exported.nodes.items() if node.mesh and node.mesh.weights)
    return (each.name for each in program.blocks.all(morphing) if is_modified(each))


def is_modified(each: Object) -> bool:
    """Whether an object has modifiers that change its shape, besides armatures."""
    return any(m.show_viewport and m.type not in HARMLESS_MODIFIERS for m in each.modifiers)


def _with_lattice_parents(program: ProgramExport, exported: ExportedScene) -> Iterator[str]:
    """Yield the exported objects that a parent lattice deforms, and that have no modifiers."""
    uids = dict.fromkeys(place.object for place in exported.nodes) if bpy.data.lattices else ()
    for each in program.blocks.all(uids):
        if each.parent and each.parent_type == "LATTICE" and not each.modifiers:
            yield each.name


def _metaballs(program: ProgramExport, exported: ExportedScene) -> Iterator[str]:
    """Yield the exported metaballs that the exporter has given no mesh."""
    for place, node in exported.nodes.items() if bpy.data.metaballs else ():
        if (
            not node.mesh
            and getattr(each := program.blocks.get(place.object), "type", "") == "META"
        ):
            yield each.name


def _generating_in_instances(exported: ExportedScene) -> Iterator[str]:
    """Yield the objects in collection instances that instance others, but not as a collection."""
    if not any(each.instance for each in exported.nodes):
        return
    contents: dict[Collection, list[Object]] = {}
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = top = each.parent.original if each.is_instance and each.parent else None
        if owner and Place((), owner.session_uid) in exported.nodes:
            # The id has a position in each collection on the way, with the innermost first.
            ids: Any = each.persistent_id
            positions = [one for one in ids if one != UNUSED_ID][::-1]
            while positions and (collection := instanced_collection(owner)):
                if collection not in contents:
                    contents[collection] = list(collection.all_objects)
                owner = contents[collection][positions.pop(0)]
            if positions and owner != top and owner.type == "MESH":
                yield owner.name


def _below_wrong_parents(exported: ExportedScene) -> Iterator[str]:
    """Yield the surfaces that the exporter has not reached, because of their parents."""
    pending = [(Instance(), given(given(bpy.context.scene).collection))]
    for instance, collection in pending:
        for each in collection.all_objects:
            if Place(instance, each.session_uid) not in exported.nodes:
                is_repeated = each.parent and each.parent.instance_type in ("VERTS", "FACES")
                if (
                    each.parent
                    and each.type in SURFACES
                    and not (is_repeated or each.hide_viewport)
                ):
                    yield each.name
            elif inner := instanced_collection(each):
                pending.append(((*instance, each.session_uid), inner))


def _in_background_scene() -> list[str]:
    scene = given(bpy.context.scene)
    others = scene.background_set.objects if scene.background_set else ()
    return [e.name for e in others if e.type in SURFACES and e.name not in scene.objects]

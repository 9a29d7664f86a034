"""Makes Blender's data behave as the exported file will, for as long as a program needs that."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import ID, Object
from bpy.utils import escape_identifier
from mathutils import Matrix

from ..bindings import authored_values, fcurves
from ..bindings.authored_values import Override
from ..bindings.binding import BindingContext
from ..bindings.fields import Field, NamedItem, OutlinerEye, as_object_parent
from ..scene_map import coordinates, dependencies
from ..scene_map import material_variants as variants
from ..scene_map.blocks import Blocks
from .program import Program

KEYED_AS = {"translation": "location", "rotation": "rotation_", "scale": "scale"}
"""By a node's property, how the path of a curve that keys it begins."""


def stop_played_actions(program: Program, blocks: Blocks) -> None:
    """Keep the Actions that the graph plays from also running on the timeline."""
    authored_values.override(_out_of_tweak_mode(program, blocks))
    for changes in (_without_covered_tracks, _without_played_actions, _without_idle_tracks):
        authored_values.override(changes(program, blocks))


def _out_of_tweak_mode(program: Program, blocks: Blocks) -> Iterator[Override]:
    for block in blocks.all({uid for uid, _ in program.played}):
        for path, data in dependencies.animation_data_of(block):
            if data.use_tweak_mode:
                yield Field(block, "use_tweak_mode", path=path), False


def _without_played_actions(program: Program, blocks: Blocks) -> Iterator[Override]:
    for uid, action in program.played:
        block = blocks.get(uid)
        for path, data in dependencies.animation_data_of(block) if block else ():
            if data.action and data.action.session_uid == action:
                yield Field(block, "action", path=path), None
            for t, track in enumerate(data.nla_tracks):
                for s, strip in enumerate(track.strips):
                    if strip.action and strip.action.session_uid == action and not strip.mute:
                        yield Field(block, "mute", path=f"{path}.nla_tracks[{t}].strips[{s}]"), True


def _without_covered_tracks(program: Program, blocks: Blocks) -> Iterator[Override]:
    """Mute the NLA tracks that a played Action includes, or that would show once it is gone."""
    for block, action in (map(blocks.get, pair) for pair in program.played):
        if block and action:
            own = fcurves.action_curves(fcurves.assignment_of(block, [action])) or ()
            is_blended = fcurves.blends_with_strips(block, action)
            yield from _without_tracks(
                block, ("",) if is_blended else (*{c.data_path for c in own},)
            )


def _without_tracks(block: ID, keyed: tuple[str, ...]) -> Iterator[Override]:
    """Mute the NLA tracks that have a curve whose path begins with one of some texts."""
    for path, data in dependencies.animation_data_of(block):
        for t, track in enumerate(data.nla_tracks):
            curves = (c for strip in track.strips for c in fcurves.action_curves(strip) or ())
            if not track.mute and any(each.data_path.startswith(keyed) for each in curves):
                yield Field(block, "mute", path=f"{path}.nla_tracks[{t}]"), True


def _without_idle_tracks(program: Program, blocks: Blocks) -> Iterator[Override]:
    """Mute the NLA tracks whose strips are all muted, as those still reset what they animate."""
    for block in blocks.all(list(dict.fromkeys(uid for uid, _ in program.played))):
        for path, data in dependencies.animation_data_of(block):
            for t, track in enumerate(data.nla_tracks):
                if track.strips and not track.mute and all(each.mute for each in track.strips):
                    yield Field(block, "mute", path=f"{path}.nla_tracks[{t}]"), True


def at_first_keys(program: Program, blocks: Blocks) -> Iterator[Override]:
    """Set what the waiting Actions key as on their first frames, whichever frame is shown."""
    for uid, path, attribute, value in program.first_keys:
        if block := blocks.get(uid):
            yield Field(block, attribute, path=path), value


def enabled_in_viewports(program: Program, blocks: Blocks) -> Iterator[Override]:
    """Have Blender evaluate what starts invisible, and is disabled in viewports as in renders."""
    nodes = (each for each in program.scene_map.nodes if each.follows_hide_render)
    for each in (each for node in nodes for each in blocks.all(node.parts)):
        if each.hide_viewport and each.hide_render:
            yield Field(each, "hide_viewport"), False


def with_one_armature(program: Program, blocks: Blocks) -> Iterator[Override]:
    """Give a posed skin's last Armature modifier, which alone is exported, the rig that plays."""
    for skin in blocks.all({uid for _, uid in program.followers.skins}):
        if chosen := dependencies.skin_modifier(skin):
            *_, last = (each for each in skin.modifiers if each.type == "ARMATURE")
            if last.object != chosen.object:
                member = NamedItem.of(skin, "modifiers", last.name)
                yield Field(skin, "object", member), chosen.object


def original_materials(objects: Iterable[Object]) -> Iterator[Override]:
    """Give up a displayed material variant. The exporter would do that for good."""
    local = (each for each in objects if not each.library) if variants.variant_names() else ()
    for each in local:
        for position, material in enumerate(variants.original_materials(each)):
            if each.material_slots[position].material != material:
                yield Field(each, "link", path=f"material_slots[{position}]"), "OBJECT"
                yield Field(each, "material", path=f"material_slots[{position}]"), material


def without_rival_actions(each: Object, bone: str, properties: Iterable[str]) -> Iterator[Override]:
    """Turn off the Action and NLA tracks that key a part of a transform which the graph writes.

    Blender would put their keys back on evaluating the object. In a file, nothing plays them.
    """
    prefix = f'pose.bones["{escape_identifier(bone)}"].' if bone else ""
    own = [KEYED_AS[name] for name in properties if name in KEYED_AS]
    written = tuple(f"{prefix}{delta}{name}" for name in own for delta in ("", "delta_"))
    return _without_keys(each, written)


def _without_keys(each: Object, keyed: tuple[str, ...]) -> Iterator[Override]:
    """Turn off an object's Action and tracks, if a curve's path begins with one of some texts."""
    if (data := each.animation_data) and not data.use_tweak_mode:
        if any(curve.data_path.startswith(keyed) for curve in fcurves.action_curves(data) or ()):
            yield Field(each, "action", path="animation_data"), None
        yield from _without_tracks(each, keyed)


def without_rival_curves(fields: Iterable[Field | OutlinerEye]) -> Iterator[Override]:
    """Turn off the drivers, Actions and NLA tracks that set some fields which the graph writes."""
    for field in (each for each in fields if isinstance(each, Field)):
        owner = field.owner()
        if not (data := owner.id_data.animation_data) or data.use_tweak_mode:
            continue
        keyed = owner.path_from_id(field.attribute)
        is_embedded = owner.id_data.is_embedded_data
        block = field.block if is_embedded else owner.id_data
        path = "node_tree.animation_data" if is_embedded else "animation_data"
        for position, curve in enumerate(data.drivers):
            if curve.data_path == keyed and not curve.mute:
                yield Field(block, "mute", path=f"{path}.drivers[{position}]"), True
        if fcurves.curves_of(field):
            yield Field(block, "action", path=path), None
        yield from _without_tracks(block, (keyed,))


def frozen(program: Program, bound: BindingContext) -> Iterator[Override]:
    """Turn off all that would place the frozen nodes, besides their own transforms."""
    for instance, uid, path in program.followers.drivers:
        if block := bound.blocks.get(uid, instance):
            yield Field(block, "mute", path=path), True
    for rig in filter(None, dict.fromkeys(map(bound.carrier, program.followers.frozen))):
        for path in dependencies.inheritance_drivers(rig):
            yield Field(rig.data, "mute", path=path), True
    for index in program.followers.frozen:
        each, bone = bound.carrier(index), bound.map.nodes[index].bone
        if each is None:
            continue
        holder: Any = bone.find(each) if bone else each
        for name in (constraint.name for constraint in holder.constraints if constraint.enabled):
            if bone:
                yield (
                    Field(each, "enabled", bone, f'constraints["{escape_identifier(name)}"]'),
                    False,
                )
            else:
                yield Field(each, "enabled", NamedItem.of(each, "constraints", name)), False
        if bone:
            member = bone._replace(collection="bones")
            scaling = "FULL" if bound.map.nodes[index].unscaled_by is None else "NONE"
            for name, usual in (dependencies.INHERITS_ALL | {"inherit_scale": scaling}).items():
                if getattr(holder.bone, name) != usual:
                    yield Field(each.data, name, member), usual
        else:
            yield from _plain_placement(each)
            if inverse := bound.map.nodes[index].parent_inverse:
                yield Field(each, "matrix_parent_inverse"), inverse


def without_deleted_bones(objects: Iterable[Object]) -> Iterator[Override]:
    """Parent to its armature what hangs on a deleted bone, as Blender shows it.

    The exporter would leave it out.
    """
    for each in objects:
        if each.parent and each.parent_type == "BONE" and not coordinates.parent_bone(each):
            yield from as_object_parent(each)


def hold_still(deleted: Iterable[Object]) -> None:
    """Keep deleted objects where they are. Blender still moves them, and so their children."""
    for each in (each for each in deleted if not each.library):
        world, changes = each.matrix_world.copy(), list[Override]()
        if each.animation_data:
            changes.append((Field(each, "action", path="animation_data"), None))
            changes.append((Field(each, "use_nla", path="animation_data"), False))
        changes += [(Field(each, "mute", path=p), True) for p, _ in dependencies.drivers_of(each)]
        names = [constraint.name for constraint in each.constraints if constraint.enabled]
        for name in names:
            changes.append((Field(each, "enabled", NamedItem.of(each, "constraints", name)), False))
        authored_values.override(changes)
        if names:
            own = ("location", coordinates.rotation_attribute(each.rotation_mode), "scale")
            authored_values.remember(Field(each, name) for name in own)
            each.matrix_world = world


def _plain_placement(each: Object) -> Iterator[Override]:
    for name, none in dependencies.NO_DELTAS.items():
        if getattr(each, name)[:] != none:
            yield from _without_keys(each, (name,))  # The played pose has it already.
            yield Field(each, name), none
    if each.parent and each.parent_type in ("VERTEX", "VERTEX_3"):
        local = coordinates.parent_frame(each).inverted_safe() @ each.matrix_world
        own = Matrix.Translation(each.delta_location[:]) @ coordinates.basis_of(each)
        yield Field(each, "parent_type"), "OBJECT"
        yield Field(each, "matrix_parent_inverse"), local @ own.inverted_safe()

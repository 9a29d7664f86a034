"""Prepares a scene to show some programs as their file would. Stop takes all of it back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import bpy
from bpy.types import ID, Object, Scene

from ...core.authoring.model import Instance
from ...core.formats.gltf.references import MATERIALS, OWNER
from ...core.scene.model import NODES
from ...core.scene_usage import written_pointers
from ..bindings import authored_values
from ..bindings.authored_values import Override
from ..bindings.binding import BindingContext
from ..bindings.fields import Field
from ..bindings.material_copies import needs_copy
from ..bodies.poses import make_kinematic, simulated_bodies, switch_simulation_off
from ..compiling import overrides
from ..compiling.format_adapter import FormatAdapter
from ..compiling.program import Program
from ..compiling.skinning import deformed_last, plain_skinning
from ..nodes.typed_api import given
from ..scene_map.blocks import Blocks
from ..scene_map.coordinates import ancestors
from ..scene_map.dependencies import data_of, deleted_supports, linked_objects
from ..scene_map.model import Role
from .data_copies import (
    DataCopies,
    copy_data,
    make_slots_editable,
    separate_shape_keys,
)
from .held_modifiers import fix_to_armatures, hold_modifiers
from .instance_copies import instancers_showing, realise
from .running_asset import RunningAsset


def reveal(scene: Scene, adapters: Iterable[FormatAdapter]) -> list[Override]:
    """Bring in what some formats need of all that the user has hidden. Return the changes."""
    changes = [change for each in dict.fromkeys(adapters) for change in each.revealing(scene)]
    authored_values.override(changes)
    for layer in scene.view_layers if changes else ():
        layer.update()
    return changes


def set_up(scene: Scene, assets: list[RunningAsset]) -> list[BindingContext]:
    """Return a binding context for each of some programs."""
    blocks = Blocks()
    reveal(scene, (each.adapter for each in assets))
    programs = [each.program for each in assets]
    changed = [_by_owner(each.program, each.changes) for each in assets]
    authored_values.override(overrides.original_materials(bpy.data.objects if assets else ()))
    if any(_simulates_rigid_bodies(each, blocks) for each in assets):
        switch_simulation_off(scene)
    if assets:
        overrides.hold_still(deleted_supports(linked := linked_objects(), linked))
    for program in programs:
        overrides.stop_played_actions(program, blocks)
        authored_values.override(overrides.enabled_in_viewports(program, blocks))
    instancers = _instancers(scene, blocks, zip(programs, changed, strict=True))
    frozen = (p.scene_map.nodes[index] for p in programs for index in p.followers.frozen)
    posed = {(each.instance, each.carrier) for each in frozen}
    on_vertices = ("VERTEX" in each.parent_type for each in blocks.all(uid for _, uid in posed))
    if any(on_vertices) and bpy.context.view_layer:
        bpy.context.view_layer.update()  # An earlier run may have left its world matrices.
    nodes = (each for program in programs for each in program.scene_map.nodes)
    hidable = {(each.instance, each.object) for each in nodes if each.follows_hide_render}
    copies = realise(blocks.all(sorted(instancers)), scene, posed, hidable)
    blocks.use_copies(copies)
    contexts = [program.bind(scene, blocks) for program in programs]
    frozen_by = [_frozen(program, bound) for program, bound in zip(programs, contexts, strict=True)]
    _hold_shapes(programs, copies, blocks, scene)
    for running, bound, own, changes in zip(assets, contexts, changed, frozen_by, strict=True):
        authored_values.override(changes)
        make_kinematic(_moved_bodies(scene, bound, own))
        authored_values.override(_without_rival_actions(running, bound, own))
    shown = (blocks.get(uid, at) for each in programs for at, uid in each.followers.skins)
    for skin in dict.fromkeys(filter(None, shown)):
        authored_values.override(change for change, _ in plain_skinning(skin))
        authored_values.override(deformed_last(skin))
    data_copies = DataCopies()
    for program, bound, own in zip(programs, contexts, changed, strict=True):
        separate_shape_keys(morphing := _morphing(program, bound, own))
        pinned = (each for each in morphing if each.show_only_shape_key)
        authored_values.override((Field(each, "show_only_shape_key"), False) for each in pinned)
        make_slots_editable(_with_own_materials(bound))
        for (collection, index), paths in own.items():
            if collection in bound.map.members:
                data_copies.note(bound, collection, index, paths)
    for running, bound in zip(assets, contexts, strict=True):
        for index, paths in _read_without_socket(running, bound):
            data_copies.note(bound, MATERIALS, index, paths)
    data_copies.make(contexts)
    return contexts


Paths = Mapping[tuple[str, int], list[str]]
"""By collection and index, the properties that a program may change."""


def _frozen(program: Program, bound: BindingContext) -> list[Override]:
    """Return the changes that turn off a program's followers, as those are placed now."""
    changes = list(overrides.frozen(program, bound))
    is_separated = _separate_armatures(program, bound, {field.block for field, _ in changes})
    return list(overrides.frozen(program, bound)) if is_separated else changes


def _hold_shapes(
    programs: list[Program], copies: Mapping[tuple[Instance, int], ID], blocks: Blocks, scene: Scene
) -> None:
    """Keep the shapes that a file cannot change as they are before any Action has begun."""
    holding = [each for each in programs if each.followers.holds_shapes]
    for program in holding:
        authored_values.override(overrides.at_first_keys(program, blocks))
    if holding and bpy.context.view_layer:
        bpy.context.view_layer.update()
    modified = {key for each in holding for key in each.followers.modified}
    hold_modifiers(modified, copies, blocks, scene)
    fix_to_armatures({key for each in holding for key in each.followers.loose_skins}, blocks)


def _separate_armatures(program: Program, bound: BindingContext, changed: set[ID]) -> bool:
    """Give rigs their own bones where shared ones are about to change. Says whether any are."""
    carriers = dict.fromkeys(filter(None, map(bound.carrier, program.followers.frozen)))
    sharing = [each for each in carriers if each.data in changed and given(each.data).users > 1]
    for each in sharing:
        copy_data(each)
    return bool(sharing)


def _simulates_rigid_bodies(running: RunningAsset, blocks: Blocks) -> bool:
    """Whether a run has physics for an object that Blender's own simulation would move."""
    if running.program.model.bodies:
        return True
    nodes = running.program.scene_map.nodes if running.player.machine.has_physics else ()
    return any(each.rigid_body for each in blocks.all(node.object for node in nodes))


def _moved_bodies(scene: Scene, bound: BindingContext, changed: Paths) -> Iterator[Object]:
    """Yield the bodies that Blender simulates, and that a program moves or carries along."""
    if not (bodies := simulated_bodies(scene)):
        return
    carrying, moving = set[Object | None](), set[Object | None]()
    for (collection, index), paths in changed.items():
        if collection == NODES and (parts := overrides.KEYED_AS.keys() & paths):
            carrying.add(each := bound.carrier(index))
            if parts != {"scale"} and not bound.map.nodes[index].place.bone:
                moving.add(each)
    yield from (e for e in bodies if e in moving or not carrying.isdisjoint(ancestors(e)))


def _by_owner(program: Program, slots: Iterable[int]) -> Paths:
    found = defaultdict(list)
    for pointer in (program.model.pointers[slot] for slot in slots):
        if match := OWNER.match(pointer):
            found[match[1], int(match[2])].append(pointer[match.end() + 1 :])
    return found


def _instancers(scene: Scene, blocks: Blocks, changes: Iterable[tuple[Program, Paths]]) -> set[int]:
    """Return the outermost instancer of each instance that has to show a state of its own."""
    found, in_scene, linked = set[int](), set[int](), set[ID]()
    for program, changed in changes:
        scene_map = program.scene_map
        found.update(scene_map.instance[:1])
        indices = [index for collection, index in changed if collection == NODES]
        members = [scene_map.members[c][i] for c, i in changed if c in scene_map.members]
        linked.update(b for e in members if not e.users for b in blocks.all(e.blocks) if b.library)
        for index in (*indices, *(user for each in members for user in each.users)):
            is_look = scene_map.nodes[index].role is Role.VARIANT
            node = scene_map.nodes[program.model.nodes[index].parent or 0 if is_look else index]
            found.update(node.instance[:1])
            in_scene.update(() if node.instance else (node.carrier, *node.parts))
    # Only copies of a linked instance's objects can take a copy of linked data, for a bake to key.
    users = (each for each in bpy.data.objects if each.library) if linked else ()
    in_scene.update(each.session_uid for each in users if not linked.isdisjoint(data_of(each)))
    return found.union(each.session_uid for each in instancers_showing(scene, in_scene))


def _without_rival_actions(
    running: RunningAsset, bound: BindingContext, changed: Paths
) -> Iterator[Override]:
    written = {
        index: paths for (collection, index), paths in changed.items() if collection == NODES
    }
    written |= {index: list(overrides.KEYED_AS) for index in running.program.followers.frozen}
    if running.yields_to_keyframes:  # But these keys would now mean another place.
        written = {i: paths for i, paths in written.items() if bound.map.nodes[i].stretch}
    for index, properties in written.items():
        if each := bound.carrier(index):
            yield from overrides.without_rival_actions(
                each, bound.map.nodes[index].place.bone, properties
            )


def _read_without_socket(
    running: RunningAsset, bound: BindingContext
) -> Iterator[tuple[int, list[str]]]:
    """Yield the imported materials that lack a socket for a property that is read, with those."""
    pointers = running.program.model.pointers
    slots = (each for each in running.reads if pointers[each].startswith(MATERIALS))
    for (_, index), paths in _by_owner(running.program, slots).items():
        is_imported = bound.map.members[MATERIALS][index].is_imported
        materials = bound.materials(index) if is_imported else ()
        if any(needs_copy(each, paths, mode or "OPAQUE") for each, mode in materials):
            yield index, paths


def _morphing(program: Program, bound: BindingContext, changed: Paths) -> dict[Object, bool]:
    """Return the objects whose shape keys change, each with whether only Actions do that."""
    owners = ((index, paths) for (kind, index), paths in changed.items() if kind == NODES)
    weights = [(i, path) for i, paths in owners for path in paths if path.startswith("weights/")]
    written = written_pointers(program.asset.graph(program.graph_index)) if weights else ()
    alone = {i for i, path in weights if f"{NODES}/{i}/{path}" in written}
    return {each: i not in alone for i, _ in weights for each in bound.parts(i)}


def _with_own_materials(bound: BindingContext) -> list[Object]:
    """Return the objects that have a material to themselves, or that switch materials."""
    users = [user for each in bound.map.members[MATERIALS] for user in each.users]
    nodes = zip(bound.map.nodes, bound.model.nodes, strict=False)
    switched = (node.parent for mapped, node in nodes if mapped.role is Role.VARIANT)
    return [each for i in {*users, *switched} if i is not None for each in bound.parts(i)]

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
from ..bodies.poses import switch_simulation_off
from ..compiling import overrides
from ..compiling.format_adapter import FormatAdapter
from ..compiling.program import Program
from ..compiling.skinning import deformed_last, plain_skinning
from ..scene_map.blocks import Blocks
from ..scene_map.dependencies import deleted_supports, linked_objects
from ..scene_map.model import Role
from ..scene_map.modifier_sources import ModifierSources, Space
from .data_copies import (
    DataCopies,
    apply_modifiers,
    can_apply_modifiers,
    make_slots_editable,
    separate_shape_keys,
)
from .held_modifiers import hold_modifiers
from .instance_copies import realise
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
    blocks, copies = Blocks(), dict[tuple[Instance, int], ID]()
    reveal(scene, (each.adapter for each in assets))
    programs = [each.program for each in assets]
    changed = [_by_owner(each.program, each.changes) for each in assets]
    authored_values.override(overrides.original_materials(bpy.data.objects if assets else ()))
    if any(_simulates_rigid_bodies(each, blocks) for each in assets):
        switch_simulation_off(scene)
    if assets:
        overrides.hold_still(deleted_supports(linked := linked_objects(), linked))
    for program in programs:
        authored_values.override(overrides.without_played_actions(program, blocks))
        authored_values.override(overrides.without_idle_tracks(program, blocks))
        authored_values.override(overrides.enabled_in_viewports(program, blocks))
    instancers = {
        uid for p, own in zip(programs, changed, strict=True) for uid in _instancers(p, own)
    }
    frozen = (p.scene_map.nodes[index] for p in programs for index in p.followers.frozen)
    posed = {(each.instance, each.carrier) for each in frozen}
    nodes = (each for program in programs for each in program.scene_map.nodes)
    hidable = {(each.instance, each.object) for each in nodes if each.follows_hide_render}
    for instancer in blocks.all(sorted(instancers)):
        copies |= realise(instancer, scene, posed, hidable)
    blocks.use_copies(copies)
    contexts = [program.bind(scene, blocks) for program in programs]
    _hold_modifiers({key for each in programs for key in each.followers.modified}, copies, blocks)
    for running, bound, own in zip(assets, contexts, changed, strict=True):
        authored_values.override(overrides.frozen(running.program, bound))
        if not running.yields_to_keyframes:
            authored_values.override(_without_rival_actions(running.program, bound, own))
    skins = (blocks.get(uid, at) for each in programs for at, uid in each.followers.skins)
    for skin in dict.fromkeys(filter(None, skins)):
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
    data_copies.make()
    return contexts


Paths = Mapping[tuple[str, int], list[str]]
"""By collection and index, the properties that a program may change."""


def _hold_modifiers(
    modified: set[tuple[Instance, int]], copies: Mapping[tuple[Instance, int], ID], blocks: Blocks
) -> None:
    """Hold some objects' modifiers, and those that read something that their copy has left."""
    if modified and bpy.context.view_layer:
        bpy.context.view_layer.update()  # An earlier Play may have left its world matrices.
    sources = ModifierSources()
    for instance, uid in sorted({*modified, *copies}):
        shown, authored = blocks.get(uid, instance), blocks.get(uid)
        own = sources.of(authored) if isinstance(shown, Object) else []
        placed = (each for each in own if each.space is not Space.NONE)
        is_left = (
            not (isinstance(each.address, str) and (instance, each.block.session_uid) in copies)
            or each.block == authored
            for each in placed
        )
        if not (own and ((instance, uid) in modified or any(is_left))):
            continue
        if shown.library and can_apply_modifiers(shown):  # Its modifiers cannot name a local copy.
            apply_modifiers(shown)
        else:
            hold_modifiers(shown, authored, own)


def _simulates_rigid_bodies(running: RunningAsset, blocks: Blocks) -> bool:
    """Whether a run has physics for an object that Blender's own simulation would move."""
    if running.program.model.bodies:
        return True
    nodes = running.program.scene_map.nodes if running.player.machine.has_physics else ()
    return any(each.rigid_body for each in blocks.all(node.object for node in nodes))


def _by_owner(program: Program, slots: Iterable[int]) -> Paths:
    found = defaultdict(list)
    for pointer in (program.model.pointers[slot] for slot in slots):
        if match := OWNER.match(pointer):
            found[match[1], int(match[2])].append(pointer[match.end() + 1 :])
    return found


def _instancers(program: Program, changed: Paths) -> Iterator[int]:
    """Yield the outermost instancer of each instance in which a program may change something."""
    scene_map = program.scene_map
    yield from scene_map.instance[:1]
    nodes = [index for collection, index in changed if collection == NODES]
    members = (scene_map.members[c][i] for c, i in changed if c in scene_map.members)
    for index in (*nodes, *(user for each in members for user in each.users)):
        yield from scene_map.nodes[index].instance[:1]


def _without_rival_actions(
    program: Program, bound: BindingContext, changed: Paths
) -> Iterator[Override]:
    written = {
        index: paths for (collection, index), paths in changed.items() if collection == NODES
    }
    written |= {index: list(overrides.KEYED_AS) for index in program.followers.frozen}
    for index, properties in written.items():
        if each := bound.carrier(index):
            yield from overrides.without_rival_actions(
                each, bound.map.nodes[index].place.bone, properties
            )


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

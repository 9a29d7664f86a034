"""Prepares a scene to show some programs as their file would. Stop takes all of it back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import bpy
from bpy.types import ID, Material, Object, Scene

from ...core.authoring.model import Instance
from ...core.formats.gltf.references import MATERIALS, OWNER
from ...core.scene.model import NODES
from ..bindings import authored_values, material_copies
from ..bindings.authored_values import Override
from ..bindings.binding import BindingContext
from ..bindings.fields import Field, slot_link
from ..compiling import overrides
from ..compiling.program import Program
from ..scene_map.blocks import TEMPORARY, Blocks
from ..scene_map.copying import temporary_copy
from ..scene_map.dependencies import data_of
from ..scene_map.model import Role
from .instance_copies import realise


def set_up(
    scene: Scene, programs: list[tuple[Program, Iterable[int]]], on_timeline: bool
) -> list[BindingContext]:
    """Return a binding context for each program, given the slots that it may change."""
    blocks, copies = Blocks(), dict[tuple[Instance, int], ID]()
    changed = [_by_owner(program, slots) for program, slots in programs]
    for program, _ in programs:
        authored_values.override(overrides.without_played_actions(program, blocks))
    instancers = {
        uid for (p, _), own in zip(programs, changed, strict=True) for uid in _instancers(p, own)
    }
    frozen = (p.scene_map.nodes[index] for p, _ in programs for index in p.followers.frozen)
    posed = {(each.instance, each.carrier) for each in frozen}
    for instancer in blocks.all(sorted(instancers)):
        copies |= realise(instancer, scene, posed)
    blocks.use_copies(copies)
    contexts = [program.bind(scene, blocks) for program, _ in programs]
    prepared = PreparedCopies()
    shared: dict[ID, list[tuple[BindingContext, int]]] = defaultdict(list)
    for (program, _), bound, own in zip(programs, contexts, changed, strict=True):
        for each in _with_own_materials(bound):
            _make_slots_editable(each, blocks)
        authored_values.override(overrides.frozen(program, bound))
        if not on_timeline:  # There the artist's keyframes win, and that is reported.
            authored_values.override(_without_rival_actions(program, bound, own))
        for (collection, index), paths in own.items():
            if collection in bound.map.members and bound.map.members[collection][index].users:
                _copy_for_users(bound, collection, index, paths, prepared)
            elif collection == MATERIALS:
                for material in bound.members(MATERIALS, index):
                    shared[material].append((bound, index))
    paths_of = dict(zip(map(id, contexts), changed, strict=True))
    for material, users in shared.items():
        every = {p for bound, index in users for p in paths_of[id(bound)][MATERIALS, index]}
        _copy_if_needed(material, users, every)
    return contexts


Paths = Mapping[tuple[str, int], list[str]]
"""By collection and index, the properties that a program may change."""
PreparedCopies = dict[tuple[ID, frozenset[str], str | None], ID]
"""By original, changing properties and alpha mode: a copy from which to make further ones."""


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


def _copy_for_users(
    bound: BindingContext, collection: str, index: int, paths: list[str], prepared: PreparedCopies
) -> None:
    """Give the objects that are to have a material, light or camera to themselves a copy."""
    member = bound.map.members[collection][index]
    objects = [each for user in member.users for each in bound.parts(user)]
    made = []
    for each in bound.members(collection, index):
        key = each, frozenset(paths), member.alpha_mode
        made.append(temporary_copy(prepared[key]) if key in prepared else _copy(*key))
        if not _has_own_groups(made[-1]):
            prepared.setdefault(key, made[-1])
    for original, copy in zip(bound.members(collection, index), made, strict=True):
        authored_values.override(o for each in objects for o in _replacing(each, original, copy))
    bound.copies[collection, index] = made


def _copy_if_needed(material: ID, users: list[tuple[BindingContext, int]], paths: set[str]) -> None:
    """Show a copy of a material everywhere, if it lacks a socket for something that changes."""
    first, index = users[0]
    mode = first.map.members[MATERIALS][index].alpha_mode
    if isinstance(material, Material) and material_copies.needs_copy(
        material, paths, mode or "OPAQUE"
    ):
        copy = _copy(material, paths, mode)
        objects = [each for each in bpy.data.objects if material in data_of(each)]
        for each in objects:
            _make_slots_editable(each, first.blocks)
        authored_values.override(o for each in objects for o in _replacing(each, material, copy))
        for bound, index in users:
            own = bound.members(MATERIALS, index)
            bound.copies[MATERIALS, index] = [copy if each == material else each for each in own]


def _with_own_materials(bound: BindingContext) -> list[Object]:
    """Return the objects that have a material to themselves, or that switch materials."""
    users = [user for each in bound.map.members[MATERIALS] for user in each.users]
    nodes = zip(bound.map.nodes, bound.model.nodes, strict=False)
    switched = (node.parent for mapped, node in nodes if mapped.role is Role.VARIANT)
    return [each for i in {*users, *switched} if i is not None for each in bound.parts(i)]


def _has_own_groups(copy: ID) -> bool:
    """Whether a copy has node groups that a copy of it would wrongly share."""
    tree = copy.node_tree if isinstance(copy, Material) else None
    return bool(tree and any(each.bl_idname == "ShaderNodeGroup" for each in tree.nodes))


def _make_slots_editable(each: Object, blocks: Blocks) -> None:
    """Give a linked object a local copy of its data, since its own material slots are read-only."""
    if each.library and each.material_slots and each.data and each.data.library:
        copy = temporary_copy(each.data)
        if keys := getattr(each.data, "shape_keys", None):
            blocks.substitute(keys, copy.shape_keys)
        authored_values.override([(Field(each, "data"), copy)])


def _copy(block: ID, paths: Iterable[str], alpha_mode: str | None) -> ID:
    copy: ID = temporary_copy(block)
    if isinstance(copy, Material):
        for each in material_copies.prepare_copy(copy, set(paths), alpha_mode or "OPAQUE"):
            each[TEMPORARY] = True
    return copy


def _replacing(each: Object, original: ID, copy: ID) -> Iterator[Override]:
    """Yield what gives one object a copy in place of a material, light or camera."""
    if each.data == original:
        yield Field(each, "data"), copy
    for position, slot in enumerate(each.material_slots):
        if slot.material == original:
            yield Field(each, "link", path=f"material_slots[{position}]"), slot_link(each)
            yield Field(each, "material", path=f"material_slots[{position}]"), copy

"""Gives objects temporary copies of their data, so that a change to one shows on it alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import cast

import bpy
from bpy.types import ID, Material, Mesh, Object, Scene

from ...core.formats.gltf.references import MATERIALS
from ..bindings import authored_values, material_copies
from ..bindings.authored_values import Override
from ..bindings.binding import BindingContext
from ..bindings.fields import Field, slot_link, switched_off
from ..bindings.instance_materials import replace_on_instances
from ..nodes.typed_api import given
from ..scene_map.blocks import TEMPORARY, instanced_collection
from ..scene_map.copying import temporary_copy
from ..scene_map.dependencies import data_of
from .generated_instances import copy_instances


@dataclass(eq=False)
class CopyRequest:
    """The programs that want one copy of a material, light or camera, and what they change."""

    alpha_mode: str | None
    paths: set[str] = field(default_factory=set)
    members: list[tuple[BindingContext, str, int]] = field(default_factory=list)
    """Each program, with the collection and the index under which it knows the original."""
    is_imported: bool = False
    """Whether an imported graph is among those."""
    leaders: list["CopyRequest"] = field(default_factory=list)
    """The imported graphs' requests whose material it replaces. Their changes show on it too."""


class DataCopies:
    """Collects what programs change, and then makes the copies that this takes.

    As in a file, programs that want a copy for the same objects share it. Otherwise a later one's
    takes the place of an earlier one's.
    """

    def __init__(self) -> None:
        self._requests: dict[tuple[ID, frozenset[Object] | None], CopyRequest] = {}
        """By original, and by the objects that are to have the copy. None is for all its users."""
        self._prepared: dict[tuple[ID, frozenset[str], str | None], ID] = {}
        """By original, changing properties and alpha mode: a copy to make further ones from."""
        self._given: dict[tuple[Object, ID], ID] = {}
        """By object and original: the copy that it has in its place."""
        self._still: dict[Object, set[Mesh]] = {}
        """By linked object, the temporary meshes that show its instances."""

    def note(self, bound: BindingContext, collection: str, index: int, paths: list[str]) -> None:
        """Take note that a program may change some properties of a material, light or camera."""
        member = bound.map.members[collection][index]
        objects = frozenset(each for user in member.users for each in bound.parts(user))
        for original in bound.members(collection, index):
            key = original, objects if member.users else None
            request = self._requests.setdefault(key, CopyRequest(member.alpha_mode))
            request.paths.update(paths)
            if member.alpha_mode == "BLEND" and request.alpha_mode in (None, "OPAQUE"):
                request.alpha_mode = "BLEND"
            request.is_imported |= member.is_imported
            request.members.append((bound, collection, index))

    def make(self, programs: Iterable[BindingContext]) -> None:
        """Make the copies, and give them to their objects and programs."""
        self._find_leaders()
        for request in (each for each in self._requests.values() if each.alpha_mode == "BLEND"):
            for each in (request, *request.leaders):
                for bound, _, index in each.members:
                    bound.faded.add(index)
        for (original, objects), request in self._requests.items():
            if objects is not None:
                self._give(original, objects, request)
        shared: dict[ID, ID] = {}
        for (original, objects), request in self._requests.items():
            if objects is None and _lacks_a_socket(original, request):
                users = [each for each in bpy.data.objects if original in data_of(each)]
                make_slots_editable(users)
                shared[original] = self._give(original, users, request)
            elif objects is None and original.library:  # A bake could not key the original.
                shown = shown_objects(request.members[0][0].scene)
                users = [each for each in shown if original in data_of(each)]
                if not any(each.library for each in users):
                    shared[original] = self._give(original, users, request)
        for bound in programs if shared else ():
            _switch_to_copies(bound, shared)

    def _find_leaders(self) -> None:
        present: dict[tuple[Object, ID], CopyRequest] = {}
        for (original, objects), request in self._requests.items():
            shared = self._requests.get((original, None))
            for each in objects if objects and isinstance(original, Material) else ():
                leader = present.get((each, original), shared)
                present[each, original] = request
                if leader and leader.is_imported and not request.is_imported:
                    request.leaders.append(leader)
                    request.paths |= leader.paths

    def _give(self, original: ID, objects: Iterable[Object], request: CopyRequest) -> ID:
        copy = self._copy(original, frozenset(request.paths), request.alpha_mode)
        for each in objects:
            present = self._given.get((each, original), original)
            self._replace(each, (original, present), copy, request.members[0][0])
            self._given[each, original] = copy
        for bound, collection, index in request.members:
            own = bound.members(collection, index)
            bound.copies[collection, index] = [copy if each == original else each for each in own]
        for bound, _, index in (each for leader in request.leaders for each in leader.members):
            bound.tinted_copies.setdefault(index, []).append(copy)
        return copy

    def _replace(
        self, each: Object, replaced: Sequence[ID], copy: ID, bound: BindingContext
    ) -> None:
        if not (isinstance(copy, Material) and _has_nodes(each) and each in self._instancers):
            authored_values.override(_replacing(each, replaced, copy))
            for still in self._still.get(each, ()):
                _replace_in_mesh(still, replaced, copy)
        elif each.library:  # It cannot take a further modifier.
            if holder := copy_instances(each, bound.scene, only_particles=False):
                bound.blocks.generators[holder.session_uid] = each.session_uid
                shown = given(holder.instance_collection).objects
                self._still[each] = {e.data for e in shown if isinstance(e.data, Mesh)}
            apply_modifiers(each)
            self._replace(each, replaced, copy, bound)
        else:
            for old in dict.fromkeys(replaced):
                replace_on_instances(each, cast(Material, old), copy)
            # A slot that is newly linked to the object would cover the instances' materials.
            slots = enumerate(each.material_slots)
            own = [i for i, slot in slots if slot.link == "OBJECT" and slot.material in replaced]
            fields = (Field(each, "material", path=f"material_slots[{i}]") for i in own)
            authored_values.override((each, copy) for each in fields)

    @cached_property
    def _instancers(self) -> set[ID | None]:
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        return {each.parent.original for each in instances if each.is_instance and each.parent}

    def _copy(self, original: ID, paths: frozenset[str], alpha_mode: str | None) -> ID:
        prepared = self._prepared.get((original, paths, alpha_mode))
        copy: ID = temporary_copy(prepared or original)
        if isinstance(copy, Material) and not prepared:
            for each in material_copies.prepare_copy(copy, set(paths), alpha_mode or "OPAQUE"):
                each[TEMPORARY] = True
            # A further copy of one with node groups would wrongly share those.
            if not (
                copy.node_tree
                and any(each.bl_idname == "ShaderNodeGroup" for each in copy.node_tree.nodes)
            ):
                self._prepared[original, paths, alpha_mode] = copy
        return copy


def _switch_to_copies(bound: BindingContext, copies: Mapping[ID, ID]) -> None:
    """Have a program switch objects to the copies that have replaced some materials."""
    for index in {i for node in bound.map.nodes for i in node.materials if i is not None}:
        if not copies.keys().isdisjoint(own := bound.members(MATERIALS, index)):
            bound.copies[MATERIALS, index] = [copies.get(each, each) for each in own]


def separate_shape_keys(changed: Mapping[Object, bool]) -> None:
    """Give objects whose shape keys change a mesh of their own, as each node has its own weights.

    Each comes with whether only Actions change it. If that holds for all users, they go on sharing.
    """
    users: dict[ID, list[Object]] = defaultdict(list)
    for each in bpy.data.objects if changed else ():
        if each.data:
            users[each.data].append(each)
    for sharing in users.values():
        if len(sharing) > 1 and not all(map(changed.get, sharing)):
            for each in filter(changed.__contains__, sharing):
                copy_data(each)


def make_slots_editable(objects: Iterable[Object]) -> None:
    """Give objects local data where their own material slots cannot show a change.

    Those of linked data are read-only, and Geometry Nodes may add or reorder materials.
    """
    for each in (each for each in objects if each.material_slots and each.data):
        is_linked = bool(each.library and each.data and each.data.library)
        if (
            _has_nodes(each)
            and (is_linked or _makes_other_slots(each))
            and _can_apply_modifiers(each)
        ):
            apply_modifiers(each)
        elif is_linked:
            copy_data(each)


def _has_nodes(each: Object) -> bool:
    return any(e.type == "NODES" and e.show_viewport for e in each.modifiers)


def _makes_other_slots(each: Object) -> bool:
    """Whether an object's modifiers, when they last ran, gave it other materials than it has."""
    depsgraph = bpy.context.view_layer and bpy.context.view_layer.depsgraph
    if depsgraph and not each.evaluated_get(depsgraph).is_evaluated:  # A new copy in an instance.
        depsgraph = bpy.context.evaluated_depsgraph_get()
    made = getattr(each.evaluated_get(depsgraph).data, "materials", ()) if depsgraph else ()
    own = [slot.material for slot in each.material_slots]
    pairs = zip_longest(own, (material and material.original for material in made))
    is_shared = all(slot.link == "DATA" for slot in each.material_slots)
    return is_shared and any(found and found != material for material, found in pairs)


def _can_apply_modifiers(each: Object) -> bool:
    """Whether an object's modifiers make one mesh that nothing deforms."""
    kinds = {modifier.type for modifier in each.modifiers if modifier.show_viewport}
    if not isinstance(each.data, Mesh) or each.data.shape_keys or "ARMATURE" in kinds:
        return False
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return not any(e.parent and e.parent.original == each for e in instances if e.is_instance)


def apply_modifiers(each: Object) -> None:
    """Give an object a temporary mesh in place of its modifiers, but for Armature modifiers."""
    rigs = {modifier.name for modifier in each.modifiers if modifier.type == "ARMATURE"}
    authored_values.override(at_rest := switched_off(each, rigs))
    depsgraph = bpy.context.evaluated_depsgraph_get()
    mesh = bpy.data.meshes.new_from_object(
        each.evaluated_get(depsgraph), preserve_all_data_layers=bool(rigs), depsgraph=depsgraph
    )
    mesh[TEMPORARY] = True
    authored_values.restore(field for field, _ in at_rest)
    off = switched_off(each, {*each.modifiers.keys()} - rigs)
    authored_values.override([*off, (Field(each, "data"), mesh)])


def copy_data(each: Object) -> None:
    """Give an object a temporary copy of its mesh or other data."""
    assert each.data
    authored_values.override([(Field(each, "data"), temporary_copy(each.data))])


def shown_objects(scene: Scene) -> list[Object]:
    """Return a scene's objects, and those of the collections that it instances."""
    found = list(scene.objects)
    known = set(found)
    for each in found:
        if collection := instanced_collection(each):
            found += (new := [one for one in collection.all_objects if one not in known])
            known.update(new)
    return found


def _lacks_a_socket(block: ID, request: CopyRequest) -> bool:
    """Whether a material has nothing that shows one of the properties which change."""
    mode = request.alpha_mode or "OPAQUE"
    return isinstance(block, Material) and material_copies.needs_copy(block, request.paths, mode)


def _replace_in_mesh(mesh: Mesh, replaced: Sequence[ID], copy: ID) -> None:
    for position, material in enumerate(mesh.materials):
        if material and material.original in replaced:
            mesh.materials[position] = cast(Material, copy)


def _replacing(each: Object, replaced: Sequence[ID], copy: ID) -> Iterator[Override]:
    """Yield what gives one object a copy in place of a material, light or camera."""
    if each.data in replaced:
        yield Field(each, "data"), copy
    for position, slot in enumerate(each.material_slots):
        if slot.material in replaced:
            yield Field(each, "link", path=f"material_slots[{position}]"), slot_link(each)
            yield Field(each, "material", path=f"material_slots[{position}]"), copy

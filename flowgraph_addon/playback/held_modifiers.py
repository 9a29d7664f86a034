"""Keeps the shape that modifiers give an object, while it or what they read moves or deforms.

A file has the mesh as it was exported. So each such modifier gets still copies of what it reads,
which are fixed to the modifier's owner or to the world.
"""

from collections.abc import Iterator, Mapping, Set
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene
from mathutils import Matrix

from ...core.authoring.model import Instance
from ..bindings import authored_values
from ..bindings.fields import Field, FieldValue, NamedItem, switched_off
from ..bindings.late_armatures import OFFSET
from ..compiling.skinning import deformed_last
from ..nodes.typed_api import given
from ..scene_map.blocks import TEMPORARY, Blocks
from ..scene_map.copying import temporary_copy
from ..scene_map.dependencies import rigs_of, skin_modifier
from ..scene_map.modifier_sources import (
    PARTICLES,
    TEXTURE_SPACE,
    ModifierSource,
    ModifierSources,
    NodePath,
    Space,
)
from .data_copies import apply_modifiers
from .generated_instances import copy_instances
from .held_booleans import apply_booleans

TreeCopies = dict[tuple[str, NodePath], Any]
"""The copied node trees, by a modifier's name and the path of a group node in its tree."""


def hold_modifiers(
    modified: set[tuple[Instance, int]],
    copies: Mapping[tuple[Instance, int], ID],
    blocks: Blocks,
    scene: Scene,
) -> None:
    """Hold some objects' modifiers, and those that read something that their copy has left."""
    sources, keys = ModifierSources(), sorted({*modified, *copies})
    # Holding an original changes what it reads, which its copies have yet to be asked about.
    originals = (each for each in blocks.all({uid for _, uid in keys}) if isinstance(each, Object))
    read = {each: sources.of(each) for each in originals}
    held = []
    for instance, uid in keys:
        shown, authored = blocks.get(uid, instance), blocks.get(uid)
        own = read.get(authored, []) if shown else []
        placed = (each for each in own if each.space is not Space.NONE)
        is_left = (
            not (isinstance(each.address, str) and (instance, each.block.session_uid) in copies)
            or each.block == authored
            or not each.modifier
            for each in placed
        )
        if own and ((instance, uid) in modified or any(is_left)):
            held.append((shown, authored))
    applied = apply_booleans(held, scene)
    for shown, authored in held:
        if shown not in applied and (holder := _hold(shown, authored, read[authored], scene)):
            blocks.generators[holder.session_uid] = authored.session_uid


def fix_to_armatures(loose: Set[tuple[Instance, int]], blocks: Blocks) -> None:
    """Keep some skins where they are on their armatures, wherever their own objects go."""
    for instance, uid in sorted(loose):
        shown, authored = blocks.get(uid, instance), blocks.get(uid)
        if shown and (modifier := skin_modifier(shown)):
            start = skin_modifier(authored).object.matrix_world
            marker = _SourceCopier(shown, authored, True).empty_at(start)
            authored_values.override(deformed_last(shown, always=True))
            warp = NamedItem.of(shown, "modifiers", OFFSET)
            ends = {"object_from": marker, "object_to": modifier.object}
            authored_values.override((Field(shown, name, warp), e) for name, e in ends.items())


def _hold(
    shown: Any, authored: Object, sources: list[ModifierSource], scene: Scene
) -> Object | None:
    """Hold one object's shape. Return the child that now shows its instances, if one does."""
    emitters = {each.modifier for each in sources if each.address == PARTICLES}
    others = [each for each in sources if each.modifier and each.modifier not in emitters]
    if curves := [each for each in sources if not each.modifier]:
        _hold_curves(shown, authored, curves)
    # The modifiers of a linked object cannot name a local copy. A file has none beside shape keys.
    is_applied = shown.library and shown.type == "MESH" and not shown.data.shape_keys
    holder = None
    if shown == authored and (is_applied or emitters):
        holder = copy_instances(shown, scene, only_particles=not is_applied)
        authored_values.override(switched_off(shown, emitters))
    if is_applied:
        apply_modifiers(shown)
    elif shown.library:
        authored_values.override(switched_off(shown, {each.modifier for each in others}))
    else:
        _read_copies(shown, authored, others)
    return holder


def _hold_curves(shown: Object, authored: Object, sources: list[ModifierSource]) -> None:
    """Give a text or curve its own data, which names still copies of the curves that shape it."""
    data = temporary_copy(given(shown.data))
    for _, name, curve, space in sources:
        still: Any = _SourceCopier(shown, authored, space is Space.RELATIVE).still(curve)
        if space is Space.OWN and isinstance(curve, Object):
            still.scale = curve.scale
        setattr(data, str(name), still)
    authored_values.override([(Field(shown, "data"), data)])


def _read_copies(shown: Object, authored: Object, sources: list[ModifierSource]) -> None:
    """Give the modifiers of an object, or of its copy in an instance, still copies to read."""
    trees: TreeCopies = {}
    changes: list[tuple[Field, FieldValue]] = []
    for source in sources:
        member = NamedItem.of(shown, "modifiers", source.modifier)
        is_fixed_to_owner = source.space is Space.RELATIVE or source.address == TEXTURE_SPACE
        copier = _SourceCopier(shown, authored, is_fixed_to_owner)
        for address, value in copier.changes(source, member.find(shown), trees):
            path, _, name = address.rpartition(".")
            changes.append((Field(shown, name, member, path), value))
    authored_values.override(changes)


class _SourceCopier:
    """Makes the still copies of the object or collection that one modifier setting names."""

    def __init__(self, shown: Object, authored: Object, is_fixed_to_owner: bool) -> None:
        self._shown, self._authored, self._is_fixed_to_owner = shown, authored, is_fixed_to_owner
        self._copies: dict[Object, Object] = {}

    def changes(
        self, source: ModifierSource, modifier: Any, trees: TreeCopies
    ) -> Iterator[tuple[str, FieldValue]]:
        """Yield the modifier's new settings. `trees` has the copies of node trees so far."""
        if source.address == TEXTURE_SPACE:
            yield TEXTURE_SPACE, "OBJECT"
            yield "texture_coords_object", self.empty_at(Matrix())
        elif isinstance(source.address, str):
            yield source.address, self.still(source.block)
            if modifier.type == "HOOK":  # Choosing its object resets this.
                yield "matrix_inverse", tuple(row[:] for row in modifier.matrix_inverse)
        else:
            tree = _own_tree(modifier, source.address.groups, trees)
            socket = tree.nodes[source.address.node].inputs[source.address.position]
            for link in socket.links:
                tree.links.remove(link)
            socket.default_value = self.still(source.block)
            yield "node_group", trees[modifier.name, ()]

    def still(self, block: Object | Collection) -> ID:
        """Return a copy that stays as the original is now."""
        if isinstance(block, Object):
            return self._still_object(block)
        copy = bpy.data.collections.new(block.name)
        copy[TEMPORARY], copy.instance_offset = True, block.instance_offset[:]
        # Geometry Nodes sort a collection by name, and copies are numbered as they are made.
        for each in sorted(block.objects, key=lambda each: each.name):
            copy.objects.link(self._still_object(each))
        for child in sorted(block.children, key=lambda each: each.name):
            copy.children.link(self.still(child))  # type: ignore[arg-type]
        return copy

    def empty_at(self, world: Matrix) -> Object:
        """Return a temporary empty that has a world matrix now."""
        empty = bpy.data.objects.new("Origin", None)
        empty[TEMPORARY] = True
        self._place(empty, world)
        return empty

    def _still_object(self, target: Object) -> Object:
        if target in self._copies:
            return self._copies[target]
        copy = self._copies[target] = temporary_copy(target)
        copy.animation_data_clear()
        copy.constraints.clear()
        if target == self._authored:
            copy.modifiers.clear()
        elif not rigs_of(self._authored):  # A skin keeps closest to a source that bends with it.
            self._keep_shape(copy)
        self._place(copy, target.matrix_world)
        return copy  # type: ignore[no-any-return]

    def _keep_shape(self, copy: Any) -> None:
        """Keep a copy's shape keys, armatures and lens from changing any further."""
        if getattr(copy.data, "shape_keys", None):
            copy.data = temporary_copy(copy.data)
            copy.data.shape_keys.animation_data_clear()
        elif copy.type == "CAMERA":
            copy.data = temporary_copy(copy.data)
            copy.data.animation_data_clear()
        for modifier in copy.modifiers:
            if modifier.type == "ARMATURE" and modifier.object:
                modifier.object = self._still_object(modifier.object)

    def _place(self, copy: Object, world: Matrix) -> None:
        """Give a copy a world matrix, or the same place relative to the shown owner."""
        if not self._is_fixed_to_owner:
            copy.parent, copy.matrix_world = None, world.copy()
            return
        relative = self._authored.matrix_world.inverted_safe() @ world
        inverse = relative @ copy.matrix_basis.inverted_safe()
        # A parent that is a curve would also move the copy along its path.
        link: Any = copy.constraints.new("CHILD_OF")
        copy.parent, link.target = None, self._shown
        link.inverse_matrix, link.set_inverse_pending = inverse, False


def _own_tree(modifier: Any, groups: NodePath, trees: TreeCopies) -> Any:
    """Return a copy of a modifier's node tree, or of a group in it, that nothing else uses."""
    key = modifier.name, groups
    if key not in trees and not groups:
        trees[key] = temporary_copy(modifier.node_group)
    elif key not in trees:
        node = _own_tree(modifier, groups[:-1], trees).nodes[groups[-1]]
        trees[key] = node.node_tree = temporary_copy(node.node_tree)
    return trees[key]

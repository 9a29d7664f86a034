"""Maps the materials that objects are tinted in, and those that they are switched to.

A file cannot change an object's material. So each look of the object is a node of its own with the
same mesh, and one of those is visible.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from bpy.types import Material

from ...core.authoring.scene_index import Look
from ...core.scene.model import NODES, VISIBLE
from ..scene_map.material_variants import has_variants, original_materials
from ..scene_map.model import MappedNode, Place, Role
from .generated_materials import GeneratedMaterials
from .member_mapper import MemberMapper
from .node_mapper import NodeMapper
from .scene_document import SceneDocument
from .scopes import Scopes

SlotMaterials = Sequence[Material | None]
"""A material for each of an object's slots. None leaves the slot as it is."""


class LookMapper:
    """A tint holds for all of an object's looks, and for no other object's."""

    def __init__(
        self, nodes: NodeMapper, members: MemberMapper, document: SceneDocument, scopes: Scopes
    ) -> None:
        self._nodes, self._members, self._document = nodes, members, document
        self._scopes, self._blocks = scopes, scopes.blocks
        self._switched: dict[Place, dict[Material, None]] = defaultdict(dict)
        """By object, the materials that it can be switched to."""
        self._generated = GeneratedMaterials()
        self._in_looks: set[Material] = set()
        self._tinted: set[Place] = set()
        """The objects that `own_materials` has been asked about."""
        self._unshared: set[Material] = set()
        """The materials that were given as an object's own without a copy."""
        self._plain_looks: set[Place] = set()
        """The objects with a look that was made before they were known to be tinted."""
        self.is_outdated = False
        """Whether an answer would now be another. Compile again, after setting this to False."""

    def own_materials(self, place: Place) -> list[int]:
        """Return an object's materials in all its looks, which no other object shares."""
        each = self._blocks.get(place.object)
        authored = filter(None, (*self._generated.of(each), *original_materials(each)))
        own = dict.fromkeys(
            [*authored, *self._generated.scattered_by(each), *self._switched[place]]
        )
        self._tinted.add(place)
        self.is_outdated |= place in self._plain_looks
        self._plain_looks.discard(place)
        return [self._own(place, material) for material in own]

    def look(self, place: Place, materials: SlotMaterials, name: str) -> Look:
        """Return the nodes that show an object as authored, and with other materials."""
        given = dict.fromkeys(filter(None, materials))
        is_new = not given.keys() <= self._switched[place].keys()
        self._switched[place] |= given
        self._in_looks.update(given)
        if place not in self._tinted:
            self._plain_looks.add(place)
        self.is_outdated |= is_new and place in self._tinted
        self.is_outdated |= not self._unshared.isdisjoint(given)
        self._unshared.difference_update(given)
        authored = self._add_node(place, (), "Authored")
        return Look(authored, self._add_node(place, materials, name) if given else authored)

    @cached_property
    def _all_generated(self) -> set[Material]:
        """The materials that Geometry Nodes give to any object."""
        scopes = map(self._scopes.__getitem__, [(), *self._scopes.instances])
        objects, found = (each for scope in scopes for each in scope.objects), self._generated
        return {m for each in objects for m in (*found.of(each), *found.scattered_by(each))}

    def _own(self, place: Place, material: Material) -> int:
        is_shared = material in self._in_looks or self._members.is_shared(place, material)
        each = self._blocks.get(place.object)
        is_shared = is_shared or has_variants(each) or material in self._all_generated
        if not is_shared:
            self._unshared.add(material)
        return self._members.own(place, material, is_shared)

    def _add_node(self, place: Place, materials: SlotMaterials, name: str) -> int:
        def index_of(material: Material) -> int:
            is_tinted = place in self._tinted
            return self._own(place, material) if is_tinted else self._members.shared(material)

        parent, document = self._nodes.node(place), self._document
        indices = [None if each is None else index_of(each) for each in materials]
        identity = place, Role.VARIANT, *(each and each.session_uid for each in materials)
        node = self._nodes.add(
            identity, MappedNode(Role.VARIANT, place.instance, materials=indices)
        )
        document.item(NODES, node)["name"] = f"{self._blocks.get(place.object).name} {name}"
        document.set_parent(node, parent)
        document.set_flag(node, VISIBLE, not materials)
        return node

"""Gives materials, lights and cameras their indices, and describes them in a program's document."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable
from copy import deepcopy
from functools import cache, partial

from bpy.types import ID, Light, Material

from ...core.authoring.scene_index import TargetError
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ..bindings.animated_materials import MaterialAnimation, animation_of
from ..scene_map.blocks import BAKED, TEMPORARY
from ..scene_map.model import MappedMember, Place
from . import stand_ins
from .node_mapper import NodeMapper
from .replaced_members import is_copy, replacements
from .scene_document import SceneDocument
from .scopes import Scopes

COLLECTIONS = {"MATERIAL": MATERIALS, "LIGHT": LIGHTS, "CAMERA": CAMERAS}
"""By the type of a data-block."""


class MemberMapper:
    """Fills in the members of a scene map and of its document."""

    def __init__(
        self, nodes: NodeMapper, document: SceneDocument, scopes: Scopes, is_exported: bool
    ) -> None:
        self._map, self._nodes, self._document, self._scopes = nodes.map, nodes, document, scopes
        self._shared: dict[ID, int] = {}
        self._alpha_mode = cache(partial(stand_ins.alpha_mode, may_fade=not is_exported))
        self._imported_materials = len(self._map.members[MATERIALS])
        self.replaced: list[str] = []
        """The pointers of the imported items that the user has taken off their objects."""
        recorded = {uid for own in self._map.members.values() for e in own for uid in e.blocks}
        for collection, members in self._map.members.items():
            for index, member in enumerate(members):
                self._follow_copy(collection, index, recorded)
                self._map_recorded(index, member)
        for (collection, _), index in document.added.items():
            if collection in self._map.members:
                self._reserve(collection, index)

    def shared(self, block: ID) -> int:
        """Return the index of a material, a light or a camera, for all that share it."""
        if block not in self._shared:
            self._shared[block] = self._add(block, block.session_uid)
        return self._shared[block]

    def is_shared(self, place: Place, block: ID) -> bool:
        """Whether anything besides an object has its material or light."""
        scopes, data = self._scopes, self._scopes.blocks.get(place.object).data
        users = scopes[place.instance].users
        is_elsewhere = any(block in scopes[each].users for each in scopes.instances)
        return bool(place.instance or is_elsewhere or len(users[block]) > 1 or len(users[data]) > 1)

    def own(self, place: Place, block: ID, is_shared: bool) -> int:
        """Return the index of a material or light for one object: of a copy, if it is shared."""
        node = self._nodes.node(place)
        return (
            self._add(block, (place, block.session_uid), node) if is_shared else self.shared(block)
        )

    def describe_materials(self, pointers: Iterable[str], animated: Container[Material]) -> None:
        """Describe the materials made in Blender, with all that pointers name or Actions change."""
        paths = defaultdict(set)
        for pointer in pointers:
            if pointer.startswith(f"{MATERIALS}/") and pointer.count("/") > 2:
                paths[pointer.split("/")[2]].add(pointer.split("/", 3)[3])
        describe, changes_of = cache(stand_ins.material_json), cache(animation_of)
        for index, member in enumerate(self._map.members[MATERIALS]):
            if index >= self._imported_materials and member.blocks:
                material = self._scopes.blocks.get(member.blocks[0])
                keyed, fades = changes_of(material) if material in animated else MaterialAnimation()
                item = describe(material, keyed | paths[str(index)] | paths["*"], fades)
                if fades:
                    member.alpha_mode = item["alphaMode"]
                self._document.item(MATERIALS, index).update(deepcopy(item))

    def _add(self, block: ID, identity: Hashable, *users: int) -> int:
        collection = COLLECTIONS[block.id_type]
        if isinstance(block, Light) and block.type == "AREA":
            raise TargetError(f"{block.name} is an area light, which glTF does not have.")
        index = self._document.add(collection, identity)
        self._reserve(collection, index)
        if not self._map.members[collection][index].blocks:
            member = MappedMember([block.session_uid], users=[*users])
            self._map.members[collection][index] = member
            if isinstance(block, Material):
                member.alpha_mode = self._alpha_mode(block)
            else:
                item = stand_ins.of(block, self._scopes.scene)
                self._document.item(collection, index).update(item)
        return index

    def _reserve(self, collection: str, index: int) -> None:
        """Make the map as long as the document."""
        members = self._map.members[collection]
        members += [MappedMember() for _ in range(len(members), index + 1)]

    def _follow_copy(self, collection: str, index: int, recorded: set[int]) -> None:
        """Let a copy stand for an imported item that no object has now.

        The import's record counts as a user, so Make Single User copies even for the only object.
        """
        member, blocks = self._map.members[collection][index], self._scopes.blocks
        originals, users = blocks.all(member.blocks), self._scopes[self._map.instance].users
        if self._map.is_attached or not originals or any(each in users for each in originals):
            return
        found = list(replacements(self._document.root, self._map, blocks, collection, index))
        if any(e and (e in originals or e.get(TEMPORARY) or e.get(BAKED)) for e in found):
            return  # A variant, Play or a bake only shows something else in its place.
        new = (each for each in found if each and each.session_uid not in recorded)
        if copy := next((each for each in new if is_copy(each, originals[0])), None):
            self._shared.update(dict.fromkeys(originals, index))
            member.blocks = [copy.session_uid]
            recorded.add(copy.session_uid)
        elif found:
            self.replaced.append(f"{collection}/{index}")

    def _map_recorded(self, index: int, member: MappedMember) -> None:
        member.is_imported, instance, places = True, self._map.instance, self._map.places
        for block in self._scopes.blocks.all(member.blocks):
            self._shared.setdefault(block, index)
            if isinstance(block, Material) and not self._map.wrappers:
                member.alpha_mode = self._alpha_mode(block)
            if instance:  # Each instance changes its own.
                users = self._scopes[instance].users.get(block, ())
                own = (Place(instance, each.session_uid) for each in users)
                member.users += [places[each] for each in own if each in places]

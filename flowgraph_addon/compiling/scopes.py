"""The objects of a scene, and of each collection that it instances."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from bpy.types import ID, Action, Object, Scene

from ...core.authoring.model import Instance
from ..bindings import fcurves
from ..scene_map.blocks import Blocks, instanced_collection
from ..scene_map.coordinates import ancestors
from ..scene_map.dependencies import groups_in
from ..scene_map.dependency_graph import Dependencies
from ..scene_map.model import MappedNode, Place
from ..scene_map.named_items import GONE, NamedItem
from ..storage.import_record import AXES, MORPHS, nodes_with, skins_with_parents
from ..storage.stored import all_assets


class ObjectScope(Dependencies):
    """The objects of a scene, or of an instanced collection."""

    @cached_property
    def uids(self) -> set[int]:
        return {each.session_uid for each in self.objects}

    @cached_property
    def animated(self) -> dict[Action, list[ID]]:
        """The objects and their data that have each Action, assigned or in an NLA strip."""
        found = defaultdict(list)
        for block in (*self.objects, *self.users, *groups_in(self.users)):
            for action in dict.fromkeys(each.action for each in fcurves.action_users(block)):
                found[action].append(block)
        return found


class Scopes:
    """The scopes of one scene. All programs that are built together share it."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.blocks = scene, Blocks()
        self._by_collection: dict[int, ObjectScope] = {}

    def __getitem__(self, instance: Instance) -> ObjectScope:
        instancer = self.blocks.get(instance[-1]) if instance else None
        collection = instanced_collection(instancer) if instancer else self.scene.collection
        assert collection
        if collection.session_uid not in self._by_collection:
            scope = ObjectScope(collection.all_objects, tuple if instance else self._instanced_data)
            self._by_collection[collection.session_uid] = scope
        return self._by_collection[collection.session_uid]

    @cached_property
    def instances(self) -> list[Instance]:
        """One instance of each collection that is instanced, however deeply."""
        seen, pending = set(), list[Instance]([()])
        for instance in pending:
            for each in self[instance].objects:
                if (collection := instanced_collection(each)) and collection not in seen:
                    seen.add(collection)
                    pending.append((*instance, each.session_uid))
        return pending[1:]

    @cached_property
    def imported_axes(self) -> dict[tuple[int, str], MappedNode]:
        """By object and bone, the node of each that an import has given other axes."""
        return {(node.carrier, node.place.bone): node for node in _imported_nodes(AXES)}

    @cached_property
    def imported_morphs(self) -> dict[ID | None, list[NamedItem | None]]:
        """By mesh, the shape keys in the order that its import counts on."""
        nodes = _imported_nodes(MORPHS)
        return {each.data: node.morphs for node in nodes for each in self.blocks.all(node.parts)}

    @cached_property
    def imported_blocks(self) -> set[ID]:
        """The data-blocks that imported graphs are bound to."""
        return {each.id for stored in all_assets() for each in stored.blocks}

    def is_skin_apart(self, each: Object | None) -> bool:
        """Whether an object is an imported skin whose node hangs elsewhere than the object does.

        The two may then move apart, so no program puts the nodes of its children below it.
        """
        return bool(each and each.modifiers) and each in self.skins_apart

    @cached_property
    def skins_apart(self) -> dict[Object, Place]:
        """Each of those skins, with the object or bone that its file has it below."""
        found = {}
        for stored in all_assets():
            for skin, parent in skins_with_parents(stored, self.blocks):
                each, above = self.blocks.get(skin.object), self.blocks.get(parent.object)
                if each and above and (parent.bone or above not in ancestors(each)):
                    found[each] = Place((), parent.object)
                    with suppress(*GONE):
                        bone = parent.bone.find(above).name if parent.bone else ""
                        found[each] = Place((), parent.object, bone)
        return found

    def objects_in(self, within: Instance) -> Iterator[tuple[Instance, Object]]:
        """Yield the objects of the scene or an instance, and of all instances in that."""
        pending = [within]
        for instance in pending:
            for each in self[instance].objects:
                yield instance, each
                if instanced_collection(each) and each.session_uid not in instance:
                    pending.append((*instance, each.session_uid))

    def find(self, uid: int, instance: Instance) -> Object | None:
        """Return an object, if it and the instances around it are still there."""
        for depth, each in enumerate(map(self.blocks.get, (*instance, uid))):
            is_instancer = depth < len(instance)
            if each not in self[instance[:depth]].present or (
                is_instancer and not instanced_collection(each)
            ):
                return None
        found: Object = self.blocks.get(uid)
        return found

    def nearest(self, each: Object, within: Instance) -> Instance | None:
        """Return the innermost of an instance and those around it that has an object."""
        around = (within[:length] for length in range(len(within), -1, -1))
        return next((instance for instance in around if each in self[instance].present), None)

    def _instanced_data(self) -> Iterator[ID]:
        """Yield what the objects in instances are made from, and Play's copies of them share."""
        for scope in map(self.__getitem__, self.instances):
            yield from (e for e in (*scope.users, *scope.modifier_users) if e.id_type != "KEY")
            yield from (each for each in scope.shaped_by if each not in scope.present)


def _imported_nodes(keys: Sequence[str]) -> Iterator[MappedNode]:
    for each in all_assets():
        yield from nodes_with(each, keys)

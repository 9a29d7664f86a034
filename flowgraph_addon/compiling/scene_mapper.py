"""Gives all that a graph names a glTF index, and describes it in the program's document."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any

from bpy.types import ID, Action, Key, Light, Material, Object

from ...core.authoring.model import ACTION, OBJECT, Instance, Target
from ...core.authoring.scene_index import NodeAxes, TargetError
from ...core.formats.gltf.properties import UNSAMPLED
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ...core.scene.model import ANIMATIONS, NODES, VISIBLE
from ..bindings import fcurves
from ..bindings.fcurves import Assignment
from ..bindings.lights_and_cameras import power_per_intensity
from ..bindings.nodes import Placement
from ..scene_map.dependencies import data_of, rigs_of
from ..scene_map.model import MappedAnimation, MappedMember, MappedNode, Place, Role, SceneMap
from . import stand_ins
from .node_mapper import NodeMapper
from .scene_document import SceneDocument
from .scopes import Scopes

COLLECTIONS = {"MATERIAL": MATERIALS, "LIGHT": LIGHTS, "CAMERA": CAMERAS}
"""By the type of a data-block."""


@dataclass
class Clip:
    """What one animation plays."""

    instance: Instance
    users: dict[ID, Assignment]
    followers: list[ID] = field(default_factory=list)
    """What else it moves or changes, in ways that only Blender can work out."""


class SceneMapper:
    """The compiler's `SceneIndex` for a Blender scene. It must not be kept across an undo."""

    def __init__(
        self, scene_map: SceneMap, document: SceneDocument, scopes: Scopes, is_exported: bool
    ) -> None:
        self.map, self.document, self.scopes = scene_map, document, scopes
        self.is_exported, self._blocks = is_exported, scopes.blocks
        self.nodes = NodeMapper(scene_map, document, scopes, is_exported)
        self.clips: dict[int, Clip] = {}
        self._shared: dict[ID, str] = {}
        self._alpha_mode = cache(partial(stand_ins.alpha_mode, may_fade=not is_exported))
        self._imported_members = {key: len(each) for key, each in scene_map.members.items()}
        for collection, members in scene_map.members.items():
            for index, member in enumerate(members):
                self._map_recorded_member(collection, index, member)
        for index, animation in enumerate(scene_map.animations):
            self._map_recorded_animation(index, animation)
        for (collection, _), index in document.added.items():
            self._reserve(collection, index)

    def node(self, target: Target, within: Instance) -> int:
        return self.nodes.node(self._place(target, within))

    def placing_node(self, target: Target, within: Instance) -> int:
        place = self._place(target, within)
        each = self._blocks.get(place.object)
        rigs = [rig for rig in rigs_of(each) if rig in self.scopes[place.instance].present]
        if not rigs or place.bone:
            return self.nodes.node(place)
        if each.parent != rigs[0]:
            why = f"a file moves it only with {rigs[0].name}. Parent it to that armature."
            raise TargetError(f"{target.name} is skinned, so {why}")
        return self.nodes.node(place._replace(object=rigs[0].session_uid))

    def axes(self, node: int) -> NodeAxes:
        place = Placement(self.map.nodes[node])
        after, before = ((*each[1:], each[0]) for each in (place.after[:], place.before[:]))
        return NodeAxes(after, before, place.origin[:], self.map.unit)

    def member(self, target: Target, within: Instance) -> str:
        if target.kind == OBJECT:
            return f"{NODES}/{self.node(target, within)}"
        if target.kind == ACTION:
            return f"{ANIMATIONS}/{self.animation(target, None, within)}"
        return self.pointer_for(self._block(target))

    def own_materials(self, target: Target, within: Instance) -> list[int]:
        surfaces = self._surfaces(self._place(target, within)._replace(bone=""))
        found = [
            self._private(place, material)
            for place in surfaces
            for material in data_of(self._blocks.get(place.object))
            if isinstance(material, Material)
        ]
        if not found:
            raise TargetError(f"{target.name} has no material.")
        return found

    def material_variant(self, target: Target, material: Target | None, within: Instance) -> int:
        place = self._place(target, within)._replace(bone="")
        if not self._blocks.get(place.object).material_slots:
            raise TargetError(f"{target.name} has no material to switch from.")
        parent = self.nodes.node(place)
        index = None if material is None else _index(self.pointer_for(self._block(material)))
        for look in dict.fromkeys((None, index)):
            node = MappedNode(Role.VARIANT, place.instance, material=look)
            variant = self.nodes.add((place, Role.VARIANT, look), node)
            name = material.name if material and look is not None else "Authored"
            self.document.item(NODES, variant)["name"] = f"{target.name} {name}"
            self.document.set_parent(variant, parent)
            self.document.set_flag(variant, VISIBLE, look is None)
        return variant

    def light(self, target: Target, within: Instance) -> tuple[int, float]:
        place = self._place(target, within) if target.kind == OBJECT else None
        light = self._blocks.get(place.object).data if place else self._block(target)
        if not isinstance(light, Light):
            raise TargetError(f"{target.name} is not a light.")
        index = self._private(place, light) if place else _index(self.pointer_for(light))
        return index, 1 / power_per_intensity(light, self.map.lighting)

    def shape_key(self, target: Target, name: str, within: Instance) -> str:
        node = self.node(target, within)
        names = [each and each.name for each in self.map.nodes[node].morphs]
        if name not in names:
            raise TargetError(f"{target.name} has no shape key {name}, or it is muted.")
        return f"{NODES}/{node}/weights/{names.index(name)}"

    def animation(self, action: Target | None, target: Target | None, within: Instance) -> int:
        place = target and self._place(target, within)
        own = [each := self._blocks.get(place.object), *data_of(each)] if place else []
        played = [self._block(action)] if action else _own_actions(own)
        if not played:
            raise TargetError(f"{target.name if target else 'The scene'} has no Action.")
        uids = [each.session_uid for each in played]
        for index, recorded in enumerate(self.map.animations):
            if uids[0] in recorded.actions and index < len(self._recorded_animations):
                return index
        found = [self._users(each, own, place.instance if place else within) for each in played]
        instance, users = found[0][0], {b: a for _, each in found[::-1] for b, a in each.items()}
        identity = *uids, instance, *(each.session_uid for each in users)
        index = self.document.add(ANIMATIONS, identity)
        if index not in self.clips:
            self._reserve(ANIMATIONS, index)
            self.map.animations[index] = MappedAnimation(uids)
            self._add_clip(index, played[0].name, Clip(instance, users))
        return index

    def pointer_for(self, block: ID) -> str:
        """Return the pointer of a material, a light or a camera, for all that share it."""
        if block not in self._shared:
            collection = COLLECTIONS[block.id_type]
            self._shared[block] = f"{collection}/{self._add_member(block, block.session_uid)}"
        return self._shared[block]

    def include(self, block: ID, instance: Instance) -> None:
        """Give an object with its bones, or a material or the like, an index."""
        if isinstance(block, Object):
            place = Place(instance, block.session_uid)
            if (instance, block.session_uid) != (self.map.instance, self.map.root):
                self.document.split_matrix(self.nodes.node(place))
            self.nodes.add_bones(place)
        elif isinstance(block, Key):
            for each in self.scopes[instance].users.get(block, ()):
                self.nodes.node(Place(instance, each.session_uid))
        elif block.id_type in COLLECTIONS and getattr(block, "type", "") != "AREA":
            self.pointer_for(block)

    def describe_materials(self, pointers: Iterable[str]) -> None:
        """Describe the materials that were made in Blender, with all that some pointers name."""
        paths = defaultdict(set)
        for pointer in pointers:
            if pointer.startswith(f"{MATERIALS}/") and pointer.count("/") > 2:
                paths[pointer.split("/")[2]].add(pointer.split("/", 3)[3])
        describe = cache(stand_ins.material_json)
        for index, member in enumerate(self.map.members[MATERIALS]):
            if index >= self._imported_members[MATERIALS] and member.blocks:
                named = frozenset(paths[str(index)] | paths["*"])
                item = describe(self._blocks.get(member.blocks[0]), named)
                self.document.item(MATERIALS, index).update(deepcopy(item))

    @cached_property
    def _recorded_blocks(self) -> set[int]:
        nodes = self.map.nodes[: self.nodes.imported_count]
        members = (each for collection in self.map.members.values() for each in collection)
        found = {uid for each in nodes for uid in (each.carrier, *each.parts, *each.shape_keys)}
        return found | {uid for each in members for uid in each.blocks}

    @property
    def _recorded_animations(self) -> list[str | None]:
        return self.document.imported.scene.names[ANIMATIONS]

    def _block(self, target: Target) -> Any:
        if (block := self._blocks.get(target.id)) is None:
            raise TargetError(f"{target.name} has been deleted.")
        return block

    def _place(self, target: Target, within: Instance) -> Place:
        each, within = self._block(target), within or self.map.instance
        if not isinstance(each, Object):
            raise TargetError(f"{target.name} is not an object.")
        if (instance := self.scopes.nearest(each, within)) is None:
            why = "is not in this scene" if each.users_collection else "has been deleted"
            raise TargetError(f"{target.name} {why}.")
        if target.bone and not (each.pose and target.bone in each.pose.bones):
            raise TargetError(f"{target.name} has no bone {target.bone}.")
        return Place(instance, target.id, target.bone)

    def _surfaces(self, place: Place) -> list[Place]:
        """Return an object if it can have materials, and otherwise the nearest such below it."""
        found, pending = [], [place]
        for each in pending:
            if hasattr(self._blocks.get(each.object).data, "materials"):
                found.append(each)
            else:
                pending += self.nodes.children(each)
        return found

    def _private(self, place: Place, block: ID) -> int:
        """Return the index of an object's material or light, which no other object shares."""
        data = self._blocks.get(place.object).data
        users = self.scopes[place.instance].users
        is_elsewhere = any(block in self.scopes[each].users for each in self.scopes.instances)
        if not (place.instance or is_elsewhere or len(users[block]) > 1 or len(users[data]) > 1):
            self.nodes.node(place)
            return _index(self.pointer_for(block))
        return self._add_member(block, (place, block.session_uid), self.nodes.node(place))

    def _add_member(self, block: ID, identity: Hashable, *users: int) -> int:
        collection = COLLECTIONS[block.id_type]
        if isinstance(block, Light) and block.type == "AREA":
            raise TargetError(f"{block.name} is an area light, which glTF does not have.")
        index = self.document.add(collection, identity)
        self._reserve(collection, index)
        if not self.map.members[collection][index].blocks:
            member = MappedMember([block.session_uid], users=[*users])
            self.map.members[collection][index] = member
            if isinstance(block, Material):
                member.alpha_mode = self._alpha_mode(block)
            else:
                self.document.item(collection, index).update(stand_ins.of(block))
        return index

    def _reserve(self, collection: str, index: int) -> None:
        """Make the map as long as the document."""
        if collection == ANIMATIONS:
            for blank in range(len(self.map.animations), index + 1):
                self.map.animations.append(MappedAnimation())
                self.document.item(ANIMATIONS, blank)[UNSAMPLED] = True
        elif (members := self.map.members.get(collection)) is not None:
            members += [MappedMember() for _ in range(len(members), index + 1)]

    def _map_recorded_member(self, collection: str, index: int, member: MappedMember) -> None:
        member.is_imported = True
        for block in self._blocks.all(member.blocks):
            self._shared.setdefault(block, f"{collection}/{index}")
            if isinstance(block, Material) and not self.map.wrappers:
                member.alpha_mode = self._alpha_mode(block)
            if self.map.instance:  # Each instance changes its own.
                users = self.scopes[self.map.instance].users.get(block, ())
                places = (Place(self.map.instance, each.session_uid) for each in users)
                member.users += [self.map.places[p] for p in places if p in self.map.places]

    def _map_recorded_animation(self, index: int, animation: MappedAnimation) -> None:
        actions, scope = self._blocks.all(animation.actions), self.scopes[self.map.instance]
        holders = [block for action in actions for block in scope.animated.get(action, ())]
        users = {each: found for each in holders if (found := fcurves.assignment_of(each, actions))}
        if animation.actions and not actions:
            self.document.item(ANIMATIONS, index).clear()
            self.document.item(ANIMATIONS, index)[UNSAMPLED] = True
        elif actions and animation.is_imported:
            own = {b: found for b, found in users.items() if b.session_uid in self._recorded_blocks}
            self.clips[index] = Clip(self.map.instance, own)
        elif actions:
            former = self._blocks.all(animation.users)
            users = users or {each: _assignment(actions[0], each) for each in former}
            users = {b: a for b, a in users.items() if b in scope.present or b in scope.users}
            self._add_clip(index, actions[0].name, Clip(self.map.instance, users))

    def _add_clip(self, index: int, name: str, clip: Clip) -> None:
        self.clips[index] = clip
        item = self.document.item(ANIMATIONS, index)
        item.clear()
        item.update({"name": name, UNSAMPLED: True})
        for block in clip.users:
            self.include(block, clip.instance)

    def _users(
        self, action: Action, own: list[ID], within: Instance
    ) -> tuple[Instance, dict[ID, Assignment]]:
        """Return what an Action is to move, given the object and data that it is played on.

        If those have it, then of its other users only those count that have another slot: the
        rest are duplicates, with behaviours of their own.
        """
        within = within or self.map.instance
        for instance in (within[:length] for length in range(len(within), -1, -1)):
            mine = {each: found for each in own if (found := fcurves.assignment_of(each, [action]))}
            if mine and len(getattr(action, "slots", ())) < 2:
                return instance, mine
            holders = self.scopes[instance].animated.get(action, [])
            every = {each: fcurves.assignment_of(each, [action]) for each in holders}
            others = {b: a for b, a in every.items() if a and a not in mine.values()}
            if mine or others:
                return instance, mine | others
        if not own:
            raise TargetError(f"No object has the Action {action.name}. Choose one to play it on.")
        slots = getattr(action, "slots", None)
        wanted = slots[0].target_id_type if slots else getattr(action, "id_root", "OBJECT")
        holder = next((each for each in own if each.id_type == wanted), own[0])
        return within, {holder: _assignment(action, holder)}


def _own_actions(own: list[ID]) -> list[Action]:
    """Return an object's Action with those of its data and shape keys, or else a material's.

    Before Blender 4.4, each of these needs an Action of its own for one motion.
    """
    firsts = {b: user.action for b in own for user in islice(fcurves.action_users(b), 1)}
    found = [action for block, action in firsts.items() if not isinstance(block, Material)]
    return list(dict.fromkeys(found)) or [*firsts.values()][:1]


def _assignment(action: Action, block: ID) -> Assignment:
    """Return how an Action would animate a data-block that does not have it."""
    slots = list(getattr(action, "slots", ()))
    named = (each for each in slots if each.name_display == block.name)
    return Assignment(action, next(named, None) or next(iter(slots), None))


def _index(pointer: str) -> int:
    return int(pointer.rpartition("/")[2])

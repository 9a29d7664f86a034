"""Gives all that a graph names a glTF index, and describes it in the program's document."""

from collections.abc import Collection, Container
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from bpy.types import ID, Action, Key, Light, Material, NodeTree, Object

from ...core.authoring.model import ACTION, COLLECTION, OBJECT, Instance, Target
from ...core.authoring.scene_index import Look, NodeAxes, Part, TargetError
from ...core.formats.gltf.properties import UNSAMPLED
from ...core.formats.gltf.references import MATERIALS
from ...core.scene.model import ANIMATIONS, NODES
from ..bindings import fcurves
from ..bindings.fcurves import Assignment
from ..bindings.lights_and_cameras import power_per_intensity
from ..bindings.nodes import Placement
from ..nodes.targets import target_of
from ..scene_map.blocks import generates_instances
from ..scene_map.coordinates import ancestors
from ..scene_map.dependencies import action_holders, first_material, skin_modifier
from ..scene_map.material_variants import has_variants, variant_materials, variant_names
from ..scene_map.model import MappedAnimation, Place, SceneMap
from . import assemblies
from .body_mapper import BodyMapper
from .look_mapper import LookMapper
from .member_mapper import COLLECTIONS, MemberMapper
from .node_mapper import NodeMapper
from .scene_document import SceneDocument
from .scopes import Scopes

UNCLICKABLE = ("EMPTY", "ARMATURE", "CAMERA", "LIGHT")


@dataclass(eq=False)
class Clip:
    """What one animation plays."""

    instance: Instance
    users: dict[ID, Assignment]
    followers: list[ID] = field(default_factory=list)
    """What else it moves or changes, in ways that only Blender can work out."""
    frames: tuple[float, float] | None = None
    """The first and last frame to play, if those are not its Actions' own."""


class SceneMapper:
    """The compiler's `WholeScene` for a Blender scene. It must not be kept across an undo."""

    def __init__(
        self, scene_map: SceneMap, document: SceneDocument, scopes: Scopes, is_exported: bool
    ) -> None:
        self.map, self.document, self.scopes = scene_map, document, scopes
        self.is_exported, self._blocks = is_exported, scopes.blocks
        self.nodes = NodeMapper(scene_map, document, scopes, is_exported)
        self.clips: dict[int, Clip] = {}
        self.exported: Container[Place] | None = None
        """The objects that a file is to have, once that is known."""
        self.members = MemberMapper(self.nodes, document, scopes, is_exported)
        self.looks = LookMapper(self.nodes, self.members, document, scopes)
        self.bodies = BodyMapper(self.nodes, document, scopes, is_exported)
        for index, animation in enumerate(scene_map.animations):
            self._map_recorded_animation(index, animation)
        for index in (i for (kind, _), i in document.added.items() if kind == ANIMATIONS):
            self._reserve_animation(index)

    def node(self, target: Target, within: Instance) -> int:
        return self.nodes.node(self._place(target, within))

    def placing_node(self, target: Target, within: Instance) -> int:
        place = self._place(target, within)
        each = self._blocks.get(place.object)
        if place.bone or not (modifier := skin_modifier(each)):
            return self.nodes.node(place)
        rig = modifier.object
        if rig not in self.scopes[place.instance].present:
            why = f"{rig.name}, which is not in this scene. Remove its Armature modifier."
            raise TargetError(f"{target.name} is skinned to {why}")
        if each.parent != rig:
            why = f"a file moves it only with {rig.name}. Parent it to that armature."
            raise TargetError(f"{target.name} is skinned, so {why}")
        return self.nodes.node(place._replace(object=rig.session_uid))

    def parent_node(self, target: Target, within: Instance) -> int | None:
        return self.document.parents[self.placing_node(target, within)]

    def axes(self, node: int) -> NodeAxes:
        place = Placement(self.map.nodes[node])
        after, before = ((*each[1:], each[0]) for each in (place.after[:], place.before[:]))
        mapped = self.map.nodes[node]
        is_connected = bool(mapped.bone and self.nodes.holder(node).bone.use_connect)  # type: ignore[union-attr]
        is_mirrored = bool(mapped.carrier) and min(self.nodes.holder(node).scale[:]) < 0
        origin, unit = place.origin[:], self.map.unit
        return NodeAxes(after, before, origin, unit, is_connected, mapped.stretch, is_mirrored)

    def unit(self) -> float:
        return self.map.unit

    def clickable_nodes(self, top: int) -> list[int]:
        if self.placed_by(top) is None:
            return []
        self.nodes.adopt([top])
        node = self.map.nodes[top]
        below = [Place(node.instance, each) for each in (node.object, *node.parts)]
        for place in below:
            below += self.nodes.children(place)
        for skin, above in list(self.nodes.skins_by_file_parent()):
            if node.place in above:
                self.nodes.node(skin)
                below.append(skin)
        drawn = (e for e in below if self._blocks.get(e.object).type not in UNCLICKABLE)
        return [self.map.places[e] for e in drawn if e in self.map.places and self._is_kept(e)]

    def all_nodes(self, named: Collection[int]) -> list[int]:
        self.nodes.adopt(sorted(each for each in named if each < len(self.map.nodes)))
        return [index for place, index in self.map.places.items() if self._is_kept(place)]

    def placed_by(self, node: int) -> int | None:
        if node >= len(self.map.nodes) or not self.map.nodes[node].object:
            return None
        instance, uid, bone = self.map.nodes[node].place
        each = self._blocks.get(uid)
        if bone or not skin_modifier(each):
            return node
        try:
            return self.placing_node(target_of(each), instance)
        except TargetError:
            return node

    def _is_kept(self, place: Place) -> bool:
        return self.exported is None or place._replace(bone="") in self.exported

    def body(self, target: Target, within: Instance) -> int:
        return self.bodies.body(self._place(target, within))

    def trigger(self, target: Target, within: Instance) -> int:
        return self.bodies.trigger(self._place(target, within))

    def body_nodes(self, top: int | None) -> list[int]:
        return self.bodies.nodes_within(top)

    def gravity_strength(self) -> float:
        return self.bodies.gravity.strength

    def member(self, target: Target, within: Instance) -> str:
        if target.kind == OBJECT:
            return f"{NODES}/{self.node(target, within)}"
        if target.kind == ACTION:
            return f"{ANIMATIONS}/{self.animation(target, None, within)}"
        if target.kind == COLLECTION:
            raise TargetError(f"{target.name} is a collection, which a file does not have.")
        block = self._block(target)
        return f"{COLLECTIONS[block.id_type]}/{self.members.shared(block)}"

    def own_materials(self, target: Target, within: Instance) -> list[int]:
        surfaces = self._surfaces(target, within)
        if found := [index for each in surfaces for index in self.looks.own_materials(each)]:
            return found
        raise TargetError(f"{target.name} has no material.")

    def first_material(self, target: Target, within: Instance) -> Target:
        objects = self._blocks.all(each.object for each in self._surfaces(target, within))
        if found := first_material(objects):
            return target_of(found)
        raise TargetError(f"{target.name} has no material to give.")

    def is_see_through(self, material: int) -> bool:
        return self.map.members[MATERIALS][material].alpha_mode in ("BLEND", "MASK")

    def material_looks(
        self, target: Target, material: Target | None, within: Instance
    ) -> list[Look]:
        block, name = material and self._block(material), material.name if material else ""
        slots = {
            p: self._blocks.get(p.object).material_slots for p in self._surfaces(target, within)
        }
        if found := [self.looks.look(p, [block] * len(s), name) for p, s in slots.items() if s]:
            return found
        raise TargetError(f"{target.name} has no material to switch from.")

    def variant_looks(self, name: str, within: Instance) -> list[list[Look]]:
        variants, found = variant_names(), self.scopes.objects_in(within or self.map.instance)
        objects = {Place(at, each.session_uid): each for at, each in found if has_variants(each)}
        if not (variants and objects):
            raise TargetError("No object has glTF material variants.")
        if name and name not in variants:
            raise TargetError(f"There is no variant {name}, only {', '.join(variants)}.")
        return [
            [self.looks.look(at, variant_materials(e, number), own) for at, e in objects.items()]
            for own, number in variants.items()
            if name in ("", own)
        ]

    def parts(self, whole: Target, within: Instance) -> list[Part]:
        block, within = self._block(whole), within or self.map.instance
        if isinstance(block, Object):
            around = [self._place(whole, within).instance]
        else:
            around = [within[:length] for length in range(len(within), -1, -1)]
        for scope in map(self.scopes.__getitem__, around):
            if parts := assemblies.parts_of(block, scope):
                for each in (below := list(parts)):
                    below += scope.children.get(each, ())
                self.map.measured.update(each.session_uid for each in below)
                pairs = zip(parts, assemblies.offsets_of(parts, scope), strict=True)
                return [Part(target_of(each), offset[:]) for each, offset in pairs]
        lacking = "children" if isinstance(block, Object) else "objects"
        raise TargetError(f"{whole.name} has no {lacking} that can be seen in this scene.")

    def light(self, target: Target, within: Instance) -> tuple[int, float]:
        place = self._place(target, within) if target.kind == OBJECT else None
        light = self._blocks.get(place.object).data if place else self._block(target)
        if not isinstance(light, Light):
            raise TargetError(f"{target.name} is not a light.")
        members = self.members
        is_shared = bool(place and members.is_shared(place, light))
        index = members.own(place, light, is_shared) if place else members.shared(light)
        return index, 1 / power_per_intensity(light, self.map.lighting)

    def shape_key(self, target: Target, name: str, within: Instance) -> str:
        node = self.node(target, within)
        names = [each and each.name for each in self.map.nodes[node].morphs]
        if name not in names:
            raise TargetError(f"{target.name} has no shape key {name}, or it is muted.")
        return f"{NODES}/{node}/weights/{names.index(name)}"

    def animation(self, action: Target | None, target: Target | None, within: Instance) -> int:
        place = target and self._place(target, within)
        own = action_holders(self._blocks.get(place.object)) if place else []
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
            self._reserve_animation(index)
            self.map.animations[index] = MappedAnimation(uids)
            self._add_clip(index, played[0].name, Clip(instance, users))
        return index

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
            self.members.shared(block)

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
        if maker := next(filter(generates_instances, ancestors(each)), None):
            why = "and the exporter leaves out the children of those. Use Make Instances Real."
            raise TargetError(f"{target.name} is below {maker.name}, which makes instances, {why}")
        if target.bone and not (each.pose and target.bone in each.pose.bones):
            raise TargetError(f"{target.name} has no bone {target.bone}.")
        return Place(instance, target.id, target.bone)

    def _surfaces(self, target: Target, within: Instance) -> list[Place]:
        """Return an object if it can have materials, and otherwise the nearest such below it."""
        found, pending = [], [self._place(target, within)._replace(bone="")]
        for each in pending:
            if hasattr(self._blocks.get(each.object).data, "materials"):
                found.append(each)
            else:
                pending += self.nodes.children(each)
        return found

    def _reserve_animation(self, index: int) -> None:
        """Make the map as long as the document."""
        for blank in range(len(self.map.animations), index + 1):
            self.map.animations.append(MappedAnimation())
            self.document.item(ANIMATIONS, blank)[UNSAMPLED] = True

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
    """Return an object's Action with those of its data, shape keys and materials.

    Before Blender 4.4, each of these needs an Action of its own for one motion. That of a shared
    material counts only if there is no other.
    """
    firsts = {b: user.action for b in own for user in islice(fcurves.action_users(b), 1)}
    shared = {b for b in firsts if isinstance(b, Material | NodeTree) and b.users > 1}
    found = [action for block, action in firsts.items() if block not in shared]
    return list(dict.fromkeys(found or firsts.values()))


def _assignment(action: Action, block: ID) -> Assignment:
    """Return how an Action would animate a data-block that does not have it."""
    slots = list(getattr(action, "slots", ()))
    named = (each for each in slots if each.name_display == block.name)
    return Assignment(action, next(named, None) or next(iter(slots), None))

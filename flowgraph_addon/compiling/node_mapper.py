"""Gives objects and bones their nodes, in the hierarchy that Blender has now."""

from collections.abc import Iterable, Iterator, Set
from itertools import product
from math import copysign

from bpy.types import Mesh, Object, PoseBone
from mathutils import Matrix

from ...core.formats.gltf.document import Json
from ...core.formats.gltf.properties import FLAGS
from ...core.maths.matrix import compose
from ...core.scene.model import NODES, VISIBLE
from ..scene_map import coordinates
from ..scene_map.blocks import instanced_collection
from ..scene_map.dependencies import is_object_plain, is_offset_fixed, rigs_of
from ..scene_map.model import IDENTITY, MappedNode, Place, Role, SceneMap
from ..scene_map.named_items import NamedItem
from ..storage import node_flags
from .imported_nodes import find_morphs, follow_edits
from .scene_document import SceneDocument
from .scopes import Scopes

TOP = MappedNode()
"""Stands for the parent of a node that has none."""


class NodeMapper:
    """Fills in the nodes of a scene map and of its document."""

    def __init__(
        self, scene_map: SceneMap, document: SceneDocument, scopes: Scopes, is_exported: bool
    ) -> None:
        """Where the graph is not exported, constraints go on working, and count as offsets."""
        self.map, self._document, self._scopes = scene_map, document, scopes
        self._blocks, self._is_exported = scopes.blocks, is_exported
        self.offsets: dict[int, Matrix] = {}
        """By node: what lies between its object's own transform and its parent, in Blender."""
        self.reposed: set[int] = set()
        """The imported bones whose rest pose has changed."""
        self.grown: set[int] = set()
        """The imported nodes that have new morph targets."""
        self._rigs: set[Place] = set()
        self._skins: set[Place] = set()
        """The imported skinned meshes. Their nodes are not where their objects are."""
        self._adopted: set[Place] = set()
        self.imported_count = len(scene_map.nodes)
        self._spare = [i for i, each in enumerate(scene_map.nodes) if each.role is Role.OFFSET]
        self.gone = follow_edits(scene_map, scopes, document.imported.scene.names[NODES])
        """The nodes whose objects or bones the user has deleted."""
        scene_map.nodes += [MappedNode() for _ in document.parents[len(scene_map.nodes) :]]
        self._map_record()

    def node(self, place: Place) -> int:
        """Return the node of an object or a bone. If it has none, it and its parents get one."""
        missing, above = [], place
        while above not in self.map.places:
            missing.append(above)
            if (parent := self._parent(above)) is None:
                break
            above = parent
        for each in reversed(missing):
            index = self.map.places[each] = self.add(each, MappedNode(Role.OWN, each.instance))
            self._describe_own(index, each)
            self._take_imported_axes(self.map.nodes[index])
            self._hang(index)
        for each in missing:
            if each.bone:
                self.add_bones(each._replace(bone=""))
        return self.map.places[place]

    def add(self, identity: object, node: MappedNode) -> int:
        index = self._document.add(NODES, identity)
        self.map.nodes[index : index + 1] = [node]
        return index

    def add_bones(self, armature: Place) -> None:
        """Give every bone of an armature a node, since they are posed together."""
        pose = self._blocks.get(armature.object).pose
        if pose and armature not in self._rigs:
            self._rigs.add(armature)
            for name in pose.bones.keys():  # noqa: SIM118 (iterating gives the bones)
                self.node(armature._replace(bone=name))

    def adopt(self, nodes: Iterable[int]) -> None:
        """Give all that is below some nodes a node too: it is hidden and clicked with them."""
        mapped = (self.map.nodes[index] for index in nodes)
        pending = [Place(n.instance, uid) for n in mapped for uid in {n.carrier, *n.parts} if uid]
        for place in pending:
            if place not in self._adopted:
                self._adopted.add(place)
                for rig in self._rigs_of(place):
                    self.add_bones(rig)
                below = [each for each in self.children(place) if each.object != self.map.root]
                for each in below:
                    self.node(each)
                pending += below

    def skins_by_file_parent(self) -> Iterator[tuple[Place, list[Place]]]:
        """Yield the skins that another program's file has apart from their armatures.

        Each comes with those of its ancestors in that file that it lacks in Blender, lowest first.
        """
        instances = dict.fromkeys(each.instance for each in self.map.places)
        for (each, parent), instance in product(self._scopes.skins_apart.items(), instances):
            skin, above = Place(instance, each.session_uid), parent._replace(instance=instance)
            present = self._scopes[instance].uids
            if skin not in self._skins and {skin.object, above.object} <= present:
                in_file, own = self._ancestry(above), self._ancestry(skin)
                if skin not in in_file:
                    yield skin, [place for place in in_file if place not in own]

    def follow_file_parents(self, watched: Set[int]) -> None:
        """Put imported skins below the parents that their files give them, where that matters.

        `watched` has the nodes whose clicks, hovers or flags the graph uses. A skin stays on its
        armature if it would otherwise leave one of those.
        """
        places = {place for place, index in self.map.places.items() if index in watched}
        for skin, in_file in list(self.skins_by_file_parent()):
            left = {*self._ancestry(skin)[1:]}.difference(self._ancestry(in_file[0]))
            if places.isdisjoint(left) and not places.isdisjoint(in_file):
                self._document.set_parent(self.node(skin), self.node(in_file[0]))
                self.adopt([self.node(skin)])

    def _ancestry(self, place: Place) -> list[Place]:
        found = [place]
        while (parent := self._parent(found[-1])) is not None:
            found.append(parent)
        return found

    def children(self, place: Place) -> list[Place]:
        """Return an object's children, and the top objects of the collection that it instances."""
        each = self._blocks.get(place.object)
        own = self._scopes[place.instance].children.get(each, ())
        found = [Place(place.instance, child.session_uid) for child in own]
        if instanced_collection(each) and place.object not in place.instance:
            inner = (*place.instance, place.object)
            scope = self._scopes[inner]
            tops = scope.children.get(None, ())
            found += [Place(inner, child.session_uid) for child in tops]
        return found

    def holder(self, index: int) -> Object | PoseBone:
        """Return the object or bone of a node."""
        node = self.map.nodes[index]
        each = self._blocks.get(node.object)
        found: Object | PoseBone = each.pose.bones[node.bone.name] if node.bone else each
        return found

    def unscale(self, nodes: Iterable[int], spaces: dict[int, Matrix] | None = None) -> None:
        """Take their parents' scale away above some constrained nodes, which it would shear.

        For a bone that is a node whose transform is sampled. For an object it is an offset.
        `spaces` has, by node, the space in the world to make even, if that is not the parent's.
        """
        for index in nodes:
            node, holder, above = self.map.nodes[index], self.holder(index), self._document.parents
            if isinstance(holder, PoseBone):
                lowest = node.unscaled_by = self.add((index, "scale"), MappedNode(Role.OFFSET))
                self._document.item(NODES, lowest)["name"] = f"{holder.name} Offset"
                self._document.set_parent(lowest, above[index])
                self._document.set_parent(index, lowest)
            elif (holder.parent or spaces) and is_offset_fixed(holder):
                space = coordinates.parent_frame(holder) @ self.offsets[index]
                frame = (spaces[index] if spaces else space).to_3x3()
                undoing = (frame.inverted_safe() @ frame.to_quaternion().to_matrix()).to_4x4()
                if spaces:
                    # A mirror stays with the parent, so that the body's scale keeps its signs.
                    undoing @= Matrix.Scale(copysign(1, frame.determinant()), 4)
                    node.stretch = coordinates.stretch_of(holder, undoing)
                self.offsets[index] = self.offsets[index] @ undoing
                shift = Matrix.Translation(holder.delta_location[:])
                own = holder.matrix_parent_inverse
                if not holder.parent:  # Play shows a copy, which is a child of the instancer.
                    instancer = self._blocks.get(node.instance[-1])
                    own = coordinates.instance_shift(instancer.instance_collection)
                node.parent_inverse = own @ shift @ undoing @ shift.inverted()
                between = coordinates.in_axes_of(node, undoing)
                self._document.set_parent(index, self._space_out(index, above[index], between, 2))
        self._document.finish()

    def follow_hide_render(self, nodes: Iterable[int]) -> None:
        """Let those of some nodes start invisible whose objects are disabled in renders.

        Below an invisible node, Blender has to hide each object, so that says nothing of its own.
        """
        own = [i for i in nodes if self.map.nodes[i].role is Role.OWN and self.map.nodes[i].parts]
        hidden = {i for i in own if self._blocks.get(self.map.nodes[i].object).hide_render}
        for index in own:
            self.map.nodes[index].follows_hide_render = True
            self._document.use_flag(VISIBLE)
            above = self._document.parents[index]
            while above is not None and above not in hidden:
                above = self._document.parents[above]
            if index in hidden and above is None:
                self._document.set_flag(index, VISIBLE, False)

    def _rigs_of(self, place: Place) -> list[Place]:
        """Return an object if it is an armature, and the armatures that deform it."""
        each, present = self._blocks.get(place.object), self._scopes[place.instance].present
        rigs = [each, *rigs_of(each)]
        return [
            Place(place.instance, rig.session_uid) for rig in rigs if rig in present and rig.pose
        ]

    def _map_record(self) -> None:
        """Map the nodes that came with a file."""
        nodes, places, document = self.map.nodes, self.map.places, self._document
        living = [i for i in range(self.imported_count) if nodes[i].object]
        for index in living:
            node = nodes[index]
            places.update({Place(node.instance, part): index for part in node.parts})
            places[node.place] = index
        self._skins = {nodes[i].place for i in living if not nodes[i].carrier}
        self._find_root([nodes[i] for i in living if nodes[i].role is Role.IMPORTED])
        for index in living:
            if nodes[index].role is Role.OWN:
                self._describe_own(index, nodes[index].place)
        shown = document.imported.scene.shown
        for index in living:
            if nodes[index].role is Role.IMPORTED:
                self._describe_imported(index)
            if nodes[index].carrier and (index in shown or nodes[index].role is Role.OWN):
                self._hang(index)
        for index in (each for each in living if not nodes[each].carrier and each in shown):
            self._keep_in_scene(index)
        for child in (each for skin in sorted(self._skins) for each in self.children(skin)):
            self.node(child)
        for index in (*self.gone, *self._spare):
            document.leave_out(index)
        for each in {nodes[i].place._replace(bone="") for i in living if nodes[i].bone}:
            self.add_bones(each)

    def _find_root(self, imported: list[MappedNode]) -> None:
        """Where the top joints of a file have no common parent, the importer adds an armature."""
        armatures = (each.place._replace(bone="") for each in imported if each.bone)
        added = [each.object for each in dict.fromkeys(armatures) if each not in self.map.places]
        self.map.wrappers = [each for each in (*added[:1], self.map.root) if each]
        self.map.root = next(iter(self.map.wrappers), 0)

    def _keep_in_scene(self, index: int) -> None:
        """An imported skinned mesh keeps the file's parent, unless that is gone or now below it.

        Then it takes the parent that it has in Blender, as it does if that has been reparented.
        """
        parents, seen = self._document.parents, {index}
        above, place = parents[index], self._parent(self.map.nodes[index].place)
        while above is not None and above not in seen and above not in self.gone:
            seen.add(above)
            above = parents[above]
        if above is not None or (place and self._has_left(place, parents[index])):
            self._document.set_parent(index, None if place is None else self.node(place))

    def _has_left(self, place: Place, branch: int | None) -> bool:
        """Whether an object that its file has below a node now has other imported ancestors."""
        nodes, found = self.map.nodes, [self.map.places.get(e) for e in self._ancestry(place)]
        now = [each for each in found if each is not None and nodes[each].role is Role.IMPORTED]
        if found[0] not in now:
            return False
        then = list(self._document.imported.scene.ancestry(found[0]))
        imported = (e for e in then if nodes[e].role is Role.IMPORTED and nodes[e].carrier)
        return branch in (None, *then) and now != list(imported)

    def _describe_own(self, index: int, place: Place) -> None:
        node, each = self.map.nodes[index], self._blocks.get(place.object)
        node.carrier, node.parts = place.object, [] if place.bone else [place.object]
        if place.bone and not node.bone:
            node.bone = NamedItem.of(each, "pose.bones", place.bone)
        is_turned = place.bone or each.type in ("CAMERA", "LIGHT")
        node.before = coordinates.QUARTER if is_turned else IDENTITY
        item = self._document.item(NODES, index)
        if self._is_exported or "name" not in item:  # Other graphs find it by the name they know.
            item["name"] = place.bone or each.name
        if not place.bone and isinstance(each.data, Mesh):
            # A file has the mesh once, so all graphs have to number its shape keys alike.
            keys = each.data.shape_keys
            node.morphs = self._scopes.imported_morphs.get(each.data, []) if keys else []
            self._describe_mesh(index, each.data)
        holder = self.holder(index)
        if any(map(node_flags.has_flags, node_flags.ancestry(holder))):
            flags = node_flags.read(holder)
            node.follows_hide_render = flags.follows_hide_render
            for flag in FLAGS:
                is_on = node_flags.own_value(holder, flag)
                if flag in flags.values or not is_on:
                    self._document.set_flag(index, flag, is_on)

    def _take_imported_axes(self, node: MappedNode) -> None:
        """Give a node the axes that its import has for the object, so a file needs only one."""
        if imported := self._scopes.imported_axes.get((node.carrier, node.place.bone)):
            node.after, node.before, node.offset = imported.after, imported.before, imported.offset

    def _describe_imported(self, index: int) -> None:
        node, model, holder = (
            self.map.nodes[index],
            self._document.imported.scene,
            self.holder(index),
        )
        meshes = [each.data for each in self._blocks.all(node.parts) if isinstance(each.data, Mesh)]
        if meshes and (node.morphs or meshes[0].shape_keys):
            self._describe_mesh(index, meshes[0])
        if node.carrier and model.nodes[index].basis:
            now = coordinates.authored_transform(holder, node, self.map.unit)
            pairs = zip(compose(*now), model.matrices.local(index, model.initial), strict=True)
            if any(abs(a - b) > coordinates.TOLERANCE * (1 + abs(b)) for a, b in pairs):
                self._document.set_transform(index, now)
        for flag, is_on in node_flags.read(holder).values.items():
            slot = model.flags[flag].get(index)
            if is_on != (slot is None or model.initial[slot]):
                self._document.set_flag(index, flag, is_on)

    def _describe_mesh(self, index: int, mesh: Mesh) -> None:
        """Give a node a morph target for each shape key. Imported ones keep their indices."""
        node, keys = self.map.nodes[index], mesh.shape_keys
        count = len(node.morphs)
        node.shape_keys = [keys.session_uid] if keys else []
        node.morphs = find_morphs(keys, node.morphs) if keys else [None] * count
        if node.role is Role.IMPORTED and len(node.morphs) == count:
            return
        self.grown.add(index)
        item = self._document.item(NODES, index)
        item["mesh"] = self._document.add("/meshes", index)
        targets: Json = {"targets": [{} for _ in node.morphs]} if node.morphs else {}
        self._document.item("/meshes", item["mesh"])["primitives"] = [targets]
        item.pop("weights", None)
        if keys and node.morphs:
            item["weights"] = [each.find(keys).value if each else 0.0 for each in node.morphs]

    def _parent(self, place: Place) -> Place | None:
        """Return an object's or bone's parent; None for a top one, or for one under the root."""
        each = self._blocks.get(place.object)
        if place.bone:
            bone = each.pose.bones[place.bone].parent
            parent = place._replace(bone=bone.name if bone else "")
        elif (link := self._scopes[place.instance].attachment(each)).parent:
            parent = Place(place.instance, link.parent.session_uid, coordinates.parent_bone(link))
            if parent in self._skins or self._scopes.is_skin_apart(link.parent):
                return self._parent(parent)
        elif place.instance:
            parent = Place(place.instance[:-1], place.instance[-1])
        else:
            return None
        return None if parent == (self.map.instance, self.map.root, "") else parent

    def _hang(self, index: int) -> None:
        """Put a node under its parent, with nodes for what lies between the two in Blender."""
        node, holder = self.map.nodes[index], self.holder(index)
        place = self._parent(node.place)
        parent = None if place is None else self.node(place)
        upper = TOP if parent is None else self.map.nodes[parent]
        if isinstance(holder, PoseBone):
            if coordinates.follow_rest_pose(node, holder, upper):
                self.reposed.add(index)
        else:
            root = self._blocks.get(self.map.root)
            above = self._scopes[node.instance].attachment(holder).parent
            is_outside = root and parent is None and above != root
            link = Place(node.instance, above.session_uid if above else 0)
            is_apart = self._scopes.is_skin_apart(above)
            node.is_on_skin = is_apart or link in self._skins
            if node.is_on_skin and not is_apart:
                self._put_in_place_of(parent, self.map.places[link])
                parent = self.map.places[link]
            if is_outside:
                to_world = self.world(root).inverted_safe()
                parent = self._space_out(index, parent, to_world, role=Role.TO_WORLD)
            offset = self.offsets[index] = self._offset(holder)
            offset = self._to_blender_parent(holder, node, upper) @ offset
            parent = self._space_out(index, parent, coordinates.between(offset, node, upper))
        self._document.set_parent(index, parent)
        if node.role is Role.OWN:
            transform = coordinates.authored_transform(holder, node, self.map.unit)
            self._document.set_transform(index, transform)

    def _put_in_place_of(self, parent: int | None, skin: int) -> None:
        """Put an imported skin's node just where its parent is, so that it can have children."""
        self._document.set_parent(skin, parent)
        self._document.set_transform(skin, coordinates.as_transform(coordinates.SAME, 1.0))

    def _offset(self, each: Object) -> Matrix:
        """Return what Blender puts between an object's parent and its own transform."""
        if not (is_offset_fixed(each) and (self._is_exported or is_object_plain(each))):
            local = coordinates.parent_frame(each).inverted_safe() @ each.matrix_world
            return local @ coordinates.basis_of(each).inverted_safe()
        offset, is_shifted = coordinates.parent_offset(each), each.delta_location.length
        return offset @ Matrix.Translation(each.delta_location[:]) if is_shifted else offset

    def _to_blender_parent(self, each: Object, node: MappedNode, upper: MappedNode) -> Matrix:
        """Return the way from the parent node's object to the object's parent, if those differ."""
        if (link := self._scopes[node.instance].attachment(each)).parent:
            absent = coordinates.SAME
            if link != each:
                absent = coordinates.parent_frame(link).inverted_safe() @ coordinates.parent_frame(
                    each
                )
            if link.parent.session_uid == (self.map.root if upper is TOP else upper.object):
                return absent
            if upper is TOP:
                return self.world(link.parent) @ absent
            carrier: Object = self._blocks.get(upper.object)
            return carrier.matrix_world.inverted_safe() @ link.parent.matrix_world @ absent
        if not node.instance:
            return coordinates.parent_frame(each)
        collection = self._blocks.get(node.instance[-1]).instance_collection
        return coordinates.instance_shift(collection) @ coordinates.parent_frame(each)

    def world(self, own: Object) -> Matrix:
        """Return the matrix of one of the program's own objects in the scene's world."""
        world = own.matrix_world
        for each in reversed(self._blocks.all(self.map.instance)):
            shift = coordinates.instance_shift(each.instance_collection)
            world = each.matrix_world @ shift @ world
        return world

    def _space_out(
        self,
        index: int,
        parent: int | None,
        matrix: Matrix,
        first: int = 0,
        role: Role = Role.OFFSET,
    ) -> int | None:
        """Hang nodes that make up a matrix under a parent, and return the lowest.

        `first` numbers them, and so tells them from others that are there for the same node.
        """
        transforms = coordinates.as_transforms(matrix, self.map.unit)
        if role is Role.TO_WORLD and not transforms:
            transforms = [coordinates.as_transform(matrix, 1.0)]
        for position, transform in enumerate(transforms, first):
            if self._spare:
                spacer = self._spare.pop()
                self.map.nodes[spacer] = MappedNode(role)
            else:
                spacer = self.add((index, role, position), MappedNode(role))
            self._document.item(NODES, spacer)["name"] = f"{self.holder(index).name} Offset"
            self._document.set_transform(spacer, transform)
            self._document.set_parent(spacer, parent)
            parent = spacer
        return parent

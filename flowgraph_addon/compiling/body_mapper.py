"""Gives a program whose graph uses physics all the rigid bodies of its scene.

They become KHR_physics_rigid_bodies in its document, which Play reads and the export copies.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core import Diagnostic
from ...core.authoring.model import Instance
from ...core.authoring.scene_index import TargetError
from ...core.formats.gltf.document import Json, dig
from ...core.formats.gltf.physics.writing import SURFACES, geometries, remove_bodies, with_lengths
from ...core.formats.gltf.properties import PHYSICS
from ...core.scene.model import NODES
from ...core.scene.rigid_bodies import BodySpace
from ...core.values import Vector
from ..bodies import describing, shapes, world
from ..bodies.gravity import Gravity, gravity_of
from ..bodies.poses import authored_space, authored_world, is_stretched, offset_between
from ..nodes.typed_api import given
from ..scene_map import coordinates
from ..scene_map.blocks import BAKED, TEMPORARY, instanced_collection
from ..scene_map.dependencies import is_offset_fixed, skin_modifier
from ..scene_map.model import MappedNode, Place, Role
from ..storage import body_records
from ..storage.node_flags import Owner
from .body_document import BodyDocument
from .collision_meshes import collision_meshes, source_of
from .joint_poses import start_matrices
from .node_mapper import NodeMapper
from .pose_recorder import has_shear
from .program_sources import sources_in
from .scene_document import SceneDocument
from .scopes import Scopes
from .start_frame import start_frame

STRETCHED = "changes shape as it turns, since its parent or instance has an uneven scale"
SKINNED = "stays where it is, since a file moves it only with its armature. Parent it to that"
SKIN_FRAME = 2
"""Tells the frame of a skinned collider from those at the two ends of a joint."""


class BodyMapper:
    """Finds the bodies of a scene, and describes them in a program's document."""

    def __init__(
        self, nodes: NodeMapper, document: SceneDocument, scopes: Scopes, is_exported: bool
    ) -> None:
        self._nodes, self._document, self._scopes = nodes, document, scopes
        self._map, self._blocks = nodes.map, scopes.blocks
        self.warnings: list[Diagnostic] = []
        self._is_exact, self._is_exported = True, is_exported
        self._stretched: dict[int, Place] = {}
        self._starts: dict[Object, Matrix] = {}
        self._meshes: dict[Object, shapes.CollisionMesh] = {}
        self._linked_meshes: dict[Mesh, shapes.CollisionMesh] = {}
        self._fitted: dict[object, tuple[Json | shapes.CollisionMesh, bool]] = {}

    @cached_property
    def gravity(self) -> Gravity:
        imported = self._document.imported.scene.names[NODES] and self._document.root
        own = dig(imported, f"extensions/{PHYSICS}/extras/gravity")
        return gravity_of(self._scopes.scene, own)

    def body(self, place: Place) -> int:
        """Return the node of the moving body that an object is, or is part of."""
        holder = self._blocks.get(place.object)
        for each in (holder, *coordinates.ancestors(holder)):
            if "motion" in self._described.get(place._replace(object=each.session_uid), ()):
                return self._nodes.node(place._replace(object=each.session_uid))
        how = "Active or Animated" if holder.rigid_body else "Active, under Physics"
        if body_records.is_trigger(holder):
            raise TargetError(f"{holder.name} is a trigger, which only moves if it is Animated.")
        raise TargetError(f"{holder.name} cannot move. Give it a Rigid Body that is {how}.")

    def trigger(self, place: Place) -> int:
        """Return the node of an object that is a trigger."""
        if "trigger" not in self._described.get(place, ()):
            name = self._blocks.get(place.object).name
            raise TargetError(f"{name} is no trigger. Give it a Rigid Body, and tick Trigger.")
        return self._nodes.node(place)

    def nodes_within(self, top: int | None) -> list[int]:
        """Return the nodes at and below a node or, for None, those at and below all bodies."""
        found = dict.fromkeys(self._described if top is None else [self._map.nodes[top].place])
        pending = list(found)
        for place in pending:
            below = [each for each in self._nodes.children(place) if each not in found]
            found.update(dict.fromkeys(below))
            pending += below
        return list(dict.fromkeys(map(self._nodes.node, found)))

    def describe(self, is_exact: bool) -> list[int]:
        """Write the bodies into the document, and return the nodes of those that can move.

        Unless `is_exact`, a box around its mesh stands for each fitted shape, which is quick.
        """
        remove_bodies(self._document.changed())
        nodes = {place: self._nodes.node(place) for place in self._described}
        root = self._blocks.get(self._map.root)
        space = (self._nodes.world(root) if root else Matrix()) @ Matrix.Scale(self._map.unit, 4)
        self._map.world_scale = metre = round(abs(space.determinant()) ** (1 / 3), 6) or 1.0
        is_in_world = root is not None and self._may_leave_world(root)
        size = self._map.unit if is_in_world else metre
        written = BodyDocument(self._document, self.gravity.in_space(space))
        self._is_exact, self._meshes = is_exact, self._read_meshes(is_exact)
        self._starts = start_matrices(self._scopes.scene, self._jointed()) if is_exact else {}
        for place, index in nodes.items():
            holder = self._holder(place)
            record = body_records.read(holder)
            unit = record.unit if record else 1.0
            own = with_lengths(self._described[place], unit / size, unit / metre)
            if (motion := own.get("motion")) is not None:
                self._document.split_matrix(index)
                self._fit_motion(motion, unit / self._map.unit)
                if not motion.get("isKinematic") and is_stretched(place, self._blocks):
                    self._stretched[index] = place
            for key in own.keys() & SURFACES:
                if not self._fit_surface(own[key], place, unit / self._map.unit):
                    del own[key]
            if joint := own.pop("joint", None):
                is_own = not record or joint["joint"] != dig(record.file, "joint/joint")
                joint["joint"] = with_lengths(joint["joint"], (1.0 if is_own else unit) / size)
                if (frames := self._frames(joint.pop("ends"), place)) is not None:
                    written.add(frames[0], {"joint": joint | {"connectedNode": frames[1]}}, place)
            if "collider" in own and not record and (apart := self._beside_skin(place)) is not None:
                written.add(apart, {"collider": own.pop("collider")}, place)
            written.add(index, own, place, self._map.nodes[index].role is Role.IMPORTED)
            for text in describing.unsupported(holder):
                self._warn(place, text)
        if is_in_world:
            written.set_space(self._space(metre / size))
        written.finish()
        moving = [index for place, index in nodes.items() if "motion" in self._described[place]]
        for text in world.unsupported(self._scopes.scene) if moving else ():
            self.warnings.append(Diagnostic("physics-unsupported", "warning", text))
        return moving

    def with_names(self, fault: Diagnostic) -> Diagnostic:
        """Return a fault that names the object and the setting, if it is about physics."""
        owner, is_ours, path = fault.location.partition(f"/extensions/{PHYSICS}/")
        if not is_ours:
            return fault
        names = [next(each for each in reversed(path.split("/")) if not each.isdecimal())]
        if owner.startswith(NODES):
            names.insert(0, self._document.root["nodes"][int(owner.split("/")[2])].get("name"))
        return replace(fault, message=f"{', '.join(filter(None, names))}: {fault.message}")

    def keep_shapes(self) -> list[int]:
        """Take an uneven scale away above dynamic bodies, and return the nodes of those.

        They have to be posed anew, and behaviours that use their transforms compiled anew.
        """
        kept = {}
        for index, place in self._stretched.items():
            if self._can_unscale(index, place):
                kept[index] = authored_space(place, self._blocks)
            else:
                self._warn(place, STRETCHED)
        if kept:
            self._nodes.unscale(kept, kept)
        return list(kept)

    def _can_unscale(self, index: int, place: Place) -> bool:
        """Whether a body would stay as it is, and no imported graph counts on its space."""
        each = self._blocks.get(place.object)
        if self._map.root or not self._is_exported or self._map.nodes[index].role is not Role.OWN:
            return False
        is_constrained = any(own.enabled for own in each.constraints)
        if each in self._scopes.imported_blocks or (is_constrained and place.instance):
            return False
        is_inside = not each.parent or each.parent in self._scopes[place.instance].present
        is_square = not has_shear(authored_world(place, self._blocks))
        return is_offset_fixed(each) and is_inside and is_square and not place.bone

    def _may_leave_world(self, root: Object) -> bool:
        """Whether an asset's space may differ from the world in which a file has the bodies."""
        if not (self._is_exported and self._described):
            return False
        is_placed = self._map.instance or root.parent or root.matrix_world != Matrix()
        return bool(is_placed or root.animation_data or len(sources_in(self._scopes.scene)) > 1)

    def _space(self, scale: float) -> BodySpace:
        """Give the asset's root a node, and return that as the graph's space."""
        node = self._nodes.node(Place(self._map.instance, self._map.root))
        to_world = {i for i, each in enumerate(self._map.nodes) if each.role is Role.TO_WORLD}
        below = (i for i, parent in enumerate(self._document.parents) if parent in to_world)
        gravity = self.gravity.in_space(Matrix.Scale(self._map.unit, 4))
        return BodySpace(
            node, tuple(each for each in below if each not in to_world), scale, gravity
        )

    @cached_property
    def _described(self) -> dict[Place, Json]:
        known: dict[Owner, Json] = {}
        found = {}
        for place, holder in self._holders():
            if holder not in known:
                known[holder] = describing.describe(holder, start_frame(self._scopes.scene))
            if known[holder]:
                found[place] = known[holder]
        for place in [each for each, own in found.items() if "motion" in own and not each.bone]:
            if skin := skin_modifier(each := self._blocks.get(place.object)):
                # A file's skin goes where its bones are, so the armature has to be the body.
                motion = (own := dict(found[place])).pop("motion")
                found[place], rig = own, place._replace(object=skin.object.session_uid)
                if each.parent == skin.object:
                    found[rig] = {"motion": motion} | found.get(rig, {})
                elif not motion.get("isKinematic"):
                    self._warn(place, SKINNED)
        return found

    def _jointed(self) -> set[Object]:
        """Return the constraints, the objects that they join, and the instancers of those."""
        found: set[Object | None] = set()
        for place in (each for each, own in self._described.items() if "joint" in own):
            if constraint := (each := self._blocks.get(place.object)).rigid_body_constraint:
                found.update([each, constraint.object1, constraint.object2])
                found.update(self._blocks.all(place.instance))
        return {each for each in found if each}

    def _holders(self) -> Iterator[tuple[Place, Owner]]:
        """Yield each object and bone that may have physics, in the scene and in every instance."""
        pending = [Instance()]
        for instance in pending:
            for each in self._scopes[instance].objects:
                if each.get(TEMPORARY) or each.get(BAKED):
                    continue
                for holder in (each, *(each.pose.bones if each.pose else ())):
                    if describing.has_physics(holder):
                        bone = "" if holder is each else holder.name
                        yield Place(instance, each.session_uid, bone), holder
                if instanced_collection(each) and each.session_uid not in instance:
                    pending.append((*instance, each.session_uid))

    def _holder(self, place: Place) -> Owner:
        each = self._blocks.get(place.object)
        found: Owner = each.pose.bones[place.bone] if place.bone else each
        return found

    def _read_meshes(self, is_exact: bool) -> dict[Object, shapes.CollisionMesh]:
        sources = {
            self._blocks.get(place.object): source_of(geometry) if is_exact else "BASE"
            for place, own in self._described.items()
            for geometry in geometries(own)
            if "fit" in geometry
        }
        return collision_meshes(self._scopes.scene, sources)

    def _fit_motion(self, motion: Json, factor: float) -> None:
        if self.gravity.strength != 1:
            motion["gravityFactor"] = motion.get("gravityFactor", 1.0) * self.gravity.strength
        if "centerOfMass" in motion:
            motion["centerOfMass"] = [each * factor for each in motion["centerOfMass"]]

    def _fit_surface(self, surface: Json, place: Place, factor: float) -> bool:
        """Give a collider or trigger its shape or its parts. Returns False if it has none."""
        links, geometry = body_records.links_of(self._holder(place)), surface.get("geometry")
        if geometry is None or "nodes" in surface:
            listed = (self._linked(links[each], place) for each in surface.get("nodes", ()))
            parts = listed if "nodes" in surface else self._nodes.children(place)
            triggers = (
                each for each in parts if each and "trigger" in self._described.get(each, ())
            )
            surface["nodes"] = list(map(self._nodes.node, triggers))
        if geometry is None:
            return bool(surface["nodes"])
        if "shape" in geometry:
            geometry["shape"] = shapes.scaled(geometry["shape"], factor)
            return True
        if "fit" in geometry:
            mesh, kind = self._meshes.get(self._blocks.get(place.object)), geometry["fit"]
        else:
            data, kind = links[geometry["mesh"]][0], "CONVEX_HULL"
            kind = kind if geometry.get("convexHull") else "MESH"
            mesh = self._linked_mesh(data) if isinstance(data, Mesh) else None
        if mesh is None or not (len(mesh.points) and np.isfinite(mesh.points).all()):
            self._warn(place, "has no usable vertices, so nothing collides with it")
            return False
        kind = kind if self._is_exact else "BOX"
        scale = (
            self._scale_of(place) if shapes.is_flat(mesh) or kind == "CAPSULE" else shapes.UNSCALED
        )
        is_static = shapes.is_flat(mesh) and "motion" not in self._described[place]
        if (key := (id(mesh), kind, scale, is_static)) not in self._fitted:
            scaled = mesh._replace(points=mesh.points / self._map.unit)
            self._fitted[key] = shapes.fitted(kind, scaled, scale, is_static)
        shape, is_convex = self._fitted[key]
        is_implicit = isinstance(shape, dict)
        surface["geometry"] = (
            {"shape": shape} if is_implicit else {"mesh": shape, "convexHull": is_convex}
        )
        return True

    def _scale_of(self, place: Place) -> Vector:
        """Return a node's scale in the world, as far as that is a usual one."""
        x, y, z = authored_world(place, self._blocks).to_scale()[:]
        return tuple(min(max(round(abs(e) * self._map.unit, 3), 0.01), 1e4) for e in (x, z, y))

    def _linked_mesh(self, data: Mesh) -> shapes.CollisionMesh:
        if data not in self._linked_meshes:
            self._linked_meshes[data] = shapes.read_mesh(data)
        return self._linked_meshes[data]

    def _linked(self, link: tuple[Object | None, str], user: Place) -> Place | None:
        """Return where an object or bone that a body names is, if it is still there."""
        each, bone = link
        instance = self._scopes.nearest(each, user.instance) if each else None
        if (
            each is None
            or instance is None
            or (bone and bone not in getattr(each.pose, "bones", ()))
        ):
            return None
        return Place(instance, each.session_uid, bone)

    def _frames(self, ends: Json, place: Place) -> list[int] | None:
        """Return the two nodes that a joint ties together, or None if one is gone."""
        holder = self._holder(place)
        if "connectedNode" in ends:
            links = body_records.links_of(holder)
            bodies = [place, self._linked(links[ends["connectedNode"]], place)]
        else:
            constraint = given(self._blocks.get(place.object).rigid_body_constraint)
            joined = (e for e in (constraint.object1, constraint.object2) if e and e.rigid_body)
            bodies = [self._linked((each, ""), place) for each in joined]
        if len(found := [each for each in bodies if each]) < 2:
            self._warn(place, "does not have two rigid bodies to join, and is left out")
            return None
        if "connectedNode" in ends:
            return [self._nodes.node(place), self._connected_frame(ends, *found)]
        move, turn, _ = authored_world(place, self._blocks, self._starts).decompose()
        frame = Matrix.LocRotScale(move[:], turn, None)
        placed = map(self._placing, found)
        return [self._add_frame(frame, each, (place, end)) for end, each in enumerate(placed)]

    def _connected_frame(self, ends: Json, joint: Place, connected: Place) -> int:
        """Return an imported joint's second node. If the two were moved apart, that is new."""
        now, then = offset_between(self._holder(joint), self._holder(connected)), ends.get("offset")
        if now is None or then is None or np.allclose(np.array(now), then, rtol=1e-3, atol=1e-3):
            return self._nodes.node(connected)
        frame = authored_world(joint, self._blocks) @ Matrix(then)
        return self._add_frame(frame, connected, (joint, 1))

    def _placing(self, place: Place) -> Place:
        """Return the armature of a skinned mesh, whose own transform a file drops, or the place."""
        skin = None if place.bone else skin_modifier(self._blocks.get(place.object))
        return (self._linked((skin.object, ""), place) if skin else None) or place

    def _beside_skin(self, place: Place) -> int | None:
        """Return a node where a skinned mesh is, if that is not where its armature is."""
        if (rig := self._placing(place)) == place:
            return None
        own, above = (authored_world(each, self._blocks, self._starts) for each in (place, rig))
        return None if own == above else self._add_frame(own, rig, (place, SKIN_FRAME))

    def _add_frame(self, frame: Matrix, body: Place, joint: tuple[Place, int]) -> int:
        """Hang a node under a body's, which lies in a frame of Blender's world."""
        local = authored_world(body, self._blocks, self._starts).inverted_safe() @ frame
        parent, unit = self._nodes.node(body), self._map.unit
        transforms = coordinates.as_transforms(local, unit) or [
            coordinates.as_transform(local, unit)
        ]
        for position, transform in enumerate(transforms):
            index = self._nodes.add((joint, position), MappedNode(Role.OFFSET))
            self._document.item(NODES, index)["name"] = f"{self._holder(joint[0]).name} Frame"
            self._document.set_transform(index, transform)
            self._document.set_parent(index, parent)
            parent = index
        return parent

    def _warn(self, place: Place, text: str) -> None:
        message, at = f"{self._holder(place).name} {text}.", f"{NODES}/{self._nodes.node(place)}"
        self.warnings.append(Diagnostic("physics-unsupported", "warning", message, at))

"""Fills in Blender's Rigid Body settings from a file, and keeps what those cannot hold."""

from copy import deepcopy
from typing import Any
from uuid import uuid4

import bpy
from bpy.types import Collection, Mesh, Object, RigidBodyWorld, Scene

from ...core import Diagnostic
from ...core.formats.gltf.document import Document, Json, dig
from ...core.formats.gltf.object_model import build_scene
from ...core.formats.gltf.physics.reading import add_bodies
from ...core.formats.gltf.physics.writing import SURFACES, list_users, physics_of
from ...core.formats.gltf.read_only_properties import DocumentStructure, value_at
from ...core.physics.bodies import Filter
from ...core.physics.shapes import Hull, TriangleMesh
from ...core.scene.rigid_bodies import SceneCollider
from ..bodies import describing, filling, shapes
from ..bodies.constraints import fill_constraint
from ..bodies.poses import offset_between
from ..nodes.typed_api import given
from ..storage import body_records
from ..storage.body_records import BodyRecord
from ..storage.node_flags import Owner
from .flag_import import bones_of
from .stock import StockImporter, VirtualNode

operators: Any = bpy.ops


class BodyImport:
    """The import of one file's physics. What the reader finds faulty is left out."""

    def __init__(self, gltf: StockImporter, document: Document) -> None:
        """Raises FlowgraphError if the file's scene cannot be read."""
        self._gltf, structure = gltf, DocumentStructure(document.json)
        model, self._token = build_scene(structure, has_flags=False), uuid4().hex[:8]
        self.faults: list[Diagnostic] = add_bodies(model, document, structure)
        self._root, self._layout = document.json, model.bodies
        self._colliders: dict[tuple[int, str], SceneCollider] = {
            (each.node, SURFACES[each.is_trigger]): each
            for body in (model.bodies.bodies.values() if model.bodies else ())
            for each in body.colliders
        }
        nodes = enumerate(structure.nodes)
        self._described = {i: own for i, node in nodes if (own := self._sound_parts(i, node))}
        self._meshes: dict[Hull | TriangleMesh, Mesh] = {}

    def give_mesh(self, index: int, vnode: VirtualNode) -> None:
        """Replace a body's empty by a mesh of loose points, since only a mesh can be a body."""
        old, own = vnode.blender_object, self._described.get(index, {})
        if old.type != "EMPTY" or not own.keys() - {"joint"}:
            return
        name, old.name = old.name, ""
        new = vnode.blender_object = bpy.data.objects.new(name, self._outline(index, name))
        for key in ("parent", "parent_type", "parent_bone", "rotation_mode", "location", "scale"):
            setattr(new, key, getattr(old, key))
        for key in ("rotation_quaternion", "gltf2_animation_rest"):
            if hasattr(old, key):
                setattr(new, key, getattr(old, key))
        for key, value in old.items():
            new[key] = value
        for collection in old.users_collection:
            collection.objects.link(new)
        bpy.data.objects.remove(old)

    def finish(self, scene: Scene) -> None:
        """Give the objects their settings and their records."""
        if not self._layout:
            return
        world, holders = _world_of(scene), {i: self._holder(i) for i in self._described}
        bodies = given(world.collection)
        if dig(physics_of(self._root), "extras/gravity") is not None and not bodies.objects:
            scene.gravity, scene.use_gravity = shapes.TO_Y_UP @ self._layout.gravity, True
        has_filters = any(each.filter != Filter() for each in self._colliders.values())
        for index, holder in holders.items():
            own = self._described[index]
            if isinstance(holder, Object) and holder.type == "MESH" and own.keys() - {"joint"}:
                _add_to(bodies, holder)
                filling.fill_body(holder, own, self._surface_of(index), has_filters)
            self._link(index, holder)
        for index, holder in holders.items():
            if "joint" in self._described[index] and isinstance(holder, Object):
                self._add_constraint(index, holder, world)
        for index, holder in holders.items():
            body_records.write(holder, BodyRecord({}, {}, self._unit))  # Its links count from now.
            settings = describing.describe_settings(holder, scene.frame_start)
            body_records.write(holder, BodyRecord(self._described[index], settings, self._unit))

    @property
    def _unit(self) -> float:
        return self._gltf.loc_gltf_to_blender((1, 0, 0)).x

    def _sound_parts(self, index: int, node: Json) -> Json:
        """Return those parts of a node's physics that are simulated, with what they share."""
        layout, own = self._layout, deepcopy(physics_of(node))
        if not (layout and own):
            return {}
        is_sound = {
            "motion": layout.owners.get(index) == index,
            "collider": (index, "collider") in self._colliders,
            "trigger": index in layout.triggers,
            "joint": index in layout.joints,
        }
        own = {key: part for key, part in own.items() if is_sound.get(key)}
        for key in own.keys() & SURFACES:
            read = self._colliders.get((index, key))
            if not (read and read.material):
                own[key].pop("physicsMaterial", None)
            if not read or read.filter == Filter():
                own[key].pop("collisionFilter", None)
        for owner, key, items in list(list_users(own)):
            item = value_at(self._root, f"{items}/{int(owner[key])}")
            owner[key] = deepcopy(item) | {describing.ORIGIN: [self._token, int(owner[key])]}
        return own

    def _holder(self, index: int) -> Owner:
        return (
            next(iter(bones_of(self._gltf, index)), None) or self._gltf.vnodes[index].blender_object
        )

    def _surface_of(self, index: int) -> Json:
        """Return a node's collider or trigger or, for a compound, the first collider below it."""
        body = given(self._layout).bodies.get(index)
        parts = (self._described[each.node] for each in (body.colliders if body else ()))
        every = (
            own[key] for own in (self._described[index], *parts) for key in SURFACES if key in own
        )
        return next(every, {})

    def _outline(self, index: int, name: str) -> Mesh:
        """Return a mesh without faces, around which Blender's shape is about the file's."""
        key = next((each for each in SURFACES if (index, each) in self._colliders), None)
        if key is None:
            return bpy.data.meshes.new(name)
        if isinstance(read := self._colliders[index, key].shape, Hull | TriangleMesh):
            return shapes.new_mesh(name, read.points * self._unit)
        points = shapes.outline(self._described[index][key]["geometry"]["shape"])
        return shapes.new_mesh(name, points * self._unit)

    def _link(self, index: int, holder: Owner) -> None:
        """Replace the nodes and meshes that a description names by links."""
        own = self._described[index]
        for key in own.keys() & SURFACES:
            surface, read = own[key], self._colliders.get((index, key))
            if "nodes" in surface:
                parts = [self._holder(int(each)) for each in surface["nodes"]]
                surface["nodes"] = [body_records.add_link(holder, each) for each in parts]
            if read and isinstance(read.shape, Hull | TriangleMesh):
                surface["geometry"] = self._mesh_geometry(read.shape, holder)
        if joint := own.get("joint"):
            other = self._holder(int(joint.pop("connectedNode")))
            joint["ends"] = {"connectedNode": body_records.add_link(holder, other)}
            if (offset := offset_between(holder, other)) is not None:
                joint["ends"]["offset"] = [row[:] for row in offset[:]]

    def _mesh_geometry(self, read: Hull | TriangleMesh, holder: Owner) -> Json:
        """Return a geometry that follows the object's own mesh if it is that, or else a copy."""
        is_hull, points = isinstance(read, Hull), read.points * self._unit
        triangles = None if isinstance(read, Hull) else read.triangles
        data = getattr(holder, "data", None)
        if isinstance(data, Mesh) and shapes.is_same_shape(
            shapes.read_mesh(data), points, triangles
        ):
            return {"fit": "CONVEX_HULL" if is_hull else "MESH", "source": "BASE"}
        if read not in self._meshes:
            self._meshes[read] = shapes.new_mesh(f"{holder.name} Collider", points, triangles)
        return {"mesh": body_records.add_link(holder, self._meshes[read]), "convexHull": is_hull}

    def _add_constraint(self, index: int, holder: Object, world: RigidBodyWorld) -> None:
        if world.constraints is None:
            world.constraints = bpy.data.collections.new("RigidBodyConstraints")
        _add_to(world.constraints, holder)
        if (constraint := holder.rigid_body_constraint) is None:
            return
        joint, bodies = self._described[index]["joint"], given(self._layout).joints[index].bodies
        ends = [None if each is None else self._holder(each) for each in bodies]
        constraint.object1, constraint.object2 = (
            e if isinstance(e, Object) else None for e in ends
        )
        for each in filter(None, (constraint.object1, constraint.object2)):
            body_records.add_link(holder, each)
        constraint.disable_collisions = not joint.get("enableCollision")
        fill_constraint(constraint, joint["joint"], self._unit)


def _world_of(scene: Scene) -> RigidBodyWorld:
    """Return a scene's Rigid Body World, which is added if there is none."""
    if scene.rigidbody_world is None:
        with bpy.context.temp_override(scene=scene):
            operators.rigidbody.world_add()
    world = given(scene.rigidbody_world)
    if world.collection is None:
        world.collection = bpy.data.collections.new("RigidBodyWorld")
    return world


def _add_to(collection: Collection, each: Object) -> None:
    """Blender gives an object its settings when it joins one of the world's collections."""
    if each.name not in collection.objects:
        collection.objects.link(each)

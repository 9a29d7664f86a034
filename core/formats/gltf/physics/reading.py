"""Reads the motions, colliders, triggers and joints of the nodes in the default scene."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

from .... import limits
from ....diagnostics import Diagnostic, FlowgraphError, error
from ....physics.bodies import Filter
from ....physics.shapes import Shape, triangle_count
from ....scene.model import SceneModel
from ....scene.rigid_bodies import (
    BodySpace,
    ImplicitShape,
    SceneBodies,
    SceneBody,
    SceneCollider,
    SceneJoint,
)
from ....values import BOOL, FLOAT, FLOAT3
from ..document import Document, Json, dig, index_into, malformed
from ..properties import PHYSICS
from ..read_only_properties import DocumentStructure
from .members import SharedMembers, add_slots, checked_value, member, part
from .meshes import ColliderMeshes
from .tables import GRAVITY, JOINT, MOTION, SIMULATES, SPACE

EXTRAS = f"/extensions/{PHYSICS}/extras"


def add_bodies(
    scene: SceneModel, document: Document, structure: DocumentStructure
) -> list[Diagnostic]:
    """Give a scene its bodies, and return what was wrong. A faulty part is left out."""
    found: list[Diagnostic] = []
    try:
        scene.bodies = _BodyReader(scene, document, structure, found).read()
    except FlowgraphError as fault:
        found += fault.diagnostics
    return found


class _BodyReader:
    def __init__(
        self,
        scene: SceneModel,
        document: Document,
        structure: DocumentStructure,
        found: list[Diagnostic],
    ) -> None:
        self._scene, self._structure, self._found = scene, structure, found
        self._shared = SharedMembers(scene, structure.root, found)
        self._meshes = ColliderMeshes(scene, document, structure, found)
        self._bodies: dict[int, SceneBody] = {}
        self._colliders: dict[int, list[SceneCollider]] = {}
        self._owners: dict[int, int] = {}
        self._joints: dict[int, SceneJoint] = {}
        self._triggers: dict[int, tuple[tuple[int, int], ...]] = {}

    def read(self) -> SceneBodies | None:
        scene, sources, depths = self._scene, dict[int, Json](), dict[int | None, int]({None: 0})
        for node in scene.subtree(*self._structure.roots()):
            parent = scene.nodes[node].parent
            depths[node] = depths[parent] + 1
            if parent is not None and parent in self._owners:
                self._owners[node] = self._owners[parent]
            with self._reporting():
                extensions = self._structure.nodes[node].get("extensions")
                if isinstance(extensions, dict) and (
                    own := part(extensions, PHYSICS, f"/nodes/{node}/extensions")
                ):
                    sources[node] = own
                    self._motion(node, own)
        if max(depths.values()) > limits.BODY_NESTING and sources:
            message = f"The nodes are nested more than {limits.BODY_NESTING} deep."
            raise error("size-limit", message, "/nodes")
        for node, own in sorted(sources.items()):
            for key in ("collider", "trigger"):
                with self._reporting():
                    self._collider(node, own, key)
        for node, own in reversed(sources.items()):
            with self._reporting():
                self._compound_trigger(node, own)
        for node, own in sorted(sources.items()):
            with self._reporting():
                self._joint(node, own)
        self._check_limits()
        return self._layout() if self._bodies else None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except FlowgraphError as fault:
            if fault.diagnostics[0].code in ("size-limit", "physics-unavailable"):
                raise
            self._found += fault.diagnostics

    def _motion(self, node: int, own: Json) -> None:
        if (motion := part(own, "motion", _location(node))) is None:
            return
        at, extras = f"{_location(node)}/motion", _extras(motion)
        if motion.get("inertiaOrientation") == [0, 0, 0, 0]:
            raise malformed(f"{at}/inertiaOrientation", "a rotation", motion["inertiaOrientation"])
        damping = [
            checked_value(extras, key, FLOAT, None, f"{at}/extras")
            for key in ("linearDamping", "angularDamping")
        ]
        self._bodies[node] = SceneBody(
            add_slots(self._scene, motion, at, MOTION).start, (), *damping
        )
        self._owners[node] = node

    def _collider(self, node: int, own: Json, key: str) -> None:
        given, at, shared = (
            part(own, key, _location(node)),
            f"{_location(node)}/{key}",
            self._shared,
        )
        if given is None or (key == "trigger" and "nodes" in given and "geometry" not in given):
            return
        geometry = part(given, "geometry", at)
        if geometry is None:
            raise error("bad-gltf", f'The {key} has no "geometry".', at)
        material = member(shared.materials, given, "physicsMaterial", at)
        filter_ = member(shared.filters, given, "collisionFilter", at) or Filter()
        shape: ImplicitShape | Shape | None
        if "shape" in geometry:
            shape = shared.shapes[
                index_into(len(shared.shapes), geometry["shape"], f"{at}/geometry/shape")
            ]
        else:
            shape = self._meshes.shape(geometry, node, f"{at}/geometry")
        if shape is not None:
            body = self._owners.get(node, node)
            self._bodies.setdefault(body, SceneBody(None, ()))
            colliders = self._colliders.setdefault(body, [])
            if key == "trigger":
                self._triggers[node] = ((body, len(colliders)),)
            colliders.append(SceneCollider(node, shape, material, filter_, key == "trigger"))

    def _compound_trigger(self, node: int, own: Json) -> None:
        listed, at = dig(own, "trigger/nodes"), f"{_location(node)}/trigger/nodes"
        if listed is None:
            return
        if not isinstance(listed, list):
            raise malformed(at, "an array", listed)
        parts = dict.fromkeys(self._triggers.get(node, ()))
        for index in dict.fromkeys(index_into(len(self._scene.nodes), x, at) for x in listed):
            if index not in self._triggers or node not in self._scene.ancestry(index):
                raise error("bad-gltf", f"Node {index} is not a trigger below this node.", at)
            parts.update(dict.fromkeys(self._triggers[index]))
        self._triggers[node] = tuple(parts)

    def _joint(self, node: int, own: Json) -> None:
        if (given := part(own, "joint", _location(node))) is None:
            return
        scene, joints, at = self._scene, self._shared.joints, f"{_location(node)}/joint"
        other = index_into(len(scene.nodes), given.get("connectedNode"), f"{at}/connectedNode")
        parts = joints[index_into(len(joints), given.get("joint"), f"{at}/joint")]
        collision = add_slots(scene, given, at, JOINT).start
        if parts is not None:
            bodies = self._body_at(node), self._body_at(other)
            self._joints[node] = SceneJoint((node, other), bodies, *parts, collision)

    def _body_at(self, node: int) -> int | None:
        """Return the body that a node moves with, or else the nearest static one above it."""
        above = (each for each in self._scene.ancestry(node) if each in self._bodies)
        return self._owners[node] if node in self._owners else next(above, None)

    def _check_limits(self) -> None:
        shapes = [each.shape for own in self._colliders.values() for each in own]
        triangles = sum(triangle_count(s) for s in shapes if not isinstance(s, ImplicitShape))
        for count, limit, what in (
            (len(self._bodies), limits.BODIES, "bodies"),
            (len(shapes), limits.COLLIDERS, "colliders"),
            (len(self._joints), limits.JOINTS, "joints"),
            (triangles, limits.COLLIDER_TRIANGLES, "triangles in colliders"),
        ):
            if count > limit:
                raise error("size-limit", f"There are more than {limit:,} {what}.", "/nodes")

    def _layout(self) -> SceneBodies:
        scene, nodes = self._scene, set[int]()
        used = [*self._bodies, *(each.node for own in self._colliders.values() for each in own)]
        used += [node for each in self._joints.values() for node in each.nodes]
        extras = _extras(dig(self._structure.root, f"extensions/{PHYSICS}"))
        space = self._space(extras)
        for node in (*used, space.node) if space else used:
            nodes.update(list(takewhile(lambda each: each not in nodes, scene.ancestry(node))))
        gravity = checked_value(extras, "gravity", FLOAT3, GRAVITY, EXTRAS)
        bodies = {
            key: body._replace(colliders=tuple(self._colliders.get(key, ())))
            for key, body in sorted(self._bodies.items())
        }
        filters = tuple(each or Filter() for each in self._shared.filters)
        switch = len(scene.initial) if SIMULATES in extras else None
        if SIMULATES in extras:
            scene.add(f"{EXTRAS}/{SIMULATES}", BOOL, True)
        parts = self._joints, self._triggers, self._owners, filters, gravity, frozenset(nodes)
        return SceneBodies(bodies, *parts, switch=switch, space=space)

    def _space(self, extras: Json) -> BodySpace | None:
        if (given := part(extras, SPACE, EXTRAS)) is None:
            return None
        at, count, listed = f"{EXTRAS}/{SPACE}", len(self._scene.nodes), given.get("outside")
        if not isinstance(listed, list):
            raise malformed(f"{at}/outside", "an array", listed)
        node = index_into(count, given.get("node"), f"{at}/node")
        outside = tuple(index_into(count, each, f"{at}/outside") for each in listed)
        if set(outside).isdisjoint(self._scene.ancestry(node)):
            raise error("bad-gltf", f"Node {node} would lie in its own space.", at)
        scale = checked_value(given, "scale", FLOAT, 1.0, at) or 1.0
        return BodySpace(node, outside, scale, checked_value(given, "gravity", FLOAT3, GRAVITY, at))


def _location(node: int) -> str:
    return f"/nodes/{node}/extensions/{PHYSICS}"


def _extras(owner: object) -> Json:
    extras = dig(owner, "extras")
    return extras if isinstance(extras, dict) else {}

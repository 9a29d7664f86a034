"""The read-only pointers: the asset's structure, matrices, capabilities and limits."""

import re
from typing import Any

from ... import limits
from ...diagnostics import error
from ...scene.model import DELAYS, EVENTS, SceneModel
from ...scene.properties import DerivedProperty, MatrixSource
from ...values import BOOL, FLOAT4X4, INT, NULL, REF, Value, as_int
from .document import EXTENSION, Json, dig, index_into, malformed, objects
from .properties import LIGHTS_PATH, PHYSICS, SHAPES, SUPPORTED_EXTENSIONS

ROOT = f"/extensions/{EXTENSION}"
INDEX = re.compile(r"(?<=/)(?:0|[1-9][0-9]{0,9})(?=/|\Z)")
ENABLED = re.compile(f"{ROOT}/asset/extensions/([^/]+)/enabled")
UNLIMITED = 2**31 - 1
CONSTANTS = {
    f"{ROOT}/asset/majorVersion": 2,
    f"{ROOT}/asset/minorVersion": 0,
    f"{ROOT}/limits/maxActiveDelays": limits.PENDING_DELAYS,
    # There is at most one of these for each animation, property or variable.
    f"{ROOT}/limits/maxActiveAnimations": UNLIMITED,
    f"{ROOT}/limits/maxActivePropertyInterpolations": UNLIMITED,
    f"{ROOT}/limits/maxActiveVariableInterpolations": UNLIMITED,
}
COUNTED = {
    *("/animations", "/cameras", "/materials", "/meshes", "/nodes", "/scenes", "/skins"),
    *("/meshes/~/primitives", "/nodes/~/children", "/scenes/~/nodes", "/skins/~/joints"),
    f"/{LIGHTS_PATH}",
    "/extensions/EXT_lights_ies/lights",
    "/extensions/EXT_lights_image_based/lights",
    *(
        f"/extensions/{PHYSICS}/{key}"
        for key in ("physicsMaterials", "physicsJoints", "collisionFilters")
    ),
    f"/extensions/{SHAPES}/shapes",
}
LINKS = {
    "/meshes/~/primitives/~/material": "/materials",
    "/nodes/~/camera": "/cameras",
    "/nodes/~/children/~": "/nodes",
    "/nodes/~/extensions/KHR_lights_punctual/light": f"/{LIGHTS_PATH}",
    "/nodes/~/mesh": "/meshes",
    "/nodes/~/parent": "/nodes",
    "/nodes/~/skin": "/skins",
    "/scenes/~/nodes/~": "/nodes",
    "/skins/~/joints/~": "/nodes",
    "/skins/~/skeleton": "/nodes",
}
"""The collection that each link points into, by its pointer with `~` for each index."""


class DocumentStructure:
    """A document's hierarchy, and the read-only properties that follow from its JSON."""

    def __init__(self, root: Json) -> None:
        self.root = root
        self.nodes, self.meshes = objects(root, "nodes"), objects(root, "meshes")
        self.parents = _parents(self.nodes)

    def uses(self, extension: str) -> bool:
        """Whether the document lists an extension in `extensionsUsed`."""
        used = self.root.get("extensionsUsed")
        return isinstance(used, list) and extension in used

    def has_physics(self) -> bool:
        """Whether the document or one of its nodes has KHR_physics_rigid_bodies."""
        holders = (each for each in (self.root, *self.nodes) if "extensions" in each)
        return any(dig(each, f"extensions/{PHYSICS}") is not None for each in holders)

    def roots(self) -> list[int]:
        """Return the root nodes of the default scene or, where there is no scene, all roots."""
        every = [index for index, parent in enumerate(self.parents) if parent is None]
        if not self.root.get("scenes"):
            return every
        listed = value_at(self.root, f"/scenes/{as_int(self.root.get('scene', 0))}/nodes")
        wanted = set(map(as_int, listed)) if isinstance(listed, list) else set()
        return [index for index in every if index in wanted]

    def mesh_of(self, node: int) -> int | None:
        mesh = self.nodes[node].get("mesh")
        return None if mesh is None else index_into(len(self.meshes), mesh, f"/nodes/{node}/mesh")

    def morph_count(self, mesh: int) -> int:
        primitives = objects(self.meshes[mesh], "primitives", f"/meshes/{mesh}")
        location = f"/meshes/{mesh}/primitives/0"
        return len(objects(primitives[0], "targets", location)) if primitives else 0

    def reference(self, pointer: str) -> str:
        """Return the reference that a literal pointer stands for, or the null reference."""
        found = self._fixed(pointer, REF)
        return str(found[1]) if found and found[0] == REF else NULL

    def derive(self, scene: SceneModel, pointer: str, wanted: str | None) -> DerivedProperty | None:
        """Return the read-only property at a pointer, or None. This is `SceneModel.derive`."""
        collection, _, key = pointer.rpartition("/")
        if collection == DELAYS:
            return DerivedProperty(
                REF, lambda now: pointer if pointer in now.delays else None, may_vanish=True
            )
        if collection == EVENTS:
            # Only an event can give a graph such a reference; an index makes none.
            return DerivedProperty(REF, lambda _: pointer, True) if key.startswith("#") else None
        if key in ("matrix", "globalMatrix") and (node := self._node(collection)) is not None:
            source = MatrixSource(node, key == "globalMatrix")
            compute = scene.matrices.world if source.is_world else scene.matrices.local
            return DerivedProperty(FLOAT4X4, lambda s: compute(node, s.slots), matrix=source)
        found = self._fixed(pointer, wanted)
        return DerivedProperty(found[0], lambda _: found[1], True) if found else None

    def _fixed(self, pointer: str, wanted: str | None) -> tuple[str, Value] | None:
        """Return the type and value of a property that never changes, or None."""
        shape, owner = INDEX.sub("~", pointer), pointer.rpartition("/")[0]
        if pointer in CONSTANTS:
            return INT, CONSTANTS[pointer]
        if match := ENABLED.fullmatch(pointer):
            return (
                (BOOL, True) if self.uses(match[1]) and match[1] in SUPPORTED_EXTENSIONS else None
            )
        if shape.endswith(".length"):
            length = self._length(pointer.removesuffix(".length"), shape.removesuffix(".length"))
            return None if length is None else (INT, length)
        if shape == "/materials/~/doubleSided":
            material = value_at(self.root, owner)
            return None if material is None else (BOOL, dig(material, "doubleSided") is True)
        if shape in LINKS or shape == "/scene":
            node = self._node(owner) if shape == "/nodes/~/parent" else None
            index = as_int(value_at(self.root, pointer)) if node is None else self.parents[node]
            if index is None:
                return None
            # ObjectModel.adoc types these as indices, and newer assets read references.
            is_index = wanted == INT or shape == "/scene"
            return (INT, index) if is_index else (REF, f"{LINKS[shape]}/{index}")
        is_element = shape.endswith("/~") and isinstance(value_at(self.root, pointer), dict)
        return (REF, pointer) if is_element else None

    def _length(self, pointer: str, shape: str) -> int | None:
        owner = pointer.rpartition("/")[0]
        if "~" in shape and value_at(self.root, owner) is None:
            return None
        if shape in ("/nodes/~/weights", "/meshes/~/weights"):
            index = int(pointer.split("/")[2])
            mesh = self.mesh_of(index) if shape.startswith("/nodes") else index
            return None if mesh is None else self.morph_count(mesh)
        items = value_at(self.root, pointer)
        return None if shape not in COUNTED else len(items) if isinstance(items, list) else 0

    def _node(self, pointer: str) -> int | None:
        collection, _, key = pointer.rpartition("/")
        return (
            int(key)
            if collection == "/nodes" and value_at(self.root, pointer) is not None
            else None
        )


def value_at(value: Any, pointer: str) -> Any:
    """Return the JSON at a pointer, or None."""
    for key in pointer.split("/")[1:]:
        if isinstance(value, list):
            value = value[int(key)] if INDEX.match(f"/{key}", 1) and int(key) < len(value) else None
        else:
            value = dig(value, key)
    return value


def _parents(nodes: list[Json]) -> list[int | None]:
    parents: list[int | None] = [None] * len(nodes)
    children: list[list[int]] = [[] for _ in nodes]
    for parent, node in enumerate(nodes):
        listed = node.get("children", [])
        if not isinstance(listed, list):
            raise malformed(f"/nodes/{parent}/children", "an array", listed)
        for position, item in enumerate(listed):
            location = f"/nodes/{parent}/children/{position}"
            index = index_into(len(nodes), item, location)
            if parents[index] is not None:
                raise error("bad-gltf", f"Node {index} has two parents.", location)
            parents[index] = parent
            children[parent].append(index)
    reached = [index for index, parent in enumerate(parents) if parent is None]
    for index in reached:
        reached.extend(children[index])
    if len(reached) < len(nodes):
        first = min(set(range(len(nodes))).difference(reached))
        raise error("bad-gltf", f"The parents of node {first} form a loop.", f"/nodes/{first}")
    return parents

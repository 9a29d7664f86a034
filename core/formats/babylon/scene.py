"""The glTF scene as a Babylon graph sees it: by Babylon's names, ids and coordinates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial

from ...scene.model import ANIMATIONS, NODES, SceneModel
from ...values import Value, Vector, as_int
from ..gltf.bounds import bounds_of
from ..gltf.document import Json, dig, objects
from ..gltf.references import CAMERAS, LIGHTS, MATERIALS
from .values import Ref

ID = "flowgraphId"
"""The key under which a stand-in keeps its Babylon id."""
COORDINATES = "flowgraphFrame"
"""The extension's key for how the graph's coordinates relate to the scene's."""
OWN, MIRRORED, LOADED = "own", "mirrored", "loaded"
"""The graph's coordinates are the scene's own, their mirror image, or those of Babylon's loader."""
PRIMITIVE = re.compile(r"(.*)_primitive\d+")
LINKS = {"Light": "extensions/KHR_lights_punctual/light", "Camera": "camera", "Mesh": "mesh"}
"""The path in a glTF node to the index of its light, camera or mesh."""


def collection_of(class_name: object) -> str:
    """Return the glTF collection that holds the objects of a Babylon class."""
    name = str(class_name)
    return ANIMATIONS if name == "AnimationGroup" else MATERIALS if "Material" in name else NODES


class BabylonScene:
    """Finds the scene objects that a graph names, and converts coordinates."""

    def __init__(
        self, root: Json, model: SceneModel, coordinates: str, is_right_handed: bool
    ) -> None:
        self.root, self.model = root, model
        self.coordinates, self.is_right_handed = coordinates, is_right_handed
        flip = 1.0 if is_right_handed else -1.0
        self.local_signs: Vector = (1.0, 1.0, flip if coordinates == MIRRORED else 1.0)
        self.world_signs: Vector = (flip, 1.0, 1.0) if coordinates == LOADED else self.local_signs
        """The signs that turn the scene's coordinates into Babylon's, and back."""
        self.bounds = cache(partial(bounds_of, root))

    def find(self, reference: Json, position: int = 0) -> Ref | None:
        """Return the object with a reference's id or else its name, or None.

        `position` chooses among the objects that share it.
        """
        collection = collection_of(reference.get("className"))
        ids, names = self._indices[collection]
        id_, name = reference.get("id"), reference.get("name")
        part = PRIMITIVE.fullmatch(id_ or name or "")
        found = ids.get(id_) or names.get(name) or names.get(part and part[1])
        return Ref(f"{collection}/{found[min(position, len(found) - 1)]}") if found else None

    def asset(self, type_: Value, number: float, is_unique_id: bool) -> Ref | None:
        """Return the object that a GetAsset block finds by type and index, or None."""
        index = as_int(number)
        if not isinstance(type_, str) or index is None:
            return None
        stand_in = self.find({"name": stand_in_name(type_, index), "className": type_})
        members = () if is_unique_id else self._assets.get(type_, ())
        return stand_in or (members[index] if 0 <= index < len(members) else None)

    def name_of(self, owner: str, key: str = "name") -> str:
        """Return the name of the object at a pointer, or its id if `key` is "id"."""
        collection, _, index = owner.rpartition("/")
        own = self.root[collection[1:]][int(index)].get(ID) if key == "id" else None
        unnamed = f"{collection[1:-1]}{index}"
        return own if isinstance(own, str) else self.model.names[collection][int(index)] or unnamed

    def part(self, node: int, kind: str) -> str | None:
        """Return the pointer of a node's Material, Light or Camera, or None."""
        link = "mesh" if kind == "Material" else LINKS[kind]
        index = as_int(dig(self.root["nodes"][node], link))
        if kind == "Material":
            index = self.model.fixed_value(f"/meshes/{index}/primitives/0/material", "int")
        collection = {"Material": MATERIALS, "Light": LIGHTS, "Camera": CAMERAS}[kind]
        is_there = index is not None and 0 <= index < len(self.model.names[collection])
        return f"{collection}/{index}" if is_there else None

    def node(self, value: Value) -> int | None:
        """Return the index of the scene node that a value refers to, or None."""
        return self._nodes.get(value) if type(value) is Ref else None

    def exists(self, owner: str) -> bool:
        """Return whether the scene has an object at a pointer."""
        collection, _, index = owner.rpartition("/")
        members = self.model.names.get(collection, ())
        return is_index(index, len(members))

    def point(self, given: Vector | None) -> Vector | None:
        """Convert a global point to Babylon's coordinates. An unknown (NaN) point gives None."""
        return None if given is None or given[0] != given[0] else signed(given, self.world_signs)

    def is_below(self, node: int | None, upper: Value) -> bool:
        """Return whether a node is the one that `upper` refers to, or lies below it."""
        return any(self.refs[each] == upper for each in self.model.ancestry(node))

    @cached_property
    def refs(self) -> list[Ref]:
        """The reference of each scene node."""
        return [Ref(f"{NODES}/{index}") for index in range(len(self.model.nodes))]

    @cached_property
    def _nodes(self) -> dict[str, int]:
        return {ref: index for index, ref in enumerate(self.refs)}

    @cached_property
    def _indices(self) -> dict[str, tuple[dict[object, list[int]], dict[object, list[int]]]]:
        indices: dict[str, tuple[dict[object, list[int]], dict[object, list[int]]]] = {}
        for collection in (NODES, MATERIALS, ANIMATIONS):
            ids, names = indices[collection] = defaultdict(list), defaultdict(list)
            for index, owner in enumerate(self._members(collection)):
                ids[self.name_of(owner, "id")].append(index)
                names[self.name_of(owner)].append(index)
        return indices

    @cached_property
    def _assets(self) -> dict[str, list[Ref | None]]:
        nodes = list(zip(self.refs, objects(self.root, "nodes"), strict=True))
        found: dict[str, list[Ref | None]] = {
            kind: [ref for ref, node in nodes if dig(node, link) is not None]
            for kind, link in LINKS.items()
        }
        # Babylon's loader puts a mesh of its own above the file's nodes.
        if self.coordinates == LOADED:
            found["Mesh"].insert(0, None)
        found["Material"] = list(self._members(MATERIALS))
        return found | {"AnimationGroup": list(self._members(ANIMATIONS))}

    def _members(self, collection: str) -> Iterator[Ref]:
        return (Ref(f"{collection}/{index}") for index in range(len(self.model.names[collection])))


def is_index(text: str, count: int) -> bool:
    """Return whether a text is a whole number below `count`."""
    return text.isascii() and text.isdecimal() and len(text) < 10 and int(text) < count


def stand_in_name(type_: str, index: int) -> str:
    """Return the name of the stand-in for an object that GetAsset finds by index."""
    return f"{type_} #{index}"


def signed(vector: Vector, signs: Vector) -> Vector:
    """Return a vector with its x and z multiplied by those of `signs`."""
    return vector[0] * signs[0] + 0.0, vector[1] + 0.0, vector[2] * signs[2] + 0.0

"""The scene as Babylon names it, and the variables of each execution context."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from ...graph import Event, Variable
from ...scene.model import ANIMATIONS, NODES, SceneModel
from ...values import Value, Vector, as_int
from ..gltf.bounds import bounds_of
from ..gltf.document import Json, dig, objects
from ..gltf.references import CAMERAS, LIGHTS, MATERIALS
from .sounds import Clip
from .values import Ref

if TYPE_CHECKING:
    from .paths import Paths

ID, FRAME = "flowgraphId", "flowgraphFrame"
"""On a stand-in, its id. On the extension, how the graph's numbers lie in the scene."""
OWN, MIRRORED, LOADED = "own", "mirrored", "loaded"
"""They are the scene's; the scene is their mirror image; or it is as Babylon loads a glTF file."""
CONTEXTS = "/contexts"
PRIMITIVE = re.compile(r"(.*)_primitive\d+")
LINKS = {"Light": "extensions/KHR_lights_punctual/light", "Camera": "camera", "Mesh": "mesh"}


class Context(NamedTuple):
    label: str
    graph: int
    variables: dict[str, int]
    """By name, the index among those of the whole file."""


def collection_of(class_name: object) -> str:
    name = str(class_name)
    return ANIMATIONS if name == "AnimationGroup" else MATERIALS if "Material" in name else NODES


class World:
    paths: "Paths"

    def __init__(self, root: Json, scene: SceneModel, frame: str, is_right_handed: bool) -> None:
        self.root, self.scene, self.frame, self.is_right_handed = (
            root,
            scene,
            frame,
            is_right_handed,
        )
        flip = 1.0 if is_right_handed else -1.0
        self.local: Vector = (1.0, 1.0, flip if frame == MIRRORED else 1.0)
        self.world: Vector = (flip, 1.0, 1.0) if frame == LOADED else self.local
        """The signs that turn the scene's coordinates into Babylon's, and back."""
        self.is_synchronous = True
        self.contexts: list[Context] = []
        self.variables: list[Variable] = []
        self.kinds: list[str] = []
        """Of the variables."""
        self.events: list[Event] = []
        self.sounds: dict[str, Clip] = {}
        self.ops: set[str] = set()
        self.bounds = cache(partial(bounds_of, root))

    def find(self, reference: Json, position: int = 0) -> Ref | None:
        """By id, or else by name. `position` chooses among those that share it."""
        collection = collection_of(reference.get("className"))
        ids, names = self._indices[collection]
        id_, name = reference.get("id"), reference.get("name")
        part = PRIMITIVE.fullmatch(id_ or name or "")
        found = ids.get(id_) or names.get(name) or names.get(part and part[1])
        return Ref(f"{collection}/{found[min(position, len(found) - 1)]}") if found else None

    def asset(self, type_: Value, number: float, is_unique_id: bool) -> Ref | None:
        """What GetAsset gives."""
        index = as_int(number)
        if not isinstance(type_, str) or index is None:
            return None
        stand_in = self.find({"name": stand_in_name(type_, index), "className": type_})
        members = () if is_unique_id else self._assets.get(type_, ())
        return stand_in or (members[index] if 0 <= index < len(members) else None)

    def name(self, owner: str, key: str = "name") -> str:
        collection, _, index = owner.rpartition("/")
        own = self.root[collection[1:]][int(index)].get(ID) if key == "id" else None
        unnamed = f"{collection[1:-1]}{index}"
        return own if isinstance(own, str) else self.scene.names[collection][int(index)] or unnamed

    def part(self, node: int, kind: str) -> str | None:
        """The pointer of a node's Material, Light or Camera."""
        link = "mesh" if kind == "Material" else LINKS[kind]
        index = as_int(dig(self.root["nodes"][node], link))
        if kind == "Material":
            index = self.scene.fixed_value(f"/meshes/{index}/primitives/0/material", "int")
        collection = {"Material": MATERIALS, "Light": LIGHTS, "Camera": CAMERAS}[kind]
        is_there = index is not None and 0 <= index < len(self.scene.names[collection])
        return f"{collection}/{index}" if is_there else None

    def node(self, value: Value) -> int | None:
        return self._nodes.get(value) if type(value) is Ref else None

    def exists(self, owner: str) -> bool:
        collection, _, index = owner.rpartition("/")
        members = self.contexts if collection == CONTEXTS else self.scene.names.get(collection, ())
        return (
            index.isascii() and index.isdecimal() and len(index) < 10 and int(index) < len(members)
        )

    def point(self, given: Vector | None) -> Vector | None:
        """From the scene's global space. A point that is not known is NaN there."""
        return None if given is None or given[0] != given[0] else signed(given, self.world)

    def is_below(self, node: int | None, upper: Value) -> bool:
        """Whether a node is another, or lies below it."""
        return any(self.refs[each] == upper for each in self.scene.ancestry(node))

    @cached_property
    def refs(self) -> list[Ref]:
        return [Ref(f"{NODES}/{index}") for index in range(len(self.scene.nodes))]

    @cached_property
    def _nodes(self) -> dict[str, int]:
        return {ref: index for index, ref in enumerate(self.refs)}

    @cached_property
    def _indices(self) -> dict[str, tuple[dict[object, list[int]], dict[object, list[int]]]]:
        indices: dict[str, tuple[dict[object, list[int]], dict[object, list[int]]]] = {}
        for collection in (NODES, MATERIALS, ANIMATIONS):
            ids, names = indices[collection] = defaultdict(list), defaultdict(list)
            for index, owner in enumerate(self._members(collection)):
                ids[self.name(owner, "id")].append(index)
                names[self.name(owner)].append(index)
        return indices

    @cached_property
    def _assets(self) -> dict[str, list[Ref | None]]:
        nodes = list(zip(self.refs, objects(self.root, "nodes"), strict=True))
        found: dict[str, list[Ref | None]] = {
            kind: [ref for ref, node in nodes if dig(node, link) is not None]
            for kind, link in LINKS.items()
        }
        # Babylon's loader puts a mesh of its own above the file's nodes.
        found["Mesh"][:0] = [None] * (self.frame == LOADED)
        found["Material"] = list(self._members(MATERIALS))
        return found | {"AnimationGroup": list(self._members(ANIMATIONS))}

    def _members(self, collection: str) -> Iterator[Ref]:
        return (Ref(f"{collection}/{index}") for index in range(len(self.scene.names[collection])))


def stand_in_name(type_: str, index: int) -> str:
    return f"{type_} #{index}"


def signed(vector: Vector, signs: Vector) -> Vector:
    return vector[0] * signs[0] + 0.0, vector[1] + 0.0, vector[2] * signs[2] + 0.0

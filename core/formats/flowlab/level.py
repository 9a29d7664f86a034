"""The level as a glTF document stores it: object types, their payloads and their instances."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ...diagnostics import FlowgraphError, error, misfit, quote, within
from ...scene.model import SceneModel
from ...values import Vector, as_int
from ..gltf.bounds import Box, bounds_of
from ..gltf.document import Document, Json, dig, objects
from ..gltf.read_only_properties import value_at
from . import limits
from .identity import EXTENSION
from .level_list import ON_LEVEL_START, RESETS, LevelList, checked_index, node_indices
from .media import read_media
from .mesh_vertices import vertices_of
from .physics_settings import POLYGON, BodySettings, given_settings
from .stored_format import format_of

FORMAT = 3
LOCATION = f"/extensions/{EXTENSION}"
BASE_COLOUR = "pbrMetallicRoughness/baseColorFactor"


class ObjectType(NamedTuple):
    """An object type: its behaviours, its ancestors and the scene nodes that are its instances."""

    name: str
    payload: object
    prefix: str
    """The location of the payload."""
    lineage: tuple[int, ...]
    """The type's furthest ancestor first, and the type itself last."""
    nodes: tuple[int, ...]
    template: int | None
    """The node that spawned instances look like."""
    runs_while_paused: bool
    body: Mapping[str, Any]
    """The fields of `BodySettings` that have been set for the type."""
    reset: str
    """One of `RESETS`: which loads its instances outlast."""


class Level:
    """The object types and levels of a document. Raises FlowgraphError if they are malformed."""

    def __init__(self, document: Document, scene: SceneModel) -> None:
        root, self._scene = document.json, scene
        stored = upgraded(dig(root, f"extensions/{EXTENSION}"))
        self._entries: list[Json] = stored["types"]
        self.levels = LevelList(stored, scene, LOCATION)
        self._choices = stored.get("choices")
        self.media = read_media(stored.get("media"), f"{LOCATION}/media")
        self.placed: dict[int, int] = {}
        """The object type of each scene node that has one."""
        self.types = list(map(self._type, range(len(self._entries))))
        self.named = {each.name: index for index, each in reversed([*enumerate(self.types)])}
        shown = {*self.placed, *(each.template for each in self.types)}
        self.bounds: dict[int, Box] = {i: bounds_of(root, i) for i in shown if i is not None}
        self.bodies = [BodySettings(**each.body) for each in self.types]
        """The body of each type."""
        self._needs: dict[str, set[str]] = defaultdict(set)
        """By type name, the body settings that behaviours have turned on."""
        polygons = (each for each in self.types if each.body.get("shape") == POLYGON)
        self.vertices: dict[int, tuple[Vector, ...]] = vertices_of(
            document,
            scene,
            {i for each in polygons for i in (*each.nodes, each.template) if i is not None},
        )
        """The vertices of the nodes whose shape is a polygon."""
        self.colours = _own_colours(root, scene)
        """The slots of the base colours that no other node shows, by scene node."""
        self.members: list[list[int]] = [[] for _ in self.types]
        """The scene nodes that are instances of each type, or of its descendants."""
        for node, type_ in self.placed.items():
            for ancestor in self.types[type_].lineage:
                self.members[ancestor].append(node)

    @cached_property
    def digest(self) -> str:
        """What changes with the behaviours, and with which objects there are, but not where."""
        levels = [(node, sorted(each)) for node, each in self.levels.listed.items()]
        types = [(each.name, each.payload, each.lineage, each.nodes) for each in self.types]
        counts = len(self._scene.initial), len(self.levels.entries)
        shape = counts, levels, types, [each.movable for each in self.bodies], self._choices
        return sha256(json.dumps(shape, sort_keys=True).encode()).hexdigest()

    def need(self, name: str, fields: Iterable[str]) -> None:
        """Turn on some of a type's body settings for a behaviour, unless the type has set them."""
        self._needs[name].update(fields)
        if name in self.named:
            self.bodies[self.named[name]] = self.body_of(name)

    def body_of(self, name: str) -> BodySettings:
        """Return the body that a type has, or that a plain type with the name would have."""
        given = self.types[self.named[name]].body if name in self.named else {}
        return BodySettings(**{**dict.fromkeys(self._needs.get(name, ()), True), **given})

    def _type(self, index: int) -> ObjectType:
        entry, at = self._entries[index], f"{LOCATION}/types/{index}"
        name, reset = entry.get("name"), entry.get("reset", ON_LEVEL_START)
        if name is not None and not isinstance(name, str):
            raise _expected("a name", name, f"{at}/name")
        if reset not in RESETS:
            raise _expected(f"one of {', '.join(map(quote, RESETS))}", reset, f"{at}/reset")
        nodes = node_indices(entry.get("nodes"), self._scene, f"{at}/nodes")
        for place, node in enumerate(nodes):
            if self.placed.setdefault(node, index) != index:
                message = f"Node {node} is an instance of types {self.placed[node]} and {index}."
                raise error("bad-level", message, f"{at}/nodes/{place}")
        template = next(iter(nodes), None)
        if entry.get("template") is not None:
            template = checked_index(
                entry["template"], len(self._scene.nodes), "node", f"{at}/template"
            )
        return ObjectType(
            name or f"Type {index}",
            entry.get("payload"),
            "" if entry.get("isFile") is True else f"{at}/payload",
            self._lineage(index),
            tuple(dict.fromkeys(nodes)),
            template,
            entry.get("runsWhilePaused") is True,
            given_settings(entry.get("body"), BodySettings(), f"{at}/body"),
            reset,
        )

    def _lineage(self, index: int) -> tuple[int, ...]:
        path = [index]
        while (given := self._entries[path[-1]].get("parent")) is not None:
            at = f"{LOCATION}/types/{path[-1]}/parent"
            parent = checked_index(given, len(self._entries), "type", at)
            if parent in path:
                name = quote(self._entries[parent].get("name") or parent)
                raise error("bad-level", f"The type {name} is its own ancestor.", at)
            if len(path) > limits.PARENT_TYPES:
                message = f"A type has more than {limits.PARENT_TYPES} ancestors."
                raise error("size-limit", message, at)
            path.append(parent)
        return tuple(reversed(path))


def embed(payload: Json, scene: Document | None, folder: Path | None) -> Document:
    """Return a level that has a payload on the scene's first mesh, or else on a stand-in."""
    document = scene or Document({"asset": {"version": "2.0"}}, folder)
    root = document.json
    with within(document.borrowed_from):
        nodes = objects(root, "nodes")
        meshes = [index for index, node in enumerate(nodes) if "mesh" in node]
        # A stand-in has nothing to stand on.
        physics = {} if meshes else {"gravityY": 0}
        if not meshes:
            meshes, nodes = [len(nodes)], _add_stand_in(root)
    names = [str(nodes[index].get("name") or f"Node {index}") for index in meshes]
    plain = defaultdict(list)
    for name, index in zip(names[1:], meshes[1:], strict=True):
        plain[name].append(index)
    types = [new_type(names[0], payload, meshes[:1]) | {"isFile": True}]
    types += [new_type(name, None, members) for name, members in plain.items()]
    document.carry(EXTENSION, {"format": FORMAT, "physics": physics, "types": types})
    return document


def new_type(name: str, payload: Json | None, nodes: list[int]) -> Json:
    """Return the JSON of an object type, for the level's `types`."""
    rest: Json = {"parent": None, "nodes": nodes, "runsWhilePaused": False, "body": {}}
    return {"name": name, "payload": payload, **rest}


def _add_stand_in(root: Json) -> list[Json]:
    nodes, meshes = objects(root, "nodes"), objects(root, "meshes")
    root["meshes"] = [*meshes, {"primitives": []}]
    root["nodes"] = grown = [*nodes, {"name": "Object", "mesh": len(meshes)}]
    root["scenes"] = objects(root, "scenes") or [{}]
    for each in root["scenes"]:
        roots = each.get("nodes")
        each["nodes"] = [*(roots if isinstance(roots, list) else ()), len(nodes)]
    return grown


def upgraded(extension: object) -> Json:
    """Return a stored level in the present format. Raises FlowgraphError if it is malformed."""
    if not isinstance(extension, dict):
        raise _expected("an object", extension, LOCATION)
    version = format_of(extension, FORMAT, "The level has", "bad-level", LOCATION)
    types = extension.get("types")
    if not isinstance(types, list):
        raise _expected("an array", types, f"{LOCATION}/types")
    for index, entry in enumerate(types):
        if not isinstance(entry, dict):
            raise _expected("an object", entry, f"{LOCATION}/types/{index}")
    if version == 1:  # It had no physics, so every setting is left to its default.
        types = [{**each, "body": {}} for each in types]
        return {**extension, "format": FORMAT, "physics": {}, "types": types}
    return {**extension, "format": FORMAT}  # Format 2 lacks only keys that are optional.


def _own_colours(root: Json, scene: SceneModel) -> dict[int, list[int]]:
    """Return, by scene node, the slots of the base colours that no other node shows."""
    meshes = [as_int(node.get("mesh")) for node in objects(root, "nodes")]
    materials = {}
    for mesh in set(meshes):
        parts = value_at(root, f"/meshes/{mesh}/primitives")
        used = (as_int(dig(each, "material")) for each in parts) if type(parts) is list else ()
        materials[mesh] = {
            f"/materials/{each}/{BASE_COLOUR}" for each in used
        } & scene.stored.keys()
    users = Counter[str]()
    for mesh, count in Counter(meshes).items():
        users.update(dict.fromkeys(materials[mesh], count))
    own = {
        mesh: sorted(scene.stored[each].slot for each in pointers if users[each] == 1)
        for mesh, pointers in materials.items()
    }
    return {node: own[mesh] for node, mesh in enumerate(meshes) if own[mesh]}


def _expected(what: str, found: object, location: str) -> FlowgraphError:
    return error("bad-level", misfit(what, found), location)

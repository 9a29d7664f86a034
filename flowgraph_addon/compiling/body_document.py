"""Puts the descriptions of bodies into a document, with indices for all that they share."""

import json
from collections.abc import Hashable

from ...core.formats.gltf.document import Json
from ...core.formats.gltf.exporting.ordering import array_at
from ...core.formats.gltf.keyframes import add_accessor
from ...core.formats.gltf.physics.tables import GRAVITY, SIMULATES, SPACE
from ...core.formats.gltf.physics.writing import (
    FILTER_LIST,
    geometries,
    list_users,
    physics_of,
)
from ...core.formats.gltf.properties import PHYSICS, SHAPES
from ...core.scene.model import NODES
from ...core.scene.rigid_bodies import BodySpace
from ...core.values import Vector
from ..bodies.describing import ORIGIN, SYSTEM, filter_of
from ..bodies.shapes import CollisionMesh
from ..scene_map.model import Place
from .scene_document import SceneDocument

USUAL_FILTER = filter_of([True])


class BodyDocument:
    """Collects the physics of nodes, and writes it all in `finish`."""

    def __init__(self, document: SceneDocument, gravity: Vector) -> None:
        self._document, self._root = document, document.changed()
        self._added: list[tuple[int, Json, Place, bool]] = []
        self._indices: dict[Hashable, int] = {}
        shared = self._root.setdefault("extensions", {})[PHYSICS] = physics_of(self._root)
        shared["extras"] = {SIMULATES: True} | ({} if gravity == GRAVITY else {"gravity": gravity})
        used = self._root.get("extensionsUsed") or []
        self._root["extensionsUsed"] = list(dict.fromkeys([*used, PHYSICS, SHAPES]))

    def set_space(self, space: BodySpace) -> None:
        """Have the bodies simulated in Blender's world, in which the graph's space is a node."""
        physics_of(self._root)["extras"][SPACE] = json.loads(json.dumps(space._asdict()))

    def add(self, node: int, own: Json, place: Place, is_imported: bool = False) -> None:
        """Add a description in which shapes are fitted and nodes have their indices."""
        if own:
            self._added.append((node, own, place, is_imported))

    def finish(self) -> None:
        self._fit_filters()
        for node, own, place, is_imported in self._added:
            for owner, key, items in list(list_users(own)):
                owner[key] = self._index(items, owner[key], place, is_imported)
            for geometry in (each for each in geometries(own) if "mesh" in each):
                geometry["mesh"] = self._mesh(geometry["mesh"])
            extensions = self._document.item(NODES, node).setdefault("extensions", {})
            extensions.setdefault(PHYSICS, {}).update(own)

    def _fit_filters(self) -> None:
        """Drop filters if all are the usual one. Blender's also meet a file's own systems."""
        users = (each for _, own, _, _ in self._added for each in list_users(own))
        surfaces = [owner for owner, _, items in users if items == FILTER_LIST]
        filters = [each["collisionFilter"] for each in surfaces]
        names = {name for each in filters for name in each.get("collisionSystems", ())}
        foreign = sorted(each for each in names if not SYSTEM.fullmatch(each) and each != "None")
        are_usual = all(ORIGIN in each or each == USUAL_FILTER for each in filters)
        is_needed = not are_usual or any(map(SYSTEM.fullmatch, names - {"System_0"}))
        for surface, own in zip(surfaces, filters, strict=True):
            if ORIGIN not in own and not is_needed:
                del surface["collisionFilter"]
            elif ORIGIN not in own and "System_0" in own["collisionSystems"]:
                own["collideWithSystems"] = [*own["collideWithSystems"], *foreign]

    def _index(self, collection: str, item: Json, place: Place, is_imported: bool) -> int:
        """Return the index of a shared item. One that came with this asset keeps its own."""
        items, item = array_at(self._root, collection), dict(item)
        origin = item.pop(ORIGIN, None)
        if origin and is_imported and items[origin[1] : origin[1] + 1] == [item]:
            return int(origin[1])
        key = collection, json.dumps([item, origin and (origin, place.instance)])
        if key not in self._indices:
            self._indices[key] = len(items)
            items.append(item)
        return self._indices[key]

    def _mesh(self, mesh: CollisionMesh) -> int:
        key = mesh.points.tobytes(), mesh.triangles.tobytes()
        if key not in self._indices:
            primitive = {
                "attributes": {"POSITION": add_accessor(self._root, mesh.points, has_bounds=True)},
                "indices": add_accessor(self._root, mesh.triangles.ravel()),
            }
            meshes = array_at(self._root, "/meshes")
            self._indices[key] = len(meshes)
            meshes.append({"name": "Collider", "primitives": [primitive]})
        return self._indices[key]

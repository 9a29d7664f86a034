"""Finds what is under a ray: any surface, also an invisible one, as in the exported file."""

from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix, Vector

from ...core.authoring.model import Instance
from ..scene_map import coordinates
from ..scene_map.blocks import Blocks, generates_instances, instanced_collection
from ..scene_map.model import Place
from ..scene_map.named_items import GONE
from ..storage import node_flags
from . import deforming_meshes
from .running_asset import RunningAsset

MANY = 50
"""With more objects, it pays to rule most of them out at once."""
MARGIN = 1e-4
CONVERTED = ("CURVE", "FONT", "SURFACE", "META")
"""The other types of object that Blender may make a mesh of."""
NOT_EXPORTED = "glTF_not_exported"
"""The collection in which the glTF importer puts the shapes of bones."""


class Ray(NamedTuple):
    """In Blender's world."""

    origin: Vector
    direction: Vector


class Hit(NamedTuple):
    """One object that a ray meets."""

    point: Vector
    name: str
    nodes: dict[RunningAsset, int]
    """For each asset that has the object or one above it, that node."""
    passes: frozenset[str]
    """The flags that are off on an object which no asset has."""

    def allows(self, flag: str) -> bool:
        """Whether it is selectable, or hoverable."""
        players = ((running.player, node) for running, node in self.nodes.items())
        own = all(each.scene.allows(flag, node, each.state.slots) for each, node in players)
        return own and flag not in self.passes


def cast(assets: list[RunningAsset], depsgraph: Depsgraph, ray: Ray) -> list[Hit]:
    """Return every object that a ray meets as it is now posed, nearest first."""
    if not assets:
        return []
    blocks, nearest = assets[0].sync.bound.blocks, dict[Place, Vector]()
    met = [*_meet_objects(depsgraph, ray), *_meet_generated_instances(depsgraph, ray)]
    for place, point in sorted(met, key=lambda each: (each[1] - ray.origin).length):
        nearest.setdefault(_authored(place, blocks), point)
    hits = (_hit(assets, blocks, place, point) for place, point in nearest.items())

    def order(hit: Hit) -> tuple[float, bool, bool]:
        """Of surfaces in one place, those that react to clicks come first, then to hovers."""
        clicks = any(each.player.reacts_to_select(node) for each, node in hit.nodes.items())
        hovers = any(each.player.reacts_to_hover(node) for each, node in hit.nodes.items())
        return round((hit.point - ray.origin).length, 4), not clicks, not hovers

    return sorted(filter(None, hits), key=order)


def first(hits: Iterable[Hit], flag: str) -> Hit | None:
    """Return the nearest hit that is selectable, or hoverable."""
    return next((each for each in hits if each.allows(flag)), None)


def _authored(place: Place, blocks: Blocks) -> Place:
    """Return what a temporary copy stands for, or else the place itself."""
    outermost, *inner = (*place.instance, place.object)
    if outermost in blocks.generators:
        return Place((), blocks.generators[outermost])
    copied = blocks.places.get(outermost)
    *instance, last = (*copied.instance, copied.object, *inner) if copied else (outermost, *inner)
    return Place(tuple(instance), last)


def _hit(assets: list[RunningAsset], blocks: Blocks, place: Place, point: Vector) -> Hit | None:
    """Return a hit, or None for an object that play has spawned, or that a file would lack."""
    each, above = blocks.get(place.object), list(_ancestry(place, blocks))
    nodes = {}
    for running in assets:
        places = running.program.scene_map.places
        if (node := next((places[p] for p in above if p in places), None)) is not None:
            nodes[running] = node
    if each is None or any(
        node not in running.player.scene.shown for running, node in nodes.items()
    ):
        return None
    if (unexported := bpy.data.collections.get(NOT_EXPORTED)) and each.name in unexported.objects:
        return None
    flags = () if nodes else ("selectable", "hoverable")
    return Hit(
        point, each.name, nodes, frozenset(f for f in flags if not node_flags.allows(each, f))
    )


def _ancestry(place: Place, blocks: Blocks) -> Iterator[Place]:
    path = (*place.instance, place.object)
    for depth in reversed(range(len(path))):
        if each := blocks.get(path[depth]):
            own = (each, *coordinates.ancestors(each))
            yield from (Place(path[:depth], above.session_uid) for above in own)


def _meet_objects(depsgraph: Depsgraph, ray: Ray) -> Iterator[tuple[Place, Vector]]:
    """Meet the scene's objects, and those in instances. Hidden ones count too."""
    assert depsgraph.scene and depsgraph.scene.collection
    pending = [(Instance(), depsgraph.scene.collection, ray, Matrix())]
    for instance, collection, local, to_world in pending:
        for each in _near(collection.all_objects, local):
            posed = each.evaluated_get(depsgraph)
            if not posed.is_evaluated:  # It is disabled in viewports, or excluded.
                continue
            if point := _meet(posed, posed.matrix_world, local):
                yield Place(instance, each.session_uid), to_world @ point
            if (inner := instanced_collection(each)) and each.session_uid not in instance:
                placed = posed.matrix_world @ coordinates.instance_shift(inner)
                inside = _into(placed.inverted_safe(), local)
                pending.append(((*instance, each.session_uid), inner, inside, to_world @ placed))


def _meet_generated_instances(depsgraph: Depsgraph, ray: Ray) -> Iterator[tuple[Place, Vector]]:
    """Meet what Geometry Nodes, particles, vertices and faces instance, as its owner."""
    objects = bpy.data.objects
    objects.foreach_get("is_instancer", instancers := np.empty(len(objects), bool))
    has_nodes = any(each.type == "GEOMETRY" for each in bpy.data.node_groups)
    own = compress(objects, instancers.tolist()) if instancers.any() else ()
    if not (has_nodes or any(map(generates_instances, own))):
        return
    for each in depsgraph.object_instances:
        parent = each.parent if each.is_instance else None
        if not (parent and each.object) or instanced_collection(parent):
            continue
        if point := _meet(each.object, each.matrix_world, ray):
            yield Place((), (parent.original or parent).session_uid), point


def _into(matrix: Matrix, ray: Ray) -> Ray:
    return Ray(matrix @ ray.origin, matrix.to_3x3() @ ray.direction)


def _meet(posed: Object, world: Matrix, ray: Ray) -> Vector | None:
    if not (posed.type == "MESH" or (posed.type in CONVERTED and _has_faces(posed))):
        return None
    try:
        local = _into(world.inverted(), ray)
        if deforming_meshes.is_large_and_deforming(posed):
            met = deforming_meshes.ray_cast(posed, *local)
            return None if met is None else world @ met
        found, point, _, _ = posed.ray_cast(*local)
    except GONE:  # It has no faces, or is scaled to nothing.
        return None
    return world @ point if found else None


def _has_faces(posed: Object) -> bool:
    """Casting a ray at a curve of which no mesh is made, such as a path, crashes Blender."""
    mesh = posed.to_mesh()
    found = bool(mesh and mesh.polygons)
    posed.to_mesh_clear()
    return found


def _near(objects: Any, ray: Ray) -> list[Object]:
    """Return the instancers among some objects, and those whose bounds the ray does not miss."""
    count = len(objects)
    if count <= MANY:
        return list(objects)
    instancers = np.empty(count, bool)
    matrices, corners = np.empty((count, 4, 4), np.float32), np.empty((count, 8, 3), np.float32)
    for name, array in (
        ("is_instancer", instancers),
        ("matrix_world", matrices),
        ("bound_box", corners),
    ):
        objects.foreach_get(name, array.ravel())
    # With the objects along the last axis, each operation is one long loop.
    parts = (matrices.transpose(1, 2, 0), corners[:, 0].T, corners[:, 6].T)
    columns, low, high = (each.astype(float, order="C") for each in parts)
    axes = columns[:3, :3]
    start, heading = (np.reshape(each[:], (3, 1)) for each in ray)
    with np.errstate(all="ignore"):
        middle = (axes * (low + high)[:, None]).sum(0) / 2 + columns[3, :3] - start
        reach = (abs(axes) * (high - low)[:, None]).sum(0) / 2
        reach += MARGIN * (abs(middle) + abs(start) + reach + 1)
        near, far = (middle - reach) / heading, (middle + reach) / heading
        enters, leaves = np.minimum(near, far).max(0), np.maximum(near, far).min(0)
    is_near = ~((enters > leaves) | (leaves < 0)) | instancers
    return list(compress(objects, is_near.tolist()))

"""Adds the rigid bodies of a scene to an exported file."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache, partial

import numpy as np

from ....scene.model import NODES
from ..document import Json, dig
from ..physics.tables import GRAVITY
from ..physics.writing import (
    JOINT_LIST,
    LISTS,
    SURFACES,
    list_users,
    physics_of,
    remove_bodies,
    with_lengths,
)
from ..properties import PHYSICS, SHAPES
from ..read_only_properties import value_at
from .animations import copy_accessor
from .file_nodes import FileNodes, Matrix
from .matches import MISSING, GraphScene
from .ordering import array_at

DRAFT = f"The file's physics is {PHYSICS}, a draft, which few viewers play."


def remove_other_bodies(root: Json) -> None:
    """Remove the physics that another add-on has written, since a file has only one."""
    remove_bodies(root)
    for name in (PHYSICS, SHAPES):
        root.get("extensions", {}).pop(name, None)
        for listed in ("extensionsUsed", "extensionsRequired"):
            if name in root.get(listed, ()):
                root[listed].remove(name)


def add_bodies(root: Json, scenes: list[GraphScene], spaces: list[int | None]) -> None:
    """Write the bodies of the one scene that has `bodies`, and fill in all scenes' indices."""
    for scene, space in zip(scenes, spaces, strict=True):
        if scene.bodies is not None:
            copy_mesh = cache(partial(_copy_mesh, root, scene))
            write_bodies(root, scene, space, partial(_exported_mesh, scene, copy_mesh))
            for other in (each for each in scenes if each is not scene):
                _match_lists(root, other)


def world_scale(root: Json, space: int | None) -> float:
    """Return the size that one metre in a node's space has in the file."""
    return round(float(abs(np.linalg.det(_axes(root, space))) ** (1 / 3)), 6) or 1.0


def _axes(root: Json, space: int | None) -> Matrix:
    file = FileNodes(root)
    return file.product(list(file.ancestry(space)))[:3, :3]


def write_bodies(
    root: Json, scene: GraphScene, space: int | None, mesh_of: Callable[[int, str], int]
) -> None:
    """Give a file without physics that of a scene, which lies in the space of one of its nodes.

    `mesh_of` gives the file's mesh for a node's collider or trigger that is no implicit shape.
    """
    source, nodes, metre = scene.source, scene.indices[NODES], world_scale(root, space)
    own_space = scene.asset.scene.bodies and scene.asset.scene.bodies.space
    size = round(metre / own_space.scale, 5) if own_space else metre
    shared = root.setdefault("extensions", {})[PHYSICS] = {}
    gravity = _axes(root, space) @ (dig(physics_of(source), "extras/gravity") or GRAVITY)
    if not np.allclose(gravity, GRAVITY, atol=1e-3):
        shared["extras"] = {"gravity": gravity.round(5).tolist()}
    for items in LISTS:
        own = value_at(source, items) or []
        scene.indices[items] = list(range(len(own)))
        if own:
            factor = size if items == JOINT_LIST else 1.0
            array_at(root, items).extend(with_lengths(each, factor) for each in own)
    for index, own in _physics(scene):
        own = with_lengths(own, size, metre)
        for key in SURFACES:
            if (geometry := dig(own, f"{key}/geometry")) and "shape" not in geometry:
                geometry.pop("node", None)
                geometry["mesh"] = mesh_of(index, key)
        if "joint" in own:
            own["joint"]["connectedNode"] = nodes[int(own["joint"]["connectedNode"])]
        if parts := dig(own, "trigger/nodes"):
            own["trigger"]["nodes"] = [nodes[int(each)] for each in parts]
        root["nodes"][nodes[index]].setdefault("extensions", {})[PHYSICS] = own


def _physics(scene: GraphScene) -> Iterator[tuple[int, Json]]:
    """Yield each node that is to have physics, with that part of it which names only such nodes."""
    chosen = scene.bodies or set()
    for index in sorted(chosen):
        own = deepcopy(physics_of(scene.source["nodes"][index]))
        if dig(own, "joint/connectedNode") not in chosen:
            own.pop("joint", None)
        if parts := dig(own, "trigger/nodes"):
            own["trigger"]["nodes"] = [each for each in parts if each in chosen]
            if not own["trigger"]["nodes"]:
                del own["trigger"]
        if own:
            yield index, own


def _exported_mesh(scene: GraphScene, copy_mesh: Callable[[int], int], node: int, key: str) -> int:
    return copy_mesh(physics_of(scene.source["nodes"][node])[key]["geometry"]["mesh"])


def _copy_mesh(root: Json, scene: GraphScene, index: int) -> int:
    mesh = deepcopy(scene.source["meshes"][index])
    (primitive,) = mesh["primitives"]
    for owner, key, target in (
        (primitive["attributes"], "POSITION", 34962),
        (primitive, "indices", 34963),
    ):
        # A view of vertices or indices holds nothing else, so each gets its part of the samples.
        size = scene.source["bufferViews"][scene.source["accessors"][owner[key]]["bufferView"]]
        owner[key] = copy_accessor(root, scene, owner[key])
        accessor = root["accessors"][owner[key]]
        whole = root["bufferViews"][accessor["bufferView"]]
        start = whole.get("byteOffset", 0) + accessor.pop("byteOffset")
        accessor["bufferView"] = len(root["bufferViews"])
        span = {"byteOffset": start, "byteLength": size["byteLength"], "target": target}
        root["bufferViews"].append({"buffer": whole["buffer"], **span})
    array_at(root, "/meshes").append(mesh)
    return len(root["meshes"]) - 1


def _match_lists(root: Json, scene: GraphScene) -> None:
    """Find a scene's shapes, materials, filters and joints by the nodes that use them."""
    if not physics_of(scene.source):
        return
    for items in LISTS:
        scene.indices[items] = [MISSING] * len(value_at(scene.source, items) or ())
    for own, index in zip(scene.source["nodes"], scene.indices[NODES], strict=True):
        written = physics_of(root["nodes"][index]) if index != MISSING else {}
        found = {key: owner[key] for owner, key, _ in list_users(written)}
        for owner, key, items in list_users(physics_of(own)):
            scene.indices[items][owner[key]] = found.get(key, MISSING)
    for items in LISTS:  # A graph may name one that no node has, such as a filter for its rays.
        imported = range(scene.imported.get(items, 0))
        for index in (each for each in imported if scene.indices[items][each] == MISSING):
            scene.indices[items][index] = len(array_at(root, items))
            array_at(root, items).append(deepcopy(value_at(scene.source, f"{items}/{index}")))

"""Gives the target the source's rigid bodies, which optimisers drop or leave out of date."""

from functools import cache

import numpy as np

from ..formats.gltf.exporting.bodies import remove_other_bodies, write_bodies
from ..formats.gltf.exporting.ordering import array_at
from ..physics.shapes import Hull, TriangleMesh
from .appended_data import AppendedData
from .binding import NameBinding

POINTS = 0


def restore_bodies(binding: NameBinding, data: AppendedData) -> None:
    """Write the bodies, with meshes of their own, since the target's may have been simplified."""
    root, layout = binding.target.root, binding.scene.asset.scene.bodies
    if layout is None:
        return
    colliders = (each for body in layout.bodies.values() for each in body.colliders)
    shapes = {(each.node, each.is_trigger): each.shape for each in colliders}

    @cache
    def add_mesh(shape: Hull | TriangleMesh) -> int:
        points = shape.points
        bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
        position = data.new_accessor(points, {"componentType": 5126, "type": "VEC3", **bounds})
        primitive: dict[str, object] = {"attributes": {"POSITION": position}}
        if isinstance(shape, TriangleMesh):
            indices = {"componentType": 5125, "type": "SCALAR"}
            primitive["indices"] = data.new_accessor(np.ravel(shape.triangles), indices)
        else:
            primitive["mode"] = POINTS
        array_at(root, "/meshes").append({"name": "Collider", "primitives": [primitive]})
        return len(root["meshes"]) - 1

    remove_other_bodies(root)
    write_bodies(root, binding.scene, None, lambda i, key: add_mesh(shapes[i, key == "trigger"]))

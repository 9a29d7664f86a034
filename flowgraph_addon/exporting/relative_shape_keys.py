"""Exports shape keys as Blender mixes them.

The stock exporter measures each key from the basis and over all vertices. Blender measures it from
the key that it is relative to, and within its vertex group.
"""

from collections.abc import Iterable

import numpy as np
from bpy.types import Mesh, Object, ShapeKey
from numpy.typing import NDArray

from ..bindings import authored_values
from ..bindings.fields import Field
from ..scene_map.copying import temporary_copy

NAME = "flowgraph_name"
"""The custom property in which a copy has the name of its original."""


def make_plain(objects: Iterable[Object]) -> None:
    """Give objects temporary meshes whose keys mean the same to Blender and to the exporter."""
    copies: dict[Mesh, Mesh] = {}
    for each in objects:
        if isinstance(mesh := each.data, Mesh) and _needs_copy(mesh):
            if mesh not in copies:
                copies[mesh] = _plain_copy(mesh, each)
            authored_values.override([(Field(each, "data"), copies[mesh])])


def _needs_copy(mesh: Mesh) -> bool:
    keys = mesh.shape_keys
    if not (keys and keys.use_relative):
        return False
    return any(e.vertex_group or e.relative_key != keys.reference_key for e in keys.key_blocks[1:])


def _plain_copy(mesh: Mesh, user: Object) -> Mesh:
    copy: Mesh = temporary_copy(mesh)
    copy[NAME] = mesh.name
    assert mesh.shape_keys and copy.shape_keys
    basis, *originals = mesh.shape_keys.key_blocks[:]
    for original, key in zip(originals, copy.shape_keys.key_blocks[1:], strict=True):
        offsets = _points(original) - _points(original.relative_key)
        if group := user.vertex_groups.get(original.vertex_group):
            offsets *= _weights(mesh, group.index)[:, None]
        key.data.foreach_set("co", (_points(basis) + offsets).ravel())
        key.vertex_group, key.relative_key = "", copy.shape_keys.reference_key
    return copy


def _points(key: ShapeKey) -> NDArray[np.float32]:
    points = np.empty((len(key.data), 3), np.float32)
    key.data.foreach_get("co", points.ravel())
    return points


def _weights(mesh: Mesh, group: int) -> NDArray[np.float32]:
    found = (sum(g.weight for g in each.groups if g.group == group) for each in mesh.vertices)
    return np.fromiter(found, np.float32, len(mesh.vertices))

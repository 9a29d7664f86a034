"""Collection instances in a Flowlab level. Each is one object, as large as the meshes in it."""

from collections.abc import Iterator

from bpy.types import Object
from mathutils import Matrix, Vector

from ...scene_map.blocks import instanced_collection
from ...storage.stored import stored_in


def has_shape(block: Object) -> bool:
    """Whether an object is a mesh, or an instance of meshes that are no imported asset."""
    return block.type == "MESH" or any(True for _ in _corners(block))


def bounds_of(block: Object) -> list[list[float]]:
    """Return the lowest and highest corner of what an object instances, in glTF's axes, if any."""
    axes = list(zip(*((each.x, each.z, -each.y) for each in _corners(block)), strict=True))
    return [[round(end(axis), 6) for axis in axes] for end in (min, max)] if axes else []


def _corners(block: Object) -> Iterator[Vector]:
    """Yield the corners of the box of each mesh that an object instances, in its own space."""
    collection = instanced_collection(block)
    if collection is None or stored_in(collection):
        return
    offset = Matrix.Translation((-collection.instance_offset)[:])
    for each in collection.all_objects:
        own = map(Vector, each.bound_box[:]) if each.type == "MESH" else _corners(each)
        yield from (offset @ _placed(each) @ corner for corner in own)


def _placed(each: Object) -> Matrix:
    """Return a world matrix. Blender's own is stale for an object that it has not evaluated."""
    if each.constraints or each.parent_type != "OBJECT":
        return each.matrix_world
    parent = _placed(each.parent) @ each.matrix_parent_inverse if each.parent else Matrix()
    return parent @ each.matrix_basis

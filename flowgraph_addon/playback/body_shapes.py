"""Finds the data that gives rigid bodies their shapes, and tells whether it has been edited."""

from collections.abc import Callable, Iterable, Set

from bpy.types import ID, Collection, Curve, Key, Lattice, Mesh, Object

from ..bindings import fcurves
from ..bodies import fingerprint
from ..scene_map.blocks import TEMPORARY
from ..scene_map.dependencies import groups_in, with_shape_sources
from ..scene_map.modifier_sources import ModifierSources
from .block_contents import contents_of

SHAPE_KINDS = {
    "MESH": "meshes",
    "CURVE": "curves",
    "LATTICE": "lattices",
    "KEY": "shape_keys",
    "NODETREE": "node_groups",
    "COLLECTION": "collections",
}
"""The types of such data, with their collections in `bpy.data`."""


def shape_sources(
    objects: Iterable[Object], played: Callable[[], Set[ID]]
) -> tuple[list[Object], list[ID]]:
    """Return what shapes the bodies among some objects, but for what changes by itself.

    First come those with modifiers and the objects that these read, and then the data.
    """
    bodies, modifiers = [each for each in objects if each.rigid_body], ModifierSources()
    modified = with_shape_sources(each for each in bodies if each.modifiers)
    every = dict.fromkeys(each.data for each in (*bodies, *modified))
    data = [each for each in every if isinstance(each, Mesh | Curve | Lattice)]
    keys = [each.shape_keys for each in data if each.shape_keys and each.shape_keys not in played()]
    own: list[ID] = [*data, *keys]
    still = [each for each in own if isinstance(each, Mesh) or not fcurves.animated_paths(each)]
    read = (source.block for each in modified for source in modifiers.of(each))
    still += (each for each in dict.fromkeys(read) if isinstance(each, Collection))
    used = (getattr(each, "node_group", None) for owner in modified for each in owner.modifiers)
    groups = list(filter(None, dict.fromkeys(used)))
    return modified, [*still, *groups, *groups_in(groups)]


def shape_of(block: ID) -> object:
    """Return what changes with one of those data-blocks."""
    if isinstance(block, Mesh):
        return fingerprint.of_mesh(block)
    if isinstance(block, Key):
        return [(each.value, each.mute) for each in block.key_blocks]
    if isinstance(block, Collection):
        return [each.session_uid for each in block.all_objects if not each.get(TEMPORARY)]
    if isinstance(block, Lattice):
        return [each.co_deform[:] for each in block.points]
    if isinstance(block, Curve):
        points = [(e.co[:], e.tilt, e.radius) for own in block.splines for e in own.points]
        handles = (each for own in block.splines for each in own.bezier_points)
        return points, [(e.co[:], e.handle_left[:], e.handle_right[:], e.tilt) for e in handles]
    return contents_of(block)

"""Reads the meshes that collision shapes are fitted to, with the modifiers that Blender counts."""

from collections.abc import Mapping
from itertools import dropwhile

from bpy.types import Mesh, Modifier, Object, Scene

from ...core.formats.gltf.document import Json
from ..bodies.describing import MESH_SHAPES
from ..bodies.shapes import CollisionMesh, read_mesh
from ..scene_map.dependencies import needed_by
from . import evaluation
from .start_frame import start_frame

DEFORMING = {
    *("ARMATURE", "CAST", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM"),
    *("LAPLACIANSMOOTH", "LATTICE", "MESH_DEFORM", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH"),
    *("SURFACE_DEFORM", "WARP", "WAVE"),
}
"""The modifiers that only move vertices."""


def source_of(geometry: Json) -> str:
    """Return the Source of a fitted shape. A primitive goes around all that is seen."""
    return str(geometry["source"]) if geometry["fit"] in MESH_SHAPES else "FINAL"


def collision_meshes(scene: Scene, sources: Mapping[Object, str]) -> dict[Object, CollisionMesh]:
    """Return each object's mesh at the start frame, given its Source: BASE, DEFORM or FINAL."""
    shaped = {each: source for each, source in sources.items() if _is_shaped(each, source)}
    plain = {each: each.data for each in sources if each not in shaped}
    by_data = {data: read_mesh(data) for data in set(plain.values()) if isinstance(data, Mesh)}
    found = {each: by_data[data] for each, data in plain.items() if isinstance(data, Mesh)}
    if shaped:
        counts = {each: len(_counted(each, source)) for each, source in shaped.items()}
        with evaluation.scene_copy(scene, needed_by(shaped), None, counts) as copy:
            copy.go_to(start_frame(scene))
            found |= {each: read_mesh(copy.evaluated(each).data) for each in shaped}
    return found


def _is_shaped(each: Object, source: str) -> bool:
    """Whether Blender has to evaluate an object to tell its mesh."""
    if source == "BASE" or not isinstance(each.data, Mesh):
        return False
    return bool(each.data.shape_keys or any(m.show_viewport for m in _counted(each, source)))


def _counted(each: Object, source: str) -> list[Modifier]:
    """Return the modifiers that count: all, or the first ones that only deform."""
    every = list(each.modifiers)
    rest = list(dropwhile(lambda m: m.type in DEFORMING or not m.show_viewport, every))
    return every if source == "FINAL" else every[: len(every) - len(rest)]

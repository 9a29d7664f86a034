"""The parts of Blender's own glTF importer that the import hooks use. It has no type stubs."""

from collections.abc import Mapping, Sequence
from typing import Protocol, Self

from bpy.types import Collection, Object
from mathutils import Quaternion, Vector

from ...core.formats.gltf.document import Json

OBJECT, BONE, INSTANCE = 0, 1, 3
"""The importer's kinds of virtual node."""


class VirtualNode(Protocol):
    """The importer's plan for one object or bone. It adds some that the file does not have."""

    type: int
    children: Sequence[int | str]
    mesh_node_idx: int | None
    camera_node_idx: int | None
    light_node_idx: int | None
    rotation_after: Quaternion
    rotation_before: Quaternion
    blender_object: Object
    """Absent from a bone."""
    bone_arma: int | str
    """The key of a bone's armature. Only a bone has this, and what follows."""
    blender_bone_name: str
    editbone_trans: Vector
    editbone_rot: Quaternion


class ParsedNode(Protocol):
    """One of the file's nodes."""

    children: Sequence[int] | None
    extensions: Json | None
    camera: int | None
    mesh: int | None
    skin: int | None
    weight_animation: bool


class ParsedMesh(Protocol):
    """One of the file's meshes."""

    shapekey_names: Sequence[str | None]
    """By morph target. None where the importer has made no shape key."""


class ParsedMaterial(Protocol):
    """One of the file's materials."""

    alpha_mode: str | None

    def from_dict(self, source: Json) -> Self:
        """Parse another material."""


class ParsedTarget(Protocol):
    """What a channel animates."""

    extensions: Json | None


class ParsedChannel(Protocol):
    """One of an animation's channels."""

    target: ParsedTarget


class ParsedAnimation(Protocol):
    """One of the file's animations."""

    channels: list[ParsedChannel]
    track_name: str
    """The name of the NLA tracks that its Actions are put on."""


class ParsedFile(Protocol):
    """The file's JSON, as the importer's objects. A list that the file lacks is None at run time.

    Those are typed as lists, because an index into one proves that it is there.
    """

    nodes: Sequence[ParsedNode]
    meshes: Sequence[ParsedMesh]
    materials: list[ParsedMaterial]
    animations: Sequence[ParsedAnimation]
    scenes: Sequence[object]
    scene: int | None
    extensions: Json | None
    extensions_used: Sequence[str] | None
    extensions_required: Sequence[str] | None


class ImportLog(Protocol):
    """The importer's log."""

    def warning(self, message: str, popup: bool = False) -> None:
        """Log a warning. With `popup`, the import operator reports it too."""


class AnimationOptions(Protocol):
    """What a hook can choose about the import of animations."""

    restore_first_anim: bool


class StockImporter(Protocol):
    """The importer's state for one file."""

    filename: str
    data: ParsedFile
    vnodes: dict[int | str, VirtualNode]
    """By the index of a glTF node, or by a name for those that the importer has added."""
    import_settings: Mapping[str, object]
    log: ImportLog

    def loc_gltf_to_blender(self, location: Sequence[float]) -> Vector:
        """Convert a location to Blender's axes and the scene's unit."""


def scene_collections(gltf: StockImporter) -> Mapping[int | None, Collection]:
    """Return the collection made for each of the file's scenes. Older importers make none."""
    return getattr(gltf, "blender_collections", {})

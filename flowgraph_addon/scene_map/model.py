"""The scene map: for each glTF index of one program, the Blender data that it stands for.

It names data-blocks by `session_uid`, which outlasts an undo, and 0 stands for none. It is made
anew for each Play and export, and is never stored.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from mathutils import Matrix

from ...core.authoring.model import Instance
from ...core.authoring.scene_index import Stretch
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ...core.scene.model import ANIMATIONS, NODES
from ...core.values import Vector
from .named_items import NamedItem

IDENTITY = (1.0, 0.0, 0.0, 0.0)
"""No rotation, as one of Blender's quaternions."""


class Place(NamedTuple):
    """An object, or one of its bones, in the scene or in one instance of a collection."""

    instance: Instance
    object: int
    bone: str = ""


class Role(Enum):
    """Why a node is in the map."""

    IMPORTED = auto()
    """It came with the asset, and has the file's numbers until the user changes them."""
    OWN = auto()
    """It is an object or bone that was made in Blender."""
    OFFSET = auto()
    """It holds what lies between an object and its parent, such as the parent inverse."""
    TO_WORLD = auto()
    """It leads from an asset's space to the world, for an object that is not under the root."""
    VARIANT = auto()
    """It shows its parent's mesh with another material, or as authored."""


@dataclass(slots=True)
class MappedNode:
    """What one glTF node is in Blender. One that has been deleted has no carrier and no parts."""

    role: Role = Role.OWN
    instance: Instance = ()
    parts: list[int] = field(default_factory=list)
    """The objects that show the node."""
    carrier: int = 0
    """The object that has its transform, or its bone. An imported skinned mesh has none."""
    bone: NamedItem | None = None
    after: Vector = IDENTITY
    before: Vector = IDENTITY
    """With `after`, how Blender's axes are turned against the node's: see `NodeAxes`."""
    rest: tuple[Vector, Vector] | None = None
    """A bone's head and rotation in its rest pose, relative to its parent."""
    offset: float = 0.0
    """The length that the parent bone had when the object was imported."""
    unscaled_by: int | None = None
    """For a bone that does not take on its parent's scale, the node between that takes it away."""
    parent_inverse: Matrix | None = None
    """For such an object, what has to replace its own parent inverse."""
    stretch: Stretch | None = None
    """For such a body, how its node's transform differs from its object's."""
    is_on_skin: bool = False
    """Whether its object is a child of an imported skinned mesh."""
    shape_keys: list[int] = field(default_factory=list)
    morphs: list[NamedItem | None] = field(default_factory=list)
    """The shape key of each morph target; None where that is deleted or muted."""
    follows_hide_render: bool = False
    """Whether disabling its object in renders makes the node invisible."""
    materials: list[int | None] = field(default_factory=list)
    """For a variant, each slot's material, or None for its own. Empty for the authored look."""

    @property
    def object(self) -> int:
        """The object that stands for the node, or 0."""
        return self.carrier or next(iter(self.parts), 0)

    @property
    def place(self) -> Place:
        return Place(self.instance, self.object, self.bone.name if self.bone else "")


@dataclass(slots=True)
class MappedMember:
    """What one glTF material, light or camera is in Blender."""

    blocks: list[int] = field(default_factory=list)
    """The importer may have made several copies."""
    alpha_mode: str | None = None
    users: list[int] = field(default_factory=list)
    """If it is a private copy of what other objects share: the nodes that have it."""
    is_imported: bool = False


@dataclass(slots=True)
class MappedAnimation:
    """The Actions that one glTF animation is made of."""

    actions: list[int] = field(default_factory=list)
    users: list[int] = field(default_factory=list)
    """What the Actions were last seen on, in case nothing has them now."""
    is_imported: bool = False


@dataclass(slots=True)
class SceneMap:
    """The nodes, materials, lights, cameras and animations of one program, by index."""

    instance: Instance = ()
    root: int = 0
    """The empty that stands for an imported asset's global space."""
    wrappers: list[int] = field(default_factory=list)
    """The objects that the import put above the file's nodes, innermost first."""
    unit: float = 1.0
    """Blender units in a metre."""
    world_scale: float = 1.0
    """For a program with rigid bodies, the size of one of its metres in Blender's world."""
    lighting: str = "SPEC"
    fps: float = 0.0
    """The frames a second of imported Actions."""
    is_attached: bool = False
    """Whether the graph came from a file and was bound to this scene by name."""
    imported_digests: frozenset[str] = frozenset()
    nodes: list[MappedNode] = field(default_factory=list)
    members: dict[str, list[MappedMember]] = field(
        default_factory=lambda: {MATERIALS: [], LIGHTS: [], CAMERAS: []}
    )
    animations: list[MappedAnimation] = field(default_factory=list)
    places: dict[Place, int] = field(default_factory=dict)
    """The node of each object and bone."""
    measured: set[int] = field(default_factory=set)
    """The objects from whose bounds the offsets of parts were worked out."""
    added: dict[tuple[str, Hashable], int] = field(default_factory=dict)
    """By collection and identity, the index of all that is not from a file. A later map of the
    same run gives the same indices."""

    def private_materials(self) -> dict[str, list[int]]:
        """Return the nodes that have each private copy of a material, by its pointer."""
        members = enumerate(self.members[MATERIALS])
        return {f"{MATERIALS}/{index}": each.users for index, each in members if each.users}

    def blocks_by_owner(self) -> dict[str, list[int]]:
        """Return the data-blocks that show each node, material and so on, by its pointer."""
        nodes = (each.parts or [each.carrier] if each.object else [] for each in self.nodes)
        found = {f"{NODES}/{index}": blocks for index, blocks in enumerate(nodes)}
        for collection, members in self.members.items():
            found |= {f"{collection}/{index}": each.blocks for index, each in enumerate(members)}
        animations = enumerate(self.animations)
        return found | {f"{ANIMATIONS}/{index}": each.actions for index, each in animations}

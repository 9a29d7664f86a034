"""What the compiler asks of the host's scene: the glTF index of each thing that a node names."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from ..values import Vector
from .model import MATERIAL, OBJECT, Instance, Target

NO_TURN = (0.0, 0.0, 0.0, 1.0)


class TargetError(Exception):
    """A target is gone or unfit. The argument is a sentence that names it."""


class Stretch(NamedTuple):
    """An uneven scale that a node has taken over from its parent, in Blender's axes."""

    rows: tuple[Vector, ...]
    """The matrix from the object's location to the node's."""
    inverse_rows: tuple[Vector, ...]
    sizes: Vector
    """The node's scale for an object's of 1."""


class NodeAxes(NamedTuple):
    """How an object's or bone's transform in Blender follows from that of its glTF node.

    With `swap(x, y, z) = (x, -z, y)`, and quaternions as (x, y, z, w) in Blender's axes:
    location = after * (swap(translation) * unit) - origin, and
    rotation = after * swap(rotation) * before. Each axis of the scale is that glTF axis which
    `before` and the swap lay along it.
    """

    after: Vector = NO_TURN
    before: Vector = NO_TURN
    origin: Vector = (0.0, 0.0, 0.0)
    unit: float = 1.0
    is_connected: bool = False
    """Whether it is a bone that starts at its parent's tail, and so cannot be moved."""
    stretch: Stretch | None = None
    """For a body that would otherwise change its shape as it turns."""
    is_mirrored: bool = False
    """Whether its authored scale is negative on any axis."""


class ChosenObjects(NamedTuple):
    """What a use has to know of the objects that links may give its transform nodes."""

    usual: NodeAxes = NodeAxes()
    unusual: tuple[tuple[int, NodeAxes], ...] = ()
    """The nodes that have other axes than the usual ones."""
    placed_by: tuple[tuple[int, int], ...] = ()
    """The nodes of skinned meshes, each with that of its armature."""


class Look(NamedTuple):
    """Two nodes that show one object. Only the authored one starts visible.

    To switch, make one visible, and all others with the same `authored` invisible.
    """

    authored: int
    shown: int


class Part(NamedTuple):
    """One of the objects that make up a collection, or the children of an object."""

    target: Target
    offset: Vector
    """From the middle of all parts to its own, as a change of its location in Blender."""


class NodeIndex(Protocol):
    """The part of a `SceneIndex` that it takes to read and write transforms."""

    def node(self, target: Target, within: Instance) -> int:
        """Return the node of an object or a bone."""

    def placing_node(self, target: Target, within: Instance) -> int:
        """Return the node whose transform places an object. A skinned mesh's is its armature."""

    def parent_node(self, target: Target, within: Instance) -> int | None:
        """Return the parent of an object's `placing_node`, if it has one."""

    def axes(self, node: int) -> NodeAxes: ...


class SceneIndex(NodeIndex, Protocol):
    """Gives indices, and the same one when asked again. Each method may raise TargetError.

    `within` is the instance that the asking behaviour belongs to. Any property that glTF allows
    on such a node, material, light or camera can be named by a pointer.
    """

    def body(self, target: Target, within: Instance) -> int:
        """Return the node of the moving rigid body that an object is, or is part of."""

    def trigger(self, target: Target, within: Instance) -> int:
        """Return the node of an object that is a trigger."""

    def body_nodes(self, top: int | None) -> list[int]:
        """Return the nodes at and below a node or, for None, at and below any rigid body."""

    def gravity_strength(self) -> float:
        """Return the gravity factor of a body that falls as the scene's gravity says."""

    def member(self, target: Target, within: Instance) -> str:
        """Return the pointer of anything, such as `/materials/2`. A material is the shared one."""

    def own_materials(self, target: Target, within: Instance) -> list[int]:
        """Return an object's materials in all its looks, as ones that no other object shares."""

    def first_material(self, target: Target, within: Instance) -> Target:
        """Return the first material that an object has, or else that one below it has."""

    def is_see_through(self, material: int) -> bool:
        """Whether the alpha of a material's base colour counts."""

    def material_looks(
        self, target: Target, material: Target | None, within: Instance
    ) -> list[Look]:
        """Return what shows an object's surfaces in another material, or as authored for None."""

    def variant_looks(self, name: str, within: Instance) -> list[list[Look]]:
        """Return what shows the material variant with a name, or each of them for an empty one."""

    def parts(self, whole: Target, within: Instance) -> list[Part]:
        """Return the parts of a collection or an object. There is at least one."""

    def light(self, target: Target, within: Instance) -> tuple[int, float]:
        """Return the light of a light object, and its glTF intensity for a Power of 1."""

    def shape_key(self, target: Target, name: str, within: Instance) -> str:
        """Return the pointer of the weight of an object's shape key."""

    def animation(self, action: Target | None, target: Target | None, within: Instance) -> int:
        """Return the animation of an Action on an object.

        Without an Action it is the object's own. Without an object, it moves all that has it.
        """


class WholeScene(SceneIndex, Protocol):
    """A `SceneIndex` with what the compiler asks once for all uses."""

    def unit(self) -> float:
        """Return the Blender units in one of glTF's."""

    def clickable_nodes(self, top: int) -> list[int]:
        """Return the nodes at and below a node that a click may hit."""

    def all_nodes(self, named: Collection[int]) -> list[int]:
        """Return the node of each object and bone, in a graph that names some."""

    def placed_by(self, node: int) -> int | None:
        """Return the `placing_node` of a node's object or bone, or None if it has neither."""


class AnyScene:
    """A scene that has whatever is asked for. An object's node and material have its id."""

    def node(self, target: Target, within: Instance) -> int:
        return target.id

    placing_node = body = trigger = node

    def parent_node(self, target: Target, within: Instance) -> None:
        return None

    def body_nodes(self, top: int | None) -> list[int]:
        return []

    def gravity_strength(self) -> float:
        return 1.0

    def axes(self, node: int) -> NodeAxes:
        return NodeAxes()

    def unit(self) -> float:
        return 1.0

    def clickable_nodes(self, top: int) -> list[int]:
        return [top]

    def all_nodes(self, named: Collection[int]) -> list[int]:
        return [*named]

    def placed_by(self, node: int) -> int | None:
        return node

    def member(self, target: Target, within: Instance) -> str:
        return "/materials/0"

    def own_materials(self, target: Target, within: Instance) -> list[int]:
        return [target.id]

    def first_material(self, target: Target, within: Instance) -> Target:
        return Target(MATERIAL, 0, target.name)

    def is_see_through(self, material: int) -> bool:
        return False

    def material_looks(
        self, target: Target, material: Target | None, within: Instance
    ) -> list[Look]:
        return [Look(0, 0)]

    def variant_looks(self, name: str, within: Instance) -> list[list[Look]]:
        return [[Look(0, 0)]]

    def parts(self, whole: Target, within: Instance) -> list[Part]:
        return [Part(Target(OBJECT, 0, whole.name), (0.0, 0.0, 0.0))]

    def light(self, target: Target, within: Instance) -> tuple[int, float]:
        return 0, 1.0

    def shape_key(self, target: Target, name: str, within: Instance) -> str:
        return "/nodes/0/weights/0"

    def animation(self, action: Target | None, target: Target | None, within: Instance) -> int:
        return 0

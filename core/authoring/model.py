"""Behaviour trees as plain data. A host reads its node trees into these, and never the reverse."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ..values import Value

FLOW = "flow"
ANGLE, ROTATION, COLOUR = "angle", "rotation", "colour"
"""Socket types besides those of `values`. An angle is a float in radians, shown in degrees. A
rotation's constant is XYZ Euler angles in radians, and on a link it is a quaternion (x, y, z, w).
A colour is a linear RGBA float4."""
OBJECT, MATERIAL, ACTION, LIGHT, CAMERA = "object", "material", "action", "light", "camera"
"""Socket types whose constant is a `Target` or None. An object socket with None means Self."""
COLLECTION = "collection"
"""The same, for what only the compiler can look into. A graph has no value for it."""

GROUP, GROUP_INPUT, GROUP_OUTPUT = "group", "groupInput", "groupOutput"
"""Kinds of node that have no definition. Their sockets have the keys of a tree's interface."""

Instance = tuple[int, ...]
"""The ids of the objects that instance a collection, outermost first; empty in the scene itself."""
SettingValue = bool | int | float | str


class Target(NamedTuple):
    """A data-block of the host that a node acts on."""

    kind: str
    """OBJECT, MATERIAL, ACTION, LIGHT, CAMERA or COLLECTION."""
    id: int
    name: str
    bone: str = ""


class Socket(NamedTuple):
    """A socket of a node, or of a tree's interface."""

    key: str
    """Identifies it among its node's inputs, or among its outputs. Files store it."""
    label: str
    type: str
    default: Value = None


@dataclass(frozen=True, slots=True)
class TreeNode:
    """One node of a tree."""

    name: str
    """Unique in its tree."""
    kind: str
    """The id of a `NodeDefinition`, or GROUP, GROUP_INPUT or GROUP_OUTPUT."""
    settings: Mapping[str, SettingValue | Target | None] = field(default_factory=dict)
    inputs: Mapping[str, Value] = field(default_factory=dict)
    """By socket key, the constant that an input has while nothing is linked to it."""
    group: Tree | None = None
    label: str = ""
    is_muted: bool = False
    position: tuple[float, float] = (0.0, 0.0)
    """Of its top left corner, in Blender's units, with y upwards."""
    origin: int = -1
    """Its index in the imported graph that it was made from. Such nodes run in that order."""


class TreeLink(NamedTuple):
    """A link, by node names and socket keys. The host leaves out reroutes and muted links."""

    from_node: str
    from_socket: str
    to_node: str
    to_socket: str


class Scope(StrEnum):
    """Which nodes share a variable."""

    USE = "USE"
    """Each use of the declaring tree, as a behaviour or a group, has its own."""
    SCENE = "SCENE"
    """All trees that declare this name so share one."""


class VariableDeclaration(NamedTuple):
    """Nodes find a variable by name, in their own tree and then in the trees around it."""

    name: str
    type: str
    initial: Value
    scope: Scope = Scope.USE


class EventDeclaration(NamedTuple):
    """A custom event. Nodes find it by name, as they do a variable."""

    name: str
    values: Sequence[Socket] = ()
    is_external: bool = True
    """Whether its name is its id in the file, by which other programs send and receive it."""


@dataclass(eq=False, slots=True)
class Tree:
    """A behaviour or a node group. It is not changed once made, and is compared by identity."""

    id: int
    name: str
    nodes: Sequence[TreeNode] = ()
    links: Sequence[TreeLink] = ()
    inputs: Sequence[Socket] = ()
    outputs: Sequence[Socket] = ()
    variables: Sequence[VariableDeclaration] = ()
    events: Sequence[EventDeclaration] = ()
    extras: str = ""
    """JSON with what else an imported graph had, such as its name, to be written back."""

    def variable_named(self, name: str) -> VariableDeclaration | None:
        """Return the tree's own declaration of a variable."""
        return next((each for each in self.variables if each.name == name), None)


class Use(NamedTuple):
    """One entry in the behaviours of an object or a scene."""

    tree: Tree
    owner: Target | None = None
    """Self. None for a scene's behaviour, and for an imported graph."""
    inputs: Mapping[str, Value] = {}
    """By key, the values of the tree's inputs. One that is left out has its default."""
    instance: Instance = ()
    key: str = ""
    """Tells it from its owner's other behaviours, and stays the same through edits."""


class NodePath(NamedTuple):
    """Where a compiled node comes from."""

    use: int
    """The position of the use among those that were compiled."""
    names: tuple[str, ...]
    """The names of the group nodes that lead to it, and then its own."""

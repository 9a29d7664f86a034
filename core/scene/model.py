"""The properties and hierarchy of a scene. Their current values live in a player's slots."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING

from ..values import Value
from .animation import Animation
from .hierarchy import SceneNode, ancestry
from .node_matrices import NodeMatrices
from .properties import DerivedProperty, StoredProperty

if TYPE_CHECKING:
    from .rigid_bodies import SceneBodies

VISIBLE, SELECTABLE, HOVERABLE = "visible", "selectable", "hoverable"
NODES, ANIMATIONS = "/nodes", "/animations"
DELAYS = "/extensions/KHR_interactivity/delays"
EVENTS = "/extensions/KHR_interactivity/events"


@dataclass
class SceneModel:
    """The glTF object model: the properties that pointers can name, and the node hierarchy."""

    derive: Callable[[SceneModel, str, str | None], DerivedProperty | None]
    """The format's look-up of read-only properties, by pointer and wanted type."""
    initial: list[Value] = field(default_factory=list)
    stored: dict[str, StoredProperty] = field(default_factory=dict)
    """The stored properties by pointer, in slot order."""
    nodes: list[SceneNode] = field(default_factory=list)
    shown: set[int] = field(default_factory=set)
    """The nodes of the default scene."""
    flags: dict[str, dict[int, int]] = field(default_factory=dict)
    """For each inherited flag, the slots of the nodes that carry it."""
    animations: dict[str, Animation] = field(default_factory=dict)
    """The valid animations, by reference."""
    names: dict[str, list[str | None]] = field(default_factory=dict)
    """For each collection's pointer, the names of its members."""
    camera: int = 0
    """The first slot of the active camera, which is laid out by `Camera.slots`."""
    own_flags: Container[str] = ()
    """The flags that hold for a node alone, and not for those below it."""
    bodies: SceneBodies | None = None

    def add(
        self, pointer: str, type_: str, value: Value, mutable: bool = True, rotation: bool = False
    ) -> int:
        """Add a stored property with its initial value, and return its slot."""
        slot = len(self.initial)
        self.initial.append(value)
        self.stored[pointer] = StoredProperty(type_, slot, mutable, rotation)
        return slot

    def find(
        self, pointer: str, type_: str | None = None
    ) -> StoredProperty | DerivedProperty | None:
        """Return the property at a pointer, or None if there is none of the wanted type."""
        found = self.stored.get(pointer) or self.derive(self, pointer, type_)
        return found if found and type_ in (None, found.type) else None

    def fixed_value(self, pointer: str, type_: str) -> Value:
        """Return the value of a property that never changes, or None if there is no such one."""
        found = self.find(pointer, type_)
        if isinstance(found, DerivedProperty) and found.is_fixed:
            return found.read(SimpleNamespace(slots=self.initial, delays=()))
        return None

    def ancestry(self, node: int | None) -> Iterator[int]:
        """Yield a node, then its parent, and so on up to the root."""
        return ancestry(self.nodes, node)

    def transform_slots(self, node: int) -> range:
        """Return the slots of a node's translation, rotation and scale. A matrix has the first."""
        _, _, first, basis, _ = self.nodes[node]
        return range(first, first + (1 if basis else 3))

    @cached_property
    def pointers(self) -> list[str]:
        """The pointer of each stored property, by slot."""
        return list(self.stored)

    @cached_property
    def children(self) -> list[list[int]]:
        """The children of each node."""
        children: list[list[int]] = [[] for _ in self.nodes]
        for index, node in enumerate(self.nodes):
            if node.parent is not None:
                children[node.parent].append(index)
        return children

    def subtree(self, *roots: int) -> list[int]:
        """Return some nodes and all their descendants, parents first."""
        nodes = list(roots)
        for node in nodes:
            nodes.extend(self.children[node])
        return nodes

    def allows(self, flag: str, node: int, slots: Sequence[Value]) -> bool:
        """Whether an inherited flag holds for the node and all above it."""
        return self.blocker(flag, node, slots) is None

    def blocker(self, flag: str, node: int, slots: Sequence[Value]) -> int | None:
        """Return the node or nearest ancestor that has an inherited flag off, or None."""
        carriers = self.flags[flag]
        if flag in self.own_flags:
            return None if slots[carriers[node]] else node
        up: int | None = node if carriers else None
        while up is not None and (up not in carriers or slots[carriers[up]]):
            up = self.nodes[up].parent
        return up

    @cached_property
    def matrices(self) -> NodeMatrices:
        return NodeMatrices(self.nodes)

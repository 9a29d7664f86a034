"""The variables and events that all the behaviours of one compiled graph share."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..graph import Event, Graph, Variable
from .model import EventDeclaration, NodePath, Tree

AUTHORED = "authored"
"""The name in the key of a variable that keeps a property's first value."""


class MemberKey(NamedTuple):
    """Identifies a variable or an event, and stays the same from one compile to the next."""

    name: str
    use: Hashable = None
    """The identity of the use that it belongs to; None if the scene shares it."""
    within: tuple[str, ...] = ()
    """The names that lead to the group or node that it belongs to."""
    pointer: str = ""
    """The object that it concerns, or the property whose authored value is kept."""


class VariantSwitch(NamedTuple):
    """A sequence whose first flow has to hide every variant of an object's materials."""

    node: int
    authored: str
    """The pointer of the variant that starts visible."""
    shown: str


@dataclass
class GraphTables:
    """A graph that is being compiled, with the key of each of its variables and events."""

    graph: Graph
    variables: dict[MemberKey, int] = field(default_factory=dict)
    events: dict[MemberKey, int] = field(default_factory=dict)
    paths: list[NodePath] = field(default_factory=list)
    switches: list[VariantSwitch] = field(default_factory=list)
    common_nodes: list[int] = field(default_factory=list)
    """The nodes that serve all uses, and are part of no fragment."""
    declared_events: Mapping[str, EventDeclaration] = field(default_factory=dict)
    directed: set[str] = field(default_factory=set)
    """The names of the events that some node sends to one object."""
    directed_by_link: set[str] = field(default_factory=set)
    """The names of those for which a link gives the object."""
    every_frame: Mapping[Tree, set[tuple[str, ...]]] = field(default_factory=dict)
    """By behaviour, the paths of the nodes that may run in every frame."""
    unit: float = 1.0
    """The Blender units in one of glTF's."""

    def authored(self) -> dict[int, str]:
        """Return the variables that keep a property's authored value, each with its pointer."""
        return {
            index: key.pointer
            for key, index in self.variables.items()
            if key.pointer and key.name == AUTHORED
        }

    def variable(self, key: MemberKey, variable: Variable) -> int:
        """Return the index of the variable with a key, and add it if there is none."""
        if key not in self.variables:
            self.variables[key] = len(self.graph.variables)
            self.graph.variables.append(variable)
        return self.variables[key]

    def event(self, key: MemberKey, event: Event) -> int:
        """Return the index of the event with a key, and add it if there is none."""
        if key not in self.events:
            self.events[key] = len(self.graph.events)
            self.graph.events.append(event)
        return self.events[key]

"""A behaviour graph as plain data: what readers produce and the runtime links."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .values import Value


class Constant(NamedTuple):
    value: Value


class Link(NamedTuple):
    """The socket of another node: an output value socket, or an input flow socket."""

    node: int
    socket: str


class Variable(NamedTuple):
    name: str | None
    type: str
    initial: Value


class Event(NamedTuple):
    id: str | None
    """The name that the outside knows it by; None for an event internal to the graph."""
    name: str | None
    values: Mapping[str, Variable]


class Sockets(NamedTuple):
    """The sockets of one node, with the types of those that carry values."""

    inputs: Mapping[str, str] = {}
    outputs: Mapping[str, str] = {}
    flow_inputs: tuple[str, ...] = ()
    flow_outputs: tuple[str, ...] = ()


@dataclass(slots=True)
class Node:
    op: str
    """A key of the operation registry, unless `supported` is false."""
    sockets: Sockets
    config: Mapping[str, Any]
    inputs: Mapping[str, Constant | Link]
    flows: Mapping[str, Link]
    origin: int
    """The node's index in the file. A node that the reader added has that of the node it serves."""
    supported: bool = True
    ignored: tuple[tuple[str, str], ...] = ()
    """The flows and configuration in the file that the operation does not have."""

    @property
    def has_flows(self) -> bool:
        return bool(self.sockets.flow_inputs or self.sockets.flow_outputs)

    @property
    def is_handler(self) -> bool:
        return bool(self.sockets.flow_outputs) and not self.sockets.flow_inputs

    @property
    def links(self) -> list[Link]:
        """The sockets that it reads values from."""
        return [source for source in self.inputs.values() if type(source) is Link]

    @property
    def sources(self) -> list[int]:
        return [link.node for link in self.links]


class Schedule(NamedTuple):
    """The phases (see runtime/phases.py) that follow a frame's inputs, in order."""

    first_frame: tuple[str, ...]
    later_frames: tuple[str, ...]


@dataclass(slots=True)
class Graph:
    schedule: Schedule
    location: str
    name: str | None = None
    variables: list[Variable] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    """The file's nodes at their own indices, then any that the reader added."""
    order: list[int] = field(default_factory=list)
    """Every node index, each after those it reads values from."""

    def locate(self, node: int) -> str:
        return f"{self.location}/nodes/{self.nodes[node].origin}"

    def describe(self, node: int) -> str:
        return f"node {self.nodes[node].origin} ({self.nodes[node].op})"

    def with_inputs(self, nodes: Iterable[int]) -> set[int]:
        """Some nodes, and the value nodes that they read, however indirectly."""
        pending = list(nodes)
        found = set(pending)
        for index in pending:
            for source in self.nodes[index].sources:
                if source not in found and not self.nodes[source].has_flows:
                    found.add(source)
                    pending.append(source)
        return found

    def using(self, *ops: str) -> Iterator[Node]:
        return (node for node in self.nodes if node.op in ops and node.supported)

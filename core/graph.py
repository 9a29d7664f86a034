"""A behaviour graph as plain data: what readers produce and the runtime links."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from .values import Value


class Constant(NamedTuple):
    """The value of an input socket that has no link."""

    value: Value


class EditableConstant(Constant):
    """A constant that is read from a list, in which an edit may replace it while the graph runs.

    As a tuple it keeps its first value, so read and compare only `value`.
    """

    values: list[Value]
    position: int

    @classmethod
    def at(cls, values: list[Value], position: int) -> Self:
        found = tuple.__new__(cls, (values[position],))
        found.values, found.position = values, position
        return found

    @property
    def value(self) -> Value:
        return self.values[self.position]

    def __repr__(self) -> str:
        return repr(Constant(self.value))


class Link(NamedTuple):
    """The socket of another node: an output value socket, or an input flow socket."""

    node: int
    socket: str


class Variable(NamedTuple):
    """A variable of the graph, or one of the values that a custom event carries."""

    name: str | None
    type: str
    initial: Value


class Event(NamedTuple):
    """A custom event that the graph declares."""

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


class NodeSource(NamedTuple):
    """Where a node comes from, in a format whose nodes are not simply the graph's."""

    location: str
    number: int
    """The node's index in the file. Its copies for several contexts share that index."""
    subject: str = ""
    """What the node acts on, in words."""
    context: str = ""
    """The name of the node's execution context; empty where the file has only one."""
    title: str = ""
    """For a compiled node, the tree node that it is part of. `context` is then the behaviour."""


class Usage(NamedTuple):
    """What a node may do to the scene and the graph. In a pointer, `*` stands for any index."""

    reads: tuple[str, ...] = ()
    """Pointers to the scene properties that the node may read."""
    writes: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """Pointers to the scene objects or properties that the node mentions."""
    clicks: tuple[str, ...] = ()
    """Pointers to the scene nodes whose clicks the node listens for."""
    hovers: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    """The codes of the keys that the node listens for, such as `KeyA`, or `*`."""
    property: str | None = None
    """The one property that the node's `pointer` setting names, if it has that setting."""
    attached_to: int | None = None
    """The scene node that a click or hover handler's settings attach it to."""
    starts_animations: bool = False
    gets: tuple[int, ...] = ()
    """The variables that the node reads. Set only by formats in which nothing else reaches them."""
    sets: tuple[int, ...] = ()
    sends: int | None = None
    """The custom event that the node queues for the next frame."""
    receives: int | None = None
    right_clicks: bool = False
    """Whether the clicks that it listens for are those of the right mouse button."""
    trigger: int | None = None
    """The scene node whose trigger the node listens to."""


NO_USAGE = Usage()


class FormatTraits(NamedTuple):
    """How the graphs of a file format differ, as far as code for all formats has to know."""

    name: str
    has_static_types: bool
    """Whether a socket's type is fixed. Then a string is a reference, and never text."""
    error_flow: str
    """The name of the output flow that fires when a node fails."""
    click_handler: str
    """What the format's users call a node that listens for clicks."""
    is_editable: bool = False
    """Whether a host can edit its graphs, and export them."""


FAN_OUT = "adapter/fanOut"
"""The operation that a reader adds where one output flow leads to several nodes."""


@dataclass(slots=True)
class Node:
    """One node of a graph: its operation, settings and links."""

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
    source: NodeSource | None = None
    usage: Usage = NO_USAGE

    @property
    def is_fan_out(self) -> bool:
        return self.op == FAN_OUT

    @property
    def has_flows(self) -> bool:
        return bool(self.sockets.flow_inputs or self.sockets.flow_outputs)

    @property
    def is_handler(self) -> bool:
        """Whether the node is an event handler: it has output flows, but no input flow."""
        return bool(self.sockets.flow_outputs) and not self.sockets.flow_inputs

    @property
    def is_trigger(self) -> bool:
        """Whether a flow may begin here. Outside glTF, such a node may have input flows too."""
        return self.is_handler or bool(self.config.get("starts"))

    @property
    def links(self) -> list[Link]:
        """The output sockets that the node reads values from."""
        return [source for source in self.inputs.values() if type(source) is Link]

    @property
    def input_nodes(self) -> list[int]:
        return [source.node for source in self.inputs.values() if type(source) is Link]


class LabelledBox(NamedTuple):
    """A labelled box around some nodes."""

    label: str
    colour: tuple[float, ...] | None
    nodes: tuple[int, ...]


class SavedLayout(NamedTuple):
    """One workspace of the editor that wrote the file, with the positions of its nodes."""

    title: str
    places: Mapping[int, tuple[float, float]]
    """The position of each node, in Blender's units, with y downwards."""
    labelled_boxes: tuple[LabelledBox, ...] = ()


PHYSICS = "scene bodies"
"""The phase that simulates the scene's own rigid bodies. Without it, a graph ignores them."""


class Schedule(NamedTuple):
    """The phases (see runtime/phases.py) that follow a frame's inputs, in order."""

    first_frame: tuple[str, ...]
    later_frames: tuple[str, ...]


@dataclass(slots=True)
class SlotLayout:
    """Where the nodes of a linked graph keep their state."""

    first_output: dict[int, int] = field(default_factory=dict)
    """By flow node: the slot of its first output value."""
    private: dict[int, list[int]] = field(default_factory=dict)
    """By node: the slots of the state that no other node reads."""
    size: int = 0
    """How many slots there are at least, with those of the scene and the variables."""

    def release(self, node: int) -> None:
        """Take a node's slots from it. If it is linked again, it gets new ones."""
        self.first_output.pop(node, None)
        self.private.pop(node, None)


@dataclass(slots=True)
class Patching:
    """What it takes to change a graph while it runs. Its nodes then keep their indices."""

    most_variables: int
    """How many variables there are slots for."""
    ranking: Sequence[int] = ()
    """Once it is patched, the nodes in the order that their indices would have in a new graph."""
    layout: SlotLayout | None = None
    """That of the patched run. Any further player takes it over, so that snapshots fit."""
    most_properties: int = 0
    """How many of the scene's properties there are slots for, if nodes may be added to it."""


@dataclass(slots=True)
class Graph:
    """A behaviour graph of any format. Nodes refer to each other by their index in `nodes`."""

    format: FormatTraits
    schedule: Schedule
    location: str
    name: str | None = None
    variables: list[Variable] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    """The file's nodes at their own indices, then any that the reader added."""
    order: list[int] = field(default_factory=list)
    """Every node index, each after those it reads values from."""
    saved_layouts: list[SavedLayout] = field(default_factory=list)
    patching: Patching | None = None
    """None for a graph that stays as it is."""
    logged_contexts: set[str] = field(default_factory=set)
    """The execution contexts for which the file turns the verbose log on."""
    variable_locations: Sequence[str] = ()
    """Where the file has each variable, for a graph that is merged from several."""

    def first_variable(self, properties: int) -> int:
        """Return the slot of the first variable, in a scene with so many stored properties."""
        return max(properties, self.patching.most_properties if self.patching else 0)

    def source_of(self, node: int) -> NodeSource:
        """Return where in the file a node comes from, or the node that it was added for."""
        origin = self.nodes[node].origin
        return self.nodes[origin].source or NodeSource(f"{self.location}/nodes/{origin}", origin)

    def locate(self, node: int) -> str:
        """Return the JSON pointer of a node in its file."""
        return self.source_of(node).location

    def locate_variable(self, index: int) -> str:
        """Return the JSON pointer of a variable in its file."""
        own = self.variable_locations
        return own[index] if own else f"{self.location}/variables/{index}"

    def describe(self, node: int) -> str:
        """Return a node's number and operation, for the middle of a message."""
        _, number, _, context, title = self.source_of(node)
        if title:
            return f"{title} in {context}"
        return f"node {number} ({self.nodes[node].op}){f' of {context}' if context else ''}"

    def is_entry(self, link: Link) -> bool:
        """Whether a flow leads to an input flow socket that exists."""
        return link.socket in self.nodes[link.node].sockets.flow_inputs

    def flow_targets(self, node: int) -> Iterator[tuple[str, Link]]:
        """Yield each output flow of a node with each of its targets, in the order that they run."""
        for name, link in self.nodes[node].flows.items():
            fan = self.nodes[link.node]
            yield from ((name, each) for each in (fan.flows.values() if fan.is_fan_out else [link]))

    def fan_out(self, node: int, targets: Sequence[Link]) -> Link:
        """Return the link by which a node's output flow reaches some targets in order.

        For several targets, this adds a `FAN_OUT` node to the graph.
        """
        if len(targets) == 1:
            return targets[0]
        flows = {str(place): target for place, target in enumerate(targets)}
        self.order.append(len(self.nodes))
        self.nodes.append(
            Node(FAN_OUT, Sockets({}, {}, ("in",), tuple(flows)), {}, {}, flows, node)
        )
        return Link(len(self.nodes) - 1, "in")

    def with_inputs(self, nodes: Iterable[int]) -> set[int]:
        """Return some nodes together with the value nodes that they read, however indirectly."""
        pending = list(nodes)
        found = set(pending)
        for index in pending:
            for source in self.nodes[index].input_nodes:
                if source not in found and not self.nodes[source].has_flows:
                    found.add(source)
                    pending.append(source)
        return found

    def with_flows(self, nodes: Iterable[int]) -> set[int]:
        """Return some nodes together with those that their flows lead to, however indirectly."""
        pending = list(nodes)
        found = set(pending)
        for index in pending:
            for link in self.nodes[index].flows.values():
                if link.node not in found:
                    found.add(link.node)
                    pending.append(link.node)
        return found

    def using(self, *ops: str) -> Iterator[Node]:
        """Return the supported nodes that have one of some operations."""
        return (node for node in self.nodes if node.op in ops and node.supported)

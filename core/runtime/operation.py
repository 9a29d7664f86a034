"""What an operation is: its sockets, settings and behaviour, and what other code may ask of it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from ..diagnostics import quote
from ..graph import NO_USAGE, Graph, Node, Sockets, Usage
from ..values import DEFAULTS, DYNAMIC, STRING, Value
from .node_context import NodeContext
from .operands import Operand
from .steps import Step

WORD = re.compile(r"NaN|OkLCh|[A-Z]?[a-z]+|[A-Z]|[0-9][0-9x]*D?")
ADAPTERS = "FLOWGRAPH_adapters"
"""The extension of adapters: operations that no file can name, and only a reader can add."""


class NodeError(Exception):
    """A node does not fit its operation. `path` leads from the node to the faulty part."""

    def __init__(self, code: str, message: str, *path: str) -> None:
        self.code, self.message, self.path = code, message, path
        self.others: list[NodeError] = []
        """Further faults of the same node."""


class SocketContext(NamedTuple):
    """What the sockets of a node may depend on."""

    graph: Graph
    config: Mapping[str, Any]
    input_types: Mapping[str, str]
    flow_ids: tuple[str, ...]

    def type_of(self, socket: str) -> str:
        """Return the type that an input is given. Raises NodeError if the input is missing."""
        if socket not in self.input_types:
            raise _missing(socket)
        return self.input_types[socket]


class SettingContext(NamedTuple):
    """What the indices in a configuration refer to."""

    graph: Graph
    types: list[str]


REQUIRED: Any = object()


class Setting(NamedTuple):
    """A configuration property. `parse` takes its JSON array, and raises ValueError."""

    parse: Callable[[list[Any], SettingContext], Any]
    default: Any = REQUIRED


LinkValues = Callable[[NodeContext], Operand | dict[str, Operand]]
"""Links a value node. It returns operands by output, or one (of a tuple, for several outputs)."""
LinkFlows = Callable[[NodeContext], Step | dict[str, Step] | None]
"""Links a flow node. It returns steps by input flow, or a single step for `in`."""


@dataclass(frozen=True, slots=True)
class Operation:
    """The one definition of a kind of node. It has either `link_values` or `link_flows`."""

    name: str
    description: str
    sockets: Sockets | Callable[[SocketContext], Sockets]
    settings: Mapping[str, Setting] = field(default_factory=dict)
    link_values: LinkValues | None = None
    link_flows: LinkFlows | None = None
    extension: str | None = None
    is_random: bool = False
    overloads: tuple[Sockets, ...] = ()
    """The sockets of each overload, if the operation is a pure function."""
    functions: Mapping[tuple[str, ...], Any] = field(default_factory=dict)
    """What a pure function computes, by the types of its inputs."""
    usage: Callable[[Node], Usage] | None = None
    """Tells what a node of this operation reads, writes and listens for."""
    title: str = ""
    """The name in the editor, where the words of `name` do not serve."""
    hides_nan: bool = False
    """Whether the operation turns NaN into false or 0, so that `OnNaN` has to stop before it."""
    has_open_flows: bool = False
    """Whether a node has as many output flows as are linked."""
    has_effect: bool = True
    """False if running the operation changes nothing that a user could notice."""
    is_custom: bool = False
    """Whether another add-on has defined the operation."""
    node_indices: tuple[str, ...] = ()
    """The int sockets that hold the index of a scene node."""
    defaults: Mapping[str, Value] = field(default_factory=dict)
    """The inputs that a file may leave out, with their values. Custom outputs start with theirs."""

    @property
    def open_sockets(self) -> dict[str, str]:
        """The sockets of type `string` or `any`. glTF has neither, so a graph gives them a type."""
        sides = self.sockets[:2] if isinstance(self.sockets, Sockets) else ()
        return {id_: t for side in sides for id_, t in side.items() if t in (STRING, DYNAMIC)}

    def typed_sockets(self, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> Sockets:
        """Return the fixed sockets, with the types that a graph gives to the open ones.

        A string stays as it is unless it is given a custom type.
        """
        assert isinstance(self.sockets, Sockets)

        def chosen(own: str, given: str) -> str:
            return given if own == DYNAMIC or (own == STRING and given not in DEFAULTS) else own

        typed = (
            {id_: chosen(type_, given.get(id_, type_)) for id_, type_ in own.items()}
            for own, given in ((self.sockets.inputs, inputs), (self.sockets.outputs, outputs))
        )
        return self.sockets._replace(inputs=next(typed), outputs=next(typed))

    def usage_of(self, node: Node) -> Usage:
        return self.usage(node) if self.usage else NO_USAGE

    def sockets_at(self, context: SocketContext) -> Sockets:
        """Return a node's sockets. Raises NodeError for a missing or mistyped input."""
        sockets = self.sockets if isinstance(self.sockets, Sockets) else self.sockets(context)
        faults = []
        for name, wanted in sockets.inputs.items():
            given = context.input_types.get(name)
            if given is None:
                faults.append(_missing(name))
            elif given != wanted:
                message = f"takes {wanted} at {quote(name)}, not {given}"
                faults.append(NodeError("input-type", message, "values", name))
        if faults:
            faults[0].others = faults[1:]
            raise faults[0]
        return sockets

    def configure(
        self, given: Mapping[str, list[Any]], scope: SettingContext
    ) -> tuple[dict[str, Any], NodeError | None]:
        """Parse a node's configuration, and return it with None, or the defaults with the fault.

        Raises the fault, a NodeError, where the setting has no default.
        """
        config = {}
        for name, setting in self.settings.items():
            if name not in given and self.is_custom:
                config[name] = setting.default
                continue
            if name not in given:
                fault = NodeError("configuration", f"needs the configuration {quote(name)}")
                break
            try:
                config[name] = setting.parse(given[name], scope)
            except ValueError as why:
                message = f"cannot use {quote(given[name])} as its {quote(name)}: {why}"
                fault = NodeError("configuration", message, "configuration", name)
                break
        else:
            return config, None
        if setting.default is REQUIRED:
            raise fault
        return {name: each.default for name, each in self.settings.items()}, fault


REGISTRY: dict[str, Operation] = {}
"""Every operation, by name. Importing `ops`, or a format's reader, fills it."""
UNSUPPORTED = Operation("", "", Sockets())


def register(op: Operation) -> None:
    if op.name in REGISTRY:
        raise ValueError(f"{op.name} is already defined")
    REGISTRY[op.name] = op


def operation_of(node: Node) -> Operation:
    """Return a node's operation, or a blank one if the node is not supported."""
    return REGISTRY.get(node.op, UNSUPPORTED) if node.supported else UNSUPPORTED


def title_of(name: str) -> str:
    """Return what the editor calls an operation: `flow/setDelay` is Set Delay."""
    if name in REGISTRY:
        return REGISTRY[name].title or as_words(name.partition("/")[2])
    family, slash, own = name.partition("/")
    is_known_family = any(each.startswith(family + slash) for each in REGISTRY)
    return as_words(own if own and is_known_family else name) or name


@cache
def as_words(name: str) -> str:
    """Spell a camel-case name as a title: `setDelay` is Set Delay."""
    return " ".join(word[0].upper() + word[1:] for word in WORD.findall(name))


def _missing(socket: str) -> NodeError:
    return NodeError("missing-input", f"needs an input {quote(socket)}")

"""What an operation is, and the ways to define one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ..diagnostics import quote
from ..graph import Graph, Sockets, Usage
from ..runtime.machine import Step
from ..runtime.node_context import NodeContext
from ..runtime.operands import Operand

ADAPTERS = "FLOWGRAPH_adapters"
"""The extension of the operations that only a reader can put into a graph."""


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
"""Gives an operand for each output, or a single one; for several outputs that gives a tuple."""
LinkFlows = Callable[[NodeContext], Step | dict[str, Step] | None]
"""Gives a step for each input flow, or a single one for `in`."""


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    description: str
    sockets: Sockets | Callable[[SocketContext], Sockets]
    settings: Mapping[str, Setting] = field(default_factory=dict)
    link_values: LinkValues | None = None
    link_flows: LinkFlows | None = None
    extension: str | None = None
    is_random: bool = False
    overloads: tuple[Sockets, ...] = ()
    """All the sockets that a function can have."""
    functions: Mapping[tuple[str, ...], Any] = field(default_factory=dict)
    """What a function computes, by the types of its inputs."""
    usage: Usage = Usage()  # noqa: RUF009 (immutable)

    def sockets_at(self, context: SocketContext) -> Sockets:
        """Raises NodeError unless the node has every input, with the right type."""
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
        """The configuration to use and, if that is the default one, what was wrong.

        Raises NodeError instead where the operation has no default.
        """
        config = {}
        for name, setting in self.settings.items():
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
_Values = TypeVar("_Values", bound=LinkValues)
_Flows = TypeVar("_Flows", bound=LinkFlows)


def register(op: Operation) -> None:
    if op.name in REGISTRY:
        raise ValueError(f"{op.name} is already defined")
    REGISTRY[op.name] = op


def value_op(
    name: str, sockets: Sockets | Callable[[SocketContext], Sockets], **details: Any
) -> Callable[[_Values], _Values]:
    """Define an operation without flows. The function links it; its docstring describes it."""

    def define(link: _Values) -> _Values:
        register(Operation(name, _summary(link), sockets, link_values=link, **details))
        return link

    return define


def flow_op(
    name: str, sockets: Sockets | Callable[[SocketContext], Sockets], **details: Any
) -> Callable[[_Flows], _Flows]:
    """Define an operation with flows. The function links it; its docstring describes it."""

    def define(link: _Flows) -> _Flows:
        register(Operation(name, _summary(link), sockets, link_flows=link, **details))
        return link

    return define


def action_sockets(
    inputs: Mapping[str, str],
    *flow_outputs: str,
    outputs: Mapping[str, str] | None = None,
    also: tuple[str, ...] = (),
) -> Sockets:
    """The sockets of an operation entered by `in`, and by any input flows in `also`."""
    return Sockets(inputs, outputs or {}, ("in", *also), flow_outputs)


def _summary(link: Callable[..., Any]) -> str:
    return (link.__doc__ or "").partition("\n")[0]


def _missing(socket: str) -> NodeError:
    return NodeError("missing-input", f"needs an input {quote(socket)}")

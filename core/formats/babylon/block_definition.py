"""How a block class is defined, and the helpers that link one of its blocks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ...diagnostics import quote
from ...graph import Constant, Link, Sockets, Usage
from ...runtime.node_context import NodeContext
from ...runtime.operands import Function, Operand, call, constant
from ...runtime.operation import ADAPTERS, Operation, register
from ...values import Value, as_int
from .coordinator import Coordinator
from .scene import BabylonScene
from .values import ValueType, type_of

Config = Mapping[str, Value]
MOST_SOCKETS = 1000
UNSUFFIXED = {"MatrixDecompose", "MatrixCompose", "BezierCurveEasing", "FunctionReference"}
UNSUFFIXED |= {"BooleanToFloat", "BooleanToInt", "FloatToBoolean", "FloatToInt"}
UNSUFFIXED |= {"IntToBoolean", "IntToFloat"}
"""The blocks whose class names do not end in `Block`."""


class BlockSockets(NamedTuple):
    """A block's sockets, with the defaults of those that carry values."""

    inputs: Mapping[str, Value] = {}
    outputs: Mapping[str, Value] = {}
    signal_inputs: tuple[str, ...] = ()
    signal_outputs: tuple[str, ...] = ()


def execution_sockets(
    inputs: Mapping[str, Value],
    *signal_outputs: str,
    outputs: Mapping[str, Value] = {},
    extra_signal: str = "",
) -> BlockSockets:
    """Return the sockets of an execution block, which is entered by the signal `in`."""
    return BlockSockets(
        inputs, outputs, ("in", extra_signal) if extra_signal else ("in",), signal_outputs
    )


def event_sockets(
    inputs: Mapping[str, Value], outputs: Mapping[str, Value], *signal_outputs: str
) -> BlockSockets:
    """Return the sockets of an event block, which ends with the signals `done` and `out`."""
    return BlockSockets(inputs, outputs, (), (*signal_outputs, "done", "out"))


@dataclass(slots=True)
class BlockInstance:
    """One block in one execution context."""

    definition: BlockDefinition
    config: Config
    sockets: BlockSockets
    coordinator: Coordinator
    scene: BabylonScene
    graph: int
    context: int
    """The index of the block's execution context, counted over all the graphs."""
    inputs: dict[str, Constant | Link] = field(default_factory=dict)
    saved: dict[str, Value] = field(default_factory=dict)
    """The values that the file has saved for this context, by socket."""
    linked_outputs: set[str] = field(default_factory=set)
    input_types: dict[str, ValueType] = field(default_factory=dict)
    output_types: dict[str, ValueType] = field(default_factory=dict)

    def constant(self, socket: str) -> Value:
        """Return an input's constant value, or None if the input is linked."""
        source = self.inputs[socket]
        return source.value if isinstance(source, Constant) else None

    def is_given(self, socket: str) -> bool:
        """Return whether an input is linked or has a saved value."""
        return socket in self.saved or isinstance(self.inputs[socket], Link)

    def initial(self, socket: str) -> Value:
        """Return an output's saved value if that has the right type, or else its default."""
        usual, saved = self.sockets.outputs[socket], self.saved.get(socket)
        return saved if usual is None or type_of(saved) == type_of(usual) else usual


class BlockDefinition(NamedTuple):
    """A block class: its operation, its sockets, and what the reader can know about it."""

    op: str
    family: str
    sockets: Callable[[Config], BlockSockets]
    """Returns the sockets for a configuration. Raises ValueError if that does not fit."""
    output_types: Callable[[BlockInstance], Mapping[str, ValueType]]
    """Returns the types of the outputs whose types are not those of their defaults."""
    usage: Callable[[BlockInstance], Usage]
    is_cached: bool = False
    """Whether Babylon computes the block only once in an activation."""


BLOCKS: dict[str, BlockDefinition] = {}
"""The built-in block definitions, by Babylon's class name."""
_Link = TypeVar("_Link", bound=Callable[[NodeContext], Any])


def class_name(name: str) -> str:
    """Return Babylon's class name for a block, such as `FlowGraphAddBlock` for `Add`."""
    return f"FlowGraph{name}{'' if name in UNSUFFIXED else 'Block'}"


def block(
    name: str,
    sockets: BlockSockets | Callable[[Config], BlockSockets],
    output_types: Callable[[BlockInstance], Mapping[str, ValueType]] = lambda _: {},
    usage: Callable[[BlockInstance], Usage] = lambda _: Usage(),
    description: str = "",
    is_cached: bool = False,
    is_random: bool = False,
    family: str = "",
) -> Callable[[_Link], _Link]:
    """Return a decorator that defines a block.

    The decorated function links the block, and its docstring describes the block to users.
    """
    sockets_for = (lambda _: sockets) if isinstance(sockets, BlockSockets) else sockets

    def define(link: _Link) -> _Link:
        op, plain = f"babylon/{name}", sockets_for({})
        about = description or (link.__doc__ or "").partition("\n")[0]
        values, flows = (
            (None, link) if plain.signal_inputs or plain.signal_outputs else (link, None)
        )
        register(Operation(op, about, Sockets(), {}, values, flows, ADAPTERS, is_random))
        group = family or link.__module__.rpartition(".")[2]
        BLOCKS[class_name(name)] = BlockDefinition(
            op, group, sockets_for, output_types, usage, is_cached
        )
        return link

    return define


def instance_of(n: NodeContext) -> BlockInstance:
    """Return the block that a node stands for."""
    found: BlockInstance = n.config["block"]
    return found


def converted_input(
    n: NodeContext, socket: str, value_type: ValueType, convert: Function
) -> Operand:
    """Return an input's operand, through `convert` unless it is known to have the type."""
    operand = n.operand(socket)
    return operand if instance_of(n).input_types[socket] == value_type else call(convert, [operand])


def output_slot(n: NodeContext, socket: str) -> int:
    """Return the slot of an execution block's output, with its initial value set."""
    return n.output(socket, instance_of(n).initial(socket))


def or_else(operand: Operand, default: Value) -> Operand:
    """Return an operand that gives a default wherever another gives None."""
    return operand if default is None else call(_first_defined, [operand, constant(default)])


def _first_defined(value: Value, default: Value) -> Value:
    return default if value is None else value


def count_setting(config: Config, key: str, default: int) -> int:
    """Return a setting that is a number of sockets. Raises ValueError if it is not."""
    number = default if config.get(key) is None else as_int(config[key])
    if number is None or not 0 <= number <= MOST_SOCKETS:
        raise ValueError(f"{key} is a count up to {MOST_SOCKETS:,}, not {quote(config[key])}")
    return number


def list_setting(config: Config, key: str) -> tuple[Value, ...]:
    """Return a setting that is a list. Raises ValueError if it is not."""
    items = config.get(key) or ()
    if not isinstance(items, tuple) or len(items) > MOST_SOCKETS:
        raise ValueError(f"{key} is a list of up to {MOST_SOCKETS:,} items")
    return items


def text_setting(config: Config, key: str) -> str:
    """Return a setting that is a string. Raises ValueError if it is not."""
    given = config.get(key)
    if given is not None and type(given) is not str:
        raise ValueError(f"{key} is a string, not {quote(given)}")
    return given or ""

"""What a block class is, and the way to define one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ...diagnostics import quote
from ...graph import Constant, Link, Sockets, Usage
from ...runtime.node_context import NodeContext
from ...runtime.operands import Function, Operand, call, constant
from ...runtime.operation import ADAPTERS, Operation, register
from ...values import Value, as_int
from .values import Kind, kind_of

if TYPE_CHECKING:
    from .world import World

Config = Mapping[str, Value]
MOST_SOCKETS = 1000
UNSUFFIXED = {"MatrixDecompose", "MatrixCompose", "BezierCurveEasing", "FunctionReference"}
UNSUFFIXED |= {"BooleanToFloat", "BooleanToInt", "FloatToBoolean", "FloatToInt"}
UNSUFFIXED |= {"IntToBoolean", "IntToFloat"}
"""Their class names do not end in `Block`."""


class Shape(NamedTuple):
    """A block's sockets, with the defaults of those that carry values."""

    inputs: Mapping[str, Value] = {}
    outputs: Mapping[str, Value] = {}
    entries: tuple[str, ...] = ()
    exits: tuple[str, ...] = ()


def doing(
    inputs: Mapping[str, Value], *exits: str, outputs: Mapping[str, Value] = {}, also: str = ""
) -> Shape:
    return Shape(inputs, outputs, ("in", also) if also else ("in",), exits)


def event(inputs: Mapping[str, Value], outputs: Mapping[str, Value], *exits: str) -> Shape:
    return Shape(inputs, outputs, (), (*exits, "done", "out"))


@dataclass(slots=True)
class Placed:
    """One block in one execution context."""

    block: Block
    config: Config
    shape: Shape
    world: World
    graph: int
    context: int
    """Counted over all the graphs."""
    inputs: dict[str, Constant | Link] = field(default_factory=dict)
    saved: dict[str, Value] = field(default_factory=dict)
    """By socket: the context's own values."""
    takes: dict[str, Kind] = field(default_factory=dict)
    gives: dict[str, Kind] = field(default_factory=dict)

    def constant(self, socket: str) -> Value:
        """None where the input is linked."""
        source = self.inputs[socket]
        return source.value if isinstance(source, Constant) else None

    def is_given(self, socket: str) -> bool:
        return socket in self.saved or isinstance(self.inputs[socket], Link)

    def initial(self, output: str) -> Value:
        """What the context had there when it was saved, if that is of the right type."""
        usual, saved = self.shape.outputs[output], self.saved.get(output)
        return saved if usual is None or kind_of(saved) == kind_of(usual) else usual


class Block(NamedTuple):
    op: str
    family: str
    shape: Callable[[Config], Shape]
    """Raises ValueError for a configuration that does not fit."""
    gives: Callable[[Placed], Mapping[str, Kind]]
    """The kinds of outputs that are not simply those of their defaults."""
    usage: Callable[[Placed], Usage]
    is_cached: bool = False
    """Whether Babylon computes it only once in an activation."""


BLOCKS: dict[str, Block] = {}
"""By class name."""
_Link = TypeVar("_Link", bound=Callable[[NodeContext], Any])


def class_name(name: str) -> str:
    return f"FlowGraph{name}{'' if name in UNSUFFIXED else 'Block'}"


def block(
    name: str,
    shape: Shape | Callable[[Config], Shape],
    gives: Callable[[Placed], Mapping[str, Kind]] = lambda _: {},
    usage: Callable[[Placed], Usage] = lambda _: Usage(),
    description: str = "",
    is_cached: bool = False,
    is_random: bool = False,
    family: str = "",
) -> Callable[[_Link], _Link]:
    """Define a block. The function links it, and its docstring describes it."""
    shaper = (lambda _: shape) if isinstance(shape, Shape) else shape

    def define(link: _Link) -> _Link:
        op, plain = f"babylon/{name}", shaper({})
        about = description or (link.__doc__ or "").partition("\n")[0]
        values, flows = (None, link) if plain.entries or plain.exits else (link, None)
        register(Operation(op, about, Sockets(), {}, values, flows, ADAPTERS, is_random))
        group = family or link.__module__.rpartition(".")[2]
        BLOCKS[class_name(name)] = Block(op, group, shaper, gives, usage, is_cached)
        return link

    return define


def placed(n: NodeContext) -> Placed:
    found: Placed = n.config["block"]
    return found


def taken(n: NodeContext, socket: str, kind: Kind, convert: Function) -> Operand:
    """An input, converted unless it is known to be of the kind."""
    operand = n.operand(socket)
    return operand if placed(n).takes[socket] == kind else call(convert, [operand])


def output(n: NodeContext, socket: str) -> int:
    """The slot of an execution block's output."""
    return n.output(socket, placed(n).initial(socket))


def or_else(operand: Operand, default: Value) -> Operand:
    return operand if default is None else call(_first_defined, [operand, constant(default)])


def _first_defined(value: Value, default: Value) -> Value:
    return default if value is None else value


def count(config: Config, key: str, default: int) -> int:
    number = default if config.get(key) is None else as_int(config[key])
    if number is None or not 0 <= number <= MOST_SOCKETS:
        raise ValueError(f"{key} is a count up to {MOST_SOCKETS:,}, not {quote(config[key])}")
    return number


def listed(config: Config, key: str) -> tuple[Value, ...]:
    items = config.get(key) or ()
    if not isinstance(items, tuple) or len(items) > MOST_SOCKETS:
        raise ValueError(f"{key} is a list of up to {MOST_SOCKETS:,} items")
    return items


def text(config: Config, key: str) -> str:
    given = config.get(key)
    if given is not None and type(given) is not str:
        raise ValueError(f"{key} is a string, not {quote(given)}")
    return given or ""

"""Reading and writing the scene through JSON pointers."""

from collections.abc import Callable, Hashable
from functools import cache
from itertools import repeat

from ..diagnostics import quote
from ..graph import Node, Sockets, Usage
from ..pointer_template import PointerTemplate
from ..runtime.machine import Machine
from ..runtime.node_context import NodeContext
from ..runtime.operands import (
    PYTHON_CALL,
    ZIP,
    IndirectOperand,
    MatrixOperand,
    Operand,
    call,
    computed,
    constant,
    stored,
)
from ..runtime.operation import NodeError, Setting, SocketContext
from ..runtime.steps import Step
from ..scene.properties import DerivedProperty, StoredProperty
from ..scene_usage import pattern_of
from ..values import BOOL, Value, default
from . import settings
from .definition import action_sockets, flow_op, value_op
from .slot_writes import interpolation_sockets, interpolator, setter

Found = StoredProperty | DerivedProperty | None
Use = Callable[[Machine, str, Found], Value]
POINTER = {"pointer": Setting(settings.template), "type": Setting(settings.value_type)}
_NO_KEY = constant(())


def _parameters(context: SocketContext, *reserved: str) -> dict[str, str]:
    parameters = dict(context.config["pointer"].parameters)
    for name in reserved:
        if name in parameters:
            message = f"has an input {quote(name)} of its own, so no parameter can have that name"
            raise NodeError("configuration", message, "configuration", "pointer")
    return parameters


class _Table(dict[Hashable, Value]):
    """A cache of what a template's arguments stand for, within a bound on memory."""

    def __init__(self, find: Callable[[Value], Value], size: int) -> None:
        self._find, self._size = find, size

    def __missing__(self, key: Hashable) -> Value:
        if len(self) > self._size:
            self.clear()
        found = self[key] = self._find(key)
        return found


def _finder(n: NodeContext, use: Use) -> Callable[[Value], Value]:
    """Return the function that gives what `use` makes of the property that a key names."""
    template: PointerTemplate = n.config["pointer"]
    type_, machine, is_single = n.config["type"], n.machine, len(template.parameters) == 1
    shared, name = n.shared(), (template, type_, use)

    def find(key: Value) -> Value:
        pointer = template.fill([key] if is_single else key)
        return use(machine, type_, None if pointer is None else machine.scene.find(pointer, type_))

    if not template.parameters:
        return find
    if name not in shared:
        shared[name] = _Table(find, len(machine.scene.stored) + 1024).__getitem__
    found: Callable[[Value], Value] = shared[name]
    return found


def _key(n: NodeContext) -> Operand:
    """Return an operand for the pointer's one argument, or else for the tuple of them."""
    arguments = [n.operand(name) for name, _ in n.config["pointer"].parameters]
    if len(arguments) == 1:
        return arguments[0]
    return call(ZIP, arguments) if arguments else _NO_KEY


def _target(n: NodeContext) -> Operand:
    """Return an operand for the `StoredProperty` that the node now writes, or None."""
    return call(_finder(n, _writable), [_key(n)])


def _writable(_machine: Machine, _type: str, found: Found) -> StoredProperty | None:
    return found if isinstance(found, StoredProperty) and found.mutable else None


def _value(machine: Machine, type_: str, found: Found) -> Operand:
    state, fallback = machine.state, default(type_)
    if found is None:
        return constant(fallback)
    if isinstance(found, StoredProperty):
        return stored(state.slots, found.slot)
    if found.is_fixed:
        return constant(found.read(state))
    if found.matrix:
        compute = (
            machine.scene.matrices.world if found.matrix.is_world else machine.scene.matrices.local
        )
        stream = map(compute, repeat(found.matrix.node), repeat(state.slots))
        return MatrixOperand(stream, found.matrix)
    read = found.read
    return computed(lambda: read(state) or fallback)


def _validity(machine: Machine, _type: str, found: Found) -> Operand:
    if isinstance(found, DerivedProperty) and found.may_vanish:
        return computed(lambda: found.read(machine.state) is not None)
    return constant(found is not None)


@cache
def _streaming(use: Use) -> Use:
    return lambda *arguments: use(*arguments).stream


def _read(n: NodeContext, use: Use) -> Operand:
    """Return an operand that reads through the node's pointer. `use` gives a property's operand."""
    key, find = _key(n), _finder(n, use)
    if key.is_constant:
        found: Operand = find(key.get())
        return found
    streams = map(_finder(n, _streaming(use)), key.stream)
    return IndirectOperand(map(next, streams), key.cost + 1 + PYTHON_CALL, key, find)


def _usage(is_read: bool, is_written: bool) -> Callable[[Node], Usage]:
    def usage(node: Node) -> Usage:
        named = (pattern_of(node),)
        return Usage(
            named if is_read else (), named if is_written else (), named, property=named[0]
        )

    return usage


def _get_sockets(context: SocketContext) -> Sockets:
    return Sockets(_parameters(context), {"value": context.config["type"], "isValid": BOOL})


@value_op(
    "pointer/get",
    _get_sockets,
    settings=POINTER,
    title="Get Pointer",
    usage=_usage(is_read=True, is_written=False),
)
def get_pointer(n: NodeContext) -> dict[str, Operand]:
    """The value of a scene property."""
    return {"value": _read(n, _value), "isValid": _read(n, _validity)}


def _set_sockets(context: SocketContext) -> Sockets:
    return action_sockets(
        {**_parameters(context, "value"), "value": context.config["type"]}, "out", "err"
    )


@flow_op(
    "pointer/set",
    _set_sockets,
    settings=POINTER,
    title="Set Pointer",
    usage=_usage(is_read=False, is_written=True),
)
def set_pointer(n: NodeContext) -> Step:
    """Sets a scene property."""
    return setter(n, _target(n), n.operand("value"))


def _interpolate_sockets(context: SocketContext) -> Sockets:
    parameters = _parameters(context, "value", "duration", "p1", "p2")
    return interpolation_sockets(context.config["type"], "type", parameters)


@flow_op(
    "pointer/interpolate",
    _interpolate_sockets,
    settings=POINTER,
    title="Interpolate Pointer",
    usage=_usage(is_read=True, is_written=True),
)
def interpolate_pointer(n: NodeContext) -> Step:
    """Eases a scene property to a value over time."""
    return interpolator(n, _target(n))

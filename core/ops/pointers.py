"""Reading and writing the scene through JSON pointers."""

from collections.abc import Callable, Hashable
from functools import cache

from ..diagnostics import quote
from ..graph import Node, Sockets, Usage
from ..pointer_template import PointerTemplate
from ..runtime.machine import Machine
from ..runtime.node_context import NodeContext
from ..runtime.operands import PYTHON_CALL, ZIP, Operand, call, computed, constant, stored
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


def _look_up(n: NodeContext, use: Use) -> Operand:
    """Return an operand for what `use` makes of the property that the node's pointer now names."""
    template: PointerTemplate = n.config["pointer"]
    type_, machine = n.config["type"], n.machine
    if not template.parameters:
        return constant(use(machine, type_, machine.scene.find(template.fill(()) or "", type_)))
    arguments = [n.operand(name) for name, _ in template.parameters]
    is_single = len(arguments) == 1

    def find(key: Value) -> Value:
        pointer = template.fill([key] if is_single else key)
        return use(machine, type_, None if pointer is None else machine.scene.find(pointer, type_))

    if all(each.is_constant for each in arguments):
        key = [each.get() for each in arguments]
        return constant(find(key[0] if is_single else key))
    table = _Table(find, len(machine.scene.stored) + 1024)
    table = n.shared().setdefault((template, type_, use), table)
    return call(table.__getitem__, arguments if is_single else [call(ZIP, arguments)])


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
    if all(each.is_constant for each in n.operands()):
        found: Operand = _look_up(n, use).get()
        return found
    streams = _look_up(n, _streaming(use))
    return Operand(map(next, streams.stream), streams.cost + PYTHON_CALL)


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
    return setter(n, _look_up(n, _writable), n.operand("value").stream)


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
    return interpolator(n, _look_up(n, _writable))

"""Reading and writing the scene through JSON pointers."""

from functools import lru_cache

from ..diagnostics import quote
from ..graph import Sockets
from ..runtime.linking import Linking
from ..runtime.machine import Step
from ..runtime.operands import Operand, call, constant, stored
from ..scene.model import Derived, Stored
from ..template import Template
from ..values import BOOL, Value, default
from . import settings
from .definition import NodeError, Setting, Site, action, flow_op, value_op
from .writing import interpolation_sockets, interpolator, setter

POINTER = {"pointer": Setting(settings.template), "type": Setting(settings.value_type)}


def _parameters(site: Site, *reserved: str) -> dict[str, str]:
    parameters = dict(site.config["pointer"].parameters)
    for name in reserved:
        if name in parameters:
            message = f"has an input {quote(name)} of its own, so no parameter can have that name"
            raise NodeError("configuration", message, "configuration", "pointer")
    return parameters


def _locate(n: Linking, for_writing: bool) -> Operand:
    """The property that the node's pointer names just now, or None."""
    template: Template = n.config["pointer"]
    type_, scene = n.config["type"], n.machine.scene

    def find(*arguments: Value) -> Stored | Derived | None:
        pointer = template.fill(arguments)
        found = None if pointer is None else scene.find(pointer, type_)
        return None if for_writing and not (isinstance(found, Stored) and found.mutable) else found

    arguments = [n.operand(name) for name, _ in template.parameters]
    if all(argument.is_constant for argument in arguments):
        return call(find, arguments)
    cached = lru_cache(maxsize=len(scene.stored) + 1024)(find)
    return call(n.shared().setdefault((template, type_, for_writing), cached), arguments)


def _get_sockets(site: Site) -> Sockets:
    return Sockets(_parameters(site), {"value": site.config["type"], "isValid": BOOL})


@value_op("pointer/get", _get_sockets, settings=POINTER)
def get_pointer(n: Linking) -> dict[str, Operand]:
    """The value of a scene property."""
    target, state, slots = _locate(n, for_writing=False), n.state, n.slots
    locate, fallback = target.get, default(n.config["type"])
    if target.is_constant and isinstance(locate(), Stored):
        return {"value": stored(slots, locate().slot), "isValid": constant(True)}

    def value() -> Value:
        found = locate()
        if found.__class__ is Stored:
            return slots[found.slot]
        result = found and found.read(state)
        return fallback if result is None else result

    def is_valid() -> bool:
        found = locate()
        return isinstance(found, Stored) or (found and found.read(state)) is not None

    return {"value": Operand(value), "isValid": Operand(is_valid)}


def _set_sockets(site: Site) -> Sockets:
    return action({**_parameters(site, "value"), "value": site.config["type"]}, "out", "err")


@flow_op("pointer/set", _set_sockets, settings=POINTER)
def set_pointer(n: Linking) -> Step:
    """Sets a scene property."""
    return setter(n, _locate(n, for_writing=True), n.input("value"))


def _interpolate_sockets(site: Site) -> Sockets:
    parameters = _parameters(site, "value", "duration", "p1", "p2")
    return interpolation_sockets(site.config["type"], "type", parameters)


@flow_op("pointer/interpolate", _interpolate_sockets, settings=POINTER)
def interpolate_pointer(n: Linking) -> Step:
    """Eases a scene property to a value over time."""
    return interpolator(n, _locate(n, for_writing=True))

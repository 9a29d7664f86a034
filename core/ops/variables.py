"""Reading and writing the graph's variables."""

from itertools import repeat
from operator import setitem

from ..graph import Sockets
from ..runtime.linking import Linking
from ..runtime.machine import Step
from ..runtime.operands import Operand, Stream, constant, stored
from ..scene.model import Stored
from ..values import FLOAT4, Value
from . import settings
from .definition import NodeError, Setting, Site, action, flow_op, value_op
from .writing import assignments, interpolation_sockets, interpolator

VARIABLE = {"variable": Setting(settings.variable)}


def _type(site: Site) -> str:
    return site.graph.variables[int(site.config["variable"])].type


def target(n: Linking, index: int, is_rotation: bool = False) -> Operand:
    type_ = n.machine.graph.variables[index].type
    return constant(Stored(type_, n.machine.first_variable + index, True, is_rotation))


@value_op("variable/get", lambda site: Sockets(outputs={"value": _type(site)}), settings=VARIABLE)
def get_variable(n: Linking) -> Operand:
    """The value of a variable."""
    return stored(n.slots, n.machine.first_variable + n.config["variable"])


def _set_sockets(site: Site) -> Sockets:
    return action({str(i): site.graph.variables[i].type for i in site.config["variables"]}, "out")


@flow_op("variable/set", _set_sockets, settings={"variables": Setting(settings.variables)})
def set_variables(n: Linking) -> Step:
    """Sets one or more variables at once."""
    return n.straight(assign_at_once(n), "out")


def assign_at_once(n: Linking) -> list[Stream]:
    values, effects = [operand.stream for operand in n.operands()], list[Stream]()
    if len(values) > 1:  # All are read before any is written.
        held: list[Value] = []
        effects.append(map(setitem, repeat(held), repeat(slice(None)), zip(*values, strict=False)))
        values = [stored(held, place).stream for place in range(len(values))]
    for index, value in zip(n.config["variables"], values, strict=True):
        effects += assignments(n, target(n, index), value)
    return effects


def _interpolate_sockets(site: Site) -> Sockets:
    if site.config["useSlerp"] and _type(site) != FLOAT4:
        message = f"can use slerp on float4 only, not on {_type(site)}"
        raise NodeError("configuration", message, "configuration", "useSlerp")
    return interpolation_sockets(_type(site), "variable", {})


@flow_op(
    "variable/interpolate",
    _interpolate_sockets,
    settings={**VARIABLE, "useSlerp": Setting(settings.boolean)},
)
def interpolate_variable(n: Linking) -> Step:
    """Eases a variable to a value over time."""
    return interpolator(n, target(n, n.config["variable"], n.config["useSlerp"]))

"""Reading and writing the graph's variables."""

from itertools import repeat
from operator import setitem

from ..graph import Sockets, Usage
from ..runtime.node_context import NodeContext
from ..runtime.operands import Operand, Stream, constant, stored
from ..runtime.operation import NodeError, Setting, SocketContext
from ..runtime.steps import Step
from ..scene.properties import StoredProperty
from ..values import FLOAT4, Value
from . import settings
from .definition import action_sockets, flow_op, value_op
from .slot_writes import assignments, interpolation_sockets, interpolator

VARIABLE = {"variable": Setting(settings.variable)}


def _type(context: SocketContext) -> str:
    return context.graph.variables[int(context.config["variable"])].type


def target(n: NodeContext, index: int, is_rotation: bool = False) -> Operand:
    """Return a variable as a constant `StoredProperty`, for a node to write."""
    type_ = n.machine.graph.variables[index].type
    return constant(StoredProperty(type_, n.machine.first_variable + index, True, is_rotation))


@value_op(
    "variable/get",
    lambda context: Sockets(outputs={"value": _type(context)}),
    settings=VARIABLE,
    title="Get Variable",
    usage=lambda node: Usage(gets=(node.config["variable"],)),
)
def get_variable(n: NodeContext) -> Operand:
    """The value of a variable."""
    return stored(n.slots, n.machine.first_variable + n.config["variable"])


def _set_sockets(context: SocketContext) -> Sockets:
    return action_sockets(
        {str(i): context.graph.variables[i].type for i in context.config["variables"]}, "out"
    )


@flow_op(
    "variable/set",
    _set_sockets,
    settings={"variables": Setting(settings.variables)},
    title="Set Variable",
    usage=lambda node: Usage(sets=node.config["variables"]),
)
def set_variables(n: NodeContext) -> Step:
    """Sets one or more variables at once."""
    effects = assign_at_once(n)
    summarise_assignments(n)
    return n.fusible_step(effects, "out")


def summarise_assignments(n: NodeContext) -> None:
    """Say that a node does no more than write its inputs to its targets, and fire `out`."""
    n.summarise("out", writes=[*zip(n.targets, n.operands(), strict=True)])


def assign_at_once(n: NodeContext) -> list[Stream]:
    """Return the effects that set a node's variables, all from the values before any write."""
    values, effects = [operand.stream for operand in n.operands()], list[Stream]()
    if len(values) > 1:  # All are read before any is written.
        held: list[Value] = []
        effects.append(map(setitem, repeat(held), repeat(slice(None)), zip(*values, strict=False)))
        values = [stored(held, place).stream for place in range(len(values))]
    for index, value in zip(n.config["variables"], values, strict=True):
        effects += assignments(n, target(n, index), value)
    return effects


def _interpolate_sockets(context: SocketContext) -> Sockets:
    if context.config["useSlerp"] and _type(context) != FLOAT4:
        message = f"can use slerp on float4 only, not on {_type(context)}"
        raise NodeError("configuration", message, "configuration", "useSlerp")
    return interpolation_sockets(_type(context), "variable", {})


@flow_op(
    "variable/interpolate",
    _interpolate_sockets,
    settings={**VARIABLE, "useSlerp": Setting(settings.boolean)},
    title="Interpolate Variable",
    usage=lambda node: Usage(sets=(node.config["variable"],)),
)
def interpolate_variable(n: NodeContext) -> Step:
    """Eases a variable to a value over time."""
    return interpolator(n, target(n, n.config["variable"], n.config["useSlerp"]))

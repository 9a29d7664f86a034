"""Setting and interpolating a slot, which variables and pointers do alike."""

from collections.abc import Mapping
from itertools import repeat
from math import inf, isfinite
from operator import setitem

from ..graph import Graph, Sockets
from ..runtime.node_context import NodeContext
from ..runtime.operands import Operand, Stream
from ..runtime.operation import NodeError
from ..runtime.state import Interpolation
from ..runtime.steps import Step
from ..values import BOOL, FLOAT, FLOAT2, INT
from .definition import action_sockets


def assignments(n: NodeContext, target: Operand, value: Stream) -> list[Stream]:
    """Return the effects that write a value to a constant target, as `State.write` does."""
    n.targets.append(target)
    slot, shared = target.get().slot, n.shared()
    effects: list[Stream] = [map(setitem, repeat(n.slots), repeat(slot), value)]
    if _interpolated_variables not in shared:
        shared[_interpolated_variables] = _interpolated_variables(n.machine.graph)
    if max(slot - n.machine.first_variable, -1) in shared[_interpolated_variables]:
        effects.append(map(n.state.interpolations.pop, repeat(slot), repeat(None)))
    return effects


def _interpolated_variables(graph: Graph) -> set[int]:
    """Return the variables that a node interpolates, and -1 if any node interpolates a pointer."""
    nodes = graph.using("variable/interpolate", "pointer/interpolate")
    return {node.config.get("variable", -1) for node in nodes}


def setter(n: NodeContext, target: Operand, operand: Operand) -> Step:
    """Return the step that writes a value. `target` gives a `StoredProperty`, or None for `err`."""
    value = operand.stream
    n.summarise("out", writes=[(target, operand)])
    if target.is_constant and target.get():
        return n.fusible_step(assignments(n, target, value), "out")
    out, err, state, slots = n.flow("out"), n.error_flow(), n.state, n.slots
    targets, interpolations = target.stream, state.interpolations
    n.targets.append(target)

    def step() -> Step | None:
        found = next(targets)
        if found is None:
            return err
        slots[found.slot] = next(value)  # State.write, spelled out for speed.
        state.epoch += 1
        if interpolations:
            interpolations.pop(found.slot, None)
        return out

    return step


def interpolation_sockets(type_: str, setting: str, parameters: Mapping[str, str]) -> Sockets:
    """Return the sockets of a node that interpolates a type. Raises NodeError for int and bool."""
    if type_ in (INT, BOOL):
        raise NodeError("configuration", f"cannot interpolate {type_}", "configuration", setting)
    inputs = {**parameters, "value": type_, "duration": FLOAT, "p1": FLOAT2, "p2": FLOAT2}
    return action_sockets(inputs, "out", "err", "done")


def interpolator(n: NodeContext, target: Operand) -> Step:
    """Return the step that starts an interpolation. `target` is as for `setter`."""
    value, duration, first, second = map(n.input, ("value", "duration", "p1", "p2"))
    out, err, state, node = n.flow("out"), n.error_flow(), n.state, n.index
    n.completes_later()

    def step() -> Step | None:
        found, seconds, p1, p2 = target.get(), duration(), first(), second()
        is_curve = all(0 <= x <= 1 and isfinite(y) for x, y in (p1, p2))
        if found is None or not 0 <= seconds < inf or not is_curve:
            return err
        type_, slot, is_rotation = found.type, found.slot, found.is_rotation
        state.interpolations.pop(slot, None)
        state.interpolations[slot] = Interpolation(
            state.time, seconds, state.slots[slot], value(), p1, p2, type_, is_rotation, slot, node
        )
        return out

    return step

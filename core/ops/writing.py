"""Setting and interpolating a slot, which variables and pointers do alike."""

from collections.abc import Mapping
from math import inf, isfinite

from ..graph import Sockets
from ..runtime.linking import Linking
from ..runtime.machine import Step
from ..runtime.operands import Getter, Operand
from ..runtime.state import Interpolation
from ..values import BOOL, FLOAT, FLOAT2, INT
from .definition import NodeError, action


def setter(n: Linking, target: Operand, value: Getter) -> Step:
    """`target` gives a `Stored`, or None for the `err` flow."""
    out, state, slots = n.flow("out"), n.state, n.slots
    err = None if target.is_constant and target.get() else n.error_flow()
    locate, interpolations = target.get, state.interpolations
    n.targets.append(target)

    def step() -> Step | None:
        found = locate()
        if found is None:
            return err
        slots[found.slot] = value()  # State.write, spelled out for the busiest step of all.
        state.epoch += 1
        if interpolations:
            interpolations.pop(found.slot, None)
        return out

    return step


def interpolation_sockets(type_: str, setting: str, parameters: Mapping[str, str]) -> Sockets:
    if type_ in (INT, BOOL):
        raise NodeError("configuration", f"cannot interpolate {type_}", "configuration", setting)
    inputs = {**parameters, "value": type_, "duration": FLOAT, "p1": FLOAT2, "p2": FLOAT2}
    return action(inputs, "out", "err", "done")


def interpolator(n: Linking, target: Operand) -> Step:
    """`target` gives a `Stored`, or None for the `err` flow."""
    value, duration, first, second = map(n.input, ("value", "duration", "p1", "p2"))
    out, err, state, node = n.flow("out"), n.error_flow(), n.state, n.index
    n.completes_later()

    def step() -> Step | None:
        found, seconds, p1, p2 = target.get(), duration(), first(), second()
        is_curve = all(0 <= x <= 1 and isfinite(y) for x, y in (p1, p2))
        if found is None or not 0 <= seconds < inf or not is_curve:
            return err
        type_, slot, _, is_rotation = found
        state.interpolations.pop(slot, None)
        state.interpolations[slot] = Interpolation(
            state.time, seconds, state.slots[slot], value(), p1, p2, type_, is_rotation, node
        )
        return out

    return step

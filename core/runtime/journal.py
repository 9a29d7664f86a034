"""The record of all that comes from outside. The same seed and journal give the same run."""

from typing import Any, NamedTuple

from . import picking
from .machine import Machine
from .phases import RECEIVE


class Input(NamedTuple):
    """Something given after frame `frame - 1`, and so the first thing that `frame` does.

    | kind       | target         | value                            |
    |------------|----------------|----------------------------------|
    | `step`     |                | seconds a frame, from now on     |
    | `select`   | node           | controller, point and ray origin |
    | `hover`    | node or None   | controller                       |
    | `send`     | event index    | all the event's values           |
    | `variable` | variable index | new value                        |
    | `pointer`  | pointer        | new value                        |
    | `camera`   |                | a `Camera`                       |
    """

    frame: int
    kind: str
    target: Any
    value: Any


def apply(machine: Machine, given: Input) -> None:
    state, (_, kind, target, value) = machine.state, given
    match kind:
        case "step":
            state.delta, state.anchor = value, (max(state.frame - 1, 0), state.time)
        case "select":
            picking.select(machine, target, *value)
        case "hover":
            picking.hover(machine, target, value)
        case "send":
            machine.dispatch([(RECEIVE, target)], value)
        case "variable":
            state.write(machine.first_variable + target, value)
        case "pointer":
            state.write(machine.scene.stored[target].slot, value)
        case "camera":
            for slot, part in enumerate(value.slots(), machine.scene.camera):
                state.write(slot, part)

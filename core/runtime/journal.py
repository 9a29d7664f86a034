"""The record of all that comes from outside. The same seed and journal give the same run."""

from bisect import insort
from typing import Any, NamedTuple

from ..scene.model import SELECTABLE
from . import picking
from .event_delivery import RECEIVE
from .machine import Machine
from .state import HOLD, PendingWrite

PHASES, SAVED = "phases", "saved"
BETWEEN_GRAPHS = (PHASES, HOLD)
"""The kinds of input that only serve to play several graphs as one, and that no scenario has."""


class Input(NamedTuple):
    """Something given after frame `frame - 1`, and so the first thing that `frame` does.

    | kind       | target         | value                            |
    |------------|----------------|----------------------------------|
    | `step`     |                | seconds a frame, from now on     |
    | `select`   | node           | controller, point and ray origin |
    | `hover`    | node or None   | controller                       |
    | `press`, `release`, `move` | node or None | a `MouseInput`       |
    | `key`      | code           | a `KeyInput`                     |
    | `wheel`    |                | notches, upwards                 |
    | `motion`   |                | pixels right and down            |
    | `clock`    |                | a `ClockInput`                   |
    | `send`     | event index    | all the event's values           |
    | `variable` | variable index | new value                        |
    | `pointer`  | pointer        | new value                        |
    | `camera`   |                | a `Camera`                       |
    | `saved`    | name           | what an earlier run has saved    |
    | `hold`     | pointer        | whether it is animated elsewhere |
    | `phases`   | a count, not 0 |                                  |

    `phases` plays so many of the frame's phases, so that the next inputs come between two of them.
    """

    frame: int
    kind: str
    target: Any
    value: Any
    activation: int = 0
    """The activation that an edit precedes, if it was made during a pause; otherwise 0."""
    from_scene: bool = False
    """Whether the input came from the host's scene, and not from its user."""
    is_admitted: bool = False
    """Whether the host has found the node selectable or hoverable, so that this is not asked again.
    Another graph may have handled the click or hover first, and turned that off."""


def apply(machine: Machine, given: Input) -> None:
    """Carry out one input: change the state, and run the handlers and the hook for it."""
    state, target, value = machine.state, given.target, given.value
    listener = machine.listeners.get(given.kind)
    match given.kind:
        case "step":
            state.delta, state.anchor = value, (max(state.frame - 1, 0), state.time)
        case "select":
            if given.is_admitted or machine.scene.allows(SELECTABLE, target, state.slots):
                picking.select(machine, target, *value)
            else:
                listener = None
        case "hover":
            picking.hover(machine, target, value, given.is_admitted)
        case "key" if value.is_down:
            state.keys[target] = None
            state.invalidate_cache()
        case "key":
            state.keys.pop(target, None)
            state.invalidate_cache()
        case "send":
            machine.dispatch([(RECEIVE, target)], value)
        case "variable" | "pointer" if given.activation:
            edit = PendingWrite(given.activation, _slot(machine, given), value)
            insort(state.edits, edit, key=lambda each: each.step)
        case "variable" | "pointer":
            machine.edit(_slot(machine, given), value)
        case "hold" if value:
            state.table(HOLD)[target] = None
        case "hold":
            state.table(HOLD).pop(target, None)
        case "camera":
            for slot, part in enumerate(value.slots(), machine.scene.camera):
                machine.edit(slot, part)
    if hook := machine.hooks.get(given.kind):
        hook.run(target, value)
    if listener:
        listener(state.hovers[value].hovered if given.kind == "hover" else target, value)


def _slot(machine: Machine, edit: Input) -> int:
    if edit.kind == "pointer":
        return machine.scene.stored[edit.target].slot
    return machine.first_variable + int(edit.target)

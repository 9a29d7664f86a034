"""Delivers queued custom events, with a fast path where one fused chain handles an event."""

from collections.abc import Iterable
from itertools import repeat
from sys import maxsize

from .fusion import effects_of, together
from .machine import Machine
from .operands import NO_ARGUMENTS, Stream
from .state import QueuedEvent
from .steps import FusedActivation

RECEIVE = "receive"
NEVER = (slice(0), 0, NO_ARGUMENTS, maxsize)
"""The entry of an event that has no fused chain. Its size never fits within a limit."""


class EventDelivery:
    """Runs the handlers of the custom events that were queued in the frame before."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._members: list[FusedActivation] = []
        self._unreported: list[FusedActivation] = []
        """The fused activations that have run, and that the observer has not yet been told of."""
        self._chains: list[tuple[slice, int, Stream, int]] = [NEVER] * len(machine.graph.events)
        """By event: its handler's output slots and event slot, and its chain's effects and length.
        """
        for index in range(len(self._chains)):
            match machine.handlers.get((RECEIVE, index)):
                case [(_, outputs, event, _, chain)] if chain and not chain.following:
                    effects = effects_of(machine, chain.members, True)
                    if machine.observer:
                        effects.append(map(self._unreported.extend, repeat(chain.members)))
                    self._chains[index] = outputs, event, together(effects), len(chain.members)
                    self._members += chain.members

    def deliver(self, events: Iterable[QueuedEvent]) -> None:
        """Run each event's handlers: fused while within the limits, and otherwise step by step."""
        machine, state, slots = self._machine, self._machine.state, self._machine.state.slots
        is_allowed = not machine.observer or machine.observer.allows(self._members)
        chains = self._chains if is_allowed else [NEVER] * len(self._chains)
        room, serial = machine.next_limit_check - state.step, state.serial
        for index, _, values in events:
            outputs, event, effects, size = chains[index]
            if size <= room:
                room -= size
                slots[outputs] = values
                slots[event] = serial = serial + 1
                next(effects)
            else:
                self._write_back(room, serial)
                machine.dispatch(((RECEIVE, index),), values)
                room, serial = machine.next_limit_check - state.step, state.serial
        self._write_back(room, serial)

    def _write_back(self, room: int, serial: int) -> None:
        """Write the fast path's local counters back to the state, and tell the observer."""
        machine, state = self._machine, self._machine.state
        state.step, state.serial = machine.next_limit_check - room, serial
        state.epoch += 1
        if machine.observer and self._unreported:
            machine.observer.ran(self._unreported, 1)
            self._unreported.clear()

"""Delivers queued events, by a short way where one block is all that handles them."""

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
"""Stands in for an event that has no such block, with a size that never fits."""


class EventDelivery:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._members: list[FusedActivation] = []
        self._untold: list[FusedActivation] = []
        """What has run since a witness was last told."""
        self._chains: list[tuple[slice, int, Stream, int]] = [NEVER] * len(machine.graph.events)
        for index in range(len(self._chains)):
            match machine.handlers.get((RECEIVE, index)):
                case [(_, outputs, event, _, chain)] if chain and not chain.following:
                    effects = effects_of(machine, chain.members, True)
                    if machine.observer:
                        effects.append(map(self._untold.extend, repeat(chain.members)))
                    self._chains[index] = outputs, event, together(effects), len(chain.members)
                    self._members += chain.members

    def deliver(self, events: Iterable[QueuedEvent]) -> None:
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
                self._settle(room, serial)
                machine.dispatch(((RECEIVE, index),), values)
                room, serial = machine.next_limit_check - state.step, state.serial
        self._settle(room, serial)

    def _settle(self, room: int, serial: int) -> None:
        machine, state = self._machine, self._machine.state
        state.step, state.serial = machine.next_limit_check - room, serial
        state.epoch += 1
        if machine.observer and self._untold:
            machine.observer.ran(self._untold, 1)
            self._untold.clear()

"""Works out which activation led to which. Flows run on a trampoline, so Python cannot tell."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..runtime.machine import Machine
from ..runtime.steps import Step


@dataclass(slots=True)
class StackEntry:
    node: int
    step: int
    parent: StackEntry | None
    is_hidden: bool
    """Whether it lies within the sequence or loop that is being stepped over."""
    is_stepped_over: bool = False
    hides: bool = False

    def path(self) -> Iterator[int]:
        """The nodes from this one back to where its flow began."""
        visit: StackEntry | None = self
        while visit:
            yield visit.node
            visit = visit.parent


class CallStack:
    """Follows one turn. It must be told of every activation, and of each flow that begins."""

    def __init__(self, machine: Machine, over: int = 0) -> None:
        """`over` is the activation that is being stepped over, if any."""
        self._stack, self._over = machine.stack, over
        self._state = machine.state
        self._loops = {machine.step_nodes[step] for step in machine.loops}
        self._deferrers: list[StackEntry | None] = [None]
        """For each step on the machine's stack, who put it there."""
        self._expected: tuple[int, StackEntry | None] = (0, None)

    def enter(self, node: int) -> StackEntry:
        step, parent = self._expected
        is_next_pass = False
        if len(self._deferrers) > len(self._stack):
            parent = self._deferrers[len(self._stack)]
            del self._deferrers[len(self._stack) :]
            is_next_pass = bool(parent and parent.node == node and node in self._loops)
        elif step != self._state.step:
            parent = None
        step = self._state.step
        if parent and is_next_pass:
            return StackEntry(node, step, parent.parent, parent.hides, parent.is_stepped_over)
        return StackEntry(node, step, parent, bool(parent and parent.hides), step == self._over)

    def leave(self, visit: StackEntry, following: Step | None) -> None:
        deferred = len(self._stack) - len(self._deferrers)
        self._deferrers += [visit] * deferred
        visit.hides = deferred > 0 if visit.is_stepped_over else visit.is_hidden
        self._expected = (visit.step + 1, visit) if following else (0, None)

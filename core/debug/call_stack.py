"""Works out which activation led to which. Flows run on a trampoline, so Python cannot tell."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..runtime.machine import Machine
from ..runtime.steps import Step


@dataclass(slots=True)
class StackEntry:
    """One activation, and the activation that led to it."""

    node: int
    step: int
    parent: StackEntry | None
    is_hidden: bool
    """Whether the activation lies within the sequence or loop that is being stepped over."""
    is_stepped_over: bool = False
    hides: bool = False
    """Whether the activations that this one leads to are hidden."""

    def path(self) -> Iterator[int]:
        """Yield the nodes from this one back to where its flow began."""
        entry: StackEntry | None = self
        while entry:
            yield entry.node
            entry = entry.parent


class CallStack:
    """Rebuilds the call stack during one turn. It must be told of every activation."""

    def __init__(self, machine: Machine, over: int = 0) -> None:
        """Begin with an empty stack. `over` is the activation that is being stepped over, or 0."""
        self._stack, self._over = machine.stack, over
        self._state = machine.state
        self._loops = {machine.step_nodes[step] for step in machine.loops}
        self._pushed_by: list[StackEntry | None] = [None]
        """For each step on the machine's stack, the activation that pushed it."""
        self._expected: tuple[int, StackEntry | None] = (0, None)

    def enter(self, node: int) -> StackEntry:
        """Return the entry for a node's activation, which is about to run."""
        step, parent = self._expected
        is_next_pass = False
        if len(self._pushed_by) > len(self._stack):
            parent = self._pushed_by[len(self._stack)]
            del self._pushed_by[len(self._stack) :]
            is_next_pass = bool(parent and parent.node == node and node in self._loops)
        elif step != self._state.step:
            parent = None
        step = self._state.step
        if parent and is_next_pass:
            return StackEntry(node, step, parent.parent, parent.hides, parent.is_stepped_over)
        return StackEntry(node, step, parent, bool(parent and parent.hides), step == self._over)

    def leave(self, entry: StackEntry, following: Step | None) -> None:
        """Note what an activation has pushed onto the machine's stack, and whether it goes on."""
        pushed = len(self._stack) - len(self._pushed_by)
        self._pushed_by += [entry] * pushed
        entry.hides = pushed > 0 if entry.is_stepped_over else entry.is_hidden
        self._expected = (entry.step + 1, entry) if following else (0, None)

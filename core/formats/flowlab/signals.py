"""Carries a value and an instance from node to node, on the machine's trampoline.

What is kept here is set anew in each frame, and so is no part of the state.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from ...runtime.machine import Machine
from ...runtime.node_context import NodeContext
from ...runtime.steps import Step
from ...values import Value
from . import limits

Action = Callable[[int, Value], Step | None]
"""Takes an instance and a value. An input is one, and so is an output."""
BULK = 128
"""Handling so many items or characters counts as one more evaluation."""


class Inlet:
    """A way into a node. It is filled in when that node is linked, which may be after its use."""

    __slots__ = ("n", "slot", "step")
    n: NodeContext
    slot: int
    """Of the node's `value`. Its `instance` follows."""
    step: Step


Delivery = tuple[Inlet, int, Value]


class Signals:
    def __init__(self, machine: Machine) -> None:
        self._state, self._slots, self._stack = machine.state, machine.state.slots, machine.stack
        self._run = machine.run
        self.inlets: dict[Hashable, Inlet] = defaultdict(Inlet)
        self.warned = machine.state.table("flowlab/warned")
        self._depth = self._last_step = 0

    def open_frame(self) -> None:
        self._last_step = self._state.step + limits.EVALUATIONS_PER_FRAME

    def spend(self, items: int) -> None:
        """Count bulk work against the frame's budget."""
        self._last_step -= items // BULK

    def has_run_out(self, n: NodeContext) -> bool:
        if self._state.step < self._last_step:
            return False
        n.machine.dropped_at = self._state.frame, n.index
        if not self.warned:
            self.warned["frame"] = self._state.frame
            most = f"{limits.EVALUATIONS_PER_FRAME:,} evaluations"
            n.warn("frame-budget", f"was dropped with the rest of the frame, after {most}")
        return True

    def start(self, inlet: Inlet, me: int, value: Value) -> None:
        """Run a whole chain."""
        self._run(self._enter(inlet, me, value, 0))

    def outlet(self, targets: Sequence[Inlet]) -> Action:
        """An output that leads to some inputs. Only a node's step may call it, and only last."""
        if len(targets) != 1:
            return lambda me, value: self.deliver([(each, me, value) for each in targets])
        inlet, state, slots, deepest = targets[0], self._state, self._slots, limits.CHAIN_DEPTH

        def send(me: int, value: Value) -> Step | None:  # `_enter`, spelled out for speed.
            self._depth = depth = self._depth + 1
            if depth > deepest or state.step >= self._last_step:
                return self._enter(inlet, me, value, depth)
            slot = inlet.slot
            slots[slot] = value
            slots[slot + 1] = me
            return inlet.step

        return send

    def deliver(self, deliveries: Sequence[Delivery]) -> Step | None:
        """Each in turn, with all that follows from it."""
        if not deliveries:
            return None
        self._last_step -= len(deliveries) // 8  # Or a loop could stack up far more than can run.
        depth, resume = self._depth + 1, self._resume
        self._stack.extend([partial(resume, *each, depth) for each in deliveries[:0:-1]])
        return self._enter(*deliveries[0], depth)

    def come_back(self, inlet: Inlet, me: int, value: Value) -> None:
        """Enter a node again, no deeper, once what it now sends has run."""
        self._stack.append(partial(self._resume, inlet, me, value, self._depth))

    def _resume(self, inlet: Inlet, me: int, value: Value, depth: int) -> Step | None:
        step = self._enter(inlet, me, value, depth)
        return step() if step else None

    def _enter(self, inlet: Inlet, me: int, value: Value, depth: int) -> Step | None:
        if self._state.step >= self._last_step and self.has_run_out(inlet.n):
            del self._stack[1:]  # The first entry marks the end of the run.
            return None
        if depth > limits.CHAIN_DEPTH:
            if not self.warned:
                self.warned["frame"] = self._state.frame
                what = f"was cut off, more than {limits.CHAIN_DEPTH} links down a chain"
                inlet.n.warn("chain-depth", what)
            return None
        self._depth = depth
        self._slots[inlet.slot] = value
        self._slots[inlet.slot + 1] = me
        return inlet.step

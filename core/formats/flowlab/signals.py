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
"""Handles a signal, which is an instance and a value. Inputs and outputs are both actions."""
BULK = 128
"""The number of items or characters whose handling counts as one evaluation."""


class InputPort:
    """An input of a node. It is filled in when that node is linked, which may follow its use."""

    __slots__ = ("node_context", "slot", "step")
    node_context: NodeContext
    slot: int
    """The slot of the node's `value`. The next slot holds its `instance`."""
    step: Step


Delivery = tuple[InputPort, int, Value]


class Signals:
    """Delivers signals to input ports, within the limits on chain depth and work per frame."""

    def __init__(self, machine: Machine) -> None:
        self._state, self._slots, self._stack = machine.state, machine.state.slots, machine.stack
        self._run = machine.run
        self.input_ports: dict[Hashable, InputPort] = defaultdict(InputPort)
        self.warned = machine.state.table("flowlab/warned")
        self._depth = self._last_step = 0
        self.first_depth = 0
        """The depth at which a chain begins. An attachment's chains go on from its parent's."""

    def open_frame(self) -> None:
        """Renew the budget of evaluations, at the start of a frame."""
        self._last_step = self._state.step + limits.EVALUATIONS_PER_FRAME

    def spend(self, items: int) -> None:
        """Count bulk work against the frame's budget."""
        self._last_step -= items // BULK

    def has_run_out(self, n: NodeContext) -> bool:
        """Return whether the frame's budget is spent, and warn the first time that it is."""
        if self._state.step < self._last_step:
            return False
        n.machine.dropped_at = self._state.frame, n.index
        if not self.warned:
            self.warned["frame"] = self._state.frame
            most = f"{limits.EVALUATIONS_PER_FRAME:,} evaluations"
            n.warn("frame-budget", f"was dropped with the rest of the frame, after {most}")
        return True

    def start(self, input_port: InputPort, instance: int, value: Value) -> None:
        """Send a signal to an input port, and run all that follows from it."""
        self._run(self._enter(input_port, instance, value, self.first_depth))

    def output_action(self, targets: Sequence[InputPort]) -> Action:
        """Return the action that sends to some input ports. Call it only last in a node's step."""
        if len(targets) != 1:
            return lambda instance, value: self.deliver(
                [(each, instance, value) for each in targets]
            )
        input_port, state, slots, deepest = targets[0], self._state, self._slots, limits.CHAIN_DEPTH

        def send(instance: int, value: Value) -> Step | None:  # `_enter`, spelled out for speed.
            self._depth = depth = self._depth + 1
            if depth > deepest or state.step >= self._last_step:
                return self._enter(input_port, instance, value, depth)
            slot = input_port.slot
            slots[slot] = value
            slots[slot + 1] = instance
            return input_port.step

        return send

    def deliver(self, deliveries: Sequence[Delivery]) -> Step | None:
        """Return the step that delivers each signal in turn, with all that follows from it."""
        if not deliveries:
            return None
        self._last_step -= len(deliveries) // 8  # Or a loop could stack up far more than can run.
        depth, resume = self._depth + 1, self._resume
        self._stack.extend([partial(resume, *each, depth) for each in deliveries[:0:-1]])
        return self._enter(*deliveries[0], depth)

    def reenter(self, input_port: InputPort, instance: int, value: Value) -> None:
        """Enter a node again, no deeper, once what it now sends has run."""
        self._stack.append(partial(self._resume, input_port, instance, value, self._depth))

    def _resume(
        self, input_port: InputPort, instance: int, value: Value, depth: int
    ) -> Step | None:
        step = self._enter(input_port, instance, value, depth)
        return step() if step else None

    def _enter(self, input_port: InputPort, instance: int, value: Value, depth: int) -> Step | None:
        if self._state.step >= self._last_step and self.has_run_out(input_port.node_context):
            del self._stack[1:]  # The first entry marks the end of the run.
            return None
        if depth > limits.CHAIN_DEPTH:
            if not self.warned:
                self.warned["frame"] = self._state.frame
                what = f"was cut off, more than {limits.CHAIN_DEPTH} links down a chain"
                input_port.node_context.warn("chain-depth", what)
            return None
        self._depth = depth
        self._slots[input_port.slot] = value
        self._slots[input_port.slot + 1] = instance
        return input_port.step

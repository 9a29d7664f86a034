"""Runs linked flows, within the budgets."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from sys import maxsize
from time import thread_time
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import limits
from ..diagnostics import Diagnostic
from ..graph import Graph, SlotLayout
from ..scene.model import EVENTS, SceneModel
from ..scene_usage import bodies_of
from ..values import NULL, Value
from .batch_interpolation import BatchInterpolator
from .outbox import Outbox
from .state import Delay, State
from .steps import Handler, RunListener, Step

if TYPE_CHECKING:
    from ..physics.world import World
    from .simulation import Simulation

PROPAGATING, LAST_TARGET, LAST_HANDLER = range(3)
"""How far an event may still go: on, to the end of this target, or no further."""
FEW_STEPS = 16


class Hook(NamedTuple):
    """A function that nodes add to a phase of the frame, or to a kind of input."""

    run: Callable[..., None]
    """The function. It takes an input's target and value, and no arguments for a phase."""
    wants: Callable[[Any], bool] = lambda _: True
    """Whether the graph has a use for an input with some target."""


def event_reference(number: int) -> str:
    """Return the reference of the event with a number; for 0, the null reference."""
    return f"{EVENTS}/#{number}" if number else NULL


class BudgetError(Exception):
    """The graph has gone past a limit, and has to stop."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


class Machine:
    """Holds a linked graph's state and handlers, and runs its steps within the limits."""

    def __init__(
        self, graph: Graph, scene: SceneModel, seed: int, observer: RunListener | None
    ) -> None:
        self.graph, self.scene, self.observer = graph, scene, observer
        self.first_variable = graph.first_variable(len(scene.initial))
        spare = [None] * (self.first_variable - len(scene.initial))
        variables = (each.initial for each in graph.variables)
        self.state = State(seed, [*scene.initial, *spare, *variables])
        self.outbox = Outbox(self.state, graph.events)
        self.batch_interpolator = BatchInterpolator()
        self.stack: list[Step | None] = []
        """What runs when the current chain ends: the rest of a sequence, a loop's next pass."""
        self.handlers: dict[Hashable, list[Handler]] = {}
        """The event nodes, by the target that they listen to."""
        self.handler_batches: dict[int, Callable[[Sequence[Value]], int]] = {}
        """By handler: a function that may run it and those after it, and returns how many ran."""
        self.completions: dict[int, Step | None] = {}
        """The `done` flows, by node."""
        self.hooks: dict[str, Hook] = {}
        """The functions that nodes have added, by the name of a phase or the kind of an input."""
        self.listeners: dict[str, Callable[[Any, Any], None]] = {}
        """By kind of input, what gives its target and value to custom events, after the hook."""
        self.pending_work: list[Callable[[], Iterable[tuple[str, int, str]]]] = []
        """Functions that list the work that nodes keep in tables: its kind, node and progress."""
        self.warnings: dict[tuple[str, int], Diagnostic] = {}
        """What has gone wrong without stopping the graph, by code and node."""
        self.dropped_at = (-1, 0)
        """The last frame whose remaining work was dropped, with play going on; and the node."""
        self.step_nodes: dict[Step, int] = {}
        """The node that each step belongs to."""
        self.layout = self._reserve_slots()
        self.first_output, self.private_slots = self.layout.first_output, self.layout.private
        self.loops: set[Step] = set()
        """The steps by which loops activate themselves."""
        self.event, self.propagation = 0, PROPAGATING
        """The number of the event that is being dispatched, and how far it may go."""
        self.cpu_seconds = limits.CPU_SECONDS_PER_FRAME
        # One activation can evaluate every node, so a larger asset looks at the clock more often.
        self._check_every = 1024
        widest = max((len(node.inputs) + len(node.flows) for node in graph.nodes), default=0)
        self.declare_cost(len(graph.nodes) + len(scene.nodes) + widest)
        self.reset_budget()
        self._physics: World | None = None
        self.simulation = self._new_simulation() if bodies_of(graph, scene) else None
        """What moves the scene's own bodies, if it has any and the graph's format uses them."""

    @property
    def physics(self) -> World:
        """The run's rigid bodies. Asking for them imports the engine."""
        if self._physics is None:
            from ..physics.world import World

            self._physics = World(self.state, self._warn_once)
        return self._physics

    @property
    def has_physics(self) -> bool:
        """Whether anything has asked for `physics`."""
        return self._physics is not None

    def _new_simulation(self) -> Simulation:
        from .simulation import Simulation

        return Simulation(self.graph, self.scene, self.state, self.physics, self.observer)

    def _warn_once(self, found: Diagnostic) -> None:
        self.warnings.setdefault((found.code, -1), found)

    def _reserve_slots(self) -> SlotLayout:
        """Make room for the variables that a patch may add, and for nodes that have their slots."""
        patching, slots = self.graph.patching, self.state.slots
        if patching is None:
            return SlotLayout()
        layout = patching.layout or SlotLayout(size=self.first_variable + patching.most_variables)
        slots += [None] * (layout.size - len(slots))
        return layout

    def slots_of(self, node: int) -> list[int]:
        """Return the slots in which a flow node keeps its outputs and its own state."""
        first, count = self.first_output[node], len(self.graph.nodes[node].sockets.outputs)
        return [*range(first, first + count), *self.private_slots.get(node, ())]

    def declare_cost(self, items: int) -> None:
        """Declare, while linking, that one activation may go through so many items."""
        self._check_every = min(self._check_every, 1 + 500_000 // (1 + items))

    def stack_pusher(self, node: int, count: int) -> Callable[[Sequence[Step]], None]:
        """Return the function by which a node pushes `count` steps onto the stack.

        For many steps it checks the stack's size, since a cycle of flows could fill the memory.
        """
        stack = self.stack

        def defer(steps: Sequence[Step]) -> None:
            if len(stack) > limits.ACTIVATIONS_PER_FRAME:
                what = f"more than {limits.ACTIVATIONS_PER_FRAME:,} flows are waiting to run"
                raise self.exceeded("work-limit", node, what)
            stack.extend(steps)

        return defer if count > FEW_STEPS else stack.extend

    def reset_budget(self) -> None:
        """Begin a turn: clear the stack, and count activations and time from here."""
        self.stack.clear()
        self.outbox.seen = len(self.state.queue)
        self._last_step = self.state.step + limits.ACTIVATIONS_PER_FRAME
        self._deadline: float | None = None
        self._plan_limit_check()

    def run(self, step: Step | None) -> None:
        """Run a flow and all that follows from it.

        This is a trampoline: a step returns the next step instead of calling it, or None to go on
        with the top of `stack`. So no flow meets Python's recursion limit, and this one loop counts
        every activation.
        """
        if step is None:
            return
        state, pop = self.state, self.stack.pop
        state.epoch += 1
        self.stack.append(None)
        while True:
            limit = self.next_limit_check
            while (count := state.step) < limit:
                state.step = count + 1
                step = step() or pop()
                if step is None:
                    return
            self._check_limits(step)

    def dispatch(self, targets: Iterable[Hashable], values: Sequence[Value]) -> None:
        """Fire one event: run the handlers of each target, until its propagation is stopped."""
        state, slots, number = self.state, self.state.slots, 0
        for target in targets:
            for node, outputs, event, step, _ in (handlers := iter(self.handlers.get(target, ()))):
                if not number:
                    self.event = state.serial = number = state.serial + 1
                    self.propagation = PROPAGATING
                if node in self.handler_batches and self.run_batch(
                    node, (*values, number), handlers
                ):
                    continue
                slots[outputs], slots[event] = values, number
                self.run(step)
                if self.propagation == LAST_HANDLER:
                    break
            if number and self.propagation:
                break
        self.event, self.propagation = 0, PROPAGATING

    def run_batch(self, node: int, values: Sequence[Value], rest: Iterator[object]) -> bool:
        """Run a handler in one batch with some of `rest`, if it can be, and skip those."""
        if count := self.handler_batches[node](values):
            next(islice(rest, count - 1, count - 1), None)
        return bool(count)

    def unchecked_steps(self) -> int:
        """Return how many activations may run before an edit or the frame's limit is due."""
        edits = self.state.edits
        return min(self._last_step, edits[0].step - 1 if edits else maxsize) - self.state.step

    def exceeded(self, code: str, node: int, what: str) -> BudgetError:
        """Return the error that stops the graph at a node, for the caller to raise."""
        message = f"Stopped in frame {self.state.frame} at {self.graph.describe(node)}: {what}."
        return BudgetError(Diagnostic(code, "error", message, self.graph.locate(node)))

    def watch_delays(self, due: Sequence[Delay]) -> None:
        """Stop the graph if its delays keep multiplying. Call it before the due ones run.

        Such a graph would otherwise keep every frame just within the budgets.
        """
        if len(self.state.delays) >= limits.PENDING_DELAYS and len(due) > limits.DELAY_STORM_SIZE:
            storms = self.state.table("delay storms")
            storms[self.state.frame] = None
            if len(storms) >= limits.DELAY_STORM_FRAMES:
                what = f"delays keep multiplying past the limit of {limits.PENDING_DELAYS:,}"
                raise self.exceeded("event-limit", due[0].node, what)

    def edit(self, slot: int, value: Value) -> None:
        """Write a slot from outside the graph, and tell the observer."""
        if self.simulation:
            self.simulation.before_edit(slot, value)
        self.state.write(slot, value)
        if self.observer:
            self.observer.edited(slot)

    def make_edits(self, until: float) -> None:
        """Make the edits that are due before an activation."""
        edits = self.state.edits
        while edits and edits[0].step <= until:
            self.edit(*edits.pop(0)[1:])

    def _plan_limit_check(self) -> None:
        """Set `next_limit_check`, the activation up to which steps may run unchecked."""
        state = self.state
        # A fused chain does not check the queue, and each activation adds at most one event.
        room = limits.QUEUED_EVENTS - len(state.queue) or 1
        due = state.step + (room if room < self._check_every else self._check_every)
        self.next_limit_check = due if due < self._last_step else self._last_step
        if state.edits:
            self.next_limit_check = min(self.next_limit_check, state.edits[0].step - 1)

    def _check_limits(self, step: Step) -> None:
        """Raise BudgetError if a limit is passed before a step; otherwise make the due edits."""
        # Counting activations gives the same verdict on every machine. The clock only catches
        # the graph that hides a great deal of arithmetic behind each of them.
        now = thread_time()
        self._deadline = self._deadline or now + self.cpu_seconds
        if self.state.step >= self._last_step:
            what = f"more than {limits.ACTIVATIONS_PER_FRAME:,} flow activations in one frame"
        elif now > self._deadline:
            what = f"more than {self.cpu_seconds:g} seconds of work in one frame"
        else:
            self.make_edits(self.state.step + 1)
            self._plan_limit_check()
            return
        loops = [
            self.step_nodes[each] for each in (*self.stack, step) if each and each in self.loops
        ]
        if loops:
            what += f". Check that the loop ends: {', '.join(map(self.graph.describe, loops[:5]))}"
        raise self.exceeded("work-limit", loops[0] if loops else self._nearest_node(step), what)

    def _nearest_node(self, step: Step) -> int:
        """Return the node of a step, or else that of the nearest step on the stack.

        A step that is made during play, such as one that delivers an event, has no node.
        """
        known = (
            self.step_nodes[each] for each in (step, *self.stack[::-1]) if each in self.step_nodes
        )
        return next(known, 0)

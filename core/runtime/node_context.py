"""What an operation is given to link one node with."""

from collections.abc import Callable, Hashable, Sequence
from itertools import repeat
from typing import TypeVar

from ..diagnostics import Diagnostic
from ..graph import Link
from ..maths.random_numbers import draw
from ..values import Value, to_text
from . import fusion
from .batches.running import BatchRunner
from .link_tables import LinkTables
from .machine import event_reference
from .observers import Observer
from .operands import Getter, Operand, Stream, call
from .state import State
from .steps import FlowSummary, FusedActivation, FusedChain, Handler, Step

_Singleton = TypeVar("_Singleton")


class NodeContext:
    """One node's inputs, flows and slots, for its operation to build closures from.

    Operations call it `n`. Most of its methods are for linking; the closures run during play.
    """

    __slots__ = (
        "_observer",
        "_private_count",
        "_tables",
        "config",
        "index",
        "machine",
        "node",
        "slots",
        "state",
        "targets",
    )

    def __init__(self, tables: LinkTables, observer: Observer | None, index: int) -> None:
        self._tables, self._observer, self.index = tables, observer, index
        self.machine, self._private_count = tables.machine, 0
        self.node = self.machine.graph.nodes[index]
        self.config = self.node.config
        self.state = self.machine.state
        self.slots = self.state.slots
        self.targets: list[Operand] = []
        """What the node writes at once, for observers. Each gives a `StoredProperty`, or None."""

    def operand(self, socket: str) -> Operand:
        """Return the operand of an input socket."""
        return self._tables.operand(self.index, socket)

    def operands(self) -> list[Operand]:
        """Return the operands of all the inputs, in the order that the operation declares them."""
        return list(map(self._tables.operand, repeat(self.index), self.node.sockets.inputs))

    def input(self, socket: str) -> Getter:
        """Return a function that gives the current value at an input socket."""
        return self.operand(socket).get

    def flow(self, socket: str) -> Step | None:
        """Return the step that an output flow leads to, or None if it leads nowhere."""
        link = self.node.flows.get(socket)
        return self._tables.entry(link) if link and self.machine.graph.is_entry(link) else None

    def in_sequence(self, *steps: Step | None) -> Step:
        """Return a function that runs some steps in order. A node's step returns its result."""
        first, *rest = [step for step in steps if step] or [None]  # type: ignore[list-item]
        later, defer = rest[::-1], self.machine.stack.extend
        return (lambda: defer(later) or first) if later else lambda: first

    def is_read(self, socket: str) -> bool:
        """Whether any node reads one of this node's outputs."""
        return (self.index, socket) in self._tables.reads

    def fusible_step(self, effects: Sequence[Stream], *flows: str, socket: str = "in") -> Step:
        """Return the step of a node that always advances some effects, then runs some flows.

        The node may become part of a fused chain, which then runs in place of this step.
        """
        tables, state, is_entry = self._tables, self.state, self.machine.graph.is_entry
        links = [link for link in map(self.node.flows.get, flows) if link and is_entry(link)]
        if not effects:
            self.summarise(*flows, socket=socket)
        member = self._member(socket, effects, [target.get().slot for target in self.targets])
        parts = [chain for chain in map(tables.chains.get, links) if chain]
        is_closed = len(parts) == len(links) and not any(part.following for part in parts[:-1])
        if member and is_closed and sum(len(part.members) for part in parts) < fusion.LONGEST_CHAIN:
            steps = [tables.unfused_steps[link] for link in links]
            members = (member, *(each for part in parts for each in part.members))
            following = parts[-1].following if parts else None
            tables.chains[Link(self.index, socket)] = FusedChain(members, following)
        else:
            steps = list(map(tables.entry, links))
            if member and len(steps) == 1:
                tables.chains[Link(self.index, socket)] = FusedChain((member,), steps[0])
        first, rest = steps[0] if steps else None, steps[:0:-1]
        defer = self.machine.stack_pusher(self.index, len(rest))
        if not effects:
            return (lambda: defer(rest) or first) if rest else lambda: first
        effect = fusion.together(tuple(effects))

        # Most nodes have this step, and defaults take far fewer objects than a closure's cells.
        def step(
            effect: Stream = effect, state: State = state, first: Step | None = first
        ) -> Step | None:
            next(effect)
            state.epoch += 1
            return first

        return (lambda: defer(rest) or step()) if rest else step

    def summarise(
        self,
        *flows: str,
        writes: Sequence[tuple[Operand, Operand]] = (),
        condition: Operand | None = None,
        socket: str = "in",
    ) -> None:
        """Say all that an activation does, so that a batch can run it. See `FlowSummary`."""
        self._tables.batches.summaries[self.index, socket] = FlowSummary(writes, condition, flows)

    def output(self, socket: str, initial: Value) -> int:
        """Set a flow node's output to its initial value, and return the output's slot.

        Whoever writes the slot has to raise `state.epoch`, as `State.write` does.
        """
        slot = self.slot_of(socket)
        self.slots[slot] = initial
        return slot

    def slot_of(self, output: str) -> int:
        """Return the slot of a flow node's output value."""
        return self._tables.first_output[self.index] + list(self.node.sockets.outputs).index(output)

    def private_slot(self, initial: Value) -> int:
        """Add a slot for state that no other node reads, and return its index."""
        own = self.machine.private_slots.setdefault(self.index, [])
        if self._private_count == len(own):  # A node that is linked again has it already.
            own.append(len(self.slots))
            self.slots.append(None)
        slot = own[self._private_count]
        self.slots[slot], self._private_count = initial, self._private_count + 1
        return slot

    def shared(self) -> dict[Hashable, Value]:
        """Return the dictionary that all the nodes of the graph share while it is linked."""
        return self._tables.shared

    def singleton(self, kind: Callable[..., _Singleton], *arguments: object) -> _Singleton:
        """Return the graph's one object of a class. The first node that asks makes it."""
        shared = self.shared()
        if kind not in shared:
            shared[kind] = kind(self, *arguments)
        found: _Singleton = shared[kind]
        return found

    def random(self) -> Getter:
        """Return a function that gives a number in [0, 1), new for each flow activation."""
        if (observer := self.machine.observer) and (given := observer.random_numbers(self.index)):
            return given
        # Not by the node's index, so that the numbers stay the same when a file is sorted.
        state, ranks, index = self.state, self._tables.random_ranks, self.index
        return lambda: draw(state.seed, state.frame, state.step, ranks.get(index, -1))

    def warn(self, code: str, what: str) -> None:
        """Report something that the node has done, the first time that it does."""
        warnings, graph = self.machine.warnings, self.machine.graph
        if (code, self.index) not in warnings:
            message = f"In frame {self.state.frame}, {graph.describe(self.index)} {what}."
            warnings[code, self.index] = Diagnostic(
                code, "warning", message, graph.locate(self.index)
            )

    def error_flow(self, socket: str = "err") -> Step:
        """Return the step of the error flow or, if that has no link, a step that warns."""

        def unhandled() -> None:
            if ("unhandled-err", self.index) not in self.machine.warnings:
                inputs = self.node.sockets.inputs
                given = ", ".join(f"{name} = {to_text(self.input(name)())}" for name in inputs)
                self.warn("unhandled-err", f"failed, given {given}")

        step = self.flow(socket) or self._own(unhandled)
        observer = self._observer
        return self._own(observer.failure(self.index, step)) if observer else step

    def adopt(self, step: Step, socket: str) -> Step:
        """Register a step as the activation of an input flow, and return it as observed."""
        observer = self._observer
        return self._own(
            observer.activation(self.index, socket, step, self.targets) if observer else step
        )

    def loop(self, step: Step) -> Step:
        """Register the step by which a loop activates itself, and return it as observed."""
        step = self.adopt(step, "in")
        self.machine.loops.add(step)
        return step

    def counting_loop(self, step: Step, slot: int, end: Operand, body: str) -> Step:
        """Register a loop's step as `loop` does, and return it fused with its body if it can be.

        The step has to add 1 to `slot`, and run the flow `body` while that is below `end`.
        """
        single, member = self.loop(step), self._member("in", (), ())
        if member is None or not self.is_fused(body):
            return single
        members = (member, *self._tables.chains[self.node.flows[body]].members)
        fused = fusion.fuse_counting_loop(self.machine, members, slot, end, single)
        self.machine.loops.add(fused)
        return self._own(fused)

    def batched_loop(self, begin: Step, again: Step, slot: int, end: Operand, body: str) -> Step:
        """Return a counting loop's first step, with batches for the passes of a slow loop.

        `begin` has to run the first pass, and push `again` if there is one.
        """
        link, batches = self.node.flows.get(body), self._tables.batches
        if link is None or not batches.is_summarised(link):
            return begin
        return batches.loop(begin, again, self.index, slot, end, link)

    @property
    def batches(self) -> BatchRunner:
        return self._tables.batches

    def is_fused(self, socket: str) -> bool:
        """Whether all that an output flow leads to always runs, as one fused chain."""
        link = self.node.flows.get(socket)
        chain = self._tables.chains.get(link) if link else None
        return chain is not None and not chain.following

    def later(self, socket: str) -> Step | None:
        """Return the step of an output flow that the node's pending work begins, such as `done`."""
        step, observer = self.flow(socket), self._observer
        return self._own(observer.completion(self.index, step)) if step and observer else step

    def completes_later(self) -> None:
        """Declare that pending work which names this node ends in its `done` flow."""
        self.machine.completions[self.index] = self.later("done")

    def link_event(self) -> None:
        """Link a handler's `event` output. Its slot holds a number, read as a reference."""
        link, outputs = Link(self.index, "event"), self._tables.outputs
        self.output("event", 0)
        outputs[link] = call(event_reference, [outputs[link]])

    def listen(self, target: Hashable) -> None:
        """Make the node a handler: events for the target set its outputs and fire `out`."""
        tables, machine, link = self._tables, self.machine, Link(self.index, "")
        first = tables.first_output[self.index]
        last = event = first + len(self.node.sockets.outputs) - 1
        if "event" not in self.node.sockets.outputs:
            last, event = last + 1, len(self.slots)
            self.slots.append(0)
        tables.unfused_steps[link] = self.adopt(self.fusible_step((), "out", socket=""), "")
        step, chain = tables.entry(link), tables.chains.get(link)
        handler = Handler(self.index, slice(first, last), event, step, chain)
        machine.handlers.setdefault(target, []).append(handler)

    def _member(
        self, socket: str, effects: Sequence[Stream], slots: Sequence[int]
    ) -> FusedActivation | None:
        """Return the node's activation as a member of a fused chain.

        Returns None if it reads a random number, since that depends on the count of activations.
        """
        tables = self._tables
        sources = [link.node for link in tables.links[self.index]]
        if not tables.random.isdisjoint(sources):
            return None
        reads_cached = not tables.cached_nodes.isdisjoint(sources)
        return FusedActivation(self.index, socket, tuple(effects), tuple(slots), reads_cached)

    def _own(self, step: Step) -> Step:
        """Record that a step belongs to this node, and return the step."""
        self.machine.step_nodes.setdefault(step, self.index)
        return step

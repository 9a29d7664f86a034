"""Decides when a batch is worth planning, and runs it in place of single steps."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING

from ... import gc_pause
from ...graph import Link
from ...values import Value
from ..machine import Machine
from ..operands import Operand
from ..steps import FlowSummary, Step

if TYPE_CHECKING:
    from .batch import Batch
    from .planning import BatchPlanner

FEWEST_LANES, MOST_LANES = 16, 1024
WORTH_PLANNING = 1e-4
"""The seconds that some lanes have to take one by one, for a batch to have a chance."""
TIMED, HOT = 4, 3
"""How many runs are timed, and how often the same lanes then run before they are planned."""
MOST_FAILURES = 5
"""A batch that fails, or is slower than single lanes, so many times in a row is dropped."""
PAUSE = 1024
"""After how many runs lanes are timed again, and a dropped batch is planned again."""
MOST_VALUES, MOST_CANDIDATES = 500_000, 4096
"""The limits on what all the batches of a graph keep in memory."""
LONGEST_PERIOD = 4
"""The most handlers in one lane, as for objects that all have the same few behaviours."""
SHAPE = 48
"""How many nodes are looked at before planning, to tell whether that is worth a try."""


@dataclass(slots=True)
class _Candidate:
    """Some lanes that have run before."""

    lanes: int
    wait: int
    """How many more times they run before they are planned."""
    plans: int = 0
    """How often they have been planned. If their number keeps changing, they wait ever longer."""
    batch: Batch | None = None
    failures: int = 0
    """How many runs in a row have failed, or have been slower than single lanes."""


@dataclass(slots=True)
class _LaneTimer:
    """Times lanes that run one by one. The clock only chooses between ways to the same result."""

    least: float = inf
    """The seconds for one lane, in the quickest run."""
    runs: int = 0
    began: float = 0.0

    def is_timing(self) -> bool:
        """Return whether the coming run is to be timed, and if so start the clock."""
        if self.runs >= PAUSE + TIMED:
            self.least, self.runs = inf, 0
        self.runs += 1
        if self.runs <= TIMED:
            self.began = perf_counter()
        return self.runs <= TIMED

    def stop(self, lanes: int) -> None:
        if self.runs <= TIMED:
            self.least = min(self.least, (perf_counter() - self.began) / max(lanes, 1))


class BatchRunner:
    """Keeps the batches of one linked graph."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.summaries: dict[tuple[int, str], FlowSummary] = {}
        """By input flow: what the activation does, if it is of a kind that a batch can run."""
        self.is_used = False
        self._candidates: dict[tuple[int, int], _Candidate] = {}
        """By node and first index."""
        self._size = 0

    def is_summarised(self, start: Link) -> bool:
        """Whether a batch knows the activations that are sure to follow from an input flow."""
        pending: list[Link | None] = [start]
        for link in filter(None, islice(pending, SHAPE)):
            if link not in self.summaries:
                return False
            if not self.summaries[link].condition:
                pending += self.summaries[link].links(self._machine.graph, link.node)
        return True

    def forget(self) -> None:
        """Drop every batch, since the graph has changed."""
        self._candidates.clear()
        self._size = 0

    def loop(
        self, begin: Step, again: Step, node: int, slot: int, end: Operand, body: Link
    ) -> Step:
        """Return a counting loop's first step, after which batches run as many passes as they can.

        `begin` runs the first pass and pushes `again`, which runs the next.
        """
        machine, limit, self.is_used = self._machine, end.stream, True
        slots, stack, timer, start = machine.state.slots, machine.stack, _LaneTimer(), 0

        def step() -> Step | None:
            nonlocal start
            following = begin()
            if (left := next(limit) - slots[slot]) < FEWEST_LANES:
                return following
            if timer.is_timing():
                stack[-1], start = timed, slots[slot]
            elif left * timer.least >= WORTH_PLANNING:
                if machine.observer:  # It has been told of this pass, so batches begin at the next.
                    stack[-1] = batched
                elif run_from(slots[slot]):
                    stack[-1], following = batched, None
            return following

        def timed() -> Step | None:
            depth, following = len(stack), again()
            if len(stack) > depth:
                stack[-1] = timed
            elif following is not again:
                timer.stop(slots[slot] - start)
            return timed if following is again else following

        def batched() -> Step | None:
            return batched if run_from(slots[slot] + 1) else again()

        def run_from(first: int) -> bool:
            lanes = min(next(limit) - first, MOST_LANES)
            return self._run(
                (node, first), lanes, timer, lambda p: p.loop(node, slot, first, end, body), None
            )

        for each in (timed, batched):
            machine.step_nodes[each] = node
            machine.loops.add(each)
        return step

    def handlers(self, outputs: Mapping[int, Sequence[int]]) -> None:
        """Let `Machine.handler_batches` run consecutive handlers of an event, if that fires again.

        `outputs` has the handlers in order, each with the slots that take the event's values.
        """
        batches, wait = self._machine.handler_batches, HOT

        def group(_values: Sequence[Value]) -> int:
            nonlocal wait
            if (wait := wait - 1) <= 0:
                del batches[first]
                nodes = list(outputs)
                for start, end, period in _repeats(list(map(self._shape, nodes))):
                    lanes = [nodes[at : at + period] for at in range(start, end, period)]
                    for at in range(0, len(lanes) - FEWEST_LANES + 1, MOST_LANES):
                        self._offer(lanes[at : at + MOST_LANES], outputs)
            return 0

        if len(outputs) >= FEWEST_LANES:
            first, self.is_used = next(iter(outputs)), True
            batches[first] = group

    def _offer(self, handlers: list[list[int]], outputs: Mapping[int, Sequence[int]]) -> None:
        """Let some lanes of one shape run as a batch, given the handlers of each."""
        first, last, lanes, timer = handlers[0][0], handlers[-1][0], len(handlers), _LaneTimer()

        def at_first(values: Sequence[Value]) -> int:
            has_run = not timer.is_timing() and self._run(
                (first, 0), lanes, timer, lambda p: p.handlers(handlers, outputs, values), values
            )
            return lanes * len(handlers[0]) if has_run else 0

        def at_last(_values: Sequence[Value]) -> int:
            timer.stop(lanes - 1)
            return 0

        self._machine.handler_batches.update({first: at_first, last: at_last})

    def _run(
        self,
        key: tuple[int, int],
        lanes: int,
        timer: _LaneTimer,
        plan: Callable[[BatchPlanner], Batch],
        event: Sequence[Value] | None,
    ) -> bool:
        """Run some lanes as a batch, if they can be. `event` is as for `Batch.run`."""
        observer, found = self._machine.observer, self._candidates.get(key)
        if lanes < FEWEST_LANES or lanes * timer.least < WORTH_PLANNING:
            return False
        if observer and not observer.allows(()):
            return False
        if found is None:
            if len(self._candidates) >= MOST_CANDIDATES:
                return False
            is_hot = event is not None or (key[0], key[1] - MOST_LANES) in self._candidates
            found = self._candidates[key] = _Candidate(lanes, 0 if is_hot else HOT)
        elif found.lanes != lanes:
            self._drop(found)
            found.lanes, found.wait = lanes, min(HOT * 8**found.plans, PAUSE)
        if not found.batch:
            found.wait -= 1
            if found.wait > 0 or self._size >= MOST_VALUES:
                return False
            found.batch, found.wait, found.failures = self._plan(plan, lanes), PAUSE, 0
            found.plans += 1
            if not found.batch:
                return False
            self._size += found.batch.size
        began, has_run = perf_counter(), found.batch.run(event)
        if has_run and perf_counter() - began <= lanes * timer.least:
            found.failures, timer.runs = 0, TIMED
        else:
            found.failures += 1
        if found.failures >= MOST_FAILURES:
            self._drop(found)
        return has_run

    def _drop(self, candidate: _Candidate) -> None:
        if candidate.batch:
            self._size -= candidate.batch.size
            candidate.batch = None

    def _plan(self, plan: Callable[[BatchPlanner], Batch], lanes: int) -> Batch | None:
        from .planning import BatchPlanner  # numpy takes longer to import than most runs do.
        from .terms import UnbatchableError

        try:
            with gc_pause.paused():
                return plan(BatchPlanner(self._machine, self.summaries, lanes))
        except UnbatchableError:
            return None

    def _shape(self, handler: int) -> list[str]:
        """Return the operations of a handler, and of the nearest nodes that it leads to.

        Returns none for a handler that no batch can run.
        """
        if not self.is_summarised(Link(handler, "")):
            return []
        nodes, found = self._machine.graph.nodes, [handler]
        for index in found:
            values = [each for each in nodes[index].input_nodes if not nodes[each].has_flows]
            for each in (*(link.node for link in nodes[index].flows.values()), *values):
                if len(found) < SHAPE and each not in found:
                    found.append(each)
        return [nodes[each].op for each in found]


def _repeats(shapes: Sequence[list[str]]) -> Iterator[tuple[int, int, int]]:
    """Yield the start, end and period of each long stretch in which a few shapes keep recurring."""
    start = 0
    while start < len(shapes):
        for period in range(1, LONGEST_PERIOD + 1):
            end = start
            while (
                end < len(shapes)
                and shapes[end]
                and shapes[end] == shapes[start + (end - start) % period]
            ):
                end += 1
            if (count := (end - start) // period) >= FEWEST_LANES:
                yield start, start + count * period, period
                start += count * period
                break
        else:
            start += 1

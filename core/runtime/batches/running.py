"""Decides when a batch is worth planning, and runs it in place of single steps."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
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

FEWEST_LANES, MOST_LANES = 64, 1024
HOT = 8
"""How often the same lanes run one by one before they are planned as a batch."""
PATIENCE, PAUSE = 4, 1024
"""A batch that mostly fails is dropped after a few runs, and planned again only after many."""
MOST_VALUES, MOST_CANDIDATES = 500_000, 4096
"""The limits on what all the batches of a graph keep in memory."""
WORLD_MATRIX = 4
"""How many lanes one counts for if it reads a world matrix, which takes a product a level."""
SHAPE = 48
"""How many nodes are compared to find the handlers that may have one shape."""


@dataclass(slots=True)
class _Candidate:
    """Some lanes that have run before."""

    wait: int
    """How many more times they run before they are planned."""
    batch: Batch | None = None
    failures: int = 0
    """Rises by 2 with each run that fails, and falls by 1 with each that succeeds."""


class BatchRunner:
    """Keeps the batches of one linked graph."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.summaries: dict[Link, FlowSummary] = {}
        """By input flow: what the activation does, if it is of a kind that a batch can run."""
        self.is_used = False
        self._candidates: dict[Hashable, _Candidate] = {}
        self._size = 0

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
        slots, stack, fewest = machine.state.slots, machine.stack, FEWEST_LANES // WORLD_MATRIX
        is_weighed = False

        def step() -> Step | None:
            nonlocal fewest, is_weighed
            following = begin()
            if next(limit) - slots[slot] > fewest:
                if not is_weighed:
                    fewest, is_weighed = self._fewest_lanes(node), True
                stack[-1] = batched
            return following

        def batched() -> Step | None:
            first = slots[slot] + 1
            lanes = min(next(limit) - first, MOST_LANES)
            if lanes >= fewest and self._run(
                (node, first, lanes), HOT, lambda p: p.loop(node, slot, first, end, body), None
            ):
                return batched
            return again()

        machine.step_nodes[batched] = node
        machine.loops.add(batched)
        return step

    def handlers(self, outputs: Mapping[int, Sequence[int]]) -> None:
        """Let `Machine.handler_batches` run consecutive handlers of an event, once that is hot.

        `outputs` has the handlers in order, each with the slots that take the event's values.
        """
        batches, wait = self._machine.handler_batches, HOT

        def group(values: Sequence[Value]) -> int:
            nonlocal wait
            if (wait := wait - 1) > 0:
                return 0
            del batches[first]
            for _, members in groupby(outputs, self._shape):
                nodes = list(members)
                for start in range(0, len(nodes) - FEWEST_LANES + 1, MOST_LANES):
                    lanes = {node: outputs[node] for node in nodes[start : start + MOST_LANES]}
                    batches[nodes[start]] = partial(self._run_handlers, nodes[start], lanes)
            return 0

        if len(outputs) >= FEWEST_LANES:
            first, self.is_used = next(iter(outputs)), True
            batches[first] = group

    def _run_handlers(
        self, first: int, outputs: Mapping[int, Sequence[int]], values: Sequence[Value]
    ) -> int:
        key = first, 0, len(outputs)
        return (
            len(outputs) if self._run(key, 0, lambda p: p.handlers(outputs, values), values) else 0
        )

    def _run(
        self,
        key: tuple[int, int, int],
        wait: int,
        plan: Callable[[BatchPlanner], Batch],
        event: Sequence[Value] | None,
    ) -> bool:
        """Run some lanes as a batch, if they can be. `key` is a node, a first index and a count."""
        observer = self._machine.observer
        if observer and not observer.allows(()):
            return False
        if (found := self._candidates.get(key)) is None:
            if len(self._candidates) >= MOST_CANDIDATES:
                return False
            found = self._candidates[key] = _Candidate(wait)
        if not found.batch:
            found.wait -= 1
            if found.wait > 0 or self._size >= MOST_VALUES:
                return False
            found.batch, found.wait, found.failures = self._plan(plan, key[2]), PAUSE, 0
            if not found.batch:
                return False
            self._size += found.batch.size
        has_run = found.batch.run(event)
        found.failures = max(found.failures + (-1 if has_run else 2), 0)
        if found.failures > 2 * PATIENCE:
            self._size -= found.batch.size
            found.batch = None
        return has_run

    def _plan(self, plan: Callable[[BatchPlanner], Batch], lanes: int) -> Batch | None:
        from .planning import BatchPlanner  # numpy takes longer to import than most runs do.
        from .terms import UnbatchableError

        try:
            with gc_pause.paused():
                return plan(BatchPlanner(self._machine, self.summaries, lanes))
        except UnbatchableError:
            return None

    def _nearest(self, start: int) -> list[int]:
        """Return a node and the nearest few that it leads to or reads."""
        nodes, found = self._machine.graph.nodes, [start]
        for index in found:
            values = [each for each in nodes[index].input_nodes if not nodes[each].has_flows]
            for each in (*(link.node for link in nodes[index].flows.values()), *values):
                if len(found) < SHAPE and each not in found:
                    found.append(each)
        return found

    def _shape(self, handler: int) -> list[str]:
        return [self._machine.graph.nodes[each].op for each in self._nearest(handler)]

    def _fewest_lanes(self, loop: int) -> int:
        nodes = self._machine.graph.nodes
        reads = (read for each in self._nearest(loop) for read in nodes[each].usage.reads)
        is_heavy = any(read.endswith("/globalMatrix") for read in reads)
        return FEWEST_LANES // WORLD_MATRIX if is_heavy else FEWEST_LANES

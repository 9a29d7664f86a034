"""Counts activations and notes writes, at as little cost to each as can be."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import repeat
from operator import attrgetter
from sys import getsizeof
from typing import NamedTuple

from ..runtime.observers import Observer
from ..runtime.operands import Operand
from ..runtime.steps import FusedActivation, Step
from ..values import Value

ActivationWrapper = Callable[[int, str, Step], Step | None]
"""A function that runs an activation, given its node, its input flow and its step."""
WriteRecord = tuple[int | None, int | None, int]
"""A write: its node, the cause of that node's flow, and the frame."""
BY_PHYSICS = -2
"""The cause of a write that a physics step has made."""


class RunRecord(NamedTuple):
    """What a `Recorder` has noted about a run. A checkpoint keeps a copy."""

    hits: list[int]
    """How often each node has been activated."""
    written: dict[int, WriteRecord]
    """The last write to each slot."""
    started: dict[int | str, int]
    """The cause of each interpolation, by slot, and of each animation, by reference."""

    @property
    def size(self) -> int:
        """The most bytes that a copy can keep alive."""
        return sum(map(getsizeof, self)) + 32 * len(self.hits) + 96 * len(self.written)

    def copy(self) -> RunRecord:
        return RunRecord(self.hits.copy(), self.written.copy(), self.started.copy())

    def copy_from(self, other: RunRecord) -> None:
        self.hits[:] = other.hits
        self.written.clear()
        self.written.update(other.written)
        self.started.clear()
        self.started.update(other.started)

    def follow_patch(self, nodes: int, removed: Collection[int]) -> None:
        """Have a count for each of so many nodes, and forget those that are gone."""
        self.hits.extend([0] * (nodes - len(self.hits)))
        for node in removed:
            self.hits[node] = 0
        for slot, (writer, cause, frame) in [*self.written.items()] if removed else ():
            if writer in removed:
                del self.written[slot]
            elif cause in removed:
                self.written[slot] = writer, None, frame
        for key in [key for key, cause in self.started.items() if cause in removed]:
            del self.started[key]

    def add_from(
        self, other: RunRecord, nodes: Mapping[int, int], slots: Mapping[int, int]
    ) -> None:
        """Add the record of another graph's run, given the indices that are the same in this."""
        for was, now in nodes.items():
            self.hits[now] += other.hits[was]
        for slot, (node, cause, frame) in other.written.items():
            if slot in slots and (node is None or node in nodes):
                writer, handler = (None if i is None else nodes.get(i) for i in (node, cause))
                self.written.setdefault(slots[slot], (writer, handler, frame))
        for key, cause in other.started.items():
            if (
                cause in nodes
                and (moved := key if isinstance(key, str) else slots.get(key)) is not None
            ):
                self.started.setdefault(moved, nodes[cause])


class Recorder(Observer):
    """The debugger's observer: it keeps a `RunRecord`, and runs activations through wrappers."""

    def __init__(self, nodes: int) -> None:
        self.record = RunRecord([0] * nodes, {}, {})
        self.cause = -1
        """The handler whose flow is running, or the node whose `done` flow it is."""
        self.targets: dict[int, Sequence[Operand]] = {}
        self.failures: dict[int, Step] = {}
        """By node: what its step returns when it fails."""
        self._wrappers: list[ActivationWrapper | None] = [None] * nodes
        self._armed: Sequence[ActivationWrapper | None] = ()
        self._is_armed = False

    def arm(self, wrappers: Sequence[ActivationWrapper | None]) -> None:
        """Set the wrapper that runs each node's activations; None runs them directly."""
        if wrappers is not self._armed:
            self._wrappers[:] = self._armed = wrappers
            self._is_armed = any(wrappers)

    def slots_written_by(self, node: int) -> list[int]:
        """Return the slots that a node would write if it ran now."""
        return [found.slot for target in self.targets.get(node, ()) if (found := target.get())]

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        if targets:
            self.targets[node] = targets
            step = partial(Recorder._noting_writes, self, node, step, targets)
        elif node in self.machine.completions:
            step = self._noting_start(node, step)
        # Closures would make three times as many objects, which slows the start of a large graph.
        counted = partial(_counted, self.record.hits, self._wrappers, node, socket, step)
        return counted if socket else self.completion(node, counted)

    def completion(self, node: int, step: Step) -> Step:
        return partial(Recorder._caused, self, node, step)

    def allows(self, chain: Sequence[FusedActivation]) -> bool:
        return not (self._is_armed and any(self._wrappers[member.node] for member in chain))

    def ran(self, chain: Sequence[FusedActivation], times: int) -> None:
        (hits, written, _), frame = self.record, self.machine.state.frame
        for node, socket, _, slots, _ in chain:
            hits[node] += times
            if not socket:
                self.cause = node
            for slot in slots:
                written[slot] = node, self.cause, frame

    def failure(self, node: int, step: Step) -> Step:
        # A step of its own, since `out` may lead to the same node as `err`.
        self.failures[node] = lambda: step()
        return self.failures[node]

    def interpolating(self) -> None:
        running, frame = self.machine.state.interpolations, self.machine.state.frame
        nodes = map(attrgetter("node"), running.values())
        writes = zip(nodes, map(self.record.started.get, running), repeat(frame))
        self.record.written.update(zip(running, writes, strict=True))

    def animating(self, reference: str, slots: Sequence[int], node: int) -> None:
        write = node, self.record.started.get(reference), self.machine.state.frame
        self.record.written.update(dict.fromkeys(slots, write))

    def simulated(self, slots: Iterable[int]) -> None:
        write = None, BY_PHYSICS, self.machine.state.frame
        self.record.written.update(dict.fromkeys(slots, write))

    def edited(self, slot: int) -> None:
        self.record.written[slot] = None, None, self.machine.state.frame

    def _caused(self, node: int, step: Step) -> Step | None:
        self.cause = node
        return step()

    def _noting_writes(self, node: int, step: Step, targets: Sequence[Operand]) -> Step | None:
        for target in targets:
            if found := next(target.stream):
                self.record.written[found.slot] = node, self.cause, self.machine.state.frame
        return step()

    def _noting_start(self, index: int, step: Step) -> Step:
        state, started = self.machine.state, self.record.started
        kinds: list[dict[Value, Value]] = [state.interpolations, state.playbacks]

        def noted() -> Step | None:
            following = step()
            for running in kinds:
                for key, newest in reversed(running.items()):
                    if newest.node == index and newest.began == state.time:
                        started[key] = self.cause
                    break
            return following

        return noted


def _counted(
    hits: list[int],
    wrappers: Sequence[ActivationWrapper | None],
    node: int,
    socket: str,
    step: Step,
) -> Step | None:
    hits[node] += 1
    wrapper = wrappers[node]
    return wrapper(node, socket, step) if wrapper else step()

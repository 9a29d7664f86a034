"""Plans a batch, by following the flows of all its lanes at once.

A sequence here has one item for each lane, or a single item if that is the same in all.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle, islice, repeat
from operator import and_, getitem, gt, is_, lt
from typing import TypeVar

import numpy as np

from ...graph import Link
from ...maths import matrix
from ...scene.blending import scatterer
from ...scene.node_matrices import DEEP
from ...values import Value
from ..caching import CachedOperand
from ..machine import Machine
from ..operands import (
    CallOperand,
    IndirectOperand,
    MatrixOperand,
    Operand,
    PureFunction,
    StoredOperand,
    choose,
)
from ..steps import FlowSummary
from .batch import Batch, LaneActivation, LaneWrite
from .carrying import Recurrence
from .columns import Column
from .terms import CallTerm, LaneTerm, LookupTerm, ReadTerm, UnbatchableError
from .world_matrices import WorldTerm

MOST_TERMS, MOST_ACTIVATIONS = 400, 100
"""The limits for one lane. They also bound the depth of the calls that plan and run it."""
MOST_READS = 400_000
_Item = TypeVar("_Item")
_Term = TypeVar("_Term", bound=LaneTerm)


class BatchPlanner:
    """Builds one `Batch`. Its methods raise UnbatchableError where the lanes have to run singly."""

    def __init__(
        self, machine: Machine, summaries: Mapping[tuple[int, str], FlowSummary], lanes: int
    ) -> None:
        self._batch, self._summaries, self._lanes = Batch(machine, lanes), summaries, lanes
        self._scene, self._slots = machine.scene, machine.state.slots
        self._terms: list[LaneTerm] = []
        self._known: dict[tuple[Operand, ...], LaneTerm] = {}
        """The terms of the operands that have been read since the last write."""
        self._calls: dict[tuple[object, ...], LaneTerm] = {}
        self._before: dict[tuple[int, ...], ReadTerm] = {}
        """By slots: their values when a lane begins."""
        self._held: dict[tuple[int, ...], LaneTerm] = {}
        """By slots: what the lane has written to them so far."""
        self._writers: dict[int, int] = {}
        """By slot: the one lane that writes it."""
        self._readers: list[tuple[int, int]] = []
        """The slots that lanes read singly, each with such a lane."""

    def loop(self, node: int, slot: int, first: int, end: Operand, body: Link) -> Batch:
        """Plan the passes of a loop that counts a slot from `first`, while it is below `end`."""
        with np.errstate(all="ignore"):
            index = self._fixed(range(first, first + self._lanes))
            self._write((slot,), index, None)
            self._expect(self._call(lt, [index, self._term((end,))]), True)
            self._batch.activations.append(LaneActivation([Link(node, "in")], [], None))
            self._follow((body,), None)
        return self._finish()

    def handlers(
        self, lanes: list[list[int]], outputs: Mapping[int, Sequence[int]], values: Sequence[Value]
    ) -> Batch:
        """Plan the handlers of each lane, given the slots to which they take an event's values."""
        self._batch.given[:] = values
        given = [self._add(ReadTerm.at(self._batch.given, [i])) for i in range(len(values))]
        with np.errstate(all="ignore"):
            for nodes in zip(*lanes, strict=True):
                own = zip(*(outputs[node] for node in nodes), strict=True)
                for slots, value in zip(own, given, strict=True):
                    self._write(slots, value, None)
                self._follow(tuple(Link(node, "") for node in nodes), None)
        return self._finish()

    def _finish(self) -> Batch:
        batch, writers, last = self._batch, self._writers, self._lanes - 1
        batch.shared = {slots[0]: term for slots, term in self._held.items() if len(slots) == 1}
        common = [(slots[0], last) for slots in self._before if len(slots) == 1]
        if any(writers.get(slot, lane) < lane for slot, lane in (*self._readers, *common)):
            raise UnbatchableError
        if not batch.shared.keys().isdisjoint([*writers, *dict(self._readers)]):
            raise UnbatchableError
        batch.written.update(writers, batch.shared)
        plain = (w for w in batch.writes if w.slots in self._before and not w.mask)
        batch.read_back = {self._before[each.slots]: each.value for each in plain}
        carried: dict[LaneTerm, LaneTerm] = {
            self._before[s,]: t for s, t in batch.shared.items() if (s,) in self._before
        }
        batch.recurrence = Recurrence(self._terms, carried)
        batch.size = self._lanes * len(self._terms) + len(self._readers)
        return batch

    def _follow(self, links: tuple[Link | None, ...], mask: LaneTerm | None) -> None:
        """Plan an activation and all that follows from it, for the lanes of a mask."""
        if not any(links):
            return
        try:
            flows = self._activate(_squeezed(links), mask)
        except UnbatchableError:
            if mask is None:
                raise
            self._expect(mask, False)  # The batch is good for as long as no lane comes here.
            return
        for following, its_mask in flows:
            self._follow(following, its_mask)

    def _activate(
        self, links: Sequence[Link | None], mask: LaneTerm | None
    ) -> Iterable[tuple[tuple[Link | None, ...], LaneTerm | None]]:
        """Plan one activation. Return the flows that it leads to, each with its mask."""
        entries = [link for link in links if link and link in self._summaries]
        if len(entries) < len(links) or len(self._batch.activations) >= MOST_ACTIVATIONS:
            raise UnbatchableError
        summaries = [self._summaries[link] for link in entries]
        _common((len(each.writes), len(each.flows), not each.condition) for each in summaries)
        writes, conditions, _ = zip(*summaries, strict=True)
        graph = self._batch.machine.graph
        flows = [self._summaries[link].links(graph, link.node) for link in entries]
        pairs = [tuple(zip(*each, strict=True)) for each in zip(*writes, strict=True)]
        planned = [(self._target_slots(targets), self._term(values)) for targets, values in pairs]
        masks: Iterable[LaneTerm | None] = repeat(mask)
        if conditions[0]:
            condition, outer = self._term(conditions), mask or self._fixed([True])
            yes = self._call(and_, [mask, condition]) if mask else condition
            masks = yes, self._call(gt, [outer, condition])
        for slots, value in planned:
            self._write(slots, value, mask)
        self._batch.activations.append(LaneActivation(entries, [s for s, _ in planned], mask))
        return zip(zip(*flows, strict=True), masks, strict=False)

    def _target_slots(self, targets: tuple[Operand, ...]) -> tuple[int, ...]:
        found = self._guarded(self._term(targets))
        if None in found:
            raise UnbatchableError
        return _squeezed(tuple(each.slot for each in found))

    def _write(self, slots: tuple[int, ...], value: LaneTerm, mask: LaneTerm | None) -> None:
        after = self._call(choose, [mask, value, self._read(slots)]) if mask else value
        if len(slots) > 1:
            if slots not in self._held:
                if len(set(slots)) < len(slots) or not self._writers.keys().isdisjoint(slots):
                    raise UnbatchableError
                self._writers.update(zip(slots, range(self._lanes), strict=True))
            self._batch.writes.append(LaneWrite(slots, scatterer(slots), value, mask))
        self._held[slots] = after
        self._known.clear()

    def _read(self, slots: tuple[int, ...]) -> LaneTerm:
        if slots in self._held:
            return self._held[slots]
        if len(slots) > 1:
            self._note_reads(zip(slots, range(self._lanes), strict=True))
        elif slots[0] in self._writers:
            raise UnbatchableError
        if slots not in self._before:
            self._before[slots] = self._add(ReadTerm.at(self._slots, slots))
        return self._before[slots]

    def _note_reads(self, reads: Iterable[tuple[int, int]]) -> None:
        """Note that lanes read slots as they were before the batch."""
        pairs = list(reads)
        if not self._writers.items().isdisjoint(pairs) or len(self._readers) > MOST_READS:
            raise UnbatchableError
        self._readers += pairs

    def _term(self, operands: tuple[Operand, ...]) -> LaneTerm:
        """Return the term for the operand of each lane, as the lane would now read it."""
        operands = _squeezed(operands)
        if operands not in self._known:
            self._known[operands] = self._new_term(operands)
        return self._known[operands]

    def _new_term(self, operands: tuple[Value, ...]) -> LaneTerm:
        if all(each.is_constant for each in operands):
            return self._fixed([each.get() for each in operands])
        kind = _common(map(type, operands))
        if kind is CachedOperand:
            return self._term(tuple(each.inner for each in operands))
        if kind is CallOperand:
            function = _common(each.function for each in operands)
            _common(len(each.operands) for each in operands)
            arguments = zip(*(each.operands for each in operands), strict=True)
            return self._call(function, [self._term(each) for each in arguments])
        if kind is StoredOperand:
            if _common(each.values is self._slots for each in operands):
                return self._read(_squeezed([each.position for each in operands]))
            streams = [each.stream for each in operands]
            return self._add(ReadTerm(lambda: list(map(next, streams))))
        if kind is IndirectOperand:
            return self._indirect(operands)
        if kind is MatrixOperand:
            return self._matrices(operands)
        raise UnbatchableError

    def _indirect(self, operands: Sequence[IndirectOperand]) -> LaneTerm:
        key, find = self._term(tuple(each.key for each in operands)), operands[0].find
        if len(operands) == 1 and key.column.is_uniform and not key.is_fixed:
            found = find(key.column.items[0])
            if isinstance(found, StoredOperand | MatrixOperand):
                return self._lookup(key, find)
        pairs = zip(cycle(operands), self._guarded(key))
        return self._term(tuple(operand.find(value) for operand, value in pairs))

    def _lookup(self, key: LaneTerm, find: Callable[[Value], Operand]) -> LaneTerm:
        scene, written = self._scene, self._batch.written

        def is_safe(operand: Operand) -> bool:
            if isinstance(operand, MatrixOperand):
                node, is_world = operand.source
                path = scene.ancestry(node) if is_world else [node]
                return all(written.isdisjoint(scene.transform_slots(each)) for each in path)
            if isinstance(operand, StoredOperand):
                return operand.position not in written
            return operand.is_constant

        return self._add(LookupTerm(key, find, is_safe))

    def _matrices(self, operands: Sequence[MatrixOperand]) -> LaneTerm:
        scene, sources = self._scene, _squeezed([each.source for each in operands])
        if len(sources) == 1:
            first = operands[0]
            return self._lookup(self._fixed([None]), lambda _: first)
        is_world = _common(each.is_world for each in sources)
        if not is_world and not any(scene.nodes[each.node].basis for each in sources):
            parts = zip(*(scene.transform_slots(each.node) for each in sources), strict=True)
            return self._call(matrix.compose, [self._read(each) for each in parts])
        paths = [
            [*islice(scene.ancestry(each.node), DEEP + 1 if is_world else 1)] for each in sources
        ]
        if not is_world or max(map(len, paths)) > DEEP:
            raise UnbatchableError
        self._note_reads(
            (slot, lane)
            for lane, path in enumerate(paths)
            for node in path
            for slot in scene.transform_slots(node)
        )
        term = WorldTerm(scene, self._slots, paths)
        for each in term.inputs:
            each.update()
        return self._add(term)

    def _call(self, function: PureFunction, inputs: list[LaneTerm]) -> LaneTerm:
        match inputs:
            case [CallTerm(function=matrix.decompose, inputs=[whole]), part]:
                if function is getitem and part.column.items[0] == 0:
                    return self._call(matrix.translation, [whole])
        if (key := (function, *inputs)) not in self._calls:
            term = self._add(CallTerm(function, inputs, self._lanes))
            is_fixed = all(each.is_fixed for each in inputs)
            self._calls[key] = LaneTerm(term.column) if is_fixed else term
        return self._calls[key]

    def _fixed(self, items: Sequence[Value]) -> LaneTerm:
        is_uniform = all(map(is_, items, repeat(items[0])))
        if is_uniform:  # One term for each constant, so that equal calls are found.
            return self._calls.setdefault((id(items[0]),), LaneTerm(Column(items[:1])))
        return self._add(LaneTerm(Column(list(items))))

    def _add(self, term: _Term) -> _Term:
        """Add a term, with the values that it has if no lane depends on another."""
        if len(self._terms) >= MOST_TERMS:
            raise UnbatchableError
        self._terms.append(term)
        term.update()
        return term

    def _guarded(self, term: LaneTerm) -> list[Value]:
        """Return a term's present values, and let the batch run only while they are these."""
        values = term.column.spread(self._lanes)
        if not term.is_fixed:
            self._batch.guards.append((term, values))
        return values

    def _expect(self, term: LaneTerm, value: bool) -> None:
        if not term.is_fixed or set(term.column.items) != {value}:
            self._batch.guards.append((term, [value] * self._lanes))


def _squeezed(items: Sequence[_Item]) -> tuple[_Item, ...]:
    """Return some items, or just the first if they are all equal."""
    return (items[0],) if items.count(items[0]) == len(items) else tuple(items)


def _common(items: Iterable[_Item]) -> _Item:
    """Return what all the lanes have in common. Raises UnbatchableError if they differ."""
    first, *others = _squeezed(list(items))
    if others:
        raise UnbatchableError
    return first

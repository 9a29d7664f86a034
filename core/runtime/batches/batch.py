"""A planned batch, and running it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, repeat
from typing import NamedTuple

import numpy as np

from ...graph import Link
from ...scene.blending import Scatter, scatter
from ...values import Value
from ..machine import Machine
from ..steps import FusedActivation
from .carrying import Recurrence
from .columns import Column, apply_to_columns
from .terms import CallTerm, LaneTerm, ReadTerm, UnbatchableError


class LaneWrite(NamedTuple):
    """A write to a slot of each lane's own."""

    slots: tuple[int, ...]
    to_all: Scatter
    value: LaneTerm
    mask: LaneTerm | None
    """Which lanes write; None for all."""


class LaneActivation(NamedTuple):
    """An activation in each lane. Its links and slots are by lane, or one for them all."""

    links: Sequence[Link]
    written: list[Sequence[int]]
    mask: LaneTerm | None


@dataclass
class Batch:
    """What some lanes compute and write. A run changes nothing until it is sure to succeed."""

    machine: Machine
    lanes: int
    given: list[Value] = field(default_factory=list)
    """The values of the event, for handlers."""
    guards: list[tuple[LaneTerm, list[Value]]] = field(default_factory=list)
    """What the plan takes for granted: terms, with their values."""
    writes: list[LaneWrite] = field(default_factory=list)
    read_back: dict[ReadTerm, LaneTerm] = field(default_factory=dict)
    """The terms that read what every lane has written in the last run, each with that value."""
    shared: dict[int, LaneTerm] = field(default_factory=dict)
    """For each slot that all the lanes write, its value after each lane."""
    written: set[int] = field(default_factory=set)
    activations: list[LaneActivation] = field(default_factory=list)
    recurrence: Recurrence | None = None
    size: int = 0
    """How many values the batch keeps."""
    _fresh: set[LaneTerm] = field(default_factory=set)
    _members: list[FusedActivation] = field(default_factory=list)

    def run(self, event: Sequence[Value] | None) -> bool:
        """Run every lane and return True, or else do nothing and return False.

        Handlers are given their event's values. A loop is given None, and runs as a step of which
        the machine has counted the first activation.
        """
        machine, state, lanes = self.machine, self.machine.state, self.lanes
        counted, self.given[:] = event is None, event or ()
        if (
            lanes * len(self.activations) - counted > machine.unchecked_steps()
            or not state.interpolations.keys().isdisjoint(self.written)
            or (machine.observer and not machine.observer.allows(self._chain()))
        ):
            return False
        self._fresh.clear()
        try:
            with np.errstate(all="ignore"):
                if any(self._values(term) != wanted for term, wanted in self.guards):
                    return False
                masks = {a.mask: self._values(a.mask) for a in self.activations if a.mask}
                for term in self.recurrence.carried if self.recurrence else ():
                    self._update(term)
                picks = {mask: list(compress(range(lanes), masks[mask])) for mask in masks}
                writes = [w for w in self.writes if not w.mask or picks[w.mask]]
                values = [self._picked(w.value, picks[w.mask] if w.mask else None) for w in writes]
                known: dict[LaneTerm, Column] = {}
                last = [self._part(t, [lanes - 1], known).items[0] for t in self.shared.values()]
        except UnbatchableError:
            return False
        for (slots, to_all, _, mask), items in zip(writes, values, strict=True):
            if mask and len(items) < lanes:
                scatter(state.slots, compress(slots, masks[mask]), items)
            else:
                to_all(state.slots, items)
        scatter(state.slots, self.shared, last)
        for reader, column in [(each, value.column) for each, value in self.read_back.items()]:
            reader.expect(column)
        state.step += sum(len(picks[a.mask]) if a.mask else lanes for a in self.activations)
        state.step -= counted
        state.epoch += 1
        if machine.observer and self._is_one_chain:
            machine.observer.ran(self._chain(), lanes)
        elif machine.observer:
            taken = [masks[a.mask] if a.mask else repeat(True) for a in self.activations]
            flat = chain.from_iterable(zip(*taken, strict=False))
            machine.observer.ran(list(compress(self._chain(), flat)), 1)
        return True

    def _update(self, term: LaneTerm) -> None:
        if term in self._fresh:
            return
        recurrence = (
            self.recurrence if self.recurrence and term in self.recurrence.carried else None
        )
        for each in (recurrence or term).inputs:
            self._update(each)
        if recurrence:
            for found, column in recurrence.run(self.lanes).items():
                found.replace(column)
                self._fresh.add(found)
        else:
            term.update()
            self._fresh.add(term)

    def _values(self, term: LaneTerm) -> list[Value]:
        self._update(term)
        return term.column.spread(self.lanes)

    def _picked(self, term: LaneTerm, picks: list[int] | None) -> list[Value]:
        """Return a term's values in some lanes, or in all."""
        if picks and 2 * len(picks) < self.lanes:
            return self._part(term, picks, {}).spread(len(picks))
        values = self._values(term)
        return list(map(values.__getitem__, picks)) if picks else values

    def _part(self, term: LaneTerm, picks: list[int], known: dict[LaneTerm, Column]) -> Column:
        """Return a term's column for a few lanes, without computing the others."""
        if term not in known:
            if isinstance(term, CallTerm) and term not in self._fresh:
                columns = []
                for each in term.inputs:
                    columns.append(self._part(each, picks, known))
                known[term] = apply_to_columns(term.function, columns, len(picks))
            else:
                self._update(term)
                known[term] = term.column.part(picks)
        return known[term]

    @property
    def _is_one_chain(self) -> bool:
        """Whether every lane has the same activations."""
        return all(len(each.links) == 1 and not each.mask for each in self.activations)

    def _chain(self) -> list[FusedActivation]:
        """Return the activations for an observer: those of one lane, or of each in turn."""
        if not self._members and self._is_one_chain:
            self._members = [
                FusedActivation(*links[0], (), tuple(chain(*written)), False)
                for links, written, _ in self.activations
            ]
        elif not self._members:
            self._members = [
                FusedActivation(
                    *links[lane % len(links)], (), tuple(s[lane % len(s)] for s in written), False
                )
                for lane in range(self.lanes)
                for links, written, _ in self.activations
            ]
        return self._members

"""Terms: the values that a batch computes. Each keeps its column until an input has changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import is_, itemgetter

from ...values import Value
from ..operands import Operand, PureFunction
from .columns import Column, apply_to_columns


class UnbatchableError(Exception):
    """The lanes cannot be computed together, and have to run one by one."""


class LaneTerm:
    """A value for each lane. This class itself is for those that never change."""

    def __init__(self, column: Column, inputs: Sequence[LaneTerm] = ()) -> None:
        self.column, self.inputs = column, inputs
        self._seen: Sequence[object] = (object(),)

    @property
    def is_fixed(self) -> bool:
        return type(self) is LaneTerm

    def update(self) -> None:
        """Bring the column up to date, given that those of the inputs are."""

    def replace(self, column: Column) -> None:
        """Take a column that was found in another way than by `update`."""
        self.column, self._seen = column, (object(),)

    def _has_changed(self, present: Sequence[object]) -> bool:
        seen, self._seen = self._seen, present
        return not all(map(is_, present, seen))


class ReadTerm(LaneTerm):
    """Stored values, such as those of slots: one for each lane, or one for them all."""

    def __init__(self, read: Callable[[], Sequence[Value]]) -> None:
        super().__init__(Column())
        self._read = read

    @classmethod
    def at(cls, values: list[Value], positions: Sequence[int]) -> ReadTerm:
        """Return the term that reads some items of a list."""
        first = positions[0]
        take = itemgetter(*positions) if len(positions) > 1 else itemgetter(slice(first, first + 1))
        return cls(partial(take, values))

    def update(self) -> None:
        if self._has_changed(items := self._read()):
            self.column = Column(items)

    def expect(self, column: Column) -> None:
        """Take a column that has been stored, so that its array serves if it is still there."""
        if not column.is_uniform:
            self.column, self._seen = column, column.items


class CallTerm(LaneTerm):
    """A pure function of other terms."""

    def __init__(self, function: PureFunction, inputs: Sequence[LaneTerm], lanes: int) -> None:
        super().__init__(Column(), inputs)
        self.function, self._lanes = function, lanes

    def update(self) -> None:
        if self._has_changed(columns := [each.column for each in self.inputs]):
            self.column = apply_to_columns(self.function, columns, self._lanes)


class LookupTerm(LaneTerm):
    """A property that all lanes read, and that a key names anew for each run."""

    def __init__(
        self, key: LaneTerm, find: Callable[[Value], Operand], is_safe: Callable[[Operand], bool]
    ) -> None:
        super().__init__(Column(), [key])
        self._find, self._is_safe = find, is_safe

    def update(self) -> None:
        key = self.inputs[0].column
        if not key.is_uniform or not self._is_safe(operand := self._find(key.items[0])):
            raise UnbatchableError
        if self._has_changed(items := [operand.get()]):
            self.column = Column(items)


def with_inputs(terms: Iterable[LaneTerm]) -> set[LaneTerm]:
    """Return some terms and all that they are computed from."""
    pending = list(terms)
    found = set(pending)
    for term in pending:
        pending += (new := set(term.inputs) - found)
        found |= new
    return found

"""Values that one lane leaves to the next, such as a sum. Only these are computed lane by lane."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, permutations
from operator import add

import numpy as np

from ...maths.lifting import SCALAR_OF
from ...values import Value
from ..fusion import exhaust, together
from ..operands import Stream, applied
from .columns import Column
from .generators import GENERATORS
from .terms import CallTerm, LaneTerm, UnbatchableError, with_inputs


class Recurrence:
    """The part of a batch through which the carried values depend on themselves."""

    def __init__(self, terms: Sequence[LaneTerm], carried: Mapping[LaneTerm, LaneTerm]) -> None:
        """`carried` gives, for a slot's value before a lane, its value after it.

        In `terms`, each comes after its inputs.
        """
        self.carried = carried
        needed, dependent = with_inputs(carried.values()), set[LaneTerm](carried)
        self._serial: list[CallTerm] = []
        for term in terms:
            if not dependent.isdisjoint(term.inputs):
                if not isinstance(term, CallTerm):
                    raise UnbatchableError
                dependent.add(term)
                if term in needed:
                    self._serial.append(term)
        readers = Counter(each for term in self._serial for each in term.inputs)
        self.inputs = [each for each in (*readers, *carried.values()) if each not in dependent]
        """The terms that have to be up to date first."""
        self._shared = {term for term in readers if readers[term] > 1}
        self._addends = {
            before: addend
            for before, after in carried.items()
            if isinstance(after, CallTerm) and SCALAR_OF.get(after.function, after.function) is add
            for own, addend in permutations(after.inputs)
            if own is before and addend not in dependent
        }
        """For each carried term that is a sum: what each lane adds to it."""

    def run(self, lanes: int) -> dict[LaneTerm, Column]:
        """Return the columns of the carried terms, and of others that were found on the way."""
        for before in self.carried:
            before.update()
        if len(self._addends) == len(self.carried) and all(
            before.column.has_floats and addend.column.has_array
            for before, addend in self._addends.items()
        ):
            return self._sums(lanes)
        return self._lane_by_lane(lanes)

    def _sums(self, lanes: int) -> dict[LaneTerm, Column]:
        found = {}
        for before, addend in self._addends.items():
            addends = addend.column.array
            sums = np.empty((*addends.shape[:-1], 1 + lanes))
            sums[..., 0], sums[..., 1:] = before.column.items[0], addends
            np.add.accumulate(sums, -1, out=sums)  # Unlike `sum`, this adds in order.
            found[before] = Column(array=sums[..., :-1])
            found[self.carried[before]] = Column(array=sums[..., 1:])
        return found

    def _lane_by_lane(self, lanes: int) -> dict[LaneTerm, Column]:
        # An iterator of a list also gives what is appended later, and so each lane feeds the next.
        lists: dict[LaneTerm, tuple[list[Value], int]] = {}
        """By term: the list of its values, and where in that they begin."""
        streams: dict[LaneTerm, Stream] = {}
        fills: list[tuple[list[Value], Stream]] = []

        def stream(term: LaneTerm) -> Stream:
            if term not in lists:
                return streams.pop(term) if term in streams else term.column.stream
            values, start = lists[term]
            found = iter(values)
            exhaust(islice(found, start))
            return found

        for before in self.carried:
            lists[before] = [before.column.items[0]], 0
        waiting = dict(self.carried)
        feeds = {after: before for before, after in waiting.items()}
        for term in self._serial:
            function = GENERATORS.get(term.function, term.function)
            streams[term] = applied(function, [stream(each) for each in term.inputs])
            if term in feeds:
                del waiting[feeds[term]]
                lists[term] = lists[feeds[term]][0], 1
            elif term in self._shared:
                lists[term] = [], 0
            if term in lists:
                fills.append((lists[term][0], streams.pop(term)))
        fills += [(lists[before][0], stream(after)) for before, after in waiting.items()]
        if len(fills) == 1:
            fills[0][0].extend(islice(fills[0][1], lanes))
        else:
            exhaust(islice(together([map(each.append, new) for each, new in fills]), lanes))
        return {term: Column(each[start : start + lanes]) for term, (each, start) in lists.items()}

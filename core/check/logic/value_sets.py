"""The values that a socket or variable may have: a few that are listed, or an interval."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product, repeat
from math import inf, isfinite, nan, nextafter, prod
from typing import NamedTuple, TypeAlias

from ...graph import Node
from ...runtime.operands import StreamFunction
from ...runtime.operation import operation_of
from ...values import BOOL, FLOAT, INT, Value, to_text

MOST_LISTED, MOST_COMBINED = 40, 256
COMPARISONS = ("math/eq", "math/lt", "math/le", "math/gt", "math/ge")
MONOTONIC = {
    *COMPARISONS[1:],
    *(f"math/{name}" for name in ("add", "sub", "neg", "min", "max", "saturate", "mul", "mix")),
    *(f"math/{name}" for name in ("floor", "ceil", "round", "trunc", "sign", "clamp", "div")),
}
"""The operations whose extremes lie at the ends of their inputs' intervals."""
BOUNDED = {
    "math/sin": (-1.0, 1.0),
    "math/cos": (-1.0, 1.0),
    "math/fract": (0.0, 1.0),
    "math/random": (0.0, 1.0),
    "math/length": (0.0, inf),
    "math/sqrt": (0.0, inf),
    "math/abs": (0.0, inf),
}


class Interval(NamedTuple):
    """The numbers from one to another, with both ends."""

    low: float
    high: float
    has_nan: bool = False


ValueSet: TypeAlias = frozenset[Value] | Interval | None
"""None stands for any value of a type that has no order."""
EITHER = frozenset((False, True))


def anything(type_: str) -> ValueSet:
    """Return all the values of a type."""
    if type_ in (INT, FLOAT):
        return Interval(-inf, inf, type_ == FLOAT)
    return EITHER if type_ == BOOL else None


def listed(values: Iterable[Value]) -> ValueSet:
    """Return a set with some values. Too many numbers become an interval."""
    found = frozenset([nan if each != each else each for each in values])
    return found if len(found) <= MOST_LISTED else hull(found)


def only(values: ValueSet) -> Value:
    """Return the one value of a set, or None if it may have several."""
    return next(iter(values)) if isinstance(values, frozenset) and len(values) == 1 else None


def hull(values: ValueSet) -> Interval | None:
    """Return the least interval around a set, or None unless that has numbers."""
    if not isinstance(values, frozenset):
        return values
    numbers = [each for each in values if type(each) in (int, float) and each == each]
    return Interval(min(numbers), max(numbers), nan in values) if numbers else None


def union(first: ValueSet, second: ValueSet) -> ValueSet:
    if first is second or first is None or second is None:
        return first if first is second else None
    if isinstance(first, frozenset) and isinstance(second, frozenset):
        return first if second <= first else listed(first | second)
    a, b = (hull(each) or Interval(inf, -inf, bool(each)) for each in (first, second))
    return Interval(min(a.low, b.low), max(a.high, b.high), a.has_nan or b.has_nan)


def may_be(values: ValueSet, value: Value) -> bool:
    if isinstance(values, Interval):
        return bool(values.low <= value <= values.high)
    return values is None or value in values


def pieces(values: ValueSet, cuts: Iterable[float], type_: str) -> Iterator[ValueSet]:
    """Split a set: a list into its values, and an interval at some numbers."""
    if not isinstance(values, Interval):
        yield from [None] if values is None else (frozenset([each]) for each in values)
        return
    low = values.low
    if values.has_nan:
        yield frozenset([nan])
    for cut in sorted({each for each in cuts if isfinite(each) and may_be(values, each)}):
        if type_ == INT and cut != int(cut):
            continue
        if low < cut:
            yield Interval(low, cut - 1 if type_ == INT else nextafter(cut, -inf))
        yield frozenset([int(cut) if type_ == INT else float(cut)])
        low = cut + 1 if type_ == INT else nextafter(cut, inf)
    if low <= values.high:
        yield Interval(low, values.high)


def in_words(values: ValueSet) -> str:
    """Describe a set, for the end of a sentence such as "It is …"."""
    if isinstance(values, frozenset) and len(values) <= 6:
        *most, last = map(to_text, sorted(values, key=lambda each: (each != each, each)))
        return f"{', '.join(most)} or {last}" if most else f"always {last}"
    low, high, _ = hull(values) or (-inf, inf, True)
    if low == -inf:
        return "anything" if high == inf else f"at most {high:g}"
    return f"at least {low:g}" if high == inf else f"from {low:g} to {high:g}"


def result_of(node: Node, socket: str, inputs: Sequence[ValueSet]) -> ValueSet:
    """Return what an output of a pure function may be, for some sets at its inputs."""
    operation, type_ = operation_of(node), node.sockets.outputs[socket]
    function = operation.functions.get(tuple(node.sockets.inputs.values()))
    lists = [each for each in inputs if isinstance(each, frozenset)]
    is_few = len(lists) == len(inputs) and prod(map(len, lists)) <= MOST_COMBINED
    if function and is_few and not operation.is_custom:
        results = [
            next(function.join(*map(repeat, each)))
            if isinstance(function, StreamFunction)
            else function(*each)
            for each in product(*lists)
        ]
        outputs = list(node.sockets.outputs)
        return listed(results if len(outputs) == 1 else (r[outputs.index(socket)] for r in results))
    is_scalar = all(each in (INT, FLOAT) for each in node.sockets.inputs.values())
    intervals = [found for each in inputs if (found := hull(each))] if is_scalar else []
    if intervals and len(intervals) == len(inputs):
        result = _of_intervals(node, type_, intervals)
        if result is not None:
            return result
    if type_ == FLOAT and node.op in BOUNDED:
        return Interval(*BOUNDED[node.op], bool(inputs))
    return anything(type_)


def _of_intervals(node: Node, type_: str, inputs: list[Interval]) -> ValueSet:
    """Return what a function of numbers may give, or None if that is not known."""
    a, b, has_nan = inputs[0], inputs[-1], any(each.has_nan for each in inputs)
    is_finite = all(isfinite(each.low) and isfinite(each.high) for each in inputs)
    match node.op:
        case "type/intToFloat":
            return Interval(float(a.low), float(a.high))
        case "type/floatToInt" if a.low > -(2**31) and a.high < 2**31:
            return union(Interval(int(a.low), int(a.high)), frozenset([0] if has_nan else []))
        case "math/eq":
            return frozenset([False]) if a.high < b.low or b.high < a.low else EITHER
        case "math/rem" if b.low > 0:
            most = b.high - (type_ == INT)
            may_be_nan = type_ == FLOAT and (has_nan or not is_finite)
            return Interval(-most if a.low < 0 else 0, most, may_be_nan)
        case "math/div" if may_be(b, 0) or type_ == INT:
            return None
        case "math/mul" | "math/mix" if not is_finite:
            return None
        case "math/clamp" if inputs[1].high > b.low:
            return None
    if node.op not in MONOTONIC:
        return None
    function = operation_of(node).functions[(FLOAT,) * len(inputs)]
    ends = [function(*map(float, corner)) for corner in product(*(each[:2] for each in inputs))]
    if type_ == BOOL:
        return frozenset([*ends, False] if has_nan else ends)
    if any(each != each for each in ends):
        return None
    # A count that has no bound is taken never to wrap around, which would need 2^31 steps.
    if type_ == INT and any(2**31 <= abs(each) < inf for each in ends):
        return None
    return Interval(min(ends), max(ends), has_nan)

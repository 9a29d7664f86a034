"""Short vector functions as generators, which Python resumes more quickly than it calls functions.

Each gives the bits that its function does. A generator ends at the first exception, such as
Ctrl+C, so these are for streams that are made anew for each run. A constant second argument
is unpacked only once.
"""

from itertools import repeat
from math import hypot, inf
from operator import add, mul, sub

from ...maths import vector
from ...maths.lifting import lift
from ..operands import Stream, StreamFunction


def _add(first: Stream, second: Stream) -> Stream:
    varies = type(second) is not repeat
    for u, v, w in second:
        for x, y, z in first:
            yield x + u, y + v, z + w
            if varies:
                break


def _subtract(first: Stream, second: Stream) -> Stream:
    varies = type(second) is not repeat
    for u, v, w in second:
        for x, y, z in first:
            yield x - u, y - v, z - w
            if varies:
                break


def _multiply(first: Stream, second: Stream) -> Stream:
    varies = type(second) is not repeat
    for u, v, w in second:
        for x, y, z in first:
            yield x * u, y * v, z * w
            if varies:
                break


def _cross(first: Stream, second: Stream) -> Stream:
    varies = type(second) is not repeat
    for u, v, w in second:
        for x, y, z in first:
            yield y * w - z * v, z * u - x * w, x * v - y * u
            if varies:
                break


def _unit(vectors: Stream) -> Stream:
    for x, y, z in vectors:
        n = hypot(x, y, z)
        yield (x / n, y / n, z / n) if 0.0 < n < inf else (0.0, 0.0, 0.0)


GENERATORS: dict[object, StreamFunction] = {
    lift(add, 2, 3): StreamFunction(_add),
    lift(sub, 2, 3): StreamFunction(_subtract),
    lift(mul, 2, 3): StreamFunction(_multiply),
    vector.cross: StreamFunction(_cross),
    vector.unit3: StreamFunction(_unit),
}
"""By function: the generator that does its work."""

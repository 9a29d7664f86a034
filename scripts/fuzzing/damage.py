"""Odd values, and ways to put them into a sound file."""

import ast
import struct
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cache
from math import inf, nan
from random import Random
from typing import Any

from blenders import PROJECT

FAULTS = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError, MemoryError, OSError),
    *(RuntimeError, StopIteration, TypeError, ValueError, Warning, struct.error),
)
"""Any other exception ends the run."""
CORE = PROJECT / "core"
INTEGERS = [0, 1, 1, 2, 3, -1, 31, 32, 1000, 2**31 - 1, -(2**31)]
FLOATS = [0.0, -0.0, 1.0, 1.0, -1.0, 0.5, 0.02, 2.0, 3.0, 1e-320, 1e-9, 1e18, 1e154, 1e308, -1e308]
TEXTS = ["", "a", "0", "1", "-1", "1e999", "NaN", "²", "٣", "\0", "\ud800", "<&{a}]", "9" * 5000]
ODD: list[Any] = [None, True, False, [], {}, [[]], [None], [{}], {"value": []}]
ODD += [2**32, 10**299, 10**400, *INTEGERS, *FLOATS, *TEXTS, inf, -inf, nan]


@cache
def words(path: str) -> list[str]:
    """The short strings in some of the product's source: the keys and names that it looks for."""
    trees = (ast.parse(file.read_bytes()) for file in CORE.glob(path))
    nodes = (node for tree in trees for node in ast.walk(tree))
    texts = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    return sorted(text for text in texts if len(text) < 40 and " " not in text)


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damaged(r: Random, root: Any, source: str) -> Any:
    """With a few values dropped, doubled, moved or replaced."""
    every = list(places(root))
    for owner, key in r.choices(every, k=r.choice([0, 0, 1, 1, 1, 2, 3, 8])):
        other, other_key = r.choice(every)
        with suppress(LookupError):  # An earlier change has removed it.
            word, old = r.choice(words(source)), owner[key]
            new = r.choice([word, [old], {word: old}, other[other_key], *r.choices(ODD, k=5)])
            new, how = deepcopy(new), r.random()
            if how < 0.15:
                del owner[key]
            elif how < 0.3 and isinstance(owner, dict):
                owner[word] = new
            elif how < 0.3:
                owner.append(deepcopy(old))
            else:
                owner[key] = old + r.choice([-1, 1]) if how < 0.5 and type(old) is int else new
    return root


def spliced(r: Random, parts: list[str], pieces: list[str]) -> list[str]:
    for _ in range(r.choice([0, 1, 1, 2, 5])):
        at = r.randint(0, len(parts))
        parts[at : at + r.randrange(2)] = [r.choice(pieces)] * r.choice([0, 1, 1, 1, 2, 60, 250])
    return parts

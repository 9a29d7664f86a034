"""Expressions as text with holes. Equal expressions are one term, so sharing is kept."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from hashlib import blake2b
from typing import NamedTuple

from ..values import Value

SKETCH_CHARACTERS = 120


class Precedence(IntEnum):
    """How tightly an expression holds together."""

    LOOSE = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    SIGN = 7
    ATOM = 8


class Mention(NamedTuple):
    """A variable, an event or a flow node, whose name is settled when the text is written."""

    kind: str
    number: int
    sketch: str
    """What can be said of it without an index."""


class Subterm(NamedTuple):
    """A term inside another. It needs brackets if it holds together less than `precedence`."""

    term: "TextTerm"
    precedence: Precedence = Precedence.LOOSE


TermPart = str | Mention | Subterm


@dataclass(frozen=True, slots=True, eq=False)
class TextTerm:
    """An expression, or the line of a statement."""

    parts: tuple[TermPart, ...]
    precedence: Precedence
    serial: int
    """Higher than that of each term inside."""
    size: int
    """The number of terms in it, written out in full, up to a bound."""
    sketch: str
    """How its text begins."""
    digest: str
    """A hash that is equal for terms that read the same."""
    is_random: bool
    """Whether it depends on a random number."""
    constant: Value = None
    random_node: int | None = None
    """The graph's node, if the term is a random number itself."""

    @property
    def children(self) -> list["TextTerm"]:
        return [part.term for part in self.parts if isinstance(part, Subterm)]


class TermTable:
    """Makes the terms of one graph."""

    def __init__(self) -> None:
        self._known: dict[tuple[tuple[TermPart, ...], int | None, type], TextTerm] = {}

    def __iter__(self) -> Iterator[TextTerm]:
        """Yield each term after those inside it."""
        return iter(self._known.values())

    def make(
        self,
        parts: Iterable[TermPart],
        precedence: Precedence = Precedence.ATOM,
        constant: Value = None,
        random_node: int | None = None,
    ) -> TextTerm:
        parts = tuple(parts)
        key = parts, random_node, type(constant)
        if key not in self._known:
            inner = [part.term for part in parts if isinstance(part, Subterm)]
            sketches = [_sketch(part) for part in parts]
            whole = repr([sketches, [each.digest for each in inner]])
            self._known[key] = TextTerm(
                parts,
                precedence,
                len(self._known),
                min(1 + sum(each.size for each in inner), 10**9),
                "".join(sketches)[:SKETCH_CHARACTERS],
                blake2b(whole.encode(errors="backslashreplace"), digest_size=12).hexdigest(),
                random_node is not None or any(each.is_random for each in inner),
                constant,
                random_node,
            )
        return self._known[key]


def _sketch(part: TermPart) -> str:
    if isinstance(part, str):
        return part
    return part.sketch if isinstance(part, Mention) else part.term.sketch


def separated(items: Iterable[list[TermPart]], separator: str = ", ") -> list[TermPart]:
    """Join some lists of parts, with a separator between them."""
    return [part for item in items for part in (separator, *item)][1:]


def within(
    roots: Iterable[TextTerm], is_closed: Callable[[TextTerm], bool] = lambda _: False
) -> list[TextTerm]:
    """Return some terms and all inside those that are not closed, once each, in reading order."""
    seen: dict[TextTerm, None] = {}
    pending = list(roots)[::-1]
    while pending:
        if (term := pending.pop()) not in seen:
            seen[term] = None
            pending += () if is_closed(term) else term.children[::-1]
    return list(seen)

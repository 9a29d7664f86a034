"""Names for variables, events, statements and values, in the order that the text mentions them."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import islice

from ..view.names import owner_of
from .blocks import BlockLayout
from .expressions import EVENT, VARIABLE
from .labels import quoted
from .statements import Statements
from .terms import Mention, Subterm, TextTerm, within

PLAIN_VARIABLE = re.compile(r"[^\W\d][\w.]*")
STEMS = {
    "flow/for": "loop",
    "flow/while": "loop",
    "flow/setDelay": "delay",
    "flow/sequence": "update",
    "flow/branch": "test",
}
MOST_WORDS, MOST_SEARCHED = 5, 20
LONGEST_REPEATED, LONGEST_LINE = 48, 96
"""The most characters of a value that is written twice in a block, and of any other value."""


class Numbering(dict[Hashable, str]):
    """Names that are made of a stem and a number, which counts each stem on its own."""

    def __init__(self) -> None:
        self._counts = Counter[str]()

    def name(self, key: Hashable, stem: str, first: str = "1", mark: str = "") -> str:
        """Return a key's name. `first` stands for the number 1, and `mark` before the others."""
        if key not in self:
            self._counts[stem] += 1
            count = self._counts[stem]
            self[key] = stem + (first if count == 1 else f"{mark}{count}")
        return self[key]


class GlobalNames:
    """The names that hold throughout a listing. An exact one leaves out what no host can see."""

    def __init__(self, statements: Statements, blocks: BlockLayout) -> None:
        self._graph, self._labels, self.blocks = statements.graph, statements.labels, blocks
        self._statements = statements
        self.variables, self.events, self._others = Numbering(), Numbering(), Numbering()
        self.wanted: list[int | TextTerm] = []
        """The blocks that have been named, in order."""

    def variable(self, index: int) -> str:
        name = None if self._labels.is_exact else self._statements.expressions.variable_names[index]
        if not name:
            return self.variables.name(index, "$")
        stem = f"${name if PLAIN_VARIABLE.fullmatch(name) else quoted(name)}"
        return self.variables.name(index, stem, "", "#")

    def event(self, index: int) -> str:
        event = self._graph.events[index]
        if event.id is not None:
            return self.events.name(index, quoted(event.id), "", "#")
        if event.name and not self._labels.is_exact:
            return self.events.name(index, f"internal {quoted(event.name)}", "", "#")
        return self.events.name(index, "internal ")

    def stem(self, index: int) -> str:
        node = self._graph.nodes[index]
        if node.is_handler:
            return "event"
        own = re.sub(r"\W|\d", "", node.op.rpartition("/")[2]) or "node"
        return STEMS.get(node.op) or own[0].lower() + own[1:]

    def shared(self, key: int | TextTerm) -> str:
        """Return the name of a statement or value that several blocks know."""
        if key in self._others:
            return self._others[key]
        if isinstance(key, TextTerm):
            self.wanted.append(key)
            return self._others.name(key, "Value")
        self.wanted.append(self.blocks.block_of.get(key, key))
        words = [self.stem(key), *re.findall(r"[^\W_]+", self._subject(key))[:MOST_WORDS]]
        return self._others.name(key, "".join(w[0].upper() + w[1:] for w in words), "", "#")

    def _subject(self, index: int) -> str:
        """Return the first thing that a statement, or what follows it, changes."""
        if self._labels.is_exact or index not in self._statements:
            return ""
        for each in islice(self._statements.reached(index), MOST_SEARCHED):
            usage = self._graph.nodes[each].usage
            if len(usage.sets) == 1:
                return self._statements.expressions.variable_names[usage.sets[0]]
            if usage.writes:
                return self._labels.members.get(owner_of(usage.writes[0]), "")
        return ""


class BlockText:
    """Writes the terms of one block. Long values that it repeats get a name and a definition."""

    def __init__(
        self, names: GlobalNames, block: int | TextTerm, lines: Sequence[TextTerm]
    ) -> None:
        self._names, self._block = names, block
        self._local = Numbering()
        self._named: set[TextTerm] = set()
        self._defined: list[TextTerm] = []
        terms = within(lines, self._is_elsewhere)
        uses = Counter(lines)
        uses.update(c for each in terms if not self._is_elsewhere(each) for c in each.children)
        lengths: dict[TextTerm, int] = {}
        heads = set(lines)
        drawing: set[TextTerm] = set()  # Where `random()` is written twice, it draws two numbers.
        for term in sorted(terms, key=lambda each: each.serial):
            if self._is_elsewhere(term):
                lengths[term] = len("Value1")
                continue
            lengths[term] = self._fit(term, lengths, term in heads)
            if term.random_node is not None or (drawing & {*term.children}) - self._named:
                drawing.add(term)
            is_long = term.children and lengths[term] > LONGEST_REPEATED
            if uses[term] > 1 and term not in heads and (term in drawing or is_long):
                self._named.add(term)

    def statement(self, index: int) -> str:
        """Return the name of a statement."""
        blocks = self._names.blocks
        is_local = blocks.block_of.get(index) == self._block and (
            blocks.mentioners[index] <= {self._block}
        )
        if is_local:
            return self._local.name(index, self._names.stem(index), "")
        return self._names.shared(index)

    def text(self, term: TextTerm) -> str:
        return "".join(map(self._part, term.parts))

    def definitions(self) -> list[str]:
        """Return a line for each value that has been given a name."""
        return [f"{self._local[each]} = {self.text(each)}" for each in self._defined]

    def _is_elsewhere(self, term: TextTerm) -> bool:
        return term is not self._block and term in self._names.blocks.shared_values

    def _fit(self, term: TextTerm, lengths: Mapping[TextTerm, int], is_statement: bool) -> int:
        """Name a term's longest subterms until it fits in a line, and return its length."""

        def length(child: TextTerm) -> int:
            return 2 if child in self._named else lengths[child]

        words = (each for each in term.parts if not isinstance(each, Subterm))
        total = sum(len(each) if isinstance(each, str) else _width(each) for each in words)
        total += sum(map(length, term.children))
        if is_statement and len(term.children) == 1:
            return total
        for child in sorted(term.children, key=length, reverse=True):
            if total > LONGEST_LINE and child.children and length(child) > LONGEST_LINE // 3:
                total -= length(child) - 2
                self._named.add(child)
        return total

    def _part(self, part: str | Mention | Subterm) -> str:
        if isinstance(part, str):
            return part
        if isinstance(part, Mention):
            ways: dict[str, Callable[[int], str]] = {
                VARIABLE: self._names.variable,
                EVENT: self._names.event,
            }
            return ways.get(part.kind, self.statement)(part.number)
        term = part.term
        if self._is_elsewhere(term):
            return self._names.shared(term)
        if term not in self._named:
            is_loose = term.precedence < part.precedence
            return f"({self.text(term)})" if is_loose else self.text(term)
        if term not in self._local:
            self._defined.append(term)
        return self._local.name(term, "v")


def _width(mention: Mention) -> int:
    """Return a length for a name, which is the same whatever a variable is called."""
    return 12 if mention.kind == VARIABLE else 6

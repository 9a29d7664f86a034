"""Divides a graph's statements into blocks, in which each statement stands once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

from ..graph import Link
from .expressions import NODE
from .ordering import ordered_roots
from .statements import Statements
from .terms import Mention, TextTerm

DEEPEST = 24
"""The most levels of one block. What lies deeper begins a block of its own."""
LARGEST_REPEATED = 100
"""The size up to which a value is written again in each block that reads it."""
Owner = int | TextTerm | None
"""A block, by its first statement or its shared value; None for several blocks."""


class BlockLayout:
    """Which statements begin a block, and which blocks mention each statement and value.

    A statement stands where the flow to it does, if there is only one such flow. A short one that
    leads nowhere and has no state stands at each of its flows.
    """

    def __init__(self, statements: Statements) -> None:
        self._statements, nodes = statements, statements.graph.nodes
        self._entries = Counter(link for each in statements.values() for link in each.targets)
        self._sockets = Counter(link.node for link in self._entries)
        self.roots: dict[int, None] = {}
        """The statements that begin a block."""
        self.block_of: dict[int, int] = {}
        self.members: dict[int, list[int]] = defaultdict(list)
        """The statements of each block."""
        self.handlers = ordered_roots(statements, (i for i in statements if nodes[i].is_trigger))
        self._place(self.handlers)
        self.unreachable: list[int] = []
        """The blocks that no handler leads to, except for those that another of them leads to."""
        unplaced = [index for index in statements if index not in self.block_of]
        for root in sorted(ordered_roots(statements, unplaced), key=self._sockets.__contains__):
            if root not in self.block_of:
                self.unreachable.append(root)
                self._place([root])
        self.shared_values: set[TextTerm] = set()
        """The large values that several blocks read."""
        self.mentioners: dict[int, set[Owner]] = defaultdict(set)
        """For each statement that is named, the blocks that name it."""
        self._find_mentions()

    def holds(self, link: Link) -> bool:
        """Whether the statement that a flow leads to stands at that flow."""
        return link.node not in self.roots and (self._is_only_entry(link) or self._is_simple(link))

    def _is_simple(self, link: Link) -> bool:
        graph, statement = self._statements.graph, self._statements[link.node]
        sockets = graph.nodes[link.node].sockets
        has_state = sockets.outputs or not graph.format.has_static_types
        return not (has_state or statement.targets or statement.line.size > LARGEST_REPEATED // 8)

    def _is_only_entry(self, link: Link) -> bool:
        is_main = link.socket == "in" or self._sockets[link.node] == 1
        return is_main and self._entries[link] == 1

    def _place(self, roots: Iterable[int]) -> None:
        """Begin some blocks, and those that they lead to."""
        statements, queue = self._statements, list(roots)
        self.roots.update(dict.fromkeys(queue))
        named: list[int] = []

        def begin(node: int) -> None:
            self.roots[node] = None
            queue.append(node)

        while queue or named:
            if not queue:
                if (node := named.pop()) not in self.block_of:
                    begin(node)
                continue
            root = queue.pop()
            pending = [(root, 0)]
            while pending:
                index, depth = pending.pop()
                self.block_of[index] = root
                self.members[root].append(index)
                statement = statements[index]
                is_chain = len(statement.onward) == 1
                for link in statement.targets:
                    below = depth + (not (is_chain and link is statement.onward[0]))
                    if not self.holds(link):
                        named.append(link.node)
                    elif below > DEEPEST and not self._is_simple(link):
                        begin(link.node)
                    else:
                        pending.append((link.node, below))

    def _find_mentions(self) -> None:
        readers: dict[TextTerm, Owner] = {}

        def read(term: TextTerm, owner: Owner) -> None:
            readers[term] = owner if readers.get(term, owner) == owner else None

        for root, members in self.members.items():
            for statement in map(self._statements.__getitem__, members):
                read(statement.line, root)
                for link in statement.targets:
                    if not self.holds(link):
                        self.mentioners[link.node].add(root)
        lines = {t for each in self._statements.values() for t in (each.line, *each.assignments)}
        for term in filter(readers.__contains__, [*self._statements.expressions.table][::-1]):
            owner = readers[term]
            is_large = term.size > LARGEST_REPEATED and not term.is_random and term not in lines
            if owner is None and is_large:
                self.shared_values.add(term)
                owner = term
            for part in chain(term.parts, term.children):
                if isinstance(part, TextTerm):
                    read(part, owner)
                elif isinstance(part, Mention) and part.kind == NODE:
                    self.mentioners[part.number].add(owner)

"""Writes a graph's blocks and declarations as lines of text."""

from collections.abc import Iterator
from re import split

from ..graph import Link
from .blocks import BlockLayout
from .naming import BlockText, GlobalNames
from .statements import BRANCH, SEQUENCE, Statements
from .terms import TextTerm

INDENT = "  "


class Listing:
    """A graph as text. Two graphs with the same exact listing have the same logic."""

    def __init__(self, statements: Statements) -> None:
        self._statements, self._graph = statements, statements.graph
        self._blocks = blocks = BlockLayout(statements)
        self._names = GlobalNames(statements, blocks)
        self._written: set[int | TextTerm] = set()
        self._next_wanted = 0
        sections = [self._block(root) for root in blocks.handlers]
        sections += self._wanted_blocks()
        for root in blocks.unreachable:
            if root not in self._written:
                sections += [self._block(root), *self._wanted_blocks()]
        self.sections = [each for each in (self._variables(), self._events(), *sections) if each]
        """The declarations and the blocks, each as a heading and the lines below it."""

    @property
    def lines(self) -> list[str]:
        return [line for section in self.sections for line in ("", *section)][1:]

    def _wanted_blocks(self) -> Iterator[list[str]]:
        wanted = self._names.wanted
        while self._next_wanted < len(wanted):
            block = wanted[self._next_wanted]
            self._next_wanted += 1
            is_block = isinstance(block, TextTerm) or block in self._statements
            if is_block and block not in self._written:
                yield self._block(block)

    def _block(self, root: int | TextTerm) -> list[str]:
        self._written.add(root)
        if isinstance(root, TextTerm):
            text = BlockText(self._names, root, [root])
            lines = [f"{self._names.shared(root)} = {text.text(root)}"]
        else:
            members = (self._statements[each] for each in self._blocks.members[root])
            terms = [term for each in members for term in each.assignments or [each.line]]
            text = BlockText(self._names, root, terms)
            writer = _FlowWriter(self._statements, self._blocks, text, root)
            if self._graph.nodes[root].is_trigger:
                lines = writer.chain(root)
            else:
                name = text.statement(root) if root in self._blocks.mentioners else ""
                remark = "never runs" if root in self._blocks.unreachable else "flow"
                lines = _under(f"{remark} {name}".rstrip(), writer.chain(root))
        definitions = text.definitions()
        return lines + (_indented(_under("where", definitions)) if definitions else [])

    def _variables(self) -> list[str]:
        graph, names, values = self._graph, self._names, self._statements.expressions
        lines = []
        for index, (name, type_, initial) in enumerate(graph.variables):
            if index in names.variables or (name and not self._statements.labels.is_exact):
                start = values.constant(initial, values.indices.of_variable(index))
                lines.append(f"{names.variable(index)}: {type_} = {start.parts[0]}")
        return _under("variables", sorted(lines, key=_naturally)) if lines else []

    def _events(self) -> list[str]:
        names, values, labels = self._names, self._statements.expressions, self._statements.labels
        lines = []
        for index, event in enumerate(self._graph.events):
            if index in names.events or (event.id is not None and not labels.is_exact):
                declared = []
                for name, (_, type_, initial) in sorted(event.values.items()):
                    start = values.constant(initial, values.indices.of_event_value(index, name))
                    declared.append(f"{labels.name(name)}: {type_} = {start.parts[0]}")
                lines.append(f"{names.event(index)}({', '.join(declared)})")
        return _under("events", sorted(lines, key=_naturally)) if lines else []


class _FlowWriter:
    """Writes the statements of one block."""

    def __init__(
        self, statements: Statements, blocks: BlockLayout, text: BlockText, root: int
    ) -> None:
        self._statements, self._blocks, self._text, self._root = statements, blocks, text, root
        self._nodes = statements.graph.nodes

    def chain(self, index: int) -> list[str]:
        """Return the lines of a statement, and of all that follows it."""
        return self._own_lines(index, "in") + self._steps(self._statements[index].onward)[0]

    def _steps(self, links: list[Link]) -> tuple[list[str], bool]:
        """Return the lines for flows that run in turn, and whether one may skip those after it.

        A statement that fails skips the rest of its indented block. So where the rest does run,
        the statement goes into a `do` block with those that depend on it.
        """
        lines: list[str] = []
        may_skip = False
        while links:
            *earlier, link = links
            for each in earlier:
                own, skips = self._steps([each])
                lines += _under("do", own) if skips else own
            if not self._blocks.holds(link):
                name = self._text.statement(link.node)
                socket = "" if link.socket == "in" else f".{self._socket(link.socket)}"
                return [*lines, f"run {name}{socket}"], may_skip
            statement = self._statements[link.node]
            lines += self._own_lines(link.node, link.socket)
            links = statement.onward
            may_skip |= statement.may_stop and self._has_onward_flow(link.node)
        return lines, may_skip

    def _has_onward_flow(self, index: int) -> bool:
        return "out" in self._nodes[index].sockets.flow_outputs

    def _socket(self, name: str) -> str:
        return name if name.isdecimal() else self._statements.labels.name(name)

    def _own_lines(self, index: int, socket: str) -> list[str]:
        node, statement = self._nodes[index], self._statements[index]
        is_named = index in self._blocks.mentioners and (index != self._root or node.is_trigger)
        if node.op == SEQUENCE and node.supported and socket == "in" and not is_named:
            return []
        name = self._text.statement(index) if is_named else "event"
        head = "at once" if statement.assignments else self._text.text(statement.line)
        head += "" if socket == "in" else f".{self._socket(socket)}"
        head += "" if name == "event" else f" as {name}"
        if statement.assignments:
            return _under(head, [*map(self._text.text, statement.assignments)])
        if not statement.nested:
            return [head]
        lines = [f"{head}:"]
        for heading, targets in statement.nested:
            body = self._steps(targets)[0]
            if not heading:
                lines += _indented(body or ["pass"])
            elif node.op != BRANCH:
                lines += _indented(_under(heading, body))
            elif _is_one_test(body):
                lines += [f"else {body[0]}", *body[1:]]
            else:
                lines += _under(heading, body)
        return lines


def _is_one_test(lines: list[str]) -> bool:
    """Whether some lines are one `if` statement."""
    rest = all(each.startswith((INDENT, "else:", "else if ")) for each in lines[1:])
    return len(lines) > 1 and lines[0].startswith("if ") and rest


def _under(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading}:", *_indented(lines or ["pass"])]


def _indented(lines: list[str]) -> list[str]:
    return [INDENT + line for line in lines]


def _naturally(line: str) -> list[str]:
    """Return a sort key by which 2 comes before 10."""
    return [each.zfill(12) if each.isdecimal() else each for each in split(r"(\d+)", line)]

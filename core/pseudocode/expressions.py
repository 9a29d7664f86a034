"""Makes a term of each value in a graph."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from ..graph import Constant, Graph, Link, Node
from ..runtime.operation import operation_of
from ..scene_usage import ANY
from ..values import Value
from .indices import IndexTypes
from .labels import SceneLabels, quoted
from .terms import Mention, Precedence, Subterm, TermPart, TermTable, TextTerm, separated

INFIX = {
    "math/or": ("or", Precedence.OR),
    "math/and": ("and", Precedence.AND),
    "math/eq": ("==", Precedence.COMPARISON),
    "ref/eq": ("==", Precedence.COMPARISON),
    "math/lt": ("<", Precedence.COMPARISON),
    "math/le": ("<=", Precedence.COMPARISON),
    "math/gt": (">", Precedence.COMPARISON),
    "math/ge": (">=", Precedence.COMPARISON),
    "math/add": ("+", Precedence.SUM),
    "math/sub": ("-", Precedence.SUM),
    "math/mul": ("*", Precedence.PRODUCT),
    "math/div": ("/", Precedence.PRODUCT),
    "math/rem": ("%", Precedence.PRODUCT),
}
PREFIX = {"math/not": ("not ", Precedence.NOT), "math/neg": ("-", Precedence.SIGN)}
LITERALS = {"math/Inf": math.inf, "math/NaN": math.nan}
COMBINE = ("math/combine2", "math/combine3", "math/combine4")
EXTRACT = ("math/extract2", "math/extract3", "math/extract4")
VARIABLE, EVENT, NODE = "variable", "event", "node"
"""The kinds of `Mention`."""


def short_name(node: Node) -> str:
    """Return an operation's name without its family, where that leaves no doubt."""
    family, _, own = node.op.partition("/")
    if not node.supported:
        return f"unsupported {quoted(node.op)}"
    is_clear = family in ("math", "type", "flow", "adapter") or own[:1].isupper()
    return own if is_clear else f"{family}.{own}"


class Expressions:
    """The terms for the values that a graph's nodes read."""

    def __init__(self, graph: Graph, labels: SceneLabels) -> None:
        self.graph, self.labels, self.table = graph, labels, TermTable()
        self.indices = IndexTypes(graph, labels.scene)
        self.variable_names = _variable_names(graph, labels)
        self._values: dict[int, TextTerm] = {}
        self._components: dict[TextTerm, list[TextTerm]] = {}
        for index in graph.order:
            if not graph.nodes[index].has_flows:
                self._values[index] = self._value(index, graph.nodes[index])

    def constant(self, value: Value, collection: str | None = None) -> TextTerm:
        """Return the term for a constant, which is an index if it has a `collection`."""
        if collection and f"{collection}/{value}" in self.labels.members:
            return self.table.make([self.labels.member(f"{collection}/{value}")], constant=value)
        text = self.labels.value(value, not self.graph.format.has_static_types)
        precedence = Precedence.SIGN if text.startswith("-") else Precedence.ATOM
        return self.table.make([text], precedence, value)

    def input(self, index: int, socket: str) -> TextTerm:
        source = self.graph.nodes[index].inputs[socket]
        if isinstance(source, Constant):
            return self.constant(source.value, self.indices.of_input(index, socket))
        return self._output(source)

    def variable(self, index: int) -> Mention:
        name, (_, type_, initial) = self.variable_names[index], self.graph.variables[index]
        start = self.constant(initial, self.indices.of_variable(index))
        return Mention(VARIABLE, index, f"${name}" if name else f"$({type_} {start.sketch})")

    def event(self, index: int) -> Mention:
        event = self.graph.events[index]
        return Mention(EVENT, index, event.id or event.name or "")

    def pointer(self, index: int) -> list[TermPart]:
        """Return the property that a node's `pointer` setting names."""
        labels, node = self.labels, self.graph.nodes[index]
        parts: list[TermPart] = []
        path = ""

        def spelled() -> str:
            return labels.path(path) if parts else labels.pointer(path)

        for segment in node.config["pointer"].segments:
            if isinstance(segment, str):
                path += f"/{segment}"
                continue
            term = self.input(index, segment.name)
            if type(term.constant) is int:
                path += f"/{term.constant}"
            elif term.constant and term.constant.rpartition("/")[0] == path and not parts:
                path = term.constant
            else:
                parts += [spelled(), "[", Subterm(term), "]"]
                path = ""
        return [*parts, spelled(), *([f" as {node.config['type']}"] if labels.is_exact else [])]

    def arguments(self, index: int, omitted: Collection[str] = ()) -> list[list[TermPart]]:
        """Return a node's inputs and settings. Inputs that are called a, b, c have no names."""
        node, found = self.graph.nodes[index], list[list[TermPart]]()
        is_dynamic = not self.graph.format.has_static_types
        names = [*(node.sockets.inputs or node.inputs)]
        if "event" in node.config or not node.supported:
            names.sort()
        for name in names:
            source = node.inputs.get(name)
            if name in omitted or not source:
                continue
            if is_dynamic and isinstance(source, Constant) and source.value in (None, ""):
                continue
            is_next = name == chr(ord("a") + len(found)) and "event" not in node.config
            label = "" if is_next else f"{self.labels.name(name)}: "
            found.append([label, Subterm(self.input(index, name))])
        for name, value in sorted(_plain_settings(node.config)):
            if name in omitted:
                continue
            if name == "event" and type(value) is int:
                found.append(["event: ", self.event(value)])
            elif name == "variable" and type(value) is int:
                found.append(["variable: ", self.variable(value)])
            else:
                found.append([f"{self.labels.name(name)}: {self.labels.value(value, True)}"])
        return found

    def call(self, index: int, omitted: Collection[str] = ()) -> list[TermPart]:
        """Return a node as a call of its operation."""
        name = short_name(self.graph.nodes[index])
        return [f"{name}(", *separated(self.arguments(index, omitted)), ")"]

    def _output(self, link: Link) -> TextTerm:
        node, socket = self.graph.nodes[link.node], link.socket
        if link.node not in self._values:
            mention = Mention(NODE, link.node, short_name(node))
            is_itself = socket == "event" and node.is_handler
            return self.table.make([mention, "" if is_itself else f".{self.labels.name(socket)}"])
        term = self._values[link.node]
        if node.supported and node.op in EXTRACT:
            if term in self._components:
                return self._components[term][int(socket)]
            return self.table.make([Subterm(term, Precedence.ATOM), f".{'xyzw'[int(socket)]}"])
        if socket == "value":
            return term
        return self.table.make([Subterm(term, Precedence.ATOM), f".{self.labels.name(socket)}"])

    def _value(self, index: int, node: Node) -> TextTerm:
        make, op = self.table.make, node.op if node.supported else ""
        if op == "variable/get":
            return make([self.variable(node.config["variable"])])
        if op == "pointer/get":
            return make(self.pointer(index))
        if op in LITERALS:
            return self.constant(LITERALS[op])
        if op == "math/switch":
            cases = [*map(str, sorted(node.config["cases"])), "default"]
            options: list[list[TermPart]] = [
                [f"{case}: ", Subterm(self.input(index, case))] for case in cases
            ]
            selection = Subterm(self.input(index, "selection"))
            return make(["switch(", *separated([[selection], *options]), ")"])
        terms = [self.input(index, name) for name in node.sockets.inputs if name in node.inputs]
        if op in EXTRACT:
            return terms[0]
        if op == "math/neg" and terms[0].constant == math.inf:
            return self.constant(-math.inf)
        if op in COMBINE and all(each.constant is not None for each in terms):
            return self.constant(tuple(each.constant for each in terms))
        if op == "type/intToFloat" and terms[0].constant is not None:
            return self.constant(float(terms[0].constant))
        if op in COMBINE:
            listed = ["(", *separated([Subterm(each)] for each in terms)]
            repeated: list[TermPart] = [f"float{len(terms)}(", Subterm(terms[0])]
            vector = make([*(repeated if len(set(terms)) == 1 else listed), ")"])
            self._components[vector] = terms
            return vector
        if op == "math/select":
            condition, yes, no = (Subterm(each, Precedence.OR) for each in terms)
            return make([condition, " ? ", yes, " : ", no], Precedence.LOOSE)
        if op in INFIX:
            symbol, own = INFIX[op]
            tighter = Precedence(own + 1)
            left = Subterm(terms[0], tighter if own == Precedence.COMPARISON else own)
            return make([left, f" {symbol} ", Subterm(terms[1], tighter)], own)
        if op in PREFIX:
            symbol, own = PREFIX[op]
            return make([symbol, Subterm(terms[0], Precedence.ATOM)], own)
        return make(self.call(index), random_node=index if operation_of(node).is_random else None)


def _variable_names(graph: Graph, labels: SceneLabels) -> list[str]:
    """Return each variable's name. One without is named after a property that it is set from."""
    found: dict[int, list[str]] = defaultdict(list)
    for node in graph.using("variable/set"):
        for socket, source in node.inputs.items():
            if isinstance(source, Link) and not graph.variables[int(socket)].name:
                for near in (source.node, *graph.nodes[source.node].input_nodes):
                    read = (each for each in graph.nodes[near].usage.reads if ANY not in each)
                    found[int(socket)] += (labels.pointer(each).replace('"', "") for each in read)
    return [
        variable.name or (f"saved {min(found[index])}" if found[index] else "")
        for index, variable in enumerate(graph.variables)
    ]


def _plain_settings(config: Mapping[str, object]) -> Iterator[tuple[str, Value]]:
    """Yield the settings that are values, also from an object that a reader keeps them in."""
    for name, value in config.items():
        if isinstance(inner := getattr(value, "config", None), Mapping):
            yield from (each for each in _plain_settings(inner) if each[0] not in config)
        elif _is_plain(value) and value != "":
            yield name, value


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return isinstance(value, bool | int | float | str)

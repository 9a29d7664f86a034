"""Makes a line of text of each node that has flows."""

from collections.abc import Iterator
from math import inf, isfinite
from typing import NamedTuple

from ..graph import Graph, Link, Node
from ..runtime.operation import title_of
from ..scene.model import ANIMATIONS, NODES
from ..scene.properties import StoredProperty
from ..values import Value
from .expressions import Expressions, short_name
from .labels import SceneLabels, quoted
from .terms import Precedence, Subterm, TermPart, TextTerm, separated

TRIGGERS = {
    "event/onStart": "on start",
    "event/onTick": "on tick",
    "event/onSelect": "on click",
    "event/onHoverIn": "on hover in",
    "event/onHoverOut": "on hover out",
}
SEQUENCE, BRANCH = "flow/sequence", "flow/branch"
BODIES = {
    BRANCH: "true",
    "flow/for": "loopBody",
    "flow/while": "loopBody",
    "flow/setDelay": "done",
}
"""For an operation, the flow whose statements stand directly below its line."""
HEADINGS = {"false": "else", "done": "when done", "err": "on error"}
ALWAYS_GO_ON = (
    *("variable/set", "event/send", "event/stopPropagation", "debug/log"),
    *("flow/for", "flow/while", "flow/cancelDelay"),
)


class Flow(NamedTuple):
    """An output flow, with the inputs that it leads to in order."""

    heading: str
    targets: list[Link]


class Statement(NamedTuple):
    """A node with flows."""

    line: TextTerm
    nested: list[Flow]
    """The flows that stand below the line. One without a heading comes first."""
    onward: list[Link]
    """What follows the line at the same depth."""
    may_stop: bool
    """Whether the node may fail or hold the flow back, so that `onward` does not run."""
    assignments: list[TextTerm]
    """If the node sets several variables, a line for each, to be written instead of `line`."""

    @property
    def targets(self) -> list[Link]:
        return [link for flow in self.nested for link in flow.targets] + self.onward


class Statements(dict[int, Statement]):
    """The statements of a graph, by node."""

    def __init__(self, graph: Graph, labels: SceneLabels) -> None:
        self.graph, self.labels = graph, labels
        self.expressions = Expressions(graph, labels)
        entered = {link.node for node in graph.nodes for link in node.flows.values()}
        for index, node in enumerate(graph.nodes):
            if (node.has_flows or node.flows or index in entered) and not node.is_fan_out:
                self[index] = self._statement(index, node)

    def reached(self, root: int) -> Iterator[int]:
        """Yield a statement and all that it leads to, in reading order."""
        seen, pending = set(), [root]
        while pending:
            if (index := pending.pop()) not in seen:
                seen.add(index)
                yield index
                pending += (link.node for link in reversed(self[index].targets))

    def _statement(self, index: int, node: Node) -> Statement:
        op = node.op if node.supported else ""
        flows: dict[str, list[Link]] = {name: [] for name in node.sockets.flow_outputs}
        for name, link in self.graph.flow_targets(index):
            flows.setdefault(name, []).append(link)
        make = self.expressions.table.make
        assignments = self._assignments(index, node) if op == "variable/set" else []
        if len(assignments) == 1:
            line = assignments.pop()
        else:
            line = make([*map(Subterm, assignments)] or self._line(index, node, op))
        if op == SEQUENCE:
            return Statement(
                line, [], [link for each in flows.values() for link in each], False, []
            )
        if node.is_handler and [name for name in flows if flows[name]] == ["out"]:
            return Statement(line, [Flow("", flows["out"])], [], False, [])
        onward = flows.pop("completed" if BODIES.get(op) == "loopBody" else "out", [])
        nested = [Flow("", flows.pop(BODIES[op]))] if op in BODIES else []
        if op == "flow/switch":
            cases = map(str, sorted(node.config["cases"]))
            nested = [Flow(f"case {case}", flows.pop(case)) for case in cases]
        keeps_empty = op == "flow/multiGate"
        nested += [
            Flow(HEADINGS.get(name) or self.labels.name(name), targets)
            for name, targets in flows.items()
            if targets or keeps_empty
        ]
        return Statement(line, nested, onward, not self._goes_on(index, node, op), assignments)

    def _assignments(self, index: int, node: Node) -> list[TextTerm]:
        values = self.expressions
        lines = (
            values.table.make(
                [values.variable(each), " = ", Subterm(values.input(index, str(each)))]
            )
            for each in node.config["variables"]
        )
        return sorted(lines, key=lambda line: (line.sketch, line.digest))

    def _line(self, index: int, node: Node, op: str) -> list[TermPart]:
        values, config = self.expressions, node.config

        def given(socket: str) -> Subterm:
            return Subterm(values.input(index, socket))

        def easing() -> list[TermPart]:
            ends: list[TermPart] = [
                " over ",
                given("duration"),
                " s, easing ",
                given("p1"),
                " ",
                given("p2"),
            ]
            return [" to ", given("value"), *ends]

        if op in TRIGGERS:
            target = node.usage.attached_to
            where = "" if target is None else f" {self.labels.member(f'{NODES}/{target}')}"
            return [TRIGGERS[op] + where]
        if node.usage.trigger is not None:
            return [f"{title_of(op).lower()} {self.labels.member(f'{NODES}/{node.usage.trigger}')}"]
        match op:
            case "event/receive":
                return ["on event ", values.event(config["event"])]
            case "event/send":
                sent = separated(values.arguments(index, ("event",)))
                return ["send ", values.event(config["event"]), "(", *sent, ")"]
            case "event/stopPropagation":
                is_immediate = values.input(index, "stopImmediate").constant is not False
                rest: list[TermPart] = [", immediately if ", given("stopImmediate")]
                return ["stop propagation of ", given("event"), *(rest if is_immediate else ())]
            case "variable/interpolate":
                how = "slerp " if config["useSlerp"] else "ease "
                return [how, values.variable(config["variable"]), *easing()]
            case "pointer/set":
                return [*values.pointer(index), " = ", given("value")]
            case "pointer/interpolate":
                return ["ease ", *values.pointer(index), *easing()]
            case "animation/start":
                times: list[TermPart] = [" from ", given("startTime"), " to ", given("endTime")]
                is_usual = values.input(index, "speed").constant == 1
                speed: list[TermPart] = [] if is_usual else [" at speed ", given("speed")]
                return ["play ", given("animation"), *times, *speed]
            case "animation/stop":
                return ["stop ", given("animation")]
            case "animation/stopAt":
                return ["stop ", given("animation"), " at ", given("stopTime")]
            case "flow/branch":
                return ["if ", given("condition")]
            case "flow/while":
                return ["while ", given("condition")]
            case "flow/switch":
                return ["switch ", given("selection")]
            case "flow/for":
                first = config["initialIndex"]
                before = f", with index {first} before" if first else ""
                return ["for ", given("startIndex"), " until ", given("endIndex"), before]
            case "flow/setDelay":
                seconds = Subterm(values.input(index, "duration"), Precedence.SIGN)
                return ["after ", seconds, " s"]
            case "debug/log":
                return self._log(index, node)
        context = node.source.context if node.source else ""
        subject = node.source.subject if node.source and node.is_trigger else ""
        return [
            "on " if node.is_trigger else "",
            *(values.call(index) if op != SEQUENCE else [short_name(node)]),
            f" for {self.labels.name(subject)}" if subject else "",
            f" in {self.labels.name(context)}" if context and node.is_trigger else "",
        ]

    def _log(self, index: int, node: Node) -> list[TermPart]:
        parts: list[TermPart] = []
        for text, is_parameter in node.config["message"]:
            if is_parameter:
                parts += ["{", Subterm(self.expressions.input(index, text)), "}"]
            else:
                parts.append(quoted(text)[1:-1].replace("{", "{{").replace("}", "}}"))
        severity = node.config["severity"]
        return ['log "', *parts, f'" with severity {severity}' if severity else '"']

    def _goes_on(self, index: int, node: Node, op: str) -> bool:
        """Whether a node is sure to take its `out` flow, going by its constants."""
        scene = self.labels.scene

        def known(socket: str) -> Value:
            return self.expressions.input(index, socket).constant

        def is_time(socket: str) -> bool:
            return known(socket) is not None and 0 <= known(socket) < inf

        def is_curve(socket: str) -> bool:
            return bool(known(socket)) and 0 <= known(socket)[0] <= 1 and isfinite(known(socket)[1])

        if node.usage.property:
            arguments = [known(name) for name, _ in node.config["pointer"].parameters]
            pointer = None if None in arguments else node.config["pointer"].fill(arguments)
            found = scene.find(pointer or "", node.config["type"])
            if not (isinstance(found, StoredProperty) and found.mutable):
                return False
        if op.endswith("/interpolate"):
            return is_time("duration") and is_curve("p1") and is_curve("p2")
        if op == "animation/stop":
            clip = known("animation")
            return clip in self.labels.members and clip.startswith(ANIMATIONS)
        if op == "flow/setDelay":
            return is_time("duration")
        return op == "pointer/set" or op in ALWAYS_GO_ON

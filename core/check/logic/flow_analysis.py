"""Proves which flows can never fire, by abstract interpretation over sets of values.

Handlers and `done` flows may run in any order, at any time. So each one starts from the values that
the variables may have between flows, and adds those that it leaves, until no set grows. The result
holds for every run: it may include what cannot happen, but leaves out nothing that can.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from math import inf

from ...graph import Constant, Event, Graph, Link, Node
from ...runtime.operation import operation_of
from ...scene.model import SceneModel
from ...values import BOOL, FLOAT, INT, REF
from .evaluation import Evaluation, cases_for
from .value_sets import (
    COMPARISONS,
    Interval,
    ValueSet,
    anything,
    hull,
    listed,
    may_be,
    only,
    pieces,
    union,
)

MOST_WORK, DEEPEST, MOST_WIDENINGS, MOST_NARROWED = 200_000, 150, 12, 3
CHOICES = ("flow/branch", "flow/switch", "flow/while", "flow/for")
ALWAYS_OUT = ("variable/set", "event/send", "debug/log")
Changes = dict[int, ValueSet]
"""The variables that differ, at some point of a flow, from what they may be between flows."""


class TooComplexError(Exception):
    """The analysis has run out of work, and has proved nothing."""


@dataclass
class FlowFacts:
    """All that may happen in some flows."""

    entered: set[Link] = field(default_factory=set)
    """The input flows that may be activated. A handler's socket is empty."""
    fired: set[Link] = field(default_factory=set)
    """The output flows that may fire, with or without a link."""
    values: dict[Link, ValueSet] = field(default_factory=dict)
    """What each output value that was needed may be."""
    inputs: dict[Link, ValueSet] = field(default_factory=dict)
    """What the flow nodes' inputs that were needed may be."""
    variables: dict[int, Changes] = field(default_factory=dict)
    """By flow node or comparison: what the variables may be when it reads them."""
    changing: set[Link] = field(default_factory=set)
    """The inputs of nodes that set variables, where that may change the variable."""

    @property
    def nodes(self) -> set[int]:
        return {link.node for link in self.entered}


def is_public(event: Event) -> bool:
    """Whether a host page can send and receive an event."""
    return event.id is not None and not event.id.startswith("_")


class FlowAnalysis:
    """What may happen in a glTF graph. Raises TooComplexError, as do its methods."""

    def __init__(self, graph: Graph, scene: SceneModel, effort: float) -> None:
        self._graph, self._scene, self._nodes = graph, scene, graph.nodes
        self._work_left = MOST_WORK * max(effort, 1)
        self._constants = Evaluation(graph, scene)
        eased = {node.usage.sets[0] for node in graph.using("variable/interpolate")}
        self.resting: Changes = {
            index: listed([each.initial])
            for index, each in enumerate(graph.variables)
            if each.type in (BOOL, INT, FLOAT, REF) and index not in eased
        }
        """What each variable that is followed may be between flows."""
        self._thresholds = sorted({-inf, inf, *self._numbers(range(len(graph.nodes)))})
        self._widenings = Counter[int]()
        self._varying: set[int] = set()
        """The nodes whose inputs depend on a variable that is followed."""
        for index in [*graph.order, *range(len(graph.nodes))]:
            node = graph.nodes[index]
            is_read = any(each in self.resting for each in node.usage.gets)
            if is_read or not self._varying.isdisjoint(node.input_nodes):
                self._varying.add(index)
        self._seen: set[int] = set()
        self._outputs: dict[Link, ValueSet] = {}
        self._read: set[int] = set()
        self._known: dict[Link, tuple[Changes, Changes]] = {}
        """For each input flow, the last changes that it was entered with, and their outcome."""
        self.facts = self._facts = FlowFacts()
        self._entries: dict[Link, None] = {}
        """The output flows at which a flow may begin after the start."""
        self._begin()
        self._settle()

    def trial(
        self, entries: Iterable[Link] | None, held: Changes, outputs: dict[Link, ValueSet]
    ) -> tuple[FlowFacts, list[Changes]]:
        """Follow some output flows once, or else all at which a flow begins, from given values."""
        self._facts, self._outputs, self._known = FlowFacts(), outputs, {}
        entries = list(self._entries if entries is None else entries)
        return self._facts, [self._fire(*entry, held, 0) for entry in entries]

    def _begin(self) -> None:
        """Follow the start handlers, and note the other handlers."""
        may_stop = any(self._graph.using("event/stopPropagation"))
        changes: Changes = {}
        for index, node in enumerate(self._nodes):
            if node.is_trigger or (not node.supported and node.flows):
                self._facts.entered.add(Link(index, ""))
                if node.op == "event/onStart":
                    after = self._fire(index, "out", changes, 0)
                    changes = self._join([after, changes]) if may_stop else after
                else:
                    self._entries |= dict.fromkeys(Link(index, name) for name in node.flows)
        self.resting |= changes

    def _settle(self) -> None:
        """Follow each entry again whenever a variable that it reads has grown."""
        readers: dict[int, dict[Link, None]] = {}
        pending, count = dict(self._entries), len(self._entries)
        while pending:
            entry = next(iter(pending))
            del pending[entry]
            self._read, self._known = set(), {}
            changes = self._fire(*entry, {}, 0)
            for variable in self._read:
                readers.setdefault(variable, {})[entry] = None
            for variable, values in sorted(changes.items()):
                grown = self._widen(variable, self.resting[variable], values)
                if grown != self.resting[variable]:
                    self.resting[variable] = grown
                    pending |= readers.get(variable, {})
            if len(self._entries) > count:
                pending |= dict.fromkeys(list(self._entries)[count:])
                count = len(self._entries)

    def _widen(self, variable: int, old: ValueSet, more: ValueSet) -> ValueSet:
        """Join two sets. An interval that grows goes to the graph's next constant, to end soon."""
        new = union(old, more)
        if not (isinstance(new, Interval) and isinstance(old, Interval)) or new == old:
            return new
        self._widenings[variable] += 1
        stops = self._thresholds if self._widenings[variable] < MOST_WIDENINGS else [-inf, inf]
        low = stops[bisect_right(stops, new.low) - 1] if new.low < old.low else old.low
        high = stops[bisect_left(stops, new.high)] if new.high > old.high else old.high
        return Interval(low, high, new.has_nan)

    def _fire(self, index: int, flow: str, changes: Changes, depth: int) -> Changes:
        """Follow an output flow to its end, and return the changes there."""
        if depth > DEEPEST:
            raise TooComplexError
        while True:
            self._spend(1 + len(changes) // 8)
            self._facts.fired.add(Link(index, flow))
            link = self._nodes[index].flows.get(flow)
            if link is None or link.socket not in self._nodes[link.node].sockets.flow_inputs:
                return changes
            self._facts.entered.add(link)
            index, flow, node = link.node, "out", self._nodes[link.node]
            if node.op == "variable/set":
                changes = self._assign(index, changes)
            elif node.op not in CHOICES and (index in self._varying or index not in self._seen):
                self._seen.add(index)
                self._inputs(index, changes, *node.inputs)
            if "done" in node.sockets.flow_outputs and not operation_of(node).has_open_flows:
                self._entries[Link(index, "done")] = None
            if node.op not in ALWAYS_OUT:
                if link not in self._known or self._known[link][0] != changes:
                    self._known[link] = changes, self._enter(index, node, changes, depth + 1)
                return self._known[link][1]

    def _assign(self, index: int, changes: Changes) -> Changes:
        variables = self._nodes[index].usage.sets
        is_needed = index in self._varying or index not in self._seen
        if not is_needed and self.resting.keys().isdisjoint(variables):
            return changes
        self._seen.add(index)
        values = self._inputs(index, changes, *map(str, variables))
        new = {v: each for v, each in zip(variables, values, strict=True) if v in self.resting}
        for variable, given in new.items():
            self._read.add(variable)
            if only(given) is None or given != changes.get(variable, self.resting[variable]):
                self._facts.changing.add(Link(index, str(variable)))
        return changes | new

    def _enter(self, index: int, node: Node, changes: Changes, depth: int) -> Changes:
        flows = node.sockets.flow_outputs
        match node.op if node.supported else "":
            case "flow/sequence" | "adapter/fanOut":
                for flow in flows:
                    changes = self._fire(index, flow, changes, depth)
                return changes
            case "flow/branch" | "flow/switch" if self._is_setting(node):
                return self._join([self._fire(index, each, changes, depth) for each in flows])
            case "flow/branch":
                (condition,) = self._inputs(index, changes, "condition")
                taken = [str(each).lower() for each in (True, False) if may_be(condition, each)]
                return self._choose(index, "condition", taken, changes, depth)
            case "flow/switch":
                (selection,) = self._inputs(index, changes, "selection")
                return self._choose(index, "selection", cases_for(node, selection), changes, depth)
            case "flow/while" | "flow/for":
                return self._fire(index, "completed", self._loop(index, changes, depth), depth)
        now = [each for each in flows if Link(index, each) not in self._entries]
        return self._join([changes, *(self._fire(index, each, changes, depth) for each in now)])

    def _is_setting(self, node: Node) -> bool:
        """Whether a choice is constant. All its flows are followed, as no mistake is behind it."""
        return all(self._constants.constant(node, each) is not None for each in node.inputs)

    def _choose(
        self, index: int, socket: str, flows: list[str], changes: Changes, depth: int
    ) -> Changes:
        """Follow each flow that a branch or switch may take, with the values that lead there."""
        narrowed = self._narrow(index, socket, changes) if len(flows) > 1 else {}
        ends = [
            self._fire(index, flow, changes | {v: by[flow] for v, by in narrowed.items()}, depth)
            for flow in flows
            if all(flow in by_flow for by_flow in narrowed.values())
        ]
        return self._join(ends or [changes])

    def _narrow(self, index: int, socket: str, changes: Changes) -> dict[int, dict[str, ValueSet]]:
        """Return, for each variable that a choice reads, the values that lead to each flow."""
        node, cone = self._nodes[index], sorted(self._graph.with_inputs([index]))
        self._spend(len(cone))
        read = dict.fromkeys(v for each in cone for v in self._nodes[each].usage.gets)
        cuts = [*self._numbers(cone), *node.config.get("cases", ())]
        found: dict[int, dict[str, ValueSet]] = {}
        for variable in [each for each in read if each in self.resting][:MOST_NARROWED]:
            by_flow = found[variable] = {}
            values = changes.get(variable, self.resting[variable])
            for piece in pieces(values, cuts, self._graph.variables[variable].type):
                self._spend(len(cone))
                result = self._evaluation(changes | {variable: piece}).input(node, socket)
                truths = [str(each).lower() for each in (True, False) if may_be(result, each)]
                for flow in truths if socket == "condition" else cases_for(node, result):
                    by_flow[flow] = union(by_flow.get(flow, piece), piece)
        return found

    def _loop(self, index: int, changes: Changes, depth: int) -> Changes:
        """Follow a loop's body until its variables grow no more."""
        node = self._nodes[index]
        while True:
            values = self._inputs(index, changes, *node.sockets.inputs)
            if node.op == "flow/while":
                may_run = may_be(values[0], True)
            else:
                start, end = map(hull, values)
                may_run = not (start and end) or start.low < end.high
            if not may_run:
                return changes
            after = self._fire(index, "loopBody", changes, depth)
            grown = {
                each: self._widen(each, changes.get(each, self.resting[each]), values)
                for each, values in after.items()
            }
            if grown == changes:
                return changes
            changes = grown

    def _inputs(self, index: int, changes: Changes, *sockets: str) -> list[ValueSet]:
        """Return what some inputs of a flow node may be, and add that to the facts."""
        evaluation, facts = self._evaluation(changes), self._facts
        found = [evaluation.input(self._nodes[index], each) for each in sockets]
        self._spend(len(evaluation.results))
        nodes, results = self._nodes, evaluation.results
        read = {v: each for link, each in results.items() for v in nodes[link.node].usage.gets}
        for reader in (index, *(e.node for e in results if nodes[e.node].op in COMPARISONS)):
            known = facts.variables.setdefault(reader, {})
            known |= {v: union(known.get(v, each), each) for v, each in read.items()}
        for link, values in results.items():
            facts.values[link] = union(facts.values.get(link, values), values)
        for socket, values in zip(sockets, found, strict=True):
            link = Link(index, socket)
            facts.inputs[link] = union(facts.inputs.get(link, values), values)
        return found

    def _evaluation(self, changes: Changes) -> Evaluation:
        def variable(index: int) -> ValueSet:
            self._read.add(index)
            if index not in self.resting:
                return anything(self._graph.variables[index].type)
            values = changes.get(index, self.resting[index])
            self._spend(len(values) // 4 if values else 0)
            return values

        return Evaluation(self._graph, self._scene, variable, self._outputs)

    def _join(self, ends: list[Changes]) -> Changes:
        changed = dict.fromkeys(variable for each in ends for variable in each)
        self._spend(len(changed))
        return {v: reduce(union, (each.get(v, self.resting[v]) for each in ends)) for v in changed}

    def _numbers(self, nodes: Iterable[int]) -> list[float]:
        sources = (each for index in nodes for each in self._nodes[index].inputs.values())
        values = (each.value for each in sources if isinstance(each, Constant))
        return [each for each in values if type(each) in (int, float) and each == each]

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise TooComplexError

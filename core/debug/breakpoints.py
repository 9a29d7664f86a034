"""The kinds of breakpoint, and how a run is watched for them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from typing import NamedTuple

from ..runtime.inputs import NotFoundError
from ..runtime.operation import operation_of
from ..runtime.steps import Step
from ..values import DYNAMIC, WIDTHS, Value, has_nan
from .conditions import link_condition
from .inspector import Inspector, sentence
from .recorder import BY_PHYSICS


class AtNode(NamedTuple):
    """Stops before a node runs. For a value node, that is before a flow node that reads it."""

    node: int
    condition: str = ""
    hits: int = 1
    """The node's first activation at which to stop, counted from 1."""
    names: Mapping[str, Callable[[], Value]] = {}
    """Further names that the condition can use, such as the sockets of a tree node."""


class OnChange(NamedTuple):
    """Stops when the graph changes a variable, by index or name, or a property, by pointer."""

    key: int | str


class OnErr(NamedTuple):
    """Stops before a node whose `err` flow is about to fire."""


class OnNaN(NamedTuple):
    """Stops before a flow node that is given NaN, or the result of a node that hides one."""


Breakpoint = AtNode | OnChange | OnErr | OnNaN


class Reason(NamedTuple):
    """Why the debugger has stopped."""

    text: str
    culprit: int | None = None
    """The node to look at, if that is not the one about to run."""


class BreakpointChecker:
    """Tests a set of breakpoints while a player runs, and reports each hit."""

    def __init__(
        self,
        player: Inspector,
        breakpoints: Iterable[Breakpoint],
        on_hit: Callable[[int, Reason], None],
    ) -> None:
        """Prepare the tests. Raises LookupError or ValueError for a breakpoint that does not fit.

        `on_hit` takes the activation to stop before, or 0 for the end of the turn, and the reason.
        """
        self._player, self._on_hit = player, on_hit
        self._tests: dict[int, list[Callable[[], Reason | None]]] = defaultdict(list)
        self._failures: dict[int, Step] = {}
        self._at_risk = cache(self._sockets_at_risk)
        self.watched: dict[int, Value] = {}
        """The last value seen in each slot that an `OnChange` watches."""
        for each in breakpoints:
            match each:
                case AtNode():
                    self._add(each)
                case OnChange(key):
                    self.watched[player.slot(key)] = None
                case OnErr():
                    self._failures = player.recorder.failures
                case OnNaN():
                    self._add_nan_tests()
        self._writers = {
            node
            for node, targets in (player.recorder.targets.items() if self.watched else ())
            if not all(target.is_constant for target in targets)
            or not self.watched.keys().isdisjoint(player.recorder.slots_written_by(node))
        }
        self.nodes = {*self._tests, *self._failures, *self._writers}
        """The nodes whose activations have to run through `run_activation`."""

    def run_activation(self, node: int, _socket: str, step: Step) -> Step | None:
        """Run one activation, and report the breakpoints that it hits."""
        player, state = self._player, self._player.state
        for test in self._tests.get(node, ()):
            if reason := test():
                self._on_hit(state.step, reason)
        written = player.recorder.slots_written_by(node) if node in self._writers else ()
        before = [(slot, state.slots[slot]) for slot in written if slot in self.watched]
        following = step()
        for slot, old in before:
            if change := self._change(slot, old):
                mention = player.names.mention(node)
                self._on_hit(state.step, Reason(sentence(f"{mention} is about to change {change}")))
        if following and following is self._failures.get(node):
            text = f"{player.mention(node)} is about to fail, given {player.given(node)}"
            self._on_hit(state.step, Reason(sentence(text)))
        return following

    def before_frame(self) -> None:
        """Note the watched values before a frame is played."""
        for slot in self.watched:
            self.watched[slot] = self._player.state.slots[slot]

    def after_frame(self) -> None:
        """Report the watched values that interpolations, animations or physics have changed."""
        for slot, old in self.watched.items():
            node, cause, _ = self._player.recorder.record.written.get(slot, (None, None, 0))
            if (node is not None or cause == BY_PHYSICS) and (change := self._change(slot, old)):
                mention = "physics" if node is None else self._player.names.mention(node)
                self._on_hit(0, Reason(sentence(f"{mention} has changed {change}"), node))

    def _change(self, slot: int, old: Value) -> str | None:
        """Note a watched slot's new value, and return the change in words, or None."""
        names = self._player.names
        new = self.watched[slot] = self._player.state.slots[slot]
        if is_same(old, new):
            return None
        return f"{names.slot(slot)} from {names.value(old)} to {names.value(new)}"

    def _add(self, point: AtNode) -> None:
        player, nodes = self._player, self._player.graph.nodes
        if not 0 <= point.node < len(nodes):
            raise NotFoundError(f"there is no node {point.node}; the graph has {len(nodes)}")
        holds = link_condition(player, point.node, point.condition.strip() or "True", point.names)

        def test(node: int) -> Reason | None:
            if player.hits[node] < point.hits or not holds():
                return None
            where = f"Breakpoint at {player.mention(point.node)}"
            return (
                Reason(f"{where}.")
                if node == point.node
                else Reason(f"{where}, which {player.mention(node)} is about to read.", point.node)
            )

        for node in self._activating(point.node):
            self._tests[node].append(partial(test, node))

    def _activating(self, node: int) -> list[int]:
        """Return a flow node itself, or the flow nodes that read a value node."""
        nodes, found = self._player.graph.nodes, [node]
        seen = {node}
        for index in found:
            if not nodes[index].has_flows:
                fresh = self._readers[index] - seen
                seen |= fresh
                found += fresh
        return sorted(index for index in found if nodes[index].has_flows)

    @cached_property
    def _readers(self) -> dict[int, set[int]]:
        """By node, the nodes that read one of its outputs."""
        readers = defaultdict(set)
        for index, node in enumerate(self._player.graph.nodes):
            for source in node.input_nodes:
                readers[source].add(index)
        return readers

    def _add_nan_tests(self) -> None:
        for index, node in enumerate(self._player.graph.nodes):
            if node.sockets.inputs and node.sockets.flow_inputs:
                self._tests[index].append(partial(self._find_nan, index))

    def _sockets_at_risk(self, flow_node: int) -> list[tuple[int, str]]:
        """Return the inputs at which a NaN would enter a flow node, or be hidden from it."""
        graph = self._player.graph
        read = sorted(graph.with_inputs([flow_node]))
        return [
            (node, socket)
            for node in [
                flow_node,
                *(each for each in read if operation_of(graph.nodes[each]).hides_nan),
            ]
            for socket, type_ in graph.nodes[node].sockets.inputs.items()
            if type_ in WIDTHS or type_ == DYNAMIC
        ]

    def _find_nan(self, flow_node: int) -> Reason | None:
        player = self._player
        for node, socket in self._at_risk(flow_node):
            if has_nan(player.input(node, socket)):
                source, origin = player.source_of_nan(node, socket)
                text = sentence(f"{player.mention(node)} is about to use NaN")
                return Reason(f"{text} {source}", None if origin == flow_node else origin)
        return None


def is_same(a: Value, b: Value) -> bool:
    """Whether two values are equal, counting NaN as equal to NaN."""
    return bool(a == b or (has_nan(a) and repr(a) == repr(b)))

"""Says what a click does, or why it does nothing, by trying it on a copy of the run."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..graph import Node
from ..runtime.base_player import BasePlayer
from ..runtime.inputs import Point
from ..runtime.operation import operation_of
from ..runtime.state import State
from ..runtime.steps import Step
from ..scene.model import SELECTABLE
from ..values import Value, has_nan
from ..view.names import Names
from .breakpoints import is_same
from .inspector import Inspector, sentence

MOST_ACTIVATIONS, MOST_REMARKS = 2_000, 40
PLAIN_FLOWS = {"out", "err", "error", "done"}
UNCHANGED = ", as it was already"


class Remark(NamedTuple):
    """One sentence of a click's explanation."""

    text: str
    node: int | None = None
    """The graph node that the remark is about."""
    is_fault: bool = False
    """Whether the remark is a reason for nothing happening."""


def explain_click(
    player: BasePlayer, *nodes: int | str, point: Point = None, origin: Point = None
) -> list[Remark]:
    """Say what a click would do now, given the scene nodes that its ray meets, nearest first."""
    indices = [player.inputs.node_index(node) for node in nodes]
    explainer = ClickExplainer(player, Names(player.graph, player.scene))
    return explainer.explain(player.snapshot().state, indices, point, origin)


class ClickExplainer:
    """Explains clicks on one graph. It keeps a second player to try them on."""

    def __init__(self, player: BasePlayer, names: Names) -> None:
        self._asset, self._graph_index, self._names = player.asset, player.graph_index, names
        self._graph, self._scene = player.graph, player.scene

    @cached_property
    def _copy(self) -> Inspector:
        copy = Inspector(self._asset, graph=self._graph_index, verbose=False)
        copy.names = self._names
        return copy

    def explain(self, state: State, nodes: list[int], point: Point, origin: Point) -> list[Remark]:
        """Say what a click through some scene nodes would do in a state."""
        scene, name = self._scene, self._names.node
        if state.stopped:
            return [Remark(state.stopped.message, is_fault=True)]
        if not nodes:
            return [Remark("The click hit nothing: no mesh of the asset is there.", is_fault=True)]
        remarks: list[Remark] = []
        for node in dict.fromkeys(nodes):
            blocker = scene.blocker(SELECTABLE, node, state.slots)
            if blocker is None:
                return [*remarks[:3], *self._select(state, node, point, origin)]
            cause = "" if blocker == node else f", because its ancestor {name(blocker)} is not"
            text = f"The click passed through {name(node)}. It is not selectable{cause}."
            remarks.append(Remark(text, is_fault=True))
        return remarks[:3]

    def _select(self, state: State, node: int, point: Point, origin: Point) -> Iterator[Remark]:
        names = self._names
        handlers = {
            each.origin: each.usage.attached_to
            for each in self._graph.nodes
            if each.usage.clicks and each.usage.attached_to is not None
        }
        self._copy.state.copy_from(state)
        if not self._copy.reacts_to_select(node):
            kind = self._graph.format.click_handler
            text = f"The click hit {names.node(node)}, but no {kind} handler listens to it"
            yield Remark(f"{text} or to its parents.", is_fault=True)
            yield from self._misplaced_handlers(handlers)
            return
        trial = _ClickTrial(self._copy)
        with suppress(_TooLongError):
            trial.play(state, node, point, origin)
        outcome = "" if trial.has_effect else ", and changed nothing"
        yield Remark(f"The click hit {names.node(node)}{outcome}.", is_fault=not trial.has_effect)
        yield from trial.remarks

    def _misplaced_handlers(self, handlers: dict[int, int]) -> list[Remark]:
        """Return remarks on the handlers that may have been meant for the clicked node."""
        scene, found, first = self._scene, [], dict[int, int]()
        for handler, target in handlers.items():
            mention = self._names.mention(handler)
            if not 0 <= target < len(scene.nodes):
                found.append(Remark(sentence(f"{mention} can never fire"), handler, True))
            elif (other := first.setdefault(target, handler)) != handler:
                text = f"{mention} listens to the same object as {self._names.brief(other)}"
                found.append(Remark(sentence(text), handler))
        return found[:3]


class _TooLongError(Exception):
    """A click has run more activations than are worth explaining."""


class _ClickTrial:
    """Plays one click, and notes what its handlers do, and those of the events that they send."""

    def __init__(self, copy: Inspector) -> None:
        self._copy, self._count = copy, 0
        self._remarks: dict[Remark, None] = {}
        self._causes: set[int] | None = None
        self._receivers: set[int] = set()
        self._deferred: set[int] = set()
        self._stops: set[int] = set()
        self._told: set[str] = set()
        """The locations of the tree nodes that have been said to have run."""
        self.has_effect = False

    @property
    def remarks(self) -> list[Remark]:
        """The remarks so far. If the click had an effect, what did nothing is not a fault."""
        if not self.has_effect:
            return list(self._remarks)
        kept = (each for each in self._remarks if not each.text.endswith(f"{UNCHANGED}."))
        return [
            each._replace(is_fault=False) if each.node in self._stops else each for each in kept
        ]

    def play(self, state: State, node: int, point: Point, origin: Point) -> None:
        copy = self._copy
        copy.state.copy_from(state)
        copy.recorder.arm([None] * len(copy.hits))
        copy.start()
        copy.recorder.arm([self._run_activation] * len(copy.hits))
        copy.select(node, point, origin)
        if not self._count:  # Some formats only note a click, and fire its handler a frame later.
            self._receivers = {i for i, each in enumerate(copy.graph.nodes) if each.usage.clicks}
        if self._receivers:
            self._causes = self._receivers.copy()
            copy.tick(copy.state.delta)
        if copy.stopped:
            self._remarks[Remark(copy.stopped.message, is_fault=True)] = None

    def _run_activation(self, index: int, socket: str, step: Step) -> Step | None:
        """Run one activation, and add remarks on what it did."""
        copy, node = self._copy, self._copy.graph.nodes[index]
        follows_from_click = self._causes is None or copy.recorder.cause in self._causes
        if node.origin != index or not follows_from_click:
            return step()
        self._count += 1
        if self._count > MOST_ACTIVATIONS:
            self.has_effect = True
            raise _TooLongError
        slots, depth = copy.state.slots, len(copy.machine.stack)
        before = [(slot, slots[slot]) for slot in copy.recorder.slots_written_by(index)]
        mention, given = copy.mention(index), copy.given(index)
        nans = (name for name in node.sockets.inputs if has_nan(copy.input(index, name)))
        sources = [copy.source_of_nan(index, name) for name in islice(nans, 1)]
        following = step()
        if following and following is copy.recorder.failures.get(index):
            self._add_remark(f"{mention} failed, given {given}", index, True)
        elif before:
            self._note_writes(index, before)
        elif len(copy.machine.stack) > depth:
            self._deferred.add(index)
        elif node.usage.sends is not None:
            self._note_send(index, mention)
        elif _chooses(node):
            if socket == "in" and index not in self._deferred:
                self._note_choice(index, mention, given, following)
        elif operation_of(node).has_effect:
            self.has_effect |= not node.is_handler
            self._note_run(index, mention, is_idle=node.is_handler and not following)
        for text, origin in sources:
            self._add_remark(f"{copy.names.brief(index)} was given NaN. {text[:-1]}", origin, True)
        for target, entry in node.flows.values() if following is None else ():
            if entry not in copy.graph.nodes[target].sockets.flow_inputs:
                self._add_remark(
                    f"{mention} leads to {copy.mention(target)}, which cannot run", target, True
                )
        return following

    def _note_run(self, index: int, mention: str, is_idle: bool) -> None:
        """Say that a node ran. A tree's node is named once, whatever it was compiled into."""
        source = self._copy.graph.nodes[index].source
        if is_idle:
            self._add_remark(f"{mention} ran, but leads nowhere", index, True)
        elif not (source and source.title):
            self._add_remark(f"{mention} ran", index)
        elif source.location not in self._told:
            self._told.add(source.location)
            self._add_remark(f"{self._copy.names.brief(index)} ran", index)

    def _note_writes(self, index: int, before: list[tuple[int, Value]]) -> None:
        names = self._copy.names
        for slot, old in before:
            new = self._copy.state.slots[slot]
            self.has_effect |= not is_same(old, new)
            variable = slot - self._copy.machine.first_variable
            if variable >= 0 and names.is_internal(index, variable):
                continue
            text = f"{names.brief(index)} set {names.slot(slot)} to {names.value(new)}"
            self._add_remark(text + UNCHANGED if is_same(old, new) else text, index, has_nan(new))

    def _note_send(self, index: int, mention: str) -> None:
        graph = self._copy.graph
        event = graph.nodes[index].usage.sends
        receivers = {each.origin for each in graph.nodes if each.usage.receives == event}
        self._receivers |= receivers
        caveat = "" if receivers else ", but nothing in this graph receives it"
        self._add_remark(f"{mention} ran{caveat}", index)

    def _note_choice(self, index: int, mention: str, given: str, following: Step | None) -> None:
        reason = f", given {given}" if given else ""
        if following is None:
            linked = list(self._copy.graph.nodes[index].flows)
            hint = f". Only its {linked[0]} flow is linked" if len(linked) == 1 and given else ""
            is_fork = len(self._copy.graph.nodes[index].sockets.flow_outputs) > 1
            self._stops.add(index)
            self._add_remark(
                f"the handler stopped at {mention}{reason}{hint if is_fork else ''}", index, True
            )
        elif given:
            onward = self._copy.machine.step_nodes[following]
            self._add_remark(
                f"{mention} went on to {self._copy.names.brief(onward)}{reason}", index
            )

    def _add_remark(self, text: str, node: int, is_fault: bool = False) -> None:
        if len(self._remarks) < MOST_REMARKS:
            self._remarks[Remark(sentence(text), node, is_fault)] = None


def _chooses(node: Node) -> bool:
    """Whether a node decides where the flow goes, rather than doing something."""
    sockets = node.sockets
    return "reset" in sockets.flow_inputs or not PLAIN_FLOWS.issuperset(sockets.flow_outputs)

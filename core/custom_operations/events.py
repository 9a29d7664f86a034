"""Links the nodes of custom operations that are events, and gives them the scene's events."""

from collections.abc import Sequence
from functools import partial

from ..runtime.machine import Hook
from ..runtime.node_context import NodeContext
from ..runtime.phases import CUSTOM_EVENTS
from ..runtime.steps import Step
from ..scene.model import NODES
from ..values import Value
from .linking import CustomNode, Function
from .running import immutable

START, TICK, KEY_DOWN, KEY_UP = "start", "tick", "keyDown", "keyUp"
EVENT_KINDS = (START, TICK, "select", "hover", "press", "release", "move", KEY_DOWN, KEY_UP)
"""The events of the scene that an operation can listen to."""


class EventNode(CustomNode):
    """A node of an operation that is an event."""

    def __init__(
        self, kinds: Sequence[str], flows: Sequence[str], function: Function, n: NodeContext
    ) -> None:
        super().__init__(n)
        self.kinds, self._flows, self._function = kinds, flows, function
        self._memory = n.private_slot(None)
        self._steps = {name: n.adopt(self._firing(name), "") for name in flows}
        n.singleton(EventListeners).add(self)

    def _firing(self, name: str) -> Step:
        """Return the step that fires a flow, with any `done` and `out` that a format has added."""
        last = [each for each in ("done", "out") if each == name or each not in self._flows]
        return self.n.in_sequence(*map(self.n.flow, last if name in last else [name, *last]))

    def handle(self, kind: str, target: str | None) -> None:
        """Give the function an event of the scene, and fire the flow that it chooses, if any."""
        n = self.n
        running = self.running(n.slots[self._memory], n.state.time, kind, target)
        n.state.invalidate_cache()
        try:
            result = self.call(self._function, self.inputs(), running)
            chosen = self.flow(result if isinstance(result, str) else None, self._flows)
            n.slots[self._memory], fires = immutable(running.memory), bool(result)
        except Exception as why:  # noqa: BLE001
            self.run_failure(why)
            return
        if fires:
            n.machine.run(self._steps[chosen])


def link_event(
    kinds: Sequence[str], flows: Sequence[str], function: Function, n: NodeContext
) -> None:
    EventNode(kinds, flows, function, n)


class EventListeners:
    """Gives the scene's events to a graph's custom events, in the order of their nodes."""

    def __init__(self, n: NodeContext) -> None:
        self._machine = n.machine
        self._nodes: dict[int, EventNode] = {}
        n.machine.hooks[CUSTOM_EVENTS] = Hook(self._frame)

    def add(self, node: EventNode) -> None:
        self._nodes[node.n.index] = node
        for kind in set(node.kinds) - {START, TICK}:
            own = "key" if kind in (KEY_DOWN, KEY_UP) else kind
            self._machine.listeners[own] = partial(self._input, own)

    def _frame(self) -> None:
        self._deliver(TICK if self._machine.state.frame else START, None)

    def _input(self, kind: str, target: int | str | None, value: Value) -> None:
        if kind == "key":
            self._deliver(KEY_DOWN if value.is_down else KEY_UP, str(target))
        else:
            self._deliver(kind, None if target is None else f"{NODES}/{target}")

    def _deliver(self, kind: str, target: str | None) -> None:
        for _, node in sorted(self._nodes.items()):
            if kind in node.kinds and node.is_in_graph:
                node.handle(kind, target)

"""What a behaviour is given to link one node with."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, NamedTuple

from ...maths.random_numbers import draw
from ...runtime.node_context import NodeContext
from ...runtime.operands import Operand, computed
from ...runtime.steps import Step
from ...values import DYNAMIC, INT, Value
from . import limits
from .game import Game, Order, Poll
from .level import Level
from .signals import Action, Inlet, Signals
from .values import Lists
from .world import World

OUTPUTS = {"value": DYNAMIC, "instance": INT}
"""Of the signal that is about to enter a node, or that last did."""
PLACE = "place"


class Place(NamedTuple):
    """What the reader tells a node beside its settings, as `config[PLACE]`."""

    level: Level
    type: int
    order: Order
    version: int
    fed: frozenset[str]
    """The inputs that have a link."""
    relays: Mapping[str, tuple[Hashable, ...]]
    """For a bundle and its ports: where a signal at an input crosses the boundary to."""


class Part:
    def __init__(self, n: NodeContext) -> None:
        self.n, self.config, self.state = n, n.config, n.state
        self.place: Place = n.config[PLACE]
        self.game: Game = n.singleton(Game, self.place.level)
        self.world: World = self.game.world
        self.lists: Lists = self.game.lists
        self.signals: Signals = self.game.signals
        self.targets: dict[str, list[Operand]] = {}
        """By input: what it writes, for the debugger to know."""
        self._slot, self._memories = n.output("value", None), 0
        n.output("instance", -1)
        self._leads: dict[str, list[Inlet]] = {}
        for name, link in n.machine.graph.flow_targets(n.index):
            if n.machine.graph.nodes[link.node].supported:
                self._leads.setdefault(name, []).append(self.signals.inlets[link])

    def out(self, name: str = "out") -> Action:
        return self.signals.outlet(self.leads(name))

    def leads(self, name: str) -> list[Inlet]:
        """The inputs that an output is linked to, in the order that they run."""
        return self._leads.get(name, [])

    def send(self, me: int, *outputs: tuple[str, Value]) -> Step | None:
        """Several outputs, one after another."""
        deliveries = [(inlet, me, value) for name, value in outputs for inlet in self.leads(name)]
        return self.signals.deliver(deliveries)

    def inlet(self, socket: str, action: Action, key: Hashable = None) -> Inlet:
        """Make an action an activation of the node. With no socket, it begins a flow."""
        n, slots, slot = self.n, self.state.slots, self._slot
        n.targets = self.targets.get(socket, [])
        inlet = self.signals.inlets[key] if key else Inlet()
        inlet.n, inlet.slot = n, slot
        inlet.step = n.adopt(lambda: action(slots[slot + 1], slots[slot]), socket)
        return inlet

    def trigger(self, action: Action) -> Callable[[int, Value], None]:
        """For a poll to call: it activates the node, and runs all that follows."""
        return partial(self.signals.start, self.inlet("", action))

    def each_frame(self, poll: Poll) -> None:
        self.game.triggers.own[self.place.type].append((self.place.order, poll))

    def again(self, action: Action) -> Callable[[int, Value], None]:
        """For a loop to call before it sends: the action follows what that leads to."""
        inlet = self.inlet("again", action)
        self.n.machine.loops.add(inlet.step)
        return partial(self.signals.come_back, inlet)

    def later(self, name: str) -> Callable[[int], None]:
        """An asynchronous output, which sends 1 in the next frame."""
        key, results = (self.n.index, name, "later"), self.game.results
        self.inlet("", self.out(name), key)

        def queue(me: int) -> None:
            results[len(results)] = key, me

        return queue

    def memory(self) -> dict[int, Any]:
        """A new table by instance, for immutable values."""
        self._memories += 1
        table = self.state.table(f"flowlab/nodes/{self.n.index}/{self._memories}")
        self.world.memories[self.place.type].append(table)
        return table

    def input(self, initial: Value, read: Callable[[Value], Value]) -> tuple[Any, Action]:
        """A silent input that each instance keeps: a function that gives it, and its action."""
        kept = self.memory()

        def keep(me: int, value: Value) -> None:
            kept[me] = read(value)

        return lambda me: kept.get(me, initial), keep

    def chance(self, rank: int = 0) -> float:
        state = self.state
        return draw(state.seed, state.frame, state.step, rank)

    def writes(self, path: str, *sockets: str) -> None:
        """Declare the property of the instance's node that some inputs write."""
        stored, slots, slot = self.n.machine.scene.stored, self.state.slots, self._slot + 1
        target = computed(lambda: stored.get(f"/nodes/{slots[slot]}/{path}"))
        self.targets.update({socket: [target] for socket in sockets})

    def text(self, text: str) -> str:
        """Within the limit."""
        if len(text) > limits.TEXT_CHARACTERS:
            self.n.warn("level-limit", f"cut a text to {limits.TEXT_CHARACTERS:,} characters")
        self.signals.spend(len(text) // 8)
        return text[: limits.TEXT_CHARACTERS]

    def items(self, items: tuple[Value, ...]) -> tuple[Value, ...]:
        """Within the limit."""
        if len(items) > limits.LIST_ITEMS:
            self.n.warn("level-limit", f"cut a list to {limits.LIST_ITEMS:,} items")
        self.signals.spend(len(items))
        return items[: limits.LIST_ITEMS]

"""What a behaviour is given to link one node with."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import NamedTuple, TypeVar

from ...maths.random_numbers import draw
from ...runtime.node_context import NodeContext
from ...runtime.operands import Operand, computed
from ...runtime.steps import Step
from ...values import DYNAMIC, INT, Value
from . import limits
from .game import Game, HandlersByType, Order, Poll
from .instances import Instances
from .level import Level
from .looks import InstanceLooks
from .signals import Action, InputPort, Signals
from .values import ListStore

OUTPUTS = {"value": DYNAMIC, "instance": INT}
"""Every node's value outputs: the signal that is about to enter it, or that last did."""
PLACEMENT = "place"
_Item = TypeVar("_Item")


class NodePlacement(NamedTuple):
    """What the reader tells a node beside its settings, as `config[PLACEMENT]`."""

    level: Level
    type: int
    order: Order
    version: int
    linked_inputs: frozenset[str]
    """The inputs that have a link."""
    relays: Mapping[str, tuple[Hashable, ...]]
    """For a bundle and its port nodes: the keys of the ports that each input passes on to."""


class BehaviourContext:
    """One node's settings, ports and state, as a behaviour's function is given them."""

    def __init__(self, n: NodeContext) -> None:
        self.node_context, self.config, self.state = n, n.config, n.state
        self.placement: NodePlacement = n.config[PLACEMENT]
        self.game: Game = n.singleton(Game, self.placement.level)
        self.instances: Instances = self.game.instances
        self.lists: ListStore = self.game.lists
        self.signals: Signals = self.game.signals
        self.looks: InstanceLooks = n.singleton(InstanceLooks, self.game)
        self.targets: dict[str, list[Operand]] = {}
        """The properties that each input writes, for the debugger."""
        self._slot, self._table_count = n.output("value", None), 0
        n.output("instance", -1)
        self._linked_ports: dict[str, list[InputPort]] = {}
        for name, link in n.machine.graph.flow_targets(n.index):
            if n.machine.graph.nodes[link.node].supported:
                self._linked_ports.setdefault(name, []).append(self.signals.input_ports[link])

    def out(self, name: str = "out") -> Action:
        """Return the action that sends a signal from an output."""
        return self.signals.output_action(self.linked_ports(name))

    def passing(self, output: str, act: Callable[[int, Value], object]) -> Action:
        """Return the action that does something, and then passes its signal on to an output."""
        out = self.out(output)

        def pass_on(instance: int, value: Value) -> Step | None:
            act(instance, value)
            return out(instance, value)

        return pass_on

    def linked_ports(self, name: str) -> list[InputPort]:
        """Return the input ports that an output is linked to, in the order that they run."""
        return self._linked_ports.get(name, [])

    def send(self, instance: int, *outputs: tuple[str, Value]) -> Step | None:
        """Send a value from each of several outputs, one after another."""
        deliveries = [
            (input_port, instance, value)
            for name, value in outputs
            for input_port in self.linked_ports(name)
        ]
        return self.signals.deliver(deliveries)

    def input_port(self, socket: str, action: Action, key: Hashable = None) -> InputPort:
        """Return an input port that activates the node with an action.

        With an empty socket name, the activation begins a flow.
        """
        n, slots, slot = self.node_context, self.state.slots, self._slot
        n.targets = self.targets.get(socket, [])
        input_port = self.signals.input_ports[key] if key else InputPort()
        input_port.node_context, input_port.slot = n, slot
        input_port.step = n.adopt(lambda: action(slots[slot + 1], slots[slot]), socket)
        return input_port

    def trigger(self, action: Action) -> Callable[[int, Value], None]:
        """Return a function for a poll to call, which runs an action and all that follows."""
        return partial(self.signals.start, self.input_port("", action))

    def each_frame(self, poll: Poll) -> None:
        """Have a function called in each frame with each instance of the node's object type."""
        self.add_to(self.game.triggers, poll)

    def add_to(self, handlers: HandlersByType[_Item], item: _Item) -> None:
        """List a handler under the node's object type, at the node's place in the workspace."""
        handlers.own[self.placement.type].append((self.placement.order, item))

    def again(self, action: Action) -> Callable[[int, Value], None]:
        """Return a function for a loop to call before it sends.

        The action then runs after all that the sent signal leads to.
        """
        input_port = self.input_port("again", action)
        self.node_context.machine.loops.add(input_port.step)
        return partial(self.signals.reenter, input_port)

    def later(self, name: str) -> Callable[[int], None]:
        """Return a function that makes an output send 1 in the next frame."""
        key, results = (self.node_context.index, name, "later"), self.game.results
        self.input_port("", self.out(name), key)

        def queue(instance: int) -> None:
            results[len(results)] = key, instance

        return queue

    def instance_table(self) -> dict[int, Value]:
        """Return a new state table that is keyed by instance. Its values must be immutable."""
        self._table_count += 1
        table = self.state.table(f"flowlab/nodes/{self.node_context.index}/{self._table_count}")
        self.instances.tables[self.placement.type].append(table)
        return table

    def stored_input(
        self, initial: Value, read: Callable[[Value], Value]
    ) -> tuple[Callable[[int], Value], Action]:
        """Return the getter and the action of an input that only stores a value per instance."""
        kept = self.instance_table()

        def keep(instance: int, value: Value) -> None:
            kept[instance] = read(value)

        return lambda instance: kept.get(instance, initial), keep

    def random(self, rank: int = 0) -> float:
        """Return a random number from 0 up to 1, which is fixed for an activation and a rank."""
        state, n = self.state, self.node_context
        if n.machine.observer and (given := n.machine.observer.random_numbers(n.index)):
            return draw(int(given() * 2**53), rank)
        return draw(state.seed, state.frame, state.step, rank)

    def writes(self, path: str, *sockets: str) -> None:
        """Declare the property of the instance's node that some inputs write."""
        stored = self.node_context.machine.scene.stored
        slots = self.state.slots
        slot = self._slot + 1
        target = computed(lambda: stored.get(f"/nodes/{slots[slot]}/{path}"))
        self.targets.update({socket: [target] for socket in sockets})

    def limit_text(self, text: str) -> str:
        """Return a text cut to the length limit, and count it against the frame's budget."""
        if len(text) > limits.TEXT_CHARACTERS:
            self.node_context.warn(
                "level-limit", f"cut a text to {limits.TEXT_CHARACTERS:,} characters"
            )
        self.signals.spend(len(text) // 8)
        return text[: limits.TEXT_CHARACTERS]

    def limit_list(self, items: tuple[Value, ...]) -> tuple[Value, ...]:
        """Return a list cut to the length limit, and count it against the frame's budget."""
        if len(items) > limits.LIST_ITEMS:
            self.node_context.warn("level-limit", f"cut a list to {limits.LIST_ITEMS:,} items")
        self.signals.spend(len(items))
        return items[: limits.LIST_ITEMS]

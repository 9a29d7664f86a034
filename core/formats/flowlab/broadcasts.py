"""Sends a Global Variable's new value out of every node that has its name."""

from ...runtime.node_context import NodeContext
from ...runtime.steps import Step
from ...values import Value
from .behaviour_context import BehaviourContext
from .game import HandlersByType
from .signals import BULK, Action, InputPort


class GlobalBroadcasts:
    """The Global nodes of the variables that some node broadcasts."""

    def __init__(self, n: NodeContext) -> None:
        configs = (each.config for each in n.machine.graph.using("flowlab/GlobalVariable"))
        self._broadcast = {each["variable"] for each in configs if each["broadcast"]}
        self._listeners: dict[int, HandlersByType[InputPort]] = {}

    def join(self, context: BehaviourContext, variable: int) -> Action | None:
        """Have a node hear its variable's broadcasts. If it makes them, return that action."""
        if variable not in self._broadcast:
            return None
        placement, types, signals = context.placement, context.instances.types, context.signals
        listeners = self._listeners.setdefault(variable, HandlersByType(placement.level))
        own = context.input_port("broadcast", context.out())
        context.add_to(listeners, own)
        linked = context.linked_ports("out")

        def broadcast(instance: int, value: Value) -> Step | None:
            signals.spend(len(types) * BULK // 16)
            others = [
                (port, other, value)
                for other, type_ in types.items()
                for port in listeners.of(type_)
                if port is not own or other != instance
            ]
            return signals.deliver([*((port, instance, value) for port in linked), *others])

        return broadcast if context.config["broadcast"] else None

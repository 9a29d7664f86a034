"""A bundle and its ports, which pass signals across its boundary."""

from collections.abc import Hashable

from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..signals import Action


def boundary_port_key(node: int, output: str) -> Hashable:
    """Return the key of the hidden input port that passes a signal to a node's output."""
    return node, output, "crossing"


def _relay(context: BehaviourContext, socket: str) -> Action:
    return context.signals.output_action(
        [context.signals.input_ports[key] for key in context.placement.relays.get(socket, ())]
    )


@behaviour("Bundle", ">", "NodeGroup")
def bundle(context: BehaviourContext) -> Actions:
    """Holds other behaviours, behind ports of its own."""
    sockets = context.node_context.node.sockets
    for name in sockets.flow_outputs:
        context.input_port(
            "inside", context.out(name), boundary_port_key(context.node_context.index, name)
        )
    return {name: _relay(context, name) for name in sockets.flow_inputs}


@behaviour("BundleInput", "> out", "NodeGroupInput", {"tag": ""}, subject=lambda c: c["tag"])
def bundle_input(context: BehaviourContext) -> None:
    """Sends what arrives at one of its bundle's inputs."""
    context.input_port(
        "outside", context.out(), boundary_port_key(context.node_context.index, "out")
    )


@behaviour("BundleOutput", "in >", "NodeGroupOutput", {"tag": ""}, subject=lambda c: c["tag"])
def bundle_output(context: BehaviourContext) -> Actions:
    """Sends a signal on from one of its bundle's outputs."""
    return {"in": _relay(context, "in")}

"""A bundle and its ports, which pass signals across its boundary."""

from collections.abc import Hashable

from ..kinds import Actions, behaviour
from ..part import Part
from ..signals import Action


def crossing(node: int, output: str) -> Hashable:
    """The hidden way into a node by which a signal comes to one of its outputs."""
    return node, output, "crossing"


def _relay(p: Part, socket: str) -> Action:
    return p.signals.outlet([p.signals.inlets[key] for key in p.place.relays.get(socket, ())])


@behaviour("Bundle", ">", "NodeGroup")
def bundle(p: Part) -> Actions:
    """Holds other behaviours, behind ports of its own."""
    sockets = p.n.node.sockets
    for name in sockets.flow_outputs:
        p.inlet("inside", p.out(name), crossing(p.n.index, name))
    return {name: _relay(p, name) for name in sockets.flow_inputs}


@behaviour("BundleInput", "> out", "NodeGroupInput", {"tag": ""}, subject=lambda c: c["tag"])
def bundle_input(p: Part) -> None:
    """Sends what arrives at one of its bundle's inputs."""
    p.inlet("outside", p.out(), crossing(p.n.index, "out"))


@behaviour("BundleOutput", "in >", "NodeGroupOutput", {"tag": ""}, subject=lambda c: c["tag"])
def bundle_output(p: Part) -> Actions:
    """Sends a signal on from one of its bundle's outputs."""
    return {"in": _relay(p, "in")}

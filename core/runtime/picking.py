"""Select and hover events, and how they bubble up the hierarchy."""

from collections.abc import Iterable

from ..scene.model import HOVERABLE, NODES
from ..values import Value, Vector
from .machine import Machine
from .state import Hover

SELECT, HOVER_IN, HOVER_OUT = "select", "hover in", "hover out"


def select(machine: Machine, node: int, controller: int, point: Vector, origin: Vector) -> None:
    """Fire a select event at a node and then at its ancestors."""
    _bubble(machine, SELECT, machine.scene.ancestry(node), node, controller, point, origin)


def hover(machine: Machine, aimed: int | None, controller: int, is_admitted: bool = False) -> None:
    """Aim a controller at a node, and fire hover events at the nodes that it leaves and enters.

    A node that `is_admitted` counts as hoverable.
    """
    scene, state = machine.scene, machine.state
    old = state.hovers.get(controller, Hover()).hovered
    is_hit = aimed is not None and (is_admitted or scene.allows(HOVERABLE, aimed, state.slots))
    new = aimed if is_hit else None
    state.hovers[controller] = Hover(aimed, new)
    if old == new:
        return
    common = set(scene.ancestry(old)).intersection(scene.ancestry(new))
    for kind, node in ((HOVER_OUT, old), (HOVER_IN, new)):
        if node is not None:
            path = [above for above in scene.ancestry(node) if above not in common]
            _bubble(machine, kind, path, node, controller)


def refresh_hovers(machine: Machine) -> None:
    """Fire hover events where a node under a resting pointer has changed its hoverability."""
    scene, state = machine.scene, machine.state
    for controller, (aimed, hovered) in list(state.hovers.items()):
        if aimed is not None and scene.allows(HOVERABLE, aimed, state.slots) == (hovered is None):
            hover(machine, aimed, controller)


def reacts(machine: Machine, kinds: Iterable[str], node: int) -> bool:
    """Whether a node or one of its ancestors has a handler of one of some kinds."""
    path = list(machine.scene.ancestry(node))
    return any((kind, above) in machine.handlers for kind in kinds for above in path)


def _bubble(machine: Machine, kind: str, path: Iterable[int], node: int, *values: Value) -> None:
    machine.dispatch([(kind, above) for above in path], (f"{NODES}/{node}", *values))

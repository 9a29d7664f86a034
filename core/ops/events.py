"""Event handlers, and sending events."""

from itertools import repeat

from .. import limits
from ..graph import Node, Sockets, Usage
from ..runtime.event_delivery import RECEIVE
from ..runtime.machine import LAST_HANDLER, LAST_TARGET, BudgetError, Machine, event_reference
from ..runtime.node_context import NodeContext
from ..runtime.operands import NO_ARGUMENTS
from ..runtime.operation import Operation, Setting, SocketContext, register
from ..runtime.phases import START, TICK
from ..runtime.picking import HOVER_IN, HOVER_OUT, SELECT
from ..runtime.steps import Step
from ..scene.model import NODES
from ..values import BOOL, FLOAT, FLOAT3, INT, REF
from . import settings
from .definition import action_sockets, flow_op

EVENT = {"event": Setting(settings.event)}


def _handler(outputs: dict[str, str]) -> Sockets:
    return Sockets(outputs={**outputs, "event": REF}, flow_outputs=("out",))


def _event_types(context: SocketContext) -> dict[str, str]:
    values = context.graph.events[context.config["event"]].values
    return {name: value.type for name, value in values.items()}


@flow_op("event/onStart", _handler({}))
def on_start(n: NodeContext) -> None:
    """Fires once, when play begins."""
    n.listen(START)


@flow_op("event/onTick", _handler({"timeSinceStart": FLOAT, "timeSinceLastTick": FLOAT}))
def on_tick(n: NodeContext) -> None:
    """Fires every frame."""
    n.listen(TICK)


@flow_op(
    "event/receive",
    lambda context: _handler(_event_types(context)),
    settings=EVENT,
    title="Receive Event",
    usage=lambda node: Usage(receives=node.config["event"]),
)
def receive(n: NodeContext) -> None:
    """Fires when a custom event arrives."""
    for name, value in n.machine.graph.events[n.config["event"]].values.items():
        n.output(name, value.initial)
    n.listen((RECEIVE, n.config["event"]))


def full_queue(machine: Machine, node: int) -> BudgetError:
    """Return the error for a node that sends an event while the queue is full."""
    what = f"more than {limits.QUEUED_EVENTS:,} custom events are waiting"
    return machine.exceeded("event-limit", node, what)


@flow_op(
    "event/send",
    lambda context: action_sockets(_event_types(context), "out"),
    settings=EVENT,
    title="Send Event",
    usage=lambda node: Usage(sends=node.config["event"]),
)
def send(n: NodeContext) -> Step:
    """Sends a custom event, which the graph receives in the next frame."""
    machine, queue, node = n.machine, n.state.queue, n.index
    streams = [operand.stream for operand in n.operands()]
    values = zip(*streams, strict=False) if streams else NO_ARGUMENTS
    sent = zip(repeat(n.config["event"]), repeat(node), values)
    unchecked = n.fusible_step([map(queue.append, sent)], "out")

    def step() -> Step | None:
        if len(queue) >= limits.QUEUED_EVENTS:
            raise full_queue(machine, node)
        return unchecked()

    return step


@flow_op(
    "event/stopPropagation",
    action_sockets({"stopImmediate": BOOL, "event": REF}, "out"),
    has_effect=False,
)
def stop_propagation(n: NodeContext) -> Step:
    """Keeps an event from bubbling further and, if immediate, from its other handlers."""
    immediate, event, out = n.input("stopImmediate"), n.input("event"), n.flow("out")
    machine = n.machine

    def step() -> Step | None:
        if machine.event and event() == event_reference(machine.event):
            level = LAST_HANDLER if immediate() else LAST_TARGET
            machine.propagation = max(machine.propagation, level)
        return out

    return step


def _pick_handler(name: str, description: str, kind: str, extension: str, **outputs: str) -> None:
    """Define the handler of a select or hover event."""

    def link(n: NodeContext) -> None:
        n.output("controllerIndex", -1)
        n.listen((kind, n.config["nodeIndex"]))

    def usage(node: Node) -> Usage:
        named = (f"{NODES}/{node.config['nodeIndex']}",)
        attached = Usage(names=named, attached_to=node.config["nodeIndex"])
        return (
            attached._replace(clicks=named) if kind == SELECT else attached._replace(hovers=named)
        )

    node = {"nodeIndex": Setting(settings.integer, -1)}
    register(
        Operation(
            name,
            description,
            _handler(outputs),
            node,
            link_flows=link,
            extension=extension,
            usage=usage,
        )
    )


_pick_handler(
    "event/onSelect",
    "Fires when a node, or one below it, is clicked.",
    SELECT,
    "KHR_node_selectability",
    selectedNode=REF,
    controllerIndex=INT,
    selectionPoint=FLOAT3,
    selectionRayOrigin=FLOAT3,
)
for _name, _kind, _verb in (("In", HOVER_IN, "enters"), ("Out", HOVER_OUT, "leaves")):
    _pick_handler(
        f"event/onHover{_name}",
        f"Fires when the pointer {_verb} a node and those below it.",
        _kind,
        "KHR_node_hoverability",
        hoveredNode=REF,
        controllerIndex=INT,
    )

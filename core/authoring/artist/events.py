"""Nodes at which a flow begins, and sending events."""

from ...graph import Constant
from ...values import FLOAT, FLOAT3, NULL
from ..definition import Category, NodeSetting, NodeShape, value_key
from ..expansion import RECIPIENT, Expansion
from ..model import OBJECT, Socket
from ..terms import Term, graph_type, zero
from .axes import blender_vector, world_axes
from .defining import IN, OUT, SELF, artist_node, choice, socket

EVENT = NodeSetting("Event", "The name of the event", "Event", names="event")
DIRECTION = socket("direction", FLOAT3)
AWAY = (0.0, 0.0, -1.0)
"""The direction of a click whose ray a viewer does not tell: that of the front view."""


@artist_node(
    "onClick",
    "On Click",
    Category.EVENT,
    [SELF],
    [OUT, socket("object", OBJECT, label="Clicked"), socket("point", FLOAT3), DIRECTION],
    synonyms="select, tap, press, touch, button, mouse, pick",
)
def on_click(x: Expansion) -> None:
    """Runs when an object, or one of its children, is clicked."""
    node = x.add("event/onSelect", {"nodeIndex": x.scene.node(x.target(), x.within)})
    x.leave(node, "out", "out")
    x.outputs["object"] = x.result(node, "selectedNode")
    point = x.result(node, "selectionPoint")
    x.outputs["point"] = blender_vector(x, point, world_axes(x))
    ray = x.math("sub", point, x.result(node, "selectionRayOrigin"))
    is_known = x.math("gt", x.math("length", ray), 0.0)
    x.outputs["direction"] = blender_vector(x, x.select(is_known, x.math("normalize", ray), AWAY))


@artist_node(
    "onHover",
    "On Hover",
    Category.EVENT,
    [SELF],
    [socket("enter"), socket("leave")],
    synonyms="mouse over, pointer, highlight, rollover, enter, leave",
)
def on_hover(x: Expansion) -> None:
    """Runs when the pointer enters or leaves an object and its children."""
    config = {"nodeIndex": x.scene.node(x.target(), x.within)}
    x.leave(x.add("event/onHoverIn", config), "out", "enter")
    x.leave(x.add("event/onHoverOut", config), "out", "leave")


@artist_node("onStart", "On Start", Category.EVENT, (), [OUT], synonyms="begin, load, ready, init")
def on_start(x: Expansion) -> None:
    """Runs once, when play begins."""
    x.leave(x.add("event/onStart"), "out", "out")


@artist_node(
    "everyFrame",
    "Every Frame",
    Category.EVENT,
    (),
    [OUT, socket("time_step", FLOAT), socket("time", FLOAT)],
    synonyms="tick, update, loop, delta time, always, seconds",
)
def every_frame(x: Expansion) -> None:
    """Runs in every frame. Time Step is the seconds since the last one, and 0 in the first."""
    node = x.add("event/onTick")
    x.leave(node, "out", "out")
    x.outputs["time_step"] = tick_seconds(x, node, "timeSinceLastTick")
    x.outputs["time"] = tick_seconds(x, node, "timeSinceStart")


def tick_seconds(x: Expansion, tick: int, output: str) -> Term:
    """Return an output of `event/onTick`, with 0 in place of the NaN that it starts with."""
    seconds = x.result(tick, output)
    return x.select(x.math("isNaN", seconds), 0.0, seconds)


def event_values(shape: NodeShape) -> dict[str, Socket]:
    """Return the socket of each value that a node's event carries."""
    values, taken = shape.event.values if shape.event else (), (IN.key, OUT.key, SELF.key)
    return {each.key: each._replace(key=value_key(each.key, taken)) for each in values}


@artist_node(
    "onEvent",
    "On Event",
    Category.EVENT,
    (),
    lambda shape: [OUT, *event_values(shape).values()],
    {"event": EVENT},
    "receive, message, signal, listen, custom",
)
def on_event(x: Expansion) -> None:
    """Runs when an event is sent to all, or to Self."""
    tables, name, values = x.context.tables, x.settings["event"], event_values(x.resolved.shape)
    recipients, own = [""], NULL
    if name in tables.directed and x.context.use.owner:
        own = x.context.lowered(x.own_object()).constant
        recipients += [own, RECIPIENT] if name in tables.directed_by_link else [own]
    receivers = [x.add("event/receive", {"event": x.event(each)}) for each in recipients]
    if len(receivers) == 1:
        x.leave(receivers[0], "out", "out")
        x.outputs = {each.key: x.result(receivers[0], id_) for id_, each in values.items()}
        return
    held = {
        id_: x.state(id_, zero(graph_type(s.type)), graph_type(s.type)) for id_, s in values.items()
    }
    x.outputs = {values[id_].key: x.get(variable) for id_, variable in held.items()}
    for recipient, receiver in zip(recipients, receivers, strict=True):
        last = receiver, "out"
        if recipient == RECIPIENT:
            is_own = x.math("ref/eq", x.result(receiver, RECIPIENT), own)
            x.leave(*last, branch := x.add("flow/branch", condition=is_own))
            last = branch, "true"
        if held:
            keep = x.assign_all({held[key]: x.result(receiver, key) for key in held})
            x.leave(*last, keep)
            last = keep, "out"
        x.leave(*last, "out")


def _send_inputs(shape: NodeShape) -> list[Socket]:
    return [
        IN,
        *([SELF] if shape.settings["to"] == "OBJECT" else []),
        *event_values(shape).values(),
    ]


@artist_node(
    "sendEvent",
    "Send Event",
    Category.EVENT,
    _send_inputs,
    [OUT],
    {
        "event": EVENT,
        "to": choice(
            "To",
            "Who receives the event",
            ALL="Every behaviour, and the program that shows the file",
            OBJECT="The behaviours of one object",
        ),
    },
    "message, signal, broadcast, trigger, emit, custom",
)
def send_event(x: Expansion) -> None:
    """Sends an event, which arrives in the next frame."""
    inputs = {id_: x.input(each.key) for id_, each in event_values(x.resolved.shape).items()}
    # An event for each object spares the others, and Babylon.js's 30 dispatches in a frame.
    recipient = ""
    if x.settings["to"] == "OBJECT":
        target = x.object()
        recipient = target.constant if isinstance(target.source, Constant) else RECIPIENT
        if recipient == RECIPIENT:
            inputs[RECIPIENT] = target
    x.chain([x.add("event/send", {"event": x.event(recipient)}, **inputs)], "out")

"""The start, the tick, and custom events."""

from collections.abc import Iterator
from math import nan
from urllib.parse import quote

from .... import limits
from ....ops.events import full_queue
from ....runtime.node_context import NodeContext
from ....runtime.operands import NO_ARGUMENTS, constant
from ....runtime.steps import Step
from ....values import BOOL, DYNAMIC, Value
from ..catalogue import Config, Placed, Shape, block, doing, event, output, placed, taken, text
from ..dispatch import EVENT_PREFIX, Dispatcher
from ..values import Kind, is_truthy


def fired(n: NodeContext, *first: str, socket: str = "") -> Step:
    """An event block's activation. It fires `done`, and then `out`."""
    return n.adopt(n.in_sequence(*map(n.flow, (*first, "done", "out"))), socket)


@block("SceneReadyEvent", event({}, {"event": f"{EVENT_PREFIX}sceneReady"}))
def scene_ready(n: NodeContext) -> None:
    """Fires once, when its graph starts."""
    output(n, "event")
    steps = [fired(n)]
    n.singleton(Dispatcher).listen(n, "start", "sceneReady", lambda: steps)


def _tick_shape(config: Config) -> Shape:
    times = dict.fromkeys(
        ("timeSinceStart", "deltaTime"), nan if config.get("useFirstTickAsStart") else 0.0
    )
    return event({}, {**times, "event": f"{EVENT_PREFIX}sceneTick"})


@block("SceneTickEvent", _tick_shape)
def scene_tick(n: NodeContext) -> None:
    """Fires every frame."""
    since, delta, _ = (output(n, name) for name in n.node.sockets.outputs)
    steps, state, slots = [fired(n)], n.state, n.slots
    starts_now, first_time = placed(n).config.get("useFirstTickAsStart"), n.private_slot(0.0)

    def accept() -> list[Step]:
        if state.frame == 1:
            slots[first_time] = state.time
        slots[since] = state.time - (slots[first_time] if starts_now else state.delta)
        slots[delta] = nan if starts_now and state.frame == 1 else state.delta
        return steps

    n.singleton(Dispatcher).listen(n, "tick", "sceneTick", accept)


def payload_of(config: Config) -> dict[str, Value]:
    """The values of a custom event, with their defaults."""
    return dict(config.get("eventData") or {})


def _key(config: Config) -> str:
    return "custom:" + quote(text(config, "eventId"), "!'()*", errors="replace")


def _received(p: Placed) -> dict[str, Kind]:
    return dict.fromkeys(payload_of(p.config), DYNAMIC)


@block(
    "ReceiveCustomEvent",
    lambda c: event({}, {"event": EVENT_PREFIX + _key(c), **payload_of(c)}),
    _received,
)
def receive(n: NodeContext) -> None:
    """Fires when a custom event arrives, from any graph."""
    p, slots, state = placed(n), n.slots, n.state
    places = {name: place for place, name in enumerate(p.world.events[n.config["event"]].values)}
    outputs = {name: output(n, name) for name in p.shape.outputs}
    fields = [(outputs[name], places[name], usual) for name, usual in payload_of(p.config).items()]
    alone, nested = [fired(n)], [fired(n, socket="event")]

    def accept(values: tuple[Value, ...], is_nested: bool) -> list[Step]:
        for slot, place, usual in fields:
            slots[slot] = usual if values[place] is None else values[place]
        state.epoch += 1
        return nested if is_nested else alone

    n.singleton(Dispatcher).listen(n, n.config["event"], _key(p.config), accept)


@block("SendCustomEvent", lambda config: doing(payload_of(config), "out"))
def send(n: NodeContext) -> Step:
    """Sends a custom event: at once, or in the next frame if the file says so."""
    world, index, node, machine = placed(n).world, n.config["event"], n.index, n.machine
    operands = (
        n.operand(s) if s in n.node.inputs else constant(None) for s in world.events[index].values
    )
    streams = [each.stream for each in operands]
    payloads: Iterator[tuple[Value, ...]] = zip(*streams, strict=False) if streams else NO_ARGUMENTS
    out, queue, dispatcher = n.flow("out"), n.state.queue, n.singleton(Dispatcher)

    def at_once() -> None:
        values = next(payloads)
        machine.outbox.put((index, node, values))
        if out:
            machine.stack.append(out)
        dispatcher.send(n, index, values)

    def queued() -> Step | None:
        if len(queue) >= limits.QUEUED_EVENTS:
            raise full_queue(machine, node)
        queue.append((index, node, next(payloads)))
        return out

    return at_once if world.is_synchronous else queued


@block("StopEventPropagation", doing({"event": "", "stopImmediate": False}, "out"))
def stop_propagation(n: NodeContext) -> Step:
    """Keeps an event from bubbling further and, if immediate, from its other listeners."""
    reference, immediate = n.input("event"), taken(n, "stopImmediate", BOOL, is_truthy).get
    out, stop = n.flow("out"), n.singleton(Dispatcher).stop
    return lambda: stop(reference(), immediate()) or out

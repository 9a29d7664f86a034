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
from ..block_definition import (
    BlockInstance,
    BlockSockets,
    Config,
    block,
    converted_input,
    event_sockets,
    execution_sockets,
    instance_of,
    output_slot,
    text_setting,
)
from ..dispatch import EVENT_PREFIX, Dispatcher
from ..values import ValueType, is_truthy


def event_step(n: NodeContext, *first: str, socket: str = "") -> Step:
    """Return an event block's activation, which fires the `first` signals, `done` and `out`."""
    return n.adopt(n.in_sequence(*map(n.flow, (*first, "done", "out"))), socket)


@block("SceneReadyEvent", event_sockets({}, {"event": f"{EVENT_PREFIX}sceneReady"}))
def scene_ready(n: NodeContext) -> None:
    """Fires once, when its graph starts."""
    output_slot(n, "event")
    steps = [event_step(n)]
    n.singleton(Dispatcher).listen(n, "start", "sceneReady", lambda: steps)


def _tick_sockets(config: Config) -> BlockSockets:
    times = dict.fromkeys(
        ("timeSinceStart", "deltaTime"), nan if config.get("useFirstTickAsStart") else 0.0
    )
    return event_sockets({}, {**times, "event": f"{EVENT_PREFIX}sceneTick"})


@block("SceneTickEvent", _tick_sockets)
def scene_tick(n: NodeContext) -> None:
    """Fires every frame."""
    since, delta, _ = (output_slot(n, name) for name in n.node.sockets.outputs)
    steps, state, slots = [event_step(n)], n.state, n.slots
    starts_now, first_time = instance_of(n).config.get("useFirstTickAsStart"), n.private_slot(0.0)

    def accept() -> list[Step]:
        if state.frame == 1:
            slots[first_time] = state.time
        slots[since] = state.time - (slots[first_time] if starts_now else state.delta)
        slots[delta] = nan if starts_now and state.frame == 1 else state.delta
        return steps

    if not starts_now:
        n.summarise("done", "out", socket="")
        n.singleton(Dispatcher).tick_slots[n.index] = [since, delta]
    n.singleton(Dispatcher).listen(n, "tick", "sceneTick", accept)


def payload_of(config: Config) -> dict[str, Value]:
    """Return the values of a custom event, with their defaults. Raises ValueError."""
    text_setting(config, "eventId")  # Refuses an id that is no string.
    payload = dict(config.get("eventData") or {})
    if len(payload) > limits.EVENT_VALUES:
        raise ValueError(f"an event has at most {limits.EVENT_VALUES} values")
    return payload


def _key(config: Config) -> str:
    return "custom:" + quote(text_setting(config, "eventId"), "!'()*", errors="replace")


def _received(instance: BlockInstance) -> dict[str, ValueType]:
    return dict.fromkeys(payload_of(instance.config), DYNAMIC)


@block(
    "ReceiveCustomEvent",
    lambda c: event_sockets({}, {"event": EVENT_PREFIX + _key(c), **payload_of(c)}),
    _received,
)
def receive(n: NodeContext) -> None:
    """Fires when a custom event arrives, from any graph."""
    instance, slots, state = instance_of(n), n.slots, n.state
    places = {
        name: place
        for place, name in enumerate(instance.coordinator.events[n.config["event"]].values)
    }
    outputs = {name: output_slot(n, name) for name in instance.sockets.outputs}
    fields = [
        (outputs[name], places[name], usual) for name, usual in payload_of(instance.config).items()
    ]
    alone, nested = [event_step(n)], [event_step(n, socket="event")]

    def accept(values: tuple[Value, ...], is_nested: bool) -> list[Step]:
        for slot, place, usual in fields:
            slots[slot] = usual if values[place] is None else values[place]
        state.epoch += 1
        return nested if is_nested else alone

    n.singleton(Dispatcher).listen(n, n.config["event"], _key(instance.config), accept)


@block("SendCustomEvent", lambda config: execution_sockets(payload_of(config), "out"))
def send(n: NodeContext) -> Step:
    """Sends a custom event: at once, or in the next frame if the file says so."""
    coordinator, index, node, machine = (
        instance_of(n).coordinator,
        n.config["event"],
        n.index,
        n.machine,
    )
    operands = (
        n.operand(s) if s in n.node.inputs else constant(None)
        for s in coordinator.events[index].values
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

    return at_once if coordinator.is_synchronous else queued


@block("StopEventPropagation", execution_sockets({"event": "", "stopImmediate": False}, "out"))
def stop_propagation(n: NodeContext) -> Step:
    """Keeps an event from bubbling further and, if immediate, from its other listeners."""
    reference, immediate = (
        n.input("event"),
        converted_input(n, "stopImmediate", BOOL, is_truthy).get,
    )
    out, stop = n.flow("out"), n.singleton(Dispatcher).stop
    return lambda: stop(reference(), immediate()) or out

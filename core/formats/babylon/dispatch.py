"""Gives events to the blocks that listen, in Babylon's order: by graph, context and block."""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from ...graph import PHYSICS, Schedule
from ...runtime.machine import Hook
from ...runtime.node_context import NodeContext
from ...runtime.operands import Getter
from ...runtime.phases import CARRIED, CUSTOM_EVENTS, TASKS
from ...runtime.steps import Step
from ...values import Value
from . import limits
from .block_definition import instance_of

START, ANIMATE, EVENTS, TICK, DELAYS, SOUNDS = (
    f"babylon/{name}" for name in ("start", "animate", "events", "tick", "delays", "sounds")
)
COLLISIONS = "babylon/collisions"
SCHEDULE = Schedule(
    (PHYSICS, START, CUSTOM_EVENTS, CARRIED),
    (SOUNDS, ANIMATE, PHYSICS, COLLISIONS, EVENTS, TICK, CUSTOM_EVENTS, DELAYS, TASKS, CARRIED),
)
EVENT_PREFIX = "flowgraph://events/"
MOST_DISPATCHES = 30
"""How often Babylon delivers one custom event in a frame."""
OUTSIDE = -1
"""The sender of an event that is an input."""


class Listener(NamedTuple):
    """An event block that waits for one kind of event."""

    context: int
    node: int
    graph: int
    key: str
    """The name by which StopEventPropagation knows the event."""
    accept: Callable[..., Iterable[Step]]
    """Takes the event's payload and yields the steps to run, setting the outputs for each."""
    is_last: bool
    """Whether the event goes no further in its context, once it has fired this block."""
    target: Getter | None
    """Returns the mesh that the block listens to, for an event that bubbles."""


@dataclass(slots=True)
class _Occurrence:
    """An event that is being delivered, and how far it has been stopped."""

    key: str = ""
    is_stopped: bool = False
    is_over: bool = False


class Dispatcher:
    """Delivers one player's events. It keeps no state between deliveries."""

    def __init__(self, n: NodeContext) -> None:
        self._machine, self._state = n.machine, n.state
        self._coordinator, self._scene = instance_of(n).coordinator, instance_of(n).scene
        self._listeners: dict[Hashable, list[Listener]] = {}
        self._groups: dict[Hashable, dict[int, list[list[Listener]]]] = {}
        self._counts = n.state.table("babylon/dispatches")
        self._can_stop = "babylon/StopEventPropagation" in self._coordinator.ops
        self._open: list[_Occurrence] = []
        self._starting, self._is_aborted = 0, False
        self._batches, n.batches.is_used = n.batches, True
        self.tick_slots: dict[int, list[int]] = {}
        """For each tick listener that a batch can run, the slots of its time and its delta."""
        self.after_tick: dict[int, list[tuple[int, Callable[[], None]]]] = {}
        """The nodes to call after the tick event, each with its function, by graph."""
        hooks = n.machine.hooks
        hooks[START], hooks[TICK] = Hook(self._start), Hook(self._tick)
        hooks[EVENTS], hooks["send"] = Hook(self._deliver_queued), Hook(self._take_in)

    def listen(
        self,
        n: NodeContext,
        kind: Hashable,
        key: str,
        accept: Callable[..., Iterable[Step]],
        target: Getter | None = None,
    ) -> None:
        """Register a node as a listener. A custom event's `kind` is its index."""
        instance = instance_of(n)
        is_last = bool(instance.config.get("stopPropagation"))
        key = instance.config.get("eventKey") or key
        listener = Listener(instance.context, n.index, instance.graph, key, accept, is_last, target)
        insort(self._listeners.setdefault(kind, []), listener, key=lambda each: each[:2])

    def listeners(self, kind: Hashable) -> list[Listener]:
        return self._listeners.get(kind, [])

    def fire(self, kind: Hashable, *payload: Value, source: int | None = None) -> None:
        """Deliver an event to its listeners. `source` is the scene node that it bubbles from."""
        self._is_aborted = False
        for contexts in self._by_graph(kind).values():
            self._fire_in(contexts, payload, source)

    def abort(self) -> None:
        """End the current event and all its pending flows, as an exception does in Babylon."""
        del self._machine.stack[1:]
        self._is_aborted = True

    def stop(self, reference: Value, is_immediate: bool) -> None:
        """Stop an event from bubbling and, if immediate, from reaching any other listener."""
        for each in reversed(self._open):
            if reference == f"{EVENT_PREFIX}{each.key}":
                each.is_stopped, each.is_over = True, each.is_over or is_immediate
                return

    def send(self, n: NodeContext, event: int, values: tuple[Value, ...]) -> None:
        """Send a custom event from within a flow. Its receivers run before the rest of the flow."""
        if not self._may_dispatch(event, n.index):
            id_ = self._coordinator.events[event].id
            n.warn("cut-short", f"sent {id_} more than {MOST_DISPATCHES} times; the rest are lost")
            return
        occurrence, defer = _Occurrence(), self._machine.stack.append
        if self._can_stop:
            self._open.append(occurrence)
            defer(self._close)
        for listener in reversed(self._listeners.get(event, ())):
            if self._state.frame or listener.graph <= self._starting:
                defer(partial(self._receive, occurrence, listener, values))

    def _close(self) -> None:
        self._open.pop()

    def _receive(
        self, occurrence: _Occurrence, listener: Listener, values: tuple[Value, ...]
    ) -> Step | None:
        occurrence.key = listener.key
        return None if occurrence.is_over else next(iter(listener.accept(values, True)))()

    def _may_dispatch(self, event: int, sender: int) -> bool:
        count = self._counts[event] = self._counts.get(event, 0) + 1
        if count > MOST_DISPATCHES and sender != OUTSIDE:
            lost = self._counts["lost"] = self._counts.get("lost", 0) + 1
            if lost > limits.LOST_EVENTS:
                what = f"events keep multiplying, and more than {limits.LOST_EVENTS:,} were lost"
                raise self._machine.exceeded("event-limit", sender, what)
        return bool(count <= MOST_DISPATCHES)

    def _by_graph(self, kind: Hashable) -> dict[int, list[list[Listener]]]:
        if kind not in self._groups:
            self._groups[kind] = {
                graph: [list(each) for _, each in groupby(members, attrgetter("context"))]
                for graph, members in groupby(self.listeners(kind), attrgetter("graph"))
            }
            if kind == "tick":
                self._offer_batches()
        return self._groups[kind]

    def _fire_in(
        self, contexts: list[list[Listener]], payload: tuple[Value, ...], source: int | None = None
    ) -> None:
        occurrence, stopped_at = _Occurrence(), list[Value]()
        batches = self._machine.handler_batches
        for listeners in contexts:
            rest = iter(listeners) if source is None else self._bubbling(listeners)
            for listener in rest:
                if occurrence.is_over or self._is_aborted:
                    return
                if listener.node in batches and self._run_batch(listener, rest):
                    continue
                target = listener.target and listener.target()
                if stopped_at and self._is_stopped_below(source, target, stopped_at):
                    continue
                self._open[:], occurrence.key, has_fired = [occurrence], listener.key, False
                for step in listener.accept(*payload):
                    self._machine.run(step)
                    has_fired = True
                if occurrence.is_stopped and target:
                    stopped_at.append(target)
                occurrence.is_stopped = False
                if has_fired and listener.is_last:
                    break

    def _run_batch(self, first: Listener, rest: Iterator[Listener]) -> bool:
        """Run a tick listener in one batch with some of `rest`, if it can be."""
        state = self._state
        times = state.time - state.delta, state.delta
        return state.frame > 1 and self._machine.run_batch(first.node, times, rest)

    def _offer_batches(self) -> None:
        """Offer each context's consecutive tick listeners for batches."""
        for listeners in chain.from_iterable(self._by_graph("tick").values()):
            for is_plain, run in groupby(
                listeners, lambda each: each.node in self.tick_slots and not each.is_last
            ):
                if is_plain:
                    self._batches.handlers({each.node: self.tick_slots[each.node] for each in run})

    def _is_stopped_below(self, source: int | None, target: Value, stopped_at: list[Value]) -> bool:
        upper = self._scene.node(target)
        is_above = upper != source and self._scene.is_below(source, target)
        return is_above and any(each != target for each in stopped_at)

    def _bubbling(self, listeners: list[Listener]) -> Iterator[Listener]:
        """Return listeners in bubbling order.

        Babylon puts each where the first listener to one of its mesh's ancestors stood.
        """
        nodes = [self._scene.node(each.target and each.target()) for each in listeners]
        first = {node: place for place, node in reversed(list(enumerate(nodes)))}
        order: list[Listener] = []
        for listener, node in zip(listeners, nodes, strict=True):
            above = list(self._scene.model.ancestry(node))[1:]
            order.insert(
                min([first.get(up, len(nodes)) for up in above], default=len(nodes)), listener
            )
        return iter(order)

    def _start(self) -> None:
        subscribing, starting = self._by_graph("subscribe"), self._by_graph("start")
        for self._starting in sorted({*subscribing, *starting}):
            self._is_aborted = False
            self._fire_in(subscribing.get(self._starting, []), ())
            self._fire_in(starting.get(self._starting, []), ())

    def _tick(self) -> None:
        ticking, self._is_aborted = self._by_graph("tick"), False
        for graph in sorted({*ticking, *self.after_tick}) if self.after_tick else ticking:
            self._fire_in(ticking.get(graph, []), ())
            for _, look in self.after_tick.get(graph, ()):
                look()

    def _take_in(self, event: int, values: tuple[Value, ...]) -> None:
        if self._coordinator.is_synchronous:
            self._deliver(event, OUTSIDE, values)
        else:
            self._state.queue.append((event, OUTSIDE, values))
            self._machine.outbox.seen += 1  # It came from outside, and does not go back.

    def _deliver(self, event: int, sender: int, values: tuple[Value, ...]) -> None:
        if self._may_dispatch(event, sender):
            self._is_aborted = False
            self._fire_in([self.listeners(event)], (values, False))

    def _deliver_queued(self) -> None:
        self._counts.clear()
        if self._state.queue:
            self._machine.outbox.catch_up()
            for queued in self._machine.outbox.take_events(len(self._state.queue)):
                self._deliver(*queued)

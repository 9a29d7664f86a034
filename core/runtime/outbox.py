"""Effects on the world outside the graph. A replay does not repeat them."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from .. import limits
from ..graph import Event
from ..values import Value, to_text
from .state import QueuedEvent, State


class LogLine(NamedTuple):
    """A line that a node has written to the log."""

    frame: int
    node: int
    severity: int
    text: str

    def __str__(self) -> str:
        return self.text


class SentEvent(NamedTuple):
    """A custom event that the graph has sent, and that the outside can receive."""

    frame: int
    node: int
    id: str
    values: dict[str, Value]

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {to_text(value)}" for name, value in self.values.items())
        return f"sent {self.id}({values})"


class Sound(NamedTuple):
    """A node's request to the host to play or change a sound."""

    frame: int
    node: int
    name: str
    action: str
    """`play`, `stop`, `pause`, `resume` or `volume`."""
    volume: float = 1.0
    offset: float = 0.0
    loops: bool = False
    pitch: float = 1.0

    def __str__(self) -> str:
        return f"sound {self.name}: {self.action}"


class Call(NamedTuple):
    """A call that a custom operation has asked for. Whoever drains the outbox makes it."""

    frame: int
    node: int
    function: Callable[..., object]
    arguments: tuple[Any, ...]

    def __call__(self) -> None:
        self.function(*self.arguments)

    def __str__(self) -> str:
        name = getattr(self.function, "__name__", "function")
        return f"call {name}({', '.join(map(to_text, self.arguments))})"


class SavedValue(NamedTuple):
    """A value that the host is to keep for later runs, or None for one that it is to delete."""

    frame: int
    node: int
    name: str
    value: Value

    def __str__(self) -> str:
        if self.value is None:
            return f"deleted {self.name}"
        text = to_text(self.value)
        return f"saved {self.name}" + (f" = {text}" if len(text) <= 60 else "")


Effect = LogLine | SentEvent | Sound | Call | SavedValue


class Outbox:
    """Holds the latest effects until the host collects them.

    Sent events are taken from the graph's queue in bulk, and become `SentEvent`s only when drained.
    """

    def __init__(self, state: State, events: Sequence[Event]) -> None:
        self._state, self._events = state, events
        self.follow_events()
        self._items: deque[Any] = deque(maxlen=limits.OUTBOX_ITEMS)
        self._frames: deque[int] = deque(maxlen=limits.OUTBOX_ITEMS)
        self.seen = 0
        """How much of the queue has been looked at in this turn."""
        self.delivered = 0
        """How many of the run's effects have been put here already, and so are not put again."""
        self.dropped = 0
        """How many effects were pushed out before anyone collected them."""

    def follow_events(self) -> None:
        """Note which of the graph's events are internal."""
        self._internal = {index for index, event in enumerate(self._events) if event.id is None}

    def put(self, effect: Effect | QueuedEvent) -> None:
        """Add an effect. An event that waits in the graph's queue gets here by `catch_up`."""
        self.catch_up()
        self._add([effect])

    def catch_up(self) -> None:
        """Take in the events that have been queued."""
        queue, internal = self._state.queue, self._internal
        if len(queue) > self.seen:
            new, self.seen = queue[self.seen :], len(queue)
            self._add([each for each in new if each[0] not in internal] if internal else new)

    def take_events(self, count: int) -> list[QueuedEvent]:
        """Remove the first events from the graph's queue, and return them."""
        queue = self._state.queue
        taken, queue[:count] = queue[:count], ()
        self.seen -= count
        return taken

    def drain(self) -> list[Effect]:
        """Remove and return all the effects, oldest first."""
        effects = list(map(self._as_effect, self._frames, self._items))
        self._items.clear()
        self._frames.clear()
        return effects

    def _add(self, items: Sequence[object]) -> None:
        state = self._state
        state.effects += len(items)
        if (new := min(state.effects - self.delivered, len(items))) > 0:
            self.delivered = state.effects
            self.dropped += max(len(self._items) + new - limits.OUTBOX_ITEMS, 0)
            self._items.extend(items[-new:])
            self._frames.extend(repeat(state.frame, new))

    def _as_effect(self, frame: int, item: Any) -> Effect:
        if isinstance(item, Effect):
            return item
        index, node, values = item
        id_, _, names = self._events[index]
        return SentEvent(frame, node, id_ or "", dict(zip(names, values, strict=True)))

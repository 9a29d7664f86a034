"""Effects on the world outside the graph. A replay does not repeat them."""

from collections import deque
from typing import NamedTuple

from .. import limits
from ..values import Value, to_text
from .state import State


class LogLine(NamedTuple):
    frame: int
    node: int
    severity: int
    text: str

    def __str__(self) -> str:
        return self.text


class SentEvent(NamedTuple):
    frame: int
    node: int
    id: str
    values: dict[str, Value]

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {to_text(value)}" for name, value in self.values.items())
        return f"sent {self.id}({values})"


Effect = LogLine | SentEvent


class Outbox:
    """Holds the latest effects until the host collects them."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._items: deque[Effect] = deque(maxlen=limits.OUTBOX_ITEMS)
        self.delivered = 0
        """How many of the run's effects have been put here before."""
        self.dropped = 0
        """How many effects were pushed out before anyone collected them."""

    def put(self, effect: Effect) -> None:
        self._state.effects += 1
        if self._state.effects > self.delivered:
            self.delivered = self._state.effects
            self.dropped += len(self._items) == limits.OUTBOX_ITEMS
            self._items.append(effect)

    def drain(self) -> list[Effect]:
        items = list(self._items)
        self._items.clear()
        return items

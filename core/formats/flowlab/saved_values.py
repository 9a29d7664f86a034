"""The values that outlast a run. The host gives them at the start, and hears of each change."""

from ...runtime.journal import SAVED
from ...runtime.machine import Hook, Machine
from ...runtime.outbox import SavedValue
from ...values import Value

RESERVED = "#"
"""The first character of the names that are not a Save Value's."""


def stored_name(key: str) -> str:
    """Return the name under which a Save Value's key is stored."""
    return RESERVED + key if key.startswith(RESERVED) else key


def slot_name(slot: int) -> str:
    """Return the name under which a Game Save's slot is stored."""
    return f"{RESERVED}slot {slot}"


class DeviceStorage:
    """A run's saved values."""

    def __init__(self, machine: Machine) -> None:
        self._state, self._outbox = machine.state, machine.outbox
        self._values: dict[str, Value] = machine.state.table("flowlab/saved")
        self._changed: dict[str, int] = machine.state.table("flowlab/unsent")
        """The names that this frame has changed, each with the node that did."""
        self.names: set[str] = set()
        """The names that the linked nodes use."""
        machine.hooks[SAVED] = Hook(self._values.__setitem__, self.names.__contains__)

    def get(self, name: str) -> Value:
        """Return a value, or None if there is none."""
        return self._values.get(name)

    def put(self, name: str, value: Value, node: int) -> None:
        """Save a value or, with None, delete it."""
        if value != self.get(name):
            self._values[name], self._changed[name] = value, node

    def close_frame(self) -> None:
        """Tell the host what has changed, once for each name."""
        for name, node in self._changed.items():
            self._outbox.put(SavedValue(self._state.frame, node, name, self._values[name]))
        self._changed.clear()

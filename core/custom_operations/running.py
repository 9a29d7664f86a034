"""What a custom operation's function is given, and how values pass to and from it."""

from collections.abc import Callable, Mapping

from ..diagnostics import quote
from ..runtime.node_context import NodeContext
from ..runtime.outbox import Call
from ..scene.properties import DerivedProperty, StoredProperty
from ..values import DYNAMIC, STRING, Value, as_int, convert, to_text

SHARED, FAILURE = "custom operations", "custom failure"
"""The state's tables of shared values, and of the payload of the `err` flow that is running."""


class OperationError(Exception):
    """Raise this to fire the node's `err` flow. The arguments become its payload."""

    def __init__(self, message: str, **details: Value) -> None:
        super().__init__(message)
        self.payload = immutable((("message", str(message)), *details.items()))


class Running:
    """The first argument of every operation that has flows: its access to the run.

    Whatever the operation keeps between calls goes in `memory`, so that snapshots include it.
    """

    def __init__(
        self,
        n: NodeContext,
        output_types: Mapping[str, str],
        memory: Value = None,
        elapsed: float = 0.0,
        signal: str = "",
        target: str | None = None,
    ) -> None:
        self._n, self._output_types = n, output_types
        self.memory = memory
        """An immutable value, which lasts from call to call; at first None."""
        self.elapsed = elapsed
        """The seconds since an asynchronous operation was started; for an event, since play was."""
        self.signal = signal
        """The input flow that was entered, or the kind of event. Empty for a task's frame."""
        self.target = target
        """The code of an event's key, or the reference of its scene node; otherwise None."""

    @property
    def payload(self) -> dict[str, Value] | None:
        """The `message` and details of the custom operation's failure that has led here, if any."""
        state = self._n.state
        found = state.table(FAILURE).get(state.frame)
        return dict(found) if found else None

    def output(self, name: str, value: Value) -> None:
        """Set one of the node's output values."""
        n = self._n
        n.state.write(n.slot_of(name), as_output(self._output_types[name], value))

    def get(self, pointer: str) -> Value:
        """Return the value of the scene property at a JSON pointer."""
        found = self._n.machine.scene.find(pointer)
        if found is None:
            raise LookupError(f"the scene has no property {quote(pointer)}")
        return (
            found.read(self._n.state)
            if isinstance(found, DerivedProperty)
            else self._n.slots[found.slot]
        )

    def set(self, pointer: str, value: Value) -> None:
        """Write the scene property at a JSON pointer."""
        found = self._n.machine.scene.find(pointer)
        if not (isinstance(found, StoredProperty) and found.mutable):
            raise LookupError(f"the scene has no writable property {quote(pointer)}")
        self._n.state.write(found.slot, convert(found.type, value))

    def get_shared(self, name: str, default: Value = None) -> Value:
        """Return a value that the nodes of the operation's module share in their context."""
        return self._n.state.table(SHARED).get(self._shared_key(name), default)

    def set_shared(self, name: str, value: Value) -> None:
        """Store an immutable value for `get_shared`."""
        self._n.state.table(SHARED)[self._shared_key(name)] = immutable(value)

    def effect(self, function: Callable[..., object], *arguments: object) -> None:
        """Have something done outside the graph, once, however often this is replayed."""
        n = self._n
        n.machine.outbox.put(Call(n.state.frame, n.index, function, arguments))

    def _shared_key(self, name: str) -> tuple[str, str, str]:
        n, graph = self._n, self._n.machine.graph
        # Behaviours and merged graphs are one graph once exported, and so have one context.
        context = "" if graph.format.has_static_types else graph.source_of(n.index).context
        return context, n.node.op.partition("/")[0], name


def immutable(value: Value) -> Value:
    """Return a value that a snapshot can keep without a copy. Raises TypeError for any other."""
    try:
        hash(value)
    except TypeError as why:
        message = f"what a run keeps has to be immutable, such as a tuple ({why})"
        raise TypeError(message) from None
    return value


def as_input(type_: str, value: Value) -> Value:
    """Return a value as a function is given it. Raises ValueError if it does not fit."""
    if type_ == STRING:
        return str(value) if isinstance(value, str) else "" if value is None else to_text(value)
    return value if type_ == DYNAMIC else convert(type_, value)


def as_output(type_: str, value: Value) -> Value:
    """Return a function's result as a graph's value. Raises ValueError or TypeError."""
    if type_ != DYNAMIC or type(value) in (tuple, list) or isinstance(value, float):
        return convert(type_, value)
    return float(value) if type(value) is int and as_int(value) is None else immutable(value)

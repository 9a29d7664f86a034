"""Everything that changes while a graph runs, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from math import inf
from typing import Any, NamedTuple

from ..diagnostics import Diagnostic
from ..physics.saving import EngineHolder
from ..values import Value, Vector

TIME_TOLERANCE = 1e-9
"""Seconds by which a moment may be early and still count: thirty steps of 1/60 reach 0.5."""
HOLD = "hold"
"""A kind of input, and the table of the pointers that it says another graph is animating."""
QueuedEvent = tuple[int, int, tuple[Value, ...]]
"""A custom event: its index, the node that sent it, and its values."""


class Delay(NamedTuple):
    """A pending delay. Delays sort in the order in which they fire."""

    due: float
    serial: int
    node: int


class Interpolation(NamedTuple):
    """A slot's value on its way from `start` to `target`, eased by the curve `p1`, `p2`."""

    began: float
    duration: float
    start: Value
    target: Value
    p1: Vector
    p2: Vector
    type: str
    is_rotation: bool
    slot: int
    node: int


class AnimationPlayback(NamedTuple):
    """An animation that is playing. `animation/stopAt` sets `stop` and `stop_node`."""

    began: float
    start: float
    end: float
    speed: float
    node: int
    stop: float
    stop_node: int | None


class PendingWrite(NamedTuple):
    """A write from outside that is made in the midst of a flow, just before an activation."""

    step: int
    slot: int
    value: Value


class Hover(NamedTuple):
    """What one controller hovers over."""

    aimed: int | None = None
    """The node that the controller points at."""
    hovered: int | None = None
    """The node that the controller points at, if that is hoverable."""


@dataclass(slots=True)
class State:
    """All that changes in a run. A snapshot is a shallow copy of it.

    Closures hold on to its containers, so these are changed in place, and never replaced.
    """

    seed: int
    slots: list[Value]
    """The scene's properties, then the variables, then the nodes' own state."""
    frame: int = 0
    """The frame that is running, or that inputs now belong to."""
    step: int = 0
    """The count of flow activations so far in the frame."""
    phase: int = 0
    """How many phases of the frame a `phases` input has played ahead of the rest."""
    due_events: int = field(default=0, compare=False, repr=False)
    """How many of the queued events were sent before this frame's phases began."""
    time: float = 0.0
    delta: float = 0.0
    anchor: tuple[int, float] = (0, 0.0)
    """The frame and time since which `delta` has held, so that rounding does not add up."""
    serial: int = 0
    """The count of event and delay references made."""
    effects: int = 0
    """The count of log lines and events that have gone out."""
    edits: list[PendingWrite] = field(default_factory=list)
    """The writes from outside that are still to be made in this frame, in order."""
    queue: list[QueuedEvent] = field(default_factory=list)
    delays: dict[str, Delay] = field(default_factory=dict)
    delays_by_node: dict[int, dict[str, None]] = field(default_factory=dict)
    next_due: float = inf
    """No delay is due before this."""
    interpolations: dict[int, Interpolation] = field(default_factory=dict)
    """The running interpolations, by slot."""
    playbacks: dict[str, AnimationPlayback] = field(default_factory=dict)
    """The playing animations, by reference."""
    hovers: dict[int, Hover] = field(default_factory=dict)
    """What each controller hovers over."""
    keys: dict[str, None] = field(default_factory=dict)
    """The codes of the keys that are held."""
    tables: dict[str, dict[Any, Value]] = field(default_factory=dict)
    """Whatever else operations keep, as immutable values. See `table`."""
    engine: EngineHolder = field(default_factory=EngineHolder, compare=False, repr=False)
    """The physics engine, which a copy holds as bytes."""
    stopped: Diagnostic | None = None
    epoch: int = field(default=0, compare=False, repr=False)
    """A counter that rises with every write. A cached value is good while it stays the same."""

    @property
    def frame_time(self) -> float:
        """The time of `frame`. During its inputs, `time` is still that of the frame before."""
        return self.anchor[1] + (self.frame - self.anchor[0]) * self.delta

    def table(self, name: str) -> dict[Any, Value]:
        """Return the table with a name, in which operations keep state that comes and goes."""
        return self.tables.setdefault(name, {})

    def write(self, slot: int, value: Value) -> None:
        """Set a slot, cancel any interpolation of it, and make cached values stale."""
        self.slots[slot] = value
        self.interpolations.pop(slot, None)
        self.epoch += 1

    def invalidate_cache(self) -> None:
        """Make cached values stale."""
        self.epoch += 1

    def add_delay(self, reference: str, delay: Delay) -> None:
        self.delays[reference] = delay
        self.delays_by_node.setdefault(delay.node, {})[reference] = None
        self.next_due = min(self.next_due, delay.due)

    def remove_delay(self, reference: str) -> bool:
        """Cancel a delay, and return whether it was still pending."""
        delay = self.delays.pop(reference, None)
        if delay:
            del self.delays_by_node[delay.node][reference]
            self.epoch += 1
        return delay is not None

    def copy(self) -> State:
        other = State(self.seed, [])
        other.copy_from(self)
        return other

    def copy_from(self, other: State) -> None:
        """Take another state's content, while keeping this one's containers."""
        epoch = self.epoch
        for name in _FIELDS:
            mine, theirs = getattr(self, name), getattr(other, name)
            if isinstance(mine, list):
                mine[:] = theirs
            elif isinstance(mine, dict):
                mine.clear()
                mine.update(theirs)
            else:
                setattr(self, name, theirs)
        for node, references in self.delays_by_node.items():
            self.delays_by_node[node] = references.copy()
        for table in self.tables.values():
            table.clear()
        for name, table in other.tables.items():
            self.table(name).update(table)
        self.engine.copy_from(other.engine)
        self.epoch = epoch + 1


_FIELDS = tuple(each.name for each in fields(State) if each.name not in ("tables", "engine"))

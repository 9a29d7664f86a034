"""What the behaviours of a level share, and the phases of its frame."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from itertools import compress
from operator import itemgetter
from typing import Any, Generic, TypeVar

from ...graph import Event, Schedule
from ...runtime.machine import Hook
from ...runtime.node_context import NodeContext
from ...runtime.state import TIME_TOLERANCE
from ...values import Value
from .bodies import Bodies
from .contacts import Contacts
from .controls import Controls
from .identity import RESTART
from .instances import Instances
from .level import Level
from .placements import Placements
from .signals import BULK, InputPort, Signals
from .spatial_index import SpatialIndex
from .values import ListStore

PHASES = ("flowlab/removals", "flowlab/physics", "flowlab/results", "flowlab/behaviours")
SCHEDULE = Schedule(PHASES, PHASES)
EVENTS = [Event(RESTART, None, {})]

Order = tuple[tuple[float, ...], ...]
"""A sort key: the workspace positions of a node's bundles, and then its own."""
Poll = Callable[[int], None]
"""A function that is called with each instance, once in each frame."""
_Item = TypeVar("_Item")


class HandlersByType(Generic[_Item]):
    """Polls or input ports by object type, which a type inherits from its ancestors.

    `of(type)` returns the ancestors' first, and each type's in workspace order.
    """

    def __init__(self, level: Level) -> None:
        self._types = level.types
        self.own: dict[int, list[tuple[Order, _Item]]] = defaultdict(list)
        self.of = cache(self._gather)

    def _gather(self, type_: int) -> list[_Item]:
        sets = (self.own.get(each, ()) for each in self._types[type_].lineage)
        return [item for each in sets for _, item in sorted(each, key=itemgetter(0))]


class Game:
    """One player's running level: what its behaviours share, and the phases of each frame."""

    def __init__(self, n: NodeContext, level: Level) -> None:
        machine, state, first = n.machine, n.state, n.machine.first_variable
        self._n, self._state, self.level = n, state, level
        self.signals: Signals = Signals(machine)
        self.instances: Instances = Instances(level, machine.scene, state)
        self.placements: Placements = Placements(self.instances, state)
        self.spatial_index: SpatialIndex = SpatialIndex(
            self.instances, self.placements, lambda: machine.physics, self.signals.spend
        )
        self.bodies: Bodies = Bodies(machine, self.instances, self.placements, self.spatial_index)
        self.contacts: Contacts = Contacts(self.instances, self.placements, self.bodies)
        self.controls = Controls(machine, self.instances, self.placements)
        variables = range(first, first + len(machine.graph.variables))
        self.lists: ListStore = ListStore(state, variables, self.signals.spend)
        self.triggers, self.mouse_triggers = (HandlersByType[Poll](level) for _ in range(2))
        """The polls of each frame, and those that go on during a pause. These are in both."""
        self.mailboxes: dict[str, HandlersByType[InputPort]] = defaultdict(
            lambda: HandlersByType(level)
        )
        self.reset_on_restart: dict[int, Value] = {}
        """The slots that a restart resets, with their initial values."""
        self.to_evaluate: list[int] = []
        """The instances to evaluate in this frame. A spawned one is appended."""
        self.results: dict[int, tuple[Hashable, int]] = state.table("flowlab/results")
        """The signals for the next frame, in order: an input port's key, and an instance."""
        self.deliveries: list[Callable[[], None]] = []
        """The functions that send other results when they are due, also during a pause."""
        self._flags: dict[str, Any] = state.table("flowlab/flags")
        self._shared_tables: dict[str, dict[int, Any]] = {}
        self.expiries: dict[int, float] = self.shared_table("expiries")
        """The time, by its own clock, at which an emitted instance is removed."""
        self.exempted: set[int] = set()
        """The types that a Pause Game node lets run during a pause, with their descendants."""
        self._runs_while_paused = cache(self._is_exempt)
        phases = (self._removals, self._physics, self._results, self._behaviours)
        machine.hooks.update(zip(PHASES, map(Hook, phases), strict=True))
        machine.hooks["send"] = Hook(lambda _event, _values: self._flags.update(restarts=True))

    def shared_table(self, name: str) -> dict[int, Any]:
        """Return the named table, keyed by instance, that behaviours of any type share."""
        if name not in self._shared_tables:
            self._shared_tables[name] = self._state.table(f"flowlab/relations/{name}")
            self.instances.tables[None].append(self._shared_tables[name])
        return self._shared_tables[name]

    def set_paused(self, is_paused: bool) -> None:
        self._flags["paused"] = is_paused

    def clock(self, instance: int) -> float:
        """Return an instance's time in seconds, without the time for which it was paused."""
        lost: float = self._flags.get("lost", 0.0)
        if lost and self._runs_while_paused(self.instances.types[instance]):
            return self._state.time
        return self._state.time - lost

    def _is_exempt(self, type_: int) -> bool:
        found = self.level.types[type_]
        return found.runs_while_paused or not self.exempted.isdisjoint(found.lineage)

    def _removals(self) -> None:
        self.placements.open_frame()
        self.spatial_index.open_frame()
        if self._flags.get("restarts") or not self._state.frame:
            for table in (self._flags, self.results, self.signals.warned):
                table.clear()
            for slot, value in self.reset_on_restart.items():
                self._state.slots[slot] = value
            self.bodies.reset()
            self.instances.load()
            self._flags["began"] = self._state.frame
        for instance, time in self.expiries.items():
            if self.clock(instance) + TIME_TOLERANCE >= time:
                self.instances.destroyed[instance] = None
        self.instances.remove_destroyed()
        self.signals.open_frame()

    def _physics(self) -> None:
        is_paused, state = self._flags.get("paused"), self._state
        if is_paused:
            self._flags["lost"] = self._flags.get("lost", 0.0) + state.delta
        else:  # A level's first frame shows it as it was built.
            self.bodies.step(0.0 if self._flags["began"] == state.frame else state.delta)
        self.contacts.open_frame(not is_paused)
        self.controls.open_frame()

    def _results(self) -> None:
        due = list(self.results.values())
        self.results.clear()
        for deliver in self.deliveries:
            deliver()
        for key, instance in due:
            if instance in self.instances.types:
                self.signals.start(self.signals.input_ports[key], instance, 1.0)

    def _behaviours(self) -> None:
        types, flags, signals = self.instances.types, self._flags, self.signals
        self.to_evaluate[:] = compress(types, map(self.triggers.of, types.values()))
        for instance in self.to_evaluate:
            type_ = types[instance]
            is_still = flags.get("paused") and not self._runs_while_paused(type_)
            if polls := (self.mouse_triggers if is_still else self.triggers).of(type_):
                if signals.has_run_out(self._n):
                    break
                if len(polls) >= 16:
                    signals.spend(len(polls) * BULK // 16)
                for poll in polls:
                    poll(instance)
        self.controls.close_frame()
        self.lists.sweep()
        self._state.epoch += 1

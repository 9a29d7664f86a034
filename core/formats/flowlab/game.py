"""What the behaviours of a level share, and the phases of its frame."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import Any, Generic, TypeVar

from ...graph import Event, Schedule
from ...runtime.machine import Hook
from ...runtime.node_context import NodeContext
from .controls import Controls
from .level import Level
from .signals import BULK, Inlet, Signals
from .space import Space
from .values import Lists
from .world import World

PHASES = ("flowlab/removals", "flowlab/physics", "flowlab/results", "flowlab/behaviours")
SCHEDULE = Schedule(PHASES, PHASES)
RESTART = "restart"
"""The event that has the next frame begin the level again."""
EVENTS = [Event(RESTART, None, {})]

Order = tuple[tuple[float, ...], ...]
Poll = Callable[[int], None]
"""Takes an instance, once in each frame."""
_Item = TypeVar("_Item")


class Roll(Generic[_Item]):
    """What each type has of something: its ancestors' first, and each set in workspace order."""

    def __init__(self, level: Level) -> None:
        self._types = level.types
        self.own: dict[int, list[tuple[Order, _Item]]] = defaultdict(list)
        self.of = cache(self._gather)

    def _gather(self, type_: int) -> list[_Item]:
        sets = (self.own.get(each, ()) for each in self._types[type_].lineage)
        return [item for each in sets for _, item in sorted(each, key=itemgetter(0))]


class Game:
    def __init__(self, n: NodeContext, level: Level) -> None:
        machine, state, first = n.machine, n.state, n.machine.first_variable
        self._n, self._state, self.level = n, state, level
        self.signals: Signals = Signals(machine)
        self.world: World = World(level, machine.scene, state)
        self.space = Space(self.world, self.signals.spend)
        self.controls = Controls(machine, self.world, self.space)
        variables = range(first, first + len(machine.graph.variables))
        self.lists: Lists = Lists(state, variables, self.signals.spend)
        self.scans, self.triggers, self.mouse_triggers = (Roll[Poll](level) for _ in range(3))
        """Scans follow the physics step. Mouse triggers are also among the triggers."""
        self.mailboxes: dict[str, Roll[Inlet]] = defaultdict(lambda: Roll(level))
        self.forgetful: dict[int, Any] = {}
        """The slots that a restart resets, with their values."""
        self.newcomers: list[int] = []
        """The instances that are yet to evaluate in this frame are at its end."""
        self.results: dict[int, tuple[Any, int]] = state.table("flowlab/results")
        """For the next frame, in order: the key of an inlet, and an instance."""
        self._flags: dict[str, Any] = state.table("flowlab/flags")
        self._relations: dict[str, dict[int, Any]] = {}
        self.exempted: set[int] = set()
        """The types that a Pause Game node lets run during a pause, with those below them."""
        self._runs_while_paused = cache(self._is_exempt)
        phases = (self._removals, self._physics, self._results, self._behaviours)
        machine.hooks.update(zip(PHASES, map(Hook, phases), strict=True))
        machine.hooks["send"] = Hook(lambda _event, _values: self._flags.update(restarts=True))

    def relation(self, name: str) -> dict[int, Any]:
        """A table by instance that behaviours of any type share."""
        if name not in self._relations:
            self._relations[name] = self._state.table(f"flowlab/relations/{name}")
            self.world.memories[None].append(self._relations[name])
        return self._relations[name]

    def set_paused(self, is_paused: bool) -> None:
        self._flags["paused"] = is_paused

    def clock(self, me: int) -> float:
        """Seconds, without those for which the instance was paused."""
        lost: float = self._flags.get("lost", 0.0)
        if lost and self._runs_while_paused(self.world.types[me]):
            return self._state.time
        return self._state.time - lost

    def _is_exempt(self, type_: int) -> bool:
        found = self.level.types[type_]
        return found.runs_while_paused or not self.exempted.isdisjoint(found.lineage)

    def _removals(self) -> None:
        if self._flags.get("restarts") or not self._state.frame:
            for table in (self._flags, self.results, self.signals.warned):
                table.clear()
            for slot, value in self.forgetful.items():
                self._state.slots[slot] = value
            self.world.load()
        self.world.remove_doomed()
        self.signals.open_frame()

    def _physics(self) -> None:
        is_paused = self._flags.get("paused")
        if is_paused:
            self._flags["lost"] = self._flags.get("lost", 0.0) + self._state.delta
        else:
            self.world.advance(self._state.delta)
        self.space.forget()
        self.controls.open_frame()
        if self.scans.own and not is_paused:
            for me, type_ in self.world.types.items():
                for scan in self.scans.of(type_):
                    if self.signals.has_run_out(self._n):
                        return
                    scan(me)

    def _results(self) -> None:
        due = list(self.results.values())
        self.results.clear()
        for key, me in due:
            if me in self.world.types:
                self.signals.start(self.signals.inlets[key], me, 1.0)

    def _behaviours(self) -> None:
        types, flags, signals = self.world.types, self._flags, self.signals
        self.newcomers[:] = types
        for me in self.newcomers:
            type_ = types[me]
            is_still = flags.get("paused") and not self._runs_while_paused(type_)
            if polls := (self.mouse_triggers if is_still else self.triggers).of(type_):
                if signals.has_run_out(self._n):
                    break
                if len(polls) >= 16:
                    signals.spend(len(polls) * BULK // 16)
                for poll in polls:
                    poll(me)
        self.controls.close_frame()
        self.lists.sweep()
        self._state.epoch += 1

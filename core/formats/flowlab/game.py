"""What the behaviours of a level share, and the phases of its frame."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from itertools import compress
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from ...graph import Event, Schedule
from ...runtime.machine import Hook
from ...runtime.node_context import NodeContext
from ...runtime.state import TIME_TOLERANCE
from ...values import Value
from .attachments import Attachments
from .bodies import Bodies
from .contacts import Contacts
from .controls import Controls
from .game_saves import GameSaves
from .identity import RESTART
from .instances import Instances
from .level import Level
from .level_loading import LevelLoader
from .placements import Placements
from .saved_values import DeviceStorage
from .screen import ScreenState, Widget
from .signals import BULK, InputPort, Signals
from .spatial_index import SpatialIndex
from .values import ListStore

PHASES = (
    "flowlab/removals",
    "flowlab/physics",
    "flowlab/results",
    "flowlab/camera",
    "flowlab/behaviours",
)
SCHEDULE = Schedule(PHASES, PHASES)
EVENTS = [Event(RESTART, None, {})]
NEW_GAME = 0
"""In place of a level's number: the first level, without any kept instance."""

Order = tuple[tuple[float, ...], ...]
"""A sort key: the workspace positions of a node's bundles, and then its own."""
Poll = Callable[[int], None]
"""A function that is called with each instance, once in each frame."""
_Item = TypeVar("_Item")


class GameClock(NamedTuple):
    """How a game's time differs from its run's."""

    level_began: int = 0
    """The frame in which the current level, or a saved game, was loaded."""
    paused: float = 0.0
    """The seconds for which the game has been paused."""
    skipped: float = 0.0
    """The seconds by which loading a saved game has set the time back."""


AT_START = GameClock()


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
        """All the polls of a frame, and those among them that go on during a pause."""
        self.mailboxes: dict[str, HandlersByType[InputPort]] = defaultdict(
            lambda: HandlersByType(level)
        )
        self.cameras = HandlersByType[Poll](level)
        """The polls that scroll the camera."""
        self.first_widgets = HandlersByType[tuple[int, Widget]](level)
        """What an instance shows from its first frame, each with the index of its node."""
        self.attachments: Attachments = Attachments(state, self.instances)
        self.screen: ScreenState = ScreenState(state, self.instances)
        self.storage: DeviceStorage = DeviceStorage(machine)
        self.loader: LevelLoader = LevelLoader(state, self.instances, self.bodies, self.attachments)
        self.saves: GameSaves = GameSaves(machine, self.instances, self.bodies, self.lists)
        self.to_evaluate: list[int] = []
        """The instances to evaluate in this frame. A spawned one is appended."""
        self.results: dict[int, tuple[Hashable, int]] = state.table("flowlab/results")
        """The signals for the next frame, in order: an input port's key, and an instance."""
        self.deliveries: list[Callable[[], None]] = []
        """The functions that send other results when they are due, also during a pause."""
        self._wanted: dict[None, int | str] = state.table("flowlab/next load")
        """What `load_next` was last given, until the next frame begins."""
        self._clock: dict[None, GameClock] = state.table("flowlab/game clock")
        self._pause: dict[None, None] = state.table("flowlab/paused")
        """Empty unless the game is paused."""
        self.saves.tables += [*self.loader.tables, self.screen.camera_table, self._pause]
        self.saves.tables += [self.results, self.instances.destroyed, self.instances.counts]
        self._shared_tables: dict[str, dict[int, Value]] = {}
        self.expiries: dict[int, float] = self.shared_table("expiries")
        """The time, by its own clock, at which an emitted instance is removed."""
        self.exempted: set[int] = set()
        """The types that a Pause Game node lets run during a pause, with their descendants."""
        self._runs_while_paused = cache(self._is_exempt)
        phases = (self._removals, self._physics, self._results, self._camera, self._behaviours)
        machine.hooks.update(zip(PHASES, map(Hook, phases), strict=True))
        machine.hooks["send"] = Hook(self._receive)

    def shared_table(self, name: str) -> dict[int, Value]:
        """Return the named table, keyed by instance, that behaviours of any type share."""
        if name not in self._shared_tables:
            self._shared_tables[name] = self._state.table(f"flowlab/relations/{name}")
            self.instances.tables[None].append(self._shared_tables[name])
        return self._shared_tables[name]

    def set_paused(self, is_paused: bool) -> None:
        self._pause.clear()
        if is_paused:
            self._pause[None] = None

    def load_next(self, wanted: int | str) -> None:
        """Have the next frame begin with a level, by its number, or with a saved game's text."""
        self._wanted[None] = wanted

    def as_text(self, stamp: float) -> str:
        """Return the game as it is now, for `load_next`, marked with the time of day."""
        return self.saves.write(stamp, (self.time, self._clock.get(None, AT_START).paused))

    @property
    def time(self) -> float:
        """The run's time in seconds, which loading a saved game sets back."""
        return self._state.time - self._clock.get(None, AT_START).skipped

    def clock(self, instance: int) -> float:
        """Return an instance's time in seconds, without the time for which it was paused."""
        _, paused, skipped = self._clock.get(None, AT_START)
        if paused and self._runs_while_paused(self.instances.types[instance]):
            paused = 0.0
        return self._state.time - skipped - paused

    def _is_exempt(self, type_: int) -> bool:
        found = self.level.types[type_]
        return found.runs_while_paused or not self.exempted.isdisjoint(found.lineage)

    def _receive(self, event: int, _values: object) -> None:
        if self._n.machine.graph.events[event].id == RESTART:
            self.load_next(NEW_GAME)
        elif alert := self.screen.front_alert():
            self.screen.show(*alert, None)
            self.results[len(self.results)] = (alert[1], "click"), alert[0]

    def _removals(self) -> None:
        """Begin a frame: load a level if one is wanted, and remove the destroyed instances."""
        self.to_evaluate.clear()
        self.placements.open_frame()
        self.spatial_index.open_frame()
        if (wanted := self._wanted.pop(None, None if self._state.frame else NEW_GAME)) is not None:
            self._load(wanted)
            self._show_first_widgets(self.instances.types)
        for instance, time in self.expiries.items():
            if self.clock(instance) + TIME_TOLERANCE >= time:
                self.instances.destroyed[instance] = None
        self.attachments.destroy_orphans()
        self.instances.remove_destroyed()
        self.signals.open_frame()

    def _load(self, wanted: int | str) -> None:
        state = self._state
        self.signals.warned.clear()
        self._clock[None] = self._clock.get(None, AT_START)._replace(level_began=state.frame)
        if isinstance(wanted, str):
            time, paused = self.saves.restore(wanted)
            self._clock[None] = GameClock(state.frame, paused, state.time - time)
            return
        self.set_paused(False)
        self.screen.reset_camera()
        due = list(self.results.values())
        self.results.clear()
        if wanted == NEW_GAME:
            self.loader.restart_game()
        else:
            staying = self.loader.load(wanted)
            self.results.update(enumerate(each for each in due if each[1] in staying))

    def _show_first_widgets(self, instances: Iterable[int]) -> None:
        for instance in instances if self.first_widgets.own else ():
            for node, widget in self.first_widgets.of(self.instances.types[instance]):
                if self.screen.widget(instance, node) is None:
                    self.screen.show(instance, node, widget)

    def _physics(self) -> None:
        is_paused, state, clock = bool(self._pause), self._state, self._clock[None]
        if is_paused:
            self._clock[None] = clock._replace(paused=clock.paused + state.delta)
        else:  # A level's first frame shows it as it was built.
            self.bodies.step(0.0 if clock.level_began == state.frame else state.delta)
        self.attachments.follow_all()
        self.contacts.open_frame(not is_paused)
        self.controls.open_frame()

    def _results(self) -> None:
        """Send the signals that earlier frames have left for this one."""
        due = list(self.results.values())
        self.results.clear()
        for deliver in self.deliveries:
            deliver()
        for key, instance in due:
            if instance in self.instances.types:
                self.signals.start(self.signals.input_ports[key], instance, 1.0)

    def _camera(self) -> None:
        types = self.instances.types if self.cameras.own else {}
        for instance in [*compress(types, map(self.cameras.of, types.values()))]:
            if not self._pause or self._runs_while_paused(types[instance]):
                for poll in self.cameras.of(types[instance]):
                    poll(instance)

    def _behaviours(self) -> None:
        """Fire each instance's triggers, those of a parent before its attachments'."""
        types, attached, queue = self.instances.types, self.attachments.all, self.to_evaluate
        self._show_first_widgets(queue)
        parents = {each.parent for each in attached.values()}
        if parents:
            queue[:] = (i for i, type_ in types.items() if i in parents or self.triggers.of(type_))
        else:
            queue[:] = compress(types, map(self.triggers.of, types.values()))
        known, done = len(queue), set[int]()
        for instance in queue:
            if instance in done:
                continue
            if not self._evaluate(instance) or (
                attached and not self._evaluate_attached(instance, done)
            ):
                break
        self.signals.first_depth = 0
        self._show_first_widgets(queue[known:])
        self.attachments.follow_all()
        for each in (self.controls, self.screen, self.storage):
            each.close_frame()
        self.lists.sweep()
        self._state.epoch += 1

    def _evaluate_attached(self, parent: int, done: set[int]) -> bool:
        """Evaluate all that is attached to an instance. Return whether the frame may go on."""
        attachments = self.attachments
        pending = [(each, 1) for each in attachments.of(parent)[::-1]]
        while pending:
            instance, depth = pending.pop()
            done.add(instance)
            attachments.follow(instance)
            self.signals.first_depth = depth
            if not self._evaluate(instance):
                return False
            self.signals.first_depth = 0
            pending += [(each, depth + 1) for each in attachments.of(instance)[::-1]]
        return True

    def _evaluate(self, instance: int) -> bool:
        """Fire an instance's triggers. Return whether the frame may go on."""
        type_ = self.instances.types[instance]
        is_still = self._pause and not self._runs_while_paused(type_)
        if polls := (self.mouse_triggers if is_still else self.triggers).of(type_):
            if self.signals.has_run_out(self._n):
                return False
            if len(polls) >= 16:
                self.signals.spend(len(polls) * BULK // 16)
            for poll in polls:
                poll(instance)
        return True

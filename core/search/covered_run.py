"""One player as the target of a search."""

from collections.abc import Hashable, Iterable, Iterator
from math import frexp, isfinite

from ..asset import Asset
from ..runtime.inputs import CheckedInput
from ..runtime.phases import TICK
from ..runtime.player import Player
from ..runtime.snapshots import Snapshot
from ..scene.model import HOVERABLE, SELECTABLE
from ..scene_usage import changed_slots, named_slots
from ..values import REF, Value
from .actions import SearchAction
from .coverage import Coverage
from .searching import Feature

FRAME_COST, ACTION_COST, SLOT_COST, HOOK_COST = 30, 250, 6, 40
STEP_COST, BODY_COST, ENGINE_COST = 250, 15, 1500
"""The work of a physics step, what each body adds, and that of saving or restoring the engine."""
CONCAVE_COST = 1500
"""What a dynamic mesh adds that collides as many convex pieces."""
PICKS = {"select": SELECTABLE, "hover": HOVERABLE}


class CoveredRun:
    """A player that tells a `Search` what is new. It begins before frame 0."""

    def __init__(
        self, asset: Asset, graph: int | None, seed: int, coverage: Coverage | None = None
    ) -> None:
        self.coverage = coverage or Coverage()
        self.player = player = Player(asset, seed, graph, trace=self.coverage, verbose=False)
        machine, scene = player.machine, player.scene
        changing = changed_slots(player.graph, scene)
        flags = {slot for carriers in scene.flags.values() for slot in carriers.values()}
        first, count = machine.first_variable, len(player.graph.variables)
        own = [
            slot
            for index, node in enumerate(player.graph.nodes)
            if index in machine.first_output and not node.is_handler
            for slot, type_ in zip(
                machine.slots_of(index), node.sockets.outputs.values(), strict=False
            )
            if type_ != REF  # A delay's reference is new each time.
        ]
        self.watched = [
            *sorted(changing & (flags | named_slots(player.graph, scene))),
            *range(first, first + count),
            *own,
            *(slot for slots in machine.private_slots.values() for slot in slots),
        ]
        """The slots on which what happens next may depend."""
        self._has_phases = bool(machine.handlers.get(TICK)) or any(
            name in machine.hooks for name in player.graph.schedule.later_frames
        )
        self._frame_cost = FRAME_COST + HOOK_COST * len(machine.hooks) * (1 + len(scene.nodes) // 4)
        self._edges_told = 0
        self._told: list[Value] = [self] * len(self.watched)

    @property
    def work(self) -> int:
        return self.coverage.work

    @property
    def has_ended(self) -> bool:
        return self.player.stopped is not None

    @property
    def is_idle(self) -> bool:
        """Whether no node runs, and nothing moves, until the next input."""
        state = self.player.state
        pending = state.queue or state.delays or state.interpolations or state.playbacks
        return not (pending or self._has_phases or not state.frame)

    def snapshot(self) -> Snapshot:
        """Return the state, with a journal of its own."""
        player = self.player
        self.coverage.work += (
            ACTION_COST + len(player.state.slots) // 8 + self._physics(ENGINE_COST)
        )
        played = player.played_inputs()
        return Snapshot(player.state.copy(), played, len(played))

    def restore(self, snapshot: Snapshot) -> None:
        self.coverage.work += ACTION_COST + len(snapshot.state.slots) // 8 + snapshot.cursor
        self.coverage.work += self._physics(ENGINE_COST)
        self.player.restore(snapshot)
        self.player.replace_future(())

    def allows(self, action: SearchAction) -> bool:
        """Whether a user could do this now: what is unselectable cannot be clicked."""
        given, scene, state = action.given, self.player.scene, self.player.state
        if given is None or given.target is None:
            return True
        if given.kind == "key":
            return bool(given.value.is_down != (given.target in state.keys))
        return given.kind not in PICKS or scene.allows(PICKS[given.kind], given.target, state.slots)

    def perform(self, action: SearchAction) -> None:
        """Give an action's input and play its frames."""
        if action.given:
            self.give(action.given)
        for _ in range(action.frames):
            if self.has_ended:
                break
            self.play_frame()

    def give(self, given: CheckedInput) -> None:
        self.coverage.work += FRAME_COST
        self.player.give(given)

    def play_frame(self) -> None:
        player = self.player
        self.coverage.work += (
            self._frame_cost + len(player.state.delays) // 8 + self._physics(STEP_COST)
        )
        player.tick() if player.state.frame else player.start()

    def features(self) -> Iterator[Feature]:
        """Yield the flows that are newly covered, and the watched values that have changed."""
        edges, slots, told = self.coverage.edges, self.player.state.slots, self._told
        self.coverage.work += ACTION_COST + len(told)
        for edge in edges[self._edges_told :]:
            yield edge, None
        self._edges_told = len(edges)
        for place, slot in enumerate(self.watched):
            if slots[slot] is not told[place]:
                told[place] = slots[slot]
                self.coverage.work += SLOT_COST * 3
                yield slot, coarse(slots[slot])

    def state_key(self) -> Hashable:
        """Return the state, without the time, and with each float only roughly."""
        state = self.player.state
        self.coverage.work += SLOT_COST * len(self.watched) + len(state.delays)
        return (
            tuple([coarse(state.slots[slot]) for slot in self.watched]),
            frozenset([(each.node, int(each.due - state.time)) for each in state.delays.values()]),
            frozenset([each.node for each in state.interpolations.values()]),
            frozenset([each.node for each in state.playbacks.values()]),
            frozenset([each[0] for each in state.queue]),
            frozenset(state.keys),
            tuple(state.hovers.values()),
            coarse(state.slots[self.player.scene.camera]),
        )

    def _physics(self, fixed_cost: int) -> int:
        """Return the work of something that goes through all rigid bodies, if there are any."""
        tables = self.player.state.tables
        if not (bodies := len(tables.get("physics bodies", ()))):
            return 0
        *_, concave = tables["physics totals"].get("shapes", (0,))
        return fixed_cost + BODY_COST * bodies + CONCAVE_COST * int(concave)

    def faults(self) -> Iterable[Hashable]:
        """Return what the last action has shown to be wrong. A subclass says what counts."""
        return ()


def coarse(value: Value) -> Hashable:
    """Return a value in a form that can be compared. Of a fraction, only its size is kept."""
    if type(value) is float:
        if not isfinite(value):
            return repr(value)
        return value if value.is_integer() else (value > 0, frexp(value)[1])
    if type(value) is tuple:
        return tuple([coarse(each) for each in value])
    return value if isinstance(value, int | str) else None

"""Plays a scenario, and notices what goes wrong on the way."""

from collections.abc import Callable, Iterator

from ..diagnostics import Diagnostic
from ..runtime.base_player import BasePlayer
from ..runtime.observers import Activation
from ..runtime.outbox import Effect, SentEvent
from ..runtime.player import Player
from ..runtime.verbose_log import Action
from ..scene_usage import patterns_for
from ..values import has_nan
from .expectations import Expectations
from .nan_watch import NanWatch
from .reading import Scenario

SECONDS = 5.0
"""The length of a run that nothing else decides."""
MOST_DROPPED = 10
"""How many frames in a row may drop their work before a run stops. A game would go on for ever."""


def play_scenario(
    player: BasePlayer,
    scenario: Scenario,
    on_effect: Callable[[Effect | Action], None] = lambda _: None,
) -> Iterator[Diagnostic]:
    """Play a scenario to its end, and yield what goes wrong. The player must have its journal."""
    expectations = Expectations(scenario)
    monitor = FaultMonitor(player)
    last = scenario.last_frame()
    for frame in range(1 + (round(SECONDS / scenario.step) if last is None else last)):
        player.replay(frame)
        effects = player.outbox.drain()
        for effect in (*(player.verbose_log.drain() if player.verbose_log else ()), *effects):
            on_effect(effect)
        yield from monitor.new_faults()
        if player.stopped:
            return
        yield from expectations.check(player, (e for e in effects if isinstance(e, SentEvent)))
    yield from expectations.unreached()


class FaultMonitor:
    """Finds unhandled `err` flows, NaN in the scene and passed limits, each once."""

    def __init__(self, player: BasePlayer) -> None:
        self._player, self._seen = player, (-1, 0)
        self._watch, self._slots_with_nan = NanWatch(player), set[int]()
        self._writers: dict[str, list[int]] = {}
        for index, node in enumerate(player.graph.nodes):
            for pattern in node.usage.writes:
                self._writers.setdefault(pattern, []).append(index)
        self._reported: set[tuple[str, str]] = set()
        self._dropped = 0

    def new_faults(self) -> Iterator[Diagnostic]:
        """Yield the faults that have not been reported yet. Call it after each frame."""
        player = self._player
        frame, node = player.machine.dropped_at
        self._dropped = self._dropped + 1 if frame == player.frame else 0
        if self._dropped == MOST_DROPPED:
            what = f"the work of {MOST_DROPPED} frames in a row did not end"
            player.state.stopped = player.machine.exceeded("work-limit", node, what).diagnostic
        seen = player.state.epoch, len(player.machine.warnings)
        if seen == self._seen and not player.stopped:
            return
        self._seen = seen
        for found in (*player.unhandled, *self._nans(), *filter(None, [player.stopped])):
            if (found.code, found.location) not in self._reported:
                self._reported.add((found.code, found.location))
                yield found

    def _nans(self) -> Iterator[Diagnostic]:
        graph, known = self._player.graph, self._slots_with_nan
        for slot in [each for each in self._watch.slots_with_nan() if each not in known]:
            known.add(slot)
            pointer = self._player.scene.pointers[slot]
            writers = [
                i for pattern in patterns_for(pointer) for i in self._writers.pop(pattern, ())
            ]
            if not writers:  # Those that write here have been reported already.
                continue
            writer = self._nan_writer(slot, writers)
            message = (
                f"In frame {self._player.frame}, {graph.describe(writer)} wrote NaN to {pointer}."
            )
            yield Diagnostic("nan-written", "warning", message, graph.locate(writer))

    def _nan_writer(self, slot: int, writers: list[int]) -> int:
        """Return which of the nodes that may write a slot made it NaN, by replaying the run."""
        player, writer = self._player, writers[0]
        if len(writers) == 1:
            return writer

        def watch(activation: Activation) -> None:
            nonlocal writer
            interpolation = copy.state.interpolations.get(slot)
            if activation.node in writers and not has_nan(
                interpolation.target if interpolation else copy.state.slots[slot]
            ):
                writer = activation.node

        copy = Player(
            player.asset,
            player.state.seed,
            player.graph_index,
            trace=watch,
            journal=player.journal,
            verbose=False,
        )
        copy.replay(player.frame)
        return writer

"""Searches the runs of a graph for faults, and finds the shortest scenario for each."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

from ..asset import ALL, ALL_GRAPHS, Asset
from ..diagnostics import Diagnostic
from ..runtime.player import Player
from ..runtime.snapshots import Snapshot
from ..scenario import FaultMonitor, write_scenario
from ..scenario.nan_watch import NanWatch
from ..scenario.playing import MOST_DROPPED
from ..search import Actions, Budget, CoveredRun, Search, SearchAction, actions_for
from .babylon_differences import MANY_EVENTS
from .logic.states import StuckState
from .results import Exercised
from .run_rules import FaultKey, RunRules

BUDGET = Budget(work=12_000_000, patience=3_000_000)
NAN = "nan-written"


class Exercise(NamedTuple):
    """What exercising a graph has found, its figures, and a scenario that gives every input."""

    diagnostics: list[Diagnostic]
    figures: Exercised
    scenario: str


class CheckedRun(CoveredRun):
    """A run that looks for faults after each frame."""

    def __init__(
        self,
        asset: Asset,
        graph: int,
        seed: int,
        rules: RunRules | None,
        stuck: Sequence[StuckState],
    ) -> None:
        super().__init__(asset, graph, seed, rules)
        self._rules, self._stuck = rules, stuck
        self._nans = NanWatch(self.player)
        self._epoch = -1
        self.found: dict[Hashable, Diagnostic | None] = {}
        """The faults of the last action. Those that any replay reports have no diagnostic here."""
        self.frames, self.slowest = 0, (0.0, 0)

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self.player.machine.dropped_at = (-1, 0)
        if self._rules:
            self._rules.forget_frame()

    def perform(self, action: SearchAction) -> None:
        self.found = {}
        super().perform(action)
        player, machine = self.player, self.player.machine
        faults = [*machine.warnings.values(), *filter(None, [player.stopped])]
        self.found |= {(each.code, each.location): None for each in faults}
        machine.warnings.clear()
        for variable, value, diagnostic in self._stuck:
            if player.state.slots[machine.first_variable + variable] == value:
                self.found[diagnostic.code, diagnostic.location] = diagnostic
        if self._rules:
            self.found.update(self._rules.found.items())
            self._rules.found.clear()

    def play_frame(self) -> None:
        if self._rules:
            self._rules.begin_frame()
        player, began = self.player, perf_counter()
        super().play_frame()
        self.slowest = max(self.slowest, (perf_counter() - began, player.frame))
        self.frames += 1
        if player.machine.dropped_at[0] == player.frame:
            self._count_dropped_frame()
        if self._rules:
            self._rules.end_frame()
        if player.state.epoch != self._epoch:
            self._epoch = player.state.epoch
            self.coverage.work += len(self._nans.slots)
            self.found.update(((NAN, slot), None) for slot in self._nans.slots_with_nan())

    def faults(self) -> Iterable[Hashable]:
        return self.found

    def _count_dropped_frame(self) -> None:
        """End the run where `FaultMonitor` would: after many frames in a row that drop work."""
        player, table = self.player, self.player.state.table("dropped frames")
        frame, count = table.get(None, (-1, 0))
        table[None] = player.frame, count + 1 if frame == player.frame - 1 else 1
        if table[None][1] >= MOST_DROPPED:
            node = player.machine.dropped_at[1]
            player.state.stopped = player.machine.exceeded("work-limit", node, "").diagnostic


def exercise(
    asset: Asset,
    graph: int,
    seed: int,
    effort: float = 1.0,
    rules: RunRules | None = None,
    stuck: Sequence[StuckState] = (),
) -> Exercise:
    """Search a graph's runs. Besides faults of any format, look for `rules` and `stuck` states."""
    run = CheckedRun(asset, graph, seed, rules, stuck)
    search = Search(run, actions_for(run.player), seed, BUDGET.times(effort))
    search.take_tour()
    tour = _scenario(run.player)
    search.run()
    nodes = run.player.graph.nodes
    own = {index for index, node in enumerate(nodes) if node.origin == index}
    covered = own & run.player.graph.with_inputs(run.coverage.activated)
    figures = Exercised(
        graph=ALL if graph == ALL_GRAPHS else graph,
        seconds=round(max(run.frames - 1, 0) * run.player.state.delta, 3),
        nodes=len(own),
        covered=len(covered),
        states=search.states,
        never_ran=[run.player.graph.locate(each) for each in sorted(own - covered)],
        slowest_tick_ms=round(1000 * run.slowest[0], 3),
        slowest_frame=run.slowest[1],
    )
    found: dict[FaultKey, Diagnostic] = {}
    for fault in list(search.faults):
        actions = search.shortest(fault)
        search.leads_to(fault, actions)
        if diagnostic := run.found.get(fault):
            news = [replace(diagnostic, scenario=_scenario(run.player))]
        else:
            news = _replay(Player(asset, seed, graph, verbose=False), actions)
        for each in news:
            found.setdefault((each.code, each.location), each)
    diagnostics = list(found.values())
    if any(each.code == "event-limit" for each in diagnostics):  # It sends too many for anyone.
        diagnostics = [each for each in diagnostics if MANY_EVENTS not in each.message]
    return Exercise(diagnostics, figures, tour)


def _scenario(player: Player) -> str:
    return write_scenario(player, player.played_inputs())


def _replay(player: Player, actions: Actions) -> list[Diagnostic]:
    """Play actions as `run` would, and return the faults that it reports."""
    monitor, found = FaultMonitor(player), list[Diagnostic]()
    for given, frames in actions:
        if given:
            player.give(given)
        for _ in range(frames):
            player.tick() if player.state.frame else player.start()
            found += [replace(each, scenario=_scenario(player)) for each in monitor.new_faults()]
    return found

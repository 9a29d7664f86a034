"""Searches for the shortest scenario on which two versions behave differently."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from ..runtime.base_player import DEFAULT_STEP
from ..runtime.inputs import CheckedInput
from ..runtime.player import Player
from ..runtime.snapshots import Snapshot
from ..scenario import write_scenario
from ..search import Actions, Budget, Search, SearchAction, shorten
from ..search.shortening import Trial
from .behaviour import Discrepancy
from .lockstep import DIFFERENCE, Lockstep
from .versions import GraphVersion

BUDGET = Budget(work=24_000_000, patience=8_000_000)
"""For the main search. Those that come before and after it get a part of this."""
OTHER_SEEDS = 24


class Counterexample(NamedTuple):
    """A run at whose end the versions differ."""

    inputs: list[tuple[float, int, CheckedInput]]
    """Each input with its time, and the version in whose terms it is: 0 or 1."""
    seconds: float
    discrepancies: list[Discrepancy]
    scenario: str
    """The run as the text of a scenario file."""
    is_repeatable: bool
    """Whether the scenario shows the same difference with the random numbers of `run`."""


def find_counterexample(
    versions: tuple[GraphVersion, GraphVersion], target: Lockstep, seed: int, effort: float
) -> Counterexample | None:
    """Return a short run on which the versions differ, or None if the search finds none."""
    budget = BUDGET.times(effort)
    for actions, own_seed, share in _passes(target, seed):
        target.restart(own_seed)
        search = Search(target, actions, own_seed, budget.times(share), most_faults=1)
        search.run()
        if DIFFERENCE in search.faults:
            return _replayed(versions, target, _shortest(search, target, budget), own_seed)
    return None


def _passes(target: Lockstep, seed: int) -> Iterator[tuple[list[SearchAction], int, float]]:
    """Yield the actions, the seed and the share of the budget of each search."""
    aimed = target.aimed_actions()
    if 0 < len(aimed) < len(target.actions):
        yield aimed, seed, 1 / 4
    yield target.actions, seed, 1
    for step in range(OTHER_SEEDS if target.is_random else 0):
        yield aimed or target.actions, seed + 1 + step, 1 / (2 * OTHER_SEEDS)


def _shortest(
    search: Search[tuple[Snapshot, Snapshot]], target: Lockstep, budget: Budget
) -> Actions:
    """Shorten what the search has found, and then try all series of fewer inputs."""

    def trial(actions: Actions) -> Actions | None:
        return search.leads_to(DIFFERENCE, actions)

    def shortened(actions: Actions) -> Actions:
        end = target.work + budget.work // 2
        if target.is_random:
            actions = _with_waits_for_inputs(actions, trial, lambda: target.work > end)
            end = target.work + budget.work // 2
        return shorten(actions, trial, lambda: target.work > end)

    best = shortened(search.faults[DIFFERENCE])
    limit = target.work + budget.work // 8
    wait = SearchAction(None, sum(each.frames for each in best))
    for count in range(sum(bool(each.given) for each in best)):
        for series in product(target.actions, repeat=count):
            if target.work > limit:
                return best
            if found := trial((best[0], *series, wait)):
                return shortened(found)
    return best


def _with_waits_for_inputs(actions: Actions, trial: Trial, is_spent: Callable[[], bool]) -> Actions:
    """Leave out runs of inputs but keep their frames, on which the random numbers depend."""
    size = len(actions)
    while size := size // 2:
        for start in range(1, len(actions), size):
            part = actions[start : start + size]
            if any(each.given for each in part) and not is_spent():
                waits = (each._replace(given=None) for each in part)
                actions = trial((*actions[:start], *waits, *actions[start + size :])) or actions
    return actions


def _replayed(
    versions: tuple[GraphVersion, GraphVersion], target: Lockstep, actions: Actions, seed: int
) -> Counterexample:
    """Play actions as `run` would, with a seed for which that shows the same difference."""
    target.restart(seed)
    inputs, pairs = [], [target.pair_of(each) for each in actions]
    side = int(any(pair.new and not pair.old for pair in pairs))
    for action, pair in zip(actions, pairs, strict=True):
        if target.discrepancies:
            break
        own = side if pair[side] else 1 - side
        if given := pair[own]:
            inputs.append((target.runs[own].player.time, own, given))
        target.perform(action)
    found, last = target.discrepancies, target.runs[0].player.frame
    journals = [run.player.played_inputs() for run in target.runs]
    is_repeatable, player = not target.is_random, target.runs[side].player
    for other_seed in range(seed, seed + OTHER_SEEDS) if target.is_random else ():
        old, new = (
            Player(version.asset, other_seed, version.graph_index, journal=journal, verbose=False)
            for version, journal in zip(versions, journals, strict=True)
        )
        for each in (old, new):
            each.replay(last - 1)
            each.outbox.drain()
            each.replay(last)
        subjects = {each.subject for each in found}
        shown = [d for d in target.judge.discrepancies(old, new) if d.subject in subjects]
        if shown:
            is_repeatable, found, player = True, shown, (old, new)[side]
            break
    seconds = last * DEFAULT_STEP
    return Counterexample(
        inputs, seconds, found, write_scenario(player, seconds=seconds), is_repeatable
    )

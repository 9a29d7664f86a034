"""The search itself: which state to go on from, and with which action."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from random import Random
from typing import Generic, NamedTuple, Protocol, TypeVar

from .actions import Actions, SearchAction
from .shortening import shorten

_Saved = TypeVar("_Saved")
Feature = tuple[Hashable, Hashable]
"""A subject, such as a variable or a flow, and the value that it has been seen with."""

START = SearchAction(None, 1)
"""Frame 0, with which every run begins."""
PAUSE = SearchAction(None, 15)
"""The unit of waiting. Longer waits repeat it, so that they can end with the budget."""
WAITS = (1, 4, 20)
"""The waits that are tried in each state, in pauses."""
LONGEST_WAIT = 480
MOST_VALUES = 256
"""How many values of one subject count as new."""
MOST_STATES = 5000
WALK_LENGTHS = (4, 12, 40)


class SearchTarget(Protocol[_Saved]):
    """What a search drives: one player, or several in lockstep."""

    @property
    def work(self) -> int:
        """All the work so far. Going back to a snapshot does not lower it."""

    @property
    def has_ended(self) -> bool:
        """Whether there is no use in going on from here."""

    @property
    def is_idle(self) -> bool:
        """Whether waiting would change nothing but the time."""

    def snapshot(self) -> _Saved: ...

    def restore(self, snapshot: _Saved) -> None: ...

    def allows(self, action: SearchAction) -> bool: ...

    def perform(self, action: SearchAction) -> None: ...

    def features(self) -> Iterable[Feature]:
        """Describe the state. What an earlier call has given may be left out."""

    def state_key(self) -> Hashable:
        """Return a value that is equal for states which are not worth telling apart."""

    def faults(self) -> Iterable[Hashable]:
        """Return a key for each thing that the last action has shown to be wrong."""


class Budget(NamedTuple):
    """The limits of a search, in units of work. Ten million are roughly a second."""

    work: int = 8_000_000
    patience: int = 2_000_000
    """How much work may go by without a new feature."""

    def times(self, effort: float) -> "Budget":
        return Budget(int(self.work * effort), int(self.patience * effort))


@dataclass(slots=True)
class _Reached(Generic[_Saved]):
    snapshot: _Saved
    actions: Actions


class Search(Generic[_Saved]):
    """Looks for faults in a target that has not begun to play.

    It first tries every action in one run. Then it takes turns between trying every action from
    the most novel state that is left, and random walks from any state that it has kept.
    """

    def __init__(
        self,
        target: SearchTarget[_Saved],
        actions: Sequence[SearchAction],
        seed: int,
        budget: Budget,
        *,
        most_faults: int = 100,
    ) -> None:
        self._target, self._actions, self._random = target, actions, Random(seed)
        self._budget, self._most_faults = budget, most_faults
        self._origin = target.snapshot()
        self._began = self._last_news = target.work
        self._values: dict[Hashable, set[Hashable]] = {}
        self._keys: set[Hashable] = set()
        self._kept: list[_Reached[_Saved]] = []
        self._novel: list[_Reached[_Saved]] = []
        self._queue: list[tuple[int, int, int]] = []
        """The states to go on from: the rank of their novelty, their depth, and their index."""
        self._path: list[SearchAction] = []
        self.faults: dict[Hashable, Actions] = {}
        """For each fault, the fewest actions that have led to it."""

    @property
    def states(self) -> int:
        """How many different states have been seen."""
        return len(self._keys)

    def run(self) -> None:
        """Search until the budget is spent, or nothing new turns up."""
        if not self._path:
            self.take_tour()
        if self._actions and self._kept:
            self._go_to(self._kept[0])
            self._wait(LONGEST_WAIT, self._budget.work // 8)
        balance = 0
        while self._actions and self._kept and not self._is_over():
            before = self._target.work
            if self._queue and balance <= 0:
                self._expand(self._kept[heappop(self._queue)[2]])
                balance += self._target.work - before
            else:
                self._walk(self._random.choice(self._novel or self._kept))
                balance -= 2 * (self._target.work - before)
                if not self._queue:  # Only the timing is left to vary, so give up sooner.
                    self._last_news -= 4 * (self._target.work - before)

    def shortest(self, fault: Hashable) -> Actions:
        """Return actions that lead to a fault, of which none can be left out or wait less."""
        limit = self._target.work + self._budget.work // max(4, len(self.faults))
        return shorten(
            self.faults[fault],
            lambda actions: self.leads_to(fault, actions),
            lambda: self._target.work > limit,
        )

    def leads_to(self, fault: Hashable, actions: Actions) -> Actions | None:
        """Play actions from the beginning. Return those up to a fault, or None without it."""
        target = self._target
        target.restore(self._origin)
        for count, action in enumerate(actions, 1):
            if target.has_ended or not target.allows(action):
                break
            target.perform(action)
            if fault in target.faults():
                return actions[:count]
        return None

    def _is_over(self) -> bool:
        work = self._target.work
        return (
            work - self._began > self._budget.work
            or work - self._last_news > self._budget.patience
            or len(self.faults) >= self._most_faults
        )

    def take_tour(self) -> None:
        """Play the first run: every input twice, with pauses if the budget allows.

        `run` does this, unless it is done.
        """
        self._step(START)
        share = self._budget.work // 8
        if not self._actions:
            self._wait(LONGEST_WAIT, self._budget.work)
        self._wait(4, share // 2)
        for action in [*self._actions] * 2:
            if self._target.has_ended or self._target.work - self._began > 4 * share:
                break
            if self._target.allows(action):
                self._step(action)
                self._last_news = self._target.work
                if self._target.work - self._began < 2 * share:
                    self._wait(1, share)
        self._wait(12, share // 2)
        self._last_news = self._target.work

    def _expand(self, reached: _Reached[_Saved]) -> None:
        """Try each action, and each wait, from one state."""
        self._go_to(reached)
        for action in [each for each in self._actions if self._target.allows(each)]:
            if self._is_over():
                return
            self._step(action)
            self._go_to(reached)
        for pauses in WAITS:
            self._wait(pauses, self._budget.work // 50, keeps_all=False)

    def _walk(self, reached: _Reached[_Saved]) -> None:
        """Take random actions from one state. A walk may keep to a few, to repeat them often."""
        random, target = self._random, self._target
        self._go_to(reached)
        count = min(random.choice((1, 3, len(self._actions))), len(self._actions))
        actions = random.sample(self._actions, count)
        for _ in range(random.choice(WALK_LENGTHS)):
            if target.has_ended or self._is_over():
                return
            action = random.choice(actions)
            if target.allows(action):
                self._step(action._replace(frames=random.choice((1, 2, 2, 6, 20))))
            if random.random() < 0.25:
                self._wait(random.choice(WAITS), self._budget.work // 50, keeps_all=False)

    def _wait(self, pauses: int, most_work: int, keeps_all: bool = True) -> None:
        """Wait, until nothing is left to happen. Unless it `keeps_all`, only the end is a state."""
        target, limit = self._target, self._target.work + most_work
        for left in reversed(range(pauses)):
            if target.is_idle or target.has_ended or target.work > limit or self._is_over():
                return
            self._step(PAUSE, keeps_all or not left)

    def _go_to(self, reached: _Reached[_Saved]) -> None:
        self._target.restore(reached.snapshot)
        self._path = list(reached.actions)

    def _step(self, action: SearchAction, may_keep: bool = True) -> None:
        """Perform an action, note its faults, and keep the state if it is new."""
        target, path = self._target, self._path
        target.perform(action)
        path.append(action)
        for fault in target.faults():
            if fault not in self.faults or len(path) < len(self.faults[fault]):
                self.faults[fault] = tuple(path)
        rank = self._novelty()
        if rank < MOST_VALUES:
            self._last_news = target.work
        elif not (may_keep or target.is_idle):
            return
        key = target.state_key()
        if (key in self._keys and rank == MOST_VALUES) or target.has_ended:
            return
        self._keys.add(key)
        if len(self._kept) < MOST_STATES or not rank:
            heappush(self._queue, (rank, len(path), len(self._kept)))
            self._kept.append(_Reached(target.snapshot(), tuple(path)))
            if rank < MOST_VALUES:
                self._novel.append(self._kept[-1])

    def _novelty(self) -> int:
        """Return how many values the rarest new feature's subject had before, or `MOST_VALUES`."""
        rank = MOST_VALUES
        for subject, value in self._target.features():
            seen = self._values.setdefault(subject, set())
            if value not in seen and len(seen) < MOST_VALUES:
                rank = min(rank, len(seen))
                seen.add(value)
        return rank

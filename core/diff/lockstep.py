"""Two versions as one target of a search. Its only fault is that they differ."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from ..pseudocode import Statements
from ..runtime.inputs import CheckedInput
from ..runtime.operands import Getter, Operand
from ..runtime.snapshots import Snapshot
from ..runtime.steps import Step
from ..search import CoveredRun, Feature, SearchAction
from ..search.coverage import Coverage
from .behaviour import BehaviourJudge, Discrepancy
from .matching import SceneMatch
from .paired_inputs import InputPair, input_pairs
from .random_draws import paired_draws, paired_series
from .versions import GraphVersion

DIFFERENCE = "difference"
PAIR = "pair"
"""The kind of an action's input, whose target is a position in `Lockstep.inputs`."""


class ChangeCoverage(Coverage):
    """Also notes which changed nodes run, and draws the random numbers that both versions share."""

    def __init__(self, changed: set[int], series: Mapping[int, int]) -> None:
        super().__init__()
        self.changed, self._series = changed, series
        self.runs = 0
        """How often a changed node has run."""
        self.has_drawn = False

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        covered = super().activation(node, socket, step, targets)

        def counted() -> Step | None:
            self.runs += 1
            return covered()

        return counted if node in self.changed else covered

    def random_numbers(self, node: int) -> Getter:
        self.has_drawn = True
        return paired_draws(self.machine.state, self._series, node)


class Lockstep:
    """Gives two versions the same inputs, and compares them after each frame."""

    def __init__(
        self,
        versions: tuple[GraphVersion, GraphVersion],
        statements: tuple[Statements, Statements],
        match: SceneMatch,
    ) -> None:
        old, new = statements
        changed = _changed(old, new), _changed(new, old)
        self._coverages = [*map(ChangeCoverage, changed, paired_series(old, new))]
        self.runs = [
            CoveredRun(version.asset, version.graph_index, 0, coverage)
            for version, coverage in zip(versions, self._coverages, strict=True)
        ]
        self.judge = BehaviourJudge(old, new, match)
        self._players = self.runs[0].player, self.runs[1].player
        self._aimed = [*map(_aimed_handlers, statements, changed)]
        self.inputs = input_pairs(self._players, statements, match, self._aimed)
        self.actions = [SearchAction(CheckedInput(PAIR, i, None)) for i in range(len(self.inputs))]
        self.discrepancies: list[Discrepancy] = []
        self._origin, self._own_work, self._runs_told = self.snapshot(), 0, 0

    @property
    def is_random(self) -> bool:
        return any(each.has_drawn for each in self._coverages)

    def restart(self, seed: int) -> None:
        """Go to before frame 0, with a seed for the random numbers."""
        self.restore(self._origin)
        for player in self._players:
            player.state.seed = seed

    def pair_of(self, action: SearchAction) -> InputPair:
        return self.inputs[int(action.given.target)] if action.given else InputPair(None, None)

    def aimed_actions(self) -> list[SearchAction]:
        """Return the actions whose handlers lead straight to a node that has changed."""
        handlers = [
            [player.graph.nodes[index] for index in aimed]
            for player, aimed in zip(self._players, self._aimed, strict=True)
        ]

        def is_aimed(side: int, given: CheckedInput | None) -> bool:
            if given is None:
                return False
            if given.kind == "send":
                return any(each.config.get("event") == given.target for each in handlers[side])
            if given.kind in ("select", "hover") and given.target is not None:
                above = set(self._players[side].scene.ancestry(given.target))
                return any(each.usage.attached_to in above for each in handlers[side])
            return True

        return [each for each in self.actions if any(map(is_aimed, (0, 1), self.pair_of(each)))]

    # The rest is the interface of a `SearchTarget`.

    @property
    def work(self) -> int:
        return self._own_work + self.runs[0].work + self.runs[1].work

    @property
    def has_ended(self) -> bool:
        return bool(self.discrepancies) or any(run.has_ended for run in self.runs)

    @property
    def is_idle(self) -> bool:
        return all(run.is_idle for run in self.runs)

    def snapshot(self) -> tuple[Snapshot, Snapshot]:
        return self.runs[0].snapshot(), self.runs[1].snapshot()

    def restore(self, snapshot: tuple[Snapshot, Snapshot]) -> None:
        self.discrepancies = []
        for run, own in zip(self.runs, snapshot, strict=True):
            run.restore(own)

    def allows(self, action: SearchAction) -> bool:
        sides = zip(self.runs, self.pair_of(action), strict=True)
        return not action.given or any(g and run.allows(SearchAction(g)) for run, g in sides)

    def perform(self, action: SearchAction) -> None:
        for run, given in zip(self.runs, self.pair_of(action), strict=True):
            if given:
                run.give(given)
        for _ in range(action.frames):
            if self.discrepancies:
                break
            for run in self.runs:
                run.play_frame()
            self._own_work += self.judge.cost
            self.discrepancies = self.judge.discrepancies(*self._players)

    def features(self) -> Iterator[Feature]:
        """Yield the features of both. Each state in which a changed node has run counts too."""
        for side, run in enumerate(self.runs):
            yield from (((side, subject), value) for subject, value in run.features())
        runs = sum(each.runs for each in self._coverages)
        if runs > self._runs_told:
            self._runs_told = runs
            yield DIFFERENCE, self.state_key()

    def state_key(self) -> Hashable:
        return self.runs[0].state_key(), self.runs[1].state_key()

    def faults(self) -> list[Hashable]:
        return [DIFFERENCE] if self.discrepancies else []


def _aimed_handlers(statements: Statements, changed: set[int]) -> dict[int, bool]:
    """Return the handlers that lead to a changed statement, and whether each is one itself."""
    return {
        index: index in changed
        for index, node in enumerate(statements.graph.nodes)
        if node.is_trigger
        and index in statements
        and not changed.isdisjoint(statements.reached(index))
    }


def _changed(own: Statements, other: Statements) -> set[int]:
    """Return the statements that the other version lacks, or has with other successors."""

    def signatures(statements: Statements) -> dict[int, tuple[str, ...]]:
        return {
            index: (each.line.digest, *(statements[t.node].line.digest for t in each.targets))
            for index, each in statements.items()
        }

    mine = signatures(own)
    surplus = Counter(mine.values()) - Counter(signatures(other).values())
    return {index for index, signature in mine.items() if signature in surplus}

"""How many planted mistakes `diff` tells from the original, and how many `check` finds alone."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from blenders import CORPUS
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.diff import Verdict, compare, open_version

from .mutations import KINDS, Mutant, write_mutant
from .random_play import RandomPlay
from .ticks import WRONG

SEED = 2
MUTANTS_A_MODEL = 32
LEAST_SHARE = 0.95
FRAMES = {
    "Calculator": 6000,
    "Events": 3000,
    "Flocking": 200,
    "Ghost": 1500,
    "Sundial": 1500,
    "TrafficLight": 3000,
    "WhackAMole": 1500,
}
"""The length of each session of random play. Flocking takes no input, and is slow to play."""


class MutantOutcome(NamedTuple):
    """What became of one mutant."""

    mutant: Mutant
    is_changed: bool
    """Whether random play shows that it behaves differently."""
    verdict: Verdict
    is_found_by_check: bool


def outcomes(name: str, count: int, seed: int, folder: Path) -> Iterator[MutantOutcome]:
    """Make mutants of a showcase model, of each kind in turn, and judge each."""
    model = CORPUS / "khronos" / "models" / f"{name}.glb"
    (trace,) = (CORPUS / "traces").glob(f"{name}.*json")
    oracle, random = RandomPlay(model, trace, FRAMES[name], seed), Random(f"{seed} {name}")
    original, known = open_version(model), _findings(model)
    made = (write_mutant(model, folder / "mutant.glb", kind, random) for kind in cycle(KINDS))
    for mutant in islice(filter(None, made), count):
        is_changed = oracle.tells_apart(mutant.path)
        verdict = compare(original, open_version(mutant.path)).verdict
        is_found = is_changed and not _findings(mutant.path) <= known
        yield MutantOutcome(mutant, is_changed, verdict, is_found)


def table(folder: Path) -> Iterator[list[str]]:
    yield [
        "Model",
        "Mutants",
        "Change behaviour",
        "`diff` tells apart",
        "`check` finds",
        "Only `diff`",
    ]
    everything: list[MutantOutcome] = []
    for name in FRAMES:
        own = list(outcomes(name, MUTANTS_A_MODEL, SEED, folder))
        for each in own:
            if each.is_changed != (each.verdict is Verdict.DIFFERENT):
                print(f"{name}, {each.mutant.description}: {each.verdict.value}", file=sys.stderr)
        everything += own
        yield _row(name, own)
    yield _row("All", everything, LEAST_SHARE)


def _row(title: str, judged: Sequence[MutantOutcome], least_share: float = 0) -> list[str]:
    changed = [each for each in judged if each.is_changed]
    verdicts = Counter(each.verdict for each in changed)
    told, found = verdicts[Verdict.DIFFERENT], sum(each.is_found_by_check for each in changed)
    more = sum(each.verdict is Verdict.DIFFERENT for each in judged) - told
    shares = [f"{each} ({each / max(len(changed), 1):.0%})" for each in (told, found)]
    row = [title, str(len(judged)), str(len(changed)), *shares, str(more)]
    if verdicts[Verdict.PROVED_SAME]:
        row.append(f"{WRONG}: a proof that does not hold")
    elif told < least_share * len(changed):
        row.append(f"{WRONG}: under {least_share:.0%}")
    return row


def _findings(path: Path) -> set[tuple[str, str]]:
    """Return the code and place of each warning and error of `check`."""
    found = check_file(str(path), Options())["diagnostics"]
    return {(each["code"], each["location"]) for each in found if each["severity"] != "info"}

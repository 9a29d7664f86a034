"""Give the readers random and damaged input. Needs flowgraph_core installed.

A case is made from the operations' own definitions, an example or a file of the corpus, and is
then damaged. Anything but a FlowgraphError or a diagnostic is a find, and so is a slow case.
The target and the number of a case make it again. Exits with 1 if there are finds.
"""

import argparse
import faulthandler
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from itertools import count
from pathlib import Path
from random import Random
from time import monotonic, process_time
from unittest.mock import patch

from flowgraph_core import limits
from flowgraph_core.check import exercise
from flowgraph_core.diff import counterexample
from flowgraph_core.formats.flowlab import limits as flowlab_limits
from fuzzing import commands, games, readers, trees
from fuzzing.damage import FAULTS

SLOW_SECONDS, HUNG_SECONDS = 2.0, 120.0
TARGETS: dict[str, Callable[[Random, Path], None]] = {
    name.removeprefix("fuzz_"): each
    for module in (readers, commands, games, trees)
    for name, each in vars(module).items()
    if name.startswith("fuzz_")
}
"""By name, a function that makes one case in a folder and has the product use it."""


def run_case(target: str, number: int, folder: Path) -> None:
    """Run one case with small budgets, since many of the graphs never end."""
    with (
        patch.multiple(limits, ACTIVATIONS_PER_FRAME=3000, QUEUED_EVENTS=1000),
        patch.multiple(flowlab_limits, EVALUATIONS_PER_FRAME=1000),
        patch.object(exercise, "BUDGET", exercise.BUDGET.times(0.002)),
        patch.object(counterexample, "BUDGET", counterexample.BUDGET.times(0.002)),
        warnings.catch_warnings(action="error"),
    ):
        TARGETS[target](Random(f"{target} {number}"), folder)


def fuzz(target: str, first: int, seconds: float, folder: Path) -> int:
    """Print each kind of find once, and return how many kinds there were."""
    deadline, start, finds = monotonic() + seconds, process_time(), set()
    for number in count(first):
        faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
        (folder / "number").write_text(str(number))
        began = process_time()
        try:
            run_case(target, number, folder)
        except FAULTS as fault:
            last = traceback.extract_tb(fault.__traceback__)[-1]
            if (kind := f"{last.filename}:{last.lineno}") not in finds:
                finds.add(kind)
                print(f"{target} {number}:", *traceback.format_exception(fault, limit=-3))
        if (took := process_time() - began) > SLOW_SECONDS:
            finds.add("slow")
            print(f"{target} {number}: took {took:.1f} s")
        if monotonic() > deadline:
            break
    work = f"{number - first + 1:,} cases in {process_time() - start:.0f} s of processor time"
    print(f"{target}: {work}, {len(finds)} kinds of find", flush=True)
    return len(finds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", action="append", choices=TARGETS, help="one target; may be repeated")
    add("--seconds", type=float, default=600, help="for each target; 0 runs one case")
    add("--first", type=int, default=0, help="the number of the first case")
    add("--keep", type=Path, help="a folder in which to leave the last case and its number")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = options.keep or Path(name)
        folder.mkdir(parents=True, exist_ok=True)
        finds = [fuzz(t, options.first, options.seconds, folder) for t in options.only or TARGETS]
    return int(any(finds))


if __name__ == "__main__":
    sys.exit(main())

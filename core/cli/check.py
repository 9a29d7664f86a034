"""Validate, lint and exercise files and folders, and report what is broken, where and why."""

import fnmatch
import json
import os
import re
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from ..check import workers
from ..check.checker import Options, check_file
from ..check.codes import CODES
from ..check.files import find_files, is_asset
from ..check.reports import REPORTS
from ..check.reports.summaries import verdict
from ..check.results import Result, ensure_failures_are_errors
from .options import add_scene_option, seconds
from .output import output_to


class Host(NamedTuple):
    """The program that the command runs in."""

    command: tuple[str, ...] = (sys.executable, "-P", "-m", "flowgraph_core")
    """The arguments that start the command in another process of the same program."""
    check: Callable[[str, Options], Result] = check_file


def add_options(parser: ArgumentParser) -> None:
    add, cores = parser.add_argument, os.cpu_count() or 1
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help=".glb, .gltf, .blend or graph .json files, folders, or patterns such as *.glb",
    )
    add_scene_option(parser)
    add("--format", choices=REPORTS, default="text", help="default: text")
    add("-o", "--output", metavar="F", help="write the report here, not to standard output")
    add(
        "--ignore",
        type=_codes,
        action="extend",
        default=[],
        metavar="CODES",
        help="leave these out",
    )
    add(
        "--promote",
        type=_codes,
        action="extend",
        default=[],
        metavar="CODES",
        help="make these errors",
    )
    add("--no-exercise", action="store_true", help="only validate and lint; run no graph")
    add("--seed", type=int, default=0, metavar="N", help="for exercising; default: 0")
    add("--scenarios", metavar="DIR", help="write the scenario of each runtime finding here")
    add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="check the I-th of N parts")
    add("--jobs", type=int, default=cores, metavar="N", help="processes; default: one a core")
    add("--timeout", type=seconds, default=60.0, metavar="S", help="for each file; default: 60")
    add("--worker", help=SUPPRESS)


def execute(options: Namespace) -> int:
    host: Host = options.host
    if options.worker:
        settings = Options(options.seed, not options.no_exercise, options.scene)
        workers.serve(options.worker, lambda path: host.check(path, settings))
        return 0
    files = find_files(options.paths)
    if not files or options.jobs < 1:
        options.parser.error("--jobs is at least 1" if files else "no asset or graph was found")
    if options.output and is_asset(Path(options.output)):
        options.parser.error("the report would overwrite an asset")
    files = files[options.shard[0] - 1 :: options.shard[1]]
    worker = [*host.command, "check", ".", f"--seed={options.seed}"]
    if options.scene:
        worker.append(f"--scene={options.scene}")
    if options.no_exercise:
        worker.append("--no-exercise")
    worker.append("--worker")
    has_errors = False

    def results() -> Iterator[Result]:
        nonlocal has_errors
        progress = _Progress(len(files))
        for number, result in enumerate(
            workers.check_all(files, worker, options.jobs, options.timeout), 1
        ):
            kept = [each for each in result["diagnostics"] if each["code"] not in options.ignore]
            for each in kept:
                each["severity"] = "error" if each["code"] in options.promote else each["severity"]
            result["diagnostics"] = kept
            ensure_failures_are_errors(result)
            has_errors |= verdict(result) == "error"
            if options.scenarios:
                _write_scenarios(Path(options.scenarios), number, result)
            progress.clear()
            yield result
            progress.show(number)

    with output_to(options.output) as output:
        for text in REPORTS[options.format](results()):
            print(text, end="", file=output, flush=True)
    return int(has_errors)


class _Progress:
    """Shows progress: in a terminal as a line that updates, in a log every few seconds."""

    def __init__(self, total: int) -> None:
        self._total, self._next, self._is_live = total, monotonic() + 2, sys.stderr.isatty()
        self._shown = ""

    def show(self, done: int) -> None:
        line = f"Checked {done:,} of {self._total:,}"
        if self._is_live and done < self._total:
            self._shown = line
            print(line, end="\r", file=sys.stderr, flush=True)
        elif monotonic() > self._next or done == self._total > 1:
            self._next = monotonic() + 2
            print(line, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print(" " * len(self._shown), end="\r", file=sys.stderr, flush=True)


def _write_scenarios(folder: Path, number: int, result: Result) -> None:
    stem = re.sub(r"[^\w-]", "_", Path(result["path"]).stem)[:50]
    for position, found in enumerate(result["diagnostics"], 1):
        if "scenario" in found:
            with output_to(folder / f"{number}-{stem}-{position}-{found['code']}.json") as file:
                json.dump(found["scenario"], file, indent=1)


def _codes(text: str) -> list[str]:
    """Parse a list of diagnostic codes, or patterns such as `repair-*`, with commas between."""
    matches = {pattern: fnmatch.filter(CODES, pattern.strip()) for pattern in text.split(",")}
    for pattern in (pattern for pattern, codes in matches.items() if not codes):
        raise ArgumentTypeError(f"{pattern!r} is not a diagnostic code")
    return [code for codes in matches.values() for code in codes]


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        raise ArgumentTypeError("a shard is I/N, with I from 1 to N")
    return int(found[1]), int(found[2])

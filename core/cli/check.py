"""The `check` command."""

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from ..check import workers
from ..check.baseline import Baseline
from ..check.checker import Options, check_file
from ..check.files import find_files, holds_scenario, is_asset
from ..check.judging import Judge
from ..check.reports import REPORTS
from ..check.reports.summaries import verdict
from ..check.results import Result
from ..check.settings import FileSettings, ProjectSettings, SettingsError
from ..diagnostics import error, plural, printable
from . import check_options
from .check_options import TIMEOUT, settings_for
from .output import output_to


class Host(NamedTuple):
    """The program that the command runs in."""

    command: tuple[str, ...] = (sys.executable, "-P", "-m", "flowgraph_core")
    """The arguments that start the command in another process of the same program."""
    check: Callable[[str, Options], Result] = check_file


def add_options(parser: ArgumentParser) -> None:
    check_options.add_options(parser)


def execute(options: Namespace) -> int:
    host: Host = options.host or Host()
    if options.worker:
        workers.serve(options.worker, lambda path, *given: host.check(path, Options(*given)))
        return 0
    settings, baseline = _read_settings(options)
    files = _files(options, settings)
    judge, has_errors = Judge(settings.silences, baseline, options.write_baseline), False
    checked = workers.check_all(
        files,
        [*host.command, "check", ".", "--worker"],
        settings.jobs or os.cpu_count() or 1,
        TIMEOUT if settings.timeout is None else settings.timeout,
        lambda path: _options_of(settings.for_file(path)),
    )

    def results() -> Iterator[Result]:
        nonlocal has_errors
        progress = _Progress(len(files))
        for number, result in enumerate(checked, 1):
            judge.judge(result, settings.for_file(result["path"]))
            has_errors |= verdict(result) == "error"
            if options.scenarios:
                _write_scenarios(Path(options.scenarios), number, result)
            progress.clear()
            yield result
            progress.show(number)

    with output_to(options.output) as output:
        for text in REPORTS[settings.format or "text"](results()):
            print(text, end="", file=output, flush=True)
    for place in judge.idle_silences:
        _note(f"{place}: This [[silence]] matches no finding.")
    if baseline:
        _finish_baseline(baseline, options.write_baseline)
    return int(has_errors)


def _read_settings(options: Namespace) -> tuple[ProjectSettings, Baseline | None]:
    """Read the settings and the baseline. A fault in either is wrong usage."""
    if options.jobs is not None and options.jobs < 1:
        options.parser.error("--jobs is at least 1")
    if options.min_coverage and options.exercise is False:
        options.parser.error("--min-coverage cannot be met with --no-exercise")
    try:
        settings = settings_for(options)
        if options.write_baseline and not settings.baseline:
            options.parser.error("--write-baseline needs --baseline, or baseline in the settings")
        path = settings.baseline
        return settings, Baseline(Path(path), options.write_baseline) if path else None
    except SettingsError as why:
        _note(f"{options.parser.prog}: error: {why}")
        raise SystemExit(2) from None


def _files(options: Namespace, settings: ProjectSettings) -> list[str]:
    """Return the files of this shard. One that is named itself is checked even if excluded."""
    found = find_files(options.paths)
    files = [each for each in found if each in options.paths or not settings.exclude.match(each)]
    if not files:
        options.parser.error(
            "the settings exclude every file" if found else "no asset or graph was found"
        )
    if options.output:
        output = Path(options.output)
        if is_asset(output):
            options.parser.error("the report would overwrite an asset")
        if holds_scenario(output):
            options.parser.error("the report would overwrite a scenario")
        if settings.baseline and output.resolve() == Path(settings.baseline).resolve():
            options.parser.error("the report would overwrite the baseline")
    return files[options.shard[0] - 1 :: options.shard[1]]


def _options_of(settings: FileSettings) -> Options:
    plays = settings.exercise is not False
    return Options(
        settings.seed or 0,
        plays,
        settings.scene,
        settings.effort or 1.0,
        settings.choices,
        bool(settings.all_graphs),
    )


def _finish_baseline(baseline: Baseline, is_written: bool) -> None:
    if is_written:
        try:
            baseline.save()
        except OSError as why:
            message = f"{baseline.path} cannot be written: {why.strerror}."
            raise error("unwritable", message) from None
        _note(f"Wrote {baseline.path}.")
    elif baseline.gone:
        gone = plural(baseline.gone, "finding")
        _note(f"{baseline.path} has {gone} that this run has not. --write-baseline renews it.")


def _note(line: str) -> None:
    print(printable(line), file=sys.stderr)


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

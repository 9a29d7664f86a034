"""The options of `check`, and how they override `flowgraph.toml`."""

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..check.reports import REPORTS
from ..check.settings import FAIL_ON, FileSettings, ProjectSettings, codes_matching, ignoring
from ..check.settings_file import NAME, find_settings, read_settings
from .options import add_companion_options, effort, number, seconds

TIMEOUT = 60.0


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_codes = partial(add, type=_codes, action="extend", default=[], metavar="CODES")
    about = ".glb, .gltf, .blend or graph .json files, folders, or patterns such as *.glb"
    add("paths", nargs="+", metavar="PATH", help=about)
    add_companion_options(parser)
    add("--format", choices=REPORTS, help="default: text")
    add("-o", "--output", metavar="F", help="write the report here, not to standard output")
    add_codes("--ignore", help="leave these out")
    add_codes("--promote", help="make these errors")
    add("--fail-on", choices=FAIL_ON, help="with warning, warnings become errors; default: error")
    about = "fail if less than this percentage of a graph's nodes ran"
    add("--min-coverage", type=_percentage, metavar="P", help=about)
    add("--baseline", metavar="F", help="a file of known findings, which do not count")
    add("--write-baseline", action="store_true", help="record the findings in the baseline")
    add("--exercise", action=BooleanOptionalAction, help="run graphs, or only validate and lint")
    about = "check the glTF graphs of a file as they run together, not one by one"
    add("--all-graphs", action=BooleanOptionalAction, help=about)
    add("--seed", type=int, metavar="N", help="for exercising; default: 0")
    add("--effort", type=effort, metavar="N", help="search N times as far; default: 1")
    add("--scenarios", metavar="DIR", help="write the scenario of each runtime finding here")
    add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="check the I-th of N parts")
    add("--jobs", type=int, metavar="N", help="processes; default: one a core")
    add("--timeout", type=seconds, metavar="S", help=f"for each file; default: {TIMEOUT:g}")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--config", metavar="F", help=f"default: the nearest {NAME}, from here upwards")
    where("--no-config", action="store_true", help="read no file of settings")
    add("--worker", help=SUPPRESS)


def settings_for(options: Namespace) -> ProjectSettings:
    """Return the settings of the file, with the command line over them. Raises SettingsError."""
    path = Path(options.config) if options.config else find_settings(Path.cwd())
    settings = read_settings(path) if path and not options.no_config else ProjectSettings()
    given = {key: getattr(options, key) for key in ("baseline", "format", "jobs", "timeout")}
    command_line = FileSettings(
        options.exercise,
        options.seed,
        options.effort,
        options.scene,
        options.fail_on,
        options.min_coverage,
        ignoring(options.ignore, options.promote),
        options.choices,
        options.all_graphs,
    )
    overrides = {key: each for key, each in given.items() if each is not None}
    return replace(settings, command_line=command_line, **overrides)


def _codes(text: str) -> list[str]:
    """Parse a list of diagnostic codes, or patterns such as `repair-*`, with commas between."""
    try:
        return codes_matching(text.split(","))
    except ValueError as why:
        raise ArgumentTypeError(str(why)) from None


def _percentage(text: str) -> float:
    return number(text.removesuffix("%"), "a percentage from 0 to 100", lambda n: 0 <= n <= 100)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not (found and 1 <= int(found[1]) <= int(found[2])):
        raise ArgumentTypeError("a shard is I/N, with I from 1 to N")
    return int(found[1]), int(found[2])

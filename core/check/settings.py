"""The settings of `check`: for a whole run, and for the files at some paths."""

import fnmatch
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from .codes import CODES

FAIL_ON = ("error", "warning")
WILDCARD = re.compile(r"(\*\*/?|\*|\?)")


class SettingsError(ValueError):
    """A file of settings or a baseline cannot be used. The message says where and why."""


@dataclass(frozen=True)
class FileSettings:
    """What may differ from file to file. None leaves a setting as it was."""

    exercise: bool | None = None
    seed: int | None = None
    effort: float | None = None
    scene: str | None = None
    fail_on: str | None = None
    min_coverage: float | None = None
    is_ignored: Mapping[str, bool] = field(default_factory=dict)
    """By code: True to leave its findings out, and False to make them errors."""
    choices: str | None = None
    all_graphs: bool | None = None

    def updated(self, other: "FileSettings") -> "FileSettings":
        """Return these settings, overridden by those that `other` gives."""
        given = {each.name: getattr(other, each.name) for each in fields(other)}
        given["is_ignored"] = {**self.is_ignored, **other.is_ignored}
        return replace(self, **{key: each for key, each in given.items() if each is not None})


@dataclass(frozen=True)
class PathPatterns:
    """Patterns of paths from a folder. One that matches a folder matches all that is in it."""

    folder: Path = Path()
    patterns: Sequence[str] = ()

    def match(self, path: str) -> bool:
        resolved = Path(path).parent.resolve() / Path(path).name
        try:
            relative = Path(os.path.relpath(resolved, self.folder.resolve())).as_posix()
        except ValueError:  # It is on another drive.
            return False
        return any(_matches(each, relative) for each in self.patterns)


@dataclass(frozen=True)
class Silence:
    """An entry that silences one code's finding, by its id or by its node's index."""

    paths: PathPatterns
    code: str
    id: str | None
    node: int | None
    reason: str
    place: str
    """Where the entry is, for messages."""


@dataclass(frozen=True)
class ProjectSettings:
    """The content of a `flowgraph.toml`, and the options that override it."""

    common: FileSettings = field(default_factory=FileSettings)
    rules: Sequence[tuple[PathPatterns, FileSettings]] = ()
    silences: Sequence[Silence] = ()
    exclude: PathPatterns = field(default_factory=PathPatterns)
    baseline: str | None = None
    format: str | None = None
    jobs: int | None = None
    timeout: float | None = None
    command_line: FileSettings = field(default_factory=FileSettings)

    def for_file(self, path: str) -> FileSettings:
        """Return the common settings, overridden by each rule that matches, then by options."""
        found = self.common
        for paths, settings in self.rules:
            if paths.match(path):
                found = found.updated(settings)
        return found.updated(self.command_line)


def codes_matching(patterns: Iterable[str]) -> list[str]:
    """Return the codes that some codes, or patterns such as `repair-*`, stand for.

    Raises ValueError for one that matches none.
    """
    matches = {pattern: fnmatch.filter(CODES, pattern.strip()) for pattern in patterns}
    for pattern in (pattern for pattern, codes in matches.items() if not codes):
        raise ValueError(f"{pattern!r} is not a diagnostic code")
    return [code for codes in matches.values() for code in codes]


def ignoring(ignore: Iterable[str], promote: Iterable[str]) -> dict[str, bool]:
    """Return `FileSettings.is_ignored` for two lists of codes. One that is in both is ignored."""
    return dict.fromkeys(promote, False) | dict.fromkeys(ignore, True)


def _matches(pattern: str, path: str) -> bool:
    """Whether a pattern matches a path or a folder above it.

    This follows all ways to match at once. A regular expression would take exponential time.
    """
    pattern, ends = pattern.removeprefix("./").strip("/"), {0}
    for part in filter(None, WILDCARD.split("**" if pattern in ("", ".") else pattern)):
        ends = {end for start in ends for end in _ends(part, path, start)}
    return any(path[end : end + 1] in ("", "/") for end in ends)


def _ends(part: str, path: str, start: int) -> Iterable[int]:
    """Return where in a path a wildcard or a plain text can end, if it begins at `start`."""
    name_end = f"{path}/".index("/", start)
    match part:
        case "**/":
            return [start, *(i + 1 for i in range(start, len(path)) if path[i] == "/")]
        case "**":
            return range(start, len(path) + 1)
        case "*":
            return range(start, name_end + 1)
        case "?":
            return [start + 1] if start < name_end else []
    return [start + len(part)] if path.startswith(part, start) else []

"""Finds and reads `flowgraph.toml`."""

import difflib
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeVar

from ..diagnostics import quote
from ..limits import MOST_EFFORT
from .codes import CODES
from .reports import REPORTS
from .settings import (
    FAIL_ON,
    FileSettings,
    PathPatterns,
    ProjectSettings,
    SettingsError,
    Silence,
    codes_matching,
    ignoring,
)

NAME = "flowgraph.toml"
FILE_KEYS = (
    "exercise",
    "seed",
    "effort",
    "scene",
    "choices",
    "fail-on",
    "min-coverage",
    "ignore",
    "promote",
    "all-graphs",
)
RUN_KEYS = ("baseline", "exclude", "format", "jobs", "timeout", "rules", "silence")
T = TypeVar("T")


def find_settings(folder: Path) -> Path | None:
    """Return the file of settings in a folder, or else in the nearest one above it."""
    candidates = (each / NAME for each in (folder, *folder.parents))
    return next(filter(Path.is_file, candidates), None)


def read_settings(path: Path) -> ProjectSettings:
    """Read a file of settings. Raises SettingsError."""
    try:
        text = path.read_text("utf-8-sig")
        content = tomllib.loads(text)
    except OSError as why:
        raise SettingsError(f"{path} cannot be read: {why.strerror}.") from None
    except (ValueError, RecursionError) as why:
        raise SettingsError(f"{path} is not TOML: {why}.") from None
    top = _TomlTable(content, path, text.split("\n"), 0, "")
    top.allow((*FILE_KEYS, *RUN_KEYS))
    rules = top.tables("rules", ("paths", *FILE_KEYS))
    silences = top.tables("silence", ("paths", "code", "id", "node", "reason"))
    return ProjectSettings(
        _file_settings(top),
        [(each.paths("paths", is_required=True), _file_settings(each)) for each in rules],
        list(map(_silence, silences)),
        top.paths("exclude"),
        top.file("baseline"),
        top.choice("format", REPORTS),
        top.get("jobs", int, "a whole number from 1", lambda jobs: jobs >= 1),
        top.number("timeout", "a number of seconds from 0", lambda time: 0 <= time < 1e9),
    )


def _file_settings(table: "_TomlTable") -> FileSettings:
    effort = f"a number above 0, up to {MOST_EFFORT:,}"
    return FileSettings(
        table.get("exercise", bool, "true or false"),
        table.get("seed", int, "a whole number"),
        table.number("effort", effort, lambda times: 0 < times <= MOST_EFFORT),
        table.file("scene"),
        table.choice("fail-on", FAIL_ON),
        table.number("min-coverage", "a percentage from 0 to 100", lambda share: 0 <= share <= 100),
        ignoring(table.codes("ignore"), table.codes("promote")),
        table.file("choices"),
        table.get("all-graphs", bool, "true or false"),
    )


def _silence(table: "_TomlTable") -> Silence:
    code = table.get("code", str, "a diagnostic code", CODES.__contains__)
    is_id = re.compile(r"[0-9a-f]{8}(-[0-9]+)?").fullmatch
    id_ = table.get("id", str, 'the id of a finding, such as "3f9a1c2e"', is_id)
    node = table.get("node", int, "the index of a graph's node", lambda index: index >= 0)
    if code is None or (id_ is None) == (node is None):
        raise table.fault("", "It needs a code, and either an id or a node.")
    reason = table.get("reason", str, "text") or ""
    return Silence(table.paths("paths", is_required=True), code, id_, node, reason, table.place(""))


class _TomlTable:
    """The top of the file, or one of its tables. `start` is the index of its first line."""

    def __init__(
        self, content: Mapping[str, object], path: Path, lines: list[str], start: int, title: str
    ) -> None:
        self._content, self._path, self._lines = content, path, lines
        self._start, self._title = start, title

    def place(self, key: str) -> str:
        """Return the file and the line of a key, or of the table itself."""
        pattern = re.compile(rf"""(?:^[\s[]*|[{{,]\s*)["']?{re.escape(key)}["']?\s*[]=.]""")
        lines = range(self._start, len(self._lines)) if key else ()
        line = next((i for i in lines if pattern.search(self._lines[i])), self._start)
        return f"{self._path}:{line + 1}"

    def fault(self, key: str, message: str) -> SettingsError:
        subject = " in ".join(filter(None, (key, self._title)))
        return SettingsError(f"{self.place(key)}: {subject}: {message}")

    def allow(self, keys: Collection[str]) -> None:
        """Raise SettingsError for any other key."""
        for key in (each for each in self._content if each not in keys):
            near = difflib.get_close_matches(key, keys, 1)
            advice = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(keys)}."
            raise self.fault(key, f"There is no such key here. {advice}")

    def get(
        self, key: str, kind: type[T], expected: str, fits: Callable[[T], object] = lambda _: True
    ) -> T | None:
        given = self._content.get(key)
        if given is None or (type(given) is kind and isinstance(given, kind) and fits(given)):
            return given
        raise self.fault(key, f"Expected {expected}, but found {quote(given)}.")

    def number(self, key: str, expected: str, fits: Callable[[float], bool]) -> float | None:
        if type(self._content.get(key)) is int:
            return self.get(key, int, expected, fits)
        return self.get(key, float, expected, fits)

    def choice(self, key: str, choices: Collection[str]) -> str | None:
        return self.get(key, str, " or ".join(map(quote, choices)), choices.__contains__)

    def file(self, key: str) -> str | None:
        given = self.get(key, str, "a path", lambda text: text and "\0" not in text)
        return given and str(self._path.parent / given)

    def texts(self, key: str, expected: str) -> list[str]:
        """Return a list of texts. One text stands for a list of itself."""
        if isinstance(given := self._content.get(key), str):
            return [given]
        return self.get(key, list, expected, lambda each: {*map(type, each)} <= {str}) or []

    def codes(self, key: str) -> list[str]:
        patterns = self.texts(key, "a list of codes")
        try:
            return codes_matching(patterns)
        except ValueError as why:
            raise self.fault(key, f"{why}.") from None

    def paths(self, key: str, is_required: bool = False) -> PathPatterns:
        patterns = self.texts(key, "a list of paths")
        if is_required and not patterns:
            raise self.fault("", f'It needs {key}, such as ["assets/*.glb"].')
        if any(Path(each).is_absolute() or "\\" in each for each in patterns):
            raise self.fault(
                key, "Give paths from the folder of this file, with / between folders."
            )
        return PathPatterns(self._path.parent, patterns)

    def tables(self, key: str, keys: Collection[str]) -> list["_TomlTable"]:
        """Return the tables of an array, which may have only some keys."""
        expected = f"tables that each begin with [[{key}]]"
        given = self.get(key, list, expected, lambda each: {*map(type, each)} <= {dict}) or []
        header = re.compile(rf"\s*\[\[\s*{key}\s*]]")
        starts = [i for i, line in enumerate(self._lines) if header.match(line)] + [0] * len(given)
        tables = [
            _TomlTable(content, self._path, self._lines, start, f"[[{key}]]")
            for content, start in zip(given, starts, strict=False)
        ]
        for each in tables:
            each.allow(keys)
        return tables

"""The baseline: a file of the findings that are known, so that only new ones fail."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ..formats.gltf.upgrade.saving import replace_file
from .results import Finding, names
from .settings import SettingsError

FORMAT = 1
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?")


class KnownFinding(NamedTuple):
    """One entry of a baseline."""

    code: str
    id: str
    concerns: str
    message: str

    @classmethod
    def of(cls, found: Finding) -> "KnownFinding":
        # Equal findings are numbered in the order of their nodes, which may change.
        id_ = found["id"].partition("-")[0]
        return cls(found["code"], id_, ", ".join(names(found)), found["message"])

    def by_place(self) -> tuple[str, ...]:
        return self.code, self.id

    def by_words(self) -> tuple[str, ...]:
        """Return what is left of a finding after an edit to its node or to those around it."""
        return self.code, self.concerns, NUMBER.sub("#", self.message)


class Baseline:
    """The known findings of each asset, by its path from the baseline's folder."""

    def __init__(self, path: Path, may_be_missing: bool) -> None:
        """Read a baseline. Raises SettingsError."""
        self.path = path
        self._files: dict[str, list[KnownFinding]] = {}
        self.gone = 0
        """How many entries of the assets that were compared have matched no finding."""
        try:
            self._files = _parse(json.loads(path.read_bytes()))
        except OSError as why:
            is_missing = isinstance(why, FileNotFoundError)
            if not (may_be_missing and is_missing):
                advice = " Write it with --write-baseline." if is_missing else ""
                raise SettingsError(f"{path} cannot be read: {why.strerror}.{advice}") from None
        except (ValueError, RecursionError) as why:
            raise SettingsError(f"{path} is not a baseline: {why}.") from None

    def known(self, asset: str, findings: list[Finding]) -> list[Finding]:
        """Return those of an asset's findings that are known. An entry stands for only one."""
        entries, matched = self._files.get(self._key(asset), []), []
        for key in (KnownFinding.by_place, KnownFinding.by_words):
            free, others = defaultdict(list), []
            for entry in entries:
                free[key(entry)].append(entry)
            for found in findings:
                if alike := free[key(KnownFinding.of(found))]:
                    alike.pop()
                    matched.append(found)
                else:
                    others.append(found)
            entries, findings = [each for left in free.values() for each in left], others
        self.gone += len(entries)
        return matched

    def record(self, asset: str, findings: list[Finding]) -> None:
        """Replace the entries of an asset."""
        self._files[self._key(asset)] = sorted(map(KnownFinding.of, findings))

    def save(self) -> None:
        """Write the file, without the assets that no longer exist. Raises OSError."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        files = {
            key: [each._asdict() for each in entries]
            for key, entries in sorted(self._files.items())
            if entries and os.path.lexists(self.path.parent / key)
        }
        text = json.dumps({"flowgraphBaseline": FORMAT, "files": files}, indent=1)
        replace_file(self.path, [text.encode(), b"\n"])

    def _key(self, asset: str) -> str:
        path = Path(asset).parent.resolve() / Path(asset).name
        try:
            return Path(os.path.relpath(path, self.path.parent.resolve())).as_posix()
        except ValueError:  # It is on another drive.
            return path.as_posix()


def _parse(content: object) -> dict[str, list[KnownFinding]]:
    """Return the entries in a baseline's JSON. Raises ValueError."""
    match content:
        case {"flowgraphBaseline": 1, "files": dict(files)}:
            return {key: _entries(key, given) for key, given in files.items()}
    raise ValueError(f'it needs "flowgraphBaseline": {FORMAT} and "files"')


def _entries(key: str, given: object) -> list[KnownFinding]:
    fields = KnownFinding._fields
    if not isinstance(given, list) or not all(
        isinstance(each, dict) and all(isinstance(each.get(name), str) for name in fields)
        for each in given
    ):
        raise ValueError(f"each entry of {json.dumps(key)} needs {', '.join(fields)}")
    return [KnownFinding(*(each[name] for name in fields)) for each in given]

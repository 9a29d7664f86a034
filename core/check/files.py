"""Finds the files to check, and the scenarios and oracles that lie beside them."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import FlowgraphError
from ..formats import GRAPH_FILE
from ..json_text import parse_json, read_json

GLTF_SUFFIXES = (".glb", ".gltf")
SCENARIO_SUFFIX = ".scenario.json"
HEAD = 1 << 20
"""How many bytes of a JSON file are searched for what kind of file it is."""
EXPECTATIONS = re.compile(rb'"expect"\s*:\s*\[\s*\{[^]]{0,1000}?"(time|equals|event)"')
"""A pattern that is found in the text of a scenario that has expectations."""
SCENARIO_KEYS = re.compile(rb'(?s)(?=.*"version"\s*:\s*1\b)(?=.*"(expect|inputs)"\s*:\s*\[)')


class Companions(NamedTuple):
    """The files beside an asset that say what it should do."""

    scenarios: list[Path]
    oracle: object = None
    """The JSON that lists the sub-tests of an asset from the Khronos suite."""


def find_files(paths: Sequence[str]) -> list[str]:
    """Return the files that some files, folders and patterns stand for, in order and once each.

    A scenario stands for its asset. One that has no asset is listed itself, to be reported.
    """
    found: list[str] = []
    for path in (each for given in paths for each in _expand(given)):
        if Path(path).is_dir():
            found += _in_folder(path)
        else:
            assets = _assets_of(Path(path)) if is_scenario(Path(path)) else []
            found += map(str, assets) if assets else [path]
    first = {Path(each): each for each in reversed(found)}
    return [first[each] for each in dict.fromkeys(map(Path, found))]


def is_asset(path: Path) -> bool:
    """Whether `check` takes a file for an asset. Among JSON files, only a graph is one."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return path.name.lower().endswith((*GLTF_SUFFIXES, ".blend"))
    try:
        return bool(GRAPH_FILE.search(_head(path)))
    except OSError:
        return True  # So that it is reported.


def is_scenario(path: Path) -> bool:
    """Whether a file is named as a scenario, or is JSON with a scenario's expectations."""
    if path.suffix.lower() != ".json" or not path.is_file() or is_asset(path):
        return False
    return is_named_as_scenario(path) or bool(EXPECTATIONS.search(_head(path)))


def is_named_as_scenario(path: Path) -> bool:
    return path.name.lower().endswith(SCENARIO_SUFFIX)


def companions(asset: Path) -> Companions:
    """Find the scenarios beside an asset, and its Khronos oracle if it has one."""
    scenarios, plain = _beside(asset, SCENARIO_SUFFIX), _beside(asset, ".json")
    for path in (each for each in plain if each != asset):
        content = _content(path)
        if isinstance(content, dict) and "tests" in content:
            return Companions(scenarios, content)
        if holds_scenario(path) or is_scenario(path):
            scenarios.append(path)
    return Companions(scenarios)


def holds_scenario(path: Path) -> bool:
    """Whether a file is a scenario, or is damaged and has the keys of one."""
    match _content(path) if path.is_file() else {}:
        case {"version": _, "expect": _} | {"version": _, "inputs": _}:
            return True
        case None:
            with suppress(OSError):
                return bool(SCENARIO_KEYS.match(_head(path)))
    return False


def _content(path: Path) -> object:
    """Return a file's JSON, or None if it has none."""
    try:
        return parse_json(read_json(path))
    except FlowgraphError:
        return None


def _expand(path: str) -> list[str]:
    """Expand `*` and `?`, which the shells of Windows leave to the program."""
    if os.path.lexists(path) or not {"*", "?"} & set(path):
        return [path]
    return sorted(glob.glob(path.replace("[", "[[]"), recursive=True)) or [path]  # noqa: PTH207


def _in_folder(folder: str) -> Iterator[str]:
    unreadable: list[OSError] = []
    files = sorted(_walk(folder, unreadable), key=Path.as_posix)
    assets = set(filter(is_asset, files))
    played = {each.with_suffix("") for each in assets if each.suffix.lower() != ".blend"}
    for path in files:
        if path in assets or (_stem(path) not in played and is_scenario(path)):
            yield str(path)
    yield from (each.filename for each in unreadable)


def _walk(folder: str, unreadable: list[OSError]) -> Iterator[Path]:
    """Yield the files below a folder, and below those that it links to, each folder once."""
    tops, seen = [Path(folder)], set[Path]()
    for top in tops:
        for at, folders, names in os.walk(top, onerror=unreadable.append):
            real = Path(at).resolve()
            if real in seen or real in tops[0].resolve().parents:
                folders.clear()
                continue
            seen.add(real)
            tops += filter(Path.is_symlink, (Path(at, name) for name in sorted(folders)))
            yield from (Path(at, name) for name in names)


def _stem(scenario: Path) -> Path:
    """Return the path of a scenario's asset, without its suffix."""
    suffix = SCENARIO_SUFFIX if is_named_as_scenario(scenario) else scenario.suffix
    return scenario.parent / scenario.name[: -len(suffix) or None]


def _assets_of(scenario: Path) -> list[Path]:
    alike = Path(f"{_stem(scenario)}.json")
    beside = (each for suffix in (*GLTF_SUFFIXES, ".json") for each in _beside(alike, suffix))
    return list(filter(is_asset, beside))


def _beside(path: Path, suffix: str) -> list[Path]:
    """Return the file beside a path that has another suffix, in any usual case: one or none."""
    spellings = dict.fromkeys([suffix, suffix.replace("json", "JSON"), suffix.upper()])
    return list(filter(Path.is_file, map(path.with_suffix, spellings)))[:1]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD).replace(b"\0", b"")  # UTF-16 text then matches too.

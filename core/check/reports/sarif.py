"""SARIF 2.1.0, for code-scanning services."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from ...diagnostics import printable
from ...formats.gltf.document import Json
from ...version import VERSION
from ..codes import CODES
from ..results import Finding, Result
from .line_numbers import LineNumbers
from .summaries import excuse, json_list, sentence

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def report(results: Iterable[Result]) -> Iterator[str]:
    rules = [
        {
            "id": code,
            "shortDescription": _message(meaning),
            "fullDescription": _message(f"{meaning}."),
            "help": _message(advice),
        }
        for code, (meaning, advice) in CODES.items()
    ]
    tool = json.dumps({"driver": {"name": "Flowgraph", "version": VERSION, "rules": rules}})
    head = f'{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": ['
    run = f'{{"tool": {tool}, "columnKind": "unicodeCodePoints", "results": ['
    return json_list(head + run, chain.from_iterable(map(_entries, results)), "]}]}")


def _entries(result: Result) -> Iterator[Json]:
    lines, seen = cache(LineNumbers), Counter[str]()
    for found in (*result["diagnostics"], *result["suppressed"]):
        file = Path(found.get("file", result["path"]))
        digest = _digest(result["path"], found)
        seen[digest] += 1
        # GitHub tells findings apart by this key, which it would otherwise make from their line.
        fingerprints = {"primaryLocationLineHash": f"{digest}:{seen[digest]}"}
        entry = _entry(file, found, lines(file).of(found["location"]))
        entry["suppressions"] = [_suppression(found)] if "suppression" in found else []
        yield entry | {"partialFingerprints": fingerprints}


def _suppression(found: Finding) -> dict[str, str]:
    return {"kind": "external", "justification": printable(excuse(found))}


def _digest(path: str, found: Finding) -> str:
    """Identify a finding by what stays the same from run to run, and from checkout to checkout."""
    asset = Path(path).absolute()
    if asset.is_relative_to(Path.cwd()):
        asset = asset.relative_to(Path.cwd())
    other_file = Path(found.get("file", "")).name
    parts = [asset.as_posix(), found.get("asset"), other_file, found["id"]]
    return sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _entry(file: Path, found: Finding, line: int) -> Json:
    uri = file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))
    # GitHub asks for a line even in a binary file.
    physical = {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}
    place: Json = {"physicalLocation": physical}
    if found["location"]:
        place["logicalLocations"] = [{"fullyQualifiedName": printable(found["location"])}]
    return {
        "ruleId": found["code"],
        "level": LEVELS[found["severity"]],
        "message": _message(f"{sentence(found)} {found['advice']}"),
        "locations": [place],
        "properties": {
            key: value for key, value in found.items() if key in ("id", "objects", "scenario")
        },
    }


def _message(text: str) -> dict[str, str]:
    """Return a SARIF message. Square brackets and braces are escaped, since they are markup."""
    unlinked = re.sub(r"[][\\]", r"\\\g<0>", printable(text))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", unlinked)}

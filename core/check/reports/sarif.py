"""SARIF 2.1.0, for code-scanning services."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...diagnostics import printable
from ..codes import CODES
from ..results import Finding, Result
from .lines import Lines
from .wording import json_list, sentence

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
    tool = json.dumps({"driver": {"name": "Flowgraph", "rules": rules}})
    head = f'{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": ['
    run = f'{{"tool": {tool}, "columnKind": "unicodeCodePoints", "results": ['
    return json_list(head + run, chain.from_iterable(map(_entries, results)), "]}]}")


def _entries(result: Result) -> Iterator[dict[str, Any]]:
    lines = cache(Lines)
    for found in result["diagnostics"]:
        file = Path(found.get("file", result["path"]))
        yield _entry(file, found, lines(file).of(found["location"]))


def _entry(file: Path, found: Finding, line: int) -> dict[str, Any]:
    uri = file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))
    # GitHub asks for a line even in a binary file.
    physical = {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}
    place: dict[str, Any] = {"physicalLocation": physical}
    if found["location"]:
        place["logicalLocations"] = [{"fullyQualifiedName": printable(found["location"])}]
    return {
        "ruleId": found["code"],
        "level": LEVELS[found["severity"]],
        "message": _message(f"{sentence(found)} {found['advice']}"),
        "locations": [place],
        "properties": {
            key: value for key, value in found.items() if key in ("objects", "scenario")
        },
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF even plain text has links in square brackets, and placeholders in braces."""
    unlinked = re.sub(r"[][\\]", r"\\\g<0>", printable(text))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", unlinked)}

"""SARIF 2.1.0, for code-scanning services."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...diagnostics import printable
from ..codes import CODES
from ..results import Finding, Result
from .wording import json_list, sentence

LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def report(results: Iterable[Result]) -> Iterator[str]:
    rules = [
        {"id": code, "shortDescription": {"text": meaning}, "help": {"text": advice}}
        for code, (meaning, advice) in CODES.items()
    ]
    tool = json.dumps({"driver": {"name": "Flowgraph", "rules": rules}})
    entries = (_entry(result["path"], each) for result in results for each in result["diagnostics"])
    return json_list(
        f'{{"version": "2.1.0", "runs": [{{"tool": {tool}, "results": [', entries, "]}]}"
    )


def _entry(path: str, found: Finding) -> dict[str, Any]:
    file = Path(path)
    uri = file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))
    place: dict[str, Any] = {"physicalLocation": {"artifactLocation": {"uri": uri}}}
    if found["location"]:
        place["logicalLocations"] = [{"fullyQualifiedName": printable(found["location"])}]
    # In SARIF even plain text has links in square brackets, and placeholders in braces.
    text = re.sub(r"[][\\]", r"\\\g<0>", printable(f"{sentence(found)} {found['advice']}"))
    return {
        "ruleId": found["code"],
        "level": LEVELS[found["severity"]],
        "message": {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)},
        "locations": [place],
        "properties": {
            key: value for key, value in found.items() if key in ("objects", "scenario")
        },
    }

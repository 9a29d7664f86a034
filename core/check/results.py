"""What checking one file gives. It is plain JSON, to pass between processes and into reports."""

from typing import Any, NotRequired, TypedDict

from ..diagnostics import Diagnostic, Severity
from ..formats.json_text import parse_json
from .codes import CODES


class Finding(TypedDict):
    code: str
    severity: Severity
    message: str
    location: str
    advice: str
    objects: list[dict[str, Any]]
    """What it concerns, each with its `pointer` and `name`."""
    scenario: NotRequired[dict[str, Any]]
    file: NotRequired[str]
    """The scenario file that the location is in, where it is not in the asset."""
    asset: NotRequired[str]
    """In a .blend, the collection that holds the asset."""


class Test(TypedDict):
    name: str
    passed: bool


class Exercised(TypedDict):
    graph: int
    seconds: float
    nodes: int
    covered: int
    slowest_tick_ms: float
    slowest_frame: int


class Result(TypedDict):
    path: str
    diagnostics: list[Finding]
    tests: list[Test]
    exercised: list[Exercised]


def finding(diagnostic: Diagnostic, objects: list[dict[str, Any]] | None = None) -> Finding:
    found = Finding(
        code=diagnostic.code,
        severity=diagnostic.severity,
        message=diagnostic.message,
        location=diagnostic.location,
        advice=CODES[diagnostic.code].advice,
        objects=objects or [],
    )
    if diagnostic.scenario:
        found["scenario"] = parse_json(diagnostic.scenario)
    return found


def result(path: str, *diagnostics: Diagnostic) -> Result:
    return Result(path=path, diagnostics=list(map(finding, diagnostics)), tests=[], exercised=[])


def names(found: Finding) -> list[str]:
    """The asset and the objects that a finding concerns, as far as they have names."""
    return list(filter(None, [found.get("asset"), *(each["name"] for each in found["objects"])]))

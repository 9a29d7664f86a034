"""What checking one file gives. It is plain JSON, to pass between processes and into reports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from ..diagnostics import Diagnostic, Severity
from ..formats.gltf.document import Json
from ..json_text import parse_json
from .codes import CODES
from .places import digest


class Suppression(TypedDict):
    """Why a finding does not count."""

    by: Literal["baseline", "silence"]
    reason: str


class Concerned(TypedDict):
    """An object that a finding concerns."""

    pointer: str
    name: str | None


class Finding(TypedDict):
    """A diagnostic as a report shows it, with advice and the objects that it concerns."""

    code: str
    severity: Severity
    message: str
    location: str
    id: str
    """Stands for the finding's code, and for its place without any indices."""
    advice: str
    objects: list[Concerned]
    scenario: NotRequired[Json]
    file: NotRequired[str]
    """The scenario or scene file that the location is in, where it is not in the asset."""
    asset: NotRequired[str]
    """In a .blend, the collection that holds the asset."""
    suppression: NotRequired[Suppression]
    tree_node: NotRequired[str]
    """In a .blend, the location of the behaviour's node that the graph's node was compiled from."""


class Test(TypedDict):
    """The outcome of one expectation or sub-test."""

    name: str
    passed: bool
    reason: NotRequired[str]
    """Why the test failed."""


class Exercised(TypedDict):
    """How long a graph was exercised, how many of its nodes ran, and its slowest tick."""

    graph: int | str
    """Its index, or `all`."""
    seconds: float
    nodes: int
    covered: int
    states: int
    """How many different states the search has seen."""
    never_ran: list[str]
    """The locations of the nodes that no run reached. That does not prove that none can."""
    slowest_tick_ms: float
    slowest_frame: int


class Result(TypedDict):
    """All that checking one file has found."""

    path: str
    diagnostics: list[Finding]
    suppressed: list[Finding]
    """The findings that the baseline knows, or that are silenced."""
    tests: list[Test]
    exercised: list[Exercised]


def finding(
    diagnostic: Diagnostic, objects: list[Concerned] | None = None, files: Sequence[Path] = ()
) -> Finding:
    """Put a diagnostic into a result's form. `files` are the other files that it may lie in."""
    found = Finding(
        code=diagnostic.code,
        severity=diagnostic.severity,
        message=diagnostic.message,
        location=diagnostic.location,
        id=digest(diagnostic.code, diagnostic.location, diagnostic.file),
        advice=CODES[diagnostic.code].advice,
        objects=objects or [],
    )
    if diagnostic.scenario:
        found["scenario"] = parse_json(diagnostic.scenario)
    for file in files:
        if file.name == diagnostic.file:
            found["file"] = str(file)
    return found


def result(path: str, *diagnostics: Diagnostic) -> Result:
    """Return a file's result, with only some diagnostics in it."""
    findings = list(map(finding, diagnostics))
    return Result(path=path, diagnostics=findings, suppressed=[], tests=[], exercised=[])


def test_result(name: str, failure: str | None) -> Test:
    """Return a test that passed, or else failed for the reason given."""
    return (
        Test(name=name, passed=False, reason=failure) if failure else Test(name=name, passed=True)
    )


def ensure_failures_are_errors(checked: Result) -> None:
    """Add an error to a result that has failed tests, unless it has one already."""
    failed = [each for each in checked["tests"] if not each["passed"]]
    if failed and all(each["severity"] != "error" for each in checked["diagnostics"]):
        message = f"{len(failed)} of {len(checked['tests'])} tests failed. {failed[0]['reason']}"
        checked["diagnostics"].append(finding(Diagnostic("test-failed", "error", message)))


def names(found: Finding) -> list[str]:
    """Return the names of the asset and the objects that a finding concerns."""
    return list(filter(None, [found.get("asset"), *(each["name"] for each in found["objects"])]))

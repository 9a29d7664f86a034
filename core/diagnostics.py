"""The one record of a problem that panels, terminals and reports all show."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One problem: its code, severity, message and place."""

    code: str
    severity: Severity
    message: str
    location: str = ""
    """The JSON pointer of the problem's place in the file."""
    scenario: str | None = None
    """The text of a scenario file that reproduces the problem, if it arose in a run."""
    file: str = ""
    """The name of the file that the location is in, if that is not the asset."""

    def __str__(self) -> str:
        place = f" at {self.location}" if self.location else ""
        return printable(f"{self.severity} [{self.code}]{place}: {self.message}")

    def plain_text(self) -> str:
        """Return the message and its place for an artist, without the severity and the code."""
        return printable(f"{self.message} (at {self.location})" if self.location else self.message)

    def within(self, file: str) -> "Diagnostic":
        """Return a copy that lies in another file than the asset, such as its scenario."""
        return replace(self, message=f"{file}: {self.message}", file=file) if file else self


class Code(NamedTuple):
    """What a diagnostic code means, and what to do about it."""

    meaning: str
    advice: str


FIX_GRAPH = "Correct it in the tool that wrote the graph."
REPLAY = "Play its scenario to see it happen."


class FlowgraphError(ValueError):
    """An asset or scenario cannot be used. `diagnostics` says where and why."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(code: str, message: str, location: str = "") -> FlowgraphError:
    """Return a FlowgraphError with one diagnostic, for the caller to raise."""
    return FlowgraphError(Diagnostic(code, "error", message, location))


@contextmanager
def within(file: str) -> Iterator[None]:
    """Add a file's name to each FlowgraphError that is raised inside the `with` statement."""
    try:
        yield
    except FlowgraphError as fault:
        raise FlowgraphError(*(each.within(file) for each in fault.diagnostics)) from None


def misfit(expected: str, found: object) -> str:
    """Return a sentence that says what was expected, and what was found instead."""
    return f"Expected {expected}, but found {quote(found)}."


def child(location: str, *keys: str | int) -> str:
    """Return a JSON pointer with some keys escaped and appended."""
    for key in keys:
        location = f"{location}/{str(key).replace('~', '~0').replace('/', '~1')}"
    return location


def quote(value: object) -> str:
    """Return a piece of a file's JSON as short text, for use in a message."""
    if isinstance(value, dict):
        return "an object" if value else "{}"
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        return "a nested array"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 160 else text[:159] + "…"


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, such as `1 file` or `1,200 files`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    """Escape whatever in an asset's text could steer a terminal or forge a line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)

"""The one record of a problem that panels, terminals and reports all show."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    code: str
    severity: Severity
    message: str
    location: str = ""
    """A JSON pointer into the file."""
    scenario: str | None = None
    """For what went wrong in a run: the text of a scenario file that makes it happen again."""
    file: str = ""
    """The name of the file that the location is in, if that is not the asset."""

    def __str__(self) -> str:
        place = f" at {self.location}" if self.location else ""
        return printable(f"{self.severity} [{self.code}]{place}: {self.message}")

    def plain_text(self) -> str:
        """For an artist: without the severity and the code."""
        return printable(f"{self.message} (at {self.location})" if self.location else self.message)

    def within(self, file: str) -> "Diagnostic":
        """For a location in another file than the asset, such as its scenario."""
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
    return FlowgraphError(Diagnostic(code, "error", message, location))


@contextmanager
def within(file: str) -> Iterator[None]:
    """Has the faults that are raised name their file."""
    try:
        yield
    except FlowgraphError as fault:
        raise FlowgraphError(*(each.within(file) for each in fault.diagnostics)) from None


def misfit(expected: str, found: object) -> str:
    return f"Expected {expected}, but found {quote(found)}."


def child(location: str, *keys: str | int) -> str:
    """Extend a JSON pointer."""
    for key in keys:
        location = f"{location}/{str(key).replace('~', '~0').replace('/', '~1')}"
    return location


def quote(value: object) -> str:
    """Show a piece of a file inside a message, briefly."""
    if isinstance(value, dict):
        return "an object" if value else "{}"
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        return "a nested array"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 160 else text[:159] + "…"


def printable(text: str) -> str:
    """Escape whatever in an asset's text could steer a terminal or forge a line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)

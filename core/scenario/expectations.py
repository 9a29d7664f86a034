"""Checks what a scenario expects."""

from collections.abc import Iterable, Iterator
from math import isfinite

from ..diagnostics import Diagnostic, quote
from ..runtime.base_player import BasePlayer
from ..runtime.outbox import SentEvent
from ..values import Value, is_number, to_text
from .reading import Scenario, ScenarioEntry, json_value

TOLERANCE = 1e-6


class Expectations:
    """Checks a scenario's expectations as a run goes by."""

    def __init__(self, scenario: Scenario) -> None:
        self._waiting = scenario.expectations[::-1]
        self._events = [entry for entry in self._waiting if entry.kind == "event"]

    def check(self, player: BasePlayer, sent: Iterable[SentEvent]) -> Iterator[Diagnostic]:
        """Yield the expectations that fail now. Call it after each frame, with the events sent."""
        for event in sent:
            self._events = [entry for entry in self._events if not _is_event(entry, event)]
        while self._waiting and self._waiting[-1].frame <= player.frame:
            entry = self._waiting.pop()
            if failure := self._failure(entry, player):
                message = f"At {player.time:g} s, {failure}."
                yield Diagnostic("expectation", "error", message, entry.location)

    def unreached(self) -> Iterator[Diagnostic]:
        """Yield an error for each expectation whose time the run did not reach."""
        for entry in reversed(self._waiting):
            yield Diagnostic("expectation", "error", "The run ended before this.", entry.location)

    def _failure(self, entry: ScenarioEntry, player: BasePlayer) -> str | None:
        target = entry.json[entry.kind]
        if entry.kind == "event":
            return f"no such event {quote(target)} was sent" if entry in self._events else None
        try:
            actual = (
                player.variables[target] if entry.kind == "variable" else player.get(str(target))
            )
        except LookupError as why:
            return str(why)
        if _is_close(actual, entry.json["equals"], entry):
            return None
        return (
            f"{entry.kind} {quote(target)} is {to_text(actual)}, not {quote(entry.json['equals'])}"
        )


def _is_event(entry: ScenarioEntry, event: SentEvent) -> bool:
    return entry.json["event"] == event.id and all(
        name in event.values and _is_close(event.values[name], wanted, entry)
        for name, wanted in entry.json.get("values", {}).items()
    )


def _is_close(actual: Value, expected: object, entry: ScenarioEntry) -> bool:
    found = actual if isinstance(actual, tuple) else (actual,)
    wanted = json_value(expected if isinstance(expected, list) else [expected])
    tolerance = entry.json.get("tolerance", TOLERANCE)
    return len(found) == len(wanted) and all(
        abs(a - b) <= tolerance
        if is_number(a) and is_number(b) and isfinite(a)
        else repr(a) == repr(b)
        for a, b in zip(found, wanted, strict=True)
    )

"""The file in which Play keeps a graph's saved values from one run to the next."""

import atexit
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from ...core import Diagnostic, FlowgraphError
from ...core.formats.saves_file import SavesFile
from ...core.runtime.base_player import BasePlayer
from ...core.runtime.outbox import SavedValue
from .. import file_state
from ..host import start_timer, stop_timer

DELAY = 1.0
"""The seconds for which changes gather before they are written together."""


class SavedValues:
    """Gives a player that has not started what a file holds, and writes what it then saves.

    A fault of the file is added to `warnings`, and play goes on.
    """

    def __init__(self, path: Path, player: BasePlayer, warnings: list[Diagnostic]) -> None:
        self._path, self._warnings = path, warnings
        self._file: SavesFile | None = None
        flush()
        try:
            for given in (file := SavesFile(path)).inputs_for(player):
                player.give(given)
            self._file = file
        except FlowgraphError as fault:
            self._warn(fault)

    def write(self, change: SavedValue) -> None:
        """Keep a value for later runs, unless the file could not be read."""
        if self._file:
            _unwritten.changes.setdefault(self, {})[change.name] = change
            start_timer(flush, DELAY)

    def write_now(self, changes: Iterable[SavedValue]) -> None:
        """Put some changes into the file."""
        try:
            if self._file:
                self._file.write(*changes)
        except FlowgraphError as fault:
            self._warn(fault)

    def _warn(self, fault: FlowgraphError) -> None:
        first = fault.diagnostics[0]
        message = f"{first.message} Nothing is saved to {self._path}."
        if (found := Diagnostic(first.code, "warning", message)) not in self._warnings:
            self._warnings.append(found)


@dataclass
class UnwrittenSaves:
    """For each run, the last change of each value that its file does not have yet."""

    changes: dict[SavedValues, dict[str, SavedValue]] = field(default_factory=dict)


_unwritten = file_state.part(UnwrittenSaves)


def flush() -> None:
    """Write all that has been saved and is still waiting."""
    waiting, _unwritten.changes = _unwritten.changes, {}
    for run, changes in waiting.items():
        run.write_now(changes.values())


def register(undo: ExitStack) -> None:
    """Have what is waiting written even if Python ends without unregistering the add-on."""
    atexit.register(flush)
    undo.callback(atexit.unregister, flush)
    undo.callback(stop_timer, flush)

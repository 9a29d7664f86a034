"""The file in which Play keeps a graph's saved values from one run to the next."""

from pathlib import Path

from ...core import Diagnostic, FlowgraphError
from ...core.formats.saves_file import SavesFile
from ...core.runtime.base_player import BasePlayer
from ...core.runtime.outbox import SavedValue


class SavedValues:
    """Gives a player that has not started what a file holds, and writes what it then saves.

    A fault of the file is added to `warnings`, and play goes on.
    """

    def __init__(self, path: Path, player: BasePlayer, warnings: list[Diagnostic]) -> None:
        self._path, self._warnings = path, warnings
        self._file: SavesFile | None = None
        try:
            for given in (file := SavesFile(path)).inputs_for(player):
                player.give(given)
            self._file = file
        except FlowgraphError as fault:
            self._warn(fault)

    def write(self, change: SavedValue) -> None:
        """Keep a value for later runs, unless the file could not be read."""
        try:
            if self._file:
                self._file.write(change)
        except FlowgraphError as fault:
            self._warn(fault)

    def _warn(self, fault: FlowgraphError) -> None:
        first = fault.diagnostics[0]
        message = f"{first.message} Nothing is saved to {self._path}."
        if (found := Diagnostic(first.code, "warning", message)) not in self._warnings:
            self._warnings.append(found)

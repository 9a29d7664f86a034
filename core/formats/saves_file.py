"""The file that keeps a graph's saved values from one run to the next."""

import json
from pathlib import Path

from ..diagnostics import FlowgraphError, error, quote, within
from ..json_text import parse_json, read_json
from ..runtime.base_player import BasePlayer
from ..runtime.inputs import CheckedInput, checked_saved
from ..runtime.journal import SAVED
from ..runtime.outbox import SavedValue
from ..values import Value, as_int
from .gltf.upgrade.saving import replace_file

FORMAT = 1
VALUES = "savedValues"


class SavesFile:
    """Reads and changes saved values. Its methods raise FlowgraphError.

    A file that cannot be read is never written, so that what it holds is not lost.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[str, Value]:
        """Return the values by name. A file that does not exist has none."""
        if not self.path.exists():
            return {}
        with within(str(self.path)):
            root = parse_json(read_json(self.path))
            version = as_int(root.get("format")) if isinstance(root, dict) else None
            if version is not None and version > FORMAT:
                why = f"have format {version}, and this Flowgraph reads up to {FORMAT}"
                raise error("stored-format", f"The saved values {why}.", "/format")
            if version != FORMAT or not isinstance(root.get(VALUES), dict):
                raise _fault(f'an object with "format": {FORMAT} and {quote(VALUES)} is expected')
            try:
                return {name: checked_saved(name, value) for name, value in root[VALUES].items()}
            except ValueError as why:
                raise _fault(str(why)) from None

    def inputs_for(self, player: BasePlayer) -> list[CheckedInput]:
        """Return the inputs that give a player the values that its graph may read."""
        values = self.read().items()
        return [player.inputs.saved(*each) for each in values if player.wants(SAVED, each[0])]

    def write(self, *changes: SavedValue) -> None:
        """Change some values, and keep the rest. A crash leaves the file either old or new."""
        values = self.read() | {each.name: each.value for each in changes}
        kept = {name: value for name, value in sorted(values.items()) if value is not None}
        text = json.dumps({"format": FORMAT, VALUES: kept}, indent=1)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(self.path.resolve(), [text.encode(), b"\n"])
        except OSError as why:
            message = f"The saved values cannot be written: {why.strerror}."
            with within(str(self.path)):
                raise error("unwritable", message) from None


def _fault(why: str) -> FlowgraphError:
    return error("bad-saves", f"In the saved values, {why}.")

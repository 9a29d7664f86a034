"""Finds the line that a JSON pointer leads to, for services that show a finding in its file."""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

LARGEST = 5_000_000
"""The size in bytes of the largest file that such a service would show."""
GAP = re.compile(r"[\s,:]*")


class LineNumbers:
    """Looks up JSON pointers in the text of one file."""

    def __init__(self, path: Path) -> None:
        self._text, self._members = "", cache(self._find_members)
        self._decode = json.JSONDecoder(parse_int=float).raw_decode
        with suppress(OSError, UnicodeError):
            if path.is_file() and path.stat().st_size <= LARGEST:
                self._text = path.read_text("utf-8-sig")

    def of(self, pointer: str) -> int:
        """Return a pointer's line, from 1. What is missing has the line of what should hold it."""
        at = self._past_gap(0)
        if not self._text.startswith("{", at):
            return 1
        for key in pointer.split("/")[1:]:
            found = self._members(at).get(key.replace("~1", "/").replace("~0", "~"))
            if found is None:
                break
            at = found
        return 1 + self._text.count("\n", 0, at)

    def _past_gap(self, at: int) -> int:
        gap = GAP.match(self._text, at)
        return gap.end() if gap else at

    def _find_members(self, start: int) -> dict[str, int]:
        """Return where each value of an object or an array begins in the text."""
        text, members, at = self._text, dict[str, int](), self._past_gap(start + 1)
        try:
            while text[start] in "[{" and not text.startswith(("]", "}"), at):
                key, at = self._decode(text, at) if text[start] == "{" else (len(members), at)
                members[str(key)] = at = self._past_gap(at)
                at = self._past_gap(self._decode(text, at)[1])
        except (ValueError, RecursionError):
            return {}
        return members

"""Finds the line that a JSON pointer leads to, for services that show a finding in its file."""

import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

LARGEST = 5_000_000
"""The bytes of a file that such a service would show."""
GAP = re.compile(r"[\s,:]*")


class LineNumbers:
    def __init__(self, path: Path) -> None:
        self._text, self._members = "", cache(self._find_members)
        self._decode = json.JSONDecoder(parse_int=float).raw_decode
        with suppress(OSError, UnicodeError):
            if path.is_file() and path.stat().st_size <= LARGEST:
                self._text = path.read_text("utf-8-sig")

    def of(self, pointer: str) -> int:
        """Counted from 1. For what is missing, it is the line of whatever should hold it."""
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
        """Where each value of an object or an array begins."""
        text, members, at = self._text, dict[str, int](), self._past_gap(start + 1)
        try:
            while text[start] in "[{" and not text.startswith(("]", "}"), at):
                key, at = self._decode(text, at) if text[start] == "{" else (len(members), at)
                members[str(key)] = at = self._past_gap(at)
                at = self._past_gap(self._decode(text, at)[1])
        except (ValueError, RecursionError):
            return {}
        return members

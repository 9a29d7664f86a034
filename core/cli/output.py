"""Printing. Text from an asset is escaped, so that it stays text in a terminal."""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from ..diagnostics import Diagnostic, error, printable


def show(line: str) -> None:
    print(printable(line))


def show_json(content: Mapping[str, object], diagnostics: Iterable[Diagnostic]) -> None:
    """Print a command's result, and its diagnostics, as one JSON object."""
    keys = ("code", "severity", "message", "location")
    found = [{key: getattr(each, key) for key in keys} for each in diagnostics]
    text = json.dumps({**content, "diagnostics": found}, ensure_ascii=False, allow_nan=False)
    # Half of a surrogate pair in a name would make strict parsers refuse all of it.
    print(json.dumps(json.loads(text.encode(errors="replace")), indent=1))


def section(title: str, lines: Iterable[str], indent: str = "") -> None:
    """Print a heading and its lines, or nothing if there are no lines."""
    for position, line in enumerate(lines):
        if not position:
            show(f"{indent}{title}")
        show(f"{indent}  {line}")


def labelled(index: int, name: str | None) -> str:
    return f"[{index}] {name}" if name else f"[{index}]"


def report(diagnostics: Iterable[Diagnostic]) -> None:
    """Print diagnostics to standard error."""
    sys.stdout.flush()
    for diagnostic in diagnostics:
        print(diagnostic, file=sys.stderr)


def output_to(path: str | Path | None) -> AbstractContextManager[TextIO]:
    """Open a file to write, making its folder if need be. None is standard output."""
    if path is None:
        return nullcontext(sys.stdout)
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        return Path(path).open("w", encoding="utf-8")
    except OSError as why:
        raise error("unwritable", f"{path} cannot be written: {why.strerror}.") from None

"""Printing. Text from an asset is escaped, so that it stays text in a terminal."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from ..diagnostics import Diagnostic, error, printable


def show(line: str) -> None:
    print(printable(line))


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

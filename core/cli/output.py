"""Printing. Text from an asset is escaped, so that it stays text in a terminal."""

import sys
from collections.abc import Iterable

from ..diagnostics import Diagnostic, printable


def show(line: str) -> None:
    print(printable(line))


def section(title: str, lines: Iterable[str], indent: str = "") -> None:
    """A heading and its lines; nothing if there are no lines."""
    for position, line in enumerate(lines):
        if not position:
            show(f"{indent}{title}")
        show(f"{indent}  {line}")


def labelled(index: int, name: str | None) -> str:
    return f"[{index}] {name}" if name else f"[{index}]"


def report(diagnostics: Iterable[Diagnostic]) -> None:
    sys.stdout.flush()
    for diagnostic in diagnostics:
        print(diagnostic, file=sys.stderr)

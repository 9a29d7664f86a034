"""The lines in which two listings differ."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher


def changed_lines(old: Sequence[list[str]], new: Sequence[list[str]]) -> list[str]:
    """Return removed and added lines, marked `-` and `+`, below the lines that they stand under.

    The arguments are the sections of two listings.
    """
    first, second = ([tuple(each) for each in side] for side in (old, new))
    found: list[str] = []
    for tag, *ends in SequenceMatcher(None, first, second, autojunk=False).get_opcodes():
        if tag != "equal":
            before = [line for section in old[ends[0] : ends[1]] for line in section]
            after = [line for section in new[ends[2] : ends[3]] for line in section]
            found += _with_headings(list(_marked(before, after)))
    return found


def _marked(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from ((" " if tag == "equal" else "-", line) for line in old[start:end])
        if tag != "equal":
            yield from (("+", line) for line in new[new_start:new_end])


def _with_headings(marked: list[tuple[str, str]]) -> Iterator[str]:
    """Yield each changed line, after the unchanged ones with less indentation that lead to it."""
    pending: list[str] = []
    for mark, line in marked:
        pending = [each for each in pending if _depth(each) < _depth(line)]
        if mark == " ":
            pending.append(line)
        else:
            yield from (f"  {each}" for each in pending)
            pending = []
            yield f"{mark} {line}"


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" "))

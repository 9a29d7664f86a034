"""The one home of all that the add-on remembers about the open file.

A module declares what it keeps as a dataclass, and reaches it through `part`. Loading a file
replaces the whole state, so nothing has to be cleared by hand, and nothing can point into a file
that is gone.
"""

from typing import TypeVar, cast

_Part = TypeVar("_Part")


class FileState(dict[type, object]):
    """By class, the parts that have been used since the file was opened."""

    def __missing__(self, kind: type) -> object:
        made = self[kind] = kind()
        return made


_current = FileState()


class _Handle:
    """Stands for the instance of a class in whichever state is the current one."""

    __slots__ = ("_kind",)
    _kind: type

    def __init__(self, kind: type) -> None:
        object.__setattr__(self, "_kind", kind)

    def __getattr__(self, name: str) -> object:
        return getattr(_current[self._kind], name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(_current[self._kind], name, value)


def part(kind: type[_Part]) -> _Part:
    """Return a lasting handle on the open file's instance of a class, made when first used."""
    return cast(_Part, _Handle(kind))


def replace() -> None:
    """Begin with an empty state, for a file that has just been opened."""
    global _current
    _current = FileState()


def discard(*kinds: type) -> None:
    """Forget some parts of the state, which are made anew when they are next used."""
    for kind in kinds:
        _current.pop(kind, None)

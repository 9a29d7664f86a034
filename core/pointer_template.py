"""JSON pointer templates, such as `/nodes/[index]/scale` and `/nodes/{node}/scale`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from . import limits
from .diagnostics import quote
from .values import INT, REF, Value

PARAMETER = re.compile(r"\[([^][{}]+)]|\{([^][{}]+)}")
DOUBLED = re.compile(r"([][{}])\1")
BAD_ESCAPE = re.compile(r"~(?![01])")


class Parameter(NamedTuple):
    """A placeholder in a pointer template: `[name]` takes an int, and `{name}` a reference."""

    name: str
    type: str


class PointerTemplate(NamedTuple):
    """A parsed JSON pointer in which some segments are parameters."""

    text: str
    segments: tuple[str | Parameter, ...]
    parameters: tuple[Parameter, ...]

    def fill(self, arguments: Sequence[Value]) -> str | None:
        """Return the pointer for some arguments, or None if one cannot name anything there."""
        if not self.parameters:
            return "/".join(("", *self.segments))  # type: ignore[arg-type]
        pointer = ""
        remaining = iter(arguments)
        for segment in self.segments:
            if isinstance(segment, str):
                pointer = f"{pointer}/{segment}"
                continue
            argument = next(remaining)
            if segment.type == INT and argument >= 0:
                pointer = f"{pointer}/{argument}"
            elif segment.type == REF and argument and argument.rpartition("/")[0] == pointer:
                pointer = argument
            else:
                return None
        return pointer


def check_pointer(text: str) -> None:
    """Raise ValueError unless the text is a JSON pointer (RFC 6901)."""
    if text and not text.startswith("/"):
        raise ValueError("a JSON pointer starts with a slash")
    if BAD_ESCAPE.search(text):
        raise ValueError("a tilde in a JSON pointer is followed by 0 or 1")


@lru_cache(maxsize=1024)
def parse_template(text: str) -> PointerTemplate:
    """Parse a pointer template. Raises ValueError for bad syntax."""
    if len(text) > limits.POINTER_CHARACTERS:
        raise ValueError(f"a pointer has at most {limits.POINTER_CHARACTERS:,} characters")
    check_pointer(text)
    segments = tuple(map(_segment, text.split("/")[1:]))
    parameters = tuple(segment for segment in segments if isinstance(segment, Parameter))
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise ValueError("a parameter may be used only once")
    return PointerTemplate(text, segments, parameters)


def _segment(text: str) -> str | Parameter:
    if match := PARAMETER.fullmatch(text):
        name = (match[1] or match[2]).replace("~1", "/").replace("~0", "~")
        return Parameter(name, INT if match[1] else REF)
    if set(DOUBLED.sub("", text)) & set("[]{}"):
        raise ValueError(f"{quote(text)} is not a parameter, and its brackets are not doubled")
    return DOUBLED.sub(r"\1", text)

"""Reads JSON within the size limits, with numbers as JavaScript engines see them."""

import json
import os
import re
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from . import gc_pause, limits
from .diagnostics import error

STEPS = bytes.maketrans(b"[{]},", b"\x01\x01\xff\xff\x00")
"""A translation from each bracket or comma to what it adds to the depth, as a signed byte."""
UNMARKED = bytes(set(range(256)).difference(b'[{]},"'))
DIGITS = bytes.maketrans(b"-123456789", b"0" * 10)
NEGATIVE_ZERO = re.compile(rb"-0(?![.0-9])")
LONG_INTEGER = 300


def read_json(path: str | os.PathLike[str]) -> bytes:
    """Return the unparsed bytes of a JSON file. Raises FlowgraphError."""
    try:
        with Path(path).open("rb") as file:
            return read_rest(file)
    except OSError as why:
        raise error("unreadable", f"{os.fspath(path)} cannot be read: {why.strerror}.") from None


def read_rest(file: BinaryIO) -> bytes:
    """Return the rest of an open JSON file, unless the file is past the size limit."""
    check_size(os.fstat(file.fileno()).st_size)
    return file.read()


def check_size(size: int) -> None:
    if size > limits.JSON_BYTES:
        raise error("size-limit", f"The JSON has more than {limits.JSON_BYTES:,} bytes.")


@gc_pause.paused()
def parse_json(data: bytes | str) -> Any:
    """Parse JSON, or raise FlowgraphError. The bare words NaN and Infinity become strings."""
    if not data:
        raise error("not-json", "The file is empty.")
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data))
        plain = text.encode("ascii", "ignore")
        _check_shape(plain)
        integer = _integer if _has_odd_integer(plain) else None
        return json.loads(text, parse_int=integer, parse_constant=str)
    except UnicodeDecodeError as why:
        message = f"The file is neither GLB nor JSON: byte {why.start} is not {why.encoding} text."
        raise error("not-json", message) from None
    except json.JSONDecodeError as why:
        raise error("not-json", f"The JSON cannot be read: {why}.") from None
    except MemoryError:
        raise error("size-limit", "The JSON does not fit in memory.") from None


def _check_shape(text: bytes) -> None:
    """Refuse JSON that is too deep or has too many values, before any of it is built."""
    plain = text.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in text else text
    marks = plain.translate(STEPS, UNMARKED).replace(b'""', b"")
    steps = b"".join(marks.split(b'"')[::2])
    if len(steps) - steps.count(0xFF) > limits.JSON_VALUES:
        raise error("size-limit", f"The JSON has more than {limits.JSON_VALUES:,} values.")
    if (
        max(accumulate(memoryview(steps.translate(None, b"\x00")).cast("b")), default=0)
        > limits.JSON_NESTING
    ):
        raise error("not-json", f"The JSON is nested more than {limits.JSON_NESTING} deep.")


def _has_odd_integer(text: bytes) -> bool:
    """Whether JSON may have an integer that needs `_integer`, which is slow."""
    return bool(NEGATIVE_ZERO.search(text)) or b"0" * LONG_INTEGER in text.translate(DIGITS)


def _integer(digits: str) -> int | float:
    """Parse an integer as a double would hold it: `-0` keeps its sign, huge ones are infinite."""
    return int(digits) if len(digits) < LONG_INTEGER and digits != "-0" else float(digits)

"""JSON with the numbers that other engines see."""

import json
from typing import Any

from .. import collector
from ..diagnostics import error


@collector.paused()
def parse_json(data: bytes | str) -> Any:
    """The bare words NaN and Infinity, which are not JSON, come back as strings."""
    try:
        return json.loads(data, parse_int=_integer, parse_constant=str)
    except ValueError as why:
        raise error("not-json", f"The JSON cannot be read: {why}.") from None
    except RecursionError:
        raise error("not-json", "The JSON is nested too deeply.") from None


def _integer(digits: str) -> int | float:
    """Every JSON number is a double, so `-0` keeps its sign and huge ones are infinite."""
    return int(digits) if len(digits) < 300 and digits != "-0" else float(digits)

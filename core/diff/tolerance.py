"""When two numbers count as the same."""

from math import isfinite

from ..values import Value

RELATIVE, ABSOLUTE = 1e-4, 1e-5
"""By how much two results may differ: a share of the largest component, or else an amount."""


def is_close(old: Value, new: Value, is_rotation: bool = False) -> bool:
    """Whether two values are the same within the tolerance. A rotation equals its negative."""
    if old == new:
        return True
    if type(old) is float and type(new) is float:
        old, new = (old,), (new,)
    if not (isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new)):
        return False
    if any(type(x) is not float for x in (*old, *new)):
        return all(map(is_close, old, new))
    most = max(ABSOLUTE, RELATIVE * max(map(abs, filter(isfinite, old)), default=0))
    return any(
        all(
            abs(a - sign * b) <= most or a == b or (a != a and b != b)
            for a, b in zip(old, new, strict=True)
        )
        for sign in ((1, -1) if is_rotation else (1,))
    )

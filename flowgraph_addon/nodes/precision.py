"""Keeps doubles, NaN and infinity behind Blender's fields, which hold finite single precision."""

import math
from struct import pack, unpack

LARGEST = 3.4028234663852886e38


def as_shown(number: float) -> float:
    """Return what a field holds for a number."""
    if not math.isfinite(number):
        return 0.0
    single: float = unpack("f", pack("f", max(-LARGEST, min(number, LARGEST))))[0]
    return single


def as_typed(shown: float, is_angle: bool = False) -> float:
    """Return the number that was most likely typed into a field: 0.1, not 0.10000000149."""
    if not math.isfinite(shown):
        return shown
    if is_angle and as_shown(angle := math.radians(round(math.degrees(shown), 3))) == shown:
        return angle
    candidates = (float(f"{shown:.{digits}g}") for digits in (6, 7, 8, 9))
    return next((each for each in candidates if as_shown(each) == shown), shown)


def merged(shown: tuple[float, ...], exact: str, is_angle: bool) -> tuple[float, ...]:
    """Return a field's components. Those that have not been edited keep their exact values."""
    kept = [float(part) for part in exact.split()]
    if len(kept) != len(shown):
        return tuple(as_typed(each, is_angle) for each in shown)
    return tuple(
        old if as_shown(old) == new else as_typed(new, is_angle)
        for old, new in zip(kept, shown, strict=True)
    )


def exact_text(numbers: tuple[float, ...]) -> str:
    """Return the text that `merged` takes."""
    return " ".join(map(repr, numbers))


def is_finite(exact: str) -> bool:
    return "nan" not in exact and "inf" not in exact

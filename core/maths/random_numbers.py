"""Random numbers without a generator.

A draw is a hash of where in the run it happens. So it needs no saved state, holds its value
within one flow activation, and does not depend on which other values were evaluated.
"""

from functools import lru_cache

MASK = 2**64 - 1


def draw(seed: int, frame: int, *place: int) -> float:
    """Hash some integers to a number in [0, 1)."""
    return (_mixed(_frame_bits(seed, frame), place) >> 11) / 2**53


@lru_cache(maxsize=16)
def _frame_bits(seed: int, frame: int) -> int:
    return _mixed(0, (seed, frame))


def _mixed(bits: int, parts: tuple[int, ...]) -> int:
    """Mix integers into 64 bits, each by a round of the SplitMix64 mixing function."""
    for part in parts:
        bits = (bits + part + 0x9E3779B97F4A7C15) & MASK
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
        bits ^= bits >> 31
    return bits

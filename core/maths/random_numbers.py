"""Random numbers without a generator.

A draw is a hash of where in the run it happens. So it needs no saved state, holds its value
within one flow activation, and does not depend on which other values were evaluated.
"""

MASK = 2**64 - 1


def draw(*place: int) -> float:
    """Hash some integers to a number in [0, 1), by rounds of the SplitMix64 mixing function."""
    bits = 0
    for part in place:
        bits = (bits + part + 0x9E3779B97F4A7C15) & MASK
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
        bits ^= bits >> 31
    return (bits >> 11) / 2**53

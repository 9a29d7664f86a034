"""Keeps our keys in the `user_data` of Rapier's objects, so that its bytes hold everything."""

GROUND = 0
"""The tag of the fixed body that stands for the world in a joint."""


def tag(key: int, index: int = 0) -> int:
    """Return the tag of a body or joint, or of a body's collider with some index."""
    return (key + 2**64) << 32 | index


def untag(value: int) -> tuple[int, int]:
    """Return the key and index in a tag."""
    return (value >> 32) - 2**64, value & 0xFFFF_FFFF

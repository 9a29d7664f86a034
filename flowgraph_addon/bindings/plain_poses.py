"""Converts the transform of a node for an object that is neither turned nor shifted against it.

The same formulas serve one node and many, so a frame has the same values however it is shown.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]
"""One property's values, with a row for each object."""
Number = TypeVar("Number", float, NDArray[np.float64])
Binary = Callable[[Number, Number], Number]
EULER_ORDERS = {
    order: ([*map("XYZ".index, order)], 1.0 if order in "XYZXY" else -1.0)
    for order in ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
}
"""The axes of each Euler order, and 1 if they are right-handed or else -1."""


class PlainPose(NamedTuple):
    """One of an object's transform properties, and what its value depends on besides the node's."""

    attribute: str
    unit: float = 1.0
    order: str = ""
    """The rotation mode, for Euler angles."""

    def encode(self, value: Sequence[float]) -> list[tuple[float, ...]]:
        """Return the one field's value for a node's."""
        return [self._convert(value, math.atan2, math.hypot)]

    def encode_rows(self, values: NDArray[np.float64]) -> Rows:
        """Return the property's values for those of many nodes."""
        with np.errstate(all="ignore"):
            return np.array(self._convert([*values.T], np.arctan2, np.hypot), np.float32).T

    def _convert(
        self, parts: Sequence[Number], atan2: Binary[Number], hypot: Binary[Number]
    ) -> tuple[Number, ...]:
        if self.attribute == "location":
            return parts[0] * self.unit, -parts[2] * self.unit, parts[1] * self.unit
        if self.attribute == "scale":
            return parts[0], parts[2], parts[1]
        turn = parts[3], parts[0], -parts[2], parts[1]
        return _euler_angles(turn, self.order, atan2, hypot) if self.order else turn


def _euler_angles(
    turn: Sequence[Number], order: str, atan2: Binary[Number], hypot: Binary[Number]
) -> tuple[Number, ...]:
    """Return the smaller of a quaternion's two sets of angles. This is exact near gimbal lock."""
    (i, j, k), sign = EULER_ORDERS[order]
    w, x, y, z = turn[0], sign * turn[1 + i], sign * turn[1 + j], sign * turn[1 + k]
    plus, minus = atan2(z + x, w - y), atan2(z - x, w + y)
    pitch = 2 * atan2(hypot(w + y, z - x), hypot(w - y, z + x)) - math.pi / 2
    roll, yaw = wrapped(plus - minus), wrapped(plus + minus)
    flips = abs(roll) + abs(pitch) + abs(yaw) > 1.5 * math.pi
    half = flips * math.pi
    angles = {i: roll + half, j: half + (1 - 2 * flips) * pitch, k: yaw + half}
    return wrapped(sign * angles[0]), wrapped(sign * angles[1]), wrapped(sign * angles[2])


def wrapped(angle: Number) -> Number:
    """Return an angle as one above -pi, and up to pi."""
    return math.pi - (math.pi - angle) % math.tau

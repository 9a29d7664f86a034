"""Keeps bodies from catching on the seams between tiles.

A body rests a hair's breadth inside a floor, and so meets the side of the next tile. That side is
covered by its neighbour, and a contact with a covered side is not real. So each tile stays a body
of its own, whatever its size and material, and can be moved, destroyed and told apart.
"""

from collections.abc import Sequence
from math import copysign

from ...values import Vector
from .outlines import PlacedOutline, Point, rotated
from .placements import Placements
from .spatial_index import SpatialIndex

CORNER = 0.1
"""How near to a tile's corner a contact must be to lie on a seam, in cells."""
GAP, STEP = 0.01, 0.03
"""How far a tile may be from its neighbour, and how much higher, for the two to be one surface."""
SQUARE = 1e-4
"""A normal with no more than this along an axis is at right angles to it."""
LEAN = 0.3
"""How far a normal may lean over a seam and still bear a body, which may be right above a gap."""


class TileSeams:
    """Reviews the contacts of tiles during a step."""

    def __init__(self, placements: Placements, spatial_index: SpatialIndex) -> None:
        self._placements, self._spatial_index = placements, spatial_index

    def review(self, tile: int, normal: Vector, points: Sequence[Vector]) -> Vector | None:
        """Return a contact's normal without what leads through a covered side, or else None."""
        placement = self._placements.of(tile)
        own = rotated(normal[0], normal[1], -placement.angle)
        places = [placement.from_centre(x, y) for x, y, _ in points]
        axes = [axis for axis in (0, 1) if abs(own[axis]) > SQUARE]
        free = [
            axis
            for axis in axes
            if not self._is_covered(tile, placement, axis, copysign(1.0, own[axis]), places)
        ]
        if free == axes:
            return normal
        if not free or abs(own[1 - free[0]]) > LEAN:
            return None
        x, y = (copysign(axis in free, own[axis]) for axis in (0, 1))
        return (*rotated(x, y, placement.angle), 0.0)

    def _is_covered(
        self, tile: int, placement: PlacedOutline, axis: int, sign: float, places: Sequence[Point]
    ) -> bool:
        """Return whether some points are all at a corner where one side has a neighbour."""
        out, along = placement.outline.size[axis] / 2, placement.outline.size[1 - axis] / 2
        for place in places:
            if abs(place[1 - axis]) < along - CORNER or sign * place[axis] < out - CORNER:
                return False
        most = max(along - STEP, 0.0)
        for offset in {max(-most, min(place[1 - axis], most)) for place in places}:
            probe = (offset, sign * (out + GAP)) if axis else (sign * (out + GAP), offset)
            walls = self._spatial_index.walls_at(placement.in_level(*probe))
            if all(each == tile for each in walls):
                return False
        return True

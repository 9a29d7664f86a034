"""Asks the engine which bodies lie in a region or along a line, at any moment of a frame."""

from collections.abc import Callable, Iterable
from functools import cached_property

from ... import limits
from ...physics.errors import PhysicsError
from ...physics.shape_index import ShapeIndex
from ...physics.shapes import Sphere
from ...physics.world import World
from .instances import Instances
from .outlines import THINNEST, Point, plane_pose, shape_of
from .placements import BACKLOG, Placements
from .poses import CELL
from .signals import BULK
from .values import bounded


class SpatialIndex:
    """Finds instances by their shapes. Unlike the simulation, it sees a move of the same frame."""

    def __init__(
        self,
        instances: Instances,
        placements: Placements,
        world: Callable[[], World],
        spend: Callable[[int], None],
    ) -> None:
        self._instances, self._placements = instances, placements
        self._world, self._spend = world, spend
        self._stale: tuple[set[int], set[int]] = set(), set()
        """The instances that each index has yet to hear of."""
        self._overlaps = 0

    def open_frame(self) -> None:
        """Begin a new count of the overlaps that `sunk_in` finds, which have a limit."""
        self._overlaps = 0
        backlogs, types = (self._placements.changed, *self._stale), self._instances.types
        if max(map(len, backlogs)) > len(types) + BACKLOG:
            self.__dict__.pop("_indices", None)
            for each in backlogs:
                each.clear()
            self._placements.changed.update(types)

    @cached_property
    def _indices(self) -> tuple[ShapeIndex, ShapeIndex]:
        """The instances that are not movable, and those that are. Most of the first never move."""
        return self._world().new_index(), self._world().new_index()

    def centre(self, instance: int) -> Point:
        """Return the middle of an instance's shape, in pixels. Its origin may lie elsewhere."""
        x, y, _ = self._placements.of(instance).pose_of_centre.position
        return x * CELL, 0.0 - y * CELL

    def near(self, instance: int, centre: Point, radius: float) -> list[int]:
        """Return the other bodies within a radius of a point, in pixels, oldest first."""
        if radius < 0:
            return []
        ball = Sphere(max(bounded(radius) / CELL, THINNEST / 10))
        pose = plane_pose(*_in_cells(centre))
        found = [key for index in self._both() for key in index.overlapping(ball, pose)]
        self._spend(len(found) * BULK // 16)
        bodies = (each for each in found if self._instances.has_body(each))
        return sorted(self._instances.unrelated(instance, bodies))

    def along(self, instance: int, start: Point, end: Point) -> list[int]:
        """Return the other bodies that a ray enters from outside, nearest first."""
        ends = [(*_in_cells(each), 0.0) for each in (start, end)]
        hits = sorted(hit for index in self._both() for hit in index.along(*ends))
        self._spend(len(hits) * BULK // 16)
        instances = self._instances
        entered = (key for distance, key in hits if distance > 0 and instances.has_body(key))
        return [
            each
            for each in instances.unrelated(instance, entered)
            if instances.settings(each).collides
        ]

    def sunk_in(self, instance: int) -> Iterable[int]:
        """Return what an instance overlaps by more than a pixel, of all that is not movable."""
        placement = self._placements.of(instance)
        shape = shape_of(placement.outline.shrunk(1 / CELL))
        found = self._index(False).overlapping(shape, placement.pose_of_centre)
        self._overlaps += len(found)
        if self._overlaps > 2 * limits.COLLIDER_PAIRS:
            what = f"more than {limits.COLLIDER_PAIRS:,} pairs of objects overlap"
            raise PhysicsError("physics-limit", what)
        return self._instances.unrelated(instance, filter(self._instances.has_body, found))

    def walls_at(self, point: Point) -> Iterable[int]:
        """Return the solid bodies at a point, in cells, that are not movable."""
        found = self._index(False).at((*point, 0.0))
        return filter(self._instances.is_solid, found)

    def _both(self) -> tuple[ShapeIndex, ShapeIndex]:
        return self._index(False), self._index(True)

    def _index(self, is_movable: bool) -> ShapeIndex:
        """Return one of the indices, up to date."""
        placements, changed = self._placements.all(), self._placements.changed
        if changed:
            for each in self._stale:
                each.update(changed)
            changed.clear()
        index, stale = self._indices[is_movable], self._stale[is_movable]
        for instance in stale:
            found = placements.get(instance)
            if found and self._instances.settings(instance).movable == is_movable:
                index.put(instance, shape_of(found.outline), found.pose_of_centre)
            else:
                index.remove(instance)
        stale.clear()
        return index


def _in_cells(point: Point) -> Point:
    return bounded(point[0]) / CELL, -bounded(point[1]) / CELL

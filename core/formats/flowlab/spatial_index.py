"""Finds the instances in a region: by boxes in a grid, and then by the host's exact shapes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product
from math import floor
from statistics import median

from ...values import Vector
from .instances import CELL, Instances
from .signals import BULK
from .values import bounded

Box = tuple[float, float, float, float]
"""A rectangle: its left, top, right and bottom, in pixels."""
Point = tuple[float, float]
Cell = tuple[int, int]
MOST_CELLS = 256
"""The most grid cells under which one box is filed."""
LARGE = (2**62, 0)
"""The cell for boxes that cover more than MOST_CELLS. Every search looks in it."""


class SpatialIndex:
    """A grid of the instances' boxes, which is built again in each frame that uses it."""

    def __init__(self, instances: Instances, spend: Callable[[int], None]) -> None:
        self._instances, self._spend = instances, spend
        self._boxes: dict[int, Box] = {}
        self._known: dict[int, tuple[int, Vector, Box]] = {}
        """Each instance's cached box, after the node and the matrix that it was computed for."""
        self._cells: dict[Cell, set[int]] = defaultdict(set)
        self._side = 0.0
        """The side of a cell, or 0 while there is no grid."""

    def invalidate(self) -> None:
        """Discard the grid, so that the next search builds it again."""
        self._side = 0.0
        self._instances.moved.clear()

    def box(self, instance: int) -> Box:
        """Return an instance's upright bounding box."""
        node, m = self._instances.node_of(instance), self._instances.matrix(instance)
        known = self._known.get(instance)
        if known and known[1] == m and known[0] == node:
            return known[2]
        (x0, y0, z0), (x1, y1, z1) = self._instances.level.bounds[node]
        x, y, z = (x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2
        across = (m[0] * x + m[4] * y + m[8] * z + m[12]) * CELL
        down = -(m[1] * x + m[5] * y + m[9] * z + m[13]) * CELL
        wide = (abs(m[0]) * (x1 - x) + abs(m[4]) * (y1 - y) + abs(m[8]) * (z1 - z)) * CELL
        high = (abs(m[1]) * (x1 - x) + abs(m[5]) * (y1 - y) + abs(m[9]) * (z1 - z)) * CELL
        box = around((across, down), wide, high)
        if len(self._known) > 2 * len(self._instances.types):
            self._known.clear()
        self._known[instance] = node, m, box
        return box

    def within(self, region: Box) -> list[int]:
        """Return the instances whose boxes meet a region, oldest first."""
        self._refresh()
        boxes, cells, (left, top, right, bottom) = self._boxes, self._cells, region
        covered = self._cover(region, max(len(boxes), MOST_CELLS))
        near: Iterable[int] = boxes
        if covered != [LARGE]:
            near = set().union(*[cells[each] for each in (*covered, LARGE) if each in cells])
        found, seen = [], len(covered)
        for other in near:
            box, seen = boxes[other], seen + 1
            if box[0] <= right and box[2] >= left and box[1] <= bottom and box[3] >= top:
                found.append(other)
        self._spend(seen * BULK // 16)
        return sorted(found)

    def others(self, instance: int, region: Box) -> list[int]:
        """Return the instances in a region, except one instance, its ancestors and descendants."""
        found = [other for other in self.within(region) if other != instance]
        instances = self._instances
        if not found or instance in instances.spawned:
            return found
        ancestry = instances.scene.ancestry
        above = set(ancestry(instance))
        return [
            o
            for o in found
            if o in instances.spawned or not (o in above or instance in ancestry(o))
        ]

    def touching(self, instance: int) -> list[int]:
        """Return the other instances that an instance overlaps."""
        self._refresh()
        found, shapes = self.others(instance, self._boxes[instance]), self._instances.scene.shapes
        if shapes is None:
            return found
        return [
            other for other in found if shapes.overlap(self._shape(instance), self._shape(other))
        ]

    def along(self, instance: int, start: Point, end: Point) -> list[int]:
        """Return the instances that a ray from an instance enters from outside, nearest first."""
        (left, right), (top, bottom) = map(sorted, zip(start, end, strict=True))
        hits, shapes = [], self._instances.scene.shapes
        for other in self.others(instance, (left, top, right, bottom)):
            fraction = _entry(self._boxes[other], start, end)
            if fraction is not None and shapes is not None:
                ends = [(x / CELL, -y / CELL) for x, y in (start, end)]
                fraction = shapes.ray(self._shape(other), *ends)
            if fraction is not None and fraction > 0:  # At 0, it starts in the shape.
                hits.append((fraction, other))
        return [other for _, other in sorted(hits)]

    def _shape(self, instance: int) -> tuple[int, Vector]:
        return self._instances.node_of(instance), self._instances.matrix(instance)

    def _refresh(self) -> None:
        instances, boxes, cells = self._instances, self._boxes, self._cells
        if not self._side:
            boxes.clear()
            cells.clear()
            boxes.update({instance: self.box(instance) for instance in instances.types})
            sizes = [max(box[2] - box[0], box[3] - box[1]) for box in boxes.values()]
            self._side = max(2 * median(sizes or [CELL]), 1.0)
            for instance, box in boxes.items():
                for cell in self._cover(box, MOST_CELLS):
                    cells[cell].add(instance)
        else:
            for moved in instances.moved:
                for instance in (
                    [moved] if moved in instances.spawned else instances.scene.subtree(moved)
                ):
                    if instance in instances.types:
                        self._refile(instance)
        instances.moved.clear()

    def _refile(self, instance: int) -> None:
        if instance in self._boxes:
            for cell in self._cover(self._boxes[instance], MOST_CELLS):
                self._cells[cell].discard(instance)
        self._boxes[instance] = self.box(instance)
        for cell in self._cover(self._boxes[instance], MOST_CELLS):
            self._cells[cell].add(instance)

    def _cover(self, box: Box, most: int) -> list[Cell]:
        side = self._side
        columns = range(floor(box[0] / side), floor(box[2] / side) + 1)
        rows = range(floor(box[1] / side), floor(box[3] / side) + 1)
        return list(product(columns, rows)) if len(columns) * len(rows) <= most else [LARGE]


def around(centre: Point, half_width: float, half_height: float) -> Box:
    """Return the box with a centre, a half width and a half height."""
    x, y = bounded(centre[0]), bounded(centre[1])
    wide, high = abs(bounded(half_width)), abs(bounded(half_height))
    return x - wide, y - high, x + wide, y + high


def _entry(box: Box, start: Point, end: Point) -> float | None:
    """Return the fraction of a segment at which it first lies in a box, or None."""
    enters, leaves = 0.0, 1.0
    for axis in (0, 1):
        low, high = box[axis] - start[axis], box[axis + 2] - start[axis]
        if length := end[axis] - start[axis]:
            first, last = sorted((low / length, high / length))
            enters, leaves = max(enters, first), min(leaves, last)
        elif low > 0 or high < 0:
            return None
    return enters if enters <= leaves else None

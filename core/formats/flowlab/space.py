"""Finds the instances in a region: by boxes in a grid, and then by the host's exact shapes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product
from math import floor
from statistics import median

from ...values import Vector
from .signals import BULK
from .values import bounded
from .world import CELL, World

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""
Point = tuple[float, float]
Cell = tuple[int, int]
MOST_CELLS = 256
"""A box that covers more is not filed under each."""
LARGE = (2**62, 0)
"""It is filed under this instead, where every search looks."""


class Space:
    """Derived from the poses, and built again in each frame that asks."""

    def __init__(self, world: World, spend: Callable[[int], None]) -> None:
        self._world, self._spend = world, spend
        self._boxes: dict[int, Box] = {}
        self._known: dict[int, tuple[int, Vector, Box]] = {}
        """By instance: its node, and the matrix that its box was worked out for."""
        self._cells: dict[Cell, set[int]] = defaultdict(set)
        self._side = 0.0
        """Of a cell; 0 while there is no grid."""

    def forget(self) -> None:
        self._side = 0.0
        self._world.moved.clear()

    def box(self, me: int) -> Box:
        node, m = self._world.node_of(me), self._world.matrix(me)
        known = self._known.get(me)
        if known and known[1] == m and known[0] == node:
            return known[2]
        (x0, y0, z0), (x1, y1, z1) = self._world.level.bounds[node]
        x, y, z = (x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2
        across = (m[0] * x + m[4] * y + m[8] * z + m[12]) * CELL
        down = -(m[1] * x + m[5] * y + m[9] * z + m[13]) * CELL
        wide = (abs(m[0]) * (x1 - x) + abs(m[4]) * (y1 - y) + abs(m[8]) * (z1 - z)) * CELL
        high = (abs(m[1]) * (x1 - x) + abs(m[5]) * (y1 - y) + abs(m[9]) * (z1 - z)) * CELL
        box = around((across, down), wide, high)
        if len(self._known) > 2 * len(self._world.types):
            self._known.clear()
        self._known[me] = node, m, box
        return box

    def within(self, region: Box) -> list[int]:
        """The instances whose boxes meet a region, oldest first."""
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

    def others(self, me: int, region: Box) -> list[int]:
        """The same, without an instance, and without the nodes above and below it."""
        found = [other for other in self.within(region) if other != me]
        world = self._world
        if not found or me in world.spawned:
            return found
        ancestry = world.scene.ancestry
        above = set(ancestry(me))
        return [o for o in found if o in world.spawned or not (o in above or me in ancestry(o))]

    def touching(self, me: int) -> list[int]:
        self._refresh()
        found, shapes = self.others(me, self._boxes[me]), self._world.scene.shapes
        if shapes is None:
            return found
        return [other for other in found if shapes.overlap(self._shape(me), self._shape(other))]

    def along(self, me: int, start: Point, end: Point) -> list[int]:
        """The instances that a ray from an instance enters from outside, nearest first."""
        (left, right), (top, bottom) = map(sorted, zip(start, end, strict=True))
        hits, shapes = [], self._world.scene.shapes
        for other in self.others(me, (left, top, right, bottom)):
            fraction = _entry(self._boxes[other], start, end)
            if fraction is not None and shapes is not None:
                ends = [(x / CELL, -y / CELL) for x, y in (start, end)]
                fraction = shapes.ray(self._shape(other), *ends)
            if fraction is not None and fraction > 0:  # At 0, it starts in the shape.
                hits.append((fraction, other))
        return [other for _, other in sorted(hits)]

    def _shape(self, me: int) -> tuple[int, Vector]:
        return self._world.node_of(me), self._world.matrix(me)

    def _refresh(self) -> None:
        world, boxes, cells = self._world, self._boxes, self._cells
        if not self._side:
            boxes.clear()
            cells.clear()
            boxes.update({me: self.box(me) for me in world.types})
            sizes = [max(box[2] - box[0], box[3] - box[1]) for box in boxes.values()]
            self._side = max(2 * median(sizes or [CELL]), 1.0)
            for me, box in boxes.items():
                for cell in self._cover(box, MOST_CELLS):
                    cells[cell].add(me)
        else:
            for moved in world.moved:
                for me in [moved] if moved in world.spawned else world.scene.subtree(moved):
                    if me in world.types:
                        self._refile(me)
        world.moved.clear()

    def _refile(self, me: int) -> None:
        if me in self._boxes:
            for cell in self._cover(self._boxes[me], MOST_CELLS):
                self._cells[cell].discard(me)
        self._boxes[me] = self.box(me)
        for cell in self._cover(self._boxes[me], MOST_CELLS):
            self._cells[cell].add(me)

    def _cover(self, box: Box, most: int) -> list[Cell]:
        side = self._side
        columns = range(floor(box[0] / side), floor(box[2] / side) + 1)
        rows = range(floor(box[1] / side), floor(box[3] / side) + 1)
        return list(product(columns, rows)) if len(columns) * len(rows) <= most else [LARGE]


def around(centre: Point, half_width: float, half_height: float) -> Box:
    x, y = bounded(centre[0]), bounded(centre[1])
    wide, high = abs(bounded(half_width)), abs(bounded(half_height))
    return x - wide, y - high, x + wide, y + high


def _entry(box: Box, start: Point, end: Point) -> float | None:
    """How far along a segment it first lies in a box."""
    enters, leaves = 0.0, 1.0
    for axis in (0, 1):
        low, high = box[axis] - start[axis], box[axis + 2] - start[axis]
        if length := end[axis] - start[axis]:
            first, last = sorted((low / length, high / length))
            enters, leaves = max(enters, first), min(leaves, last)
        elif low > 0 or high < 0:
            return None
    return enters if enters <= leaves else None

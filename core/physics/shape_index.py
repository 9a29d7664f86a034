"""Finds shapes by place. A world's own queries see only its last step; this sees every change."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ..values import Vector
from .bodies import Pose
from .engine_access import guarded
from .shapes import Shape, are_usable, shape_fault
from .validation import pose_fault

if TYPE_CHECKING:
    from .rapier.shape_set import ShapeSet

_Item = TypeVar("_Item")


class ShapeIndex:
    """Shapes by key, outside any simulation and any state. Without the engine, it finds nothing.

    Results come in no order. A shape or pose that the engine cannot use is left out.
    """

    def __init__(self, is_available: bool) -> None:
        self._set: ShapeSet | None = None
        if is_available:
            from .rapier import shape_set

            self._set = shape_set.ShapeSet()

    def put(self, key: int, shape: Shape, pose: Pose) -> None:
        """Add a shape, in place of any that has the key."""
        if pose_fault(pose) or shape_fault(shape):
            self.remove(key)
        elif shapes := self._set:
            guarded(lambda: shapes.put(key, shape, pose), shapes.ERRORS)

    def remove(self, key: int) -> None:
        if self._set:
            self._set.remove(key)

    def at(self, point: Vector) -> list[int]:
        """Return the keys of the shapes that hold a point."""
        return self._search(lambda shapes: shapes.at(point)) if are_usable(point) else []

    def overlapping(self, shape: Shape, pose: Pose) -> list[int]:
        """Return the keys of the shapes that overlap another."""
        if pose_fault(pose) or shape_fault(shape):
            return []
        return self._search(lambda shapes: shapes.overlapping(shape, pose))

    def along(self, start: Vector, end: Vector) -> list[tuple[float, int]]:
        """Return the distance and key of each shape on a line. One that holds `start` is at 0."""
        if not are_usable((*start, *end)) or start == end:
            return []
        return self._search(lambda shapes: shapes.along(start, end))

    def _search(self, search: Callable[[ShapeSet], list[_Item]]) -> list[_Item]:
        shapes = self._set
        return guarded(lambda: search(shapes), shapes.ERRORS) if shapes else []

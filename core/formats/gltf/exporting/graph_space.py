"""Adds the nodes that convert from a file's global space to that of one of its nodes."""

from functools import cached_property

from ....values import FLOAT4X4
from ..document import Json
from .graph_writer import GraphWriter, output


class GraphSpace:
    """The space of the node that stands for a graph's global space. The node may move in play."""

    def __init__(self, writer: GraphWriter, node: int) -> None:
        self._writer, self._node = writer, node

    def matrix(self, matrix: Json) -> Json:
        """Convert a global matrix."""
        return self._writer.math("matMul", self._inverse, matrix)

    def point(self, point: Json) -> Json:
        """Convert a global position."""
        return self._transformed(point, 1.0, self._inverse)

    def normal(self, normal: Json) -> Json:
        """Convert the global normal of a surface. A ray that misses gives NaN, which stays NaN."""
        math = self._writer.math
        turned = self._transformed(normal, 0.0, math("transpose", self._global_matrix))
        is_missing = math("isNaN", math("length", turned))
        return self._writer.select(is_missing, turned, math("normalize", turned))

    def global_point(self, point: Json) -> Json:
        """Return a position in this space as a global one."""
        return self._transformed(point, 1.0, self._global_matrix)

    def global_vector(self, vector: Json) -> Json:
        """Return a difference of positions, or an impulse, as a global one."""
        return self._transformed(vector, 0.0, self._global_matrix)

    def global_torque(self, torque: Json) -> Json:
        """Return a cross product of two vectors, such as an angular impulse, as a global one."""
        math = self._writer.math
        volume = math("determinant", self._global_matrix)
        turned = self._transformed(torque, 0.0, math("transpose", self._inverse))
        return math("mul", turned, math("combine3", volume, volume, volume))

    def _transformed(self, vector: Json, weight: float, matrix: Json) -> Json:
        math = self._writer.math
        given = math("extract3", vector)
        extended = math("combine4", *(output(given, axis) for axis in "012"), weight)
        moved = math("extract4", math("transform", extended, matrix))
        return math("combine3", *(output(moved, axis) for axis in "012"))

    def rotation(self, rotation: Json) -> Json:
        """Convert a global rotation."""
        return self._writer.math("quatMul", self._inverse_rotation, rotation)

    @cached_property
    def _global_matrix(self) -> Json:
        pointer, type_ = f"/nodes/{self._node}/globalMatrix", self._writer.type_index(FLOAT4X4)
        return self._writer.add("pointer/get", {}, pointer=pointer, type=type_)

    @cached_property
    def _inverse(self) -> Json:
        return self._writer.math("inverse", self._global_matrix)

    @cached_property
    def _inverse_rotation(self) -> Json:
        parts = self._writer.math("matDecompose", self._global_matrix)
        return self._writer.math("quatConjugate", output(parts, "rotation"))

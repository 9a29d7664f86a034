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
        math = self._writer.math
        given = math("extract3", point)
        extended = math("combine4", *(output(given, axis) for axis in "012"), 1.0)
        moved = math("extract4", math("transform", extended, self._inverse))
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

"""Converts between Mapping nodes and KHR_texture_transform."""

from typing import NamedTuple

from ...core.maths.ieee import cos, sin
from ...core.values import Value
from .shader_factors import constant, is_exclusive, value_of
from .shader_graph import ShaderGraph, ShaderSocket

MAPPING_INPUTS = ("Location", "Rotation", "Scale")


class PointMapping(NamedTuple):
    """The values of a Mapping node of the type Point."""

    location: Value = (0.0, 0.0, 0.0)
    rotation: Value = (0.0, 0.0, 0.0)
    scale: Value = (1.0, 1.0, 1.0)

    @classmethod
    def from_gltf(cls, offset: Value, angle: float, scale: Value) -> "PointMapping":
        # Blender's V axis runs the other way.
        location = (offset[0] + scale[1] * sin(angle), 1 - offset[1] - scale[1] * cos(angle), 0.0)
        return cls(location, (0.0, 0.0, angle), (*scale, 1.0))

    def to_gltf(self) -> list[Value]:
        """Return the offset, rotation and scale."""
        (u, v, _), angle, height = self.location, self.rotation[2], self.scale[1]
        return [(u - height * sin(angle), 1 - v - height * cos(angle)), angle, self.scale[:2]]


def vector_input(graph: ShaderGraph, image: ShaderSocket) -> ShaderSocket:
    """Return the input that takes an image's coordinates, before any nodes that wrap them."""
    vector = ShaderSocket(image.node.inputs["Vector"], image.groups)
    node = graph.source(vector)
    if node.is_from("COMBXYZ"):
        axis = graph.source(node.input(0))
        if any(axis.is_from("MATH", operation=each) for each in ("WRAP", "PINGPONG")):
            axis = graph.source(axis.input(0))
        if axis.is_from("SEPXYZ"):
            return axis.input(0)
    return vector


def read_mapping(graph: ShaderGraph, image: ShaderSocket) -> PointMapping:
    """Return the mapping of an Image Texture node, or the identity if glTF cannot hold it."""
    node = graph.source(vector_input(graph, image))
    if not node.is_from("MAPPING") or node.is_from("MAPPING", vector_type="NORMAL"):
        return PointMapping()
    inputs = (node.input(position) for position in (1, 2, 3))
    location, rotation, scale = (value_of(constant(graph, each) or each) for each in inputs)
    if rotation[0] or rotation[1]:
        return PointMapping()
    if node.is_from("MAPPING", vector_type="VECTOR"):
        return PointMapping(rotation=rotation, scale=scale)
    if node.is_from("MAPPING", vector_type="POINT"):
        return PointMapping(location, rotation, scale)
    # The type Texture is the inverse, which shears if it both turns and scales unevenly.
    (u, v, _), angle, (width, height, _) = location, -rotation[2], scale
    if not (width and height) or (abs(angle) > 1e-5 and abs(width - height) > 1e-5):
        return PointMapping()
    u, v = v * sin(angle) - u * cos(angle), -u * sin(angle) - v * cos(angle)
    return PointMapping((u / width, v / height, 0.0), (0.0, 0.0, angle), (1 / width, 1 / height, 1))


def mapping_holders(
    graph: ShaderGraph, image: ShaderSocket, is_alone: bool = True
) -> list[ShaderSocket] | None:
    """Return the location, rotation and scale sockets that move an image, by default it alone."""
    node = graph.source(vector_input(graph, image))
    if not node.is_from("MAPPING", vector_type="POINT") or (is_alone and not is_exclusive(node)):
        return None
    holders = [node.input(name) for name in MAPPING_INPUTS]
    is_flat = not any(value_of(holders[1])[:2])
    return holders if is_flat and not any(graph.feed(each.socket) for each in holders) else None

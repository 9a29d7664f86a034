"""Converts between a graph's global space and the world in which its bodies are simulated."""

from collections.abc import Sequence
from dataclasses import replace

from ...maths import matrix
from ...maths.vector import scale, unit
from ...scene.model import SceneModel
from ...values import Value, Vector


def scene_in_world(scene: SceneModel) -> SceneModel:
    """Return a scene with the same slots, whose top nodes lie in the world of its bodies."""
    space = scene.bodies and scene.bodies.space
    if not space:
        return scene
    nodes = [n._replace(parent=space.node) if n.parent is None else n for n in scene.nodes]
    for each in space.outside:
        nodes[each] = nodes[each]._replace(parent=None)
    return replace(scene, nodes=nodes)


class SimulationSpace:
    """Converts as the nodes do that the export adds. Without a `BodySpace`, it changes nothing."""

    def __init__(self, scene: SceneModel, slots: Sequence[Value]) -> None:
        """`scene` is one from `scene_in_world`."""
        space = scene.bodies and scene.bodies.space
        self._scene, self._slots, self._node = scene, slots, space.node if space else None

    def world_point(self, point: Vector) -> Vector:
        own = self._matrix()
        return _transformed(point, 1.0, own) if own else point

    def world_vector(self, vector: Vector) -> Vector:
        """Return a difference of positions, or an impulse, in the world."""
        own = self._matrix()
        return _transformed(vector, 0.0, own) if own else vector

    def world_torque(self, torque: Vector) -> Vector:
        """Return a cross product of two vectors, such as an angular impulse, in the world."""
        if not (own := self._matrix()):
            return torque
        turned = _transformed(torque, 0.0, matrix.transpose(matrix.inverse(own)[0]))
        return scale(turned, matrix.determinant(own))

    def graph_normal(self, normal: Vector) -> Vector:
        """Return the normal of a surface of the world in the graph's space."""
        own = self._matrix()
        return unit(_transformed(normal, 0.0, matrix.transpose(own))) if own else normal

    def _matrix(self) -> Vector | None:
        return None if self._node is None else self._scene.matrices.world(self._node, self._slots)


def _transformed(vector: Vector, weight: float, by: Vector) -> Vector:
    return matrix.transform((*vector, weight), by)[:3]

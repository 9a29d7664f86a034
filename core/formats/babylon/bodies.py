"""The scene's rigid bodies as Havok gives them to a Babylon graph."""

from dataclasses import replace
from typing import NamedTuple

from ...scene.model import NODES, SceneModel
from ...values import Value, Vector
from .scene import BabylonScene, signed
from .values import Ref

SUFFIX = "/physicsBody"
"""What a body's reference adds to that of its node."""


def use_havoks_defaults(model: SceneModel) -> None:
    """Give a scene's bodies the defaults of Babylon's physics aggregates."""
    if model.bodies:
        defaults = model.bodies.defaults
        material = defaults.material._replace(
            friction=0.2, restitution=0.2, friction_combine="minimum", restitution_combine="maximum"
        )
        defaults = defaults._replace(material=material, angular_damping=0.1, obeys_writes=False)
        model.bodies = replace(model.bodies, defaults=defaults)


def body_reference(model: SceneModel, node: int) -> Ref | None:
    """Return the value of a node's `physicsBody`."""
    return Ref(f"{NODES}/{node}{SUFFIX}") if model.bodies and node in model.bodies.bodies else None


def body_node(scene: BabylonScene, value: Value) -> int | None:
    """Return the node of the body that a value refers to, or None."""
    is_body = type(value) is Ref and value.endswith(SUFFIX)
    return scene.node(Ref(value.removesuffix(SUFFIX))) if is_body else None


class WorldAxes(NamedTuple):
    """Converts between the scene's axes and Babylon's, either way."""

    signs: Vector

    def vector(self, given: Vector) -> Vector:
        return signed(given, self.signs)

    def spin(self, given: Vector) -> Vector:
        """Convert an angular velocity, which a mirror reverses along the other two axes."""
        mirror = self.signs[0] * self.signs[2]
        return tuple([each * mirror + 0.0 for each in self.vector(given)])

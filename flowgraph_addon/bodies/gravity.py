"""A scene's gravity, in the terms of a draft that has only a factor for each body."""

from contextlib import suppress
from math import hypot, isclose
from typing import Any, NamedTuple

from bpy.types import Scene
from mathutils import Matrix, Vector

from ...core.formats.gltf.physics.tables import GRAVITY
from ..scene_map.coordinates import Z_UP_TO_Y_UP

STANDARD = hypot(*GRAVITY)


class Gravity(NamedTuple):
    pull: Vector
    """The acceleration of a body whose factor is 1, in Blender's world."""
    strength: float
    """What each body's factor is multiplied by."""

    def in_space(self, space: Matrix) -> tuple[float, ...]:
        """Return the pull in glTF's axes, within a space of Blender's world."""
        own = (Z_UP_TO_Y_UP @ space.inverted_safe()).to_3x3() @ self.pull
        return tuple(round(each, 5) + 0.0 for each in own[:])


def gravity_of(scene: Scene, imported: Any) -> Gravity:
    """Return a scene's gravity. While that is as strong as an imported file's, factors stay."""
    pull = Vector(scene.gravity[:]) * scene.use_gravity
    if scene.rigidbody_world and (weights := scene.rigidbody_world.effector_weights):
        pull *= weights.gravity
    usual = STANDARD
    with suppress(TypeError):
        usual = hypot(*imported)
    if isclose(pull.length, usual, rel_tol=1e-5):
        return Gravity(pull, 1.0)
    direction = pull.normalized() if pull.length else Vector((0, 0, -1))
    return Gravity(direction * STANDARD, round(pull.length / STANDARD, 6))

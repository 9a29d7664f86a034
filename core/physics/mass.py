"""What an impulse does to a body's velocity."""

from operator import add, mul, sub

from ..maths.quaternion import conjugate, multiply, rotate
from ..maths.vector import cross, scale
from ..values import Vector
from .bodies import Body, MassProperties, Pose, Velocity


def torque_at(point: Vector, impulse: Vector, pose: Pose, mass: MassProperties) -> Vector:
    """Return the angular impulse that an impulse gives at a point of the world."""
    centre = map(add, pose.position, rotate(mass.centre, pose.rotation))
    return cross(tuple(map(sub, point, centre)), impulse)


def after_impulse(
    body: Body, mass: MassProperties, pose: Pose, velocity: Velocity, impulse: Velocity
) -> Velocity:
    """Return a dynamic body's velocity after a linear and an angular impulse."""
    linear = scale(impulse.linear, 1.0 / mass.mass if mass.mass else 0.0)
    axes = multiply(pose.rotation, mass.orientation)
    local = rotate(tuple(map(mul, impulse.angular, body.turns_about)), conjugate(axes))
    turn = [
        each / moment if moment else 0.0 for each, moment in zip(local, mass.inertia, strict=True)
    ]
    angular = rotate(tuple(turn), axes)
    return Velocity(
        tuple(map(add, velocity.linear, map(mul, linear, body.moves_along))),
        tuple(map(add, velocity.angular, map(mul, angular, body.turns_about))),
    )

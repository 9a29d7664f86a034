"""Finds the numbers that the engine would accept and then fail on."""

from math import hypot, inf

from .bodies import Body, Collider, Joint, Pose
from .shapes import SMALLEST, are_usable, shape_fault

BAD_NUMBER = "a number is NaN, infinite or too large"


def pose_fault(pose: Pose) -> str | None:
    """Return why the engine cannot use a pose, or None if it can."""
    if not are_usable((*pose.position, *pose.rotation)):
        return BAD_NUMBER
    return "its rotation is zero" if hypot(*pose.rotation) < SMALLEST else None


def collider_fault(collider: Collider) -> str | None:
    """Return why the engine cannot use a collider, or None if it can."""
    friction, restitution, _, _, static_friction = collider.material
    amounts = (friction, restitution, static_friction or 0.0, collider.density)
    return _amount_fault(*amounts) or pose_fault(collider.pose) or shape_fault(collider.shape)


def body_fault(body: Body) -> str | None:
    """Return why the engine cannot use a body's own numbers, or None if it can."""
    if not are_usable((body.gravity_factor, *(body.centre_of_mass or ()))):
        return BAD_NUMBER
    amounts = (body.mass or 0.0, *(body.inertia or ()), body.linear_damping, body.angular_damping)
    return _amount_fault(*amounts) or pose_fault(Pose(rotation=body.inertia_orientation))


def joint_fault(joint: Joint) -> str | None:
    """Return why the engine cannot use a joint, or None if it can."""
    numbers, amounts = [], []
    for _, low, high, stiffness, damping in joint.limits:
        if low > high:
            return "a limit's minimum is above its maximum"
        numbers += [0.0 if low == -inf else low, 0.0 if high == inf else high]
        amounts += [stiffness or 0.0, damping]
    for _, position, velocity, stiffness, damping, max_force, _ in joint.drives:
        numbers += [position, velocity]
        amounts += [stiffness, damping, 0.0 if max_force > 1.0 else max_force]
    if not are_usable(numbers):
        return BAD_NUMBER
    return (
        _amount_fault(*amounts) or pose_fault(joint.first_frame) or pose_fault(joint.second_frame)
    )


def _amount_fault(*amounts: float) -> str | None:
    if not are_usable(amounts):
        return BAD_NUMBER
    return "a mass, friction or other amount is negative" if min(amounts, default=0) < 0 else None

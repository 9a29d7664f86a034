"""Rapier's joints, from a joint's description."""

from collections.abc import Iterator

import rapier3d as rp

from ..bodies import Joint, JointLimit
from ..shapes import LARGEST
from .colliders import isometry

_AXIS = rp.JointAxis
AXES = (_AXIS.LIN_X, _AXIS.LIN_Y, _AXIS.LIN_Z, _AXIS.ANG_X, _AXIS.ANG_Y, _AXIS.ANG_Z)
RIGID = (1e7, 1e4)
"""The stiffness and damping, for each unit of mass, of a spring that stands for a rod."""


def rapier_joints(joint: Joint) -> Iterator[rp.GenericJoint]:
    """Yield the joints that together do what one describes.

    One of Rapier's has a single limit and motor for each axis, and couples only one set of axes.
    """
    main = _blank(joint)
    for limit in joint.limits:
        axes, low, high, stiffness, _ = limit
        is_coupled = len(axes) == 2 or (len(axes) == 3 and axes[0] < 3)
        if stiffness is None and high == 0.0 and (low == 0.0 or len(axes) > 1):
            main.lock_axes(_mask(axes))
        elif low == high and (stiffness is not None or (is_coupled and axes[0] < 3)):
            yield _spring(joint, limit)
        elif is_coupled:
            coupled = _blank(joint)
            coupled.coupled_axes = _mask(axes)
            coupled.set_limits(AXES[min(axes)], max(low, 0.0), min(high, LARGEST))
            yield coupled
        else:
            for axis in axes:
                least = low if len(axes) == 1 else -high
                main.set_limits(AXES[axis], max(least, -LARGEST), min(high, LARGEST))
    for axis, position, velocity, stiffness, damping, max_force, is_acceleration in joint.drives:
        main.set_motor(AXES[axis], position, velocity, stiffness, damping)
        main.set_motor_max_force(AXES[axis], min(max_force, 1e30))
        main.set_motor_model(AXES[axis], _model(is_acceleration))
    yield main


def _spring(joint: Joint, limit: JointLimit) -> rp.GenericJoint:
    axes, length, _, stiffness, damping = limit
    made = _blank(joint)
    if len(axes) > 1 and axes[0] < 3 and length:
        made.coupled_axes, axes = _mask(axes), (min(axes),)
    for axis in axes:
        strength = RIGID if stiffness is None else (stiffness, damping)
        made.set_motor_position(AXES[axis], length, *strength)
        made.set_motor_model(AXES[axis], _model(stiffness is None))
    return made


def _blank(joint: Joint) -> rp.GenericJoint:
    made = rp.GenericJoint(rp.JointAxesMask.empty())
    made.local_frame1, made.local_frame2 = isometry(joint.first_frame), isometry(joint.second_frame)
    made.contacts_enabled = joint.bodies_collide
    return made


def _mask(axes: tuple[int, ...]) -> rp.JointAxesMask:
    return rp.JointAxesMask(sum(1 << axis for axis in set(axes)))


def _model(is_acceleration: bool) -> rp.MotorModel:
    return rp.MotorModel.ACCELERATION_BASED if is_acceleration else rp.MotorModel.FORCE_BASED

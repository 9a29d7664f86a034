"""The limits that Rapier lacks: a soft range, and a least distance or angle over several axes.

Before each step, such a limit becomes a spring or a rod if the joint is past it, or else nothing.
"""

from collections.abc import Iterator
from math import asin, copysign, hypot
from operator import add, sub

from ..maths.quaternion import conjugate, multiply, rotate
from ..values import Vector
from .bodies import Joint, JointLimit, Pose


def is_soft(limit: JointLimit) -> bool:
    """Whether the engine needs `as_now` for a limit."""
    axes, low, high, stiffness, _ = limit
    if len(axes) > 1 and low > 0 and (low < high or axes[0] >= 3):
        return stiffness is not None or axes[0] < 3 or len(axes) == 3
    return stiffness is not None and low < high


def as_now(joint: Joint, first: Pose, second: Pose) -> Joint:
    """Return a joint as the engine can simulate it, while its bodies have some poses."""
    (start, turn), (end, other) = (
        (tuple(map(add, pose.position, rotate(at, pose.rotation))), multiply(pose.rotation, own))
        for pose, (at, own) in ((first, joint.first_frame), (second, joint.second_frame))
    )
    *sines, w = multiply(conjugate(turn), other)
    angles = (2 * asin(min(max(each * copysign(1.0, w), -1.0), 1.0)) for each in sines)
    offsets = (*rotate(tuple(map(sub, end, start)), conjugate(turn)), *angles)
    limits = (_as_now(each, offsets) if is_soft(each) else (each,) for each in joint.limits)
    return joint._replace(limits=tuple(each for own in limits for each in own))


def _as_now(limit: JointLimit, offsets: Vector) -> Iterator[JointLimit]:
    axes, low, high, stiffness, _ = limit
    amount = offsets[axes[0]] if len(axes) == 1 else hypot(*(offsets[each] for each in axes))
    if stiffness is None:
        yield limit._replace(low=0.0)
    if not (amount < low or (amount > high and stiffness is not None)):
        return
    bound = min(max(amount, low), high)
    if len(axes) == 1 or axes[0] < 3:
        yield limit._replace(low=bound, high=bound)
        return
    for axis in axes if amount else ():
        target = round(offsets[axis] * bound / amount, 3)
        yield limit._replace(axes=(axis,), low=target, high=target)

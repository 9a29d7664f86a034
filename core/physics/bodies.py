"""Bodies, colliders and joints as immutable data, and what a world reports about them."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Literal, NamedTuple

from ..maths import quaternion
from ..values import Vector
from .shapes import Shape

ZERO: Vector = (0.0, 0.0, 0.0)
EVERY_GROUP = 0xFFFF_FFFF

BodyType = Literal["static", "kinematic", "dynamic"]
"""A kinematic body keeps its velocity, or goes where it is moved, and nothing pushes it."""
Combine = Literal["average", "minimum", "maximum", "multiply"]
COMBINE_ORDER: tuple[Combine, ...] = ("average", "minimum", "maximum", "multiply")
"""Where two materials name different rules, the earlier one holds, as in glTF's draft."""
ContactReview = Callable[[int, Vector, Sequence[Vector]], Vector | None]
"""Takes a body's key, and the normal out of it and the points on it of one contact.

It returns the normal to use, or None to drop the contact. It must depend only on the run's state.
"""
Moved = list[tuple[int, Vector, Vector]]
"""The key, position and rotation of each body that was awake in a step."""


class Pose(NamedTuple):
    position: Vector = ZERO
    rotation: Vector = quaternion.IDENTITY


class Velocity(NamedTuple):
    """The velocity of a body's centre of mass, and its spin in radians, in the world's axes."""

    linear: Vector = ZERO
    angular: Vector = ZERO


class Material(NamedTuple):
    """A surface. Without a rule, the other surface's rule holds, or else the average."""

    friction: float = 0.6
    restitution: float = 0.0
    friction_combine: Combine | None = None
    restitution_combine: Combine | None = None
    static_friction: float | None = None
    """The friction while nothing slides, if that differs."""


class Filter(NamedTuple):
    """Two colliders meet if each is in one of the 32 groups that the other's mask has."""

    groups: int = EVERY_GROUP
    mask: int = EVERY_GROUP


class Collider(NamedTuple):
    shape: Shape
    pose: Pose = Pose()
    """Where it is on its body."""
    material: Material = Material()
    filter: Filter = Filter()
    is_sensor: bool = False
    """Whether it only notices overlaps. A sensor adds no mass."""
    density: float = 1.0
    notices_all: bool = False
    """Whether it also touches colliders when neither body is dynamic.

    Without this, a sensor notices all except that a static one ignores static colliders.
    """
    skin: float = 0.0
    """How far beyond its shape it holds solid colliders off."""
    is_reviewed: bool = False
    """Whether a step's `ContactReview` is asked about its contacts with dynamic bodies."""

    @property
    def is_solid(self) -> bool:
        """Whether anything can rest against it."""
        return bool(self.filter.groups) and not self.is_sensor


class Body(NamedTuple):
    """A rigid body. What is None of its mass properties follows from its colliders."""

    type: BodyType = "dynamic"
    colliders: tuple[Collider, ...] = ()
    mass: float | None = None
    """The mass. For 0, nothing changes the body's linear velocity."""
    centre_of_mass: Vector | None = None
    inertia: Vector | None = None
    """The principal moments. For 0, nothing changes the spin about that axis."""
    inertia_orientation: Vector = quaternion.IDENTITY
    gravity_factor: float = 1.0
    linear_damping: float = 0.0
    angular_damping: float = 0.0
    moves_along: tuple[bool, bool, bool] = (True, True, True)
    """The world's axes along which forces move it. Locking one may take away its friction."""
    turns_about: tuple[bool, bool, bool] = (True, True, True)
    is_enabled: bool = True
    """A disabled body keeps its pose and velocity, and nothing meets it. Its joints do nothing."""
    rest_speed: float | None = None
    """The speed and spin below which it soon falls asleep, if not the engine's own."""


class MassProperties(NamedTuple):
    mass: float = 1.0
    centre: Vector = ZERO
    inertia: Vector = (1.0, 1.0, 1.0)
    orientation: Vector = quaternion.IDENTITY


class JointLimit(NamedTuple):
    """Keeps a joint's offset within a range. Over several axes, that is a distance or a cone."""

    axes: tuple[int, ...]
    """0 to 2 are along X, Y and Z of the joint's first frame, and 3 to 5 are about them."""
    low: float = 0.0
    high: float = 0.0
    stiffness: float | None = None
    """Makes a spring of it, which pulls from beyond the range."""
    damping: float = 0.0


class JointDrive(NamedTuple):
    """A motor: stiffness * (position - present) + damping * (velocity - present)."""

    axis: int
    """An axis as in `JointLimit`."""
    position: float = 0.0
    velocity: float = 0.0
    stiffness: float = 0.0
    damping: float = 0.0
    max_force: float = inf
    is_acceleration: bool = False
    """Whether the force is multiplied by the mass that it moves."""


class Joint(NamedTuple):
    """Ties a frame on one body to a frame on another. None in place of a body is the world."""

    first: int | None
    second: int | None
    first_frame: Pose = Pose()
    second_frame: Pose = Pose()
    limits: tuple[JointLimit, ...] = ()
    drives: tuple[JointDrive, ...] = ()
    bodies_collide: bool = False


class Touch(NamedTuple):
    """One of a body's colliders touches or overlaps one of another's. Colliders are indices."""

    collider: int
    other: int
    other_collider: int


class Contact(NamedTuple):
    """One point at which a body touches another."""

    touch: Touch
    point: Vector
    normal: Vector
    """Points from the body towards the other."""
    distance: float
    """Negative where the two overlap."""
    impulse: float


class RayHit(NamedTuple):
    body: int
    collider: int
    fraction: float
    normal: Vector

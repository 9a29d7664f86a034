"""Which of a scene's nodes are rigid bodies. The numbers that a graph may change are in slots."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from ..physics.bodies import Combine, Filter, Material
from ..physics.shapes import Shape
from ..values import Vector

ShapeKind = Literal["sphere", "box", "capsule", "cylinder", "plane"]


class MotionSlot(IntEnum):
    """The slots of a body's motion, from its first. A mass property of NaN is computed."""

    IS_KINEMATIC = 0
    GRAVITY_FACTOR = 1
    MASS = 2
    CENTRE_OF_MASS = 3
    INERTIA = 4
    INERTIA_ORIENTATION = 5
    LINEAR_VELOCITY = 6
    ANGULAR_VELOCITY = 7


class ImplicitShape(NamedTuple):
    kind: ShapeKind
    slots: range
    """Its sizes: a radius; a size; a height and two radii; or two sizes and `doubleSided`."""


class SceneMaterial(NamedTuple):
    slots: range
    """The static friction, the dynamic friction and the restitution."""
    friction_combine: Combine | None
    restitution_combine: Combine | None


class SceneCollider(NamedTuple):
    node: int
    shape: ImplicitShape | Shape
    material: SceneMaterial | None
    filter: Filter
    is_trigger: bool


class SceneBody(NamedTuple):
    """A node with a motion and the colliders below it, or the collider and trigger of any other."""

    motion: int | None
    """The first of its `MotionSlot`s. A static body has none."""
    colliders: tuple[SceneCollider, ...]
    linear_damping: float | None = None
    angular_damping: float | None = None

    @property
    def slots(self) -> Iterator[int]:
        """The slots of its motion, shapes and materials."""
        if self.motion is not None:
            yield from range(self.motion, self.motion + len(MotionSlot))
        for _, shape, material, _, _ in self.colliders:
            yield from shape.slots if isinstance(shape, ImplicitShape) else ()
            yield from material.slots if material else ()


class SceneLimit(NamedTuple):
    axes: tuple[int, ...]
    slots: range
    """The minimum, maximum, stiffness and damping."""


class SceneDrive(NamedTuple):
    axis: int
    is_acceleration: bool
    slots: range
    """The position, velocity, stiffness, damping and greatest force."""


class SceneJoint(NamedTuple):
    nodes: tuple[int, int]
    bodies: tuple[int | None, int | None]
    """The body that each of the nodes is part of, or None for the world."""
    limits: tuple[SceneLimit, ...]
    drives: tuple[SceneDrive, ...]
    collision: int
    """The slot that says whether the two bodies collide."""

    @property
    def slots(self) -> list[int]:
        parts = [*(each.slots for each in self.limits), *(each.slots for each in self.drives)]
        return [self.collision, *(slot for part in parts for slot in part)]


class BodyDefaults(NamedTuple):
    """What holds where the file is silent. A format's viewer may have its own."""

    material: Material = Material()
    angular_damping: float = 0.0
    obeys_writes: bool = True
    """Whether a graph moves a dynamic body by writing its node's transform."""


class BodySpace(NamedTuple):
    """Where a graph's global space lies in a host's world, in which the bodies are simulated."""

    node: int
    """The node that stands for the graph's space. The scene's top nodes move with it."""
    outside: tuple[int, ...]
    """The nodes that lie in the host's world itself, whatever their parents are."""
    scale: float
    """The size in that world of one of the graph's metres, in which linear velocities are."""
    gravity: Vector


@dataclass(frozen=True, slots=True, repr=False)
class SceneBodies:
    """A scene's bodies and joints, each by its node. That is also its key in a `World`."""

    bodies: Mapping[int, SceneBody]
    joints: Mapping[int, SceneJoint]
    triggers: Mapping[int, tuple[tuple[int, int], ...]]
    """For each node with a trigger, the body and the collider's index of each of its parts."""
    owners: Mapping[int, int]
    """For each node at or below one with a motion, the nearest such."""
    filters: tuple[Filter, ...]
    gravity: Vector
    nodes: frozenset[int]
    """The nodes whose transforms matter: bodies, colliders, joints and all above them."""
    defaults: BodyDefaults = field(default_factory=BodyDefaults)
    switch: int | None = None
    """A slot that a host may turn off. Then no time passes, and bodies are where it puts them."""
    space: BodySpace | None = None

    def __repr__(self) -> str:
        return f"<{len(self.bodies)} bodies>"

    @property
    def described_nodes(self) -> set[int]:
        """The nodes that are bodies, colliders, triggers or the ends of joints."""
        colliders = (each.node for body in self.bodies.values() for each in body.colliders)
        ends = (node for each in self.joints.values() for node in each.nodes)
        return {*self.bodies, *self.triggers, *colliders, *ends}

    @property
    def slots(self) -> set[int]:
        """The slots of all motions, shapes, materials and joints that are used."""
        users: list[SceneBody | SceneJoint] = [*self.bodies.values(), *self.joints.values()]
        return {slot for each in users for slot in each.slots}

"""Instances that are attached to another. They have no body, and go where their parent goes."""

from typing import NamedTuple

from ...runtime.state import State
from .instances import Instances
from .outlines import Point
from .values import bounded


class Attachment(NamedTuple):
    """How an instance is attached to its parent."""

    parent: int
    offset: Point
    """In pixels from the parent's origin."""
    turns: bool
    """Whether it turns and scales with the parent."""
    angle: float = 0.0
    size: Point = (1.0, 1.0)
    """The parent's angle and size when it was last followed."""


class Attachments:
    """The attached instances of a level."""

    def __init__(self, state: State, instances: Instances) -> None:
        self._instances = instances
        self.all: dict[int, Attachment] = state.table("flowlab/attachments")
        """By attached instance. Each comes after its parent."""
        self._children: dict[int, tuple[int, ...]] = state.table("flowlab/attached")
        instances.tables[None] += [self.all, self._children]

    def attach(self, instance: int, how: Attachment) -> None:
        """Attach an instance that has just been spawned."""
        instances = self._instances
        self.all[instance] = how
        self._children[how.parent] = (*self.of(how.parent), instance)
        instances.own_settings[instance] = instances.settings(instance)._replace(
            movable=False, solid=False, collisions=False
        )
        self.follow(instance)

    def of(self, parent: int) -> list[int]:
        """Return the instances that are attached to one, oldest first."""
        return [each for each in self._children.get(parent, ()) if each in self.all]

    def root_of(self, instance: int) -> int:
        """Return the instance that carries an attached one, and is not attached itself."""
        while instance in self.all:
            instance = self.all[instance].parent
        return instance

    def follow(self, instance: int) -> None:
        """Put an attached instance where its parent now has it."""
        instances, how = self._instances, self.all[instance]
        (across, down), parent = how.offset, how.parent
        if not how.turns:
            x, y = instances.position(parent)
            instances.move(instance, x + bounded(across), y + bounded(down))
            return
        angle = instances.angle(parent)
        size = (instances.size(parent, 0), instances.size(parent, 1))
        instances.move(instance, *instances.offset(parent, across * size[0], down * size[1]))
        if angle != how.angle:
            instances.turn(instance, instances.angle(instance) + angle - how.angle)
        for axis, (now, before) in enumerate(zip(size, how.size, strict=True)):
            if now != before:
                own = instances.size(instance, axis) / before if before else 1.0
                instances.resize(instance, (axis,), own * now)
        self.all[instance] = how._replace(angle=angle, size=size)

    def follow_all(self) -> None:
        for instance in self.all:
            self.follow(instance)

    def destroy_orphans(self) -> None:
        """Destroy what is attached to a destroyed instance."""
        destroyed = self._instances.destroyed
        for instance, how in self.all.items() if destroyed else ():
            if how.parent in destroyed:
                destroyed[instance] = None

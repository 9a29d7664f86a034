"""Gives the instances bodies in the run's physics world, and moves them as their bodies move.

An instance's pose stays in its node, where behaviours and the host change it. Before each step,
whatever is no longer where the engine last left it is put there.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import compress
from math import atan2, remainder, tau
from operator import ne
from typing import NamedTuple

from ...physics.bodies import Body, Collider, Joint, JointLimit, Material, Pose, Velocity
from ...physics.world import World
from ...runtime.machine import Machine
from .instances import Instances
from .outlines import FrontOutline, PlacedOutline, Point, colliders_of, plane_pose, rotated
from .physics_settings import CAPSULE, POLYGON, RECTANGLE, BodySettings, LevelSettings
from .placements import Placements
from .poses import CELL, PIXELS_A_SECOND
from .seams import TileSeams
from .spatial_index import SpatialIndex
from .values import bounded

SPEED = PIXELS_A_SECOND / CELL
"""A velocity of 1, in cells a second."""
GRAVITY = SPEED / 2
"""A gravity of 1, in cells a second squared. With 45, an Impulse of 10 jumps nearly two cells."""
DRAG = 0.1
"""The damping, for each second, of a drag of 1."""
SKIN = 0.015
"""How much of a moving body is not in its shape, which would else graze each seam at speed."""
FASTEST = 400.0
"""The engine's highest speed, in cells or radians a second."""


class BodyPlan(NamedTuple):
    """All that decides what an instance's body is like."""

    settings: BodySettings
    outline: FrontOutline
    regions: tuple[FrontOutline, ...]
    drag: float
    is_enabled: bool
    is_loose: bool


class Bodies:
    """The bodies of a level's instances, under the instances' ids."""

    def __init__(
        self,
        machine: Machine,
        instances: Instances,
        placements: Placements,
        spatial_index: SpatialIndex,
    ) -> None:
        self._machine, self._instances = machine, instances
        self._placements, self._spatial_index = placements, spatial_index
        self._seams = TileSeams(placements, spatial_index)
        self.are_simulated = any(each.movable for each in instances.level.bodies)
        """Whether the level needs the engine. A behaviour that does says so when it is linked."""
        self._regions: dict[int, list[FrontOutline]] = defaultdict(list)
        """The regions of each type's Sensors. A body's colliders begin with its lineage's."""
        self._listening: set[int] = set()
        """The types that have a Collision or a Sensor, or whose ancestors do."""
        table = machine.state.table
        self._known: dict[int, PlacedOutline] = table("flowlab/bodies")
        """Where the world has each instance."""
        self._changed: dict[int, None] = table("flowlab/changed bodies")
        self._level: dict[None, LevelSettings] = table("flowlab/level physics")
        self._spins: dict[int, float] = table("flowlab/spins")
        """The spin of the instances that the engine does not turn, in turns a second."""
        self.loose: dict[int, None] = table("flowlab/loose")
        """The instances that have contacts with any other. The rest have none with each other.

        They are movable, have been moved, have a region, or began by overlapping a listener.
        """
        self._joined: dict[int, tuple[int, ...]] = table("flowlab/joined")
        """By instance, those that it has been joined to. Each is the key of its joint."""
        instances.tables[None] += [self._spins, self.loose, self._joined]

    @property
    def world(self) -> World:
        return self._machine.physics

    @property
    def level_settings(self) -> LevelSettings:
        return self._level.get(None, self._instances.level.levels.physics)

    def set_level_settings(self, settings: LevelSettings) -> None:
        if settings.drag != self.level_settings.drag:
            self._changed.update(self.loose)
        self._level[None] = settings

    def listen(self, type_: int, region: FrontOutline | None = None) -> None:
        """Note, while linking, that a type wants its contacts, or what is in a region."""
        self.are_simulated = True
        types = enumerate(self._instances.level.types)
        self._listening.update(index for index, each in types if type_ in each.lineage)
        if region:
            self._regions[type_].append(region)

    def reset(self, staying: Collection[int], settings: LevelSettings) -> None:
        """Remove the bodies of all but some instances, for a level to begin."""
        for instance in [each for each in self._known if each not in staying]:
            self.world.remove(instance)
            del self._known[instance]
        self._changed.clear()
        self._changed.update(dict.fromkeys(self._known))
        self._level[None] = settings

    def restore(
        self, velocities: Iterable[tuple[int, Velocity]], joints: Iterable[tuple[int, Joint]]
    ) -> None:
        """Give every instance its body now, with the velocities and joints of a saved game."""
        if self.are_simulated:
            self._update_all()
        for instance, velocity in velocities:
            self.world.set_velocity(instance, *velocity)
        for key, joint in joints:
            self.join(key, joint)

    def join(self, key: int, joint: Joint) -> None:
        """Add a joint. Its second body goes along when a behaviour places its first."""
        self.world.set_joint(key, joint)
        if joint.first is not None:
            kept = (e for e in self._joined.get(joint.first, ()) if e in self.world.joints)
            self._joined[joint.first] = tuple(dict.fromkeys([*kept, key]))

    @contextmanager
    def flipping(self, instance: int) -> Iterator[None]:
        """Have an instance's joints stay where they are, though mirroring turns its body."""
        world = self.world if self._joined else None
        keys = (*self._joined.get(instance, ()), instance)
        if not (world and (keys := tuple(filter(world.joints.__contains__, keys)))):
            yield
            return
        self.update(instance)
        before = self._placements.of(instance).angle
        yield
        back = before - self._placements.of(instance).angle
        for key in keys:
            joint = world.joints[key]
            if key == instance:
                joint = joint._replace(second_frame=_turned(joint.second_frame, back))
            else:
                joint = joint._replace(first_frame=_turned(joint.first_frame, back))
            world.set_joint(key, joint)
        self.update(instance, carries=False)

    def step(self, seconds: float) -> None:
        """Simulate for a time, and give the instances their bodies' poses."""
        instances, level = self._instances, self.level_settings
        seconds *= level.speed / 100
        for instance, spin in self._spins.items():
            if instance not in instances.disabled:
                instances.turn(instance, instances.angle(instance) + spin * 360 * seconds)
        if not self.are_simulated:
            return
        self._update_all()
        world, known = self.world, self._known
        world.gravity = level.gravity_x * GRAVITY, -level.gravity_y * GRAVITY, 0.0
        poses = world.step(seconds, self._seams.review)
        if instances.nested:  # A sleeping body stays behind too, when its parent moves.
            resting = instances.nested.keys() & self.loose.keys() - {each[0] for each in poses}
            poses += [(each, *world.pose(each)) for each in resting]
            poses.sort(key=lambda each: instances.nested.get(each[0], 0))
        moved = []
        for instance, (x, y, depth), (_, _, z, w) in poses:
            settings = instances.settings(instance)
            if settings.movable:
                moved.append(instance)
                if abs(depth) > 1e-3:
                    self._return_to_plane(instance)
                instances.move(instance, x * CELL, -y * CELL)
                if settings.rotates:
                    turn = 2 * atan2(z, w) - self._placements.of(instance).angle
                    instances.turn_in_level(instance, remainder(turn, tau))
        placements = self._placements.all()
        for instance in moved:
            known[instance] = placements[instance]

    def change(self, instance: int) -> None:
        """Note that an instance's settings have changed, or whether it is enabled."""
        if self.are_simulated:
            self._changed[instance] = None

    def is_movable(self, instance: int) -> bool:
        """Return whether an instance has a body that can be pushed. A new one gets its own now."""
        if instance not in self._known and self._instances.settings(instance).movable:
            self.update(instance)
        return instance in self._known and self._instances.settings(instance).movable

    def mass(self, instance: int) -> float:
        return _mass(self._instances.settings(instance), self._placements.of(instance).outline)

    def velocity(self, instance: int) -> Point:
        """Return a movable instance's velocity in Flowlab's units, with y downwards."""
        x, y, _ = self.world.velocity(instance).linear
        return x / SPEED, -y / SPEED

    def set_velocity(self, instance: int, across: float, down: float) -> None:
        self.world.set_velocity(instance, (_capped(across * SPEED), _capped(-down * SPEED), 0.0))

    def spin(self, instance: int) -> float:
        """Return an instance's spin, in clockwise turns a second."""
        if self._is_turned_by_engine(instance):
            return 0.0 - self.world.velocity(instance).angular[2] / tau
        return self._spins.get(instance, 0.0)

    def set_spin(self, instance: int, turns: float) -> None:
        if self._is_turned_by_engine(instance):
            self.world.set_velocity(instance, angular=(0.0, 0.0, _capped(-turns * tau)))
        elif turns:
            self._spins[instance] = bounded(turns)
        else:
            self._spins.pop(instance, None)

    def regions_of(self, type_: int) -> tuple[FrontOutline, ...]:
        if not self._regions:
            return ()
        lineage = self._instances.level.types[type_].lineage
        return tuple(region for each in lineage for region in self._regions.get(each, ()))

    def update(self, instance: int, carries: bool = True) -> None:
        """Add, move, change or remove an instance's body, as the instance now is."""
        world, instances = self.world, self._instances
        now, before = self._placements.all().get(instance), self._known.get(instance)
        if now is None:
            self._known.pop(instance, None)
            self.loose.pop(instance, None)
            world.remove(instance)
            return
        self._known[instance], settings = now, instances.settings(instance)
        was_loose = instance in self.loose
        regions = self.regions_of(instances.types[instance]) if settings.collides else ()
        if settings.movable or regions or (before != now if before else self._overlaps(instance)):
            self.loose[instance] = None
        if before and before[:3] != now[:3]:
            world.place(instance, now.pose)
            for other in self._joined.get(instance, ()) if carries else ():
                self._carry(other, before, now)
            if was_loose and before.outline == now.outline and instance not in self._changed:
                return
        drag, is_enabled = self.level_settings.drag, instance not in instances.disabled
        body = _body(
            BodyPlan(settings, now.outline, regions, drag, is_enabled, instance in self.loose)
        )
        if before:
            world.change(instance, body)
        else:
            world.add(instance, body, now.pose)
            # A hull's normals lean a little out of the plane. Other joints have their objects' ids.
            if settings.movable and now.outline.shape in (CAPSULE, POLYGON):
                world.set_joint(-1 - instance, Joint(None, instance, limits=(JointLimit((2,)),)))

    def _carry(self, other: int, before: PlacedOutline, now: PlacedOutline) -> None:
        """Move a joined instance as the one that it is fixed to has been. A string only pulls."""
        joint, own = self.world.joints.get(other), self._known.get(other)
        if joint is None or joint.limits[0].high or own is None:
            return
        if own == self._placements.all().get(other):  # Or else a behaviour has placed it too.
            turn = now.angle - before.angle
            x, y = rotated(own.x - before.x, own.y - before.y, turn)
            self._instances.move(other, (now.x + x) * CELL, -(now.y + y) * CELL)
            self._instances.turn_in_level(other, remainder(turn, tau))
            self.update(other)

    def _update_all(self) -> None:
        placements, known = self._placements.all(), self._known
        stale = set(self._changed)
        if placements != known:
            stale.update(
                compress(placements, map(ne, placements.values(), map(known.get, placements)))
            )
            stale.update(known.keys() - placements.keys())
        for instance in sorted(stale):
            self.update(instance)
        self._changed.clear()

    def _return_to_plane(self, instance: int) -> None:
        """Undo a drift in depth. To lock that axis would take away the body's friction."""
        (x, y, _), rotation = self.world.pose(instance)
        self.world.place(instance, Pose((x, y, 0.0), rotation))
        self.set_velocity(instance, *self.velocity(instance))

    def _overlaps(self, instance: int) -> bool:
        """Return whether a new instance that is not movable lies in another, and either listens."""
        types, listening = self._instances.types, self._listening
        listens = types[instance] in listening
        if not (listens or (listening and instance in self._instances.spawned)):
            return False
        return any(listens or types[o] in listening for o in self._spatial_index.sunk_in(instance))

    def _is_turned_by_engine(self, instance: int) -> bool:
        return self._instances.settings(instance).rotates and self.is_movable(instance)


def _turned(frame: Pose, angle: float) -> Pose:
    """Return a frame in the plane, turned about its body's origin."""
    (x, y, _), (_, _, z, w) = frame
    return plane_pose(*rotated(x, y, angle), 2 * atan2(z, w) + angle)


def _capped(speed: float) -> float:
    return max(-FASTEST, min(speed, FASTEST))


def _mass(settings: BodySettings, outline: FrontOutline) -> float:
    """Return a mass, which is 1 for one cell at the usual density, whatever the shape."""
    area = min(outline.size[0] * outline.size[1], 1e6)
    return area * settings.density / BodySettings().density


@lru_cache(maxsize=1024)
def _body(plan: BodyPlan) -> Body:
    settings, outline, regions, drag, is_enabled, is_loose = plan
    material = Material(settings.friction / 100, settings.bounce / 100, "minimum", "maximum")
    colliders: list[Collider] = [colliders_of(each, material, True)[0] for each in regions]
    if settings.collides:
        skin = min(SKIN, min(outline.size) / 4) if settings.movable and settings.solid else 0.0
        own = colliders_of(outline.shrunk(skin), material, not settings.solid)
        colliders += [each._replace(skin=skin) for each in own]
    if not settings.movable:
        is_tile = outline.shape in (RECTANGLE, POLYGON)
        still = (each._replace(notices_all=is_loose, is_reviewed=is_tile) for each in colliders)
        return Body("static", tuple(still), is_enabled=is_enabled)
    return Body(
        "dynamic",
        tuple(colliders),
        _mass(settings, outline),
        gravity_factor=float(settings.affected_by_gravity),
        linear_damping=drag * DRAG,
        angular_damping=drag * DRAG,
        turns_about=(False, False, settings.rotates),
        rest_speed=0.01,
        is_enabled=is_enabled,
    )

"""Which instances of a level are alive, with their types and physics settings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from math import cos, radians, sin

from ...maths import matrix
from ...runtime.state import State
from ...scene.model import HOVERABLE, SELECTABLE, VISIBLE, SceneModel
from ...values import Value
from .level import Level
from .physics_settings import FORWARD, BodySettings
from .poses import InstancePoses, SpawnedInstance


class Instances(InstancePoses):
    """The living instances of a level. Loading, spawning and destroying change them."""

    def __init__(self, level: Level, scene: SceneModel, state: State) -> None:
        super().__init__(level, scene, state)
        self.types: dict[int, int] = state.table("flowlab/instances")
        """The object type of each instance, in the order that the instances evaluate."""
        self.own_settings: dict[int, BodySettings] = state.table("flowlab/materials")
        """The settings of the instances whose bodies differ from their types'."""
        self.disabled: dict[int, None] = state.table("flowlab/disabled")
        self.emitters: dict[int, int] = state.table("flowlab/emitters")
        """By emitted instance, the instance that emitted it. The two never collide."""
        self.destroyed: dict[int, None] = state.table("flowlab/doomed")
        """The instances to remove when the next frame begins."""
        self.tables: dict[int | None, list[dict[int, Value]]] = defaultdict(list)
        """The state tables that are keyed by instance, by object type. None is for any type."""
        self.tables[None] += [self.types, self.spawned, self.own_settings]
        self.tables[None] += [self.disabled, self.emitters, self._deformed]
        self.animated: dict[int, set[int]] = defaultdict(set)
        """By node, the slots that its animations write, which belong to its instance."""
        self.counts: dict[str, int] = state.table("flowlab/counts")
        self.nested = {i: len([*scene.ancestry(i)]) for i in self._parents if self._is_carried(i)}
        """How deep in the hierarchy each instance is that has a movable one above it."""

    def load(self, number: int, staying: Collection[int], new: Collection[int]) -> None:
        """Begin a level with the instances that stay as they are, and some placed ones anew."""
        if not self._initial_slots:
            self._record_initial_poses()
        slots, level = self._slots, self.level
        kept = {s: slots[s] for i in staying if i in level.placed for s in self._slots_of(i)}
        for slot, value in self._initial_slots.items():
            slots[slot] = kept.get(slot, value)
        for table in (table for tables in self.tables.values() for table in tables):
            items = [(each, value) for each, value in table.items() if each in staying]
            table.clear()
            table.update(items)
        self.destroyed.clear()
        self.types.update((node, level.placed[node]) for node in new)
        absent = {node for node in level.levels.listed if not level.levels.has(number, node)}
        visitors = [i for i in staying if i in level.placed and not level.levels.has(number, i)]
        for node in visitors:
            absent.difference_update(self.scene.ancestry(node), self.scene.subtree(node))
        for node in absent | (level.placed.keys() - self.types.keys()):
            self._hide(node)
        for instance in filter(self.nested.__contains__, new):
            if not (settings := self.settings(instance)).movable:  # It would push its parent.
                passive = settings._replace(solid=False, collisions=settings.collides)
                self.own_settings[instance] = passive

    def changed_slots(self) -> tuple[tuple[int, Value], ...]:
        """Return the slots of the placed instances that are not as they were when play began."""
        initial = self._initial_slots.items()
        return tuple((slot, self._slots[slot]) for slot, was in initial if self._slots[slot] != was)

    def restore_slots(self, changed: Iterable[tuple[int, Value]]) -> None:
        """Make the placed instances' slots as they were when `changed_slots` was called."""
        for slot, value in (*self._initial_slots.items(), *changed):
            self._slots[slot] = value

    def spawn(self, type_: int, template: int, x: float, y: float) -> int:
        """Make an instance that looks like a template node, and return its id."""
        count = self.counts["spawned"] = self.counts.get("spawned", 0) + 1
        instance = len(self.scene.nodes) + count - 1
        translation, rotation, scale = self._template_poses[template]
        self.types[instance] = type_
        self.spawned[instance] = SpawnedInstance(instance, template, translation, rotation, scale)
        self.move(instance, x, y)
        return instance

    def remove_destroyed(self) -> None:
        """Hide the destroyed instances, and forget their state."""
        for instance in self.destroyed:
            if instance in self._pose_slots:
                self._hide(instance)
            for owner in (*self.level.types[self.types[instance]].lineage, None):
                for table in self.tables.get(owner, ()):
                    table.pop(instance, None)
        self.moved.update(self.destroyed)
        self.destroyed.clear()

    def settings(self, instance: int) -> BodySettings:
        return self.own_settings.get(instance) or self.level.bodies[self.types[instance]]

    def has_body(self, instance: int) -> bool:
        """Return whether searches can find an instance."""
        settings = self.settings(instance)
        return (settings.movable or settings.collides) and instance not in self.disabled

    def is_solid(self, instance: int) -> bool:
        return self.settings(instance).solid and instance not in self.disabled

    def unrelated(self, instance: int, others: Iterable[int]) -> Iterator[int]:
        """Yield the others, without the instance, its ancestors, descendants and emissions.

        The instance that emitted it is left out too.
        """
        emitters, parents, ancestry = self.emitters, self._parents, self.scene.ancestry
        own = {instance, emitters.get(instance), *(ancestry(parents.get(instance)))}
        for other in others:
            is_below = other in parents and instance in ancestry(other)
            if not (other in own or is_below or emitters.get(other) == instance):
                yield other

    def is_a(self, instance: int, type_: int) -> bool:
        """Return whether an instance is of an object type, or of one of its descendants."""
        return type_ in self.level.types[self.types[instance]].lineage

    def facing(self, instance: int) -> float:
        """Return the direction that is forward for an instance, in degrees."""
        return self.angle(instance) + FORWARD[self.settings(instance).forward]

    def heading(self, instance: int, offset: float = 0.0) -> tuple[float, float]:
        """Return the unit vector that an instance faces along, turned by an offset in degrees."""
        angle = radians(self.facing(instance) + offset % 360)
        return round(cos(angle), 15), round(sin(angle), 15)

    def _flag_slots(self, node: int) -> list[int]:
        return [self.scene.flags[each][node] for each in (VISIBLE, SELECTABLE, HOVERABLE)]

    def _hide(self, node: int) -> None:
        """Make a node invisible, and let the mouse reach what is behind it."""
        for slot in self._flag_slots(node):
            self._slots[slot] = False

    def _slots_of(self, node: int) -> list[int]:
        """Return the slots of a placed instance's pose, flags and colours."""
        first = self._pose_slots[node]
        pose = range(first, first + (3 if self._can_turn(node) else 1))
        return [
            *pose,
            *self._flag_slots(node),
            *self.level.colours.get(node, ()),
            *sorted(self.animated.get(node, ())),
        ]

    def _is_carried(self, node: int) -> bool:
        level = self.level
        above = (level.placed.get(each) for each in self.scene.ancestry(self._parents[node]))
        return any(type_ is not None and level.bodies[type_].movable for type_ in above)

    def _record_initial_poses(self) -> None:
        """Record the initial poses from the slots, which have the host's edits, unlike the file."""
        slots, scene = self._slots, self.scene
        kept = [slot for node in self._pose_slots for slot in self._slots_of(node)]
        kept += [slot for node in self.level.levels.listed for slot in self._flag_slots(node)]
        self._initial_slots.update({slot: slots[slot] for slot in kept})
        for template in (each.template for each in self.level.types):
            if template is None:
                continue
            _, parent, first, basis, _ = scene.nodes[template]
            is_plain = parent is None and basis is None
            pose = matrix.decompose(scene.matrices.world(template, slots))
            self._template_poses[template] = tuple(slots[first : first + 3]) if is_plain else pose

"""Lets programs that use the same property see each other's changes, as they do in one file.

Each program has an object model of its own. After one has run, what it changed is given to the
others as an input, so it is in their journals, and scrubbing and the debugger can replay it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import dist, hypot, inf
from operator import is_not
from typing import TYPE_CHECKING, cast

from ...core.values import Value, Vector
from ..bindings.binding import Binding
from ..bindings.fields import GONE, OutlinerEye
from ..nodes.typed_api import given
from .running_asset import RunningAsset
from .shared_bodies import BodySlot, SharedBodies

if TYPE_CHECKING:
    from ...core.runtime.simulation import Simulation

ROUNDING = 1e-5
Start = tuple[float, int]
"""When an animation began, and how many had begun before it."""


@dataclass(eq=False)
class PropertyUse:
    """One program's slots for a property of Blender's."""

    running: RunningAsset
    slots: Sequence[int]
    binding: Binding | None
    """What converts the slots to and from Blender's values. None for a flag, which needs none."""
    others: list["PropertyUse"] = field(default_factory=list)
    """The uses that other programs make of the property."""
    known: list[object] = field(default_factory=list)
    """The `state` that the others have been told of."""

    @property
    def may_change(self) -> bool:
        return not self.running.changes.isdisjoint(self.slots)

    @property
    def can_take(self) -> bool:
        """Whether the property tells the slots' values. A copy of its material does not."""
        return self.binding is None or self.binding.decode is not None

    def values(self) -> list[Value]:
        return [self.running.player.state.slots[slot] for slot in self.slots]

    def interpolations(self) -> list[object]:
        running = self.running.player.state.interpolations
        return [running[slot] for slot in self.slots if slot in running]

    def state(self) -> list[object]:
        return [*self.values(), *self.interpolations()]

    def has_news(self) -> bool:
        """Whether the others have yet to be told of its state.

        Writing the value that it already had counts if that is to end their interpolation.
        """
        if (now := self.state()) != self.known:
            return True
        is_written = any(map(is_not, now, self.known))
        return is_written and any(each.interpolations() for each in self.others)

    def take(self, source: "PropertyUse") -> None:
        """Set the slots to what another use has. That cancels their interpolations."""
        values: Sequence[Value] = source.values()
        if self.binding and self.binding.decode and source.binding:
            try:
                held = source.binding.encode(*values)
                # A value that means the same to both is taken as it is, even outside its range.
                if not (
                    len(values) == len(self.slots) == 1 and self.binding.encode(*values) == held
                ):
                    values = self.binding.decode(*held, *self.values())
            except GONE:
                return
            # Either may find the value to be the authored one. Only Stop may put that back.
            self.running.sync.pinned.add(self.binding)
            source.running.sync.pinned.add(source.binding)
        for slot, value in zip(self.slots, values, strict=True):
            self.running.supply_property(slot, value)
        self.known = self.state()


class BodyUse(PropertyUse):
    """One program's slot for a property that only the physics has."""

    def __init__(self, running: RunningAsset, own: BodySlot) -> None:
        super().__init__(running, [own.slot], None)
        self._own = own

    @property
    def may_change(self) -> bool:
        return self._own.may_change

    def values(self) -> list[Value]:
        """Return the value as it is in Blender's world."""
        return [_scaled(self._simulation.value(self._own.slot), self._own.scale)]

    def state(self) -> list[object]:
        """Return the value and, since a velocity has its body's axes, that body's rotation."""
        player, body = self.running.player, self._own.body
        turn = () if body is None else player.scene.transform_slots(body)[1:2]
        return [*self.values(), *(player.state.slots[each] for each in turn)]

    def has_news(self) -> bool:
        """A velocity that a program was only told of comes back rounded, which is no news."""
        if self._own.body is None or self._simulation.is_on:
            return self.state() != self.known
        now, known = self.values()[0], cast(Vector, self.known[0])
        return dist(now, known) > ROUNDING * (1 + hypot(*known))

    def take(self, source: PropertyUse) -> None:
        value = _scaled(source.values()[0], 1 / self._own.scale)
        self.running.supply_property(self._own.slot, value)
        self.known = self.state()

    @property
    def _simulation(self) -> "Simulation":
        return given(self.running.player.machine.simulation)


def _scaled(value: Value, factor: float) -> Value:
    return value if factor == 1 else tuple(each * factor for each in value)


class SharedProperties:
    """The properties that one of some programs may change, and another uses."""

    def __init__(self, assets: Sequence[RunningAsset] = ()) -> None:
        by_property: dict[Hashable, list[PropertyUse]] = defaultdict(list)
        bodies = self._bodies = SharedBodies(assets)
        for running in assets if len(assets) > 1 else ():
            for key, use in _uses(running):
                by_property[key].append(use)
        for running in assets:  # A velocity follows the rotation that it is measured against.
            for each in bodies.slots_of(running):
                by_property[each.key].append(BodyUse(running, each))
        self._changed_by: dict[RunningAsset, list[PropertyUse]] = {}
        for uses in (each for each in by_property.values() if len(each) > 1):
            uses = [each for each in uses if bodies.needs(each.running, each.slots)]
            for use in (each for each in uses if each.may_change):
                use.others = [e for e in uses if e.running is not use.running and e.can_take]
                if use.others:
                    self._changed_by.setdefault(use.running, []).append(use)
        others = (e for uses in self._changed_by.values() for use in uses for e in use.others)
        self.programs = {*self._changed_by, *(each.running for each in others)}
        """Those that change or use a shared property, or the place of the camera."""
        for running in (each for each in assets if each.camera_movers):
            self.programs.update([running, *running.camera_movers])
        sharing = assets if len(assets) > 1 else ()
        own = {e: dict.fromkeys([*e.used, *e.sync.hidden_at_start()]) for e in sharing}
        users = Counter(binding.fields for bindings in own.values() for binding in bindings)
        self._bindings = {e: [b for b in own[e] if users[b.fields] > 1] for e in sharing}
        self._hiding = {
            running: [each for each in bindings if isinstance(each.fields[-1], OutlinerEye)]
            for running, bindings in self._bindings.items()
        }
        for running, bindings in self._hiding.items():
            # One that put back the authored hiding would leave the other without a record of it.
            running.sync.pinned.update(bindings)
        self._starts: dict[tuple[RunningAsset, str], Start] = {}
        """By program and animation, its last start."""
        self._count = count()
        self._were_playing: dict[RunningAsset, list[str]] = {}
        self.skip_changes()
        self.note_shown()

    def __bool__(self) -> bool:
        return bool(self.programs)

    def skip_changes(self) -> None:
        """Take the present values as known to all, as they are after going to another frame."""
        for running, uses in self._changed_by.items():
            self._were_playing[running] = [*running.player.state.playbacks]
            for use in uses:
                use.known = use.state()

    def bindings(self, running: RunningAsset) -> list[Binding]:
        """Return those of a program's bindings whose fields another program uses too."""
        return self._bindings.get(running, [])

    def note_shown(self) -> None:
        """Call when programs have written to Blender, lest others take that for the user's edit.

        An object stays hidden while it is invisible to any of them, since each may have it below
        other nodes.
        """
        for running, bindings in self._hiding.items():
            running.sync.keep_hidden(bindings)
        for running, bindings in self._bindings.items():
            running.sync.note_written(bindings)

    def pass_on(self, running: RunningAsset, has_animated: bool = False) -> None:
        """Give the other programs what one has changed, or has begun to interpolate.

        `has_animated` says that its animations made the changes, and not its nodes.
        """
        if running not in self._changed_by:
            return
        playing = [*running.player.state.playbacks]
        animated = _animated_slots(running, [*self._were_playing[running], *playing])
        self._were_playing[running] = playing
        for name, each in running.player.state.playbacks.items():
            if self._starts.get((running, name), (None,))[0] != each.began:
                self._starts[running, name] = each.began, next(self._count)
        leader = None if running is self._bodies.leader else self._bodies.leader
        still_animated = _animated_slots(running, playing) if leader and playing else set()
        for use in self._changed_by[running]:
            if leader and not animated.isdisjoint(use.slots):
                _hold(use, leader, not still_animated.isdisjoint(use.slots))
            is_animated = has_animated and not animated.isdisjoint(use.slots)
            if gives_way := is_animated and not use.interpolations():
                self._yield_to_later_animation(use)
            if use.has_news():
                if leader and animated.isdisjoint(use.slots):
                    _hold(use, leader, bool(use.interpolations()))
                use.known = use.state()
                # An animation does not cancel an interpolation, which is applied after it.
                for other in use.others:
                    if not (gives_way and other.interpolations()):
                        other.take(use)

    def follows_bodies(self, running: RunningAsset) -> bool:
        """Whether a program is told where the bodies are, by another that simulates them."""
        return running in self._bodies.followers

    def latest_animation(self, running: RunningAsset) -> Start:
        """Return when a program last began an animation of a shared property that still plays."""
        slots = [slot for use in self._changed_by.get(running, ()) for slot in use.slots]
        return self._latest_start(running, slots) or (inf, 0)

    def _yield_to_later_animation(self, use: PropertyUse) -> None:
        """Of all animations of one property, the one that began last shows."""
        rivals = (each for each in use.others if each.running.player.state.playbacks)
        starts = {e: start for e in rivals if (start := self._latest_start(e.running, e.slots))}
        if starts and use.can_take and (own := self._latest_start(use.running, use.slots)):
            latest = max(starts, key=starts.__getitem__)
            if starts[latest] > own:
                use.take(latest)

    def _latest_start(self, running: RunningAsset, slots: Sequence[int]) -> Start | None:
        starts = (
            (each.began, self._starts.get((running, name), (0, 0))[1])
            for name, each in (running.player.state.playbacks.items() if slots else ())
            if not _animated_slots(running, [name]).isdisjoint(slots)
        )
        return max(starts, default=None)


def _hold(use: PropertyUse, leader: RunningAsset, is_held: bool) -> None:
    for other in (each for each in use.others if each.running is leader and each.binding):
        leader.hold(other.slots[0], is_held)


def _uses(running: RunningAsset) -> Iterator[tuple[Hashable, PropertyUse]]:
    """Yield each property that a program has, with what identifies it in any program."""
    for binding in running.used:
        if not isinstance(binding.fields[-1], OutlinerEye):
            yield binding.fields, PropertyUse(running, binding.slots, binding)
    nodes = running.program.scene_map.nodes
    for flag, slots in running.program.model.flags.items():
        for index, slot in slots.items():
            if nodes[index].object:
                yield (nodes[index].place, flag), PropertyUse(running, [slot], None)


def _animated_slots(running: RunningAsset, references: list[str]) -> set[int]:
    animations = running.program.model.animations
    return {slot for each in references for slot in animations[each].slots}

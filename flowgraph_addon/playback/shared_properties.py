"""Lets programs that use the same property see each other's changes, as they do in one file.

Each program has an object model of its own. After one has run, what it changed is given to the
others as an input, so it is in their journals, and scrubbing and the debugger can replay it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

from ...core.values import Value
from ..bindings.binding import Binding
from ..bindings.fields import GONE, OutlinerEye
from .running_asset import RunningAsset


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

    def take(self, source: "PropertyUse") -> None:
        """Set the slots to what another use has. That cancels their interpolations."""
        values: Sequence[Value] = source.values()
        if self.binding and self.binding.decode and source.binding:
            try:
                values = self.binding.decode(*source.binding.encode(*values), *self.values())
            except GONE:
                return
            # Either may find the value to be the authored one. Only Stop may put that back.
            self.running.sync.pinned.add(self.binding)
            source.running.sync.pinned.add(source.binding)
        for slot, value in zip(self.slots, values, strict=True):
            self.running.supply_property(slot, value)
        self.known = self.state()


class SharedProperties:
    """The properties that one of some programs may change, and another uses."""

    def __init__(self, assets: Sequence[RunningAsset] = ()) -> None:
        by_property: dict[Hashable, list[PropertyUse]] = defaultdict(list)
        for running in assets if len(assets) > 1 else ():
            for key, use in _uses(running):
                by_property[key].append(use)
        self._changed_by: dict[RunningAsset, list[PropertyUse]] = {}
        for uses in (each for each in by_property.values() if len(each) > 1):
            for use in (each for each in uses if not each.running.changes.isdisjoint(each.slots)):
                use.others = [e for e in uses if e.running is not use.running and e.can_take]
                if use.others:
                    self._changed_by.setdefault(use.running, []).append(use)
        others = (e for uses in self._changed_by.values() for use in uses for e in use.others)
        self.programs = {*self._changed_by, *(each.running for each in others)}
        """Those that change or use a shared property, or the place of the camera."""
        for running in (each for each in assets if each.camera_movers):
            self.programs.update([running, *running.camera_movers])
        by_fields = defaultdict(list)
        for binding in (b for running in assets for b in running.used) if len(assets) > 1 else ():
            by_fields[binding.fields].append(binding)
        self._bindings = [b for each in by_fields.values() if len(each) > 1 for b in each]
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

    def note_shown(self) -> None:
        """Call when programs have written to Blender, lest others take that for the user's edit."""
        for binding in self._bindings:
            with suppress(*GONE):
                binding.held = binding.read()

    def pass_on(self, running: RunningAsset) -> None:
        """Give the other programs what one has changed, or has begun to interpolate."""
        if running not in self._changed_by:
            return
        playing = [*running.player.state.playbacks]
        animated = _animated_slots(running, [*self._were_playing[running], *playing])
        self._were_playing[running] = playing
        for use in self._changed_by[running]:
            if (state := use.state()) != use.known:
                use.known = state
                # An animation does not cancel an interpolation, which is applied after it.
                gives_way = not (use.interpolations() or animated.isdisjoint(use.slots))
                for other in use.others:
                    if not (gives_way and other.interpolations()):
                        other.take(use)

    def latest_animation(self, running: RunningAsset) -> float:
        """Return when a program last began an animation of a shared property that still plays."""
        slots = {slot for use in self._changed_by.get(running, ()) for slot in use.slots}
        playing = running.player.state.playbacks.items() if slots else ()
        times = (each.began for name, each in playing if slots & _animated_slots(running, [name]))
        return max(times, default=inf)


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

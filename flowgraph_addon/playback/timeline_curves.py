"""The keyframes and drivers that act on a program's properties while the timeline runs."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress

from ...core.graph import Graph
from ...core.scene_usage import written_slots
from ...core.values import Value
from ..bindings import fcurves
from ..bindings.binding import Binding
from ..bindings.fields import GONE, Field
from ..bindings.scene_sync import SceneSync, SlotChange, decode
from .timeline_samples import TimelineSamples

OVERRULED = "The graph changes this, but on the timeline its keyframes or driver win."


class TimelineCurves:
    """Looks among some bindings. Play gives none, since there only the graph runs an Action."""

    def __init__(
        self, sync: SceneSync, bindings: Iterable[Binding], graph: Graph, changes: set[int]
    ) -> None:
        """`changes` are the slots that the graph may change."""
        self._sync, self._by_object = sync, fcurves.by_object(bindings)
        self._changes = changes - _following_slots(sync, graph) if self._by_object else changes
        self._keyed: list[Binding] = []
        self._driven: list[Field] = []
        self.animated: set[Binding] = set()
        """The bindings that have keyframes or a driver."""

    def find(self, watched: Container[Binding]) -> None:
        """Look for curves again. The values of the `watched` bindings go to the graph."""
        self._keyed, self._driven, self.animated = [], [], set()
        for binding in fcurves.perhaps_animated(self._by_object):
            with suppress(*GONE):
                fields = [each for each in binding.fields if isinstance(each, Field)]
                driven = list(filter(fcurves.is_driven, fields))
                if driven or any(map(fcurves.curves_of, fields)):
                    self.animated.add(binding)
                    if binding in watched:
                        self._keyed.append(binding)
                        self._driven += driven
        # Blender writes these itself on every frame, after the frame handlers.
        self._sync.left_alone = self.animated
        for binding in self.animated:
            for slot in self._changes.intersection(binding.slots):
                self._sync.report("keyframed", self._sync.pointers[slot], OVERRULED)

    def changes_at(
        self, frame: float, slots: Sequence[Value], samples: TimelineSamples
    ) -> Iterator[SlotChange]:
        """Yield the slots that the timeline gives another value at a step's frame."""
        with suppress(*GONE):
            samples.add(self._driven)
        for binding in self._keyed:
            with suppress(*GONE):
                held = [samples.value_at(field, frame) for field in binding.fields]
                yield from list(decode(binding, held, [slots[slot] for slot in binding.slots]))

    def request_samples(self, samples: TimelineSamples, frame: float) -> None:
        """Ask some samples for the value of each driver that the graph sees."""
        with suppress(*GONE):
            samples.add(self._driven)
            for field in self._driven:
                samples.value_at(field, frame)

    def fingerprint(self) -> list[object]:
        """Return what changes when the keyframes that the graph can see do."""
        marks: list[object] = []
        for binding in self._keyed:
            with suppress(*GONE):
                marks += map(fcurves.fingerprint, binding.fields)
        return marks


def _following_slots(sync: SceneSync, graph: Graph) -> set[int]:
    """Return the transforms of the Animated bodies that a graph leaves to their keyframes."""
    model = sync.bound.model
    bodies = model.bodies.bodies.items() if model.bodies else ()
    nodes = [i for i, each in bodies if each.motion is not None and model.initial[each.motion]]
    slots = {slot for each in nodes for slot in model.transform_slots(each)}
    return slots and slots - written_slots(graph, model)

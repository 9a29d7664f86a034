"""The properties that a running graph reads or changes, and the user's edits of those."""

from collections.abc import Iterable
from itertools import filterfalse

from ...core.graph import Graph
from ...core.scene.model import SceneModel
from ...core.scene_usage import changed_slots, read_slots, slots_behind
from ..bindings import authored_values
from ..bindings.binding import Binding
from ..bindings.bulk_poses import BulkPoses
from ..bindings.scene_sync import SceneSync, SlotChange
from ..compiling.overrides import without_rival_curves
from .timeline_curves import TimelineCurves


class UsedProperties:
    """One run's slots and, after `bind`, their bindings."""

    bindings: tuple[Binding, ...]
    curves: TimelineCurves

    def __init__(self, graph: Graph, model: SceneModel) -> None:
        self._graph, self._model = graph, model
        self.reads, self.changes = read_slots(graph, model), changed_slots(graph, model)

    def bind(
        self, sync: SceneSync, on_timeline: bool, yields_to_keyframes: bool
    ) -> list[SlotChange]:
        """Find the bindings. Return the authored values that differ from the baseline."""
        self._sync, self._watched = sync, set(sync.bindings(self.reads))
        self.bindings = used = tuple(sync.bindings(sorted(self.reads | self.changes)))
        if not yields_to_keyframes:  # The keys of plain transforms are off already.
            changed = (b for b in used if not (b.pose or self.changes.isdisjoint(b.slots)))
            authored_values.override(without_rival_curves(f for b in changed for f in b.fields))
        self.curves = TimelineCurves(sync, used if on_timeline else (), self._graph, self.changes)
        self.curves.find(self._watched)
        edits = sync.read(
            [b for b in used if b not in self.curves.animated and b not in sync.pinned],
            sync.baseline,
        )
        sync.bulk = BulkPoses(used)
        return edits

    def add(self, reads: Iterable[str], writes: Iterable[str]) -> bool:
        """Follow a patch that reads and writes some pointers. Says whether any of them is new."""
        sync, read = self._sync, slots_behind(reads, self._model) - self.reads
        written = slots_behind(writes, self._model) - self.changes
        if fresh := sorted(read | written):
            self.reads |= read
            self.changes |= written
            self._watched.update(sync.bindings(read))
            sync.bulk.hand_back(self.bindings)
            self.bindings = tuple(dict.fromkeys([*self.bindings, *sync.bindings(fresh)]))
            sync.bulk = BulkPoses(self.bindings)
        return bool(fresh)

    def touched(self) -> list[Binding]:
        """Return the bindings whose fields the user has changed, where that matters to the run."""
        self.curves.find(self._watched)
        sync = self._sync
        if not (candidates := sync.bulk.perhaps_touched(self.bindings)):
            return []
        skipped = (sync.displaced.keys() - self._watched) | self.curves.animated
        skipped |= sync.pinned.difference(sync.displaced)
        return sync.touched(filterfalse(skipped.__contains__, candidates))

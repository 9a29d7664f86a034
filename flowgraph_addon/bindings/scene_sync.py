"""Keeps an asset's Blender data and its object model in step."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress, count, filterfalse
from math import hypot, isclose
from operator import is_not
from typing import Any

from ...core import Diagnostic
from ...core.scene.model import VISIBLE
from ...core.values import Value
from ..scene_map.blocks import Blocks
from . import authored_values, table
from .binding import Binding, BindingContext
from .bulk_poses import BulkPoses, PoseColumn
from .fields import GONE, SCALARS, Field, FieldValue, OutlinerEye

SlotChange = tuple[int, Value]
LARGEST = 3.4e38
"""In single precision."""


class SceneSync:
    """Writes the slots that have changed to their fields, and reads the user's edits back."""

    def __init__(self, bound: BindingContext, baseline: Sequence[Value] | None = None) -> None:
        self.bound = bound
        self.baseline = list(bound.model.initial if baseline is None else baseline)
        """The authored scene, as values of the object model."""
        self.displaced: dict[Binding, None] = {}
        """The bindings whose fields hold something other than what was authored."""
        self.pinned: set[Binding] = set()
        """The bindings whose authored fields do not tell the baseline. They are not put back."""
        self.left_alone: set[Binding] = set()
        """The bindings that Blender's own animation writes."""
        self.diagnostics: dict[tuple[str, str], Diagnostic] = {}
        self.pointers = bound.model.pointers
        self._shown = list(self.baseline)
        self._by_slot: dict[int, list[Binding] | None] = {}
        self._by_fields: dict[Any, Binding] = {}
        self.bulk = BulkPoses()
        """Reads and writes in place of the bindings, where many objects may move."""

    def add_slots(self, values: Sequence[Value], blocks: Blocks) -> None:
        """Follow an object model that has grown. `blocks` also has the objects that are new."""
        self.baseline += values
        self._shown += values
        self.pointers, self.bound.blocks = self.bound.model.pointers, blocks

    def bindings(self, slots: Iterable[int]) -> list[Binding]:
        return list({binding: None for slot in slots for binding in self._bound(slot) or ()})

    def settle(self, slots: Iterable[int]) -> None:
        """After an import, make the file's values the authored ones wherever they are not."""
        for binding in self.bindings([*slots, *self._hidden()]):
            values = binding.encode(*binding.own(self.baseline))
            for field, value in zip(binding.fields, values, strict=True):
                if not _matches(field, field.get(), value):
                    field.set(value)

    def read(self, bindings: Iterable[Binding], values: Sequence[Value]) -> list[SlotChange]:
        """The values that fields hold instead of the given ones. A match keeps its double."""
        edits: dict[int, Value] = {}
        self.bulk.hand_back(bindings := list(bindings))
        for binding in bindings:
            with suppress(*GONE):
                binding.held = binding.read()
                edits.update(
                    decode(binding, binding.held, [edits.get(s, values[s]) for s in binding.slots])
                )
        return list(edits.items())

    def touched(self, bindings: Iterable[Binding]) -> list[Binding]:
        """Those whose fields someone else has changed since they were last written or read."""
        found = []
        for binding in bindings:
            try:
                if binding.read() != binding.held:
                    found.append(binding)
            except GONE:
                continue
        return found

    def accept(self, edits: Iterable[SlotChange]) -> None:
        """Take note of values that Blender already shows."""
        for slot, value in edits:
            self._shown[slot] = value
            if not any(binding in self.displaced for binding in self._bound(slot) or ()):
                self.baseline[slot] = value

    def assume(self, values: Mapping[int, Value]) -> list[Binding]:
        """Make some slots' values the baseline, whatever their fields hold. Return the bindings."""
        for slot, value in values.items():
            self.baseline[slot] = self._shown[slot] = value
        self.pinned.update(bindings := self.bindings(values))
        return bindings

    def pin(self, values: Mapping[int, Value]) -> None:
        """Make some slots' values the baseline, and write them to their fields."""
        self._write(self.assume(values))

    def hidden_at_start(self) -> list[Binding]:
        """Return the bindings that hide the objects which start invisible."""
        return [e for e in self.bindings(self._hidden()) if isinstance(e.fields[-1], OutlinerEye)]

    def keep_hidden(self, bindings: Iterable[Binding]) -> None:
        """Hide those of some bindings' objects that are invisible here, but that Blender shows.

        An append does not keep the outliner's eye, and another program may have revealed them.
        """
        showing = []
        for binding in bindings:
            with suppress(*GONE):
                if not (all(binding.own(self._shown)) or all(binding.read())):
                    showing.append(binding)
        self.pinned.update(showing)
        self._write(showing)

    def show(self, values: Sequence[Value], again: Iterable[Binding] = ()) -> bool:
        """Write what has changed, and say whether anything had."""
        shown, stale = self._shown, dict.fromkeys(again)
        is_written = False
        if self.bulk:
            self.bulk.hand_back(self.left_alone)
            free = self.displaced.keys() - self.left_alone if self.left_alone else self.displaced
            is_written = self.bulk.write(values, shown, self.baseline, free)
            if not stale and shown == values[: len(shown)]:
                return is_written
        for slot in compress(count(), map(is_not, shown, values)):
            old = shown[slot]
            new = shown[slot] = values[slot]
            if old == new:
                continue
            bindings = self._by_slot.get(slot) or self._bound(slot)
            if bindings is None:
                message = "The graph changes this, but Blender cannot show it."
                self.report("not-shown", self.pointers[slot], message)
            for binding in bindings or ():
                stale[binding] = None
        self._write(filterfalse(self.left_alone.__contains__, stale))
        return is_written or bool(stale)

    def note_written(self, bindings: Sequence[Binding]) -> None:
        """Take what some bindings' fields hold now as no edit of the user's."""
        self.bulk.hand_back(bindings)
        for binding in bindings:
            with suppress(*GONE):
                binding.held = binding.read()

    def pass_over(self, column: PoseColumn, values: Sequence[Value]) -> None:
        """Take a column's values as shown without writing them, for a bake that keeps them."""
        column.put(self._shown, values)

    def written(
        self, except_for: Container[int]
    ) -> Iterator[tuple[Field | OutlinerEye, FieldValue]]:
        """Yield each field that is displaced, with what it holds, but for those of some slots."""
        bindings = [each for each in self.displaced if each.slots[0] not in except_for]
        self.bulk.hand_back(bindings)
        for binding in bindings:
            yield from zip(binding.fields, binding.held or (), strict=False)

    def switched_materials(self) -> Iterator[tuple[Field | OutlinerEye, FieldValue]]:
        """Yield each material slot that the graph has switched, with the material that it gave."""
        for binding in filter(_is_switch, self.displaced):
            yield binding.fields[-1], binding.encode(*binding.own(self._shown))[-1]

    def _write(self, bindings: Iterable[Binding]) -> None:
        """Write the shown values to some bindings' fields, or put the authored ones back."""
        displaced, writes = self.displaced, []
        self.bulk.hand_back(bindings := list(bindings))
        fresh, returning = list[Binding](), list[Binding]()
        for binding in bindings:
            if (values := self._encode(binding)) is not None:
                writes.append((binding, values))
                if binding not in displaced:
                    fresh.append(binding)
            elif binding in displaced and binding not in self.pinned:
                returning.append(binding)
        if fresh:
            displaced.update(dict.fromkeys(fresh))
            # A slot goes back to the copy that Play gave it, and not to its authored material.
            self.pinned.update(filter(_is_switch, fresh))
            authored_values.remember(field for each in fresh for field in each.fields)
        if returning:
            authored_values.restore(field for each in returning for field in each.fields)
        # Another binding of the same object's hiding may have put it back, which ends its record.
        if returning or len(fresh) < len(writes):
            hiding = (each for each, _ in writes if isinstance(each.fields[-1], OutlinerEye))
            authored_values.remember(field for each in hiding for field in each.fields)
        for binding in returning:
            del displaced[binding]
            with suppress(*GONE):
                binding.held = binding.read()
        for binding, values in writes:
            try:
                binding.write(values)
                binding.held = binding.read()
            except GONE:
                continue

    def _encode(self, binding: Binding) -> Sequence[FieldValue] | None:
        """Return what a binding's fields are to hold, or None for their authored values."""
        shown = binding.own(self._shown)
        if shown == binding.own(self.baseline) and binding not in self.pinned:
            return None
        values = binding.encode(*shown)
        for value in values:
            size = hypot(*value) if type(value) is tuple else value if type(value) is float else 0
            if not -LARGEST < size < LARGEST:
                message = "This became NaN or infinite. Its authored value is shown instead."
                self.report("not-finite", self.pointers[binding.slots[0]], message)
                return None
        return values

    def _hidden(self) -> Iterator[int]:
        return (
            slot for slot in self.bound.model.flags[VISIBLE].values() if not self.baseline[slot]
        )

    def _bound(self, slot: int) -> list[Binding] | None:
        if slot not in self._by_slot:
            pointer, built = self.pointers[slot], None
            with suppress(*GONE):
                built = (
                    table.build(self.bound, pointer)
                    if self.bound.model.stored[pointer].mutable
                    else []
                )
            self._by_slot[slot] = built and [
                self._by_fields.setdefault((b.fields, *b.slots), b) for b in built
            ]
        return self._by_slot[slot]

    def report(self, code: str, pointer: str, message: str) -> None:
        if (code, pointer) not in self.diagnostics:
            self.diagnostics[code, pointer] = Diagnostic(code, "warning", message, pointer)


def decode(binding: Binding, held: Sequence[Any], values: Sequence[Value]) -> Iterator[SlotChange]:
    """The changes to a binding's present values that make them agree with its fields."""
    if binding.decode is None or all(map(_matches, binding.fields, held, binding.encode(*values))):
        return
    for slot, old, new in zip(binding.slots, values, binding.decode(*held, *values), strict=True):
        if not all(map(_is_close, _parts(old), _parts(new))):
            yield slot, new


def _is_switch(binding: Binding) -> bool:
    """Whether a binding chooses the material of a slot."""
    return getattr(binding.fields[-1], "attribute", "") == "material"


def _matches(field: Field | OutlinerEye, held: Any, wanted: Any) -> bool:
    """Whether a field holds a value as nearly as single precision and its range allow."""
    if isinstance(field, OutlinerEye) or isinstance(held, bool):
        return bool(held == wanted)
    if all(map(_is_close, _parts(held), _parts(wanted))):
        return True
    limits = field.owner().bl_rna.properties[field.attribute]
    clamped = (min(max(part, limits.hard_min), limits.hard_max) for part in _parts(wanted))
    return all(map(_is_close, _parts(held), clamped))


def _is_close(a: float, b: float) -> bool:
    return isclose(a, b, rel_tol=1e-6, abs_tol=1e-6)


def _parts(value: Any) -> Sequence[float]:
    return (value,) if type(value) in SCALARS else value[:]

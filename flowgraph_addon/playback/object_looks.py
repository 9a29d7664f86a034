"""Shows the tint, alpha and blending that a graph gives to single objects."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from operator import mul
from typing import NamedTuple

from bpy.types import Object

from ...core.graph import Graph
from ...core.runtime.state import State
from ...core.values import Vector
from ..bindings import authored_values
from ..bindings.binding import BindingContext
from ..bindings.fields import GONE, Field, FieldValue, slot_link
from ..bindings.look_materials import WHITE, look_material, reads_object_colour
from ..compiling.format_adapter import FormatAdapter, ShownLook
from .data_copies import copy_data, make_slots_editable
from .spawned_objects import SpawnedObjects


class PlainLook(NamedTuple):
    """What an object holds while the graph has not changed its look."""

    colour: Vector
    pass_index: int
    blends: bool


class ObjectLooks:
    """Writes looks to objects' Color and Pass Index, which copies of their materials follow."""

    def __init__(self, bound: BindingContext, adapter: FormatAdapter, graph: Graph) -> None:
        self._adapter = adapter
        self._plain: dict[Object, PlainLook] = {}
        self._placed: list[tuple[int, Object]] = []
        """Each node whose look may change, with an object that shows it."""
        material_for = cache(look_material)
        for node, blends in adapter.nodes_with_looks(graph).items():
            for each in (e for e in bound.parts(node) if hasattr(e.data, "materials")):
                self._placed.append((node, each))
                self._plain[each] = _plain_look(each, blends)
                authored_values.remember(_fields(each))
                for path in _slot_paths(each):
                    slot = Field(each, "material", path=path)
                    copy, link = material_for(slot.get(), blends), Field(each, "link", path=path)
                    authored_values.override([(link, slot_link(each)), (slot, copy)])
                _write(each, self._plain[each], None)

    def __bool__(self) -> bool:
        return bool(self._placed)

    def show(self, state: State, spawns: SpawnedObjects) -> bool:
        """Make the objects match a state. Return whether any changed."""
        if not self._placed:
            return False
        looks, is_changed = self._adapter.looks(state), False
        shown = [(node, each, each) for node, each in self._placed]
        shown += [(copy.id, copy.original, each) for copy, each in spawns.shown()]
        for instance, original, each in shown:
            with suppress(*GONE):
                if plain := self._plain.get(original):
                    is_changed |= _write(each, plain, looks.get(instance))
        return is_changed

    def written(self) -> Iterator[tuple[Field, FieldValue]]:
        """Yield each field that shows the look of a placed object, with what it holds."""
        return ((field, field.get()) for _, each in self._placed for field in _fields(each))


def _fields(each: Object) -> tuple[Field, Field]:
    return Field(each, "color"), Field(each, "pass_index")


def _plain_look(each: Object, blends: bool) -> PlainLook:
    """Return an object's own Color where its materials show that, and otherwise white."""
    own = Field(each, "color").get()
    colour = own if reads_object_colour(each, "Color") else WHITE
    alpha = own if reads_object_colour(each, "Alpha") else WHITE
    return PlainLook((*colour[:3], alpha[3]), 0 if blends else each.pass_index, blends)


def _slot_paths(each: Object) -> list[str]:
    """Return the paths of an object's material slots. One without any is given a slot."""
    make_slots_editable([each])
    if not each.material_slots:
        copy_data(each)
        each.data.materials.append(None)  # type: ignore[union-attr]
    return [f"material_slots[{position}]" for position in range(len(each.material_slots))]


def _write(each: Object, plain: PlainLook, look: ShownLook | None) -> bool:
    """Give an object a look, and return whether it had another."""
    colour = tuple(map(mul, plain.colour, look.colour)) if look else plain.colour
    index = look.blending if look and plain.blends else plain.pass_index
    held = Field(each, "color").get()
    if each.pass_index == index and all(
        abs(a - b) < 1e-6 for a, b in zip(held, colour, strict=True)
    ):
        return False
    each.color, each.pass_index = colour, index  # type: ignore[assignment]
    return True

"""Addresses of values in Blender data.

A field holds on to a data-block only. Blender notices when one of those is gone, whereas a kept
socket, bone or shape key can crash it, so these are looked up for every access.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from bpy.types import ID, Object, Scene, ViewLayer
from mathutils import Matrix

from ..scene_map.named_items import GONE, NamedItem

__all__ = ["GONE", "SCALARS", "Field", "FieldValue", "NamedItem", "OutlinerEye"]

SCALARS = (float, bool, int)
FieldValue = Any
"""A number, a text, a tuple of numbers, the rows of a matrix, a data-block or None."""


class Field(NamedTuple):
    """One property of a data-block, or of something inside it."""

    block: Any
    attribute: str
    member: NamedItem | None = None
    path: str = ""
    """From the member to the owner of the attribute."""

    def owner(self) -> Any:
        """Return the struct that has the attribute. It must not be kept."""
        found = self.member.find(self.block) if self.member else self.block
        return found.path_resolve(self.path) if self.path else found

    def get(self) -> FieldValue:
        """Return a copy of the property's value, with arrays as tuples."""
        value = getattr(self.owner(), self.attribute)
        if type(value) in SCALARS or value is None or isinstance(value, str | ID):
            return value
        return tuple(row[:] for row in value[:]) if isinstance(value, Matrix) else value[:]

    def set(self, value: FieldValue) -> None:
        is_matrix = self.attribute.startswith("matrix_")
        setattr(self.owner(), self.attribute, Matrix(value) if is_matrix else value)


class OutlinerEye(NamedTuple):
    """The outliner's eye. Unlike `hide_viewport` it is cheap, and leaves the object pickable."""

    block: Object
    scene: Scene
    view_layer: str

    def layer(self) -> ViewLayer:
        """Return the named view layer, or the scene's first if that is gone."""
        return self.scene.view_layers.get(self.view_layer) or self.scene.view_layers[0]

    def get(self) -> bool:
        """Whether the object is hidden."""
        return bool(self.block.hide_get(view_layer=self.layer()))

    def set(self, value: bool) -> None:
        """Hide or reveal the object, if it is in the view layer."""
        if value != self.get() and self.block.name in self.layer().objects:
            self.block.hide_set(value, view_layer=self.layer())


def as_object_parent(each: Object) -> list[tuple[Field, FieldValue]]:
    """Return the changes that give an object the parent type Object, with its parent inverse."""
    inverse = Field(each, "matrix_parent_inverse")  # A new parent type resets it.
    return [(Field(each, "parent_type"), "OBJECT"), (inverse, inverse.get())]


def switched_off(each: Object, modifiers: Iterable[str]) -> list[tuple[Field, FieldValue]]:
    """Return the changes that turn off some of an object's modifiers, which are given by name."""
    members = [NamedItem.of(each, "modifiers", name) for name in sorted(modifiers) if name]
    return [(Field(each, f"show_{at}", m), False) for m in members for at in ("viewport", "render")]


def slot_link(each: Object) -> str:
    """Return where an object takes a material for itself alone. A linked one has copied data."""
    return "DATA" if each.library else "OBJECT"

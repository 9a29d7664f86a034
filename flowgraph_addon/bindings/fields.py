"""Addresses of values in Blender data.

A field holds on to a data-block only. Blender notices when one of those is gone, whereas a kept
socket, bone or shape key can crash it, so these are looked up for every access.
"""

from typing import Any, NamedTuple

GONE = (ReferenceError, LookupError, ValueError, AttributeError, RuntimeError)
"""What Blender raises when the user has removed something that a field leads through."""
SCALARS = (float, bool, int)


class NamedItem(NamedTuple):
    """A bone, shape key or shader node, found by name or, after a rename, by position."""

    collection: str
    name: str
    position: int
    siblings: int

    @classmethod
    def of(cls, block: Any, collection: str, name: str) -> "NamedItem":
        items = block.path_resolve(collection)
        return cls(collection, name, items.find(name), len(items))

    def find(self, block: Any) -> Any:
        items = block.path_resolve(self.collection)
        found = items.get(self.name)
        if found is None and len(items) != self.siblings:
            raise KeyError(self.name)
        return items[self.position] if found is None else found


class Field(NamedTuple):
    block: Any
    attribute: str
    member: NamedItem | None = None
    path: str = ""
    """From the member to the owner of the attribute."""

    def owner(self) -> Any:
        found = self.member.find(self.block) if self.member else self.block
        return found.path_resolve(self.path) if self.path else found

    def get(self) -> Any:
        value = getattr(self.owner(), self.attribute)
        return value if type(value) in SCALARS else value[:]

    def set(self, value: Any) -> None:
        setattr(self.owner(), self.attribute, value)


class OutlinerEye(NamedTuple):
    """The outliner's eye. Unlike `hide_viewport` it is cheap, and leaves the object pickable."""

    block: Any
    scene: Any
    view_layer: str

    def layer(self) -> Any:
        return self.scene.view_layers.get(self.view_layer) or self.scene.view_layers[0]

    def get(self) -> Any:
        return self.block.hide_get(view_layer=self.layer())

    def set(self, value: Any) -> None:
        if value != self.get() and self.block.name in self.layer().objects:
            self.block.hide_set(value, view_layer=self.layer())

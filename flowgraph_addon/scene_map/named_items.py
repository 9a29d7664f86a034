"""Lasting addresses of bones, shape keys and shader nodes, to which no reference may be kept."""

from typing import Any, NamedTuple

from bpy.types import ID

GONE = (ReferenceError, LookupError, ValueError, AttributeError, RuntimeError)
"""What Blender raises when the user has removed something that an address leads through."""


class NamedItem(NamedTuple):
    """A bone, shape key or shader node, found by name or, after a rename, by position."""

    collection: str
    name: str
    position: int
    siblings: int

    @classmethod
    def of(cls, block: ID, collection: str, name: str) -> "NamedItem":
        items: Any = block.path_resolve(collection)
        return cls(collection, name, items.find(name), len(items))

    def find(self, block: ID) -> Any:
        """Return the item. Raises one of GONE if it has been deleted."""
        items: Any = block.path_resolve(self.collection)
        found = items.get(self.name)
        if found is None and len(items) != self.siblings:
            raise KeyError(self.name)
        return items[self.position] if found is None else found

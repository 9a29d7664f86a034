"""Finds the data-blocks that a scene map names."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import bpy
from bpy.types import ID

from ...core.authoring.model import Instance
from .model import Place

KINDS = ("objects", "materials", "lights", "cameras", "shape_keys", "actions", "collections")
DRIVEN_KINDS = ("meshes", "curves", "lattices", "node_groups", "textures", "particles")
"""Those that are looked for only if they have drivers or Actions."""
TEMPORARY = "flowgraph_spawned"
"""Marks a data-block that Play or an export has made, and that is removed afterwards."""
ORIGINAL = "flowgraph_original"
"""On a temporary copy, the id of the user's data-block that it stands in for."""
BAKED = "flowgraph_baked"
"""Marks a data-block that a bake has made. Its value identifies that bake."""


class Blocks:
    """The open file's data-blocks by `session_uid`. It must not be kept across an undo."""

    def __init__(self) -> None:
        self._by_uid = {
            each.session_uid: each for kind in KINDS for each in getattr(bpy.data, kind)
        }
        self._copies: dict[tuple[Instance, int], ID] | None = None
        self.places: dict[int, Place] = {}
        """By the id of an object that stands in for one inside an instance: where that is."""
        self.generators: dict[int, int] = {}
        """By the id of an object that shows another's generated instances: that other's."""

    def __iter__(self) -> Iterator[ID]:
        return iter(self._by_uid.values())

    def get(self, uid: int, instance: Instance = ()) -> Any:
        """Return a data-block, or None if it has been deleted.

        After `use_copies`, what lies in an instance is found only if it has a copy, since the
        original belongs to all instances.
        """
        if instance and self._copies is not None:
            block = self._copies.get((instance, uid))
        else:
            block = self._by_uid.get(uid) or (self._driven.get(uid) if uid else None)
        try:
            return block if block and block.name else None
        except ReferenceError:
            return None

    def all(self, uids: Iterable[int], instance: Instance = ()) -> list[Any]:
        """Return those of some data-blocks that exist."""
        return [block for uid in uids if (block := self.get(uid, instance))]

    def use_copies(self, copies: dict[tuple[Instance, int], ID]) -> None:
        """From now on, give these copies for the objects and their data inside instances."""
        self._copies = copies
        self.places = {copy.session_uid: Place(*key) for key, copy in copies.items()}

    @cached_property
    def _driven(self) -> dict[int, ID]:
        blocks = (each for kind in DRIVEN_KINDS for each in getattr(bpy.data, kind))
        return {each.session_uid: each for each in blocks if each.animation_data}


def instanced_collection(each: bpy.types.Object) -> bpy.types.Collection | None:
    """Return the collection that an object shows an instance of, if it does."""
    return each.instance_collection if each.instance_type == "COLLECTION" else None


def generates_instances(each: bpy.types.Object) -> bool:
    """Whether an object repeats others at its particles, vertices or faces."""
    return each.is_instancer and each.instance_type != "COLLECTION"

"""Names a property by its data-block, since each Play of a scene's behaviours has new indices."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from ...core.formats.gltf.references import MATERIALS
from ...core.scene.model import NODES
from ...core.scene_usage import ANY
from ...core.view.names import owner_of
from ..scene_map.model import Role, SceneMap


class PropertyAddress(NamedTuple):
    """A pointer with `*` for its index, and what that stood for; or else a whole pointer."""

    pointer: str
    block: int = 0
    part: str = ""
    """An object's bone, or which of its private copies of materials."""

    @classmethod
    def of(cls, pointer: str, scene_map: SceneMap) -> PropertyAddress:
        owner = owner_of(pointer)
        if (meant := _owners(scene_map).get(owner)) is None:
            return cls(pointer)
        return cls(f"{owner.rpartition('/')[0]}/{ANY}{pointer.removeprefix(owner)}", *meant)

    def pointers_in(self, scene_map: SceneMap) -> list[str]:
        """Return the property's pointer in each instance or copy that a map has of its owner."""
        if not self.block:
            return [self.pointer]
        path = self.pointer.removeprefix(owner_of(self.pointer))
        return [owner + path for owner, meant in _owners(scene_map).items() if meant == self[1:]]


def _owners(scene_map: SceneMap) -> dict[str, tuple[int, str]]:
    """Return the data-block and its part that each node, material and so on stands for."""
    found = {owner: (own[0], "") for owner, own in scene_map.blocks_by_owner().items() if own}
    for index, node in enumerate(scene_map.nodes):
        found.pop(f"{NODES}/{index}", None)
        if node.object and node.role in (Role.OWN, Role.IMPORTED):
            found[f"{NODES}/{index}"] = node.place[1:]
    counts = Counter[int]()
    for pointer, (user, *_) in scene_map.private_materials().items():
        counts[user] += 1
        found[pointer] = scene_map.nodes[user].object, f"{MATERIALS}/{counts[user]}"
    return found

"""From what a program's pointers name to Blender's objects, and back."""

from collections.abc import Iterable

from bpy.types import ID, Object, Scene

from ...core.scene.model import NODES
from ...core.view.names import owner_of
from ..scene_map.blocks import Blocks
from ..scene_map.dependencies import data_of
from ..scene_map.model import SceneMap


class PointerTargets:
    """Finds the data-block that each of a scene map's pointers lies in."""

    def __init__(self, scene_map: SceneMap) -> None:
        self._map, self._blocks, self._owners = scene_map, Blocks(), scene_map.blocks_by_owner()

    def at(self, pointer: str) -> tuple[ID | None, str]:
        """Return the data-block or None, and the name of the bone if it is one."""
        owner = owner_of(pointer)
        if owner in self._owners and owner.startswith(f"{NODES}/"):
            _, uid, bone = self._map.nodes[int(owner.rpartition("/")[2])].place
            return self._blocks.get(uid), bone
        return next(iter(self._blocks.all(self._owners.get(owner, ()))), None), ""


def object_names(scene_map: SceneMap, blocks: Blocks | None = None) -> dict[str, str]:
    """Return what the outliner calls the nodes that are objects, by pointer."""
    find = (blocks or Blocks()).get
    objects = ((i, find(node.object)) for i, node in enumerate(scene_map.nodes) if not node.bone)
    return {f"{NODES}/{index}": each.name for index, each in objects if each}


def objects_for(pointers: Iterable[str], scene_map: SceneMap, scene: Scene) -> list[Object]:
    """Return the objects that are, use or instance some nodes, materials, cameras or lights."""
    owners, wanted = _users_by_owner(scene_map), set[int]()
    for pointer in filter(owners.__contains__, pointers):
        is_node = pointer.startswith(f"{NODES}/")
        instance = scene_map.nodes[int(pointer.rpartition("/")[2])].instance if is_node else ()
        wanted.update(instance[:1] or owners[pointer])
    return [each for each in scene.objects if not wanted.isdisjoint(_with_data(each))]


def pointers_for(each: Object, scene_map: SceneMap) -> list[str]:
    """Return the nodes, materials, cameras and lights that an object is or uses."""
    own = _with_data(each)
    return [key for key, uids in _users_by_owner(scene_map).items() if not own.isdisjoint(uids)]


def _users_by_owner(scene_map: SceneMap) -> dict[str, list[int]]:
    """Return `blocks_by_owner`, but for a private copy of a material the objects that have it."""
    return scene_map.blocks_by_owner() | {
        pointer: [part for node in nodes for part in scene_map.nodes[node].parts]
        for pointer, nodes in scene_map.private_materials().items()
    }


def _with_data(each: Object) -> set[int]:
    return {block.session_uid for block in (each, *data_of(each))}

"""Describes the scene's own objects to a graph that was not made for this scene."""

from collections.abc import Iterable
from contextlib import suppress

from bpy.types import ID, Object

from ...core.authoring.scene_index import TargetError
from ...core.formats.gltf.bounds import BOUNDS
from ...core.scene.model import NODES
from ..compiling.scene_mapper import SceneMapper
from ..scene_map.model import Place, Role
from ..storage.stored import assets_in


def join_objects(mapper: SceneMapper, objects: Iterable[Object]) -> dict[Object, int]:
    """Give some of the scene's objects a node, and return each one's node index."""
    own = (each for each in objects if each.session_uid not in mapper.map.wrappers)
    return {each: mapper.nodes.node(Place((), each.session_uid)) for each in own}


def join_meshes(mapper: SceneMapper) -> dict[Object, int]:
    """Give a node to each mesh of the scene that was not imported with another asset."""
    scene = mapper.scopes.scene
    taken = {block.id for each in assets_in(scene) for block in each.flowgraph.blocks}
    meshes = (each for each in scene.objects if each.type == "MESH")
    own = (m for m in meshes if m not in taken or Place((), m.session_uid) in mapper.map.places)
    return join_objects(mapper, own)


def describe_own_objects(mapper: SceneMapper) -> None:
    """Give each object that was not imported its light, camera, bounds and materials."""
    mapper.nodes.adopt(range(len(mapper.map.nodes)))
    for index, node in enumerate(mapper.map.nodes):
        if node.role is Role.OWN and node.parts:
            with suppress(TargetError):  # glTF has no area lights.
                _describe(mapper, index, mapper.scopes.blocks.get(node.carrier))


def _describe(mapper: SceneMapper, index: int, each: Object) -> None:
    """Add an object's light, camera, or bounds and materials to its node."""

    def index_of(data: ID) -> int:
        return mapper.members.shared(data)

    node = mapper.document.item(NODES, index)
    if each.data and each.type == "LIGHT":
        light = {"light": index_of(each.data)}
        node.setdefault("extensions", {})["KHR_lights_punctual"] = light
    elif each.data and each.type == "CAMERA":
        node["camera"] = index_of(each.data)
    elif each.type == "MESH":
        corners = (each.bound_box[0], each.bound_box[6])
        node[BOUNDS] = [[round(value, 6) for value in (x, z, -y)] for x, y, z in corners]
        primitives = mapper.document.item("/meshes", node["mesh"])["primitives"]
        parts = [{"material": index_of(s.material)} for s in each.material_slots if s.material]
        primitives[:] = [primitives[0] | (parts[0] if parts else {}), *parts[1:]]

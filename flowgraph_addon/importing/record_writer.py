"""Records where the importer put each glTF index. docs/architecture.md describes the format."""

from collections.abc import Iterator

import bpy
from bpy.types import ID, Action, Armature, Material, Object

from ...core.formats.gltf.document import Json
from ..bindings.fcurves import digest
from ..nodes.typed_api import given
from ..scene_map.named_items import NamedItem
from ..storage.stored import StoredAsset
from .stock import BONE, INSTANCE, OBJECT, StockImporter


class RecordWriter:
    """Writes the import record of one file, once the importer has made its data-blocks."""

    def __init__(self, gltf: StockImporter, stored: StoredAsset) -> None:
        self._gltf, self._stored = gltf, stored
        self._blocks: dict[ID, int] = {}

    def write(self, root: Object, materials: dict[int, list[Material]]) -> Json:
        """Add the file's data-blocks to the stored asset, and return the layout that lists them."""
        gltf, data = self._gltf, self._gltf.data
        layout: Json = {
            "root": self._block(root),
            "unit": gltf.loc_gltf_to_blender((1, 0, 0)).x,
            "lighting": gltf.import_settings["export_import_convert_lighting_mode"],
            "nodes": [self._node(index) for index in range(len(data.nodes or ()))],
            "materials": [
                {
                    "blocks": list(map(self._block, materials.get(index, ()))),
                    "alpha": each.alpha_mode,
                }
                for index, each in enumerate(data.materials or ())
            ],
            "cameras": {},
            "lights": {},
        }
        for vnode in gltf.vnodes.values():
            if vnode.camera_node_idx is not None:
                users = layout["cameras"].setdefault(data.nodes[vnode.camera_node_idx].camera, [])
            elif vnode.light_node_idx is not None:
                extensions = given(data.nodes[vnode.light_node_idx].extensions)
                light = extensions["KHR_lights_punctual"]["light"]
                users = layout["lights"].setdefault(light, [])
            else:
                continue
            users.append(self._block(given(vnode.blender_object.data)))
        actions = self._actions_by_track()
        layout["animations"] = [actions.get(each.track_name, []) for each in data.animations or ()]
        blocks, render = list(self._blocks), given(bpy.context.scene).render
        imported = (blocks[each] for track in actions.values() for each in track)
        layout["imported"] = [digest(each) for each in imported if isinstance(each, Action)]
        layout["fps"] = render.fps * render.fps_base
        return layout

    def _block(self, block: ID) -> int:
        """Return a data-block's position in the stored asset, adding it if it is new."""
        if block not in self._blocks:
            self._blocks[block] = len(self._stored.blocks)
            self._stored.blocks.add().id = block
        return self._blocks[block]

    def _node(self, index: int) -> Json:
        """Return the record of a node: its objects or bone, its turns and its shape keys."""
        vnodes, source = self._gltf.vnodes, self._gltf.data.nodes[index]
        vnode, objects = vnodes[index], list(objects_of(self._gltf, index))
        node: Json = {"parts": list(map(self._block, objects))}
        for key, turn in (("after", vnode.rotation_after), ("before", vnode.rotation_before)):
            if turn[:] != (1, 0, 0, 0):
                node[key] = turn[:]
        if vnode.type == BONE:
            armature = vnodes[vnode.bone_arma].blender_object
            node["object"] = self._block(armature)
            node["bone"] = NamedItem.of(armature, "pose.bones", vnode.blender_bone_name)
            node["rest"] = (vnode.editbone_trans[:], vnode.editbone_rot[:])
        elif source.skin is None or vnode.mesh_node_idx is None:
            # Otherwise it is a skinned mesh, which its joints place, and its own node does not.
            node["object"] = self._block(vnode.blender_object)
            if bone := vnode.blender_object.parent_bone:
                skeleton = given(vnode.blender_object.parent).data
                assert isinstance(skeleton, Armature)
                node["offset"] = skeleton.bones[bone].length
        keyed = [keys for each in objects if (keys := getattr(each.data, "shape_keys", None))]
        if keyed:
            names = self._gltf.data.meshes[given(source.mesh)].shapekey_names
            node["targets"] = [
                name and NamedItem.of(keyed[0], "key_blocks", name) for name in names
            ]
        return node

    def _actions_by_track(self) -> dict[str, list[int]]:
        """Return the positions of the imported Actions, by the name of their NLA track."""
        actions: dict[str, dict[int, None]] = {}
        for block in list(self._blocks):
            # Shape keys are not among the blocks: an override cannot point to linked ones.
            keys = getattr(getattr(block, "data", None), "shape_keys", None)
            for owner in (block, keys, getattr(block, "node_tree", None)):
                animation = getattr(owner, "animation_data", None)
                for track in animation.nla_tracks if animation else ():
                    for strip in track.strips:
                        actions.setdefault(track.name, {})[self._block(strip.action)] = None
        return {name: list(blocks) for name, blocks in actions.items()}


def objects_of(gltf: StockImporter, index: int) -> Iterator[Object]:
    """Yield a node's own object, and those that the importer moved its content to."""
    moved = (f"{index}.{part}" for part in ("mesh", "skinned", "camera", "light"))
    instances = (id_ for id_ in gltf.vnodes[index].children if gltf.vnodes[id_].type == INSTANCE)
    for id_ in (index, *moved, *instances):
        if id_ in gltf.vnodes and gltf.vnodes[id_].type in (OBJECT, INSTANCE):
            yield gltf.vnodes[id_].blender_object

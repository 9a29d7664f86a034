"""Records where the importer put each glTF index. docs/architecture.md describes the format."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..bindings.fcurves import digest
from ..scene_map.named_items import NamedItem

Json = dict[str, Any]
OBJECT, BONE, INSTANCE = 0, 1, 3
"""The importer's kinds of virtual node."""


class RecordWriter:
    def __init__(self, gltf: Any, stored: Any) -> None:
        self._gltf, self._stored = gltf, stored
        self._blocks: dict[Any, int] = {}

    def write(self, root: Any, materials: dict[int, list[Any]]) -> Json:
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
                light = data.nodes[vnode.light_node_idx].extensions["KHR_lights_punctual"]["light"]
                users = layout["lights"].setdefault(light, [])
            else:
                continue
            users.append(self._block(vnode.blender_object.data))
        actions = self._actions_by_track()
        layout["animations"] = [actions.get(each.track_name, []) for each in data.animations or ()]
        blocks, render = list(self._blocks), bpy.context.scene.render  # type: ignore[union-attr]
        layout["imported"] = [digest(blocks[each]) for track in actions.values() for each in track]
        layout["fps"] = render.fps * render.fps_base
        return layout

    def _block(self, block: Any) -> int:
        if block not in self._blocks:
            self._blocks[block] = len(self._stored.blocks)
            self._stored.blocks.add().id = block
        return self._blocks[block]

    def _node(self, index: int) -> Json:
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
                node["offset"] = vnode.blender_object.parent.data.bones[bone].length
        keyed = [each.data.shape_keys for each in objects if getattr(each.data, "shape_keys", None)]
        if keyed:
            names = self._gltf.data.meshes[source.mesh].shapekey_names
            node["morphs"] = list(dict.fromkeys(map(self._block, keyed)))
            node["targets"] = [
                name and NamedItem.of(keyed[0], "key_blocks", name) for name in names
            ]
        return node

    def _actions_by_track(self) -> dict[str, list[int]]:
        actions: dict[str, dict[int, None]] = {}
        for block in list(self._blocks):
            for owner in (block, getattr(block, "node_tree", None)):
                animation = getattr(owner, "animation_data", None)
                for track in animation.nla_tracks if animation else ():
                    for strip in track.strips:
                        actions.setdefault(track.name, {})[self._block(strip.action)] = None
        return {name: list(blocks) for name, blocks in actions.items()}


def objects_of(gltf: Any, index: int) -> Iterator[Any]:
    """A node's own object, and those that the importer moved its content to."""
    moved = (f"{index}.{part}" for part in ("mesh", "skinned", "camera", "light"))
    instances = (id_ for id_ in gltf.vnodes[index].children if gltf.vnodes[id_].type == INSTANCE)
    for id_ in (index, *moved, *instances):
        if id_ in gltf.vnodes and gltf.vnodes[id_].type in (OBJECT, INSTANCE):
            yield gltf.vnodes[id_].blender_object

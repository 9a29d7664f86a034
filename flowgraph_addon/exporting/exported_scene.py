"""Records which of the exporter's nodes and materials each piece of Blender's data has become."""

from collections import defaultdict
from itertools import groupby
from typing import Any

from bpy.types import Material, Mesh, Object, PoseBone

from ...core.formats.gltf.document import Json, dig
from ..scene_map.blocks import generates_instances, instanced_collection
from ..scene_map.material_variants import used_slots
from ..scene_map.model import Place
from .stock import StockItem, StockNode, StockScene, nodes_of

MARK = "flowgraphMaterial"
"""The key in a material's extras that holds its data-block's id, until the join. The exporter
copies a material after our hook has seen it, so its identity does not serve."""


class ExportedScene:
    """The exporter's nodes by place, and later their indices."""

    def __init__(self) -> None:
        self._holders: dict[int, tuple[Object, str]] = {}
        self.nodes: dict[Place, StockNode] = {}
        self.indices: dict[Place, int] = {}
        self.members: dict[int, dict[int, None]] = defaultdict(dict)
        """By data-block, the file's materials, lights or cameras."""
        self._mesh_slots: dict[int, tuple[StockItem, list[int]]] = {}
        self._node_slots: dict[int, list[int]] = {}
        self.generated: dict[Place, list[int]] = {}
        """By object, the file's nodes that show what its Geometry Nodes instance."""

    def note_mesh(self, mesh: Any, own: Mesh) -> None:
        """Note the slot of each primitive. Loose edges and points have the first."""
        faces = [each for each in mesh.primitives if each.mode is None]
        slots = used_slots(own)
        if len(slots) != len(faces):  # A material with UDIM tiles has a primitive for each.
            runs = groupby(faces, lambda e: e.material and (e.material.extras or {}).get(MARK))
            slots = [slot for slot, (_, run) in zip(slots, runs, strict=False) for _ in run]
        slots += [0] * (len(mesh.primitives) - len(slots))
        self._mesh_slots[id(mesh)] = mesh, slots

    def primitive_slots(self, place: Place) -> list[int]:
        """Return the material slot of each primitive of an object, if `note_mesh` has seen it."""
        return self._node_slots.get(id(self.nodes.get(place)), [])

    def note_node(self, node: StockNode, holder: Object | PoseBone) -> None:
        each, bone = holder.id_data, holder.name if isinstance(holder, PoseBone) else ""
        assert isinstance(each, Object) and isinstance(each.original, Object)
        self._holders[id(node)] = each.original, bone
        if noted := self._mesh_slots.get(id(node.mesh)):
            self._node_slots[id(node)] = noted[1]

    @staticmethod
    def note_material(material: StockItem, own: Material) -> None:
        uid = (own.original or own).session_uid
        material.extras = {**(material.extras or {}), MARK: uid}

    def find_places(self, scene: StockScene) -> None:
        """Tell from a scene's hierarchy which instance each of its nodes is in."""
        around: dict[int, tuple[Object, ...]] = {}
        contents: dict[Object, set[Object]] = {}
        generating: set[int] = set()
        for node, parent in nodes_of(scene):
            instancers = around.get(id(parent), ())
            if id(parent) in generating:  # It repeats an object at a particle, vertex or face.
                generating.add(id(node))
            elif holder := self._holders.get(id(node)):
                each, bone = holder
                if generates_instances(each) and not bone:
                    generating.add(id(node))
                while instancers and each not in contents[instancers[-1]]:
                    instancers = instancers[:-1]
                instance = tuple(instancer.session_uid for instancer in instancers)
                self.nodes.setdefault(Place(instance, each.session_uid, bone), node)
                if not bone and (collection := instanced_collection(each)):
                    contents[each], instancers = set(collection.all_objects), (*instancers, each)
            around[id(node)] = instancers

    def mend_bone_parents(self) -> None:
        """Move to its own parent bone what the exporter has hung on a bone of the same name.

        It does so if another armature hangs on the parent's bones.
        """
        for place, node in self.nodes.items():
            for child in list(node.children or ()) if place.bone else ():
                each, bone = self._holders.get(id(child), (None, ""))
                if each and each.parent and not bone and each.parent_bone == place.bone:
                    right = self.nodes.get(place._replace(object=each.parent.session_uid), node)
                    if right is not node:
                        node.children = [other for other in node.children if other is not child]
                        right.children = [*(right.children or ()), child]

    def find_indices(self, gltf: Any) -> None:
        indices = {id(node): index for index, node in enumerate(gltf.nodes)}
        found = ((place, indices.get(id(node))) for place, node in self.nodes.items())
        self.indices = {place: index for place, index in found if index is not None}
        for place, index in self.indices.items():
            each = self._holders[id(self.nodes[place])][0]
            if not place.bone and any(modifier.type == "NODES" for modifier in each.modifiers):
                below = gltf.nodes[index].children or ()
                self.generated[place] = [i for i in below if id(gltf.nodes[i]) not in self._holders]

    def find_members(self, root: Json) -> None:
        """Note what the file's materials, lights and cameras are. Call after `find_indices`."""
        for place, index in self.indices.items():
            node = root["nodes"][index]
            item = node.get("camera", dig(node, "extensions/KHR_lights_punctual/light"))
            if item is not None and (data := self._holders[id(self.nodes[place])][0].data):
                self.members[data.session_uid][item] = None
        for index, material in enumerate(root.get("materials", ())):
            if MARK in material.get("extras", ()):
                self.members[material["extras"].pop(MARK)][index] = None
                if not material["extras"]:
                    del material["extras"]

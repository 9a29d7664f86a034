"""Has the exporter convert materials that a graph switches to, but that no exported object has."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Material, Scene

from ..scene_map.blocks import TEMPORARY
from .stock import StockNode, StockScene, nodes_of


class SpareMaterials:
    """A temporary object with those materials. Its geometry does not get into the file."""

    def __init__(self, scene: Scene, materials: Iterable[Material]) -> None:
        mesh: Any = bpy.data.meshes.new("Flowgraph Materials")
        for material in materials:
            mesh.materials.append(material)
        count = len(mesh.materials)
        corners = [(0, 0, 0), (1, 0, 0), (0, 1, 0)] * count
        mesh.from_pydata(corners, [], [range(3 * i, 3 * i + 3) for i in range(count)])
        mesh.polygons.foreach_set("material_index", range(count))
        mesh.uv_layers.new()
        self.object = bpy.data.objects.new(mesh.name, mesh)
        mesh[TEMPORARY] = self.object[TEMPORARY] = True
        assert scene.collection
        scene.collection.objects.link(self.object)

    def take_from(self, scene: StockScene, node: StockNode | None) -> list[object]:
        """Take the object's node out of the exporter's scene, and return its materials."""
        for each, parent in list(nodes_of(scene)):
            if each is node:
                (parent.children if parent else scene.nodes).remove(each)
                return [primitive.material for primitive in each.mesh.primitives]
        return []

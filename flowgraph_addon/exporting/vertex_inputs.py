"""Finds which UV maps and colour attribute of a mesh a material reads, as the file numbers them."""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ...core.formats.gltf.exporting.matches import VertexInputs
from ..bindings import authored_values
from ..bindings.fields import Field
from ..bindings.material_paths import TEXTURES
from ..bindings.shader_graph import ShaderGraph, ShaderSocket
from ..bindings.shader_sockets import ShaderSockets
from ..scene_map.copying import temporary_copy
from ..scene_map.material_variants import original_materials, used_slots
from .relative_shape_keys import NAME

LAYER_NAMES = {"UVMAP": "uv_map", "VERTEX_COLOR": "layer_name", "ATTRIBUTE": "attribute_name"}
"""By the type of a node, the setting that names what it reads."""
WHOLE = "Flowgraph Colours"
"""The last colour attribute of a temporary mesh, which repeats the first that is exported."""


def vertex_inputs(each: Object, material: Material) -> VertexInputs:
    """Return what a material would read of an object that was exported with its own materials."""
    mesh = each.data
    if not isinstance(mesh, Mesh) or (len(mesh.uv_layers) < 2 and not mesh.color_attributes):
        return VertexInputs()
    shader, maps = ShaderSockets(material), list(mesh.uv_layers.keys())
    usual = next((i for i, layer in enumerate(mesh.uv_layers) if layer.active_render), 0)
    sets = {}
    for texture in TEXTURES:
        for image in shader.images(texture)[:1]:
            name = _layer(shader.graph, image.input("Vector"), "UVMAP")
            sets[texture] = maps.index(name) if name in maps else usual
    colours, name = _exported_colours(each, mesh), _colours_read(material, mesh)
    if name and name == colours[0] and WHOLE in colours:
        name = WHOLE
    return VertexInputs(sets, colours.index(name) if name and name in colours else None)


def keep_colours(switched: Iterable[tuple[Object, Material]]) -> None:
    """Repeat the vertex colours that a new material reads, where only some of the old ones do.

    Exporters after Blender 4.3 whiten the first set on faces whose material does not read it.
    """
    for each, material in switched if bpy.app.version >= (4, 4, 0) else ():
        mesh = each.data
        if not isinstance(mesh, Mesh) or not mesh.color_attributes or WHOLE in mesh.attributes:
            continue
        name, read = _colours_read(material, mesh), _colours_by_slot(each, mesh)
        if name and None in read and name == next(filter(None, read), None):
            copy: Any = temporary_copy(mesh)
            copy[NAME], own = mesh.get(NAME, mesh.name), copy.color_attributes[name]
            own.data.foreach_get("color", colours := np.empty(4 * len(own.data), np.float32))
            whole = copy.color_attributes.new(WHOLE, own.data_type, own.domain)
            whole.data.foreach_set("color", colours)
            authored_values.override([(Field(each, "data"), copy)])


def restore_colours(
    exported: Any, mesh: Mesh, slots: Sequence[int], materials: Sequence[Material | None]
) -> None:
    """Give primitives that read colours those of `keep_colours`. The exporter whitens the rest."""
    if WHOLE in mesh.color_attributes:
        last = f"COLOR_{len(mesh.color_attributes) - 1}"
        for each, slot in zip(exported.primitives, slots, strict=True):
            material = materials[min(slot, len(materials) - 1)]
            if last in each.attributes and _colours_read(material, mesh):
                each.attributes = each.attributes | {"COLOR_0": each.attributes[last]}


def _colours_by_slot(each: Object, mesh: Mesh) -> list[str | None]:
    """Return the colour attribute that each slot with faces reads."""
    slots = original_materials(each) or [None]
    return [_colours_read(slots[min(i, len(slots) - 1)], mesh) for i in used_slots(mesh)]


def _exported_colours(each: Object, mesh: Mesh) -> list[str | None]:
    """Return the attribute in each COLOR_n. The first is white if no material reads any."""
    first = next(filter(None, _colours_by_slot(each, mesh)), None)
    return [first, *(name for name in mesh.color_attributes.keys() if name != first)]  # noqa: SIM118


def _colours_read(material: Material | None, mesh: Mesh) -> str | None:
    """Return the name of the colour attribute that goes into the base colour."""
    name: str | None = ""
    if material:
        shader = ShaderSockets(material)
        name = _layer(shader.graph, shader.input("Base Color"), "VERTEX_COLOR")
    name = mesh.color_attributes.default_color_name if name == "" else name
    return name if name and name in mesh.color_attributes else None


def _layer(graph: ShaderGraph, input_: ShaderSocket | None, node_type: str) -> str | None:
    """Return the name in a node of a type, or in an Attribute node, that feeds an input."""
    found = graph.nearest(input_, node_type) or graph.nearest(input_, "ATTRIBUTE")
    return str(Field(found.node, LAYER_NAMES[found.node.type]).get()) if found else None

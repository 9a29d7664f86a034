"""Finds which UV maps and colour attribute of a mesh a material reads, as the file numbers them."""

from bpy.types import Material, Mesh, Object

from ...core.formats.gltf.exporting.matches import VertexInputs
from ..bindings.fields import Field
from ..bindings.material_paths import TEXTURES
from ..bindings.shader_graph import ShaderGraph, ShaderSocket
from ..bindings.shader_sockets import ShaderSockets
from ..scene_map.material_variants import original_materials, used_slots

LAYER_NAMES = {"UVMAP": "uv_map", "VERTEX_COLOR": "layer_name", "ATTRIBUTE": "attribute_name"}
"""By the type of a node, the setting that names what it reads."""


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
    return VertexInputs(sets, colours.index(name) if name and name in colours else None)


def _exported_colours(each: Object, mesh: Mesh) -> list[str | None]:
    """Return the attribute in each COLOR_n. The first is white if no material reads any."""
    slots = original_materials(each) or [None]
    own = (slots[min(position, len(slots) - 1)] for position in used_slots(mesh))
    first = next(filter(None, (_colours_read(material, mesh) for material in own)), None)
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

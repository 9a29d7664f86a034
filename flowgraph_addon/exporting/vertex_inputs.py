"""Finds which UV maps and colour attribute of a mesh a material reads, as the file numbers them."""

from bpy.types import Material, Mesh, Object

from ...core.formats.gltf.exporting.matches import VertexInputs
from ..bindings.material_paths import TEXTURES
from ..bindings.shader_sockets import ShaderSockets
from .vertex_colours import ColoursRead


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
            name = shader.layer(image.input("Vector"), "UVMAP")
            sets[texture] = maps.index(name) if name in maps else usual
    return VertexInputs(sets, ColoursRead.of(material, mesh).attribute)

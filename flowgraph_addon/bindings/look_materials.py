"""Copies of materials that follow their object's Color, and blend by its Pass Index."""

from enum import IntEnum

import bpy
from bpy.types import Material, NodeSocket, NodeTree, Object

from ..scene_map.blocks import TEMPORARY
from ..scene_map.copying import temporary_copy
from . import material_paths
from .fields import Field
from .material_copies import copy_groups, prepare_copy
from .shader_graph import ShaderGraph, tree_of
from .shader_sockets import ShaderSockets, shader_tree

WHITE = (1.0, 1.0, 1.0, 1.0)
Operand = NodeSocket | float | tuple[float, ...]


class BlendMode(IntEnum):
    """The Pass Index that stands for each way of blending."""

    NORMAL, ADD, SUBTRACT, MULTIPLY, SCREEN = range(5)


def reads_object_colour(each: Object, output: str) -> bool:
    """Return whether a material of an object uses the `Color` or `Alpha` of an Object Info."""
    return any(_reads(slot.material, output) for slot in each.material_slots if slot.material)


def look_material(original: Material | None, blends: bool) -> Material:
    """Return a temporary copy of a material, or a plain one, that shows its object's look."""
    copy: Material = temporary_copy(original) if original else bpy.data.materials.new("Plain")
    groups = prepare_copy(copy, {material_paths.BASE_COLOUR}, "BLEND")
    for each in (copy, *(groups or (copy_groups(copy.node_tree) if copy.node_tree else ()))):
        each[TEMPORARY] = True
    shader = ShaderSockets(copy)
    base, surface = shader.base_colour(), shader.surface
    if surface is None or not surface.socket.is_linked:
        return copy
    tree, colour = tree_of(surface.socket), None
    if base:
        own = tree_of(socket := base.input.socket)
        colour = _operand(socket)
        if not _reads(copy, "Color"):
            colour = _mix_colour(own, "MULTIPLY", colour, _object_info(own, "Color"))
            own.links.new(colour, socket)
        colour = colour if own == tree else None
    result = _operand(surface.socket)
    if blends:
        result = _blended(tree, result, colour or Field(copy, "diffuse_color").get())
        copy.surface_render_method, copy.use_transparency_overlap = "BLENDED", False
    if not _reads(copy, "Alpha"):
        clear = _add(tree, "ShaderNodeBsdfTransparent")
        result = _add(tree, "ShaderNodeMixShader", _object_info(tree, "Alpha"), clear, result)
    _connect(result, surface.socket)
    return copy


def _blended(tree: NodeTree, surface: Operand, colour: Operand) -> Operand:
    """Return a surface that blends with what is behind it as the Pass Index says."""

    def filtering(by: Operand) -> NodeSocket:
        return _add(tree, "ShaderNodeBsdfTransparent", by)

    inverse, index = (
        _mix_colour(tree, "SUBTRACT", WHITE, colour),
        _object_info(tree, "Object Index"),
    )
    variants = {
        BlendMode.ADD: _add(tree, "ShaderNodeAddShader", surface, filtering(WHITE)),
        BlendMode.SUBTRACT: filtering(inverse),
        BlendMode.MULTIPLY: filtering(colour),
        BlendMode.SCREEN: _add(tree, "ShaderNodeAddShader", surface, filtering(inverse)),
    }
    for mode, variant in variants.items():
        is_chosen = _add(tree, "ShaderNodeMath", index, float(mode), 0.5)
        Field(is_chosen.node, "operation").set("COMPARE")
        surface = _add(tree, "ShaderNodeMixShader", is_chosen, surface, variant)
    return surface


def _reads(material: Material, output: str) -> bool:
    tree = shader_tree(material)
    infos = (each for each in (tree.nodes if tree else ()) if each.type == "OBJECT_INFO")
    return any(each.outputs[output].is_linked for each in infos)


def _object_info(tree: NodeTree, output: str) -> NodeSocket:
    return tree.nodes.new("ShaderNodeObjectInfo").outputs[output]


def _add(tree: NodeTree, node_type: str, *operands: Operand) -> NodeSocket:
    """Add a node with its first inputs, and return its first output."""
    node = tree.nodes.new(node_type)
    for operand, socket in zip(operands, node.inputs, strict=False):
        _connect(operand, socket)
    return node.outputs[0]


def _mix_colour(tree: NodeTree, blend_type: str, first: Operand, second: Operand) -> NodeSocket:
    result = _add(tree, "ShaderNodeMixRGB", 1.0, first, second)
    Field(result.node, "blend_type").set(blend_type)
    return result


def _operand(socket: NodeSocket) -> Operand:
    """Return what feeds an input, or else its value."""
    found: Operand = ShaderGraph().feed(socket) or Field(socket, "default_value").get()
    return found


def _connect(operand: Operand, socket: NodeSocket) -> None:
    if isinstance(operand, NodeSocket):
        tree_of(socket).links.new(operand, socket)
    else:
        Field(socket, "default_value").set(operand)

"""Copies of materials that follow their object's Color, and blend by its Pass Index."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import bpy
from bpy.types import ID, Material, NodeSocket, NodeTree, Object

from ..scene_map.blocks import TEMPORARY
from ..scene_map.copying import temporary_copy
from . import fcurves
from .fields import Field
from .material_copies import copy_groups, use_nodes
from .shader_graph import ShaderGraph, group_tree, tree_of
from .shader_sockets import ShaderSockets, shader_tree

WHITE = (1.0, 1.0, 1.0, 1.0)
COLOURS = ("Base Color", "Color", "Emission Color")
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
    copy[TEMPORARY] = True
    if shader_tree(copy) is None:
        use_nodes(copy)
    tree, surface = copy.node_tree, ShaderSockets(copy).surface
    if tree is None or surface is None or not surface.socket.is_linked:
        return copy
    if not _reads(copy, "Color"):
        groups = list(copy_groups(tree))
        for each in groups:
            each[TEMPORARY] = True
        sources = dict(_sources(tree, original)) if original and shader_tree(original) else {}
        for socket in [socket for each in (tree, *groups) for socket in _colour_inputs(each)]:
            own = tree_of(socket)
            tint = _object_info(own, "Color")
            plain = (own in sources and _followed(socket, sources[own])) or _operand(socket)
            _connect(_mix_colour(own, "MULTIPLY", plain, tint), socket)
    result, colour = _operand(surface.socket), next(map(_operand, _colour_inputs(tree)), None)
    if blends:
        result = _blended(tree, result, colour or Field(copy, "diffuse_color").get())
        copy.surface_render_method, copy.use_transparency_overlap = "BLENDED", False
    if not _reads(copy, "Alpha"):
        clear = _add(tree, "ShaderNodeBsdfTransparent")
        result = _add(tree, "ShaderNodeMixShader", _object_info(tree, "Alpha"), clear, result)
    _connect(result, surface.socket)
    return copy


def _sources(tree: NodeTree, source: Material | NodeTree) -> Iterator[tuple[NodeTree, ID]]:
    """Yield a copy's tree and groups, each with the material or group that it was copied from."""
    yield tree, source
    original = source.node_tree if isinstance(source, Material) else source
    for node in original.nodes if original else ():
        if (shared := group_tree(node)) and (own := group_tree(tree.nodes[node.name])):
            yield from _sources(own, shared)


def _followed(socket: NodeSocket, source: ID) -> NodeSocket | None:
    """Return an output that follows an input's original, if keyframes or a driver change that."""
    tree, path = tree_of(socket), socket.path_from_id("default_value")
    if socket.is_linked or path not in fcurves.animated_paths(tree):
        return None
    output = tree.nodes.new("ShaderNodeRGB").outputs[0]
    curves: Any = output.driver_add("default_value")
    start = "node_tree." if isinstance(source, Material) else ""
    for index, curve in enumerate(curves):
        curve.driver.type, target = "SUM", curve.driver.variables.new().targets[0]
        target.id_type, target.id = source.id_type, source
        target.data_path = f"{start}{path}[{index}]"
    return output


def _colour_inputs(tree: NodeTree) -> Iterator[NodeSocket]:
    """Yield the inputs that give a tree's shaders their colour, or take a colour as a shader."""
    for node in tree.nodes:
        is_shader = node.type.startswith("BSDF_") and node.type != "BSDF_TRANSPARENT"
        is_used = any(each.is_linked for each in node.outputs)
        if is_used and (is_shader or node.type in ("EMISSION", "BACKGROUND")):
            yield from (each for each in node.inputs if each.name in COLOURS)
    links = [(each.from_socket, each.to_socket) for each in tree.links]
    yield from (b for a, b in links if a and b and (a.type, b.type) == ("RGBA", "SHADER"))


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

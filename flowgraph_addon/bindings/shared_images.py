"""Gives a texture an Image Texture node of its own, where one node feeds several textures.

In a file, each texture of a material has its own transform.
"""

from collections.abc import Iterator
from functools import cache

from bpy.types import Node

from . import material_paths as known
from .fields import Field
from .shader_graph import ShaderSocket, tree_of
from .shader_sockets import ShaderSockets

OF_EVERY_NODE = frozenset(Node.bl_rna.properties.keys())


def shared_inputs(shader: ShaderSockets, texture: str, image: ShaderSocket) -> list[ShaderSocket]:
    """Return the inputs at which an image's way to a texture parts from its way to another."""
    graph = shader.graph
    others = [
        other
        for other in known.TEXTURES
        if other != texture and any(each.node == image.node for each in shader.images(other))
    ]
    inputs = [each for other in others for each in _inputs(shader, other)]
    shared = {found.node for each in inputs for found in graph.upstream(each)}
    found, pending = [], list(_inputs(shader, texture)) if shared else []
    for input_ in (each for each in pending if _is_fed_by(shader, each, image)):
        source = graph.source(input_)
        if source.node not in shared:
            pending += (each for each in _inputs_of(source) if each not in pending)
        elif source.groups == input_.groups == image.groups:
            found.append(input_)
    return found


def separate_image(shader: ShaderSockets, inputs: list[ShaderSocket], image: ShaderSocket) -> None:
    """Feed some inputs from copies of the nodes that lead to them from an image."""
    graph, tree = shader.graph, tree_of(image.socket)

    @cache
    def copy_of(node: Node) -> Node:
        copy = tree.nodes.new(node.bl_idname)
        for each in node.bl_rna.properties:
            if not (each.is_readonly or each.identifier in OF_EVERY_NODE):
                setattr(copy, each.identifier, getattr(node, each.identifier))
        for old, new in zip(node.inputs, copy.inputs, strict=True):
            input_ = ShaderSocket(old, image.groups)
            if hasattr(old, "default_value"):
                Field(new, "default_value").set(Field(old, "default_value").get())
            if _is_fed_by(shader, input_, image):
                feed(ShaderSocket(new, image.groups), graph.source(input_))
            elif output := graph.feed(old):
                tree.links.new(output, new)
        return copy

    def feed(input_: ShaderSocket, source: ShaderSocket) -> None:
        position = source.node.outputs[:].index(source.socket)
        tree.links.new(copy_of(source.node).outputs[position], input_.socket)

    for each in inputs:
        feed(each, graph.source(each))


def _inputs(shader: ShaderSockets, texture: str) -> Iterator[ShaderSocket]:
    return filter(None, map(shader.input, known.TEXTURES[texture]))


def _inputs_of(output: ShaderSocket) -> Iterator[ShaderSocket]:
    return (ShaderSocket(each, output.groups) for each in output.node.inputs if each.enabled)


def _is_fed_by(shader: ShaderSockets, input_: ShaderSocket, image: ShaderSocket) -> bool:
    return any(each.node == image.node for each in shader.graph.upstream(input_))

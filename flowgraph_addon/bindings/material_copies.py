"""Gives a temporary copy of a material a socket for each property that a graph changes."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import product

from bpy.types import (
    ID,
    Material,
    Node,
    NodeSocket,
    NodeTree,
)

from ...core.formats.gltf.properties import TRANSFORM
from . import material_paths as known
from .fields import Field
from .shader_factors import WHITE, ShaderFactor, is_colour, is_exclusive
from .shader_graph import ShaderGraph, ShaderSocket, group_tree, tree_of
from .shader_sockets import ShaderSockets, is_settings_group
from .shared_images import separate_image, shared_inputs
from .texture_mappings import (
    MAPPING_INPUTS,
    PointMapping,
    mapping_holders,
    read_mapping,
    vector_input,
)

Edit = Callable[[], object]
BLACK = (0.0, 0.0, 0.0, 1.0)
MOST_EDITS = 8
"""More than any one property needs."""


def needs_copy(material: Material, paths: Collection[str], alpha_mode: str) -> bool:
    """Whether Play needs a prepared copy to show changes of these relative pointers."""
    shaders = _shaders(material)
    return any(any(_edits(each, path, alpha_mode, False)) for each in shaders for path in paths)


def prepare_copy(copy: Material, paths: Collection[str], alpha_mode: str) -> list[ID]:
    """Make the paths bind in a fresh copy, keeping its look. Return the node groups made for it."""
    if not needs_copy(copy, paths, alpha_mode):
        return []
    tree = ShaderSockets(copy).tree
    made: list[ID] = list(copy_groups(tree)) if tree else []
    for position, path in product(range(len(_shaders(copy))), sorted(paths)):
        for _ in range(MOST_EDITS):
            edit = next(_edits(_shaders(copy)[position], path, alpha_mode, True), None)
            if edit is None:
                break
            edit()
    return made


def _shaders(material: Material) -> list[ShaderSockets]:
    first = ShaderSockets(material)
    return [first, *first.for_other_shaders()]


def _edits(shader: ShaderSockets, path: str, alpha_mode: str, owns_groups: bool) -> Iterator[Edit]:
    """Yield what a path lacks. An edit outdates `shader`, so only the first may be made.

    The record of an authored value is kept on the material, and cannot protect a value in a group
    from undo. So groups are written to only where the material `owns_groups`, as a copy does.
    """

    def is_usable(holder: ShaderSocket) -> bool:
        return is_exclusive(holder) and (owns_groups or not holder.groups)

    def own(*factors: ShaderFactor | None) -> Iterator[Edit]:
        for factor in factors:
            if factor and not (factor.holder and is_usable(factor.holder)):
                yield partial(_separate, shader.graph, factor)

    surface, opaque = shader.surface, shader.opaque_surface()
    texture = path.partition(f"/{TRANSFORM}/")[0]
    if shader.tree is None:
        is_plain = path == known.BASE_COLOUR and alpha_mode == "OPAQUE"
        if not is_plain and path not in (known.METALLIC, known.ROUGHNESS):
            yield partial(use_nodes, shader.material)
    elif surface is None or opaque is None:
        return
    elif path == known.BASE_COLOUR:
        if not (colour := shader.base_colour()):
            yield partial(_add_shader, opaque.socket, "ShaderNodeBsdfDiffuse")
        yield from own(colour)
        if (mode := shader.shown_mode(alpha_mode)) != "OPAQUE":
            if not (alpha := shader.alpha(mode == "BLEND")):
                yield partial(_add_transparency, surface.socket)
            yield from own(alpha)
    elif path in (known.EMISSIVE, known.EMISSIVE_STRENGTH):
        colour = shader.factor(shader.input("Emission Color"))
        if not colour and not shader.unlit_colour:
            yield partial(_add_shader, opaque.socket, "ShaderNodeEmission")
        if path == known.EMISSIVE or (colour and (colour.holder or colour.is_constant)):
            yield from own(colour)
        yield from own(shader.factor(shader.input("Emission Strength")))
    elif texture in known.TEXTURES:
        for image in shader.images(texture):
            if inputs := shared_inputs(shader, texture, image):
                yield partial(separate_image, shader, inputs, image)
            holders = mapping_holders(shader.graph, image)
            if not (holders and is_usable(holders[0])):
                yield partial(_add_mapping, shader.graph, image)
    else:
        input_ = shader.property_input(path)[0]
        if path == known.CUTOFF and shader.clip and not input_:
            yield partial(_replace_round, shader.clip[0].node)
        if path == known.OCCLUSION and not input_ and (occlusion := shader.input("Occlusion")):
            yield partial(_add_occlusion_strength, occlusion.socket)
        if "sheen" in path and input_ and shader.is_off("Sheen Weight"):
            yield partial(_turn_sheen_on, input_.node)
        yield from own(shader.factor(input_))


def copy_groups(tree: NodeTree) -> Iterator[NodeTree]:
    """Give a tree copies of its node groups, and yield those."""
    for node in tree.nodes:
        if (shared := group_tree(node)) and not is_settings_group(node):
            group = shared.copy()
            assert group
            Field(node, "node_tree").set(group)
            group.use_fake_user = False
            yield group
            yield from copy_groups(group)


def _separate(graph: ShaderGraph, factor: ShaderFactor) -> None:
    """Give a factor a socket that nothing else reads."""
    socket = factor.input.socket
    value = (*factor.value, 1.0) if is_colour(factor.input) else factor.value
    if factor.is_constant:
        _set_constant(socket, value)
    elif not factor.operands:
        _multiply(socket, value)
    elif not factor.operands[0].is_shared:
        _set_constant(factor.operands[0].socket, value)
    else:
        # The product is read elsewhere too, so this input gets a multiplication of its own.
        result, other = graph.source(factor.input), factor.operands[1]
        feed = graph.feed(other.socket)
        if feed and result.node == other.node and result.groups == factor.input.groups:
            tree_of(socket).links.new(feed, socket)
        else:
            _multiply(socket, value, "DIVIDE")
        _multiply(socket, value)


def _set_constant(socket: NodeSocket, value: object) -> None:
    tree = tree_of(socket)
    if socket.type == "SHADER":
        colour = tree.nodes.new("ShaderNodeRGB").outputs[0]
        tree.links.new(colour, socket)
        socket = colour
    else:
        for link in socket.links or ():
            tree.links.remove(link)
    Field(socket, "default_value").set(value)


def _new_node(beside: NodeSocket, node_type: str, **settings: str) -> Node:
    node = tree_of(beside).nodes.new(node_type)
    for name, value in settings.items():
        setattr(node, name, value)
    return node


def _insert(socket: NodeSocket, node_input: NodeSocket, node_output: NodeSocket) -> None:
    """Put a new node between an input and whatever feeds it."""
    links = tree_of(socket).links
    if feed := ShaderGraph().feed(socket):
        links.new(feed, node_input)
    links.new(node_output, socket)


def _multiply(socket: NodeSocket, value: object, operation: str = "MULTIPLY") -> None:
    if isinstance(value, tuple):
        _mix_colour(socket, operation, 6, value)
    else:
        node = _new_node(socket, "ShaderNodeMath", operation=operation)
        _set_constant(node.inputs[1], value)
        _insert(socket, node.inputs[0], node.outputs[0])


def _mix_colour(
    socket: NodeSocket,
    blend_type: str,
    position: int,
    other: object,
) -> None:
    """Insert a Mix node, with the old feed at `position` and a colour as the other operand."""
    node = _new_node(socket, "ShaderNodeMix", data_type="RGBA", blend_type=blend_type)
    for each, value in ((0, 1.0), (6, other), (7, other)):
        _set_constant(node.inputs[each], value)
    _insert(socket, node.inputs[position], node.outputs[2])


def _add_occlusion_strength(socket: NodeSocket) -> None:
    _mix_colour(socket, "MIX", 7, (*WHITE, 1.0))


def _add_shader(surface: NodeSocket, node_type: str) -> None:
    """Add a black shader to a surface."""
    tree = tree_of(surface)
    shader, add = tree.nodes.new(node_type), tree.nodes.new("ShaderNodeAddShader")
    _set_constant(shader.inputs["Color"], BLACK)
    tree.links.new(shader.outputs[0], add.inputs[1])
    _insert(surface, add.inputs[0], add.outputs[0])


def _add_transparency(surface: NodeSocket) -> None:
    tree = tree_of(surface)
    mix = tree.nodes.new("ShaderNodeMixShader")
    _set_constant(mix.inputs[0], 1.0)
    tree.links.new(tree.nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[1])
    _insert(surface, mix.inputs[2], mix.outputs[0])


def _add_mapping(graph: ShaderGraph, image: ShaderSocket) -> None:
    """Give an image its own Mapping node, after one that undoes the mapping that it has now."""
    mapping, input_ = read_mapping(graph, image), vector_input(graph, image)
    vector = input_.socket
    tree = tree_of(vector)
    if not graph.source(input_).socket.is_output:
        tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["UV"], vector)
    for vector_type in ("POINT",) if mapping == PointMapping() else ("TEXTURE", "POINT"):
        node = _new_node(vector, "ShaderNodeMapping", vector_type=vector_type)
        for name, value in zip(MAPPING_INPUTS, mapping, strict=True):
            _set_constant(node.inputs[name], value)
        _insert(vector, node.inputs["Vector"], node.outputs[0])


def _replace_round(node: Node) -> None:
    Field(node, "operation").set("GREATER_THAN")
    _set_constant(node.inputs[1], 0.5)


def _turn_sheen_on(principled: Node) -> None:
    """In glTF, sheen has no weight, and a black colour turns it off."""
    _set_constant(principled.inputs["Sheen Weight"], 1.0)
    _set_constant(principled.inputs["Sheen Tint"], BLACK)


def use_nodes(material: Material) -> None:
    """Give a material without nodes a Principled BSDF that looks the same."""
    material.use_nodes = True
    tree = material.node_tree
    assert tree
    tree.nodes.clear()
    shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
    _set_constant(shader.inputs["Base Color"], material.diffuse_color)
    _set_constant(shader.inputs["Metallic"], material.metallic)
    _set_constant(shader.inputs["Roughness"], material.roughness)
    tree.links.new(shader.outputs[0], tree.nodes.new("ShaderNodeOutputMaterial").inputs[0])

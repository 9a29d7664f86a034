"""Finds the constant in a shader input that glTF calls its factor."""

from typing import NamedTuple

from ...core.values import Value
from .shader_graph import ShaderGraph, ShaderSocket, group_tree

WHITE = (1.0, 1.0, 1.0)


class ShaderFactor(NamedTuple):
    input: ShaderSocket
    value: Value
    """A number or an RGB colour. It is one where the input has no factor."""
    holder: ShaderSocket | None = None
    """The socket whose `default_value` is the factor."""
    operands: tuple[ShaderSocket, ShaderSocket] | None = None
    """The inputs of the node that multiplies: the factor's, then the other."""
    is_constant: bool = False
    """Whether the factor is the input's whole value."""
    is_inverted: bool = False
    """Whether glTF's value is one minus the factor."""

    @property
    def is_writable(self) -> bool:
        """Whether a socket holds the factor and nothing else, for this material alone."""
        return self.holder is not None and is_exclusive(self.holder)


def is_exclusive(socket: ShaderSocket) -> bool:
    """Whether a change at a socket reaches no other input and no other material."""
    trees = filter(None, map(group_tree, socket.groups))
    return not socket.is_shared and all(
        tree.users - tree.use_fake_user == 1 and not tree.library for tree in trees
    )


def is_colour(input_: ShaderSocket) -> bool:
    """A colour that is linked to a shader input makes an unlit surface."""
    return input_.socket.type in ("RGBA", "SHADER")


def constant(graph: ShaderGraph, input_: ShaderSocket) -> ShaderSocket | None:
    """Return the socket that holds an input's whole value."""
    found = graph.source(input_)
    if found.is_from("AMBIENT_OCCLUSION") and found.socket.type == "RGBA":
        return constant(graph, found.input("Color"))
    is_held = not found.socket.is_output or found.node.type in ("RGB", "VALUE")
    wanted = "RGBA" if is_colour(input_) else input_.socket.type
    return found if is_held and found.socket.type == wanted else None


def value_of(holder: ShaderSocket) -> Value:
    value: Value = holder.socket.path_resolve("default_value")
    return value if isinstance(value, float) else value[:3]


def find_factor(graph: ShaderGraph, input_: ShaderSocket, is_base: bool = False) -> ShaderFactor:
    """The exporter has other rules for base colour and alpha, which `is_base` chooses."""
    if holder := constant(graph, input_):
        return ShaderFactor(input_, value_of(holder), holder, is_constant=True)
    operands = _operands(graph, input_, is_base)
    if operands and is_base and not any(constant(graph, each) for each in operands):
        others = [each for each in operands if not _is_attribute(graph.source(each))]
        if len(others) == 1:
            operands = _operands(graph, others[0], is_base)
    if operands:
        for own, other in (operands, operands[::-1]):
            if (holder := constant(graph, own)) and (is_base or not constant(graph, other)):
                return ShaderFactor(input_, value_of(holder), holder, (own, other))
    return ShaderFactor(input_, WHITE if is_colour(input_) else 1.0)


def alpha_clip(
    graph: ShaderGraph, alpha: ShaderSocket
) -> tuple[ShaderSocket, ShaderSocket | None] | None:
    """Return the inputs for the unclipped alpha and for the cutoff, which Round does not have."""
    node, is_inverted = graph.source(alpha), False
    if node.is_from("MATH", operation="ROUND"):
        return node.input(0), None
    if node.is_from("MATH", operation="SUBTRACT") and _is_one(graph, node.input(0)):
        node, is_inverted = graph.source(node.input(1)), True
    for operation, position in (("GREATER_THAN", 1), ("LESS_THAN", 0)):
        if node.is_from("MATH", operation=operation):
            cutoff = 1 - position if is_inverted else position
            if constant(graph, node.input(cutoff)):
                return node.input(1 - cutoff), node.input(cutoff)
    return None


def _operands(
    graph: ShaderGraph, input_: ShaderSocket, must_be_full: bool
) -> tuple[ShaderSocket, ShaderSocket] | None:
    """Return the two inputs of the multiplication that feeds an input."""
    node = graph.source(input_)
    if not is_colour(input_):
        is_product = node.is_from("MATH", operation="MULTIPLY")
        return (node.input(0), node.input(1)) if is_product else None
    if node.is_from("MIX", data_type="RGBA", blend_type="MULTIPLY"):
        operands = node.input(6), node.input(7)
    elif node.is_from("MIX_RGB", blend_type="MULTIPLY"):
        operands = node.input(1), node.input(2)
    else:
        return None
    return operands if not must_be_full or _is_one(graph, node.input(0)) else None


def _is_one(graph: ShaderGraph, input_: ShaderSocket) -> bool:
    holder = constant(graph, input_)
    return holder is not None and value_of(holder) == 1


def _is_attribute(output: ShaderSocket) -> bool:
    return output.is_from("VERTEX_COLOR") or output.is_from("ATTRIBUTE", attribute_type="GEOMETRY")

"""Works out a shader input that nodes such as Mix and Math compute from constants."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .shader_graph import ShaderGraph, ShaderSocket

OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "MIX": lambda _, b: b,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "DIVIDE": lambda a, b: np.where(b == 0, 0.0, a / np.where(b == 0, 1.0, b)),
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
}
"""By a Math node's operation, or a Mix node's blend type."""
LUMINANCE = (0.2126, 0.7152, 0.0722, 0.0)


class ShaderFormula(NamedTuple):
    """The constants that an input depends on, and how."""

    holders: list[ShaderSocket]
    compute: Callable[[Iterator[Any]], Any]
    """Takes a value for each holder, and returns a number or an array for a colour."""


def formula_of(graph: ShaderGraph, input_: ShaderSocket) -> ShaderFormula | None:
    """Return the formula of an input, or None if a node on the way is not known."""
    source = graph.source(input_)
    if source.socket.type not in ("RGBA", "VALUE") or input_.socket.type == "VECTOR":
        return None
    convert = _conversion(source.socket.type, input_.socket.type)
    if not source.socket.is_output or source.node.type in ("RGB", "VALUE"):
        return ShaderFormula([source], lambda values: convert(np.array(next(values))))
    inputs = (source._replace(socket=each) for each in source.node.inputs if each.enabled)
    found = [formula_of(graph, each) for each in inputs]
    operands, function = [each for each in found if each], _function_of(source)
    if function is None or len(operands) < len(found):
        return None
    return ShaderFormula(
        [holder for each in operands for holder in each.holders],
        lambda values: convert(function(*(each.compute(values) for each in operands))),
    )


def _conversion(given: str, wanted: str) -> Callable[[Any], Any]:
    if given == "RGBA":
        return lambda colour: colour @ LUMINANCE if wanted == "VALUE" else colour
    return lambda grey: grey if wanted == "VALUE" else np.array([grey, grey, grey, 1.0])


def _function_of(output: ShaderSocket) -> Callable[..., Any] | None:
    """Return how an output follows from the enabled inputs of its node."""
    node: Any = output.node
    if node.type == "VALTORGB":
        part = slice(4) if output.socket.type == "RGBA" else 3
        return lambda position: np.array(node.color_ramp.evaluate(float(position)))[part]
    if node.type not in ("MATH", "MIX", "MIX_RGB"):
        return None
    is_colour = output.socket.type == "RGBA"
    name = node.operation if node.type == "MATH" else node.blend_type if is_colour else "MIX"
    if (operation := OPERATIONS.get(name)) is None:
        return None
    is_clamped = getattr(node, "use_clamp", False) or (is_colour and _clamps_result(node))
    limits = (0.0, 1.0) if is_clamped else (-np.inf, np.inf)
    if node.type == "MATH":
        return lambda a, b: np.clip(operation(a, b), *limits)
    shares = (0.0, 1.0) if getattr(node, "clamp_factor", True) else (-np.inf, np.inf)
    return lambda share, a, b: np.clip(a + np.clip(share, *shares) * (operation(a, b) - a), *limits)


def _clamps_result(node: Any) -> bool:
    return node.type == "MIX" and bool(node.clamp_result)

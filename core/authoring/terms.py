"""Values at compile time, and how the types of tree sockets map to those of a graph."""

from collections.abc import Callable
from typing import NamedTuple

from ..graph import Constant, Link
from ..maths import quaternion
from ..values import BOOL, FLOAT, FLOAT4, INT, NULL, REF, WIDTHS, Value, Vector
from .folding import fold, inspect
from .model import ACTION, ANGLE, CAMERA, COLLECTION, COLOUR, LIGHT, MATERIAL, OBJECT, ROTATION

TARGET_TYPES = (OBJECT, MATERIAL, ACTION, LIGHT, CAMERA, COLLECTION)
GRAPH_TYPES = {ANGLE: FLOAT, ROTATION: FLOAT4, COLOUR: FLOAT4, **dict.fromkeys(TARGET_TYPES, REF)}
AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
ORIGIN, ONES = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
ZEROS: dict[str, Value] = {
    **{type_: (0.0,) * width for type_, width in WIDTHS.items()},
    **dict.fromkeys(TARGET_TYPES),
    FLOAT: 0.0,
    ANGLE: 0.0,
    INT: 0,
    BOOL: False,
    ROTATION: ORIGIN,
    COLOUR: (0.0, 0.0, 0.0, 1.0),
}


class TreeError(Exception):
    """A node cannot be compiled. The argument is a sentence that says why."""


class NodeIndexConstant(Constant):
    """The index of a target's node, which is another in each copy of a use."""

    __slots__ = ()


class FixedReference(Constant):
    """A reference that is the same in each copy of a use."""

    __slots__ = ()


class Term(NamedTuple):
    """A typed value: a constant, or the output of a graph node."""

    type: str
    source: Constant | Link

    @property
    def constant(self) -> Value:
        """The value if it is known at compile time, and otherwise None."""
        return inspect(self.source) if isinstance(self.source, Constant) else None

    def folded(self, type_: str, function: Callable[[Value], Value]) -> "Term | None":
        """Return a function of a constant, or None if the term is not one."""
        source = self.source
        return Term(type_, fold(function, source)) if isinstance(source, Constant) else None

    def is_always(self, test: Callable[[Value], bool]) -> bool:
        """Whether the term is a constant that passes a test. Prefer this to `constant`."""
        found = self.folded(BOOL, test)
        return bool(found and found.constant)


def graph_type(type_: str) -> str:
    """Return the type that a socket's values have in a graph."""
    return GRAPH_TYPES.get(type_, type_)


def zero(type_: str) -> Value:
    """Return the constant of a socket that has been given none."""
    return ZEROS.get(type_, NULL)


def literal(value: Value) -> Term:
    """Return a constant whose type follows from its Python class. A term is returned as it is."""
    if isinstance(value, Term):
        return value
    if isinstance(value, tuple):
        return Term(f"float{len(value)}", Constant(value))
    return Term({bool: BOOL, int: INT, float: FLOAT, str: REF}[type(value)], Constant(value))


def from_euler(angles: Vector) -> Vector:
    """Return the quaternion of Blender's XYZ Euler angles, which turn about X first."""
    return quaternion.from_turns(AXES[::-1], angles[::-1])

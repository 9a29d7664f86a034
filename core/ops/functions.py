"""Defining an operation that is a pure function of its inputs."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..graph import Sockets
from ..runtime.linking import Linking
from ..runtime.operands import Operand, call
from ..values import INT, WIDTHS, Value
from .definition import NodeError, Op, Site, register

Function = Callable[..., Value]


class Overload(NamedTuple):
    inputs: Sequence[str]
    outputs: str | Sequence[str]
    function: Function
    """Returns a tuple if there are several outputs."""


def function(
    name: str,
    description: str,
    *overloads: Overload,
    inputs: Sequence[str] = "abcdefghijklmnop",
    outputs: Sequence[str] = ("value",),
    extension: str | None = None,
) -> None:
    names = tuple(inputs[: len(overloads[0].inputs)])
    variants: dict[tuple[str, ...], tuple[Sockets, Function]] = {}
    for takes, gives, compute in overloads:
        results = dict(zip(outputs, [gives] if isinstance(gives, str) else gives, strict=True))
        variants[tuple(takes)] = Sockets(dict(zip(names, takes, strict=True)), results), compute

    def sockets(site: Site) -> Sockets:
        given = tuple(map(site.type_of, names))
        if given not in variants:
            accepted = " or ".join(map(_listed, variants))
            raise NodeError("input-type", f"takes {accepted}, not {_listed(given)}", "values")
        return variants[given][0]

    def link(n: Linking) -> Operand:
        return call(variants[tuple(n.node.sockets.inputs.values())][1], n.operands())

    shape = sockets if len(variants) > 1 else variants[tuple(overloads[0].inputs)][0]
    register(Op(name, description, shape, link_values=link, extension=extension))


def componentwise(
    name: str,
    description: str,
    arity: int,
    scalar: Function,
    types: Iterable[str],
    integer: Function | None = None,
) -> None:
    """Define an operation by what it does to one float and, if it takes them, to ints."""
    overloads = [Overload([t] * arity, t, _lift(scalar, arity, WIDTHS[t])) for t in types]
    if integer:
        overloads.append(Overload([INT] * arity, INT, integer))
    function(name, description, *overloads)


def _lift(f: Function, arity: int, width: int) -> Function:
    if width == 1:
        return f
    if (arity, width) == (2, 3):  # Most of what heavy graphs compute.
        return lambda a, b: (f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]))
    return lambda *operands: tuple(map(f, *operands))


def _listed(types: tuple[str, ...]) -> str:
    return f"({', '.join(types)})"

"""Defining an operation that is a pure function of its inputs."""

from collections.abc import Callable, Iterable, Sequence
from operator import eq
from typing import Any, NamedTuple

from ..graph import Sockets
from ..maths.lifting import lift
from ..runtime.caching import CachedOperand, cached_by_arguments, cached_by_identity
from ..runtime.node_context import NodeContext
from ..runtime.operands import Function, IndirectOperand, Operand, StreamFunction, call, item
from ..runtime.operation import NodeError, Operation, SocketContext, register
from ..values import INT, WIDTHS


class Overload(NamedTuple):
    """One signature of a pure function, and what computes it."""

    inputs: Sequence[str]
    outputs: str | Sequence[str]
    function: Function | StreamFunction
    """Computes the output, or a tuple if there are several."""
    first_alone: Callable[..., Operand] | None = None
    """Links the first output in a quicker way, for a node of which no other is read."""


def function(
    name: str,
    description: str,
    *overloads: Overload,
    inputs: Sequence[str] = "abcdefghijklmnop",
    outputs: Sequence[str] = ("value",),
    is_costly: bool = False,
    **details: Any,
) -> None:
    """Define a pure function by its overloads. `details` are further fields of its `Operation`."""
    names = tuple(inputs[: len(overloads[0].inputs)])
    variants: dict[tuple[Any, ...], tuple[Sockets, Overload]] = {}
    for overload in overloads:
        takes, gives = overload[:2]
        results = dict(zip(outputs, [gives] if isinstance(gives, str) else gives, strict=True))
        variants[tuple(takes)] = Sockets(dict(zip(names, takes, strict=True)), results), overload

    def sockets(context: SocketContext) -> Sockets:
        given = tuple(map(context.input_types.get, names))
        if given not in variants:
            given = tuple(map(context.type_of, names))
            nearest = [each for each in variants if any(map(eq, each, given))]
            accepted = " or ".join(map(_listed, nearest or variants))
            raise NodeError("input-type", f"takes {accepted}, not {_listed(given)}", "values")
        return variants[given][0]

    def link(n: NodeContext) -> Operand | dict[str, Operand]:
        _, _, compute, first_alone = variants[tuple(n.node.sockets.inputs.values())][1]
        operands = n.operands()
        quicker = _remembering(n, compute) if is_costly and callable(compute) else None
        whole = call(compute, operands, quicker)
        if first_alone is None or any(map(n.is_read, outputs[1:])):
            return whole
        others = {name: item(whole, place) for place, name in enumerate(outputs) if place}
        return {outputs[0]: first_alone(*operands), **others}

    shape = sockets if len(variants) > 1 else variants[tuple(overloads[0].inputs)][0]
    every = tuple(sockets for sockets, _ in variants.values())
    functions = {types: overload.function for types, (_, overload) in variants.items()}
    register(
        Operation(
            name,
            description,
            shape,
            link_values=link,
            overloads=every,
            functions=functions,
            **details,
        )
    )


def componentwise(
    name: str,
    description: str,
    arity: int,
    scalar: Function,
    types: Iterable[str],
    integer: Function | None = None,
) -> None:
    """Define an operation by what it does to one float and, if it takes them, to ints."""
    overloads = [Overload([t] * arity, t, lift(scalar, arity, WIDTHS[t])) for t in types]
    if integer:
        overloads.append(Overload([INT] * arity, INT, integer))
    function(name, description, *overloads)


def _remembering(n: NodeContext, compute: Function) -> Function:
    """Return a costly function, wrapped so that it seldom runs twice for the same arguments."""
    first, *others = n.operands()
    source = first.inner if isinstance(first, CachedOperand) else first
    if others or not isinstance(source, IndirectOperand):
        return cached_by_arguments(compute)
    found: Function = n.shared().setdefault(compute, cached_by_identity(compute))
    return found


def _listed(types: tuple[Any, ...]) -> str:
    return f"({', '.join(types)})"

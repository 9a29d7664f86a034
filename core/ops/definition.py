"""The decorators that define an operation."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..graph import Sockets
from ..runtime.operation import LinkFlows, LinkValues, Operation, SocketContext, register

_Values = TypeVar("_Values", bound=LinkValues)
_Flows = TypeVar("_Flows", bound=LinkFlows)


def value_op(
    name: str, sockets: Sockets | Callable[[SocketContext], Sockets], **details: Any
) -> Callable[[_Values], _Values]:
    """Define an operation without flows. The function links it; its docstring describes it."""

    def define(link: _Values) -> _Values:
        register(Operation(name, _summary(link), sockets, link_values=link, **details))
        return link

    return define


def flow_op(
    name: str, sockets: Sockets | Callable[[SocketContext], Sockets], **details: Any
) -> Callable[[_Flows], _Flows]:
    """Define an operation with flows. The function links it; its docstring describes it."""

    def define(link: _Flows) -> _Flows:
        register(Operation(name, _summary(link), sockets, link_flows=link, **details))
        return link

    return define


def action_sockets(
    inputs: Mapping[str, str],
    *flow_outputs: str,
    outputs: Mapping[str, str] | None = None,
    also: tuple[str, ...] = (),
) -> Sockets:
    """Return the sockets of an operation entered by `in`, and by any input flows in `also`."""
    return Sockets(inputs, outputs or {}, ("in", *also), flow_outputs)


def _summary(link: Callable[..., Any]) -> str:
    return (link.__doc__ or "").partition("\n")[0]

"""Choosing between values, by a condition or by chance."""

from ..graph import Sockets
from ..runtime.node_context import NodeContext
from ..runtime.operands import Operand, computed, either, one_of
from ..runtime.operation import Setting, SocketContext
from ..values import BOOL, FLOAT, INT
from . import settings
from .definition import value_op

CASES = {"cases": Setting(settings.integers, ())}


def _select_sockets(context: SocketContext) -> Sockets:
    type_ = context.type_of("a")
    return Sockets({"condition": BOOL, "a": type_, "b": type_}, {"value": type_})


@value_op("math/select", _select_sockets)
def select(n: NodeContext) -> Operand:
    """a if the condition is true, otherwise b."""
    return either(*n.operands())


def _switch_sockets(context: SocketContext) -> Sockets:
    type_ = context.type_of("default")
    cases = dict.fromkeys(map(str, context.config["cases"]), type_)
    return Sockets({"selection": INT, **cases, "default": type_}, {"value": type_})


@value_op("math/switch", _switch_sockets, settings=CASES)
def switch(n: NodeContext) -> Operand:
    """The input whose case equals the selection."""
    selection, *options = n.operands()
    return one_of(selection, dict(zip(n.config["cases"], options, strict=False)), options[-1])


@value_op("math/random", Sockets(outputs={"value": FLOAT}), is_random=True)
def random(n: NodeContext) -> Operand:
    """A random number from 0 up to 1, new for each flow activation."""
    return computed(n.random())

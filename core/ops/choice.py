"""Choosing between values, by a condition or by chance."""

from ..graph import Sockets
from ..runtime.linking import Linking
from ..runtime.operands import Operand
from ..values import BOOL, FLOAT, INT
from . import settings
from .definition import Setting, Site, value_op

CASES = {"cases": Setting(settings.integers, ())}


def _select_sockets(site: Site) -> Sockets:
    type_ = site.type_of("a")
    return Sockets({"condition": BOOL, "a": type_, "b": type_}, {"value": type_})


@value_op("math/select", _select_sockets)
def select(n: Linking) -> Operand:
    """a if the condition is true, otherwise b."""
    condition, a, b = n.input("condition"), n.input("a"), n.input("b")
    return Operand(lambda: a() if condition() else b())


def _switch_sockets(site: Site) -> Sockets:
    type_ = site.type_of("default")
    cases = dict.fromkeys(map(str, site.config["cases"]), type_)
    return Sockets({"selection": INT, **cases, "default": type_}, {"value": type_})


@value_op("math/switch", _switch_sockets, settings=CASES)
def switch(n: Linking) -> Operand:
    """The input whose case equals the selection."""
    selection, default = n.input("selection"), n.input("default")
    choose = {case: n.input(str(case)) for case in n.config["cases"]}.get
    return Operand(lambda: choose(selection(), default)())


@value_op("math/random", Sockets(outputs={"value": FLOAT}), is_random=True)
def random(n: Linking) -> Operand:
    """A random number from 0 up to 1, new for each flow activation."""
    return Operand(n.random())

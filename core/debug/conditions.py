"""A breakpoint's condition: comparisons in Python's syntax, linked to closures without `eval`."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import partial
from math import inf
from typing import Any

from ..diagnostics import quote
from ..runtime.operands import Getter
from ..values import has_nan
from .inspector import Inspector

LONGEST = 300
COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
CONSTANTS = {"true": True, "false": False, "null": "", "Infinity": inf}
FUNCTIONS: dict[str, Callable[[Any], Any]] = {"isNaN": has_nan, "abs": abs}


def link_condition(
    player: Inspector, node: int, text: str, names: Mapping[str, Getter] = {}
) -> Getter:
    """Return a function that tests a condition at a node. Raises ValueError with the reason.

    `names` are looked up before the node's sockets and the graph's variables.
    """
    if len(text) > LONGEST:
        raise ValueError(f"a condition has at most {LONGEST} characters")
    try:
        return _Condition(player, node, names).link(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, UnicodeError):
        raise ValueError(f"{quote(text)} is no condition. Write one like: value > 3") from None
    except (MemoryError, RecursionError):  # The first is how Python's parser says so.
        raise ValueError("the condition is nested too deeply") from None
    except LookupError as unknown:
        raise ValueError(str(unknown)) from None


def _none_on_type_error(get: Getter) -> object:
    """Return a value, or None if the types that it is computed from do not fit."""
    try:
        return get()
    except (TypeError, IndexError):
        return None


class _Condition:
    """Links the syntax tree of a condition, with names looked up at one node."""

    def __init__(self, player: Inspector, node: int, names: Mapping[str, Getter]) -> None:
        self._player, self._node, self._names = player, node, names

    def link(self, tree: ast.expr) -> Getter:
        """Return a function that computes an expression. Static types are checked by one try."""
        get = self._link(tree)
        if not self._player.graph.format.has_static_types:
            return partial(_none_on_type_error, get)
        try:
            get()
        except (TypeError, IndexError):
            raise ValueError(f"the types in {quote(ast.unparse(tree))} do not fit") from None
        return get

    def _link(self, tree: ast.expr) -> Getter:
        match tree:
            case ast.Constant(value):
                return lambda: value
            case ast.Name(name):
                return self._named(name)
            case ast.Tuple(items):
                parts = list(map(self.link, items))
                return lambda: tuple(part() for part in parts)
            case ast.BoolOp(op, operands):
                tests = list(map(self.link, operands))
                join = all if isinstance(op, ast.And) else any
                return lambda: join(test() for test in tests)
            case ast.UnaryOp(ast.Not() | ast.USub() as op, operand):
                return self._apply(
                    operator.not_ if isinstance(op, ast.Not) else operator.neg, operand
                )
            case ast.Compare(left, [op], [right]) if type(op) in COMPARISONS:
                compare, a, b = COMPARISONS[type(op)], self.link(left), self.link(right)
                return lambda: compare(a(), b())
            case ast.Compare(left, [op, *ops], [middle, *rest]) if ops:
                pairs: list[ast.expr] = [
                    ast.Compare(left, [op], [middle]),
                    ast.Compare(middle, ops, rest),
                ]
                return self.link(ast.BoolOp(ast.And(), pairs))
            case ast.Attribute(vector, "x" | "y" | "z" | "w" as axis):
                return self._apply(operator.itemgetter("xyzw".index(axis)), vector)
            case ast.Call(ast.Name(name), [operand], []) if name in FUNCTIONS:
                return self._apply(FUNCTIONS[name], operand)
            case ast.Call(ast.Name("get"), [ast.Constant(int() | str() as key)], []):
                return self._stored(key)
        raise ValueError(f"a condition cannot hold {quote(ast.unparse(tree))}")

    def _apply(self, function: Callable[[Any], Any], operand: ast.expr) -> Getter:
        get = self.link(operand)
        return lambda: function(get())

    def _named(self, name: str) -> Getter:
        player, sockets = self._player, self._player.graph.nodes[self._node].sockets
        if name in self._names:
            return self._names[name]
        if name in sockets.inputs:
            return partial(player.input, self._node, name)
        if name in sockets.outputs:
            return partial(player.output, self._node, name)
        if any(variable.name == name for variable in player.graph.variables):
            return self._stored(name)
        if name in ("frame", "time"):
            return partial(getattr, player.state, name)
        if name in CONSTANTS:
            return lambda: CONSTANTS[name]
        raise ValueError(f"{quote(name)} is neither a socket of this node nor a variable")

    def _stored(self, key: int | str) -> Getter:
        return partial(self._player.state.slots.__getitem__, self._player.slot(key))

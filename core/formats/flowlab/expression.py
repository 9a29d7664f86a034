"""The Expression behaviour's language, parsed straight into closures."""

import math
import operator
import re
from collections.abc import Callable, Sequence

from ...diagnostics import quote
from ...maths import ieee
from . import limits

LETTERS = "ABCDEF"
RandomSource = Callable[[int], float]
"""Returns the number for the nth `Math.random()` of an expression."""
Term = Callable[[Sequence[float], RandomSource], float]
"""Computes a part of an expression. A comparison gives a bool."""
Function = Callable[..., float]

TOKEN = re.compile(
    r"0[xX][0-9a-fA-F]{1,13}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
    r"|[A-Za-z_][\w.]*|[<>=!]=|&&|\|\||\S"
)
LEVELS: tuple[dict[str, Function], ...] = (
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"+": lambda a, b: a + 0.0 + b, "-": lambda a, b: a + 0.0 - b},
    {"*": lambda a, b: 1.0 * a * b, "/": ieee.divide, "%": ieee.remainder},
)
BINARY = {sign: (rank, each) for rank, row in enumerate(LEVELS) for sign, each in row.items()}
UNARY: dict[str, Function] = {"-": lambda a: 0.0 - a, "+": float, "!": operator.not_}
CONSTANTS = {"Math.PI": math.pi, "true": True, "false": False}
FUNCTIONS: dict[str, tuple[int, Function]] = {
    **{
        f"Math.{name}": (1, getattr(math, name))
        for name in ("acos", "asin", "atan", "ceil", "cos", "exp", "floor", "sin", "sqrt", "tan")
    },
    "Math.abs": (1, abs),
    "Math.round": (1, lambda a: math.floor(a + 0.5)),
    "Math.atan2": (2, math.atan2),
    "Math.max": (2, ieee.maximum),
    "Math.min": (2, ieee.minimum),
    "Math.pow": (2, math.pow),
}


def parse(text: str) -> Callable[[Sequence[float], RandomSource], float]:
    """Return an expression as a function of its six variables. Raises ValueError if malformed."""
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise ValueError(f"it has more than {limits.EXPRESSION_CHARACTERS:,} characters")
    term = _Parser(text).whole() if text.strip() else _constant(0.0)

    def result(variables: Sequence[float], random: RandomSource) -> float:
        value = term(variables, random)
        # A bare comparison is no number, and Flowlab sends 0 for whatever is not.
        return value if type(value) is float and math.isfinite(value) else 0.0

    return result


def _constant(value: float) -> Term:
    return lambda _variables, _random: value


def _chain(first: Term, rest: list[tuple[Function, Term]]) -> Term:
    """Join terms from left to right in a loop, so that a long sum is not a deep call."""
    if len(rest) == 1:
        join, second = rest[0]
        return lambda variables, random: join(first(variables, random), second(variables, random))

    def chained(variables: Sequence[float], random: RandomSource) -> float:
        value = first(variables, random)
        for combine, term in rest:
            value = combine(value, term(variables, random))
        return value

    return chained if rest else first


def _applied(function: Function, arguments: list[Term]) -> Term:
    def applied(variables: Sequence[float], random: RandomSource) -> float:
        try:
            return float(function(*[each(variables, random) for each in arguments]))
        except (ValueError, OverflowError):
            return math.nan

    return applied


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = ["", *TOKEN.findall(text.rstrip().removesuffix(";"))[::-1]]
        self._randoms = 0

    def whole(self) -> Term:
        term = self._choice(0)
        self._expect("")
        return term

    def _take(self, token: str) -> bool:
        if found := self._tokens[-1] == token:
            self._tokens.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected(quote(token) if token else "an operator")

    def _unexpected(self, wanted: str) -> ValueError:
        found = self._tokens[-1]
        return ValueError(f"expected {wanted}, but found {quote(found) if found else 'the end'}")

    def _choice(self, depth: int) -> Term:
        condition = self._binary(0, depth)
        if not self._take("?"):
            return condition
        yes = self._choice(depth + 1)
        self._expect(":")
        no = self._choice(depth + 1)
        return lambda given, random: (yes if condition(given, random) else no)(given, random)

    def _binary(self, least: int, depth: int) -> Term:
        first, rest = self._operand(depth), []
        while (found := BINARY.get(self._tokens[-1])) and found[0] >= least:
            self._tokens.pop()
            rest.append((found[1], self._binary(found[0] + 1, depth + 1)))
        return _chain(first, rest)

    def _operand(self, depth: int) -> Term:
        if depth > limits.EXPRESSION_NESTING:
            raise ValueError(f"it is nested more than {limits.EXPRESSION_NESTING} deep")
        token = self._tokens[-1]
        if not token:
            raise self._unexpected("a value")
        self._tokens.pop()
        if token == "(":
            inner = self._choice(depth + 1)
            self._expect(")")
            return inner
        if token in UNARY:
            sign, operand = UNARY[token], self._operand(depth + 1)
            return lambda variables, random: sign(operand(variables, random))
        if token in CONSTANTS:
            return _constant(CONSTANTS[token])
        if len(token) == 1 and token in LETTERS:
            place = LETTERS.index(token)
            return lambda variables, _random: variables[place]
        if token == "Math.random":
            self._arguments(0, depth)
            self._randoms = rank = self._randoms + 1
            return lambda _variables, random: random(rank)
        if token in FUNCTIONS:
            count, function = FUNCTIONS[token]
            return _applied(function, self._arguments(count, depth))
        if token[0] in "0123456789." and token != ".":
            return _constant(float(int(token, 16) if token[1:2] in ("x", "X") else token))
        raise ValueError(f"{quote(token)} is neither a number, A to F, nor a part of Math")

    def _arguments(self, count: int, depth: int) -> list[Term]:
        self._expect("(")
        arguments = []
        for place in range(count):
            if place:
                self._expect(",")
            arguments.append(self._choice(depth + 1))
        self._expect(")")
        return arguments

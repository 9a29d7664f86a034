"""Behaviours that hold numbers, compute them, and choose where a signal goes."""

import operator
from math import ceil, floor

from ....runtime.operation import Setting
from ....runtime.steps import Step
from ....values import Value, as_int, to_text
from .. import expression
from ..kinds import Actions, Ports, behaviour, choice
from ..part import Part
from ..payload import Entry
from ..signals import Action
from ..values import as_number, bounded, finite, position_in

MOST_ROUTES = 32
COMPARISONS = {
    "greater than": (">", operator.gt),
    "less than": ("<", operator.lt),
    "equal to": ("=", operator.eq),
    "not equal to": ("≠", operator.ne),
    "greater than or equal to": ("≥", operator.ge),
    "less than or equal to": ("≤", operator.le),
}


@behaviour(
    "Number",
    "set, get, + > out",
    "logic.Value",
    {"startVal": 0.0, "tag": "", "roundMode": choice("none", numbers={1: "none"})},
    subject=lambda c: f"{c['tag']} {to_text(c['startVal'])}".strip(),
)
def number(p: Part) -> Actions:
    """Holds a number for each instance."""
    kept, start, out = p.memory(), p.config["startVal"], p.out()

    def keep(me: int, value: Value) -> None:
        kept[me] = as_number(value)

    def add(me: int, value: Value) -> Step | None:
        kept[me] = total = finite(kept.get(me, start) + as_number(value))
        return out(me, total)

    return {"set": keep, "get": lambda me, _: out(me, kept.get(me, start)), "+": add}


def _variables(entry: Entry) -> Ports:
    count = entry.inputs - 1 if entry.inputs else as_int(entry.json.get("params"))
    return (*expression.LETTERS[: 2 if count is None else max(count, 0)], "eval"), ("out",)


def _formula(items: list[Value], _scope: object) -> str:
    if not isinstance(text := items[0], str):
        raise ValueError("text")
    try:
        expression.parse(text)
    except ValueError as why:
        raise ValueError(f"an expression ({why})") from None
    return text


@behaviour(
    "Expression",
    "A, B, C, D, E, F, eval > out",
    "logic.Expression",
    {"expression": Setting(_formula, "0"), **{f"default{i}": 0.0 for i in range(6)}},
    layout=_variables,
    subject=lambda config: config["expression"],
)
def formula(p: Part) -> Actions:
    """Computes a number from up to six others."""
    compute, kept, out = expression.parse(p.config["expression"]), p.memory(), p.out()
    defaults, chance = tuple(p.config[f"default{i}"] for i in range(6)), p.chance

    def variable(place: int) -> Action:
        def keep(me: int, value: Value) -> None:
            given = list(kept.get(me, defaults))
            given[place] = as_number(value)
            kept[me] = tuple(given)

        return keep

    actions = {letter: variable(place) for place, letter in enumerate(expression.LETTERS)}
    return actions | {"eval": lambda me, _: out(me, compute(kept.get(me, defaults), chance))}


@behaviour(
    "Filter",
    "set, in > pass, fail",
    "logic.Filter2",
    {"mode": choice(*COMPARISONS), "gateVal": 0.0},
    subject=lambda c: f"{COMPARISONS[c['mode']][0]} {to_text(c['gateVal'])}",
)
def filter_(p: Part) -> Actions:
    """Sends its input one way or the other, by comparing it with a number."""
    (limit, set_limit), holds = (
        p.input(p.config["gateVal"], as_number),
        COMPARISONS[p.config["mode"]][1],
    )
    passes, fails = p.out("pass"), p.out("fail")

    def test(me: int, value: Value) -> Step | None:
        number = as_number(value)
        return (passes if holds(number, limit(me)) else fails)(me, number)

    return {"set": set_limit, "in": test}


@behaviour(
    "Switch",
    "off, on, in > out",
    "logic.Switch",
    {"_startVal": False},
    subject=lambda config: "starts on" * config["_startVal"],
)
def switch(p: Part) -> Actions:
    """Lets any value through while it is on."""
    is_on, start, out = p.memory(), p.config["_startVal"], p.out()
    return {
        "off": lambda me, _: is_on.update({me: False}),
        "on": lambda me, _: is_on.update({me: True}),
        "in": lambda me, value: out(me, value) if is_on.get(me, start) else None,
    }


def _routes(entry: Entry) -> Ports:
    count = entry.outputs or as_int(entry.json.get("routes")) or 2
    return ("select", "in"), [f"out{i + 1}" for i in range(max(min(count, MOST_ROUTES), 1))]


def _routing(p: Part, mode: str, first: int) -> tuple[Action, Action]:
    """The input that changes the route, and the one that takes it."""
    outs = list(map(p.out, p.n.node.sockets.flow_outputs[:MOST_ROUTES] or ["out1"]))
    route, count, loops = p.memory(), len(outs), p.config["loop"]

    def select(me: int, value: Value) -> None:
        if mode == "increment":
            following = route.get(me, first) + 1
            route[me] = following % count if loops else min(following, count - 1)
        else:
            route[me] = int(p.chance() * count) if mode == "random" else position_in(count, value)

    return select, lambda me, value: outs[route.get(me, first)](me, value)


ROUTINGS = {0: "specific", 1: "increment", 2: "random"}


@behaviour(
    "Router",
    "select, in > out1, out2",
    "logic.Router",
    {"mode": choice(*ROUTINGS.values(), numbers=ROUTINGS), "loop": True},
    layout=_routes,
    subject=lambda config: config["mode"],
)
def router(p: Part) -> Actions:
    """Sends its input along the selected route."""
    return dict(zip(("select", "in"), _routing(p, p.config["mode"], 0), strict=True))


@behaviour("ToggleSwitch", "next, in > out1, out2", settings={"loop": True, "startOutput": 1.0})
def toggle_switch(p: Part) -> Actions:
    """Sends its input to one of two outputs, and changes over on `next`."""
    actions = _routing(p, "increment", position_in(2, p.config["startOutput"]))
    return dict(zip(("next", "in"), actions, strict=True))


@behaviour(
    "Random",
    "min, max, new > out",
    settings={"min": 0.0, "max": 10.0},
    subject=lambda config: f"{to_text(config['min'])} to {to_text(config['max'])}",
)
def random(p: Part) -> Actions:
    """Sends a whole number from a range, with both its ends."""
    (least, set_min), (most, set_max) = (p.input(p.config[k], as_number) for k in ("min", "max"))
    out = p.out()

    def new(me: int, _value: Value) -> Step | None:
        a, b = sorted((bounded(least(me)), bounded(most(me))))
        return out(me, float(ceil(a) + int(p.chance() * (floor(b) - ceil(a) + 1))))

    return {"min": set_min, "max": set_max, "new": new}

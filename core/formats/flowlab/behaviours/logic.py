"""Behaviours that hold numbers, compute them, and choose where a signal goes."""

import operator
from collections.abc import Callable
from math import ceil, floor

from ....runtime.operation import Setting
from ....runtime.steps import Step
from ....values import Value, as_int, to_text
from .. import expression
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Ports, behaviour
from ..payload import PayloadNode
from ..setting_parsers import choice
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
ROUNDINGS: dict[str, Callable[[float], float]] = {
    "none": lambda x: x,
    "nearest": lambda x: float(floor(x + 0.5)),
    "up": lambda x: float(ceil(x)),
    "down": lambda x: float(floor(x)),
}
ROUNDING = choice(*ROUNDINGS, numbers=dict(enumerate(ROUNDINGS, 1)))


@behaviour(
    "Number",
    "set, get, + > out",
    "logic.Value",
    {"startVal": 0.0, "tag": "", "roundMode": ROUNDING},
    subject=lambda c: f"{c['tag']} {to_text(c['startVal'])}".strip(),
)
def number(context: BehaviourContext) -> Actions:
    """Holds a number for each instance, which it may round."""
    rounded = ROUNDINGS[context.config["roundMode"]]
    kept, start, out = context.instance_table(), rounded(context.config["startVal"]), context.out()

    def keep(instance: int, value: Value) -> None:
        kept[instance] = rounded(as_number(value))

    def add(instance: int, value: Value) -> Step | None:
        kept[instance] = total = rounded(finite(kept.get(instance, start) + as_number(value)))
        return out(instance, total)

    return {
        "set": keep,
        "get": lambda instance, _: out(instance, kept.get(instance, start)),
        "+": add,
    }


def _variables(saved: PayloadNode) -> Ports:
    count = saved.inputs - 1 if saved.inputs else as_int(saved.json.get("params"))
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
def formula(context: BehaviourContext) -> Actions:
    """Computes a number from up to six others."""
    compute = expression.parse(context.config["expression"])
    kept = context.instance_table()
    out = context.out()
    defaults, random = tuple(context.config[f"default{i}"] for i in range(6)), context.random

    def variable(place: int) -> Action:
        def keep(instance: int, value: Value) -> None:
            given = list(kept.get(instance, defaults))
            given[place] = as_number(value)
            kept[instance] = tuple(given)

        return keep

    actions = {letter: variable(place) for place, letter in enumerate(expression.LETTERS)}
    return actions | {
        "eval": lambda instance, _: out(instance, compute(kept.get(instance, defaults), random))
    }


@behaviour(
    "Filter",
    "set, in > pass, fail",
    "logic.Filter2",
    {"mode": choice(*COMPARISONS), "gateVal": 0.0},
    subject=lambda c: f"{COMPARISONS[c['mode']][0]} {to_text(c['gateVal'])}",
)
def filter_(context: BehaviourContext) -> Actions:
    """Sends its input one way or the other, by comparing it with a number."""
    limit, set_limit = context.stored_input(context.config["gateVal"], as_number)
    holds = COMPARISONS[context.config["mode"]][1]
    passes, fails = context.out("pass"), context.out("fail")

    def test(instance: int, value: Value) -> Step | None:
        number = as_number(value)
        return (passes if holds(number, limit(instance)) else fails)(instance, number)

    return {"set": set_limit, "in": test}


@behaviour(
    "Switch",
    "off, on, in > out",
    "logic.Switch",
    {"_startVal": False},
    subject=lambda config: "starts on" if config["_startVal"] else "",
)
def switch(context: BehaviourContext) -> Actions:
    """Lets any value through while it is on."""
    is_on, start, out = context.instance_table(), context.config["_startVal"], context.out()
    return {
        "off": lambda instance, _: is_on.update({instance: False}),
        "on": lambda instance, _: is_on.update({instance: True}),
        "in": lambda instance, value: out(instance, value) if is_on.get(instance, start) else None,
    }


def _routes(saved: PayloadNode) -> Ports:
    count = saved.outputs or as_int(saved.json.get("routes")) or 2
    return ("select", "in"), [f"out{i + 1}" for i in range(max(min(count, MOST_ROUTES), 1))]


def _routing(context: BehaviourContext, mode: str, first: int) -> tuple[Action, Action]:
    """Return two actions: one that changes the route, and one that sends along it."""
    outs = list(
        map(context.out, context.node_context.node.sockets.flow_outputs[:MOST_ROUTES] or ["out1"])
    )
    route, count, loops = context.instance_table(), len(outs), context.config["loop"]

    def select(instance: int, value: Value) -> None:
        if mode == "increment":
            following = route.get(instance, first) + 1
            route[instance] = following % count if loops else min(following, count - 1)
        else:
            route[instance] = (
                int(context.random() * count) if mode == "random" else position_in(count, value)
            )

    return select, lambda instance, value: outs[route.get(instance, first)](instance, value)


ROUTINGS = {0: "specific", 1: "increment", 2: "random"}


@behaviour(
    "Router",
    "select, in > out1, out2",
    "logic.Router",
    {"mode": choice(*ROUTINGS.values(), numbers=ROUTINGS), "loop": True},
    layout=_routes,
    subject=lambda config: config["mode"],
)
def router(context: BehaviourContext) -> Actions:
    """Sends its input along the selected route."""
    return dict(zip(("select", "in"), _routing(context, context.config["mode"], 0), strict=True))


@behaviour("ToggleSwitch", "next, in > out1, out2", settings={"loop": True, "startOutput": 1.0})
def toggle_switch(context: BehaviourContext) -> Actions:
    """Sends its input to one of two outputs, and changes over on `next`."""
    actions = _routing(context, "increment", position_in(2, context.config["startOutput"]))
    return dict(zip(("next", "in"), actions, strict=True))


@behaviour(
    "Random",
    "min, max, new > out",
    settings={"min": 0.0, "max": 10.0},
    subject=lambda config: f"{to_text(config['min'])} to {to_text(config['max'])}",
)
def random(context: BehaviourContext) -> Actions:
    """Sends a whole number from a range, with both its ends."""
    (least, set_min), (most, set_max) = (
        context.stored_input(context.config[k], as_number) for k in ("min", "max")
    )
    out = context.out()

    def new(instance: int, _value: Value) -> Step | None:
        a, b = sorted((bounded(least(instance)), bounded(most(instance))))
        return out(instance, float(ceil(a) + int(context.random() * (floor(b) - ceil(a) + 1))))

    return {"min": set_min, "max": set_max, "new": new}

"""Behaviours that measure time, and those that repeat."""

from collections.abc import Callable
from math import cos, pi, sin, sqrt, trunc

from ....runtime.state import TIME_TOLERANCE
from ....runtime.steps import Step
from ....values import Value, to_text
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Config, Ports, behaviour
from ..payload import PayloadNode
from ..setting_parsers import choice
from ..values import as_number, finite


def _old_timer(saved: PayloadNode) -> Ports | None:
    is_old = saved.version < 3 and saved.outputs != 2
    return (("start", "reset", "delay"), ("out",)) if is_old else None


def _timer_subject(config: Config) -> str:
    times = f"{to_text(config['count'])} times" if config["count"] > 0 else "for ever"
    return f"{to_text(config['delay'] / 10)} s" + ("" if config["count"] == 1 else f", {times}")


@behaviour(
    "Timer",
    "delay, reset, start > out, done",
    "triggers.Timer",
    {"delay": 10.0, "count": 1.0},
    layout=_old_timer,
    subject=_timer_subject,
    starts=lambda _: True,
)
def timer(context: BehaviourContext) -> Actions:
    """Fires after some tenths of a second, a number of times."""
    delay, set_delay = context.stored_input(context.config["delay"], as_number)
    count = context.config["count"]
    # By instance: when its interval began and how many have ended; or when it was stopped.
    runs, stops = context.instance_table(), context.instance_table()
    clock = context.game.clock
    state = context.state
    starts_itself = "start" not in context.placement.linked_inputs
    tick = context.trigger(context.out())
    last = context.trigger(
        lambda instance, value: context.send(instance, ("out", value), ("done", value))
    )

    def poll(instance: int) -> None:
        if instance not in runs:
            if not starts_itself or stops.get(instance, -1) in (None, state.frame):
                return
            runs[instance] = clock(instance), 0
        began, fired = runs[instance]
        now = clock(instance)
        seconds = max(delay(instance), 0.0) / 10
        if now + TIME_TOLERANCE < began + seconds:
            return
        if 0 < count <= fired + 1:
            del runs[instance]
            stops[instance] = None
            last(instance, 1.0)
        else:
            # It fires once a frame at most, and so carries no more than one interval.
            runs[instance] = max(began + seconds, now - seconds), fired + 1
            tick(instance, 1.0)

    def start(instance: int, _value: Value) -> None:
        runs.setdefault(instance, (clock(instance), 0))

    def reset(instance: int, _value: Value) -> None:
        runs.pop(instance, None)
        stops[instance] = state.frame

    context.each_frame(poll)
    return {"delay": set_delay, "reset": reset, "start": start}


GATES: dict[str, Callable[[bool, bool], bool]] = {
    "AND": lambda a, b: a and b,
    "OR": lambda a, b: a or b,
    "NAND": lambda a, b: not (a and b),
    "NOR": lambda a, b: not (a or b),
    "XOR": lambda a, b: a != b,
    "XNOR": lambda a, b: a == b,
}


def _is_polled(config: Config) -> bool:
    return config["gateType"] not in ("AND", "OR")


@behaviour(
    "LogicGate",
    "a, b > out",
    "logic.Gate",
    {"gateType": choice(*GATES), "slack": None, "trueZero": False},
    subject=lambda config: config["gateType"],
    starts=_is_polled,
)
def gate(context: BehaviourContext) -> Actions:
    """Sends 1 by a rule on which inputs have arrived within its slack."""
    rule = GATES[context.config["gateType"]]
    is_polled = _is_polled(context.config)
    out = context.out()
    given = context.config["slack"]
    true_zero = context.config["trueZero"]
    clock = context.game.clock
    default_slack = 40.0 if context.placement.version > 1 else 0.0
    window = TIME_TOLERANCE + max(default_slack if given is None else as_number(given), 0) / 1e3
    # For each input, by instance: when a true value arrived, and whether that is unchecked.
    sides = context.instance_table(), context.instance_table()

    def holds(instance: int) -> bool:
        now, truths = clock(instance), []
        for side in sides:
            when, is_new = side.get(instance, (None, False))
            truths.append(is_new or (when is not None and now - when <= window))
            if is_new:
                side[instance] = when, False
        return rule(*truths)

    def arrival(side: dict[int, Value]) -> Callable[[int, Value], Step | None]:
        def arrive(instance: int, value: Value) -> Step | None:
            if true_zero or trunc(as_number(value)):
                side[instance] = clock(instance), True
            else:
                side.pop(instance, None)
            if is_polled or not holds(instance):
                return None
            for each in sides:
                each.pop(instance, None)
            return out(instance, 1.0)

        return arrive

    if is_polled:
        fire = context.trigger(out)
        context.each_frame(lambda instance: fire(instance, 1.0) if holds(instance) else None)
    return dict(zip("ab", map(arrival, sides), strict=True))


@behaviour("Repeater", "count, in, reset > out, done", settings={"count": 1.0})
def repeater(context: BehaviourContext) -> Actions:
    """Sends its input a number of times, all in one frame."""
    count, set_count = context.stored_input(context.config["count"], as_number)
    left = context.instance_table()
    out, done = context.out(), context.out("done")

    def advance(instance: int, value: Value) -> Step | None:
        if instance not in left:
            return None
        if left[instance] < 1:
            del left[instance]
            return done(instance, value)
        left[instance] -= 1
        again(instance, value)
        return out(instance, value)

    def begin(instance: int, value: Value) -> Step | None:
        left[instance] = count(instance)
        return advance(instance, value)

    def reset(instance: int, _value: Value) -> None:
        left.pop(instance, None)

    again = context.again(advance)
    return {"count": set_count, "in": begin, "reset": reset}


def _old_each(saved: PayloadNode) -> Ports | None:
    return (("list",), ("out", "done")) if saved.inputs == 1 else None


@behaviour(
    "ListEach",
    "delay, list, reset > index, out, done",
    "data.ListEach",
    {"delay": 0.0},
    layout=_old_each,
)
def list_each(context: BehaviourContext) -> Actions:
    """Sends each item of a list after its position, some tenths of a second apart."""
    delay, set_delay = context.stored_input(context.config["delay"], as_number)
    done = context.out("done")
    # By instance: the items and how many are sent; and when the wait for the next began.
    clock, loops, waits = context.game.clock, context.instance_table(), context.instance_table()

    def advance(instance: int, _value: Value) -> Step | None:
        if instance not in loops:
            return None
        items, sent = loops[instance]
        if sent == len(items):
            del loops[instance]
            return done(instance, 1.0)
        loops[instance] = items, sent + 1
        if delay(instance) > 0 and sent + 1 < len(items):
            waits[instance] = clock(instance)
        else:
            again(instance, 1.0)
        return context.send(instance, ("index", sent + 1.0), ("out", items[sent]))

    def begin(instance: int, value: Value) -> Step | None:
        waits.pop(instance, None)
        loops[instance] = context.limit_list(tuple(context.lists.of(value))), 0
        return advance(instance, value)

    def reset(instance: int, _value: Value) -> None:
        loops.pop(instance, None)
        waits.pop(instance, None)

    def poll(instance: int) -> None:
        if instance not in waits:
            return
        elapsed = clock(instance) - waits[instance]
        if elapsed > 0 and elapsed + TIME_TOLERANCE >= delay(instance) / 10:
            del waits[instance]
            resume(instance, 1.0)

    again, resume = context.again(advance), context.trigger(advance)
    if context.config["delay"] > 0 or "delay" in context.placement.linked_inputs:
        context.each_frame(poll)
    return {"delay": set_delay, "list": begin, "reset": reset}


def _bounce(t: float) -> float:
    arcs = ((1.0, 0.0, 0.0), (2.0, 1.5, 0.75), (2.5, 2.25, 0.9375), (3.0, 2.625, 0.984375))
    x = 2.75 * (1 - t)
    return 1 - next((x - middle) ** 2 + base for end, middle, base in arcs if x < end)


CURVES: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "quadratic": lambda t: t**2,
    "cubic": lambda t: t**3,
    "quartic": lambda t: t**4,
    "quintic": lambda t: t**5,
    "sine": lambda t: 1 - cos(t * pi / 2),
    "exponential": lambda t: 2 ** (10 * t - 10),
    "circular": lambda t: 1 - sqrt(1 - t * t),
    "back": lambda t: t * t * (2.70158 * t - 1.70158),
    "elastic": lambda t: -(2 ** (10 * t - 10)) * sin((10 * t - 10.75) * 2 * pi / 3),
    "bounce": _bounce,
}
"""The ease-in curves, by the name that an Ease node's setting gives."""


def _eased(curve: Callable[[float], float], mode: str, t: float) -> float:
    if mode == "in out":
        return curve(2 * t) / 2 if t < 0.5 else 1 - curve(2 - 2 * t) / 2
    return curve(t) if mode == "in" else 1 - curve(1 - t)


@behaviour(
    "Ease",
    "time, from, to, start, reverse, pause > out, done",
    settings={
        "function": choice(*CURVES),
        "mode": choice("in", "out", "in out"),
        "seconds": 1.0,
        "from": 0.0,
        "to": 100.0,
        "smartRotation": False,
    },
    subject=lambda c: f"{to_text(c['from'])} to {to_text(c['to'])} in {to_text(c['seconds'])} s",
)
def ease(context: BehaviourContext) -> Actions:
    """Sends a number that moves between two others, once in each frame."""
    (seconds, set_time), (first, set_from), (last, set_to) = (
        context.stored_input(context.config[key], as_number) for key in ("seconds", "from", "to")
    )
    curve = CURVES[context.config["function"]]
    mode = context.config["mode"]
    clock = context.game.clock
    # By instance: when the ease began, whether it is reversed, and when it was paused.
    runs = context.instance_table()
    step = context.trigger(context.out())
    finish = context.trigger(
        lambda instance, value: context.send(instance, ("out", value), ("done", value))
    )

    def poll(instance: int) -> None:
        if instance not in runs:
            return
        began, is_reversed, paused = runs[instance]
        if paused is not None or (elapsed := clock(instance) - began) <= 0:
            return
        a, b = (
            (last(instance), first(instance)) if is_reversed else (first(instance), last(instance))
        )
        if elapsed + TIME_TOLERANCE >= seconds(instance):
            del runs[instance]
            finish(instance, b)
        else:
            way = (b - a + 180) % 360 - 180 if context.config["smartRotation"] else b - a
            step(instance, finite(a + way * _eased(curve, mode, elapsed / seconds(instance))))

    def pause(instance: int, _value: Value) -> None:
        if instance in runs:
            (began, is_reversed, paused), now = runs[instance], clock(instance)
            is_running = paused is None
            began += 0.0 if is_running else now - paused
            runs[instance] = began, is_reversed, now if is_running else None

    context.each_frame(poll)
    return {
        "time": set_time,
        "from": set_from,
        "to": set_to,
        "start": lambda instance, _: runs.update({instance: (clock(instance), False, None)}),
        "reverse": lambda instance, _: runs.update({instance: (clock(instance), True, None)}),
        "pause": pause,
    }

"""Behaviours that measure time, and those that repeat."""

from collections.abc import Callable
from math import cos, pi, sin, sqrt, trunc

from ....runtime.state import TIME_TOLERANCE
from ....runtime.steps import Step
from ....values import Value, to_text
from ..kinds import Actions, Config, Ports, behaviour, choice
from ..part import Part
from ..payload import Entry
from ..values import as_number, finite


def _old_timer(entry: Entry) -> Ports | None:
    is_old = entry.version < 3 and entry.outputs != 2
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
def timer(p: Part) -> Actions:
    """Fires after some tenths of a second, a number of times."""
    (delay, set_delay), count = p.input(p.config["delay"], as_number), p.config["count"]
    runs, rests = p.memory(), p.memory()
    """When the interval began and how many have ended, or else the frame in which it stopped."""
    clock, state, starts_itself = p.game.clock, p.state, "start" not in p.place.fed
    tick = p.trigger(p.out())
    last = p.trigger(lambda me, value: p.send(me, ("out", value), ("done", value)))

    def poll(me: int) -> None:
        if me not in runs:
            if not starts_itself or rests.get(me, -1) in (None, state.frame):
                return
            runs[me] = clock(me), 0
        (began, fired), now, seconds = runs[me], clock(me), max(delay(me), 0.0) / 10
        if now + TIME_TOLERANCE < began + seconds:
            return
        if 0 < count <= fired + 1:
            del runs[me]
            rests[me] = None
            last(me, 1.0)
        else:
            # It fires once a frame at most, and so carries no more than one interval.
            runs[me] = max(began + seconds, now - seconds), fired + 1
            tick(me, 1.0)

    def start(me: int, _value: Value) -> None:
        runs.setdefault(me, (clock(me), 0))

    def reset(me: int, _value: Value) -> None:
        runs.pop(me, None)
        rests[me] = state.frame

    p.each_frame(poll)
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
def gate(p: Part) -> Actions:
    """Sends 1 by a rule on which inputs have arrived within its slack."""
    rule, is_polled, out = GATES[p.config["gateType"]], _is_polled(p.config), p.out()
    given, true_zero, clock = p.config["slack"], p.config["trueZero"], p.game.clock
    window = (
        TIME_TOLERANCE
        + max(40.0 * (p.place.version > 1) if given is None else as_number(given), 0) / 1e3
    )
    sides = p.memory(), p.memory()
    """When a true value arrived, and whether the gate has yet to be checked since."""

    def holds(me: int) -> bool:
        now, truths = clock(me), []
        for side in sides:
            when, is_new = side.get(me, (None, False))
            truths.append(is_new or (when is not None and now - when <= window))
            if is_new:
                side[me] = when, False
        return rule(*truths)

    def arrival(side: dict[int, Value]) -> Callable[[int, Value], Step | None]:
        def arrive(me: int, value: Value) -> Step | None:
            if true_zero or trunc(as_number(value)):
                side[me] = clock(me), True
            else:
                side.pop(me, None)
            if is_polled or not holds(me):
                return None
            for each in sides:
                each.pop(me, None)
            return out(me, 1.0)

        return arrive

    if is_polled:
        fire = p.trigger(out)
        p.each_frame(lambda me: fire(me, 1.0) if holds(me) else None)
    return dict(zip("ab", map(arrival, sides), strict=True))


@behaviour("Repeater", "count, in, reset > out, done", settings={"count": 1.0})
def repeater(p: Part) -> Actions:
    """Sends its input a number of times, all in one frame."""
    (count, set_count), left = p.input(p.config["count"], as_number), p.memory()
    out, done = p.out(), p.out("done")

    def advance(me: int, value: Value) -> Step | None:
        if me not in left:
            return None
        if left[me] < 1:
            del left[me]
            return done(me, value)
        left[me] -= 1
        again(me, value)
        return out(me, value)

    def begin(me: int, value: Value) -> Step | None:
        left[me] = count(me)
        return advance(me, value)

    def reset(me: int, _value: Value) -> None:
        left.pop(me, None)

    again = p.again(advance)
    return {"count": set_count, "in": begin, "reset": reset}


def _old_each(entry: Entry) -> Ports | None:
    return (("list",), ("out", "done")) if entry.inputs == 1 else None


@behaviour(
    "ListEach",
    "delay, list, reset > index, out, done",
    "data.ListEach",
    {"delay": 0.0},
    layout=_old_each,
)
def list_each(p: Part) -> Actions:
    """Sends each item of a list after its position, some tenths of a second apart."""
    (delay, set_delay), done = p.input(p.config["delay"], as_number), p.out("done")
    clock, walks, waits = p.game.clock, p.memory(), p.memory()
    """The items and how many have gone, and the time at which the wait for the next began."""

    def advance(me: int, _value: Value) -> Step | None:
        if me not in walks:
            return None
        items, sent = walks[me]
        if sent == len(items):
            del walks[me]
            return done(me, 1.0)
        walks[me] = items, sent + 1
        if delay(me) > 0 and sent + 1 < len(items):
            waits[me] = clock(me)
        else:
            again(me, 1.0)
        return p.send(me, ("index", sent + 1.0), ("out", items[sent]))

    def begin(me: int, value: Value) -> Step | None:
        waits.pop(me, None)
        walks[me] = p.items(tuple(p.lists.of(value))), 0
        return advance(me, value)

    def reset(me: int, _value: Value) -> None:
        walks.pop(me, None)
        waits.pop(me, None)

    def poll(me: int) -> None:
        if me not in waits:
            return
        elapsed = clock(me) - waits[me]
        if elapsed > 0 and elapsed + TIME_TOLERANCE >= delay(me) / 10:
            del waits[me]
            resume(me, 1.0)

    again, resume = p.again(advance), p.trigger(advance)
    if p.config["delay"] > 0 or "delay" in p.place.fed:
        p.each_frame(poll)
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
"""Each eases in."""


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
    },
    subject=lambda c: f"{to_text(c['from'])} to {to_text(c['to'])} in {to_text(c['seconds'])} s",
)
def ease(p: Part) -> Actions:
    """Sends a number that moves between two others, once in each frame."""
    (seconds, set_time), (first, set_from), (last, set_to) = (
        p.input(p.config[key], as_number) for key in ("seconds", "from", "to")
    )
    curve, mode, clock = CURVES[p.config["function"]], p.config["mode"], p.game.clock
    runs = p.memory()
    """When it began, whether it is reversed, and when it was paused."""
    step = p.trigger(p.out())
    finish = p.trigger(lambda me, value: p.send(me, ("out", value), ("done", value)))

    def poll(me: int) -> None:
        if me not in runs:
            return
        began, is_reversed, paused = runs[me]
        if paused is not None or (elapsed := clock(me) - began) <= 0:
            return
        a, b = (last(me), first(me)) if is_reversed else (first(me), last(me))
        if elapsed + TIME_TOLERANCE >= seconds(me):
            del runs[me]
            finish(me, b)
        else:
            step(me, finite(a + (b - a) * _eased(curve, mode, elapsed / seconds(me))))

    def pause(me: int, _value: Value) -> None:
        if me in runs:
            (began, is_reversed, paused), now = runs[me], clock(me)
            is_running = paused is None
            began += 0.0 if is_running else now - paused
            runs[me] = began, is_reversed, now if is_running else None

    p.each_frame(poll)
    return {
        "time": set_time,
        "from": set_from,
        "to": set_to,
        "start": lambda me, _: runs.update({me: (clock(me), False, None)}),
        "reverse": lambda me, _: runs.update({me: (clock(me), True, None)}),
        "pause": pause,
    }

"""Nodes that decide what runs, and when."""

from ...values import BOOL, FLOAT, INT
from ..definition import Category, NodeSetting, NodeShape
from ..expansion import Expansion
from ..model import Socket
from .defining import DONE, IN, OUT, artist_node, duration, socket

FLOW, RESET = Category.FLOW, socket("reset")
MOST_STEPS = 64


@artist_node(
    "branch",
    "Branch",
    FLOW,
    [IN, socket("condition", BOOL)],
    [socket("true"), socket("false")],
    synonyms="if, else, condition, test",
)
def branch(x: Expansion) -> None:
    """Takes one of two paths."""
    node = x.add("flow/branch", condition=x.input("condition"))
    x.enter("in", node)
    x.leave(node, "true", "true")
    x.leave(node, "false", "false")


def _steps(shape: NodeShape) -> list[Socket]:
    count = shape.settings["count"]
    count = min(max(count, 1), MOST_STEPS) if isinstance(count, int) else 1
    return [socket(str(place), label=f"Step {place + 1}") for place in range(count)]


STEPS = {"count": NodeSetting("Steps", "How many outputs there are", 2)}


@artist_node("sequence", "Sequence", FLOW, [IN], _steps, STEPS, "then, order", passes_to_all=True)
def sequence(x: Expansion) -> None:
    """Runs its outputs one after another, from the top."""
    node = x.sequence(len(x.resolved.sockets.outputs))
    x.enter("in", node)
    for place, name in enumerate(x.nodes[node].sockets.flow_outputs):
        x.leave(node, name, str(place))


@artist_node("cycle", "Cycle", FLOW, [IN, RESET], _steps, STEPS, "next, in turn, multi gate, steps")
def cycle(x: Expansion) -> None:
    """Takes the next of its outputs each time, and then starts again."""
    count, last = len(x.resolved.sockets.outputs), x.state("step", -1)
    advance = x.assign(last, x.math("rem", x.math("add", x.get(last), 1), count))
    node = x.add("flow/switch", {"cases": tuple(range(count))}, selection=x.get(last))
    x.chain([advance])
    x.leave(advance, "out", node)
    for place in map(str, range(count)):
        x.leave(node, place, place)
    x.reset(last, -1)


@artist_node(
    "wait",
    "Wait",
    FLOW,
    [IN, socket("cancel"), duration(1.0)],
    [DONE],
    synonyms="delay, timer, sleep, pause, after, seconds",
)
def wait(x: Expansion) -> None:
    """Goes on after some seconds."""
    node = x.add("flow/setDelay", duration=x.math("max", x.input("duration"), 0.0))
    x.enter("in", node)
    x.enter("cancel", node, "cancel")
    x.leave(node, "done", "done")


@artist_node(
    "toggle",
    "Toggle",
    FLOW,
    [IN, RESET],
    [socket("on"), socket("off"), socket("is_on", BOOL)],
    {"start_on": NodeSetting("Start On", "Take Off the first time", False)},
    "flip flop, switch, alternate, on off, open close",
)
def toggle(x: Expansion) -> None:
    """Takes On and Off in turn."""
    state = x.state("on", bool(x.settings["start_on"]))
    is_on = x.outputs["is_on"] = x.get(state)
    flip, node = x.assign(state, x.math("not", is_on)), x.add("flow/branch", condition=is_on)
    x.enter("in", flip)
    x.leave(flip, "out", node)
    x.leave(node, "true", "on")
    x.leave(node, "false", "off")
    x.reset(state, bool(x.settings["start_on"]))


@artist_node("once", "Once", FLOW, [IN, RESET], [OUT], synonyms="do once, first time, gate")
def once(x: Expansion) -> None:
    """Lets the flow through only the first time, until it is reset."""
    is_used = x.state("used", False)
    node, mark = x.add("flow/branch", condition=x.get(is_used)), x.assign(is_used, True)
    x.enter("in", node)
    x.leave(node, "false", mark)
    x.leave(mark, "out", "out")
    x.reset(is_used, False)


@artist_node(
    "repeat",
    "Repeat",
    FLOW,
    [IN, socket("count", INT, 3)],
    [socket("each"), DONE, socket("index", INT)],
    synonyms="for, loop, times, iterate",
)
def repeat(x: Expansion) -> None:
    """Runs Each a number of times within one frame, and then Done."""
    node = x.add("flow/for", {"initialIndex": 0}, startIndex=0, endIndex=x.input("count"))
    x.enter("in", node)
    x.leave(node, "loopBody", "each")
    x.leave(node, "completed", "done")
    x.outputs["index"] = x.result(node, "index")


@artist_node(
    "counter",
    "Counter",
    FLOW,
    [IN, RESET, socket("step", INT, 1), socket("goal", INT, 3)],
    [OUT, socket("reached"), socket("count", INT)],
    synonyms="count, score, increment, add one, tally",
)
def counter(x: Expansion) -> None:
    """Counts how often it runs. Reached follows Out when the count equals the goal."""
    state = x.state("count", 0)
    count = x.outputs["count"] = x.get(state)
    add = x.assign(state, x.math("add", count, x.input("step")))
    test = x.add("flow/branch", condition=x.math("eq", count, x.input("goal")))
    x.chain([add], "out")
    x.leave(add, "out", test)
    x.leave(test, "true", "reached")
    x.reset(state, 0)


@artist_node(
    "cooldown",
    "Cooldown",
    FLOW,
    [IN, RESET, socket("duration", FLOAT, 1.0)],
    [OUT],
    synonyms="throttle, rate limit, debounce, interval, every second",
)
def cooldown(x: Expansion) -> None:
    """Lets the flow through at most once in some seconds."""
    node = x.add("flow/throttle", duration=x.math("max", x.input("duration"), 0.0))
    x.chain([node], "out")
    x.enter("reset", node, "reset")

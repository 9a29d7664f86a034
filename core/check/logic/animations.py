"""Finds times that do not fit an animation, and stops of animations that never play."""

from collections.abc import Iterator
from math import inf, isfinite

from ...diagnostics import Diagnostic, quote
from ...graph import Link, Node
from ...scene.model import SceneModel
from ...values import Value
from .rule_context import RuleContext

FRAME_RATES = (24, 25, 30, 60)
TOLERANCE = 0.02
"""Seconds by which a time may be past the end, for rounding to a frame."""


def time_fault(scene: SceneModel, reference: str, socket: str, time: float) -> str:
    """Return what is wrong with a time on an animation, or nothing. Whole repeats are fine."""
    animation = scene.animations.get(reference)
    length = animation.max_time if animation else 0.0
    if not (length and isfinite(time / length) and time > length + TOLERANCE):
        return ""
    repeats = round(time / length)
    if repeats in FRAME_RATES and time == round(time) and abs(time / length - repeats) < 0.01:
        return f"takes seconds, but its {quote(socket)} of {time:g} looks like a count of frames"
    if abs(time - repeats * length) <= min(TOLERANCE * repeats, length / 10):
        return ""
    return (
        f"has the {quote(socket)} {time:g} s, but {reference} ends at {length:g} s, "
        "and starts over from there"
    )


def faulty_animations(context: RuleContext) -> Iterator[Diagnostic]:
    ends: dict[Value, float] = {}
    for index, node in context.nodes("animation/start"):
        reference = context.constants.constant(node, "animation")
        start, end = (context.constants.constant(node, each) for each in ("startTime", "endTime"))
        latest = inf if start is None or end is None else max(start, end)
        ends[reference] = max(ends.get(reference, -inf), latest)
        if reference in context.scene.animations:
            yield from _times(context, index, node, reference)
    if None in ends:  # Any animation may be playing.
        return
    for index, node in context.nodes("animation/stop", "animation/stopAt"):
        reference = context.constants.constant(node, "animation")
        time = context.constants.constant(node, "stopTime") if "stopTime" in node.inputs else None
        if reference in context.scene.animations and reference not in ends:
            yield context.report("no-effect", index, f"stops {reference}, which nothing starts")
        elif reference in ends and time is not None and time > ends[reference] + TOLERANCE:
            what = f"stops {reference} at {time:g} s, but it only plays to {ends[reference]:g} s"
            yield context.report("animation-time", index, what)


def _times(context: RuleContext, index: int, node: Node, reference: str) -> Iterator[Diagnostic]:
    scene, known = context.scene, context.analysis.facts.inputs if context.analysis else {}
    for socket in ("endTime", "startTime"):
        times = known.get(Link(index, socket)) or context.constants.input(node, socket)
        for time in sorted(times) if isinstance(times, frozenset) else ():
            if fault := time_fault(scene, reference, socket, time):
                yield context.report("animation-time", index, fault)
                return
        source = node.inputs[socket]
        reader = context.graph.nodes[source.node] if isinstance(source, Link) else node
        if (reader.usage.property or "").endswith("/maxTime"):
            other = "/".join((context.constants.pointer(reader) or "").split("/")[:3])
            length = scene.animations[reference].max_time
            if other in scene.animations and scene.animations[other].max_time != length:
                what = f"plays {reference}, but its {quote(socket)} is the length of {other}"
                yield context.report("animation-time", index, what)
                return

"""Finds constants that seem to be in degrees or milliseconds."""

from collections.abc import Iterator
from math import tau

from ...diagnostics import Diagnostic, quote
from .rule_context import RuleContext

ANGLES = {
    "math/quatFromAxisAngle": ("angle",),
    "math/rotate2D": ("angle",),
    "math/quatFromAngles": ("x", "y", "z"),
}
TIMED = ("flow/setDelay", "flow/throttle", "pointer/interpolate", "variable/interpolate")
ROUND_MINUTES = (5, 10, 15, 20, 30, 45, 60)


def wrong_units(context: RuleContext) -> Iterator[Diagnostic]:
    for index, node in context.nodes(*ANGLES):
        for socket in ANGLES[node.op]:
            angle = context.constants.constant(node, socket)
            if angle is not None and tau < abs(angle) <= 720 and angle % 5 == 0:
                what = f"takes radians, but its {quote(socket)} of {angle:g} looks like degrees"
                yield context.report("wrong-unit", index, what)
    for index, node in context.nodes(*TIMED):
        seconds = context.constants.constant(node, "duration") or 0
        if 250 <= seconds <= 10_000 and seconds % 50 == 0 and seconds / 60 not in ROUND_MINUTES:
            what = f"takes seconds, but its duration of {seconds:g} looks like milliseconds"
            yield context.report("wrong-unit", index, what)

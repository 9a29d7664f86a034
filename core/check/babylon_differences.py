"""Finds where a valid glTF graph behaves differently in Babylon.js.

tests/core/test_check_in_babylon.py plays each of these in the real engine.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ..diagnostics import Diagnostic
from ..scene.model import VISIBLE
from ..values import FLOAT2X2, FLOAT3X3
from .logic.rule_context import RuleContext

MOST_EVENTS = 30
"""How often Babylon.js dispatches one custom event in a frame."""
BY_ELEMENT = ("math/add", "math/sub", "math/mul", "math/div", "math/min")
WEIGHT = re.compile(r"/nodes/[^/]+/weights/[^/]+")
VISIBILITY = re.compile(rf"/nodes/(\d+)/extensions/KHR_node_visibility/{VISIBLE}")
WRITE_DURING_ANIMATION = "writes a property of a playing animation, which Babylon.js then stops"
SECOND_TARGET = "moves several targets at once, of which Babylon.js moves only one"
RESTARTED = "is started again in every frame, so in Babylon.js the property does not change"
MANY_EVENTS = f"sends an event more than {MOST_EVENTS} times a frame, and Babylon.js drops the rest"


def babylon_differences(context: RuleContext, is_final: bool) -> Iterator[Diagnostic]:
    """Yield the differences that show without a run.

    Unless the graph `is_final`, an export is still to come, which works around some of them.
    """
    found = [*_operations(context), *_invisible_targets(context)]
    if is_final:
        found += [*_weights(context), *_handler_order(context), *_inherited_flags(context)]
    return (context.report("differs-in-babylon", index, what) for index, what in found)


def _operations(context: RuleContext) -> Iterator[tuple[int, str]]:
    for index, node in context.nodes("math/switch"):
        default = context.constants.constant(node, "default")
        for case in map(str, node.config["cases"]):
            if context.constants.constant(node, case) == 0 and default != 0:
                yield index, f"gives 0 in case {case}, where Babylon.js gives the default"
                break
    for index, node in context.nodes(*BY_ELEMENT):
        if (type_ := node.sockets.outputs["value"]) in (FLOAT2X2, FLOAT3X3):
            yield (
                index,
                f"combines the elements of two {type_} values, for which Babylon.js gives 0",
            )


def _invisible_targets(context: RuleContext) -> Iterator[tuple[int, str]]:
    scene = context.scene
    for index, node in context.nodes("event/onSelect", "event/onHoverIn"):
        if context.never_visible and (target := node.config["nodeIndex"]) in scene.shown:
            meshes = {each for each in scene.subtree(target) if scene.nodes[each].has_mesh}
            if meshes and meshes <= context.never_visible:
                yield index, f"is on node {target}, which is never visible, so Babylon.js misses it"


def _weights(context: RuleContext) -> Iterator[tuple[int, str]]:
    # An export interpolates a variable of this name beside the weight.
    names = {each.name for each in context.graph.variables}
    for index, node in context.nodes("pointer/interpolate"):
        pattern = node.usage.property or ""
        if WEIGHT.fullmatch(pattern) and f"{pattern} eased" not in names:
            yield index, "interpolates a morph weight, which Babylon.js refuses to do"


def _handler_order(context: RuleContext) -> Iterator[tuple[int, str]]:
    seen = Counter[tuple[str, int]]()
    for index, node in context.nodes("event/onSelect"):
        if (target := node.config["nodeIndex"]) in context.scene.shown:
            _, *above = context.scene.ancestry(target)
            if seen[node.op, target] == 1 and any(seen[node.op, each] for each in above):
                what = "so Babylon.js runs that node's handlers backwards"
                yield index, f"is on node {target} and comes after a handler of an ancestor, {what}"
            seen[node.op, target] += 1


def _inherited_flags(context: RuleContext) -> Iterator[tuple[int, str]]:
    scene, flags = context.scene, context.scene.flags[VISIBLE]
    for index, node in context.nodes("pointer/get"):
        match = VISIBILITY.fullmatch(node.usage.property or "")
        if match and int(match[1]) in flags:
            _, *above = scene.ancestry(int(match[1]))
            slots = (flags[each] for each in above if each in flags)
            if any(not scene.initial[each] or each in context.changing for each in slots):
                what = "which in Babylon.js is false while an ancestor is hidden"
                yield index, f"reads the visibility of node {match[1]}, {what}"

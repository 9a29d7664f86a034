"""A behaviour of 30 nodes, for the benchmarks inside and outside Blender."""

from types import ModuleType
from typing import Any

NODES = """
    click onClick, toggle toggle, open moveTo, close moveTo, swing rotate, wait wait, count counter,
    hide showOrHide, send sendEvent, hover onHover, light setColour, dark resetColour,
    grow setScale, shrink setScale, frame everyFrame, branch branch, get getVariable,
    add math, set setVariable, speed math, sine math, xyz combineXYZ, bob moveBy, less compare,
    start onStart, once once, clickable setClickable, random random, seed setVariable
"""
LINKS = """
    click.out toggle.in, toggle.on open.in, toggle.off close.in, open.done swing.in,
    close.done wait.in, wait.done count.in, count.reached hide.in, hide.out send.in,
    hover.enter light.in, hover.leave dark.in, light.out grow.in, dark.out shrink.in,
    frame.out set.in, frame.time_step speed.a, input.speed speed.b, speed.value add.a,
    get.value add.b, add.value set.value, set.out branch.in, get.value less.a,
    less.value branch.condition, branch.true bob.in, get.value sine.a, sine.value xyz.z,
    xyz.vector bob.offset, start.out once.in, once.out clickable.in, clickable.out seed.in,
    random.value seed.value
"""


def door(model: ModuleType) -> Any:
    """Return the tree. `model` is `authoring.model`, of which Blender has its own copy."""
    kinds = map(str.split, NODES.split(","))
    nodes = [model.TreeNode(name, f"artist/{kind}") for name, kind in kinds]
    nodes.append(model.TreeNode("input", model.GROUP_INPUT))
    links = [model.TreeLink(*each.replace(".", " ").split()) for each in LINKS.split(",")]
    return model.Tree(1, "Door", nodes, links, [model.Socket("speed", "Speed", "float", 1.0)])

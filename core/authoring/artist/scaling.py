"""Scales an object by a factor, from whatever size Actions and other nodes have given it."""

from ...graph import Link, Variable
from ...values import FLOAT3, Value
from ..expansion import Expansion
from ..tables import MemberKey
from ..terms import ONES, Term, literal
from .defining import change

SAME = 1e-5
"""The share by which rounding may change a scale."""
WATCH = 0.05
"""The seconds for which a scale has to stay the same, to count as one that nothing is changing."""


def scale_by_factor(x: Expansion) -> None:
    """Multiply a base, which is the first scale, or the last that something else has left."""
    node = literal(f"/nodes/{x.scene.placing_node(x.target(), x.within)}")

    def shared(name: str, initial: Value) -> int:
        """Return a variable that all such nodes of the scene have for the object."""
        key = MemberKey(name, pointer=node.constant or "")
        return x.context.variable(key, Variable(None, literal(initial).type, initial))

    def is_now(scale: Term) -> Term:
        margin = x.math("mul", x.math("length", scale), SAME)
        return x.math("le", x.math("length", x.math("sub", now, scale)), margin)

    factor, shown = shared("scale factor", 1.0), shared("shown scale factor", 1.0)
    found, seen = shared("base scale", ONES), shared("seen scale", ONES)
    is_found, is_easing = shared("has base scale", False), shared("scaling", False)
    base = x.select(x.get(is_found), x.get(found), x.authored(f"{node.constant}/scale", FLOAT3))
    now = x.read(node, "nodes/scale", FLOAT3)
    goal = x.math("mul", base, x.convert(x.get(shown), FLOAT3))
    change(x, [(node, "nodes/scale", goal)])
    settle = Link(x.assign(is_easing, False), "in")
    for targets in x.exits.values():
        if "out" in targets:  # That runs at once, and not after the watch.
            targets.remove("out")
        if "done" in targets:
            targets.insert(targets.index("done"), settle)
    x.precede(begin := x.assign_all({shown: x.get(factor), is_easing: True}))
    # In Babylon.js, a variable that is set straight from a pointer goes on following the property.
    note = x.assign_all({factor: x.input("factor"), seen: x.math("mul", now, ONES)})
    is_own = x.add("flow/branch", condition=x.math("or", x.get(is_easing), is_now(goal)))
    watch = x.add("flow/setDelay", duration=WATCH)
    is_still = x.add("flow/branch", condition=is_now(x.get(seen)))
    adopt = x.assign_all({found: x.get(seen), is_found: True})
    x.enter("in", note)
    x.leave(note, "out", is_own, "out")
    x.leave(is_own, "true", begin)
    x.leave(is_own, "false", watch)
    x.leave(watch, "done", is_still)
    x.leave(is_still, "true", adopt, begin)
    x.leave(is_still, "false", "done")  # An Action or another node is changing it.

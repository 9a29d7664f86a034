"""Lets a node that eases follow its goal while it runs in every frame.

An easing that is started again in every frame never leaves its slow start, and in Babylon.js it
does not move at all. So such a node covers the frame's share of the way at once, and only eases
when the flow stays away.
"""

from collections.abc import Sequence
from itertools import pairwise

from ...graph import Constant
from ..expansion import Expansion
from ..terms import Term, zero

IDLE = 2
"""The number of ticks after which a node has missed a frame."""


def may_follow(x: Expansion) -> bool:
    """Whether a flow may run a node in every frame."""
    return x.path in x.context.tables.every_frame.get(x.context.use.tree, ())


class Following:
    """Builds the flow of one such node. Its goals go through `held`, and `join` comes last."""

    def __init__(self, x: Expansion, duration: Term) -> None:
        self._x, self._tick, self._held = x, x.add("event/onTick"), dict[int, Term]()
        self.duration = self.held(duration)
        step = x.result(self._tick, "timeSinceLastTick")
        step = x.select(x.math("isNaN", step), 0.0, step)
        is_part = x.math("lt", step, self.duration)
        self.share = x.select(is_part, x.math("div", step, self.duration), 1.0)
        """How much of the way one frame covers."""

    def held(self, term: Term) -> Term:
        """Return the value that a term had when the node last ran."""
        if isinstance(term.source, Constant):
            return term
        variable = self._x.state(f"goal {len(self._held)}", zero(term.type), term.type)
        self._held[variable] = term
        return self._x.get(variable)

    def join(self, ease: Sequence[int], step: Sequence[int]) -> None:
        """Run one of two chains of nodes from the tree node's input, and then its Out."""
        x = self._x
        idle, is_following = x.state("idle ticks", IDLE), x.state("following", False)
        begin = x.assign_all({**self._held, is_following: x.math("lt", x.get(idle), IDLE), idle: 0})
        choose = x.add("flow/branch", condition=x.get(is_following))
        x.enter("in", begin)
        x.leave(begin, "out", choose, "out")
        x.leave(choose, "true", step[0])
        x.leave(choose, "false", ease[0])
        count = x.assign(idle, x.math("min", x.math("add", x.get(idle), 1), IDLE))
        is_left = x.math("and", x.get(is_following), x.math("eq", x.get(idle), IDLE))
        test, end = x.add("flow/branch", condition=is_left), x.assign(is_following, False)
        x.leave(test, "true", end)
        for chain in ([self._tick, count, test], [end, *ease], step):
            for earlier, later in pairwise(chain):
                x.leave(earlier, "out", later)

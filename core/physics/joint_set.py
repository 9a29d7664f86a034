"""A run's joints, and which of them the engine has yet to be given."""

from __future__ import annotations

from collections.abc import Callable, Set
from typing import TYPE_CHECKING, Any

from ..values import Value
from .bodies import Joint, Pose
from .soft_limits import as_now, is_soft

if TYPE_CHECKING:
    from .rapier.engine import Engine


class JointSet:
    """Keeps all in a run's tables."""

    def __init__(self, table: Callable[[str], dict[Any, Value]]) -> None:
        self.by_key: dict[int, Joint] = table("physics joints")
        self._edited: dict[int, None] = table("physics joint edits")
        self._soft: dict[int, Joint] = table("physics soft joints")
        """The joints that have soft limits, as the engine has them."""

    def put(self, key: int, joint: Joint | None) -> None:
        """Add or change a joint. With None, remove it."""
        self._edited[key] = None
        self._soft.pop(key, None)
        if joint is None:
            del self.by_key[key]
            return
        self.by_key[key] = joint
        if any(map(is_soft, joint.limits)):
            self._soft[key] = joint

    def let_collide(self, first: int, second: int) -> bool:
        """Whether no joint keeps two bodies from colliding."""
        between = (each for each in self.by_key.values() if {*each[:2]} == {first, second})
        return all(each.bodies_collide for each in between)

    def group_sizes(self, moves: Callable[[int], bool]) -> dict[int, int]:
        """Return, for each jointed body that moves, how many such bodies hang together with it."""
        groups: dict[int, list[int]] = {}
        for joint in self.by_key.values():
            ends = (groups.setdefault(e, [e]) for e in joint[:2] if e is not None and moves(e))
            found = sorted(ends, key=len)
            if len(found) == 2 and found[0] is not found[1]:
                found[1] += found[0]
                groups.update(dict.fromkeys(found[0], found[1]))
        return {key: len(group) for key, group in groups.items()}

    def update_engine(self, engine: Engine, arrived: Set[int]) -> bool:
        """Give the engine the joints that have changed, and those of its new bodies.

        Says whether there were any.
        """
        for key, joint in self.by_key.items() if arrived else ():
            if not arrived.isdisjoint(joint[:2]):
                self._edited[key] = None
        has_changed = bool(self._edited)
        for key, before in self._soft.items():
            ends = before.first, before.second
            poses = (Pose() if each is None else engine.pose(each) for each in ends)
            if (now := as_now(self.by_key[key], *poses)) != before:
                self._soft[key], self._edited[key] = now, None
        for key in self._edited:
            engine.set_joint(key, self._soft.get(key) or self.by_key.get(key))
        self._edited.clear()
        return has_changed

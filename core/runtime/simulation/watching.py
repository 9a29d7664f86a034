"""Notices the slots that something other than physics has written, and what depends on them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from operator import is_not, itemgetter

from ...scene.model import SceneModel
from ...scene.rigid_bodies import MotionSlot, SceneBodies
from ...values import Value
from ..state import HOLD, State


@dataclass(slots=True)
class BodyChanges:
    """The bodies and joints that some changed slots concern, by node."""

    placed: set[int] = field(default_factory=set)
    """Those whose own translation or rotation has changed."""
    carried: set[int] = field(default_factory=set)
    """Those below a node that has moved."""
    reshaped: set[int] = field(default_factory=set)
    motions: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """The `MotionSlot`s that have changed."""
    joints: set[int] = field(default_factory=set)


class SlotWatcher:
    """Compares the slots that the graph may write with the values that the bodies were given."""

    def __init__(
        self, scene: SceneModel, layout: SceneBodies, state: State, written: set[int]
    ) -> None:
        self._scene, self._layout, self._slots = scene, layout, state.slots
        self._state = state
        self._pose_slots = {s: key for key in layout.bodies for s in scene.transform_slots(key)[:2]}
        self.seen: dict[int, Value] = state.table("physics slots")
        """Whoever writes a simulated value into a slot writes it here too, if it is here."""
        self.edited: dict[int, None] = state.table("physics edited slots")
        """The slots that were written from outside the graph."""
        self._nodes = {s: node for node in layout.nodes for s in scene.transform_slots(node)}
        self._bodies: dict[int, list[int]] = defaultdict(list)
        self._joints: dict[int, list[int]] = defaultdict(list)
        self._collider_owners: dict[int, int] = {}
        self._joints_at: dict[int, list[int]] = defaultdict(list)
        for key, body in layout.bodies.items():
            self._collider_owners |= {each.node: key for each in body.colliders}
            for slot in body.slots:
                self._bodies[slot].append(key)
        for key, joint in layout.joints.items():
            for slot in joint.slots:
                self._joints[slot].append(key)
            for node in joint.nodes:
                self._joints_at[node].append(key)
        self.relevant = {*self._nodes, *self._bodies, *self._joints}
        self.watched = sorted(self.relevant & written)
        self._read = itemgetter(*self.watched, 0, 0)
        self._children = {
            node: [each for each in scene.children[node] if each in layout.nodes]
            for node in layout.nodes
        }

    def accept_all(self) -> None:
        """Take every slot as seen."""
        self.edited.clear()
        self.seen.clear()
        self.seen.update(zip(self.watched, self._read(self._slots), strict=False))

    def take_changes(self, among: Iterable[int] | None = None) -> BodyChanges | None:
        """Return what has changed since the last call, in all slots or in some."""
        slots, seen = self._slots, self.seen
        if among is None:
            among = compress(self.watched, map(is_not, self._read(slots), seen.values()))
        changed = [
            s for s in among if s in seen and slots[s] is not seen[s] and slots[s] != seen[s]
        ]
        if not (changed or self.edited):
            return None
        changed += self.edited
        self.edited.clear()
        seen.update({slot: slots[slot] for slot in changed if slot in seen})
        return self._concerned(changed)

    def is_pending(self, slot: int) -> bool:
        """Whether a slot has been written since the bodies were given it."""
        now = self._slots[slot]
        seen = self.seen.get(slot, now)
        return slot in self.edited or (seen is not now and seen != now)

    def animated_bodies(self) -> set[int]:
        """Return the bodies whose translation or rotation is being animated or interpolated."""
        state, scene, poses = self._state, self._scene, self._pose_slots
        slots = poses.keys() & state.interpolations.keys()
        for each in state.playbacks:
            slots |= poses.keys() & scene.animations[each].slots
        held = (scene.stored.get(pointer) for pointer in state.tables.get(HOLD, ()))
        slots.update(each.slot for each in held if each and each.slot in poses)
        return {poses[slot] for slot in slots}

    def moved_nodes(self, nodes: Iterable[int]) -> BodyChanges:
        """Return what it concerns that some nodes have moved."""
        changes = BodyChanges()
        self._follow(changes, nodes, is_scaled=False)
        return changes

    def _concerned(self, slots: list[int]) -> BodyChanges:
        changes, moved, scaled = BodyChanges(), list[int](), list[int]()
        for slot in slots:
            if (node := self._nodes.get(slot)) is not None:
                (scaled if slot == self._scene.nodes[node].translation + 2 else moved).append(node)
            changes.joints.update(self._joints.get(slot, ()))
            for key in self._bodies.get(slot, ()):
                first = self._layout.bodies[key].motion
                if first is not None and 0 <= slot - first < len(MotionSlot):
                    changes.motions[key].add(slot - first)
                else:
                    changes.reshaped.add(key)
        changes.placed.update(node for node in moved if node in self._layout.bodies)
        self._follow(changes, moved, is_scaled=False)
        self._follow(changes, scaled, is_scaled=True)
        return changes

    def _follow(self, changes: BodyChanges, nodes: Iterable[int], is_scaled: bool) -> None:
        """Add what lies at and below some nodes whose transforms have changed."""
        bodies, owners = self._layout.bodies, self._layout.owners
        pending = [(node, is_scaled or owners.get(node) != node) for node in nodes]
        visited = set(pending)
        while pending:
            node, is_shifted = pending.pop()  # Shifted: it has changed within its own body.
            if is_shifted:
                changes.joints.update(self._joints_at.get(node, ()))
                owner = self._collider_owners.get(node, node if node in bodies else None)
                if owner is not None and (is_scaled or owner != node):
                    changes.reshaped.add(owner)
            for child in self._children[node]:
                if child in bodies:
                    changes.carried.add(child)
                entry = child, is_scaled or (is_shifted and owners.get(child) != child)
                if entry not in visited:
                    visited.add(entry)
                    pending.append(entry)

"""Watches the nodes of a running glTF graph for values that are surely not meant."""

from collections import Counter
from collections.abc import Callable, Sequence

from ..diagnostics import Diagnostic
from ..formats.gltf.property_ranges import range_fault
from ..graph import Node
from ..runtime.event_delivery import RECEIVE
from ..runtime.operands import Operand
from ..runtime.steps import Step
from ..search.coverage import Coverage
from . import babylon_differences as babylon
from .logic.animations import time_fault
from .logic.rule_context import about_node
from .logic.writes import out_of_range

FaultKey = tuple[str, str]
"""A finding's code and location."""
RESTARTS = 10
"""In how many frames in a row an interpolation has to start, to count as starting in each."""


class RunRules(Coverage):
    """Coverage that also notes findings."""

    def __init__(self, is_final: bool) -> None:
        """`is_final` is as for `babylon_differences`."""
        super().__init__()
        self._is_final = is_final
        self.found: dict[FaultKey, Diagnostic] = {}
        self._writers: dict[int, int] = {}
        """By slot: the node that has written it last in this frame."""
        self._started: dict[str, int] = {}
        """By animation: the node that has started it in this frame."""
        self._has_stopped = False
        """Whether a node has stopped an animation in this frame."""

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        read = self.machine.graph.nodes[node]
        rules: dict[str, Callable[[int, Node, Step, Sequence[Operand]], Step]] = {
            "pointer/set": self._watch_set,
            "pointer/interpolate": self._watch_interpolation,
            "animation/start": self._watch_start,
            "animation/stop": self._watch_stop,
        }
        if read.op in rules:
            step = rules[read.op](node, read, step, targets)
        return super().activation(node, socket, step, targets)

    def end_frame(self) -> None:
        """Look at what the frame has left in the scene."""
        state, pointers = self.machine.state, self.machine.scene.pointers
        self.work += 15 * len(self._writers)
        for slot, node in self._writers.items():
            self._check_range(node, pointers[slot], state.slots[slot])
        for reference, node in self._started.items() if self._has_stopped else ():
            self._check_competition(reference, node)
        self.forget_frame()

    def forget_frame(self) -> None:
        self._writers.clear()
        self._started.clear()
        self._has_stopped = False

    def begin_frame(self) -> None:
        """Look at the events that the next frame will deliver."""
        state = self.machine.state
        if len(state.queue) > babylon.MOST_EVENTS:
            event, count = Counter(each[0] for each in state.queue).most_common(1)[0]
            if count > babylon.MOST_EVENTS and (RECEIVE, event) in self.machine.handlers:
                sender = next(each[1] for each in state.queue if each[0] == event)
                self.report("differs-in-babylon", sender, babylon.MANY_EVENTS)

    def report(self, code: str, node: int, what: str) -> None:
        """Note a finding, unless the node has one with that code."""
        found = about_node(self.machine.graph, code, node, what)
        self.found.setdefault((code, found.location), found)

    def _check_range(self, node: int, pointer: str, value: object) -> None:
        if fault := range_fault(pointer, value):
            self.report("out-of-range", node, out_of_range(pointer, value, fault))

    def _check_animated(self, node: int, slot: int) -> None:
        animations = self.machine.scene.animations
        for reference in self.machine.state.playbacks if self._is_final else ():
            self.work += 1 + len(animations[reference].slots) // 8
            if slot in animations[reference].slots:
                self.report("differs-in-babylon", node, babylon.WRITE_DURING_ANIMATION)

    def _watch_set(self, index: int, _: Node, step: Step, targets: Sequence[Operand]) -> Step:
        if not targets:
            return step
        target, state = targets[0].get, self.machine.state

        def watched() -> Step | None:
            if found := target():
                self._writers[found.slot] = index
                if state.playbacks:
                    self._check_animated(index, found.slot)
            return step()

        return watched

    def _watch_interpolation(self, index: int, node: Node, step: Step, _: object) -> Step:
        state, pointers = self.machine.state, self.machine.scene.pointers
        running = state.interpolations
        is_computed = "*" in (node.usage.property or "")

        def watched() -> Step | None:
            last = next(reversed(running.values()), None)
            following = step()
            new = next(reversed(running.values()), None)
            if new is None or new is last:
                return following
            self._check_range(index, pointers[new.slot], new.target)
            self._check_animated(index, new.slot)
            if is_computed:
                self.work += len(running)
                if any(each.node == index and each is not new for each in running.values()):
                    self.report("differs-in-babylon", index, babylon.SECOND_TARGET)
            starts = state.table("interpolation starts")
            frame, count = starts.get(index, (-1, 0))
            if state.frame != frame:
                count = count + 1 if state.frame == frame + 1 and self._is_ticking else 1
                starts[index] = state.frame, count
            if count >= RESTARTS and new.duration > state.delta:
                self.report("differs-in-babylon", index, babylon.RESTARTED)
            return following

        return watched

    @property
    def _is_ticking(self) -> bool:
        """Whether a frame is running, as opposed to an input before it."""
        return self.machine.state.time == self.machine.state.frame_time

    def _watch_start(self, index: int, _node: Node, step: Step, _: object) -> Step:
        animation, ending = (self.tables.operand(index, each) for each in ("animation", "endTime"))
        # A constant end time on a computed animation is what no proof can judge.
        is_timed = ending.is_constant and not animation.is_constant
        scene = self.machine.scene

        def watched() -> Step | None:
            reference = animation.get()
            self._started[reference] = index
            if is_timed and (fault := time_fault(scene, reference, "endTime", ending.get())):
                self.report("animation-time", index, fault)
            return step()

        return watched

    def _check_competition(self, reference: str, node: int) -> None:
        """Note a start that follows a stop, but leaves another animation on the same properties."""
        playing, animations = self.machine.state.playbacks, self.machine.scene.animations
        if reference not in playing:
            return
        own = set(animations[reference].slots)
        for other in playing:
            self.work += 1 + len(animations[other].slots) // 4
            if other != reference and not own.isdisjoint(animations[other].slots):
                what = f"starts {reference} while {other} still animates the same properties"
                self.report("competing-animations", node, what)

    def _watch_stop(self, _index: int, _node: Node, step: Step, _: object) -> Step:
        def watched() -> Step | None:
            self._has_stopped = True
            return step()

        return watched

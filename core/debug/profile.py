"""Where a graph spends its time."""

from collections import defaultdict
from time import perf_counter

from ..runtime.steps import Step
from .recorder import Recorder


class Profile:
    """The total seconds spent in each node. A flow node's include the values that it reads."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.frames = 0
        self.nodes: dict[int, float] = defaultdict(float)
        self.handlers: dict[int, float] = defaultdict(float)
        """The seconds spent in each handler's flows, or in each node's `done` flow."""

    def run_activation(self, node: int, _socket: str, step: Step) -> Step | None:
        """Run one activation, and add its time to its node and its handler."""
        began = perf_counter()
        following = step()
        spent = perf_counter() - began
        self.nodes[node] += spent
        self.handlers[self._recorder.cause] += spent
        return following

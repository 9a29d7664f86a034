"""Where a graph spends its time."""

from collections import defaultdict
from time import perf_counter

from ..runtime.steps import Step
from .recorder import Recorder


class Profile:
    """Seconds in all. A flow node's time includes the value nodes that it reads."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.frames = 0
        self.nodes: dict[int, float] = defaultdict(float)
        self.handlers: dict[int, float] = defaultdict(float)
        """By handler, or by the node whose `done` flow it was."""

    def around(self, node: int, _socket: str, step: Step) -> Step | None:
        began = perf_counter()
        following = step()
        spent = perf_counter() - began
        self.nodes[node] += spent
        self.handlers[self._recorder.cause] += spent
        return following

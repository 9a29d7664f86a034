"""Links the nodes of asynchronous custom operations, and works on their tasks."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from .. import limits
from ..runtime.machine import Hook
from ..runtime.node_context import NodeContext
from ..runtime.phases import TASKS
from ..runtime.steps import Step
from ..values import Value
from .linking import CustomNode, Function
from .running import OperationError, immutable


class Task(NamedTuple):
    """One start of an asynchronous operation."""

    order: tuple[int, int]
    """The frame and activation that started it."""
    began: float
    inputs: tuple[Value, ...]
    memory: Value = None


class AsyncNode(CustomNode):
    """A node of an asynchronous operation. A slot holds its tasks, oldest first."""

    def __init__(
        self, on_signal: Function | None, is_parallel: bool, function: Function, n: NodeContext
    ) -> None:
        super().__init__(n)
        self._function, self._on_signal, self._is_parallel = function, on_signal, is_parallel
        self._slot, self._out = n.private_slot(()), n.flow("out")
        n.completes_later()
        n.singleton(TaskRunner).nodes[n.index] = self

    @property
    def tasks(self) -> tuple[Task, ...]:
        found: tuple[Task, ...] = self.n.slots[self._slot]
        return found

    def enter(self, signal: str) -> Step | None:
        """Start a task, or else give a signal to those that are under way."""
        try:
            if signal == "in":
                self._start()
                return self._out
            tasks = self.tasks
            if signal == "cancel":
                self.n.slots[self._slot] = ()
            for task in tasks:
                self._replace(task, self._after_signal(task, signal))
        except Exception as why:  # noqa: BLE001
            return self.fail(why)
        return None

    def work(self, order: tuple[int, int]) -> None:
        """Do a frame's work on a task, unless an earlier flow of this frame has ended it."""
        task = next((each for each in self.tasks if each.order == order), None)
        if task is None:
            return
        running = self.running(task.memory, max(self.n.state.time - task.began, 0.0))
        try:
            is_done = self.call(self._function, task.inputs, running)
            self._replace(
                task, None if is_done else task._replace(memory=immutable(running.memory))
            )
        except Exception as why:  # noqa: BLE001
            self._replace(task, None)
            self.run_failure(why)
            return
        if is_done:
            self.n.machine.run(self.n.machine.completions[self.n.index])

    def _start(self) -> None:
        state, kept = self.n.state, self.tasks if self._is_parallel else ()
        if len(kept) >= limits.PARALLEL_TASKS:
            raise OperationError(f"{limits.PARALLEL_TASKS:,} tasks are under way already")
        task = self._after_signal(Task((state.frame, state.step), state.time, self.inputs()), "in")
        self.n.slots[self._slot] = (*kept, task)

    def _after_signal(self, task: Task, signal: str) -> Task:
        """Call `on_signal` for a task, and return the task with its new memory."""
        if self._on_signal is None:
            return task
        running = self.running(task.memory, max(self.n.state.time - task.began, 0.0), signal)
        self.call(self._on_signal, task.inputs, running)
        return task._replace(memory=immutable(running.memory))

    def _replace(self, old: Task, new: Task | None) -> None:
        tasks = (new if each is old else each for each in self.tasks)
        self.n.slots[self._slot] = tuple(filter(None, tasks))


def link_async(
    on_signal: Function | None, is_parallel: bool, function: Function, n: NodeContext
) -> dict[str, Step]:
    node = AsyncNode(on_signal, is_parallel, function, n)
    return {signal: partial(node.enter, signal) for signal in n.node.sockets.flow_inputs}


class TaskRunner:
    """Works on the tasks of all a graph's asynchronous nodes, in the order of their starts."""

    def __init__(self, n: NodeContext) -> None:
        self.nodes: dict[int, AsyncNode] = {}
        n.machine.hooks[TASKS] = Hook(self._work)
        n.machine.pending_work.append(self._pending)

    def _under_way(self) -> list[tuple[tuple[int, int], int]]:
        present = ((index, each) for index, each in self.nodes.items() if each.is_in_graph)
        return sorted((task.order, index) for index, each in present for task in each.tasks)

    def _work(self) -> None:
        for order, index in self._under_way():
            self.nodes[index].work(order)

    def _pending(self) -> Iterator[tuple[str, int, str]]:
        return (("task", index, "Under way") for _, index in self._under_way())

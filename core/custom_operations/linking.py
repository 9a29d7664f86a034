"""Links the nodes of custom operations. All that they keep is in the run's state."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from .. import limits
from ..diagnostics import quote
from ..graph import Sockets
from ..runtime.machine import Hook
from ..runtime.node_context import NodeContext
from ..runtime.operands import Operand, call
from ..runtime.operation import operation_of
from ..runtime.phases import CUSTOM_EVENTS, TASKS
from ..runtime.steps import Step
from ..scene.model import NODES
from ..values import DEFAULTS, DYNAMIC, Value, default
from .running import FAILURE, OperationError, Running, as_input, as_output, immutable

Function = Callable[..., Value]
START, TICK, KEY_DOWN, KEY_UP = "start", "tick", "keyDown", "keyUp"
EVENT_KINDS = (START, TICK, "select", "hover", "press", "release", "move", KEY_DOWN, KEY_UP)
"""The events of the scene that an operation can listen to."""


class CustomNode:
    """A linked node of a custom operation: its values, and its ways to fail."""

    def __init__(self, n: NodeContext) -> None:
        self.n, op = n, operation_of(n.node)
        assert isinstance(op.sockets, Sockets)
        self._input_types, self._defaults = op.sockets.inputs, op.defaults
        self._operands = list(map(n.operand, self._input_types))
        self._config = {name: n.config[name] for name in op.settings}
        own = n.node.sockets.outputs
        self.output_types = {
            name: own[name] if type_ == DYNAMIC and own[name] in DEFAULTS else type_
            for name, type_ in op.sockets.outputs.items()
        }
        self.running = partial(Running, n, self.output_types)
        if n.node.has_flows:
            for name in own:
                n.output(name, self.initial(name))
            flow = n.machine.graph.format.error_flow
            self._err, self._is_handled = n.error_flow(flow), flow in n.node.flows

    @property
    def is_in_graph(self) -> bool:
        """False once an edit during play has removed the node, or made it another."""
        now = self.n.machine.graph.nodes[self.n.index]
        return now.supported and now.op == self.n.node.op

    def initial(self, output: str) -> Value:
        type_ = self.output_types[output]
        usual = None if type_ == DYNAMIC else default(type_)
        try:
            return as_output(type_, self._defaults.get(output, usual))
        except ValueError:  # The graph has given another type to an output that takes any.
            return usual

    def inputs(self) -> tuple[Value, ...]:
        return tuple(each.get() for each in self._operands)

    def computed(self, compute: Function) -> Operand:
        """Return an operand for a pure function of the inputs."""
        return call(compute, self._operands)

    def call(self, function: Function, values: Sequence[Value], *first: Running) -> Value:
        """Call one of the operation's functions with the inputs, and the configuration."""
        return function(*first, *map(as_input, self._input_types.values(), values), **self._config)

    def report(self, why: Exception) -> None:
        self.n.warn("operation-failed", f"raised {type(why).__name__}: {why}")

    def fail(self, why: Exception) -> Step:
        """Return the step of the `err` flow, during which the failure's payload can be read."""
        state = self.n.state
        if not isinstance(why, OperationError):
            self.report(why)
            why = OperationError(str(why))
        elif not self._is_handled:
            self.n.warn("unhandled-err", f"failed: {why}")
        if self._is_handled:
            table = state.table(FAILURE)
            outer = table.get(state.frame)

            def end() -> None:
                table.clear()
                table.update({state.frame: outer} if outer else {})

            table[state.frame] = why.payload
            self.n.machine.stack.append(end)
        return self._err

    def run_failure(self, why: Exception) -> None:
        """Fire the `err` flow while no other is running."""
        self.n.machine.run(partial(self.fail, why))

    def flow(self, name: Value, flows: Sequence[str]) -> str:
        """Return the output flow that a function's result stands for. Raises ValueError."""
        if name is None or name is True:
            return flows[0] if flows else ""
        if name is False:
            return ""
        if name not in flows:
            raise ValueError(f"{quote(name)} is not one of the flows {', '.join(flows)}")
        return str(name)


def link_data(function: Function, n: NodeContext) -> Operand:
    node = CustomNode(n)
    types = node.output_types

    def compute(*values: Value) -> Value:
        try:
            given = node.call(function, values)
            pairs = zip(types.values(), [given] if len(types) == 1 else given, strict=True)
            results = [as_output(*each) for each in pairs]
        except Exception as why:  # noqa: BLE001 (another add-on's fault must not end the run)
            node.report(why)
            results = list(map(node.initial, types))
        return results[0] if len(types) == 1 else tuple(results)

    return node.computed(compute)


def link_flow(flows: Sequence[str], function: Function, n: NodeContext) -> dict[str, Step]:
    node, memory = CustomNode(n), n.private_slot(None)
    error_flow = n.machine.graph.format.error_flow
    steps = {each: n.flow(error_flow if each == "err" else each) for each in flows}

    def step(signal: str) -> Step | None:
        running = node.running(n.slots[memory], signal=signal)
        try:
            chosen = node.flow(node.call(function, node.inputs(), running), flows)
            n.slots[memory] = immutable(running.memory)
        except Exception as why:  # noqa: BLE001
            return node.fail(why)
        return steps.get(chosen)

    return {signal: partial(step, signal) for signal in n.node.sockets.flow_inputs}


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
                self._replace(task, self._told(task, signal))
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
        task = self._told(Task((state.frame, state.step), state.time, self.inputs()), "in")
        self.n.slots[self._slot] = (*kept, task)

    def _told(self, task: Task, signal: str) -> Task:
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


class EventNode(CustomNode):
    """A node of an operation that is an event."""

    def __init__(
        self, kinds: Sequence[str], flows: Sequence[str], function: Function, n: NodeContext
    ) -> None:
        super().__init__(n)
        self.kinds, self._flows, self._function = kinds, flows, function
        self._memory = n.private_slot(None)
        self._steps = {name: n.adopt(self._firing(name), "") for name in flows}
        n.singleton(EventListeners).add(self)

    def _firing(self, name: str) -> Step:
        """Return the step that fires a flow, with any `done` and `out` that a format has added."""
        last = [each for each in ("done", "out") if each == name or each not in self._flows]
        return self.n.in_sequence(*map(self.n.flow, last if name in last else [name, *last]))

    def hear(self, kind: str, target: str | None) -> None:
        """Give the function an event of the scene, and fire the flow that it chooses, if any."""
        n = self.n
        running = self.running(n.slots[self._memory], n.state.time, kind, target)
        n.state.invalidate_cache()
        try:
            result = self.call(self._function, self.inputs(), running)
            chosen = self.flow(result if isinstance(result, str) else None, self._flows)
            n.slots[self._memory], fires = immutable(running.memory), bool(result)
        except Exception as why:  # noqa: BLE001
            self.run_failure(why)
            return
        if fires:
            n.machine.run(self._steps[chosen])


def link_event(
    kinds: Sequence[str], flows: Sequence[str], function: Function, n: NodeContext
) -> None:
    EventNode(kinds, flows, function, n)


class EventListeners:
    """Gives the scene's events to a graph's custom events, in the order of their nodes."""

    def __init__(self, n: NodeContext) -> None:
        self._machine = n.machine
        self._nodes: dict[int, EventNode] = {}
        n.machine.hooks[CUSTOM_EVENTS] = Hook(self._frame)

    def add(self, node: EventNode) -> None:
        self._nodes[node.n.index] = node
        for kind in set(node.kinds) - {START, TICK}:
            own = "key" if kind in (KEY_DOWN, KEY_UP) else kind
            self._machine.listeners[own] = partial(self._input, own)

    def _frame(self) -> None:
        self._deliver(TICK if self._machine.state.frame else START, None)

    def _input(self, kind: str, target: int | str | None, value: Value) -> None:
        if kind == "key":
            self._deliver(KEY_DOWN if value.is_down else KEY_UP, str(target))
        else:
            self._deliver(kind, None if target is None else f"{NODES}/{target}")

    def _deliver(self, kind: str, target: str | None) -> None:
        for _, node in sorted(self._nodes.items()):
            if kind in node.kinds and node.is_in_graph:
                node.hear(kind, target)

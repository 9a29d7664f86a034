"""Lets other add-ons define operations with plain functions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from .diagnostics import quote
from .formats import FORMATS
from .graph import Sockets, Usage
from .ops.definition import action_sockets
from .runtime.machine import Hook
from .runtime.node_context import NodeContext
from .runtime.operands import Operand, call
from .runtime.operation import ADAPTERS, REGISTRY, Operation, as_words, register
from .runtime.outbox import Call
from .runtime.steps import Step
from .scene.properties import DerivedProperty, StoredProperty
from .values import DEFAULTS, Value, convert, default

Types = Mapping[str, str]
_Function = TypeVar("_Function", bound=Callable[..., Any])
TASKS = "tasks"
RESERVED = {"animation", "debug", "event", "flow", "math", "pointer", "ref", "type", "variable"}
RESERVED |= {"adapter", *(each.operation_family for each in FORMATS if each.operation_family)}

added: dict[str, Operation] = {}
"""The operations that other add-ons have defined, by name."""
observers: list[Callable[[], None]] = []
"""The functions to call whenever a custom operation is added or removed."""


class Running:
    """The first argument of a flow or asynchronous operation: its access to the run.

    Whatever the operation keeps between calls goes in `memory`, so that snapshots include it.
    """

    def __init__(self, n: NodeContext, memory: Value = None, elapsed: float = 0.0) -> None:
        self._n = n
        self.memory = memory
        """An immutable value, which lasts from call to call; at first None."""
        self.elapsed = elapsed
        """The seconds since an asynchronous operation was started."""

    def output(self, name: str, value: Value) -> None:
        """Set one of the node's output values."""
        n = self._n
        n.state.write(n.slot_of(name), convert(n.node.sockets.outputs[name], value))

    def get(self, pointer: str) -> Value:
        """Return the value of the scene property at a JSON pointer."""
        found = self._n.machine.scene.find(pointer)
        if found is None:
            raise LookupError(f"the scene has no property {quote(pointer)}")
        return (
            found.read(self._n.state)
            if isinstance(found, DerivedProperty)
            else self._n.slots[found.slot]
        )

    def set(self, pointer: str, value: Value) -> None:
        """Write the scene property at a JSON pointer."""
        found = self._n.machine.scene.find(pointer)
        if not (isinstance(found, StoredProperty) and found.mutable):
            raise LookupError(f"the scene has no writable property {quote(pointer)}")
        self._n.state.write(found.slot, convert(found.type, value))

    def effect(self, function: Callable[..., object], *arguments: Any) -> None:
        """Have something done outside the graph, once, however often this is replayed."""
        n = self._n
        n.machine.outbox.put(Call(n.state.frame, n.index, function, arguments))


def data_operation(
    name: str, inputs: Types, outputs: Types, extension: str | None = None
) -> Callable[[_Function], _Function]:
    """Return a decorator that defines an operation without flows.

    The decorated function takes the inputs, and returns the output or a tuple of them. It must be
    pure.
    """

    def link(n: NodeContext, function: Callable[..., Any]) -> Operand:
        def compute(*values: Value) -> Value:
            try:
                given = function(*_converted(inputs, values))
                results = _converted(outputs, [given] if len(outputs) == 1 else given)
            except Exception as why:  # noqa: BLE001 (another add-on's fault must not end the run)
                _report(n, why)
                results = list(map(default, outputs.values()))
            return results[0] if len(outputs) == 1 else tuple(results)

        return call(compute, n.operands())

    return _decorator(name, Sockets(dict(inputs), dict(outputs)), extension, (), link)


def flow_operation(
    name: str,
    inputs: Mapping[str, str] = {},
    outputs: Mapping[str, str] = {},
    flows: Sequence[str] = ("out",),
    pointers: Sequence[str] = (),
    extension: str | None = None,
) -> Callable[[_Function], _Function]:
    """Return a decorator that defines an operation which runs when a flow enters it.

    The decorated function takes a `Running` and the inputs. It returns the name of the output flow
    to follow, or None for the first.
    """

    def link(n: NodeContext, function: Callable[..., Any]) -> Step:
        getters, memory, err = [each.get for each in n.operands()], n.private_slot(None), _err(n)
        steps: dict[str | None, Step | None] = {each: n.flow(_flow_name(n, each)) for each in flows}
        steps[None] = next(iter(steps.values()), None)

        def step() -> Step | None:
            running = Running(n, n.slots[memory])
            try:
                following = steps[
                    function(running, *_converted(inputs, [get() for get in getters]))
                ]
            except Exception as why:  # noqa: BLE001
                _report(n, why)
                return err
            n.slots[memory] = running.memory
            return following

        return step

    return _decorator(
        name,
        action_sockets(dict(inputs), *flows, "err", outputs=dict(outputs)),
        extension,
        pointers,
        link,
    )


def async_operation(
    name: str,
    inputs: Mapping[str, str] = {},
    outputs: Mapping[str, str] = {},
    pointers: Sequence[str] = (),
    extension: str | None = None,
) -> Callable[[_Function], _Function]:
    """Return a decorator that defines an operation which lasts for several frames.

    Once started, the decorated function is called at the end of each frame until it returns True.
    It takes a `Running` and the inputs as they were at the start. Starting again starts afresh.
    """

    def link(n: NodeContext, function: Callable[..., Any]) -> dict[str, Step]:
        getters, out, err = [each.get for each in n.operands()], n.flow("out"), _err(n)
        tasks, workers = n.state.table(TASKS), n.shared().setdefault(TASKS, {})
        n.completes_later()

        def work() -> None:
            began, values, memory = tasks.pop(n.index)
            running = Running(n, memory, max(n.state.time - began, 0.0))
            try:
                is_done = function(running, *_converted(inputs, values))
            except Exception as why:  # noqa: BLE001
                _report(n, why)
                n.machine.run(err)
                return
            if is_done:
                n.machine.run(n.machine.completions[n.index])
            else:
                tasks[n.index] = began, values, running.memory

        def work_on_all() -> None:
            for node in filter(tasks.__contains__, list(tasks)):
                workers[node]()

        def start() -> Step | None:
            tasks[n.index] = n.state.time, tuple(get() for get in getters), None
            return out

        def cancel() -> None:
            tasks.pop(n.index, None)

        def pending() -> list[tuple[str, int, str]]:
            return [("task", n.index, "Under way")] if n.index in tasks else []

        workers[n.index], n.machine.hooks[TASKS] = work, Hook(work_on_all)
        n.machine.pending_work.append(pending)
        return {"in": start, "cancel": cancel}

    sockets = action_sockets(
        dict(inputs), "out", "err", "done", outputs=dict(outputs), also=("cancel",)
    )
    return _decorator(name, sockets, extension, pointers, link)


def unregister_operations(module: str) -> None:
    """Remove a module's operations. Players that are already running keep them."""
    for name in [name for name in added if name.partition("/")[0] == module]:
        del added[name], REGISTRY[name]
    _tell_observers()


def _decorator(
    name: str,
    sockets: Sockets,
    extension: str | None,
    pointers: Sequence[str],
    link: Callable[[NodeContext, Callable[..., Any]], Any],
) -> Callable[[_Function], _Function]:
    """Check an operation's name and types, and return the decorator that registers it."""
    module, _, own = name.partition("/")
    if not (module.isidentifier() and own.isidentifier() and name.isascii() and len(name) <= 48):
        raise ValueError(f"an operation is named module/name, in 48 characters, not {quote(name)}")
    if module in RESERVED or extension == ADAPTERS:
        raise ValueError(f"{quote(module)} is taken: use your own module's name")
    for type_ in {*sockets.inputs.values(), *sockets.outputs.values()} - DEFAULTS.keys():
        raise ValueError(f"{quote(type_)} is not one of the types {', '.join(DEFAULTS)}")

    def define(function: _Function) -> _Function:
        def linked(n: NodeContext) -> Any:
            return link(n, function)

        values, flows = (None, linked) if sockets.flow_inputs else (linked, None)
        about = (function.__doc__ or name).strip().partition("\n")[0]
        usage = Usage(tuple(pointers), tuple(pointers))
        op = Operation(
            name,
            about,
            sockets,
            {},
            values,
            flows,
            extension or module,
            usage=lambda _: usage,
            title=as_words(name),
            is_custom=True,
        )
        register(op)
        added[name] = op
        _tell_observers()
        return function

    return define


def _tell_observers() -> None:
    for observer in observers:
        observer()


def _converted(types: Types, values: Sequence[Any]) -> list[Value]:
    return [convert(type_, value) for type_, value in zip(types.values(), values, strict=True)]


def _err(n: NodeContext) -> Step:
    return n.error_flow(_flow_name(n, "err"))


def _flow_name(n: NodeContext, flow: str) -> str:
    """Return the name that the graph's format gives an output flow."""
    return n.machine.graph.format.error_flow if flow == "err" else flow


def _report(n: NodeContext, why: Exception) -> None:
    n.warn("operation-failed", f"raised {type(why).__name__}: {why}")

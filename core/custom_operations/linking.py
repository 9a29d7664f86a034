"""Links the nodes of custom operations. All that they keep is in the run's state."""

from collections.abc import Callable, Sequence
from functools import partial

from ..diagnostics import quote
from ..graph import Sockets
from ..runtime.node_context import NodeContext
from ..runtime.operands import Operand, call
from ..runtime.operation import operation_of
from ..runtime.steps import Step
from ..values import DEFAULTS, DYNAMIC, Value, default
from .running import FAILURE, OperationError, Running, as_input, as_output, immutable

Function = Callable[..., Value]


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
        """Return the value that an output has at first, and after a data operation has failed."""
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
        found = call(compute, self._operands)
        # A plain operand keeps a batch from calling the function where the flows would not.
        return Operand(found.stream, found.cost)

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

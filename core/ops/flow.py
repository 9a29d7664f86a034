"""Control flow that takes no time."""

from typing import Any

from ..graph import Sockets
from ..runtime.node_context import NodeContext
from ..runtime.operation import Setting, SettingContext, SocketContext
from ..runtime.steps import Step
from ..values import BOOL, INT
from . import settings
from .definition import action_sockets, flow_op
from .selection import CASES


def _in_socket_order(context: SocketContext) -> list[str]:
    return sorted(context.flow_ids, key=lambda id_: id_.encode("utf-16-be", "surrogatepass"))


@flow_op(
    "flow/sequence",
    lambda context: action_sockets({}, *_in_socket_order(context)),
    has_open_flows=True,
)
def sequence(n: NodeContext) -> Step:
    """Runs its outputs one after another, in the order of their names."""
    return n.fusible_step((), *n.node.sockets.flow_outputs)


@flow_op("flow/branch", action_sockets({"condition": BOOL}, "true", "false"))
def branch(n: NodeContext) -> Step:
    """Takes one of two paths."""
    condition, yes, no = n.operand("condition").stream, n.flow("true"), n.flow("false")
    n.summarise("true", "false", condition=n.operand("condition"))
    return lambda: yes if next(condition) else no


@flow_op(
    "flow/switch",
    lambda context: action_sockets(
        {"selection": INT}, *map(str, context.config["cases"]), "default"
    ),
    settings=CASES,
)
def switch(n: NodeContext) -> Step:
    """Takes the path whose case equals the selection."""
    selection, default = n.input("selection"), n.flow("default")
    choose = {case: n.flow(str(case)) for case in n.config["cases"]}.get
    return lambda: choose(selection(), default)


@flow_op("flow/while", action_sockets({"condition": BOOL}, "loopBody", "completed"))
def while_loop(n: NodeContext) -> Step:
    """Repeats as long as a condition holds."""
    condition, body, completed = n.input("condition"), n.flow("loopBody"), n.flow("completed")
    defer = n.machine.stack.append

    def step() -> Step | None:
        if condition():
            defer(again)
            return body
        return completed

    again = n.loop(step)
    return step


@flow_op(
    "flow/for",
    action_sockets(
        {"startIndex": INT, "endIndex": INT}, "loopBody", "completed", outputs={"index": INT}
    ),
    settings={"initialIndex": Setting(settings.integer, 0)},
)
def for_loop(n: NodeContext) -> Step:
    """Repeats for each index from the start up to, but without, the end."""
    start, end = n.input("startIndex"), n.operand("endIndex").stream
    body, completed = n.flow("loopBody"), n.flow("completed")
    slot, slots, state = n.output("index", n.config["initialIndex"]), n.slots, n.state
    defer = n.machine.stack.append

    def advance() -> Step | None:
        index = slots[slot] = slots[slot] + 1
        state.epoch += 1
        if index < next(end):
            defer(again)
            return body
        return completed

    def step() -> Step | None:
        slots[slot] = start() - 1
        return advance()

    again = n.counting_loop(advance, slot, n.operand("endIndex"), "loopBody")
    return n.batched_loop(step, again, slot, n.operand("endIndex"), "loopBody")


@flow_op(
    "flow/doN", action_sockets({"n": INT}, "out", outputs={"currentCount": INT}, also=("reset",))
)
def do_n(n: NodeContext) -> dict[str, Step]:
    """Lets the flow through the first n times."""
    limit, out, count, state = n.input("n"), n.flow("out"), n.output("currentCount", 0), n.state

    def step() -> Step | None:
        if state.slots[count] >= limit():
            return None
        state.write(count, state.slots[count] + 1)
        return out

    return {"in": step, "reset": lambda: state.write(count, 0)}


@flow_op(
    "flow/multiGate",
    lambda context: action_sockets(
        {}, *_in_socket_order(context), outputs={"lastIndex": INT}, also=("reset",)
    ),
    settings=dict.fromkeys(("isRandom", "isLoop"), Setting(settings.boolean, False)),
    has_open_flows=True,
)
def multi_gate(n: NodeContext) -> dict[str, Step]:
    """Takes another of its outputs each time, in order or at random."""
    return gate(n, n.node.sockets.flow_outputs, n.config["isRandom"], n.config["isLoop"])


def gate(n: NodeContext, flows: tuple[str, ...], is_random: bool, is_loop: bool) -> dict[str, Step]:
    """Return the `in` and `reset` steps of a node that takes another of its flows each time."""
    steps = list(map(n.flow, flows))
    every, state = tuple(range(len(steps))), n.state
    last, unused = n.output("lastIndex", -1), n.private_slot(every)
    random = n.random() if is_random else lambda: 0

    def step() -> Step | None:
        choices = state.slots[unused] or (every if is_loop else ())
        if not choices:
            return None
        position = int(random() * len(choices))
        state.slots[unused] = choices[:position] + choices[position + 1 :]
        state.write(last, choices[position])
        return steps[int(choices[position])]

    def reset() -> None:
        state.slots[unused] = every
        state.write(last, -1)

    return {"in": step, "reset": reset}


def _input_count(items: list[Any], scope: SettingContext) -> int:
    count = settings.integer(items, scope)
    if not 0 <= count <= 64:
        raise ValueError("it is from 0 to 64")
    return count


def _wait_sockets(context: SocketContext) -> Sockets:
    entries = (*map(str, range(context.config["inputFlows"])), "reset")
    return Sockets({}, {"remainingInputs": INT}, entries, ("out", "completed"))


@flow_op("flow/waitAll", _wait_sockets, settings={"inputFlows": Setting(_input_count, 0)})
def wait_all(n: NodeContext) -> dict[str, Step]:
    """Completes once each of its inputs has been activated."""
    entries = [name for name in n.node.sockets.flow_inputs if name != "reset"]
    count, out, completed = len(entries), n.flow("out"), n.flow("completed")
    remaining, arrived, state = n.output("remainingInputs", count), n.private_slot(0), n.state

    def record(bits: int) -> None:
        state.slots[arrived] = bits
        state.write(remaining, count - bits.bit_count())

    def entry(bit: int) -> Step:
        def step() -> Step | None:
            record(state.slots[arrived] | bit)
            return out if state.slots[remaining] else completed

        return step

    return {**{name: entry(1 << i) for i, name in enumerate(entries)}, "reset": lambda: record(0)}

"""Control flow."""

from math import ceil, inf, nan

from .... import limits
from ....ops import flow, timing
from ....runtime.machine import Hook
from ....runtime.node_context import NodeContext
from ....runtime.operands import constant
from ....runtime.state import TIME_TOLERANCE, Delay
from ....runtime.steps import Step
from ....values import BOOL, FLOAT, Value, as_int
from ..block_definition import (
    BlockSockets,
    Config,
    block,
    converted_input,
    count_setting,
    execution_sockets,
    instance_of,
    list_setting,
    output_slot,
)
from ..dispatch import DELAYS, Dispatcher
from ..values import is_truthy, numeric, show, to_integer, to_number

MOST_PASSES = 1000


def error_step(n: NodeContext, *then: str) -> Step:
    """Return a step that fires `error` and then some other signals. Call it last in a step."""
    return n.in_sequence(n.error_flow("error"), *map(n.flow, then))


def abort_step(n: NodeContext) -> Step:
    """Return a step that aborts the event, as an uncaught exception does.

    Call it last in a step.
    """
    abort, note = n.singleton(Dispatcher).abort, n.error_flow("")
    return lambda: abort() or note


def _numbered(config: Config) -> list[str]:
    return [f"out_{index}" for index in range(count_setting(config, "outputSignalCount", 1))]


@block("Sequence", lambda config: execution_sockets({}, *_numbered(config)))
def sequence(n: NodeContext) -> Step:
    """Runs its outputs one after another."""
    return n.fusible_step((), *instance_of(n).sockets.signal_outputs)


@block("Branch", execution_sockets({"condition": False}, "onTrue", "onFalse"))
def branch(n: NodeContext) -> Step:
    """Takes one of two paths."""
    operand = converted_input(n, "condition", BOOL, is_truthy)
    condition, yes, no = operand.stream, n.flow("onTrue"), n.flow("onFalse")
    n.summarise("onTrue", "onFalse", condition=operand)
    return lambda: yes if next(condition) else no


def case_key(value: Value) -> Value:
    """Return a value as a dictionary key that keeps true apart from 1."""
    return (value,) if type(value) is bool else value


@block(
    "Switch",
    lambda c: execution_sockets(
        {"case": None}, "default", *(f"out_{show(x)}" for x in list_setting(c, "cases"))
    ),
)
def switch(n: NodeContext) -> Step:
    """Takes the path whose case equals the input."""
    selection, default = n.input("case"), n.flow("default")
    cases = {
        case_key(x): n.flow(f"out_{show(x)}") for x in list_setting(instance_of(n).config, "cases")
    }
    return lambda: cases.get(case_key(selection()), default)


def _for_sockets(config: Config) -> BlockSockets:
    inputs = {"startIndex": 0.0, "endIndex": None, "step": 1.0}
    index = to_integer(numeric(config.get("initialIndex")))
    return execution_sockets(inputs, "executionFlow", "completed", outputs={"index": index})


@block("ForLoop", _for_sockets)
def for_loop(n: NodeContext) -> Step:
    """Repeats for each index from the start up to the end, at most 1,000 times unless it is set."""
    config, state, stack = instance_of(n).config, n.state, n.machine.stack
    most = numeric(config.get("maxLoopIterations", MOST_PASSES))
    first, last, stride = (
        n.input("startIndex"),
        n.input("endIndex"),
        converted_input(n, "step", FLOAT, to_number).get,
    )
    body, completed, slot, throw = (
        n.flow("executionFlow"),
        n.flow("completed"),
        output_slot(n, "index"),
        abort_step(n),
    )
    goes_past = config.get("incrementIndexWhenLoopDone")
    if (counted := _counted(n, slot, most, bool(goes_past))) is not None:
        return counted
    running: dict[int, tuple[float, float, int]] = {}
    """The loops under way, by stack depth, since an event may enter a loop again."""

    def enter(index: float, by: float, passes: int) -> Step | None:
        if (end := last()) is None:
            return throw()
        if passes and passes >= most:
            if index < numeric(end):
                n.warn("cut-short", f"was stopped after {passes:,} passes")
        elif index < numeric(end):
            running[len(stack)] = index, by, passes + 1
            state.write(slot, to_integer(index))
            stack.append(again)
            return body
        if goes_past:
            state.write(slot, to_integer(state.slots[slot] + by if passes else index))
        return completed

    def advance() -> Step | None:
        index, by, passes = running.pop(len(stack))
        return enter(index + by, by, passes)

    again = n.loop(advance)
    return lambda: throw() if (start := first()) is None else enter(numeric(start), stride(), 0)


def _counted(n: NodeContext, slot: int, most: float, goes_past: bool) -> Step | None:
    """Return a fused step for a loop with a fixed range whose body never branches, or None."""
    instance, state, slots, defer = instance_of(n), n.state, n.slots, n.machine.stack.append
    start, end = as_int(instance.constant("startIndex")), numeric(instance.constant("endIndex"))
    if start is None or not (start < end <= min(start + most, 2**31 - 1)):
        return None
    if instance.constant("step") != 1 or not n.is_fused("executionFlow"):
        return None
    body, completed, stop = n.flow("executionFlow"), n.flow("completed"), ceil(end)

    def enter(index: int) -> Step | None:
        if index < stop or goes_past:
            state.write(slot, index)
        return (defer(again) or body) if index < stop else completed

    again = n.counting_loop(lambda: enter(slots[slot] + 1), slot, constant(stop), "executionFlow")
    return n.batched_loop(lambda: enter(start), again, slot, constant(stop), "executionFlow")


@block("WhileLoop", execution_sockets({"condition": False}, "executionFlow", "completed"))
def while_loop(n: NodeContext) -> Step:
    """Repeats as long as a condition holds, at most 1,000 times."""
    condition, stack = converted_input(n, "condition", BOOL, is_truthy).get, n.machine.stack
    body, completed = n.flow("executionFlow"), n.flow("completed")
    never = n.in_sequence(body if instance_of(n).config.get("doWhile") else None, completed)
    running: dict[int, int] = {}

    def enter(passes: int) -> Step | None:
        if not condition():
            return completed if passes else never()
        if passes >= MOST_PASSES:
            n.warn("cut-short", f"was stopped after {passes:,} passes")
            return completed
        running[len(stack)] = passes + 1
        stack.append(again)
        return body

    again = n.loop(lambda: enter(running.pop(len(stack))))
    return lambda: enter(0)


@block(
    "DoN",
    execution_sockets(
        {"maxExecutions": 0}, "out", outputs={"executionCount": 0}, extra_signal="reset"
    ),
)
def do_n(n: NodeContext) -> dict[str, Step]:
    """Lets the flow through the first few times. Their number has to be an integer."""
    limit, out, slot, state = (
        n.input("maxExecutions"),
        n.flow("out"),
        output_slot(n, "executionCount"),
        n.state,
    )
    start, throw = to_integer(numeric(instance_of(n).config.get("startIndex"))), abort_step(n)

    def step() -> Step | None:
        if type(most := limit()) is not int or state.slots[slot] >= most:
            return throw() if most is None else None
        state.write(slot, state.slots[slot] + 1)
        return out

    return {"in": step, "reset": lambda: state.write(slot, start)}


@block(
    "MultiGate",
    lambda c: execution_sockets({}, *_numbered(c), outputs={"lastIndex": -1}, extra_signal="reset"),
)
def multi_gate(n: NodeContext) -> dict[str, Step]:
    """Takes another of its outputs each time, in order or at random."""
    instance = instance_of(n)
    return flow.gate(
        n,
        instance.sockets.signal_outputs,
        bool(instance.config.get("isRandom")),
        bool(instance.config.get("isLoop")),
    )


def _wait_sockets(config: Config) -> BlockSockets:
    signal_inputs = [f"in_{index}" for index in range(count_setting(config, "inputSignalCount", 0))]
    return BlockSockets(
        {}, {"remainingInputs": len(signal_inputs)}, (*signal_inputs, "reset"), ("out", "completed")
    )


block("WaitAll", _wait_sockets, family="flow")(flow.wait_all)


@block("FlipFlop", execution_sockets({}, "onOn", "onOff", outputs={"value": False}))
def flip_flop(n: NodeContext) -> Step:
    """Takes its two paths by turns."""
    slot, state, on, off = output_slot(n, "value"), n.state, n.flow("onOn"), n.flow("onOff")
    coming = n.private_slot(instance_of(n).config.get("startValue") is not False)

    def step() -> Step | None:
        is_on = state.slots[coming]
        state.slots[coming] = not is_on
        state.write(slot, is_on)
        return on if is_on else off

    return step


@block("CallCounter", execution_sockets({}, "out", outputs={"count": 0.0}, extra_signal="reset"))
def call_counter(n: NodeContext) -> dict[str, Step]:
    """Counts its activations."""
    slot, state, out = n.output("count", 0.0), n.state, n.flow("out")

    def step() -> Step | None:
        state.write(slot, state.slots[slot] + 1)
        return out

    return {"in": step, "reset": lambda: state.write(slot, 0.0)}


@block(
    "Debounce",
    execution_sockets({"count": 0.0}, "out", outputs={"currentCount": 0.0}, extra_signal="reset"),
)
def debounce(n: NodeContext) -> dict[str, Step]:
    """Lets the flow through once in so many activations."""
    wanted, out, state = converted_input(n, "count", FLOAT, to_number).get, n.flow("out"), n.state
    shown, seen = output_slot(n, "currentCount"), n.private_slot(0.0)

    def reset() -> None:
        state.slots[seen] = 0.0

    through = n.in_sequence(out, lambda: reset())  # Only once all that `out` leads to has run.

    def step() -> Step | None:
        needed, now = wanted(), state.slots[seen] + 1
        state.slots[seen] = now
        state.write(shown, now)
        return through() if now >= needed else None

    return {"in": step, "reset": reset}


@block(
    "Throttle",
    execution_sockets(
        {"duration": 0.0}, "out", "error", outputs={"lastRemainingTime": nan}, extra_signal="reset"
    ),
)
def throttle(n: NodeContext) -> dict[str, Step]:
    """Lets the flow through at most once in a given time."""
    duration = converted_input(n, "duration", FLOAT, to_number).get
    zero = 0.0 if instance_of(n).config.get("allowZeroDuration") else nan
    return timing.throttling(
        n, lambda: duration() or zero, n.error_flow("error"), lambda: n.state.frame_time
    )


@block(
    "SetDelay",
    execution_sockets(
        {"duration": 0.0},
        "out",
        "error",
        "done",
        outputs={"lastDelayIndex": -1},
        extra_signal="cancel",
    ),
)
def set_delay(n: NodeContext) -> dict[str, Step]:
    """Fires `done` after a time."""
    duration, out, fail = (
        converted_input(n, "duration", FLOAT, to_number).get,
        n.flow("out"),
        error_step(n, "out"),
    )
    state, context, last = n.state, instance_of(n).context, output_slot(n, "lastDelayIndex")
    counts = state.table("babylon/delays")
    n.completes_later()
    n.machine.hooks[DELAYS] = Hook(lambda: _end_delays(n))

    def step() -> Step | None:
        seconds = duration()
        if not 0 <= seconds < inf or len(state.delays) >= limits.PENDING_DELAYS:
            return fail()
        index = counts[context] = counts.get(context, -1) + 1
        state.serial += 1
        state.add_delay(
            f"{context}/{index}", Delay(state.frame_time + seconds, state.serial, n.index)
        )
        state.write(last, index)
        return out

    def cancel() -> None:
        for reference in list(state.delays_by_node.get(n.index, ())):
            state.remove_delay(reference)
        state.write(last, -1)

    return {"in": step, "cancel": cancel}


def _end_delays(n: NodeContext) -> None:
    """Fire the delays that are due in the order that they were set, with those set meanwhile."""
    state, now = n.state, n.state.time + TIME_TOLERANCE
    if state.next_due > now:
        return
    due = [each for each in state.delays.items() if each[1].due <= now]
    n.machine.watch_delays([delay for _, delay in due])
    while due:
        seen = state.serial
        for reference, delay in due:
            if state.remove_delay(reference):
                n.machine.run(n.machine.completions[delay.node])
        due = []
        for reference, delay in reversed(state.delays.items()):
            if delay.serial <= seen:
                break
            if delay.due <= now:
                due.append((reference, delay))
        due.reverse()
    state.next_due = min((each.due for each in state.delays.values()), default=inf)


@block("CancelDelay", execution_sockets({"delayIndex": 0}, "out", "error"))
def cancel_delay(n: NodeContext) -> Step:
    """Cancels one pending delay."""
    index, out, instance, throw = (
        n.input("delayIndex"),
        n.flow("out"),
        instance_of(n),
        abort_step(n),
    )
    invalid = out if instance.config.get("ignoreInvalidDelay") else n.error_flow("error")

    def step() -> Step | None:
        if (given := index()) is None:
            return throw()
        if not 0 <= numeric(given) < inf:
            return invalid
        n.state.remove_delay(f"{instance.context}/{as_int(given)}")
        return out

    return step

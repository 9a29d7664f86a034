"""Control flow that depends on the clock."""

from math import inf, isnan, nan

from .. import limits
from ..runtime.node_context import NodeContext
from ..runtime.operands import Getter
from ..runtime.state import TIME_TOLERANCE, Delay
from ..runtime.steps import Step
from ..scene.model import DELAYS
from ..values import FLOAT, NULL, REF
from .definition import action_sockets, flow_op


@flow_op(
    "flow/throttle",
    action_sockets(
        {"duration": FLOAT}, "out", "err", outputs={"lastRemainingTime": FLOAT}, also=("reset",)
    ),
)
def throttle(n: NodeContext) -> dict[str, Step]:
    """Lets the flow through at most once in a given time."""
    return throttling(n, n.input("duration"), n.error_flow(), lambda: n.state.time)


def throttling(n: NodeContext, duration: Getter, err: Step, now: Getter) -> dict[str, Step]:
    """Return the `in` and `reset` steps of a throttle that reads the time from `now`."""
    out, state = n.flow("out"), n.state
    remaining, passed = n.output("lastRemainingTime", nan), n.private_slot(0.0)

    def step() -> Step | None:
        seconds = duration()
        if not 0 <= seconds < inf:
            return err
        wait = seconds - (now() - state.slots[passed])
        if wait > TIME_TOLERANCE and not isnan(state.slots[remaining]):
            state.write(remaining, wait)
            return None
        state.slots[passed] = now()
        state.write(remaining, 0.0)
        return out

    return {"in": step, "reset": lambda: state.write(remaining, nan)}


@flow_op(
    "flow/setDelay",
    action_sockets(
        {"duration": FLOAT}, "out", "err", "done", outputs={"lastDelay": REF}, also=("cancel",)
    ),
)
def set_delay(n: NodeContext) -> dict[str, Step]:
    """Fires `done` after a time."""
    duration, out, err, state = n.input("duration"), n.flow("out"), n.error_flow(), n.state
    last, node = n.output("lastDelay", NULL), n.index
    n.completes_later()

    def step() -> Step | None:
        seconds = duration()
        if not 0 <= seconds < inf or len(state.delays) >= limits.PENDING_DELAYS:
            return err
        state.serial += 1
        reference = f"{DELAYS}/{state.serial}"
        state.add_delay(reference, Delay(state.time + seconds, state.serial, node))
        state.write(last, reference)
        return out

    def cancel() -> None:
        for reference in list(state.delays_by_node.get(node, ())):
            state.remove_delay(reference)
        state.write(last, NULL)

    return {"in": step, "cancel": cancel}


@flow_op("flow/cancelDelay", action_sockets({"delay": REF}, "out"))
def cancel_delay(n: NodeContext) -> Step:
    """Cancels one pending delay."""
    delay, out, state = n.input("delay"), n.flow("out"), n.state

    def step() -> Step | None:
        state.remove_delay(delay())
        return out

    return step

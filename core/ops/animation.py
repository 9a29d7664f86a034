"""Starting and stopping the asset's animations."""

from math import inf, isfinite, isnan

from ..graph import Usage
from ..runtime.node_context import NodeContext
from ..runtime.state import AnimationPlayback
from ..runtime.steps import Step
from ..values import FLOAT, REF
from .definition import action_sockets, flow_op

START_INPUTS = {"animation": REF, "startTime": FLOAT, "endTime": FLOAT, "speed": FLOAT}


@flow_op(
    "animation/start",
    action_sockets(START_INPUTS, "out", "err", "done"),
    title="Start Animation",
    usage=lambda _: Usage(starts_animations=True),
)
def start(n: NodeContext) -> Step:
    """Plays an animation from one time to another."""
    getters, out, err = list(map(n.input, START_INPUTS)), n.flow("out"), n.error_flow()
    animations, state, node = n.machine.scene.animations, n.state, n.index
    n.completes_later()

    def step() -> Step | None:
        reference, begin, end, speed = [get() for get in getters]
        if reference not in animations or not isfinite(begin) or isnan(end) or not 0 < speed < inf:
            return err
        state.playbacks.pop(reference, None)
        state.playbacks[reference] = AnimationPlayback(
            state.time, begin, end, speed, node, end, None
        )
        state.write(animations[reference].status, True)
        return out

    return step


@flow_op("animation/stop", action_sockets({"animation": REF}, "out", "err"), title="Stop Animation")
def stop(n: NodeContext) -> Step:
    """Stops an animation where it is."""
    animation, out, err = n.input("animation"), n.flow("out"), n.error_flow()
    animations, state = n.machine.scene.animations, n.state

    def step() -> Step | None:
        reference = animation()
        if reference not in animations:
            return err
        if state.playbacks.pop(reference, None):
            state.write(animations[reference].status, False)
        return out

    return step


@flow_op(
    "animation/stopAt",
    action_sockets({"animation": REF, "stopTime": FLOAT}, "out", "err", "done"),
    title="Stop Animation At",
)
def stop_at(n: NodeContext) -> Step:
    """Stops an animation when it reaches a time."""
    animation, stop_time = n.input("animation"), n.input("stopTime")
    out, err = n.flow("out"), n.error_flow()
    animations, playbacks, node = n.machine.scene.animations, n.state.playbacks, n.index
    n.completes_later()

    def step() -> Step | None:
        reference, time = animation(), stop_time()
        if reference not in animations or isnan(time):
            return err
        if reference in playbacks:
            playbacks[reference] = playbacks[reference]._replace(stop=time, stop_node=node)
        return out

    return step

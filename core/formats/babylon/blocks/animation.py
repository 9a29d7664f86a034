"""Keyframes, easing, and playing animation groups."""

from collections.abc import Callable
from math import inf, isfinite, isnan

from ....graph import Usage
from ....runtime.node_context import NodeContext
from ....runtime.operands import Operand, call
from ....runtime.steps import Step
from ....scene.model import ANIMATIONS
from ....scene_usage import ANY
from ....values import FLOAT, FLOAT2, Items, Value, as_int
from ..animator import Animator, KeyframeGroup, PlayAnimationBlock, PropertyKeyframes
from ..block_definition import (
    BlockInstance,
    BlockSockets,
    Config,
    block,
    converted_input,
    count_setting,
    execution_sockets,
    instance_of,
    output_slot,
)
from ..dispatch import Dispatcher
from ..easing import BEZIER, CSS_BEZIER, CURVES, Easing
from ..json_pointers import PointerPath
from ..properties import FPS
from ..scene import BabylonScene
from ..values import DEFAULTS, QUATERNION, Quaternion, Ref, default_for, fit, is_truthy, to_number
from .flow import abort_step
from .scene import path_operand, reachable_pointers

TYPES = {
    0: "number",
    1: "Vector3",
    2: "Quaternion",
    3: "Matrix",
    4: "Color3",
    5: "Vector2",
    7: "Color4",
}
"""The name of the animated type, by Babylon's number for it."""
XY = DEFAULTS["Vector2"]


def _easing(type_: Value, mode: Value, parameters: Value) -> Easing | None:
    numbers = tuple(map(to_number, parameters[:4])) if isinstance(parameters, tuple) else ()
    curve = as_int(type_)
    return Easing(curve, to_number(mode), numbers) if curve in CURVES and curve >= 0 else None


def _curve(mode: Value, first: Value, second: Value) -> Easing | None:
    a, b = fit(FLOAT2, first), fit(FLOAT2, second)
    return Easing(CSS_BEZIER, to_number(mode), (*a, *b)) if a and b else None


EASING = {"type": float(BEZIER), "mode": 0.0, "parameters": Items((1.0, 0.0, 0.0, 1.0))}


@block("Easing", BlockSockets(EASING, {"easingFunction": None}))
def easing(n: NodeContext) -> Operand:
    """One of Babylon's easing functions, by its number."""
    return call(_easing, n.operands())


@block(
    "BezierCurveEasing",
    BlockSockets({"mode": 0.0, "controlPoint1": XY, "controlPoint2": XY}, {"easingFunction": None}),
)
def bezier_easing(n: NodeContext) -> Operand:
    """An easing function from two control points, as in CSS."""
    return call(_curve, n.operands())


def _interpolation_sockets(config: Config) -> BlockSockets:
    type_, last = config.get("animationType") or 0.0, count_setting(config, "keyFramesCount", 1)
    value = default_for(type_ if isinstance(type_, str) else TYPES.get(as_int(type_) or 0))
    inputs: dict[str, Value] = {}
    for key in range(last + 1):
        duration = config.get("duration") if key == last else None
        inputs |= {f"duration_{key}": duration or 0.0, f"value_{key}": value}
    inputs |= {"easingFunction": None, "propertyName": config.get("propertyName") or ""}
    return BlockSockets({**inputs, "customBuildAnimation": None}, {"animation": None})


def _interpolation_usage(instance: BlockInstance) -> Usage:
    return Usage(
        reads=reachable_pointers(instance, None), writes=reachable_pointers(instance, None)
    )


@block("Interpolation", _interpolation_sockets, usage=_interpolation_usage)
def interpolation(n: NodeContext) -> Operand:
    """Keyframes for a property, for PlayAnimation to play."""
    instance = instance_of(n)
    # Babylon makes sockets for keyFramesCount keys, but reads only numberOfKeyFrames of them.
    used = min(
        as_int(instance.config.get("numberOfKeyFrames")) or 1,
        count_setting(instance.config, "keyFramesCount", 1),
    )
    is_turn = type(instance.sockets.inputs["value_0"]) is Quaternion

    def build(path: Value, eased: Value, *parts: Value) -> Items:
        values = [fit(QUATERNION, each) if is_turn else each for each in parts[1::2]]
        frames = [0.0, *(to_number(each) * FPS for each in parts[2::2])]
        kept = [
            each
            for i, each in enumerate(zip(frames, values, strict=True))
            if not i or each[1] is not None
        ]
        times, points = zip(*kept, strict=True)
        paths = path if isinstance(path, Items) else [path]
        names = (each if type(each) is PointerPath else str(each) for each in paths)
        curve = eased if isinstance(eased, Easing) else None
        return Items(PropertyKeyframes(each, times, points, curve) for each in names)

    sockets = [f"{part}_{key}" for key in range(max(used, 0) + 1) for part in ("duration", "value")]
    others = map(n.operand, ["easingFunction", *sockets])
    return call(build, [path_operand(n, "customBuildAnimation"), *others])


def _as_group(scene: BabylonScene, value: Value) -> Value:
    is_own = type(value) is Ref and value.startswith(f"{ANIMATIONS}/") and scene.exists(value)
    return value if is_own or isinstance(value, KeyframeGroup) else None


def _after_tick(n: NodeContext, work: Callable[[], None]) -> None:
    tasks = n.singleton(Dispatcher).after_tick.setdefault(instance_of(n).graph, [])
    tasks.append((n.index, work))
    tasks.sort(key=lambda each: each[0])


def _play_sockets(config: Config) -> BlockSockets:
    inputs: dict[str, Value] = {"speed": 0.0, "loop": False, "from": 0.0, "to": 0.0}
    inputs |= {"animationGroup": config.get("animationGroup")}
    outputs = {"currentFrame": 0.0, "currentTime": 0.0, "currentAnimationGroup": None}
    events = (f"animation{name}Event" for name in ("End", "Loop", "GroupLoop"))
    given = inputs | dict.fromkeys(("animation", "animationTargets", "object"))
    return execution_sockets(given, "out", "error", "done", *events, outputs=outputs)


def _play_usage(instance: BlockInstance) -> Usage:
    is_group = instance.is_given("animationGroup") or instance.constant("animationGroup")
    return Usage(writes=(f"{ANIMATIONS}/{ANY}",) if is_group else ())


@block("PlayAnimation", _play_sockets, usage=_play_usage)
def play(n: NodeContext) -> Step:
    """Plays an animation group, or keyframes on an object. Times are in frames, 60 a second."""
    instance, state, animator, node = instance_of(n), n.state, n.singleton(Animator), n.index
    speed, start, end = (
        converted_input(n, name, FLOAT, to_number).get for name in ("speed", "from", "to")
    )
    loop, given, keys = map(n.input, ("loop", "animationGroup", "animation"))
    frame, time, current = (output_slot(n, name) for name in instance.sockets.outputs)
    out, error = n.flow("out"), n.error_flow("error")
    animator.blocks[node] = PlayAnimationBlock(
        instance.context, *map(n.later, instance.sockets.signal_outputs[3:])
    )
    n.completes_later()

    def step() -> Step | None:
        animator.stop(instance.context, state.slots[current])
        group = _as_group(instance.scene, given()) if given() else _bind_keyframes(n, keys())
        last = end() if instance.is_given("to") or not group else animator.range_of(group)[1]
        rate = speed() if is_truthy(speed()) else 1.0
        is_valid = (
            group
            and isfinite(start())
            and isfinite(rate)
            and (
                0 <= last < inf
                if keys()
                else not isnan(end()) and (speed() > 0 or not instance.is_given("speed"))
            )
        )
        if not is_valid:
            state.write(frame, -1.0)
            state.write(time, -1.0)
            return error
        state.write(current, group)
        animator.play(group, node, start(), last, rate, is_truthy(loop()) or not isfinite(last))
        return out

    def report() -> None:
        playback = animator.playbacks.get(state.slots[current])
        if playback and node in playback.nodes:
            state.write(frame, playback.frame)
            state.write(
                time, 0.0 if playback.began is None else 1000 * (state.time - playback.began)
            )

    if n.is_read("currentFrame") or n.is_read("currentTime"):
        _after_tick(n, report)
    return step


def _bind_keyframes(n: NodeContext, given: Value) -> KeyframeGroup | None:
    """Return a group of keyframes with their objects, or None if one lacks its property."""
    keys, listed = given if isinstance(given, Items) else [given], n.input("animationTargets")()
    owners = [n.input("object")()] * len(keys) if listed is None else listed
    if not (keys and isinstance(owners, list | Items) and len(owners) == len(keys)):
        return None
    for owner, each in zip(owners, keys, strict=True):
        found = isinstance(each, PropertyKeyframes) and instance_of(n).coordinator.paths.find(
            owner, each.path
        )
        if not (found and found.set and (each.easing is None or each.easing.is_valid)):
            return None
    n.state.serial += 1
    return KeyframeGroup(n.state.serial, tuple(zip(owners, keys, strict=True)))


@block("PauseAnimation", execution_sockets({"animationToPause": None}, "out"))
def pause(n: NodeContext) -> Step:
    """Holds an animation group where it is. Playing it again starts it anew."""
    given, out, throw, playbacks = (
        n.input("animationToPause"),
        n.flow("out"),
        abort_step(n),
        n.singleton(Animator).playbacks,
    )

    def step() -> Step | None:
        if (group := _as_group(instance_of(n).scene, given())) is None:
            return throw()
        if group in playbacks:
            playbacks[group] = playbacks[group]._replace(is_paused=True)
            n.state.invalidate_cache()
        return out

    return step


@block(
    "StopAnimation",
    execution_sockets({"animationGroup": None, "stopAtFrame": -1.0}, "out", "error", "done"),
)
def stop(n: NodeContext) -> Step:
    """Stops an animation group, now or at a frame. For a frame, `out` fires twice."""
    instance, state, animator, machine = instance_of(n), n.state, n.singleton(Animator), n.machine
    given, when = n.input("animationGroup"), converted_input(n, "stopAtFrame", FLOAT, to_number).get
    out, error, waiting = n.flow("out"), n.error_flow("error"), n.private_slot(None)
    twice, is_silent = (
        n.in_sequence(out, out),
        instance.config.get("skipOnAnimationEnd") is not False,
    )
    n.completes_later()

    def halt(group: Value) -> list[Step]:
        """Stop a group, and return the end steps of the blocks that played it, unless silent."""
        playback = animator.stop(instance.context, group)
        told = playback.nodes if playback and not is_silent else ()
        steps = (x for i in told for x in (animator.blocks[i].track_ended, machine.completions[i]))
        return list(filter(None, steps))

    def step() -> Step | None:
        group, frame = _as_group(instance.scene, given()), when()
        if group is None or isnan(frame):
            return error
        if frame > 0:
            state.slots[waiting] = group, frame
            return twice()
        return n.in_sequence(*halt(group), out)()

    def look() -> None:
        if state.slots[waiting]:
            group, frame = state.slots[waiting]
            playback = animator.playbacks.get(group)
            if playback and playback.frame >= frame:
                state.slots[waiting] = None
                for each in (*halt(group), machine.completions[n.index]):
                    machine.run(each)
            elif playback is None or playback.is_paused:
                state.slots[waiting] = None

    if instance.constant("stopAtFrame") != -1:
        _after_tick(n, look)
    return step

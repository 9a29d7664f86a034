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
from ..animator import Animator, Group, Keys, Player
from ..catalogue import Config, Placed, Shape, block, count, doing, output, placed, taken
from ..dispatch import Dispatcher
from ..easing import BEZIER, CSS_BEZIER, CURVES, Easing
from ..properties import FPS
from ..values import DEFAULTS, QUATERNION, Quaternion, Ref, default_for, fit, is_truthy, to_number
from ..world import World
from .flow import throwing
from .scene import reached

TYPES = {
    0: "number",
    1: "Vector3",
    2: "Quaternion",
    3: "Matrix",
    4: "Color3",
    5: "Vector2",
    7: "Color4",
}
"""By Babylon's number for a kind of animation."""
XY = DEFAULTS["Vector2"]


def _easing(type_: Value, mode: Value, parameters: Value) -> Easing | None:
    numbers = tuple(map(to_number, parameters[:4])) if isinstance(parameters, tuple) else ()
    curve = as_int(type_)
    return Easing(curve, to_number(mode), numbers) if curve in CURVES and curve >= 0 else None


def _curve(mode: Value, first: Value, second: Value) -> Easing | None:
    a, b = fit(FLOAT2, first), fit(FLOAT2, second)
    return Easing(CSS_BEZIER, to_number(mode), (*a, *b)) if a and b else None


EASING = {"type": float(BEZIER), "mode": 0.0, "parameters": Items((1.0, 0.0, 0.0, 1.0))}


@block("Easing", Shape(EASING, {"easingFunction": None}))
def easing(n: NodeContext) -> Operand:
    """One of Babylon's easing functions, by its number."""
    return call(_easing, n.operands())


@block(
    "BezierCurveEasing",
    Shape({"mode": 0.0, "controlPoint1": XY, "controlPoint2": XY}, {"easingFunction": None}),
)
def bezier_easing(n: NodeContext) -> Operand:
    """An easing function from two control points, as in CSS."""
    return call(_curve, n.operands())


def _interpolation_shape(config: Config) -> Shape:
    type_, last = config.get("animationType") or 0.0, count(config, "keyFramesCount", 1)
    value = default_for(type_ if isinstance(type_, str) else TYPES.get(as_int(type_) or 0))
    inputs: dict[str, Value] = {}
    for key in range(last + 1):
        duration = config.get("duration") if key == last else None
        inputs |= {f"duration_{key}": duration or 0.0, f"value_{key}": value}
    inputs |= {"easingFunction": None, "propertyName": config.get("propertyName") or ""}
    return Shape({**inputs, "customBuildAnimation": None}, {"animation": None})


def _moved(p: Placed) -> Usage:
    return Usage(reads=reached(p, None), writes=reached(p, None))


@block("Interpolation", _interpolation_shape, usage=_moved)
def interpolation(n: NodeContext) -> Operand:
    """Keyframes for a property, for PlayAnimation to play."""
    p = placed(n)
    # Babylon makes sockets for keyFramesCount keys, but reads only numberOfKeyFrames of them.
    used = min(as_int(p.config.get("numberOfKeyFrames")) or 1, count(p.config, "keyFramesCount", 1))
    is_turn = type(p.shape.inputs["value_0"]) is Quaternion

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
        curve = eased if isinstance(eased, Easing) else None
        return Items(Keys(str(each), times, points, curve) for each in paths)

    sockets = [f"{part}_{key}" for key in range(max(used, 0) + 1) for part in ("duration", "value")]
    return call(build, list(map(n.operand, ["propertyName", "easingFunction", *sockets])))


def _as_group(world: World, value: Value) -> Value:
    is_own = type(value) is Ref and value.startswith(f"{ANIMATIONS}/") and world.exists(value)
    return value if is_own or isinstance(value, Group) else None


def _after_tick(n: NodeContext, work: Callable[[], None]) -> None:
    tasks = n.singleton(Dispatcher).after_tick.setdefault(placed(n).graph, [])
    tasks.append((n.index, work))
    tasks.sort(key=lambda each: each[0])


def _play_shape(config: Config) -> Shape:
    inputs: dict[str, Value] = {"speed": 0.0, "loop": False, "from": 0.0, "to": 0.0}
    inputs |= {"animationGroup": config.get("animationGroup")}
    outputs = {"currentFrame": 0.0, "currentTime": 0.0, "currentAnimationGroup": None}
    events = (f"animation{name}Event" for name in ("End", "Loop", "GroupLoop"))
    given = inputs | dict.fromkeys(("animation", "animationTargets", "object"))
    return doing(given, "out", "error", "done", *events, outputs=outputs)


def _played(p: Placed) -> Usage:
    is_group = p.is_given("animationGroup") or p.constant("animationGroup")
    return Usage(writes=(f"{ANIMATIONS}/{ANY}",) if is_group else ())


@block("PlayAnimation", _play_shape, usage=_played)
def play(n: NodeContext) -> Step:
    """Plays an animation group, or keyframes on an object. Times are in frames, 60 a second."""
    p, state, animator, node = placed(n), n.state, n.singleton(Animator), n.index
    speed, start, end = (taken(n, name, FLOAT, to_number).get for name in ("speed", "from", "to"))
    loop, given, keys = map(n.input, ("loop", "animationGroup", "animation"))
    frame, time, current = (output(n, name) for name in p.shape.outputs)
    out, error = n.flow("out"), n.error_flow("error")
    animator.players[node] = Player(p.context, *map(n.later, p.shape.exits[3:]))
    n.completes_later()

    def step() -> Step | None:
        animator.stop(p.context, state.slots[current])
        group = _as_group(p.world, given()) if given() else _bound(n, keys())
        last = end() if p.is_given("to") or not group else animator.range_of(group)[1]
        rate = speed() if is_truthy(speed()) else 1.0
        is_valid = (
            group
            and isfinite(start())
            and isfinite(rate)
            and (
                0 <= last < inf
                if keys()
                else not isnan(end()) and (speed() > 0 or not p.is_given("speed"))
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
        run = animator.runs.get(state.slots[current])
        if run and node in run.nodes:
            state.write(frame, run.frame)
            state.write(time, 0.0 if run.began is None else 1000 * (state.time - run.began))

    if n.is_read("currentFrame") or n.is_read("currentTime"):
        _after_tick(n, report)
    return step


def _bound(n: NodeContext, given: Value) -> Group | None:
    """Keyframes with their objects, if each has one with the property."""
    keys, listed = given if isinstance(given, Items) else [given], n.input("animationTargets")()
    owners = [n.input("object")()] * len(keys) if listed is None else listed
    if not (keys and isinstance(owners, list | Items) and len(owners) == len(keys)):
        return None
    for owner, each in zip(owners, keys, strict=True):
        found = isinstance(each, Keys) and placed(n).world.paths.find(owner, each.path)
        if not (found and found.set and (each.easing is None or each.easing.is_valid)):
            return None
    n.state.serial += 1
    return Group(n.state.serial, tuple(zip(owners, keys, strict=True)))


@block("PauseAnimation", doing({"animationToPause": None}, "out"))
def pause(n: NodeContext) -> Step:
    """Holds an animation group where it is. Playing it again starts it anew."""
    given, out, throw, runs = (
        n.input("animationToPause"),
        n.flow("out"),
        throwing(n),
        n.singleton(Animator).runs,
    )

    def step() -> Step | None:
        if (group := _as_group(placed(n).world, given())) is None:
            return throw()
        if group in runs:
            runs[group] = runs[group]._replace(is_paused=True)
            n.state.invalidate_cache()
        return out

    return step


@block(
    "StopAnimation", doing({"animationGroup": None, "stopAtFrame": -1.0}, "out", "error", "done")
)
def stop(n: NodeContext) -> Step:
    """Stops an animation group, now or at a frame. For a frame, `out` fires twice."""
    p, state, animator, machine = placed(n), n.state, n.singleton(Animator), n.machine
    given, when = n.input("animationGroup"), taken(n, "stopAtFrame", FLOAT, to_number).get
    out, error, waiting = n.flow("out"), n.error_flow("error"), n.private_slot(None)
    twice, is_silent = n.in_sequence(out, out), p.config.get("skipOnAnimationEnd") is not False
    n.completes_later()

    def halt(group: Value) -> list[Step]:
        """Gives what the blocks that played it fire, if they are to be told."""
        run = animator.stop(p.context, group)
        told = run.nodes if run and not is_silent else ()
        steps = (x for i in told for x in (animator.players[i].track_ended, machine.completions[i]))
        return list(filter(None, steps))

    def step() -> Step | None:
        group, frame = _as_group(p.world, given()), when()
        if group is None or isnan(frame):
            return error
        if frame > 0:
            state.slots[waiting] = group, frame
            return twice()
        return n.in_sequence(*halt(group), out)()

    def look() -> None:
        if state.slots[waiting]:
            group, frame = state.slots[waiting]
            run = animator.runs.get(group)
            if run and run.frame >= frame:
                state.slots[waiting] = None
                for each in (*halt(group), machine.completions[n.index]):
                    machine.run(each)
            elif run is None or run.is_paused:
                state.slots[waiting] = None

    if p.constant("stopAtFrame") != -1:
        _after_tick(n, look)
    return step

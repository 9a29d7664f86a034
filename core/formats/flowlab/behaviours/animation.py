"""The Animation behaviour, which plays one of the scene's animations in place of a sprite's."""

from collections import defaultdict
from math import floor
from typing import NamedTuple

from ....graph import Usage
from ....maths import quaternion
from ....runtime.node_context import NodeContext
from ....runtime.steps import Step
from ....scene.animation import Animation
from ....scene.model import ANIMATIONS, SceneModel
from ....values import Value, Vector
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..game import Game
from ..poses import AT_REST, ROTATION, SCALE
from ..values import as_number, bounded
from .motion import POSES

KEY_TOLERANCE = 1e-5
"""The times of keys have single precision."""
SMALLEST_SCALE = 1e-4
"""An animated scale is kept from 0, so that it can be taken back."""


class SpritePlayback(NamedTuple):
    """The animation that an instance is playing."""

    name: str
    node: int
    """The Animation node that started it."""
    priority: float
    began: float
    value: Value


class ShownPose(NamedTuple):
    """What an animation has done to an instance, and so what there is to take back."""

    rotation: Vector = AT_REST[ROTATION]
    scale: Vector = AT_REST[SCALE]
    overwritten: tuple[tuple[int, Value], ...] = ()
    """The other slots that it writes, with what they held before."""


class SpriteAnimator:
    """Shows animations on instances, without moving the instances.

    An instance's own rotation and scale change by as much as they have since the first key.
    """

    def __init__(self, n: NodeContext, game: Game) -> None:
        self._slots, self._instances, self._scene = n.state.slots, game.instances, n.machine.scene
        self.playing: dict[int, SpritePlayback] = game.shared_table("animations")
        self._shown: dict[int, ShownPose] = game.shared_table("animated poses")
        self._by_name = _by_name_and_node(self._scene)
        self._found: dict[tuple[str, int], Animation | None] = {}

    def find(self, name: str, node: int) -> Animation | None:
        """Return the animation with a name that moves a node or one below it, or else no node."""
        if (name, node) not in self._found:
            named = self._by_name.get(name, {})
            own = (named[each] for each in (*self._scene.subtree(node), None) if each in named)
            self._found[name, node] = next(own, None)
        return self._found[name, node]

    def show(self, instance: int, animation: Animation, seconds: float) -> None:
        """Pose an instance as an animation has it, some seconds after its first key."""
        first, now = (_sample(animation, each) for each in (0.0, seconds))
        own = self._scene.transform_slots(self._instances.node_of(instance))
        rotation, scale = AT_REST[ROTATION], AT_REST[SCALE]
        if len(own) > 1 and own[ROTATION] in now:
            back = quaternion.conjugate(first[own[ROTATION]])
            rotation = quaternion.multiply(back, now[own[ROTATION]])
        if len(own) > 1 and own[SCALE] in now:
            pairs = zip(first[own[SCALE]], now[own[SCALE]], strict=True)
            ratios = (b / a if a else b for a, b in pairs)
            scale = tuple(x if abs(x) > SMALLEST_SCALE else SMALLEST_SCALE for x in ratios)
        is_placed = instance not in self._instances.spawned
        others = [slot for slot in animation.slots if is_placed and slot not in own]
        overwritten = dict(self._shown.get(instance, ShownPose()).overwritten)
        pose = ShownPose(
            rotation, scale, tuple((s, overwritten.get(s, self._slots[s])) for s in others)
        )
        self._pose(instance, pose)
        for slot in others:
            self._slots[slot] = now[slot]

    def take_back(self, instance: int) -> None:
        """Show an instance as it was before any animation."""
        if instance in self._shown:
            self._pose(instance, ShownPose())
            del self._shown[instance]

    def _pose(self, instance: int, pose: ShownPose) -> None:
        old, self._shown[instance] = self._shown.get(instance, ShownPose()), pose
        for slot, value in old.overwritten:
            self._slots[slot] = value
        turn = quaternion.multiply(quaternion.conjugate(old.rotation), pose.rotation)
        factors = tuple(new / was for new, was in zip(pose.scale, old.scale, strict=True))
        self._instances.deform(instance, turn, factors)


def _sample(animation: Animation, seconds: float) -> dict[int, Value]:
    values: dict[int, Value] = {}
    time = min(animation.min_time + seconds, animation.max_time)
    animation.apply(time, values)  # type: ignore[arg-type]
    return values


def _by_name_and_node(scene: SceneModel) -> dict[str | None, dict[int | None, Animation]]:
    """Return the animations by name, and by each node that they move. None is for no node."""
    found: dict[str | None, dict[int | None, Animation]] = defaultdict(dict)
    for index, name in enumerate(scene.names.get(ANIMATIONS, ())):
        if animation := scene.animations.get(f"{ANIMATIONS}/{index}"):
            owners = (scene.pointers[slot].split("/") for slot in animation.slots)
            moved: list[int | None] = [int(parts[2]) for parts in owners if parts[1] == "nodes"]
            for node in moved or [None]:
                found[name].setdefault(node, animation)
    return found


@behaviour(
    "Animation",
    "start, stop, go to > play, done, go to",
    settings={"animation": "", "loop": False, "priority": 0.0, "stayOnLastFrame": False},
    subject=lambda config: config["animation"],
    usage=Usage(POSES, ("/nodes/*/rotation", "/nodes/*/scale"), starts_animations=True),
)
def animation(context: BehaviourContext) -> Actions:
    """Plays, stops or winds the animation that has a name."""
    config, clock, node = context.config, context.game.clock, context.node_context.index
    animator = context.node_context.singleton(SpriteAnimator, context.game)
    name, playing = config["animation"], animator.playing
    rate = context.game.level.media.frames_per_second
    play, done = context.out("play"), context.out("done")
    complete, instances = context.trigger(done), context.instances
    for member in instances.level.members[context.placement.type]:
        if own := animator.find(name, member):
            instances.animated[member].update(own.slots)

    def show(instance: int, seconds: float) -> None:
        if found := animator.find(name, instances.node_of(instance)):
            animator.show(instance, found, seconds)
        else:
            what = f"found no animation of that name for node {instances.node_of(instance)}"
            context.node_context.warn("no-animation", what)

    def has_lower_priority(instance: int) -> bool:
        return instance in playing and playing[instance].priority > config["priority"]

    def start(instance: int, value: Value) -> Step | None:
        if has_lower_priority(instance):
            return None
        now = playing.get(instance)
        if not (config["loop"] and now and now.node == node):
            playing[instance] = SpritePlayback(
                name, node, config["priority"], clock(instance), value
            )
            show(instance, 0.0)
        return play(instance, value)

    def stop(instance: int, value: Value) -> Step | None:
        if instance not in playing or playing[instance].name != name:
            return None
        del playing[instance]
        animator.take_back(instance)
        return done(instance, value)

    def go_to(instance: int, value: Value) -> None:
        seconds, now = max(floor(bounded(as_number(value))) - 1, 0) / rate, playing.get(instance)
        if now and now.name == name:
            playing[instance] = now._replace(began=clock(instance) - seconds)
        elif has_lower_priority(instance):
            return
        else:
            playing.pop(instance, None)
        show(instance, seconds)

    def poll(instance: int) -> None:
        if (now := playing.get(instance)) is None or now.node != node:
            return
        found = animator.find(name, instances.node_of(instance))
        elapsed = clock(instance) - now.began
        length = found.max_time - found.min_time if found else 0.0
        if config["loop"]:
            show(instance, elapsed % length if length else 0.0)
        elif elapsed <= 0 or elapsed + KEY_TOLERANCE < length:
            show(instance, elapsed)
        else:
            del playing[instance]
            if config["stayOnLastFrame"]:
                show(instance, length)
            else:
                animator.take_back(instance)
            complete(instance, now.value)

    context.each_frame(poll)
    return {"start": start, "stop": stop, "go to": context.passing("go to", go_to)}

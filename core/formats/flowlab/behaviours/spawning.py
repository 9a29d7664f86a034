"""Behaviours that make instances."""

from collections.abc import Callable

from ....graph import Usage
from ....physics.bodies import Joint
from ....runtime.steps import Step
from ....values import Value
from .. import limits
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..outlines import Point
from ..values import as_number, bounded
from .motion import POSES

LAST_SPAWNED, ALL_SPAWNED = "last spawned", "all spawned"
STARTING_VALUE = "starting value"


def spawner(
    context: BehaviourContext, is_remembered: bool = True
) -> Callable[[int, Point, Value], int | None]:
    """Return the function by which an instance makes one of a node's object type, if it can.

    The new instance evaluates later in the same frame. A given number is its starting value. If it
    is remembered, a Message can reach it as a spawned one.
    """
    game, instances = context.game, context.instances
    type_ = instances.level.named.get(context.config["objectType"])
    last, makers = game.shared_table(LAST_SPAWNED), game.shared_table(ALL_SPAWNED)
    starting_values = game.shared_table(STARTING_VALUE)
    template = None if type_ is None else instances.level.types[type_].template
    if type_ is not None:
        game.controls.spawnable.update(instances.level.types[type_].lineage)

    def make(instance: int, point: Point, value: Value) -> int | None:
        if type_ is None or template is None:
            return None
        if len(instances.spawned) >= limits.INSTANCES:
            context.node_context.warn(
                "level-limit", f"made nothing: {limits.INSTANCES:,} spawned instances exist"
            )
            return None
        new = instances.spawn(type_, template, *point)
        if is_remembered:
            last[instance], makers[new] = new, instance
        if isinstance(value, float) and value:
            starting_values[new] = value
        game.to_evaluate.append(new)
        return new

    return make


@behaviour(
    "Spawn",
    "x, y, spawn > out",
    settings={"objectType": "", "spawnX": None, "spawnY": None},
    subject=lambda config: config["objectType"],
    usage=Usage(POSES),
    made_body=(),
)
def spawn(context: BehaviourContext) -> Actions:
    """Makes a new instance of a type, which evaluates later in the same frame."""
    (x, set_x), (y, set_y) = (
        context.stored_input(context.config[key], as_number) for key in ("spawnX", "spawnY")
    )
    make, out = spawner(context), context.out()

    def place(instance: int, value: Value) -> Step | None:
        given = zip((x(instance), y(instance)), context.instances.position(instance), strict=True)
        across, down = (own if each is None else as_number(each) for each, own in given)
        return None if make(instance, (across, down), value) is None else out(instance, value)

    return {"x": set_x, "y": set_y, "spawn": place}


@behaviour(
    "Emit",
    "angle, emit > out",
    settings={
        "objectType": "",
        **dict.fromkeys(("offsetX", "offsetY", "angle"), 0.0),
        "independent": False,
        "force": 10.0,
        "expire": 30.0,
    },
    subject=lambda config: config["objectType"],
    usage=Usage(POSES),
    made_body=("movable",),
)
def emit(context: BehaviourContext) -> Actions:
    """Launches a new instance of a type, which may be removed after a time."""
    game, instances, config = context.game, context.instances, context.config
    angle, set_angle = context.stored_input(config["angle"], as_number)
    make, out, emitted = spawner(context), context.out(), context.instance_table()
    bodies, speed = game.bodies, bounded(config["force"])

    def launch(instance: int, value: Value) -> Step | None:
        alive = [each for each in emitted.get(instance, ()) if each in instances.types]
        if len(alive) >= limits.EMITTED:
            return None
        origin = instances.offset(instance, config["offsetX"], config["offsetY"])
        new = make(instance, origin, value)
        if new is None:
            return None
        emitted[instance], instances.emitters[new] = (*alive, new), instance
        if config["expire"] > 0:
            game.expiries[new] = game.clock(new) + config["expire"] / 30
        way = angle(instance) + (0.0 if config["independent"] else instances.facing(instance))
        instances.turn(new, instances.angle(new) + way - instances.facing(new))
        if bodies.is_movable(new):
            bodies.set_velocity(new, *(each * speed for each in instances.heading(new)))
            bodies.update(instance)
            if instance in bodies.world.bodies:  # A joint without limits only keeps them apart.
                bodies.world.set_joint(new, Joint(instance, new))
        return out(instance, value)

    return {"angle": set_angle, "emit": launch}

"""Behaviours that push, spin and join bodies, and that change what they and the level are like."""

from functools import partial
from math import atan2, hypot, inf

from ....graph import Usage
from ....physics.bodies import Joint, JointLimit
from ....runtime.steps import Step
from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..bodies import GRAVITY
from ..outlines import plane_pose, rotated
from ..physics_settings import LevelSettings, replaced
from ..poses import CELL
from ..setting_parsers import choice
from ..signals import Action
from ..values import as_number, bounded
from .motion import MOVES, POSES
from .spawning import spawner

PUSH = 1 / 60
"""A motor's impulse, as a fraction of an Impulse's."""
PUSH_PORTS = "x, y, forward > x, y, forward"
MOVABLE, ROTATING = ("movable",), ("movable", "rotation")
TURNS = Usage(POSES, ("/nodes/*/rotation",))
SPINNING, WELDED, STRING = "spinning", "welded", "string"
CELL_WEIGHT = LevelSettings().gravity_y * GRAVITY
"""The weight of one cell at the usual density and gravity."""


def _pushes(context: BehaviourContext, gain: float | None) -> Actions:
    """Return the actions that change an instance's velocity.

    With a gain, inputs are impulses and y is up. Without one, they replace the velocity.
    """
    instances, bodies = context.instances, context.game.bodies
    context.writes("translation", "x", "y", "forward")

    def pushing(name: str) -> Action:
        out = context.out(name)

        def push(instance: int, value: Value) -> Step | None:
            if not bodies.is_movable(instance):
                context.node_context.warn("not-movable", "pushed an object that is not movable")
                return out(instance, value)
            amount, (across, down) = bounded(as_number(value)), bodies.velocity(instance)
            x, y = {"x": (1.0, 0.0), "y": (0.0, -1.0)}.get(name) or instances.heading(instance)
            if gain is not None:
                amount *= gain / bodies.mass(instance)
                across, down = across + x * amount, down + y * amount
            elif name == "forward":
                across, down = x * amount, y * amount
            else:
                across, down = (amount, down) if name == "x" else (across, amount)
            bodies.set_velocity(instance, across, down)
            return out(instance, value)

        return push

    return {name: pushing(name) for name in ("x", "y", "forward")}


@behaviour("Velocity", PUSH_PORTS, usage=MOVES, own_body=MOVABLE)
def velocity(context: BehaviourContext) -> Actions:
    """Sets the instance's speed, with y downwards."""
    return _pushes(context, None)


@behaviour("Impulse", PUSH_PORTS, "components.Impulse", usage=MOVES, own_body=MOVABLE)
def impulse(context: BehaviourContext) -> Actions:
    """Gives the instance one push, with y upwards."""
    return _pushes(context, 1.0)


@behaviour("PushMotor", PUSH_PORTS, usage=MOVES, own_body=MOVABLE)
def push_motor(context: BehaviourContext) -> Actions:
    """Gives the instance a small push, with y upwards."""
    return _pushes(context, PUSH)


@behaviour("Spin", "set > spin", usage=TURNS)
def spin(context: BehaviourContext) -> Actions:
    """Sets how fast the instance spins, in clockwise turns a second."""
    out = context.out("spin")
    context.writes("rotation", "set")

    def set_spin(instance: int, value: Value) -> Step | None:
        context.game.bodies.set_spin(instance, as_number(value))
        return out(instance, as_number(value))

    return {"set": set_spin}


@behaviour("SpinMotor", "force > force, spin", usage=TURNS, own_body=ROTATING)
def spin_motor(context: BehaviourContext) -> Actions:
    """Gives the instance a small clockwise twist, and sends its spin in turns a second."""
    bodies = context.game.bodies
    context.writes("rotation", "force")

    def twist(instance: int, value: Value) -> Step | None:
        if context.instances.settings(instance).rotates:
            gain = bounded(as_number(value)) * PUSH / bodies.mass(instance)
            bodies.set_spin(instance, bodies.spin(instance) + gain)
        else:
            what = "twisted an object that is not movable and solid with rotation"
            context.node_context.warn("not-movable", what)
        return context.send(instance, ("force", value), ("spin", bodies.spin(instance)))

    return {"force": twist}


@behaviour("Enabled", "true, false > true, false")
def enabled(context: BehaviourContext) -> Actions:
    """Turns the instance's collisions and forces on or off. Its behaviours go on."""
    disabled = context.instances.disabled

    def enable(is_enabled: bool, instance: int, _value: Value) -> None:
        if is_enabled == (instance in disabled):
            context.game.bodies.change(instance)
            if is_enabled:
                del disabled[instance]
            else:
                disabled[instance] = None

    names = {"true": True, "false": False}
    return {name: context.passing(name, partial(enable, is_on)) for name, is_on in names.items()}


@behaviour("Material", "friction, bounce, density > friction, bounce, density")
def material(context: BehaviourContext) -> Actions:
    """Sets the instance's friction, bounce or density."""
    instances = context.instances

    def change(name: str, instance: int, value: Value) -> None:
        before = instances.settings(instance)
        if (now := replaced(before, name, as_number(value))) != before:
            instances.own_settings[instance] = now
            context.game.bodies.change(instance)

    names = ("friction", "bounce", "density")
    return {name: context.passing(name, partial(change, name)) for name in names}


@behaviour("LevelPhysics", "speed, drag, gravity > speed, drag, gravity")
def level_physics(context: BehaviourContext) -> Actions:
    """Sets the level's speed in percent, its drag, or its gravity downwards."""
    bodies = context.game.bodies

    def change(field: str, _instance: int, value: Value) -> None:
        bodies.set_level_settings(replaced(bodies.level_settings, field, as_number(value)))

    fields = {"speed": "speed", "drag": "drag", "gravity": "gravity_y"}
    return {name: context.passing(name, partial(change, each)) for name, each in fields.items()}


@behaviour(
    "PhysicsJoint",
    "on, off, break > on, off, break",
    settings={
        "jointType": choice(SPINNING, WELDED, STRING),
        "objectType": "",
        **dict.fromkeys(("offsetX", "offsetY", "fragility", "minDistance"), 0.0),
        "maxDistance": None,
    },
    subject=lambda config: f"{config['objectType']}, {config['jointType']}",
    usage=Usage(POSES),
    made_body=ROTATING,
)
def physics_joint(context: BehaviourContext) -> Actions:
    """Makes an object that is joined to the instance, destroys it, or sets it free."""
    instances, bodies, config = context.instances, context.game.bodies, context.config
    make, joined = spawner(context), context.instance_table()
    on, off, broken = map(context.out, ("on", "off", "break"))
    bodies.are_simulated = True

    def partner(instance: int) -> int | None:
        """Return the joined object, whose id is also the joint's key."""
        other: int | None = joined.get(instance)
        is_alive = other in instances.types and other not in instances.destroyed
        return other if is_alive and other in bodies.world.joints else None

    def join(instance: int, value: Value) -> Step | None:
        if partner(instance) is not None or instance not in context.game.placements.all():
            return None
        origin = instances.offset(instance, config["offsetX"], config["offsetY"])
        other = make(instance, origin, 0.0)
        if other is None:
            return None
        joined[instance] = other
        bodies.update(instance)
        bodies.update(other)
        bodies.join(other, _joint(context, instance, other))
        return on(instance, value)

    def destroy(instance: int, value: Value) -> Step | None:
        if (other := partner(instance)) is not None:
            instances.destroyed[other] = None
        return off(instance, value)

    def free(instance: int, value: Value) -> Step | None:
        if (other := partner(instance)) is None:
            return None
        bodies.world.set_joint(other, None)
        return broken(instance, value)

    strength, snap = max(100 - config["fragility"], 0.0) * CELL_WEIGHT, context.trigger(free)
    has_minimum = config["jointType"] == STRING and config["minDistance"] > 0

    def poll(instance: int) -> None:
        if (other := partner(instance)) is None:
            return
        if config["fragility"] > 0 and bodies.world.joint_force(other) > strength:
            snap(instance, 1.0)
        elif has_minimum:
            bodies.world.set_joint(other, _joint(context, instance, other))

    if has_minimum or config["fragility"] > 0:
        context.each_frame(poll)
    return {"on": join, "off": destroy, "break": free}


def _joint(context: BehaviourContext, instance: int, other: int) -> Joint:
    """Return a node's joint between two instances, as they now stand."""
    config = context.config
    first, second = map(context.game.placements.of, (instance, other))
    offset = rotated(second.x - first.x, second.y - first.y, -first.angle)
    if config["jointType"] == STRING:
        given = config["maxDistance"]
        length = hypot(config["offsetX"], config["offsetY"]) if given is None else as_number(given)
        longest = max(bounded(length) / CELL, 0.0)
        string = [JointLimit((0, 1), 0.0, longest)]
        # The engine has no least distance, but it has a least offset along the string as it lies.
        if (shortest := min(config["minDistance"] / CELL, longest)) > 0:
            string.append(JointLimit((0,), shortest, inf))
        along = plane_pose(0.0, 0.0, atan2(offset[1], offset[0]))
        return Joint(instance, other, along, limits=tuple(string))
    limits = [JointLimit((0, 1))]
    if config["jointType"] == WELDED:
        limits.append(JointLimit((5,)))
    return Joint(
        instance, other, plane_pose(*offset, second.angle - first.angle), limits=tuple(limits)
    )

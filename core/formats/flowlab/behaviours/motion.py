"""Behaviours that place, turn and size an instance."""

from math import atan2, degrees, floor

from ....graph import Usage
from ....runtime.steps import Step
from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..poses import CELL
from ..signals import Action
from ..values import as_number, bounded

POSES = ("/nodes/*/globalMatrix",)
MOVES = Usage(POSES, ("/nodes/*/translation",))


@behaviour(
    "Position",
    "x, y, +x, +y > x, y",
    settings={"pixelUnits": True, "resetSpeed": False},
    subject=lambda config: "" if config["pixelUnits"] else "in cells",
    usage=MOVES,
)
def position(context: BehaviourContext) -> Actions:
    """Places the instance, and sends where it then is in whole pixels."""
    instances = context.instances
    unit = 1.0 if context.config["pixelUnits"] else CELL
    stops = context.config["resetSpeed"]
    context.writes("translation", "x", "y", "+x", "+y")

    def along(axis: int, is_relative: bool) -> Action:
        out = context.out("xy"[axis])
        origin = 0.0 if context.config["pixelUnits"] else CELL / 2  # A cell stands for its middle.

        def move(instance: int, value: Value) -> Step | None:
            point = [*instances.position(instance)]
            start = point[axis] if is_relative else origin
            point[axis] = to = bounded(start + bounded(as_number(value)) * unit)
            instances.move(instance, *point)
            if stops and context.game.bodies.is_movable(instance):
                context.game.bodies.set_velocity(instance, 0.0, 0.0)
            return out(instance, float(floor(to + 0.5)))

        return move

    return {"x": along(0, False), "y": along(1, False), "+x": along(0, True), "+y": along(1, True)}


@behaviour("Rotation", "set, add > set, add", usage=Usage(POSES, ("/nodes/*/rotation",)))
def rotation(context: BehaviourContext) -> Actions:
    """Turns the instance clockwise, in degrees, and sends its new angle."""
    context.writes("rotation", "set", "add")

    def turning(name: str) -> Action:
        out = context.out(name)

        def turn(instance: int, value: Value) -> Step | None:
            context.instances.turn(
                instance,
                as_number(value) + (context.instances.angle(instance) if name == "add" else 0.0),
            )
            return out(instance, context.instances.angle(instance))

        return turn

    return {name: turning(name) for name in ("set", "add")}


@behaviour("Size", "%, x, y > %, x, y", usage=Usage(POSES, ("/nodes/*/scale",)))
def size(context: BehaviourContext) -> Actions:
    """Scales the instance, in percent of the size that it began with."""
    context.writes("scale", "%", "x", "y")

    def sizing(name: str, *axes: int) -> Action:
        def resize(instance: int, value: Value) -> None:
            context.instances.resize(instance, axes, as_number(value) / 100)

        return context.passing(name, resize)

    return {"%": sizing("%", 0, 1, 2), "x": sizing("x", 0), "y": sizing("y", 1)}


@behaviour("PointAt", "x, y > rot", usage=Usage(POSES, ("/nodes/*/rotation",)), ignores_keys=True)
def point_at(context: BehaviourContext) -> Actions:
    """Turns the instance to face a point of the level, and sends its new angle."""
    instances, out = context.instances, context.out("rot")
    (x, set_x), (y, set_y) = (context.stored_input(0.0, as_number) for _ in "xy")
    context.writes("rotation", "x", "y")

    def aiming(keep: Action) -> Action:
        def aim(instance: int, value: Value) -> Step | None:
            keep(instance, value)
            here = instances.position(instance)
            across, down = x(instance) - here[0], y(instance) - here[1]
            if across or down:
                turn = degrees(atan2(down, across)) - instances.facing(instance)
                instances.turn(instance, instances.angle(instance) + turn)
            return out(instance, instances.angle(instance))

        return aim

    return {"x": aiming(set_x), "y": aiming(set_y)}

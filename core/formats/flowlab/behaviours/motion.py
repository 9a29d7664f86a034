"""Behaviours that place, turn, size, fade and push an instance."""

from math import floor

from ....graph import Usage
from ....runtime.steps import Step
from ....values import Value
from ..kinds import Actions, behaviour
from ..level import ALPHA
from ..part import Part
from ..signals import Action
from ..values import as_number, bounded
from ..world import CELL

POSES = ("/nodes/*/globalMatrix",)
MOVES = Usage(POSES, ("/nodes/*/translation",))
PUSH = 1 / 60
"""A Push Motor's impulse, against an Impulse's."""


@behaviour(
    "Position",
    "x, y, +x, +y > x, y",
    settings={"pixelUnits": True, "resetSpeed": False},
    subject=lambda config: "" if config["pixelUnits"] else "in cells",
    usage=MOVES,
)
def position(p: Part) -> Actions:
    """Places the instance, and sends where it then is in whole pixels."""
    world, unit, stops = p.world, 1.0 if p.config["pixelUnits"] else CELL, p.config["resetSpeed"]
    p.writes("translation", "x", "y", "+x", "+y")

    def along(axis: int, is_relative: bool) -> Action:
        out = p.out("xy"[axis])
        origin = 0.0 if p.config["pixelUnits"] else CELL / 2  # A cell stands for its middle.

        def move(me: int, value: Value) -> Step | None:
            point = [*world.position(me)]
            start = point[axis] if is_relative else origin
            point[axis] = to = bounded(start + bounded(as_number(value)) * unit)
            world.move(me, *point)
            if stops:
                world.set_speed(me, 0.0, 0.0)
            return out(me, float(floor(to + 0.5)))

        return move

    return {"x": along(0, False), "y": along(1, False), "+x": along(0, True), "+y": along(1, True)}


@behaviour("Rotation", "set, add > set, add", usage=Usage(POSES, ("/nodes/*/rotation",)))
def rotation(p: Part) -> Actions:
    """Turns the instance clockwise, in degrees, and sends its new angle."""
    p.writes("rotation", "set", "add")

    def turning(name: str) -> Action:
        out = p.out(name)

        def turn(me: int, value: Value) -> Step | None:
            p.world.turn(me, as_number(value) + (p.world.angle(me) if name == "add" else 0.0))
            return out(me, p.world.angle(me))

        return turn

    return {name: turning(name) for name in ("set", "add")}


@behaviour("Size", "%, x, y > %, x, y", usage=Usage(POSES, ("/nodes/*/scale",)))
def size(p: Part) -> Actions:
    """Scales the instance, in percent of the size that it began with."""
    p.writes("scale", "%", "x", "y")

    def sizing(name: str, *axes: int) -> Action:
        out = p.out(name)

        def resize(me: int, value: Value) -> Step | None:
            p.world.resize(me, axes, as_number(value) / 100)
            return out(me, value)

        return resize

    return {"%": sizing("%", 0, 1, 2), "x": sizing("x", 0), "y": sizing("y", 1)}


@behaviour("Alpha", "% > out", usage=Usage(writes=(f"/materials/*/{ALPHA}",)))
def alpha(p: Part) -> Actions:
    """Sets how opaque the instance is, in percent."""
    world, out = p.world, p.out()

    def fade(me: int, value: Value) -> Step | None:
        if me not in world.spawned and me not in world.level.colours:
            p.n.warn(
                "no-own-material", f"could not fade node {me}, which has no material of its own"
            )
        world.fade(me, max(0.0, min(as_number(value) / 100, 1.0)))
        return out(me, value)

    return {"%": fade}


def _pushes(p: Part, gain: float | None) -> Actions:
    """With a gain, inputs add to the velocity and y is up. Without, they replace it."""
    world = p.world
    p.writes("translation", "x", "y", "forward")

    def pushing(name: str) -> Action:
        out = p.out(name)

        def push(me: int, value: Value) -> Step | None:
            amount, (across, down) = bounded(as_number(value)), world.speeds.get(me, (0.0, 0.0))
            x, y = world.heading(me) if name == "forward" else (1, 0) if name == "x" else (0, -1)
            if gain is not None:
                across, down = across + x * amount * gain, down + y * amount * gain
            elif name == "forward":
                across, down = x * amount, y * amount
            else:
                across, down = (amount, down) if name == "x" else (across, amount)
            world.set_speed(me, across, down)
            return out(me, value)

        return push

    return {name: pushing(name) for name in ("x", "y", "forward")}


PUSH_PORTS = "x, y, forward > x, y, forward"


@behaviour("Velocity", PUSH_PORTS, usage=MOVES)
def velocity(p: Part) -> Actions:
    """Sets the instance's speed, with y downwards."""
    return _pushes(p, None)


@behaviour("Impulse", PUSH_PORTS, "components.Impulse", usage=MOVES)
def impulse(p: Part) -> Actions:
    """Gives the instance one push, with y upwards."""
    return _pushes(p, 1.0)


@behaviour("PushMotor", PUSH_PORTS, usage=MOVES)
def push_motor(p: Part) -> Actions:
    """Gives the instance a small push, with y upwards."""
    return _pushes(p, PUSH)

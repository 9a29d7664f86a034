"""Behaviours that change how an instance is drawn."""

from collections.abc import Callable

from ....graph import Usage
from ....runtime.steps import Step
from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Ports, behaviour
from ..level import BASE_COLOUR
from ..looks import BLENDINGS
from ..payload import PayloadNode
from ..signals import Action
from ..values import as_number, position_in
from .motion import MOVES, POSES

TINTS = Usage(writes=(f"/materials/*/{BASE_COLOUR}",))
MOST_ORDER, DEPTH_PER_ORDER = 1000, 0.001


def _tinting(context: BehaviourContext, channel: int, output: str) -> Action:
    looks = context.looks

    def tint(instance: int, value: Value) -> None:
        if not looks.can_tint(instance):
            verb = "fade" if channel == 3 else "tint"
            what = f"could not {verb} node {instance}, which has no material of its own"
            context.node_context.warn("no-own-material", what)
        looks.tint(instance, channel, max(0.0, min(as_number(value) / 100, 1.0)))

    return context.passing(output, tint)


@behaviour("Alpha", "% > out", usage=TINTS)
def alpha(context: BehaviourContext) -> Actions:
    """Sets how opaque the instance is, in percent."""
    return {"%": _tinting(context, 3, "out")}


@behaviour("Colors", "red, green, blue > red, green, blue", usage=TINTS, ignores_keys=True)
def colors(context: BehaviourContext) -> Actions:
    """Multiplies the instance's red, green or blue by a percentage."""
    return {name: _tinting(context, i, name) for i, name in enumerate(("red", "green", "blue"))}


@behaviour("Blending", "mode > out", ignores_keys=True)
def blending(context: BehaviourContext) -> Actions:
    """Sets how the instance blends with what is behind it."""
    looks, out = context.looks, context.out()

    def blend(instance: int, value: Value) -> Step | None:
        mode = position_in(len(BLENDINGS), as_number(value) + 1)
        looks.change(instance, looks.of(instance)._replace(blending=mode))
        return out(instance, float(mode))

    return {"mode": blend}


@behaviour("DisplayOrder", "order > out", usage=MOVES, ignores_keys=True)
def display_order(context: BehaviourContext) -> Actions:
    """Brings the instance in front of those with a lower order."""
    looks, instances, out = context.looks, context.instances, context.out()
    context.writes("translation", "order")

    def reorder(instance: int, value: Value) -> Step | None:
        look, order = looks.of(instance), position_in(MOST_ORDER, value) + 1
        if order != look.order:
            instances.bring_forward(instance, (order - look.order) * DEPTH_PER_ORDER)
            looks.change(instance, look._replace(order=order))
        return out(instance, float(order))

    return {"order": reorder}


@behaviour(
    "Flip",
    "flip, back, toggle > flip, back, toggle",
    settings=dict.fromkeys(("vertical", "lockAxis", "spriteOnly"), False),
    subject=lambda config: "vertical" if config["vertical"] else "",
    usage=Usage(POSES, ("/nodes/*/rotation", "/nodes/*/scale")),
)
def flip(context: BehaviourContext) -> Actions:
    """Mirrors the instance, and with it the direction that is forward."""
    instances, config = context.instances, context.config
    axis = int(config["vertical"])
    flipped = context.game.shared_table(f"flips/{config['vertical']}")
    context.writes("scale", "flip", "back", "toggle")

    def mirror(instance: int) -> None:
        if config["spriteOnly"]:
            instances.mirror(instance, axis)
            return
        faces_along_y = instances.settings(instance).forward in ("up", "down")
        # Half a turn and a mirror across the forward direction look like a mirror along it.
        instances.mirror(instance, 0 if faces_along_y else 1)
        angle = instances.angle(instance) * (-1 if config["lockAxis"] else 1)
        instances.turn(instance, angle + (180 if axis == faces_along_y else 0))

    def flipping(wanted: bool | None) -> Callable[[int, Value], None]:
        def change(instance: int, _value: Value) -> None:
            if (is_flipped := flipped.get(instance, False)) != wanted:
                flipped[instance] = not is_flipped
                with context.game.bodies.flipping(instance):
                    mirror(instance)

        return change

    wanted = {"flip": True, "back": False, "toggle": None}
    return {name: context.passing(name, flipping(each)) for name, each in wanted.items()}


def _shader_ports(saved: PayloadNode) -> Ports:
    """Return the ports of a Shader, whose effect decides how many inputs follow the first two."""
    return ("on", "off", *[""] * ((saved.inputs or 2) - 2)), ("on", "off")


@behaviour("Shader", "on, off > on, off", layout=_shader_ports, ignores_keys=True)
def shader(context: BehaviourContext) -> Actions:
    """Passes `on` and `off` on, and draws no effect."""
    return {name: context.out(name) for name in ("on", "off")}

"""The trees of the ready-made behaviours. What one acts on is an input of its tree.

`count` is the number of targets. With the defaults, a tree is as the Asset Browser has it.
"""

import math

from bpy.types import Node

from ...core.authoring.model import (
    ACTION,
    ANGLE,
    COLLECTION,
    COLOUR,
    MATERIAL,
    OBJECT,
    SettingValue,
)
from ...core.values import BOOL, FLOAT, STRING, Vector
from .tree_builder import Settings, TreeBuilder, TreeInput, output

ORANGE = (1.0, 0.6, 0.1, 1.0)


class ActionInputs:
    """The inputs for some objects, each with an Action."""

    def __init__(self, build: TreeBuilder, count: int) -> None:
        targets = build.inputs("Target", OBJECT, count)
        self._build = build
        self._pairs = list(zip(targets, build.inputs("Action", ACTION, count), strict=True))

    def players(self, **settings: SettingValue) -> list[Node]:
        """Add a Play Action for each."""
        return [self._build.add("playAction", settings, object=o, action=a) for o, a in self._pairs]

    def play_both_ways(self, start: Node, forwards: str, backwards: str) -> None:
        """Play on from where each is, in a direction for each of two output flows."""
        self._build.row(start, forwards, self.players(resume=True))
        self._build.row(start, backwards, self.players(resume=True, direction="BACKWARDS"))


def _toggle_on_click(build: TreeBuilder) -> Node:
    build.row(build.add("onClick", {}), "out", [toggle := build.add("toggle", {})])
    return toggle


def _showing(build: TreeBuilder, targets: list[TreeInput], settings: Settings) -> list[Node]:
    return [build.add("showOrHide", settings, object=each) for each in targets]


def _camera_near(build: TreeBuilder) -> Node:
    return build.add("onCameraNear", {}, distance=build.input("Distance", FLOAT, 5.0))


def play(build: TreeBuilder, count: int = 1) -> None:
    build.row(build.add("onClick", {}), "out", ActionInputs(build, count).players())


def swing(build: TreeBuilder, count: int = 1) -> None:
    ActionInputs(build, count).play_both_ways(_toggle_on_click(build), "on", "off")


def play_on_start(build: TreeBuilder, count: int = 1) -> None:
    build.row(build.add("onStart", {}), "out", ActionInputs(build, count).players())


def loop(build: TreeBuilder, count: int = 1) -> None:
    build.row(build.add("onStart", {}), "out", ActionInputs(build, count).players(loop=True))


def play_when_near(build: TreeBuilder, count: int = 1) -> None:
    ActionInputs(build, count).play_both_ways(_camera_near(build), "near", "far")


def toggle(build: TreeBuilder, count: int = 1, is_click_through: bool = False) -> None:
    targets, settings = build.inputs("Target", OBJECT, count), {"click_through": is_click_through}
    build.row(build.add("onClick", {}), "out", _showing(build, targets, {**settings}))


def hide(build: TreeBuilder, count: int = 1, is_click_through: bool = True) -> None:
    settings: Settings = {"mode": "HIDE", "click_through": is_click_through}
    targets = build.inputs("Target", OBJECT, count)
    build.row(build.add("onStart", {}), "out", _showing(build, targets, settings))


def show_when_near(build: TreeBuilder, count: int = 1) -> None:
    targets, start = build.inputs("Target", OBJECT, count), _camera_near(build)
    for flow, mode in (("near", "SHOW"), ("far", "HIDE")):
        build.row(start, flow, _showing(build, targets, {"mode": mode, "click_through": True}))


def show_one(build: TreeBuilder) -> None:
    options, counter = build.input("Options", COLLECTION), build.add("counter", {})
    build.row(build.add("onStart", {}), "out", [build.add("showOnly", {}, collection=options)])
    show = build.add("showOnly", {}, collection=options, index=output(counter, "count"))
    build.row(build.add("onClick", {}), "out", [counter, show])


def explode(build: TreeBuilder) -> None:
    parts, amount = build.input("Parts", COLLECTION), build.input("Amount", FLOAT, 0.7)
    duration, start = build.input("Duration", FLOAT, 0.8), _toggle_on_click(build)
    for flow, goal in (("on", amount), ("off", 0.0)):
        move = build.add("explode", {}, collection=parts, amount=goal, duration=duration)
        build.row(start, flow, [move])


def move_to(build: TreeBuilder) -> None:
    target, duration = build.input("Target", OBJECT), build.input("Duration", FLOAT, 0.8)
    move = build.add("moveTo", {"to": "OBJECT"}, target=target, duration=duration)
    build.row(build.add("onClick", {}), "out", [move])


def push(build: TreeBuilder) -> None:
    click, speed = build.add("onClick", {}), build.input("Speed", FLOAT, 4.0)
    mass = output(build.add("getRigidBody", {}), "mass")
    amount = output(build.add("math", {"operation": "MULTIPLY"}, a=mass, b=speed), "value")
    scale = build.add(
        "vectorMath", {"operation": "SCALE"}, a=output(click, "direction"), factor=amount
    )
    point, impulse = output(click, "point"), output(scale, "value")
    build.row(click, "out", [build.add("applyImpulseAt", {}, impulse=impulse, point=point)])


def switch_material(build: TreeBuilder, count: int = 1) -> None:
    targets, material = build.inputs("Target", OBJECT, count), build.input("Material", MATERIAL)
    own: Settings = {"from_self": True}
    switches = [build.add("switchMaterial", own, object=e, material=material) for e in targets]
    build.row(build.add("onClick", {}), "out", switches)


def switch_variant(build: TreeBuilder) -> None:
    switch = build.add("switchVariant", {}, name=build.input("Variant", STRING, ""))
    build.row(build.add("onClick", {}), "out", [switch])


def set_colour(build: TreeBuilder, count: int = 1, colour: Vector | None = ORANGE) -> None:
    """Without a colour, the targets get that of Self."""
    targets = build.inputs("Target", OBJECT, count)
    field = build.input("Colour", COLOUR, colour) if colour else None
    duration = build.input("Duration", FLOAT, 0.25)

    def painter(target: TreeInput) -> Node:
        shade = field or output(build.add("getColour", {}), "colour")
        return build.add(
            "setColour", {"keep": True}, object=target, colour=shade, duration=duration
        )

    build.row(build.add("onClick", {}), "out", list(map(painter, targets)))


def tint(
    build: TreeBuilder, colour: Vector = ORANGE, is_glow: bool = False, lights: int = 0
) -> None:
    shade = build.input("Colour", COLOUR, colour)
    lamps = build.inputs("Light", OBJECT, lights)
    settings: Settings = {"property": "EMISSION" if is_glow else "BASE_COLOUR"}

    def dimmers(factor: float) -> list[Node]:
        return [build.add("setLight", {"mode": "FACTOR"}, object=e, factor=factor) for e in lamps]

    hover = build.add("onHover", {})
    build.row(hover, "enter", [build.add("setColour", settings, colour=shade), *dimmers(1.0)])
    build.row(hover, "leave", [build.add("resetColour", settings), *dimmers(0.0)])
    if lamps:
        build.row(build.add("onStart", {}), "out", dimmers(0.0))


def grow(build: TreeBuilder) -> None:
    factor, duration = build.input("Factor", FLOAT, 1.15), build.input("Duration", FLOAT, 0.2)
    hover = build.add("onHover", {})
    for flow, each in (("enter", factor), ("leave", 1.0)):
        scale = build.add("setScale", {"relative": True}, factor=each, duration=duration)
        build.row(hover, flow, [scale])


def spin(build: TreeBuilder) -> None:
    speed = build.input("Speed", ANGLE, math.radians(45))
    build.add("spin", {}, speed=speed, pause_on_hover=build.input("Pause on Hover", BOOL, False))


def face_camera(build: TreeBuilder, front: str = "-Y") -> None:
    eye, upright = (
        output(build.add("getCamera", {}), "location"),
        build.input("Upright", BOOL, False),
    )
    turn = build.add("lookAt", {"front": front}, location=eye, upright=upright)
    build.row(build.add("everyFrame", {}), "out", [turn])

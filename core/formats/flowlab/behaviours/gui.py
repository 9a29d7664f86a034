"""Behaviours that draw on the screen: Label, Bar and Alert."""

import re
from collections.abc import Callable
from typing import TypeVar

from ....runtime.operation import Setting
from ....runtime.steps import Step
from ....values import Value, as_int
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Ports, behaviour
from ..payload import PayloadNode
from ..screen import AlertWidget, BarWidget, LabelWidget, Rgb
from ..setting_parsers import choice
from ..signals import Action
from ..values import as_number, as_text, bounded

LABEL_PORTS = ("text", "alpha", "x", "y", "size", "weight", "outline", "r", "g", "b")
LARGEST_TEXT = 512.0
_Shown = TypeVar("_Shown", LabelWidget, BarWidget)


def _colour(default: int) -> Setting:
    """Return a setting that is a colour: an integer such as a frame has, or `#rrggbb`."""

    def parse(items: list[Value], _scope: object) -> int:
        given = items[0]
        is_hex = isinstance(given, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", given)
        number = int(given[1:], 16) if is_hex else as_int(given)
        if number is None or not 0 <= number <= 0xFFFFFF:
            raise ValueError("a colour, as an integer or as #rrggbb")
        return number

    return Setting(parse, default)


def _rgb(number: int) -> Rgb:
    return (number >> 16) / 255, (number >> 8 & 255) / 255, (number & 255) / 255


def _clamped(value: Value, most: float) -> float:
    return max(0.0, min(as_number(value), most))


def _showing(context: BehaviourContext, first: _Shown) -> Callable[[int], _Shown]:
    """Show a widget for each instance from its first frame. Return the function that gets it."""
    screen, node = context.game.screen, context.node_context.index
    context.add_to(context.game.first_widgets, (node, first))

    def shown(instance: int) -> _Shown:
        found = screen.widget(instance, node)
        return found if isinstance(found, type(first)) else first

    return shown


def _plain_label(saved: PayloadNode) -> Ports | None:
    is_extended = saved.json.get("ext") if saved.inputs is None else saved.inputs > 4
    return None if is_extended else (LABEL_PORTS[:4], LABEL_PORTS[:4])


@behaviour(
    "Label",
    " > ".join([", ".join(LABEL_PORTS)] * 2),
    settings={
        "text": "",
        **dict.fromkeys(("labelX", "labelY", "outlineSize", "maxWidth"), 0.0),
        "size": 24.0,
        "weight": 400.0,
        "alpha": 100.0,
        "textColor": _colour(0xFFFFFF),
        "outlineColor": _colour(0),
        "alignment": choice("left", "center", "right"),
        **dict.fromkeys(("attachToObject", "ext"), False),
    },
    layout=_plain_label,
    subject=lambda config: config["text"],
    starts=lambda _: True,
)
def label(context: BehaviourContext) -> Actions:
    """Shows a text on the screen, or on the instance."""
    config, screen, node = context.config, context.game.screen, context.node_context.index
    first = LabelWidget(
        config["text"],
        bounded(config["labelX"]),
        bounded(config["labelY"]),
        _clamped(config["size"], LARGEST_TEXT),
        _clamped(config["alpha"], 100) / 100,
        _rgb(config["textColor"]),
        config["weight"],
        _clamped(config["outlineSize"], LARGEST_TEXT),
        _rgb(config["outlineColor"]),
        config["alignment"],
        config["maxWidth"],
        config["attachToObject"],
    )
    shown = _showing(context, first)

    def changes(old: LabelWidget, name: str, value: Value) -> dict[str, Value]:
        match name:
            case "text":
                return {name: as_text(value)}
            case "alpha":
                return {name: _clamped(value, 100) / 100}
            case "size" | "outline":
                return {name: _clamped(value, LARGEST_TEXT)}
            case "r" | "g" | "b":
                channels = dict(zip("rgb", old.colour, strict=True))
                return {"colour": (*(channels | {name: _clamped(value, 255) / 255}).values(),)}
        return {name: bounded(as_number(value))}

    def setting(name: str) -> Action:
        out = context.out(name)

        def change(instance: int, value: Value) -> Step | None:
            old = shown(instance)
            screen.show(instance, node, old._replace(**changes(old, name, value)))
            return out(instance, value)

        return change

    return {name: setting(name) for name in LABEL_PORTS}


@behaviour(
    "Bar",
    "value > out",
    settings={
        **dict.fromkeys(("currentValue", "barX", "barY"), 0.0),
        **dict.fromkeys(("maxValue", "width"), 100.0),
        "height": 12.0,
        "barColor": _colour(0x4CC94C),
        "frameColor": _colour(0xFFFFFF),
    },
    starts=lambda _: True,
)
def bar(context: BehaviourContext) -> Actions:
    """Shows a value as a part of a maximum."""
    config, out, most = context.config, context.out(), context.config["maxValue"]

    def fraction(value: Value) -> float:
        return _clamped(value, most) / most if most > 0 else 0.0

    x, y, width, height = (bounded(config[key]) for key in ("barX", "barY", "width", "height"))
    colours = _rgb(config["barColor"]), _rgb(config["frameColor"])
    first = BarWidget(fraction(config["currentValue"]), x, y, width, height, *colours)
    shown = _showing(context, first)

    def fill(instance: int, value: Value) -> Step | None:
        filled = shown(instance)._replace(fraction=fraction(value))
        context.game.screen.show(instance, context.node_context.index, filled)
        return out(instance, as_number(value))

    return {"value": fill}


@behaviour(
    "Alert",
    "show, hide > click",
    settings={"title": "", "message": "", "buttonLabel": "OK"},
    subject=lambda config: config["title"],
)
def alert(context: BehaviourContext) -> Actions:
    """Shows a message with a button. A click on that sends the value that showed it."""
    game, config, node = context.game, context.config, context.node_context.index
    (shown_by, keep), click = context.stored_input(0.0, as_number), context.out("click")
    widget = AlertWidget(config["title"], config["message"], config["buttonLabel"])

    def show(instance: int, value: Value) -> None:
        keep(instance, value)
        game.screen.show(instance, node, widget)

    def hide(instance: int, value: Value) -> Step | None:
        game.screen.show(instance, node, None)
        return click(instance, as_number(value))

    context.input_port("", lambda instance, _: click(instance, shown_by(instance)), (node, "click"))
    return {"show": show, "hide": hide}

"""Nodes that read and write variables, and the log."""

from ...ops.log import Piece
from ...values import BOOL, FLOAT, FLOAT2, FLOAT3, FLOAT4, FLOAT4X4, INT, REF
from ..definition import Category, Choice, NodeSetting, NodeShape
from ..expansion import Expansion
from ..model import ANGLE, COLOUR, OBJECT, ROTATION, Socket
from ..terms import Term
from .defining import IN, OUT, artist_node, socket, type_choice

TYPES = (FLOAT, INT, BOOL, FLOAT3, ROTATION, COLOUR, OBJECT, ANGLE, FLOAT2, FLOAT4, FLOAT4X4, REF)
NAME = NodeSetting("Variable", "The name of the variable", "Variable", names="variable")
VARIABLE = {"variable": NAME, "type": type_choice(*TYPES)}


def _value(shape: NodeShape) -> list[Socket]:
    return (
        [] if shape.settings["type"] == "none" else [socket("value", str(shape.settings["type"]))]
    )


@artist_node(
    "getVariable",
    "Get Variable",
    Category.VARIABLE,
    (),
    _value,
    VARIABLE,
    "read, property, state",
    type_setting="type",
)
def get_variable(x: Expansion) -> None:
    """The value of a variable. One that no tree declares starts at zero."""
    index, type_ = x.variable(x.settings["variable"], x.settings["type"])
    x.outputs["value"] = x.convert(Term(type_, x.get(index).source), x.settings["type"])


@artist_node(
    "setVariable",
    "Set Variable",
    Category.VARIABLE,
    lambda shape: [IN, *_value(shape)],
    [OUT],
    VARIABLE,
    "write, store, remember, assign, state",
    type_setting="type",
)
def set_variable(x: Expansion) -> None:
    """Gives a variable a value."""
    index, type_ = x.variable(x.settings["variable"], x.settings["type"])
    x.chain([x.assign(index, x.input_as("value", type_))], "out")


_LOGGED = type_choice(*TYPES)
_LOGGED = _LOGGED._replace(
    default="none", choices=[Choice("none", "No Value", ""), *_LOGGED.choices]
)


@artist_node(
    "log",
    "Log",
    Category.FLOW,
    lambda shape: [IN, *_value(shape)],
    [OUT],
    {"message": NodeSetting("Message", "The text before the value", "Hello"), "type": _LOGGED},
    "print, debug, console, message",
    type_setting="type",
)
def log(x: Expansion) -> None:
    """Writes a message, and a value if it has one, to the log."""
    text = x.settings["message"]
    inputs = {} if x.settings["type"] == "none" else {"value": x.input("value")}
    pieces = [Piece(f"{text} " if inputs else text, False)] if text else []
    pieces += [Piece(name, True) for name in inputs]
    x.chain([x.add("debug/log", {"severity": 0, "message": tuple(pieces)}, **inputs)], "out")

"""Debug output."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from .. import limits
from ..graph import Sockets
from ..runtime.node_context import NodeContext
from ..runtime.operation import Setting, SettingContext, SocketContext
from ..runtime.outbox import LogLine
from ..runtime.steps import Step
from ..values import to_text
from . import settings
from .definition import action_sockets, flow_op

PIECE = re.compile(r"(?P<text>[^{}]+)|(?P<brace>[{}])(?P=brace)|\{(?P<name>[^{}]+)}|(?P<stray>.)")


class Piece(NamedTuple):
    """A part of a log message: plain text, or the name of an input."""

    text: str
    is_parameter: bool


def _message(items: list[Any], scope: SettingContext) -> tuple[Piece, ...]:
    matches = list(PIECE.finditer(settings.string(items, scope)))
    if any(match["stray"] for match in matches):
        raise ValueError("a brace is either doubled or part of a {parameter}")
    return tuple(Piece(m["text"] or m["brace"] or m["name"], bool(m["name"])) for m in matches)


def _sockets(context: SocketContext) -> Sockets:
    names = [text for text, is_parameter in context.config["message"] if is_parameter]
    return action_sockets({name: context.type_of(name) for name in names}, "out")


@flow_op(
    "debug/log",
    _sockets,
    settings={"severity": Setting(settings.integer, 0), "message": Setting(_message, ())},
    title="Debug Log",
)
def log(n: NodeContext) -> Step:
    """Writes a line to the log."""
    pieces, severity, out = n.config["message"], n.config["severity"], n.flow("out")
    getters = {name: n.input(name) for name in n.node.sockets.inputs}
    write = line_writer(n)

    def step() -> Step | None:
        line = ""
        for text, is_parameter in pieces:
            line += to_text(getters[text]()) if is_parameter else text
            if len(line) > limits.LOG_LINE_CHARACTERS:
                break
        write(severity, line)
        return out

    return step


@flow_op(
    "flow/log",
    lambda context: action_sockets({"message": context.type_of("message")}, "out"),
    extension="BABYLON",
)
def log_value(n: NodeContext) -> Step:
    """Writes a value to the log, as Babylon.js does."""
    message, out, write = n.input("message"), n.flow("out"), line_writer(n)
    return lambda: write(0, to_text(message())) or out


def line_writer(n: NodeContext) -> Callable[[int, str], None]:
    """Return a function that logs a line for a node, given a severity and a text."""
    put, state, node, most = n.machine.outbox.put, n.state, n.index, limits.LOG_LINE_CHARACTERS
    return lambda severity, text: put(
        LogLine(state.frame, node, severity, text if len(text) <= most else f"{text[: most - 1]}…")
    )

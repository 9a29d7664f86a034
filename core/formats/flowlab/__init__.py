"""Flowlab's behaviours: clipboard JSON, run on the nodes of a glTF scene."""

from .game import RESTART
from .level import FORMAT, embed, new_type
from .payload import parse_payload, payload_text
from .reader import read_graph
from .world import Spawned, spawned

__all__ = [
    "FORMAT",
    "RESTART",
    "Spawned",
    "embed",
    "new_type",
    "parse_payload",
    "payload_text",
    "read_graph",
    "spawned",
]

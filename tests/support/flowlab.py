"""Builds Flowlab payloads and levels in memory."""

import json

import flowgraph_core as fg
from flowgraph_core.formats import read
from flowgraph_core.formats.flowlab.behaviours import BY_NAME as KINDS
from flowgraph_core.formats.flowlab.identity import EXTENSION as FLOWLAB
from flowgraph_core.formats.gltf.document import Document

NUMBER, TEXT, NUMBER_LIST, TEXT_LIST = 2, 1, 3, 4
SPEED, FALL = 27 / 32, 45 * 27 / 64
"""A velocity of 1 and a gravity of 45, in cells and seconds."""


class Handle:
    """`a["down"] >> b["get"]` links by name, and a bare node stands for its first port."""

    def __init__(self, sheet, index, ports, port=None):
        self.sheet, self.index, self.ports, self.port = sheet, index, ports, port

    def __getitem__(self, port):
        return Handle(self.sheet, self.index, self.ports, port)

    def __rshift__(self, other):
        self.sheet.links.append([self._reference(1), other._reference(0)])
        return Handle(other.sheet, other.index, other.ports)

    def _reference(self, side):
        port = self.port or 0
        place = port if isinstance(port, int) else self.ports[side].index(port)
        return f"n{self.index}{'io'[side]}{place}"


class Sheet:
    """Unless told otherwise, each node lies below those before it."""

    def __init__(self):
        self.nodes, self.links = [], []

    def add(self, kind, inside=None, **fields):
        index, found = len(self.nodes), KINDS[kind]
        self.nodes.append(
            {
                "id": f"n{index}",
                "behaviorType": f"logic.{found.type or f'guess.{kind}'}",
                "x": 0,
                "y": 100 * index,
                "inputCount": len(found.ports[0]),
                "outputCount": len(found.ports[1]),
                **({"group": f"n{inside.index}"} if inside else {}),
                **fields,
            }
        )
        return Handle(self, index, found.ports)

    def number(self, source, value, **fields):
        """Sends a number whenever the source fires."""
        return source >> self.add("Number", startVal=value, **fields)["get"]

    def text(self, source, value, **fields):
        return source >> self.add("Text", startVal=value, **fields)["get"]

    def key(self, letter, **fields):
        return self.add("Keyboard", keyCode=ord(letter), **fields)

    def log(self, source, word=None, **fields):
        """Adds what the source sends, or a word, to the Global list `log`."""
        source = source if word is None else self.text(source, word, **fields)
        log = self.add("GlobalVariable", tag="log", dataType=TEXT_LIST, v=2, **fields)
        return source >> log["+"]

    @property
    def payload(self):
        return {"data": {"behavior": {"v": "3", "nodes": self.nodes, "links": self.links}}}


def type_(name, sheet, *cells, **fields):
    """With an instance at each cell, in glTF's x and y."""
    return {"name": name, "payload": sheet and sheet.payload, "cells": cells, **fields}


def floor(start, end, y=0, **body):
    return type_("Floor", None, *[(x, y) for x in range(start, end)], body=body)


def sending(kind, port, value, **fields):
    s = Sheet()
    s.number(s.add("Once"), value) >> s.add(kind, **fields)[port]
    return s


def document(*types, **physics):
    """A level without gravity, unless that is given."""
    nodes, entries = [], []
    for each in types:
        entry = {key: value for key, value in each.items() if key != "cells"}
        entries.append({"nodes": [*range(len(nodes), len(nodes) + len(each["cells"]))], **entry})
        nodes += [{"name": each["name"], "mesh": 0, "translation": [*c, 0]} for c in each["cells"]]
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [*range(len(nodes))]}],
        "nodes": nodes,
        "meshes": [{"primitives": []}],
        "extensions": {
            FLOWLAB: {"format": 2, "physics": {"gravityY": 0, **physics}, "types": entries}
        },
    }


def load(root):
    return read(Document(json.loads(json.dumps(root))))


def level(*types, **physics):
    """A single sheet is put on one object."""
    if isinstance(types[0], Sheet):
        types = [type_("Object", types[0], (0, 0))]
    return load(document(*types, **physics))


def play(*types, frames=0, player=fg.Player, step=1 / 60, **physics):
    """Started, and played up to a frame."""
    asset = level(*types, **physics)
    assert not [each for each in asset.diagnostics if each.severity != "info"]
    started = player(asset)
    started.start()
    return tick(started, frames, step)


def tick(player, frames=1, step=1 / 60):
    for _ in range(frames):
        player.tick(step)
    return player


def tap(player, letter):
    player.key_down(f"Key{letter}")
    player.key_up(f"Key{letter}")
    return tick(player)


def place(player):
    """Of the first instance."""
    return player.get("/nodes/0/globalMatrix")[12:14]


def log(player):
    return " ".join(player.variables["log"])


def timeline(player, frames, step=1 / 60):
    """What is logged in each of the next frames, where anything is."""
    found = {}
    for _ in range(frames):
        before = len(player.variables["log"])
        player.tick(step)
        if new := player.variables["log"][before:]:
            found[player.frame] = " ".join(new)
    return found

"""Realistic mistakes to plant in the showcase models, with the finding that each should give.

A finding of None marks a mistake that `check` misses, since the graph might be meant that way.
"""

import json
import struct
from copy import deepcopy

from support.corpus import CORPUS

MODELS = CORPUS / "ref-dialect/models"


def planted(model, change, folder):
    """Write a model with one change to its graph, and return the path."""
    data = (MODELS / f"{model}.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    root = json.loads(data[20:end])
    change(root["extensions"]["KHR_interactivity"]["graphs"][0], root)
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
    path = folder / "planted.glb"
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    return path


def at(graph, path):
    """Return a node by its index, or by an index and the inputs to follow from there."""
    index, *sockets = path if isinstance(path, tuple) else (path,)
    node = graph["nodes"][index]
    for socket in sockets:
        node = graph["nodes"][node["values"][socket]["node"]]
    return node


def value(path, socket, *items, type_=None):
    def change(graph, _):
        values = at(graph, path)["values"]
        types = [each["signature"] for each in graph["types"]]
        kind = types.index(type_) if type_ else values[socket]["type"]
        values[socket] = {"type": kind, "value": list(items)}

    return change


def setting(path, name, *items):
    return lambda graph, _: at(graph, path)["configuration"][name].update(value=list(items))


def operation(path, op):
    def change(graph, _):
        if {"op": op} not in graph["declarations"]:
            graph["declarations"].append({"op": op})
        at(graph, path)["declaration"] = graph["declarations"].index({"op": op})

    return change


def unlink(index, flow):
    def change(graph, _):
        node = graph["nodes"][index]
        del node["flows"][flow]
        if not node["flows"]:
            del node["flows"]

    return change


def swap_flows(index):
    def change(graph, _):
        flows = graph["nodes"][index]["flows"]
        flows["true"], flows["false"] = flows["false"], flows["true"]

    return change


def paste(handler):
    """Copy a handler with all that it leads to."""

    def change(graph, _):
        nodes, copied = graph["nodes"], [handler]
        for index in copied:
            copied += {each["node"] for each in nodes[index].get("flows", {}).values()} - {*copied}
        moved = {old: len(nodes) + place for place, old in enumerate(sorted(copied))}
        for old in moved:
            nodes.append(node := deepcopy(nodes[old]))
            for link in node.get("flows", {}).values():
                link["node"] = moved[link["node"]]

    return change


def respell(index, id_):
    def change(graph, _):
        event = graph["nodes"][index]["configuration"]["event"]
        graph["events"].append(graph["events"][event["value"][0]] | {"id": id_})
        event["value"] = [len(graph["events"]) - 1]

    return change


def spare(index, socket, collection):
    """Aim a node at a new material or scene node, such as one left over from an edit."""

    def change(graph, root):
        root[collection].append({"pbrMetallicRoughness": {}} if collection == "materials" else {})
        value(index, socket, len(root[collection]) - 1)(graph, root)

    return change


def initial(variable, *items):
    return lambda graph, _: graph["variables"][variable].update(value=list(items))


CONDITION = "condition"
MISTAKES = {
    "TrafficLight": {
        "colour in bytes": (value(1, "value", 252.0, 0.0, 0.0, 255.0), "out-of-range"),
        "alpha in percent": (value(24, "value", 0.3, 1.0, 0.0, 100.0), "out-of-range"),
        "left-over material": (spare(29, "materialIndex", "materials"), "never-shown"),
        "material past the end": (value(4, "materialIndex", 40), "pointer-unresolved"),
        "darkens the next lamp": (value(3, "materialIndex", 4), "overwritten"),
        "lights another lamp": (value(29, "materialIndex", 7), None),
        "darkens with the lit colour": (value(9, "value", 0.35, 1.0, 0.0, 1.0), None),
        "resets past the clamp": (value((20, CONDITION), "b", 5), "never-taken"),
        "> for ==": (operation((20, CONDITION), "math/gt"), "never-taken"),
        ">= for ==": (operation((27, CONDITION), "math/ge"), "never-taken"),
        "tests a state that is reset": (value((31, CONDITION), "b", 4), "never-taken"),
        "clamps too low": (value((19, "0", "a"), "c", 3.0), "never-taken"),
        "counts by 0": (value((18, "0"), "b", 0), "never-taken"),
        "counts by 2": (value((18, "0"), "b", 2), "never-taken"),
        "counts down": (operation((18, "0"), "math/sub"), "never-taken"),
        "never reset": (value(21, "0", 4), "no-effect"),
        "swapped branches": (swap_flows(23), None),
        "negative delay": (value(5, "duration", -1.0), "unhandled-err"),
        "delay in milliseconds": (value(5, "duration", 1000.0), "wrong-unit"),
        "delay not linked": (unlink(2, "done"), "unreachable"),
        "pasted handler": (paste(17), "repeated-handler"),
    },
    "Calculator": {
        "two keys on one node": (setting(42, "nodeIndex", 10), "overwritten"),
        "key past the end": (setting(42, "nodeIndex", 90), "never-picked"),
        "wrong digit": (value(43, "0", 6.0), None),
        "pasted handler": (paste(39), "repeated-handler"),
        "divides by 0": (value((46, "0", "a"), "b", 0.0), "nan-written"),
        "sign below the clamp": (value((59, "value"), "b", -100.0), "fixed-condition"),
        "clamps at 0": (value((61, "0"), "b", 0.0), "fixed-condition"),
        "sign on a left-over node": (spare(59, "nodeIndex", "nodes"), "never-shown"),
        "both digits on one material": (value(62, "materialIndex", 5), "overwritten"),
        "digit on a plain material": (value(62, "materialIndex", 0), "pointer-unresolved"),
    },
    "Events.pinned": {
        "send in other case": (respell(5, "SetColor"), "event-not-received"),
        "send misspelt": (respell(24, "setPsoe"), "event-not-received"),
        "receiver misspelt": (respell(32, "setColour"), "event-not-sent"),
        "send to nobody": (value(5, "targetNodeIndex", 8), "event-not-received"),
        "receiver for another": (value((38, CONDITION), "b", 8), "event-not-received"),
        "cycle too long": (value((31, "0", "a"), "b", 4.0), "stuck-state"),
        "cycle too short": (value((31, "0", "a"), "b", 2.0), "never-taken"),
        "starts outside the cycle": (initial(0, 3), "never-taken"),
        "case does not advance": (unlink(24, "out"), "never-taken"),
        "last case does not advance": (unlink(30, "out"), "stuck-state"),
        "zero quaternion": (value(42, "value", 0.0, 0.0, 0.0, 0.0, type_="float4"), "out-of-range"),
        "sent colour in bytes": (value((5, "argument_0"), "d", 255.0), "out-of-range"),
    },
    "Ghost": {
        "stale end time": (value(8, "endTime", 0.6, type_="float"), "animation-time"),
        "end time in frames": (value(8, "endTime", 10.0, type_="float"), "animation-time"),
        "plays the other clip": (value(8, "animation", "/animations/1"), "no-effect"),
        "speed 0": (value(4, "speed", 0.0), "unhandled-err"),
        "pasted handler": (paste(6), "repeated-handler"),
        "stops the wrong clip": (value(5, "animation", "/animations/1"), "competing-animations"),
    },
    "Sundial": {
        "turns a left-over node": (spare(18, "nodeIndex", "nodes"), "never-shown"),
        "zero quaternion": (value(18, "value", 0.0, 0.0, 0.0, 0.0, type_="float4"), "out-of-range"),
        "start not linked": (unlink(28, "out"), "unreachable"),
    },
    "WhackAMole.pinned": {
        "stale end time": (value(89, "endTime", 1.5, type_="float"), "animation-time"),
        "another clip's length": (value((89, "endTime"), "index", 0), "animation-time"),
        "another mole's clip": (value(89, "animation", "/animations/5"), "no-effect"),
        "stops another mole": (value(92, "animation", "/animations/4"), None),
        "two moles on one node": (setting(87, "nodeIndex", 11), None),
        "moves another mole": (value(95, "nodeIndex", 11), None),
        "delay in milliseconds": (value(100, "duration", 850.0), "wrong-unit"),
        "pasted handler": (paste(87), "repeated-handler"),
    },
    "Flocking.pinned": {
        "alignment lost": (value(125, "2", 0.0, 0.0, 0.0, type_="float3"), None),
        "pasted handler": (paste(22), "repeated-handler"),
    },
}

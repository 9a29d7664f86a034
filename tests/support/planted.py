"""Showcase models, each with one fault."""

import json
import struct

from support.corpus import MODELS


def wrong_index(graph):
    """The handler of the 5 key listens to the 6 key."""
    graph["nodes"][51]["configuration"]["nodeIndex"]["value"] = [10]


def inverted_branch(graph):
    """The cube takes a new colour only if the event is meant for another."""
    flows = graph["nodes"][34]["flows"]
    flows["false"] = flows.pop("true")


def nan(graph):
    """The last digit is the remainder by 0, not by 10."""
    graph["nodes"][16]["values"]["b"]["value"] = [0.0]


HOSTS = {wrong_index: "Calculator", inverted_branch: "Events", nan: "Calculator"}


def planted(fault, folder):
    name = HOSTS[fault]
    data = (MODELS / f"{name}.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    root = json.loads(data[20:end])
    fault(root["extensions"]["KHR_interactivity"]["graphs"][0])
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
    path = folder / f"{name}.glb"
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    return path

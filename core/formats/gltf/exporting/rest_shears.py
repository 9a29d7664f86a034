"""Has the exporter's own animations undo the nodes that give another node its shear at rest.

Such an animation sets the node's whole transform, and so must not be sheared as well.
"""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from struct import pack

from ..document import Json
from ..properties import TRS
from .vertex_inputs import FLOAT_COMPONENTS

IDENTITY = pack("<6f", 0, 0, 0, 1, 1, 1)
PARTS = {"translation": ("VEC3", 0), "rotation": ("VEC4", 0), "scale": ("VEC3", 12)}
"""The type of each part of a transform, and where its default lies in those bytes."""


def undo_during_animations(root: Json, shears: Mapping[int, Sequence[int]]) -> None:
    """`shears` has, by animated node, the nodes above it that only shear it."""
    samplers: dict[str, Json] = {}
    for animation in root.get("animations", ()) if shears else ():
        targets = (each["target"] for each in animation["channels"])
        moved = dict.fromkeys(each.get("node", -1) for each in targets if each["path"] in TRS)
        if nodes := [node for each in moved for node in shears.get(each, ())]:
            samplers = samplers or _identity_samplers(root)
            for path, sampler in samplers.items():
                index = _append(animation, "samplers", dict(sampler))
                animation["channels"] += (
                    {"sampler": index, "target": {"node": each, "path": path}} for each in nodes
                )


def _identity_samplers(root: Json) -> dict[str, Json]:
    size, text = len(IDENTITY), b64encode(IDENTITY).decode()
    uri = f"data:application/octet-stream;base64,{text}"
    buffer = _append(root, "buffers", {"uri": uri, "byteLength": size})
    view = _append(root, "bufferViews", {"buffer": buffer, "byteLength": size})
    key = {"bufferView": view, "componentType": FLOAT_COMPONENTS, "count": 1}
    time = _append(root, "accessors", {**key, "type": "SCALAR", "min": [0], "max": [0]})
    outputs = {
        path: _append(root, "accessors", {**key, "type": kind, "byteOffset": offset})
        for path, (kind, offset) in PARTS.items()
    }
    return {path: {"input": time, "output": each} for path, each in outputs.items()}


def _append(owner: Json, key: str, item: Json) -> int:
    owner.setdefault(key, []).append(item)
    return len(owner[key]) - 1

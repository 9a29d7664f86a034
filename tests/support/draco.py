"""Files whose one mesh is compressed with Draco."""

import base64
import json

from support.bodies import Bodies

NAME = "KHR_draco_mesh_compression"
SQUARE = base64.b64decode(
    "RFJBQ08CAgEBAAAABAIAAgAAAR//AREB/wAAAQAJAwAAAgEBAQADAwEwARADACiCmAAAAAAA/wAAAAAA"
    "gL8AAIC/AAAAAAAAAEAI"
)
"""From -1 to 1 along X and Y."""


def compress(root, data=SQUARE):
    """Replace all of a file's data by that of its one primitive."""
    uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    root["buffers"] = [{"uri": uri, "byteLength": len(data)}]
    root["bufferViews"] = [{"buffer": 0, "byteLength": len(data)}]
    for accessor in root["accessors"]:
        del accessor["bufferView"]
    [primitive] = root["meshes"][0]["primitives"]
    primitive["extensions"] = {NAME: {"bufferView": 0, "attributes": {"POSITION": 0}}}
    root |= {"extensionsUsed": [*root["extensionsUsed"], NAME], "extensionsRequired": [NAME]}


def box_over_a_floor(path, data=SQUARE, is_hull=False, is_shown=False):
    """Write a file in which Box falls on a compressed square, at a height of 0."""
    b, corners = Bodies(), [(-1, 1, 0), (-1, -1, 0), (1, 1, 0), (1, -1, 0)]
    primitive = {"attributes": {"POSITION": b.accessor(corners)}}
    primitive["indices"] = b.accessor([0, 1, 2, 1, 3, 2], "H")
    mesh = {"mesh": b.add("meshes", {"primitives": [primitive]})}
    floor = b.collider(mesh | {"convexHull": is_hull})
    b.static(collider=floor, rotation=(-(0.5**0.5), 0, 0, 0.5**0.5), **(mesh if is_shown else {}))
    b.node("event/onStart").to(b.push(b.body((0, 1, 0), name="Box"), (0.0, -1.0, 0.0)))
    compress(root := b.json(), data)
    path.write_text(json.dumps(root))
    return path

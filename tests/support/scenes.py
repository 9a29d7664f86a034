"""Small scenes for tests in Blender."""

import base64
import struct
import zlib

from flowgraph_core import Builder, Typed


def _png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">2I5B", 1, 1, 8, 6, 0, 0, 0))
    data = b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0\xff\xff\xff\xff"))
    return "data:image/png;base64," + base64.b64encode(data + chunk(b"IEND", b"")).decode()


TEXTURE = {"images": [{"uri": _png()}], "textures": [{"source": 0}]}


def quad(b, material=None, morphs=(), **attributes):
    """Add a mesh: the square from -1 to 1 that faces +Z. Each morph moves all of it."""
    corners = [(-1.0, -1.0, 0.0), (1.0, -1.0, 0.0), (1.0, 1.0, 0.0), (-1.0, 1.0, 0.0)]
    attributes |= {
        "POSITION": b.accessor(corners),
        "TEXCOORD_0": b.accessor([c[:2] for c in corners]),
    }
    primitive = {"attributes": attributes, "indices": b.accessor([0, 1, 2, 0, 2, 3], "H")}
    if material is not None:
        primitive["material"] = b.add("materials", material)
    if morphs:
        primitive["targets"] = [{"POSITION": b.accessor([shift] * 4)} for shift in morphs]
    return b.add("meshes", {"primitives": [primitive]})


def named(*names):
    """A scene of squares."""
    b = Builder()
    mesh = quad(b)
    b.root["nodes"] = [{"name": name, "mesh": mesh} for name in names]
    return b


def write(b, pointer, value):
    return b.assign(pointer, value)


def set_on_start(b, values):
    b.node("event/onStart").to(b.sequence(*(write(b, *each) for each in values.items())))
    return b


def watch(b, pointer, type_, name="seen"):
    """Copy a pointer's value into a variable on every tick."""
    copy = b.set(b.variable(name, Typed(type_)), b.pointer("get", pointer, type_))
    b.node("event/onTick").to(copy)
    return b


def put(root, pointer, value):
    """Write a value into a file's JSON, making the objects on the way."""
    *path, last = pointer.split("/")[1:]
    for key in path:
        root = root[int(key)] if isinstance(root, list) else root.setdefault(key, {})
    root[int(last) if isinstance(root, list) else last] = value

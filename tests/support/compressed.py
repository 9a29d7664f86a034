"""A skinned, animated asset, and its copies as the optimisers write them."""

import json
import math
import os
import shutil
import struct

import optimisers
import pytest
from flowgraph_core import Builder
from flowgraph_core.formats.gltf import open_document

needs_node = pytest.mark.skipif(
    not (shutil.which("npm") or os.environ.get("CI")), reason="needs Node.js"
)
CORNERS = [(1.0, 2.0, 3.0), (5.0, 2.0, 3.0), (1.0, 4.0, 4.0)]
BOX = (1.0, 2.0, 3.0, 5.0, 4.0, 4.0)


def original(bones=3, frames=61):
    """One animation, of 30 frames a second, moves each bone and the morph weights of `Face`."""
    b = Builder(nodes=[{"name": f"Bone {i}"} for i in range(bones)])
    times = [frame / 30 for frame in range(frames)]
    keys, samplers, channels = b.accessor(times), [], []

    def animate(node, path, values):
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append({"input": keys, "output": b.accessor(values)})

    for bone in range(bones):
        waves = [(math.sin(2 * t + bone), math.cos(2 * t + bone)) for t in times]
        animate(bone, "translation", [(s, 2 * c, bone + s * c) for s, c in waves])
        animate(bone, "rotation", [(0.6 * s, 0.0, 0.8 * s, c) for s, c in waves])
        animate(bone, "scale", [(2 + s, 2 + c, 1.0) for s, c in waves])
    position = {"POSITION": b.accessor(CORNERS)}
    targets = [{"POSITION": b.accessor([(0.0, 0.0, 0.0), (0.0, 0.0, 0.0), (0.5, 0.0, 0.0)])}]
    bound = {
        "JOINTS_0": b.accessor([(0, 0, 0, 0)] * 3, "B"),
        "WEIGHTS_0": b.accessor([(1.0, 0.0, 0.0, 0.0)] * 3),
    }
    identity = tuple(float(i % 5 == 0) for i in range(16))
    skin = b.add("skins", {"joints": [0], "inverseBindMatrices": b.accessor([identity])})
    for node, primitive in (
        ({"name": "Wall"}, {"attributes": position}),
        ({"name": "Body", "skin": skin}, {"attributes": position | bound}),
        ({"name": "Face"}, {"attributes": position, "targets": targets}),
    ):
        last = b.add("nodes", node | {"mesh": b.add("meshes", {"primitives": [primitive]})})
    animate(last, "weights", [max(0.0, math.sin(8 * t) * 5 - 4) for t in times])
    b.add("animations", {"name": "Dance", "samplers": samplers, "channels": channels})
    return b


def packed(options):
    return lambda source, target: optimisers.gltfpack(source, target, "-kn", *options.split())


def transformed(**steps):
    return lambda source, target: optimisers.gltf_transform(source, target, **steps)


TOOLS = {
    "plain.glb": shutil.copy,
    "gltfpack.glb": packed(""),
    "gltfpack_c.glb": packed("-c"),
    "gltfpack_cc_normalised.gltf": packed("-cc -vpn"),
    "gltfpack_khr.glb": packed("-cz -ce khr"),
    "gltfpack_fallback.gltf": packed("-cf"),
    "transform_quantize.glb": transformed(quantize={}),
    "transform_medium.gltf": transformed(meshopt={"level": "medium"}),
    "transform_high.glb": transformed(meshopt={"level": "high"}),
    "transform_sparse.glb": transformed(sparse={"ratio": 0.5}, meshopt={"level": "high"}),
}


def write(name, folder, b=None):
    """The asset as a tool writes it, with a graph that starts the animation. Tools drop graphs."""
    path, graph = folder / name, Builder()
    TOOLS[name]((b or original()).save(folder / "original.glb"), path)
    start = graph.node(
        "animation/start", animation="/animations/0", startTime=0.0, endTime=2.0, speed=1.0
    )
    graph.node("event/onStart").to(start)
    root = open_document(path).json
    root["extensions"] = graph.json()["extensions"]
    root["extensionsUsed"] = [*root.get("extensionsUsed", ()), "KHR_interactivity"]
    return rewrite(path, root)


def rewrite(path, root):
    """Replace a file's JSON, and keep its binary chunk."""
    text, chunks = json.dumps(root).encode(), open_document(path).chunks
    if chunks:
        text += b" " * (-len(text) % 4)
        head = struct.pack(
            "<4sIII4s", b"glTF", 2, 20 + len(text) + chunks.length, len(text), b"JSON"
        )
        text = head + text + chunks.read(0, chunks.length)
    path.write_bytes(text)
    return path

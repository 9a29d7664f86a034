"""Loading and playing graphs that tests build in memory."""

import json

import flowgraph_core as fg
from flowgraph_core import Builder, Typed
from flowgraph_core.formats import gltf, read

GRAPH = "/extensions/KHR_interactivity/graphs/0"


def load(source, strict=True):
    root = source.json() if isinstance(source, Builder) else source
    return gltf.read(gltf.parse_document(json.dumps(root).encode()), strict)


def load_any(root):
    """What `fg.load` makes of a .gltf's JSON, whatever the formats of its graphs."""
    return read(gltf.parse_document(json.dumps(root).encode()), strict=True)


def graph_of(root):
    return root["extensions"]["KHR_interactivity"]["graphs"][0]


def play(source, frames=0, strict=True, **options):
    player = fg.Player(load(source, strict), **options)
    player.start()
    return tick(player, frames)


def tick(player, frames=1):
    for _ in range(frames):
        player.tick(1 / 60)
    return player


def logged(player):
    return [each.text for each in player.outbox.drain() if isinstance(each, fg.LogLine)]


def on_start(b, *chain):
    return b.node("event/onStart").to(*chain)


def on_event(b, name, *chain):
    return b.node("event/receive", {"event": b.event(name)}).to(*chain)


def outputs_of(b, node):
    """Play a graph that copies each of a node's outputs into a variable, and return those."""
    types = load(b).graph().nodes[node.index].sockets.outputs
    copies = [b.set(b.variable(name, Typed(type_)), node[name]) for name, type_ in types.items()]
    on_start(b, *copies)
    values = tuple(play(b).variables)[-len(types) :]
    return values if len(values) > 1 else values[0]


def compute(op, *operands, config=None, **named):
    b = Builder()
    inputs = dict(zip("abcdefghijklmnop", operands, strict=False)) | named
    return outputs_of(b, b.node(op if "/" in op else f"math/{op}", config, **inputs))


def look_up(b, pointer, type_, **parameters):
    """What pointer/get gives, or None if it is not valid."""
    value, is_valid = outputs_of(b, b.pointer("get", pointer, type_, **parameters))
    return value if is_valid else None


def same(a, b):
    """Equal, where NaN is NaN, and -0 is not 0, nor 1 the same as 1.0 or True."""
    return repr(a) == repr(b)

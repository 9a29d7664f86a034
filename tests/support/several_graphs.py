"""Files with several glTF graphs."""

import flowgraph_core as fg


def with_graphs(*builders):
    """The .gltf of the first builder, with the graphs of all."""
    root = builders[0].json()
    for b in builders[1:]:
        graphs = b.json()["extensions"]["KHR_interactivity"]["graphs"]
        root["extensions"]["KHR_interactivity"]["graphs"] += graphs
    return root


def ping_pong(first=None):
    """Graph 0 sends `ping` at the start. Graph 1 moves node 0 by it, and answers with `pong`."""
    a, b = first or fg.Builder(nodes=[{"name": "Ball"}]), fg.Builder()
    a.node("event/onStart").to(a.node("event/send", {"event": a.event("ping", by=0.0)}, by=2.0))
    a.node("event/receive", {"event": a.event("pong")}).to(a.set(a.variable("n", 0), 1))
    heard = b.node("event/receive", {"event": b.event("ping", by=0.0)})
    place = b.math("combine3", heard["by"], 0.0, 0.0)
    heard.to(
        b.pointer("set", "/nodes/0/translation", "float3", value=place),
        b.set(b.variable("n", 0), 5),
        b.node("event/send", {"event": b.event("pong")}),
    )
    return with_graphs(a, b)

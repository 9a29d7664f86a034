"""Random graphs, and random inputs for them."""

from math import inf

import flowgraph_core as fg
from builder import LINEAR, Builder
from hypothesis import strategies as st
from support.graphs import load

RANDOMS = st.randoms(use_true_random=False)


def random_asset(random):
    """Handlers of every kind that run random chains of the operations that have state."""
    b = Builder(nodes=[{"children": [1]}, {}, {}])
    clip = b.animation("/nodes/2/translation", [0.0, 0.2], [(0.0, 0.0, 0.0), (1.0, 2.0, 3.0)])
    variables = [b.variable(f"v{i}", 0.0) for i in range(3)]
    event = {"event": b.event("ping", x=0.0)}

    def value():
        place = random.choice(
            ["/nodes/2/translation", "/extensions/KHR_interactivity/activeCamera/position"]
        )
        sources = [
            b.math("random"),
            b.get(random.choice(variables)),
            b.math("length", b.pointer("get", place, "float3")),
        ]
        return b.math("fract", b.math("add", *random.choices(sources, k=2)))

    def action(depth):
        def after(*names):
            return {name: action(depth - 1) for name in names if depth and random.random() < 0.8}

        variable, soon = random.choice(variables), b.math("mul", value(), 0.1)
        easing = {"variable": variable, "useSlerp": False}
        end = random.choice([0.1, inf])
        makers = [
            lambda: b.set(variable, value()).to(**after("out")),
            lambda: b.log("{x}", x=value()).to(**after("out")),
            lambda: b.node("flow/setDelay", duration=soon).to(**after("out", "done")),
            lambda: b.node("flow/throttle", duration=soon).to(**after("out")),
            lambda: b.sequence(*after("a", "b", "c").values()),
            lambda: b.node("flow/branch", condition=b.math("lt", value(), 0.5)).to(
                **after("true", "false")
            ),
            lambda: b.node("flow/while", condition=b.math("lt", b.math("random"), 0.5)).to(
                **after("loopBody", "completed")
            ),
            lambda: b.pointer(
                "set",
                "/nodes/[n]/translation",
                "float3",
                n=b.node("type/floatToInt", a=b.math("mul", value(), 4.0)),
                value=b.math("combine3", value(), 0.0, 0.0),
            ).to(**after("out", "err")),
            lambda: b.node("flow/doN", n=3).to(**after("out")),
            lambda: b.node("flow/for", startIndex=0, endIndex=2).to(**after("loopBody")),
            lambda: b.node("flow/multiGate", {"isRandom": True, "isLoop": True}).to(
                **after("a", "b")
            ),
            lambda: b.node("flow/doN", n=20).to(b.node("event/send", event, x=value())),
            lambda: b.node(
                "variable/interpolate", easing, value=value(), duration=soon, **LINEAR
            ).to(**after("done")),
            lambda: b.node(
                "animation/start", animation=clip, startTime=0.0, endTime=end, speed=1.0
            ).to(**after("done")),
        ]
        node = random.choice(makers)()
        return b.sequence(node, node["cancel"], node, node) if node.op == "flow/setDelay" else node

    handlers = [("onStart", None), ("onTick", None), ("receive", event)]
    for name, config in handlers + [
        (kind, {"nodeIndex": 0}) for kind in ("onSelect", "onHoverIn", "onHoverOut")
    ]:
        b.node(f"event/{name}", config).to(action(3))
    return load(b)


def random_input(random, player):
    number = random.random()
    random.choice(
        [
            lambda: player.select(random.randrange(3), point=(number, 0, 0)),
            lambda: player.hover(random.choice([None, 0, 1, 2])),
            lambda: player.send("ping", {"x": number}),
            lambda: player.variables.__setitem__("v0", number),
            lambda: player.set("/nodes/2/translation", (number, 0, 0)),
            lambda: player.set_camera(fg.Camera(position=(0, number, 0))),
        ]
    )()

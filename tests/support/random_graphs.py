"""Random graphs, and random inputs for them."""

from math import inf

import flowgraph_core as fg
from flowgraph_core import Builder
from flowgraph_core.formats.gltf.builder import LINEAR
from hypothesis import strategies as st
from support.graphs import load

PARTS = ("translation", "translation", "rotation", "scale")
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


def random_straight_asset(random):
    """Mostly writes, sequences and counted loops, over shared values: what gets optimised."""
    b = Builder(nodes=[{"children": [1]}, {"children": [2]}, {}])
    variables, bound = [b.variable(f"v{i}", i / 3) for i in range(3)], b.variable("bound", 5)
    events = [b.event("ping", x=0.0), b.event(None, x=0.0), b.event("pong", x=0.0)]
    pool = [*map(b.get, variables), 0.25, 2.0]

    def index(count):
        scaled = b.math("mul", b.math("fract", value()), float(count))
        return random.choice([random.randrange(count), b.node("type/floatToInt", a=scaled)])

    def world():
        found = b.pointer("get", "/nodes/[n]/globalMatrix", "float4x4", n=index(4))
        found = random.choice([found, b.math("matMul", found, b.math("inverse", found))])
        return b.math("length", b.math("matDecompose", found)[random.choice(PARTS)])

    def deep():
        chain = value()
        for _ in range(45):
            chain = b.math("cos", chain)
        return chain

    def value():
        x, y, z = random.choices(pool[:3] + pool[-6:], k=3)
        makers = [
            lambda: b.math(random.choice(["add", "sub", "mul", "min"]), b.math("sin", x), y),
            lambda: b.node("math/select", condition=b.math("lt", x, y), a=z, b=x),
            lambda: b.node(
                "math/switch",
                {"cases": [2, 0]},
                selection=index(3),
                **{"2": x, "0": y, "default": z},
            ),
            lambda: b.math("extract3", b.math("normalize", b.math("combine3", x, y, z)))["1"],
            world,
            deep,
        ]
        if random.random() < 0.5:
            pool.append(random.choices(makers, [6, 2, 1, 2, 1, 0.1])[0]())
        return random.choice(pool[-4:])

    def loop(depth):
        end = random.choice([0, 3, 40, b.get(bound), b.math("add", index(4), 3)])
        node = b.node("flow/for", startIndex=random.choice([-1, 0]), endIndex=end)
        pool.append(b.node("type/intToFloat", a=node["index"]))
        return node.to(loopBody=action(min(depth, 1), False), completed=action(depth))

    def action(depth, may_loop=True):
        first, second = map(str, chosen := random.sample(variables, 2))
        place = b.math("combine3", value(), 0.0, value())
        easing = {"variable": chosen[0], "useSlerp": False}
        makers = [
            lambda: b.set(chosen[0], value()),
            lambda: b.node(
                "variable/set", {"variables": chosen}, **{first: value(), second: value()}
            ),
            lambda: b.set(bound, index(9)),
            lambda: b.pointer("set", "/nodes/[n]/translation", "float3", n=index(4), value=place),
            lambda: b.node("event/send", {"event": random.choice(sendable)}, x=value()),
            lambda: b.node("variable/interpolate", easing, value=value(), duration=0.1, **LINEAR),
            lambda: b.set(chosen[0], b.math("random")),
            lambda: b.log("{x}", x=value()),
        ]
        kind = random.random()
        if depth and kind < 0.4:
            inner = (action(depth - 1, may_loop) for _ in range(random.randrange(1, 4)))
            return loop(depth - 1) if may_loop and kind < 0.25 else b.sequence(*inner)
        node = random.choices(makers, [6, 2, 1, 2, 3 * bool(sendable), 0.5, 0.3, 0.5])[0]()
        return node.to(action(depth - 1, may_loop)) if depth and random.random() < 0.7 else node

    for name, sendable in (("onStart", events), ("onTick", events), ("onTick", events[1:])):  # noqa: B007
        b.node(f"event/{name}").to(action(3))
    for event in [*events, random.choice(events)]:
        sendable = events[event + 1 :]
        receive = b.node("event/receive", {"event": event})
        pool.append(receive["x"])
        receive.to(action(2, False))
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

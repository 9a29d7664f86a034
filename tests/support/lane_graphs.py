"""Random graphs whose passes or handlers mostly keep to their own slots: what batches run."""

from contextlib import contextmanager
from itertools import product
from math import inf, nan
from random import Random

import pytest
from flowgraph_core import Builder
from flowgraph_core.formats.gltf.builder import LINEAR
from flowgraph_core.runtime.batches import running
from flowgraph_core.runtime.batches.batch import Batch
from support import editor_graphs as editor
from support.graphs import load

LANES = 9
ODD = (0.0, -0.0, inf, -inf, nan, 1e308, 5e-324, 1.0, -1.0)
WIDTHS = {"float": 1, "float3": 3, "float4": 4, "float3x3": 9, "float4x4": 16}
PARTS = {"translation": "float3", "rotation": "float4", "scale": "float3"}
RECIPES = {
    "float": "add ff, sub ff, mul ff, div ff, min ff, max ff, neg f, abs f, sqrt f, floor f, sin f,"
    "mix fff, length v, dot vv, dot qq, determinant m, determinant n",
    "float3": "add vv, sub vv, mul vv, div vv, neg v, abs v, floor v, sqrt v, max vv, mix vvv,"
    "clamp vvv, cross vv, normalize v, combine3 fff, transform vn",
    "float4": "quatMul qq, quatConjugate q, add qq, transform qm, combine4 ffff, normalize q",
    "float3x3": "matMul nn, transpose n, inverse n, combine3x3 fffffffff",
    "float4x4": "matMul mm, matMul mm, transpose m, inverse m, mul mm",
}
TYPES = dict(zip("fvqnm", WIDTHS, strict=True))


def random_lanes_asset(random):
    """A loop over scene nodes, or handlers for each of them, with a random body."""
    oddness = random.choice([0.0, 0.0, 0.05, 0.3])

    def literal(type_, chance=random, odd=oddness):
        numbers = [
            chance.choice(ODD) if chance.random() < odd else chance.uniform(-1, 1)
            for _ in range(WIDTHS[type_])
        ]
        return numbers[0] if type_ == "float" else tuple(numbers)

    nodes = [{"translation": [i, random.random(), -1]} for i in range(3 * LANES)]
    for index in range(2 * LANES):
        if random.random() < 0.7:
            above = random.choice([index + LANES, 3 * LANES - 1])
            nodes[above].setdefault("children", []).append(index)
    for index in random.sample(range(LANES, 3 * LANES), random.choice([0, 0, 3])):
        del nodes[index]["translation"]
        nodes[index]["matrix"] = [2, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, index, 0, 1, 1]
    b = Builder(nodes=nodes)
    shared = {
        t: b.variable(f"v{i}", literal(t, Random(0), 0)) for i, t in enumerate(TYPES.values())
    }
    cells = [b.variable(f"cell {i}", i / 7) for i in range(LANES)]
    picked, count = b.variable("picked", 0), b.variable("count", LANES)
    b.event("ping", x=0.0)
    b.node("event/onStart").to(
        b.sequence(
            *(
                b.pointer("set", f"/nodes/{i}/{part}", type_, value=literal(type_))
                for i in range(LANES)
                for part, type_ in PARTS.items()
            )
        )
    )

    def body(chance, lane, tick):
        """`lane` is a number or the loop's index. The same `chance` makes the same shape."""
        pools = {type_: [] for type_ in WIDTHS}
        is_loop = not isinstance(lane, int)

        def node():
            offset = chance.choices([0, LANES, 2 * LANES, 1, -1], [20, 3, 1, 1, 0.3])[0]
            return b.get(picked) if chance.random() < 0.06 else b.math("add", lane, offset)

        def source(type_):
            kind = chance.random()
            if kind < 0.12:
                return b.get(shared[type_])
            if kind < 0.25:
                return literal(type_, chance.choice([chance, random]))
            if type_ == "float4x4":
                name = chance.choice(["matrix", "globalMatrix"])
                return b.pointer("get", f"/nodes/[n]/{name}", type_, n=node())
            if parts := [part for part in PARTS if PARTS[part] == type_]:
                return b.pointer("get", f"/nodes/[n]/{chance.choice(parts)}", type_, n=node())
            if type_ != "float":
                return literal(type_, chance)
            options = {str(i): b.get(cell) for i, cell in enumerate(cells)}
            cases = {"cases": [*range(LANES)]}
            return chance.choice(
                [
                    b.node("type/intToFloat", a=lane),
                    tick["timeSinceStart"],
                    b.node("math/switch", cases, selection=node(), default=0.5, **options),
                ]
            )

        def condition():
            return b.math("lt", value("float", 1), value("float", 1))

        def value(type_, depth=2):
            pool, kind = pools[type_], chance.random()
            if pool and kind < 0.15:
                return chance.choice(pool)
            if not depth or kind < 0.3:
                return source(type_)

            def of(letter):
                return value(TYPES[letter], depth - 1)

            if kind < 0.36:
                yes, no = (value(type_, depth - 1) for _ in range(2))
                found = b.node("math/select", condition=condition(), a=yes, b=no)
            elif kind < 0.55 and type_ == "float":
                found = b.math("extract3", of("v"))[chance.choice("012")]
            elif kind < 0.6 and type_ == "float4x4":
                parts = dict(zip(PARTS, map(of, "vqv"), strict=True))
                found = b.node("math/matCompose", **parts)
            elif kind < 0.5 and type_ in PARTS.values():
                parts = ["rotation"] if type_ == "float4" else ["translation"] * 3 + ["scale"]
                found = b.math("matDecompose", of("m"))[chance.choice(parts)]
            elif kind < 0.55 and type_ == "float3":
                found = b.node("math/rotate3D", a=of("v"), rotation=of("q"))
            else:
                name, letters = chance.choice(RECIPES[type_].split(",")).split()
                found = b.math(name, *map(of, letters))
            pool.append(found)
            return found

        def seldom(flow):
            return b.node("flow/branch", condition=b.math("gt", value("float", 1), 0.9)).to(
                true=flow
            )

        def action(depth):
            kind, (part, type_) = chance.random(), chance.choice([*PARTS.items()])
            if depth and kind < 0.25:
                flows = {"true": action(depth - 1), "false": action(depth - 1)}
                flows = dict(chance.sample([*flows.items()], chance.choice([1, 2])))
                return b.node("flow/branch", condition=condition()).to(**flows)
            if depth and kind < 0.4:
                return b.sequence(action(depth - 1), action(depth - 1))
            any_type, pointer = chance.choice([*WIDTHS]), f"/nodes/[n]/{part}"
            curve = {"value": literal(type_, chance), "duration": 0.04, **LINEAR}
            pair = [shared["float"], shared["float3"] if is_loop else cells[lane]]
            makers = [
                lambda: b.pointer("set", pointer, type_, n=node(), value=value(type_)),
                lambda: b.set(shared[any_type], value(any_type)),
                lambda: b.set(shared[type_], b.math("add", b.get(shared[type_]), value(type_))),
                lambda: b.node(
                    "variable/set",
                    {"variables": pair},
                    **{
                        str(pair[0]): value("float"),
                        str(pair[1]): value("float3" if is_loop else "float"),
                    },
                ),
                lambda: b.set(chance.choice([picked, count]), node()),
                lambda: seldom(b.log("{x}", x=lane)),
                lambda: seldom(b.pointer("interpolate", pointer, type_, n=node(), **curve)),
            ]
            made = chance.choices(makers, [8, 2, 2, 1, 0.4, 0.5, 0.5])[0]()
            goes_on = depth and made.op != "flow/branch" and chance.random() < 0.6
            return made.to(action(depth - 1)) if goes_on else made

        return action(2)

    seed = random.random()
    if random.random() < 0.6:
        tick = b.node("event/onTick")
        loop = b.node("flow/for", startIndex=0, endIndex=random.choice([LANES, b.get(count)]))
        tick.to(loop.to(loopBody=body(Random(seed), loop["index"], tick)))
    else:
        for lane, behaviour in product(range(LANES), range(random.choice([1, 1, 2]))):
            tick = b.node("event/onTick")
            tick.to(body(Random(seed + behaviour), lane, tick))
    after = b.math("rem", b.math("add", b.get(picked), random.choice([0, 1])), 3 * LANES)
    b.node("event/onTick").to(b.set(picked, after))
    return load(b)


def random_editor_lanes(random):
    """An editor graph with a loop over variables, and a tick listener for each of some meshes."""
    g = editor.Graph(total=0, count=editor.integer(0), v=editor.rich("Vector3", 1, 2, 3))
    operation, part = (
        random.choice(["Add", "Multiply", "Cross"]),
        random.choice(["position", "scaling"]),
    )
    name = random.choice(["total", "count"])
    loop = g.add("ForLoop", startIndex=0, endIndex=LANES, step=1)
    turned = g.add("Normalize", a=g.add(operation, a=g.get("v"), b=editor.rich("Vector3", 0, 1, 2)))
    term = random.choice([loop["index"], g.add("Dot", a=g.get("v"), b=turned)])
    more = g.add(random.choice(["Add", "Divide"]), a=random.choice([g.get(name), 2.5]), b=term)
    g.on("SceneTick", loop.to(executionFlow=g.set("v", turned).to(g.set(name, more))))
    is_summed = random.random() < 0.5
    for index in range(2 * LANES):
        mesh = editor.mesh(f"Cube {index if random.random() < 0.97 else 0}")
        moved = g.add(operation, a=g.read(mesh, part), b=editor.rich("Vector3", index, -0.0, 1e200))
        write = g.write(mesh, part, moved)
        g.on("SceneTick", write.to(g.set("v", moved)) if is_summed else write)
    return g


@contextmanager
def eager_batches():
    """Batches of a few lanes, planned at once. Gives whether each attempt to run one succeeded."""
    outcomes, run = [], Batch.run
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Batch, "run", lambda *a: outcomes.append(run(*a)) or outcomes[-1])
        limited = {"FEWEST_LANES": 2, "WORTH_PLANNING": 0, "TIMED": 1, "HOT": 1, "PAUSE": 2}
        for name, value in {**limited, "perf_counter": lambda: 0.0}.items():
            patch.setattr(running, name, value)
        yield outcomes

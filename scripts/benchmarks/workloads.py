"""Generated graphs. Where one has a variable, it sums up what a tick has computed."""

from __future__ import annotations

from math import cos, sin
from typing import TYPE_CHECKING

from flowgraph_core import Builder

if TYPE_CHECKING:  # Inside Blender only the public names can be imported.
    from flowgraph_core.formats.gltf.builder import BuilderNode, BuilderSocket

ZERO, ONE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)


def matrices(count: int) -> Builder:
    """Each tick turns every node about a pivot, by composing, multiplying and inverting."""
    b = Builder(nodes=[{"translation": [i % 20, 0, i // 20]} for i in range(count)])
    loop = b.node("flow/for", startIndex=0, endIndex=count)
    pivot = b.node("math/matCompose", translation=(3.0, 0.0, 1.0), rotation=_turn(0.3), scale=ONE)
    spin = b.node("math/matCompose", translation=ZERO, rotation=_turn(0.01), scale=ONE)
    own = b.pointer("get", "/nodes/[i]/matrix", "float4x4", i=loop["index"])
    turned = b.math("matMul", spin, b.math("matMul", b.math("inverse", pivot), own))
    parts = b.math("matDecompose", b.math("matMul", pivot, turned))
    move, turn = (
        b.pointer("set", f"/nodes/[i]/{part}", type_, i=loop["index"], value=parts[part])
        for part, type_ in (("translation", "float3"), ("rotation", "float4"))
    )
    _sum_each_tick(b, loop, b.pointer("get", "/nodes/[i]/translation", "float3", i=loop["index"]))
    loop.to(loopBody=move.to(turn, loop.flows["loopBody"]))
    return b


def world_transforms(chains: int, depth: int = 10) -> Builder:
    """Each tick turns the root of every chain, and reads where each of its nodes is."""
    b = Builder(nodes=_chains(chains, depth))
    roots = b.node("flow/for", startIndex=0, endIndex=chains)
    root = b.math("mul", roots["index"], depth)
    turned = b.math(
        "quatMul", b.pointer("get", "/nodes/[i]/rotation", "float4", i=root), _turn(0.01)
    )
    roots.to(loopBody=b.pointer("set", "/nodes/[i]/rotation", "float4", i=root, value=turned))
    b.node("event/onTick").to(roots)
    loop = b.node("flow/for", startIndex=0, endIndex=chains * depth)
    _sum_each_tick(b, loop, _position(b, loop["index"]))
    return b


def skins(count: int, joints: int = 50) -> Builder:
    """A clip keys all three parts of every joint, as exporters do, and each tick finds the tips."""
    b = Builder(nodes=_chains(count * joints // 10, 10))
    b.root["skins"] = [{"joints": [*range(i * joints, (i + 1) * joints)]} for i in range(count)]
    keys = range(31)
    times, samplers, channels = b.accessor([key / 15 for key in keys]), list[object](), []
    for index, node in enumerate(b.root["nodes"]):
        sway = 0.1 * (index % 10 == 0)
        for path, rows in (
            ("translation", [(sway * sin(key), *node["translation"][1:]) for key in keys]),
            ("rotation", [_turn(0.2 * sin(index + key / 3)) for key in keys]),
            ("scale", [ONE for _ in keys]),
        ):
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": path}})
            samplers.append({"input": times, "output": b.accessor(rows)})
    clip = f"/animations/{b.add('animations', {'samplers': samplers, 'channels': channels})}"
    start = b.node("animation/start", animation=clip, startTime=0.0, endTime=2.0, speed=1.0)
    b.node("event/onStart").to(start)
    loop = b.node("flow/for", startIndex=0, endIndex=count)
    tip = b.math("add", b.math("mul", loop["index"], joints), joints - 1)
    _sum_each_tick(b, loop, _position(b, tip))
    return b


def crowd(count: int) -> Builder:
    """That many triangles, each of which moves on every tick."""
    b = Builder()
    corners = b.accessor([ZERO, (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)])
    b.add("meshes", {"primitives": [{"attributes": {"POSITION": corners}}]})
    b.root["nodes"] = [{"mesh": 0, "translation": [i % 100, i // 100, 0]} for i in range(count)]
    loop, pointer = b.node("flow/for", startIndex=0, endIndex=count), "/nodes/[i]/translation"
    moved = b.math("add", b.pointer("get", pointer, "float3", i=loop["index"]), (0.0, 0.0, 0.01))
    loop.to(loopBody=b.pointer("set", pointer, "float3", i=loop["index"], value=moved))
    b.node("event/onTick").to(loop)
    return b


def mover(number: int) -> Builder:
    """A small asset of two moving triangles, which differs from that of any other number."""
    b = crowd(2)
    for index, node in enumerate(b.root["nodes"]):
        node["name"] = f"Mover {number} {index}"
    return b


def many_nodes(count: int) -> Builder:
    """Handlers of 100 nodes each, in chains that compute, branch and write."""
    b = Builder(nodes=[{} for _ in range(100)])
    variables = [b.variable(f"v{i}", 0.0) for i in range(100)]
    for handler in range(count // 100):
        last = b.node("event/onTick")
        for link in range(11):
            variable = variables[(handler + link) % 100]
            x = b.math("add", b.math("mul", b.math("sin", b.get(variable)), 0.5), 0.1)
            branch = b.node("flow/branch", condition=b.math("lt", x, 2.0))
            place = b.math("combine3", x, 0.0, 0.0)
            move = b.pointer("set", f"/nodes/{variable}/translation", "float3", value=place)
            last.to(branch.to(true=move))
            last = b.set(variable, x)
            move.to(last)
    return b


def _turn(angle: float) -> tuple[float, ...]:
    return (0.0, 0.6 * sin(angle / 2), 0.8 * sin(angle / 2), cos(angle / 2))


def _chains(count: int, depth: int) -> list[dict[str, object]]:
    return [
        {"translation": [0.0, 0.5, 0.1], **({"children": [i + 1]} if (i + 1) % depth else {})}
        for i in range(count * depth)
    ]


def _position(b: Builder, node: BuilderNode | BuilderSocket) -> BuilderSocket:
    world = b.pointer("get", "/nodes/[i]/globalMatrix", "float4x4", i=node)
    return b.math("matDecompose", world)["translation"]


def _sum_each_tick(b: Builder, loop: BuilderNode, vector: BuilderNode | BuilderSocket) -> None:
    total = b.variable("total", ZERO)
    loop.to(loopBody=b.set(total, b.math("add", b.get(total), vector)))
    b.node("event/onTick").to(b.set(total, ZERO), loop)

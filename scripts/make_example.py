"""Writes examples/all_lit.glb, a puzzle: a click flips a tile and its neighbours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flowgraph_core import Builder

if TYPE_CHECKING:  # Inside Blender only the public names can be imported.
    from flowgraph_core.formats.gltf.builder import BuilderNode

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "all_lit.glb"
DARK, LIT = (0.03, 0.07, 0.2, 1.0), (1.0, 0.5, 0.03, 1.0)
SOLUTION = [(0, 0), (1, 1), (2, 1)]
CELLS = [(row, column) for row in range(3) for column in range(3)]
SPRING = {"p1": (0.3, 1.6), "p2": (0.6, 1.0)}
EASE = {"p1": (0.25, 0.1), "p2": (0.25, 1.0)}
Point = tuple[float, ...]


def solid(b: Builder, rings: Sequence[Sequence[Point]]) -> dict[str, int]:
    """The attributes of a flat-shaded surface through rings of points, from the bottom up."""
    positions: list[Point] = []
    normals: list[Point] = []
    for low, high in pairwise(rings):
        for i in range(len(low)):
            for p, q, r in ((low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1])):
                u, v = ([end[k] - p[k] for k in range(3)] for end in (q, r))
                normal = [u[k - 2] * v[k - 1] - u[k - 1] * v[k - 2] for k in range(3)]
                if length := math.hypot(*normal):
                    positions += [p, q, r]
                    normals += [tuple(round(n / length, 6) + 0.0 for n in normal)] * 3
    return {"POSITION": b.accessor(positions), "NORMAL": b.accessor(normals)}


def slab(b: Builder, half: float, height: float, bevel: float) -> dict[str, int]:
    corners = ((1, 1), (1, -1), (-1, -1), (-1, 1))
    profile = [(0, 0), (half, 0), (half, height - bevel), (half - bevel, height), (0, height)]
    return solid(b, [[(x * r, y, z * r) for x, z in corners] for r, y in profile])


def star(b: Builder) -> dict[str, int]:
    spokes = [(0.9 if i % 2 else 0.38, math.tau * (i + 1) / 10) for i in range(10)]
    outline = [(round(r * math.sin(a), 6), round(-r * math.cos(a), 6), 0.0) for r, a in spokes]
    flipped = [(-x, -y, z) for x, y, z in outline]
    return solid(b, [[(0.0, 0.0, -0.22)] * 10, flipped, [(0.0, 0.0, 0.22)] * 10])


def part(
    b: Builder, name: str, shape: dict[str, int], colour: Point, **node: Any
) -> tuple[int, int]:
    """Add a node with a mesh and material of its own; return the node and the material."""
    look = {"baseColorFactor": colour, "metallicFactor": 0.0, "roughnessFactor": 0.35}
    material = b.add("materials", {"name": name, "pbrMetallicRoughness": look})
    mesh = b.add(
        "meshes", {"name": name, "primitives": [{"attributes": shape, "material": material}]}
    )
    return b.add("nodes", {"name": name, "mesh": mesh, **node}), material


def neighbours(row: int, column: int) -> list[tuple[int, int]]:
    return [(r, c) for r, c in CELLS if abs(r - row) + abs(c - column) <= 1]


def build() -> Builder:
    b = Builder()
    part(b, "Board", slab(b, 1.75, 0.2, 0.06), (0.015, 0.017, 0.025, 1.0), translation=(0, -0.2, 0))
    hidden = {
        "KHR_node_visibility": {"visible": False},
        "KHR_node_selectability": {"selectable": False},
    }
    hidden["KHR_node_hoverability"] = {"hoverable": False}
    prize, _ = part(
        b, "Star", star(b), (1.0, 0.8, 0.1, 1.0), translation=(0, 1.5, 0), extensions=hidden
    )
    turn = [
        (0.0, round(math.sin(i * math.pi / 4), 6), 0.0, round(math.cos(i * math.pi / 4), 6))
        for i in range(5)
    ]
    spin = b.animation(f"/nodes/{prize}/rotation", [0.0, 0.5, 1.0, 1.5, 2.0], turn)

    shape, moves, lit, flip = slab(b, 0.48, 0.22, 0.06), b.variable("moves", 0), {}, {}
    tiles = {}
    for row, column in CELLS:
        name, is_lit = (
            f"Tile {'ABC'[row]}{column + 1}",
            sum((row, column) in neighbours(*c) for c in SOLUTION) % 2 == 0,
        )
        place = (round(1.08 * (column - 1), 2), 0.0, round(1.08 * (row - 1), 2))
        tile, material = part(b, name, shape, LIT if is_lit else DARK, translation=place)
        tiles[row, column], lit[row, column] = tile, b.variable(f"{name} is lit", is_lit)
        state = b.get(lit[row, column])
        colour = b.node("math/select", condition=state, a=LIT, b=DARK)
        pointer = f"/materials/{material}/pbrMetallicRoughness/baseColorFactor"
        flip[row, column] = b.set(lit[row, column], b.math("not", state)).to(
            b.pointer("interpolate", pointer, "float4", value=colour, duration=0.25, **EASE)
        )
        for handler, height in (("In", 1.8), ("Out", 1.0)):
            rise = b.pointer(
                "interpolate",
                f"/nodes/{tile}/scale",
                "float3",
                value=(1.0, height, 1.0),
                duration=0.25,
                **SPRING,
            )
            b.node(f"event/onHover{handler}", {"nodeIndex": tile}).to(rise)

    solved: BuilderNode = reduce(lambda x, y: b.math("and", x, y), map(b.get, lit.values()))
    size = f"/nodes/{prize}/scale"
    celebrate = b.log("All lit in {moves} moves!", moves=b.get(moves)).to(
        b.pointer("set", size, "float3", value=(0.01, 0.01, 0.01)),
        b.pointer("interpolate", size, "float3", value=(1.0, 1.0, 1.0), duration=0.6, **SPRING),
        b.node("animation/start", animation=spin, startTime=0.0, endTime=math.inf, speed=1.0),
        b.node("event/send", {"event": b.event("solved", moves=0)}, moves=b.get(moves)),
    )
    judge = b.set(moves, b.math("add", b.get(moves), 1)).to(
        b.pointer(
            "set", f"/nodes/{prize}/extensions/KHR_node_visibility/visible", "bool", value=solved
        ),
        b.node("flow/branch", condition=solved).to(
            true=celebrate, false=b.node("animation/stop", animation=spin)
        ),
    )
    for cell, tile in tiles.items():
        flips = [flip[other] for other in neighbours(*cell)]
        b.node("event/onSelect", {"nodeIndex": tile}).to(b.sequence(*flips, judge))
    b.node("event/onStart").to(b.log("Light all nine tiles. Three clicks are enough."))
    return b


if __name__ == "__main__":
    print(build().save(EXAMPLE))

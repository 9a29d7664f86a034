"""Where the editor had the blocks."""

from collections.abc import Iterator, Mapping
from math import isfinite
from typing import Any

from ...graph import LabelledBox, SavedLayout
from ...values import is_number
from ..gltf.document import Json, dig
from .wiring import Id

STRETCH = 1.25
"""Blender has a node's inputs below its outputs, where Babylon has them side by side."""


def board_of(source: Json, title: str, nodes: Mapping[Any, int], members: range) -> SavedLayout:
    """`nodes` are by the id of their block. A member that has no place goes below the others."""
    places = {
        nodes[each["blockId"]]: (float(each["x"]), float(each["y"]))
        for each in _listed(source, "editorData/locations")
        if isinstance(each.get("blockId"), Id)
        and each["blockId"] in nodes
        and _is_placed(each, "x", "y")
    }
    frames, bottom = tuple(_frames(source, places)), max([y for _, y in places.values()], default=0)
    rest = enumerate(each for each in members if each not in places)
    spare = {node: (300.0 * (i % 6), bottom + 300.0 * (1 + i // 6)) for i, node in rest}
    return SavedLayout(
        title, {node: (x, STRETCH * y) for node, (x, y) in (places | spare).items()}, frames
    )


def _frames(source: Json, places: Mapping[int, tuple[float, float]]) -> Iterator[LabelledBox]:
    for each in _listed(source, "editorData/frames")[:100]:
        if _is_placed(each, "x", "y", "width", "height"):
            left, top, colour = each["x"], each["y"], each.get("color", ())
            inside = (
                i
                for i, (x, y) in places.items()
                if 0 <= x - left <= each["width"] and 0 <= y - top <= each["height"]
            )
            is_colour = (
                isinstance(colour, list) and len(colour) == 3 and all(map(is_number, colour))
            )
            yield LabelledBox(
                str(each.get("name", "")), tuple(colour) if is_colour else None, tuple(inside)
            )


def _listed(source: Json, path: str) -> list[Json]:
    items = dig(source, path)
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def _is_placed(item: Json, *keys: str) -> bool:
    return all(
        is_number(item.get(key)) and isfinite(item[key]) and abs(item[key]) < 1e7 for key in keys
    )

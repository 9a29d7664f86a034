"""Reads where Babylon's editor had the blocks, and the labelled boxes around them."""

from collections.abc import Iterator, Mapping
from math import isfinite

from ...graph import LabelledBox, SavedLayout
from ...values import is_number
from ..gltf.document import Json, dig
from .saved_graph import Id

STRETCH = 1.25
"""The factor on y: Blender stacks inputs and outputs, which Babylon has side by side."""


def read_layout(source: Json, title: str, nodes: Mapping[Id, int], members: range) -> SavedLayout:
    """Return the editor's layout of some nodes.

    `nodes` has their indices by block id. A member without a position goes below the others.
    """
    positions = {
        nodes[each["blockId"]]: (float(each["x"]), float(each["y"]))
        for each in _listed(source, "editorData/locations")
        if isinstance(each.get("blockId"), Id)
        and each["blockId"] in nodes
        and _has_numbers(each, "x", "y")
    }
    boxes, bottom = (
        tuple(_labelled_boxes(source, positions)),
        max([y for _, y in positions.values()], default=0),
    )
    rest = enumerate(each for each in members if each not in positions)
    spare = {node: (300.0 * (i % 6), bottom + 300.0 * (1 + i // 6)) for i, node in rest}
    return SavedLayout(
        title, {node: (x, STRETCH * y) for node, (x, y) in (positions | spare).items()}, boxes
    )


def _labelled_boxes(
    source: Json, positions: Mapping[int, tuple[float, float]]
) -> Iterator[LabelledBox]:
    for each in _listed(source, "editorData/frames")[:100]:
        if _has_numbers(each, "x", "y", "width", "height"):
            left, top, colour = each["x"], each["y"], each.get("color", ())
            inside = (
                i
                for i, (x, y) in positions.items()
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


def _has_numbers(item: Json, *keys: str) -> bool:
    return all(
        is_number(item.get(key)) and isfinite(item[key]) and abs(item[key]) < 1e7 for key in keys
    )

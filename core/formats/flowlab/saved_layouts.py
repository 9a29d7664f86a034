"""Reads where Flowlab's editor had the nodes: a layout for the top level and for each bundle."""

from collections import defaultdict

from ...graph import LabelledBox, SavedLayout
from ...values import as_int
from ..gltf.document import Json
from .payload import BUNDLE, Payload
from .values import bounded

STRETCH = 1.5, 2.6
"""The factors on x and y: our nodes stack the ports that Flowlab has side by side."""


def read_layouts(payload: Payload, first: int, title: str) -> list[SavedLayout]:
    """Return a payload's layouts. `first` is the graph's index for the payload's first node."""
    saved_nodes = payload.saved_nodes
    positions: dict[int | None, dict[int, tuple[float, float]]] = defaultdict(dict)
    titles: dict[int | None, str] = {None: title}
    for index, saved in enumerate(saved_nodes):
        position = bounded(saved.x) * STRETCH[0], bounded(saved.y) * STRETCH[1]
        positions[saved.bundles[-1] if saved.bundles else None][first + index] = position
        if saved.type == BUNDLE:
            names = (
                saved_nodes[each].text("name")[:60] or "Bundle" for each in (*saved.bundles, index)
            )
            titles[index] = " / ".join((title, *names))
    boxes = defaultdict(list)
    for each in payload.boxes:
        owner, ids = payload.index_of(each.get("group")), each.get("nodeIds")
        indices = map(payload.index_of, ids if isinstance(ids, list) else ())
        nodes = dict.fromkeys(first + index for index in indices if index is not None)
        boxes[owner].append(
            _labelled_box(each, tuple(node for node in nodes if node in positions[owner]))
        )
    return [
        SavedLayout(name, positions[owner], tuple(boxes[owner])) for owner, name in titles.items()
    ]


def _labelled_box(given: Json, nodes: tuple[int, ...]) -> LabelledBox:
    label, packed = given.get("label"), as_int(given.get("color"))
    colour = None if packed is None else tuple((packed >> by & 255) / 255 for by in (16, 8, 0))
    return LabelledBox(label if isinstance(label, str) else "", colour, nodes)

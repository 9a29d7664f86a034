"""The workspaces of a payload: its top level, and the inside of each bundle."""

from collections import defaultdict

from ...graph import LabelledBox, SavedLayout
from ...values import as_int
from ..gltf.document import Json
from .payload import BUNDLE, Payload
from .values import bounded

STRETCH = 1.5, 2.6
"""A card here has a row for each input and each output, where Flowlab's has them side by side."""


def boards_of(payload: Payload, first: int, title: str) -> list[SavedLayout]:
    """`first` is the graph's index for the payload's first node."""
    entries = payload.entries
    places: dict[int | None, dict[int, tuple[float, float]]] = defaultdict(dict)
    titles: dict[int | None, str] = {None: title}
    for index, entry in enumerate(entries):
        place = bounded(entry.x) * STRETCH[0], bounded(entry.y) * STRETCH[1]
        places[entry.bundles[-1] if entry.bundles else None][first + index] = place
        if entry.type == BUNDLE:
            names = (
                entries[each].text("name")[:60] or "Bundle" for each in (*entry.bundles, index)
            )
            titles[index] = " / ".join((title, *names))
    frames = defaultdict(list)
    for each in payload.frames:
        owner, ids = payload.index_of(each.get("group")), each.get("nodeIds")
        indices = map(payload.index_of, ids if isinstance(ids, list) else ())
        nodes = dict.fromkeys(first + index for index in indices if index is not None)
        frames[owner].append(_frame(each, tuple(node for node in nodes if node in places[owner])))
    return [
        SavedLayout(name, places[owner], tuple(frames[owner])) for owner, name in titles.items()
    ]


def _frame(given: Json, nodes: tuple[int, ...]) -> LabelledBox:
    label, packed = given.get("label"), as_int(given.get("color"))
    colour = None if packed is None else tuple((packed >> by & 255) / 255 for by in (16, 8, 0))
    return LabelledBox(label if isinstance(label, str) else "", colour, nodes)

"""The pages that the user has arranged or edited, as the asset stores them."""

import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ...core.graph import Graph
from ...core.view.outline import Page
from ...core.view.page_layout import End, PageLayout, Place, undrawn


class Kept(NamedTuple):
    places: dict[int, Place]
    folded: set[End]
    """The links between its nodes that are not drawn."""


def members(stored: Any, graph: int) -> dict[int, list[list[int]]]:
    """By handler, the nodes of each part."""
    records = ((*map(int, each.name.split()), each.json) for each in stored.pages)
    return {
        int(handler): [part["nodes"] for part in json.loads(str(text))]
        for own, handler, text in records
        if own == graph
    }


def read(stored: Any, graph: int, page: Page) -> Kept | None:
    parts = _parts(stored, graph, page)
    if page.part >= len(parts) or "places" not in (part := parts[page.part]):
        return None
    places = dict(zip(part["nodes"], map(tuple, part["places"]), strict=True))
    return Kept(places, set(map(tuple, part["folded"])))


def is_kept(stored: Any, graph: int, page: Page) -> bool:
    return read(stored, graph, page) is not None


def begin(
    stored: Any, index: int, page: Page, nodes: list[list[int]], sheet: PageLayout, graph: Graph
) -> None:
    """The handler's other parts keep their nodes from now on too."""
    parts = _parts(stored, index, page)
    parts += [{"nodes": each} for each in nodes[len(parts) :]]
    places = {node: (card.x, card.y) for node, card in sheet.boxes.items()}
    parts[page.part : page.part + 1] = [_part(Kept(places, undrawn(graph, sheet)))]
    _store(stored, index, page, parts)


def update(
    stored: Any,
    graph: int,
    page: Page,
    placed: Mapping[int, Place] = {},
    unfolded: Collection[End] = (),
) -> None:
    kept, parts = read(stored, graph, page), _parts(stored, graph, page)
    assert kept
    parts[page.part] = _part(Kept({**kept.places, **placed}, kept.folded.difference(unfolded)))
    _store(stored, graph, page, parts)


def _part(kept: Kept) -> dict[str, Any]:
    return {
        "nodes": [*kept.places],
        "places": [*kept.places.values()],
        "folded": sorted(kept.folded),
    }


def _parts(stored: Any, graph: int, page: Page) -> list[Any]:
    record = stored.pages.get(f"{graph} {page.handler}")
    return list(json.loads(record.json)) if record else []


def _store(stored: Any, graph: int, page: Page, parts: list[Any]) -> None:
    name = f"{graph} {page.handler}"
    record = stored.pages.get(name) or stored.pages.add()
    record.name, record.json = name, json.dumps(parts)

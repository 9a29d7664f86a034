"""`window_manager.flowgraph_lists`: the rows that the editor's lists and its event form show."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import (
    CollectionProperty,
    IntProperty,
    StringProperty,
)

from ...core.diagnostics import printable
from ...core.formats.gltf.editing.draft import living
from ...core.values import to_text
from ...core.view.outline import Page
from . import editor_state
from .editor_state import EditorState
from .rows import Argument, EventRow, OutlineRow, ValueRow

MOST_FOUND = 500


def lists() -> Any:
    manager: Any = bpy.context.window_manager
    return manager.flowgraph_lists


def fill(shown: EditorState) -> None:
    """For another graph, or after its handlers, variables or events have changed."""
    rows, header = lists(), shown.draft.header
    if (rows.asset, rows.listing) == (shown.identity, shown.listing):
        return
    if rows.asset != shown.identity:
        rows.watches.clear()
        rows.search = rows.heading = ""
    rows.asset, rows.listing = shown.identity, shown.listing
    for kind in ("variable", "event"):
        kept = living(header, kind)
        for row, index in zip(_resized(getattr(rows, f"{kind}s"), len(kept)), kept, strict=True):
            row.name, row[kind] = printable(getattr(shown.names, kind)(index)), index
    rows.event = max(min(rows.event, len(rows.events) - 1), 0)
    if rows.search or not rows.heading:
        _on_search(rows, None)


def chosen_event() -> int | None:
    rows = lists()
    return int(rows.events[rows.event].event) if 0 <= rows.event < len(rows.events) else None


def _resized(rows: Any, count: int) -> Any:
    """A row that stays may have a field that is being typed in."""
    while len(rows) > count:
        rows.remove(len(rows) - 1)
    while len(rows) < count:
        rows.add()
    return rows


def list_nodes(shown: EditorState, nodes: list[int], heading: str) -> None:
    rows, read = lists(), shown.read
    cut = f" (the first {MOST_FOUND})" if len(nodes) > MOST_FOUND else ""
    rows.heading = printable(f"{len(nodes):,} {heading}{cut}")
    _list_entries((node, shown.names.caption(node, read)) for node in nodes[:MOST_FOUND])


def watch(shown: EditorState, pointers: Iterable[str]) -> None:
    rows = lists()
    known = {row.pointer for row in rows.watches}
    for pointer in pointers:
        if pointer not in known:
            row = rows.watches.add()
            row.name, row.pointer = printable(shown.names.pointer(pointer)), pointer
            rows.watch = len(rows.watches) - 1


def mark_page(shown: EditorState) -> None:
    rows = lists()
    if not rows.heading:
        nodes = [each.node for each in rows.entries]
        wanted = [each for each in (shown.focus, shown.page.handler) if each in nodes]
        rows.marked = nodes.index(wanted[0]) if wanted else -1


def _list_entries(entries: Iterable[tuple[int, str]]) -> None:
    rows = lists()
    rows.entries.clear()
    rows.marked = -1
    for node, text in entries:
        row = rows.entries.add()
        row.name, row.node = printable(text), node


def _on_search(rows: Any, _context: Any) -> None:
    if shown := editor_state.opened.current:
        if rows.search.strip():
            list_nodes(shown, shown.outline.search(rows.search), "found")
        else:
            rows.heading = ""
            _list_entries((each, shown.outline.title(each)) for each in shown.outline.handlers)
            mark_page(shown)


def _choose_entry(rows: Any, place: int) -> None:
    rows.marked = place
    if (shown := editor_state.opened.current) and 0 <= place < len(rows.entries):
        if rows.heading:
            shown.show(rows.entries[place].node)
        else:
            handler = rows.entries[place].node
            shown.turn_to(Page(handler))
            shown.focus = handler if handler in shown.sheet.boxes else shown.focus


def _on_event(rows: Any, _context: Any) -> None:
    shown, index = editor_state.opened.current, chosen_event()
    values = shown.graph.events[index].values if shown and index is not None else {}
    for row, (name, value) in zip(
        _resized(rows.arguments, len(values)), values.items(), strict=True
    ):
        row.name, row.event, row.socket = printable(name), index, name
        row.text = to_text(value.initial).replace("NaN", "0")


class EditorLists(bpy.types.PropertyGroup):
    asset: StringProperty(description="Tells which asset the rows are of")
    listing: IntProperty(description="Tells which state of it")
    search: StringProperty(
        name="Search",
        description="Find nodes by index, operation, object, variable or event",
        update=_on_search,
        options={"TEXTEDIT_UPDATE"},
    )
    heading: StringProperty(description="What the outline lists, if not the handlers")
    entries: CollectionProperty(type=OutlineRow)
    marked: IntProperty(default=-1)
    entry: IntProperty(
        name="Show",
        description="Click to show it in the editor",
        get=lambda rows: rows.marked,
        set=_choose_entry,
    )
    variables: CollectionProperty(type=ValueRow)
    variable: IntProperty(name="Variable", description="Click to see who wrote it last")
    watches: CollectionProperty(type=ValueRow)
    watch: IntProperty(name="Property", description="Click to see who wrote it last")
    fault: StringProperty(description="Why the last value that was typed was refused")
    events: CollectionProperty(type=EventRow)
    event: IntProperty(
        name="Event", description="Click to edit it, or to send it during Play", update=_on_event
    )
    arguments: CollectionProperty(type=Argument)


CLASSES = (EditorLists,)

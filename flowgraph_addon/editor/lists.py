"""`window_manager.flowgraph_lists`: the rows that the editor's lists and its event form show."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    IntProperty,
    StringProperty,
)

from ...core.diagnostics import printable
from ...core.values import from_text, to_text
from ...core.view.outline import Page
from ..playback import viewport
from . import desk
from .desk import Desk

MOST_FOUND = 500


def lists() -> Any:
    manager: Any = bpy.context.window_manager
    return manager.flowgraph_lists


def fill(shown: Desk) -> None:
    """For another asset or graph."""
    rows = lists()
    if rows.asset == shown.identity:
        return
    rows.asset = shown.identity
    for collection in (rows.variables, rows.watches, rows.events):
        collection.clear()
    for index in range(len(shown.graph.variables)):
        row = rows.variables.add()
        row.name, row.variable = printable(shown.names.variable(index)), index
    for index in range(len(shown.graph.events)):
        rows.events.add().name = printable(f"{shown.names.event(index)} [{index}]")
    rows.event = rows.events[0].name if rows.events else ""
    rows.search = ""


def list_nodes(shown: Desk, nodes: list[int], heading: str) -> None:
    rows, read = lists(), shown.live.input if shown.live else None
    cut = f" (the first {MOST_FOUND})" if len(nodes) > MOST_FOUND else ""
    rows.heading = printable(f"{len(nodes):,} {heading}{cut}")
    _list_entries((node, shown.names.caption(node, read)) for node in nodes[:MOST_FOUND])


def watch(shown: Desk, pointers: Iterable[str]) -> None:
    rows = lists()
    known = {row.pointer for row in rows.watches}
    for pointer in pointers:
        if pointer not in known:
            row = rows.watches.add()
            row.name, row.pointer = printable(shown.names.pointer(pointer)), pointer
            rows.watch = len(rows.watches) - 1


def mark_page(shown: Desk) -> None:
    rows = lists()
    if not rows.heading and shown.page:
        rows.marked = shown.outline.handlers.index(shown.page.handler)


def _list_entries(entries: Iterable[tuple[int, str]]) -> None:
    rows = lists()
    rows.entries.clear()
    rows.marked = -1
    for node, text in entries:
        row = rows.entries.add()
        row.name, row.node = printable(text), node


def _on_search(rows: Any, _context: Any) -> None:
    if shown := desk.current:
        if rows.search.strip():
            list_nodes(shown, shown.outline.search(rows.search), "found")
        else:
            rows.heading = ""
            _list_entries((each, shown.outline.title(each)) for each in shown.outline.handlers)
            mark_page(shown)


def _choose_entry(rows: Any, place: int) -> None:
    rows.marked = place
    if (shown := desk.current) and 0 <= place < len(rows.entries):
        if rows.heading:
            shown.show(rows.entries[place].node)
        else:
            shown.turn_to(Page(rows.entries[place].node))


def _on_event(rows: Any, _context: Any) -> None:
    rows.arguments.clear()
    if (shown := desk.current) and (index := rows.events.find(rows.event)) >= 0:
        for name, value in shown.graph.events[index].values.items():
            row = rows.arguments.add()
            row.name, row.text = printable(f"{name} ({value.type})"), to_text(value.initial)


class Entry(bpy.types.PropertyGroup):
    node: IntProperty()


class Argument(bpy.types.PropertyGroup):
    text: StringProperty(name="Value", description="Such as 3, true, (1, 0, 0) or /nodes/2")


def _get_text(row: Any) -> str:
    shown = desk.current
    return printable(to_text(row.read(shown))) if shown else ""


def _set_text(row: Any, text: str) -> None:
    shown, rows = desk.current, lists()
    if shown and shown.actor and shown.live and text != _get_text(row):
        try:
            shown.actor.change(row.key, from_text(row.type_in(shown), text))
            rows.fault = ""
        except (LookupError, ValueError) as why:
            rows.fault = f"{row.name} was not changed: {why}."
        viewport.refresh()


class ValueRow(bpy.types.PropertyGroup):
    """A variable, or a watched pointer."""

    variable: IntProperty(default=-1)
    pointer: StringProperty()
    text: StringProperty(
        name="Value", description="During Play, type a new value", get=_get_text, set=_set_text
    )
    flag: BoolProperty(
        name="Value",
        get=lambda row: _get_text(row) == "true",
        set=lambda row, is_on: _set_text(row, to_text(is_on)),
    )

    @property
    def key(self) -> Any:
        return self.pointer or self.variable

    def read(self, shown: Desk) -> Any:
        try:
            player = shown.values
            return player.get(self.pointer) if self.pointer else player.variables[self.variable]
        except LookupError:
            return "nothing"

    def type_in(self, shown: Desk) -> str:
        if not self.pointer:
            return str(shown.graph.variables[self.variable].type)
        found = shown.asset.scene.find(self.pointer)
        return found.type if found else ""


class Lists(bpy.types.PropertyGroup):
    asset: StringProperty(description="Tells which asset the rows are of")
    search: StringProperty(
        name="Search",
        description="Find nodes by index, operation, object, variable or event",
        update=_on_search,
        options={"TEXTEDIT_UPDATE"},
    )
    heading: StringProperty(description="What the outline lists, if not the handlers")
    entries: CollectionProperty(type=Entry)
    marked: IntProperty(default=-1)
    entry: IntProperty(name="Show", get=lambda rows: rows.marked, set=_choose_entry)
    variables: CollectionProperty(type=ValueRow)
    variable: IntProperty(name="Variable")
    watches: CollectionProperty(type=ValueRow)
    watch: IntProperty(name="Property")
    fault: StringProperty(description="Why the last value that was typed was refused")
    events: CollectionProperty(type=Entry)
    event: StringProperty(name="Event", update=_on_event)
    arguments: CollectionProperty(type=Argument)


CLASSES = (Entry, Argument, ValueRow, Lists)

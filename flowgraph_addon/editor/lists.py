"""`window_manager.flowgraph_lists`: the rows that the editor's lists and its event form show."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty
from bpy.types import Context

from ...core.diagnostics import printable
from ...core.values import to_text
from ...core.view.outline import Page
from .. import file_state
from ..playback.property_addresses import PropertyAddress
from . import outline_entries
from .debug_model import DebugModel
from .editor_state import EditorState, opened
from .outline_entries import MOST_LISTED, OutlineEntry
from .rows import EventArgument, EventRow, OutlineRow, ValueRow


@dataclass
class ListedRows:
    """What the rows were last filled from."""

    identity: str = ""
    outlined: object = None
    model: DebugModel | None = None
    use: object = None
    entries: list[OutlineEntry] = field(default_factory=list)


state = file_state.part(ListedRows)


def lists() -> "EditorLists":
    return bpy.context.window_manager.flowgraph_lists  # type: ignore[union-attr, no-any-return]


def fill(shown: EditorState) -> bool:
    """Bring the rows up to date. Says whether there was any need."""
    rows, model = lists(), shown.model
    if state.identity != shown.identity:
        state.identity, state.outlined, state.model = shown.identity, None, None
        for each in (rows.watches, rows.variables, rows.events):
            each.clear()
        rows.search = rows.heading = rows.fault = ""
    outlined = shown.tree, shown.viewer, shown.use, shown.is_asset and model
    is_outlined = outlined == state.outlined
    if not is_outlined and (rows.search or not rows.heading):
        _on_search(rows, bpy.context)
    state.outlined = outlined
    if model is None or (model, shown.use) == (state.model, state.use):
        return not is_outlined
    _list_members(shown, model)
    if state.model and not shown.is_asset:
        _follow_indices(state.model, model)
    state.model, state.use = model, shown.use
    return True


def list_entries(entries: list[OutlineEntry], heading: str = "") -> None:
    """Fill the Outline. A heading says what the entries are, if they are not the handlers."""
    rows, is_cut = lists(), bool(heading) and len(entries) > MOST_LISTED
    cut = f" (the first {MOST_LISTED})" if is_cut else ""
    rows.heading = printable(f"{len(entries):,} {heading}{cut}") if heading else ""
    listed = entries[:MOST_LISTED] if is_cut else entries
    rows.marked = rows.marked if listed == state.entries else -1
    state.entries = listed
    _resize(rows.entries, len(listed))
    for place, (row, entry) in enumerate(zip(rows.entries, listed, strict=True)):
        row.name, row.node, row.place = printable(entry.text), entry.number, place


def watch(model: DebugModel, pointers: Iterable[str]) -> None:
    """Add some properties to those that are watched."""
    rows = lists()
    known = {row.pointer for row in rows.watches}
    for pointer in pointers:
        if pointer not in known:
            row = rows.watches.add()
            row.name, row.pointer = printable(model.names.pointer(pointer)), pointer
            rows.watch = len(rows.watches) - 1


def chosen_event() -> int | None:
    rows = lists()
    return int(rows.events[rows.event].event) if 0 <= rows.event < len(rows.events) else None


def _list_members(shown: EditorState, model: DebugModel) -> None:
    rows, variables = lists(), model.sources.variables_of(shown.use)
    _resize(rows.variables, len(variables))
    for row, (name, index) in zip(rows.variables, variables.items(), strict=True):
        row.name, row.variable = name, index
    events = model.sources.events_of(shown.use)
    _resize(rows.events, len(events))
    for row, index in zip(rows.events, events, strict=True):
        row.name, row.event = printable(model.names.event(index)), index
    rows.event = max(min(rows.event, len(rows.events) - 1), 0)


def _follow_indices(old: DebugModel, new: DebugModel) -> None:
    """Keep watching the same data-blocks, which another compile may have numbered differently."""
    rows = lists()
    addresses = [PropertyAddress.of(row.pointer, old.program.scene_map) for row in rows.watches]
    pointers = [each.pointers_in(new.program.scene_map)[:1] for each in addresses]
    if pointers != [[row.pointer] for row in rows.watches]:
        rows.watches.clear()
        watch(new, (pointer for each in pointers for pointer in each))


def _resize(rows: "bpy.types.bpy_prop_collection_idprop[ValueRow]", count: int) -> None:
    """Add or remove rows at the end. One that stays may have a field that is being typed in."""
    while len(rows) > count:
        rows.remove(len(rows) - 1)
    while len(rows) < count:
        rows.add()


def _on_search(rows: "EditorLists", context: Context) -> None:
    shown = opened.current
    if shown and context.scene and rows.search.strip():
        list_entries(outline_entries.found(shown, context.scene, rows.search), "found")
    elif shown:
        list_entries(outline_entries.handlers(shown))


def _choose_entry(rows: "EditorLists", place: int) -> None:
    rows.marked, shown, scene = place, opened.current, bpy.context.scene
    if shown is None or scene is None or not 0 <= place < len(state.entries):
        return
    _, address, number = state.entries[place]
    if shown.viewer and not rows.heading:
        shown.turn_to(Page(number))
    elif address:
        shown.show(address, scene)


def _on_event(rows: "EditorLists", _context: Context) -> None:
    model, index = opened.current.model if opened.current else None, chosen_event()
    values = model.graph.events[index].values if model and index is not None else {}
    if [row.name for row in rows.arguments] != [*map(printable, values)]:
        rows.arguments.clear()
        for name, value in values.items():
            row = rows.arguments.add()
            row.name, row.text = printable(name), to_text(value.initial).replace("NaN", "0")


class EditorLists(bpy.types.PropertyGroup):
    search: StringProperty(
        name="Search",
        description="Find nodes by label, index, operation, object, variable, event or constant",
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
    event: IntProperty(name="Event", description="Click to send it during Play", update=_on_event)
    arguments: CollectionProperty(type=EventArgument)


CLASSES = (EditorLists,)

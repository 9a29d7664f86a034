"""What the editor has open. It keeps no Blender data, which undo could take away."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

import bpy

from ...core import Debugger, FlowgraphError
from ...core.formats.gltf.editing.draft import Draft
from ...core.graph import FAN_OUT
from ...core.view.names import Names, Reader
from ...core.view.outline import MAIN, Outline, Page
from ...core.view.page_layout import BoxSocket, PageLayout, arrange
from ...core.view.saved_layouts import SavedLayoutOutline
from .. import file_state
from ..bindings.binding import BindingContext
from ..io import drafts
from ..io.objects import object_names
from ..io.stored import assets_in
from ..playback import current_session, viewport
from ..playback.running_asset import RunningAsset
from ..ui.settings import chosen_asset
from . import pages


class EditorState:
    def __init__(self, collection: Any, scene: Any) -> None:
        """Raises FlowgraphError if there is no graph to show."""
        self.uid: int = collection.session_uid
        self.graph_index = int(collection.flowgraph.graph)
        self.identity = token_hex(8)
        """Marks the Blender data that was made for it, unlike any that a file brings."""
        self.reached: set[int] | None = None
        """None while there is no run to tell."""
        self.focus: int | None = None
        """The node that the editors have yet to select and bring into view."""
        self.is_framed = False
        """Whether the editors have been zoomed to suit the page."""
        self.version = self.listing = 0
        """Rise when the page has changed, and when the handlers, variables or events may have."""
        self.revision = "unread"
        self._named: object = None
        """The scene model that `names` is of."""
        self._outline: Outline | None = None
        self.page, self.part_count, self.sheet = Page(MAIN), 1, PageLayout({}, [])
        self.catch_up(collection.flowgraph, scene)
        self.turn_to(Page(self.outline.handlers[0]))

    @property
    def stored(self) -> Any:
        scene = bpy.context.scene
        return next((c.flowgraph for c in assets_in(scene) if c.session_uid == self.uid), None)

    @property
    def is_editable(self) -> bool:
        return self.graph.format.is_editable

    @property
    def outline(self) -> Outline:
        if self._outline is None:
            kept = pages.members(self.stored, self.graph_index)
            kind = SavedLayoutOutline if self.graph.saved_layouts else Outline
            self._outline = kind(self.graph, self.draft.scene, self.names, kept)
        return self._outline

    @property
    def running(self) -> RunningAsset | None:
        """The asset in the present or the last run of Play, if that was debugged."""
        assets = current_session.state.last.assets if current_session.state.last else ()
        wanted = (self.uid, self.revision, self.graph_index)
        own = (a for a in assets if (a.uid, a.revision, a.player.graph_index) == wanted)
        return next((running for running in own if running.debugger), None)

    @property
    def live(self) -> Debugger | None:
        """The debugger, during Play."""
        return self.last if viewport.state.play else None

    @property
    def last(self) -> Debugger | None:
        """The same, also after Stop."""
        running = self.running
        return running.debugger if running else None

    @property
    def read(self) -> Reader | None:
        live = self.live
        return live.input if live else None

    def catch_up(self, stored: Any, scene: Any, is_own_edit: bool = False) -> None:
        """With what is stored, after an edit or an undo. Raises FlowgraphError."""
        if stored.revision == self.revision:
            return
        stored.load_source()
        self.draft = draft = drafts.open_draft(stored, self.graph_index)
        self.revision, self._outline = stored.revision, None
        if not is_own_edit or self._named is not draft.scene:
            self.graph, self._named = draft.graph, draft.scene
            self.rename(stored, scene)
        self.lay_out(stored)

    def rename(self, stored: Any, scene: Any) -> None:
        """Call things what the outliner calls them now."""
        model = self.draft.scene
        self.names = Names(self.graph, model, object_names(BindingContext(stored, model, scene)))
        self._outline = None
        self.listing += 1

    @contextmanager
    def editing(self) -> Iterator[Draft]:
        """Ends Play, and stores what is done to the draft. The page keeps its arrangement."""
        if not self.is_editable:
            raise ValueError(f"a {self.graph.format.name} graph is edited in its own editor")
        if viewport.state.play:
            viewport.stop()
        stored, scene = self.stored, bpy.context.scene
        self.catch_up(stored, scene)
        self.keep(stored)
        draft, header = self.draft, self.draft.header
        handlers = {index for index in self.sheet.boxes if self.graph.nodes[index].is_handler}
        try:
            yield draft
        finally:
            changed = [i for i in draft.changed if i in handlers or self.graph.nodes[i].is_handler]
            self.listing += bool(changed) or draft.header is not header
            if draft.changed or draft.header is not header:
                drafts.save(stored, self.graph_index)
            self.catch_up(stored, scene, is_own_edit=True)

    def keep(self, stored: Any, **changes: Any) -> None:
        """Store the page's arrangement, with any changes that `pages.update` takes."""
        if not pages.is_kept(stored, self.graph_index, self.page):
            parts = self.outline.parts(self.page.handler)
            pages.begin(stored, self.graph_index, self.page, parts, self.sheet, self.graph)
        if changes:
            pages.update(stored, self.graph_index, self.page, **changes)
            self._outline = None
            self.lay_out(stored)

    def lay_out(self, stored: Any) -> None:
        nodes = self.draft.nodes
        if kept := pages.read(stored, self.graph_index, self.page):
            places = {i: at for i, at in kept.places.items() if i < len(nodes) and nodes[i]}
            self.sheet = arrange(self.graph, self.names, places, kept.folded)
        else:
            parts = self.outline.parts(self.page.handler)
            self.page = self.page._replace(part=min(self.page.part, len(parts) - 1))
            self.sheet = self.outline.lay_out(self.page)
        self.version += 1

    def turn_to(self, page: Page) -> None:
        if (
            page.handler in range(len(self.graph.nodes))
            and page.handler not in self.outline.kept
            and self.graph.nodes[page.handler].is_handler
            and not page.part
        ):
            page = self.outline.page_of(page.handler)
        self.page, self.part_count = page, len(self.outline.parts(page.handler))
        self.is_framed = False
        self.lay_out(self.stored)
        self.focus = next(iter(self.sheet.boxes), None)

    def show(self, node: int, *handlers: int) -> None:
        """Under one of some handlers if it can be, or else without leaving the page."""
        node = self.graph.nodes[node].origin if self.graph.nodes[node].op == FAN_OUT else node
        if self.draft.nodes[node]:
            page = self.outline.page_of(node, *handlers, self.page.handler)
            if page != self.page:
                self.turn_to(page)
            self.focus = node

    def port(self, node: int, socket: Any) -> BoxSocket | None:
        card = self.sheet.boxes.get(node)
        ports = (card.outputs if socket.is_output else card.inputs) if card else []
        return next((port for port in ports if port[:2] == (socket.key, socket.carries)), None)


@dataclass
class OpenedGraph:
    """The graph that the editor has open."""

    current: EditorState | None = None
    refusal: str = ""
    """Why there is none."""
    refused: tuple[int, int, str] | None = None
    """The asset, graph and revision that the refusal is for."""


opened = file_state.part(OpenedGraph)


def close() -> None:
    opened.current = opened.refused = None


def open_asset(context: Any, uid: int = 0) -> EditorState | None:
    """The desk for an asset: by default the open one, or else that of the active object."""
    assets = {each.session_uid: each for each in assets_in(context.scene)}
    collection = assets.get(uid or (opened.current.uid if opened.current else 0))
    if collection is None and assets:
        collection = chosen_asset(context).id_data
    if collection is None:
        opened.current, opened.refusal, opened.refused = None, "This scene has no graph.", None
        return None
    stored = collection.flowgraph
    wanted = (collection.session_uid, stored.graph, stored.revision)
    try:
        if opened.current and (opened.current.uid, opened.current.graph_index) == wanted[:2]:
            opened.current.catch_up(stored, context.scene)
        else:
            opened.current = (
                None if wanted == opened.refused else EditorState(collection, context.scene)
            )
    except FlowgraphError as fault:
        opened.refused = wanted
        opened.current, opened.refusal = (
            None,
            f"The graph cannot be shown. {fault.diagnostics[0].message}",
        )
    return opened.current

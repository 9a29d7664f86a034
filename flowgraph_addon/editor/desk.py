"""What the editor has open. It keeps no Blender data, which undo could take away."""

from functools import cached_property
from secrets import token_hex
from typing import Any

from ...core import Debugger, FlowgraphError
from ...core.view.names import Names
from ...core.view.outline import Outline, Page
from ...core.view.sheet import Port, lay_out
from ..bindings.site import Site
from ..io.objects import object_names
from ..io.stored import assets_in
from ..playback import control, viewport
from ..playback.actor import Actor
from ..ui.settings import chosen_asset


class Desk:
    def __init__(self, collection: Any, scene: Any) -> None:
        """Raises FlowgraphError if the graph cannot play."""
        stored = collection.flowgraph
        self.uid: int = collection.session_uid
        self.asset, self.graph_index = stored.load(), int(stored.graph)
        self.graph, model = self.asset.graph(self.graph_index), self.asset.scene
        self.names = Names(self.graph, model, object_names(Site(stored, model, scene)))
        self.outline = Outline(self.graph, model, self.names)
        self.identity = token_hex(8)
        """Marks the Blender data that was made for it, unlike any that a file or an undo brings."""
        self.reached: set[int] | None = None
        """None while there is no run to tell."""
        self.focus: int | None = None
        """The node that the editors have yet to select and bring into view."""
        self.page: Page | None = None
        self.turn_to(Page(self.outline.handlers[0]) if self.outline.handlers else None)

    @property
    def actor(self) -> Actor | None:
        """The asset in the present or the last run of Play, if that was debugged."""
        actors = control.last.actors if control.last else ()
        own = (a for a in actors if a.uid == self.uid and a.player.graph is self.graph)
        return next((actor for actor in own if actor.debugger), None)

    @property
    def live(self) -> Debugger | None:
        """The debugger, during Play."""
        actor = self.actor if viewport.play else None
        return actor.debugger if actor else None

    @property
    def last(self) -> Debugger | None:
        """The same, also after Stop."""
        actor = self.actor
        return actor.debugger if actor else None

    @property
    def values(self) -> Debugger:
        """Whom to ask for values. Without Play, they are those before the start."""
        return self.live or self._idle

    def stored(self, scene: Any) -> Any:
        return next((c.flowgraph for c in assets_in(scene) if c.session_uid == self.uid), None)

    def turn_to(self, page: Page | None) -> None:
        nodes = self.outline.nodes(page) if page else []
        if page != self.page or page is None:
            self.page, self.sheet = page, lay_out(self.graph, self.names, nodes)
        self.focus = nodes[0] if nodes else None

    def show(self, node: int, *handlers: int) -> None:
        """Under one of some handlers if it can be, or else without leaving the page."""
        present = [self.page.handler] if self.page else []
        self.turn_to(self.outline.page_of(node, *handlers, *present))
        self.focus = node

    def port(self, node: int, socket: Any) -> Port | None:
        card = self.sheet.cards.get(node)
        ports = (card.outputs if socket.is_output else card.inputs) if card else []
        return ports[socket.port] if socket.port < len(ports) else None

    @cached_property
    def _idle(self) -> Debugger:
        idle = Debugger(self.asset, graph=self.graph_index)
        idle.names = self.names
        return idle


current: Desk | None = None
refusal = ""
"""Why there is none."""


def open_asset(context: Any, uid: int = 0) -> Desk | None:
    """The desk for an asset: by default the open one, or else that of the active object."""
    global current, refusal
    assets = {each.session_uid: each for each in assets_in(context.scene)}
    collection = assets.get(uid or (current.uid if current else 0))
    if collection is None and assets:
        collection = chosen_asset(context).id_data
    try:
        if collection is None:
            current, refusal = None, "Import a glTF file that has a behaviour graph."
        elif not (current and _shows(current, collection)):
            current = Desk(collection, context.scene)
    except FlowgraphError as fault:
        current, refusal = None, f"The graph cannot play. {fault.diagnostics[0].message}"
    return current


def _shows(desk: Desk, collection: Any) -> bool:
    stored = collection.flowgraph
    return (desk.uid, desk.graph_index) == (collection.session_uid, stored.graph)

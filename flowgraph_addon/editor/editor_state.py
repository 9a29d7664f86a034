"""What the editor has open. It keeps no Blender data, which undo could take away."""

from __future__ import annotations

from dataclasses import dataclass
from secrets import token_hex

import bpy
from bpy.types import NodeTree, Scene

from ...core import Debugger, FlowgraphError
from ...core.authoring.model import Tree, TreeNode, Use
from ...core.debug.source_map import (
    IndexMap,
    NodeAddress,
    SourceMap,
    UseId,
    group_at,
    places_of,
    walk,
)
from ...core.debug.tree_outline import caption_of
from ...core.view.names import Names, Reader
from ...core.view.outline import Page
from .. import file_state
from ..compiling import edited_graphs
from ..compiling.objects import object_names
from ..compiling.program import Program, build_program, sources_in
from ..compiling.program_sources import ProgramSource, uses_in
from ..nodes.reading import edit_count, read_tree
from ..playback import current_session, debugging, viewport
from ..playback.running_asset import RunningAsset
from ..storage.stored import StoredAsset, stored_in
from .debug_model import DebugModel, use_name
from .viewer_pages import ViewerPages


class EditorState:
    """One program, and the place in it that is shown: a use, a tree, and the groups entered."""

    def __init__(self, source: ProgramSource) -> None:
        self.uid, self.instance, stored = source.uid, source.instance, source.stored
        self.is_asset, self.graph_index = stored is not None, stored.chosen_graph if stored else 0
        self.identity = token_hex(8)
        """Marks the Blender data that was made for it, unlike any that a file brings."""
        self.use, self.groups = UseId(instance=self.instance), tuple[str, ...]()
        self.tree: Tree | None = None
        """The outermost tree, as it was at the last look; None in the viewer."""
        self.viewer: ViewerPages | None = None
        self.focus: str | None = None
        """The node that the editor has yet to select and bring into view."""
        self.is_framed = False
        """Whether the editor has been zoomed to suit the tree or the page."""
        self.visited: set[int] = set()
        """The ids of the trees that have been shown. Blender remembers its view of those."""
        self.wants_model = False
        """Whether a panel is waiting for `build_model`."""
        self._model: DebugModel | None = None
        self._modelled: object = None
        self._played: tuple[RunningAsset, object] | None = None

    @property
    def stored(self) -> StoredAsset | None:
        own = (each for each in bpy.data.collections if each.session_uid == self.uid)
        return next(map(stored_in, own), None) if self.is_asset else None

    @property
    def group(self) -> Tree | None:
        """The tree whose nodes are shown."""
        return group_at(self.tree, self.groups) if self.tree else None

    @property
    def playing(self) -> RunningAsset | None:
        """The program in the present or the last run, whatever has been edited since."""
        session, wanted = current_session.state.last, (self.uid, self.instance, self.graph_index)
        own = (
            each
            for each in (session.assets if session else ())
            if (each.program.uid, each.program.instance, each.program.graph_index) == wanted
        )
        return next(own, None)

    @property
    def running(self) -> RunningAsset | None:
        """The program in Play or, until it is edited, in the last run. Only if that is debugged."""
        running = self.playing
        if running is None or running.debugger is None:
            return None
        if viewport.state.play or self._played is None or self._played[0] is not running:
            self._played = running, self._version()
        return running if viewport.state.play or self._played[1] == self._version() else None

    @property
    def last(self) -> Debugger | None:
        """The debugger of `running`."""
        running = self.running
        return running.debugger if running else None

    @property
    def live(self) -> Debugger | None:
        """The debugger, during Play only."""
        return self.last if viewport.state.play else None

    @property
    def read(self) -> Reader | None:
        live = self.live
        return live.input if live else None

    @property
    def model(self) -> DebugModel | None:
        """That of `running`, or else what `build_model` has made since the last edit."""
        running = self.running
        if running and (self._model is None or self._model.program is not running.program):
            self._model, self._modelled = self._model_of(running.program), self._version()
        return self._model if running or self._modelled == self._version() else None

    def build_model(self, scene: Scene) -> DebugModel | None:
        """Return the model, and compile for it if need be. There is none without a sound graph."""
        self.wants_model = False
        if self.running is None and self._modelled != self._version():
            own = (
                each
                for each in sources_in(scene)
                if (each.uid, each.instance) == (self.uid, self.instance)
            )
            source, self._model, self._modelled = next(own, None), None, self._version()
            try:
                self._model = self._model_of(build_program(source, scene)) if source else None
            except FlowgraphError:
                return None
        return self.model

    def forget_model(self) -> None:
        """Call when the scene may have changed, as in the names of its objects."""
        self._model = self._modelled = None

    def address(self, name: str) -> NodeAddress:
        """Return the address of a shown node."""
        return NodeAddress(self.use, (*self.groups, name))

    def address_for(self, node: int, scene: Scene) -> NodeAddress | None:
        """Return the address of a node of the graph that played last, or else would play."""
        playing = self.playing
        is_stale = playing and not (self.running or self.viewer)
        model = self._model_of(playing.program) if playing and is_stale else self.build_model(scene)
        if model is None:  # A faulty graph's diagnostics have the file's indices.
            own = (
                (names for names, each in walk(self.tree) if each.origin == node)
                if self.tree
                else ()
            )
            return next((NodeAddress(self.use, names) for names in own), None)
        return model.sources.address_of(node) if node < len(model.graph.nodes) else None

    def uses(self, scene: Scene) -> list[Use]:
        """Return the uses of the scene's behaviours, or none for an imported graph."""
        return [] if self.is_asset else uses_in(scene)

    def subject(self, node: TreeNode) -> str:
        """Return what an unedited imported node acts on, in words."""
        model = self.model if self.is_asset else None
        is_known = (
            model and not model.program.compiled and 0 <= node.origin < len(model.graph.nodes)
        )
        return model.names.subject(node.origin, self.read) if model and is_known else ""

    def tree_of(self, use: UseId, scene: Scene) -> Tree | None:
        """Return the outermost tree of a use."""
        others = () if use == self.use else self.uses(scene)
        return next((each.tree for each in others if UseId.of(each) == use), self.tree)

    def find(
        self, tree: NodeTree | None, name: str, owner: int, scene: Scene
    ) -> NodeAddress | None:
        """Return a place where a tree's node is used: by an owner, or else by the shown use."""
        if tree is None:
            return self.address_for(int(name), scene)
        roots = [(self.use, self.tree), *((UseId.of(e), e.tree) for e in self.uses(scene))]
        places = (
            NodeAddress(use, (*names, name))
            for use, root in roots
            if root and owner in (0, use.owner)
            for names in places_of(root, tree.session_uid)
        )
        return next(places, None)

    def caption(self, index: int) -> str:
        """Return the words for the shown node that a node of the model's graph is part of."""
        model = self.model
        if model is None or index >= len(model.graph.nodes):
            return ""
        address, compiled = model.sources.address_of(index), model.program.compiled
        if self.viewer or address is None:
            return model.names.caption(index, self.read)
        tree = compiled.uses[compiled.paths[index].use].tree if compiled else self.tree
        text = self._caption_of(
            group_at(tree, address.names[:-1]) if tree else None, address.names[-1]
        )
        return text if address.use == self.use else f"{use_name(address.use)}: {text}"

    def caption_in(self, tree: NodeTree | None, name: str) -> str:
        """Return the words for a node of any tree, or of the viewer's graph."""
        if tree is None and self.viewer and int(name) < len(self.viewer.graph.nodes):
            return self.viewer.names.caption(int(name))
        if tree is None:
            return f"Node {name}"
        places = places_of(self.tree, tree.session_uid) if self.tree else []
        group = group_at(self.tree, places[0]) if self.tree and places else read_tree(tree)
        return self._caption_of(group, name)

    def _caption_of(self, tree: Tree | None, name: str) -> str:
        node = next((each for each in tree.nodes if each.name == name), None) if tree else None
        return caption_of(node, self.subject) if node else f"{name} (gone)"

    def look_at(self, root: NodeTree | None) -> None:
        """Read the outermost tree, and leave any group that is gone."""
        stored = self.stored
        record = edited_graphs.record_of(stored, self.graph_index) if stored else None
        if stored and record:
            self.tree = edited_graphs.shown_tree(stored, record).whole
        else:
            self.tree = read_tree(root) if root else None
        while self.groups and self.group is None:
            self.groups = self.groups[:-1]

    def show(self, address: NodeAddress, scene: Scene, *handlers: int) -> None:
        """Go to a node. In the viewer it is shown under one of some handlers if it can be."""
        if self.viewer:
            page = self.viewer.page_of(int(address.names[-1]), *handlers)
            if page != self.viewer.page:
                self.turn_to(page)
        else:
            before = self.tree and self.tree.id, self.groups
            self.tree = self.tree_of(address.use, scene)
            self.use, self.groups = address.use, address.names[:-1]
            self.is_framed &= before == (self.tree and self.tree.id, self.groups)
        self.focus = address.names[-1] if address.names else None

    def turn_to(self, page: Page) -> None:
        """Go to a page of the viewer."""
        assert self.viewer
        self.viewer.turn_to(page)
        self.is_framed, self.focus = False, next(map(str, self.viewer.layout.boxes), None)

    def _version(self) -> object:
        stored = self.stored
        return edit_count(), stored.revision if stored else ""

    def _model_of(self, program: Program) -> DebugModel:
        sources: SourceMap = debugging.source_map_of(program)
        if self.is_asset and (self.tree is None or not program.compiled):
            sources = IndexMap(sources.graph, self.tree, UseId(instance=program.instance))
        return DebugModel(
            program, sources, Names(sources.graph, program.model, object_names(program.scene_map))
        )


@dataclass
class OpenedGraph:
    """The program that the editor has open."""

    current: EditorState | None = None
    refusal: str = ""
    """Why the last one that was asked for could not be shown."""


opened = file_state.part(OpenedGraph)

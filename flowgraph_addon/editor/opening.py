"""Opens a program in the editor's state, and keeps that in step with what the file has."""

from itertools import pairwise

import bpy
from bpy.types import Collection, NodeTree, Object, Scene

from ...core import FlowgraphError
from ...core.authoring.model import Instance
from ...core.debug.source_map import UseId
from ...core.view.names import Names
from ..compiling import edited_graphs
from ..compiling.program_sources import ProgramSource, listed_sources
from ..nodes.behaviours import active_behaviour
from ..nodes.reading import uses_of
from ..nodes.tree_data import all_trees
from ..storage.stored import StoredAsset, stored_in
from . import graph_trees
from .editor_state import EditorState, opened
from .viewer_pages import ViewerPages


def open_program(scene: Scene, uid: int, instance: Instance | None = None) -> EditorState | None:
    """Open an asset's graph, or the scene's behaviours. On failure, `opened.refusal` says why."""
    sources = [e for e in listed_sources(scene) if e.uid == uid and instance in (None, e.instance)]
    shown = opened.current
    sources.sort(key=lambda each: shown is None or each.instance != shown.instance)
    source = sources[0] if sources else ProgramSource(scene)
    wanted = source.uid, source.instance, source.stored.chosen_graph if source.stored else 0
    if shown is None or (shown.uid, shown.instance, shown.graph_index) != wanted:
        shown = EditorState(source)
    try:
        catch_up(shown, scene)
    except FlowgraphError as fault:
        opened.refusal = f"The graph cannot be shown. {fault.diagnostics[0].message}"
        opened.current = None if opened.current is shown else opened.current
        return None
    opened.current, opened.refusal = shown, ""
    return shown


def open_behaviour(scene: Scene, holder: Object | Scene | None) -> EditorState:
    """Open the active behaviour of an object or a scene, or else the first that there is."""
    shown = open_program(scene, scene.session_uid)
    assert shown, "behaviours are never refused"
    holders = (each for each in (holder, scene, *scene.objects) if each)
    for each in holders:
        behaviour = active_behaviour(each)
        if behaviour and behaviour.tree:
            shown.groups, shown.is_framed = (), False
            shown.look_at(behaviour.tree)
            choose_use(shown, scene, each)
            break
    return shown


def open_trees(scene: Scene, trees: list[NodeTree], active: Object | None) -> None:
    """Open what an editor has been turned to: a tree, and the groups that were entered from it."""
    shown = open_program(scene, _holder_of(scene, trees).session_uid)
    if shown is None:
        return
    before = shown.tree.id if shown.tree else 0
    shown.groups = tuple(_group_node(*pair) for pair in pairwise(trees))
    shown.look_at(trees[0] if trees else None)
    shown.focus = None
    if shown.is_asset and trees and trees[-1].session_uid not in shown.visited:
        shown.is_framed = False
    if shown.tree and shown.tree.id != before:
        choose_use(shown, scene, active)


def state_beside(
    scene: Scene, trees: list[NodeTree], active: Object | None, before: EditorState | None
) -> EditorState:
    """Return the state of a further editor that shows some trees, given its last one."""
    holder, main = _holder_of(scene, trees), opened.current
    shown = before
    if shown is None or shown.uid != holder.session_uid:
        own = (each for each in listed_sources(scene) if each.uid == holder.session_uid)
        shown = EditorState(next(own, ProgramSource(scene)))
    is_turned = shown.tree is None or shown.tree.id != trees[0].session_uid
    shown.groups = tuple(_group_node(*pair) for pair in pairwise(trees))
    shown.look_at(trees[0])
    if main and main.tree and main.tree.id == trees[0].session_uid:
        shown.use = main.use
    elif is_turned or any(use.tree is shown.tree for use in (uses_of(active) if active else ())):
        choose_use(shown, scene, active)
    return shown


def _holder_of(scene: Scene, trees: list[NodeTree]) -> Collection | Scene:
    """Return the imported asset whose graph an editor's trees are, or else the scene."""
    owners = (
        collection
        for collection in bpy.data.collections
        if trees and (stored := stored_in(collection))
        if (record := edited_graphs.record_of(stored, stored.graph)) and record.tree == trees[0]
    )
    return next(owners, scene)


def choose_use(shown: EditorState, scene: Scene, preferred: Object | Scene | None) -> None:
    """Debug an object's use of the shown tree. If it has none, any other will do."""
    if shown.tree is None or shown.is_asset:
        return
    own = [use for use in (uses_of(preferred) if preferred else ()) if use.tree.id == shown.tree.id]
    behaviour = active_behaviour(preferred) if preferred else None
    own.sort(key=lambda use: behaviour is None or use.key != behaviour.name)
    found = own or [use for use in shown.uses(scene) if use.tree.id == shown.tree.id]
    ids = [UseId.of(use) for use in found]
    if own or shown.use not in ids:
        shown.use = ids[0] if ids else UseId()


def catch_up(shown: EditorState, scene: Scene) -> None:
    """Follow an edit or an undo, and write the trees that are needed. Raises FlowgraphError."""
    stored = shown.stored
    if stored is None:
        shown.look_at(tree_with(shown.tree.id) if shown.tree else None)
    elif _is_only_viewed(stored, shown.graph_index):
        _view(shown, scene, stored)
    else:
        record = graph_trees.ensure_trees(stored, shown.graph_index)
        if stored.collection.is_editable:
            graph_trees.settle_if_due(stored, record)
        shown.viewer = None
        shown.look_at(record.tree)
        fill_needed(shown)


def fill_needed(shown: EditorState) -> None:
    """Fill the shown group, and those that are selected, and so may be ungrouped or copied."""
    stored, group = shown.stored, shown.group
    record = edited_graphs.record_of(stored, shown.graph_index) if stored else None
    if stored and record and record.views and group and (tree := tree_with(group.id)):
        inner = (getattr(node, "node_tree", None) for node in tree.nodes if node.select)
        graph_trees.fill(stored, record, {group.id, *(each.session_uid for each in inner if each)})
        shown.look_at(record.tree)


def tree_with(uid: int) -> NodeTree | None:
    """Return the behaviour tree with a session_uid, unless it is gone."""
    return next((each for each in all_trees() if each.session_uid == uid), None)


def _is_only_viewed(stored: StoredAsset, graph: int) -> bool:
    """Whether a graph is merged, of another format, or linked without complete trees."""
    formats = stored.load_source().formats
    if graph not in range(len(formats)) or not formats[graph].is_editable:
        return True
    record = edited_graphs.record_of(stored, graph)
    is_complete = record is not None and all(each.is_filled for each in record.views)
    return not (stored.collection.is_editable or is_complete)


def _view(shown: EditorState, scene: Scene, stored: StoredAsset) -> None:
    shown.tree, shown.groups = None, ()
    model = shown.build_model(scene)
    graph = model.graph if model else stored.load_source().graph(shown.graph_index)
    if shown.viewer is None or shown.viewer.graph is not graph:
        names = model.names if model else Names(graph, stored.load_source().scene)
        shown.viewer = ViewerPages(graph, names, shown.viewer.page if shown.viewer else None)


def _group_node(parent: NodeTree, group: NodeTree) -> str:
    """Return the node by which a group was entered. Blender does not tell, but leaves it active."""
    nodes = filter(None, (parent.nodes.active, *parent.nodes))
    return next((each.name for each in nodes if getattr(each, "node_tree", None) == group), "")

"""What the Outline lists: the handlers, what a search finds, or some of the graph's nodes."""

from collections.abc import Iterable
from typing import NamedTuple

from bpy.types import Scene

from ...core.authoring.model import Tree
from ...core.debug.source_map import NodeAddress, UseId
from ...core.debug.tree_outline import caption_of, handlers_in, searched_lines
from ...core.view import search
from .debug_model import DebugModel
from .editor_state import EditorState

MOST_LISTED = 500


class OutlineEntry(NamedTuple):
    text: str
    address: NodeAddress | None
    """None for a page of the viewer that no handler begins."""
    number: int = -1
    """The node's index in an imported graph, or the `Page.handler` of a page."""


def handlers(shown: EditorState) -> list[OutlineEntry]:
    """Return the handlers of the shown use, or the viewer's pages."""
    if shown.viewer:
        outline = shown.viewer.outline
        return [
            OutlineEntry(outline.title(each), shown.address(str(each)) if each >= 0 else None, each)
            for each in outline.handlers
        ]
    return [
        OutlineEntry(caption_of(node, shown.subject), NodeAddress(shown.use, names), node.origin)
        for names, node in (handlers_in(shown.tree) if shown.tree else ())
    ]


def found(shown: EditorState, scene: Scene, text: str) -> list[OutlineEntry]:
    """Return the nodes that a text finds, in the shown tree and then in the scene's others."""
    if shown.viewer:
        graph, names = shown.viewer.graph, shown.viewer.names
        lines = [search.searched_line(graph, names, index) for index in range(len(graph.nodes))]
        matches = search.matching(text, lines)
        return [OutlineEntry(names.caption(i), shown.address(str(i)), i) for i in matches]
    trees: dict[int, tuple[Tree, UseId]] = {}
    if shown.tree:
        trees[shown.tree.id] = shown.tree, shown.use
    for use in shown.uses(scene):
        trees.setdefault(use.tree.id, (use.tree, UseId.of(use)))
    nodes = [
        (NodeAddress(use, names), node, line, "" if tree is shown.tree else f" in {tree.name}")
        for tree, use in trees.values()
        for names, node, line in searched_lines(tree, shown.subject)
    ]
    return [
        OutlineEntry(caption_of(node, shown.subject) + where, address, node.origin)
        for address, node, _, where in (
            nodes[i] for i in search.matching(text, [e[2] for e in nodes])
        )
    ]


def of_nodes(shown: EditorState, model: DebugModel, nodes: Iterable[int]) -> list[OutlineEntry]:
    """Return one entry for each shown node that some graph nodes are part of."""
    firsts: dict[NodeAddress | None, int] = {}
    for node in nodes:
        firsts.setdefault(model.sources.address_of(node), node)
    return [
        OutlineEntry(shown.caption(node), address, -1 if model.program.compiled else node)
        for address, node in firsts.items()
        if address
    ]

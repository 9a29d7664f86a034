"""Finds the imported skins that two graphs need below different nodes.

A host keeps a skinned mesh below its armature, wherever its file had it. The graph of that file
counts on the one place, and other graphs on the other.
"""

from ....diagnostics import error
from ....scene.model import NODES
from .file_nodes import FileNodes
from .matches import MISSING, GraphScene

HANDLERS = ("event/onSelect", "event/onHoverIn", "event/onHoverOut")


def check_skin_ancestors(file: FileNodes, scenes: list[GraphScene]) -> None:
    """Raise FlowgraphError where a skin would get other clicks or flags from above than in Play."""
    imported = (each.node for scene in scenes for each in scene.nodes if each.is_imported)
    skins = [each for each in imported if each is not None and "skin" in file.nodes[each]]
    if not skins or len(scenes) < 2:
        return
    flagged = [_flagged(each) for each in scenes]
    by_any = set[int]().union(*flagged)
    for scene, by_own in zip(scenes, flagged, strict=True):
        indices, watched = scene.indices[NODES], _with_handlers(scene) | by_own
        own = {each.node: index for index, each in enumerate(scene.nodes)}
        for skin in skins:
            in_play = {indices[each] for each in scene.asset.scene.ancestry(own.get(skin))}
            in_file = {*file.ancestry(skin)}
            # In Play a graph shows the flags of others too, on the nodes that it has below them.
            lost = (in_play - in_file) & (watched | by_any)
            gained = (in_file - in_play) & watched
            if differing := (lost | gained) - {MISSING}:
                name, above = (file.nodes[each].get("name") for each in (skin, min(differing)))
                raise error(
                    "not-exported",
                    f"{name} has one parent in its imported file and another in Blender, so the "
                    f"export would change what clicking or hiding {above} does. "
                    "Give your behaviours to the meshes, and not to their parents.",
                )


def _with_handlers(scene: GraphScene) -> set[int]:
    """Return the file's nodes that a graph has a handler on."""
    nodes = (node for graph in scene.read_graphs for node in graph.nodes)
    own = {node.config["nodeIndex"] for node in nodes if node.op in HANDLERS}
    return {each for index, each in enumerate(scene.indices[NODES]) if index in own}


def _flagged(scene: GraphScene) -> set[int]:
    """Return the file's nodes whose flags a graph uses, unless it computes which."""
    flags = () if (NODES, None) in scene.named else scene.asset.scene.flags.values()
    own = (node for slots in flags for node, slot in slots.items() if slot in scene.used)
    return {scene.indices[NODES][each] for each in own}

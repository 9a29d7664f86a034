"""Finds the imported skins that two graphs need below different nodes.

A host keeps a skinned mesh below its armature, wherever its file had it. The graph of that file
counts on the one place, and other graphs on the other.
"""

from ....diagnostics import error
from ....scene.model import NODES
from .file_nodes import FileNodes
from .matches import MISSING, GraphScene


def check_skin_ancestors(file: FileNodes, scenes: list[GraphScene]) -> None:
    """Raise FlowgraphError where a skin would get other clicks or flags from above than in Play."""
    imported = (each.node for scene in scenes for each in scene.nodes if each.is_imported)
    skins = [each for each in imported if each is not None and "skin" in file.nodes[each]]
    if not skins or len(scenes) < 2:
        return
    by_any = {scene.indices[NODES][each] for scene in scenes for each in scene.flagged}
    for scene in scenes:
        indices = scene.indices[NODES]
        watched = {indices[each] for each in scene.watched}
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

"""Tells which nodes Babylon.js takes from below their ancestors.

It moves a skinned mesh beside its skin's skeleton root, and leaves the mesh's children behind.
"""

from collections import defaultdict

from ..document import Json
from .watched_nodes import WatchedNodes


def is_skinned(node: Json) -> bool:
    return "mesh" in node and "skin" in node


def detached_nodes(root: Json, file: WatchedNodes) -> dict[int, list[int]]:
    """Return, by ancestor, the topmost nodes that are not below it in Babylon.js."""
    found = defaultdict(list)
    for index, node in enumerate(file.nodes):
        if is_skinned(node):
            kept = skeleton_ancestors(root, file, index)
            for lost in (each for each in file.path(index)[:-1] if each not in kept):
                found[lost].append(index)
            found[index] += node.get("children", ())
    return {ancestor: list(dict.fromkeys(below)) for ancestor, below in found.items() if below}


def common_ancestors(file: WatchedNodes, skin: Json) -> list[int]:
    """Return the nodes that are on the path to each of a skin's joints, from the top down."""
    paths = [file.path(joint) for joint in skin["joints"]]
    return [level[0] for level in zip(*paths, strict=False) if len(set(level)) == 1]


def skeleton_ancestors(root: Json, file: WatchedNodes, mesh: int) -> list[int]:
    """Return the ancestors that a skinned mesh has in Babylon.js, from the top down."""
    skin = root["skins"][file.nodes[mesh]["skin"]]
    skeleton = skin.get("skeleton", next(reversed(common_ancestors(file, skin)), None))
    above = [] if skeleton is None else file.path(skeleton)[:-1]
    return [each for each in above if not is_skinned(file.nodes[each])]

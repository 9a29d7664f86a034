"""Lays out a file's skins so that Babylon.js lets clicks, hovers and hiding reach their meshes.

Babylon.js moves a skinned mesh beside its skin's skeleton root, which is the joints' nearest
common ancestor unless the skin names one. With several root bones that is the armature, so the
mesh is no longer below it. A skeleton root that is a child of the armature puts that right.
A skeleton root whose parent is a skinned mesh would also lose that mesh's ancestors' transforms.

No layout helps with the nodes that `detached_nodes` finds.
"""

from copy import deepcopy
from itertools import takewhile

from ..document import Json
from .detached_nodes import common_ancestors, is_skinned
from .graph_fitting import GraphFit, fit_graph
from .watched_nodes import WatchedNodes


def fit_skins(root: Json) -> None:
    """Make Babylon.js agree about each skinned mesh that is below a handler or can be hidden.

    No index changes. The file may get more nodes and skins.
    """
    meshes = [i for i, node in enumerate(root.get("nodes", ())) if is_skinned(node)]
    if not meshes:
        return
    counts = {f"/{key}": len(root[key]) for key in ("nodes", "skins")}
    file = WatchedNodes(root)
    layout = _SkinLayout(root, file, meshes)
    # A node that is added for one skin can move the meshes of another with the same joints.
    for mesh in (*meshes, *meshes):
        layout.fit(mesh)
    lengths = {key: count for key, count in counts.items() if len(root[key[1:]]) != count}
    for graph in file.graphs if lengths else ():
        graph.update(fit_graph(graph, GraphFit(lengths=lengths)))


class _SkinLayout:
    def __init__(self, root: Json, file: WatchedNodes, meshes: list[int]) -> None:
        self._root, self._meshes = root, meshes
        self._file, self._nodes, self._parents = file, file.nodes, file.parents
        self._links_read = file.named_with("parent", "children")
        is_read = any(each.startswith("/skins/") and "skeleton" in each for each in file.pointers)
        self._skins_read = set(meshes) if is_read else file.named_with("skin")
        """The meshes whose skins have to stay as they are, since a graph may read them."""

    def fit(self, mesh: int) -> None:
        """Give a mesh's skin the skeleton root that keeps the mesh below most of its ancestors."""
        skin = self._root["skins"][self._nodes[mesh]["skin"]]
        paths = [self._file.path(joint) for joint in skin["joints"]]
        common = common_ancestors(self._file, skin)
        if not common or mesh in common or mesh in self._skins_read:
            return
        above = self._file.path(mesh)[:-1]
        present = self._file.path(skin.get("skeleton", common[-1]))[:-1]
        best = list(takewhile(lambda each: each in above and each not in skin["joints"], common))
        while best and is_skinned(self._nodes[best[-1]]):
            best.pop()
        is_misplaced = bool(present) and is_skinned(self._nodes[present[-1]])
        if not is_misplaced and self._file.watched.isdisjoint(set(present) ^ set(best)):
            return
        if len(best) < len(common):
            self._set_skeleton(mesh, common[len(best)])
            return
        root_bones = {path[len(best)] for path in paths}
        if self._links_read.isdisjoint({best[-1], *root_bones}):
            self._set_skeleton(mesh, self._add_parent(best[-1], root_bones))

    def _add_parent(self, armature: int, bones: set[int]) -> int:
        """Put a new node between an armature and its root bones, and return its index."""
        index, node = len(self._nodes), self._nodes[armature]
        moved = [child for child in node["children"] if child in bones]
        node["children"] = [*(child for child in node["children"] if child not in bones), index]
        self._nodes.append({"name": f"{node.get('name', 'Armature')} Bones", "children": moved})
        self._parents |= dict.fromkeys(moved, index) | {index: armature}
        return index

    def _set_skeleton(self, mesh: int, skeleton: int) -> None:
        """Name a mesh's skeleton root, in a copy of its skin if a mesh elsewhere shares that."""
        node, skins = self._nodes[mesh], self._root["skins"]
        users = [each for each in self._meshes if self._nodes[each]["skin"] == node["skin"]]
        siblings = [each for each in users if self._parents.get(each) == self._parents.get(mesh)]
        if siblings != users:
            skins.append(deepcopy(skins[node["skin"]]))
            for each in siblings:
                self._nodes[each]["skin"] = len(skins) - 1
        skins[node["skin"]]["skeleton"] = skeleton

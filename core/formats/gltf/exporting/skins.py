"""Lays out a file's skins so that Babylon.js lets clicks, hovers and hiding reach their meshes.

Babylon.js moves a skinned mesh beside its skin's skeleton root, which is the joints' nearest
common ancestor unless the skin names one. With several root bones that is the armature, so the
mesh is no longer below it. A skeleton root that is a child of the armature puts that right.

No layout helps with two cases. In Babylon.js a skinned mesh is never below an ancestor that its
joints lack, and its children are never below it.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import takewhile

from ....scene.model import VISIBLE
from ....values import BOOL
from ..document import EXTENSION, Json, dig
from ..extension_data import objects_within
from ..properties import FLAGS
from .graph_fitting import GraphFit, fit_graph
from .graph_writer import GraphWriter, setting

VISIBILITY = f"extensions/{FLAGS[VISIBLE]}/{VISIBLE}"
NODE_POINTER = re.compile(r"/nodes/([^/]+)/(.*)")


def fit_skins(root: Json) -> None:
    """Make Babylon.js agree about each skinned mesh that is below a handler or can be hidden.

    No index changes. The file may get more nodes and skins, and its graphs a start handler.
    """
    graphs = dig(root, f"extensions/{EXTENSION}/graphs") or []
    meshes = [i for i, node in enumerate(root.get("nodes", ())) if {"mesh", "skin"} <= node.keys()]
    if not meshes:
        return
    counts = {f"/{key}": len(root[key]) for key in ("nodes", "skins")}
    layout = _SkinLayout(root, graphs, meshes)
    # A node that is added for one skin can move the meshes of another with the same joints.
    for mesh in (*meshes, *meshes):
        layout.fit(mesh)
    lengths = {key: count for key, count in counts.items() if len(root[key[1:]]) != count}
    split = [mesh for mesh in meshes if layout.has_parts_that_stay_shown(mesh)]
    for graph in graphs:
        if lengths:
            graph.update(fit_graph(graph, GraphFit(lengths=lengths)))
        if split:
            graph.update(_showing_on_start(graph, split))
    for mesh in split if graphs else ():
        root["nodes"][mesh].setdefault("extensions", {}).setdefault(FLAGS[VISIBLE], {})


def _showing_on_start(graph: Json, meshes: list[int]) -> Json:
    """Return a graph that begins by making some nodes visible, which they are already.

    In Babylon.js, the primitives of a mesh that has several follow its ancestors' visibility only
    once its own has been set.
    """
    writer = GraphWriter(graph)
    last = writer.append(writer.new_node("event/onStart", {}))
    for mesh in meshes:
        pointer, type_ = f"/nodes/{mesh}/{VISIBILITY}", writer.type_index(BOOL)
        show = writer.new_node("pointer/set", {"value": True}, pointer=pointer, type=type_)
        writer.insert_after(last, show, "out")
        last = show
    for node in writer.originals:
        writer.relink(node)
        writer.keep(node)
    return writer.finish()


class _SkinLayout:
    def __init__(self, root: Json, graphs: list[Json], meshes: list[int]) -> None:
        self._root, self._meshes = root, meshes
        self._nodes: list[Json] = root["nodes"]
        self._parents = {
            child: index
            for index, node in enumerate(self._nodes)
            for child in node.get("children", ())
        }
        graph_nodes = [node for graph in graphs for node in graph.get("nodes", ())]
        animated = (each.get("pointer") for each in objects_within(root.get("animations")))
        pointers = {*(setting(node, "pointer") for node in graph_nodes), *animated}
        self._pointers = [each for each in pointers if isinstance(each, str)]
        hidden = {i for i, node in enumerate(self._nodes) if dig(node, VISIBILITY) is False}
        self._can_hide = hidden | self._named_with(VISIBILITY)
        self._watched = self._can_hide | {setting(node, "nodeIndex") for node in graph_nodes}
        self._links_read = self._named_with("parent", "children")
        is_read = any(each.startswith("/skins/") and "skeleton" in each for each in self._pointers)
        self._skins_read = set(meshes) if is_read else self._named_with("skin")
        """The meshes whose skins have to stay as they are, since a graph may read them."""

    def fit(self, mesh: int) -> None:
        """Give a mesh's skin the skeleton root that keeps the mesh below most of its ancestors."""
        skin = self._root["skins"][self._nodes[mesh]["skin"]]
        paths = [self._path(joint) for joint in skin["joints"]]
        common = [level[0] for level in zip(*paths, strict=False) if len(set(level)) == 1]
        if not common or mesh in common or mesh in self._skins_read:
            return
        above = self._path(mesh)[:-1]
        present = self._path(skin.get("skeleton", common[-1]))[:-1]
        best = list(takewhile(lambda each: each in above and each not in skin["joints"], common))
        if self._watched.isdisjoint(set(present) ^ set(best)):
            return
        if len(best) < len(common):
            self._set_skeleton(mesh, common[len(best)])
            return
        root_bones = {path[len(best)] for path in paths}
        if self._links_read.isdisjoint({best[-1], *root_bones}):
            self._set_skeleton(mesh, self._add_parent(best[-1], root_bones))

    def has_parts_that_stay_shown(self, mesh: int) -> bool:
        """Whether a visible mesh has several primitives, and an ancestor that can be hidden."""
        node = self._nodes[mesh]
        return (
            len(self._root["meshes"][node["mesh"]]["primitives"]) > 1
            and dig(node, VISIBILITY) is not False
            and not self._can_hide.isdisjoint(self._path(mesh)[:-1])
        )

    def _named_with(self, *properties: str) -> set[int]:
        """Return the nodes for which a pointer may name one of some properties."""
        found: set[int] = set()
        for match in filter(None, map(NODE_POINTER.fullmatch, self._pointers)):
            if match[2].startswith(properties):
                found.update([int(match[1])] if match[1].isdecimal() else range(len(self._nodes)))
        return found

    def _path(self, node: int) -> list[int]:
        """Return a node's ancestors from the top down, and then the node."""
        return list(self._upwards(node))[::-1]

    def _upwards(self, node: int | None) -> Iterator[int]:
        while node is not None:
            yield node
            node = self._parents.get(node)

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

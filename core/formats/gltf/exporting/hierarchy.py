"""Finds or makes, for each of a graph's nodes, the file's node that a pointer can stand for.

The exporter's nodes stay as they are, except where the graph needs its own parent and transform.
There, if one of the file's other animations moves the node too, the graph gets a new node above it,
and that animation goes on working.
"""

import re
from itertools import takewhile

import numpy as np

from ....diagnostics import FlowgraphError, error
from ....scene.model import NODES
from ....values import Vector
from ..document import Json
from .file_nodes import FileNodes, as_matrix, as_transform
from .matches import MISSING, GraphScene

CONTENT = ("mesh", "skin", "weights", "camera")
NUMBERED = re.compile(r"\.\d{3}\Z")


class NodeFitter:
    """Fits the nodes of several graphs to one file."""

    def __init__(self, file: FileNodes, home: int, origin: Vector | None) -> None:
        """`home` is the graphs' scene, and `origin` the point that the exporter made its centre."""
        self.file, self.top, self.origin = file, -1 - home, origin
        self.claimed: set[int] = set()
        """The file's nodes whose transform has a meaning for a graph."""
        self.under_pivots: set[int] = set()
        """Those of them that never move, since the graph has a node of its own above."""
        self.placed: dict[int, tuple[GraphScene, int]] = {}
        """By exported node: the first scene to place it, and that scene's index for it."""
        self.merged: dict[int, int | None] = {}
        """The nodes to be removed, each with the one that has taken over its content, if any."""
        self.shears: dict[int, list[int]] = {}
        """By animated node, the nodes above it that give it the shear that it has at rest."""
        self._centres: dict[int, int] = {}

    def world(self, top: int) -> int:
        """Return a scene, or the node in it that is at the host's origin if that has been moved."""
        if self.origin and top not in self._centres:
            shift = [-x for x in self.origin]
            self._centres[top] = self.file.add(top, "Centre", (shift, (0, 0, 0, 1), (1, 1, 1)))
        return self._centres.get(top, top)

    def fit(self, scene: GraphScene) -> int | None:
        """Fill in a scene's node indices. Return the parent of its top nodes, if it has a root."""
        fitter = _SceneFitter(self, scene)
        fitter.run()
        return fitter.space

    def dissolve_wrappers(self, scenes: list[GraphScene]) -> dict[int, int]:
        """Drop the roots that imports added and nothing needs. Return each one's parent."""
        needed = self.claimed | self.file.animated
        for scene in scenes:
            indices = enumerate(scene.indices[NODES])
            needed.update(index for own, index in indices if scene.names(NODES, own))
        dissolved = {}
        for node in (each for scene in scenes for each in scene.wrappers):
            is_bare = self.file.nodes[node].keys().isdisjoint(("extensions", "mesh", "extras"))
            is_placed = node in self.file.parents
            if is_bare and is_placed and node not in needed and self.file.is_identity(node):
                dissolved[node], self.merged[node] = self.file.parents[node], None
        self.file.dissolve(dissolved)
        return dissolved


class _SceneFitter:
    def __init__(self, shared: NodeFitter, scene: GraphScene) -> None:
        self._shared, self._file, self._scene = shared, shared.file, scene
        self._model, self._matches = scene.asset.scene, scene.nodes
        self._indices = scene.indices[NODES] = [MISSING] * len(scene.nodes)
        self._anchors: dict[int, int] = {}
        """By node: the file's node that is in its frame, and that its children can hang from."""
        self.space: int | None = None
        if scene.wrappers or any(each.is_imported for each in scene.nodes):
            self.space = next(iter(scene.wrappers), shared.top)
            if scene.unit != 1:
                self.space = self._file.add(self.space, "Metres")
                self._file.nodes[self.space]["scale"] = [scene.unit] * 3

    def run(self) -> None:
        model, scene = self._model, self._scene
        tops = [index for index, each in enumerate(model.nodes) if each.parent is None]
        below_named: set[int] = set()
        for index in model.subtree(*tops):
            match, parent = self._matches[index], model.nodes[index].parent
            if parent is not None and (parent in below_named or scene.names(NODES, parent)):
                below_named.add(index)
            if match.node is None:
                if index < scene.imported.get(NODES, 0) or scene.names(NODES, index):
                    self._anchor(index, None)
            elif match.is_fixed or (index in below_named and self._is_displaced(index)):
                self._place(index, self._exported(match.node))
            else:
                self._indices[index] = self._exported(match.node)
                scene.contents[index] = [self._indices[index]]
        self._restore_order()

    def _exported(self, node: int) -> int:
        merged = self._shared.merged.get(node)
        return node if merged is None else merged

    def _real_parent(self, index: int) -> int | None:
        """Return a node's nearest ancestor that is an object or a bone."""
        above = self._model.ancestry(self._model.nodes[index].parent)
        return next((each for each in above if not self._matches[each].is_offset), None)

    def _is_displaced(self, index: int) -> bool:
        """Whether the exporter has put a node somewhere else than below its parent."""
        parent, own = self._real_parent(index), self._matches[index].node
        if parent is None or own is None:
            return False
        above = self._matches[parent].node
        return above is None or self._exported(above) not in self._file.ancestry(own)

    def _parent_in_file(self, index: int, exported: int | None) -> int | None:
        """Return what a node has to hang from. `exported` is the file's node that this is for."""
        parent = self._model.nodes[index].parent
        if parent is not None and not self._matches[parent].is_outside:
            return self._anchor(parent, exported)
        if parent is None and index not in self._model.shown:
            return None
        if parent is None and self.space is not None:
            return self.space
        present = self._shared.top if exported is None else self._file.parents.get(exported)
        if not self._is_same_frame(present, None):  # The node's transform is in the world.
            present = self._shared.top
        return self._shared.world(present) if present is not None and present < 0 else present

    def _anchor(self, index: int, exported: int | None) -> int:
        """Return the file's node that is in a node's frame, adding it if there is none."""
        if index not in self._anchors:
            match, name = self._matches[index], self._model.nodes[index].name
            if match.node is None:
                parent = self._parent_in_file(index, exported if match.is_offset else None)
                self._anchors[index] = self._indices[index] = self._file.add(parent, name)
                self._write_transform(index)
            elif self._is_others_skin(index, own := self._exported(match.node)):
                self._anchors[index] = self._anchor_at_skin(index, own)
            else:
                frame = np.linalg.inv(as_matrix(match.frame)) if match.frame else np.eye(4)
                self._anchors[index] = self._file.add_matrix(own, f"{name} Offset", frame)
        return self._anchors[index]

    def _is_others_skin(self, index: int, exported: int) -> bool:
        """Whether a node is a skinned mesh that an imported graph has given its own place."""
        is_skin = "skin" in self._file.nodes[exported] and not self._matches[index].is_imported
        return is_skin and exported in self._shared.claimed

    def _anchor_at_skin(self, index: int, skin: int) -> int:
        """Add a node where this graph has such a mesh. If possible, it is below the mesh's node."""
        file, parent = self._file, self._parent_in_file(index, skin)
        is_there = file.is_identity(skin) and self._is_same_frame(file.parents.get(skin), parent)
        node = self._model.nodes[index]
        transform = self._scene.values[node.translation : node.translation + 3]
        return file.add(skin if is_there else parent, f"{node.name} Offset", transform)

    def _place(self, index: int, exported: int) -> None:
        """Give the graph's node the parent and the transform that it has in its own scene."""
        file, match, claimed = self._file, self._matches[index], self._shared.claimed
        self._scene.contents[index] = [exported]
        present, parent = file.parents.get(exported), self._parent_in_file(index, exported)
        is_taken = exported in file.animated or exported in claimed
        first, first_index = self._shared.placed.setdefault(exported, (self._scene, index))
        twin = first.indices[NODES][first_index]
        if self._is_others_skin(index, exported):
            self._indices[index] = exported
            if not self._watched_above(index) <= {*file.ancestry(exported)}:
                self._hang_skinned(exported, parent)
        elif twin not in (MISSING, exported) and self._is_twin(index, twin, parent):
            self._indices[index] = twin
        elif not match.frame and (not is_taken or self._is_same_frame(parent, present)):
            self._indices[index] = self._anchors[index] = exported
            if exported not in claimed:
                file.move(exported, parent)
                self._write_transform(index)
            self._take_content(index, exported)
        else:
            if first is not self._scene:
                self._check_separable(index, first, first_index)
            name = self._model.nodes[index].name
            own = self._indices[index] = file.add(
                parent, name if match.is_imported else f"{name} Pivot"
            )
            self._write_transform(index)
            if is_taken:
                self._wrap(index, exported)
            else:
                self._anchors[index] = own
                file.move(exported, own)
                self._shared.under_pivots.add(exported)
                file.set_transform(exported, match.frame or as_transform(np.eye(4)))
        claimed.update((exported, self._indices[index]))
        if match.is_imported:
            own_json, name = self._scene.source["nodes"][index], file.nodes[exported].get("name")
            keep_identity(file.nodes[self._indices[index]], own_json, name)

    def _watched_above(self, index: int) -> set[int]:
        """Return the file's nodes for the ancestors whose clicks or flags may concern a node."""
        scene, above = self._scene, self._model.ancestry(index)
        is_any = (NODES, None) in scene.named
        return {self._indices[each] for each in above if is_any or each in scene.watched}

    def _is_same_frame(self, first: int | None, second: int | None) -> bool:
        """Whether two of the file's nodes are in the same place, and nothing can part them."""
        file, claimed = self._file, self._shared.claimed
        own, other = self._apart(first, second)
        between = {*own, *other} - self._shared.under_pivots
        is_still = between.isdisjoint(file.animated) and between.isdisjoint(claimed)
        return is_still and np.allclose(file.product(own), file.product(other), atol=1e-5)

    def _apart(self, first: int | None, second: int | None) -> list[list[int]]:
        """Return each of two nodes with those of its ancestors that the other lacks."""
        paths = [[*self._file.ancestry(each)] for each in (first, second)]
        common = set(paths[0]).intersection(paths[1])
        return [[each for each in path if each not in common] for path in paths]

    def _is_twin(self, index: int, twin: int, parent: int | None) -> bool:
        """Whether a node is to be just where another graph has one for the same object."""
        file = self._file
        own = np.reshape(self._model.matrices.local(index, self._scene.values), (4, 4)).T
        is_alike = np.allclose(own, file.product([twin]), atol=1e-4)
        return is_alike and self._is_same_frame(parent, file.parents.get(twin))

    def _check_separable(self, index: int, other: GraphScene, other_index: int) -> None:
        """Raise FlowgraphError if two graphs, with a node each, would miss each other's changes."""
        scene = self._scene
        uses = scene.transform_use(index), other.transform_use(other_index)
        if all(map(any, uses)) and any(changes for _, changes in uses):
            what = f"{other.name} and {scene.name} both use the place of {scene.node_name(index)}"
            why = "axes" if other.unit == scene.unit else "units, because of the scene's Unit Scale"
            raise error("not-exported", f"{what}, in different {why}. Move its parent instead.")

    def _hang_skinned(self, mesh: int, parent: int | None) -> None:
        """Put another graph's skinned mesh below a node, with the ancestors that hold no more.

        Its joints place it, so it needs no node of its own. Those ancestors may have handlers.
        One that this graph names has to stay where it is.
        """
        file, (above, missing) = self._file, self._apart(mesh, parent)
        own = enumerate(self._matches)
        named = {each.node for index, each in own if (NODES, index) in self._scene.named} - {mesh}
        movable = takewhile(lambda each: each not in named and file.has_only_skins(each), above)
        if missing:
            file.move([mesh, *movable][-1], parent)

    def _wrap(self, index: int, exported: int) -> None:
        """Put the exporter's node below the graph's, such that its own transform means the same."""
        file, frame = self._file, self._matches[index].frame
        new, old = self._apart(self._indices[index], file.parents.get(exported))
        if not file.animated.isdisjoint([*new, *old]):
            raise self._conflict(index, "an export option has taken it from its animated parent")
        try:
            back = np.linalg.inv(file.product(new)) @ file.product(old)
            rest = np.linalg.inv(back) @ (as_matrix(frame) if frame else np.eye(4))
        except np.linalg.LinAlgError:
            raise self._conflict(index, "it starts with a scale of zero") from None
        name = f"{self._model.nodes[index].name} Offset"
        lowest = above = file.add_matrix(self._indices[index], name, back)
        if exported not in self._shared.claimed:
            file.set_transform(exported, as_transform(rest))
            if not np.allclose(unsheared := file.product([exported]), rest, atol=1e-4):
                lowest = file.add_matrix(above, name, rest @ np.linalg.inv(unsheared))
                self._shared.shears[exported] = [*takewhile(above.__ne__, file.ancestry(lowest))]
        file.move(exported, lowest)

    def _conflict(self, index: int, cause: str) -> FlowgraphError:
        name = self._scene.node_name(index)
        advice = "Turn off Flatten Object Hierarchy and Flatten Bone Hierarchy, or that animation."
        why = f"The graph and another animation both move {name}, and {cause}."
        return error("not-exported", f"{why} {advice}" if "option" in cause else why)

    def _write_transform(self, index: int) -> None:
        node, values = self._model.nodes[index], self._scene.values
        target = self._indices[index]
        if node.basis:
            self._file.set_transform(target, as_transform(np.eye(4)))
            self._file.nodes[target]["matrix"] = list(self._model.matrices.local(index, values))
        elif self._matches[index].is_imported or "skin" not in self._file.nodes[target]:
            self._file.set_transform(target, values[node.translation : node.translation + 3])
        if self._matches[index].node is None and index < self._scene.imported.get(NODES, 0):
            keep_identity(self._file.nodes[target], self._scene.source["nodes"][index], None)

    def _take_content(self, index: int, carrier: int) -> None:
        """Give an imported node back the mesh that the importer had to move to another."""
        nodes = self._file.nodes
        for part in self._matches[index].parts:
            is_free = "mesh" in nodes[part] and "mesh" not in nodes[carrier]
            if is_free and ("skin" in nodes[part] or self._file.is_identity(part)):
                nodes[carrier] |= {
                    key: nodes[part].pop(key) for key in CONTENT if key in nodes[part]
                }
                if not self._file.children(part):
                    self._file.move(part, None)
                    self._shared.merged[part] = carrier
            else:
                self._scene.contents[index].append(part)

    def _restore_order(self) -> None:
        """Put the children of imported nodes in the order that the file had."""
        source, indices = self._scene.source, self._indices
        for index in range(self._scene.imported.get(NODES, 0)):
            children = source["nodes"][index].get("children", ())
            self._file.put_first(indices[index], [indices[int(each)] for each in children])
        if self.space is not None and source.get("scenes"):
            listed = source["scenes"][int(source.get("scene", 0))].get("nodes", ())
            self._file.put_first(self.space, [indices[int(each)] for each in listed])


def keep_identity(item: Json, own: Json, name: str | None) -> None:
    """Give an exported item its imported extras and, unless the user has given another, its name.

    A host numbers names to keep them apart, and cuts long ones.
    """
    old = own.get("name")
    is_same = isinstance(old, str) and old[:59] == NUMBERED.sub("", name or "")[:59]
    if name := old if is_same or not name else name:
        item["name"] = name
    if "extras" in own:
        both = isinstance(own["extras"], dict) and isinstance(item.get("extras"), dict)
        item["extras"] = own["extras"] | item["extras"] if both else own["extras"]

"""What the graphs need of the source's scene, and where that is in the target."""

import re
from collections.abc import Iterator
from functools import cached_property

from ..asset import Asset
from ..formats.gltf.document import EXTENSION, Json, dig
from ..formats.gltf.exporting.matches import MISSING, GraphScene, NodeMatch
from ..formats.gltf.references import MATERIALS, OWNER
from ..graph import Link
from ..scene.model import ANIMATIONS, NODES
from ..scene_usage import changed_slots, handled_nodes, used
from .node_matching import match_nodes
from .scene_file import SceneFile, is_inside

OF_MESH = re.compile(r"/nodes/(\d+)/(?:weights|mesh)")
"""The start of a pointer that belongs to whichever node holds the mesh."""


class NameBinding:
    """The source's graphs on their way into the target. Each step fills in more of `scene`."""

    def __init__(self, asset: Asset, source: SceneFile, target: SceneFile) -> None:
        self.source, self.target = source, target
        self.restored: list[str] = []
        """Words for each thing that the target had lost, and that has been put back."""
        graphs, model = source.root["extensions"][EXTENSION]["graphs"], asset.scene
        self.scene = scene = GraphScene("", source.root, asset, graphs, model.initial)
        scene.nodes = [NodeMatch(is_imported=True)] * len(source.nodes)
        scene.indices[NODES] = self.nodes = match_nodes(source, target)
        self._find_contents()
        self.changed = {slot for each in scene.read_graphs for slot in changed_slots(each, model)}
        """The slots that the graphs or the kept animations may change."""
        for reference, animation in model.animations.items():
            if _has_pointers(source.root["animations"][int(reference.rpartition("/")[2])]):
                self.changed.update(animation.slots)
        scene.used.update(self.changed)
        if layout := model.bodies:
            scene.bodies = layout.described_nodes
            scene.used.update(*map(model.transform_slots, layout.nodes))
        scene.named.update(self._stored_references())
        patterns = (each for graph in scene.read_graphs for each in used(graph, "reads"))
        if any(each.startswith("/meshes/") and each.endswith("/material") for each in patterns):
            scene.named.add((MATERIALS, None))

    @cached_property
    def animations(self) -> list[int]:
        """The animations that must play as in the source: the graphs', and those with pointers."""
        nodes = (node for each in self.scene.read_graphs for node in each.nodes)
        is_computed = any(isinstance(node.inputs.get("animation"), Link) for node in nodes)
        return [
            index
            for index, each in enumerate(self.source.root.get("animations", ()))
            if is_computed or self.scene.names(ANIMATIONS, index) or _has_pointers(each)
        ]

    @cached_property
    def active_nodes(self) -> set[int]:
        """The nodes that affect all below them: by a handler, a change, or a flag that is off."""
        model, graphs = self.scene.asset.scene, self.scene.read_graphs
        pointers = (model.pointers[slot].split("/") for slot in self.changed)
        found = {int(each[2]) for each in pointers if each[1] == "nodes" and each[3] != "weights"}
        for field in ("clicks", "hovers"):
            found.update(node for each in graphs for node in handled_nodes(each, model, field))
        flags = (each for carriers in model.flags.values() for each in carriers.items())
        return found | {node for node, slot in flags if not model.initial[slot]}

    @cached_property
    def lost_meshes(self) -> set[int]:
        """The source's nodes whose meshes have been removed, or merged into others."""
        with_mesh = (i for i in range(len(self.source.nodes)) if self.source.primitives(i))
        return {each for each in with_mesh if each not in self.scene.contents}

    @cached_property
    def grown_meshes(self) -> set[int]:
        """The source's nodes whose meshes may have taken in some of `lost_meshes`."""
        source, target, found = self.source, self.target, set()
        for node, holders in self.scene.contents.items() if self.lost_meshes else ():
            box = source.box([node])
            has_more = target.corner_count(holders) > source.corner_count([node])
            if has_more or (box and not is_inside(target.box(holders), box)):
                found.add(node)
        return found

    def placed(self, pointer: str) -> list[str]:
        """Return the target's pointers for one of the source's."""
        if match := OF_MESH.match(pointer):
            holders = self.scene.contents.get(int(match[1]))
            if holders:
                return [f"{NODES}/{each}{pointer[match.end(1) :]}" for each in holders]
        return self.scene.everywhere_in_file(pointer)

    def _find_contents(self) -> None:
        taken = set(self.nodes)
        for node, other in enumerate(self.nodes):
            if other != MISSING and "mesh" in self.source.nodes[node]:
                holders = [i for i in self.target.holders(other) if i == other or i not in taken]
                if holders:
                    self.scene.contents[node] = holders

    def _stored_references(self) -> Iterator[tuple[str, int]]:
        """Yield what the initial values of variables and events refer to."""
        for graph in self.scene.read_graphs:
            carried = (each for event in graph.events for each in event.values.values())
            for each in (*graph.variables, *carried):
                if isinstance(each.initial, str) and (match := OWNER.match(each.initial)):
                    yield match[1], int(match[2])


def _has_pointers(animation: Json) -> bool:
    return any(dig(each, "target/path") == "pointer" for each in animation.get("channels", ()))

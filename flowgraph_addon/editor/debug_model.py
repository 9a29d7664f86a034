"""A program as the editor's panels need it: its graph, the words for it, and its source map."""

from dataclasses import dataclass
from itertools import chain

import bpy
from bpy.types import ID

from ...core.debug.source_map import NodeAddress, SourceMap, UseId
from ...core.graph import Graph
from ...core.scene.model import SceneModel
from ...core.view.names import Names, Reader
from ..compiling.program import Program


@dataclass(frozen=True, eq=False)
class DebugModel:
    """What is known of a program that plays, has played, or could."""

    program: Program
    sources: SourceMap
    names: Names

    @property
    def graph(self) -> Graph:
        return self.sources.graph

    @property
    def scene(self) -> SceneModel:
        return self.program.model

    def pointers_of(self, address: NodeAddress, read: Reader | None) -> list[str]:
        """Return the pointers that a shown node names, those of its flows first."""
        own = sorted(
            self.sources.nodes_at(address), key=lambda i: not self.graph.nodes[i].has_flows
        )
        return [*dict.fromkeys(filter(None, (self.names.pointer_of(i, read) for i in own)))]


def block_with(uid: int) -> ID | None:
    """Return the object, material, light, camera or Action with a session_uid."""
    data = bpy.data
    blocks = chain(data.objects, data.materials, data.lights, data.cameras, data.actions)
    return next((each for each in blocks if each.session_uid == uid), None) if uid else None


def use_name(use: UseId) -> str:
    """Return what a use's owner is called, after the objects that instance it."""
    blocks = filter(None, map(block_with, (*use.instance, use.owner)))
    return " / ".join(each.name for each in blocks) or "the scene"

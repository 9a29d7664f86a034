"""An asset as the .blend keeps it: on its collection, so that it follows an append."""

import json
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty

from ...core import Asset, FlowgraphError
from ...core.diagnostics import error
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ...core.graph import FormatTraits
from ...core.scene.model import ANIMATIONS, NODES
from . import drafts
from .drafts import FORMAT, StoredDraft, Text
from .sources import load_source


class DataBlock(bpy.types.PropertyGroup):
    id: PointerProperty(type=bpy.types.ID)


class Take(bpy.types.PropertyGroup):
    scenario: StringProperty()


def _take_changed(stored: "StoredAsset", context: bpy.types.Context) -> None:
    stored.on_take_changed(context)


class StoredAsset(bpy.types.PropertyGroup):
    format: IntProperty(description="The version of the stored data; 0 where there is no asset")
    source: StringProperty(description="The glTF, without geometry and images")
    layout: StringProperty(description="Where each glTF index went in Blender")
    blocks: CollectionProperty(type=DataBlock)
    drafts: CollectionProperty(type=StoredDraft)
    pages: CollectionProperty(type=Text, description="Where the editor shows nodes")
    revision: StringProperty(description="Changes with the source, the layout and the drafts")
    enabled: BoolProperty(name="Plays", description="Run this asset's graph", default=True)
    graph: IntProperty(name="Graph", description="Which of the file's graphs plays", min=0)
    takes: CollectionProperty(type=Take)
    take: IntProperty(name="Take", description="The take for the timeline", update=_take_changed)
    use_take: BoolProperty(
        name="Use Take",
        description="Replay the chosen take on the timeline; otherwise the graph gets no input",
        default=True,
        update=_take_changed,
    )

    def on_take_changed(self, context: bpy.types.Context) -> None:
        """The user has chosen another take, or none. `AssetSettings` then shows it."""

    def load(self) -> Asset:
        """With its graphs as edited."""
        asset = self.load_source()
        graphs = list(asset.graphs)
        for record in self.drafts:
            draft = drafts.open_draft(self, record.graph)
            graphs[record.graph] = None if draft.diagnostics else draft.playable()
        return replace(asset, graphs=graphs, diagnostics=self.diagnostics())

    def load_source(self) -> Asset:
        if self.format > FORMAT:
            message = "A newer Flowgraph saved this asset. Update the extension to play it."
            raise error("stored-format", message)
        return load_source(self.source)

    def diagnostics(self) -> list[Any]:
        try:
            found = self.load_source().diagnostics
        except FlowgraphError as fault:
            return fault.diagnostics
        edited = (drafts.open_draft(self, record.graph) for record in self.drafts)
        return [*found, *(each for draft in edited for each in draft.diagnostics)]

    @property
    def formats(self) -> list[FormatTraits]:
        """By graph. Empty if a newer Flowgraph saved the asset."""
        return self.load_source().formats if self.format <= FORMAT else []

    @property
    def is_editable(self) -> bool:
        """Whether all its graphs are of a format that Blender edits and exports."""
        return all(each.is_editable for each in self.formats)

    def graph_count(self) -> int:
        return len(self.load_source().graphs) if self.format <= FORMAT else 0

    def chosen_take(self) -> Any:
        return self.takes[self.take] if 0 <= self.take < len(self.takes) else None

    def scenario(self) -> str:
        """What the timeline replays; empty for nothing."""
        take = self.chosen_take()
        return str(take.scenario) if take and self.use_take else ""

    def read_layout(self) -> Any:
        return json.loads(self.layout)


def assets_in(scene: Any) -> list[Any]:
    """The collections of a scene that hold an asset."""
    # Merely reading the property would add it to the user's other collections.
    marked = (c for c in scene.collection.children_recursive if c.is_property_set("flowgraph"))
    found = (each for each in marked if each.flowgraph.format)
    return list(dict.fromkeys(found))


def add_asset(scene: Any, name: str, source: str, **more: Any) -> Any:
    asset = load_source(source)
    names = asset.scene.names
    layout: dict[str, Any] = {
        "root": None,
        "unit": 1.0,
        "lighting": "SPEC",
        "nodes": [{"parts": []} for _ in names[NODES]],
        "materials": [{"blocks": [], "alpha": None} for _ in names[MATERIALS]],
        "cameras": {index: [] for index in range(len(names[CAMERAS]))},
        "lights": {index: [] for index in range(len(names[LIGHTS]))},
        "animations": [[] for _ in names[ANIMATIONS]],
    }
    collection: Any = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    stored = collection.flowgraph
    stored.source, stored.layout, stored.graph = (
        source,
        json.dumps(layout | more),
        asset.default_graph,
    )
    drafts.revise(stored)
    return collection


CLASSES = (*drafts.CLASSES, DataBlock, Take)

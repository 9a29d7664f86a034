"""An imported asset as the .blend keeps it: on its collection, so that it follows an append.

It holds only what Blender cannot. Neither Play nor an export writes to it.
"""

import json
from collections.abc import Iterator
from secrets import token_hex
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Collection, Scene

from ...core import ALL_GRAPHS, Asset
from ...core.diagnostics import error
from ...core.graph import FormatTraits
from ...core.scene.model import ANIMATIONS, NODES
from . import drafts
from .drafts import StoredDraft, Text
from .sources import load_source
from .takes import TakeHolder

FORMAT = 4
OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
"""Without it, a library override points to the library's own data again when it is next opened."""
BY_POSITION: Any = {*OVERRIDABLE, "NO_PROPERTY_NAME"}


class DataBlock(bpy.types.PropertyGroup):
    id: PointerProperty(type=bpy.types.ID, override=OVERRIDABLE)


class WrittenTree(bpy.types.PropertyGroup):
    """A tree or a group as the editor wrote it, to show a graph."""

    tree: PointerProperty(type=bpy.types.NodeTree)
    part: IntProperty(description="Its id among the trees that the graph is converted to")
    is_filled: BoolProperty(description="Whether it has been given its nodes")
    digest: StringProperty(description="Of what it did when it was written")


class EditedGraph(bpy.types.PropertyGroup):
    """The node tree that shows one of the file's graphs and, once edited, takes its place."""

    graph: IntProperty()
    tree: PointerProperty(type=bpy.types.NodeTree)
    views: CollectionProperty(type=WrittenTree, description="Empty after the first edit")


class StoredAsset(TakeHolder):
    format: IntProperty(description="The version of the stored data; 0 where there is no asset")
    source: StringProperty(description="The glTF, without geometry and images")
    layout: StringProperty(description="Which data-block each glTF index meant")
    blocks: CollectionProperty(type=DataBlock, override=BY_POSITION)
    trees: CollectionProperty(type=EditedGraph)
    drafts: CollectionProperty(type=StoredDraft, description="Graphs as release 1.0 edited them")
    pages: CollectionProperty(type=Text, description="Where release 1.0 showed their nodes")
    revision: StringProperty(description="Changes with the source and the layout")
    enabled: BoolProperty(
        name="Plays", description="Run this asset's graph", default=True, override=OVERRIDABLE
    )
    graph: IntProperty(
        name="Graph", description="Which of the file's graphs plays", min=0, override=OVERRIDABLE
    )
    all_graphs: BoolProperty(
        name="All Graphs",
        description="Play all the file's graphs together, so that they share their events. "
        "An export then merges them",
        override=OVERRIDABLE,
    )

    @property
    def chosen_graph(self) -> int:
        """The index of the graph that plays, or `ALL_GRAPHS`."""
        return ALL_GRAPHS if self.all_graphs and self.can_play_all else int(self.graph)

    @property
    def can_play_all(self) -> bool:
        """Whether it has several graphs that can run together."""
        return sum(each.is_editable for each in self.formats) > 1

    @property
    def collection(self) -> Collection:
        assert isinstance(self.id_data, Collection)
        return self.id_data

    def load_source(self) -> Asset:
        """Return the asset as it was imported. Raises FlowgraphError."""
        if self.format > FORMAT:
            message = "A newer Flowgraph saved this asset. Update the extension to play it."
            raise error("stored-format", message)
        return load_source(self.source)

    @property
    def uid(self) -> int:
        """The `session_uid` of its collection."""
        assert self.id_data
        return self.id_data.session_uid

    @property
    def formats(self) -> list[FormatTraits]:
        """The format of each graph. Empty if a newer Flowgraph saved the asset."""
        return self.load_source().formats if self.format <= FORMAT else []

    @property
    def is_editable(self) -> bool:
        """Whether all its graphs are of a format that Blender edits and exports."""
        return all(each.is_editable for each in self.formats)

    def graph_count(self) -> int:
        return len(self.formats)

    def revise(self) -> None:
        """Call after any change to what the asset stores."""
        self.revision, self.format = token_hex(8), FORMAT


def stored_in(collection: Any) -> StoredAsset | None:
    """Return the asset that a collection holds, if it does."""
    # Merely reading the property would add it to the user's other collections.
    is_asset = collection.is_property_set("flowgraph") and collection.flowgraph.format
    return collection.flowgraph if is_asset else None


def all_assets() -> Iterator[StoredAsset]:
    """Yield the assets of the open file, in whichever scene or library they are."""
    return filter(None, map(stored_in, bpy.data.collections))


def assets_in(scene: Scene) -> list[Any]:
    """Return the collections of a scene that hold an asset, without those inside instances."""
    assert scene.collection
    return list(filter(stored_in, dict.fromkeys(scene.collection.children_recursive)))


def drop_shape_key_pointers() -> None:
    """Clear the pointers to shape keys that release 1.0 stored, and that nothing reads.

    With them, Blender reports an error on opening a file that overrides the asset.
    """
    own = (each for each in bpy.data.collections if not (each.library or each.override_library))
    for stored in filter(None, map(stored_in, own)):
        for block in (each for each in stored.blocks if isinstance(each.id, bpy.types.Key)):
            block.id = None
        if bpy.app.version >= (5, 0):  # It keeps an older file's data as a custom property too.
            stored.collection.pop("flowgraph", None)


def add_asset(scene: Scene, name: str, source: str, **settings: object) -> StoredAsset:
    """Give a scene an asset whose indices are bound to nothing yet."""
    asset = load_source(source)
    names = asset.scene.names
    layout: dict[str, object] = {
        "root": None,
        "unit": 1.0,
        "lighting": "SPEC",
        "nodes": [{"parts": []} for _ in names[NODES]],
        "materials": [{"blocks": [], "alpha": None} for _ in names["/materials"]],
        "cameras": {},
        "lights": {},
        "animations": [[] for _ in names[ANIMATIONS]],
    }
    collection: Any = bpy.data.collections.new(name)
    assert scene.collection
    scene.collection.children.link(collection)
    stored: StoredAsset = collection.flowgraph
    stored.source, stored.layout = source, json.dumps(layout | settings)
    stored.graph = asset.default_graph
    stored.revise()
    return stored


CLASSES = (*drafts.CLASSES, DataBlock, WrittenTree, EditedGraph)

"""Reads the graphs that release 1.0 edited, and where it showed their nodes."""

import json
from collections.abc import Iterable

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

from ...core.authoring.from_graph import GraphSource, Places, read_draft
from ...core.scene.model import SceneModel


class Text(bpy.types.PropertyGroup):
    json: StringProperty()


class StoredDraft(bpy.types.PropertyGroup):
    graph: IntProperty(description="Which of the source's graphs it stands in for")
    header: StringProperty(description="The graph's JSON, without its nodes")
    chunks: CollectionProperty(type=Text)

    def read(self, scene: SceneModel) -> GraphSource:
        nodes = [node for chunk in self.chunks for node in json.loads(chunk.json)]
        return read_draft(json.loads(self.header), nodes, scene)


def arranged_pages(records: Iterable[Text], graph: int) -> list[Places]:
    """Return the places of a graph's nodes on each page that the user has arranged."""
    own = (each for each in records if each.name.split()[0] == str(graph))
    return [
        {str(node): (x, y) for node, (x, y) in zip(part["nodes"], part["places"], strict=True)}
        for record in own
        for part in json.loads(record.json)
        if "places" in part
    ]


CLASSES = (Text, StoredDraft)

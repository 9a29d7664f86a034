"""Edited graphs in the .blend. Their nodes are kept in chunks, so that an edit writes only one."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

from ...core.authoring.from_graph import GraphSource, Places, read_draft
from ...core.formats.gltf.document import EXTENSION
from ...core.formats.gltf.editing.draft import Draft
from ...core.formats.gltf.editing.files import draft_of, view_of
from ...core.formats.gltf.read_only_properties import ROOT
from ...core.scene.model import SceneModel
from .. import file_state
from .sources import load_source, parse_source, repaired

FORMAT, CHUNK = 3, 64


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


@dataclass
class _OpenDraft:
    draft: Draft
    revision: str
    header: str = ""
    chunks: list[str] = field(default_factory=list)
    """As stored. Both are empty while the graph is still the source's."""


@dataclass
class OpenDrafts:
    """The edited graphs that have been read, by asset and graph."""

    by_graph: dict[tuple[int, int], _OpenDraft] = field(default_factory=dict)


_open = file_state.part(OpenDrafts)


def revise(stored: Any) -> None:
    """Call after any change to what an asset stores of its scene or graphs."""
    before, stored.revision, stored.format = stored.revision, token_hex(8), FORMAT
    for (uid, _), each in _open.by_graph.items():
        if uid == stored.id_data.session_uid and each.revision == before:
            each.revision, each.draft.scene = stored.revision, load_source(stored.source).scene


def open_draft(stored: Any, index: int) -> Draft:
    """Raises FlowgraphError if there is no such graph, or it cannot be edited."""
    asset = load_source(stored.source)
    if index >= len(asset.formats) or not asset.formats[index].is_editable:
        return view_of(asset.graph(index), asset.scene_of(index))
    key = stored.id_data.session_uid, index
    known = _open.by_graph.get(key)
    if known and known.revision == stored.revision:
        return known.draft
    record = next((each for each in stored.drafts if each.graph == index), None)
    if record is None:
        known = _open.by_graph[key] = _OpenDraft(
            draft_of(*repaired(stored.source), index), stored.revision
        )
        return known.draft
    scene = asset.scene
    if not (known and known.header):
        known = _open.by_graph[key] = _OpenDraft(Draft(f"{ROOT}/graphs/{index}", scene), "")
    known.revision, known.draft.scene = stored.revision, scene
    _catch_up(known, record.header, [each.json for each in record.chunks])
    return known.draft


def save(stored: Any, index: int) -> None:
    """Store what has changed in an open draft."""
    known = _open.by_graph[stored.id_data.session_uid, index]
    draft, record = known.draft, next((each for each in stored.drafts if each.graph == index), None)
    if record is None:
        record = stored.drafts.add()
        record.graph, stored.source = index, _without_graph(stored.source, index)
        draft.changed.update(range(len(draft.nodes)))
    record.header = known.header = json.dumps(draft.header)
    for place in sorted({node // CHUNK for node in draft.changed}):
        text = json.dumps(draft.nodes[place * CHUNK : (place + 1) * CHUNK], separators=(",", ":"))
        known.chunks[place : place + 1] = [text]
        (record.chunks[place] if place < len(record.chunks) else record.chunks.add()).json = text
    draft.changed.clear()
    revise(stored)


def _catch_up(known: _OpenDraft, header: str, chunks: list[str]) -> None:
    """After an undo, only what differs is read again."""
    draft, changes = known.draft, dict[int, Any]()
    for place in range(max(len(chunks), len(known.chunks))):
        if chunks[place : place + 1] != known.chunks[place : place + 1]:
            nodes = json.loads(chunks[place]) if place < len(chunks) else []
            changes |= dict.fromkeys(
                range(place * CHUNK, min((place + 1) * CHUNK, len(draft.nodes)))
            )
            changes |= dict(enumerate(nodes, place * CHUNK))
    # The old nodes go first, since the header that comes may lack what they name.
    draft.put({index: None for index in changes if index < len(draft.nodes)})
    draft.set_header(json.loads(header))
    draft.put(changes)
    draft.trim(sum(len(json.loads(last)) + CHUNK * (len(chunks) - 1) for last in chunks[-1:]))
    known.header, known.chunks = header, chunks
    draft.changed.clear()


def _without_graph(source: str, index: int) -> str:
    """What the graph's repairs did to the scene stays."""
    root, _ = repaired(source)
    graphs = parse_source(source)["extensions"][EXTENSION]["graphs"]
    root["extensions"][EXTENSION]["graphs"] = [*graphs[:index], {}, *graphs[index + 1 :]]
    return json.dumps(root, separators=(",", ":"))


CLASSES = (Text, StoredDraft)

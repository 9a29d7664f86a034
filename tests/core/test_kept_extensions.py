"""Extensions that Blender drops are stored, and go into an export where a graph uses them."""

import json
from copy import deepcopy

import pytest
from flowgraph_core import Builder
from flowgraph_core.formats.gltf import open_document, parse_document
from flowgraph_core.formats.gltf.accessors import Accessors
from flowgraph_core.formats.gltf.exporting.kept_extensions import keep_extensions
from flowgraph_core.formats.stored_copy import without_geometry
from support.corpus import CORPUS, needs_corpus
from support.graphs import graph_of, on_start

EMITTER, GRAPH = "KHR_audio_emitter", "KHR_audio_graph"
PLAYING = f"/extensions/{EMITTER}/sources/0/playing"


class ExportedFile:
    def __init__(self):
        self.root = {"scenes": [{}], "nodes": [{} for _ in range(10)], "materials": [{}, {}]}
        self.views = []

    def keep(self, source, nodes=(0,), materials=(0,)):
        def add_view(index):
            self.views.append(Accessors(parse_document(json.dumps(source).encode())).view(index))
            return len(self.views) - 1

        before, self.graph = deepcopy(source), deepcopy(graph_of(source))
        lost = keep_extensions(self.root, source, [self.graph], nodes, materials, add_view)
        assert source == before
        return lost


def stored(b, *pointers):
    on_start(b, *(b.assign(each, True) for each in pointers))
    document = parse_document(json.dumps(b.json()).encode())
    text = without_geometry(document)
    assert document.json == b.json()
    return json.loads(text)


def speaker(*pointers, **audio):
    b = Builder(nodes=[{"extensions": {EMITTER: {"emitter": 0}}}])
    b.accessor([1.0])
    b.animation("/nodes/0/translation", [0.0], [(0.0, 0.0, 0.0)])
    b.accessor(list(b"beep!"), "B")
    b.root["scenes"] = [{"nodes": [0], "extensions": {EMITTER: {"emitters": [0]}}}]
    wiring = {"inputs": [{"source": 0, "node": 0}], "outputs": [{"node": 0, "emitter": 0}]}
    b.root["extensions"] = {
        GRAPH: {"graphs": [wiring]},
        EMITTER: {
            "audio": [audio or {"bufferView": 3}],
            "sources": [{"audio": 0}],
            "emitters": [{"sources": [0]}],
        },
    }
    return stored(b, *pointers)


@needs_corpus
def test_the_playground_keeps_its_sound():
    document, file = open_document(CORPUS / "older/playground.glb"), ExportedFile()
    assert file.keep(json.loads(without_geometry(document)), nodes=range(2, 10)) == []
    assert file.views == [Accessors(document).view(12)] and file.views[0].startswith(b"RIFF")
    assert file.root["extensions"][GRAPH] == document.json["extensions"][GRAPH]
    assert file.root["extensions"][EMITTER]["audio"] == [{"bufferView": 0, "mimeType": "audio/wav"}]
    assert file.root["nodes"][7] == {"extensions": {EMITTER: {"emitter": 0}}}
    assert file.root["extensionsUsed"] == [EMITTER, GRAPH]


def test_a_second_asset_gets_items_of_its_own_and_its_graph_follows():
    file, source = ExportedFile(), speaker(PLAYING)
    assert file.keep(source, [4]) == [] and file.graph == graph_of(source)
    assert file.keep(source, [2]) == []
    assert file.views == [b"beep!"] * 2
    assert file.root["extensions"][EMITTER] == {
        "audio": [{"bufferView": 0}, {"bufferView": 1}],
        "sources": [{"audio": 0}, {"audio": 1}],
        "emitters": [{"sources": [0]}, {"sources": [1]}],
    }
    second = {"inputs": [{"source": 1, "node": 0}], "outputs": [{"node": 0, "emitter": 1}]}
    assert file.root["extensions"][GRAPH]["graphs"][1] == second
    assert file.root["scenes"][0]["extensions"][EMITTER] == {"emitters": [0, 1]}
    assert file.root["nodes"][2]["extensions"][EMITTER] == {"emitter": 1}
    assert PLAYING.replace("/0/", "/1/") in json.dumps(file.graph)


def stored_by_release_1():
    """Its buffer has only the samplers, and the sound's index names one of those."""
    source = speaker(PLAYING)
    source["bufferViews"].pop()
    source["extensions"][EMITTER]["audio"] = [{"bufferView": 1}]
    return source


@pytest.mark.parametrize(
    "make",
    [
        lambda: speaker("/nodes/0/extensions/KHR_node_visibility/visible"),
        lambda: speaker(PLAYING, bufferView=99),
        lambda: speaker(PLAYING, bufferView="3"),
        lambda: speaker(PLAYING, uri="beep.mp3"),
        stored_by_release_1,
    ],
    ids=["unused", "no such view", "not an index", "another file", "release 1.0"],
)
def test_what_is_not_kept_is_named_and_leaves_no_trace(make):
    file = ExportedFile()
    assert file.keep(make()) == [EMITTER, GRAPH]
    assert (file.root, file.views) == (ExportedFile().root, [])


def test_what_the_exporter_wrote_stands_and_what_blender_holds_is_not_brought_back():
    own = {"KHR_materials_iridescence": {"iridescenceFactor": 1}, "KHR_materials_sheen": {}}
    pointers = [f"/materials/0/extensions/{name}/x" for name in own]
    file, source = ExportedFile(), stored(Builder(materials=[{"extensions": own}]), *pointers)
    file.root["materials"][0] = {"extensions": {"KHR_materials_iridescence": {}}}
    assert file.keep(source, [], [0]) == file.keep(source, [], [1]) == []
    kept = [each["extensions"] for each in file.root["materials"]]
    assert kept == [{"KHR_materials_iridescence": each} for each in ({}, {"iridescenceFactor": 1})]


def test_an_extension_that_loses_a_texture_is_kept_and_named():
    own = {"EXT_fur": {"length": 1, "furTexture": {"index": 0}}}
    source = stored(Builder(materials=[{"extensions": own}]), "/materials/0/extensions/EXT_fur/on")
    file = ExportedFile()
    assert file.keep(source) == ["EXT_fur"]
    assert file.root["materials"][0]["extensions"] == {"EXT_fur": {"length": 1}}


@pytest.mark.parametrize(
    ("content", "nodes", "is_kept"),
    [
        ({"strength": 1}, [3], True),
        ({"connectedNode": 0}, [0], True),
        ({"connectedNode": 0}, [3], False),
        ({"images": [[0, 1]]}, [0], False),
    ],
)
def test_an_unknown_extension_is_kept_once_and_only_while_its_indices_hold(content, nodes, is_kept):
    b = Builder(nodes=[{}], extensions={"EXT_wind": content})
    file, source = ExportedFile(), stored(b, "/extensions/EXT_wind/blows")
    assert file.keep(source, nodes) == ([] if is_kept else ["EXT_wind"])
    assert file.root.get("extensions") == ({"EXT_wind": content} if is_kept else None)
    assert file.keep(source, [5]) == ["EXT_wind"]

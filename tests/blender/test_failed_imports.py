"""A file that cannot be used is refused in plain words, and the scene goes on working."""

import json
import logging
import struct

import bpy
import pytest
from blenders import PROJECT
from support import inside
from support.authoring import cube, ops
from support.inside import module

EXAMPLES = PROJECT / "examples"
GLB = (EXAMPLES / "all_lit.glb").read_bytes()
BABYLON = (EXAMPLES / "walker.babylon.json").read_bytes()
FLOWLAB = (EXAMPLES / "walker.flowlab.json").read_bytes()


def with_extension(extension):
    """The example, with something else for its graphs."""
    end = 20 + struct.unpack_from("<I", GLB, 12)[0]
    root = json.loads(GLB[20:end])
    root["extensions"]["KHR_interactivity"] = extension
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + GLB[end:]
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def with_graph(**graph):
    return with_extension({"graphs": [{"declarations": [{"op": "event/onStart"}], **graph}]})


UNREADABLE = {
    "empty.glb": b"",
    "truncated.glb": GLB[: len(GLB) // 2],
    "header.glb": GLB[:14],
    "picture.glb": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "prose.gltf": b"hello",
}
NO_GRAPHS = {"number.glb": with_extension(7), "no-graphs.glb": with_extension({"graphs": []})}
BROKEN_GRAPHS = {
    "text-for-nodes.glb": with_graph(nodes="many"),
    "absurd-index.glb": with_graph(nodes=[{"declaration": 10**30}]),
    "flow-to-nowhere.glb": with_graph(nodes=[{"declaration": 0, "flows": {"out": {"node": -1}}}]),
}
BROKEN_JSON = {
    "list.json": b"[]",
    "object.json": b"{}",
    "deep.json": b"[" * 100_000,
    "truncated.babylon.json": BABYLON[:-40],
    "unknown.babylon.json": BABYLON.replace(b'"className": "FlowGraph', b'"className": "Other'),
    "truncated.flowlab.json": FLOWLAB[:-40],
    "hollow.flowlab.json": b'{"data": {"behavior": {"v": "3", "nodes": [7], "links": 7}}}',
}


@pytest.fixture
def path(name, tmp_path):
    """A bad file. Afterwards the scene has to be as it was, and a good file has to play."""
    mine = cube("Mine", location=(1, 2, 3))
    if name != "missing.glb":
        (tmp_path / name).write_bytes((UNREADABLE | NO_GRAPHS | BROKEN_GRAPHS | BROKEN_JSON)[name])
    yield str(tmp_path / name)
    # A failed import leaves its log handlers behind, on streams that pytest is about to close.
    for logger in ("glTFImporter", "glTFImporter_errors"):
        logging.getLogger(logger).handlers.clear()
    assert mine.location[:] == (1, 2, 3) and mine.visible_get() and not mine.flowgraph_type
    good = inside.bring_in(EXAMPLES / "all_lit.glb")
    inside.step(3)
    assert good.player.frame == 2 and module("playback.current_session").state.last.log
    assert ops.stop() == {"FINISHED"}


def refusal(operator, **properties):
    with pytest.raises(RuntimeError) as caught:
        operator(**properties)
    message = str(caught.value).removeprefix("Error: ").strip()
    assert "Traceback" not in message and "error [" not in message
    return message


@pytest.mark.parametrize("name", UNREADABLE)
def test_the_importer_refuses_an_unreadable_file(path):
    assert refusal(bpy.ops.import_scene.gltf, filepath=path).startswith(("Bad glTF", "Bad GLB"))
    assert not bpy.data.collections and len(bpy.data.objects) == 1


@pytest.mark.parametrize("name", [*BROKEN_GRAPHS, "no-graphs.glb"])
def test_a_broken_graph_leaves_the_model_and_says_why_it_does_not_play(path):
    assert bpy.ops.import_scene.gltf(filepath=path) == {"FINISHED"}
    assert "Board" in bpy.context.scene.objects
    fault = inside.stored().load_source().diagnostics[0].message
    assert refusal(ops.play) == f"Nothing can play. {fault}"


@pytest.mark.parametrize("name", [*UNREADABLE, *NO_GRAPHS, *BROKEN_JSON, "missing.glb"])
def test_nothing_is_attached(path):
    assert refusal(ops.attach_graph, filepath=path).startswith("Nothing was ")
    assert not bpy.data.collections and len(bpy.data.objects) == 1


@pytest.mark.parametrize("name", BROKEN_GRAPHS)
def test_a_broken_graph_is_attached_with_a_warning(path, capfd):
    assert ops.attach_graph(filepath=path) == {"FINISHED"}
    fault = inside.stored().load_source().diagnostics[0].message
    assert refusal(ops.play) == f"Nothing can play. {fault}"
    printed = "".join(capfd.readouterr())
    assert f"The attached graph has a fault. {fault}" in printed and "Traceback" not in printed


@pytest.mark.parametrize("name", ["empty.glb", "list.json", "truncated.flowlab.json"])
def test_no_take_is_loaded(path):
    ops.new_graph()
    assert refusal(ops.load_take, filepath=path).startswith("No take was loaded. ")
    assert not bpy.context.scene.flowgraph.takes


def test_a_clipboard_without_json_is_told_from_a_file():
    """In the background the clipboard is always empty."""
    cube("Mine")
    assert "The clipboard has no Flowlab behaviours" in refusal(ops.paste_flowlab)
    assert not bpy.data.collections


@pytest.mark.parametrize("name", ["empty.glb", "picture.glb", *BROKEN_JSON])
def test_nothing_is_pasted(path):
    assert refusal(ops.open_flowlab, filepath=path).startswith("Nothing was pasted. ")
    assert not bpy.data.collections and len(bpy.data.objects) == 1

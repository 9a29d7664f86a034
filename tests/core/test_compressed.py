"""Quantised and meshopt-compressed files, as gltfpack and glTF-Transform write them."""

import base64
import json
import shutil
from functools import cache

import babylon
import flowgraph_core as fg
import numpy as np
import optimisers
import pytest
from blenders import CORPUS
from flowgraph_core import formats
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf import accessors, open_document, parse_document
from flowgraph_core.formats.gltf.accessors import Accessors
from flowgraph_core.formats.gltf.bounds import bounds_of
from flowgraph_core.formats.gltf.document import MESHOPT, fallback_buffers, meshopt_extension
from flowgraph_core.formats.gltf.upgrade import upgrade
from flowgraph_core.formats.stored_copy import without_geometry
from hypothesis import given
from hypothesis import strategies as st
from support import compressed
from support.compressed import TOOLS, needs_node, rewrite

INPUTS = CORPUS.parent / "inputs"
needs_inputs = pytest.mark.skipif(not INPUTS.is_dir(), reason="no files in ../shared/inputs")
OPTIMISED = [name for name in TOOLS if name != "plain.glb"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return cache(lambda name: compressed.write(name, tmp_path_factory.mktemp("written")))


@pytest.fixture
def copied(written, tmp_path):
    return lambda name: shutil.copytree(written(name).parent, tmp_path / "copy") / name


def poses(asset):
    """The bones' matrices and the morph weight, at and between the keys."""
    assert not asset.diagnostics
    player, names, found = fg.Player(asset), asset.scene.names["/nodes"], []
    pointers = [f"/nodes/{names.index(f'Bone {i}')}/matrix" for i in range(3)]
    weight = next(each for each in asset.scene.stored if each.endswith("/weights/0"))
    for _ in range(40):
        player.tick(0.05)
        found.append([player.get(weight), *(x for each in pointers for x in player.get(each))])
    return np.array(found)


def stored(path):
    return formats.read(parse_document(without_geometry(open_document(path)).encode()))


@needs_node
@pytest.mark.parametrize("name", OPTIMISED)
def test_an_optimised_file_plays_as_its_original(written, name):
    expected, found = poses(fg.load(written("plain.glb"))), poses(fg.load(written(name)))
    assert np.ptp(expected[:, :3], axis=0).min() > 0.9
    assert np.abs(found - expected).max() < 0.005
    assert (poses(stored(written(name))) == found).all()


@needs_node
def test_the_files_cover_both_extensions_and_the_filters_for_animations(written):
    views = [v for name in OPTIMISED for v in open_document(written(name)).json["bufferViews"]]
    found = {
        (name, view["extensions"][name].get("filter", "NONE"))
        for view in views
        if (name := meshopt_extension(view))
    }
    assert found >= {(n, f) for n in MESHOPT for f in ("NONE", "QUATERNION", "EXPONENTIAL")}


@needs_node
@pytest.mark.parametrize("name", OPTIMISED)
def test_an_optimised_mesh_has_the_box_of_its_original(written, name):
    document = open_document(written(name))
    document.carry("FLOWGRAPH_flowlab", {"format": 1, "types": []})
    player = fg.Player(formats.read(document))
    meshes = [index for index, node in enumerate(document.json["nodes"]) if "mesh" in node]
    assert len(meshes) == 3
    for index in meshes:
        world = np.reshape(player.get(f"/nodes/{index}/globalMatrix"), (4, 4))
        corners = np.array(bounds_of(document.json, index)) @ world[:3, :3] + world[3, :3]
        assert corners.ravel() == pytest.approx(compressed.BOX, abs=0.002)


@needs_node
@pytest.mark.parametrize("name", ["gltfpack_khr.glb", "gltfpack_fallback.gltf"])
@pytest.mark.parametrize("command", ["run", "check"])
def test_the_commands_take_a_compressed_file(written, name, command, capsys):
    assert main([command, str(written(name))]) == 0
    assert "error [" not in "".join(capsys.readouterr())


@needs_node
@pytest.mark.parametrize("name", ["transform_high.glb", "gltfpack_fallback.gltf"])
def test_an_upgrade_keeps_the_compressed_data(copied, name, tmp_path):
    source, target = copied(name), tmp_path / name
    root = open_document(source).json
    listed = root["extensionsUsed"]
    assert upgrade(rewrite(source, root | {"extensionsUsed": listed[:-1]}), target)
    before, after = open_document(source), open_document(target)
    assert after.json == root
    for index, buffer in enumerate(root["buffers"]):
        if index == 0 or "uri" in buffer:
            assert after.read(index, 0, 10**6) == before.read(index, 0, 10**6)
    assert (poses(fg.load(target)) == poses(fg.load(source))).all()
    if target.suffix == ".glb":
        assert babylon.validator_errors([target]) == [[]]


@needs_node
@pytest.mark.parametrize("dropped", [(), ("uri",), ("uri", "extensions")])
def test_a_fallback_buffer_needs_no_data(written, copied, dropped):
    path = copied("gltfpack_fallback.gltf")
    root = open_document(path).json
    (path.parent / root["buffers"][1]["uri"]).unlink()
    for key in dropped:
        del root["buffers"][1][key]
    assert (poses(fg.load(rewrite(path, root))) == poses(fg.load(written(path.name)))).all()
    assert upgrade(path, path.parent.parent / path.name) == []


@needs_node
def test_the_buffer_with_the_compressed_data_is_needed(copied):
    path = copied("gltfpack_fallback.gltf")
    path.with_suffix(".bin").unlink()
    assert {(d.code, d.location) for d in fg.load(path).errors} == {("buffer", "/buffers/0")}


def test_a_buffer_that_a_plain_view_uses_is_no_fallback():
    views = [{"buffer": 1, "extensions": {MESHOPT[0]: {"buffer": 0}}}]
    assert fallback_buffers({"bufferViews": views}) == {1}
    assert fallback_buffers({"bufferViews": [*views, {"buffer": 1}]}) == set()


@needs_node
@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"count": 2**31 - 1}, "size-limit", "more than 200,000,000 bytes"),
        ({"count": 10**7}, "compressed", "exactly 10,000,000 elements"),
        ({"count": -1}, "bad-gltf", "found -1"),
        ({"byteLength": 10**8}, "compressed", "runs past its buffer"),
        ({"byteLength": 40}, "compressed", "damaged"),
        ({"buffer": 9}, "bad-gltf", "found 9"),
        ({"mode": None}, "compressed", "found null"),
    ],
)
def test_a_damaged_view_is_located(copied, change, code, words):
    path = copied("gltfpack_c.glb")
    root = open_document(path).json
    view = root["accessors"][root["animations"][0]["samplers"][0]["input"]]["bufferView"]
    root["bufferViews"][view]["extensions"][MESHOPT[1]] |= change
    (fault,) = fg.load(rewrite(path, root)).errors
    assert fault.code == code and words in fault.message
    assert fault.location.startswith(f"/bufferViews/{view}/extensions/{MESHOPT[1]}")
    assert words in stored(path).errors[0].message


@needs_node
def test_the_limit_is_on_all_views_together(written, monkeypatch):
    path = written("gltfpack_c.glb")
    largest = max(view["byteLength"] for view in open_document(path).json["bufferViews"])
    monkeypatch.setattr(accessors, "DECODED_BYTES", largest + 100)
    assert [each.code for each in fg.load(path).errors] == ["size-limit"]


def with_views(root, *streams):
    """A document in which the buffer views hold these streams."""
    buffers, views = [], []
    for stream, (data, _) in zip(streams, optimisers.encode(streams), strict=True):
        extension = {"buffer": len(buffers), "byteLength": len(data), "count": stream.elements}
        extension |= {"byteStride": stream.stride, "mode": stream.mode, "filter": stream.filter}
        view = {"buffer": len(streams), "byteLength": len(stream.data)}
        views.append(view | {"extensions": {MESHOPT[0]: extension}})
        buffers.append({"uri": f"data:;base64,{base64.b64encode(data).decode()}"})
    root = root | {"asset": {"version": "2.0"}, "buffers": [*buffers, {}], "bufferViews": views}
    return parse_document(json.dumps(root).encode())


@needs_node
@pytest.mark.parametrize("frames", [50, 52, 4000])
def test_rounded_key_times_end_where_the_file_says(frames):
    """Blender's exporter keeps 12 bits of each time."""
    times, b = np.arange(1, frames + 1) / 24, fg.Builder(nodes=[{}])
    moves = np.repeat(times, 3).astype("<f4")
    clip = b.animation("/nodes/0/translation", times, [(t, t, t) for t in times])
    end = b.root["accessors"][1]["max"][0]
    start = b.node("animation/start", animation=clip, startTime=0.0, endTime=end, speed=1000.0)
    b.node("event/onStart").to(start)
    document = with_views(
        b.json(),
        optimisers.Stream(moves.tobytes(), frames, 12),
        optimisers.Stream(moves[::3].tobytes(), frames, 4, filter="EXPONENTIAL", bits=12),
    )
    for each in (document, parse_document(without_geometry(document).encode())):
        player = fg.Player(formats.read(each))
        player.tick(1.0)
        assert player.get(f"{clip}/extensions/KHR_interactivity/maxTime") == end
        assert player.get("/nodes/0/translation") == (end, end, end)


@needs_node
def test_rotations_with_the_stride_that_blender_states():
    packed = np.array([(0, 0, 0, 127), (0, 0, 0, 125), (9, 9, 9, 9), (-1, 0, 0, 0)], "<i2")
    keys = {"bufferView": 0, "componentType": 5122, "normalized": True, "type": "VEC4", "count": 2}
    document = with_views({"accessors": [keys]}, optimisers.Stream(packed.tobytes(), 2, 16))
    document.json["bufferViews"][0]["extensions"][MESHOPT[0]]["filter"] = "QUATERNION"
    assert Accessors(document).floats(0).tolist() == [[0, 0, 0, 1], [0, 1, 0, 0]]


@needs_node
def test_a_sparse_accessor_with_compressed_indices_and_values():
    indices = {"bufferView": 0, "componentType": 5123}
    sparse = {"count": 2, "indices": indices, "values": {"bufferView": 1}}
    document = with_views(
        {"accessors": [{"componentType": 5126, "type": "SCALAR", "count": 5, "sparse": sparse}]},
        optimisers.Stream(np.array([1, 4], "<u2").tobytes(), 2, 2, "INDICES"),
        optimisers.Stream(np.array([0.5, -2], "<f4").tobytes(), 2, 4, version=1),
    )
    assert Accessors(document).floats(0).ravel().tolist() == [0, 0.5, 0, 0, -2]


@given(st.sampled_from("bBhH"), st.booleans(), st.data())
def test_a_box_is_that_of_the_positions_as_they_are_read(code, is_normalised, choices):
    component = st.integers(np.iinfo(code).min, np.iinfo(code).max)
    points = choices.draw(st.lists(st.tuples(component, component, component), min_size=1))
    b = fg.Builder(nodes=[{"mesh": 0}], meshes=[{"primitives": [{"attributes": {"POSITION": 0}}]}])
    b.accessor(points, code, normalized=is_normalised)
    expected = np.maximum(np.array(points) / np.iinfo(code).max, -1) if is_normalised else points
    assert (Accessors(parse_document(json.dumps(b.json()).encode())).floats(0) == expected).all()
    assert bounds_of(b.json(), 0) == (tuple(np.min(expected, 0)), tuple(np.max(expected, 0)))


@needs_inputs
def test_a_click_plays_a_compressed_animation():
    asset = fg.load(INPUTS / "meshopt_animation.glb")
    player = fg.Player(asset)
    player.start()
    player.select(0)
    for _ in range(70):
        player.tick()
    assert not asset.errors
    assert player.get("/nodes/2/translation") == (10, 0, 0)


@needs_inputs
def test_quantised_meshes_that_are_apart_do_not_touch(capsys):
    payload, room = (
        str(INPUTS / "flowlab" / name) for name in ("touch.json", "quantised_room.glb")
    )
    assert main(["run", payload, "--scene", room]) == 0
    assert "log = ()" in capsys.readouterr().out

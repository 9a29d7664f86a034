"""Containers and buffers."""

import json
import struct

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.formats import gltf
from flowgraph_core.formats.stored_copy import without_geometry
from support.graphs import on_start


@pytest.fixture
def b():
    b = Builder(nodes=[{}])
    clip = b.animation("/nodes/0/scale", [0.0], [(2.0, 3.0, 4.0)])
    on_start(b, b.node("animation/start", animation=clip, startTime=0.0, endTime=0.0, speed=1.0))
    return b


def external(b, folder, uri):
    """Write a .gltf that names its buffer, and return it with the buffer's bytes."""
    root = b.json()
    root["buffers"][0]["uri"] = uri
    folder.mkdir(exist_ok=True)
    (folder / "a.gltf").write_text(json.dumps(root))
    return folder / "a.gltf", struct.pack("<4f", 2, 3, 4, 0)


def scale(path):
    player = fg.Player(fg.load(path, strict=True))
    player.tick(1 / 60)
    return player.get("/nodes/0/scale")


def test_glb_is_told_by_content(b, tmp_path):
    assert scale(b.save(tmp_path / "mislabelled.GLTF")) == (2, 3, 4)


def test_an_embedded_buffer_in_a_file_with_a_byte_order_mark(b, tmp_path):
    (tmp_path / "a").write_text(
        json.dumps(b.json(), indent=1), encoding="utf-8-sig", newline="\r\n"
    )
    assert scale(str(tmp_path / "a")) == (2, 3, 4)


def test_an_external_buffer(b, tmp_path):
    path, data = external(b, tmp_path, "my%20d%C3%A4ta.bin")
    (tmp_path / "my däta.bin").write_bytes(data)
    assert scale(path) == (2, 3, 4)


@pytest.mark.parametrize(
    "uri",
    ["../secret.bin", "%2e%2e/secret.bin", "link.bin", "ABSOLUTE", "file:///x", "gone.bin", "a\0b"],
)
def test_nothing_is_read_from_outside_the_folder(b, tmp_path, uri):
    secret = tmp_path / "secret.bin"
    path, data = external(b, tmp_path / "asset", uri.replace("ABSOLUTE", str(secret)))
    secret.write_bytes(data)
    (tmp_path / "asset/link.bin").symlink_to(secret)
    assert [(found.code, found.location) for found in fg.load(path).errors] == [
        ("buffer", "/buffers/0")
    ]
    assert scale(path) == (1, 1, 1)


def test_every_truncation_of_a_glb_is_refused(b, tmp_path):
    data = b.save(tmp_path / "whole.glb").read_bytes()
    for length in [*range(30), *range(30, len(data), 37)]:
        (tmp_path / "cut.glb").write_bytes(data[:length])
        with pytest.raises(fg.FlowgraphError):
            fg.load(tmp_path / "cut.glb")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[" * 200_000, "not-json"),
        ("[]", "not-gltf"),
        ('{"asset": {"version": "1.0"}}', "version"),
        ('{"asset": {"version": "2.0"}, "nodes": [{"children": [0]}]}', "form a loop"),
        ('{"asset": {"version": "2.0"}, "nodes": [{"children": [1, 1]}, {}]}', "two parents"),
        ('{"asset": {"version": "2.0"}, "nodes": [{"scale": [1]}]}', "/nodes/0/scale"),
    ],
    ids=lambda part: part[:20],
)
def test_what_is_not_gltf_is_refused(tmp_path, text, words):
    (tmp_path / "a").write_text(text)
    with pytest.raises(fg.FlowgraphError, match=words):
        fg.load(tmp_path / "a")


@pytest.mark.parametrize(
    ("written", "expected"),
    [("-0", "-0.0"), ("1" + "0" * 5000, "inf"), ("16777217", "16777217.0")],
    ids=["zero", "huge", "odd"],
)
def test_every_json_number_is_a_double(b, tmp_path, written, expected):
    b.variable("x", 123.5)
    (tmp_path / "a").write_text(json.dumps(b.json()).replace("123.5", written))
    assert repr(fg.Player(fg.load(tmp_path / "a", strict=True)).variables["x"]) == expected


def test_a_packed_file_still_says_why_a_buffer_was_unreadable(b, tmp_path):
    path, _ = external(b, tmp_path, "gone.bin")
    packed = gltf.read(gltf.parse_document(without_geometry(gltf.open_document(path)).encode()))
    assert packed.errors[0].message == fg.load(path).errors[0].message

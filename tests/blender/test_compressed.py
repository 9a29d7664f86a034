"""Importing, playing and exporting quantised and meshopt-compressed animations."""

import base64
import json
from importlib import import_module

import bpy
import pytest
from support import scenes
from support.authoring import export, pointer
from support.inside import bring_in, follow

MESHOPT = "KHR_meshopt_compression"


def has_meshopt():
    """Blender reads meshopt from 5.2 on, with a library that some builds lack."""
    is_available = getattr(import_module("io_scene_gltf2"), "is_meshopt_available", None)
    return bool(is_available and is_available())


def turning():
    """A turns by half a circle in a second. Its keys are normalised shorts."""
    b = scenes.named("A")
    keys = b.accessor([(0, 0, 0, 32767), (0, 32767, 0, 0)], "h", normalized=True)
    clip = b.animation("/nodes/0/rotation", [0.0, 1.0], keys)
    start = b.node("animation/start", animation=clip, startTime=0.0, endTime=1.0, speed=1.0)
    b.node("event/onStart").to(start)
    return b


def compressed(folder):
    """The asset of `turning`, with its two keys as literal XOR deltas from a baseline of zeros."""
    root = turning().json()
    plain = base64.b64decode(root["buffers"][0]["uri"].partition(",")[2])
    keys = root["accessors"][root["animations"][0]["samplers"][0]["output"]]
    view = root["bufferViews"][keys["bufferView"]]
    first, second = (plain[view["byteOffset"] + start :][:8] for start in (0, 8))
    deltas = bytes(each for a, b in zip(first, second, strict=True) for each in (a, a ^ b))
    data = b"\xa1\xff\xff" + deltas + bytes(22) + b"\2\2"
    uri = f"data:application/octet-stream;base64,{base64.b64encode(plain + data).decode()}"
    root["buffers"] = [{"uri": uri, "byteLength": len(plain + data)}, {"byteLength": 16}]
    extension = {"buffer": 0, "byteOffset": len(plain), "byteLength": len(data)}
    extension |= {"byteStride": 8, "count": 2, "mode": "ATTRIBUTES"}
    view |= {"buffer": 1, "byteOffset": 0, "extensions": {MESHOPT: extension}}
    root["extensionsUsed"].append(MESHOPT)
    (folder / "in.gltf").write_text(json.dumps(root | {"extensionsRequired": [MESHOPT]}))
    return folder / "in.gltf"


def assert_turns(folder, **options):
    follow(70)
    assert bpy.data.objects["A"].rotation_quaternion[:] == pytest.approx((0, 0, 0, 1), abs=1e-6)
    player = export(folder, **options)
    player.tick(1.1)
    assert player.get(pointer(player, "A", "rotation")) == (0, 1, 0, 0)


def test_normalised_keys_play_and_are_exported(tmp_path):
    bring_in(turning())
    assert_turns(tmp_path)


@pytest.mark.parametrize("compresses", [False, True])
def test_a_compressed_animation_plays_and_is_exported(tmp_path, compresses):
    if not has_meshopt():
        pytest.skip("this Blender has no meshopt library")
    bring_in(compressed(tmp_path))
    assert_turns(tmp_path, export_meshopt_compression_enable=compresses)


def test_a_blender_without_meshopt_names_what_it_lacks(tmp_path):
    if has_meshopt():
        pytest.skip("this Blender has the meshopt library")
    with pytest.raises(RuntimeError, match=r"(?i)meshopt"):
        bring_in(compressed(tmp_path))
    assert not any(each.flowgraph.format for each in bpy.data.collections)

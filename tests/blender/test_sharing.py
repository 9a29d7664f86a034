"""Preview in Browser and Save Web Page: what the page holds, and that the scene stays as it was."""

import json
import re
import webbrowser
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import bpy
import pytest
from support import scenes
from support.authoring import activate, cube, key, ops
from support.corpus import MODELS, needs_corpus
from support.inside import bring_in, module, step


def json_in(page, name):
    return json.loads(re.search(f'id="{name}">(.*?)</script>', page.read_text("utf-8"))[1])


def saved(folder):
    assert ops.save_page(filepath=str(folder / "out.html")) == {"FINISHED"}
    return json_in(folder / "out.html", "gltf")


def named(root, name):
    return next(each for each in root["nodes"] if each["name"] == name)


def primitive(root, name):
    return root["meshes"][named(root, name)["mesh"]]["primitives"][0]


def vertex_count(root, name):
    return root["accessors"][primitive(root, name)["attributes"]["POSITION"]]["count"]


def playing(each):
    activate(each)
    assert ops.add_behaviour(kind="PLAY") == {"FINISHED"}
    return each


def door():
    made = cube("Door")
    key(made, "location", {25: (0, 0, 3), 1: (0, 0, 0)})
    return playing(made)


@pytest.fixture
def opened(monkeypatch):
    urls = []
    monkeypatch.setattr(webbrowser, "open", urls.append)
    return urls


def test_a_preview_opens_a_page_with_the_graph_the_lights_and_the_scenes_camera(opened):
    door()
    for name in ("Another", "Front", "Last"):
        bpy.ops.object.camera_add()
        bpy.context.object.name = name
    bpy.context.scene.camera = bpy.data.objects["Front"]
    bpy.ops.object.light_add()
    assert ops.preview_in_browser() == {"FINISHED"}
    [url] = map(urlparse, opened)
    page = Path(url2pathname(url.path))
    assert url.scheme == "file" and page.is_relative_to(bpy.app.tempdir)
    root = json_in(page, "gltf")
    assert root["nodes"][json_in(page, "settings")["camera"]]["name"] == "Front"
    assert {"KHR_interactivity", "KHR_lights_punctual"} <= {*root["extensions"]}
    assert len(root["animations"]) == 1


def test_a_preview_during_play_is_as_authored_and_stops_nothing(tmp_path):
    moved = door()
    ops.play()
    ops.click(origin=(0, -9, 0), direction=(0, 1, 0))
    step(30)
    height = moved.location.z
    assert height > 1 and not any(named(saved(tmp_path), "Door").get("translation", ()))
    assert module("playback.viewport").state.play and moved.location.z == pytest.approx(height)


def test_edit_mode_and_the_frame_are_kept(tmp_path):
    door()
    bpy.context.scene.frame_set(7)
    bpy.ops.object.mode_set(mode="EDIT")
    saved(tmp_path)
    assert (bpy.context.mode, bpy.context.scene.frame_current) == ("EDIT_MESH", 7)


def test_modifiers_are_applied_unless_that_loses_played_shape_keys(tmp_path, capfd):
    for name in ("Before", "Face", "Later"):
        each = cube(name)
        each.shape_key_add()
        smile = each.shape_key_add(name="Smile")
        each.modifiers.new("Smooth", "SUBSURF")
        if name == "Face":
            key(smile, "value", {25: 1, 1: 0})
            playing(each)
    root = saved(tmp_path)
    assert vertex_count(root, "Face") == 24 < vertex_count(root, "Before")
    assert vertex_count(root, "Later") > 24 and len(primitive(root, "Face")["targets"]) == 1
    assert "in Play, on Face, as it has shape keys" in "".join(capfd.readouterr())


def test_what_the_viewport_hides_is_left_out_unless_a_graph_knows_it(tmp_path):
    door().hide_set(True)
    cube("Shown child", cutter := cube("Cutter", location=(5, 0, 0)))
    cutter.hide_set(True)
    parts, leg = bpy.data.collections.new("Parts"), cube("Leg")
    leg.users_collection[0].objects.unlink(leg)
    parts.objects.link(leg)
    for is_hidden in (False, True):
        bpy.ops.object.collection_instance_add(collection="Parts")
        bpy.context.object.hide_set(is_hidden)
    root = saved(tmp_path)
    drawn = sorted(each["name"] for each in root["nodes"] if "mesh" in each)
    assert drawn == ["Door", "Leg", "Shown child"]
    assert named(root, "Shown child")["translation"] == [5, 0, 0]


@needs_corpus
@pytest.mark.slow
@pytest.mark.parametrize("name", ["Ghost", "Sundial", "WhackAMole"])
def test_an_imported_asset_keeps_its_animations_and_meshes(name, tmp_path):
    source = module("storage.sources").gltf.open_document(MODELS / f"{name}.glb").json
    bring_in(MODELS / f"{name}.glb")
    root = saved(tmp_path)
    assert len(root.get("animations", ())) == len(source.get("animations", ()))
    assert sum("mesh" in e for e in root["nodes"]) == sum("mesh" in e for e in source["nodes"])


def test_the_stock_export_is_as_before_after_a_page(tmp_path):
    cube("Cutter").hide_set(True)
    cube("Box")
    assert [each["name"] for each in saved(tmp_path)["nodes"]] == ["Box"]
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    assert b"Cutter" in (tmp_path / "out.glb").read_bytes()


def test_a_refused_export_says_why_and_opens_nothing(opened, tmp_path):
    b = scenes.named("Square")
    b.node("event/onStart").to(b.node("flow/branch"))
    bring_in(b)
    with pytest.raises(RuntimeError, match=r"No page was made\. [^:]*condition"):
        ops.preview_in_browser()
    with pytest.raises(RuntimeError, match="No page was made"):
        ops.save_page(filepath=str(tmp_path / "out.html"))
    assert opened == [] and not (tmp_path / "out.html").exists()

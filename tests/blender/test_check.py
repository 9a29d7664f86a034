"""`check` inside Blender: the command, and the button."""

import json
import subprocess
from math import nan

import bpy
import pytest
from make_example import EXAMPLE
from support import authoring, inside, scenes
from support.fidelity import building
from support.inside import bring_in

RANGE = "/extensions/KHR_lights_punctual/lights/0/range"
checker = inside.import_module(f"{inside.EXTENSION}.core.check.checker")


def faulty():
    """A click writes NaN to the door, and changes what Blender cannot show of the lamp."""
    b = scenes.named("Button", "Door")
    b.add("nodes", {"name": "Lamp", "extensions": {"KHR_lights_punctual": {"light": 0}}})
    b.root["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "name": "Bulb"}]}}
    writes = {"/nodes/1/scale": (nan, 1.0, 1.0), RANGE: 3.0, "/nodes/0/scale": (2.0, 2.0, 2.0)}
    b.node("event/onSelect", {"nodeIndex": 0}).to(
        *(scenes.write(b, *each) for each in writes.items())
    )
    return b


@inside.needs_program
def test_the_command_on_gltf_and_blend_files(tmp_path):
    path = faulty().save(tmp_path / "a.glb")
    broken = faulty()
    broken.root["meshes"][0]["primitives"][0]["indices"] = 99
    broken.save(tmp_path / "b.glb")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "c.blend"))
    bring_in(path), bring_in(EXAMPLE)
    inside.load_take({"expect": [{"time": 0, "variable": "moves", "equals": 9}]})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "d.blend"))
    (tmp_path / "e.blend").write_text("not a scene")
    command = [
        bpy.app.binary_path,
        "-b",
        "-c",
        "flowgraph",
        "check",
        ".",
        "--format=json",
        "-o",
        "report",
    ]
    assert subprocess.run(command, cwd=tmp_path).returncode == 1
    files = json.loads((tmp_path / "report").read_text())["files"]
    shown = ["nan-written", "not-shown", "not-finite"]
    assert [[each["code"] for each in file["diagnostics"]] for file in files] == [
        shown,
        ["nan-written", "import-failed"],
        ["no-graph"],
        [*shown, "expectation"],
        ["import-failed"],
    ]
    assert (
        files[0]["diagnostics"][:1]
        == checker.check_file(str(path), checker.Options())["diagnostics"]
    )
    assert [each["asset"] for each in files[3]["diagnostics"]] == ["a", "a", "a", "all_lit"]


def test_the_button_leaves_the_scene_alone_and_a_finding_selects_and_replays():
    asset = bring_in(faulty())
    before = inside.authored_values()
    assert bpy.ops.flowgraph.check() == {"FINISHED"}
    bpy.context.view_layer.update()
    assert inside.authored_values() == before
    for index, name in enumerate(["Door", "Lamp"]):
        bpy.ops.flowgraph.select_finding(index=index)
        assert [each.name for each in bpy.context.selected_objects] == [name]
    bpy.ops.flowgraph.replay_finding(index=0)
    assert bpy.data.objects["Button"].scale.x == 2 and "not-finite" in inside.codes(asset)


def test_an_unhandled_err_flow_shows_during_play():
    asset = bring_in(scenes.set_on_start(scenes.named("A"), {"/nodes/5/scale": (1.0, 1.0, 1.0)}))
    inside.step()
    assert inside.codes(asset) == ["unhandled-err"]


def test_the_behaviours_of_a_scene_are_checked():
    building.keyframes(door := building.pyramid("Door"), "location", (0, 0, 2))
    building.behave("PLAY", door)
    checking, scene = inside.module("checking"), bpy.context.scene
    (source,) = checking.sources_in(scene)
    found = checking.check_source(source, scene, checking.Options())
    assert found["diagnostics"] == [] and found["exercised"]
    assert door.location.z == 0 and door.animation_data.action


def test_a_finding_names_its_node_in_the_tree_and_leads_there():
    door = building.pyramid("Door")
    tree = authoring.behaviour(door, "Latch")
    for _ in range(2):
        click, log = authoring.add(tree, "event/onStart"), authoring.add(tree, "debug/log")
        authoring.link(click, 0, log, 0)
    checking, scene = inside.module("checking"), bpy.context.scene
    (source,) = checking.sources_in(scene)
    (found,) = checking.check_source(source, scene, checking.Options())["diagnostics"]
    assert found["code"] == "repeated-handler" and "Latch" in found["message"]
    location = inside.module("ui.check").node_of(found)
    assert bpy.ops.flowgraph.show_node(asset=source.uid, location=location) == {"FINISHED"}
    assert tree.nodes.active == click


@pytest.mark.parametrize(
    ("node", "case", "is_found"),
    [
        ("moveTo", "empty", True),
        ("moveTo", "parent", False),
        ("moveTo", "hidden", True),
        ("moveTo", "hidden button", False),
        ("moveTo", "plain", False),
        ("setColour", "hidden", True),
        ("setColour", "plain", False),
    ],
)
def test_the_button_finds_a_behaviour_that_nothing_shows(node, case, is_found):
    scene, cube = bpy.context.scene, authoring.cube("Cube")
    cube.data.materials.append(bpy.data.materials.new("Paint"))
    scene.collection.objects.link(empty := bpy.data.objects.new("Empty", None))
    cube.parent = empty if case == "parent" else None
    cube.flowgraph_visible = "hidden" not in case
    tree = authoring.behaviour(empty if case in ("empty", "parent") else cube)
    event = authoring.add(tree, "artist/onClick" if "button" in case else "artist/onStart")
    authoring.link(event, "out", authoring.add(tree, f"artist/{node}", {"duration": 0.0}), "in")
    checking = inside.module("checking")
    (source,) = checking.sources_in(scene)
    found = checking.check_source(source, scene, checking.Options(plays=False))["diagnostics"]
    assert ("never-shown" in [each["code"] for each in found]) == is_found

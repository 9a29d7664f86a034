"""Files without a graph keep their visibility, selectability and hoverability."""

import json

import bpy
import pytest
from support.authoring import activate, cube, export, ops, pointer
from support.inside import EXTENSION, bring_in, module, reset, step
from support.scenes import named, quad, set_on_start

open_document = module("storage.sources").gltf.open_document
NAMES = {
    "visible": "KHR_node_visibility",
    "selectable": "KHR_node_selectability",
    "hoverable": "KHR_node_hoverability",
}


def extensions(**values):
    return {NAMES[flag]: {flag: value} for flag, value in values.items()}


def family(**values):
    """Parent has the flags, Child and Grandchild are below it, and Other is beside it."""
    b = named("Parent", "Child", "Grandchild", "Other")
    b.root["nodes"][0] |= {"children": [1], "extensions": extensions(**values)}
    b.root["nodes"][1]["children"] = [2]
    return b


@pytest.fixture
def load(tmp_path):
    def load(b, is_required=False):
        root = b.json()
        used = {name for node in root["nodes"] for name in node.get("extensions", ())}
        root["extensionsUsed"] = sorted(used)
        if is_required:
            root["extensionsRequired"] = sorted(used)
        (tmp_path / "in.gltf").write_text(json.dumps(root))
        assert bring_in(tmp_path / "in.gltf") is None

    return load


@pytest.fixture
def exported(tmp_path):
    def exported(**options):
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"), **options)
        return open_document(tmp_path / "out.glb").json

    return exported


def flags(root):
    """By name, the flags of the nodes that have any."""
    found = {
        node["name"]: {
            flag: node["extensions"][name][flag]
            for flag, name in NAMES.items()
            if name in node.get("extensions", ())
        }
        for node in root["nodes"]
    }
    assert {NAMES[flag] for each in found.values() for flag in each} <= {
        *root.get("extensionsUsed", ())
    }
    return {name: values for name, values in found.items() if values}


def hidden():
    objects = list(bpy.context.scene.objects)
    assert [each.hide_render for each in objects] == [each.hide_get() for each in objects]
    return {each.name for each in objects if each.hide_render}


@pytest.mark.parametrize("is_required", [True, False])
@pytest.mark.parametrize("flag", NAMES)
def test_a_flag_survives_saving_and_renaming(flag, is_required, load, exported, tmp_path):
    load(family(**{flag: False}), is_required)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    reset()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert hidden() == ({"Parent", "Child", "Grandchild"} if flag == "visible" else set())
    assert getattr(bpy.data.objects["Parent"], f"flowgraph_{flag}") is False
    assert getattr(bpy.data.objects["Child"], f"flowgraph_{flag}") is True
    bpy.data.objects["Parent"].name = "Renamed"
    root = exported()
    assert flags(root) == {"Renamed": {flag: False}}
    assert root["extensionsUsed"] == [NAMES[flag]]
    assert root.get("extensionsRequired") == ([NAMES[flag]] if is_required else None)
    assert len(root["nodes"]) == 4 and "extensions" not in root


def test_each_node_keeps_its_own_value(load, exported):
    b = family(visible=False, hoverable=True)
    b.root["nodes"][1]["extensions"] = extensions(visible=True, selectable=False)
    b.root["nodes"][2]["extensions"] = extensions(visible=False)
    b.root["nodes"][3]["extensions"] = {NAMES["visible"]: {}}
    load(b)
    assert hidden() == {"Parent", "Child", "Grandchild"}
    root = exported(export_extras=True)
    assert flags(root) == {
        "Parent": {"visible": False, "hoverable": True},
        "Child": {"visible": True, "selectable": False},
        "Grandchild": {"visible": False},
        "Other": {"visible": True},
    }
    assert not any("extras" in node for node in root["nodes"])


def test_a_duplicate_has_the_flags_too(load, exported):
    load(family(selectable=False))
    activate(bpy.data.objects["Parent"])
    bpy.ops.object.duplicate()
    assert flags(exported()) == {name: {"selectable": False} for name in ("Parent", "Parent.001")}


def test_deleting_leaves_the_flags_that_blender_shows(load, exported):
    load(family(visible=False, selectable=False), is_required=True)
    bpy.data.objects.remove(bpy.data.objects["Parent"])
    root = exported()
    assert flags(root) == {"Child": {"visible": False}}
    assert root["extensionsRequired"] == [NAMES["visible"]]
    for name in ("Child", "Grandchild"):
        bpy.data.objects.remove(bpy.data.objects[name])
    assert not {"extensionsUsed", "extensionsRequired"} & exported().keys()


def test_a_node_takes_over_the_flags_of_a_parent_that_is_left_out(load, exported):
    load(family(hoverable=False))
    activate(bpy.data.objects["Child"], bpy.data.objects["Grandchild"])
    assert flags(exported(use_selection=True)) == {"Child": {"hoverable": False}}
    assert flags(exported(export_hierarchy_flatten_objs=True)) == {
        name: {"hoverable": False} for name in ("Parent", "Child", "Grandchild")
    }


def test_the_toggles_and_the_render_switch_edit_the_flags_and_make_no_graph(load, exported):
    b = family(visible=False)
    b.root["nodes"][2]["extensions"] = extensions(visible=False)
    load(b)
    parent = bpy.data.objects["Parent"]
    parent.flowgraph_visible, parent.flowgraph_selectable = True, False
    assert hidden() == {"Grandchild"}
    bpy.data.objects["Grandchild"].hide_render = False
    root = exported()
    assert flags(root) == {
        "Parent": {"visible": True, "selectable": False},
        "Grandchild": {"visible": True},
    }
    assert "extensions" not in root and not bpy.data.collections


def test_several_files_export_beside_an_asset_with_a_graph(load, exported, tmp_path):
    load(family(visible=False), is_required=True)
    load(family(hoverable=False))
    expected = {"Parent": {"visible": False}, "Parent.001": {"hoverable": False}}
    assert flags(exported()) == expected
    bring_in(set_on_start(named("Mover"), {"/nodes/0/translation": (1.0, 0.0, 0.0)}))
    root = exported()
    assert flags(root) == expected
    assert root["extensionsRequired"] == [NAMES["visible"]]
    player = export(tmp_path)
    assert player.get(pointer(player, "Mover", "translation")) == (1, 0, 0)


def test_objects_take_their_flags_into_a_graph(load, exported, tmp_path):
    b = family(visible=False, hoverable=False)
    b.root["nodes"][3]["extensions"] = extensions(selectable=False)
    load(b, is_required=True)
    parent, other = bpy.data.objects["Parent"], bpy.data.objects["Other"]
    activate(parent, other)
    ops.add_behaviour(kind="TOGGLE")
    activate(parent)
    ops.add_behaviour(kind="TOGGLE")
    other.flowgraph_selectable = True
    root = exported()
    assert flags(root)["Parent"] == {"visible": False, "hoverable": False}
    assert flags(root)["Other"].get("selectable", True) and "Child" not in flags(root)
    assert root["extensionsRequired"] == sorted(NAMES.values())
    step()
    assert hidden() == {"Parent", "Child", "Grandchild"}
    bpy.context.scene.flowgraph.player.select("Parent")
    step()
    assert hidden() == {"Other"}


def skinned():
    b = named("Sword")
    weights = {
        "JOINTS_0": b.accessor([(0, 0, 0, 0)] * 4, "B"),
        "WEIGHTS_0": b.accessor([(1.0, 0.0, 0.0, 0.0)] * 4),
    }
    off = extensions(visible=False, selectable=False)
    b.root["nodes"] += [
        {"name": "Hand", "children": [0], "extensions": extensions(visible=False)},
        {"name": "Rig", "children": [1]},
        {"name": "Skin", "mesh": quad(b, **weights), "skin": b.add("skins", {"joints": [1]})},
        {"name": "Group", "children": [3], "extensions": off},
    ]
    return b


def test_a_skin_does_not_take_the_flags_of_an_armature_that_it_was_not_below(load, exported):
    b = skinned()
    b.root["nodes"][2]["extensions"] = b.root["nodes"][4].pop("extensions")
    load(b)
    assert "Skin" not in hidden() and bpy.data.objects["Skin"].flowgraph_visible
    root = exported()
    assert flags(root).keys() == {"Hand", "Rig"}
    assert "Skin" in [root["nodes"][each]["name"] for each in root["scenes"][0]["nodes"]]


def test_joints_and_skinned_meshes(load, exported):
    load(skinned())
    assert hidden() >= {"Sword", "Skin", "Group"} and "Rig" not in hidden()
    root = exported(export_extras=True)
    assert flags(root) == {
        "Hand": {"visible": False},
        "Skin": {"visible": False, "selectable": False},
        "Group": {"visible": False, "selectable": False},
    }
    assert "flowgraph" not in json.dumps(root)


def test_a_light_is_hidden_and_a_camera_is_not(load, exported):
    b = named("Card")
    lens = b.add("cameras", {"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}})
    b.root["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    lamp = {"KHR_lights_punctual": {"light": 0}}
    b.root["nodes"] += [
        {"name": "Eye", "camera": lens, "children": [0], "extensions": extensions(visible=False)},
        {"name": "Lamp", "extensions": lamp | extensions(visible=False)},
    ]
    load(b)
    assert hidden() == {"Card", "Lamp"}
    root = exported(export_cameras=True, export_lights=True)
    assert flags(root) == {name: {"visible": False} for name in ("Eye", "Lamp")}
    assert "KHR_lights_punctual" in root["extensionsUsed"]


def test_instances_keep_the_flags(load, exported):
    b = named("First", "Second", "Third")
    b.root["nodes"][1]["extensions"] = extensions(visible=False)
    b.add("nodes", {"name": "Group", "children": [0, 1, 2]})
    load(b)
    assert flags(exported(export_gpu_instances=True)) == {"Second": {"visible": False}}
    kit = bpy.data.collections.new("Kit")
    for each in list(bpy.context.scene.objects):
        each.users_collection[0].objects.unlink(each)
        kit.objects.link(each)
    for _ in range(2):
        bpy.ops.object.collection_instance_add(collection="Kit")
    flagged = [node["name"] for node in exported()["nodes"] if "extensions" in node]
    assert flagged == ["Second", "Second"]


@pytest.mark.parametrize("text", ["[]", "not JSON", '{"format": 2, "values": {"visible": false}}'])
def test_stored_flags_that_cannot_be_read_count_as_none(text, exported):
    cube("Box").flowgraph_flags = text
    assert flags(exported()) == {}


def test_a_file_without_flags_goes_through_as_without_the_extension(exported, tmp_path):
    path = named("Parent", "Child").save(tmp_path / "in.glb")

    def round_trip():
        reset()
        bpy.ops.import_scene.gltf(filepath=str(path))
        bpy.data.objects["Child"].hide_render = True
        return exported(export_extras=True)

    with_extension = round_trip()
    bpy.ops.preferences.addon_disable(module=EXTENSION)
    try:
        assert round_trip() == with_extension
    finally:
        bpy.ops.preferences.addon_enable(module=EXTENSION)

"""An export with a graph, under each of the exporter's options and beside other add-ons."""

import json
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import bpy
import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from support.authoring import activate, cube, export, key, ops, pointer
from support.corpus import CORPUS, needs_corpus
from support.inside import bring_in, module, reset, step
from support.scenes import named, quad, set_on_start

open_document = module("storage.sources").gltf.open_document
INTENSITY = "/extensions/KHR_lights_punctual/lights/0/intensity"
BASE_COLOUR = "pbrMetallicRoughness/baseColorFactor"


def written(folder):
    return open_document(folder / "out.glb").json


def behave(kind, *objects):
    activate(*objects)
    assert ops.add_behaviour(kind=kind) == {"FINISHED"}
    return objects[0]


def clicked(player, name, frames=90):
    player.select(name)
    for _ in range(frames):
        player.tick()
    return player


def door(name="Door"):
    made = cube(name)
    key(made, "location", {25: (0, 0, 3), 1: (0, 0, 0)})
    return made


def painted(each, name="Paint", colour=(0.2, 0.3, 0.4, 1)):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
    each.data.materials.append(material)
    return each


@pytest.fixture
def other_add_on():
    """Enables an add-on whose exporter hooks are the methods of a class."""
    entry = bpy.context.preferences.addons.new()
    entry.module = "other_add_on"
    sys.modules["other_add_on"] = add_on = ModuleType("other_add_on")
    yield lambda hooks: setattr(add_on, "glTF2ExportUserExtension", hooks)
    bpy.context.preferences.addons.remove(bpy.context.preferences.addons["other_add_on"])
    del sys.modules["other_add_on"]


@pytest.mark.parametrize(("mode", "wanted"), [("SPEC", 5435.14), ("COMPAT", 7.958), ("RAW", 100)])
def test_intensities_are_in_the_units_of_the_lighting_mode(mode, wanted, tmp_path):
    b = Builder(extensions={"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 0}]}})
    b.root["nodes"] = [{"name": "Bulb", "extensions": {"KHR_lights_punctual": {"light": 0}}}]
    rise = b.animation(INTENSITY, [0.0, 0.5], [0.0, 2 * 5435.14])
    start = b.node("animation/start", animation=rise, startTime=0.0, endTime=0.5, speed=1.0)
    b.node("event/onStart").to(b.assign(INTENSITY, 5435.14), start)
    bring_in(b)
    player = export(tmp_path, export_import_convert_lighting_mode=mode)
    assert player.get(INTENSITY) == pytest.approx(wanted, rel=1e-4)
    for _ in range(40):
        player.tick()
    assert player.get(INTENSITY) == pytest.approx(2 * wanted, rel=1e-4)


@pytest.mark.parametrize(
    "option", ["export_hierarchy_flatten_bones", "export_hierarchy_flatten_objs"]
)
def test_flattening_leaves_the_motion_as_it_is(option, tmp_path):
    bpy.ops.object.armature_add(location=(1, 0, 0))
    rig = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    tip = rig.data.edit_bones.new("Tip")
    tip.head, tip.tail, tip.parent = (0, 0, 1), (0, 0, 2), rig.data.edit_bones["Bone"]
    bpy.ops.object.mode_set(mode="OBJECT")
    key(rig.pose.bones["Bone"], "rotation_quaternion", {25: (0.8, 0.6, 0, 0), 1: (1, 0, 0, 0)})
    cube("Body", rig)
    behave("PLAY", rig)
    ends = []
    for options in ({}, {option: True}):
        player = clicked(export(tmp_path, **options), "Armature")
        ends.append(player.get(pointer(player, "Tip", "globalMatrix")))
    bpy.context.scene.frame_set(25)
    x, y, z = rig.matrix_world @ rig.pose.bones["Tip"].head
    assert ends[1] == pytest.approx(ends[0], abs=1e-5)
    assert ends[1][12:15] == pytest.approx((x, z, -y), abs=1e-4)


def test_apply_modifiers_is_named_where_it_loses_played_shape_keys(tmp_path):
    box = cube("Box")
    box.shape_key_add()
    key(box.shape_key_add(name="Smile"), "value", {25: 1, 1: 0})
    box.modifiers.new("Smooth", "SUBSURF")
    behave("PLAY", box)
    with pytest.raises(RuntimeError, match=r"shape keys of Box.*Apply Modifiers"):
        export(tmp_path, export_apply=True)


@pytest.mark.parametrize("option", ["use_visible", "use_renderable"])
def test_what_only_starts_invisible_is_included(option, tmp_path):
    lamp, helper = cube("Lamp"), cube("Helper")
    cube("Shade", lamp)
    behave("TOGGLE", cube("Switch"), lamp)
    lamp.flowgraph_visible = False
    helper.hide_render = True
    helper.hide_set(True)
    player = export(tmp_path, **{option: True})
    assert sorted(player.scene.names["/nodes"]) == ["Lamp", "Shade", "Switch"]
    visible = pointer(player, "Lamp", "extensions/KHR_node_visibility/visible")
    assert (player.get(visible), clicked(player, "Switch").get(visible)) == (False, True)


@pytest.mark.parametrize("is_applied", [False, True])
def test_modifiers_that_the_file_lacks_are_a_warning(is_applied, tmp_path, capfd):
    behave("PLAY", door()).modifiers.new("Mirror", "MIRROR")
    export(tmp_path, export_apply=is_applied)
    assert ("what modifiers show in Play, on Door" in "".join(capfd.readouterr())) != is_applied


def test_another_objects_track_of_the_same_name_is_exported(tmp_path):
    for each in (played := door(), door("Fan")):
        data = each.animation_data
        data.nla_tracks.new().strips.new("Move", 1, data.action)
        data.nla_tracks[0].name, data.action = "Track", None
    behave("PLAY", played)
    export(tmp_path, export_animation_mode="NLA_TRACKS")
    root = written(tmp_path)
    moved = [
        {root["nodes"][c["target"]["node"]]["name"] for c in a["channels"]}
        for a in root["animations"]
    ]
    assert moved == [{"Fan"}, {"Door"}]


def test_a_material_that_only_a_variant_uses(tmp_path):
    b = named("Shoe")
    b.root["nodes"][0]["mesh"] = mesh = quad(b, {"name": "Plain"})
    red = b.add("materials", {"name": "Red", "pbrMetallicRoughness": {"roughnessFactor": 0.3}})
    variants = {"mappings": [{"material": red, "variants": [0]}]}
    b.root["meshes"][mesh]["primitives"][0]["extensions"] = {"KHR_materials_variants": variants}
    b.root["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Red"}]}}
    bring_in(set_on_start(b, {f"/materials/1/{BASE_COLOUR}": (1.0, 0.0, 0.0, 1.0)}))
    assert export(tmp_path).get(f"/materials/1/{BASE_COLOUR}") == (1, 0, 0, 1)
    (primitive,) = written(tmp_path)["meshes"][0]["primitives"]
    assert primitive["extensions"]["KHR_materials_variants"]["mappings"][0]["material"] == 1


def test_what_fades_in_from_zero_keeps_its_volume_and_thickness(tmp_path):
    extensions = {
        "KHR_materials_transmission": {"transmissionFactor": 0},
        "KHR_materials_volume": {"thicknessFactor": 0.5},
        "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_iridescence": {"iridescenceFactor": 0, "iridescenceThicknessMaximum": 250},
    }
    b = named("Glass")
    b.root["nodes"][0]["mesh"] = quad(b, {"extensions": extensions})
    at = "/materials/0/extensions/KHR_materials_"
    rises = {f"{at}transmission/transmissionFactor": 1.0, f"{at}iridescence/iridescenceFactor": 1.0}
    bring_in(set_on_start(b, rises))
    player = export(tmp_path)
    paths = ("volume/thicknessFactor", "ior/ior", "iridescence/iridescenceThicknessMaximum")
    assert [player.get(at + each) for each in paths] == [0.5, 1.25, 250]


def test_another_add_ons_links_to_nodes_and_meshes_stay_right(other_add_on, tmp_path):
    extension = import_module("io_scene_gltf2.io.com.gltf2_io_extensions").Extension

    class Physics:
        def gather_gltf_hook(self, _active, scenes, _animations, _settings):
            nodes = {n.name: n for n, _ in module("exporting.stock").nodes_of(scenes[0])}
            body = {"geometry": {"mesh": nodes["Anvil"].mesh}, "joints": [{"to": nodes["Anvil"]}]}
            nodes["Zebra"].extensions = {"ACME_body": extension("ACME_body", body, False)}

    b = named("Zebra", "Yak")
    b.root["nodes"][1]["mesh"] = quad(b)
    bring_in(set_on_start(b, {"/nodes/0/scale": (2.0, 2.0, 2.0)}))
    cube("Anvil")
    other_add_on(Physics)
    export(tmp_path)
    nodes = written(tmp_path)["nodes"]
    body = nodes[0]["extensions"]["ACME_body"]
    assert [each["name"] for each in nodes] == ["Zebra", "Yak", "Anvil"]
    assert body == {"geometry": {"mesh": nodes[2]["mesh"]}, "joints": [{"to": 2}]}


def test_another_add_ons_file_lands_beside_the_output(other_add_on, tmp_path):
    class Notes:
        def gather_gltf_extensions_hook(self, _gltf, settings):
            Path(settings["gltf_filepath"]).with_suffix(".meta.json").write_text("{}")

    behave("PLAY", door())
    other_add_on(Notes)
    export(tmp_path)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["out.glb", "out.meta.json"]


@needs_corpus
def test_an_extension_that_the_graph_writes_to_is_kept(tmp_path):
    bring_in(CORPUS / "older" / "playground.glb")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))

    def sound(document):
        audio = document.json["extensions"]["KHR_audio_emitter"]["audio"][0]
        view = document.json["bufferViews"][audio["bufferView"]]
        return document.read(0, view.get("byteOffset", 0), view["byteLength"])

    before, after = map(open_document, (CORPUS / "older" / "playground.glb", tmp_path / "out.glb"))
    assert sound(after) == sound(before)
    assert after.json["nodes"][5]["extensions"] == before.json["nodes"][5]["extensions"]


def test_an_exporter_that_skips_the_last_hook_is_an_error(monkeypatch, tmp_path):
    hooks = module("exporting.exporter").ExportHooks
    monkeypatch.delattr(hooks, "gather_gltf_additional_textures_hook")
    behave("PLAY", door())
    with pytest.raises(RuntimeError, match="did not let Flowgraph add the graph"):
        export(tmp_path)
    assert not [*tmp_path.iterdir(), *Path(bpy.app.tempdir).glob("flowgraph*")]


def library_of_a_door(folder):
    behave("PLAY", painted(door(), colour=(1, 0, 0, 1)))
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(bpy.data.objects["Door"])
    bpy.context.scene.collection.children.link(kit)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "kit.blend"))
    reset()
    with bpy.data.libraries.load(str(folder / "kit.blend"), link=True) as (_, linked):
        linked.collections = ["Kit"]
    return linked.collections[0]


def test_a_linked_and_a_local_material_of_one_name_stay_two(tmp_path):
    kit = library_of_a_door(tmp_path)
    bpy.context.scene.collection.children.link(kit)
    behave("COLOUR", painted(cube("Mine", location=(5, 0, 0))))
    player = export(tmp_path)
    player.hover("Mine")
    for _ in range(60):
        player.tick()
    colours = {player.get(f"/materials/{index}/{BASE_COLOUR}")[:2] for index in range(2)}
    assert (1, 0) in colours and len(colours) == 2


def test_a_library_override_plays_and_takes_another_behaviour(tmp_path):
    kit = library_of_a_door(tmp_path)
    kit.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    own = next(each for each in bpy.context.scene.objects if each.override_library)
    behave("TOGGLE", cube("Switch", location=(5, 0, 0)))
    behave("SPIN", own)
    step()
    ops.click(origin=(0, 0, 9), direction=(0, 0, -1))
    step(90)
    assert own.location.z == pytest.approx(3) and own.rotation_euler.z
    ops.stop()
    player = clicked(export(tmp_path), own.name)
    assert player.get(pointer(player, own.name, "translation")) == (0, 3, 0)


def test_a_selection_takes_only_its_own_behaviours(tmp_path):
    behave("PLAY", door())
    behave("TOGGLE", cube("Lamp", location=(5, 0, 0)))
    player = export(tmp_path, use_selection=True)
    assert player.scene.names["/nodes"] == ["Lamp"] and not player.scene.animations
    activate(cube("Plain"))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "plain.glb"), use_selection=True)
    assert not fg.load(tmp_path / "plain.glb").has_extension


def test_a_material_that_no_object_has_can_be_switched_to(tmp_path):
    target, sample = painted(cube("Seat")), painted(cube("Swatch", location=(5, 0, 0)), "Leather")
    behave("SWITCH_MATERIAL", sample, target)
    other = painted(cube("Gone"), "Velvet").active_material
    bpy.data.objects.remove(bpy.data.objects["Gone"])
    (use,) = sample.flowgraph_behaviours
    use.field("Material").value = other
    player = clicked(export(tmp_path), "Swatch")
    root, visible = written(tmp_path), "extensions/KHR_node_visibility/visible"
    shown = [
        n
        for i, n in enumerate(root["nodes"])
        if "mesh" in n and player.get(f"/nodes/{i}/{visible}")
    ]
    names = [
        root["materials"][root["meshes"][n["mesh"]]["primitives"][0]["material"]]["name"]
        for n in shown
    ]
    assert sorted(names) == ["Leather", "Velvet"]
    assert "Flowgraph" not in json.dumps(root) and len(bpy.data.objects) == 2

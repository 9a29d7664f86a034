"""What the stock exporter writes for a scene with a graph."""

import json
from pathlib import Path
from random import Random
from urllib.parse import unquote

import bpy
import flowgraph_core as fg
import pytest
from mathutils import Matrix, Vector
from mathutils.kdtree import KDTree
from support.authoring import activate, add, behaviour, cube, export, key, link, ops, pointer
from support.corpus import MODELS, needs_corpus
from support.inside import bring_in, module, reset, step, stored
from support.scenes import TEXTURE, named, quad, write

open_document = module("storage.sources").gltf.open_document
TO_BLENDER = module("scene_map.coordinates").Y_UP_TO_Z_UP


def mover():
    b = named("First", "Second", "Spare")
    b.node("event/onStart").to(write(b, "/nodes/1/translation", (1.0, 0.0, 0.0)))
    return b


def vertices():
    """Of every mesh, as it is posed in the world."""
    bpy.context.view_layer.update()
    posed = (each for each in bpy.context.evaluated_depsgraph_get().objects if each.type == "MESH")
    return [
        each.matrix_world @ v.co
        for each in posed
        if "Icosphere" not in each.name
        for v in each.data.vertices
    ]


def assert_looks_the_same_after_export(folder, **options):
    before = vertices()
    export(folder, **options)
    reset()
    bpy.ops.import_scene.gltf(filepath=str(folder / "out.glb"))
    for one, other in ((before, vertices()), (vertices(), before)):
        tree = KDTree(len(one))
        for index, point in enumerate(one):
            tree.insert(point, index)
        tree.balance()
        assert max(tree.find(point)[2] for point in other) < 2e-3


def test_a_scene_without_a_graph_exports_as_it_does_without_the_extension(tmp_path):
    key(cube("Box"), "location", {1: (0, 0, 0), 5: (1, 0, 0)})
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "with.glb"))
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.flowgraph")
    try:
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "without.glb"))
    finally:
        bpy.ops.preferences.addon_enable(module="bl_ext.user_default.flowgraph")
    assert (tmp_path / "with.glb").read_bytes() == (tmp_path / "without.glb").read_bytes()


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_an_object_that_is_left_out_is_an_error_and_no_file_changes(tmp_path, suffix):
    bring_in(mover())
    options = {
        "filepath": str(tmp_path / f"a.{suffix}"),
        "export_format": "GLB" if suffix == "glb" else "GLTF_SEPARATE",
    }
    bpy.ops.export_scene.gltf(**options)
    files = files_in(tmp_path)
    bpy.context.scene.frame_current = 7
    activate(bpy.data.objects["First"])
    with pytest.raises(RuntimeError, match=r"Second is left out of the export, but node 1 \(Set"):
        bpy.ops.export_scene.gltf(use_selection=True, **options)
    assert not list(Path(bpy.app.tempdir).glob("flowgraph*"))
    assert files_in(tmp_path) == files
    assert bpy.context.scene.frame_current == 7


def test_a_deleted_target_is_a_warning_and_stays_deleted(tmp_path, capfd):
    bring_in(mover())
    activate(bpy.data.objects["Second"])
    bpy.ops.object.delete()
    assert export(tmp_path).asset.scene.shown == {0, 2}
    assert "The graph names this, but it has been deleted" in "".join(capfd.readouterr())
    assert len(open_document(tmp_path / "out.glb").json["nodes"]) == 3


def textured():
    b = mover()
    b.root |= TEXTURE
    b.root["nodes"][0]["mesh"] = quad(
        b, {"emissiveTexture": {"index": 0}, "emissiveFactor": [1] * 3}
    )
    return b


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("when", ["early", "late"])
@pytest.mark.parametrize(
    ("name", "textures"), [("a", ""), ("two wörds 100%", "textures"), ("a", "../../beside")]
)
def test_separate_files_are_written_all_or_none(tmp_path, monkeypatch, name, textures, when):
    def refuse(*_):
        raise module("exporting.options").error("not-exported", "It did not survive.")

    bring_in(textured())
    (folder := tmp_path / "site" / "models").mkdir(parents=True)
    path = folder / f"{name}.gltf"
    options = {"export_format": "GLTF_SEPARATE", "export_texture_dir": textures}
    bpy.ops.export_scene.gltf(filepath=str(path), **options)
    root = json.loads(path.read_bytes())
    buffer, image = (
        (folder / unquote(each["uri"])).resolve() for each in root["buffers"] + root["images"]
    )
    assert files_in(tmp_path).keys() == {path, buffer, image}
    assert image.parent == (folder / textures).resolve()
    assert image.read_bytes().startswith(b"\x89PNG")
    assert buffer.stat().st_size == root["buffers"][0]["byteLength"]

    image.write_bytes(b"retouched")
    files = files_in(tmp_path)
    cube("More")
    if when == "early":
        options["export_yup"] = False
    else:
        monkeypatch.setattr(module("exporting.exporter"), "join", refuse)
    with pytest.raises(RuntimeError, match="nothing was exported"):
        bpy.ops.export_scene.gltf(filepath=str(path), **options)
    assert files_in(tmp_path) == files


def test_a_folder_that_is_not_there_yet_is_made(tmp_path):
    bring_in(mover())
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "new" / "a.glb"))
    assert fg.load(tmp_path / "new" / "a.glb").graphs


def test_an_action_with_an_empty_layer_moves_nothing():
    if bpy.app.version < (4, 4):
        pytest.skip("Actions have no layers yet")
    bring_in(mover())
    action = bpy.data.actions.new("Empty")
    action.layers.new("Layer")
    animation = bpy.data.objects["Second"].animation_data_create()
    animation.action, animation.action_slot = action, action.slots.new("OBJECT", "Second")
    curves = module("bindings.fcurves")
    assert curves.action_curves(animation) is None
    assert curves.digest(action) == curves.digest(bpy.data.actions.new("Bare"))


def test_deleting_what_the_graph_does_not_name_keeps_the_indices(tmp_path):
    bring_in(mover())
    bpy.data.objects.remove(bpy.data.objects["First"])
    player = export(tmp_path)
    assert (pointer(player, "Second", ""), player.get("/nodes/1/translation")) == (
        "/nodes/1/",
        (1, 0, 0),
    )
    assert player.asset.scene.shown == {1, 2}


def test_two_assets_export_as_one_file_unless_one_is_chosen(tmp_path):
    first, _ = bring_in(mover()), bring_in(mover())
    player = export(tmp_path)
    assert [player.get(f"/nodes/{index}/translation")[0] for index in range(6)] == [0, 1, 0] * 2
    activate(*first.id_data.objects)
    assert len(export(tmp_path, use_selection=True).asset.scene.nodes) == 3


def test_unknown_operations_extras_and_exact_numbers_are_kept(tmp_path):
    b = mover()
    b.variable("exact", (-0.0, 1e300, 0.1))
    root = b.json()
    root["extras"], root["nodes"][2]["extras"] = {"studio": []}, {"tag": 1}
    root["extensionsUsed"].append("ACME_sound")
    root["extensionsRequired"] = ["KHR_interactivity"]
    graph = root["extensions"]["KHR_interactivity"]["graphs"][0]
    graph["declarations"].append({"op": "sound/play", "extension": "ACME_sound"})
    graph["nodes"].append({"declaration": len(graph["declarations"]) - 1, "extras": {"a": {}}})
    graph["name"] = "Mine"
    (tmp_path / "in.gltf").write_text(json.dumps(root))
    bring_in(tmp_path / "in.gltf")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    out = open_document(tmp_path / "out.glb").json
    assert json.dumps(
        out["extensions"]["KHR_interactivity"]["graphs"], sort_keys=True
    ) == json.dumps([graph], sort_keys=True)
    assert (out["extras"], out["nodes"][2]["extras"]) == (root["extras"], {"tag": 1})
    assert out["extensionsUsed"] == ["ACME_sound", "KHR_interactivity"]
    assert out["extensionsRequired"] == ["KHR_interactivity"]


@pytest.mark.parametrize("seed", range(4))
def test_random_hierarchies_are_where_blender_has_them(seed, tmp_path):
    random = Random(seed)

    def vector(low, high):
        return [random.uniform(low, high) for _ in range(3)]

    bpy.ops.object.armature_add(location=vector(-2, 2), rotation=vector(-3, 3))
    objects = [bpy.context.object]
    objects[0].pose.bones[0].location = vector(-1, 1)
    bpy.ops.object.light_add(location=vector(-2, 2), rotation=vector(-3, 3))
    objects.append(bpy.context.object)
    for index in range(8):
        made = cube(
            f"Box {index}",
            location=vector(-2, 2),
            rotation_euler=vector(-3, 3),
            scale=vector(0.5, 1.5),
        )
        made.flowgraph_hoverable = False
        made.parent = random.choice([None, *objects])
        if made.parent == objects[0]:
            made.parent_type, made.parent_bone = "BONE", "Bone"
        bpy.context.view_layer.update()
        if made.parent and random.random() < 0.7:
            made.matrix_parent_inverse = made.parent.matrix_world.inverted()
        made.delta_location = vector(-1, 1) if random.random() < 0.2 else (0, 0, 0)
        objects.append(made)
    for each in objects[2:]:
        activate(each)
        ops.add_behaviour(kind="SPIN")
    bpy.context.view_layer.update()
    player = export(tmp_path)
    for each in objects[2:]:
        flat = player.get(pointer(player, each.name, "globalMatrix"))
        world = TO_BLENDER @ Matrix([flat[row::4] for row in range(4)]) @ TO_BLENDER.inverted()
        assert ((world - each.matrix_world) @ Vector((1, 2, 3, 1))).length < 1e-3


@needs_corpus
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Ghost", {}),
        ("Ghost", {"bone_heuristic": "TEMPERANCE"}),
        ("Sundial", {}),
        ("WhackAMole", {}),
    ],
)
def test_a_moved_model_looks_the_same_after_export(name, options, tmp_path):
    bring_in(MODELS / f"{name}.glb", **options)
    bpy.data.objects[f"{name} Root"].location.x = 3
    cube("Hat", next(each for each in bpy.context.visible_objects if each.type == "MESH"))
    assert_looks_the_same_after_export(tmp_path)


def test_another_unit_scale(tmp_path):
    bpy.context.scene.unit_settings.scale_length = 0.5
    b = mover()
    b.root["nodes"][2]["translation"] = [0, 3, 0]
    bring_in(b)
    assert_looks_the_same_after_export(tmp_path)


def lift():
    b = named("Car", "Roof")
    times, rows = b.accessor([0.0, 0.33, 1.0]), [(0.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 2.0, 0.0)]
    channels = [{"sampler": i, "target": {"node": i, "path": "translation"}} for i in (0, 1)]
    samplers = [{"input": times, "output": b.accessor(rows)} for _ in (0, 1)]
    b.add("animations", {"name": "Rise", "channels": channels, "samplers": samplers})
    start = b.node(
        "animation/start", animation="/animations/0", startTime=0.0, endTime=1.0, speed=1.0
    )
    b.node("event/onStart").to(start)
    return b


GLASS = {"KHR_materials_transmission": {"transmissionFactor": 1.0}}
MATERIALS = {
    "occlusionTexture": {"occlusionTexture": {"index": 0}},
    "KHR_materials_volume": {
        "extensions": GLASS | {"KHR_materials_volume": {"thicknessFactor": 0.5}}
    },
    "KHR_materials_iridescence": {
        "extensions": {"KHR_materials_iridescence": {"iridescenceFactor": 0.5}}
    },
}


@pytest.mark.parametrize(
    "mode", ["ACTIONS", "ACTIVE_ACTIONS", "BROADCAST", "NLA_TRACKS", "SCENE", None]
)
@pytest.mark.parametrize("feature", MATERIALS)
def test_an_animation_beside_occlusion_volume_or_iridescence(feature, mode, tmp_path):
    b = lift()
    b.root |= TEXTURE
    b.root["nodes"][1]["mesh"] = quad(b, MATERIALS[feature])
    bring_in(b)
    action = key(own := cube("Own"), "location", {1: (0, 0, 0), 5: (1, 0, 0)})
    own.animation_data.nla_tracks.new().strips.new("Slide", 1, action)
    options = {"export_animation_mode": mode} if mode else {"export_animations": False}
    player = export(tmp_path, **options)
    for _ in range(61):
        player.tick()
    assert player.get("/nodes/0/translation") == (0, 2, 0)
    root = open_document(tmp_path / "out.glb").json
    assert all(each["channels"] for each in root["animations"])
    assert (len(root["animations"]) > 1) == bool(mode)
    if "iridescence" not in feature or bpy.app.version >= (5, 2):
        assert feature in json.dumps(root["materials"])


@pytest.mark.parametrize("is_format_1", [False, True])
def test_an_edit_to_an_imported_action_plays_and_the_other_channels_stay_exact(
    tmp_path, is_format_1
):
    asset = bring_in(lift())
    if is_format_1:
        layout = {k: v for k, v in json.loads(asset.layout).items() if k not in ("imported", "fps")}
        asset.format, asset.layout = 1, json.dumps(layout)
    strip = bpy.data.objects["Car"].animation_data.nla_tracks[0].strips[0]
    module("bindings.fcurves").action_curves(strip).find("location", index=2).keyframe_points[
        2
    ].co.y = 5
    step(61)
    assert [bpy.data.objects[name].location.z for name in ("Car", "Roof")] == pytest.approx([5, 2])
    (animation,) = export(tmp_path).asset.scene.animations.values()
    found = {
        each.target.slot: (len(times), each.values[-1, 1])
        for times, cs in animation.tracks
        for each in cs
    }
    assert found == {0: (26, 5), 3: (3, 2)}


def test_own_actions_on_a_bone_shape_keys_and_a_material(tmp_path):
    bpy.ops.object.armature_add()
    rig, box = bpy.context.object, cube("Box")
    box.shape_key_add(), box.shape_key_add(name="Idle")
    box.data.materials.append(paint := bpy.data.materials.new("Paint"))
    paint.use_nodes = True
    actions = [
        key(rig.pose.bones["Bone"], "location", {1: (0, 0, 0), 13: (0, 2, 0)}),
        key(box.shape_key_add(name="Smile"), "value", {1: 0, 13: 1}),
        key(
            paint.node_tree.nodes["Principled BSDF"].inputs["Roughness"],
            "default_value",
            {1: 0.5, 13: 0.25},
        ),
    ]
    tree = behaviour(bpy.context.scene)
    last = add(tree, "artist/onStart")
    for action in actions:
        start = add(tree, "artist/playAction", {"action": action})
        link(last, 0, start, 0)
        last = start
    player = export(tmp_path)
    for _ in range(31):
        player.tick()
    assert player.get(pointer(player, "Bone", "translation")) == pytest.approx((0, 2, 0), abs=1e-6)
    assert player.get(pointer(player, "Box", "weights/1")) == 1
    assert player.get("/materials/0/pbrMetallicRoughness/roughnessFactor") == 0.25
    assert len(player.asset.scene.animations) == 3


def test_a_file_of_format_1_opens_plays_and_exports(tmp_path):
    asset = bring_in(mover())
    asset.format = 1
    asset.layout = json.dumps(
        {k: v for k, v in json.loads(asset.layout).items() if k not in ("imported", "fps")}
    )
    step()
    assert (bpy.data.objects["Second"].location.x, stored().format) == (1, 1)
    assert isinstance(export(tmp_path), fg.Player)

"""A pointer set during play must look like a stock import of a file with that value in it."""

import copy
import importlib.util
import math
import random
from importlib import import_module

import bpy
import pytest
from blenders import PROJECT
from flowgraph_core import Builder
from support import inside, scenes
from support.inside import assert_alike, bring_in, follow, picture

TABLE = import_module(f"{inside.EXTENSION}.core.formats.gltf.properties")
TEXTURES = inside.module("bindings.material_paths").TEXTURES
VALUES = {
    "float": 0.3,
    "float2": (0.3, 0.6),
    "float3": (0.2, 0.4, 0.9),
    "float4": (0.2, 0.4, 0.9, 0.3),
}
PBR = "pbrMetallicRoughness"
VISIBLE = "/nodes/{}/extensions/KHR_node_visibility/visible"


def compare(b, values, at_rest=True, **options):
    """Returns the codes of the diagnostics from playing."""
    written = copy.deepcopy(b)
    for pointer, value in values.items():
        scenes.put(written.root, pointer, value)
    expected = []
    for source in (b, written):
        bring_in(source, **options)
        expected.append(picture())
        unit = bpy.context.scene.unit_settings.scale_length
        inside.reset()
        bpy.context.scene.unit_settings.scale_length = unit
    asset = bring_in(scenes.set_on_start(b, values), **options)
    before = inside.authored_values()
    if at_rest:
        assert_alike(picture(), expected[0])
    bpy.ops.flowgraph.play()
    assert_alike(picture(), expected[1])
    bpy.ops.flowgraph.stop()
    bpy.context.view_layer.update()
    assert inside.authored_values() == before
    return inside.codes(asset)


def one_material(material, coloured=False):
    b = Builder(**copy.deepcopy(scenes.TEXTURE))
    b.add("nodes", {"name": "Plain", "mesh": scenes.quad(b, material)})
    if coloured:
        mesh = scenes.quad(b, COLOR_0=b.accessor([(1.0, 0.5, 0.5, 0.5)] * 4))
        b.root["meshes"][mesh]["primitives"][0]["material"] = 0
        b.add("nodes", {"name": "Coloured", "mesh": mesh})
    return b


def material_with(path, textured):
    """A material in which a pointer exists and has its default."""
    material, owner = {PBR: {}}, path.rpartition("/")[0]
    extension = "/".join(path.split("/")[:2]) if path.startswith("extensions/") else None
    if owner:
        scenes.put(material, f"/{owner}/unused", None)
    for texture in TEXTURES:
        is_nearby = texture.startswith(extension) if extension else "extensions" not in texture
        if (textured and is_nearby) or path.startswith(f"{texture}/"):
            transform = {"extensions": {"KHR_texture_transform": {}}} if "transform" in path else {}
            scenes.put(material, f"/{texture}", {"index": 0, **transform})
    for extension, factor in (("volume", "thicknessFactor"), ("iridescence", "iridescenceFactor")):
        if extension in path:
            scenes.put(material, f"/extensions/KHR_materials_{extension}/{factor}", 0.7)
    if "emissiveStrength" in path:
        material["emissiveFactor"] = [0.5, 0.5, 0.5]
    return material


def needs_new_importer(path):
    return "iridescence" in path or "dispersion" in path


def importer_knows_iridescence():
    return (
        importlib.util.find_spec("io_scene_gltf2.blender.imp.KHR_materials_iridescence") is not None
    )


FACTORS = [path for path in TABLE.COLLECTIONS["materials"] if "ADOBE" not in path]
# The importer misreads these two from a file, so it is no answer for them.
MISREAD = ("iridescenceThicknessMaximum", "iridescenceIor")


@pytest.mark.parametrize("textured", [False, True], ids=["plain", "textured"])
@pytest.mark.parametrize("path", [path for path in FACTORS if not path.endswith(MISREAD)])
def test_material_factors(path, textured):
    value = VALUES[TABLE.COLLECTIONS["materials"][path][0]]
    # An absent coat roughness or dispersion is 0 in glTF, and something else to the importer.
    at_rest = not path.endswith(("clearcoatRoughnessFactor", "dispersion"))
    material = material_with(path, textured)
    if path.endswith("dispersion"):
        scenes.put(material, f"/{path}", 0.1)
    found = compare(one_material(material), {f"/materials/0/{path}": value}, at_rest)
    assert found == ["not-shown"] * (needs_new_importer(path) and not importer_knows_iridescence())


@pytest.mark.parametrize("name", MISREAD)
@pytest.mark.parametrize("textured", [False, True])
def test_thin_film(name, textured):
    path = f"extensions/KHR_materials_iridescence/{name}"
    asset = bring_in(
        scenes.set_on_start(
            one_material(material_with(path, textured)), {f"/materials/0/{path}": 1.75}
        )
    )
    follow()
    is_shown = 1.75 in inside.look(bpy.data.materials[0])
    assert (is_shown, inside.codes(asset)) == (
        (True, []) if importer_knows_iridescence() else (False, ["not-shown"])
    )


@pytest.mark.parametrize("texture", TEXTURES)
def test_texture_transforms(texture):
    base = f"{texture}/extensions/KHR_texture_transform"
    values = {"offset": (0.3, 0.6), "rotation": 0.4, "scale": (2.0, 3.0)}
    b = one_material(material_with(f"{base}/offset", textured=True))
    found = compare(b, {f"/materials/0/{base}/{name}": value for name, value in values.items()})
    assert found == ["not-shown"] * 3 * (
        needs_new_importer(texture) and not importer_knows_iridescence()
    )


@pytest.mark.parametrize("mode", ["OPAQUE", "MASK", "BLEND"])
@pytest.mark.parametrize("textured", [False, True])
@pytest.mark.parametrize("unlit", [False, True])
@pytest.mark.parametrize(
    "values",
    [{f"{PBR}/baseColorFactor": VALUES["float4"]}, {"alphaCutoff": 0.9}],
    ids=["colour", "cutoff"],
)
def test_alpha_modes_in_both_copies_of_a_material(mode, textured, unlit, values):
    material = {"alphaMode": mode, PBR: {"baseColorTexture": {"index": 0}} if textured else {}}
    material |= {"extensions": {"KHR_materials_unlit": {}}} if unlit else {}
    if "alphaCutoff" in values:
        material[PBR]["baseColorFactor"] = [1, 1, 1, 0.8]
    b = one_material(material, coloured=True)
    assert compare(b, {f"/materials/0/{path}": value for path, value in values.items()}) == []


@pytest.mark.parametrize("mode", ["SPEC", "COMPAT", "RAW"])
def test_lights(mode):
    lights = [{"type": kind, "intensity": 5} for kind in ("directional", "point", "spot")]
    lights[2]["spot"] = {}
    nodes = [
        {"name": f"L{i}", "extensions": {"KHR_lights_punctual": {"light": i % 3}}} for i in range(6)
    ]
    b = Builder(nodes=nodes, extensions={"KHR_lights_punctual": {"lights": lights}})
    values = {
        f"/{TABLE.LIGHTS_PATH}/{i}/{k}": v
        for i in range(3)
        for k, v in [("color", VALUES["float3"]), ("intensity", 900.0)]
    }
    values |= {
        f"/{TABLE.LIGHTS_PATH}/2/spot/{k}ConeAngle": v for k, v in [("inner", 0.2), ("outer", 0.5)]
    }
    assert compare(b, values, export_import_convert_lighting_mode=mode) == []


def test_cameras_and_a_pointer_that_blender_cannot_show():
    cameras = [
        {
            "type": "perspective",
            "perspective": {"yfov": 1.0, "znear": 0.1, "zfar": 9.0, "aspectRatio": 1.0},
        },
        {
            "type": "orthographic",
            "orthographic": {"xmag": 1.0, "ymag": 1.0, "znear": 0.0, "zfar": 9.0},
        },
    ]
    b = Builder(nodes=[{"name": f"C{i}", "camera": i % 2} for i in range(4)], cameras=cameras)
    values = {
        f"/cameras/0/perspective/{key}": value + 0.25
        for key, value in cameras[0]["perspective"].items()
    }
    values |= {
        f"/cameras/1/orthographic/{key}": i + 2.0
        for i, key in enumerate(cameras[1]["orthographic"])
    }
    assert compare(b, values) == ["not-shown"]


def test_what_blender_cannot_show_works_in_the_graph_and_is_reported_once():
    pointer = f"/{TABLE.LIGHTS_PATH}/0/range"
    b = Builder(nodes=[{}], extensions={"KHR_lights_punctual": {"lights": [{"type": "point"}]}})
    tick = b.node("event/onTick")
    tick.to(b.pointer("set", pointer, "float", value=tick["timeSinceStart"]))
    asset, scene = bring_in(scenes.watch(b, pointer, "float")), follow()
    for frame in range(31):
        scene.frame_set(frame)
    assert (asset.player.variables["seen"], inside.codes(asset)) == (0.5, ["not-shown"])


def test_morph_weights_are_per_node_on_a_shared_mesh():
    b = Builder()
    mesh = scenes.quad(b, morphs=[(1.0, 0.0, 0.0), (0.0, 2.0, 0.0)])
    b.root["nodes"] = [{"name": name, "mesh": mesh, "weights": [0.0, 0.5]} for name in "ABC"]
    assert compare(b, {"/nodes/0/weights/0": 2.5, "/nodes/1/weights/1": -1.0}) == []


def random_trs(chance):
    turn = [chance.gauss(0, 1) for _ in range(4)]
    return {
        "translation": tuple(chance.uniform(-2, 2) for _ in range(3)),
        "rotation": tuple(part / math.hypot(*turn) for part in turn),
        "scale": tuple(chance.uniform(0.5, 2) for _ in range(3)),
    }


def rig(chance):
    """Every kind of node, as parent and as child, with a skin of two joints."""
    light = {"extensions": {"KHR_lights_punctual": {"light": 0}}}
    b = Builder(
        cameras=[{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        extensions={"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 1}]}},
    )
    plain = scenes.quad(b)
    weights = b.accessor([(1.0, 0.0, 0.0, 0.0), (0.5, 0.5, 0.0, 0.0)] * 2)
    skinned = scenes.quad(b, JOINTS_0=b.accessor([(0, 1, 0, 0)] * 4, "B"), WEIGHTS_0=weights)
    binds = [(*(float(i % 5 == 0) for i in range(13)), -y, 0.0, 1.0) for y in (0.0, 1.0)]
    b.root["skins"] = [{"joints": [1, 2], "inverseBindMatrices": b.accessor(binds)}]
    kinds = {
        "Armature": {"children": [1]},
        "Hip": {"children": [2]},
        "Knee": {"children": [3, 4]},
        "Held": {"mesh": plain},
        "Eye": {"camera": 0, "children": [5]},
        "Lamp": {**light, "children": [6]},
        "All": {"mesh": plain, "camera": 0, **light},
        "Skin": {"mesh": skinned, "skin": 0},
    }
    b.root["nodes"] = [{"name": name, **kind, **random_trs(chance)} for name, kind in kinds.items()]
    return b


@pytest.mark.parametrize(
    ("seed", "heuristic", "unit"), [(0, "BLENDER", 1), (1, "TEMPERANCE", 1), (2, "BLENDER", 0.5)]
)
def test_world_matrices_bones_and_skinned_vertices(seed, heuristic, unit):
    chance = random.Random(seed)
    b = rig(chance)
    values = {
        f"/nodes/{i}/{key}": value for i in range(8) for key, value in random_trs(chance).items()
    }
    # Under a scaled armature the importer misplaces the children of bones.
    b.root["nodes"][0]["scale"] = values["/nodes/0/scale"] = (1.0, 1.0, 1.0)
    bpy.context.scene.unit_settings.scale_length = unit
    assert compare(b, values, bone_heuristic=heuristic, disable_bone_shape=True) == []


@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY", "AXIS_ANGLE"])
def test_a_scaled_armature_and_any_rotation_mode_agree_with_the_object_model(mode):
    chance = random.Random(3)
    b = rig(chance)
    asset = bring_in(
        scenes.set_on_start(
            b, {f"/nodes/{i}/{k}": v for i in range(8) for k, v in random_trs(chance).items()}
        )
    )
    for each in [*bpy.data.objects, *bpy.data.objects["Armature"].pose.bones]:
        each.rotation_mode = mode
    follow(1)
    for index, name in list(enumerate(node["name"] for node in b.root["nodes"]))[3:7]:
        x, y, z = asset.player.get(f"/nodes/{index}/globalMatrix")[12:15]
        assert bpy.data.objects[name].matrix_world.translation[:] == pytest.approx(
            (x, -z, y), abs=1e-3
        )


def test_visibility_is_inherited_in_viewport_and_render():
    b = scenes.named("Top", "Middle", "Bottom")
    b.root["nodes"][0]["children"], b.root["nodes"][1]["children"] = [1], [2]
    scenes.put(b.root, VISIBLE.format(1), False)
    b.node("event/onStart")
    asset = bring_in(b)

    def shown():
        objects = [bpy.data.objects[name] for name in ("Top", "Middle", "Bottom")]
        assert all(each.visible_get() != each.hide_render for each in objects)
        return [int(each.visible_get()) for each in objects]

    assert shown() == [1, 0, 0]
    bpy.ops.flowgraph.play()
    for node, value, expected in [
        (1, True, [1, 1, 1]),
        (0, False, [0, 0, 0]),
        (2, False, [0, 0, 0]),
        (0, True, [1, 1, 0]),
    ]:
        asset.player.set(VISIBLE.format(node), value)
        inside.step()
        assert shown() == expected
    bpy.ops.flowgraph.stop()
    assert shown() == [1, 0, 0]


def test_nan_is_kept_out_of_blender_and_reported():
    asset = bring_in(
        scenes.set_on_start(scenes.named("A"), {"/nodes/0/translation": (math.nan, 0.0, 1.0)})
    )
    follow()
    assert (bpy.data.objects["A"].location[:], inside.codes(asset)) == ((0, 0, 0), ["not-finite"])


def test_the_page_of_pointers_is_up_to_date():
    page = import_module("in_blender.pointer_page").page()
    assert (PROJECT / "docs/pointers.md").read_text(encoding="utf-8") == page, (
        "run scripts/make_docs.py"
    )

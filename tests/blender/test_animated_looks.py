"""Actions on materials, lights and cameras play as on the timeline, in Play and in the file."""

from functools import reduce

import bpy
import pytest
from support import inside
from support import shader_trees as trees
from support.fidelity import building as make
from support.fidelity import judge
from support.shader_trees import constant, image, material, multiply, node, principled

ops = bpy.ops.flowgraph
stand_ins = inside.module("compiling.stand_ins")

RED, BLUE = (0.8, 0.1, 0.0, 1.0), (0.1, 0.2, 0.9, 1.0)
COLOUR = "pbrMetallicRoughness/baseColorFactor"
OFFSET = "extensions/KHR_texture_transform/offset"
LIGHT = "/extensions/KHR_lights_punctual/lights/0"


def keyed(socket, end):
    make.keyframes(socket, "default_value", end)
    return socket


def keyed_input(output, name, end):
    keyed(output.node.inputs[name], end)
    return output


def faded(tree, is_clear_first):
    shaders = [node(tree, "BsdfTransparent").outputs[0], principled(tree, Base_Color=RED)]
    first, second = shaders if is_clear_first else shaders[::-1]
    mix = node(tree, "MixShader", {0: float(is_clear_first), 1: first, 2: second}).outputs[0]
    return keyed_input(mix, 0, 0.25 if is_clear_first else 0.75)


def scrolled(tree):
    vector = trees.mapping(tree, location=(0, 0, 0), angle=0, scale=(1, 1, 1))
    colour, glow = (image(tree, keyed_input(vector, 1, (0.5, 0, 0))).outputs[0] for _ in range(2))
    return principled(tree, Base_Color=colour, Emission_Color=glow, Emission_Strength=1)


def with_one_colour_twice(tree):
    colour = keyed(constant(tree, BLUE), RED)
    return principled(tree, Base_Color=colour, Emission_Color=colour, Emission_Strength=1)


def mixed(tree):
    mix = node(tree, "Mix", {0: 0.0, 6: BLUE, 7: RED}, data_type="RGBA").outputs[2]
    return principled(tree, Base_Color=keyed_input(mix, 0, 1.0))


def ramped(tree):
    ramp = node(tree, "ValToRGB", {0: 0.0}).outputs[0]
    return principled(tree, Base_Color=keyed_input(ramp, 0, 0.5))


MATERIALS = {
    "fading out": (
        lambda t: keyed_input(principled(t, Base_Color=RED), "Alpha", 0.25),
        {COLOUR: (*RED[:3], 0.25)},
    ),
    "fading in": (
        lambda t: keyed_input(principled(t, Base_Color=RED, Alpha=0), "Alpha", 0.5),
        {COLOUR: (*RED[:3], 0.5)},
    ),
    "fading texture": (
        lambda t: keyed_input(principled(t, Base_Color=image(t).outputs[0]), "Alpha", 0.25),
        {COLOUR: (1, 1, 1, 0.25)},
    ),
    "transparent first": (lambda t: faded(t, True), {COLOUR: (*RED[:3], 0.25)}),
    "transparent second": (lambda t: faded(t, False), {COLOUR: (*RED[:3], 0.25)}),
    "coat": (
        lambda t: keyed_input(principled(t), "Coat Weight", 0.5),
        {"extensions/KHR_materials_clearcoat/clearcoatFactor": 0.5},
    ),
    "one mapping": (
        scrolled,
        {
            f"pbrMetallicRoughness/baseColorTexture/{OFFSET}": (0.5, 0),
            f"emissiveTexture/{OFFSET}": (0.5, 0),
        },
    ),
    "one colour twice": (with_one_colour_twice, {COLOUR: RED, "emissiveFactor": RED[:3]}),
    "mix": (mixed, {COLOUR: RED}),
    "ramp": (ramped, {COLOUR: (0.5, 0.5, 0.5, 1)}),
    "math": (
        lambda t: principled(t, Metallic=multiply(t, keyed(constant(t, 0.0), 0.25), 2, False)),
        {"pbrMetallicRoughness/metallicFactor": 0.5},
    ),
    "emission from nothing": (
        lambda t: keyed_input(node(t, "Emission", {0: RED, 1: 0}).outputs[0], 1, 1.0),
        {"emissiveFactor": RED[:3], COLOUR: (0, 0, 0, 1)},
    ),
}


def clicked(path):
    file = judge.export(path)
    file.perform(judge.click())
    return file


def click_in_play():
    ops.step()
    ops.click(origin=(0.1, 0.1, 60), direction=(0, 0, -1))
    for _ in range(75):
        ops.step()


def assert_has(file, values):
    for path, value in values.items():
        assert file.value(f"/materials/0/{path}", None) == pytest.approx(value, abs=1e-3), path
    is_faded = values.get(COLOUR, RED)[3] < 1
    assert file.root["materials"][0].get("alphaMode") == ("BLEND" if is_faded else None)


@pytest.mark.parametrize("name", MATERIALS)
def test_a_keyed_material_plays_exports_and_outlasts_an_import(name, tmp_path):
    build, values = MATERIALS[name]
    make.behave("PLAY", door := make.pyramid("Door", material(build)))
    click_in_play()
    is_faded = values.get(COLOUR, RED)[3] < 1
    shown = stand_ins.material_json(door.active_material, values, is_faded)
    ops.stop()
    for path, value in values.items():
        assert reduce(dict.get, path.split("/"), shown) == pytest.approx(value, abs=1e-3), path
    assert_has(clicked(tmp_path / "first.glb"), values)
    make.reimport(tmp_path / "asset.glb")
    assert_has(clicked(tmp_path / "second.glb"), values)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda t: keyed_input(principled(t), "Sheen Weight", 1.0), "BSDF's Sheen Weight of"),
        (lambda t: keyed_input(node(t, "BsdfDiffuse").outputs[0], 0, RED), "leaves out the colour"),
    ],
    ids=["sheen", "diffuse"],
)
def test_what_a_file_cannot_show_is_a_warning(build, words, tmp_path, capfd):
    make.behave("PLAY", make.pyramid("Door", material(build)))
    judge.export(tmp_path / "file.glb")
    assert words in "".join(capfd.readouterr())


def assert_ends_as_stock(data, item, folder):
    """Compare a light or camera, before and after its Action, with the stock exporter's."""
    scene, stock = bpy.context.scene, []
    owner, door = make.new_object("Thing", data, location=(0, 0, 4)), make.pyramid("Door")
    for frame in (25, 1):
        scene.frame_set(frame)
        options = {"export_lights": True, "export_cameras": True, "export_current_frame": True}
        stock.append(judge.stock_export(folder / "stock.glb", **options).value(item, None))
    make.behave("PLAY", door, owner)
    file = judge.export(folder / "file.glb")
    for expected in reversed(stock):
        for key in expected.keys() - {"name", "type"}:
            assert file.value(f"{item}/{key}", None) == pytest.approx(expected[key], rel=1e-4), key
        file.perform(judge.click())


@pytest.mark.parametrize("size", [(1920, 1080), (600, 900)], ids=["wide", "tall"])
@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL", "ORTHO"])
def test_a_zoom_has_the_field_of_view_of_the_stock_export(fit, size, tmp_path):
    make.assign(bpy.context.scene.render, resolution_x=size[0], resolution_y=size[1])
    camera = bpy.data.cameras.new("Camera")
    make.assign(camera, **({"type": fit} if fit == "ORTHO" else {"sensor_fit": fit}))
    make.keyframes(camera, "ortho_scale" if fit == "ORTHO" else "lens", 20.0)
    kind = "orthographic" if fit == "ORTHO" else "perspective"
    assert_ends_as_stock(camera, f"/cameras/0/{kind}", tmp_path)


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="lights have no exposure or temperature")
@pytest.mark.parametrize(("name", "end"), [("energy", 5.0), ("exposure", 3.0), ("color", RED[:3])])
def test_a_light_keeps_its_exposure_and_temperature(name, end, tmp_path):
    light = bpy.data.lights.new("Lamp", "POINT")
    make.assign(light, exposure=2, use_temperature=True, temperature=3000)
    make.keyframes(light, name, end)
    assert_ends_as_stock(light, LIGHT, tmp_path)


def test_the_cone_of_an_imported_spot_that_is_now_a_point_is_not_animated(tmp_path):
    lamp = make.lamp("Lamp", location=(0, 0, 4))
    make.keyframes(lamp.data, "spot_size", 2.0)
    make.keyframes(lamp.data, "energy", 5.0)
    make.behave("PLAY", make.pyramid("Door"), lamp)
    make.reimport(tmp_path / "asset.glb")
    bpy.data.lights["Lamp"].type = "POINT"
    assert len(clicked(tmp_path / "file.glb").root["animations"][0]["channels"]) == 1

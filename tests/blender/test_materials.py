"""Materials as artists build them, judged by the stock exporter and by Cycles."""

import json
from copy import deepcopy
from importlib import import_module

import bpy
import numpy as np
import pytest
from flowgraph_core import Builder
from support import inside, scenes
from support import shader_trees as trees
from support.shader_trees import constant, group, image, material, multiply, node, principled

known, copies, binding, scene_sync = (
    inside.module(f"bindings.{name}")
    for name in ("material_paths", "material_copies", "binding", "scene_sync")
)
stand_ins = inside.module("compiling.stand_ins")
gltf = import_module(f"{inside.EXTENSION}.core.formats.gltf.document")
object_model = import_module(f"{inside.EXTENSION}.core.formats.gltf.object_model")

RED, BLUE = (0.8, 0.1, 0.0, 1.0), (0.1, 0.2, 0.9, 1.0)
TRANSFORM = f"{known.BASE_TEXTURE}/extensions/KHR_texture_transform"
CHANGES = {
    known.BASE_COLOUR: (0.2, 0.7, 0.4, 0.85),
    known.METALLIC: 0.25,
    known.ROUGHNESS: 0.65,
    known.EMISSIVE: (0.3, 0.1, 0.6),
    known.CUTOFF: 0.6,
    f"{TRANSFORM}/offset": (0.5, 0.25),
}


def model_of(item):
    root = {"asset": {"version": "2.0"}, "materials": [item], "textures": [{}]}
    return object_model.build_scene(object_model.DocumentStructure(root), False)


def values_of(item):
    """The value of each relative pointer that a material has, with the defaults filled in."""
    model = model_of({known.PBR: {}} | item)
    return {
        pointer.removeprefix("/materials/0/"): model.initial[each.slot]
        for pointer, each in model.stored.items()
        if pointer.startswith("/materials/0/") and each.mutable
    }


class OneMaterial(binding.BindingContext):
    """An asset of one material, which is prepared as for Play unless `as_authored`."""

    is_written = True

    def __init__(self, authored, paths, may_fade=False, as_authored=False):
        self.material, self.mode = authored, stand_ins.alpha_mode(authored, may_fade)
        self.model, self.tinted_copies = model_of(stand_ins.material_json(authored, paths)), {}
        if not as_authored and copies.needs_copy(authored, paths, self.mode):
            self.material = authored.copy()
            copies.prepare_copy(self.material, paths, self.mode)
        self.sync = scene_sync.SceneSync(self)

    def materials(self, _index):
        return [(self.material, self.mode)]

    def slot(self, path):
        return self.model.stored[f"/materials/0/{path}"].slot

    def show(self, changes):
        """Return the paths that could not be shown."""
        values = list(self.model.initial)
        for path, value in changes.items():
            values[self.slot(path)] = value
        self.sync.show(values)
        return [pointer.removeprefix("/materials/0/") for _, pointer in self.sync.diagnostics]

    def edits(self):
        """What the bindings read that differs from the material's glTF."""
        bindings = self.sync.bindings(range(len(self.model.initial)))
        return self.sync.read(bindings, self.model.initial)


def lay_out(materials):
    """Replace the scene's objects with a row of painted squares, one for each material."""
    bpy.data.batch_remove(bpy.data.objects[:])
    for x, each in enumerate(materials):
        mesh = bpy.data.meshes.new("Square")
        mesh.from_pydata([(x, 0, 0), (x + 1, 0, 0), (x + 1, 1, 0), (x, 1, 0)], [], [(0, 1, 2, 3)])
        mesh.uv_layers.new()
        paint = mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
        paint.data.foreach_set("color", [0.9, 0.7, 0.5, 0.8] * 4)
        mesh.materials.append(each)
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(f"Square {x}", mesh))


def exported(materials, folder):
    lay_out(materials)
    bpy.ops.export_scene.gltf(filepath=str(folder / "row.gltf"), export_format="GLTF_SEPARATE")
    root = json.loads((folder / "row.gltf").read_text())
    by_name = {each["name"]: each for each in root["materials"]}
    return [by_name[each.name] for each in materials]


def rendered(count, folder):
    """The mean colour of each quarter of each square, under a white sky."""
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location, lens = (count / 2, 0.5, 5), scene.camera.data
    lens.type, lens.ortho_scale = "ORTHO", count
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.5, 0.5, 0.5)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 32, False
    scene.render.resolution_x, scene.render.resolution_y = 8 * count, 8
    scene.cycles.filter_width, scene.render.image_settings.file_format = 0.01, "OPEN_EXR"
    scene.render.filepath = str(folder / "row.exr")
    bpy.ops.render.render(write_still=True)
    pixels = np.array(bpy.data.images.load(scene.render.filepath).pixels)
    return pixels.reshape(2, 4, count, 2, 4, 4).mean(axis=(1, 4)).swapaxes(0, 1)


def outline(item):
    textures = [path for path in known.TEXTURES if gltf.dig(item, path)]
    return {"mode": item.get("alphaMode"), "textures": " ".join(textures)}


def differences(ours, theirs):
    """The properties in which two glTF materials differ."""
    a, b = (values_of(each) | outline(each) for each in (ours, theirs))
    identity = {"offset": (0, 0), "rotation": 0, "scale": (1, 1), "emissiveStrength": 1}
    found = {}
    for path in a.keys() | b.keys():
        default = identity.get(path.rpartition("/")[2])
        pair = a.get(path, default), b.get(path, default)
        if pair[0] != pytest.approx(pair[1], abs=1e-5):
            found[path] = pair
    return found


def snapshot(tree):
    return [
        (
            each.name,
            [str(np.array(getattr(s, "default_value", 0))) for s in (*each.inputs, *each.outputs)],
            snapshot(each.node_tree) if each.type == "GROUP" else len(tree.links),
        )
        for each in tree.nodes
    ]


def changes_for(authored):
    """Those of CHANGES that mean something in a material's glTF."""
    item = stand_ins.material_json(authored, CHANGES)
    paths = set(values_of(item)) & set(CHANGES)
    if "KHR_materials_unlit" in item.get("extensions", {}):
        paths -= {known.EMISSIVE, known.METALLIC, known.ROUGHNESS}
    if known.METALLIC.rpartition("/")[2] not in item[known.PBR]:
        paths -= {known.METALLIC, known.ROUGHNESS}
    if item.get("alphaMode") != "MASK":
        paths -= {known.CUTOFF}
    return {path: CHANGES[path] for path in paths}


def twice(tree, output):
    return principled(tree, Base_Color=output, Emission_Color=output, Emission_Strength=0.5)


def normal_map(tree):
    return node(tree, "NormalMap", {0: 0.6, 1: image(tree).outputs[0]}).outputs[0]


def one_mapping(tree):
    vector = trees.mapping(tree)
    colour, glow = (image(tree, vector).outputs[0] for _ in range(2))
    return principled(tree, Base_Color=colour, Emission_Color=glow, Emission_Strength=1)


def on_group(tree):
    """An older exporter loses a value that is typed into a group node."""
    return RED if trees.IS_INLINED else constant(tree, RED)


def mixed(tree, a, b, factor=0.5):
    return node(tree, "MixShader", {0: factor, 1: a, 2: b}).outputs[0]


EXAMPLES = {
    "default": (principled, False),
    "RGB node": (lambda t: principled(t, Base_Color=constant(t, RED)), False),
    "tinted": (lambda t: principled(t, Base_Color=multiply(t, RED, image(t).outputs[0])), False),
    "on a group": (
        lambda t: group(t, "SHADER", lambda g, c: principled(g, Base_Color=c), on_group(t)),
        False,
    ),
    "unlit": (lambda t: trees.unlit(t, RED), False),
    "unlit RGB node": (lambda t: constant(t, RED), False),
    "background": (lambda t: node(t, "Background", {0: RED}).outputs[0], False),
    "diffuse": (lambda t: node(t, "BsdfDiffuse", {0: RED}).outputs[0], False),
    "two shaders": (
        lambda t: mixed(t, principled(t, Base_Color=RED), principled(t, Base_Color=BLUE)),
        False,
    ),
    "second shader first": (
        lambda t: mixed(t, b=principled(t, Base_Color=RED), a=principled(t, Base_Color=BLUE)),
        False,
    ),
    "only the first shader": (
        lambda t: mixed(t, principled(t, Base_Color=RED), principled(t, Base_Color=BLUE), 0),
        False,
    ),
    "three shaders": (
        lambda t: mixed(
            t,
            principled(t),
            mixed(t, principled(t, Base_Color=RED), principled(t, Base_Color=BLUE)),
        ),
        False,
    ),
    "coat, sheen and glass": (
        lambda t: principled(
            t, Coat_Weight=0.5, Coat_Roughness=0.2, Sheen_Weight=1, Transmission_Weight=0.4, IOR=1.3
        ),
        False,
    ),
    "shiny": (lambda t: principled(t, Specular_IOR_Level=0.8, Specular_Tint=BLUE), False),
    "normal map": (lambda t: principled(t, Normal=normal_map(t)), False),
    "invisible": (lambda t: principled(t, Alpha=0), False),
    "texture": (lambda t: principled(t, Base_Color=image(t).outputs[0]), True),
    "noise": (lambda t: principled(t, Base_Color=node(t, "TexNoise").outputs[1]), True),
    "one mapping": (one_mapping, True),
    "shared RGB node": (lambda t: twice(t, constant(t, RED)), True),
    "shared product": (lambda t: twice(t, multiply(t, image(t).outputs[0], RED)), True),
    "in a group": (lambda t: group(t, "SHADER", lambda g: principled(g, Base_Color=RED)), True),
    "emission": (lambda t: node(t, "Emission", {0: RED, 1: 5}).outputs[0], True),
    "unlit texture": (lambda t: image(t).outputs[0], True),
    "mix of colours": (
        lambda t: principled(
            t, Base_Color=node(t, "Mix", {6: RED, 7: BLUE}, data_type="RGBA").outputs[2]
        ),
        True,
    ),
}
SEEDS = range(60)


def examples():
    return {name: material(build) for name, (build, _) in EXAMPLES.items()}


def generated():
    return {seed: trees.RandomMaterial(seed).build() for seed in SEEDS}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_colour_needs_a_copy_only_where_it_has_no_socket_of_its_own(name):
    build, is_copied = EXAMPLES[name]
    authored = material(build)
    assert copies.needs_copy(authored, [known.BASE_COLOUR], "OPAQUE") == is_copied
    asset = OneMaterial(authored, [known.BASE_COLOUR], as_authored=True)
    assert asset.show({known.BASE_COLOUR: BLUE}) == (
        [known.BASE_COLOUR] if is_copied and name != "in a group" else []
    )


@pytest.mark.parametrize("make", [examples, generated])
def test_values_are_read_as_the_exporter_writes_them(make, tmp_path):
    made = make()
    wrong = {}
    for (name, authored), item in zip(made.items(), exported(made.values(), tmp_path), strict=True):
        found = differences(stand_ins.material_json(authored, ()), item)
        for as_authored in (True, False):
            found.update(OneMaterial(authored, CHANGES, as_authored=as_authored).edits())
        if found and (trees.IS_INLINED or name != "mix of colours"):  # Older exporters give white.
            wrong[name] = found
    assert not wrong, "\n".join(map(str, wrong.items()))


@pytest.mark.parametrize("make", [examples, generated])
def test_one_change_alters_one_value_and_then_leaves_no_trace(make):
    for name, authored in make().items():
        before, changes = snapshot(authored.node_tree), changes_for(authored)
        for path, value in changes.items():
            asset = OneMaterial(authored, [path])
            at_rest = values_of(stand_ins.material_json(asset.material, [path]))
            assert asset.show({path: value}) == [], name
            shown = values_of(stand_ins.material_json(asset.material, [path]))
            altered = {p for p in shown if shown[p] != pytest.approx(at_rest.get(p), abs=1e-5)}
            # One image that goes into two textures moves in both.
            others = {p for p in altered - {path} if "texture_transform" not in p}
            assert others <= {known.BASE_COLOUR, known.EMISSIVE_STRENGTH}, (name, path)
            asset.show({})
            assert snapshot(authored.node_tree) == before, (name, path)


@pytest.mark.parametrize("make", [examples, generated])
def test_a_prepared_copy_renders_as_the_material_does(make, tmp_path):
    made = make()
    lay_out(made.values())
    expected = rendered(len(made), tmp_path)
    lay_out([OneMaterial(each, CHANGES, may_fade=True).material for each in made.values()])
    errors = np.abs(rendered(len(made), tmp_path) - expected).max(axis=(1, 2, 3))
    assert {name: error for name, error in zip(made, errors, strict=True) if error > 0.02} == {}


@pytest.mark.parametrize("make", [examples, generated])
def test_the_exporter_finds_the_values_that_were_written(make, tmp_path):
    made = {n: m for n, m in make().items() if known.METALLIC in changes_for(m) or n == "unlit"}
    assets = [OneMaterial(each, changes_for(each)) for each in made.values()]
    wanted = []
    for asset, authored in zip(assets, made.values(), strict=True):
        changes = changes_for(authored)
        strength = values_of(stand_ins.material_json(authored, ())).get(known.EMISSIVE_STRENGTH)
        assert asset.show(changes | ({known.EMISSIVE_STRENGTH: 1.0} if strength else {})) == []
        if asset.mode == "OPAQUE":
            changes[known.BASE_COLOUR] = (*changes[known.BASE_COLOUR][:3], 1.0)
        wanted.append(changes)
        asset.material.property_unset("flowgraph_authored")  # Or export would put them back.
    items = exported([asset.material for asset in assets], tmp_path)
    wrong = {
        (name, path): values.get(path)
        for name, changes, values in zip(made, wanted, map(values_of, items), strict=True)
        for path, value in changes.items()
        if values.get(path) != pytest.approx(value, abs=1e-5) and name != "invisible"
    }
    assert not wrong, "\n".join(map(str, wrong.items()))


def test_a_change_renders_as_a_file_with_that_value_does(tmp_path):
    names = ["default", "tinted", "texture", "one mapping", "shared RGB node", "shared product"]
    names += ["in a group", "unlit", "unlit texture", "two shaders", "only the first shader"]
    made = [material(EXAMPLES[name][0]) for name in names]
    exported(made, tmp_path)
    root, assets = json.loads((tmp_path / "row.gltf").read_text()), []
    for name, authored in zip(names, made, strict=True):
        index = [each["name"] for each in root["materials"]].index(authored.name)
        changes = changes_for(authored)
        if name == "shared product":  # Its one Image Texture node cannot move in one input alone.
            del changes[f"{TRANSFORM}/offset"]
        assets.append(OneMaterial(authored, changes))
        assert assets[-1].show(changes) == []
        for path, value in changes.items():
            scenes.put(root, f"/materials/{index}/{path}", value)
    lay_out([asset.material for asset in assets])
    played = rendered(len(made), tmp_path)
    (tmp_path / "row.gltf").write_text(json.dumps(root))
    lay_out([])
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "row.gltf"))
    errors = np.abs(rendered(len(made), tmp_path) - played).max(axis=(1, 2, 3))
    assert {name: error for name, error in zip(names, errors, strict=True) if error > 0.02} == {}


@pytest.mark.parametrize(("colour", "strength"), [((1, 1, 1, 1), 0), ((0, 0, 0, 1), 1), (RED, 0)])
def test_a_dark_material_glows_and_returns_exactly(colour, strength):
    authored = material(lambda t: principled(t, Emission_Color=colour, Emission_Strength=strength))
    before, asset = snapshot(authored.node_tree), OneMaterial(authored, [known.EMISSIVE])
    inputs = authored.node_tree.nodes["Principled BSDF"].inputs
    assert asset.model.initial[asset.slot(known.EMISSIVE)] == (0, 0, 0)
    for glow in ((1.0, 0.5, 0.25), (0.5, 0.5, 0.5)):
        assert asset.show({known.EMISSIVE: glow}) == []
        power = inputs["Emission Strength"].default_value
        assert tuple(c * power for c in inputs["Emission Color"].default_value[:3]) == glow
    asset.show({})
    assert snapshot(authored.node_tree) == before


def test_a_group_that_two_materials_share_is_left_alone():
    authored = material(lambda t: group(t, "SHADER", lambda g: group(g, "SHADER", principled)))
    other, copy = authored.copy(), authored.copy()
    assert OneMaterial(authored, [known.METALLIC], as_authored=True).show({known.METALLIC: 1.0})
    before, groups = snapshot(other.node_tree), set(bpy.data.node_groups)
    made = copies.prepare_copy(copy, [known.METALLIC], "OPAQUE")
    assert len(made) == 2 and set(made) == set(bpy.data.node_groups) - groups
    assert OneMaterial(copy, [known.METALLIC], as_authored=True).show({known.METALLIC: 1.0}) == []
    assert stand_ins.material_json(copy, ())[known.PBR]["metallicFactor"] == 1
    assert snapshot(other.node_tree) == before


def test_muted_nodes_muted_links_and_legacy_mixes_are_read_as_blender_renders_them():
    def build(tree):
        inputs = {0: 1.0, 1: image(tree).outputs[0], 2: RED}
        tinted = node(tree, "MixRGB", inputs, blend_type="MULTIPLY").outputs[0]
        muted = node(tree, "Invert", {1: tinted}, mute=True).outputs[0]
        shader = principled(tree, Base_Color=muted, Metallic=constant(tree, 0.9))
        shader.node.inputs["Metallic"].links[0].is_muted = True
        return shader

    values = values_of(stand_ins.material_json(material(build), ()))
    assert (values[known.BASE_COLOUR], values[known.METALLIC]) == (pytest.approx(RED), 0)


def test_a_value_that_is_typed_into_a_group_node_needs_no_copy():
    authored = material(lambda t: group(t, "SHADER", lambda g, c: principled(g, Base_Color=c), RED))
    asset = OneMaterial(authored, [known.BASE_COLOUR])
    assert asset.model.initial[asset.slot(known.BASE_COLOUR)] == pytest.approx(RED)
    assert asset.show({known.BASE_COLOUR: BLUE}) == []
    assert authored.node_tree.nodes["Group"].inputs[0].default_value[:] == pytest.approx(BLUE)


@pytest.mark.parametrize("wraps", [(10497, 33648), (33071, 10497), (33648, 33648)])
def test_a_mapping_is_found_behind_the_nodes_that_wrap_an_imported_texture(wraps):
    texture = {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0.25]}}}
    b = Builder(**deepcopy(scenes.TEXTURE), samplers=[{"wrapS": wraps[0], "wrapT": wraps[1]}])
    b.root["textures"][0]["sampler"] = 0
    b.add("nodes", {"mesh": scenes.quad(b, {known.PBR: {"baseColorTexture": texture}})})
    inside.bring_in(b)
    imported, path = bpy.data.materials[0], f"{TRANSFORM}/offset"
    assert values_of(stand_ins.material_json(imported, ()))[path] == (0.5, 0.25)
    assert not copies.needs_copy(imported, [path], "OPAQUE")


def packed_into_one_image(tree):
    picture = image(tree).outputs[0]
    channels = node(tree, "SeparateColor", {0: picture}).outputs
    uses = {"Base_Color": picture, "Emission_Color": picture, "Emission_Strength": 1.0}
    uses |= {"Coat_Weight": channels[0], "Roughness": channels[1], "Metallic": channels[2]}
    return principled(tree, **uses)


TEXTURES = [known.BASE_TEXTURE, "emissiveTexture", f"{known.PBR}/metallicRoughnessTexture"]
TEXTURES.append(known.in_extension("clearcoat", "clearcoatTexture"))


@pytest.mark.parametrize("moved", [[each] for each in TEXTURES] + [TEXTURES[:2], TEXTURES])
def test_textures_that_share_an_image_node_move_separately(moved):
    paths = [f"{each}/extensions/KHR_texture_transform/offset" for each in TEXTURES]
    offsets = [(0.125 * (n + 1), 0.0) if t in moved else (0, 0) for n, t in enumerate(TEXTURES)]
    changes = {path: offset for path, offset in zip(paths, offsets, strict=True) if any(offset)}
    authored = material(packed_into_one_image)
    before = values_of(stand_ins.material_json(authored, paths))
    asset = OneMaterial(authored, changes)
    assert asset.show(changes) == []
    shown = values_of(stand_ins.material_json(asset.material, paths))
    assert shown == before | changes
    assert values_of(stand_ins.material_json(authored, paths)) == before


def test_extensions_that_only_the_graph_names_exist_and_bind():
    changes = {
        known.SHEEN_COLOUR: (0.2, 0.4, 0.6),
        known.TRANSMISSION: 0.5,
        known.SPECULAR: 0.25,
        known.EMISSIVE_STRENGTH: 3.0,
        known.in_extension("clearcoat", "clearcoatFactor"): 0.75,
    }
    asset = OneMaterial(material(principled), changes)
    assert asset.model.initial[asset.slot(known.SHEEN_COLOUR)] == (0, 0, 0)
    assert (asset.edits(), asset.show(changes)) == ([], [])
    shown = values_of(stand_ins.material_json(asset.material, ()))
    for path in changes.keys() - {known.EMISSIVE_STRENGTH}:
        assert shown[path] == pytest.approx(changes[path])


@pytest.mark.skipif(bpy.app.version >= (5, 0), reason="every material has nodes")
def test_a_material_without_nodes(tmp_path):
    authored = bpy.data.materials.new("Plain")
    authored.diffuse_color, authored.metallic = RED, 0.75
    item = stand_ins.material_json(authored, ())
    assert differences(item, exported([authored], tmp_path)[0]) == {}
    plain = OneMaterial(authored, [known.BASE_COLOUR, known.METALLIC])
    assert plain.show({known.BASE_COLOUR: BLUE, known.METALLIC: 0.25}) == []
    assert (authored.diffuse_color[:], authored.metallic) == (pytest.approx(BLUE), 0.25)
    plain.show({})
    glowing = OneMaterial(authored, [known.EMISSIVE])
    assert differences(stand_ins.material_json(glowing.material, ()), item) == {}
    assert (glowing.show({known.EMISSIVE: (1.0, 0.0, 0.0)}), authored.use_nodes) == ([], False)


@pytest.mark.parametrize("lost", ["OUTPUT_MATERIAL", "BSDF_PRINCIPLED", "GROUP", "NodeTree"])
def test_a_broken_tree_is_read_without_error(lost):
    authored = material(lambda t: principled(t, Base_Color=group(t, "RGBA", lambda g: RED)))
    for each in [n for n in authored.node_tree.nodes if n.type == lost]:
        authored.node_tree.nodes.remove(each)
    if lost == "NodeTree":
        bpy.data.batch_remove(bpy.data.node_groups[:])
    assert OneMaterial(authored, CHANGES, may_fade=True).edits() == []

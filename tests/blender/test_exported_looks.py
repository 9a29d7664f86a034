"""A material that a graph changes, or switches to, looks in the file as it does in Blender."""

import bpy
import pytest
from flowgraph_core import Builder
from support import inside, scenes
from support.fidelity import building as make
from support.fidelity import judge
from support.library_scenes import add_variants
from support.shader_trees import image, mapping, material, node, principled

ops = bpy.ops.flowgraph
RED = (0.8, 0.1, 0.0, 1.0)
COLOUR = "/materials/0/pbrMetallicRoughness/baseColorFactor"


def shown_primitive(file, name):
    """Return the first primitive that shows an object, in whichever look is visible."""
    nodes = (i for i in file.shown if file.nodes[i]["name"].startswith(name))
    shown = (i for i in nodes if file.flag(i, "extensions/KHR_node_visibility/visible"))
    mesh = next(file.nodes[i]["mesh"] for i in shown if "mesh" in file.nodes[i])
    return file.root["meshes"][mesh]["primitives"][0]


def texture_u(file, name):
    primitive = shown_primitive(file, name)
    surface = file.root["materials"][primitive["material"]]["pbrMetallicRoughness"]
    number = surface["baseColorTexture"].get("texCoord", 0)
    return file.array(primitive["attributes"][f"TEXCOORD_{number}"])[0, 0]


def with_uv_maps(owner, **places):
    layers = owner.data.uv_layers
    layers.remove(layers[0])
    for name, u in places.items():
        for corner in layers.new(name=name).data:
            corner.uv = u, 0.5
    return owner


def with_colours(owner):
    colours = owner.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    colours.data.foreach_set("color", RED * len(colours.data))
    owner.data.color_attributes.render_color_index = 0
    return owner


def reading(uv_map):
    return material(
        lambda t: principled(
            t, Base_Color=image(t, node(t, "UVMap", uv_map=uv_map).outputs[0]).outputs[0]
        )
    )


def by_vertex():
    return material(lambda t: principled(t, Base_Color=node(t, "VertexColor").outputs[0]))


def by_named_colours(colour, alpha):
    def shader(tree):
        named = {"Base_Color": (colour, "Color"), "Alpha": (alpha, "Alpha")}
        inputs = {
            key: node(tree, "VertexColor", layer_name=name).outputs[output]
            for key, (name, output) in named.items()
            if name
        }
        return principled(tree, **inputs)

    return material(shader)


def switched(swatch, target, path):
    make.behave("SWITCH_MATERIAL", swatch, target)
    file = judge.export(path)
    file.perform(judge.click())
    return file


def test_a_material_reads_its_own_uv_map_on_each_object(tmp_path):
    wood = reading("Grain")
    make.behave("COLOUR", with_uv_maps(make.pyramid("Door", wood), Grain=0.25, Light=0.5))
    other = with_uv_maps(make.pyramid("Wall", wood, location=(5, 0, 0)), Light=0.5, Grain=0.75)
    make.behave("COLOUR", other)
    file = judge.export(tmp_path / "file.glb")
    assert (texture_u(file, "Door"), texture_u(file, "Wall")) == (0.25, 0.75)


@pytest.mark.parametrize("uv_map", ["Grain", ""], ids=["named", "for rendering"])
def test_a_switched_material_finds_its_uv_map(uv_map, tmp_path):
    seat = make.pyramid("Seat", make.paint(), location=(5, 0, 0))
    with_uv_maps(seat, Light=0.5, Grain=0.75).data.uv_layers[1].active_render = not uv_map
    file = switched(make.pyramid("Swatch", reading(uv_map)), seat, tmp_path / "file.glb")
    assert texture_u(file, "Seat") == 0.75


def test_a_switched_material_finds_its_vertex_colours(tmp_path):
    seat = with_colours(make.pyramid("Seat", make.paint(), location=(5, 0, 0)))
    file = switched(make.pyramid("Swatch", by_vertex()), seat, tmp_path / "file.glb")
    red, green, *_ = file.array(shown_primitive(file, "Seat")["attributes"]["COLOR_0"])[0]
    assert green / red == pytest.approx(RED[1] / RED[0], rel=0.01)


def test_vertex_colours_do_not_tint_a_switched_material_that_ignores_them(tmp_path):
    seat = with_colours(make.pyramid("Seat", by_vertex(), location=(5, 0, 0)))
    file = switched(make.pyramid("Swatch", make.paint()), seat, tmp_path / "file.glb")
    assert "COLOR_0" not in shown_primitive(file, "Seat")["attributes"]


def test_a_switched_material_finds_vertex_colours_that_one_slot_did_not_read(tmp_path):
    seat = with_colours(make.pyramid("Seat", make.paint(), location=(5, 0, 0)))
    seat.data.materials.append(by_vertex())
    seat.data.polygons[0].material_index = 1
    file = switched(make.pyramid("Swatch", by_vertex()), seat, tmp_path / "file.glb")
    red, green, *_ = file.array(shown_primitive(file, "Seat")["attributes"]["COLOR_0"])[0]
    assert green / red == pytest.approx(RED[1] / RED[0], rel=0.01)
    assert seat.data.color_attributes.keys() == ["Paint"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"export_all_vertex_colors": False},
        {"export_attributes": True},
        {"export_apply": True},
        {"export_vertex_color": "ACTIVE"},
    ],
    ids=str,
)
@pytest.mark.parametrize("own", [make.paint, by_vertex])
def test_each_switched_material_finds_its_own_set_of_vertex_colours(own, options, glb):
    sets = {"Dirt": (0.1, 0.2, 0.3, 0.5), "Moss": (0.0, 0.6, 0.1, 0.25), "Rust": (2, 0.4, 0, 0.75)}
    seat = make.pyramid("Seat", own(), location=(-9, 0, 0))
    for name, colour in sets.items():
        data = seat.data.color_attributes.new(name, "FLOAT_COLOR", "CORNER").data
        data.foreach_set("color", colour * len(data))
    seat.data.attributes.new("_OWN", "FLOAT", "POINT")
    seat.modifiers.new("Smooth", "SUBSURF")
    expected = {
        ("Dirt", None): (0.1, 0.2, 0.3),
        ("Moss", "Moss"): sets["Moss"],
        ("Rust", "Dirt"): (1, 0.4, 0, 0.5),
        (None, "Rust"): (1, 1, 1, 0.75),
    }
    for place, read in enumerate(expected):
        swatch = make.pyramid("Swatch", by_named_colours(*read), location=(5 * place, 0, 0))
        make.behave("SWITCH_MATERIAL", swatch, seat)
    file = judge.export(glb, **options)
    for place, colour in enumerate(expected.values()):
        file.perform(judge.click(5 * place))
        attributes = shown_primitive(file, "Seat")["attributes"]
        assert file.array(attributes["COLOR_0"])[-1] == pytest.approx(colour, abs=1e-4)
        assert ("_OWN" in attributes) == ("export_attributes" in options)
    assert "_FLOWGRAPH" not in str(file.root)


def test_an_export_without_the_switch_has_nothing_of_its_vertex_colours(glb):
    seat = with_colours(make.pyramid("Seat", make.paint()))
    make.behave("SWITCH_MATERIAL", make.pyramid("Swatch", by_vertex()), seat)
    make.select(seat)
    own, stock = (each(glb, use_selection=True).root for each in (judge.export, judge.stock_export))
    assert own["meshes"] == stock["meshes"]


@pytest.mark.parametrize("case", ["loose point", "masked slot"])
def test_a_variant_finds_the_slot_of_each_primitive(case, tmp_path):
    seat = make.pyramid("Seat", make.paint())
    seat.data.materials.append(make.paint())
    for face in seat.data.polygons[1:]:
        face.material_index = 1
    if case == "loose point":
        seat.data.vertices.add(1)
    else:
        seat.vertex_groups.new(name="Kept").add(seat.data.polygons[1].vertices[:], 1, "REPLACE")
        seat.modifiers.new("Mask", "MASK").vertex_group = "Kept"
    add_variants(seat, Red=[make.assign(make.paint(), name=e) for e in ("First", "Second")])
    make.behave("SWITCH_VARIANT", seat)
    root = judge.export(tmp_path / "file.glb", export_apply=True, use_mesh_vertices=True).root
    looks = [
        [root["materials"][p["material"]]["name"] for p in m["primitives"]] for m in root["meshes"]
    ]
    assert (["First", "Second", "First"] if case == "loose point" else ["Second"]) in looks


@pytest.mark.parametrize("of_an_object", [False, True])
def test_instances_from_geometry_nodes_are_tinted(of_an_object, tmp_path):
    door = make.scatter(make.pyramid("Door", leaves := make.paint()), is_realised=False)
    door.active_material = make.paint(colour=RED)
    wall = make.pyramid("Wall", leaves, location=(5, 0, 0))
    if of_an_object:
        tree = door.modifiers[0].node_group
        tree.nodes.remove(tree.nodes["Set Material"])
        (info := tree.nodes.new("GeometryNodeObjectInfo")).inputs[0].default_value = wall
        tree.links.new(
            info.outputs["Geometry"], tree.nodes["Instance on Points"].inputs["Instance"]
        )
    make.behave("COLOUR", door)
    options = {"export_apply": True, "export_gn_mesh": True}
    _, (_, hovered) = judge.compare(tmp_path / "file.glb", [judge.hover()], **options)
    assert len({each.look for each in hovered if each.name != "Wall"}) == 1


def test_a_light_keeps_the_strength_of_its_emission_node(tmp_path):
    bpy.context.scene.render.engine = "CYCLES"
    lamp = make.lamp("Lamp", location=(0, 0, 4))
    lamp.data.use_nodes = True
    make.keyframes(lamp.data, "energy", 5.0)
    make.behave("PLAY", make.pyramid("Door"), lamp)
    found = []
    for strength in (1, 4):
        lamp.data.node_tree.nodes["Emission"].inputs["Strength"].default_value = strength
        file = judge.export(tmp_path / "file.glb")
        file.perform(judge.click())
        found.append(file.value("/extensions/KHR_lights_punctual/lights/0/intensity", None))
    assert found[1] == pytest.approx(4 * found[0])


def test_a_material_from_geometry_nodes_is_tinted_on_one_object(tmp_path):
    door = make.scatter(make.pyramid("Door", leaves := make.paint()))
    door.active_material = make.paint(colour=RED)
    make.pyramid("Wall", leaves, location=(5, 0, 0))
    make.behave("COLOUR", door)
    _, (_, hovered) = judge.compare(tmp_path / "file.glb", [judge.hover()], export_apply=True)
    assert len({each.look for each in hovered if each.name == "Door"}) == 1


def test_the_shader_of_each_engine_is_tinted():
    door = make.pyramid("Door", paint := make.paint())
    tree = paint.node_tree
    tree.nodes["Material Output"].target = "EEVEE"
    node(tree, "OutputMaterial", {0: principled(tree)}, target="CYCLES")
    make.behave("SET_COLOUR", door)
    ops.step()
    ops.click(origin=(0.1, 0.1, 60), direction=(0, 0, -1))
    for _ in range(30):
        ops.step()
    shaders = [e for e in door.active_material.node_tree.nodes if e.type == "BSDF_PRINCIPLED"]
    assert len({each.inputs["Base Color"].default_value[:] for each in shaders}) == 1


@pytest.fixture
def imported_paint(tmp_path):
    make.behave("COLOUR", make.pyramid("Door", make.paint(colour=RED)))
    make.reimport(tmp_path / "asset.glb")
    return bpy.data.objects["Door"].active_material


def test_a_texture_replaces_an_imported_colour(imported_paint, tmp_path):
    tree = imported_paint.node_tree
    tree.links.new(image(tree).outputs[0], make.base_colour(imported_paint))
    file, _ = judge.compare(tmp_path / "file.glb", [judge.hover(), judge.hover(50, 50)])
    assert file.value(COLOUR, None) == (1, 1, 1, 1)


def test_a_texture_replaces_an_imported_colour_that_is_only_read(glb):
    door = make.pyramid("Door", make.paint(), location=(0, 6, 0))
    make.behave("SET_COLOUR", make.pyramid("Swatch", make.paint(colour=RED)), door)
    make.reimport(glb)
    tree = (swatch := bpy.data.objects["Swatch"].active_material).node_tree
    tree.links.new(image(tree).outputs[0], make.base_colour(swatch))
    judge.compare(glb, [judge.click()])


def test_an_imported_material_can_be_made_transparent(imported_paint, tmp_path):
    make.base_colour(imported_paint).node.inputs["Alpha"].default_value = 0.5
    assert judge.export(tmp_path / "file.glb").value(COLOUR, None)[3] == 0.5


def test_an_imported_tint_sets_the_alpha_that_an_action_has_faded(imported_paint, tmp_path):
    alpha = make.base_colour(imported_paint).node.inputs["Alpha"]
    make.keyframes(alpha, "default_value", 0.25)
    make.behave("PLAY", bpy.data.objects["Door"])
    file, _ = judge.compare(tmp_path / "file.glb", [judge.click(), judge.hover()])
    ops.step()
    for gesture in (ops.click, ops.hover):
        gesture(origin=(0.1, 0.1, 60), direction=(0, 0, -1))
        for _ in range(90):
            ops.step()
    shown = make.base_colour(bpy.data.objects["Door"].active_material).node.inputs["Alpha"]
    assert shown.default_value == pytest.approx(file.value(COLOUR, None)[3]) == 1


def test_a_new_material_can_be_bound_in_place_of_an_imported_one(imported_paint, tmp_path, capfd):
    bpy.data.objects["Door"].active_material = make.assign(make.paint(), name="Steel")
    ops.edit_bindings(rows=[{"name": "", "pointer": "/materials/0", "block": "Steel", "bone": ""}])
    _, (before, after) = judge.compare(tmp_path / "file.glb", [judge.hover()])
    assert before[0].look != after[0].look
    assert "no object has it any more" not in "".join(capfd.readouterr())


def test_a_selected_asset_brings_what_is_hidden_and_so_cannot_be_selected(tmp_path):
    seat = make.pyramid("Seat", make.paint(), location=(5, 0, 0))
    make.behave("SWITCH_MATERIAL", make.pyramid("Swatch", make.paint(colour=RED)), seat)
    make.reimport(tmp_path / "asset.glb")
    bpy.ops.object.select_all(action="SELECT")
    judge.compare(tmp_path / "file.glb", [judge.click()], use_selection=True)


def test_an_object_that_takes_the_users_of_another_keeps_its_own_node(tmp_path):
    button, lamp = make.pyramid("Button"), make.pyramid("Lamp", location=(5, 0, 0))
    make.behave("TOGGLE", button, lamp)
    make.behave("TOGGLE", make.pyramid("Bell", location=(9, 0, 0)), button)
    make.reimport(tmp_path / "asset.glb")
    bpy.data.objects["Bell"].user_remap(bpy.data.objects["Button"])
    bpy.data.objects.remove(bpy.data.objects["Bell"])
    _, (before, after) = judge.compare(tmp_path / "file.glb", [judge.click()])
    assert (len(before), len(after)) == (2, 1)


def test_an_imported_graph_follows_the_copies_that_make_single_user_makes(tmp_path):
    lamp = make.lamp("Lamp", location=(0, 0, 4))
    make.behave("GLOW", make.pyramid("Door", make.paint()), lamp)
    make.reimport(tmp_path / "asset.glb")
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.make_single_user(obdata=True, material=True)
    make.base_colour(bpy.data.objects["Door"].active_material).default_value = RED
    _, pictures = judge.compare(tmp_path / "file.glb", [judge.hover()], export_lights=True)
    before, after = ({each.name: tuple(each.look) for each in own} for own in pictures)
    assert before["Door"] != after["Door"] and before["Lamp"] != after["Lamp"]


@pytest.fixture
def scrolling_door(tmp_path):
    def scrolling(tree):
        make.keyframes((vector := mapping(tree)).node.inputs[1], "default_value", (1, 0, 0))
        return principled(tree, Base_Color=image(tree, vector).outputs[0])

    make.behave("PLAY", door := make.pyramid("Door", material(scrolling)))
    make.behave("COLOUR", door)
    make.reimport(tmp_path / "asset.glb")
    return bpy.data.objects["Door"]


def test_a_texture_that_a_graph_moves_can_be_removed(scrolling_door, tmp_path):
    bpy.data.batch_remove(bpy.data.images[:])
    assert len(judge.export(tmp_path / "file.glb").root["images"]) == 1


def test_a_replaced_material_is_a_warning(scrolling_door, tmp_path, capfd):
    scrolling_door.active_material = make.paint()
    judge.compare(tmp_path / "file.glb", [judge.click()])
    assert "no object has it any more" in "".join(capfd.readouterr())


def test_a_channel_for_the_weights_of_a_deleted_mesh_is_left_out(tmp_path):
    b = Builder()
    b.root["nodes"] = [
        {"name": name, "mesh": scenes.quad(b, morphs=[(0.0, 0.0, 1.0)])} for name in "AB"
    ]
    pointers = ({"KHR_animation_pointer": {"pointer": f"/nodes/{i}/weights"}} for i in range(2))
    channels = [{"sampler": 0, "target": {"path": "pointer", "extensions": e}} for e in pointers]
    sampler = {"input": b.accessor([0.0, 1.0]), "output": b.accessor([0.0, 1.0])}
    b.add("animations", {"channels": channels, "samplers": [sampler]})
    times = {"startTime": 0.0, "endTime": 1.0, "speed": 1.0}
    b.node("event/onStart").to(b.node("animation/start", animation="/animations/0", **times))
    inside.bring_in(b)
    bpy.data.objects.remove(bpy.data.objects["A"])
    assert len(judge.export(tmp_path / "file.glb").root["animations"][0]["channels"]) == 1

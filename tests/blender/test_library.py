"""The ready-made behaviours do as their help says, alone and together, in Play and in the file."""

import random
from importlib import import_module
from itertools import combinations

import bpy
import numpy as np
import pytest
from mathutils import Vector
from support import library_scenes as library
from support.authoring import faults, key, ops, plain
from support.fidelity import building, judge
from support.fidelity.building import behave, paint, pyramid
from support.fidelity.files import Gesture
from support.fidelity.pictures import assert_same, blender_picture, difference, timeline_picture
from support.inside import EXTENSION, module, step
from support.library_scenes import CLICK, HOVER, LEAVE, LIBRARY, add, named
from support.takes import on_click, session

checker = import_module(f"{EXTENSION}.core.check.checker")
asset_library = module("library.asset_library")
RED, BLUE = (0.8, 0.1, 0.1), (0, 0, 1)
AT_OTHER = Gesture("hover", (0.1, 6.1, 60))


@pytest.fixture
def play(tmp_path):
    """Builds the scene. Gives the pictures at the start and after each of some gestures."""
    library.build()
    return lambda *gestures: judge.compare(tmp_path / "out.glb", gestures)[1]


def part(picture, name):
    return next(each for each in picture if each.name == name)


def middle(picture, name):
    return part(picture, name).points.mean(0)


def names(picture):
    return sorted(each.name for each in picture)


@pytest.mark.parametrize("kind", LIBRARY)
def test_each_works_with_its_defaults(kind, play, tmp_path):
    authored = blender_picture()
    assert not faults(add(kind).tree)
    pictures = play(*library.gestures(kind))
    assert any(difference(authored, each) for each in pictures)
    found = checker.check_file(str(tmp_path / "out.glb"), checker.Options(effort=0.3))
    assert [each["message"] for each in found["diagnostics"] if each["severity"] != "info"] == []


@pytest.mark.parametrize("kind", ["SWING", "EXPLODE", "TOGGLE", "SHOW_ONE", "GROW", "GLOW"])
def test_each_comes_back_however_soon_it_is_set_off_again(kind, play):
    add(kind)
    there, back = library.gestures(kind)
    chance = random.Random(kind)
    hasty = [each._replace(steps=chance.randint(1, 12)) for each in (there, back) * 3]
    first, *_, last = play(*hasty, there._replace(steps=5), back)
    assert_same(first, last, "at the start and in the end")


@pytest.mark.parametrize("kind", ["MOVE_TO", "PLAY", "SET_COLOUR", "SWITCH_MATERIAL"])
def test_each_ends_alike_however_often_it_is_clicked_on_the_way(kind, play):
    add(kind)
    hasty = play(*[CLICK._replace(steps=7)] * 4, CLICK)
    assert_same(play(CLICK)[-1], hasty[-1], "after one click and after many")


@pytest.mark.parametrize("kinds", random.Random(0).sample([*combinations(LIBRARY, 2)], 40))
def test_two_on_one_object_agree_with_the_file(kinds, play):
    for kind in kinds:
        add(kind)
    play(*(library.gestures(kind)[turn] for turn in (0, 1) for kind in kinds))


def test_all_on_one_object_play_without_a_diagnostic(play):
    for kind in LIBRARY:
        add(kind)
    step(3)
    assert list(session().diagnostics(bpy.context.scene.session_uid)) == []
    ops.stop()
    play(Gesture("camera", library.NEAR), HOVER, CLICK, LEAVE)


@pytest.mark.parametrize("is_hover_first", [False, True])
def test_a_hover_shows_on_a_switched_material_and_not_on_its_swatch(is_hover_first, play):
    for kind, owner in [("SWITCH_MATERIAL", "Part"), ("GLOW", "Other")][:: -is_hover_first or 1]:
        add(kind, owner)
    add("COLOUR")
    *_, hovered = play(HOVER, CLICK, AT_OTHER)
    assert part(hovered, "Other").look == pytest.approx((*RED, 1, 0.6, 0.1, 1))
    assert part(hovered, "Part").look == pytest.approx((*RED, 0, 0, 0, 1))


def test_a_hover_returns_to_the_colour_that_a_swatch_has_set(play):
    add("SET_COLOUR")
    add("COLOUR", "Other")
    mix = building.base_colour(named("Part").active_material).links[0].from_node
    mix.inputs[7].default_value = (*BLUE, 1)
    _, clicked, hovered, left = play(CLICK, AT_OTHER, LEAVE)
    assert part(clicked, "Other").look[:3] == pytest.approx(BLUE)
    assert difference(clicked, hovered) and not difference(clicked, left)


def test_spin_pauses_only_if_asked_to(play):
    pause = add("SPIN").field("Pause on Hover")
    assert difference(*play(HOVER)[:2])
    pause.value = True
    first, hovered, left = play(HOVER, LEAVE)
    assert difference(hovered, left) and not difference(first, hovered)


def test_grow_starts_from_the_authored_scale_and_goes_with_a_spin(play):
    add("GROW").field("Factor").value = 2
    add("SPIN")
    named("Part").scale = (1, 1, 0.5)
    heights = [np.ptp(part(each, "Part").points[:, 2]) for each in play(HOVER, LEAVE)]
    assert heights == pytest.approx([0.75, 1.5, 0.75])


@pytest.mark.parametrize("path", ["scale", "delta_scale"])
@pytest.mark.parametrize("first", [(0, 0, 0), (1, 1, 0.3)])
def test_grow_starts_from_the_size_that_an_object_pops_up_to(play, first, path):
    add("GROW").field("Factor").value = 2
    key(named("Part"), path, {7: (1, 1, 0.5), 5: (1, 1, 0.6), 1: first})
    add("PLAY_ON_START")
    *_, grown, left = play(LEAVE, HOVER, LEAVE)
    heights = [np.ptp(part(each, "Part").points[:, 2]) for each in (grown, left)]
    assert heights == pytest.approx([1.5, 0.75])


@pytest.mark.parametrize("steps", [2, 8, 14])
def test_a_hover_while_an_object_pops_up_does_not_cut_that_short(play, steps):
    add("GROW")
    key(named("Part"), "scale", {7: (1, 1, 0.5), 1: (1, 1, 0.1)})
    add("PLAY_ON_START")
    left = play(LEAVE._replace(steps=steps), HOVER, LEAVE)[-1]
    assert np.ptp(part(left, "Part").points[:, 2]) == pytest.approx(0.75)


def test_relative_scales_of_several_behaviours_do_not_add_up(play):
    add("GROW").field("Factor").value = 1.2
    on_click(named("Part"), "setScale", {"factor": 1.5}, relative=True)
    heights = [np.ptp(part(e, "Part").points[:, 2]) for e in play(*[HOVER, CLICK, LEAVE] * 2)]
    assert heights == pytest.approx([1.5, *[1.8, 2.25, 1.5] * 2])


def test_an_assets_glow_does_not_reach_its_tinted_instance(tmp_path):
    behave("GLOW", pyramid("Lamp", paint()))
    building.export_and_clear(tmp_path / "lamp.glb")
    building.import_file(tmp_path / "lamp.glb")
    asset = next(each for each in bpy.data.collections if each.flowgraph.format)
    behave("GLOW", building.instance(asset, location=(9, 0, 0)))
    judge.compare(tmp_path / "out.glb", [HOVER])


def test_play_action_finds_the_action_of_a_targets_rig_or_children():
    armature, skin = building.rig("Rig", paint())
    building.keyframes(armature.pose.bones[-1], "location", (0, 1, 0))
    group = building.new_object("Cupboard")
    building.keyframes(door := pyramid("Door", parent=group), "rotation_euler", (0, 0, 1))
    behave("PLAY", pyramid("Button"), skin, group)
    (made,) = named("Button").flowgraph_behaviours
    assert {made.field(each).object for each in ("Target", "Target 2")} == {armature, door}


def test_a_copy_of_a_swatch_gives_its_own_material(tmp_path):
    swatch = pyramid("Swatch", paint(colour=(0, 1, 0, 1)), location=(0, 6, 0))
    behave("SWITCH_MATERIAL", swatch, pyramid("Chair", paint(), location=(6, 0, 0)))
    building.select(swatch)
    bpy.ops.object.duplicate()
    bpy.context.object.location.y, bpy.context.object.active_material = 0, paint(colour=(*BLUE, 1))
    picture = judge.compare(tmp_path / "out.glb", [CLICK])[1][-1]
    assert part(picture, "Chair").look[:3] == pytest.approx(BLUE)


def test_an_action_of_modifiers_alone_plays_as_on_the_timeline(tmp_path):
    bpy.ops.curve.primitive_bezier_circle_add(radius=4)
    path, car = bpy.context.object, pyramid("Car", paint())
    (follow := car.constraints.new("FOLLOW_PATH")).target = path
    building.select(car)
    bpy.ops.constraint.followpath_path_animate(constraint=follow.name, owner="OBJECT")
    behave("LOOP", path)
    later = timeline_picture(25)
    bpy.context.scene.frame_set(1)
    played = judge.compare(tmp_path / "out.glb", [LEAVE._replace(steps=60)])[1][-1]
    assert_same(later, played, "the timeline and Play")


def test_a_mesh_that_nodes_make_on_hair_can_take_a_behaviour():
    building.select(hair := building.new_object("Rope", bpy.data.hair_curves.new("Rope")))
    bpy.ops.node.new_geometry_nodes_modifier()
    behave("TOGGLE", hair)
    assert len(hair.flowgraph_behaviours) == 1


@pytest.mark.parametrize("kind", ["FACE_CAMERA", "MOVE_TO"])
def test_an_object_is_aimed_and_moved_in_a_file_without_its_parent(kind, tmp_path):
    group = building.new_object("Group", location=(1, 0, 0), rotation_euler=(0, 0, 0.5))
    sign, goal = pyramid("Sign", parent=group, location=(-1, 0.5, 0)), pyramid("Goal")
    goal.location.y = 6
    behave(kind, sign, goal)
    building.select(sign, goal)
    judge.compare(tmp_path / "out.glb", [CLICK], use_selection=True)


def test_show_one_goes_round_and_lets_clicks_through_the_hidden(play):
    behave("SHOW_ONE", named("Other"), named("Left"), named("Right"))
    behave("TOGGLE", pyramid("Below", location=(3, 0, -4)))
    next_one, at_right = Gesture("click", AT_OTHER.origin), Gesture("click", (3.1, 0.1, 60))
    shown = [set(names(each)) - {"Part", "Other"} for each in play(at_right, next_one, next_one)]
    assert shown == [{"Left", "Below"}, {"Left"}, {"Right"}, {"Left"}]


def test_explode_takes_a_collection_and_moves_its_parts_from_their_middle(play):
    root = building.new_object("Root", rotation_euler=(0.4, 0.2, 1), scale=(2, 2, 2))
    parts = [pyramid(f"Slab {z}", parent=root, location=(4, 4, z)) for z in (0, 2, 4)]
    bpy.context.scene.collection.children.link(stack := building.gather("Stack", [root, *parts]))
    behave("EXPLODE", named("Part"), parts[0])
    fields = named("Part").flowgraph_behaviours[0]
    assert fields.field("Parts").collection == stack
    fields.field("Amount").value = 1
    before, after = ([middle(p, each.name) for each in parts] for p in play(CLICK))
    assert np.allclose(after, 2 * np.array(before) - before[1], atol=1e-3)


def test_parts_that_are_no_collection_are_given_one(play):
    behave("EXPLODE", named("Part"), named("Left"), named("Other"))
    made = bpy.context.scene.collection.children["Part Parts"]
    assert sorted(made.objects.keys()) == ["Left", "Other"]
    first, last = play(CLICK)
    assert np.allclose(middle(first, "Right"), middle(last, "Right"))


@pytest.mark.parametrize("kinds", [("HIDE", "TOGGLE"), ("TOGGLE", "HIDE")])
@pytest.mark.parametrize("is_own", [False, True])
def test_what_is_hidden_on_start_is_shown_by_a_toggle_and_then_reacts(kinds, is_own, play):
    for kind in kinds:
        behave(kind, *[named("Other")] * is_own or [named("Part"), named("Other")])
    add("GLOW", "Other")
    first, shown, hovered = play(Gesture("click", AT_OTHER.origin) if is_own else CLICK, AT_OTHER)
    assert "Other" not in names(first) and "Other" in names(shown) and difference(shown, hovered)


def test_an_action_plays_on_start_once_or_in_a_loop(play):
    end, once = timeline_picture(25), add("PLAY_ON_START")
    assert_same(end, play(LEAVE)[-1], "the timeline and Play")
    once.mute = True
    add("LOOP")
    _, early, again = play(LEAVE._replace(steps=20), LEAVE._replace(steps=60))
    assert difference(end, again) and not difference(early, again)


@pytest.mark.parametrize("is_upright", [False, True])
@pytest.mark.parametrize(("make", "front"), [(pyramid, (0, -1, 0)), (building.text, (0, 0, 1))])
def test_an_object_faces_the_camera_under_any_parent(make, front, is_upright, play):
    holder = building.new_object("Holder", rotation_euler=(1, 0.3, 2), scale=(2, 2, 2))
    label = make("Label", parent=holder, location=(1, 2, 0))
    behave("FACE_CAMERA", label)
    label.flowgraph_behaviours[0].field("Upright").value = is_upright
    play(Gesture("camera", library.NEAR))
    step(2)
    bpy.context.view_layer.update()
    way = (Vector(library.FAR) - label.matrix_world.translation) * Vector((1, 1, not is_upright))
    turn = label.matrix_world.to_quaternion()
    assert (turn @ Vector(front))[:] == pytest.approx(way.normalized()[:], abs=1e-4)
    assert (turn @ Vector((1, 0, 0))).z == pytest.approx(0, abs=1e-4)


def test_the_camera_shows_what_it_is_near(play):
    add("NEAR_SHOW")
    assert ["Part" in names(each) for each in play(*library.gestures("NEAR_SHOW"))] == [0, 1, 0]


def test_variants_go_round_or_by_name_and_change_only_their_slots(play):
    other = named("Other")
    other.data.materials.append(paint(colour=(1, 1, 0, 1)))
    other.data.polygons[0].material_index = 1
    library.add_variants(other, Grain=[None, paint(colour=(0, 1, 1, 1))])
    add("SWITCH_VARIANT")
    behave("SWITCH_VARIANT", pyramid("Blue", location=(0, -6, 0)))
    add("GLOW", "Other")
    pictures = play(CLICK, CLICK, Gesture("click", (0.1, -6, 60)), AT_OTHER)
    colours = [[e.look[:3] for e in each if e.name == "Other"] for each in pictures[:4]]
    blue, grain = [BLUE, (1, 1, 0)], [(0.1, 0.4, 0.3), (0, 1, 1)]
    assert np.allclose(colours, [[(1, 1, 1), (1, 1, 0)], blue, grain, blue])
    assert all(each.look[3] == 1 for each in pictures[4] if each.name == "Other")


def test_a_variant_also_changes_the_objects_in_instances(glb):
    library.add_variants(shoe := pyramid("Shoe", paint()), Red=[paint(colour=(1, 0, 0, 1))])
    behave("SWITCH_VARIANT", pyramid("Button", paint(), location=(0, -6, 0)))
    kit = building.gather("Kit", [shoe])
    building.instance(kit), building.instance(kit, location=(5, 0, 0))
    _, (_, switched) = judge.compare(glb, [judge.click(0.1, -6)])
    assert [e.look[:3] for e in switched if e.name.startswith("Shoe")] == [(1, 0, 0)] * 2


def test_a_displayed_variant_stays_in_the_scene_while_the_file_and_play_start_as_the_original(
    play, tmp_path
):
    other = named("Other")
    original, displayed = other.active_material, other.data.gltf2_variant_mesh_data[0].material
    other.data.gltf2_variant_default_materials.add().default_material = original
    other.active_material = displayed
    add("GLOW", "Other")
    file = judge.export(tmp_path / "out.glb")
    file.perform(AT_OTHER)
    step(1)
    ops.hover(origin=AT_OTHER.origin)
    assert_same(blender_picture(), file.picture(), "Play and the file")
    ops.stop()
    assert [(each.link, each.material) for each in other.material_slots] == [("DATA", displayed)]


def test_switch_material_reaches_the_surfaces_below_an_empty(play):
    holder = building.new_object("Holder")
    named("Other").parent = holder
    behave("SWITCH_MATERIAL", named("Part"), holder)
    assert part(play(CLICK)[-1], "Other").look[:3] == pytest.approx(RED)


def test_the_asset_browser_has_every_tree_as_it_is_built_now():
    with bpy.data.libraries.load(str(asset_library.FILE), assets_only=True) as (listed, wanted):
        wanted.node_groups = listed.node_groups
    stored = {each.name: each for each in wanted.node_groups}
    assert stored.keys() == {each.tree_name for each in LIBRARY.values()}
    for entry in LIBRARY.values():
        tree, built = stored[entry.tree_name], entry.make_tree(module("library.recipes").Recipe())
        assert tree.asset_data.description == entry.help, "Run scripts/make_library.py."
        assert outline(tree) == outline(built), "Run scripts/make_library.py."


def outline(tree):
    read = plain(tree)
    nodes = [(each.kind, each.settings, each.inputs) for each in read.nodes]
    return nodes, len(read.links), [each[1:] for each in read.inputs]


def test_the_library_is_listed_once_and_only_while_the_add_on_is_enabled():
    def listed():
        return [each.path for each in bpy.context.preferences.filepaths.asset_libraries]

    assert listed().count(str(asset_library.FOLDER)) == 1
    bpy.ops.preferences.addon_disable(module=EXTENSION)
    try:
        assert str(asset_library.FOLDER) not in listed()
    finally:
        bpy.ops.preferences.addon_enable(module=EXTENSION)


@pytest.mark.parametrize("has_uv_map", [False, True])
def test_a_look_has_the_texture_coordinates_that_its_material_reads(has_uv_map, play, tmp_path):
    swatch, layers = named("Part"), named("Other").data.uv_layers
    tree = swatch.active_material.node_tree
    second = tree.nodes.new("ShaderNodeUVMap")
    second.uv_map = swatch.data.uv_layers.new().name
    tree.links.new(second.outputs[0], tree.nodes["Image Texture"].inputs[0])
    if not has_uv_map:
        layers.remove(layers[0])
    add("SWITCH_MATERIAL")
    file = judge.export(tmp_path / "out.glb")
    mesh = next(each["mesh"] for each in file.nodes if each["name"].startswith("Other Paint"))
    assert {"TEXCOORD_0", "TEXCOORD_1"} <= file.root["meshes"][mesh]["primitives"][0][
        "attributes"
    ].keys()

"""An imported graph and a behaviour that use the same object agree, in Play and in the file."""

import json
from itertools import permutations

import bpy
import numpy as np
import pytest
from flowgraph_core import Builder
from support import rigid_bodies, takes
from support.fidelity import building, foreign_files, judge
from support.fidelity.building import behave, keyframes, paint, pyramid, reimport
from support.fidelity.files import Gesture
from support.fidelity.judge import click, hover
from support.fidelity.pictures import assert_same, blender_picture, difference
from support.inside import bring_in, reset, step
from support.scenes import quad

ASIDE = (0, 6, 0)


def named(name):
    return bpy.context.scene.objects[name]


def assert_agree(glb, *gestures):
    _, pictures = judge.compare(glb, gestures, **building.export_options())
    assert difference(pictures[0], pictures[-1])


def moving(made):
    behave("MOVE_TO", made, pyramid("Goal", location=(5, 1, 2), rotation_euler=(1, 0, 0.5)))


def moving_elsewhere(made):
    takes.on_click(made, "moveBy", {"offset": (0, -3, 1), "duration": 0.4})


def spinning(made):
    behave("SPIN", made)


def playing(made):
    keyframes(made, "location", (-3, 1, len(bpy.data.actions)))
    behave("PLAY", made)


WRITERS = [moving, moving_elsewhere, spinning, playing]


@pytest.mark.parametrize("steps", [9, 75])
@pytest.mark.parametrize("own", WRITERS)
@pytest.mark.parametrize("imported", WRITERS)
def test_both_move_one_object(imported, own, steps, glb):
    imported(pyramid("Part"))
    reimport(glb)
    own(named("Part"))
    assert_agree(glb, click()._replace(steps=steps))


@pytest.mark.parametrize("own", [moving, playing])
def test_a_node_sets_what_its_own_graph_and_another_both_move(own, glb):
    keyframes(part := pyramid("Part"), "rotation_euler", (1, 0, 2), (1, 90))
    behave("PLAY", pyramid("Button", location=ASIDE), part)
    spinning(part)
    reimport(glb)
    if own is playing:
        named("Part").animation_data.action = None
        keyframes(named("Part"), "rotation_euler", (0, 1, 0))
    own(named("Part"))
    assert_agree(glb, click(0, 6)._replace(steps=4), click()._replace(steps=20))


@pytest.mark.parametrize("order", list(permutations((0, 6, 12))))
def test_the_animation_that_began_last_shows_on_each_object(order, glb):
    """One graph has an Action for each of two objects. The other has one for the first."""
    for name, y in (("Part", 0), ("Other", 6)):
        keyframes(made := pyramid(name, location=(20, y, 0)), "location", (30, y, 1), (1, 90))
        behave("PLAY", pyramid(f"{name} Button", location=(0, y, 0)), made)
    reimport(glb)
    named("Part").animation_data.action = None
    keyframes(named("Part"), "location", (20, -9, 5), (1, 90))
    behave("PLAY", pyramid("Button", location=(0, 12, 0)), named("Part"))
    assert_agree(glb, *(click(0, y)._replace(steps=7) for y in order))


@pytest.mark.parametrize("setting", [{"delta_location": (0, 0, 1)}, {"parent": None}])
def test_both_turn_an_object_that_has_an_offset(setting, glb):
    spinning(pyramid("Part"))
    reimport(glb)
    spinning(building.assign(named("Part"), **setting))
    assert_agree(glb, click())


def part_below(holder):
    """Return a file whose graph moves a node that is the child of a light or of a joint."""
    b = Builder()
    part = {"name": "Part", "mesh": quad(b), "rotation": [-0.6, 0, 0, 0.8]}
    b.root["nodes"] = [part, {"name": "Holder", "children": [0]}]
    b.root["scenes"] = [{"nodes": [1]}]
    if holder == "joint":
        b.root["skins"] = [{"joints": [1]}]
    else:
        b.root["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}}]}}
        b.root["nodes"][1]["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    turn = b.assign("/nodes/0/rotation", (0.0, 0.6, 0.0, 0.8))
    b.node("event/onSelect", {"nodeIndex": 0}).to(
        b.assign("/nodes/0/translation", (1.0, 2.0, 3.0)).to(turn)
    )
    return b


@pytest.mark.parametrize("own", [moving_elsewhere, spinning, playing])
@pytest.mark.parametrize("holder", ["light", "joint"])
def test_both_move_an_object_whose_axes_the_importer_has_turned(holder, own, glb):
    bring_in(part_below(holder))
    own(named("Part"))
    assert_agree(glb, click(0.1, 0.1)._replace(steps=75))


@pytest.mark.parametrize("heuristic", ["BLENDER", "TEMPERANCE"])
def test_both_turn_one_bone(heuristic, glb):
    def turn(angles):
        inputs = {"object": named("Rig"), "rotation": angles}
        takes.on_click(named("Button"), "rotate", inputs).inputs["object"].bone = "Knee"

    building.rig("Rig")[0].location = ASIDE
    pyramid("Button")
    turn((1, 0, 0))
    path = str(building.export_and_clear(glb))
    bpy.ops.import_scene.gltf(filepath=path, bone_heuristic=heuristic)
    turn((0, 0, 1))
    assert_agree(glb, click()._replace(steps=75))


def test_two_graphs_that_would_move_one_object_in_different_units_are_not_exported(glb):
    moving(pyramid("Part"))
    building.export_and_clear(glb)
    bpy.context.scene.unit_settings.scale_length = 0.5
    building.import_file(glb)
    spinning(named("Goal"))
    assert_agree(glb, click()._replace(steps=75))
    spinning(named("Part"))
    with pytest.raises(RuntimeError, match="both use the place of Part, in different units"):
        bpy.ops.export_scene.gltf(filepath=str(glb))


def test_both_move_an_object_below_an_instance_with_an_offset(glb):
    spinning(pyramid("Part"))
    reimport(glb)
    kit = building.assign(building.gather("Kit", [pyramid("Shelf")]), instance_offset=(0, -6, 0))
    named("Part").parent = holder = building.instance(kit)
    spinning(holder)
    moving_elsewhere(named("Part"))
    assert_agree(glb, click())


def test_a_behaviour_follows_what_an_imported_graph_moves(glb):
    moving(pyramid("Part"))
    reimport(glb)
    behave("MOVE_TO", pyramid("Follower", location=ASIDE), named("Part"))
    assert_agree(glb, click(), click(0, 6))


@pytest.mark.parametrize("own", ["COLOUR", "GLOW"])
def test_both_tint_an_instance(own, glb):
    behave("GLOW", pyramid("Part", paint()))
    reimport(glb)
    kit = named("Part").users_collection[0]
    bpy.context.scene.collection.children.unlink(kit)
    behave(own, building.instance(kit))
    assert_agree(glb, hover())


@pytest.mark.parametrize("at", [click(), click(0, 6)])
def test_a_hidden_instance_keeps_the_looks_of_its_own_graph(at, glb):
    behave("SWITCH_MATERIAL", pyramid("Swatch", paint()), pyramid("Part", paint(), location=ASIDE))
    reimport(glb)
    kit = named("Swatch").users_collection[0]
    bpy.context.scene.collection.children.unlink(kit)
    behave("TOGGLE", shown := building.instance(kit))
    shown.hide_render = True
    assert_agree(glb, at)


def test_a_behaviour_on_an_armature_leaves_the_looks_of_its_imported_skin(glb):
    _, skin = building.rig("Rig", paint())
    behave("SWITCH_MATERIAL", pyramid("Swatch", paint(colour=(1, 0, 0, 1)), location=ASIDE), skin)
    reimport(glb)
    behave("GLOW", next(each for each in bpy.context.scene.objects if each.pose))
    assert_agree(glb, click(0, 6))


def test_the_place_of_a_deleted_object_moves_with_its_asset(glb):
    moving(pyramid("Part"))
    (root,) = reimport(glb)
    root.location.z = 3
    building.select(named("Goal"))
    bpy.ops.object.delete()
    assert_agree(glb, click())


def test_a_take_of_both_is_the_same_however_a_frame_is_reached(glb):
    spinning(pyramid("Part"))
    reimport(glb)
    spinning(named("Part"))
    scene = bpy.context.scene
    scene.render.fps, scene.flowgraph.follow_timeline = 60, True
    frames = range(1, 30)
    forwards = {frame: picture_at(frame) for frame in frames}
    for frame in (3, 27, 9, 10, 2, 29):
        assert_same(forwards[frame], picture_at(frame), f"frame {frame}")
    later = picture_at(45)
    scene.flowgraph.follow_timeline = False
    step(45)
    assert_same(later, blender_picture(), "the timeline and Play")


def part_that_its_graph_hides_and_a_behaviour_moves(glb):
    frame = pyramid("Frame", location=(9, 0, 0))
    behave("TOGGLE", frame, pyramid("Part", parent=frame, location=(-9, 0, 0)))
    reimport(glb)
    follower = pyramid("Follower", location=ASIDE)
    takes.on_click(named("Part"), "moveBy", {"object": follower, "offset": (0, 0, 2)})
    return follower


def test_stop_shows_what_two_graphs_have_hidden_in_turn(glb):
    part = pyramid("Part")
    behave("TOGGLE", pyramid("First", location=ASIDE), part)
    behave("TOGGLE", pyramid("Second", location=(0, 9, 0)), part)
    (root,) = reimport(glb)
    for each in (named("Second"), pyramid("Third", location=(9, 0, 0))):
        behave("TOGGLE", each, root)
    assert_agree(glb, hover(), click(0, 6), click(0, 9), click(9, 0), click(0, 6))


def test_a_click_reaches_a_behaviour_after_a_graph_has_hidden_the_object(glb):
    part_that_its_graph_hides_and_a_behaviour_moves(glb)
    assert_agree(glb, click())


def test_a_recorded_click_reaches_a_behaviour_after_a_graph_has_hidden_the_object(glb):
    follower = part_that_its_graph_hides_and_a_behaviour_moves(glb)
    takes.record()
    bpy.context.scene.flowgraph.follow_timeline = True
    bpy.context.scene.frame_set(takes.LAST_FRAME)
    assert follower.location.z > 0.1


def picture_at(frame):
    bpy.context.scene.frame_set(frame)
    return blender_picture()


def turning_blue(b, way):
    """Return a node that changes the colour of material 0."""
    path, blue = "pbrMetallicRoughness/baseColorFactor", (0.0, 0.0, 1.0, 1.0)
    if way == "animation":
        clip = b.animation(f"/materials/0/{path}", [0, 0.5], [(1, 0, 0, 1), blue])
        return b.node("animation/start", animation=clip, startTime=0.0, endTime=0.5, speed=1.0)
    if way == "computed":
        index = b.get(b.variable("index", 0))
        return b.pointer("set", f"/materials/[i]/{path}", "float4", i=index, value=blue)
    return b.assign(f"/materials/0/{path}", blue)


@pytest.mark.parametrize("is_instanced", [False, True])
@pytest.mark.parametrize("own", ["COLOUR", "GLOW"])
@pytest.mark.parametrize("way", ["set", "computed", "animation"])
def test_an_imported_graph_still_changes_the_material_of_a_tinted_part(way, own, is_instanced, glb):
    b = Builder()
    mesh = quad(b, {"name": "Red", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}})
    b.root["nodes"] = [
        {"name": f"Leg {x}", "mesh": mesh, "translation": [x, 0, 0]} for x in (0, 3, 6)
    ]
    b.node("event/onSelect", {"nodeIndex": 1}).to(turning_blue(b, way))
    kit = bring_in(b).id_data
    for name in ("Leg 0", "Leg 6"):
        behave(own, named(name))
    if is_instanced:
        bpy.context.scene.collection.children.unlink(kit)
        building.instance(kit)
    at_leg = [Gesture(kind, (x, -9, 0.1), (0, 1, 0)) for kind, x in (("click", 3), ("hover", 0))]
    _, (_, clicked, hovered) = judge.compare(glb, at_leg)
    assert [each.look[:3] for each in clicked] == [pytest.approx((0, 0, 1))] * 3
    assert len({each.look for each in hovered}) == 2


def test_an_imported_graph_morphs_an_object_that_a_behaviour_gives_other_looks(glb):
    face = pyramid("Face", paint())
    keyframes(building.add_shape_keys(face)[0], "value", 1.0)
    behave("PLAY", face)
    reimport(glb)
    behave("SWITCH_MATERIAL", pyramid("Swatch", paint("rgb"), location=ASIDE), named("Face"))
    assert_agree(glb, click(), click(0, 6))


@pytest.mark.parametrize("is_armature_deleted", [False, True])
def test_an_imported_object_can_be_parented_to_an_imported_skin(is_armature_deleted, glb):
    armature, _ = building.rig("Rig")
    building.assign(armature, location=(2, 5, 1), rotation_euler=(0.3, 0, 1))
    behave("MOVE_TO", pyramid("Part"), armature)
    (root,) = reimport(glb)
    root.location.z = 1
    if is_armature_deleted:
        building.select(named("Rig"))
        bpy.ops.object.delete()
    building.select(named("Rig Skin"), named("Part"))
    bpy.ops.object.parent_set()
    assert_agree(glb, click())


def import_rig(glb, is_skin_on_top, skin_place, reacts):
    """A click on the skin may colour it, and one on Button turns the armature."""
    armature, skin = building.rig("Rig", paint())
    building.assign(armature, location=(2, 0, 1), rotation_euler=(0.3, 0, 1))
    if reacts:
        takes.on_click(skin, "setColour")
    takes.on_click(
        pyramid("Button", location=(20, 0, 0)), "moveBy", {"object": armature, "offset": (0, 0, 2)}
    )
    path = glb.with_name("rig.gltf")
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE")
    root = json.loads(path.read_bytes())
    names = [each["name"] for each in root["nodes"]]
    root["nodes"][index := names.index("Rig Skin")]["translation"] = skin_place
    if is_skin_on_top:
        root["nodes"][names.index("Rig")]["children"].remove(index)
        root["scenes"][0]["nodes"].append(index)
    path.write_text(json.dumps(root))
    reset()
    building.import_file(path)


@pytest.mark.parametrize("has_behaviour", [False, True])
@pytest.mark.parametrize("reacts", [False, True])
@pytest.mark.parametrize("skin_place", [(0, 0, 0), (1, 2, 3)])
@pytest.mark.parametrize("is_skin_on_top", [False, True])
def test_a_child_of_an_imported_skin_is_clicked_and_moved(
    is_skin_on_top, skin_place, reacts, has_behaviour, glb
):
    import_rig(glb, is_skin_on_top, skin_place, reacts)
    building.select(named("Rig Skin"), hat := pyramid("Hat", location=ASIDE))
    bpy.ops.object.parent_set()
    if has_behaviour:
        spinning(hat)
    _, (start, clicked, _) = judge.compare(glb, [click(0.1, 6.1), click(20, 0)])
    assert ({each.look for each in start} != {each.look for each in clicked}) == reacts


def test_a_behaviour_on_the_file_parent_of_a_skin_reaches_the_skin(glb):
    armature, _ = building.rig("Rig", paint())
    behave("SWITCH_MATERIAL", pyramid("Swatch", paint("rgb"), location=ASIDE), armature)
    reimport(glb)
    behave("TOGGLE", named("Rig Skin"), named("Rig Skin"))
    _, (shown, hidden, again) = judge.compare(glb, [click(), click()])
    assert len(hidden) == len(shown) - 1 == len(again) - 1


def import_rig_apart(glb, is_armature_clicked=False):
    """The file has the skin below Group, which a click on Button hides and shows."""
    armature, _ = building.rig("Rig", paint())
    behave("TOGGLE", pyramid("Button", location=(20, 0, 0)), building.new_object("Group"))
    if is_armature_clicked:
        behave("TOGGLE", armature, named("Button"))
    foreign_files.reimport_with_skins_below(glb, "Group")


@pytest.mark.parametrize("order", [(20, 30, 30, 20), (30, 20, 20, 30)])
def test_a_skin_is_hidden_while_its_file_parent_or_its_armature_is(order, glb):
    import_rig_apart(glb)
    behave("TOGGLE", pyramid("Other Button", location=(30, 0, 0)), named("Rig"))
    _, pictures = judge.compare(glb, [click(x, 0) for x in order])
    assert [len(each) for each in pictures] == [3, 2, 2, 2, 3]


def test_a_behaviour_turns_an_armature_whose_clicks_the_imported_skin_does_not_get(glb):
    import_rig_apart(glb, is_armature_clicked=True)
    spinning(named("Rig Skin"))
    assert_agree(glb, click())


def test_a_skin_that_two_graphs_need_below_different_nodes_is_named(glb):
    import_rig_apart(glb, is_armature_clicked=True)
    behave("TOGGLE", named("Rig"), named("Button"))
    with pytest.raises(RuntimeError, match="has one parent in its imported file and another"):
        judge.export(glb)


@pytest.mark.parametrize("file_parent", ["Group", None])
@pytest.mark.parametrize("has_behaviour", [False, True])
def test_an_imported_skin_goes_along_when_its_armature_is_reparented(
    file_parent, has_behaviour, glb
):
    armature, _ = building.rig("Rig", paint())
    armature.parent = building.new_object("Group")
    behave("TOGGLE", pyramid("Button", location=(20, 0, 0)), building.new_object("Shelf"))
    foreign_files.reimport_with_skins_below(glb, file_parent)
    named("Rig").parent = named("Shelf")
    if has_behaviour:
        behave("GROW", named("Rig"))
    _, (shown, hidden) = judge.compare(glb, [click(20, 0)])
    assert len(hidden) == len(shown) - 1


def test_an_imported_skin_whose_parent_is_deleted_hides_with_its_armature(glb):
    armature, skin = building.rig("Rig", paint())
    behave("SWITCH_MATERIAL", pyramid("Swatch", paint("rgb"), location=ASIDE), skin)
    behave("TOGGLE", pyramid("Button", location=(20, 0, 0)), armature)
    reimport(glb)
    building.select(named("Rig Skin"))
    bpy.ops.object.delete()
    _, (shown, hidden) = judge.compare(glb, [click(20, 0)])
    assert len(hidden) == len(shown) - 1


def test_an_imported_graph_sees_a_behaviours_easing_in_the_same_step(glb):
    behave("FACE_CAMERA", pyramid("Part"))
    reimport(glb)
    moving(named("Part"))
    assert_agree(glb, click()._replace(steps=20))


def test_an_imported_graph_changes_its_material_on_an_object_that_is_switched_to_it(glb):
    takes.on_click(pyramid("Swatch", paint()), "setColour")
    reimport(glb)
    behave("GLOW", pyramid("Part", paint("texture"), location=ASIDE))
    behave("SWITCH_MATERIAL", named("Swatch"), named("Part"))
    assert_agree(glb, click(), hover(0, 6))


@pytest.mark.parametrize("is_tinted", [False, True])
@pytest.mark.parametrize("way", ["linked", "overridden", "appended"])
def test_an_object_that_is_switched_to_a_library_material_shows_its_changes(way, is_tinted, glb):
    takes.on_click(pyramid("Swatch", paint()), "setColour")
    (root,) = reimport(glb)
    name, context = root.users_collection[0].name, bpy.context
    path = building.save_and_clear(glb.with_name("kit.blend"))
    kit = building.load_collection(path, name, link=way != "appended")
    if way == "overridden":
        kit.override_hierarchy_create(context.scene, context.view_layer)
    else:
        context.scene.collection.children.link(kit)
    part = pyramid("Part", paint("texture"), location=ASIDE)
    if is_tinted:
        behave("GLOW", part)
    takes.on_click(part, "switchMaterial", {"material": named("Swatch").active_material})
    assert_agree(glb, click(0, 6), click())


@pytest.mark.parametrize("has_id", [False, True])
def test_an_event_is_received_by_its_id_and_not_by_the_name_of_another(has_id, glb):
    b = Builder()
    b.root["nodes"] = [{"name": "Part", "mesh": quad(b, {"name": "Red"})}]
    b.events += [{"name": "Go"}, {"id": "Go" if has_id else "Other"}]
    for index in (0, 1):
        move = b.assign("/nodes/0/translation", (1.0 + index, 0.0, 0.0))
        b.node("event/receive", {"event": index}).to(move)
    bring_in(b)
    sender = Builder()
    sender.root["nodes"] = [{"name": "Button", "mesh": quad(sender, {"name": "Blue"})}]
    sender.root["nodes"][0]["translation"] = [9, 0, 0]
    send = sender.node("event/send", {"event": sender.event("Go")})
    sender.node("event/onSelect", {"nodeIndex": 0}).to(send)
    bring_in(sender)
    _, pictures = judge.compare(glb, [Gesture("click", (9, -9, 0.1), (0, 1, 0))])
    assert bool(difference(*pictures)) == has_id


def test_a_graph_pushes_a_flying_body_that_another_turns_and_a_third_simulates(glb):
    behave("PUSH", rigid_bodies.rigid(pyramid("Part")))
    bpy.context.scene.use_gravity = False
    path = building.export_and_clear(glb)
    for x in (0, 30):
        building.import_file(path)
        [each for each in bpy.context.scene.objects if not each.parent][-1].location.x = x
    spinning(named("Part"))

    def clicks(file):
        for _ in range(2):
            x, y, _ = np.mean(min((e.points for _, e in file.patches()), key=np.max), axis=0)
            yield Gesture("click", (x + 0.1, y + 0.1, 60), steps=30)

    file, _ = judge.compare(glb, clicks)
    assert len(file.selections) == 2


@pytest.mark.parametrize("kinds", [*permutations(["GLOW", "TOGGLE", None], 2)])
def test_play_and_the_file_hit_the_same_one_of_two_meshes_in_one_place(kinds, glb):
    for name, kind in zip(("First", "Second"), kinds, strict=True):
        each = pyramid(name, paint())
        if kind:
            behave(kind, each)
    _, (start, *later) = judge.compare(glb, [hover(), click()])
    assert any(difference(start, each) for each in later)

"""A skin deforms in Play as it does in the file, and Stop gives it back as it was."""

import bpy
import pytest
from support import takes
from support.fidelity import building, judge
from support.fidelity.building import assign, behave, edit_bones, keyframes, pyramid
from support.fidelity.files import PlayedFile
from support.fidelity.pictures import assert_same, difference, timeline_picture
from support.inside import module, step

BUTTON = (40, 0, 0)


@pytest.fixture
def leg():
    armature, skin = building.rig("Rig", building.paint())
    keyframes(armature.pose.bones["Knee"], "rotation_quaternion", (0.8, 0, 0.6, 0))
    behave("PLAY", pyramid("Button", building.paint(), location=BUTTON), armature)
    return armature, skin


def played(glb):
    _, pictures = judge.compare(glb, [judge.click(*BUTTON[:2])], **building.export_options())
    assert difference(*pictures)
    return pictures[-1]


def connect(armature):
    with edit_bones(armature) as bones:
        bones["Knee"].use_connect = bones["Foot"].use_connect = True


def bendy_bones(armature, _):
    connect(armature)
    for each in armature.data.bones:
        each.bbone_segments = 4


def preserve_volume(_, skin):
    skin.modifiers[0].use_deform_preserve_volume = True


def envelopes(_, skin):
    assign(skin.modifiers[0], use_bone_envelopes=True, use_vertex_groups=False)


def vertex_group(_, skin):
    skin.modifiers[0].vertex_group = "Foot"


def disabled(_, skin):
    skin.modifiers[0].show_viewport = False


def does_not_deform(armature, _):
    armature.data.bones["Foot"].use_deform = False


def parent_type(armature, skin):
    skin.modifiers.clear()
    skin.parent_type = "ARMATURE"
    keyframes(armature, "location", (1, 0, 0))


def second_armature_modifier(armature, skin):
    skin.modifiers.new("Again", "ARMATURE").object = armature


def rest_position(armature, _):
    armature.data.pose_position = "REST"


@pytest.mark.parametrize(
    "change",
    [
        *(bendy_bones, preserve_volume, envelopes, vertex_group),
        *(disabled, does_not_deform, parent_type, second_armature_modifier, rest_position),
    ],
)
def test_play_does_without_what_a_file_cannot_have_and_says_so(change, leg, glb):
    change(*leg)
    played(glb)
    step()
    (said,) = takes.session().assets[0].program.followers.left_out.values()
    assert change.__name__.replace("_", " ") in said.lower()


@pytest.mark.parametrize("is_instanced", [False, True])
@pytest.mark.parametrize("other", ["parent", "no parent", "empty modifier", "disabled modifier"])
def test_a_skin_follows_its_own_armature(other, is_instanced, leg, glb):
    former, unused = building.rig("Former")
    bpy.data.objects.remove(unused)
    if other.endswith("parent"):
        leg[1].parent = former if other == "parent" else None
    else:
        added = assign(leg[1].modifiers.new("Old", "ARMATURE"), show_viewport=False)
        added.object = None if other == "empty modifier" else former
    if is_instanced:
        kit = building.gather("Kit", list(bpy.context.scene.objects))
        building.instance(kit, location=(0, 9, 0))
        building.instance(kit)
        played(glb)
    else:
        assert_same(timeline_picture(25), played(glb), "the timeline and Play")


@pytest.mark.parametrize("is_instanced", [False, True])
@pytest.mark.parametrize("moving", ["armature", "skin", "parent", "node"])
def test_a_skin_stays_on_its_armature_as_in_a_file(moving, is_instanced, leg, glb):
    (armature, skin), button = leg, bpy.data.objects["Button"]
    skin.parent, armature.scale = None, (1, 1.5, 1)
    if moving == "armature":
        keyframes(armature, "location", (1, 2, 0))
    elif moving == "node":
        takes.on_click(button, "moveBy", {"object": armature, "offset": (0, 1, 1)})
    else:
        skin.parent = building.new_object("Cart") if moving == "parent" else armature
        keyframes(keyed := skin.parent if moving == "parent" else skin, "location", (1, 2, 0))
        behave("PLAY", button, keyed)
    if is_instanced:
        building.instance(building.gather("Kit", list(bpy.context.scene.objects)), scale=(1, 2, 1))
    played(glb)
    step()
    (said,) = takes.session().assets[0].program.followers.left_out.values()
    assert "moves apart" in said


def test_nothing_is_said_of_a_skin_without_a_parent_while_only_bones_move(leg):
    leg[1].parent = None
    step()
    assert not takes.session().assets[0].program.followers.left_out


def test_a_bake_keeps_a_skin_on_its_armature(leg, glb):
    leg[1].parent, bpy.data.objects["Button"].location = None, (0, 0, 9)
    keyframes(leg[0], "location", (1, 2, 0))
    authored = timeline_picture(25)
    takes.record()
    takes.follow()
    last = timeline_picture(takes.LAST_FRAME)
    bpy.ops.flowgraph.bake()
    judge.export(glb)
    assert_same(last, timeline_picture(takes.LAST_FRAME), "the take and its bake")
    bpy.ops.flowgraph.remove_bake()
    assert_same(authored, timeline_picture(25), "before the bake and after it is removed")


def test_a_skin_that_hangs_on_one_of_its_bones_only_follows_that_as_in_a_file(leg, glb):
    assign(leg[1], parent_type="BONE", parent_bone="Knee")
    played(glb)


def test_an_armature_does_not_bend_a_curve_as_it_does_not_in_a_file(leg, glb):
    modifier = building.pipe("Cable", location=(0, 0, 1)).modifiers.new("Armature", "ARMATURE")
    assign(modifier, object=leg[0], use_bone_envelopes=True)
    played(glb)


def test_a_vertex_keeps_all_its_weights_if_a_graph_poses_it(leg, glb):
    other, _ = rigs = building.rig("Other")
    for armature, skin in (leg, rigs):
        with edit_bones(armature) as bones:
            for number in range(4):
                assign(bones.new(f"Extra {number}"), head=(number, 1, 0), tail=(number, 1, 1))
                skin.vertex_groups.new(name=f"Extra {number}").add([2, 4], 0.4, "REPLACE")
    other.location.y = 9
    assert_same(timeline_picture(25), played(glb), "the timeline and Play")
    for limit, sets in ((4, [1, 2]), (3, [1, 1])):
        meshes = judge.export(glb, export_influence_nb=limit).root["meshes"]
        skinned = ([k for k in e["primitives"][0]["attributes"] if "JOINTS" in k] for e in meshes)
        assert sorted(filter(None, map(len, skinned))) == sets


@pytest.mark.parametrize("kind", ["SUBSURF", "MIRROR"])
@pytest.mark.parametrize("where", ["scene", "instance", "library", "override"])
def test_later_modifiers_are_applied_before_the_bones(kind, where, leg, glb, tmp_path):
    leg[1].modifiers.new(kind, kind)
    behave("COLOUR", leg[1])
    if where != "scene":
        kit = building.gather("Kit", list(bpy.context.scene.objects))
    if where in ("library", "override"):
        kit.use_fake_user = True
        path = building.save_and_clear(tmp_path / "kit.blend")
        kit = building.load_collection(path, "Kit", True)
    if where == "library":
        bpy.context.scene.collection.children.link(kit)
    elif where == "override":
        kit.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    elif where == "instance":
        building.instance(kit)
    gestures = [judge.click(*BUTTON[:2]), judge.click(0.2, 0)]
    _, pictures = judge.compare(glb, gestures, export_apply=True)
    assert difference(*pictures[:2])
    assert {len(each.modifiers) for each in bpy.data.objects} == {0, 2}


@pytest.mark.parametrize("is_keyed", [False, True])
def test_the_location_of_a_connected_bone_does_nothing_as_in_blender(is_keyed, leg, glb):
    connect(leg[0])
    foot = leg[0].pose.bones["Foot"]
    keyframes(foot, "location", (1, 0, 0)) if is_keyed else assign(foot, location=(1, 0, 0))
    end = timeline_picture(25)
    bpy.context.scene.frame_set(1)
    assert_same(end, played(glb), "the timeline and Play")


def test_a_node_that_moves_a_connected_bone_says_that_it_cannot(leg, glb):
    connect(leg[0])
    inputs = {"object": leg[0], "offset": (1, 0, 0)}
    takes.on_click(bpy.data.objects["Button"], "moveBy", inputs).inputs["object"].bone = "Foot"
    played(glb)
    step()
    (warning,) = takes.session().assets[0].program.diagnostics
    assert "Untick Connected" in warning.message


@pytest.mark.parametrize("is_outside", [False, True])
def test_a_rig_in_an_instance_keeps_the_pose_that_its_constraints_give(is_outside, glb):
    armature, skin = building.rig("Rig")
    reach = armature.pose.bones["Knee"].constraints.new("STRETCH_TO")
    goal = building.new_object("Goal", location=(1, 1, 2))
    assign(reach, target=goal, rest_length=0.8)
    takes.on_click(knob := pyramid("Knob", location=(9, 0, 0)), "moveBy", {"offset": (0, 0, 1)})
    kit = building.gather("Kit", [armature, skin, knob, *[goal] * (not is_outside)])
    building.instance(kit, location=(0, 7, 0), scale=(1, 2, 0.5))
    _, pictures = judge.compare(glb, [judge.click(9, 7)], export_rest_position_armature=False)
    assert difference(*pictures)


@pytest.mark.parametrize("is_flat", [False, True])
def test_the_lost_stretch_of_a_rig_that_no_graph_uses_is_named(is_flat, glb, capfd):
    armature, _ = building.rig("Rig")
    armature.data.bones["Foot"].inherit_scale = "NONE"
    armature.pose.bones["Knee"].scale = 1, 2, 0.5
    armature.pose.bones["Foot"].rotation_quaternion = 0.8, 0.6, 0, 0
    behave("TOGGLE", pyramid("Button", location=BUTTON))
    file = judge.export(glb, export_hierarchy_flatten_bones=is_flat, **building.export_options())
    is_lost = bool(difference(timeline_picture(1), file.picture()))
    assert ("lacks the stretch" in capfd.readouterr().out) == is_lost != is_flat


@pytest.mark.parametrize("inheriting", ["NONE", "ALIGNED", "FULL"])
def test_a_stretched_rig_that_a_graph_uses_keeps_its_pose_and_its_own_animation(inheriting, glb):
    armature, _ = building.rig("Rig")
    armature.data.bones["Foot"].inherit_scale = inheriting
    bones = armature.pose.bones
    bones["Knee"].scale, bones["Foot"].rotation_quaternion = (1, 2, 0.5), (0.8, 0.6, 0, 0)
    keyframes(bones["Knee"], "scale", (1, 1, 1))
    behave("TOGGLE", pyramid("Button", location=BUTTON), armature)
    options = building.export_options()
    judge.compare(glb, [judge.click(*BUTTON[:2])], **options)
    stock = judge.stock_export(glb.with_name("stock.glb"), **options)
    assert_same(
        *map(at_end_of_animations, (glb, stock.path)), "the Action with and without a graph"
    )


def at_end_of_animations(path):
    file = PlayedFile(path, plays=False)
    for animation in file.root["animations"]:
        for channel in animation["channels"]:
            keys = file.array(animation["samplers"][channel["sampler"]]["output"])
            file.nodes[channel["target"]["node"]][channel["target"]["path"]] = keys[-1].tolist()
    return file.picture()


def test_the_panel_follows_an_edit_of_the_skin(leg):
    overview, scene = module("compiling.overview"), bpy.context.scene

    def said():
        overview.follow_edits_of(leg[1])
        (source,) = module("compiling.program_sources").sources_in(scene)
        return [*overview.OverviewReader(scene).of(source).followers.left_out.values()]

    assert said() == []
    preserve_volume(*leg)
    assert said() == ["Preserve Volume"]

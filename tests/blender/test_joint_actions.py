"""Actions that start together play as they do on the timeline."""

import bpy
import pytest
from support import takes
from support.fidelity import building, judge
from support.fidelity.building import assign, behave, keyframes, new_object, pyramid
from support.fidelity.pictures import assert_same, timeline_picture
from support.inside import step


def rig_and_target():
    armature, _ = building.rig("Rig")
    goal = new_object("Target", location=(0.2, -0.2, 1.4))
    assign(armature.pose.bones["Foot"].constraints.new("IK"), target=goal, chain_count=2)
    keyframes(goal, "location", (1, 0, 1), frames=(10, 25))
    keyframes(armature.pose.bones["Hip"], "rotation_quaternion", (0.9, 0.3, 0, 0.3), (1, 18))
    return armature, goal


def two_ends_of_a_piston():
    ends = pyramid("Base"), pyramid("Tip", location=(4, 0, 0))
    piston = pyramid("Piston")
    for end, kind in zip(ends, ("COPY_LOCATION", "DAMPED_TRACK"), strict=True):
        piston.constraints.new(kind).target = end
        keyframes(end, "location", (end.location.x, 2, end.location.x - 1))
    return ends


def limited_door_on_a_cart():
    door = pyramid("Door", parent=(cart := pyramid("Cart")), location=(3, 0, 0))
    assign(door.constraints.new("LIMIT_LOCATION"), use_max_z=True, max_z=3)
    keyframes(door, "location", (3, 1, 2))
    keyframes(cart, "location", (0, 0, 2))
    return door, cart


SCENES = [rig_and_target, two_ends_of_a_piston, limited_door_on_a_cart]


def notes():
    step()
    return list(takes.session().assets[0].program.followers.left_out.values())


@pytest.mark.parametrize("kind", ["PLAY", "SWING"])
@pytest.mark.parametrize("where", ["scene", "instance", "import"])
@pytest.mark.parametrize("build", SCENES)
def test_actions_that_start_together_are_sampled_together(build, where, kind, glb, tmp_path):
    keyed = build()
    behave(kind, pyramid("Button", location=(0, 0, 9)), *keyed)
    start, end = timeline_picture(1), timeline_picture(25)
    if where == "instance":
        building.instance(building.gather("Kit", list(bpy.context.scene.objects)))
    elif where == "import":
        building.reimport(tmp_path / "asset.glb")
    _, pictures = judge.compare(glb, [judge.click()] * 2, **building.export_options())
    assert_same(end, pictures[1], "the timeline and Play")
    assert_same(start if kind == "SWING" else end, pictures[2], "after a second click")
    assert not notes()


@pytest.mark.parametrize("build", SCENES)
def test_actions_that_start_separately_stay_apart_and_say_so(build, glb):
    first, second = build()
    behave("PLAY", pyramid("Button", location=(0, 0, 9)), first)
    action, second.animation_data.action = second.animation_data.action, None
    end = timeline_picture(25)
    second.animation_data.action = action
    behave("PLAY", pyramid("Other Button", location=(20, 0, 0)), second)
    _, pictures = judge.compare(glb, [judge.click()], **building.export_options())
    assert_same(end, [e for e in pictures[1] if e.name != "Other Button"], "the one Action")
    assert "start separately" in notes()[0]


def staggered(kind):
    """Return two objects, of which the timeline moves the second after the first."""
    lid, drawer = pyramid("Lid"), pyramid("Drawer", location=(5, 0, 0))
    keyframes(lid, "location", (0, 0, 2), frames=(1, 13))
    keyframes(drawer, "location", (5, 0, 2), frames=(13, 25))
    behave(kind, pyramid("Button", location=(0, 0, 9)), lid, drawer)
    return lid, drawer


def heights(objects, steps):
    step(steps)
    return [round(each.location.z) for each in objects]


def test_actions_that_start_together_keep_their_spacing_both_ways(glb):
    both = staggered("SWING")
    judge.compare(glb, [judge.click()._replace(steps=20)] * 2)
    step()
    takes.click()
    assert [heights(both, 31), heights(both, 35)] == [[2, 0], [2, 2]]
    takes.click()
    assert [heights(both, 31), heights(both, 35)] == [[2, 0], [0, 0]]


def test_actions_that_loop_each_keep_their_own_length():
    assert heights(staggered("LOOP"), 28) == [2, 2]


def test_a_skin_plays_its_armatures_action_with_its_own(glb):
    armature, skin = building.rig("Rig")
    keyframes(armature.pose.bones["Knee"], "rotation_quaternion", (0.8, 0, 0.6, 0))
    keyframes(building.add_shape_keys(skin)[0], "value", 1.0)
    end = timeline_picture(25)
    behave("PLAY", skin)
    assert_same(end, judge.compare(glb, [judge.click()])[1][-1], "the timeline and Play")


@pytest.mark.parametrize("is_keyed_too", [False, True])
def test_a_child_that_only_a_file_hides_with_its_parent_is_named(is_keyed_too):
    child = pyramid("Child", parent=(parent := pyramid("Parent")))
    for each in (parent, child)[: 1 + is_keyed_too]:
        keyframes(each, "hide_render", True)
    behave("PLAY", parent)
    step()
    said = [each.message for each in takes.session().assets[0].program.warnings]
    assert ["also its child Child" in each for each in said] == [True] * (not is_keyed_too)

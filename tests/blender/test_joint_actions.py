"""Actions that act on one object, and that start together, play as they do on the timeline."""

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

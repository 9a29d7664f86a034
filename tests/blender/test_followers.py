"""Play and the file agree where Actions, drivers, skins or libraries also have a say."""

import bpy
import pytest
from support.fidelity import building as make
from support.fidelity.judge import click, compare, hover

AWAY = {"location": (4, 1, 0), "rotation_euler": (0.3, 0.2, 0.9)}


def played(tmp_path, *gestures):
    """Compare Play with the file, and return whether the gestures changed anything."""
    _, pictures = compare(tmp_path / "out.glb", gestures)
    return repr(pictures[0]) != repr(pictures[-1])


def test_an_action_that_no_graph_plays_stands_still(tmp_path):
    mover, goal = make.pyramid("Mover"), make.pyramid("Goal", **AWAY)
    make.keyframes(goal, "location", (9, 1, 0))
    make.behave("MOVE_TO", mover, goal)
    assert played(tmp_path, click())


def test_an_unplayed_action_does_not_undo_what_the_graph_writes(tmp_path):
    mover = make.pyramid("Mover", delta_scale=(1.5, 1.2, 1.1))
    make.keyframes(mover, "scale", (2, 2, 2))
    make.behave("MOVE_TO", mover, make.pyramid("Goal", **AWAY))
    assert played(tmp_path, click())


def test_a_driver_wins_over_the_keys_of_a_played_action(tmp_path):
    door = make.pyramid("Door")
    make.keyframes(door, "location", (0, 2, 3))
    make.drive(door, make.pyramid("Leader", **AWAY))
    make.behave("PLAY", door)
    assert played(tmp_path, click())


def test_moving_a_skinned_mesh_moves_its_armature(tmp_path):
    _, skin = make.rig("Rig")
    make.behave("MOVE_TO", skin, make.pyramid("Goal", **AWAY))
    assert played(tmp_path, click())


def test_a_skin_that_is_no_child_of_its_armature_is_not_moved(tmp_path):
    _, skin = make.rig("Rig")
    skin.parent = None
    make.behave("SPIN", skin)
    bpy.ops.flowgraph.step()
    bpy.ops.flowgraph.step()
    assert skin.matrix_basis.is_identity


def test_a_constraint_in_an_instance_works_in_the_collections_space(tmp_path):
    spinner, held = make.pyramid("Spinner"), make.pyramid("Held", location=(3, 0, 0))
    make.assign(held.constraints.new("LIMIT_LOCATION"), use_max_x=True, max_x=2)
    make.behave("SPIN", spinner)
    make.instance(make.gather("Part", [spinner, held]), **AWAY)
    assert played(tmp_path, click())


@pytest.mark.parametrize("shading", ["plain", "texture"])
def test_a_linked_object_takes_a_colour_of_its_own(tmp_path, shading):
    paint = make.paint(shading)
    button, other = make.pyramid("Button", paint), make.pyramid("Other", paint, **AWAY)
    make.add_shape_keys(button)
    make.behave("COLOUR", button)
    make.gather("Part", [button, other]).use_fake_user = True
    library = make.save_and_clear(tmp_path / "library.blend")
    bpy.context.scene.collection.children.link(make.load_collection(library, "Part", link=True))
    assert played(tmp_path, hover())


def test_a_child_of_a_deleted_target_still_follows_its_grandparent(tmp_path):
    top = make.pyramid("Top", location=(0, 0, 1))
    middle = make.pyramid("Middle", parent=top, **AWAY)
    make.behave("SPIN", make.pyramid("Child", parent=middle, location=(1, 2, 3)))
    make.behave("SPIN", top)
    make.behave("TOGGLE", top, middle)
    make.select(middle)
    bpy.ops.object.delete()
    assert played(tmp_path, hover())

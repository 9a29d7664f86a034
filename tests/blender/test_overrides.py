"""Library overrides go on playing on their own objects after their file is opened again."""

import bpy
import pytest
from support.authoring import add, link, ops, reopen
from support.fidelity import building, judge
from support.fidelity.building import behave, paint, pyramid
from support.inside import step, stored
from support.takes import on_click

GOAL = (0, 3, 1)


def through_a_field(part, goal, _folder):
    behave("MOVE_TO", part, goal)


def named_in_the_tree(part, goal, _folder):
    on_click(part, "moveTo", {"target": goal}, to="OBJECT")


def imported(part, goal, folder):
    through_a_field(part, goal, folder)
    building.import_file(building.export_and_clear(folder / "part.glb"))


def imported_and_viewed(part, goal, folder):
    imported(part, goal, folder)
    ops.open_editor()


def imported_and_edited(part, goal, folder):
    imported_and_viewed(part, goal, folder)
    tree = stored().trees[0].tree
    link(add(tree, "artist/onStart"), 0, add(tree, "artist/wait"), 0)


KITS = [through_a_field, named_in_the_tree, imported, imported_and_viewed, imported_and_edited]


def library(build, folder):
    build(pyramid("Part", paint()), pyramid("Goal", location=GOAL), folder)
    top = bpy.context.scene.collection
    kit = building.gather("Kit", top.objects[:])
    for each in top.children[:]:
        kit.children.link(each)
    kit.use_fake_user = True
    return building.save_and_clear(folder / "kit.blend")


def places(name):
    bpy.context.view_layer.update()
    found = (each for each in bpy.context.scene.objects if each.name.startswith(name))
    return sorted(each.matrix_world.translation.to_tuple(3) for each in found)


@pytest.mark.parametrize("is_editable", [False, True])
@pytest.mark.parametrize("build", KITS)
def test_two_overrides_of_one_kit_play_apart_after_reopening(build, is_editable, tmp_path):
    kit, context = building.load_collection(library(build, tmp_path), "Kit", True), bpy.context
    for x, editable in ((0, is_editable), (9, True)):
        made = kit.override_hierarchy_create(
            context.scene, context.view_layer, do_fully_editable=editable
        )
        for each in (each for each in made.all_objects if x and not each.parent):
            each.location.x += x
    for _ in range(2):
        reopen(tmp_path / "shot.blend")
    for x, expected in ((0, [GOAL, (9, 0, 0)]), (9, [(0, 0, 0), (9, 3, 1)])):
        step()
        ops.click(origin=(x, 0, 50))
        step(70)
        assert places("Part") == expected
        ops.stop()
    judge.compare(tmp_path / "out.glb", [judge.click(), judge.click(9)])

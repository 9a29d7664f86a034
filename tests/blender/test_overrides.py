"""Overrides and duplicates play on their own objects, also after their file is opened again."""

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


def test_a_duplicate_of_an_override_keeps_the_targets_of_its_tree(tmp_path):
    kit = building.load_collection(library(named_in_the_tree, tmp_path), "Kit", True)
    context = bpy.context
    made = kit.override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)
    for each in made.objects[:]:
        building.select(each)
        bpy.ops.object.duplicate()
        context.object.location.x += 9
    for _ in range(2):
        step()
        for x in (0, 9):
            ops.click(origin=(x, 0, 50))
        step(70)
        assert places("Part") == [GOAL, GOAL]
        ops.stop()
        reopen(tmp_path / "shot.blend")


def assert_a_click_moves_the_part(folder):
    _, pictures = judge.compare(folder / "out.glb", [judge.click()])
    assert [each.name[:4] for each in pictures[-1]].count("Part") == 1
    step()
    ops.click(origin=(0, 0, 50))
    step(70)
    assert places("Part") == [GOAL]
    ops.stop()


@pytest.mark.parametrize("build", [imported, imported_and_viewed, imported_and_edited])
def test_the_asset_in_a_full_copy_of_a_scene_plays_on_its_own_objects(build, tmp_path):
    build(pyramid("Part", paint()), pyramid("Goal", location=GOAL), tmp_path)
    original = bpy.context.scene.name
    bpy.ops.scene.new(type="FULL_COPY")
    assert_a_click_moves_the_part(tmp_path)
    ops.open_editor()
    shared = {each.flowgraph.trees[0].tree for each in bpy.data.collections if each.flowgraph.trees}
    assert len(shared) == 1 + (build is imported_and_viewed)
    reopen(tmp_path / "shot.blend")
    assert_a_click_moves_the_part(tmp_path)
    bpy.context.window.scene = bpy.data.scenes[original]
    assert_a_click_moves_the_part(tmp_path)


@pytest.mark.parametrize("build", [imported, imported_and_viewed, imported_and_edited])
@pytest.mark.parametrize("change", ["reload", "resync", "make local"])
def test_an_overridden_asset_outlasts_a_change_of_its_library(change, build, tmp_path):
    kit, context = building.load_collection(library(build, tmp_path), "Kit", True), bpy.context
    made = kit.override_hierarchy_create(context.scene, context.view_layer)
    assert ops.step.poll()
    if change == "reload":
        bpy.data.libraries[0].reload()
    elif change == "resync":
        made.override_library.resync(context.scene, view_layer=context.view_layer)
    else:
        bpy.ops.object.make_local(type="ALL")
    assert ops.step.poll()
    assert_a_click_moves_the_part(tmp_path)


def test_an_export_leaves_other_scenes_at_their_frames(tmp_path):
    building.keyframes(part := pyramid("Part"), "location", GOAL)
    behave("PLAY", part)
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    assert [each.frame_current for each in bpy.data.scenes] == [1, 1]

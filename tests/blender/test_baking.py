"""A take shows on the timeline, in a render and in a bake what it showed in Play."""

import subprocess

import addon_utils
import bpy
import pytest
from support import inside, takes
from support.authoring import add, behaviour, cube, key, ops, reopen
from support.inside import assert_alike, module
from support.takes import LAST_FRAME, assert_same, follow, on_timeline, record, seen, session

every_scene = pytest.mark.parametrize("build", takes.SCENES)
KINDS = ("objects", "materials", "actions", "collections", "meshes", "node_groups", "scenes")


def contents():
    """The data-blocks of the file, with the curves of each Action and what has it."""
    fcurves = module("bindings.fcurves")
    return (
        {kind: sorted(getattr(bpy.data, kind).keys()) for kind in KINDS},
        {each.name: fcurves.digest(each) for each in bpy.data.actions},
        {o.name: [u.action.name for u in fcurves.action_users(o)] for o in bpy.data.objects},
    )


@every_scene
def test_the_timeline_shows_what_play_did_from_one_session(build, tmp_path):
    build()
    played = record()
    follow()
    first = session()
    shown = on_timeline()
    assert session() is first and shown[0] != shown[-1]
    if build is not takes.partly_keyed:  # The user's keyframes stand still in Play.
        assert_same(shown, played)
    reopen(tmp_path / "a.blend")
    assert_same(on_timeline(), shown)


@every_scene
def test_a_bake_plays_without_the_extension_and_can_be_removed(build, tmp_path):
    build()
    record()
    before, authored = contents(), on_timeline()
    follow()
    shown = on_timeline()
    ops.bake()
    assert before[1].items() <= contents()[1].items()
    addon_utils.disable(inside.EXTENSION, default_set=True)
    try:
        reopen(tmp_path / "a.blend")
        assert_same(on_timeline(), shown)
    finally:
        addon_utils.enable(inside.EXTENSION, default_set=True)
    ops.remove_bake()
    assert contents() == before and not ops.remove_bake.poll()
    assert_same(on_timeline(), authored)


@every_scene
def test_play_and_export_ignore_a_bake_and_the_next_replaces_it(build, tmp_path):
    def exported():
        bpy.context.scene.frame_set(0)
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.gltf"), export_format="GLTF_SEPARATE")
        return (tmp_path / "a.gltf").read_text()

    build()
    file, late = exported(), record(click_at=9)
    follow()
    expected = on_timeline()
    record(click_at=2)
    ops.bake()
    baked, counts = on_timeline(), [len(getattr(bpy.data, kind)) for kind in KINDS]
    assert baked != expected and exported() == file
    assert_same(record(click_at=9), late)
    assert_same(on_timeline(), baked)
    follow()
    assert_same(on_timeline(), expected)
    ops.bake()
    assert_same(on_timeline(), expected)
    assert [len(getattr(bpy.data, kind)) for kind in KINDS] == counts


def test_a_file_that_is_saved_during_play_has_its_bake(tmp_path):
    takes.instances()
    played = record()
    ops.bake()
    ops.play()
    reopen(tmp_path / "a.blend")
    assert_same(on_timeline(), played)


def test_keyframes_that_are_edited_after_a_bake_stay_the_users():
    takes.partly_keyed()
    record()
    ops.bake()
    key(box := bpy.data.objects["Box"], "scale", {20: (3, 3, 3)})
    ops.remove_bake()
    bpy.context.scene.frame_set(20)
    assert (box.scale[:], box.location[:]) == ((3, 3, 3), (0, 0, 0))


@pytest.fixture
def linked_kit(tmp_path):
    takes.instance_twice(takes.door())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"))
    inside.reset()
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    return wanted.collections[0]


def test_a_linked_object_is_refused_by_name(linked_kit):
    bpy.context.scene.collection.children.link(linked_kit)
    record()
    with pytest.raises(RuntimeError, match="Door is linked"):
        ops.bake()


@pytest.mark.parametrize("is_override", [False, True])
def test_a_linked_instance_or_an_override_is_baked(linked_kit, is_override, tmp_path):
    if is_override:
        context = bpy.context
        linked_kit.override_hierarchy_create(
            context.scene, context.view_layer, do_fully_editable=True
        )
    else:
        bpy.ops.object.collection_instance_add(collection="Kit")
    played, authored = record(), on_timeline()
    ops.bake()
    reopen(tmp_path / "a.blend")
    assert played[0] != played[-1]
    assert_same(on_timeline(), played)
    assert_same(record(), played)
    ops.remove_bake()
    reopen(tmp_path / "a.blend")
    assert_same(on_timeline(), authored)


def test_undo_takes_back_a_bake_and_its_removal():
    takes.instances()
    played, authored = record(), on_timeline()
    bpy.ops.ed.undo_push()
    ops.bake("EXEC_DEFAULT", True)
    ops.remove_bake("EXEC_DEFAULT", True)
    ops.play()
    bpy.ops.ed.undo()
    ops.stop()
    assert_same(on_timeline(), played)
    bpy.ops.ed.undo()
    assert_same(on_timeline(), authored)


def test_a_take_finds_its_objects_after_other_behaviours_come_and_go():
    takes.instances()
    takes.on_click(lid := cube("Lid", location=(8, 0, 0)), "moveBy", {"offset": (0, 1, 0)})
    ops.play(record=True)
    lid.location.z = 2
    for x in (4, 8):
        takes.click(x)
        inside.step()
    ops.stop()
    scene = inside.follow(LAST_FRAME)
    assert [each.name[2:] for each in scene.timeline_markers] == ["Kit.001 / Door", "Lid"]
    before = seen()
    far = cube("Far", location=(12, 0, 0))
    add(behaviour(scene), "artist/spin", {"object": far})
    scene.frame_set(LAST_FRAME)
    assert_alike({place: seen()[place] for place in before}, before)
    lid.flowgraph_behaviours[0].mute = True
    scene.frame_set(LAST_FRAME)
    assert seen()[1] == before[1] != before[0] and lid.location.y == 0
    lid.name, lid.flowgraph_behaviours[0].mute = "Top", False
    far.name = "Lid"
    scene.frame_set(LAST_FRAME)
    assert lid.location.y == pytest.approx(1) and not list(session().diagnostics(scene.session_uid))
    assert scene.timeline_markers[-1].name[2:] == "Top"
    far.name = "Far"
    lid.users_collection[0].objects.unlink(lid)
    scene.frame_set(0)
    (fault,) = session().diagnostics(scene.session_uid)
    assert 'needs the object "Lid"' in fault.message


def move_a_key():
    curves = module("bindings.fcurves").all_curves(bpy.data.actions[0])
    curves[1].keyframe_points[1].co.y = 5


EDITS = {
    "a played Action": move_a_key,
    "a parent": lambda: setattr(bpy.data.objects["Gauge"], "parent", bpy.data.objects["Knob"]),
    "a constraint": lambda: setattr(bpy.data.objects["Knob"].constraints[0], "influence", 0.5),
    "a behaviour": lambda: takes.on_click(
        bpy.data.objects["Door"], "setScale", {"scale": (2,) * 3}
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_the_timeline_starts_again_after_an_edit(edit):
    takes.follower()
    record()
    follow()
    before = on_timeline()
    EDITS[edit]()
    after = on_timeline()
    bpy.context.scene.flowgraph.follow_timeline = False
    follow()
    assert after != before
    assert_same(after, on_timeline())


def test_an_edit_of_a_copied_material_shows_and_other_animation_restarts_nothing():
    material = takes.shared_tint()
    limit = cube("Limited", location=(8, 0, 0)).constraints.new("LIMIT_SCALE")
    key(limit, "influence", {0: 0, 20: 1})
    record()
    follow()
    first = session()
    on_timeline()
    assert session() is first
    material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.125
    assert 0.125 in on_timeline()[-1][0]


@inside.needs_program
def test_a_background_render_shows_the_take_as_its_bake_does(tmp_path):
    def rendered(name):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{name}.blend"))
        command = [bpy.app.binary_path, "-b", tmp_path / f"{name}.blend", "-o", f"//{name}_#", "-a"]
        subprocess.run(command, check=True)
        images = (bpy.data.images.load(str(tmp_path / f"{name}_{f}.png")) for f in (0, 12, 24))
        return [each.pixels[:] for each in images]

    takes.instances()
    takes.rig()
    bpy.data.objects["Armature"].location.z = -6
    takes.on_click(bpy.data.objects["Door"], "playAction", {"object": bpy.data.objects["Armature"]})
    bpy.ops.object.light_add(type="SUN")
    bpy.ops.object.camera_add(location=(2, 0, 16))
    scene = bpy.context.scene
    scene.camera, scene.frame_step, scene.render.engine = bpy.context.object, 12, "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.render.resolution_x = scene.render.resolution_y = 24
    record()
    follow()
    live = rendered("live")
    ops.bake()
    assert live[0] != live[1] != live[2]
    assert rendered("baked") == [pytest.approx(each, abs=0.02) for each in live]


def test_removing_a_bake_turns_on_the_constraint_that_it_turned_off():
    takes.follower()
    record()
    ops.bake()
    constraints = bpy.data.objects["Knob"].constraints
    constraints.new("LIMIT_SCALE").enabled = False
    constraints.move(1, 0)
    ops.remove_bake()
    assert [(each.type, each.enabled) for each in constraints] == [
        ("LIMIT_SCALE", False),
        ("CHILD_OF", True),
    ]

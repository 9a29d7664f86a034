"""Bodies with parents, deltas, keys and skins move alike in Play, a file, a take and a bake."""

from contextlib import contextmanager

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils import Vector
from support.authoring import add, key, link, ops, reopen
from support.fidelity import building, judge
from support.fidelity.building import assign, behave, new_object, pyramid
from support.fidelity.pictures import assert_same, blender_picture, difference
from support.inside import EXTENSION
from support.rigid_bodies import (
    as_in_file,
    body,
    constraint,
    export,
    kick,
    on,
    places,
    played,
    rigid,
    simulate_from_frame_0,
    step,
)
from support.takes import session


@pytest.fixture(autouse=True)
def _uses_physics():
    simulate_from_frame_0(30)


def at(frame, *names):
    """Return where objects are after a change of frame alone, as in a render."""
    bpy.context.scene.frame_set(frame)
    return np.array([bpy.data.objects[each].matrix_world.translation for each in names])


def simulate(frames):
    for frame in range(frames + 1):
        bpy.context.scene.frame_set(frame)


@pytest.mark.parametrize("kind", ["ACTIVE", "PASSIVE"])
def test_a_body_below_a_body_is_not_shown_a_frame_late(kind, tmp_path):
    body("Child", (4, 0, 1), type=kind).parent = body("Parent", (0, 0, 3))
    scene = bpy.context.scene
    members = scene.rigidbody_world.collection.objects.keys()
    expected = {frame: as_in_file(tmp_path / "a.glb", frame, "Child") for frame in (30, 0, 20)}

    def assert_as_played():
        for frame, place in expected.items():
            np.testing.assert_allclose(at(frame, "Child"), place, atol=1e-4)

    scene.flowgraph.follow_timeline = True
    assert_as_played()
    ops.bake()
    reopen(tmp_path / "a.blend")
    assert_as_played()
    ops.remove_bake()
    assert bpy.context.scene.rigidbody_world.collection.objects.keys() == members


def test_bodies_that_come_and_go_during_such_a_play_do_so_in_blenders_world():
    body("Child", (4, 0, 1)).parent = body("Parent", (0, 0, 3))
    gone, listed = body("Gone", (0, 7, 2)), bpy.context.scene.rigidbody_world.collection
    ops.play()
    body("New", (0, -5, 2))
    building.select(gone)
    bpy.ops.object.delete()
    step(90)
    assert places("New")[0, 2] == pytest.approx(0.5, abs=0.01)
    ops.stop()
    assert list(bpy.data.collections) == [bpy.context.scene.rigidbody_world.collection] == [listed]
    assert sorted(listed.objects.keys()) == ["Child", "Floor", "Kicked", "New", "Parent"]


def with_delta(_post, swinging):
    swinging.delta_rotation_euler.z = 1


def constrained(_post, swinging):
    swinging.constraints.new("COPY_ROTATION").target = new_object("Aim", rotation_euler=(0, 0, 1))


def with_played_post(post, _swinging):
    key(post, "location", {25: (0, 3, 4), 1: (0, 0, 4)})
    building.behave("PLAY", post)


@pytest.mark.parametrize("change", [with_delta, constrained, with_played_post])
def test_a_joint_is_the_same_from_any_current_frame(change):
    post, swinging = body("Post", (0, 0, 4), kinematic=True), body("Swinging", (3, 0, 4))
    constraint(post, swinging, (1.5, 0, 4), type="POINT")
    change(post, swinging)
    simulate(0)
    expected = played(30, "Swinging")
    simulate(20)
    np.testing.assert_allclose(played(30, "Swinging"), expected, atol=1e-4)


def test_a_shape_is_that_of_the_start_frame():
    made = body("Box", (0, 0, 1))
    made.shape_key_add()
    for point in (tall := made.shape_key_add()).data:
        point.co.z *= 2
    key(tall, "value", {20: 1, 0: 0})
    simulate(20)
    assert played(90, "Box")[0, 2] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("offset", [(0, 0, 0), (1, 0, 0.5)])
@pytest.mark.parametrize("has_joint", [False, True])
def test_a_skinned_body_moves_its_armature(offset, has_joint, tmp_path):
    armature, skin = building.rig("Rig")
    armature.location.z, rigid(skin).location = 1, offset
    if has_joint:
        constraint(body("Post", (4, 0, 3), type="PASSIVE"), skin, (3, 0, 3), type="POINT")
    ops.play()
    step(40)
    shown, height = blender_picture(), places("Rig")[0, 2]
    ops.stop()
    file = export(tmp_path / "a.glb")
    for _ in range(40):
        file.player.tick()
    assert height < 0.9
    assert_same(file.picture(), shown, "the file")


@pytest.mark.parametrize(
    ("name", "path", "attribute", "value"),
    [
        ("Ramp", "", "delta_location", (0, 0, 0.5)),
        ("Ramp", "", "delta_scale", (1, 1, 2)),
        ("Ramp", "data.shape_keys.key_blocks[1]", "value", 1),
        ("Target", "", "location", (0, 0, 1)),
        ("Holder", "", "location", (1, 0, 0)),
    ],
)
def test_the_timeline_follows_edits_of_what_places_and_shapes_bodies(name, path, attribute, value):
    ramp, scene = body("Ramp", (0, 0, 0.5), type="PASSIVE"), bpy.context.scene
    ramp.constraints.new("COPY_LOCATION").target = new_object("Target", location=(0, 0, 0.5))
    ramp.constraints[0].use_z = name == "Target"
    ramp.shape_key_add()
    for point in assign(ramp.shape_key_add(), value=0).data:
        point.co.z += 0.5
    body("Box", (0, 0, 2.2))
    ends = body("Post", (0, 6, 4), type="PASSIVE"), body("Swinging", (3, 6, 4))
    constraint(*ends, (1.5, 6, 4), type="POINT").parent = new_object("Holder")
    scene.flowgraph.follow_timeline = True
    before, edited = at(30, "Box", "Swinging"), bpy.data.objects[name]
    setattr(edited.path_resolve(path) if path else edited, attribute, value)
    after = at(30, "Box", "Swinging")
    scene.flowgraph.follow_timeline = False
    scene.flowgraph.follow_timeline = True
    assert not np.allclose(after, before, atol=0.01)
    np.testing.assert_allclose(after, at(30, "Box", "Swinging"), atol=1e-5)


def listed_in_world():
    world = bpy.context.scene.rigidbody_world
    return [sorted(each.objects.keys()) for each in (world.collection, world.constraints)]


def autosaved(path):
    """Write the file as an autosave does, which calls no handler."""
    handlers = bpy.app.handlers.save_pre[:]
    bpy.app.handlers.save_pre.clear()
    try:
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    finally:
        bpy.app.handlers.save_pre.extend(handlers)
    bpy.ops.wm.open_mainfile(filepath=path)


def saved(path):
    bpy.ops.wm.save_as_mainfile(filepath=path)
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=path)
        assert listed_in_world()


def undone(_path):
    for _ in range(2):
        bpy.ops.ed.undo_push()
        step(1)
    bpy.ops.ed.undo()
    bpy.ops.ed.undo()
    bpy.ops.ed.redo()
    ops.stop()


def switched_off(_path):
    with disabled():
        assert listed_in_world()


def given_another_body(_path):
    building.select(body("New", (0, -5, 2)))
    step(1)
    bpy.ops.rigidbody.object_remove()
    ops.stop()


def baked(path):
    ops.stop()
    ops.bake()
    expected = at(30, "Child")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=path)
        at(0)
        np.testing.assert_allclose(at(30, "Child"), expected, atol=1e-4)
        bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    ops.remove_bake()


@contextmanager
def disabled():
    addon_utils.disable(EXTENSION, default_set=True)
    try:
        yield
    finally:
        addon_utils.enable(EXTENSION, default_set=True)


@pytest.mark.parametrize(
    "interrupt", [saved, autosaved, undone, switched_off, given_another_body, baked]
)
def test_blenders_world_gets_its_collections_back(interrupt, tmp_path):
    child = assign(body("Child", (4, 0, 1)), parent=body("Parent", (0, 0, 3)))
    constraint(child, body("Tied", (4, 3, 4)), (4, 1.5, 4), type="POINT")
    before = listed_in_world()
    bpy.ops.ed.undo_push()
    ops.play()
    step(5)
    assert bpy.context.scene.rigidbody_world.collection is None
    interrupt(str(tmp_path / "a.blend"))
    assert listed_in_world() == before
    assert bpy.context.scene.rigidbody_world.enabled and len(bpy.data.collections) == 2
    assert [each.name for each in bpy.data.objects if each.rigid_body] == before[0]


@pytest.mark.parametrize("below", ["parent", "instance", "both", "mirror"])
def test_a_body_below_an_uneven_scale_keeps_its_shape(below, tmp_path):
    box = assign(body("Box", (0, 0, 2)), delta_location=(0.2, 0, 0))
    new_object("Handle", location=(0, 0, 1)).parent = box
    pose = {"scale": (-1 if below == "mirror" else 1, 0.5, 2), "rotation_euler": (0.8, 0.3, 0)}
    if below != "instance":
        box.parent = new_object("Holder", location=(0, 0, 2), **pose)
    if below == "instance":
        kit = building.gather("Kit", [box, *box.children])
        kit.instance_offset = (0, 1, -1)
        assign(building.instance(kit), location=(0, 0, 2), **pose)
    elif below == "both":
        kit = building.gather("Kit", [box.parent, box, *box.children])
        assign(building.instance(kit), scale=(1.5, 1.5, 1.5))
    before = blender_picture()
    ops.play()
    assert_same(blender_picture(), before, "at rest")
    step(300)
    bpy.context.view_layer.update()
    shown = next(e for e in bpy.context.scene.objects if e.name.startswith("Box"))
    axes = np.array(shown.matrix_world)[:3, :3] / (1.5 if below == "both" else 1)
    np.testing.assert_allclose(axes.T @ axes, np.diag([1, 0.25, 4]), atol=1e-3)
    assert min((shown.matrix_world @ e.co).z for e in shown.data.vertices) == pytest.approx(
        0, abs=0.02
    )
    ops.stop()
    assert_same(blender_picture(), before, "at rest")
    if below in ("parent", "mirror"):
        as_in_file(tmp_path / "a.glb", 90, "Handle")
    assign(bpy.context.scene, frame_end=90).flowgraph.follow_timeline = True
    at(90)
    fallen = blender_picture()
    reopen(tmp_path / "a.blend")
    at(90)
    assert_same(blender_picture(), fallen, "opened again")


def stretched_box(mirror=1):
    """Return a body that is turned by a right angle below an uneven scale."""
    box = assign(body("Box", (1, 2, 3)), rotation_euler=(0, 0, np.pi / 2), scale=(1, 2, 1))
    box.parent = new_object("Holder", scale=(mirror, 0.5, 2), rotation_euler=(0.4, 0.3, 0))
    new_object("Handle", location=(1, 1, 1)).parent = box
    return box


def has_right_angles(each):
    axes = np.array(each.matrix_world.to_3x3().normalized())
    return np.allclose(axes.T @ axes, np.eye(3), atol=1e-3)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(
    ("kind", "inputs", "settings"),
    [
        ("setLocation", {"location": (3, -1, 2)}, {}),
        ("moveBy", {"offset": (1, 2, 3), "duration": 0}, {}),
        ("moveBy", {"offset": (1, 2, 3), "duration": 0}, {"space": "LOCAL"}),
        ("setScale", {"scale": (3, 1, 2), "duration": 0}, {}),
        ("rotate", {"rotation": (0, 0, np.pi), "duration": 0}, {}),
        ("getTransform", {}, {}),
        ("startTransform", {}, {}),
    ],
)
def test_a_node_means_the_same_to_a_body_below_an_uneven_scale(kind, inputs, settings, mirror, glb):
    box, bpy.context.scene.use_gravity = stretched_box(mirror), False
    if kind.endswith("Transform"):
        for name, output in (("setLocation", "location"), ("setScale", "scale")):
            copy = on("onStart", box, name, {"object": bpy.data.objects["Handle"]})
            link(add(copy.id_data, f"artist/{kind}"), output, copy, output)
    else:
        on("onStart", box, kind, inputs, **settings)
    new_object("Tip", location=(1, 1, 1)).parent = bpy.data.objects["Handle"]
    box.rigid_body.kinematic = True
    expected = played(3, "Box", "Tip")
    box.rigid_body.kinematic = False
    np.testing.assert_allclose(as_in_file(glb, 3, "Box", "Tip"), expected, atol=1e-4)


@pytest.mark.parametrize("case", ["keyed", "played", "constrained", "below a body"])
def test_an_own_body_below_an_uneven_scale_keeps_its_right_angles(case, glb):
    box = stretched_box()
    if case in ("keyed", "played"):
        key(box, "location", {30: (1, 0, 3), 9: (1, 0, 3), 1: (1, 2, 3)})
    elif case == "constrained":
        box.constraints.new("COPY_LOCATION").target = new_object("Mark", location=(2, 0, 7))
    else:
        box.parent = assign(body("Crate", (9, 0, 3)), scale=(1, 0.5, 2), rotation_euler=(1, 0, 0))
        box.location.x = 5
    start = places("Box")
    if case == "below a body":  # Blender itself evaluates a cycle there, in no fixed order.
        start = [box.parent.matrix_basis @ box.location]
    if case == "played":
        on("onStart", box, "playAction")
        np.testing.assert_allclose(
            played(20, "Box"), [box.parent.matrix_world @ Vector((1, 0, 3))], atol=0.01
        )
    np.testing.assert_allclose(played(0, "Box"), start, atol=1e-4)
    as_in_file(glb, 50, "Handle")
    assign(bpy.context.scene, frame_end=150).flowgraph.follow_timeline = True
    at(150)
    assert has_right_angles(box)
    lowest = min((box.matrix_world @ each.co).z for each in box.data.vertices)
    assert lowest == pytest.approx(0, abs=0.02)


def test_an_action_that_would_shear_a_body_in_an_instance_is_named_and_exported(glb):
    box = rigid(building.pyramid("Box", location=(0, 0, 3)))
    building.keyframes(box, "rotation_euler", (0.7, 0, 0))
    building.behave("PLAY", box)
    building.instance(building.gather("Kit", [box]), scale=(1, 1, 2))
    _, pictures = judge.compare(glb, [judge.click()._replace(steps=40)])
    assert difference(*pictures)
    ops.step()
    (warning,) = session().assets[0].program.warnings
    assert warning.message.startswith("An Action shears Box")


@pytest.mark.parametrize("kind", ["push", "move"])
def test_an_imported_graph_keeps_its_body_below_an_uneven_scale(kind, glb):
    part = rigid(building.pyramid("Part", location=(0, 0, 3)))
    if kind == "push":
        building.behave("PUSH", part)
    else:
        on("onClick", part, "moveBy", {"offset": (0, 1, 2)})
    building.reimport(glb)
    bpy.data.objects["Part"].parent.scale = (1, 0.5, 2)
    kick(body("Own", (9, 9, 9)))
    judge.compare(glb, [judge.click()._replace(steps=20)])


@pytest.mark.parametrize("is_direct", [False, True])
@pytest.mark.parametrize("depth", [1, 3])
def test_stop_puts_back_the_active_bodies_below_an_active_one(depth, is_direct, glb):
    above = top = rigid(pyramid("Top", location=(0, 0, 3)))
    for level in range(depth):
        between = above if is_direct else new_object(f"Empty {level}", parent=above)
        above = rigid(pyramid(f"Part {level}", location=(4, 0, 0), parent=between))
    behave("PUSH", top)
    bpy.context.scene.frame_set(1)
    judge.compare(glb, [judge.click()])

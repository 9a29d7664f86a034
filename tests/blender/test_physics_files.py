"""Files with KHR_physics_rigid_bodies, through import, Play and export."""

import json
import os
import random

import bpy
import numpy as np
import pytest
from pytest import approx
from support import draco, inside
from support.bodies import Bodies, motion
from support.fidelity import building
from support.fidelity.building import assign
from support.fidelity.files import Gesture
from support.rigid_bodies import (
    PHYSICS,
    as_in_file,
    body,
    export,
    floor,
    kick,
    on,
    ops,
    physics_of,
    places,
    places_in,
    played,
    run,
    step,
)
from support.takes import session

HINGE = [{"linearAxes": [0, 1, 2], "min": 0, "max": 0}, {"angularAxes": [0, 1], "min": 0, "max": 0}]
MOVING = ["Ball", "Crate", "Dumbbell", "Arm", "Ghost", "Lift", "Rock"]


def playground(chance=None):
    """A file with each part of the draft, and much that Blender's settings cannot hold."""
    b, vary = Bodies(), (chance or random.Random(0)).uniform
    b.root["nodes"] = [{"name": "Nothing"}]
    b.floor({"dynamicFriction": 0.3, "staticFriction": 0.3}, {"collisionSystems": ["ground"]})
    ball = b.collider(b.shape("sphere", radius=0.3), {"restitution": vary(0.2, 0.9)})
    thrown = {"mass": 2, "linearVelocity": (vary(1, 2), 0, 0), "gravityFactor": vary(0.5, 1)}
    b.body((0, 2, 0), ball, thrown, name="Ball")
    mesh = b.cube_mesh()
    hull, uneven = {"mesh": mesh, "convexHull": True}, {"centerOfMass": (vary(0, 0.3), 0, 0)}
    crate = b.body((0, 1, 4), b.collider(hull), uneven, name="Crate", mesh=mesh)
    b.body((0, 2, 8), b.collider({"mesh": mesh}), name="Rock", scale=(1, vary(1, 2), 1))
    bar = b.place((5, 1, 0), physics={"motion": {}}, name="Dumbbell")
    for x in (-1, 1):
        b.static((x, 0, 0), b.collider(b.shape("capsule", radiusTop=0.3)), parent=bar)
    arm = b.body((11, 5, 0), name="Arm")
    stop = {"angularAxes": [2], "min": -vary(0.5, 1), "max": 0.2}
    b.joint(((10, 5, 0), None), ((-1, 0, 0), arm), [*HINGE, stop])
    b.body((15, 1, 0), b.collider(filter_={"notCollideWithSystems": ["ground"]}), name="Ghost")
    b.body((20, 1, 0), motion={"isKinematic": True, "linearVelocity": (0, 1, 0)}, name="Lift")
    below = b.place((15, -2, 0), name="Below")
    b.root["nodes"][below]["extensions"] = {
        PHYSICS: {"trigger": {"nodes": [b.trigger((0, 0, 0), parent=below)]}}
    }
    entered = b.node("event/rigid_body_triggerEntered", {"nodeIndex": below})
    entered.to(
        b.sequence(
            b.push(crate, (1.0, 4.0, 0.0)), b.push(entered["motionNodeIndex"], (5.0, 0.0, 0.0))
        )
    )
    return b


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.glb"


def named(name):
    return bpy.data.objects[name]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_play_and_the_export_agree_with_the_file(seed, out, tmp_path):
    source = playground(random.Random(seed)).save(tmp_path / "in.glb")
    expected = run(source, 80, *MOVING)
    for _ in range(2):
        inside.reset()
        inside.bring_in(source)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
        np.testing.assert_allclose(as_in_file(out, 80, *MOVING), expected, atol=2e-3)
        source = out.rename(tmp_path / "again.glb")


def test_import_fills_in_blenders_settings():
    inside.bring_in(playground())
    shapes = {n: named(n).rigid_body.collision_shape for n in ("Ball", "Crate", "Rock", "Dumbbell")}
    assert [*shapes.values()] == ["SPHERE", "CONVEX_HULL", "MESH", "COMPOUND"]
    ball = named("Ball").rigid_body
    assert (ball.type, ball.mass, ball.friction) == ("ACTIVE", 2, approx(0.6))
    assert named("Ball").dimensions[:] == approx([0.6] * 3)
    assert named("Lift").rigid_body.kinematic and named("Below").flowgraph_trigger
    (hinge,) = (e.rigid_body_constraint for e in bpy.data.objects if e.rigid_body_constraint)
    assert hinge.object2 == named("Arm") and hinge.limit_ang_y_upper == approx(0.2)


@pytest.mark.slow
def test_an_edited_setting_replaces_the_files_and_leaves_the_rest(out):
    inside.bring_in(playground())
    assign(named("Ball").rigid_body, mass=7, friction=0.25)
    named("Crate").data.vertices[0].co *= 2
    building.select(named("Lift"))
    bpy.ops.rigidbody.object_remove()
    bpy.data.objects.remove(named("Arm"))
    as_in_file(out, 40, "Ball", "Crate", "Lift")
    file = export(out)
    ball, crate = physics_of(file, "Ball"), physics_of(file, "Crate")["collider"]["geometry"]
    material = file.root["extensions"][PHYSICS]["physicsMaterials"][
        ball["collider"]["physicsMaterial"]
    ]
    assert ball["motion"]["mass"] == 7 and "linearVelocity" in ball["motion"]
    assert material["dynamicFriction"] == 0.25 and material["restitution"] > 0.2
    corners = file.array(
        file.root["meshes"][crate["mesh"]]["primitives"][0]["attributes"]["POSITION"]
    )
    assert abs(corners).max() == 1
    assert "extensions" not in next(each for each in file.nodes if each.get("name") == "Lift")


@pytest.mark.slow
def test_a_file_without_a_graph_keeps_its_bodies_for_behaviours(out, tmp_path):
    b = Bodies(gravity=[0, -2, 0])
    b.body(motion={"linearVelocity": (1, 0, 0)}, name="Ball")
    b.root["extensionsUsed"] = b.root["extensionsRequired"] = [PHYSICS]
    b.root["scenes"] = [{"nodes": [0]}]
    path = tmp_path / "plain.gltf"
    path.write_text(json.dumps({"asset": {"version": "2.0"}, **b.root}))
    assert inside.bring_in(path) is None
    kick(named("Ball"))
    assert as_in_file(out, 60, "Ball")[0] == approx([1, 0, -1], abs=0.01)


@pytest.mark.parametrize(("unit", "gravity"), [(1, -3), (0.5, -9.81)])
@pytest.mark.slow
def test_the_scenes_unit_and_gravity_reach_every_imported_body(unit, gravity, out):
    scene = bpy.context.scene
    scene.unit_settings.scale_length, scene.gravity.z = unit, gravity
    inside.bring_in(playground())
    start = places("Dumbbell", "Lift")
    moved = as_in_file(out, 15, "Dumbbell", "Lift") - start
    assert moved[:, 2] == approx([gravity / 32, 0.25 / unit], abs=0.01)


@pytest.mark.slow
def test_a_faulty_part_is_left_out_with_a_warning(capfd):
    b = playground()
    b.body(collider=b.collider(b.shape("sphere", radius=-1)), name="Faulty")
    inside.bring_in(b)
    assert "Not all of the physics was imported" in capfd.readouterr().out
    assert played(20, "Faulty")[0, 2] < -0.5


@pytest.mark.slow
def test_an_imported_graph_still_pushes_once_it_is_edited_as_trees(out, tmp_path):
    source = playground().save(tmp_path / "in.glb")
    stored = inside.bring_in(source)
    ops.open_editor()
    stored.trees[0].tree.nodes.new("Flowgraph_artist__value")
    inside.module("editor.watcher").update(bpy.context)
    assert not stored.trees[0].views
    expected = run(source, 80, *MOVING)
    np.testing.assert_allclose(as_in_file(out, 80, *MOVING), expected, atol=2e-3)


@pytest.mark.parametrize("link", [False, True])
@pytest.mark.slow
def test_an_asset_from_another_blend_keeps_its_bodies(link, out, tmp_path):
    source = playground().save(tmp_path / "in.glb")
    inside.bring_in(source)
    library = building.save_and_clear(tmp_path / "library.blend")
    building.instance(building.load_collection(library, "in", link))
    expected = run(source, 80, *MOVING)
    np.testing.assert_allclose(run(export(out).path, 80, *MOVING), expected, atol=2e-3)
    ops.play()
    step(80)
    (running,) = session().assets
    np.testing.assert_allclose(places_in(running.player, *MOVING), expected, atol=2e-3)


@pytest.mark.slow
def test_a_trigger_of_one_program_notices_the_body_of_another(out):
    inside.bring_in(playground())
    kick(body("Own", (15, 0, -0.9)), (0, 0, -1))
    assert as_in_file(out, 60, "Own", *MOVING, tolerance=0.02)[0, 0] > 17


def test_a_thin_trigger_of_one_program_notices_the_fast_body_of_another(out):
    b = Bodies()
    gate = b.trigger((0, 0, 0), scale=(9, 0.01, 9))
    entered = b.node("event/rigid_body_triggerEntered", {"nodeIndex": gate})
    entered.to(b.push(entered["motionNodeIndex"], (6.0, 0.0, 0.0)))
    inside.bring_in(b)
    kick(assign(body("Own", (0, 0, 1.1)), scale=(0.02,) * 3), (0, 0, -20))
    assert as_in_file(out, 20, "Own", tolerance=0.11)[0, 0] > 1


def pusher():
    """An asset whose ball rolls off at the start, and jumps when a ray finds something near."""
    b = Bodies()
    ball = b.body(
        (0, 0.5, 0),
        b.collider(b.shape("sphere"), {"dynamicFriction": 0, "staticFriction": 0}),
        name="Ball",
    )
    b.node("event/onStart").to(
        b.node(
            "rigid_body/applyPointImpulse",
            nodeIndex=ball,
            impulse=(3.0, 0.0, 0.0),
            position=(0.0, 0.5, 0.0),
        )
    )
    ray = b.node(
        "rigid_body/rayCast",
        rayStart=(4.0, 3.0, 0.0),
        rayEnd=(4.0, 0.2, 0.0),
        collisionFilterIndex=-1,
    )
    jump = b.sequence(
        b.push(ray["hitNodeIndex"], (0.0, 3.0, 0.0), (0.0, 0.2, 0.0)),
        b.assign(motion(ball, "linearVelocity"), (0.5, 1.0, 0.0)),
    )
    b.node("event/onTick").to(ray.to(hit=b.node("flow/doN", n=1).to(jump)))
    return b


@pytest.mark.parametrize("behaves", [False, True])
@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.slow
def test_the_bodies_of_all_programs_meet_as_in_the_file(count, behaves, out):
    floor(friction=0)
    box = body("Box", (0, 4, 0.75), friction=0, collision_shape="BOX")
    box.scale = (1.5,) * 3
    roots = []
    for _ in range(count):
        asset = inside.bring_in(pusher()).id_data
        roots.append(next(each for each in asset.objects if each.parent is None))
    assign(roots[0], location=(0, 0.5, 0), rotation_euler=(0, 0, np.pi / 2), scale=(1.5,) * 3)
    if count > 1:
        roots[1].location = (-4, 6.5, 0)
    if behaves:
        building.behave("PUSH", box)
    file = export(out)
    balls = [each.children[0].name for each in roots]
    ops.play()
    ops.click(origin=(0, 9, 0.75), direction=(0, -1, 0))
    step(90)
    file.perform(Gesture("click", (0, 9, 0.75), (0, -1, 0), 90))
    worlds = file.worlds()
    wanted = [
        worlds[i][:3, 3]
        for n in ("Ball", "Box")
        for i in sorted(worlds)
        if file.nodes[i].get("name") == n
    ]
    found = places(*balls, "Box")
    np.testing.assert_allclose(found, np.array(wanted)[:, [0, 2, 1]] * (1, -1, 1), atol=0.02)
    assert abs(found[-1, 1] - 4) > 0.3


@pytest.mark.parametrize("root_is", ["uneven", "spun"])
def test_an_assets_bodies_are_simulated_in_blenders_world(root_is, out):
    floor(friction=0)
    asset = inside.bring_in(pusher()).id_data
    root = next(each for each in asset.objects if each.parent is None)
    assign(root, location=(0, 0.5, 1), rotation_euler=(0, 0, 1))
    if root_is == "uneven":
        root.scale = (1.2, 0.5, 2)
    else:
        building.behave("SPIN", root)
    (end,) = as_in_file(out, 50, "Ball", tolerance=1e-3)
    heading = np.arctan2(end[1] - 0.5, end[0])
    assert heading == approx(1, abs=0.02) and np.hypot(end[1] - 0.5, end[0]) > 1


def test_a_body_follows_what_another_program_begins_to_ease(out):
    inside.bring_in(pusher())
    goal = building.new_object("Goal", location=(0, 3, 2))
    on("onStart", bpy.data.objects["Ball"], "moveTo", {"target": goal, "duration": 1}, to="OBJECT")
    assert as_in_file(out, 59, "Ball")[0] == approx((0, 3, 2), abs=0.02)


def test_a_body_below_another_falls_with_it_while_another_program_simulates(out):
    b = Bodies()
    lower = b.body((3, 0, 0), name="Lower", parent=b.body(name="Upper"))
    b.after(9, b.push(lower, (1.0, 0.0, 0.0)))
    inside.bring_in(b)
    kick(body("Own", (0, 9, 0)))
    assert as_in_file(out, 30, "Lower")[0] == approx((3, 0, -9.81 / 8), abs=0.02)


def test_a_body_flies_on_when_an_asset_that_does_not_simulate_lets_it_go(out):
    b = Bodies()
    ball = b.body(name="Ball")
    way = {"value": (1.0, 0.0, 0.0), "duration": 0.25, "p1": (0.0, 0.0), "p2": (1.0, 1.0)}
    ease = b.pointer("interpolate", f"/nodes/{ball}/translation", "float3", **way)
    b.node("event/onStart").to(ease)
    inside.bring_in(b)
    kick(body("Own", (0, 9, 0)))
    assert as_in_file(out, 30, "Ball")[0, 0] == approx(2, abs=0.1)


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_floor_that_is_compressed_with_draco_holds_a_box(tmp_path, out, is_shown):
    if "FLOWGRAPH_DRACO_LIBRARY" not in os.environ:
        pytest.skip("this Blender has no Draco library")
    path = draco.box_over_a_floor(tmp_path / "in.gltf", is_shown=is_shown)
    assert run(path, 60, "Box")[0, 2] == approx(0.5, abs=0.002)
    assert bpy.ops.import_scene.gltf(filepath=str(path)) == {"FINISHED"}
    assert as_in_file(out, 60, "Box")[0, 2] == approx(0.5, abs=0.002)


@pytest.mark.parametrize("moved", ["arm", "pivot"])
def test_an_imported_joint_is_made_where_its_objects_have_been_moved(moved, tmp_path):
    inside.bring_in(playground().save(tmp_path / "in.glb"))
    pivot = next(each for each in bpy.data.objects if each.rigid_body_constraint)
    (pivot if moved == "pivot" else bpy.data.objects["Arm"]).location.x += 0.5
    bpy.context.view_layer.update()
    reach = np.linalg.norm(places("Arm") - places(pivot.name))
    arm = played(20, "Arm")
    assert np.linalg.norm(arm - places(pivot.name)) == approx(reach, abs=0.01)
    assert run(export(tmp_path / "out.glb").path, 20, "Arm") == approx(arm, abs=1e-3)

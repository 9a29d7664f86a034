"""Scrubbing, takes, stepping back, live edits, baking, rendering and Check, with rigid bodies."""

import random
from importlib import import_module

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx
from support import inside
from support.authoring import socket
from support.bodies import Bodies
from support.editor_graphs import Graph, mesh, rich, save
from support.fidelity import building, user_data
from support.inside import EXTENSION, follow, module
from support.rigid_bodies import (
    body,
    export,
    floor,
    kick,
    on,
    ops,
    places,
    places_in,
    played,
    step,
    tower,
)
from support.takes import session


def matrices():
    bpy.context.view_layer.update()
    return {e.name: [*map(tuple, e.matrix_world)] for e in bpy.context.scene.objects}


def recorded(frames=40):
    """Record a take with a click at frame 5, and return each frame's matrices."""
    assert ops.play(record=True) == {"FINISHED"}
    seen = [matrices()]
    for frame in range(frames):
        if frame == 5:
            ops.click(origin=(0.2, -9, 1.4), direction=(0, 1, 0))
        step(1)
        seen.append(matrices())
    ops.stop()
    return seen


def rolling_ball():
    b = Bodies()
    ball = b.body((4, 0.5, 0), b.collider(b.shape("sphere")), name="Ball")
    b.after(0.1, b.push(ball, (-12.0, 0.0, 0.0)))
    return b


@pytest.mark.parametrize("with_asset", [False, True])
@pytest.mark.slow
def test_any_frame_of_a_take_is_as_it_was_played(with_asset, monkeypatch):
    monkeypatch.setattr(module("bindings.bulk_poses"), "MANY", 20)
    bricks = tower()
    if with_asset:
        inside.bring_in(rolling_ball())
    before, seen = matrices(), recorded()
    assert seen[-1] != seen[5] and len(bricks) > module("bindings.bulk_poses").MANY
    scene, chance = follow(), random.Random(0)
    for frame in [40, 0, *(chance.randrange(41) for _ in range(12))]:
        scene.frame_set(frame)
        assert matrices() == seen[frame], frame
    scene.flowgraph.follow_timeline = False
    scene.frame_set(0)
    assert matrices() == before and scene.rigidbody_world.enabled


@pytest.mark.slow
def test_a_tower_falls_in_the_file_as_in_play(tmp_path):
    names = [each.name for each in tower()]
    file, start = export(tmp_path / "out.glb"), places(*names)
    ops.play()
    for player in (file.player, bpy.context.scene.flowgraph.player):
        player.select("Brick 3.0", (0.3, 1.4, 0.8), (0.3, 1.4, 9))
    for _ in range(80):
        file.player.tick()
        step(1)
    np.testing.assert_allclose(places(*names), places_in(file.player, *names), atol=1e-5)
    assert np.abs(places(*names) - start).max() > 0.5


@pytest.mark.parametrize("mode", ["XYZ", "ZYX", "QUATERNION"])
def test_many_bodies_are_shown_as_the_graph_has_them_and_can_be_grabbed(mode):
    chance = random.Random(mode)
    boxes = [body(f"Box {i}", (3 * i, 0, 0)) for i in range(24)]
    for each in boxes:
        each.rotation_euler, each.rotation_mode = [chance.uniform(-3, 3) for _ in "xyz"], mode
        kick(each, twist=tuple(chance.uniform(-1, 1) for _ in "xyz"))
    ops.play()
    step(5)
    boxes[3].name, boxes[4].location.y = "A renamed box", 7
    bpy.data.objects.remove(boxes.pop()) if mode == "ZYX" else building.new_object("A new one")
    step(5)
    (running,), found = session().assets, matrices()
    turn = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    for each in boxes:
        own = running.player.get(f"/nodes/{running.sync.bound.node_of(each)}/globalMatrix")
        wanted = turn @ np.reshape(own, (4, 4)).T @ turn.T
        np.testing.assert_allclose(found[each.name], wanted, atol=2e-5)
    assert boxes[4].location.y == approx(7)


@pytest.mark.slow
def test_stepping_back_puts_the_bodies_back():
    kick(box := body("Box", (0, 0, 9)))
    on("everyFrame", box, "applyImpulse", {"impulse": (0.1, 0, 0)})
    ops.play()
    session().assets[0].set_debugging(True)
    seen, debugger = [], session().assets[0].debugger
    for _ in range(10):
        seen.append(matrices())
        step(1)
    while debugger.frame > 5:
        module("playback.viewport").move(debugger, lambda each: each.step_back())
    assert matrices() in seen[4:7]


@pytest.mark.slow
def test_edits_during_play_take_effect_and_bodies_fly_on():
    box = body("Box", (0, 0, 50), linear_damping=0)
    push = on("everyFrame", box, "applyImpulse", {"impulse": (0, 0, 0)})
    kick(box, (2, 0, 0))
    ops.play()
    step(30)
    on("everyFrame", box, "setSpin", {"spin": (0, 0, 1)})
    step(30)
    assert places("Box")[0] == approx([2, 0, 50 - 4.92], abs=0.02)
    box.rigid_body.mass, bpy.context.scene.use_gravity = 2, False
    socket(push.inputs, "impulse").value = (0, 0.1, 0)
    step(20)
    assert places("Box")[0] == approx([8 / 3, 0.17, 45.08 - 9.81 / 3], abs=0.03)


@pytest.mark.parametrize("edit", ["cutter", "parent", "nodes", "mesh", "data", "key", "lattice"])
def test_a_floor_that_is_reshaped_during_play_lets_a_box_fall(edit):
    ground = body("Ground", (0, 0, -0.5), type="PASSIVE", collision_shape="MESH")
    ground.scale, ground.rigid_body.mesh_source = (8, 8, 1), "FINAL"
    cutter = building.new_object("Cutter", ground.data.copy(), location=(20, 0, 0), scale=(3,) * 3)
    ground.modifiers.new("Hole", "BOOLEAN").object = cutter
    bpy.context.view_layer.objects.active = ground
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = ground.modifiers[-1].node_group
    shift = tree.nodes.new("GeometryNodeTransform")
    tree.links.new(tree.nodes["Group Input"].outputs[0], shift.inputs[0])
    tree.links.new(shift.outputs[0], tree.nodes["Group Output"].inputs[0])
    cutter.parent = holder = building.new_object("Holder")
    cage = building.new_object("Cage", bpy.data.lattices.new("Cage"), scale=(30,) * 3)
    ground.modifiers.new("Cage", "LATTICE").object = cage
    away = ground.data.copy()
    away.transform(Matrix.Translation((5, 0, 0)))
    if edit == "key":
        _, morph = (building.assign(ground.shape_key_add(), value=0) for _ in range(2))
        morph.data.foreach_set("co", [x for each in away.vertices for x in each.co])
    kick(body("Box", (0, 0, 0.5)))
    ops.play()
    step(10)
    run = session().assets[0]
    bpy.context.view_layer.objects.active = cutter
    bpy.context.view_layer.update()
    step(10)
    assert session().assets[0] is run and places("Box")[0, 2] > 0.4
    if edit == "cutter":
        cutter.location.x = 0
    elif edit == "parent":
        holder.location.x = -20
    elif edit == "data":
        ground.data = away
    elif edit == "key":
        morph.value = 1
    elif edit == "lattice":
        for point in cage.data.points:
            point.co_deform.x += 1
    elif edit == "nodes":
        shift.inputs["Translation"].default_value = (5, 0, 0)
    else:
        ground.data.transform(Matrix.Translation((5, 0, 0)))
        ground.data.update()
    bpy.context.view_layer.update()
    step(60)
    assert places("Box")[0, 2] < -2


@pytest.mark.slow
def test_the_timeline_follows_edits_of_bodies_and_keyframes_of_animated_ones():
    ground, box = floor(), body("Box", (0, 0, 0.5))
    paddle = body("Paddle", (-2, 0, 0.5), kinematic=True)
    building.keyframes(paddle, "location", (2, 0, 0.5), (0, 60))
    kick(box)
    scene = follow(60)
    assert places("Box")[0, 0] > 2.9 and not list(session().diagnostics(scene.session_uid))
    ground.rigid_body.collision_collections[0] = False
    scene.frame_set(20)
    assert places("Box")[0, 2] < 0


@pytest.mark.slow
def test_a_bake_plays_without_either_simulation_and_can_be_removed():
    tower()
    seen, scene = recorded(), follow()
    scene.frame_end, scene.flowgraph.follow_timeline = 40, False
    before = user_data.record()
    assert ops.bake() == {"FINISHED"} and session() is None
    for frame in range(41):
        scene.frame_set(frame)
        for name, rows in matrices().items():
            np.testing.assert_allclose(rows, seen[frame][name], atol=1e-5)
    scene.frame_set(0)
    ops.remove_bake()
    user_data.assert_unchanged(before, "A bake")


@pytest.mark.slow
def test_a_render_shows_each_frames_bodies(tmp_path):
    tower()
    seen, scene, rendered = recorded(), follow(), {}
    scene.camera = building.new_object("Camera", bpy.data.cameras.new("Camera"))
    building.assign(scene, frame_end=40, frame_step=20).render.engine = "CYCLES"
    building.assign(scene.cycles, samples=1, use_denoising=False)
    building.assign(scene.render, resolution_x=8, resolution_y=8, filepath=f"{tmp_path}/")

    def note(scene, depsgraph):
        top = bpy.data.objects["Brick 2.0"].evaluated_get(depsgraph)
        rendered[scene.frame_current] = [*map(tuple, top.matrix_world)]

    bpy.app.handlers.frame_change_post.append(note)
    bpy.ops.render.render(animation=True)
    bpy.app.handlers.frame_change_post.remove(note)
    assert rendered == {frame: seen[frame]["Brick 2.0"] for frame in (0, 20, 40)}


@pytest.mark.slow
def test_check_plays_the_bodies_and_leaves_the_scene_alone():
    floor()
    building.behave("PUSH", body("Box", (0, 0, 0.5)))
    gate = body("Gate", (0, 2, 0.5), type="PASSIVE")
    gate.flowgraph_trigger = True
    on("onTrigger", gate, "showOrHide")
    scene, before = bpy.context.scene, user_data.record()
    options = import_module(f"{EXTENSION}.core.check.checker").Options(effort=0.3)
    source = module("compiling.program_sources").ProgramSource(scene)
    found = module("checking").check_source(source, scene, options)
    assert [each["message"] for each in found["diagnostics"] if each["severity"] != "info"] == []
    user_data.assert_unchanged(before, "Check")


def test_a_babylon_graph_pushes_the_scenes_bodies(tmp_path):
    floor(friction=0)
    body("box", (0, 0, 0.5), mass=2, linear_damping=0)
    g = Graph()
    own, middle = g.read(mesh("box"), "physicsBody"), g.read(mesh("box"), "position")
    push = g.add("ApplyImpulse", body=own, impulse=rich("Vector3", 0, 0, 4), location=middle)
    g.on("SceneReady", push)
    assert ops.attach_graph(filepath=str(save(tmp_path / "g.json", g))) == {"FINISHED"}
    assert played(30, "box")[0] == approx([0, 1, 0.5], abs=0.02)


def test_a_body_that_is_deleted_during_play_holds_nothing_up():
    floor()
    lower = body("Lower", (0, 0, 0.5))
    kick(body("Upper", (0, 0, 1.5)))
    ops.play()
    step(5)
    building.select(lower)
    bpy.ops.object.delete()
    step(45)
    assert places("Upper")[0, 2] == approx(0.5, abs=0.01)

"""Blender's Rigid Body settings, in Play and in the exported file."""

import random
import sys
from importlib import import_module
from math import pi
from types import ModuleType

import bpy
import numpy as np
import pytest
from pytest import approx
from support import inside
from support.authoring import add, behaviour, link
from support.fidelity import building, user_data
from support.fidelity.building import assign, new_object
from support.fidelity.files import Gesture
from support.rigid_bodies import (
    PHYSICS,
    as_in_file,
    body,
    constraint,
    cube,
    export,
    floor,
    kick,
    on,
    ops,
    physics_of,
    places,
    played,
    rigid,
    step,
)
from support.takes import session

SHAPES = ["BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL", "MESH"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.glb"


def in_blenders_simulation(frames, *names):
    scene = bpy.context.scene
    scene.render.fps = 60
    for frame in range(1, frames + 2):
        scene.frame_set(frame)
    found = places(*names)
    scene.frame_set(1)
    return found


@pytest.mark.slow
def test_every_shape_rests_on_the_floor_wherever_its_origin_is(out):
    floor()
    for x, shape in enumerate(SHAPES):
        for y, lift in enumerate((0, 1)):
            made = cube(f"{shape} {y}", (3 * x, 4 * y, 1.7 - lift), (1, 1, 2), (0, 0, lift))
            rigid(assign(made, scale=(1.5,) * 3), collision_shape=shape)
            made.location.z = 1.6 - 1.5 * lift
    kick(made)
    heights = as_in_file(out, 25, *(f"{shape} {y}" for shape in SHAPES for y in (0, 1)))[:, 2]
    assert heights == approx([1.5, 0] * len(SHAPES), abs=0.02)


@pytest.mark.parametrize(("source", "height"), [("BASE", 0.5), ("DEFORM", 1), ("FINAL", 3)])
def test_the_source_says_which_modifiers_count(source, height, out):
    floor()
    box = body("Box", (0, 0, height + 0.2), mesh_source=source)
    assign(box.modifiers.new("Lower", "DISPLACE"), direction="Z", strength=-1)
    box.modifiers.new("Array", "ARRAY").relative_offset_displace = (0, 0, -2)
    kick(box)
    before = user_data.record()
    assert as_in_file(out, 30, "Box")[0, 2] == approx(height, abs=0.01)
    user_data.assert_unchanged(before, "Play or the export")


@pytest.mark.slow
def test_a_compound_is_one_body_made_of_its_children(out):
    floor()
    table = body("Table", (0, 0, 3), collision_shape="COMPOUND", mass=4)
    for x in (-2, 2):
        rigid(cube(f"Leg {x}", (x, 0, -2), parent=table), collision_shape="BOX")
    kick(table)
    assert as_in_file(out, 40, "Table", "Leg 2")[:, 2] == approx([2.5, 0.5], abs=0.01)


@pytest.mark.slow
def test_mass_friction_bounce_damping_and_gravity_act_as_in_blender(out):
    slab = cube("Floor", (0, 0, -0.5), (60, 60, 1))
    rigid(slab, type="PASSIVE", friction=0.8, restitution=1, collision_shape="BOX")
    bpy.context.scene.gravity = (3, 0, -6)
    box = {"collision_shape": "BOX", "linear_damping": 0}
    body("Slippery", (0, 0, 0.5), friction=0.2, **box)
    body("Rough", (0, 3, 0.5), friction=0.9, **box)
    body("Damped", (0, 6, 30), linear_damping=0.9)
    body("Bouncy", (0, 9, 2), restitution=0.8, friction=0, **box | {"collision_shape": "SPHERE"})
    body("Animated", (0, 12, 5), kinematic=True)
    body("Still", (0, 15, 5), enabled=False)
    names = ("Slippery", "Rough", "Damped", "Animated", "Still")
    expected = in_blenders_simulation(70, *names)
    kick(body("Heavy", (0, 20, 50), mass=4, **box), (0, 8, 0))
    found = as_in_file(out, 70, *names, "Bouncy", "Heavy")
    np.testing.assert_allclose(found[:-2], expected, atol=0.05)
    assert found[-2, 2] == approx(0.5 + 3.39 * 0.46 - 3 * 0.46**2, abs=0.06)
    assert found[-1, 1] == approx(20 + 2 * 70 / 60, abs=1e-3)


@pytest.mark.slow
def test_bodies_meet_only_if_they_share_a_collision_collection(out):
    def collections(*numbers):
        return {"collision_collections": [each in numbers for each in range(20)]}

    floor(**collections(1, 19))
    for x, numbers in enumerate([(0,), (0, 19), (1,), ()]):
        kick(body(f"Box {x}", (2 * x, 0, 0.6), **collections(*numbers)))
    heights = as_in_file(out, 40, *(f"Box {x}" for x in range(4)))[:, 2]
    assert (heights > 0).tolist() == [False, True, True, False]


def _limited(name, low, high):
    return {f"use_limit_{name}": True, f"limit_{name}_lower": low, f"limit_{name}_upper": high}


LOCKED = {
    k: v for a in "xyz" for t in ("lin", "ang") for k, v in _limited(f"{t}_{a}", 0, 0).items()
}
JOINTS = {
    "hinge": {"type": "HINGE", **_limited("ang_z", -0.2, 0.6)},
    "fixed": {"type": "FIXED"},
    "point": {"type": "POINT"},
    "slider": {"type": "SLIDER", **_limited("lin_x", -0.3, 0.8)},
    "piston": {"type": "PISTON", **_limited("lin_x", -0.3, 0.8), **_limited("ang_x", -0.2, 0.6)},
    **{
        f"{kind} {name}": {"type": kind, **LOCKED, **_limited(name, -0.2, 0.6)}
        for kind in ("GENERIC", "GENERIC_SPRING")
        for name in ("lin_y", "lin_z", "ang_x", "ang_y", "ang_z")
    },
    "spring": {"type": "GENERIC_SPRING", **LOCKED, "use_limit_lin_z": False, "use_spring_z": True},
}


@pytest.mark.slow
def test_constraints_move_as_in_blender(out):
    for place, (name, settings) in enumerate(JOINTS.items()):
        post = cube("Post", (0, 8 * place, 3), scale=(0.2, 0.5, 1), rotation_euler=(0.3, 0, 1))
        weight = body(name, (1, 8 * place + 0.5, 0))
        at, turn = (0, 8 * place, 0), (0.7, 0.5, 0.2)
        constraint(rigid(post, type="PASSIVE"), weight, at, turn, **settings)
    expected = in_blenders_simulation(45, *JOINTS)
    kick(weight)
    errors = np.linalg.norm(as_in_file(out, 45, *JOINTS, tolerance=0.01) - expected, axis=1)
    assert {name: e for name, e in zip(JOINTS, errors, strict=True) if e > 0.15} == {}


@pytest.mark.slow
def test_a_motor_turns_as_in_blender_and_what_a_file_lacks_is_named(out):
    bpy.context.scene.use_gravity = False
    post, wheel = body("Post", (0, 0, 3), type="PASSIVE"), body("Wheel", angular_damping=0)
    cube("Mark", (0, 1, 0), parent=wheel)
    constraint(post, wheel, (0, 0, 0), (0, pi / 2, 0), type="HINGE", use_breaking=True)
    constraint(post, wheel, (0, 0, 0), type="MOTOR", use_motor_ang=True)
    sledge = body("Sledge", (0, 9, 0), linear_damping=0)
    constraint(post, sledge, (0, 9, 0), type="MOTOR", use_motor_lin=True)
    expected = in_blenders_simulation(60, "Mark", "Sledge")
    kick(wheel)
    np.testing.assert_allclose(as_in_file(out, 60, "Mark", "Sledge"), expected, atol=0.1)
    (warning,) = session_after_play().diagnostics(bpy.context.scene.session_uid)
    assert warning.code == "physics-unsupported" and "Constraint never breaks" in warning.message


def session_after_play():
    ops.play()
    return session()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_body_falls_straight_down_under_any_parents(seed, out):
    chance, parent = random.Random(seed), None
    for depth in range(2):
        size = chance.uniform(0.5, 2)
        parent = new_object(
            f"Parent {depth}", parent=parent, scale=(size * (-1) ** seed, size, size)
        )
        parent.location, parent.rotation_euler = (
            [chance.uniform(-2, 2) for _ in "xyz"] for _ in "lr"
        )
    box = assign(body("Box", (1, 2, 3), linear_damping=0), parent=parent, scale=(1, -2, 0.5))
    box.rotation_mode = chance.choice(["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
    box.matrix_parent_inverse.translation = (1, 0, 1)
    on("onStart", box, "setVelocity", {"velocity": (1, 2, 0)})
    start = places("Box")
    assert (as_in_file(out, 60, "Box") - start)[0] == approx([1, 2, -4.92], abs=0.02)


@pytest.mark.slow
def test_blenders_simulation_keeps_off_and_stop_puts_all_back(out):
    floor()
    kick(body("Box", (0, 0, 9)), (3, 0, 0))
    scene, expected = bpy.context.scene, played(20, "Box")
    for frame in range(1, 20):
        scene.frame_set(frame)
    assert places("Box")[0, 2] < 8
    before = user_data.record()
    np.testing.assert_allclose(as_in_file(out, 20, "Box"), expected, atol=1e-5)
    ops.play()
    assert not scene.rigidbody_world.enabled
    bpy.ops.wm.save_as_mainfile(filepath=str(out.with_suffix(".blend")))
    ops.stop()
    user_data.assert_unchanged(before, "Play")
    bpy.ops.wm.open_mainfile(filepath=str(out.with_suffix(".blend")))
    assert bpy.context.scene.rigidbody_world.enabled


@pytest.mark.slow
def test_a_scene_whose_graphs_use_no_physics_has_none(out):
    floor()
    building.behave("SPIN", body("Box", (0, 0, 9)))
    assert played(20, "Box")[0, 2] == 9
    assert session_after_play() and bpy.context.scene.rigidbody_world.enabled
    assert PHYSICS not in str(export(out).root)


@pytest.mark.slow
def test_the_export_says_that_the_extension_is_a_draft(out, capfd):
    kick(body("Box"))
    assert PHYSICS in export(out).root["extensionsUsed"]
    assert "a draft, which few viewers play" in capfd.readouterr().out


@pytest.mark.slow
def test_a_hidden_floor_is_exported_and_an_unselected_one_is_not(out):
    floor().hide_render = True
    kick(box := body("Box", (0, 0, 1)))
    assert "collider" in physics_of(export(out, use_renderable=True), "Floor")
    building.select(box)
    assert [each["name"] for each in export(out, use_selection=True).nodes] == ["Box"]


@pytest.mark.slow
def test_with_the_other_physics_add_on_the_extension_is_written_once(out):
    from io_scene_gltf2.io.com.gltf2_io_extensions import ChildOfRootExtension, Extension

    class Hooks:
        def gather_node_hook(self, node, *_):
            shape = ChildOfRootExtension(["shapes"], "KHR_implicit_shapes", {"type": "sphere"})
            physics = {"collider": {"geometry": {"shape": shape}}, "motion": {"mass": 99}}
            node.extensions = {PHYSICS: Extension(PHYSICS, physics, False)}

    floor(collision_shape="BOX")
    kick(body("Box", (0, 0, 1), collision_shape="BOX"))
    alone = export(out).root
    other = sys.modules["other_physics"] = ModuleType("other_physics")
    other.glTF2ExportUserExtension = Hooks
    addons = bpy.context.preferences.addons
    addons.new().module = other.__name__
    try:
        assert export(out).root == alone
    finally:
        addons.remove(addons[other.__name__])
        del sys.modules[other.__name__]


@pytest.mark.slow
def test_the_settings_of_the_other_physics_add_on_count(out):
    fields = {"linear_velocity": bpy.props.FloatVectorProperty(default=(0, 3, 0))}
    settings = type("OtherSettings", (bpy.types.PropertyGroup,), {"__annotations__": fields})
    bpy.utils.register_class(settings)
    bpy.types.Object.khr_physics_extra_props = bpy.props.PointerProperty(type=settings)
    try:
        kick(body("Box", linear_damping=0))
        assert as_in_file(out, 20, "Box")[0, 1] == approx(1, abs=1e-3)
    finally:
        del bpy.types.Object.khr_physics_extra_props
        bpy.utils.unregister_class(settings)


@pytest.mark.slow
def test_without_the_engine_all_else_plays_and_one_message_says_why(monkeypatch):
    access = import_module(f"{inside.EXTENSION}.core.physics.engine_access")
    monkeypatch.setattr(access, "engine_class", lambda: None)
    kick(box := body("Box", (0, 0, 9)), (1, 0, 0))
    on("onStart", box, "showOrHide")
    found = session_after_play()
    step(5)
    codes = [each.code for each in found.diagnostics(bpy.context.scene.session_uid)]
    assert codes == ["physics-unavailable"] and box.hide_render and box.location.z == 9


def test_a_trigger_and_a_ray_tell_which_object_they_found(out):
    floor()
    gate = body("Gate", (0, 0, 3))  # Active, as Blender makes it, and yet it does not fall.
    gate.flowgraph_trigger = True
    body("Box", (0, 0, 4.5))
    body("Target", (8, 0, 0.5))
    tree = behaviour(gate)
    trigger = add(tree, "artist/onTrigger")
    push = add(tree, "artist/applyImpulse", {"impulse": (0, 2, 0)})
    ray = add(tree, "artist/rayCast", {"start": (3, 0, 0.5), "end": (20, 0, 0.5)})
    lift = add(tree, "artist/applyImpulse", {"impulse": (0, 0, 8)})
    link(trigger, "enter", push, 0), link(trigger, "object", push, "object")
    link(trigger, "leave", ray, 0), link(ray, "hit", lift, 0), link(ray, "object", lift, "object")
    box, target = as_in_file(out, 70, "Box", "Target")
    assert box[1] > 1 and target[2] > 2


@pytest.mark.slow
def test_each_instance_has_bodies_of_its_own(out):
    floor()
    kick(box := body("Box", (0, 0, 0.5)))
    building.behave("PUSH", box)
    kit = building.gather("Kit", [box])
    for x in (0, 1.5):
        building.instance(kit, location=(x, 0, 0))
    file = export(out)
    ops.play()
    ops.click(origin=(-9, 0, 0.5), direction=(1, 0, 0))
    step(40)
    file.perform(Gesture("click", (-9, 0, 0.5), (1, 0, 0), 40))
    bpy.context.view_layer.update()
    shown = sorted(e.matrix_world[0][3] for e in bpy.context.scene.objects if "Box" in e.name)
    boxes = (m for i, m in file.worlds().items() if file.nodes[i]["name"] == "Box")
    assert shown == approx(sorted(each[0, 3] for each in boxes), abs=0.01) and shown[1] > 2


@pytest.mark.slow
def test_a_node_says_so_if_its_object_is_no_body():
    kick(cube("Box"))
    (warning,) = session_after_play().assets[0].program.diagnostics
    assert "Box cannot move. Give it a Rigid Body" in warning.message
    ops.stop()
    scene, reader = bpy.context.scene, inside.module("compiling.overview").OverviewReader
    source = inside.module("compiling.program_sources").ProgramSource(scene)
    assert reader(scene).of(source).diagnostics == [warning]
    rigid(scene.objects["Box"])
    assert reader(scene).of(source).diagnostics == []


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["CONVEX_HULL", "BOX"])
def test_a_card_does_not_fall_through_a_plane(shape):
    floor(collision_shape=shape)
    for x in range(4):
        card = cube(f"Card {x}", (x, 0, 1 + x), (0.2, 0.2, 0), rotation_euler=(0.3 * x, 0, 0))
        kick(rigid(card, collision_shape=shape))
    assert played(120, *(f"Card {x}" for x in range(4)))[:, 2] == approx([0] * 4, abs=0.01)


@pytest.mark.slow
def test_cubes_that_touch_a_plane_and_each_other_stand_still():
    floor()
    names = [body(f"Cube {i}", (0, 0, 0.5 + i)).name for i in range(5)]
    kick(bpy.context.object)
    np.testing.assert_allclose(played(120, *names)[:, :2], 0, atol=0.001)


def test_a_plane_stops_a_body_from_either_side():
    rigid(cube("Wall", size=(0, 30, 30)), type="PASSIVE")
    bpy.context.scene.use_gravity = False
    for side in (-1, 1):
        kick(body(f"Box {side}", (2 * side, 3 * side, 0)), (-3 * side, 0, 0))
    assert played(40, "Box -1", "Box 1")[:, 0] == approx([-0.5, 0.5], abs=0.03)


def test_keyframes_on_animated_are_named(out, capfd):
    box = body("Box", kinematic=True)
    box.keyframe_insert("rigid_body.kinematic")
    kick(box)
    export(out)
    assert "Box ignores its keyframes on Animated" in capfd.readouterr().out


def test_each_setting_that_would_change_blenders_own_simulation_is_named():
    scene, box = bpy.context.scene, body("Box")
    kick(box)
    joint = constraint(box, body("Post", (0, 0, 3)), (0, 0, 0))
    box.keyframe_insert("location")
    assert [*session_after_play().diagnostics(scene.session_uid)] == []
    ops.stop()
    box.keyframe_insert("rigid_body.friction")
    box.driver_add("rigid_body.mass").driver.expression = "2"
    joint.keyframe_insert("rigid_body_constraint.enabled")
    scene.keyframe_insert("gravity")
    scene.keyframe_insert("rigidbody_world.effector_weights.gravity")
    scene.rigidbody_world.time_scale = 0.5
    bpy.ops.object.effector_add(type="WIND")
    body("Hollow", collision_shape="COMPOUND")
    slanted = assign(body("Child"), rotation_euler=(1, 0, 0))
    slanted.parent = new_object("Stretched", scale=(1, 1, 2))
    found = [*session_after_play().diagnostics(scene.session_uid)]
    assert {each.code for each in found} == {"physics-unsupported"}
    wanted = ["Friction, Mass", "on Enabled", "scene's Gravity", "Speed", "Weights", "field Wind"]
    wanted += ["Hollow is a Compound Parent", "Child changes shape"]
    assert [sum(text in each.message for each in found) for text in wanted] == [1] * 8

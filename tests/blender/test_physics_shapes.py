"""Collision shapes and joints are those that the artist means, and follow edits."""

from itertools import pairwise
from math import pi

import bmesh
import bpy
import pytest
from mathutils import Matrix, Vector
from support.authoring import ops
from support.fidelity.building import assign, new_object
from support.inside import module
from support.rigid_bodies import (
    body,
    constraint,
    cube,
    export,
    places,
    played,
    rigid,
    simulate_from_frame_0,
    step,
)
from support.takes import session


@pytest.fixture(autouse=True)
def _uses_physics():
    simulate_from_frame_0(100)


def raised_by_nodes(owner):
    """Add Geometry Nodes that move a mesh by an input, and then by a node's own value."""
    group = bpy.data.node_groups.new("Raise", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    offset = group.interface.new_socket("Offset", socket_type="NodeSocketVector")
    kinds = ("NodeGroupInput", "GeometryNodeTransform", "GeometryNodeTransform", "NodeGroupOutput")
    nodes = [group.nodes.new(each) for each in kinds]
    for earlier, later in pairwise(nodes):
        group.links.new(earlier.outputs[0], later.inputs[0])
    group.links.new(nodes[0].outputs["Offset"], nodes[1].inputs["Translation"])
    modifier = assign(owner.modifiers.new("Raise", "NODES"), node_group=group)
    read = module("scene_map.modifier_sources").input_of
    return read(modifier, offset.identifier), nodes[2].inputs["Translation"].default_value


def edit_of(kind, stand):
    """Return an edit that makes the top of a stand 1 m higher."""
    if kind == "array":
        array = stand.modifiers.new("Array", "ARRAY")
        assign(array, count=1, relative_offset_displace=(0, 0, 1))
        return lambda: assign(array, count=2)
    if kind == "cutter":
        part = cube("Part", (0, 0, 0.4))
        assign(stand.modifiers.new("Add", "BOOLEAN"), object=part, operation="UNION")
        return lambda: part.data.transform(Matrix.Translation((0, 0, 1.1)))
    offset = raised_by_nodes(stand)[kind == "node"]
    return lambda: offset.__setitem__(2, 1.0)


@pytest.mark.parametrize("kind", ["array", "cutter", "input", "node"])
def test_the_timeline_follows_an_edit_of_what_shapes_a_body(kind):
    stand, scene = (
        body("Stand", (0, 0, 0.5), type="PASSIVE", mesh_source="FINAL"),
        bpy.context.scene,
    )
    edit, _ = edit_of(kind, stand), body("Box", (0, 0, 3))
    scene.flowgraph.follow_timeline = True
    scene.frame_set(100)
    assert places("Box")[0][2] == pytest.approx(1.5, abs=0.02)
    first = session()
    scene.frame_set(50)
    assert session() is first
    edit()
    stand.update_tag()
    bpy.context.view_layer.update()
    scene.frame_set(100)
    assert places("Box")[0][2] == pytest.approx(2.5, abs=0.02)


def test_the_timeline_follows_the_removal_of_faces():
    stand, scene = (
        body("Stand", (0, 0, 2), type="PASSIVE", collision_shape="MESH"),
        bpy.context.scene,
    )
    assign(body("Box", (0, 0, 3)), scale=(0.5,) * 3)
    scene.flowgraph.follow_timeline = True
    scene.frame_set(100)
    (opened := bmesh.new()).from_mesh(stand.data)
    lid = max(opened.faces, key=lambda each: each.calc_center_median().z)
    bmesh.ops.delete(opened, geom=[lid], context="FACES_ONLY")
    opened.to_mesh(stand.data)
    bpy.context.view_layer.update()
    scene.frame_set(99)
    assert places("Box")[0][2] == pytest.approx(1.75, abs=0.03)


@pytest.mark.parametrize("kind", ["array", "input"])
def test_play_follows_an_edit_of_a_bodys_modifier(kind):
    body("Box", (0, 0, 6))
    edit = edit_of(kind, body("Stand", (0, 0, 0.5), type="PASSIVE", mesh_source="FINAL"))
    ops.play()
    step(2)
    edit()
    step(150)
    assert places("Box")[0][2] == pytest.approx(2.5, abs=0.02)


@pytest.mark.parametrize("length", [1, 3])
def test_a_capsule_is_one_without_its_scale_applied(length):
    bpy.ops.mesh.primitive_cylinder_add(location=(0, 0, 2), rotation=(0, pi / 2, 0))
    bar = assign(bpy.context.object, scale=(0.3, 0.3, length))
    rigid(bar, type="PASSIVE", collision_shape="CAPSULE")
    assign(body("Box", (0.6 * length, 0, 2.5)), scale=(0.1,) * 3)
    assert played(60, "Box")[0] == pytest.approx((0.6 * length, 0, 2.35), abs=0.01)


def test_a_sphere_rolls_the_same_wherever_its_origin_is():
    bpy.data.objects["Floor"].rotation_euler.y = 0.01
    balls = []
    for height in (0, 0.5):
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5, location=(0, 9 * height, 0.5 - height))
        bpy.context.object.data.transform(Matrix.Translation((0, 0, height)))
        balls.append(rigid(bpy.context.object, collision_shape="SPHERE"))
    ops.play()
    step(300)
    bpy.context.view_layer.update()
    centred, based = balls[0].matrix_world.translation, balls[1].matrix_world @ Vector((0, 0, 0.5))
    assert centred.x > 0.5 and (based - centred)[:] == pytest.approx((0, 4.5, 0), abs=0.01)


def test_a_constraint_to_an_object_without_a_body_holds_nothing_and_is_named():
    constraint(body("Box", (0, 0, 3)), new_object("Hook"), (0, 0, 5), type="POINT")
    ops.play()
    step(90)
    (warning,) = session().assets[0].program.warnings
    assert warning.message.startswith("Constraint does not have two rigid bodies")
    assert places("Box")[0][2] == pytest.approx(0.5, abs=0.02)


def test_a_setting_that_is_out_of_range_is_named_with_its_object(glb):
    body("Moon", (0, 0, 9), mass=2e9)
    with pytest.raises(RuntimeError, match="Moon, mass: Expected"):
        export(glb)

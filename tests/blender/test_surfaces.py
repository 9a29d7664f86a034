"""Whatever has a surface can be clicked, and blocks clicks."""

import bpy
import pytest
from support.fidelity import building as make

ops = bpy.ops.flowgraph


def generated(name, as_instance, **properties):
    """Return an object whose only surface is a cube that Geometry Nodes make."""
    tree = bpy.data.node_groups.new("Cube", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    last = tree.nodes.new("GeometryNodeMeshCube")
    for kind in ["GeometryNodeGeometryToInstance"] * as_instance + ["NodeGroupOutput"]:
        source, last = last.outputs[0], tree.nodes.new(kind)
        tree.links.new(source, last.inputs[0])
    made = make.new_object(name, bpy.data.meshes.new(name), **properties)
    made.modifiers.new("Cube", "NODES").node_group = tree
    return made


def at_vertices(name, **properties):
    """Return an object without faces, which repeats its child at its one vertex."""
    (mesh := bpy.data.meshes.new(name)).from_pydata([(-5, 0, 0)], [], [])
    made = make.new_object(name, mesh, instance_type="VERTS", **properties)
    make.pyramid("Child", parent=made, location=(5, 0, 0))
    return made


SURFACES = {
    "instances at vertices": at_vertices,
    "text": make.text,
    "curve": make.pipe,
    "instance": lambda name, **p: make.instance(make.gather("Kit", [make.pyramid(name)]), **p),
    "nodes": lambda name, **p: generated(name, False, **p),
    "instances of nodes": lambda name, **p: generated(name, True, **p),
}


def is_hidden_by_a_click_on(button):
    lamp = make.pyramid("Lamp", location=(9, 0, 0))
    make.behave("TOGGLE", button, lamp)
    ops.step()
    ops.click(origin=(0.1, 0.1, 60), direction=(0, 0, -1))
    ops.step()
    return not lamp.visible_get()


@pytest.mark.parametrize("kind", SURFACES)
def test_a_surface_is_clicked(kind):
    assert is_hidden_by_a_click_on(SURFACES[kind]("Button"))


@pytest.mark.parametrize("kind", SURFACES)
def test_a_surface_blocks_a_click(kind):
    SURFACES[kind]("Lid", location=(0, 0, 5))
    assert not is_hidden_by_a_click_on(make.pyramid("Button"))


def without_text():
    bpy.ops.object.text_add()
    bpy.context.object.data.body = ""


def wire_mesh():
    bpy.ops.mesh.primitive_circle_add(radius=0.1)


def two_metaballs():
    for x in (7, 8):
        bpy.ops.object.metaball_add(location=(x, 7, 0))


@pytest.mark.parametrize(
    "add",
    [
        bpy.ops.curve.primitive_bezier_circle_add,
        bpy.ops.curve.primitive_nurbs_path_add,
        bpy.ops.surface.primitive_nurbs_surface_curve_add,
        *(without_text, wire_mesh, two_metaballs),
    ],
    ids=range(6),
)
def test_an_object_without_faces_is_not_in_the_way(add):
    add()
    bpy.context.object.location.z = 5
    assert is_hidden_by_a_click_on(make.pyramid("Button"))

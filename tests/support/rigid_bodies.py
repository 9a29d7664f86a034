"""Builds scenes with Blender's Rigid Body settings, and compares Play with a file."""

import bpy
import flowgraph_core as fg
import numpy as np
from support.authoring import add, behaviour, link
from support.fidelity.building import assign, behave, new_object, select
from support.fidelity.files import TO_BLENDER, PlayedFile
from support.inside import module

CORNERS = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
PHYSICS = "KHR_physics_rigid_bodies"
ops = bpy.ops.flowgraph


def cube(name, location=(0, 0, 0), size=(1, 1, 1), middle=(0, 0, 0), **properties):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((np.multiply(CORNERS, size) + middle).tolist(), [], FACES)
    return new_object(name, mesh, location=location, **properties)


def rigid(each, **settings):
    select(each)
    bpy.ops.rigidbody.object_add()
    assign(each.rigid_body, **settings)
    return each


def body(name, location=(0, 0, 0), **settings):
    return rigid(cube(name, location), **settings)


def floor(**settings):
    """A plane, as Add > Mesh makes it, with the shape that Blender gives it at first."""
    bpy.ops.mesh.primitive_plane_add()
    plane = assign(bpy.context.object, name="Floor", scale=(30, 30, 30))
    return rigid(plane, type="PASSIVE", **settings)


def constraint(first, second, location, rotation=(0, 0, 0), **settings):
    made = new_object("Constraint", location=location, rotation_euler=rotation)
    select(made)
    bpy.ops.rigidbody.constraint_add()
    assign(made.rigid_body_constraint, object1=first, object2=second, **settings)
    return made


def on(event, owner, kind, inputs=None, **settings):
    """Give an object a behaviour of two nodes, and return the second."""
    tree = behaviour(owner)
    action = add(tree, f"artist/{kind}", inputs, **settings)
    link(add(tree, f"artist/{event}"), 0, action, 0)
    return action


def kick(owner, impulse=(0, 0, 0), **inputs):
    return on("onStart", owner, "applyImpulse", {"impulse": impulse, **inputs})


def simulate_from_frame_0(end):
    """Add a floor and a behaviour that uses physics, and make a frame one step."""
    floor()
    kick(body("Kicked", (-9, -9, 0.5)))
    assign(bpy.context.scene, frame_start=0, frame_end=end).render.fps = 60


def places(*names):
    """Return where some objects are in the world."""
    bpy.context.view_layer.update()
    return np.array([bpy.data.objects[each].matrix_world.translation for each in names])


def places_in(player, *names):
    """Return where a file's nodes are, in Blender's axes."""
    known = [each.name for each in player.scene.nodes]
    matrices = (player.get(f"/nodes/{known.index(each)}/globalMatrix") for each in names)
    return np.array([each[12:15] for each in matrices]) @ TO_BLENDER.T


def step(count):
    for _ in range(count):
        module("playback.viewport").step()


def played(frames, *names):
    """Return where some objects are after Play has run for a while."""
    assert ops.play() == {"FINISHED"}
    step(frames)
    found = places(*names)
    ops.stop()
    return found


def run(path, frames, *names):
    player = fg.Player(fg.load(path))
    player.start()
    for _ in range(frames):
        player.tick()
    assert not player.stopped and not player.unhandled
    return places_in(player, *names)


def export(path, **options):
    assert bpy.ops.export_scene.gltf(filepath=str(path), **options) == {"FINISHED"}
    return PlayedFile(path)


def as_in_file(path, frames, *names, tolerance=2e-3):
    """Assert that Play and the exported file move some objects alike, and return their places."""
    found = played(frames, *names)
    np.testing.assert_allclose(run(export(path).path, frames, *names), found, atol=tolerance)
    return found


def physics_of(file, name):
    return next(n for n in file.nodes if n.get("name") == name)["extensions"][PHYSICS]


def tower(columns=3):
    """Return eight layers of bricks that lie crosswise on a floor. A click pushes each."""
    floor()
    first = rigid(cube("Brick 0.0", size=(0.5, 1.6, 0.4)), collision_shape="BOX")
    behave("PUSH", first)
    first.flowgraph_behaviours[0].field("Speed").value = 12
    bricks = [first, *(first.copy() for _ in range(8 * columns - 1))]
    for index, each in enumerate(bricks):
        level, place = divmod(index, columns)
        offset, is_turned = 0.55 * (place - (columns - 1) / 2), level % 2
        each.name, each.rotation_euler.z = f"Brick {level}.{place}", is_turned * np.pi / 2
        each.location = (0, offset, 0) if is_turned else (offset, 0, 0)
        each.location.z = 0.2 + 0.4 * level
        if index:
            bpy.context.scene.collection.objects.link(each)
    return bricks

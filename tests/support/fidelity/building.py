"""The objects, rigs, materials and files that scenes are built from."""

from contextlib import contextmanager

import bpy
import numpy as np
from support import inside

CORNERS = [(-1, -0.6, -0.5), (1, -0.7, -0.5), (0.9, 0.6, -0.6), (-0.8, 0.7, -0.4), (0.3, 0.2, 0.9)]
FACES = [(0, 2, 1), (0, 3, 2), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)]
SHADINGS = ("plain", "texture", "tinted texture", "rgb", "stray node")


def select(active, *others):
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        each.select_set(each in (active, *others))
    bpy.context.view_layer.objects.active = active
    return active


def assign(target, /, **properties):
    for name, value in properties.items():
        setattr(target, name, value)
    return target


def new_object(name, data=None, **properties):
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return assign(made, **properties)


def pyramid(name, material=None, **properties):
    """Return a mesh object without any symmetry."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(CORNERS, [], FACES)
    mesh.uv_layers.new()
    if material:
        mesh.materials.append(material)
    return new_object(name, mesh, **properties)


def text(name, **properties):
    """Return a letter L, whose stem covers (0.1, 0.1)."""
    data = bpy.data.curves.new(name, "FONT")
    assign(data, body="L", size=3, extrude=0.2, resolution_u=1, offset_x=-0.25, offset_y=-0.3)
    return new_object(name, data, **properties)


def pipe(name, **properties):
    data = bpy.data.curves.new(name, "CURVE")
    assign(data, dimensions="3D", bevel_depth=0.4, bevel_resolution=0)
    points = data.splines.new("POLY").points
    points.add(2)
    for point, place in zip(points, [(-1, 0, 0), (0.5, 0, 0.2), (1, 1, 0.6)], strict=True):
        point.co = (*place, 1)
    return new_object(name, data, **properties)


def lamp(name, kind="SPOT", power=50, **properties):
    return new_object(name, assign(bpy.data.lights.new(name, kind), energy=power), **properties)


def scatter(owner, is_realised=True):
    """Give a mesh Geometry Nodes that put a small cube on each of its vertices."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("MeshCube", "SetMaterial", "InstanceOnPoints", "JoinGeometry", "RealizeInstances")
    cube, painted, instances, both, real = (tree.nodes.new(f"GeometryNode{each}") for each in kinds)
    given, result = (tree.nodes.new(f"NodeGroup{each}") for each in ("Input", "Output"))
    cube.inputs["Size"].default_value = (0.3, 0.4, 0.5)
    painted.inputs["Material"].default_value = owner.active_material
    for start, end in (
        (given, instances.inputs["Points"]),
        (cube, painted.inputs[0]),
        (painted, instances.inputs["Instance"]),
        (given, both.inputs[0]),
        (instances, both.inputs[0]),
        (both, real.inputs[0]),
        (real if is_realised else both, result.inputs[0]),
    ):
        tree.links.new(start.outputs[0], end)
    owner.modifiers.new("Scatter", "NODES").node_group = tree
    return owner


def keyframes(holder, attribute, end, frames=(1, 25)):
    """Animate a property from the value that it has."""
    start = getattr(holder, attribute)
    start = start if isinstance(start, float | bool) else start[:]
    for frame, value in ((frames[1], end), (frames[0], start)):
        setattr(holder, attribute, value)
        holder.keyframe_insert(attribute, frame=frame)


def push_down(block):
    """Make a data-block's Action an NLA strip on a new track."""
    data = block.animation_data
    data.nla_tracks.new().strips.new("Strip", int(data.action.frame_range[0]), data.action)
    data.action = None


def grow_hair(owner, source):
    """Instance an object on three hairs."""
    owner.modifiers.new("Hair", "PARTICLE_SYSTEM")
    settings = owner.particle_systems[0].settings
    assign(settings, type="HAIR", count=3, render_type="OBJECT", instance_object=source)
    return owner


def add_shape_keys(owner):
    """Return two new shape keys, Smile and Frown."""
    owner.shape_key_add(name="Basis")
    smile, frown = (owner.shape_key_add(name=name, from_mix=False) for name in ("Smile", "Frown"))
    smile.data[4].co.z += 1.5
    frown.data[0].co.y -= 1
    smile.value = frown.value = 0
    return smile, frown


@contextmanager
def edit_bones(armature):
    select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield armature.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def rig(name, material=None):
    """Return an armature with the chain Hip, Knee, Foot and the bone Goal, and its skinned mesh."""
    armature = new_object(name, bpy.data.armatures.new(name))
    joints = [(0, 0, -0.5), (0.1, 0.3, 0.2), (0, 0.2, 0.9), (0.2, -0.2, 1.4)]
    with edit_bones(armature) as bones:
        above = None
        for place, bone in enumerate(("Hip", "Knee", "Foot")):
            head, tail = joints[place : place + 2]
            above = assign(bones.new(bone), head=head, tail=tail, roll=place / 2, parent=above)
        assign(bones.new("Goal"), head=joints[3], tail=(1, 0, 1.4), use_deform=False)
    skin = pyramid(f"{name} Skin", material, parent=armature)
    weights = {"Hip": {0: 1, 1: 1, 2: 0.25}, "Knee": {2: 0.75, 3: 1}, "Foot": {4: 1}}
    for bone, shares in weights.items():
        group = skin.vertex_groups.new(name=bone)
        for vertex, share in shares.items():
            group.add([vertex], share, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    return armature, skin


def reach_for_goal(armature):
    assign(armature.pose.bones["Foot"].constraints.new("IK"), target=armature, subtarget="Goal")


def drive(follower, leader):
    """Make the height of one object follow the X of another."""
    driver = follower.driver_add("location", 2).driver
    driver.type = "SUM"
    assign(driver.variables.new().targets[0], id=leader, data_path="location[0]")


def paint(shading="plain", colour=(0.1, 0.4, 0.3, 1)):
    material = bpy.data.materials.new("Paint")
    if material.node_tree is None:
        material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    base = base_colour(material)
    base.default_value = colour
    if shading == "stray node":
        nodes.new("ShaderNodeEmission")
    elif shading == "rgb":
        source = assign(nodes.new("ShaderNodeRGB").outputs[0], default_value=colour)
        links.new(source, base)
    elif shading != "plain":
        image = assign(bpy.data.images.new("Grain", 2, 2), generated_color=(0.6, 0.5, 0.4, 1))
        source = assign(nodes.new("ShaderNodeTexImage"), image=image).outputs[0]
        if shading == "tinted texture":
            mix = assign(nodes.new("ShaderNodeMix"), data_type="RGBA", blend_type="MULTIPLY")
            mix.inputs[0].default_value, mix.inputs[7].default_value = 1, colour
            links.new(source, mix.inputs[6])
            source = mix.outputs[2]
        links.new(source, base)
    return material


def base_colour(material):
    return material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]


def gather(name, objects):
    """Move objects into a new collection that is in no scene."""
    collection = bpy.data.collections.new(name)
    for each in objects:
        for holder in each.users_collection:
            holder.objects.unlink(each)
        collection.objects.link(each)
    return collection


def instance(collection, **properties):
    return new_object(
        "Instance", instance_type="COLLECTION", instance_collection=collection, **properties
    )


def behave(kind, active, *others):
    select(active, *others)
    assert bpy.ops.flowgraph.add_behaviour(kind=kind) == {"FINISHED"}


def import_file(path):
    """Return the imported objects that have no parent."""
    known = set(bpy.data.objects)
    assert bpy.ops.import_scene.gltf(filepath=str(path)) == {"FINISHED"}
    new = (each for each in bpy.context.scene.objects if each not in known)
    return [each for each in new if each.visible_get() and not each.parent]


def export_options():
    """Return the options that keep all that the scene shows: poses, modifiers and lights."""
    bpy.context.view_layer.update()
    bones = (bone for each in bpy.data.objects if each.pose for bone in each.pose.bones)
    at_rest = all(np.allclose(each.matrix, each.bone.matrix_local, 0, 1e-4) for each in bones)
    modifiers = {each.type for one in bpy.data.objects for each in one.modifiers}
    return {
        "export_rest_position_armature": at_rest,
        "export_apply": bool(modifiers - {"ARMATURE"}),
        "export_lights": bool(bpy.data.lights),
    }


def export_and_clear(path):
    bpy.ops.export_scene.gltf(filepath=str(path), **export_options())
    inside.reset()
    return path


def reimport(path):
    """Replace the scene by the import of its export, and return the top objects."""
    return import_file(export_and_clear(path))


def save_and_clear(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    inside.reset()
    return path


def load_collection(path, name, link):
    """Link or append a collection, without putting it in the scene."""
    with bpy.data.libraries.load(str(path), link=link) as (_, wanted):
        wanted.collections = [name]
    return wanted.collections[0]

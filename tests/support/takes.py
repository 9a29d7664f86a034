"""Scenes of each kind that a take has to show, and what a render would see of them."""

from random import Random

import bpy
from mathutils import Vector
from support.authoring import add, behaviour, cube, key, link, ops
from support.fidelity import building, modifiers
from support.inside import assert_alike, look, module, step
from support.watching import push_down

LAST_FRAME = 24


def session():
    return module("playback.current_session").state.session


def on_click(holder, kind, inputs=None, **settings):
    """Give an object a behaviour that runs one node when it is clicked. Return that node."""
    tree = behaviour(holder)
    node = add(tree, f"artist/{kind}", inputs, **settings)
    link(add(tree, "artist/onClick"), 0, node, 0)
    return node


def click(x=0):
    ops.click(origin=(x, 0, 50))


def paint(name, colour, *objects):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
    for each in objects:
        each.data.materials.append(material)
    return material


def door():
    made = cube("Door")
    key(made, "location", {13: (0, 3, 0), 1: (0, 0, 0)})
    on_click(made, "playAction")
    return made


def follower():
    cube("Knob", location=(4, 0, 0)).constraints.new("CHILD_OF").target = door()
    driver = cube("Gauge", location=(-4, 0, 0)).driver_add("location", 2).driver
    driver.type, target = "AVERAGE", driver.variables.new().targets[0]
    target.id, target.data_path = bpy.data.objects["Door"], "location[1]"


def rig():
    bpy.ops.object.armature_add()
    armature = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name, head, parent in (("Arm", 1, "Bone"), ("Hand", 2, "Arm"), ("Control", 2, "")):
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = (0, 0, head), (0, 0.1, head + 1), bones.get(parent)
    bones["Hand"].use_inherit_rotation = False
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = cube("Skin", armature)
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    for name, vertices in (("Arm", range(4)), ("Hand", range(4, 8))):
        skin.vertex_groups.new(name=name).add(list(vertices), 1, "REPLACE")
    reach = armature.pose.bones["Arm"].constraints.new("IK")
    reach.target, reach.subtarget = armature, "Control"
    key(armature.pose.bones["Control"], "location", {13: (1, -1, 1), 1: (0, 0, 0)})
    on_click(armature, "playAction")


def rig_with_a_strip():
    rig()
    push_down(bpy.data.objects["Armature"])


def smooth_rig():
    rig()
    bpy.data.objects["Skin"].modifiers.new("Smooth", "SUBSURF")


def shared_tint():
    made = cube("Tile")
    material = paint("Paint", (1, 0, 0, 1), made, cube("Other", location=(4, 0, 0)))
    on_click(made, "setColour", {"colour": (0, 1, 0, 1)})
    return material


def textured_tint():
    tree = paint("Wood", (1, 1, 1, 1), made := cube("Tile")).node_tree
    image = tree.nodes.new("ShaderNodeTexImage")
    image.image = bpy.data.images.new("Grain", 2, 2)
    image.image.generated_color = (1, 1, 1, 1)
    tree.links.new(image.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    on_click(made, "setColour", {"colour": (0, 1, 0, 1)})


def switched():
    paint("Red", (1, 0, 0, 1), made := door())
    on_click(made, "switchMaterial", {"material": paint("Blue", (0, 0, 1, 1))})


def instances():
    paint("Paint", (1, 0, 0, 1), made := door())
    on_click(made, "setColour", {"colour": (0, 1, 0, 1)})
    instance_twice(made)


def instance_twice(made):
    kit = bpy.data.collections.new("Kit")
    made.users_collection[0].objects.unlink(made)
    kit.objects.link(made)
    for x in (0, 4):
        bpy.ops.object.collection_instance_add(collection="Kit", location=(x, 0, 0))


def partly_keyed():
    key(made := cube("Box"), "scale", {20: (1, 1, 2), 0: (1, 1, 1)})
    on_click(made, "moveBy", {"offset": (0, 2, 0)})


def overruled():
    made = cube("Mover")
    key(made, "location", {13: (0, 3, 0), 1: (0, 0, 0)})
    on_click(made, "moveBy", {"offset": (2, 0, 0)})


def hidden():
    on_click(cube("Box"), "showOrHide")


def tinted_and_switched():
    shared_tint()
    made, tree = bpy.data.objects["Tile"], behaviour(bpy.data.objects["Tile"])
    last = add(tree, "artist/onClick"), 0
    for material in (paint("Blue", (0, 0, 1, 1)), None):
        wait = add(tree, "artist/wait", {"duration": 0.2})
        switch = add(tree, "artist/switchMaterial", {"material": material})
        link(*last, wait, 0)
        link(wait, "done", switch, 0)
        last = switch, 0
    made.rotation_euler.z = 0.3


def morphing_instances():
    made = cube("Face")
    made.shape_key_add()
    smile = made.shape_key_add(name="Smile")
    smile.data[0].co.y = -3
    key(smile, "value", {13: 1, 1: 0})
    on_click(made, "playAction")
    instance_twice(made)


def spinning():
    add(behaviour(cube("Wheel")), "artist/spin", {"speed": 9})


def held_modifiers():
    owner, source = cube("Owner"), cube("Source", location=(4, 1, 0))
    paint("Paint", (1, 0, 0, 1), owner, source)
    modifiers.mirror(owner, source)
    modifiers.nodes_by_collection(owner, source)
    on_click(owner, "moveBy", {"offset": (0, 2, 0), "duration": 0.4})


def instance_and_original():
    key(made := cube("Door"), "location", {13: (0, 3, 0), 1: (0, 0, 0)})
    instance_twice(made)
    bpy.context.scene.collection.children.link(made.users_collection[0])
    for each in bpy.data.objects:
        each.location.x += 8 * bool(each.instance_collection)
    on_click(cube("Button", location=(0, 0, 4)), "playAction", {"object": made})


def hair():
    ground = building.grow_hair(
        cube("Ground", location=(-0.3, 0, 0)), cube("Blade", location=(8, 0, 0))
    )
    on_click(ground, "rotate", {"rotation": (1, 0, 0), "duration": 0.4})


def driven_shape_key():
    smile, _ = building.add_shape_keys(made := cube("Face"))
    smile.driver_add("value").driver.expression = "0.25"
    on_click(made, "setShapeKey", {"value": 1.0}, name=smile.name)


SCENES = [
    *(door, follower, smooth_rig, shared_tint, textured_tint),
    *(switched, instances, partly_keyed, overruled, hidden),
    *(rig_with_a_strip, instance_and_original, hair, driven_shape_key),
    *(tinted_and_switched, morphing_instances, spinning, held_modifiers),
]


def seen():
    """The corners and the materials of each visible mesh, whichever object shows it."""
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        shown = each.object
        if shown.type == "MESH" and (each.is_instance or shown.original.visible_get()):
            corners = [each.matrix_world @ vertex.co for vertex in shown.data.vertices]
            materials = (slot.material for slot in shown.material_slots if slot.material)
            looks = [part for material in materials for part in look(material)]
            place = round(sum(corners, Vector()).x / 16), each.matrix_world.median_scale < 0.5
            found.append((place, [*(c for corner in corners for c in corner), *looks]))
    return dict(enumerate(parts for _, parts in sorted(found, key=lambda each: each[0])))


def record(click_at=4):
    """Record a take with one click, at one step a frame. Return what Play showed at each frame."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.flowgraph.rate = 0, LAST_FRAME, scene.render.fps
    scene.frame_set(0)
    ops.play(record=True)
    shown = []
    for frame in range(LAST_FRAME + 1):
        shown.append(seen())
        if frame == click_at:
            click()
        step()
    ops.stop()
    return shown


def on_timeline():
    shown = {}
    for frame in Random(1).sample(range(LAST_FRAME + 1), LAST_FRAME + 1):
        bpy.context.scene.frame_set(frame)
        shown[frame] = seen()
    return [shown[frame] for frame in sorted(shown)]


def assert_same(actual, expected):
    for one, other in zip(actual, expected, strict=True):
        assert_alike(one, other)


def follow():
    bpy.context.scene.flowgraph.follow_timeline = True

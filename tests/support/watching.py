"""A graph that watches an object, and the ways in which the timeline may move one."""

import bpy
from support import inside, scenes

PLACE = "/nodes/0/translation"


def watcher(pointer=PLACE, type_="float3"):
    """Return a graph that keeps what it reads at a pointer in the variable `seen`."""
    return scenes.watch(scenes.named("A"), pointer, type_)


def slide(each, path="location", index=0, to=6.0):
    """Key a steady move from 0 at frame 0 to a value at frame 60."""
    for frame, value in ((0, 0.0), (60, to)):
        getattr(each, path)[index] = value
        each.keyframe_insert(path, index=index, frame=frame)
    for curve in inside.module("bindings.fcurves").action_curves(each.animation_data):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


def on_a_path(camera, as_parent=False):
    bpy.ops.curve.primitive_bezier_circle_add(radius=4)
    path = bpy.context.object
    path.data.use_path = True
    for frame, path.data.eval_time in ((1, 0), (40, 70)):
        path.data.keyframe_insert("eval_time", frame=frame)
    if as_parent:
        camera.parent = path
    else:
        camera.constraints.new("FOLLOW_PATH").target = path
    return path


def push_down(each):
    """Move an object's Action to an NLA strip that plays it at half the speed."""
    data = each.animation_data
    data.nla_tracks.new().strips.new("Strip", 3, data.action).scale = 2
    data.action = None
    return data.nla_tracks[0].strips[0]


def rig(kind, moved, target):
    """Have something other than its keyframes move an object. Return an edit of that."""
    if kind in ("path", "path parent"):
        point = on_a_path(moved, kind == "path parent").data.splines[0].bezier_points[1]
        return lambda: setattr(point, "co", (0, 6, 2))
    if kind == "strip":
        slide(moved)
        strip = push_down(moved)
        return lambda: setattr(strip, "use_reverse", True)
    if kind == "driver":
        driver, bpy.context.scene["speed"] = moved.driver_add("location", 0).driver, 0.25
        source = driver.variables.new().targets[0]
        source.id_type, source.id, source.data_path = "SCENE", bpy.context.scene, '["speed"]'
        driver.expression = "frame * var"
        return lambda: setattr(driver, "expression", "frame * var + 1")
    slide(target)
    if kind == "bone parent":
        bpy.ops.object.armature_add()
        moved.parent, moved.parent_type, moved.parent_bone = bpy.context.object, "BONE", "Bone"
        moved.parent.pose.bones[0].constraints.new("COPY_LOCATION").target = target
    else:
        moved.constraints.new(kind).target = target
    return lambda: setattr(target, "delta_location", (0, 0, 3))

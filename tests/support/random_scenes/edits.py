"""What an artist does to a scene after it has behaviours. An edit returns False if it cannot."""

import bpy
from support.fidelity import building
from support.fidelity.building import select
from support.random_scenes.ingredients import is_uniform, parent_in_place


def delete(_draw, target, _others):
    select(target)
    bpy.ops.object.delete()
    return True


def join(draw, target, others):
    meshes = [each for each in others if _is_own_mesh(each)]
    if not (_is_own_mesh(target) and meshes):
        return False
    select(target, draw.random.choice(meshes))
    bpy.ops.object.join()
    return True


def rename(draw, target, others):
    target.name = draw.random.choice(["Renamed", "Tür/1", *(each.name for each in others)])
    return True


def reparent(draw, target, others):
    parents = [e for e in others if is_uniform(e.matrix_world) and not _follows(e, target)]
    parents = [each for each in parents if not each.hide_render]
    if target.find_armature():
        return False
    if parents and draw.chance(0.75):
        parent_in_place(target, draw.random.choice(parents))
    else:
        select(target)
        bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    return True


def move(draw, target, _others):
    if target.animation_data or target.find_armature():
        return False
    target.location += draw.vector(3)
    setattr(target, *draw.rotation(target))
    return True


def apply_transform(_draw, target, _others):
    if not _is_own_mesh(target) or target.animation_data:
        return False
    select(target)
    bpy.ops.object.transform_apply()
    return True


def change_bones(draw, target, _others):
    if target.type != "ARMATURE" or target.data.users > 1 or target.data.library:
        return False
    with building.edit_bones(target) as bones:
        bone, way = draw.random.choice(bones), draw.random.choice(["add", "move", "name", "delete"])
        if way == "add":
            building.assign(bones.new("Toe"), tail=(0, 1, 1), parent=bone)
        elif way == "move":
            bone.tail += draw.vector(0.3)
        elif way == "name":
            bone.name = "Shin"
        elif len(bones) > 1:
            for each in bones:
                each.select = each.select_head = each.select_tail = each == bone
            bpy.ops.armature.delete()
    draw.notes.append(f"{way} a bone")
    return True


def change_shape_keys(draw, target, _others):
    keys = target.type == "MESH" and not target.data.library and target.data.shape_keys
    if not keys or len(keys.key_blocks) < 3:
        return False
    select(target).active_shape_key_index = 2
    way = draw.random.choice(["move", "name", "delete"])
    if way == "move":
        bpy.ops.object.shape_key_move(type="UP")
    elif way == "name":
        keys.key_blocks[1].name = "Grin"
    else:
        target.shape_key_remove(keys.key_blocks[draw.random.randint(1, 2)])
    draw.notes.append(f"{way} a shape key")
    return True


def replace_material(draw, target, _others):
    if not target.material_slots or target.data.library:
        return False
    target.material_slots[0].material = draw.material()
    return True


def duplicate(draw, target, _others):
    if target.find_armature():
        return False
    select(target, *target.children_recursive)
    bpy.ops.object.duplicate(linked=draw.chance(0.5))
    bpy.context.object.delta_location += draw.vector(4)
    return True


EDITS = [delete, join, rename, reparent, move, apply_transform, replace_material, duplicate]
EDITS += [change_bones, change_shape_keys] * 3


def _is_own_mesh(each):
    return each.type == "MESH" and each.data.users == 1 and not each.data.library


def _follows(each, leader):
    """Whether an object is placed by another, however indirectly."""
    drivers = each.animation_data.drivers if each.animation_data else ()
    above = [each.parent, *(getattr(one, "target", None) for one in each.constraints)]
    above += [curve.driver.variables[0].targets[0].id for curve in drivers]
    above += each.instance_collection.all_objects if each.instance_collection else ()
    return each == leader or any(_follows(one, leader) for one in above if one)


def edit(draw, spared, edits=EDITS):
    """Make one edit to a local object whose name is not among the spared."""
    bpy.context.view_layer.update()
    objects = [e for e in bpy.context.view_layer.objects if not (e.library or e.name in spared)]
    objects = sorted((each for each in objects if each.visible_get()), key=lambda each: each.name)
    for _ in range(10 if objects else 0):
        change, target = draw.random.choice(edits), draw.random.choice(objects)
        note = f"{change.__name__} {target.name}"
        if change(draw, target, [each for each in objects if each != target]):
            draw.notes.append(note)
            return

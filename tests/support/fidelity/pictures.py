"""What a scene shows, as coloured triangles."""

import bpy
import numpy as np
from support.fidelity.patches import PLAIN, WHITE, Patch, assert_same, difference, light_patch

__all__ = ["assert_same", "blender_picture", "difference", "timeline_picture"]


def blender_picture():
    """Return the patches of all that would render."""
    patches, looks = [], {None: PLAIN}
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        shown = each.object
        owners = [shown, each.parent] if each.is_instance else [shown]
        if any(owner.original.hide_render for owner in owners):
            continue
        if shown.type == "LIGHT":
            world, light = np.array(each.matrix_world), shown.data
            aim = -world[:3, 2] if light.type == "SPOT" else None
            patches.append(light_patch(shown.name, world[:3, 3], aim, light.color, light.energy))
        if shown.type != "MESH":
            continue
        mesh, world = shown.data, np.array(each.matrix_world)
        points = _array(mesh.vertices, "co", np.float32, 3) @ world[:3, :3].T + world[:3, 3]
        triangles = _array(mesh.loop_triangles, "vertices", np.int32, 3)
        slots = _array(mesh.loop_triangles, "material_index", np.int32, 1)[:, 0]
        materials = [slot.material and slot.material.original for slot in shown.material_slots]
        for slot in set(slots.tolist()):
            material = materials[min(slot, len(materials) - 1)] if materials else None
            if material not in looks:
                looks[material] = _look(material)
            patches.append(Patch(shown.name, points, triangles[slots == slot], looks[material]))
    return patches


def timeline_picture(frame):
    scene = bpy.context.scene
    current = scene.frame_current
    scene.frame_set(frame)
    picture = blender_picture()
    scene.frame_set(current)
    return picture


def _array(items, attribute, kind, width):
    values = np.empty((len(items), width), kind)
    items.foreach_get(attribute, values.ravel())
    return values


def _look(material):
    output = material.node_tree.get_output_node("ALL")
    shader, textures = output.inputs["Surface"].links[0].from_node, []
    base = _colour(shader.inputs["Base Color"], textures)
    glow = _colour(shader.inputs["Emission Color"], [])
    glow = glow * _colour(shader.inputs["Emission Strength"], [])
    return (*base, *glow, float(bool(textures)))


def _colour(socket, textures):
    """Work out a shader input. An image counts as white, and is added to `textures`."""
    source = socket.links[0].from_socket if socket.is_linked else socket
    node = source.node
    if source == socket or node.type in ("RGB", "VALUE"):
        return np.resize(np.array(source.default_value), 3)
    if node.type == "TEX_IMAGE":
        textures.append(node.image)
        return WHITE
    if node.type == "GROUP":
        return _colour(node.node_tree.nodes["Group Output"].inputs[source.name], textures)
    given = [_colour(each, textures) for each in node.inputs if each.enabled]
    if node.type == "REROUTE":
        return given[0]
    if node.type == "MATH" and node.operation == "MULTIPLY":
        return given[0] * given[1]
    assert node.type == "MIX" and node.blend_type in ("MIX", "MULTIPLY"), f"no rule for {node}"
    share, first, second = given
    return first + share * ((second if node.blend_type == "MIX" else first * second) - first)

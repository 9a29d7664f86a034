"""What a scene shows, as coloured triangles in Blender's world, and how two pictures differ."""

from typing import NamedTuple

import bpy
import numpy as np

TOLERANCE = 0.003
"""In metres, and in linear colour. It grows with a picture that reaches beyond 30 m."""
WHITE, BLACK = np.ones(3), np.zeros(3)
PLAIN = (*WHITE, *BLACK, 0.0)
"""The look of a surface without a material."""


class Patch(NamedTuple):
    """The triangles of one object that have one material."""

    name: str
    points: np.ndarray
    triangles: np.ndarray
    look: tuple[float, ...]
    """Base colour, emission, and 1 if a texture tints the base colour."""


def light_patch(name, place, aim, colour, watts):
    """Return a light as a triangle without area, which is a metre long if the light has an aim."""
    tip = place if aim is None else place + aim / (np.linalg.norm(aim) or 1)
    look = (*colour, watts / 100, 0, 0, 2)
    return Patch(name, np.array([place, tip]), np.array([[0, 1, 1]]), look)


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
    given = [_colour(each, textures) for each in node.inputs if each.enabled]
    if node.type == "REROUTE":
        return given[0]
    if node.type == "MATH" and node.operation == "MULTIPLY":
        return given[0] * given[1]
    assert node.type == "MIX" and node.blend_type in ("MIX", "MULTIPLY"), f"no rule for {node}"
    share, first, second = given
    return first + share * ((second if node.blend_type == "MIX" else first * second) - first)


def reach(picture):
    """Return the largest coordinate, which is not finite if any of them is not."""
    return np.max([0.0, *(abs(patch.points).max() for patch in picture)])


def difference(first, second):
    """Say how two pictures differ. The text is empty if they do not."""
    counts = [sum(len(patch.triangles) for patch in each) for each in (first, second)]
    if counts[0] != counts[1]:
        names = [sorted(patch.name for patch in each) for each in (first, second)]
        return f"{counts[0]} triangles in {names[0]} against {counts[1]} in {names[1]}"
    allowed = TOLERANCE * max(1, reach(first) / 30)
    return _unmatched(first, second, allowed) or _unmatched(second, first, allowed)


def _corners(patch):
    points = patch.points[np.unique(patch.triangles)]
    return np.c_[points, np.tile(patch.look, (len(points), 1))]


def _gap(own, others):
    """Return how far the loneliest row of one array is from the nearest row of another."""
    own = own[:: 1 + len(own) // 300]
    squares = (own**2).sum(1)[:, None] + (others**2).sum(1) - 2 * own @ others.T
    return abs(squares.min(1).max()) ** 0.5


def _unmatched(picture, other, allowed):
    others = np.concatenate([np.empty((0, 3 + len(PLAIN))), *map(_corners, other)])
    for patch in picture:
        own = _corners(patch)
        if _gap(own, others) < allowed:
            continue
        if not (gap := _gap(own[:, :3], others[:, :3])) < allowed:
            return f"{patch.name} is {gap:.3g} m off"
        near = {each.look for each in other if _gap(own[:, :3], each.points) < allowed}
        return f"{patch.name} looks {np.round(patch.look, 3)} against {np.round([*near], 3)}"
    return ""


def assert_same(first, second, what):
    found = difference(first, second)
    assert not found, f"{what}: {found}"

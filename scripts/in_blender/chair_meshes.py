"""Builds the example's finished meshes: a chair, and the swatches and buttons before it."""

from collections.abc import Sequence
from math import radians
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

Point = Sequence[float]
SWATCHES = {
    "Teal": (0.02, 0.22, 0.26),
    "Ochre": (0.72, 0.36, 0.03),
    "Brick": (0.42, 0.05, 0.03),
    "Chalk": (0.7, 0.68, 0.62),
}
TEXELS, TILES_A_METRE = 128, 9
ROW = -0.82
"""The Y of the swatches."""
data: Any = bpy.data
context: Any = bpy.context


def texture(name: str, shades: Any) -> Any:
    """Return a packed grey image."""
    image = data.images.new(name, TEXELS, TEXELS)
    image.pixels = np.dstack([shades] * 3 + [np.ones_like(shades)]).ravel()
    image.pack()
    return image


def weave() -> Any:
    across, along = np.mgrid[:TEXELS, :TEXELS] * np.pi / 16
    is_warp = (np.floor(across / np.pi) + np.floor(along / np.pi)) % 2 == 0
    return texture("Weave", 0.55 + 0.45 * abs(np.sin(np.where(is_warp, across, along))))


def leather() -> Any:
    """Return cells that are darker along their borders, and that tile."""
    centres = np.random.default_rng(1).random((70, 2))
    apart = abs(np.dstack([*np.mgrid[:TEXELS, :TEXELS] / TEXELS])[:, :, None] - centres)
    nearest = np.sort(np.linalg.norm(np.minimum(apart, 1 - apart), axis=3))
    return texture("Leather", 0.7 + 0.22 * np.minimum((nearest[..., 1] - nearest[..., 0]) * 35, 1))


def material(
    name: str, colour: Point, roughness: float, metal: float = 0, image: Any = None
) -> Any:
    made = data.materials.new(name)
    if made.node_tree is None:  # Before Blender 5.
        made.use_nodes = True
    nodes, links = made.node_tree.nodes, made.node_tree.links
    shader = nodes["Principled BSDF"].inputs
    made.diffuse_color = shader["Base Color"].default_value = (*colour, 1)
    shader["Roughness"].default_value, shader["Metallic"].default_value = roughness, metal
    if image:
        picture, tint = nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeMix")
        picture.image, picture.location, tint.location = image, (-520, 300), (-220, 300)
        tint.data_type, tint.blend_type = "RGBA", "MULTIPLY"
        tint.inputs[0].default_value, tint.inputs[7].default_value = 1, (*colour, 1)
        links.new(picture.outputs[0], tint.inputs[6])
        links.new(tint.outputs[2], shader["Base Color"])
    return made


def block(shape: Any, size: Point, bevel: float, place: Point = (0, 0, 0), tilt: float = 0) -> None:
    """Add a box with rounded edges to a mesh, tilted about X by some degrees."""
    matrix = Matrix.LocRotScale(place, Euler((radians(tilt), 0, 0)), size)
    corners = bmesh.ops.create_cube(shape, size=1, matrix=matrix)["verts"]
    edges = list(dict.fromkeys(edge for each in corners for edge in each.link_edges))
    bmesh.ops.bevel(shape, geom=edges, offset=bevel, segments=4, profile=0.5, affect="EDGES")


def rod(shape: Any, start: Point, end: Point, radii: tuple[float, float]) -> None:
    """Add a tapered rod to a mesh."""
    way = Vector(end) - Vector(start)
    matrix = Matrix.LocRotScale((Vector(start) + way / 2)[:], way.to_track_quat("Z"), None)
    bmesh.ops.create_cone(
        shape,
        cap_ends=True,
        segments=16,
        radius1=radii[0],
        radius2=radii[1],
        depth=way.length,
        matrix=matrix,
    )


def finish(name: str, shape: Any, paint: Any, place: Point = (0, 0, 0), parent: Any = None) -> Any:
    """Make an object of a mesh, smooth and with a texture projected from each side."""
    layer = shape.loops.layers.uv.new()
    shape.normal_update()
    for face in shape.faces:
        facing = max(range(3), key=lambda axis: abs(face.normal[axis]))
        for loop in face.loops:
            flat = [each for axis, each in enumerate(loop.vert.co) if axis != facing]
            loop[layer].uv = Vector(flat) * TILES_A_METRE
    mesh = data.meshes.new(name)
    shape.to_mesh(mesh)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=radians(50))
    mesh.materials.append(paint)
    return add(name, mesh, place, parent)


def add(name: str, content: Any, place: Point, parent: Any = None) -> Any:
    made = data.objects.new(name, content)
    made.location, made.parent = place, parent
    context.scene.collection.objects.link(made)
    return made


def build_chair(cover: Any) -> None:
    oak, steel = material("Oak", (0.36, 0.19, 0.07), 0.45), material("Steel", (0.6,) * 3, 0.25, 1)
    chair = add("Chair", None, (0, 0, 0))
    chair.empty_display_size, chair.rotation_euler.z = 0.3, radians(-25)
    block(shape := bmesh.new(), (0.5, 0.5, 0.11), 0.04)
    finish("Seat", shape, cover, (0, 0, 0.44), chair)
    block(shape := bmesh.new(), (0.5, 0.085, 0.34), 0.038, tilt=-12)
    finish("Back", shape, cover, (0, 0.235, 0.73), chair)
    for side, x in (("Left", -1.0), ("Right", 1.0)):
        for end, y in (("Front", -1), ("Rear", 1)):
            rod(shape := bmesh.new(), (x * 0.045, y * 0.06, -0.4), (0, 0, 0), (0.012, 0.023))
            if y > 0:
                rod(shape, (0, 0, 0), (0, 0.105, 0.42), (0.023, 0.014))
            finish(f"Leg {end} {side}", shape, oak, (x * 0.19, y * 0.2, 0.4), chair)
    wooden, tubular = bmesh.new(), bmesh.new()
    for x in (-0.275, 0.275):
        block(wooden, (0.06, 0.46, 0.026), 0.011, (x, 0.03, 0.07))
        rod(wooden, (x * 0.92, -0.15, -0.16), (x, -0.13, 0.06), (0.018, 0.013))
        bends = [(x * 0.94, -0.2, -0.15), (x * 1.15, -0.22, 0.03), (x * 1.15, 0.14, 0.11)]
        for start, stop in zip(bends, [*bends[1:], (x * 0.9, 0.25, 0.17)], strict=True):
            rod(tubular, start, stop, (0.011, 0.011))
            bmesh.ops.create_icosphere(
                tubular, subdivisions=2, radius=0.0115, matrix=Matrix.Translation(start)
            )
    finish("Arms Oak", wooden, oak, (0, 0, 0.58), chair)
    finish("Arms Steel", tubular, steel, (0, 0, 0.58), chair)


def build_controls(covers: list[Any]) -> None:
    for place, (name, colour) in enumerate(SWATCHES.items()):
        bmesh.ops.create_uvsphere(shape := bmesh.new(), u_segments=24, v_segments=12, radius=0.055)
        finish(name, shape, material(name, colour, 0.5), (0.15 * place - 0.42, ROW, 0.055))
    for place, cover in enumerate(covers):
        block(shape := bmesh.new(), (0.14, 0.14, 0.05), 0.02)
        finish(cover.name, shape, cover, (0.18 * place + 0.22, ROW, 0.025))
    plate, ink = material("Button", (0.02, 0.022, 0.026), 0.6), material("Ink", (0.9,) * 3, 0.8)
    for name, x in (("Arms", -0.19), ("Explode", 0.19)):
        block(shape := bmesh.new(), (0.34, 0.13, 0.024), 0.01)
        button = finish(f"{name} Button", shape, plate, (x, ROW - 0.2, 0.012))
        text = data.curves.new(name, "FONT")
        text.body, text.size, text.align_x, text.align_y = name, 0.085, "CENTER", "CENTER"
        text.resolution_u = 3
        text.materials.append(ink)
        add(f"{name} Label", text, (0, 0, 0.013), button).hide_select = True


def build() -> None:
    """Fill an empty scene."""
    covers = [
        material("Weave", SWATCHES["Teal"], 0.9, image=weave()),
        material("Leather", (0.3, 0.1, 0.03), 0.38, image=leather()),
    ]
    build_chair(covers[0])
    build_controls(covers)
    camera = context.scene.camera = add("Camera", data.cameras.new("Camera"), (0.45, -4.5, 2.1))
    aim = Vector((0, -0.3, 0.33)) - camera.location
    camera.rotation_euler = aim.to_track_quat("-Z", "Y").to_euler()

"""Writes the example game. After `--` come its .blend, and the .gltf for the command line."""

import json
import site
import sys
from importlib import import_module
from math import pi
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bmesh
import bpy
from mathutils import Matrix

site.addsitedir(str(Path(__file__).parent))
behaviours = import_module("coin_run_behaviours")
operators: Any = bpy.ops
context: Any = bpy.context

LEVELS = {
    "Meadow": """
        ..........................
        ..........................
        ..........................
        ..........................
        ..........................
        #........................#
        #..................o.....#
        #..............o.........#
        #..H..................D..#
        ##...o.o.....#############
        ##########################
        ##########################
    """,
    "Cave": """
        ##########################
        ##########################
        ####.....######......#####
        #.........###............#
        #........................#
        #.............o..........#
        #........................#
        #.H..o..o..........o..G..#
        ###########.....##########
        ##########################
        ##########################
        ##########################
    """,
}
NAMES = {"#": "Ground", "H": "Hero", "o": "Coin", "D": "Door", "G": "Goal"}
LOOKS = {
    "Ground": ((1, 1, 1), (0.2, 0.42, 0.16)),
    "Hero": ((1, 1, 1), (0.9, 0.25, 0.15)),
    "Coin": ((0.6, 0.15, 0.6), (1.0, 0.7, 0.05)),
    "Door": ((0.8, 0.2, 3), (0.3, 0.25, 0.9)),
    "Goal": ((0.8, 0.2, 3), (0.1, 0.8, 0.8)),
    "Propeller": ((0.9, 1.2, 0.12), (0.95, 0.95, 0.95)),
}
"""By type: the size of its mesh, and its colour."""


def add(name: str, collection: bpy.types.Collection, x: float, z: float) -> Any:
    """Add an object, which shares its mesh with the others of its type."""
    if name not in bpy.data.meshes:
        (size, colour), shape = LOOKS[name], bmesh.new()
        scale = Matrix.Diagonal((*size, 1))
        if name == "Coin":
            pose = scale @ Matrix.Rotation(pi / 2, 4, "X")
            bmesh.ops.create_cone(
                shape, cap_ends=True, segments=16, radius1=0.5, radius2=0.5, depth=1, matrix=pose
            )
        else:
            bmesh.ops.create_cube(shape, size=1, matrix=scale)
        shape.to_mesh(mesh := bpy.data.meshes.new(name))
        mesh.materials.append(material := bpy.data.materials.new(name))
        material.diffuse_color = (*colour, 1)  # type: ignore[assignment]
    block = bpy.data.objects.new(name, bpy.data.meshes[name])
    block.location = x, 0, z
    collection.objects.link(block)
    return block


def add_collection(name: str, role: str) -> Any:
    collection: Any = bpy.data.collections.new(name)
    collection.flowgraph_role = role
    context.scene.collection.children.link(collection)
    return collection


def paste(name: str, workspace: Any, **body: object) -> Any:
    """Give behaviours and a body to the objects with a name, and return the first."""
    context.view_layer.update()
    for each in context.scene.objects:
        each.select_set(each.name.partition(".")[0] == name)
    first = context.view_layer.objects.active = context.scene.objects[name]
    with TemporaryDirectory() as folder:
        (path := Path(folder, "copy.json")).write_text(json.dumps(workspace.payload))
        operators.flowgraph.open_flowlab(filepath=str(path))
    for key, value in body.items():
        setattr(first.flowgraph_body, key, value)
    first.select_set(False)
    return first


def build() -> None:
    operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
    for title, picture in LEVELS.items():
        level = add_collection(title, "LEVEL")
        for row, line in enumerate(picture.split()):
            for column, mark in enumerate(line):
                if mark in NAMES:
                    add(NAMES[mark], level, column + 0.5, -row - 0.5)
    add("Propeller", add_collection("Templates", "TEMPLATES"), -2, -2)
    context.scene.collection.objects.link(bpy.data.objects.new("Scoreboard", None))
    width = len(LEVELS["Meadow"].split()[0])
    paste("Hero", behaviours.hero(width), shape="rectangle", friction=0)
    paste("Propeller", behaviours.propeller())
    for name in ("Coin", "Door", "Goal"):
        paste(name, getattr(behaviours, name.lower())(), solid=False)
    coins = sum(each.count("o") for each in LEVELS.values())
    board = paste("Scoreboard", behaviours.scoreboard(coins), solid=False, collisions=False)
    board.flowgraph_reset = "KEEP_BETWEEN_LEVELS"
    context.view_layer.layer_collection.children["Cave"].exclude = True
    scene = context.scene
    scene.render.resolution_x, scene.render.resolution_y = 1024, 768
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = 0.6, 0.75, 0.9
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if area.type == "VIEW_3D":
            space: Any = area.spaces.active
            view, space.show_region_ui = space.region_3d, True
            view.view_perspective, view.view_rotation = "ORTHO", (0.5**0.5, 0.5**0.5, 0, 0)
            view.view_location, view.view_distance = (width / 2, 0, -6), 26


if __name__ == "__main__":
    blend, game = sys.argv[-2:]
    build()
    operators.flowgraph.export_flowlab(filepath=game)
    context.preferences.filepaths.save_version = 0
    operators.wm.save_as_mainfile(filepath=blend, compress=True)

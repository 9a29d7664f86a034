"""Prints how long Play takes to start and to follow an edit, in processor time, as JSON."""

import gc
import json
import os
import site
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import bpy

site.addsitedir(str(Path(__file__).parents[1]))
scenes = import_module("in_blender.measure_scenes")
door = import_module("benchmarks.door").door
EXTENSION = "bl_ext.user_default.flowgraph"
FLOCKING = Path(os.environ["FLOWGRAPH_CORPUS"], "khronos", "models", "Flocking.glb")
operators: Any = bpy.ops
context: Any = bpy.context


def addon(name: str) -> Any:
    return import_module(f"{EXTENSION}.flowgraph_addon.{name}")


def door_tree() -> Any:
    model = import_module(f"{EXTENSION}.core.authoring.model")
    return addon("nodes.writing").make_tree(door(model))


def doors(count: int) -> Any:
    """Give some cubes one behaviour of 30 nodes, and return its tree."""
    tree = door_tree()
    for each in scenes.cubes(count):
        addon("nodes.behaviours").add_behaviour(each, tree)
    return tree


def one_among_doors() -> Any:
    """Give one of 1,000 such cubes a further behaviour of that size, and return its tree."""
    doors(1_000)
    return addon("nodes.behaviours").add_behaviour(context.object, door_tree()).tree


def flocking() -> Any:
    """Import Flocking, make trees of it by an edit, and return the outermost."""
    operators.import_scene.gltf(filepath=str(FLOCKING))
    operators.flowgraph.open_editor()
    tree = addon("editor.areas").trees_for(addon("editor.editor_state").opened.current)[0]
    tree.nodes.new(addon("nodes.node_data").node_idname("artist/value"))
    addon("editor.watcher").update(context)
    return tree


def measure(tree: Any, is_debugged: bool) -> dict[str, float]:
    """Time Play's start, and each kind of edit up to the end of the next step."""
    sockets = (each for node in tree.nodes for each in node.inputs if not each.is_linked)
    number = next(each for each in sockets if getattr(each, "value_type", "") == "float")

    def play() -> None:
        operators.flowgraph.play()
        look()

    def look() -> None:
        if is_debugged:
            addon("editor.watcher").update(context)

    def step() -> None:
        operators.flowgraph.step()
        look()

    def change_value() -> None:
        number.value += 0.125
        step()

    def change_link() -> None:
        ends = tree.links[0].from_socket, tree.links[0].to_socket
        tree.links.remove(tree.links[0])
        step()
        tree.links.new(*ends)
        step()

    def add_node(kind: str) -> None:
        node = tree.nodes.new(addon("nodes.node_data").node_idname(f"artist/{kind}"))
        node.inputs["Object"].value = spare
        step()
        added.append(node)

    spare, added = bpy.data.objects.new("Spare", None), list[Any]()
    context.scene.collection.objects.link(spare)
    context.window_manager.flowgraph.attach = is_debugged
    if is_debugged:
        operators.flowgraph.open_editor()
    context.view_layer.update()
    gc.collect()  # What the measurement before has left behind.
    found = {"Play starts": scenes.milliseconds(play)}
    found["A step without an edit"] = median(scenes.milliseconds(step) for _ in range(5))
    found["A value is edited"] = median(scenes.milliseconds(change_value) for _ in range(5))
    found["A link is edited"] = median(scenes.milliseconds(change_link) for _ in range(5)) / 2
    found["A node gets a new target"] = scenes.milliseconds(lambda: add_node("setScale"))
    found["An edit builds the program again"] = scenes.milliseconds(lambda: add_node("showOrHide"))
    found["Stop after those edits"] = scenes.milliseconds(operators.flowgraph.stop)
    for each in added:
        tree.nodes.remove(each)
    return found


SCENES = {
    "One object": lambda: doors(1),
    "100 objects": lambda: doors(100),
    "1,000 objects": lambda: doors(1_000),
    "One among 1,000": one_among_doors,
    "Flocking as trees": flocking,
}

if __name__ == "__main__":
    for name, build in SCENES.items():
        operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
        tree = build()
        debugged = {f"{title}, editor open": ms for title, ms in measure(tree, True).items()}
        print("ROW", json.dumps({"Asset": name, **measure(tree, False), **debugged}), flush=True)

"""Prints what behaviours cost on scenes made in Blender, beside Blender's own costs, as JSON."""

import json
import site
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from time import process_time
from typing import Any

import bpy

site.addsitedir(str(Path(__file__).parents[1]))
operators: Any = bpy.ops
context: Any = bpy.context
FRAMES = 100


def milliseconds(work: Callable[[], object]) -> float:
    began = process_time()
    work()
    return 1000 * (process_time() - began)


def cubes(count: int) -> list[Any]:
    """Return cubes on a grid, which share a mesh and a material."""
    operators.mesh.primitive_cube_add(size=1)
    first = context.object
    first.data.materials.append(material := bpy.data.materials.new("Paint"))
    material.use_nodes = True
    made = [first, *(first.copy() for _ in range(count - 1))]
    for index, each in enumerate(made[1:], 1):
        each.location = 2 * (index % 100), 2 * (index // 100), 0
        context.collection.objects.link(each)
        each.select_set(False)
    return made


def behave(kind: str, first: Any, *others: Any) -> None:
    """Give the first object a ready-made behaviour, and let the others share it."""
    behaviours = import_module("bl_ext.user_default.flowgraph.flowgraph_addon.nodes.behaviours")
    context.view_layer.objects.active = first
    operators.flowgraph.add_behaviour(kind=kind)
    for each in others:
        behaviours.copy_behaviour(first.flowgraph_behaviours[-1], each)


def key(holder: Any, height: float = 1.0) -> None:
    for frame, z in ((FRAMES, height), (1, 0.0)):
        holder.location.z = z
        holder.keyframe_insert("location", frame=frame)


def one_among_many() -> None:
    key(door := cubes(10_000)[0])
    behave("PLAY", door)


def many_that_glow() -> None:
    behave("GLOW", *cubes(1_000))


def many_with_an_action() -> None:
    first, *others = cubes(1_000)
    key(first)
    for each in others:
        each.delta_location, each.location = each.location, (0, 0, 0)
        each.animation_data_create().action = first.animation_data.action
    behave("PLAY", first, *others)


def instances() -> None:
    key(door := cubes(1)[0])
    behave("PLAY", door)
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(door)
    context.collection.objects.unlink(door)
    for index in range(200):
        each = bpy.data.objects.new("Instance", None)
        each.instance_type, each.instance_collection = "COLLECTION", kit
        each.location.x = 2 * index
        context.collection.objects.link(each)


def rig() -> None:
    """Make an armature of 40 chains of five bones, each with IK to a keyed control bone."""
    (skin,) = cubes(1)
    operators.object.armature_add()
    armature = skin.parent = context.object
    operators.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for chain in range(40):
        parent = None
        for link in range(6):
            bone = bones.new(f"{chain} {link}")
            bone.head, bone.tail = (chain, 0.1 * link**2, link), (chain, 0.1 * link**2, link + 1)
            bone.parent, parent = parent if link < 5 else None, bone
    operators.object.mode_set(mode="OBJECT")
    for chain in range(40):
        reach = armature.pose.bones[f"{chain} 4"].constraints.new("IK")
        reach.target, reach.subtarget = armature, f"{chain} 5"
        key(armature.pose.bones[f"{chain} 5"])
    skin.select_set(False)
    behave("PLAY", armature)


SCENES = {
    "One door among 10,000 objects": one_among_many,
    "1,000 that glow": many_that_glow,
    "1,000 with one Action": many_with_an_action,
    "200 instances": instances,
    "240 bones with IK": rig,
}


def measure(path: str) -> dict[str, float]:
    def export() -> None:
        operators.export_scene.gltf(filepath=path)

    flowgraph, scene, found = operators.flowgraph, context.scene, {}
    context.view_layer.update()
    frames = range(1, FRAMES + 1)
    found["Blender plays 100 frames"] = milliseconds(lambda: [*map(scene.frame_set, frames)])
    scene.frame_set(1)
    scene.collection.children.link(bpy.data.collections.new("Empty"))
    found["Blender rebuilds its dependency graph"] = milliseconds(context.view_layer.update)
    found["Play starts"] = milliseconds(flowgraph.step)
    found["Click"] = milliseconds(lambda: flowgraph.click(origin=(0, 0, 50)))
    found["Stop"] = milliseconds(flowgraph.stop)
    context.view_layer.update()
    found["Play starts again"] = milliseconds(flowgraph.step)
    flowgraph.stop()
    found["Export"] = milliseconds(export)
    scene.flowgraph.enabled = False
    found["Export without the graph"] = milliseconds(export)
    return found


if __name__ == "__main__":
    for name, build in SCENES.items():
        operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
        build()
        with tempfile.TemporaryDirectory() as folder:
            print("ROW", json.dumps({"Asset": name, **measure(f"{folder}/scene.glb")}), flush=True)

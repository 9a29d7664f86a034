"""Builds scenes and behaviour trees inside Blender."""

from contextlib import contextmanager
from importlib import import_module

import bpy
import flowgraph_core as fg
from support.inside import EXTENSION, module

behaviours, node_data, reading, tree_data = (
    module(f"nodes.{name}") for name in ("behaviours", "node_data", "reading", "tree_data")
)
ops = bpy.ops.flowgraph


def behaviour(holder, name="Behaviour"):
    """Give an object or a scene a behaviour with an empty tree, and return the tree."""
    return behaviours.add_behaviour(holder, tree_data.new_tree(name)).tree


def add(tree, kind, inputs=None, **settings):
    """Add a node by its definition's id. `inputs` has constants by socket key."""
    node = tree.nodes.new(node_data.node_idname(kind))
    node.write_settings(settings)
    for name, value in (inputs or {}).items():
        socket(node.inputs, name).value = value
    return node


def socket(side, name):
    """One of a node's inputs or outputs, by its position, its key or its label."""
    if isinstance(name, int):
        return side[name]
    by_key = {getattr(each, "key", None): each for each in side}
    return by_key.get(name) or next(each for each in side if each.name == name)


def link(source, output, target, input_):
    start, end = socket(source.outputs, output), socket(target.inputs, input_)
    return source.id_data.links.new(start, end)


def plain(tree):
    return reading.read_tree(tree)


def faults(tree):
    """What the nodes of a tree show in red, by node name."""
    shown = {node.name: module("nodes.faults").fault_of(node) for node in tree.nodes}
    return {name: fault for name, fault in shown.items() if fault}


def logged(holder, steps=2):
    """What the behaviours of an object or a scene log, if they need no object."""
    compiler = import_module(f"{EXTENSION}.core.authoring.compiler")
    compiled = compiler.compile_behaviours(reading.uses_of(holder), compiler.AnyScene())
    assert not compiled.errors, compiled.errors
    builder = fg.Builder()
    builder.node("event/onStart")
    asset = builder.asset()
    asset.graphs[0] = compiled.graph
    player = fg.Player(asset)
    player.start()
    for _ in range(steps):
        player.tick()
    return [str(each) for each in player.outbox.drain() if isinstance(each, fg.LogLine)]


@contextmanager
def editing(tree):
    """Show a tree in a node editor, and make that the context."""
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    with bpy.context.temp_override(window=window, area=area):
        area.type = "NODE_EDITOR"
        space = area.spaces.active
        space.tree_type, space.node_tree = tree.bl_idname, tree
        with bpy.context.temp_override(region=area.regions[-1]):
            yield space


def select(tree, *nodes):
    module("library.tree_operator").select_only(tree, nodes)


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def cube(name, parent=None, **properties):
    bpy.ops.mesh.primitive_cube_add()
    made = bpy.context.object
    made.name, made.parent = name, parent
    for key, value in properties.items():
        setattr(made, key, value)
    return made


def activate(active, *others):
    for each in bpy.context.scene.objects:
        each.select_set(each in (active, *others))
    bpy.context.view_layer.objects.active = active


def key(block, attribute, values):
    for frame, value in values.items():
        setattr(block, attribute, value)
        block.keyframe_insert(attribute, frame=frame)
    return block.id_data.animation_data.action


def export(folder, frames=0, **options):
    """A player of the exported file, which has to be valid as it is."""
    bpy.ops.export_scene.gltf(filepath=str(folder / "out.glb"), **options)
    asset = fg.load(folder / "out.glb", strict=True)
    assert asset.diagnostics == []
    player = fg.Player(asset)
    player.start()
    for _ in range(frames):
        player.tick()
    return player


def pointer(player, name, path):
    return f"/nodes/{player.inputs.node_index(name)}/{path}"

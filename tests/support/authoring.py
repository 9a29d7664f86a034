"""Works the editor from inside Blender, through its tree and its operators."""

import bpy
import flowgraph_core as fg
from support.inside import module

desk, trees, watcher = (module(f"editor.{name}") for name in ("editor_state", "trees", "watcher"))
ops = bpy.ops.flowgraph


def look():
    """What the editor's timer does. Returns the tree's nodes, by index."""
    watcher.update(bpy.context)
    return {node.index: node for node in trees.own_nodes(trees.the_tree())}


def add(operation):
    ops.add_node(operation=operation)
    return look()[len(desk.opened.current.graph.nodes) - 1]


def link(source, output, target, input_):
    trees.the_tree().links.new(source.outputs[output], target.inputs[input_])
    look()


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


def export(folder, **options):
    """A player of the exported file, which has to be valid as it is."""
    bpy.ops.export_scene.gltf(filepath=str(folder / "out.glb"), **options)
    asset = fg.load(folder / "out.glb", strict=True)
    assert asset.diagnostics == []
    player = fg.Player(asset)
    player.start()
    return player


def pointer(player, name, path):
    return f"/nodes/{player.inputs.node_index(name)}/{path}"

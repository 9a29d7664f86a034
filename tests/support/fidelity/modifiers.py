"""Ways in which a modifier of one object reads another."""

import bpy
from support.fidelity.building import assign


def hook(owner, source):
    assign(owner.modifiers.new("Hook", "HOOK"), object=source).vertex_indices_set([4])


def mirror(owner, source):
    owner.modifiers.new("Mirror", "MIRROR").mirror_object = source


def boolean_with_collection(owner, source):
    modifier = owner.modifiers.new("Cut", "BOOLEAN")
    assign(modifier, operand_type="COLLECTION", collection=_collection_of(source))


def texture_in_the_world(owner, _source):
    texture = bpy.data.textures.new("Clouds", "CLOUDS")
    assign(owner.modifiers.new("Bumps", "DISPLACE"), texture=texture, texture_coords="GLOBAL")


def nodes_by_location(owner, source):
    """The object is chosen on its node, and gives its place in the world."""
    tree, info = _offset_by_object()
    info.inputs[0].default_value = source
    _use(owner, tree)


def nodes_by_own_location(owner, _source):
    tree, info = _offset_by_object()
    tree.links.new(tree.nodes.new("GeometryNodeSelfObject").outputs[0], info.inputs[0])
    _use(owner, tree)


def nodes_by_group(owner, source, space="RELATIVE"):
    """The object is an input of the modifier, and is read inside a group."""
    inner, given, _ = _joining("GeometryNodeObjectInfo", "Geometry", space, "NodeSocketObject")
    info = inner.nodes["Source"]
    inner.links.new(given.outputs[1], info.inputs[0])
    tree, given, result = _tree("NodeSocketObject")
    group = assign(tree.nodes.new("GeometryNodeGroup"), node_tree=inner)
    reroute = tree.nodes.new("NodeReroute")
    tree.links.new(given.outputs[0], group.inputs[0])
    tree.links.new(given.outputs[1], reroute.inputs[0])
    tree.links.new(reroute.outputs[0], group.inputs[1])
    tree.links.new(group.outputs[0], result.inputs[0])
    modifier, key = _use(owner, tree), given.outputs[1].identifier
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, key).value = source
    else:
        modifier[key] = source
    owner.update_tag()


def nodes_by_switch(owner, source):
    """A Switch chooses between the owner itself and the object."""
    tree, info = _offset_by_object()
    switch = assign(tree.nodes.new("GeometryNodeSwitch"), input_type="OBJECT")
    switch.inputs["Switch"].default_value, switch.inputs["False"].default_value = False, source
    tree.links.new(tree.nodes.new("GeometryNodeSelfObject").outputs[0], switch.inputs["True"])
    tree.links.new(switch.outputs[0], info.inputs[0])
    _use(owner, tree)


def nodes_by_choosing_group(owner, source):
    """A group returns the object, which an Index Switch has chosen from the group's input."""
    inner, given, result = _tree("NodeSocketObject")
    inner.interface.new_socket("Chosen", in_out="OUTPUT", socket_type="NodeSocketObject")
    switch = assign(inner.nodes.new("GeometryNodeIndexSwitch"), data_type="OBJECT")
    switch.inputs["Index"].default_value = 1
    inner.links.new(given.outputs[1], switch.inputs["1"])
    inner.links.new(switch.outputs[0], result.inputs["Chosen"])
    tree, info = _offset_by_object()
    group = assign(tree.nodes.new("GeometryNodeGroup"), node_tree=inner)
    group.inputs[1].default_value = source
    tree.links.new(group.outputs["Chosen"], info.inputs[0])
    _use(owner, tree)


def nodes_by_repeat_zone(owner, source):
    """The object passes through a zone."""
    tree, info = _offset_by_object()
    start, end = (tree.nodes.new(f"GeometryNodeRepeat{each}") for each in ("Input", "Output"))
    start.pair_with_output(end)
    end.repeat_items.new("OBJECT", "Read")
    start.inputs["Read"].default_value = source
    tree.links.new(start.outputs["Read"], end.inputs["Read"])
    tree.links.new(end.outputs["Read"], info.inputs[0])
    _use(owner, tree)


def nodes_by_collection(owner, source):
    tree, _, _ = _joining("GeometryNodeCollectionInfo", "Instances", "RELATIVE")
    tree.nodes["Source"].inputs[0].default_value = _collection_of(source)
    _use(owner, tree)


def nodes_by_bone(owner, armature):
    """The vertices move as far as the armature's knee is from its origin."""
    tree, move = _offset()
    info, parts = map(tree.nodes.new, ("GeometryNodeBoneInfo", "FunctionNodeSeparateTransform"))
    info.inputs[0].default_value, info.inputs[1].default_value = armature, "Knee"
    tree.links.new(info.outputs["Pose"], parts.inputs[0])
    tree.links.new(parts.outputs["Translation"], move)
    _use(owner, tree)


def nodes_by_lens(owner, camera):
    """The vertices move by a tenth of the camera's focal length."""
    tree, move = _offset()
    info, tenth = map(tree.nodes.new, ("GeometryNodeCameraInfo", "ShaderNodeMath"))
    info.inputs[0].default_value = camera
    assign(tenth, operation="DIVIDE").inputs[1].default_value = 10
    tree.links.new(info.outputs["Focal Length"], tenth.inputs[0])
    tree.links.new(tenth.outputs[0], move)
    _use(owner, tree)


def _collection_of(source):
    collection = bpy.data.collections.new("Sources")
    collection.objects.link(source)
    return collection


def _tree(*inputs):
    tree = bpy.data.node_groups.new("Shape", "GeometryNodeTree")
    for side, kinds in (("INPUT", inputs), ("OUTPUT", ())):
        for kind in ("NodeSocketGeometry", *kinds):
            tree.interface.new_socket(kind, in_out=side, socket_type=kind)
    return tree, tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")


def _offset():
    """Return a tree that moves all vertices, and the input that says how far."""
    tree, given, result = _tree()
    move = tree.nodes.new("GeometryNodeSetPosition")
    tree.links.new(given.outputs[0], move.inputs[0])
    tree.links.new(move.outputs[0], result.inputs[0])
    return tree, move.inputs["Offset"]


def _offset_by_object():
    tree, move = _offset()
    info = tree.nodes.new("GeometryNodeObjectInfo")
    tree.links.new(info.outputs["Location"], move)
    return tree, info


def _joining(kind, output, space, *inputs):
    """Return a tree that adds the geometry of a node, called Source, to its own."""
    tree, given, result = _tree(*inputs)
    info = assign(tree.nodes.new(kind), name="Source", transform_space=space)
    kinds = ("JoinGeometry", "RealizeInstances", "SetPosition")
    both, real, lift = (tree.nodes.new(f"GeometryNode{each}") for each in kinds)
    lift.inputs["Offset"].default_value = (0, 0, 0.2)
    for start, end in (
        (given.outputs[0], both.inputs[0]),
        (info.outputs[output], both.inputs[0]),
        (both.outputs[0], real.inputs[0]),
        (real.outputs[0], lift.inputs[0]),
        (lift.outputs[0], result.inputs[0]),
    ):
        tree.links.new(start, end)
    return tree, given, result


def _use(owner, tree):
    return assign(owner.modifiers.new("Nodes", "NODES"), node_group=tree)


MODIFIERS = [
    *(hook, mirror, boolean_with_collection, texture_in_the_world),
    *(nodes_by_location, nodes_by_own_location, nodes_by_group, nodes_by_collection),
    *(nodes_by_switch, nodes_by_choosing_group, nodes_by_repeat_zone),
]

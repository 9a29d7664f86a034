"""Finds the other objects from which modifiers, Geometry Nodes included, shape a mesh."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, Node, NodeTree, Object

PLACED_FIELDS = (
    *("object", "mirror_object", "offset_object", "origin", "object_from", "object_to"),
    *("target", "auxiliary_target", "start_position_object", "collection"),
    *("texture_coords_object", "mask_tex_map_object"),
)
"""The properties by which a modifier names something whose place matters."""
SHAPE_FIELDS = ("curve", "start_cap", "end_cap")
"""Those by which it names an object of which only the shape matters."""
TEXTURE_SPACE, PARTICLES = "texture_coords", "particle_system"
CURVE_FIELDS = ("follow_curve", "bevel_object", "taper_object")
"""The properties by which a text or curve names a curve that shapes it, as a modifier would."""
INFO_NODES = {f"GeometryNode{each}Info" for each in ("Object", "Collection", "Bone", "Camera")}
BLOCK_SOCKETS = ("OBJECT", "COLLECTION", "BUNDLE")
"""The types of the sockets through which an object or collection can reach one of those."""
NodePath = tuple[str, ...]
"""The names of some group nodes, each inside the one before."""


class InputAddress(NamedTuple):
    """An input socket in a modifier's node tree."""

    groups: NodePath
    node: str
    position: int


class Space(Enum):
    """How the place of a source matters."""

    NONE = auto()
    RELATIVE = auto()
    """As it is seen from the modifier's owner."""
    WORLD = auto()
    OWN = auto()
    """Only its own transform does, without its parents'."""


class ModifierSource(NamedTuple):
    """An object or collection that a modifier reads. It may be the modifier's owner."""

    modifier: str
    """Its name, which is empty for the settings of a text or curve."""
    address: str | InputAddress
    """The path of the property that names it, or the last node input that can get nothing else."""
    block: Object | Collection
    space: Space

    @property
    def may_instance(self) -> bool:
        """Whether particles or Geometry Nodes read it."""
        return self.address == PARTICLES or not isinstance(self.address, str)

    @property
    def objects(self) -> list[Object]:
        return [self.block] if isinstance(self.block, Object) else list(self.block.all_objects)


Given = Object | Collection | str | None
"""What an input gets, or the identifier of the modifier's input that says so. None is the owner."""
Nodes = tuple[Node, ...]
"""Some group nodes, each inside the one before, and perhaps a node inside the last."""


class ModifierSources:
    """Reads each node tree once. It must not be kept across an edit."""

    def __init__(self) -> None:
        self._by_tree: dict[NodeTree, list[tuple[InputAddress, Given, Space]]] = {}
        self._info_nodes_by_tree: dict[NodeTree, list[Nodes]] = {}

    def of(self, owner: Object) -> list[ModifierSource]:
        """Return what an object's modifiers read, but for the armatures that skin it."""
        shown = (each for each in owner.modifiers if each.show_viewport and each.type != "ARMATURE")
        found = [source for each in shown for source in self._of_modifier(owner, each)]
        for name in CURVE_FIELDS if owner.type in ("CURVE", "FONT") else ():
            if curve := getattr(owner.data, name, None):
                space = Space.RELATIVE if name == "follow_curve" else Space.OWN
                found.append(ModifierSource("", name, curve, space))
        return found

    def _of_modifier(self, owner: Object, modifier: Any) -> Iterator[ModifierSource]:
        for names, space in ((PLACED_FIELDS, Space.RELATIVE), (SHAPE_FIELDS, Space.NONE)):
            for name in names:
                if block := getattr(modifier, name, None):
                    yield ModifierSource(modifier.name, name, block, space)
        for at, each in enumerate(modifier.projectors if modifier.type == "UV_PROJECT" else ()):
            if each.object:
                address = f"projectors[{at}].object"
                yield ModifierSource(modifier.name, address, each.object, Space.RELATIVE)
        if getattr(modifier, TEXTURE_SPACE, "") == "GLOBAL" and modifier.texture:
            yield ModifierSource(modifier.name, TEXTURE_SPACE, owner, Space.WORLD)
        if modifier.type == "PARTICLE_SYSTEM":
            settings = modifier.particle_system.settings
            if shown := getattr(settings, f"instance_{settings.render_type.lower()}", None):
                yield ModifierSource(modifier.name, PARTICLES, owner, Space.WORLD)
                yield ModifierSource(modifier.name, PARTICLES, shown, Space.WORLD)
        tree = getattr(modifier, "node_group", None)
        for socket, given, space in self._read_by(tree) if tree else ():
            if block := input_of(modifier, given) if isinstance(given, str) else given or owner:
                yield ModifierSource(modifier.name, socket, block, space)

    def _read_by(self, tree: NodeTree) -> list[tuple[InputAddress, Given, Space]]:
        if tree not in self._by_tree:
            found = (
                (address, given, _space_of(nodes[-1]))
                for nodes in self._info_nodes(tree)
                for address, given in _given(nodes[-1].inputs[0], nodes[:-1], _address(nodes, 0))
            )
            # Where several nodes read through one input, the last says how its copy is placed.
            self._by_tree[tree] = sorted(found, key=lambda each: each[2] is not Space.NONE)
        return self._by_tree[tree]

    def _info_nodes(self, tree: Any) -> list[Nodes]:
        if tree not in self._info_nodes_by_tree:
            found = self._info_nodes_by_tree[tree] = list[Nodes]()
            for node in (each for each in tree.nodes if not each.mute):
                if node.bl_idname in INFO_NODES:
                    found.append((node,))
                elif node.type == "GROUP" and node.node_tree:
                    found += ((node, *inner) for inner in self._info_nodes(node.node_tree))
        return self._info_nodes_by_tree[tree]


def _space_of(node: Any) -> Space:
    if node.bl_idname == "GeometryNodeCameraInfo":
        return Space.NONE
    is_relative = node.transform_space == "RELATIVE"
    if node.type == "COLLECTION_INFO":
        separates, resets = (each.default_value and not each.is_linked for each in node.inputs[1:3])
        is_placed = not (separates and resets)
    else:
        is_placed = is_relative or any(e.is_linked and e.type != "GEOMETRY" for e in node.outputs)
    return Space.NONE if not is_placed else Space.RELATIVE if is_relative else Space.WORLD


def _given(
    socket: Any, groups: tuple[Any, ...], address: InputAddress
) -> Iterator[tuple[InputAddress, Given]]:
    """Yield all that an input may get. Behind a node that chooses, each has its own address."""
    links = [each for each in socket.links if not each.is_muted] if socket.is_linked else []
    if not links:
        if block := getattr(socket, "default_value", None):
            yield address, block
        return
    node, identifier = links[0].from_node, links[0].from_socket.identifier
    if node.type == "REROUTE":
        yield from _given(node.inputs[0], groups, address)
    elif node.type == "GROUP_INPUT" and groups:
        for each in (each for each in groups[-1].inputs if each.identifier == identifier):
            yield from _given(each, groups[:-1], address)
    elif node.type == "GROUP" and node.node_tree and not node.mute:
        ends = (e for e in node.node_tree.nodes if e.type == "GROUP_OUTPUT" and e.is_active_output)
        for each in (each for end in ends for each in end.inputs if each.identifier == identifier):
            yield from _given(each, (*groups, node), address)
    else:
        yield from ((address, each) for each in _made_by(node, identifier))
        for position, each in enumerate(node.inputs):
            if each.enabled and each.type in BLOCK_SOCKETS:
                yield from _given(each, groups, _address((*groups, node), position))


def _made_by(node: Any, output: str) -> list[Given]:
    """Return what a node gives without having got it from another."""
    if node.type == "GROUP_INPUT":
        return [output]
    if node.type == "SELF_OBJECT":
        return [None]
    if node.bl_idname == "GeometryNodeInputActiveCamera":
        return [camera] if bpy.context.scene and (camera := bpy.context.scene.camera) else []
    block = getattr(node, "object", None) or getattr(node, "collection", None)
    return [block] if block else []


def _address(nodes: Nodes, position: int) -> InputAddress:
    return InputAddress(tuple(each.name for each in nodes[:-1]), nodes[-1].name, position)


def input_of(modifier: Any, identifier: str) -> Any:
    """Return the value of a Geometry Nodes modifier's input. Blender 5.2 has moved those."""
    if hasattr(modifier, "properties"):
        return getattr(getattr(modifier.properties.inputs, identifier, None), "value", None)
    return modifier.get(identifier)

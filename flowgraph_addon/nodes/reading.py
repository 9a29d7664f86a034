"""Reads Blender's trees and Behaviours lists into plain data, and never writes to them."""

from collections.abc import Iterable
from functools import cache

from bpy.types import Node, NodeTree, Object

from ...core.authoring.model import (
    FLOW,
    GROUP,
    GROUP_INPUT,
    GROUP_OUTPUT,
    Instance,
    Tree,
    TreeLink,
    TreeNode,
    Use,
)
from .behaviours import Holder, behaviours_of
from .edits import TreeReading, state
from .links import FRAME, GROUP_INPUT_NODE, GROUP_OUTPUT_NODE, REROUTE, connections
from .node_data import GroupData, OperationNode
from .retargeting import with_overrides
from .sockets import interface_sockets, own_sockets
from .targets import target_of
from .tree_data import TreeData

__all__ = ["edit_count", "location_of", "read_tree", "target_of", "uses_of", "uses_of_all"]

ORIGIN = "origin"
"""The custom property of a node that holds `TreeNode.origin`."""
_Seen = dict[int, Tree | None]
"""By session_uid, the trees that one call has read, and None for those that it is reading."""


def edit_count() -> int:
    """Return a number that rises with each edit of a tree or a Behaviours list, and with undo."""
    return state.count


def read_tree(tree: NodeTree) -> Tree:
    """Return a tree as plain data. It is the same object until the tree or a group is edited."""
    assert isinstance(tree, TreeData)
    plain = _read_once(tree, {})
    assert plain is not None
    return plain


def uses_of(holder: Holder) -> list[Use]:
    """Return the unmuted behaviours of an object or a scene, in their order."""
    return uses_of_all([holder])


def uses_of_all(holders: Iterable[Holder], instance: Instance = ()) -> list[Use]:
    """Return the unmuted behaviours of some objects or scenes, within an instance."""
    uses, read = [], cache(read_tree)
    for holder in holders:
        owner = target_of(holder) if isinstance(holder, Object) else None
        for behaviour in behaviours_of(holder):
            if isinstance(chosen := behaviour.tree, TreeData) and not behaviour.mute:
                tree = with_overrides(read(chosen), holder)
                inputs = behaviour.plain_inputs({each.key: each.type for each in tree.inputs})
                uses.append(Use(tree, owner, inputs, instance, behaviour.name))
    return uses


def location_of(node: Node) -> tuple[float, float]:
    """Return a node's place in its tree. Its `location` is relative to its frame."""
    x, y = node.location[:]
    if node.parent is None:
        return x, y
    left, top = location_of(node.parent)
    return x + left, y + top


def _read_once(tree: TreeData, seen: _Seen) -> Tree | None:
    """Return None for a tree that is reached from inside itself."""
    uid = tree.session_uid
    if uid not in seen:
        seen[uid] = None
        appearance, kept = _appearance(tree), state.readings.get(uid)
        if kept is None or kept.appearance != appearance or _groups_differ(tree, kept, seen):
            plain = _refusal(tree) if tree.is_newer else _read(tree, seen)
            users = {node.group: node.name for node in plain.nodes if node.group}
            groups = {name: group for group, name in users.items()}
            kept = state.readings[uid] = TreeReading(plain, appearance, groups)
        seen[uid] = kept.plain
    return seen[uid]


def _appearance(tree: TreeData) -> tuple[object, ...]:
    places, muted = [0.0] * (2 * len(tree.nodes)), [False] * len(tree.links)
    tree.nodes.foreach_get("location", places)
    tree.links.foreach_get("is_muted", muted)
    return tree.name, tree.format_version, places, muted, [node.label for node in tree.nodes]


def _groups_differ(tree: TreeData, kept: TreeReading, seen: _Seen) -> bool:
    return any(_group(tree.nodes.get(name), seen) is not old for name, old in kept.groups.items())


def _group(node: Node | None, seen: _Seen) -> Tree | None:
    group = node.node_tree if isinstance(node, GroupData) else None
    return _read_once(group, seen) if isinstance(group, TreeData) and not group.is_missing else None


def _refusal(tree: TreeData) -> Tree:
    """Stand for a tree of a newer format with one node of no known kind, which is an error."""
    kind = f"format {tree.format_version}, which needs a newer Flowgraph"
    return Tree(tree.session_uid, tree.name, (TreeNode(tree.name, kind),))


def _read(tree: TreeData, seen: _Seen) -> Tree:
    nodes = [_node(node, seen) for node in tree.nodes if _counts(node)]
    names = {node.name for node in nodes}
    links = (
        TreeLink(start.name, output.key, end.name, input_.key)
        for start, output, end, input_ in connections(tree)
    )
    return Tree(
        tree.session_uid,
        tree.name,
        # Blender 4.2 and later keep nodes in the order of their making, whatever is selected.
        tuple(nodes),
        tuple(link for link in dict.fromkeys(links) if link.to_node in names),
        tuple(each.as_plain() for each in interface_sockets(tree, "INPUT")),
        tuple(each.as_plain() for each in interface_sockets(tree, "OUTPUT")),
        tuple(each.as_plain() for each in tree.variables),
        tuple(each.as_plain() for each in tree.events),
        tree.extras,
    )


def _counts(node: Node) -> bool:
    return node.bl_idname not in (REROUTE, FRAME) and getattr(node, "is_active_output", True)


def _node(node: Node, seen: _Seen) -> TreeNode:
    kinds = {GROUP_INPUT_NODE: GROUP_INPUT, GROUP_OUTPUT_NODE: GROUP_OUTPUT}
    kind = GROUP if isinstance(node, GroupData) else kinds.get(node.bl_idname, node.name)
    return TreeNode(
        node.name,
        node.definition.id if isinstance(node, OperationNode) else kind,
        node.read_settings() if isinstance(node, OperationNode) else {},
        {each.key: each.value for each in own_sockets(node.inputs) if each.value_type != FLOW},
        _group(node, seen),
        node.label,
        node.mute,
        location_of(node),
        node.get(ORIGIN, -1),
    )

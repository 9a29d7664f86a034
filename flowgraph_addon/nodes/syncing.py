"""Keeps a tree's sockets in step with its links, its interface and its declarations."""

from contextlib import suppress

from bpy.types import Node, NodeGroupOutput

from ...core.authoring.setting_text import read_pairs, write_pairs
from ...core.authoring.terms import TreeError
from . import behaviours
from .edits import paused
from .links import GROUP_INPUT_NODE, GROUP_OUTPUT_NODE
from .node_data import GroupData, OperationNode
from .sockets import interface_sockets, own_sockets
from .tree_data import (
    EVENT,
    FORMAT_VERSION,
    VARIABLE,
    TreeData,
    all_trees,
    declared_around,
)
from .type_following import follow_links

MORE = "more"
"""The setting in which a standard Set Variable lists further variables."""


def after_change(tree: TreeData) -> None:
    """Bring a tree up to date after a node, a link or its interface has changed."""
    if not tree.is_changeable:
        return
    with paused():
        if tree.format_version != FORMAT_VERSION:
            tree.format_version = FORMAT_VERSION
        follow_interface(tree)
        for node in tree.nodes:
            if isinstance(node, GroupData):
                node.refresh()
        follow_links(tree)


def follow_interface(tree: TreeData) -> None:
    """Give Group Input, Group Output and all that use a tree the sockets of its interface."""
    items = [*interface_sockets(tree, "INPUT"), *interface_sockets(tree, "OUTPUT")]
    types = {item.identifier: item.value_type for item in items}
    for node in tree.nodes:
        if node.bl_idname in (GROUP_INPUT_NODE, GROUP_OUTPUT_NODE):
            for socket in own_sockets(node.inputs) + own_sockets(node.outputs):
                socket.set_type(types.get(socket.identifier, socket.value_type))
    outputs = [node for node in tree.nodes if isinstance(node, NodeGroupOutput)]
    if outputs and not any(each.is_active_output for each in outputs):
        outputs[0].is_active_output = True
    summary = repr([(item.identifier, item.name, item.value_type) for item in items])
    if summary == (tree.known_interface or "[]"):
        return
    tree.known_interface = summary
    for parent in all_trees():
        if tree.session_uid in parent.group_ids() and parent.is_changeable:
            for node in parent.nodes:
                if isinstance(node, GroupData) and node.node_tree == tree:
                    node.refresh()
    behaviours.follow_interfaces(tree)


def follow_declarations(tree: TreeData) -> None:
    """Have the nodes of a tree and of its groups follow its variables and events."""
    with paused():
        trees = [each for each in tree.with_groups() if each.is_changeable]
        others = [each for each in all_trees() if each.is_changeable and each not in trees]
        listeners = [each for each in others if tree.events and _names_an_event(each)]
        _follow_renaming(tree, trees, VARIABLE)
        _follow_renaming(tree, trees + listeners, EVENT)
        for each in trees + listeners:
            refresh_nodes(each)


def _names_an_event(tree: TreeData) -> bool:
    """Whether a tree's nodes name an event that it does not declare itself."""
    names = (node.named(EVENT) for node in tree.nodes if isinstance(node, OperationNode))
    return any(name and name not in tree.events for name in names)


def refresh_nodes(tree: TreeData) -> None:
    """Give each node of a tree the sockets that it should have."""
    variables, events = declared_around(tree, VARIABLE), declared_around(tree, EVENT)
    for node in tree.nodes:
        if isinstance(node, OperationNode):
            node.follow(variables, events)
        elif isinstance(node, GroupData):
            node.refresh()


def _follow_renaming(tree: TreeData, within: list[TreeData], kind: str) -> None:
    items = tree.declarations(kind)
    for item in items:
        old = item.known_as
        if item.name == old:
            continue
        item.name = unique_name(item.name, {each.name for each in items if each != item})
        item.known_as = item.name
        for each in within if old else ():
            if each == tree or old not in each.declarations(kind):
                for node in each.nodes:
                    _rename(node, kind, old, item.name)


def _rename(node: Node, kind: str, old: str, new: str) -> None:
    if isinstance(node, OperationNode) and node.named(kind) == old:
        node.write_settings({node.naming_setting(kind): new})
    if isinstance(node, OperationNode) and kind == VARIABLE and MORE in node.definition.settings:
        with suppress(TreeError):  # The node shows that its text is unfit.
            types = read_pairs(str(node.read_settings()[MORE]))
            if old in types:
                renamed = {new if name == old else name: each for name, each in types.items()}
                node.write_settings({MORE: write_pairs(renamed)})


def unique_name(name: str, taken: set[str]) -> str:
    """Return a name that is not taken, numbered as Blender does it."""
    name = name or "Unnamed"
    numbered = (f"{name}.{number:03}" for number in range(1, len(taken) + 1))
    return next(each for each in (name, *numbered) if each not in taken)

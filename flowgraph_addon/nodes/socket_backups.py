"""Keeps the links and constants of Group Input and Group Output in a second place in the file.

Blender 4.2 removes those nodes' sockets when it opens a file while their classes are not
registered. It makes new ones once they are, but without links. So saving copies what they hold to
the tree's own properties, which Blender leaves alone, and marks the sockets that it has copied.
"""

from collections.abc import Iterator
from contextlib import ExitStack

import bpy
from bpy.app.handlers import persistent
from bpy.types import Node, NodeSocket

from ..host import start_timer, stop_timer
from . import edits
from .links import GROUP_INPUT_NODE, GROUP_OUTPUT_NODE, REROUTE, links_of
from .sockets import BehaviourSocket, own_sockets
from .tree_data import SocketBackup, TreeData, all_trees


def register(undo: ExitStack) -> None:
    """Add the handlers for saving. Register this after those that fill trees before a save."""
    handlers = {"save_pre": _write_all, "save_post": restore_all, "save_post_fail": restore_all}
    for name, handler in handlers.items():
        getattr(bpy.app.handlers, name).append(persistent(handler))
        undo.callback(getattr(bpy.app.handlers, name).remove, handler)
    start_timer(restore_all)  # The open file is out of reach while registering.
    undo.callback(stop_timer, restore_all)


def _write_all(*_: object) -> None:
    """Back up the sockets of the file's own trees. Call before saving."""
    restore_all()
    with edits.unnoticed():
        for tree in (each for each in all_trees() if each.is_changeable):
            _write(tree)


def restore_all(*_: object) -> None:
    """Restore the sockets of all trees, also of linked ones, and drop the backups."""
    for tree in all_trees():
        restore(tree)


def restore(tree: TreeData) -> None:
    """Give the sockets that Blender has made anew what they held, and drop a tree's backups."""
    if tree.is_newer or not tree.socket_backups:
        return
    with edits.paused():
        if not all(_find(tree, each) for each in tree.socket_backups):
            tree.interface_update(bpy.context)
        for backup in tree.socket_backups:
            socket = _find(tree, backup)
            if socket and not socket.is_backed_up:
                _restore(tree, backup, socket)
    tree.socket_backups.clear()


def _write(tree: TreeData) -> None:
    others: dict[NodeSocket, list[tuple[Node, NodeSocket, bool]]] = {}
    for link in links_of(tree):
        others.setdefault(link.from_socket, []).append(
            (link.to_node, link.to_socket, link.is_muted)
        )
        others.setdefault(link.to_socket, []).append(
            (link.from_node, link.from_socket, link.is_muted)
        )
    for node, socket in _interface_ends(tree):
        backup = tree.socket_backups.add()
        backup.name, backup.node, backup.hide = socket.identifier, node.name, socket.hide
        backup.stored_type = socket.value_type
        if not socket.is_backed_up:  # Setting it updates the whole tree.
            socket.is_backed_up = True
        if not socket.is_output:
            backup.value = socket.value
        for other_node, other, is_muted in others.get(socket, ()):
            end = backup.ends.add()
            end.name, end.node, end.is_muted = other.identifier, other_node.name, is_muted


def _restore(tree: TreeData, backup: SocketBackup, socket: BehaviourSocket) -> None:
    socket.set_type(backup.value_type)
    socket.hide = backup.hide
    if not socket.is_output:
        socket.value = backup.value
    for end in backup.ends:
        if (node := tree.nodes.get(end.node)) is None:
            continue
        for other in node.inputs if socket.is_output else node.outputs:
            if other.identifier == end.name or node.bl_idname == REROUTE:
                start, finish = (socket, other) if socket.is_output else (other, socket)
                if not any(each.from_socket == start for each in finish.links or ()):
                    tree.links.new(start, finish, verify_limits=False).is_muted = end.is_muted


def _interface_ends(tree: TreeData) -> Iterator[tuple[Node, BehaviourSocket]]:
    """Yield each socket of a tree's Group Input and Group Output nodes, with its node."""
    for node in tree.nodes:
        if node.bl_idname in (GROUP_INPUT_NODE, GROUP_OUTPUT_NODE):
            yield from ((node, each) for each in _sockets(node))


def _find(tree: TreeData, backup: SocketBackup) -> BehaviourSocket | None:
    node = tree.nodes.get(backup.node)
    return next((e for e in _sockets(node) if e.identifier == backup.name), None) if node else None


def _sockets(node: Node) -> list[BehaviourSocket]:
    return own_sockets(node.inputs) + own_sockets(node.outputs)

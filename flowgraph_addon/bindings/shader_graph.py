"""Follows the links of a material upstream, through reroutes, muted nodes and groups."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, cast

from bpy.types import (
    Node,
    NodeGroupInput,
    NodeGroupOutput,
    NodeReroute,
    NodeSocket,
    NodeTree,
    ShaderNodeGroup,
)


class ShaderSocket(NamedTuple):
    """A socket, with the group nodes that lead to its tree, outermost first."""

    socket: NodeSocket
    groups: tuple[Node, ...] = ()
    is_shared: bool = False
    """Whether it also feeds something besides the input from which it was reached."""

    @property
    def node(self) -> Node:
        assert self.socket.node
        return self.socket.node

    def input(self, key: str | int) -> "ShaderSocket":
        """Return an input of this socket's node."""
        return ShaderSocket(self.node.inputs[key], self.groups, self.is_shared)

    def is_from(self, node_type: str, **settings: object) -> bool:
        """Whether this is an output of a node with that type and those settings."""
        return (
            self.socket.is_output
            and self.node.type == node_type
            and all(getattr(self.node, name) == value for name, value in settings.items())
        )


class ShaderGraph:
    """Indexes each tree's links on first use. Make a new one after any edit of the links."""

    def __init__(self) -> None:
        self._trees: set[NodeTree] = set()
        self._feeds: dict[NodeSocket, NodeSocket] = {}
        self._uses: Counter[object] = Counter()

    def feed(self, socket: NodeSocket) -> NodeSocket | None:
        """Return the output that is linked to an input."""
        tree = tree_of(socket)
        if tree not in self._trees:
            self._trees.add(tree)
            for link in tree.links:
                if link.to_socket and link.from_socket and link.is_valid and not link.is_muted:
                    self._feeds[link.to_socket] = link.from_socket
                    self._uses[_value_key(link.from_socket)] += 1
        return self._feeds.get(socket)

    def source(self, start: ShaderSocket) -> ShaderSocket:
        """Return the output that computes an input's value, or the unlinked input that holds it."""
        at = holder = start
        while output := self.feed(at.socket):
            is_shared = at.is_shared or self._uses[_value_key(output)] > 1
            reached = ShaderSocket(output, at.groups, is_shared)
            node = reached.node
            if isinstance(node, NodeReroute):  # Reading `type` is slow in Blender 4.3.
                at = reached.input(0)
                continue
            if node.mute:
                passed = (x.from_socket for x in node.internal_links if x.to_socket == output)
                socket, groups = next(passed, None), at.groups
            elif node.bl_idname == "ShaderNodeGroup":
                socket, groups = _counterpart(_group_output(node), output), (*at.groups, node)
            elif isinstance(node, NodeGroupInput) and at.groups:
                socket, groups = _counterpart(at.groups[-1], output), at.groups[:-1]
            else:
                return reached
            if socket is None:
                break
            at = holder = ShaderSocket(socket, groups, is_shared)
        return holder

    def upstream(self, start: ShaderSocket, socket_type: str = "") -> Iterator[ShaderSocket]:
        """Yield an output of each node that feeds an input, depth first.

        With `socket_type`, only inputs of that type are followed.
        """
        waiting, seen = [start], set()
        while waiting:
            found = self.source(waiting.pop())
            if found.socket.is_output and (key := (found.node, found.groups)) not in seen:
                seen.add(key)
                yield found
                waiting.extend(
                    ShaderSocket(each, found.groups, found.is_shared)
                    for each in reversed(found.node.inputs[:])
                    if each.is_linked and each.enabled and socket_type in ("", each.type)
                )

    def nearest(self, start: ShaderSocket | None, node_type: str) -> ShaderSocket | None:
        """Return an output of the first node of a type that feeds an input."""
        reached = self.upstream(start) if start else ()
        return next((each for each in reached if each.node.type == node_type), None)


def tree_of(socket: NodeSocket) -> NodeTree:
    return cast("NodeTree", socket.id_data)


def group_tree(node: Node) -> NodeTree | None:
    """Return the tree inside a node, if it is a group."""
    return node.node_tree if isinstance(node, ShaderNodeGroup) else None


def _value_key(output: NodeSocket) -> object:
    """A group may have several Group Input nodes, whose outputs give the same values."""
    is_group_input = isinstance(output.node, NodeGroupInput)
    return (output.id_data, output.identifier) if is_group_input else output


def _group_output(group: Node) -> Node | None:
    nodes = tree.nodes if (tree := group_tree(group)) else ()
    return next((n for n in nodes if isinstance(n, NodeGroupOutput) and n.is_active_output), None)


def _counterpart(node: Node | None, output: NodeSocket) -> NodeSocket | None:
    """Return the input, on the other side of a group's boundary, that an output passes on."""
    inputs = node.inputs if node else ()
    return next((each for each in inputs if each.identifier == output.identifier), None)

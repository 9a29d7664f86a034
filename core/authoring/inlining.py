"""Lays out a behaviour's groups in full, and follows links through groups and muted nodes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..values import Value
from .conversions import can_convert
from .expansion import GroupInstance, ResolvedNode, title_of_node
from .model import FLOW, GROUP_INPUT, GROUP_OUTPUT, Socket, Tree
from .nesting import MOST_NODES
from .resolving import Port, ResolvedTree
from .terms import TreeError

Names = tuple[str, ...]
VALUE_LOOP = "Its value depends on itself. Keep the value in a variable instead."
INSTANT_LOOP = "Its flow comes back to it at once, and would never end. Put a Wait in the loop."


class ValueOrigin(NamedTuple):
    """Where an input's value comes from."""

    node: Names | None
    """The node that computes it, or None for a constant."""
    socket: Socket
    constants: Mapping[str, Value] | None
    """Among which the constant is; None for those of the use."""
    types: list[str]
    """The types of the sockets on its way, after the first."""
    holder: Names = ()
    """The node whose inputs `constants` are, if they are a node's."""


class InlinedTree:
    """A behaviour with an instance of each group. Its nodes are known by their paths of names."""

    def __init__(self, tree: Tree, resolve: Callable[[Tree], ResolvedTree]) -> None:
        self.groups: dict[Names, GroupInstance] = {}
        self.trees: dict[Names, ResolvedTree] = {}
        self.nodes: dict[Names, ResolvedNode] = {}
        """The nodes that become graph nodes."""
        self.faults: dict[Names, str] = {}
        pending = [GroupInstance(tree, None, ())]
        for group in pending:
            resolved = self.trees[group.names] = resolve(group.tree)
            self.groups[group.names] = group
            self.faults |= {(*group.names, name): text for name, text in resolved.faults.items()}
            for name, each in resolved.nodes.items():
                if each.node.group and not each.node.is_muted:
                    pending.append(GroupInstance(each.node.group, group, (*group.names, name)))
                elif each.kind and not each.node.is_muted:
                    self.nodes[(*group.names, name)] = each

    def words_for(self, names: Names) -> tuple[str, str]:
        """Return the name of a node's tree, and what messages call the node."""
        node, kind = self.nodes[names][:2]
        return self.groups[names[:-1]].tree.name, title_of_node(node, kind)

    def origin(self, names: Names, key: str, is_output: bool = False) -> ValueOrigin:
        """Follow a value from a socket back to where it is made. Raises TreeError."""
        within, port = names[:-1], (names[-1], key)
        tree = self.trees[within]
        if not is_output:  # Most inputs have a constant, or a link from a node beside theirs.
            if (source := tree.sources.get(port)) is None:
                return ValueOrigin(
                    None, tree.inputs[port], tree.nodes[port[0]].node.inputs, [], names
                )
            if (path := (*within, source[0])) in self.nodes:
                return ValueOrigin(path, tree.outputs[source], None, [tree.inputs[port].type])
        types, seen = list[str](), set()
        while (within, port, is_output) not in seen:
            seen.add((within, port, is_output))
            tree = self.trees[within]
            node, path = tree.nodes[port[0]].node, (*within, port[0])
            socket = (tree.outputs if is_output else tree.inputs)[port]
            if not is_output:
                if port not in tree.sources:
                    return ValueOrigin(None, socket, node.inputs, types[::-1], path)
                port = tree.sources[port]
            elif path in self.nodes:
                return ValueOrigin(path, socket, None, types[::-1])
            elif node.kind == GROUP_INPUT:
                if not within:
                    return ValueOrigin(None, socket, None, types[::-1])
                within, port = within[:-1], (within[-1], port[1])
            elif path in self.trees and self.trees[path].group_outputs:
                within, port = path, (self.trees[path].group_outputs[0], port[1])
            elif node.is_muted and (passed := _passed_input(tree, port[0], socket)):
                port = passed
            else:
                return ValueOrigin(None, socket, {socket.key: None}, types[::-1])
            types.append(socket.type)
            is_output = not is_output
        raise TreeError(VALUE_LOOP)

    def targets(self, names: Names, key: str, is_output: bool = True) -> list[tuple[Names, str]]:
        """Return the input flows of graph-making nodes that a flow runs. Raises TreeError."""
        found, pending = list[tuple[Names, str]](), [(names, key, is_output)]
        for _ in range(MOST_NODES):
            if not pending:
                return found
            path, key, is_output = pending.pop()
            within, tree = path[:-1], self.trees[path[:-1]]
            resolved = tree.nodes[path[-1]]
            if is_output:
                ports = tree.targets.get((path[-1], key), [])
                following = [((*within, name), each, False) for name, each in ports]
            elif path in self.nodes:
                found.append((path, key))
                continue
            elif resolved.node.kind == GROUP_OUTPUT:
                following = [(within, key, True)] if within else []
            elif path in self.trees:
                following = [((*path, name), key, True) for name in self.trees[path].group_inputs]
            else:
                following = [(path, each, True) for each in passed_flows(resolved, key)]
            pending += reversed(following)
        raise TreeError(INSTANT_LOOP)


def passed_flows(resolved: ResolvedNode, key: str) -> list[str]:
    """Return the output flows through which a node that does nothing passes an input flow on."""
    inputs, outputs = ([s.key for s in side if s.type == FLOW] for side in resolved.sockets)
    if key != inputs[0]:
        return []
    if resolved.kind and resolved.kind.passes_to_all:
        return outputs
    return [each for each in outputs if each in ("out", "done", "completed")] or outputs[:1]


def _passed_input(tree: ResolvedTree, name: str, output: Socket) -> Port | None:
    """Return the linked input whose value a muted node passes to an output, as in Blender."""
    linked = [each for each in tree.nodes[name].sockets.inputs if (name, each.key) in tree.sources]
    fitting = [each for each in linked if each.type == output.type]
    fitting += [each for each in linked if can_convert(each.type, output.type)]
    return (name, fitting[0].key) if fitting else None

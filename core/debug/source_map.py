"""Goes between the nodes of a running graph and the nodes that an editor shows for them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from ..authoring.compiled import Compiled
from ..authoring.model import Instance, NodePath, Tree, TreeNode, Use
from ..authoring.standard_kinds import variable_keys
from ..graph import Constant, Graph, Link
from ..runtime.operands import Getter
from ..runtime.operation import operation_of
from .inspector import Inspector


class UseId(NamedTuple):
    """Identifies one use of a behaviour from one compile to the next."""

    owner: int = 0
    """The id of Self, or 0."""
    key: str = ""
    instance: Instance = ()

    @classmethod
    def of(cls, use: Use) -> UseId:
        return cls(use.owner.id if use.owner else 0, use.key, use.instance)


class NodeAddress(NamedTuple):
    """A node as an editor shows it."""

    use: UseId
    names: tuple[str, ...]
    """The names of the group nodes that lead to it, and then its own."""


def walk(tree: Tree, within: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], TreeNode]]:
    """Yield each node of a tree and of its groups, with the names that lead to it."""
    for node in tree.nodes:
        yield (*within, node.name), node
        if node.group:
            yield from walk(node.group, (*within, node.name))


def group_at(tree: Tree, names: Sequence[str]) -> Tree | None:
    """Return the group that the names of some group nodes lead to, unless one is gone."""
    for name in names:
        found = next((node.group for node in tree.nodes if node.name == name), None)
        if found is None:
            return None
        tree = found
    return tree


def places_of(tree: Tree, id_: int) -> list[tuple[str, ...]]:
    """Return the names that lead to each place where a tree is, or has, the tree with an id."""
    if tree.id == id_:
        return [()]
    groups = ((node.name, node.group) for node in tree.nodes if node.group)
    return [(name, *rest) for name, group in groups for rest in places_of(group, id_)]


class SourceMap(ABC):
    """A look-up of what does not exist finds nothing."""

    graph: Graph

    @abstractmethod
    def address_of(self, node: int) -> NodeAddress | None:
        """Return the shown node that a graph node is part of."""

    @abstractmethod
    def nodes_at(self, address: NodeAddress) -> Sequence[int]:
        """Return the graph nodes of a shown node, or of all that is in a group."""

    @abstractmethod
    def addresses_in(self, tree: int, name: str) -> list[NodeAddress]:
        """Return each place at which the graph has a node of the tree with an id."""

    @abstractmethod
    def getter(self, run: Inspector, at: NodeAddress, key: str, is_output: bool) -> Getter | None:
        """Return a function that gives the present value at a shown node's socket."""

    @abstractmethod
    def socket_names(self, run: Inspector, address: NodeAddress) -> dict[str, Getter]:
        """Return what a condition may call the sockets of a shown node, besides the graph's ids."""

    @abstractmethod
    def variables_of(self, use: UseId) -> dict[str, int]:
        """Return the graph's variables that a use can see, by what its trees call them."""

    @property
    @abstractmethod
    def step_targets(self) -> frozenset[int]:
        """The graph nodes at which a flow enters a shown node, or begins."""

    def nodes_of(self, use: UseId) -> Sequence[int]:
        """Return all the graph nodes of a use."""
        return range(len(self.graph.nodes))

    def deeper_than(self, node: int) -> Container[int]:
        """Return the graph nodes that Step Over passes, as they are in a group beside a node."""
        return ()

    def holds_nodes(self, node: int) -> bool:
        """Whether a graph node is part of a shown node that runs several flows, or one again."""
        return True

    def events_of(self, use: UseId) -> Sequence[int]:
        """Return the graph's events that a user could send to a use."""
        return range(len(self.graph.events))

    def summed(self, amounts: Mapping[int, float]) -> dict[int, float]:
        """Return a total for each shown node, under the first of its graph nodes."""
        firsts, totals = dict[NodeAddress | None, int](), dict[int, float]()
        for node, amount in amounts.items():
            first = firsts.setdefault(self.address_of(node), node)
            totals[first] = totals.get(first, 0) + amount
        return totals

    def entries_at(self, address: NodeAddress) -> list[int]:
        """Return the graph nodes that run first when a shown node does."""
        return [index for index in self.nodes_at(address) if index in self.step_targets]

    def stops_at(self, address: NodeAddress) -> list[int]:
        """Return the graph nodes for a breakpoint: a node's entries, or else its results."""
        own, nodes = self.nodes_at(address), self.graph.nodes
        if any(nodes[index].has_flows for index in own):
            return self.entries_at(address)
        read = {source for index in own for source in nodes[index].input_nodes}
        return [index for index in own if index not in read]


class IndexMap(SourceMap):
    """For a graph that was not compiled. Each shown node is named by its index."""

    def __init__(self, graph: Graph, tree: Tree | None = None, use: UseId | None = None) -> None:
        """`tree` is the graph's conversion, if that is what is shown."""
        self.graph, self._use = graph, use or UseId()
        self._names: dict[int, tuple[str, ...]] = {}
        self._within: dict[tuple[str, ...], list[int]] = {}
        for names, node in walk(tree) if tree else ():
            if 0 <= node.origin < len(graph.nodes):
                self._names.setdefault(node.origin, names)
                for depth in range(1, len(names)):
                    self._within.setdefault(names[:depth], []).append(node.origin)

    def address_of(self, node: int) -> NodeAddress | None:
        read = self.graph.nodes[node]
        node = read.origin if read.is_fan_out else node
        return NodeAddress(self._use, self._names.get(node, (str(node),)))

    def nodes_at(self, address: NodeAddress) -> Sequence[int]:
        name = address.names[-1]
        if name.isdecimal() and int(name) < len(self.graph.nodes):
            return [int(name)]
        return self._within.get(address.names, ())

    def addresses_in(self, tree: int, name: str) -> list[NodeAddress]:
        return [NodeAddress(self._use, (name,))]

    def getter(self, run: Inspector, at: NodeAddress, key: str, is_output: bool) -> Getter | None:
        if not (at.names[-1].isdecimal() and (found := self.nodes_at(at))):
            return None
        node = self.graph.nodes[found[0]]
        ids = [*(node.sockets.outputs if is_output else node.sockets.inputs)]
        if key in ids or (key := key.removeprefix("value:")) in ids:
            return partial(run.output if is_output else run.input, found[0], key)
        names = [self.graph.variables[each].name or "" for each in node.config.get("variables", ())]
        keys = [each.removeprefix("value:") for each in variable_keys(names)]
        return partial(run.input, found[0], ids[keys.index(key)]) if key in keys else None

    def socket_names(self, run: Inspector, address: NodeAddress) -> dict[str, Getter]:
        return {}

    def variables_of(self, use: UseId) -> dict[str, int]:
        found: dict[str, int] = {}
        for index, variable in enumerate(self.graph.variables):
            name = variable.name or f"variable {index}"
            found[f"{name} [{index}]" if name in found else name] = index
        return found

    @cached_property
    def step_targets(self) -> frozenset[int]:
        nodes = enumerate(self.graph.nodes)
        return frozenset(index for index, node in nodes if node.has_flows and not node.is_fan_out)


class CompiledMap(SourceMap):
    """For the graph of some behaviours, or of an imported graph that has been edited."""

    def __init__(self, compiled: Compiled) -> None:
        self.graph, self._compiled = compiled.graph, compiled
        self._ids = [*map(UseId.of, compiled.uses)]
        self._positions = {id_: position for position, id_ in enumerate(self._ids)}

    def address_of(self, node: int) -> NodeAddress | None:
        return self._address(self._compiled.paths[node])

    def address_at(self, location: str) -> NodeAddress | None:
        """Return the node that the location of a diagnostic names."""
        return self._address(self._compiled.path_at(location))

    def fault_at(self, address: NodeAddress) -> str:
        """Return what the compiler has found wrong with a node."""
        return self._compiled.faults.get(self._path(address), "")

    def nodes_at(self, address: NodeAddress) -> Sequence[int]:
        return self._compiled.nodes_of(self._path(address))

    def addresses_in(self, tree: int, name: str) -> list[NodeAddress]:
        uses = self._compiled.uses
        places = {each: places_of(each, tree) for each in {use.tree for use in uses}}
        return [
            NodeAddress(id_, (*names, name))
            for id_, use in zip(self._ids, uses, strict=True)
            for names in places[use.tree]
        ]

    def getter(self, run: Inspector, at: NodeAddress, key: str, is_output: bool) -> Getter | None:
        term = self._compiled.value(self._path(at), key, is_output)
        match term and term.source:
            case Link(node, socket):
                return partial(run.output, node, socket)
            case Constant(value):
                return lambda: value
        return None

    def socket_names(self, run: Inspector, address: NodeAddress) -> dict[str, Getter]:
        placed = self._compiled.placed.get(self._path(address).use)
        tree = placed.fragment.inlined.trees.get(address.names[:-1]) if placed else None
        node = tree.nodes.get(address.names[-1]) if tree else None
        found = {}
        for is_output in (True, False):
            for socket in node.sockets[is_output] if node else ():
                if get := self.getter(run, address, socket.key, is_output):
                    found[socket.key] = found[socket.label.lower().replace(" ", "_")] = get
        return found

    def variables_of(self, use: UseId) -> dict[str, int]:
        placed = self._compiled.placed.get(self._positions.get(use, -1))
        own = self._variables.get(placed.identity, {}) if placed else {}
        return self._variables.get(None, {}) | own

    def events_of(self, use: UseId) -> Sequence[int]:
        """Return the declared events, without their twins for one object or for a loop."""
        events = self._compiled.tables.events.items()
        return [index for key, index in events if key.use is None and not key.pointer]

    def nodes_of(self, use: UseId) -> Sequence[int]:
        return self.nodes_at(NodeAddress(use, ()))

    def deeper_than(self, node: int) -> Container[int]:
        use, names = self._compiled.paths[node]
        beside, paths = self._compiled.nodes_of(NodePath(use, names[:-1])), self._compiled.paths
        return {index for index in beside if len(paths[index].names) > len(names)}

    def holds_nodes(self, node: int) -> bool:
        """A node with one way on may be compiled to a sequence too, which ends in that way."""
        paths, nodes = self._compiled.paths, self.graph.nodes
        flows = (nodes[index].flows.values() for index in self._compiled.nodes_of(paths[node]))
        ways = {link for links in flows for link in links if paths[link.node] != paths[node]}
        return len(ways) > 1 or not operation_of(nodes[node]).has_open_flows

    def entries_at(self, address: NodeAddress) -> list[int]:
        entries, paths = super().entries_at(address), self._compiled.paths
        inner = [index for index in entries if paths[index].names != address.names]
        # A group is entered where no flow from inside it leads.
        flows = (self.graph.nodes[i].flows.values() for i in self.nodes_at(address) if inner)
        followed = {link.node for links in flows for link in links}
        return [index for index in entries if index not in followed]

    @cached_property
    def step_targets(self) -> frozenset[int]:
        uses = self._compiled.placed.values()
        return frozenset(each.indices[i] for each in uses for i in each.fragment.entered)

    @cached_property
    def _variables(self) -> dict[object, dict[str, int]]:
        """By the identity of their use, or None for those that the scene shares."""
        found: dict[object, dict[str, int]] = {}
        for key, index in self._compiled.tables.variables.items():
            if not key.pointer:
                found.setdefault(key.use, {})[".".join((*key.within, key.name))] = index
        return found

    def _address(self, path: NodePath | None) -> NodeAddress | None:
        is_known = path is not None and 0 <= path.use < len(self._ids)
        return NodeAddress(self._ids[path.use], path.names) if path and is_known else None

    def _path(self, address: NodeAddress) -> NodePath:
        return NodePath(self._positions.get(address.use, len(self._ids)), address.names)

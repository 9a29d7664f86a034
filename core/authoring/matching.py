"""Finds the nodes, variables and events that are the same in two builds of one program."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from functools import cache
from typing import NamedTuple, TypeVar

from ..graph import Graph, Node
from .compiled import Compiled
from .fragment import Fragment
from .standard import header_from_json
from .tables import MemberKey

_Key = TypeVar("_Key")


class GraphMatch(NamedTuple):
    """By its index in one graph, the index that each thing has in another."""

    nodes: dict[int, int]
    """Only those with flows."""
    variables: dict[int, int]
    events: dict[int, int]


def match_graphs(old: Compiled | Graph, new: Compiled | Graph) -> GraphMatch:
    """Match two builds. A plain graph is the imported one that the other's trees came from."""
    if isinstance(old, Compiled) and isinstance(new, Compiled):
        return GraphMatch(
            _same_nodes(old, new),
            _paired(old.tables.variables, new.tables.variables),
            _paired(old.tables.events, new.tables.events),
        )
    if isinstance(old, Graph) and isinstance(new, Graph) and old.nodes and old.nodes[0].source:
        return GraphMatch(*map(_paired, _merged_keys(old), _merged_keys(new)))
    return GraphMatch(*map(_paired, _imported_keys(old), _imported_keys(new)))


def has_same_state(old: Node, new: Node) -> bool:
    """Whether two nodes of one operation keep their state and outputs in the same shape."""
    was, now = old.sockets, new.sockets
    return was[1:] == now[1:] and [*was.outputs] == [*now.outputs]


def _paired(old: Mapping[_Key, int], new: Mapping[_Key, int]) -> dict[int, int]:
    return {index: new[key] for key, index in old.items() if key in new}


def _same_nodes(old: Compiled, new: Compiled) -> dict[int, int]:
    """Pair flow nodes by use, tree node and operation."""
    places = {each.identity: each for each in new.placed.values()}
    pairs = cache(same_nodes_in)
    return {
        was.indices[source]: now.indices[target]
        for was in old.placed.values()
        if (now := places.get(was.identity))
        for source, target in pairs(was.fragment, now.fragment).items()
        if was.fragment.context.nodes[source].has_flows
    }


def same_nodes_in(old: Fragment, new: Fragment) -> dict[int, int]:
    """Pair the nodes of two fragments by tree node and operation."""
    return _paired(old.keyed, new.keyed)


def _imported_keys(build: Compiled | Graph) -> list[Mapping[Hashable, int]]:
    """Return a build's nodes by their imported index, and its variables and events by name."""
    if isinstance(build, Compiled):
        nodes = dict(reversed(list(_origins(build))))
        return [nodes, _by_name(build.tables.variables), _by_name(build.tables.events)]
    header = header_from_json({}, build)
    return [
        {(index, node.op): index for index, node in enumerate(build.nodes) if node.has_flows},
        {each.name: index for index, each in enumerate(header.variables)},
        {each.name: index for index, each in enumerate(header.events)},
    ]


def _merged_keys(graph: Graph) -> list[Mapping[Hashable, int]]:
    """Return what `_imported_keys` does for a merged graph, whose nodes move with each edit."""
    found, counts = dict[Hashable, int](), Counter[Hashable]()
    for index, node in enumerate(graph.nodes):
        if node.has_flows:
            key = graph.source_of(index).context, node.op
            counts[key] += 1
            found[key, counts[key]] = index
    return [found, *_imported_keys(graph)[1:]]


def _origins(compiled: Compiled) -> Iterator[tuple[Hashable, int]]:
    for index, (use, names) in enumerate(compiled.paths):
        node = compiled.graph.nodes[index]
        if names and node.has_flows:
            yield (compiled.placed[use].fragment.inlined.nodes[names].node.origin, node.op), index


def _by_name(members: Mapping[MemberKey, int]) -> dict[Hashable, int]:
    return {key.name: index for key, index in members.items() if not (key.within or key.pointer)}

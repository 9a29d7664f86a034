"""Finds the animations that a graph only ever plays together."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from math import inf
from typing import NamedTuple

from ..graph import Constant, Graph, Node

CONTROLS = ("animation/start", "animation/stop")
ENDLESS = (Constant(inf), Constant(-inf))
HANDLERS = ("event/onStart", "event/onSelect")
"""Two nodes of one of these kinds always run together, if their configuration is the same."""
GOES_ON_AT_ONCE = {*CONTROLS, *HANDLERS, "variable/set", "pointer/set", "event/send"}
"""Operations whose `out` flow runs whenever they do."""


class Simultaneous(NamedTuple):
    """Animations that the same flows start and stop alike."""

    pointers: list[str]
    loops: bool


def simultaneous_animations(graph: Graph) -> list[Simultaneous]:
    """Return each group of two or more such animations."""
    controls = {i: node for i, node in enumerate(graph.nodes) if node.op in CONTROLS}
    if len(controls) < 2:
        return []
    before = _sole_predecessors(graph)
    occasions: dict[str, set[tuple[Hashable, ...]]] = defaultdict(set)
    for index, node in controls.items():
        if isinstance(animation := node.inputs.get("animation"), Constant):
            first, passed = index, set()
            while first in before and first not in passed:
                passed.add(first)
                first = before[first]
            before |= dict.fromkeys(passed - {first}, first)
            cause = graph.nodes[first]
            occasion = (cause.op, repr(cause.config)) if cause.op in HANDLERS else first
            occasions[str(animation.value)].add((occasion, node.op, *_manner(node)))
    groups = defaultdict(list)
    for pointer, own in occasions.items():
        groups[frozenset(own)].append(pointer)
    several = ((own, pointers) for own, pointers in groups.items() if len(pointers) > 1)
    return [Simultaneous(found, any(e[-1] in ENDLESS for e in own)) for own, found in several]


def _sole_predecessors(graph: Graph) -> dict[int, int]:
    """Return, for each node that runs just when another one does, that other one."""
    entered = Counter(link.node for node in graph.nodes for link in node.flows.values())
    return {
        link.node: index
        for index, node in enumerate(graph.nodes)
        for socket, link in node.flows.items()
        if node.op == "flow/sequence" or (socket == "out" and node.op in GOES_ON_AT_ONCE)
        if entered[link.node] == 1
    }


def _manner(node: Node) -> list[Hashable]:
    """Return a node's speed, and its start and end time unless they depend on its animation."""
    times = (node.inputs.get(name) for name in ("startTime", "endTime"))
    return [node.inputs.get("speed"), *(e if isinstance(e, Constant) else None for e in times)]

"""Puts handlers in an order that depends on the file's only where that changes what happens."""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter
from itertools import combinations

from ..graph import Node
from ..ranked_order import ranked_order
from ..runtime.operation import operation_of
from ..scene.model import ANIMATIONS
from ..scene_usage import ANY
from .statements import Statements

MOST_REORDERED = 200
"""The most handlers of one event that are compared with each other."""
FIRST_TRIGGERS = ("on start", "on tick")
HOST, EVERYTHING = "host", "everything"
TRANSFORMS = ("translation", "rotation", "scale")


def ordered_roots(statements: Statements, roots: Iterable[int]) -> list[int]:
    """Return some statements sorted by their text.

    Handlers of one event run in the order of the file. Those that could tell keep that order.
    """
    groups: dict[tuple[bool, str, str], list[int]] = defaultdict(list)
    for root in roots:
        line = statements[root].line
        groups[line.sketch not in FIRST_TRIGGERS, line.sketch, line.digest].append(root)
    return [root for key in sorted(groups) for root in _ordered_group(statements, groups[key])]


def _ordered_group(statements: Statements, roots: list[int]) -> list[int]:
    if not 1 < len(roots) <= MOST_REORDERED or not statements.graph.format.has_static_types:
        return roots
    reached = {root: list(statements.reached(root)) for root in roots}
    effects = {root: _Effects(statements, reached[root]) for root in roots}
    keys = {
        root: [(statements[each].line.sketch, statements[each].line.digest) for each in nodes]
        for root, nodes in reached.items()
    }
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(roots, ()))
    for first, second in combinations(roots, 2):
        if statements.graph.nodes[first].is_trigger and effects[first].meets(effects[second]):
            sorter.add(second, first)
    return ranked_order(sorter, keys.__getitem__)


class _Effects:
    """What some statements may read and write: pointers, variables, nodes' state and the host."""

    def __init__(self, statements: Statements, reached: list[int]) -> None:
        self._scene, graph = statements.labels.scene, statements.graph
        self._reads: set[str] = set()
        self._writes: set[str] = set()
        for index in graph.with_inputs(reached):
            node = graph.nodes[index]
            self._add(index, node)
            self._reads.update(f"node {each}" for each in node.input_nodes)
            if "animation" in node.inputs and node.supported:
                self._animate(statements.expressions.input(index, "animation").constant)

    def meets(self, other: "_Effects") -> bool:
        """Whether it may matter which of the two runs first."""
        return (
            EVERYTHING in self._writes
            or EVERYTHING in other._writes
            or _overlap(self._writes, other._writes | other._reads)
            or _overlap(other._writes, self._reads)
        )

    def _add(self, index: int, node: Node) -> None:
        usage, op = node.usage, operation_of(node)
        self._reads.update(usage.reads, (f"variable {each}" for each in usage.gets))
        self._writes.update(usage.writes, (f"variable {each}" for each in usage.sets))
        for owner, _, last in (each.rpartition("/") for each in usage.reads):
            if last in ("matrix", "globalMatrix"):
                moved = owner if last == "matrix" else f"/nodes/{ANY}"
                self._reads.update(f"{moved}/{each}" for each in TRANSFORMS)
        if node.has_flows and node.sockets.outputs:
            self._writes.add(f"node {index}")
        if usage.sends is not None or (node.op.endswith("/log") and node.has_flows):
            self._writes.add(HOST)
        if node.op == "flow/cancelDelay" or op.is_custom:
            self._writes.add(EVERYTHING)
        if "stopImmediate" in node.inputs and node.inputs["stopImmediate"] != (False,):
            self._writes.add(EVERYTHING)

    def _animate(self, reference: str | None) -> None:
        """Note that a node starts or stops an animation, or any if that is computed."""
        scene = self._scene
        self._writes.add(reference or f"{ANIMATIONS}/{ANY}")
        for key, clip in scene.animations.items():
            if reference in (None, key):
                self._writes.update(scene.pointers[slot] for slot in clip.slots)


def _overlap(first: set[str], second: set[str]) -> bool:
    """Whether two sets have a name in common, a pointer and one inside it, or a `*` that fits."""
    if not first.isdisjoint(second):
        return True
    for patterns, others in ((first, second), (second, first)):
        for pattern in patterns:
            if ANY in pattern or pattern.startswith(ANIMATIONS) or pattern.endswith("/weights"):
                keys = pattern.split("/")
                if any(_fits(keys, each.split("/")) for each in others):
                    return True
    return False


def _fits(first: list[str], second: list[str]) -> bool:
    return all(a == b or ANY in (a, b) for a, b in zip(first, second, strict=False))

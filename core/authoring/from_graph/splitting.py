"""Splits a large graph into groups. Blender's time to build a tree is quadratic in its size.

A group is a run of an order in which all links go forwards, so the groups form no loop.

A .blend may hold groups that have yet to be filled, and finds their nodes by splitting again.
A change to how the cuts are chosen therefore needs a new format of the stored asset.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ..definition import NodeSockets
from ..model import FLOW, GROUP, GROUP_INPUT, GROUP_OUTPUT, Socket, Tree, TreeLink, TreeNode
from .layout import Places, placed_nodes
from .wiring import WiredNode, Wiring

UNSPLIT = 90
"""The most nodes that stay in one tree."""
USUAL, LARGEST = 55, 160
"""The number of nodes that a group should have, and the most that it can."""
SIZE_TOLERANCE = 400
"""The square of the difference from the usual size that counts as much as cutting one link."""
CUT_COST = 3
"""Cutting through a handler at all counts as much as so many further links."""
PAGE_COST = 1000
"""Cutting through nodes that the user has arranged counts as much as cutting so many links."""
INPUT, OUTPUT = "Group Input", "Group Output"
LABEL_LENGTH = 52
"""Blender keeps 63 bytes of a name."""


class Splitter:
    """Makes the groups of one graph. Their ids count down from -2."""

    def __init__(self, pages: Sequence[Places]) -> None:
        self._pages, self._count = pages, 0
        self._labels = Counter[str]()

    def split(self, wiring: Wiring) -> Wiring:
        """Return the nodes of the top tree: those that were given if few, or else group nodes."""
        while (
            sum(map(_counts, wiring.nodes.values())) > UNSPLIT
            and len(runs := self._runs(wiring)) > 1
        ):
            wiring = self._grouped(wiring, runs)
        return wiring

    def _runs(self, wiring: Wiring) -> list[list[str]]:
        """Divide the nodes that are not copied, so that few links are cut and sizes are usual."""
        copied = _copied(wiring)
        others = {name: each for name, each in wiring.nodes.items() if name not in copied}
        order = Wiring(others, [e for e in wiring.links if e.from_node in others]).sources_first()
        rank = {name: place for place, name in enumerate(order)}
        sizes, ends = [1] * len(order), defaultdict[tuple[str, str], list[int]](list)
        for source, socket, target, _ in wiring.links:
            if source in copied:
                sizes[rank[target]] += _counts(wiring.nodes[source])
            else:
                ends[source, socket] += rank[source], rank[target]
        spans = [(places, 1) for places in ends.values()]
        spans += [([rank[n] for n in page if n in rank], PAGE_COST) for page in self._pages]
        changes = [0] * (len(order) + 1)
        for places, cost in (each for each in spans if each[0]):
            changes[min(places) + 1] += cost
            changes[max(places) + 1] -= cost
        cuts = _cheapest_cuts(list(accumulate(changes)), [0, *accumulate(sizes)])
        return [order[start:end] for start, end in pairwise(cuts)]

    def _grouped(self, wiring: Wiring, runs: list[list[str]]) -> Wiring:
        nodes = wiring.nodes
        groups = [_Group(f"Group {self._count + i + 1}") for i in range(len(runs))]
        home = {name: group for group, run in zip(groups, runs, strict=True) for name in run}
        for name, group in home.items():
            group.nodes[name] = nodes[name]
        outer: dict[TreeLink, None] = {}
        for link in wiring.links:
            source, target = nodes[link.from_node], home[link.to_node]
            if (giver := home.get(link.from_node, target)) is target:
                target.nodes[link.from_node] = source
                target.links.append(link)
                continue
            key = f"{link.from_node}.{link.from_socket}"
            socket = source.output(link.from_socket)
            label = f"{source.caption}: {socket.label}" if source.has_flows else source.caption
            socket = Socket(key, _short(socket.label if source.node.group else label), socket.type)
            if key not in giver.outputs:
                giver.links.append(TreeLink(link.from_node, link.from_socket, OUTPUT, key))
            giver.outputs[key] = target.inputs[key] = socket
            target.links.append(TreeLink(INPUT, key, link.to_node, link.to_socket))
            outer[TreeLink(giver.name, key, target.name, key)] = None
        made, handler = {}, "Nodes"
        for group in groups:
            handlers = [each for each in group.nodes.values() if each.is_handler]
            made[group.name] = self._group_node(group, self._label(group, handlers, handler))
            handler = handlers[-1].title if handlers else handler
        return Wiring(made, list(outer))

    def _label(self, group: "_Group", handlers: list[WiredNode], earlier: str) -> str:
        """Name a group after a handler, its own or an earlier one, and what it mostly acts on."""
        members = list(group.nodes.values())
        owners = Counter(e.subject.partition(" · ")[0] for e in members if " · " in e.subject)
        written = [each.subject for each in members if each.has_flows and each.subject]
        subject = next((owner for owner, _ in owners.most_common(1)), written[0] if written else "")
        if members[0].node.group:
            label = f"{_short(members[0].caption, 36)} and {len(members) - 1} more"
        elif telling := [each.caption for each in handlers if each.subject]:
            more = f" and {len(telling) - 1} more" if telling[1:] else ""
            label = _short(telling[0], LABEL_LENGTH - len(more)) + more
        else:
            titles = ", ".join(dict.fromkeys(each.title for each in handlers))
            label = _short(
                (titles or f"{earlier}, continued") + (f": {subject}" if subject else "")
            )
        self._labels[label] += 1
        return label if self._labels[label] == 1 else f"{label}, part {self._labels[label]}"

    def _group_node(self, group: "_Group", label: str) -> WiredNode:
        inputs, outputs = (
            sorted(side.values(), key=lambda each: each.type != FLOW)
            for side in (group.inputs, group.outputs)
        )
        nodes = dict(group.nodes)
        if inputs:
            entry = WiredNode(TreeNode(INPUT, GROUP_INPUT), NodeSockets((), inputs), INPUT)
            nodes = {INPUT: entry, **nodes}
        if outputs:
            exit_ = WiredNode(TreeNode(OUTPUT, GROUP_OUTPUT), NodeSockets(outputs, ()), OUTPUT)
            nodes[OUTPUT] = exit_
        self._count += 1
        placed = placed_nodes(Wiring(nodes, group.links), self._pages)
        tree = Tree(-1 - self._count, label, placed, group.links, inputs, outputs)
        node = TreeNode(group.name, GROUP, group=tree)
        return WiredNode(node, NodeSockets(inputs, outputs), label, rows=1)


class _Group:
    """A group in the making."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.nodes: dict[str, WiredNode] = {}
        self.links: list[TreeLink] = []
        self.inputs: dict[str, Socket] = {}
        self.outputs: dict[str, Socket] = {}


def _counts(wired: WiredNode) -> bool:
    """Whether a node adds to a tree's size. One that only names a data-block may come or go."""
    return wired.node.origin >= 0 or wired.node.group is not None


def _copied(wiring: Wiring) -> set[str]:
    """Return the nodes that go into each group that reads them."""
    read = {link.from_node for link in wiring.links} - {link.to_node for link in wiring.links}
    return {name for name in read if wiring.nodes[name].can_be_copied}


def _cheapest_cuts(costs: list[int], sizes: list[int]) -> list[int]:
    """Return where to cut, with both ends. `sizes` has the number of nodes before each place."""
    totals, previous = [0.0], [0]
    for end in range(1, len(costs)):
        best, start = (float("inf"), 0), end - 1
        while start >= 0 and (start == end - 1 or sizes[end] - sizes[start] <= LARGEST):
            total = totals[start] + (sizes[end] - sizes[start] - USUAL) ** 2 / SIZE_TOLERANCE
            if total < best[0]:
                best = total, start
            start -= 1
        totals.append(best[0] + costs[end] + CUT_COST * bool(costs[end]))
        previous.append(best[1])
    cuts = [len(costs) - 1]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return cuts[::-1]


def _short(text: str, length: int = LABEL_LENGTH) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"

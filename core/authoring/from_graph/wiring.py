"""The nodes and links of a tree in the making, and the orders in which they run."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from ..definition import NodeSockets
from ..model import FLOW, Socket, TreeLink, TreeNode

_TYPE = attrgetter("type")


class WiredNode(NamedTuple):
    """A tree node, with what splitting and layout have to know of it."""

    node: TreeNode
    sockets: NodeSockets
    title: str
    subject: str = ""
    """What it acts on, in words."""
    rows: int = 0
    """How many fields it shows besides its sockets."""
    notes: int = 0
    """How many lines of text it shows above its inputs."""
    can_be_copied: bool = False
    """Whether each group that reads it may have a copy of its own."""

    @property
    def caption(self) -> str:
        return f"{self.title}: {self.subject}" if self.subject else self.title

    @property
    def has_flows(self) -> bool:
        return FLOW in map(_TYPE, chain(*self.sockets))

    @property
    def is_handler(self) -> bool:
        return self.has_flows and all(each.type != FLOW for each in self.sockets.inputs)

    def output(self, key: str) -> Socket:
        return next(each for each in self.sockets.outputs if each.key == key)


@dataclass
class Wiring:
    """Nodes by name, and the links among them."""

    nodes: Mapping[str, WiredNode]
    links: Sequence[TreeLink]

    def is_flow(self, link: TreeLink) -> bool:
        return self.nodes[link.from_node].output(link.from_socket).type == FLOW

    def runs(self) -> Iterator[list[str]]:
        """Yield each flow node, followed by the value nodes that it is first to read.

        They come handler by handler, as the flows reach them, and then come all that are left.
        """
        nodes, seen = self.nodes, set()
        following, read = defaultdict(list), defaultdict(list)
        for link in self.links:
            if self.is_flow(link):
                following[link.from_node].append(link.to_node)
            elif not nodes[link.from_node].has_flows:
                read[link.to_node].append(link.from_node)

        def unseen(pending: list[str]) -> Iterator[str]:
            while pending:
                if (name := pending.pop()) not in seen:
                    seen.add(name)
                    yield name

        roots = [name for name, each in nodes.items() if each.is_handler]
        roots += [name for name, each in nodes.items() if each.has_flows]
        roots += reversed(list(nodes))
        roots.reverse()
        for head in unseen(roots):
            run, values = [head], read[head][::-1]
            for name in unseen(values):
                run.append(name)
                values += reversed(read[name])
            roots += reversed(following[head])
            yield run

    def sources_first(self) -> list[str]:
        """Return the nodes in an order that follows the handlers, and that links go forwards in.

        Where links form a loop, the node that would run first comes first.
        """
        wanted = [name for run in self.runs() for name in reversed(run)]
        rank = {name: place for place, name in enumerate(wanted)}
        waiting, later = [0] * len(wanted), defaultdict(list)
        for link in self.links:
            waiting[rank[link.to_node]] += 1
            later[rank[link.from_node]].append(rank[link.to_node])
        ready = [place for place, count in enumerate(waiting) if not count]
        done: dict[int, None] = {}
        left = (place for place in range(len(wanted)) if place not in done)
        while len(done) < len(wanted):
            place = heapq.heappop(ready) if ready else next(left)
            done[place] = None
            for other in later[place]:
                waiting[other] -= 1
                if not waiting[other] and other not in done:
                    heapq.heappush(ready, other)
        return [wanted[place] for place in done]

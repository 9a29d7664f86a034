"""Breaks cycles among data blocks, as Babylon Lite does.

An input whose source is already being computed gives its default. Which input that is depends on
where the cycle is read, so each such place gets its own copies of the cycle's blocks.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ...graph import Link
from . import limits


class UnrolledCycles(NamedTuple):
    """A graph's data links, without cycles."""

    sources: dict[Link, Link]
    """The output that feeds each input. The copies are numbered after the graph's own blocks."""
    copies: list[int]
    """The block that each copy is made of."""
    cut: list[Link]
    """The inputs of the graph's own blocks that give their default, themselves or in a copy."""


def unroll_cycles(sources: Mapping[Link, Link], computed: set[int], count: int) -> UnrolledCycles:
    """Unroll the cycles among the `computed` of `count` blocks.

    Raises ValueError if that takes too many copies.
    """
    members = _in_cycles([(to.node, at.node) for to, at in sources.items()], computed)
    found = UnrolledCycles({k: v for k, v in sources.items() if k.node not in members}, [], [])
    inputs: dict[int, list[tuple[str, Link]]] = defaultdict(list)
    for (node, socket), source in sources.items():
        inputs[node].append((socket, source))
    entries = members.intersection(source.node for source in found.sources.values())
    unplaced = members - entries
    for entry in (*sorted(entries), *sorted(unplaced)):
        if entry not in entries and entry not in unplaced:
            continue
        unplaced.discard(entry)
        path: dict[int, tuple[int, Iterator[tuple[str, Link]]]] = {}
        path[entry], stack = (entry, iter(inputs[entry])), [entry]
        while stack:
            placed, remaining = path[stack[-1]]
            if (linked := next(remaining, None)) is None:
                del path[stack.pop()]
                continue
            socket, source = linked
            if source.node in path:
                found.cut.append(Link(stack[-1], socket))
            elif source.node in members:
                index = source.node if source.node in unplaced else _copy(found, source.node, count)
                unplaced.discard(source.node)
                found.sources[Link(placed, socket)] = Link(index, source.socket)
                path[source.node] = index, iter(inputs[source.node])
                stack.append(source.node)
            else:
                found.sources[Link(placed, socket)] = source
            if len(found.cut) > limits.CYCLE_COPIES or len(found.copies) > limits.CYCLE_COPIES:
                raise ValueError(f"they can be read in more than {limits.CYCLE_COPIES:,} ways")
    return found


def _copy(found: UnrolledCycles, block: int, count: int) -> int:
    found.copies.append(block)
    return count + len(found.copies) - 1


def _in_cycles(edges: Collection[tuple[int, int]], blocks: set[int]) -> set[int]:
    """Return those of some blocks that lie in a cycle, or between two."""
    after = _after_cycles(edges, blocks)
    return after and _after_cycles([(b, a) for a, b in edges], after)


def _after_cycles(edges: Collection[tuple[int, int]], blocks: set[int]) -> set[int]:
    """Return those of some blocks from which edges among them lead into a cycle."""
    sorter, left = TopologicalSorter[int](), set[int]()
    for start, end in edges:
        if start in blocks and end in blocks:
            sorter.add(start, end)
            left.add(start)
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        left.difference_update(ready)
        sorter.done(*ready)
    return left

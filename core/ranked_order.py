"""A topological sort in which ranks decide what the dependencies leave open."""

from collections.abc import Callable
from graphlib import TopologicalSorter
from heapq import heappop, heappush


def ranked_order(sorter: TopologicalSorter[int], rank: Callable[[int], object]) -> list[int]:
    """Return a sorter's numbers: always the ready one of least rank, and of those the least.

    Raises CycleError if there is no order.
    """
    sorter.prepare()
    ready: list[tuple[object, int]] = []
    order = []
    while sorter:
        for index in sorter.get_ready():
            heappush(ready, (rank(index), index))
        order.append(heappop(ready)[1])
        sorter.done(order[-1])
    return order

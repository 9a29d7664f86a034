"""What linking makes of a graph's flows, and what the machine reports while it runs them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from ..graph import Graph, Link
from .operands import Operand, Stream

Step: TypeAlias = Callable[[], "Step | None"]
"""One activation of one node. It returns the next step, or None. See `Machine.run`."""


class FusedActivation(NamedTuple):
    """An activation that has no choice to make, and so can be fused with those around it."""

    node: int
    socket: str
    effects: tuple[Stream, ...]
    """Advancing each of these iterators once does the node's work."""
    written: tuple[int, ...]
    """The slots that the activation writes."""
    reads_cached: bool
    """Whether the activation reads a cached value, which an earlier write has to invalidate."""


class FusedChain(NamedTuple):
    """Activations that always follow one another, and the step that comes after them."""

    members: tuple[FusedActivation, ...]
    following: Step | None


class FlowSummary(NamedTuple):
    """All that an activation does, for one that only writes slots or chooses between two flows."""

    writes: Sequence[tuple[Operand, Operand]]
    """Each target, which gives a `StoredProperty`, with its value. All are read before a write."""
    condition: Operand | None
    """What chooses the first flow over the second. Without it, all the flows run in order."""
    flows: Sequence[str]

    def links(self, graph: Graph, node: int) -> list[Link | None]:
        """Return where each flow leads, or None for one that leads nowhere."""
        given = map(graph.nodes[node].flows.get, self.flows)
        return [link if link and graph.is_entry(link) else None for link in given]


class Handler(NamedTuple):
    """An event node, linked."""

    node: int
    outputs: slice
    """The slots of the node's output values."""
    event: int
    """The slot of the event's number."""
    step: Step
    chain: FusedChain | None

    @property
    def slots(self) -> list[int]:
        """The slots of the output values, and then that of the event's number."""
        return [*range(self.outputs.start, self.outputs.stop), self.event]


class RunListener:
    """Receives reports of the work that the machine does outside single steps. See `Observer`."""

    def allows(self, _chain: Sequence[FusedActivation]) -> bool:
        """Whether some activations may now run fused, with only `ran` to report them."""
        return False

    def ran(self, chain: Sequence[FusedActivation], times: int) -> None:
        """Note that a fused chain has run some times. `state.step` is at its last activation."""

    def random_numbers(self, _node: int) -> Callable[[], float] | None:
        """Return a function that gives a node's random numbers, or None to leave it its own."""
        return None

    def interpolating(self) -> None:
        """Note that the running interpolations are about to write their slots."""

    def animating(self, reference: str, slots: Sequence[int], node: int) -> None:
        """Note that an animation which a node started has written its slots."""

    def simulated(self, slots: Iterable[int]) -> None:
        """Note that a physics step has written some slots."""

    def edited(self, slot: int) -> None:
        """Note that an input from outside the graph has written a slot."""

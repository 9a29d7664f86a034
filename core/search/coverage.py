"""Notes which nodes run and which of their flows they take, and counts the work."""

from collections.abc import Sequence

from ..runtime.observers import Observer
from ..runtime.operands import Operand
from ..runtime.steps import Step
from ..values import WIDTHS

ACTIVATION_COST, BLEND_COST, MATRIX_COST = 6, 25, 50
"""In units of work. One unit is about one operation on one number."""


class Coverage(Observer):
    """The coverage of all that a player has run. Going back to a snapshot does not undo it."""

    def __init__(self) -> None:
        self.work = 0
        self.activated: set[int] = set()
        self.edges: list[tuple[int, str, int]] = []
        """In order of discovery: a node, its input flow, and the node that came next, or -1."""

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        cost = 0
        step_nodes, seen = self.machine.step_nodes, set[Step | None]()
        successors: set[int] = set()

        def covered() -> Step | None:
            nonlocal cost
            if not cost:
                cost = self._cost_of(node)
                self.activated.add(node)
            self.work += cost
            following = step()
            if following not in seen:
                successor = step_nodes.get(following, -1) if following else -1
                # A step that is made during play has no node, and is never seen again.
                if successor >= 0 or not following:
                    seen.add(following)
                if successor not in successors:
                    successors.add(successor)
                    self.edges.append((node, socket, successor))
            return following

        return covered

    def interpolating(self) -> None:
        self.work += 3 * BLEND_COST * len(self.machine.state.interpolations)

    def animating(self, reference: str, slots: Sequence[int], node: int) -> None:
        self.work += BLEND_COST * (2 + len(slots))

    def _cost_of(self, node: int) -> int:
        """Return the work of one activation, with the values that it computes."""
        graph, outputs = self.machine.graph, self.tables.outputs
        widths = (
            WIDTHS.get(type_, 1)
            for index in graph.with_inputs([node]) - {node}
            for socket, type_ in list(graph.nodes[index].sockets.outputs.items())[:1]
            if (index, socket) not in outputs or not outputs[index, socket].is_constant
        )
        return ACTIVATION_COST + sum(width if width <= 4 else MATRIX_COST for width in widths)

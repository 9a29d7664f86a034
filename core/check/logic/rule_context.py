"""What the logic rules are given, and how they word a finding."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from ...diagnostics import Diagnostic, Severity, quote
from ...formats.gltf.document import Json
from ...graph import Graph, Node
from ...scene.model import VISIBLE, SceneModel
from ...scene_usage import changed_slots
from .evaluation import Evaluation
from .flow_analysis import FlowAnalysis, TooComplexError


def about_node(
    graph: Graph, code: str, index: int, what: str, severity: Severity = "warning"
) -> Diagnostic:
    """Return a diagnostic about a node. `what` is the rest of a sentence that names it."""
    subject = graph.describe(index)
    message = f"{subject[0].upper()}{subject[1:]} {what}."
    return Diagnostic(code, severity, message, graph.locate(index))


class RuleContext:
    """A glTF graph with its scene and its file's JSON, and what is proved about it."""

    def __init__(
        self,
        graph: Graph,
        scene: SceneModel,
        root: Json | None,
        effort: float,
        drawn_by: Mapping[str, Sequence[int]] = {},
    ) -> None:
        """`root` is None where the scene only has what the graph names.

        A host may then give `drawn_by`: the nodes that draw a node, material or light.
        """
        self.drawn_by = drawn_by
        self.graph, self.scene, self.root = graph, scene, root
        self.constants = Evaluation(graph, scene)
        self.analysis: FlowAnalysis | None
        """None for a graph that is too complex to prove anything about."""
        try:
            self.analysis = FlowAnalysis(graph, scene, effort)
        except TooComplexError:
            self.analysis = None
        self.live = graph.with_flows(i for i, node in enumerate(graph.nodes) if node.is_trigger)
        """The flow nodes that some handler leads to."""

    def nodes(self, *ops: str) -> Iterator[tuple[int, Node]]:
        """Yield the nodes of some operations that a handler leads to, or whose values it needs."""
        nodes = self.graph.nodes
        return ((i, nodes[i]) for i in self._needed if nodes[i].op in ops and nodes[i].supported)

    def report(
        self, code: str, index: int, what: str, severity: Severity = "warning"
    ) -> Diagnostic:
        return about_node(self.graph, code, index, what, severity)

    def variable_name(self, index: int) -> str:
        name = self.graph.variables[index].name
        return f"variable {quote(name) if name else index}"

    @cached_property
    def repeatable(self) -> set[int]:
        """The flow nodes that may run after the start."""
        nodes = self.graph.nodes
        later = (link.node for node in nodes if (link := node.flows.get("done")))
        others = (i for i, n in enumerate(nodes) if n.is_trigger and n.op != "event/onStart")
        return self.graph.with_flows([*later, *others])

    @cached_property
    def predecessors(self) -> dict[int, list[int]]:
        """By node: those whose flows lead straight to it."""
        found: dict[int, list[int]] = {}
        for index, node in enumerate(self.graph.nodes):
            for link in node.flows.values():
                found.setdefault(link.node, []).append(index)
        return found

    @cached_property
    def changing(self) -> set[int]:
        """The slots of the scene that the graph or its animations may change."""
        return changed_slots(self.graph, self.scene)

    @cached_property
    def never_visible(self) -> set[int]:
        """The scene nodes that are hidden, and that nothing shows."""
        hidden: set[int] = set()
        for node, slot in self.scene.flags[VISIBLE].items():
            if not (self.scene.initial[slot] or slot in self.changing or node in hidden):
                hidden.update(self.scene.subtree(node))
        return hidden

    @cached_property
    def _needed(self) -> list[int]:
        return sorted(self.graph.with_inputs(self.live))

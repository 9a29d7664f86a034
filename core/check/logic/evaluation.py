"""Works out what a graph's value nodes may give, without running them."""

from collections.abc import Callable, Mapping
from functools import reduce

from ...graph import Constant, Graph, Link, Node
from ...scene.model import ANIMATIONS, SceneModel
from ...values import BOOL, FLOAT, Value
from .value_sets import ValueSet, anything, listed, may_be, only, result_of, union

DEEPEST = 60
"""How many value nodes deep an expression is followed. What lies beyond may be anything."""
VariableSets = Callable[[int], ValueSet]


class Evaluation:
    """The value nodes of a graph, at a moment when each variable is within some set.

    The scene may be anything, since a host can change it. Only the animations' times are known.
    """

    def __init__(
        self,
        graph: Graph,
        scene: SceneModel,
        variables: VariableSets | None = None,
        outputs: Mapping[Link, ValueSet] | None = None,
    ) -> None:
        """Without `variables`, they may be anything. So may the flow nodes' other `outputs`."""
        self._graph, self._scene, self._variables = graph, scene, variables
        self._outputs = outputs or {}
        self.results: dict[Link, ValueSet] = {}
        """Each output that has been worked out."""

    def input(self, node: Node, socket: str, depth: int = 0) -> ValueSet:
        """Return what may be at an input socket."""
        source = node.inputs[socket]
        if isinstance(source, Constant):
            return listed([source.value])
        if source not in self.results:
            self.results[source] = self._output(source, depth + 1)
        return self.results[source]

    def constant(self, node: Node, socket: str) -> Value:
        """Return the one value that an input socket can have, or else None."""
        return only(self.input(node, socket))

    def pointer(self, node: Node, depth: int = 0) -> str | None:
        """Return the one property that a node's `pointer` setting can name, or else None."""
        template = node.config["pointer"]
        arguments = [only(self.input(node, name, depth)) for name, _ in template.parameters]
        return None if None in arguments else template.fill(arguments)

    def _output(self, link: Link, depth: int) -> ValueSet:
        node = self._graph.nodes[link.node]
        unknown = anything(node.sockets.outputs[link.socket])
        if node.has_flows or not node.supported or depth > DEEPEST:
            return self._outputs.get(link, unknown)
        if node.usage.gets:
            return self._variables(node.usage.gets[0]) if self._variables else unknown
        if node.usage.property is not None:
            time = self._animation_time(node, depth) if link.socket == "value" else None
            return unknown if time is None else listed([time])
        if options := self._options(node, depth):
            return reduce(union, (self.input(node, each, depth) for each in options))
        inputs = [self.input(node, each, depth) for each in node.sockets.inputs]
        return result_of(node, link.socket, inputs)

    def _options(self, node: Node, depth: int) -> list[str]:
        """Return the inputs that a node may pass on, if it chooses between them."""
        if node.sockets.inputs.get("condition") == BOOL and node.op == "math/select":
            condition = self.input(node, "condition", depth)
            return [name for name, when in (("a", True), ("b", False)) if may_be(condition, when)]
        if node.op == "math/switch":
            return cases_for(node, self.input(node, "selection", depth))
        return []

    def _animation_time(self, node: Node, depth: int) -> float | None:
        pattern = node.usage.property or ""
        if not (pattern.startswith(ANIMATIONS) and pattern.endswith("/maxTime")):
            return None
        reference = "/".join((self.pointer(node, depth) or "").split("/")[:3])
        animation = self._scene.animations.get(reference)
        return animation.max_time if animation and node.config["type"] == FLOAT else None


def cases_for(node: Node, selection: ValueSet) -> list[str]:
    """Return the cases of a switch that a selection may choose, with `default`."""
    cases = [each for each in node.config["cases"] if may_be(selection, each)]
    is_complete = isinstance(selection, frozenset) and selection <= set(cases)
    return [*map(str, cases), *([] if is_complete else ["default"])]

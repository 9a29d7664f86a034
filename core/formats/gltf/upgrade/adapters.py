"""Replaces the adapters that repairs add with operations of the specification."""

from ....graph import Constant, Link, Node
from ....ops import REGISTRY
from ....runtime.operation import ADAPTERS
from ....scene.model import ANIMATIONS, NODES, SceneModel
from ....values import FLOAT, INT, REF
from ..document import Json
from .rewriter import GraphRewriter, links

DELAY_INDEX = (
    "The index of a delay is used as a number here, and a reference has none. "
    "Only passing it to flow/cancelDelay, directly or through variables, can be upgraded."
)


def lower_adapters(rewriter: GraphRewriter, scene: SceneModel) -> None:
    """Relink each input that reads an adapter to standard nodes that give the same value."""
    graph = rewriter.graph
    ours = {name for name, op in REGISTRY.items() if op.extension == ADAPTERS}
    adapters = {i for i, node in enumerate(graph.nodes) if node.op in ours and node.supported}
    if adapters:
        _Lowering(rewriter, scene, adapters).run()


def depends_on_scene(node: Node) -> bool:
    """Whether a node is an adapter that is replaced by a choice among the scene's objects."""
    source = node.inputs.get("a")
    is_computed = isinstance(source, Link) and source.socket != "lastDelay"
    return is_computed and node.op in ("adapter/animationAt", "adapter/indexOf")


class _Lowering:
    """Replaces the adapters of one graph."""

    def __init__(self, rewriter: GraphRewriter, scene: SceneModel, adapters: set[int]) -> None:
        self._rewriter, self._scene, self._adapters = rewriter, scene, adapters
        self._animations, self._nodes = len(scene.names[ANIMATIONS]), rewriter.graph.nodes
        self._indices: dict[Link, Json] = {}

    def run(self) -> None:
        self._retype_delays()
        for index in range(len(self._nodes)):
            if index not in self._adapters:
                self._use_node_references(index)
                for link in links(self._rewriter.nodes[index], "values"):
                    lowered = dict(self._lower(link))
                    for key in ("node", "socket", "type"):
                        link.pop(key, None)
                    link.update(lowered)

    def _lower(self, source: Json) -> Json:
        """Return an input that gives the same value without an adapter."""
        if source.get("node") not in self._adapters:
            return source
        index = int(source["node"])
        node, given = self._nodes[index], self._rewriter.nodes[index]["values"]["a"]
        if node.op == "adapter/animationAt":
            return self._animation(node.origin, node.inputs["a"], given)
        if node.op == "adapter/isUsableScale":
            return self._is_usable(node.origin, given)
        if node.op == "adapter/delayAt" or self._is_delay(Link(index, "value")):
            return self._lower(given)
        picked = node.inputs["a"]
        if isinstance(picked, Constant):
            return self._rewriter.inline(INT, int(picked.value.rpartition("/")[2] or -1))
        if picked not in self._indices:
            self._indices[picked] = self._node_index(node.origin, picked, given)
        return self._indices[picked]

    def _animation(self, place: int, read: Constant | Link, index: Json) -> Json:
        rewriter = self._rewriter
        if isinstance(read, Constant):
            return rewriter.inline(REF, f"{ANIMATIONS}/{read.value}" if read.value >= 0 else None)
        cases = {str(i): rewriter.inline(REF, f"{ANIMATIONS}/{i}") for i in range(self._animations)}
        config = {"cases": list(map(int, cases))} if cases else None
        inputs = {"selection": self._lower(index), "default": rewriter.inline(REF), **cases}
        return rewriter.add("math/switch", place, config, **inputs)

    def _is_usable(self, place: int, scale: Json) -> Json:
        add = self._rewriter.add
        parts = add("math/extract3", place, a=add("math/abs", place, a=scale))
        x, y, z = ({**parts, "socket": socket} for socket in "012")
        least, most = (
            add(op, place, a=add(op, place, a=x, b=y), b=z) for op in ("math/min", "math/max")
        )
        positive = add("math/gt", place, a=least, b=self._rewriter.inline(FLOAT, 0))
        return add(
            "math/and", place, a=positive, b=add("math/lt", place, a=most, b=add("math/Inf", place))
        )

    def _node_index(self, place: int, picked: Link, reference: Json) -> Json:
        """Add nodes that find a picked node's index, by trying each node under its handler."""
        rewriter, root = self._rewriter, self._nodes[picked.node].config.get("nodeIndex")
        index, every = rewriter.inline(INT, -1), range(len(self._scene.nodes))
        for node in every if root is None else self._scene.subtree(root) if root in every else ():
            is_it = rewriter.add(
                "ref/eq", place, a=reference, b=rewriter.inline(REF, f"{NODES}/{node}")
            )
            index = rewriter.add(
                "math/select", place, condition=is_it, a=rewriter.inline(INT, node), b=index
            )
        return index

    def _use_node_references(self, index: int) -> None:
        """Rewrite `/nodes/[n]` with a picked node's index as `/nodes/{n}` with the node itself."""
        node, written = self._nodes[index], self._rewriter.nodes[index]
        match getattr(node.config.get("pointer"), "segments", ()):
            case ["nodes", (name, "int"), *_] if isinstance(source := node.inputs[name], Link):
                if (
                    self._nodes[source.node].op == "adapter/indexOf"
                    and source.node in self._adapters
                ):
                    written["values"][name] = dict(self._rewriter.nodes[source.node]["values"]["a"])
                    _, _, parameter, *rest = node.config["pointer"].text.split("/")
                    pointer = "/".join([NODES, f"{{{parameter[1:-1]}}}", *rest])
                    written["configuration"]["pointer"]["value"] = [pointer]

    def _is_delay(self, source: Constant | Link) -> bool:
        if not (isinstance(source, Link) and source.node in self._adapters):
            return False
        given = self._nodes[source.node].inputs["a"]
        return isinstance(given, Link) and given.socket == "lastDelay"

    def _retype_delays(self) -> None:
        """Make references of the variables and inputs that carry the index of a delay."""
        rewriter, nodes = self._rewriter, self._nodes

        def variable_in(source: Constant | Link) -> int | None:
            is_read = isinstance(source, Link) and nodes[source.node].op == "variable/get"
            return nodes[source[0]].config["variable"] if is_read else None

        uses = [
            (index, name, source, int(name) if node.op == "variable/set" else None)
            for index, node in enumerate(nodes)
            for name, source in node.inputs.items()
        ]
        carriers: set[int | None] = set()
        while True:
            flowing = [
                use
                for use in uses
                if nodes[use[0]].op == "adapter/delayAt"
                or self._is_delay(use[2])
                or not carriers.isdisjoint((variable_in(use[2]), use[3]))
            ]
            found = {v for _, _, source, target in flowing for v in (variable_in(source), target)}
            if found - {None} == carriers:
                break
            carriers = found - {None}
        for index, name, source, target in flowing:
            is_taken = target is not None or nodes[index].op == "adapter/delayAt"
            is_none = isinstance(source, Constant) and source.value <= 0
            if not (
                is_taken and (is_none or self._is_delay(source) or variable_in(source) is not None)
            ):
                raise rewriter.refusal(DELAY_INDEX, index)
            written = rewriter.nodes[index]["values"][name]
            written.pop("value", None)
            written["type"] = rewriter.type(REF)
        for variable in filter(lambda each: each is not None, carriers):
            written = rewriter.source["variables"][variable]
            if written.pop("value", [0])[0] > 0:
                raise rewriter.refusal(DELAY_INDEX, flowing[0][0])
            written["type"] = rewriter.type(REF)

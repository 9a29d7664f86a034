"""Finds what is legal in a graph, but surely not meant."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from ..diagnostics import Diagnostic, Severity, child, quote
from ..graph import Constant, Graph, Link, Node
from ..scene.model import DELAYS, EVENTS, HOVERABLE, SELECTABLE, SceneModel
from ..scene.properties import StoredProperty
from ..scene_usage import ANY, changed_slots, pattern_of, pickable
from ..values import REF, has_nan

MOST_SEARCHED = 3_000_000
"""The most characters, over all the pointers that are tried for computed indices."""


def lint(graph: Graph, scene: SceneModel) -> list[Diagnostic]:
    """Return warnings about what is legal in a graph, but surely not meant."""
    return list(_Lint(graph, scene).findings())


class _Lint:
    """The lint rules, applied to one graph."""

    def __init__(self, graph: Graph, scene: SceneModel) -> None:
        self._graph, self._scene = graph, scene
        self._read = {
            s for node in graph.nodes for s in node.inputs.values() if isinstance(s, Link)
        }
        self._pointer_fault = cache(self._find_pointer_fault)
        self._searched = 0
        self._above_pickable = cache(self._find_above_pickable)

    def findings(self) -> Iterator[Diagnostic]:
        for index, node in enumerate(self._graph.nodes):
            if node.supported and node.origin == index:
                yield from self._sockets(index, node)
                if node.usage.property is not None:
                    yield from self._pointer(index, node)
                if node.usage.attached_to is not None:
                    yield from self._handler(index, node)
                if node.usage.trigger is not None:
                    yield from self._trigger(index, node.usage.trigger)
        yield from self._reach()

    def report(self, code: str, index: int, what: str, *path: str) -> Diagnostic:
        """Return a diagnostic about a node. `what` is the rest of a sentence that names it."""
        subject = self._graph.describe(index)
        message = f"{subject[0].upper()}{subject[1:]} {what}."
        severity: Severity = "info" if code == "unused-value" else "warning"
        return Diagnostic(code, severity, message, child(self._graph.locate(index), *path))

    def _sockets(self, index: int, node: Node) -> Iterator[Diagnostic]:
        for part, name in node.ignored:
            if part == "flows":
                what = f"has no output flow {quote(name)}, so that link never fires"
                yield self.report("missing-socket", index, what, part, name)
            else:
                what = f"has no setting {quote(name)}, so that is ignored"
                yield self.report("ignored-configuration", index, what, part, name)
        for name, (target, socket) in self._flows(index).items():
            target_node = self._graph.nodes[target]
            if target_node.supported and socket not in target_node.sockets.flow_inputs:
                what = f"flows into {quote(socket)}, which {self._graph.describe(target)} lacks"
                yield self.report("missing-socket", index, what, "flows", name)

    def _flows(self, index: int) -> dict[str, Link]:
        """Return a node's flows as the file has them, past any node that a repair put between."""
        flows: dict[str, Link] = {}
        for name, link in self._graph.nodes[index].flows.items():
            is_added = self._graph.nodes[link.node].origin != link.node
            flows |= self._graph.nodes[link.node].flows if is_added else {name: link}
        return flows

    def _pointer(self, index: int, node: Node) -> Iterator[Diagnostic]:
        if "err" in node.flows or Link(index, "isValid") in self._read:
            return  # The graph is ready for it to fail.
        template, is_written = node.config["pointer"], bool(node.usage.writes)
        sources = [node.inputs[name] for name, _ in template.parameters]
        pattern = pattern_of(node)
        if all(isinstance(source, Constant) for source in sources):
            pattern = template.fill([source[0] for source in sources]) or template.text
        if fault := self._pointer_fault(pattern, node.config["type"], is_written):
            what = f"{'writes' if is_written else 'reads'} {quote(pattern)}, which {fault[1]}"
            yield self.report(fault[0], index, what, "configuration", "pointer")

    def _find_pointer_fault(
        self, pattern: str, type_: str, is_written: bool
    ) -> tuple[str, str] | None:
        if pattern in (f"{DELAYS}/{ANY}", f"{EVENTS}/{ANY}") and type_ == REF and not is_written:
            return None
        fault = ("pointer-unresolved", "names nothing in this asset")
        # A computed index is given the benefit of the doubt: any one that works will do.
        for index in range(max(len(self._scene.stored), 1000) if ANY in pattern else 1):
            self._searched += len(pattern) if index else 0
            if index and self._searched > MOST_SEARCHED:
                return None
            pointer = pattern.replace(ANY, str(index), 1).replace(ANY, "0")
            if found := self._scene.find(pointer, type_):
                if not is_written or (isinstance(found, StoredProperty) and found.mutable):
                    return None
                return "pointer-read-only", "is read-only"
            if found := self._scene.find(pointer):
                return "pointer-type", f"is {found.type}, not {type_}"
        return fault

    def _handler(self, index: int, node: Node) -> Iterator[Diagnostic]:
        scene = self._scene
        target = node.config["nodeIndex"]
        flag = SELECTABLE if node.usage.clicks else HOVERABLE
        if target in self._above_pickable(flag):
            return
        if not 0 <= target < len(scene.nodes):
            why = "names no node of the scene"
        elif target not in scene.shown:
            why = f"is on node {target}, which is not in the default scene"
        elif not any(scene.nodes[below].has_mesh for below in scene.subtree(target)):
            why = f"is on node {target}, which has no mesh in or below it"
        else:
            why = f"is on node {target}, where no mesh is ever {flag}"
        yield self.report("never-picked", index, f"{why}, so it never fires")

    def _trigger(self, index: int, target: int) -> Iterator[Diagnostic]:
        if not (self._scene.bodies and target in self._scene.bodies.triggers):
            what = f"listens to node {target}, which has no trigger, so it never fires"
            yield self.report("no-body", index, what)

    def _find_above_pickable(self, flag: str) -> set[int]:
        above: set[int] = set()
        for node in pickable(self._scene, flag, changed_slots(self._graph, self._scene)):
            above.update(
                list(takewhile(lambda each: each not in above, self._scene.ancestry(node)))
            )
        return above

    def _reach(self) -> Iterator[Diagnostic]:
        """Report nodes that never run, values that nothing reads, and variables that stay NaN."""
        graph, nodes = self._graph, self._graph.nodes
        # An unsupported node may be an event, in a viewer that knows it.
        reached = [i for i, node in enumerate(nodes) if node.is_trigger or not node.supported]
        live = set(reached)
        for index in reached:
            targets = (link.node for link in nodes[index].flows.values() if link.node not in live)
            fresh = list(dict.fromkeys(targets))
            live.update(fresh)
            reached += fresh
        fed = {link.node for node in nodes for link in node.flows.values()}
        used = {link.node for link in self._read} | live | fed
        for index, node in enumerate(nodes):
            if node.sockets.flow_inputs and index not in fed and not node.is_trigger:
                yield self.report("unreachable", index, "never runs, nor what only it leads to")
            elif node.supported and node.origin == index and index not in used:
                yield self.report("unused-value", index, "computes a value that nothing reads")
        yield from self._variables([nodes[index] for index in graph.with_inputs(live)])

    def _variables(self, live: list[Node]) -> Iterator[Diagnostic]:
        read = {variable for node in live for variable in node.usage.gets}
        read -= {variable for node in live for variable in node.usage.sets}
        for index in sorted(read):
            if has_nan(self._graph.variables[index].initial):
                location = self._graph.locate_variable(index)
                number = location.rpartition("/")[2]
                message = f"Variable {number} starts as NaN, and is read but never set."
                yield Diagnostic("nan-variable", "warning", message, location)

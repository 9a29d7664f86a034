"""Finds handlers that repeat one another."""

from collections.abc import Hashable, Iterator

from ...diagnostics import Diagnostic
from ...graph import Constant, Graph, Link, Node
from .rule_context import RuleContext

MOST_VISITS = 200_000


def by_trigger(graph: Graph) -> list[list[int]]:
    """Return the handlers that do something, grouped by what fires them, in running order."""
    groups: dict[Hashable, list[int]] = {}
    for index, node in enumerate(graph.nodes):
        if node.is_handler and node.supported and node.flows:
            groups.setdefault(_settings(node), []).append(index)
    return list(groups.values())


def repeated_handlers(context: RuleContext) -> Iterator[Diagnostic]:
    """Yield each handler that does just what an earlier one does, on the same event."""
    graph, visits = context.graph, 0
    groups = [each for each in by_trigger(graph) if len(each) > 1]
    values = _value_numbers(graph) if groups else {}
    for group in groups:
        first: dict[Hashable, int] = {}
        for index in group:
            shape = _shape(graph, index, values)
            if (earlier := first.setdefault(shape, index)) != index:
                what = f"repeats {graph.describe(earlier)}, so all that it does happens twice"
                yield context.report("repeated-handler", index, what)
            if (visits := visits + len(shape)) > MOST_VISITS:
                return


def _settings(node: Node) -> Hashable:
    return node.op, repr([getattr(each, "text", each) for each in node.config.values()])


def _contents(node: Node, values: dict[int, int]) -> Hashable:
    return _settings(node), *(
        repr(source.value) if isinstance(source, Constant) else (values[source.node], source.socket)
        for _, source in sorted(node.inputs.items())
    )


def _value_numbers(graph: Graph) -> dict[int, int]:
    """Number the nodes so that those whose outputs are computed alike have the same number."""
    numbers: dict[Hashable, int] = {}
    values: dict[int, int] = {}
    for index in sorted(graph.order, key=lambda each: not graph.nodes[each].has_flows):
        node = graph.nodes[index]
        key = _settings(node) if node.has_flows else _contents(node, values)
        values[index] = numbers.setdefault(key, len(numbers))
    return values


def _shape(graph: Graph, handler: int, values: dict[int, int]) -> tuple[Hashable, ...]:
    """Return what follows a handler, in a form that is equal for a copy of it."""

    def past_added(link: Link) -> Link:
        node = graph.nodes[link.node]
        is_added = node.origin != link.node and node.op == "event/stopPropagation"
        return node.flows.get("out", link) if is_added else link

    order, places, shape = [handler], {handler: 0}, []
    for index in order:
        node, flows = graph.nodes[index], []
        for name, link in sorted(node.flows.items()):
            target, socket = past_added(link)
            if target not in places:
                places[target] = len(order)
                order.append(target)
            flows.append((name, places[target], socket))
        shape.append((_contents(node, values), *flows))
    return tuple(shape)

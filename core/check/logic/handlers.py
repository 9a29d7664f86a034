"""Finds handlers that repeat one another, and hovers that end on another node than they begin."""

from collections.abc import Hashable, Iterator

from ...diagnostics import Diagnostic
from ...graph import Constant, Graph, Link, Node
from .rule_context import RuleContext

MOST_VISITS, MOST_LONE = 200_000, 20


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


def unpaired_hovers(context: RuleContext) -> Iterator[Diagnostic]:
    """Yield each lone Hover Out that undoes what a lone Hover In does on an unrelated node."""
    scene = context.scene
    entering, leaving = (
        {node.config["nodeIndex"]: i for i, node in context.nodes(op) if node.flows}
        for op in ("event/onHoverIn", "event/onHoverOut")
    )
    lone = [each for each in entering if each not in leaving and each in scene.shown][:MOST_LONE]
    for left in [each for each in leaving if each not in entering and each in scene.shown]:
        for entered in lone:
            is_related = left in scene.ancestry(entered) or entered in scene.ancestry(left)
            first, second = entering[entered], leaving[left]
            if not is_related and _changed_by(context, first) & _changed_by(context, second):
                what = (
                    f"is on node {left}, but undoes what {context.graph.describe(first)} "
                    f"does on node {entered}, which has no handler for the end of a hover"
                )
                yield context.report("unpaired-hover", second, what)
                lone.remove(entered)
                break


def _changed_by(context: RuleContext, handler: int) -> set[Hashable]:
    """Return the properties, variables and animations that a handler's flow changes."""
    found: set[Hashable] = set()
    for node in map(context.graph.nodes.__getitem__, context.graph.with_flows([handler])):
        found.update(node.usage.writes, node.usage.sets)
        if "animation" in node.inputs:
            found.add(context.constants.constant(node, "animation"))
    return found - {None}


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

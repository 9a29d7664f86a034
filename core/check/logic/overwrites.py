"""Finds writes that another write undoes before anything can show or read them."""

from collections.abc import Iterator
from itertools import islice, pairwise

from ...diagnostics import Diagnostic, quote
from ...graph import Link
from ...scene_usage import PointerPatterns
from .handlers import by_trigger
from .rule_context import RuleContext

LONGEST_RUN = 40
SETS = ("pointer/set", "variable/set")
PASSING = (*SETS, "event/send", "debug/log", "animation/start", "animation/stop")
"""The operations after which `out` follows at once."""


def overwritten(context: RuleContext) -> Iterator[Diagnostic]:
    yield from _within_flows(context)
    yield from _between_handlers(context)


def _straight_run(context: RuleContext, start: Link | None) -> Iterator[int]:
    """Yield the nodes that always run from an input flow on, up to the first that has a choice."""
    pending, nodes = [start], context.graph.nodes
    while pending:
        if (link := pending.pop()) is None:
            continue
        node = nodes[link.node]
        yield link.node
        if node.op == "flow/sequence" or node.is_fan_out:
            pending += map(node.flows.get, reversed(node.sockets.flow_outputs))
        elif node.op in (*PASSING, "event/stopPropagation", "flow/setDelay"):
            pending.append(node.flows.get("out"))
        else:
            return


def _targets(context: RuleContext, index: int) -> list[str | int]:
    """Return the one pointer, or the variables, that a node sets."""
    node = context.graph.nodes[index]
    if node.op == "pointer/set" and (pointer := context.constants.pointer(node)):
        return [pointer]
    return list(node.usage.sets) if node.op == "variable/set" else []


def _reads(context: RuleContext, index: int, target: str | int) -> bool:
    """Whether a node may read a variable or a property, itself or as part of a matrix."""
    used = [context.graph.nodes[each].usage for each in context.graph.with_inputs([index])]
    if isinstance(target, int):
        return any(target in each.gets for each in used)
    read = PointerPatterns(pointer for each in used for pointer in each.reads)
    return target in read or any(each.lower().endswith("matrix") for each in read)


def _next_write(context: RuleContext, start: Link | None, target: str | int) -> int | None:
    """Return the node that surely sets a target from some flow on, before it is read."""
    for index in islice(_straight_run(context, start), LONGEST_RUN):
        if _reads(context, index, target):
            return None
        if target in _targets(context, index):
            return index
    return None


def _within_flows(context: RuleContext) -> Iterator[Diagnostic]:
    graph = context.graph
    followers = {index: node.flows.get("out") for index, node in context.nodes("pointer/set")}
    for _, node in context.nodes("flow/sequence"):
        links = [node.flows[name] for name in node.sockets.flow_outputs]
        for link, after in pairwise(links):
            if followers.get(link.node, link) is None and len(context.predecessors[link.node]) == 1:
                followers[link.node] = after
    for index, start in followers.items():
        for target in _targets(context, index):
            other = _next_write(context, start, target)
            if other is not None and other != index and not _is_reset(context, index, target):
                what = f"sets {quote(target)}, which {graph.describe(other)} sets again at once"
                yield context.report("overwritten", index, what)


def _is_reset(context: RuleContext, index: int, target: str | int) -> bool:
    """Whether a write may be part of putting several things back, before one of them is chosen."""
    nodes, constants = context.graph.nodes, context.constants
    if not isinstance(target, str):
        return False
    value, stored = constants.constant(nodes[index], "value"), context.scene.stored.get(target)
    if type(value) is bool or not stored:
        return True
    if value is None:  # What was kept at the start is being put back.
        read = {v for each in context.graph.with_inputs([index]) for v in nodes[each].usage.gets}
        return not any(v in read for each in context.repeatable for v in nodes[each].usage.sets)
    parents = [nodes[each] for each in context.predecessors.get(index, ())]
    linked = (nodes[each.node] for node in (nodes[index], *parents) for each in node.flows.values())
    return value == context.scene.initial[stored.slot] or any(
        node.op == "pointer/set"
        and constants.constant(node, "value") == value
        and constants.pointer(node) != target
        for node in (*parents, *linked)
    )


def _between_handlers(context: RuleContext) -> Iterator[Diagnostic]:
    """Yield the clicks and hovers of which a later handler replaces the first thing set."""
    graph = context.graph
    for group in by_trigger(graph):
        if graph.nodes[group[0]].usage.attached_to is None:
            continue
        for first, second in pairwise(group):
            run = islice(_straight_run(context, graph.nodes[first].flows["out"]), LONGEST_RUN)
            writer = next((each for each in run if graph.nodes[each].op in SETS), None)
            for target in _targets(context, writer) if writer is not None else ():
                other = _next_write(context, graph.nodes[second].flows["out"], target)
                if writer is None or other is None or not _differ(context, writer, other, target):
                    continue
                if _is_reset(context, writer, target):
                    continue
                name = quote(target) if isinstance(target, str) else context.variable_name(target)
                what = (
                    f"sets {name}, but {graph.describe(second)} answers the same event, "
                    "and sets it to something else"
                )
                yield context.report("overwritten", first, what)


def _differ(context: RuleContext, first: int, second: int, target: str | int) -> bool:
    """Whether the second of two nodes sets a target to a constant, and the first does not."""
    socket = "value" if isinstance(target, str) else str(target)
    old, new = (context.constants.constant(context.graph.nodes[i], socket) for i in (first, second))
    return new is not None and old != new

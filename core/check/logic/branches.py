"""Finds flows that can never be taken, and comparisons that can have only one result."""

from collections.abc import Iterator

from ...diagnostics import Diagnostic, quote
from ...graph import Link, Node
from .flow_analysis import CHOICES, FlowAnalysis
from .rule_context import RuleContext
from .value_sets import COMPARISONS, in_words, only

MOST_EXPLAINED = 3


def dead_branches(context: RuleContext) -> Iterator[Diagnostic]:
    """Yield a finding for each choice that is proved always to go one way.

    A choice that reads no state is a setting, and not reported. Nor is a branch that runs only at
    the start, where it tests the initial state.
    """
    if (analysis := context.analysis) is None:
        return
    graph, reached = context.graph, analysis.facts.nodes
    explained = []
    for index, node in context.nodes(*CHOICES):
        may_matter = index in context.repeatable or "loopBody" in node.flows
        if not (node.flows and may_matter and index in reached) or _is_setting(context, index):
            explained.append(index)
        elif found := _one_way(context, analysis, index, node):
            explained.append(index)
            yield found
    unexplained = graph.with_inputs(context.repeatable) - graph.with_inputs(explained)
    written = {variable for node in graph.nodes for variable in node.usage.sets}
    for index, _ in context.nodes(*COMPARISONS):
        result = only(analysis.facts.values.get(Link(index, "value")))
        if result is not None and index in unexplained and not _is_setting(context, index):
            what = f"is always {quote(result)}{_reason(context, analysis, index)}"
            read = _variables_behind(context, index)
            is_tuning = read and read.isdisjoint(written)
            yield context.report("fixed-condition", index, what, "info" if is_tuning else "warning")
    for index, node in context.nodes("flow/waitAll"):
        if index in reached and "completed" in node.flows:
            yield from _incomplete(context, analysis, index, node)


def _one_way(
    context: RuleContext, analysis: FlowAnalysis, index: int, node: Node
) -> Diagnostic | None:
    graph, fired = context.graph, analysis.facts.fired
    dead = [each for each in node.sockets.flow_outputs if Link(index, each) not in fired]
    # A switch's default is often there only to be safe.
    if linked := [each for each in dead if each in node.flows and each != "default"]:
        what = f"can never take {' or '.join(map(quote, linked))}"
        return context.report("never-taken", index, what + _reason(context, analysis, index))
    if dead and node.op == "flow/branch":
        cone = graph.with_inputs([index])
        is_guard = any(graph.nodes[each].op in COMPARISONS[1:] for each in cone)
        what = f"always takes {quote(next(iter(node.flows)))}{_reason(context, analysis, index)}"
        return context.report("fixed-condition", index, what, "info" if is_guard else "warning")
    return None


def _variables_behind(context: RuleContext, index: int) -> set[int]:
    graph = context.graph
    return {v for each in graph.with_inputs([index]) for v in graph.nodes[each].usage.gets}


def _is_setting(context: RuleContext, index: int) -> bool:
    """Whether a node's inputs are all constants."""
    node = context.graph.nodes[index]
    return all(context.constants.constant(node, each) is not None for each in node.inputs)


def _reason(context: RuleContext, analysis: FlowAnalysis, index: int) -> str:
    """Return the end of a sentence that says what the variables behind a choice can be."""
    read = _variables_behind(context, index)
    known = analysis.facts.variables.get(index, {})
    parts = [
        f"{context.variable_name(variable)} is {words}"
        for variable, values in sorted(known.items())
        if variable in read and (words := in_words(values)) != "anything"
    ]
    return f": there, {', and '.join(parts[:MOST_EXPLAINED])}" if parts else ", whatever it reads"


def _incomplete(
    context: RuleContext, analysis: FlowAnalysis, index: int, node: Node
) -> Iterator[Diagnostic]:
    for name in node.sockets.flow_inputs:
        if name != "reset" and Link(index, name) not in analysis.facts.entered:
            what = f'can never take "completed": nothing leads to its input {quote(name)}'
            yield context.report("never-taken", index, what)
            return

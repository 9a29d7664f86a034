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

    A choice that reads no state is a setting, and not reported.
    """
    if (analysis := context.analysis) is None:
        return
    graph, facts = context.graph, analysis.facts
    reached, explained = facts.nodes, set[int]()
    for index, node in context.nodes(*CHOICES):
        dead = [each for each in node.sockets.flow_outputs if Link(index, each) not in facts.fired]
        if index not in reached or not dead or _is_setting(context, index):
            continue
        cone = graph.with_inputs([index])
        # A switch's default is often there only to be safe.
        if linked := [each for each in dead if each in node.flows and each != "default"]:
            what = f"can never take {' or '.join(map(quote, linked))}"
            yield context.report("never-taken", index, what + _reason(context, analysis, index))
            explained |= cone
        elif index not in context.repeatable:  # A guard at the start has nothing to stop.
            explained |= cone
        elif node.op == "flow/branch" and node.flows:
            is_guard = any(graph.nodes[each].op in COMPARISONS[1:] for each in cone)
            what = (
                f"always takes {quote(next(iter(node.flows)))}{_reason(context, analysis, index)}"
            )
            yield context.report("fixed-condition", index, what, "info" if is_guard else "warning")
            explained |= cone
    explained |= graph.with_inputs(i for i, node in context.nodes(*CHOICES) if not node.flows)
    for index, _ in context.nodes(*COMPARISONS):
        result = only(facts.values.get(Link(index, "value")))
        if result is not None and index not in explained and not _is_setting(context, index):
            reason = _reason(context, analysis, index)
            yield context.report("fixed-condition", index, f"is always {quote(result)}{reason}")
    for index, node in context.nodes("flow/waitAll"):
        if index in reached and "completed" in node.flows:
            yield from _incomplete(context, analysis, index, node)


def _is_setting(context: RuleContext, index: int) -> bool:
    """Whether a node's inputs are all constants."""
    node = context.graph.nodes[index]
    return all(context.constants.constant(node, each) is not None for each in node.inputs)


def _reason(context: RuleContext, analysis: FlowAnalysis, index: int) -> str:
    """Return the end of a sentence that says what the variables behind a choice can be."""
    nodes = context.graph.nodes
    read = {v for each in context.graph.with_inputs([index]) for v in nodes[each].usage.gets}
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

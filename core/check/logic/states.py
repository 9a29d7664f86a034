"""Finds the values that a variable can take, but never leave, and writes that change none."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...diagnostics import Diagnostic
from ...graph import Link
from ...values import Value, to_text
from .flow_analysis import CHOICES, FlowAnalysis, TooComplexError
from .rule_context import RuleContext
from .value_sets import may_be, only


class StuckState(NamedTuple):
    """A variable's value that can never change, and the finding for a run that gets there."""

    variable: int
    value: Value
    diagnostic: Diagnostic


def idle_assignments(context: RuleContext) -> Iterator[Diagnostic]:
    """Yield the nodes that a test leads to, and that set a variable to the value just tested."""
    if (analysis := context.analysis) is None:
        return
    nodes, facts = context.graph.nodes, analysis.facts
    for index, node in context.nodes("variable/set"):
        variable, link = node.usage.sets[0], Link(index, str(node.usage.sets[0]))
        value = only(facts.inputs.get(link))
        is_followed = len(node.usage.sets) == 1 and variable in analysis.resting
        if not is_followed or value is None or link in facts.changing:
            continue
        tests = context.predecessors[index]
        if only(analysis.resting[variable]) is None and all(
            nodes[each].op in CHOICES and variable in facts.variables.get(each, ())
            for each in tests
        ):
            what = f"sets {context.variable_name(variable)} to {to_text(value)}"
            yield context.report("no-effect", index, f"{what}, which it always is there")


def stuck_states(context: RuleContext) -> list[StuckState]:
    """Return the states with no way out, where the graph shows that one was meant.

    Any other such state is an ending, such as a game that is won.
    """
    found: list[StuckState] = []
    writers: dict[int, list[int]] = {}
    for index, node in enumerate(context.graph.nodes):
        for variable in node.usage.sets:
            writers.setdefault(variable, []).append(index)
    if analysis := context.analysis:
        reached = analysis.facts.nodes
        read = {node.usage.gets[0] for _, node in context.nodes("variable/get")}
        with suppress(TooComplexError):
            for variable in sorted(read & writers.keys()):
                found += _of_variable(context, analysis, variable, writers[variable], reached)
    return found


def _of_variable(
    context: RuleContext,
    analysis: FlowAnalysis,
    variable: int,
    writers: list[int],
    reached: set[int],
) -> Iterator[StuckState]:
    graph, values = context.graph, analysis.resting.get(variable)
    if not isinstance(values, frozenset) or len(values) < 2:
        return
    if not (sign := _sign_of_a_way_out(context, variable, writers, reached)):
        return
    for value in sorted(values - {graph.variables[variable].initial}, key=repr):
        _, ends = analysis.trial(None, {variable: frozenset([value])}, {})
        if value == value and all(only(each[variable]) == value for each in ends):
            given = ((i, analysis.facts.inputs.get(Link(i, str(variable)))) for i in writers)
            writer = next((i for i, new in given if new and may_be(new, value)), writers[0])
            what = (
                f"sets {context.variable_name(variable)} to {to_text(value)}, "
                f"and from there nothing can change it again, although {sign}"
            )
            yield StuckState(variable, value, context.report("stuck-state", writer, what))


def _sign_of_a_way_out(
    context: RuleContext, variable: int, writers: list[int], reached: set[int]
) -> str:
    """Return what shows that a variable is meant to go on changing, or else nothing."""
    graph = context.graph
    for index in writers:
        if index not in reached:
            return f"{graph.describe(index)}, which can never run, is meant to"
        if any(graph.nodes[each].op == "math/rem" for each in graph.with_inputs([index])):
            return f"{graph.describe(index)} is meant to count in a circle"
    given = {context.constants.constant(graph.nodes[each], str(variable)) for each in writers}
    if len(given) == 1 and None not in given:
        for index in writers:
            later = graph.with_flows(link.node for link in graph.nodes[index].flows.values())
            for other in (each for each in writers if each != index and each in later):
                return f"{graph.describe(other)} sets it afterwards, to the same value"
    return ""

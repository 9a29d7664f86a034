"""Finds delays after which nothing happens, as where the node that cleared a flag was deleted."""

from collections.abc import Iterator

from ...diagnostics import Diagnostic
from ...graph import Link
from .rule_context import RuleContext


def idle_delays(context: RuleContext) -> Iterator[Diagnostic]:
    """Yield the delays that lead nowhere. One whose reference is read may serve as a timer."""
    sources = (each for node in context.graph.nodes for each in node.inputs.values())
    read = {each.node for each in sources if isinstance(each, Link)}
    for index, node in context.nodes("flow/setDelay"):
        if "done" not in node.flows and index not in read:
            yield context.report("no-effect", index, 'waits, but nothing is linked to its "done"')

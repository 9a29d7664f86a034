"""Finds custom events that nobody receives or sends. Those with an id may be for the host page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ...diagnostics import Diagnostic, quote
from ...graph import Graph, Link
from ...runtime.operation import operation_of
from .flow_analysis import FlowAnalysis, TooComplexError, is_public
from .rule_context import RuleContext
from .value_sets import ValueSet

MOST_COMPARED = 200
PRIVATE = "and which the host page cannot use"
PARTICIPLES = ("d", "ed", "n")
"""The endings by which a report, such as `closed`, differs from the request for it."""
LABEL = re.compile(r"\d+|(?<=[a-z])[A-Z](?![a-z])|(?<![A-Za-z])[A-Za-z](?![A-Za-z])")
"""A number or lone letter that tells similar events apart, as in `door2` or `moveX`."""


def unmatched_events(context: RuleContext) -> Iterator[Diagnostic]:
    graph = context.graph
    senders: dict[int, list[int]] = {}
    receivers: dict[int, list[int]] = {}
    for index, node in enumerate(graph.nodes):
        if node.usage.sends is not None:
            senders.setdefault(node.usage.sends, []).append(index)
        if node.usage.receives is not None:
            receivers.setdefault(node.usage.receives, []).append(index)
    confused: set[int] = set()  # The events that a finding has named as the other spelling.
    for count, event in enumerate(each for each in senders if each not in receivers):
        what = f"sends {_name(graph, event)}, which no node receives"
        others = islice(receivers, MOST_COMPARED if count < MOST_COMPARED else 0)
        slips = (e for e in others if _is_slip(context, event, e, senders[event], receivers[e]))
        if not is_public(graph.events[event]):
            yield context.report("event-not-received", senders[event][0], f"{what}, {PRIVATE}")
        elif (other := next(slips, None)) is not None:
            confused.add(other)
            like = f"{graph.describe(receivers[other][0])} waits for {_name(graph, other)}"
            yield context.report("event-not-received", senders[event][0], f"{what}, but {like}")
    for count, event in enumerate(each for each in receivers if each not in senders):
        what = f"waits for {_name(graph, event)}, which no node sends"
        others = islice(senders, MOST_COMPARED if count < MOST_COMPARED else 0)
        slips = (e for e in others if _is_slip(context, e, event, senders[e], receivers[event]))
        if not is_public(graph.events[event]):
            yield context.report("event-not-sent", receivers[event][0], f"{what}, {PRIVATE}")
        elif event not in confused and (other := next(slips, None)) is not None:
            like = f"{graph.describe(senders[other][0])} sends {_name(graph, other)}"
            yield context.report("event-not-sent", receivers[event][0], f"{what}, but {like}")
    if context.analysis:
        with suppress(TooComplexError):
            yield from _ignored_sends(context, context.analysis, receivers)


def _name(graph: Graph, index: int) -> str:
    name = graph.events[index].id or graph.events[index].name
    return f"event {quote(name) if name else index}"


def _is_slip(
    context: RuleContext, sent: int, heard: int, senders: list[int], receivers: list[int]
) -> bool:
    """Whether two events seem to be one, misspelt. An answer to the host page is not."""
    first, second = (context.graph.events[each].id or "" for each in (sent, heard))
    if not is_misspelling(first, second):
        return False
    return first.lower() == second.lower() or context.graph.with_flows(receivers).isdisjoint(
        senders
    )


def is_misspelling(first: str, second: str) -> bool:
    """Whether two names differ only by case, punctuation, or one slip of the keyboard."""
    a, b = sorted((re.sub(r"[\W_]", "", each).casefold() for each in (first, second)), key=len)
    if a == b:
        return bool(a)
    if len(b) < 4 or LABEL.sub("", first) == LABEL.sub("", second):
        return False
    same = next((place for place, letter in enumerate(a) if letter != b[place]), len(a))
    a, b = a[same:], b[same:]
    if len(a) < len(b):
        return a == b[1:] and not (not a and b in PARTICIPLES)
    is_swap = a[:2] == b[1::-1] and a[2:] == b[2:]
    # Short words, such as `lock` and `look`, are often one letter apart.
    return is_swap or (a[1:] == b[1:] and same > 0 and same + len(a) > 4)


def _ignored_sends(
    context: RuleContext, analysis: FlowAnalysis, receivers: dict[int, list[int]]
) -> Iterator[Diagnostic]:
    """Yield the sends whose values every receiver turns down."""
    nodes, reached = context.graph.nodes, analysis.facts.nodes

    def has_effect(handlers: list[int], values: dict[str, ValueSet]) -> bool:
        outputs = {Link(each, name): values[name] for each in handlers for name in values}
        facts, _ = analysis.trial([Link(each, "out") for each in handlers], {}, outputs)
        run = (nodes[each] for each in facts.nodes)
        choices = ("flow/branch", "flow/switch", "flow/sequence")
        return any(operation_of(each).has_effect and each.op not in choices for each in run)

    for index, node in context.nodes("event/send"):
        handlers = receivers.get(node.config["event"], [])
        if not (handlers and node.inputs and index in reached):
            continue
        values = {name: analysis.facts.inputs[Link(index, name)] for name in node.inputs}
        if not has_effect(handlers, values) and has_effect(handlers, {}):
            name = _name(context.graph, node.config["event"])
            what = f"sends {name} with values for which none of its receivers does anything"
            yield context.report("event-not-received", index, what)

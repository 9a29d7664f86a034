"""Finds writes to the scene that can never change it."""

from collections.abc import Iterator

from ...diagnostics import Diagnostic
from ...scene_usage import PointerPatterns, simulated_slots
from ...values import Value, to_text
from ...view.names import owner_of
from .flow_analysis import is_public
from .rule_context import RuleContext
from .writes import WRITES, writers_by_pointer

MOST_FOLLOWED, TOLERANCE = 10, 1e-5
VELOCITIES = ("/linearVelocity", "/angularVelocity")


def idle_writes(context: RuleContext) -> Iterator[Diagnostic]:
    """Yield findings for the properties that are only ever given one value."""
    graph, scene, constants = context.graph, context.scene, context.constants
    computed = PointerPatterns(
        pattern
        for _, node in context.nodes(*WRITES)
        if constants.pointer(node) is None
        for pattern in node.usage.writes
    )
    animated = {slot for each in scene.animations.values() for slot in each.slots}
    animated |= simulated_slots(graph, scene)
    unchanged: dict[str, list[int]] = {}
    changed_owners = set()
    for pointer, writers in writers_by_pointer(context).items():
        slot = scene.stored[pointer].slot
        value, *others = {constants.constant(graph.nodes[each], "value") for each in writers}
        is_changed = pointer in computed or slot in animated or pointer.endswith(VELOCITIES)
        is_fixed = not (others or value is None or is_changed)
        if is_fixed and _is_close(value, scene.initial[slot]):
            unchanged[pointer] = writers
            continue
        changed_owners.add(owner_of(pointer))
        if is_fixed:
            yield from _repeated(context, pointer, writers, value)
    # The host page may change the scene itself, and send an event to have it put back.
    asked = graph.with_flows(
        index
        for index, node in context.nodes("event/receive")
        if is_public(graph.events[node.config["event"]])
    )
    for pointer, writers in unchanged.items():
        # One of several properties of an object, as in a move that does not turn it, may stay.
        if owner_of(pointer) not in changed_owners and asked.isdisjoint(writers):
            for index in [each for each in writers if each in context.repeatable][:1]:
                what = f"gives {pointer} the value that it has, and nothing ever gives it another"
                yield context.report("no-effect", index, what)


def _is_close(first: Value, second: Value) -> bool:
    pairs = zip(first, second, strict=True) if isinstance(first, tuple) else [(first, second)]
    return all(abs(a - b) <= TOLERANCE for a, b in pairs)


def _repeated(
    context: RuleContext, pointer: str, writers: list[int], value: Value
) -> Iterator[Diagnostic]:
    """Yield the first write that follows another one of the same value."""
    graph = context.graph
    for index in writers[:MOST_FOLLOWED]:
        later = graph.with_flows(link.node for link in graph.nodes[index].flows.values())
        for other in (each for each in writers if each != index and each in later):
            what = (
                f"writes the same {to_text(value)} to {pointer} as "
                f"{graph.describe(index)} before it, and nothing ever writes another value"
            )
            yield context.report("no-effect", other, what)
            return

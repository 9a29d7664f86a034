"""Undoes the rounding that a file gets on its way through Blender's 32-bit floats.

A last bit can move a delay by a frame, or grow in a simulation. So where a number of the new
version is an old one but for its last bits, the old one takes its place.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from math import isfinite

from ..graph import Constant, Graph
from ..values import Value
from .matching import SceneMatch
from .tolerance import is_close
from .versions import GraphVersion

LAST_BITS = 3e-7
"""The share of a constant by which rounding it to 32 bits a few times can change it."""


def without_rounding(old: GraphVersion, new: GraphVersion, match: SceneMatch) -> GraphVersion:
    """Return the new version with the old one's constants and initial values, where they agree."""
    known = sorted({x for value in _constants(old.graph) for x in _floats(value) if isfinite(x)})

    def restored(value: Value) -> Value:
        if type(value) is tuple:
            return tuple(map(restored, value))
        if type(value) is not float or not known or not isfinite(value):
            return value
        place = bisect_left(known, value)
        near = min(known[max(place - 1, 0) : place + 1], key=lambda each: abs(each - value))
        are_counts = near.is_integer() and value.is_integer()
        return near if abs(near - value) <= LAST_BITS * abs(value) and not are_counts else value

    graph, before, scene = new.graph, old.scene, new.scene
    nodes = [
        replace(
            node,
            inputs={
                name: Constant(restored(source.value)) if isinstance(source, Constant) else source
                for name, source in node.inputs.items()
            },
        )
        for node in graph.nodes
    ]
    variables = [each._replace(initial=restored(each.initial)) for each in graph.variables]
    events = [
        event._replace(
            values={k: v._replace(initial=restored(v.initial)) for k, v in event.values.items()}
        )
        for event in graph.events
    ]
    initial = [*scene.initial]
    for pointer, stored in scene.stored.items():
        if partner := before.stored.get(match.counterpart(pointer, is_old=False) or ""):
            value = before.initial[partner.slot]
            if is_close(value, initial[stored.slot], stored.is_rotation):
                initial[stored.slot] = value
    graph = replace(graph, nodes=nodes, variables=variables, events=events)
    return new.with_parts(graph, replace(scene, initial=initial))


def _constants(graph: Graph) -> Iterator[Value]:
    for node in graph.nodes:
        yield from (each.value for each in node.inputs.values() if isinstance(each, Constant))
    yield from (each.initial for each in graph.variables)
    yield from (each.initial for event in graph.events for each in event.values.values())


def _floats(value: Value) -> list[float]:
    return [x for x in (value if isinstance(value, tuple) else [value]) if type(x) is float]

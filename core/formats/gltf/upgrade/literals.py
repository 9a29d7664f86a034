"""JSON has no NaN or infinity, so type defaults and nodes have to make them."""

from math import isfinite, isnan

from ....diagnostics import child, error
from ....values import FLOAT, WIDTHS
from ..document import Json
from .rewriter import GraphRewriter


def lower_non_finite(rewriter: GraphRewriter) -> None:
    """Replace each literal that holds NaN or infinity by a type default, or by nodes."""
    for index, node in enumerate(rewriter.nodes[: len(rewriter.graph.nodes)]):
        for item in node.get("values", {}).values():
            if _needs_nodes(rewriter, item):
                item.update(_computed(rewriter, item, rewriter.graph.nodes[index].origin))
    for index, event in enumerate(rewriter.source.get("events", ())):
        for name, item in event.get("values", {}).items():
            if _needs_nodes(rewriter, item):
                why = "An event's initial value cannot be infinite, or NaN only in part."
                location = child(rewriter.graph.location, "events", index, "values", name)
                raise error("no-faithful-repair", why, location)
    late = {
        str(index): _computed(rewriter, variable, -1)
        for index, variable in enumerate(rewriter.source.get("variables", ()))
        if _needs_nodes(rewriter, variable)
    }
    if late:
        assign = rewriter.add("variable/set", -1, {"variables": list(map(int, late))}, **late)
        rewriter.nodes[rewriter.add("event/onStart", -1)["node"]]["flows"] = {"out": assign}


def _needs_nodes(rewriter: GraphRewriter, item: Json) -> bool:
    """Whether nodes have to compute a literal. One that is all NaN just loses its value here."""
    if "value" not in item or _signature(rewriter, item) not in WIDTHS:
        return False
    if all(map(isnan, item["value"])):
        del item["value"]
        return False
    return not all(map(isfinite, item["value"]))


def _computed(rewriter: GraphRewriter, item: Json, place: int) -> Json:
    """Take the value out of a literal, and return a link to nodes that compute it."""

    def number(x: float) -> Json:
        if isfinite(x) or isnan(x):
            return rewriter.inline(FLOAT, None if isnan(x) else x)
        infinity = rewriter.add("math/Inf", place)
        return infinity if x > 0 else rewriter.add("math/neg", place, a=infinity)

    parts, size = (
        list(map(number, item.pop("value"))),
        _signature(rewriter, item).removeprefix(FLOAT),
    )
    if not size:
        return parts[0]
    return rewriter.add(
        f"math/combine{size}", place, **dict(zip("abcdefghijklmnop", parts, strict=False))
    )


def _signature(rewriter: GraphRewriter, item: Json) -> str:
    return str(rewriter.source["types"][int(item["type"])]["signature"])

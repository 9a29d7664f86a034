"""JSON has no NaN or infinity, so type defaults and nodes have to make them."""

from math import isfinite, isnan

from ....diagnostics import child, error
from ....values import FLOAT, WIDTHS
from ..document import Json
from .editor import Editor


def lower_non_finite(editor: Editor) -> None:
    for index, node in enumerate(editor.nodes[: len(editor.graph.nodes)]):
        for item in node.get("values", {}).values():
            if _needs_nodes(editor, item):
                item.update(_computed(editor, item, editor.graph.nodes[index].origin))
    for index, event in enumerate(editor.source.get("events", ())):
        for name, item in event.get("values", {}).items():
            if _needs_nodes(editor, item):
                why = "An event's initial value cannot be infinite, or NaN only in part."
                location = child(editor.graph.location, "events", index, "values", name)
                raise error("no-faithful-repair", why, location)
    late = {
        str(index): _computed(editor, variable, -1)
        for index, variable in enumerate(editor.source.get("variables", ()))
        if _needs_nodes(editor, variable)
    }
    if late:
        assign = editor.add("variable/set", -1, {"variables": list(map(int, late))}, **late)
        editor.nodes[editor.add("event/onStart", -1)["node"]]["flows"] = {"out": assign}


def _needs_nodes(editor: Editor, item: Json) -> bool:
    """What is NaN throughout is the type's default, and just loses its value."""
    if "value" not in item or _signature(editor, item) not in WIDTHS:
        return False
    if all(map(isnan, item["value"])):
        del item["value"]
        return False
    return not all(map(isfinite, item["value"]))


def _computed(editor: Editor, item: Json, place: int) -> Json:
    """Take the value out of a literal, and return a link to nodes that compute it."""

    def number(x: float) -> Json:
        if isfinite(x) or isnan(x):
            return editor.inline(FLOAT, None if isnan(x) else x)
        infinity = editor.add("math/Inf", place)
        return infinity if x > 0 else editor.add("math/neg", place, a=infinity)

    parts, size = list(map(number, item.pop("value"))), _signature(editor, item).removeprefix(FLOAT)
    if not size:
        return parts[0]
    return editor.add(
        f"math/combine{size}", place, **dict(zip("abcdefghijklmnop", parts, strict=False))
    )


def _signature(editor: Editor, item: Json) -> str:
    return str(editor.source["types"][int(item["type"])]["signature"])

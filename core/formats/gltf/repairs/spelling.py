"""Repairs to how things are written in JSON."""

import re
from typing import Any

from ....json_text import parse_json
from ....ops import REGISTRY
from ....runtime.operation import REQUIRED
from ....values import BOOL, INT, NON_FINITE, WIDTHS
from ..document import Json
from ..read_only_properties import ROOT
from .graph_json import GraphJson, members
from .log import RepairLog

PLAIN = re.compile(r"true|false|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
TEXT_SETTINGS = {"pointer", "message", "order"}
DECLARED_SOCKETS = ("inputValueSockets", "outputValueSockets")


def _unquoted(item: Any) -> Any:
    return (
        parse_json(item.lower())
        if isinstance(item, str) and PLAIN.fullmatch(item.lower())
        else item
    )


def repair_root(extension: object, log: RepairLog) -> None:
    """Unquote the index of the default graph."""
    if isinstance(extension, dict) and _unquoted(extension.get("graph")) != extension.get("graph"):
        extension["graph"] = _unquoted(extension["graph"])
        log.note("quoted", f"{ROOT}/graph")


def drop_empties(graph: GraphJson) -> None:
    """Remove the empty arrays and objects that the specification wants left out."""

    def drop(owner: Json, keys: tuple[str, ...], *path: str | int) -> None:
        for key in keys:
            if not owner.get(key, True) and type(owner[key]) in (list, dict):
                del owner[key]
                graph.note("empty", *path, key)

    for item, path in graph.literals:
        if not item.get("value", True):
            drop(item, ("value",), *path)
    for index, node in graph.nodes:
        for name, item in members(node, "configuration"):
            drop(item, ("value",), "nodes", index, "configuration", name)
        for key in ("configuration", "flows"):
            if node.get(key) and isinstance(node[key], dict):
                drop(node[key], tuple(node[key]), "nodes", index, key)
        drop(node, ("configuration", "values", "flows"), "nodes", index)
    for index, event in members(graph.source, "events"):
        drop(event, ("values",), "events", index)
    for index, declaration in members(graph.source, "declarations"):
        drop(declaration, DECLARED_SOCKETS, "declarations", index)
    drop(graph.source, ("types", "variables", "events", "declarations", "nodes"))


def rename_types(graph: GraphJson) -> None:
    """Turn the older types `string` and `int[]` into custom types."""
    for index, type_ in members(graph.source, "types"):
        if type_.get("signature") in ("string", "int[]"):
            type_["signature"] = "custom"
            graph.note("type-name", "types", index, "signature")


def unquote(graph: GraphJson) -> None:
    """Turn indices, numbers and booleans that are written as strings into plain values."""

    def indices(owner: Json, keys: tuple[str, ...], *path: str | int) -> None:
        for key in keys:
            if isinstance(text := owner.get(key), str) and _unquoted(text) is not text:
                owner[key] = _unquoted(text)
                graph.note("quoted", *path, key)

    for index, declaration in members(graph.source, "declarations"):
        for key in DECLARED_SOCKETS:
            for name, socket in members(declaration, key):
                indices(socket, ("type",), "declarations", index, key, name)
    for index, node in graph.nodes:
        if isinstance(node.get("declaration"), str):
            indices(node, ("declaration",), "nodes", index)
        for name, flow in members(node, "flows"):
            indices(flow, ("node",), "nodes", index, "flows", name)
    for item, path in graph.literals:
        if str in map(type, item.values()):
            indices(item, ("type", "node"), *path)
        if _has_strings(item) and graph.signature(item) in (BOOL, INT, *WIDTHS):
            _unquote_items(graph, item["value"], NON_FINITE, *path)


def unquote_settings(graph: GraphJson, required: bool) -> None:
    """Unquote numbers and booleans in the required settings, or else in all the others.

    The two are apart because a quoted setting is legal where it has a default to fall back on.
    """
    for index, node in graph.nodes:
        for name, item in members(node, "configuration"):
            if name not in TEXT_SETTINGS and _has_strings(item) and (op := graph.op(node)):
                setting = REGISTRY[op].settings.get(name)
                if required == (setting is not None and setting.default is REQUIRED):
                    _unquote_items(graph, item["value"], {}, "nodes", index, "configuration", name)


def note_variable_ids(graph: GraphJson) -> None:
    """Rename the `id` of each variable that has no `name` to `name`."""
    for index, variable in members(graph.source, "variables"):
        if "name" not in variable and isinstance(variable.get("id"), str):
            variable["name"] = variable.pop("id")
            graph.note("variable-id", "variables", index, "id")


def _has_strings(owner: Json) -> bool:
    items = owner.get("value")
    return isinstance(items, list) and str in map(type, items)


def _unquote_items(
    graph: GraphJson, items: list[Any], words: dict[str, float], *path: str | int
) -> None:
    for position, item in enumerate(items):
        if isinstance(item, str):
            items[position] = words.get(item, _unquoted(item))
            if items[position] is not item:
                graph.note("non-finite" if item in words else "quoted", *path, "value", position)

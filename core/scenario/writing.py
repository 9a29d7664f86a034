"""Writes a run's journal as a scenario file."""

import json
from collections import Counter
from collections.abc import Sequence
from math import isfinite, isnan
from typing import Any

from ..asset import ALL, ALL_GRAPHS
from ..runtime.base_player import BasePlayer
from ..runtime.journal import BETWEEN_GRAPHS, Input
from ..runtime.keys import text_of
from ..values import Value, to_text
from .reading import VERSION, Json


def write_scenario(
    player: BasePlayer, journal: Sequence[Input] | None = None, seconds: float | None = None
) -> str:
    """Return the run so far as a scenario's text. Raises ValueError if its step was not fixed.

    Unless `seconds` is given, the scenario lasts until the frame that new inputs would belong to.
    """
    journal = player.journal if journal is None else journal
    step = player.state.delta
    if any(given.kind == "step" and given.frame > 1 for given in journal):
        raise ValueError("a scenario has one fixed step, and this run had several")
    nodes = _labels([node.name for node in player.scene.nodes])
    variables = _labels([variable.name for variable in player.graph.variables])
    lists: dict[str, list[str]] = {"setup": [], "inputs": []}
    for given in journal:
        if given.kind not in ("step", *BETWEEN_GRAPHS):
            entry: Json = {"time": round((given.frame - 1) * step, 9)} if given.frame else {}
            entry |= _entry(given, player, nodes, variables)
            entry |= {"activation": given.activation} if given.activation else {}
            entry |= {"fromScene": True} if given.from_scene else {}
            lists["inputs" if given.frame else "setup"].append(json.dumps(entry, allow_nan=False))
    head = {
        "version": VERSION,
        "graph": ALL if player.graph_index == ALL_GRAPHS else player.graph_index,
        "seed": player.state.seed,
        "step": step,
        "seconds": round(player.state.frame * step if seconds is None else seconds, 9),
    }
    parts = [f'  "{key}": {json.dumps(value)}' for key, value in head.items()]
    for key, lines in lists.items():
        if lines:
            parts.append(f'  "{key}": [\n    ' + ",\n    ".join(lines) + "\n  ]")
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _labels(names: list[str | None]) -> list[str | int]:
    """Return each name where it is unique, and otherwise its index."""
    counts = Counter(names)
    return [name if name and counts[name] == 1 else index for index, name in enumerate(names)]


def _entry(
    given: Input, player: BasePlayer, nodes: list[str | int], variables: list[str | int]
) -> Json:
    kind, target, value = given.kind, given.target, given.value
    match kind:
        case "select":
            controller, point, origin = value
            ray = {"point": point, "origin": origin}
            known = {key: plain(end) for key, end in ray.items() if not all(map(isnan, end))}
            return {kind: nodes[target], **known, **_given({"controller": controller})}
        case "hover":
            return {
                kind: None if target is None else nodes[target],
                **_given({"controller": value}),
            }
        case "press" | "release" | "move":
            more = {
                "point": plain(value.point),
                "controller": value.controller,
                "button": value.button,
            }
            return {kind: None if target is None else nodes[target], **_given(more)}
        case "key":
            is_usual = value.text == text_of(target, "shift" in value.modifiers)
            more = {"repeat": value.is_repeat, "modifiers": value.modifiers}
            text = {} if is_usual else {"text": value.text}
            return {"keyDown" if value.is_down else "keyUp": target, **text, **_given(more)}
        case "wheel" | "motion":
            return {kind: plain(value)}
        case "clock":
            return {kind: value.stamp, **_given({"utcOffset": value.utc_offset})}
        case "send":
            event = player.graph.events[target]
            values = dict(zip(event.values, map(plain, value), strict=True))
            return {kind: target if event.id is None else event.id, "values": values}
        case "camera":
            return {kind: {key: plain(part) for key, part in value._asdict().items()}}
    return {kind: variables[target] if kind == "variable" else target, "value": plain(value)}


def _given(options: Json) -> Json:
    return {key: value for key, value in options.items() if value}


def plain(value: Value) -> Any:
    """Return a value in a form that JSON can hold, with NaN and infinity as strings."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return list(map(plain, value))
    is_json = isfinite(value) if isinstance(value, float) else isinstance(value, int | str | None)
    return value if is_json else to_text(value)

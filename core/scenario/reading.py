"""Reads a scenario file, and turns it into a journal."""

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .. import limits
from ..asset import ALL, ALL_GRAPHS
from ..diagnostics import FlowgraphError, error, quote, within
from ..json_text import parse_json, read_json
from ..runtime.base_player import DEFAULT_STEP
from ..runtime.inputs import CheckedInput, InputChecker
from ..runtime.journal import Input
from ..scene.camera import Camera
from ..values import INT, NON_FINITE, Value, convert, is_number

VERSION = 1
Json = dict[str, Any]
INPUT_KEYS = {
    "select": {"point", "origin", "controller"},
    "hover": {"controller"},
    "press": {"point", "controller", "button"},
    "release": {"point", "controller", "button"},
    "move": {"point", "controller"},
    "keyDown": {"text", "repeat", "modifiers"},
    "keyUp": {"text", "modifiers"},
    "wheel": set(),
    "motion": set(),
    "clock": {"utcOffset"},
    "send": {"values", "fromScene"},
    "variable": {"value", "activation"},
    "pointer": {"value", "activation", "fromScene"},
    "camera": set(),
}
SETUP_KEYS = {kind: INPUT_KEYS[kind] for kind in ("clock", "variable", "pointer", "camera")}
SETUP_KEYS["saved"] = {"value"}
EXPECTATION_KEYS = {
    "variable": {"equals", "tolerance"},
    "pointer": {"equals", "tolerance"},
    "event": {"values", "tolerance"},
}


class ScenarioEntry(NamedTuple):
    """One input or expectation of a scenario file."""

    frame: int
    """The frame after which the entry applies; -1 in the setup."""
    kind: str
    json: Json
    location: str


@dataclass
class Scenario:
    """A scenario file, read but not yet checked against an asset."""

    seed: int = 0
    step: float = DEFAULT_STEP
    seconds: float | None = None
    graph: int | None = None
    inputs: list[ScenarioEntry] = field(default_factory=list)
    expectations: list[ScenarioEntry] = field(default_factory=list)

    def last_frame(self) -> int | None:
        """Return the run's last frame: as stated, or a second after the last entry, or None."""
        if self.seconds is not None:
            return round(self.seconds / self.step)
        timed = [entry.frame for entry in self.inputs + self.expectations]
        return max(timed) + max(round(1 / self.step), 1) if timed else None

    def journal(self, inputs: InputChecker) -> list[Input]:
        """Return the inputs as a journal. Raises FlowgraphError if one does not fit the asset."""
        entries = [Input(0, *inputs.step(self.step))]
        for entry in self.inputs:
            try:
                entries.append(Input(entry.frame + 1, *_given(entry, inputs)))
            except (LookupError, ValueError, TypeError) as why:
                raise _fault(f"{why}", entry.location) from None
        return entries


def open_scenario(path: str | os.PathLike[str]) -> Scenario:
    """Read a scenario file. Raises FlowgraphError."""
    text = read_json(path)
    with within(os.fspath(path)):
        root = parse_json(text)
    return read_scenario(root)


def read_scenario(root: object) -> Scenario:
    """Read a scenario from parsed JSON. Raises FlowgraphError."""
    if not isinstance(root, dict) or root.get("version") != VERSION:
        raise _fault(f'this Flowgraph reads an object with "version": {VERSION}', "/version")
    known = {"$schema", "version", "seed", "step", "seconds", "graph", "setup", "inputs", "expect"}
    _refuse_unknown(root, known, "")
    scenario = Scenario(
        _integer(root, "seed") or 0,
        _seconds(root.get("step", DEFAULT_STEP), "/step", 1e-6),
        _seconds(root["seconds"], "/seconds") if "seconds" in root else None,
        _graph(root),
    )
    scenario.inputs = _entries(root, "setup", SETUP_KEYS, None)
    scenario.inputs += _entries(root, "inputs", INPUT_KEYS, scenario.step)
    scenario.expectations = _entries(root, "expect", EXPECTATION_KEYS, scenario.step)
    if (scenario.last_frame() or 0) > limits.SCENARIO_FRAMES:
        raise _fault(f"the run has more than {limits.SCENARIO_FRAMES:,} frames", "")
    return scenario


def _fault(why: str, location: str) -> FlowgraphError:
    return error("scenario", f"In the scenario, {why}.", location)


def _refuse_unknown(owner: Json, known: set[str], location: str) -> None:
    for key in sorted(owner.keys() - known):
        raise _fault(f"{quote(key)} is not one of {', '.join(sorted(known))}", location)


def _integer(root: Json, key: str) -> int | None:
    if key in root and not (is_number(root[key]) and root[key] % 1 == 0):
        raise _fault(f"the {key} is a whole number, not {quote(root[key])}", f"/{key}")
    return int(root[key]) if key in root else None


def _graph(root: Json) -> int | None:
    given = root.get("graph", 0)
    if given != ALL and not (is_number(given) and given >= 0):
        raise _fault(
            f'the graph is a whole number from 0, or "{ALL}", not {quote(given)}', "/graph"
        )
    return ALL_GRAPHS if given == ALL else _integer(root, "graph")


def _seconds(value: Any, location: str, least: float = 0.0) -> float:
    if not (is_number(value) and least <= value < 1e9):
        raise _fault(f"a time is a number of seconds from {least:g}, not {quote(value)}", location)
    return float(value)


def _entries(
    root: Json, key: str, kinds: dict[str, set[str]], step: float | None
) -> list[ScenarioEntry]:
    items, entries = root.get(key, []), []
    if not isinstance(items, list):
        raise _fault(f"{quote(key)} is an array", f"/{key}")
    for index, item in enumerate(items):
        location = f"/{key}/{index}"
        named = [kind for kind in kinds if isinstance(item, dict) and kind in item]
        if len(named) != 1:
            raise _fault(f"an entry has exactly one of {', '.join(kinds)}", location)
        allowed = kinds[named[0]]
        _refuse_unknown(item, {*named, *allowed, *(["time"] if step else [])}, location)
        for required in allowed & {"value", "equals"} - item.keys():
            raise _fault(f"the entry needs {quote(required)}", location)
        if not isinstance(item.get("values", {}), dict) or not is_number(item.get("tolerance", 0)):
            raise _fault('"values" is an object, and "tolerance" a number', location)
        frame = round(_seconds(item.get("time"), f"{location}/time") / step) if step else -1
        entries.append(ScenarioEntry(frame, named[0], item, location))
    return sorted(entries, key=lambda entry: entry.frame)


def json_value(given: Any) -> Value:
    """Return a scenario's value with the strings for NaN and infinity turned into floats."""
    if isinstance(given, list):
        return [NON_FINITE.get(each, each) if isinstance(each, str) else each for each in given]
    return NON_FINITE.get(given, given) if isinstance(given, str) else given


def _values(owner: Json) -> Json:
    return {name: json_value(value) for name, value in owner.items()}


def _given(entry: ScenarioEntry, inputs: InputChecker) -> CheckedInput:
    item, target = entry.json, entry.json[entry.kind]
    controller = convert(INT, item.get("controller", 0))
    activation = convert(INT, item.get("activation", 0))
    match entry.kind:
        case "select":
            point, origin = json_value(item.get("point")), json_value(item.get("origin"))
            return inputs.select(target, point, origin, controller)
        case "hover":
            return inputs.hover(target, controller)
        case "press" | "release" | "move":
            point = json_value(item.get("point"))
            return inputs.mouse(entry.kind, target, point, controller, item.get("button", 0))
        case "keyDown" | "keyUp":
            how = item.get("text"), item.get("repeat", False), item.get("modifiers", ())
            return inputs.key(target, entry.kind == "keyDown", *how)
        case "wheel":
            return inputs.wheel(target)
        case "motion":
            return inputs.motion(target)
        case "clock":
            return inputs.clock(target, item.get("utcOffset", 0))
        case "send":
            return inputs.send(target, _values(item.get("values", {})))
        case "variable":
            edit = inputs.variable(target, json_value(item["value"]))
            return edit._replace(activation=activation)
        case "saved":
            return inputs.saved(target, item["value"])
        case "pointer":
            edit = inputs.pointer(str(target), json_value(item["value"]))
            return edit._replace(activation=activation)
    if not isinstance(target, dict) or target.keys() - Camera._fields:
        raise ValueError(f"a camera is an object with any of {', '.join(Camera._fields)}")
    return inputs.camera(Camera(**_values(target)))

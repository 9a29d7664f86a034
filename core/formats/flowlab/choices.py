"""The user's choices: which behaviour a `behaviorType` is, and where its settings come from."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from ...diagnostics import FlowgraphError, child, error, misfit, quote, within
from ...json_text import parse_json, read_json
from ...values import as_int
from ..gltf.document import Json, dig
from .behaviours import BY_NAME, KNOWN
from .identity import EXTENSION
from .payload import BUNDLE, BUNDLE_INPUT, BUNDLE_OUTPUT, CUSTOM, Payload
from .stored_format import format_of

FORMAT = 1
KEY = "choices"
FIXED_TYPES = (BUNDLE, BUNDLE_INPUT, BUNDLE_OUTPUT, CUSTOM)
"""The types that take no choice. One Custom Behavior says nothing about another."""


class SettingSource(NamedTuple):
    """Where one setting of a chosen behaviour gets its value."""

    key: str = ""
    """The node's key that holds the setting, if one does."""
    meanings: Mapping[str, object] = {}
    """What some values of that key stand for, by `label_of` the value."""
    value: object = None
    """The value for a node that lacks the key. None leaves the default."""

    def value_in(self, node: Json) -> object:
        given = node.get(self.key) if self.key else None
        return self.value if given is None else self.meanings.get(label_of(given), given)


class TypeChoice(NamedTuple):
    """What the user has chosen for every node of one `behaviorType`."""

    behaviour: str
    """The name of a behaviour, or empty for nodes that are not to run."""
    settings: Mapping[str, SettingSource] = {}

    def source_of(self, setting: str) -> SettingSource:
        """Return a setting's source. Unless one is chosen, that is the key with its own name."""
        return self.settings.get(setting, SettingSource(setting))


Choices = Mapping[str, TypeChoice]


def label_of(value: object) -> str:
    """Return a key's value as text: a string as it is, and anything else as JSON."""
    whole = as_int(value)
    return value if isinstance(value, str) else json.dumps(value if whole is None else whole)


def choosable() -> list[str]:
    """Return the names of the behaviours that can be chosen, in alphabetical order."""
    return sorted(name for name, each in BY_NAME.items() if f"logic.{each.type}" not in FIXED_TYPES)


def apply_choices(payload: Payload, choices: Choices) -> None:
    """Give a payload's nodes their chosen behaviours and settings. Its JSON stays as it is."""
    for saved in payload.saved_nodes:
        if (chosen := choices.get(saved.type)) is None:
            continue
        sources = {name: chosen.source_of(name) for name in chosen.settings}
        saved.chosen = chosen.behaviour
        saved.keys = {name: each.key for name, each in sources.items()}
        saved.json = saved.json | {name: s.value_in(saved.json) for name, s in sources.items()}


def choices_in(root: Json) -> dict[str, TypeChoice]:
    """Return the choices of a document's level. Raises FlowgraphError if they are malformed."""
    stored = dig(root, f"extensions/{EXTENSION}/{KEY}")
    return {} if stored is None else read_choices(stored, f"/extensions/{EXTENSION}/{KEY}")


def open_choices(path: str) -> dict[str, TypeChoice]:
    """Read a file of choices. Raises FlowgraphError."""
    text = read_json(path)
    with within(path):
        return read_choices(parse_json(text))


def read_choices(root: object, location: str = "") -> dict[str, TypeChoice]:
    """Read stored choices, or those of a file. Raises FlowgraphError if they are malformed."""
    root = _object(root, location, "format", "types")
    format_of(root, FORMAT, "The choices have", "bad-choice", location)
    at = f"{location}/types"
    types = _object(root.get("types", {}), at)
    return {type_: _choice(type_, each, child(at, type_)) for type_, each in types.items()}


def choices_json(choices: Choices) -> Json:
    """Return choices as the JSON that `read_choices` reads."""

    def source_json(source: SettingSource) -> Json:
        return {key: each for key, each in source._asdict().items() if each != empty[key]}

    empty = SettingSource._field_defaults
    types = {
        type_: {
            "behaviour": chosen.behaviour or None,
            "settings": {name: source_json(each) for name, each in chosen.settings.items()},
        }
        for type_, chosen in sorted(choices.items())
    }
    return {"format": FORMAT, "types": types}


def _choice(type_: str, given: object, at: str) -> TypeChoice:
    entry = _object(given, at, "behaviour", "settings")
    name = entry.get("behaviour")
    if type_ in FIXED_TYPES:
        raise error("bad-choice", f"The type {quote(type_)} takes no choice.", at)
    if "behaviour" not in entry or (name is not None and name not in choosable()):
        raise _expected('the name of a behaviour, such as "TextCase"', name, f"{at}/behaviour")
    if type_ in KNOWN and name != KNOWN[type_].name:
        raise _expected(quote(KNOWN[type_].name), name, f"{at}/behaviour")
    at, known = f"{at}/settings", BY_NAME[name].settings if name else {}
    settings = _object(entry.get("settings", {}), at)
    for setting in (each for each in settings if each not in known):
        message = f"{quote(setting)} is not one of its settings: {', '.join(known) or 'none'}."
        raise error("bad-choice", message, child(at, setting))
    return TypeChoice(name or "", {k: _source(each, child(at, k)) for k, each in settings.items()})


def _source(given: object, at: str) -> SettingSource:
    entry = _object(given, at, *SettingSource._fields)
    if not isinstance(key := entry.get("key", ""), str):
        raise _expected("the name of a key", key, f"{at}/key")
    meanings = _object(entry.get("meanings", {}), f"{at}/meanings")
    return SettingSource(key, meanings, entry.get("value"))


def _object(given: object, location: str, *keys: str) -> Json:
    """Return a JSON object, which may have only some keys if any are named."""
    if not isinstance(given, dict):
        raise _expected("an object", given, location)
    for key in (each for each in given if keys and each not in keys):
        message = f"{quote(key)} is not one of {', '.join(keys)}."
        raise error("bad-choice", message, child(location, key))
    return given


def _expected(what: str, found: object, location: str) -> FlowgraphError:
    return error("bad-choice", misfit(what, found), location)

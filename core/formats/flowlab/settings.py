"""Reads a node's settings, and decides whether the node can run with them."""

from ...diagnostics import Diagnostic, child, quote
from ...runtime.operation import SettingContext, title_of
from ...values import Value
from .behaviour_definition import BehaviourDefinition
from .payload import PayloadNode

MOST_KEYS_NAMED = 32
DISABLED = "The node keeps its links, and does nothing of its own."


def read_settings(
    index: int, saved: PayloadNode, definition: BehaviourDefinition, scope: SettingContext
) -> tuple[dict[str, Value] | None, list[Diagnostic]]:
    """Return a node's configuration, or None if the node must not run, and any warnings.

    An inferred type has inferred setting names and defaults too. A key or a value that cannot be
    read may be the real form of any of them, so such a node is disabled.
    """
    is_inferred = saved.type != f"logic.{definition.type}"
    config, warnings = {}, []
    if keys := unknown_keys(saved, definition):
        warnings.append(_about_unknown_keys(index, saved, definition, keys))
    for key, (parse, default) in definition.settings.items():
        given = saved.json.get(key)
        try:
            config[key] = default if given is None else parse([given], scope)
        except ValueError as why:
            config[key] = default
            outcome = DISABLED if is_inferred else "It has its default."
            message = f"{quote(key)} takes {why}, not {quote(given)}. {outcome}"
            own = saved.keys.get(key, key)
            location = child(saved.location, own) if own in saved.json else saved.location
            warnings.append(Diagnostic("bad-setting", "warning", message, location))
    return None if is_inferred and warnings else config, warnings


def unknown_keys(saved: PayloadNode, definition: BehaviourDefinition) -> list[str]:
    """Return the keys that keep a node of an inferred type from running."""
    if definition.type or definition.ignores_keys or saved.chosen:
        return []
    return [key for key in saved.setting_keys() if key not in definition.settings]


def _about_unknown_keys(
    index: int, saved: PayloadNode, definition: BehaviourDefinition, keys: list[str]
) -> Diagnostic:
    named = ", ".join(map(quote, keys[:MOST_KEYS_NAMED]))
    if len(keys) > MOST_KEYS_NAMED:
        named += f" and {len(keys) - MOST_KEYS_NAMED:,} more"
    known = ", ".join(definition.settings) or "none"
    message = (
        f"Node {index} ({quote(saved.type)}) looks like {title_of(definition.op)}, but has unknown"
        f" settings: {named}. {DISABLED} Known settings: {known}."
    )
    return Diagnostic("unknown-setting", "warning", message, child(saved.location, keys[0]))

"""What menus and searches offer: each kind of node, and each operation of a maths node."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...core.authoring.conversions import can_convert
from ...core.authoring.definition import NodeDefinition, NodeShape
from ...core.authoring.library import definitions
from ...core.authoring.model import SettingValue, Socket
from ..nodes.node_data import OPERATION
from ..nodes.socket_types import fits

SYNONYM_WIDTH = 64
"""How many characters fit beside a title in a search."""


class MenuEntry(NamedTuple):
    definition: NodeDefinition
    label: str
    settings: Mapping[str, SettingValue] = {}

    @property
    def synonyms(self) -> list[str]:
        """Lines of other words for it, without those that a search finds anyway."""
        if OPERATION in self.settings:
            return []
        known = " ".join([self.label, *(e.label for e in operations_of(self.definition))]).lower()
        words = ", ".join(each for each in self.definition.synonyms if each.lower() not in known)
        return [line.rstrip(",") for line in textwrap.wrap(words, SYNONYM_WIDTH)]


class FittingSocket(NamedTuple):
    """A socket of a node that could be added, to which a link can lead."""

    entry: MenuEntry
    socket: Socket
    is_exact: bool


def offered() -> list[NodeDefinition]:
    return [each for each in definitions().values() if not each.is_hidden]


def operations_of(definition: NodeDefinition) -> list[MenuEntry]:
    """Return an entry for each choice of a node's operation, if it has one."""
    setting = definition.settings.get(OPERATION)
    return [
        MenuEntry(definition, f"{definition.title} ▸ {each.label}", {OPERATION: each.key})
        for each in (setting.choices if setting else ())
    ]


def fitting_sockets(type_: str, is_output: bool) -> Iterator[FittingSocket]:
    """Yield the sockets to which a link can be made from an output, or an input, of a type."""
    for definition in offered():
        for entry in operations_of(definition) or [MenuEntry(definition, definition.title)]:
            found = [_fitting(each, type_, is_output) for each in _typings(entry, type_)]
            best = max(found, key=lambda sockets: any(each.is_exact for each in sockets))
            exact = [each for each in best if each.is_exact]
            yield from (exact or best)[: 1 if OPERATION in entry.settings else None]


def _typings(entry: MenuEntry, type_: str) -> list[MenuEntry]:
    """Return an entry with the given type if it has that choice, as it is, and with the others."""
    key = entry.definition.type_setting
    choices = [each.key for each in entry.definition.settings[key].choices] if key else []
    typed = [entry._replace(settings={**entry.settings, key: each}) for each in choices]
    return [*(each for each in typed if each.settings[key] == type_), entry, *typed]


def _fitting(entry: MenuEntry, type_: str, is_output: bool) -> list[FittingSocket]:
    defaults = {key: each.default for key, each in entry.definition.settings.items()}
    sockets = entry.definition.sockets(NodeShape({**defaults, **entry.settings}))
    return [
        FittingSocket(entry, each, fits(each.type, type_))
        for each in (sockets.inputs if is_output else sockets.outputs)
        if can_convert(*((type_, each.type) if is_output else (each.type, type_)))
    ]

"""One node as an editor shows it for choosing: its keys, its behaviour and its settings."""

from ...graph import Graph
from ...runtime.operation import SettingContext
from .behaviour_definition import KNOWN, definition_of, fits_ports
from .behaviours import BY_NAME
from .choices import Choices, SettingSource, TypeChoice, apply_choices, choosable, label_of
from .game import SCHEDULE
from .identity import TRAITS
from .payload import Payload
from .settings import unknown_keys


class NodeChoice:
    """A node under some choices. Each `with_` method returns the choices after one edit.

    Raises FlowgraphError if the node is malformed.
    """

    def __init__(self, node: object, choices: Choices) -> None:
        payload = Payload({"data": {"behavior": {"v": "3", "nodes": [node], "links": []}}})
        (saved,), self._choices = payload.saved_nodes, choices
        self._json, self.type, self.is_known = saved.json, saved.type, saved.type in KNOWN
        keys = [*saved.setting_keys(), *(["name"] if saved.text("name") else ())]
        self.keys = {key: saved.json[key] for key in keys}
        """The keys that the node came with, apart from those that every node has."""
        self.guess = definition_of(saved)
        self.fitting = [name for name in choosable() if fits_ports(BY_NAME[name], saved)]
        """The behaviours that have as many ports as the node."""
        self.chosen = choices.get(saved.type)
        apply_choices(payload, choices)
        self.definition = definition_of(saved)
        self.has_unknown_keys = bool(self.definition and unknown_keys(saved, self.definition))
        self.settings = self.definition.settings if self.definition else {}

    def key_of(self, setting: str) -> str:
        """Return the key that a setting is read from, or an empty text."""
        key = self._choice.source_of(setting).key
        return "" if key == setting and key not in self.keys else key

    def value_of(self, setting: str) -> tuple[object, str]:
        """Return a setting's value. If it cannot be read, that is the default, with the reason."""
        parse, default = self.settings[setting]
        given = self._choice.source_of(setting).value_in(self._json)
        try:
            scope = SettingContext(Graph(TRAITS, SCHEDULE, ""), [])
            return default if given is None else parse([given], scope), ""
        except ValueError as why:
            return default, str(why)

    def with_behaviour(self, name: str | None) -> Choices:
        """Choose a behaviour. An empty name is for none at all, and None forgets the choice."""
        if name is None:
            return {type_: each for type_, each in self._choices.items() if type_ != self.type}
        known = BY_NAME[name].settings if name else {}
        kept = {key: each for key, each in self._choice.settings.items() if key in known}
        return {**self._choices, self.type: TypeChoice(name, kept)}

    def with_key(self, setting: str, key: str) -> Choices:
        """Read a setting from a key, or from none."""
        old = self._choice.source_of(setting)
        return self._with(setting, old if key == old.key else SettingSource(key, {}, old.value))

    def with_value(self, setting: str, value: object) -> Choices:
        """Set what the node's key means, or the value for nodes without the key."""
        old = self._choice.source_of(setting)
        if not old.key or self._json.get(old.key) is None:
            return self._with(setting, old._replace(value=value))
        meanings = {**old.meanings, label_of(self._json[old.key]): value}
        return self._with(setting, old._replace(meanings=meanings))

    @property
    def _choice(self) -> TypeChoice:
        return self.chosen or TypeChoice(self.guess.name if self.guess else "")

    def _with(self, setting: str, source: SettingSource) -> Choices:
        settings = {**self._choice.settings, setting: source}
        return {**self._choices, self.type: self._choice._replace(settings=settings)}

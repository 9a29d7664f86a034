"""How a behaviour is defined: its ports, its settings, and how a node is known to be one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, TypeVar

from ...diagnostics import quote
from ...graph import Link, Sockets, Usage
from ...runtime.node_context import NodeContext
from ...runtime.operation import ADAPTERS, Operation, Setting, register
from ...values import Value, as_int, is_number
from . import limits
from .part import OUTPUTS, Part
from .payload import CUSTOM, Entry
from .signals import Action
from .values import LEADING_NUMBER, as_number, as_text

Ports = tuple[Sequence[str], Sequence[str]]
Actions = Mapping[str, Action]
"""By input."""
Config = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    ports: Ports
    type: str = ""
    """Its `behaviorType` after `logic.`; empty where that is not known."""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    layout: Callable[[Entry], Ports | None] = lambda _: None
    """The ports of a node that does not have the usual ones."""
    subject: Callable[[Config], str] = lambda _: ""
    usage: Usage = Usage()  # noqa: RUF009 (immutable)
    starts: Callable[[Config], bool] = lambda _: False
    """Whether it fires of itself, although it has inputs."""

    @property
    def op(self) -> str:
        return f"flowlab/{self.name}"


KNOWN: dict[str, Kind] = {}
"""By `behaviorType`."""
INFERRED: dict[str, Kind] = {}
"""By plain name."""
_Link = TypeVar("_Link", bound=Callable[[Part], Actions | None])


def behaviour(
    name: str, ports: str, type_: str = "", settings: Config | None = None, **details: Any
) -> Callable[[_Link], _Link]:
    """Define one, with ports such as `set, get > out`. A setting may be given as its default."""
    inputs, outputs = (tuple(filter(None, map(str.strip, s.split(",")))) for s in ports.split(">"))
    parsed = {key: _setting(each) for key, each in (settings or {}).items()}
    kind = Kind(name, (inputs, outputs), type_, parsed, **details)

    def define(link: _Link) -> _Link:
        def link_flows(n: NodeContext) -> None:
            part = Part(n)
            actions = link(part) or {}
            for socket in n.node.sockets.flow_inputs:
                part.inlet(socket, actions.get(socket, _ignore), Link(n.index, socket))

        summary = (link.__doc__ or "").partition("\n")[0]
        sockets = Sockets({}, OUTPUTS, inputs, outputs)
        register(Operation(kind.op, summary, sockets, parsed, None, link_flows, ADAPTERS))
        (KNOWN if type_ else INFERRED)[f"logic.{type_}" if type_ else plain(name)] = kind
        return link

    return define


def kind_of(entry: Entry) -> Kind | None:
    if entry.type in KNOWN:
        return KNOWN[entry.type]
    if entry.type == CUSTOM:
        return None
    for name in (entry.type.rpartition(".")[2], entry.text("name")):
        kind = INFERRED.get(plain(name).rstrip("0123456789"))
        if kind and (entry.inputs, entry.outputs) == tuple(map(len, kind.ports)):
            return kind
    return None


def plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def choice(*options: str, numbers: Mapping[int, str] | None = None) -> Setting:
    """One of some words, the first by default. A file may give some of them as numbers."""
    known: dict[object, str] = {plain(each): each for each in options}
    known.update((numbers or {}).items())

    def parse(items: list[Any], _scope: object) -> str:
        given = items[0]
        key = plain(given) if isinstance(given, str) else as_int(given)
        if key not in known:
            raise ValueError(f"one of {', '.join(map(quote, numbers or options))}")
        return known[key]

    return Setting(parse, options[0])


def _setting(given: Value) -> Setting:
    if isinstance(given, Setting):
        return given
    read = {bool: _flag, float: _number, str: _text, tuple: _items, type(None): _any}[type(given)]
    return Setting(lambda items, _scope: read(items[0]), given)


def _flag(given: object) -> bool:
    if given not in (0, 1):
        raise ValueError("true or false")
    return bool(given)


def _number(given: Any) -> float:
    if isinstance(given, str) and (found := LEADING_NUMBER.match(given)) and found[0] == given:
        return as_number(given)
    if not (is_number(given) and isfinite(given)):
        raise ValueError("a number")
    return float(given)


def _text(given: object) -> str:
    if not (is_number(given) or isinstance(given, str)):
        raise ValueError("text")
    if len(text := as_text(given)) > limits.TEXT_CHARACTERS:
        raise ValueError(f"at most {limits.TEXT_CHARACTERS:,} characters")
    return text


def _items(given: object) -> tuple[Value, ...]:
    if not isinstance(given, list) or len(given) > limits.LIST_ITEMS:
        raise ValueError(f"an array of at most {limits.LIST_ITEMS:,} items")
    return tuple(_text(each) if isinstance(each, str) else _number(each) for each in given)


def _any(given: object) -> Value:
    if isinstance(given, list):
        return _items(given)
    return _text(given) if isinstance(given, str) else _number(given)


def _ignore(_me: int, _value: Value) -> None:
    """An input beyond those that the behaviour has."""

"""How a behaviour is defined: its ports, its settings, and how a node is known to be one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...graph import Link, Sockets, Usage
from ...runtime.node_context import NodeContext
from ...runtime.operation import ADAPTERS, LinkFlows, Operation, Setting, register
from ...values import Value
from .behaviour_context import OUTPUTS, BehaviourContext
from .payload import CUSTOM, PayloadNode
from .setting_parsers import as_setting, normalised
from .signals import Action

Ports = tuple[Sequence[str], Sequence[str]]
Actions = Mapping[str, Action]
"""What a node does when a signal arrives, by the name of the input."""
Config = Mapping[str, Any]
Layout = Callable[[PayloadNode], Ports | None]


@dataclass(frozen=True, slots=True)
class BehaviourDefinition:
    """The definition of a behaviour, such as Timer: its ports and settings."""

    name: str
    ports: Ports
    type: str = ""
    """The `behaviorType` after `logic.`, or empty where that is not known."""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    layout: Layout = lambda _: None
    """Returns the ports of a node that does not have the usual ones, or else None."""
    subject: Callable[[Config], str] = lambda _: ""
    usage: Usage = Usage()  # noqa: RUF009 (immutable)
    starts: Callable[[Config], bool] = lambda _: False
    """Returns whether a node fires by itself, although it has inputs."""
    own_body: tuple[str, ...] = ()
    """The body settings that are on for a type with this behaviour, unless the type says not."""
    made_body: tuple[str, ...] | None = None
    """For a behaviour that makes instances, the body settings that are on for their type."""
    ignores_keys: bool = False
    """Whether no setting could change what it does here, so that unknown keys do not disable it."""

    @property
    def op(self) -> str:
        return f"flowlab/{self.name}"


KNOWN: dict[str, BehaviourDefinition] = {}
"""The behaviours whose `behaviorType` is known, by that."""
INFERRED: dict[str, BehaviourDefinition] = {}
"""The behaviours that are recognised by name and port counts, by normalised name."""
BY_NAME: dict[str, BehaviourDefinition] = {}
"""Every behaviour."""
_Link = TypeVar("_Link", bound=Callable[[BehaviourContext], Actions | None])


def behaviour(
    name: str, ports: str, type_: str = "", settings: Config | None = None, **details: Any
) -> Callable[[_Link], _Link]:
    """Return a decorator that defines a behaviour, with ports such as `set, get > out`.

    The decorated function links one node, and its docstring describes the behaviour to users. A
    setting may be given as just its default.
    """
    inputs, outputs = (tuple(filter(None, map(str.strip, s.split(",")))) for s in ports.split(">"))
    parsed = {key: as_setting(each) for key, each in (settings or {}).items()}
    definition = BehaviourDefinition(name, (inputs, outputs), type_, parsed, **details)

    def define(link: _Link) -> _Link:
        summary = (link.__doc__ or "").partition("\n")[0]
        sockets = Sockets({}, OUTPUTS, inputs, outputs)
        linker = flow_linker(link)
        register(Operation(definition.op, summary, sockets, parsed, None, linker, ADAPTERS))
        (KNOWN if type_ else INFERRED)[f"logic.{type_}" if type_ else normalised(name)] = definition
        BY_NAME[name] = definition
        return link

    return define


def flow_linker(link: Callable[[BehaviourContext], Actions | None]) -> LinkFlows:
    """Return the function that links a node's inputs to the actions that `link` gives."""

    def link_flows(n: NodeContext) -> None:
        context = BehaviourContext(n)
        actions = link(context) or {}
        for socket in n.node.sockets.flow_inputs:
            context.input_port(socket, actions.get(socket, _ignore), Link(n.index, socket))

    return link_flows


def definition_of(saved: PayloadNode) -> BehaviourDefinition | None:
    """Return the behaviour that a payload's node stands for, or None if it is unsupported."""
    if saved.chosen is not None:
        return BY_NAME.get(saved.chosen)
    if saved.type in KNOWN:
        return KNOWN[saved.type]
    if saved.type == CUSTOM:
        return None
    for name in (saved.type.rpartition(".")[2], saved.text("name")):
        definition = INFERRED.get(normalised(name).rstrip("0123456789"))
        if definition and fits_ports(definition, saved):
            return definition
    return None


def fits_ports(definition: BehaviourDefinition, saved: PayloadNode) -> bool:
    """Return whether a node has as many inputs and outputs as a behaviour can have."""
    inputs, outputs = definition.layout(saved) or definition.ports
    return (saved.inputs, saved.outputs) == (len(inputs), len(outputs))


def _ignore(_instance: int, _value: Value) -> None:
    """Do nothing, for an input beyond those that the behaviour has."""

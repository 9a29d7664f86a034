"""What a kind of tree node is. The host makes its node classes, menus and search from these."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from .model import EventDeclaration, SettingValue, Socket, Target


class Category(StrEnum):
    """Decides a node's menu, icon and colour."""

    EVENT = "Events"
    FLOW = "Flow"
    SCENE = "Scene"
    PHYSICS = "Physics"
    MATH = "Math"
    VARIABLE = "Variables"


class Choice(NamedTuple):
    """One value of a setting that is chosen from a list."""

    key: str
    label: str
    description: str


class NodeSetting(NamedTuple):
    """A field on a node that is not a socket."""

    label: str
    description: str
    default: SettingValue | None
    """Its type is that of the field. None makes it a picker for a `Target` of any kind."""
    choices: Sequence[Choice] = ()
    names: str = ""
    """`variable` or `event`, for a text that names one, so that the host can offer those."""
    is_advanced: bool = False
    """Whether it is shown in the sidebar only."""


class NodeShape(NamedTuple):
    """What the sockets of a node may depend on."""

    settings: Mapping[str, SettingValue | Target | None]
    """Complete, with the defaults filled in."""
    event: EventDeclaration | None = None
    """The declaration of the event that a setting names, if one is known."""


class NodeSockets(NamedTuple):
    """A node's sockets, flows first."""

    inputs: Sequence[Socket]
    outputs: Sequence[Socket]


@dataclass(frozen=True)
class NodeDefinition:
    """A kind of node: one of the artist's, such as Move To, or a standard operation."""

    id: str
    """Files store it. That of a standard operation is its name, such as `math/add`."""
    title: str
    description: str
    category: Category
    sockets: Callable[[NodeShape], NodeSockets]
    settings: Mapping[str, NodeSetting] = field(default_factory=dict)
    synonyms: Sequence[str] = ()
    is_standard: bool = False
    """Whether it is a standard operation, which has glTF's axes and lies in a submenu."""
    type_setting: str = ""
    """The setting, if any, whose choices give the sockets other types. When a link does not fit,
    the host takes a choice with which it does."""
    is_hidden: bool = False
    """Whether menus and search leave it out, since only an imported graph has a use for it."""


def value_key(id_: str, taken: Container[str]) -> str:
    """Return the key of a value socket: its id, unless another socket on its side has that."""
    return f"value:{id_}" if id_ in taken else id_

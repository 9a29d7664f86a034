"""The two kinds of scene property that a JSON pointer can name."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ..values import Value


class SceneState(Protocol):
    """The part of a run's state that a derived property may depend on."""

    @property
    def slots(self) -> Sequence[Value]: ...

    @property
    def delays(self) -> Container[str]: ...


@dataclass(slots=True)
class StoredProperty:
    """A property whose value is kept in a slot of the run's state."""

    type: str
    slot: int
    mutable: bool
    is_rotation: bool


class MatrixSource(NamedTuple):
    """Names the local or the world matrix of a scene node."""

    node: int
    is_world: bool


class DerivedProperty(NamedTuple):
    """A read-only property that is worked out from the file, or from other properties."""

    type: str
    read: Callable[[SceneState], Value]
    is_fixed: bool = False
    """Whether the value is the same in every state."""
    may_vanish: bool = False
    """Whether `read` gives None while the property does not exist."""
    matrix: MatrixSource | None = None
    """Which matrix the property is, if it is one of a node's."""

"""Every kind of tree node: the artist's, and one for each operation that is registered."""

from collections.abc import Mapping
from functools import lru_cache

from ..graph import FAN_OUT
from ..ops import REGISTRY
from ..runtime.operation import Operation
from .artist import ARTIST_KINDS
from .definition import NodeDefinition
from .expansion import NodeKind
from .standard_kinds import REFERENCE_KIND, UNKNOWN_KIND, standard_kind

OWN_KINDS = {
    **ARTIST_KINDS,
    **{each.definition.id: each for each in (REFERENCE_KIND, UNKNOWN_KIND)},
}
OTHER_FORMATS = ("babylon/", "flowlab/")


class _Registered:
    """Compares operations by identity, so that one that is registered again is seen as new."""

    def __init__(self, op: Operation) -> None:
        self.op = op

    def __hash__(self) -> int:
        return id(self.op)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Registered) and other.op is self.op


@lru_cache(maxsize=1024)
def _standard(registered: _Registered) -> NodeKind:
    return standard_kind(registered.op)


def kind_of(id_: str) -> NodeKind | None:
    """Return the kind of node with an id, or None if there is none."""
    if id_ in OWN_KINDS:
        return OWN_KINDS[id_]
    op = REGISTRY.get(id_)
    if op is None or id_ == FAN_OUT or not _is_gltf(op):
        return None
    return _standard(_Registered(op))


def definitions() -> Mapping[str, NodeDefinition]:
    """Return the definition of each kind of node, by id. Custom operations come and go."""
    kinds = map(kind_of, [*OWN_KINDS, *REGISTRY])
    return {kind.definition.id: kind.definition for kind in kinds if kind}


def _is_gltf(op: Operation) -> bool:
    return op.is_custom or not op.name.startswith(OTHER_FORMATS)

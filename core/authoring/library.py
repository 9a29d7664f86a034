"""Every kind of tree node: the artist's, and one for each operation that is registered."""

from collections.abc import Mapping
from functools import lru_cache

from ..graph import FAN_OUT
from ..ops import REGISTRY
from ..runtime.operation import ADAPTERS
from .artist import ARTIST_KINDS
from .definition import NodeDefinition
from .expansion import NodeKind
from .standard_kinds import REFERENCE_KIND, UNKNOWN_KIND, standard_kind

OWN_KINDS = {
    **ARTIST_KINDS,
    **{each.definition.id: each for each in (REFERENCE_KIND, UNKNOWN_KIND)},
}


@lru_cache(maxsize=1024)
def _standard(name: str, _identity: int) -> NodeKind:
    """The identity tells a custom operation from an earlier one with its name."""
    return standard_kind(REGISTRY[name])


def kind_of(id_: str) -> NodeKind | None:
    """Return the kind of node with an id, or None if there is none."""
    if id_ in OWN_KINDS:
        return OWN_KINDS[id_]
    op = REGISTRY.get(id_)
    if op is None or id_ == FAN_OUT:
        return None
    is_of_another_format = op.extension == ADAPTERS and not id_.startswith("adapter/")
    return None if is_of_another_format else _standard(id_, id(op))


def definitions() -> Mapping[str, NodeDefinition]:
    """Return the definition of each kind of node, by id. Custom operations come and go."""
    kinds = map(kind_of, [*OWN_KINDS, *REGISTRY])
    return {kind.definition.id: kind.definition for kind in kinds if kind}

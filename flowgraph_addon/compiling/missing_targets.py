"""What an asset's graphs name, and which of that the scene lacks."""

from dataclasses import dataclass, field
from typing import Any

import bpy

from ...core import Diagnostic
from ...core.formats.gltf.references import references
from .. import file_state
from ..storage import drafts
from .format_adapter import adapters_of
from .objects import blocks_by_owner

UNBOUND = "The graph names this, but it is bound to nothing. Choose something under Bindings."
DELETED = "The graph names this, but it has been deleted. Choose another under Bindings."


@dataclass
class KnownMissing:
    """By asset: what it lacked, and in which state. A panel asks on each redraw."""

    by_asset: dict[int, tuple[object, list[Diagnostic]]] = field(default_factory=dict)


_known = file_state.part(KnownMissing)


def named_by_graphs(stored: Any, or_computed: bool = True) -> list[str]:
    """The nodes, materials and so on that an asset's graphs name, or may compute."""
    graphs = (drafts.open_draft(stored, index).graph for index in range(stored.graph_count()))
    named = {(each.collection, each.member) for graph in graphs for each in references(graph)}
    parts = ((each, *each.rpartition("/")[::2]) for each in blocks_by_owner(stored.read_layout()))
    return [
        owner
        for owner, kind, key in parts
        if (kind, int(key)) in named or (or_computed and (kind, None) in named)
    ]


def lacking(stored: Any) -> list[Diagnostic]:
    """An object that is deleted from its scene lives on, since the asset points to it."""
    present = {each for scene in bpy.data.scenes for each in scene.objects}
    gone = {
        place
        for place, block in enumerate(each.id for each in stored.blocks)
        if block is None or (block.id_type == "OBJECT" and block not in present)
    }
    uid, state = stored.id_data.session_uid, (stored.revision, gone)
    if uid not in _known.by_asset or _known.by_asset[uid][0] != state:
        _known.by_asset[uid] = (
            state,
            _lacking(stored, gone)
            if all(each.reports_missing_objects for each in adapters_of(stored.formats))
            else [],
        )
    return _known.by_asset[uid][1]


def _lacking(stored: Any, gone: set[int]) -> list[Diagnostic]:
    layout = stored.read_layout()
    messages: dict[str, str] = {}
    owners, with_own_keys = blocks_by_owner(layout), stored.load_source().scene.animations
    if layout.get("attached"):
        messages |= {each: UNBOUND for each in named_by_graphs(stored) if not owners[each]}
    if gone:
        named = (each for each in named_by_graphs(stored, or_computed=False) if owners[each])
        messages |= {each: DELETED for each in named if gone.issuperset(owners[each])}
    return [
        Diagnostic("not-shown", "warning", message, owner)
        for owner, message in messages.items()
        if not with_own_keys.get(owner)
    ]

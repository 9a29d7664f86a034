"""The node that is selected in the editor, and the user's choice for its type."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import bpy
from bpy.types import Scene

from ....core import FlowgraphError
from ....core.formats.flowlab.identity import EXTENSION as FLOWLAB
from ....core.formats.gltf.document import Json
from ....core.formats.gltf.read_only_properties import value_at
from ... import file_state
from ...playback.views import VIEWER_TYPE
from ...storage.sources import parse_source
from . import levels

if TYPE_CHECKING:
    from ....core.formats.flowlab.node_choice import NodeChoice


@dataclass
class LastChoice:
    """The node that was asked for last. A panel asks many times on each redraw."""

    source: str = ""
    location: str = ""
    choice: NodeChoice | None = None


_last = file_state.part(LastChoice)


def selected(scene: Scene) -> NodeChoice | None:
    """Return the editor's active node, if it is one of the scene's level that takes a choice."""
    trees = (e for e in bpy.data.node_groups if e.bl_idname == VIEWER_TYPE and not e.library)
    tree, stored = next(trees, None), levels.level_in(scene)
    location: str = getattr(tree.nodes.active, "origin", "") if tree else ""
    if stored is None or not location.startswith(f"/extensions/{FLOWLAB}/"):
        return None
    if (_last.source, _last.location) != (stored.source, location):
        _last.source, _last.location = stored.source, location
        _last.choice = _read(parse_source(stored.source), location)
    return _last.choice


def _read(root: Json, location: str) -> NodeChoice | None:
    from ....core.formats.flowlab.choices import FIXED_TYPES, choices_in
    from ....core.formats.flowlab.node_choice import NodeChoice

    try:
        choice = NodeChoice(value_at(root, location), choices_in(root))
    except FlowgraphError:  # The editor has yet to catch up with an edit.
        return None
    return None if choice.type in FIXED_TYPES else choice

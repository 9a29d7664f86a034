"""Visible, Selectable and Hoverable on objects. An asset holds the values of its own objects."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import BoolProperty

from ...core.scene.model import HOVERABLE, SELECTABLE, VISIBLE
from .. import file_state
from ..bindings.binding import BindingContext
from ..bindings.scene_sync import SceneSync
from ..compiling.scene_mapper import SceneMapper
from ..importing import attaching
from ..playback import viewport
from ..storage import node_flags
from ..storage.stored import assets_in

ABOUT = {
    VISIBLE: "Whether it and its children are shown when play begins",
    SELECTABLE: "Whether clicks hit it and its children, or pass through",
    HOVERABLE: "Whether hovering hits it and its children, or passes through",
}


@dataclass
class ObjectNodes:
    """By asset: its revision, and the node of each object."""

    by_asset: dict[int, tuple[str, dict[int, int]]] = field(default_factory=dict)


_nodes = file_state.part(ObjectNodes)


def properties() -> list[tuple[Any, str, Any]]:
    return [(bpy.types.Object, f"flowgraph_{flag}", _property(flag)) for flag in ABOUT]


def find(block: Any) -> tuple[Any, int | None]:
    """The stored asset that has an object, or else the first, and the object's node there."""
    scene = bpy.context.scene
    assets = [each.flowgraph for each in assets_in(scene) if each.flowgraph.graph_count()]
    for stored in assets:
        uid = stored.id_data.session_uid
        if uid not in _nodes.by_asset or _nodes.by_asset[uid][0] != stored.revision:
            _nodes.by_asset[uid] = (
                stored.revision,
                BindingContext(stored, stored.load_source().scene, scene).nodes,
            )
        if (node := _nodes.by_asset[uid][1].get(block.session_uid)) is not None:
            return stored, node
    return next(iter(assets), None), None


def _property(flag: str) -> Any:
    def get(block: Any) -> bool:
        stored, node = find(block)
        model = stored and stored.load_source().scene
        slot = model.flags[flag].get(node) if model else None
        if slot is None:
            return node is not None or node_flags.own_value(block, flag)
        above = model.nodes[node].parent
        is_shown = flag == VISIBLE and not viewport.state.play and block.type != "CAMERA"
        if is_shown and (above is None or model.allows(flag, above, model.initial)):
            return not block.hide_render
        return bool(model.initial[slot])

    def put(block: Any, is_on: bool) -> None:
        if viewport.state.play:
            viewport.stop()
        scene, layer = bpy.context.scene, bpy.context.view_layer
        stored, node = find(block)
        if layer and node_flags.has_flags(block):
            node_flags.change(block, flag, is_on, layer)
            if node is None:
                return
        stored = stored or attaching.new_graph(scene).flowgraph
        mapper = SceneMapper(stored, scene)
        node = int(mapper.pointer_for(block).rpartition("/")[2])
        mapper.set_flag(node, flag, is_on)
        mapper.save()
        model = stored.load_source().scene
        SceneSync(BindingContext(stored, model, scene)).settle([model.flags[flag][node]])

    return BoolProperty(name=flag.title(), description=ABOUT[flag], get=get, set=put, options=set())

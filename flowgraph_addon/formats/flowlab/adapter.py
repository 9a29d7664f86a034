"""Flowlab levels in Blender: which objects take part, and what play spawns."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from bpy.types import Area, Context, Mesh, Object, Operator, Region, Scene

from ....core.formats.flowlab.format import FlowlabFormat
from ....core.formats.flowlab.identity import CLOSE_ALERT, RESTART
from ....core.formats.flowlab.identity import EXTENSION as FLOWLAB
from ....core.formats.flowlab.physics_settings import POLYGON
from ....core.formats.gltf.bounds import BOUNDS
from ....core.formats.gltf.document import Json
from ....core.graph import Graph
from ....core.json_text import read_json
from ....core.runtime.state import State
from ....core.scene.model import NODES
from ...bindings.authored_values import Override
from ...bodies.shapes import TO_Y_UP, points_of
from ...compiling.format_adapter import FlatView, FormatAdapter, ShownLook, SpawnedPose
from ...compiling.scene_mapper import SceneMapper
from ...compiling.screen_shapes import ScreenPicture
from ...nodes.typed_api import Status
from ...playback.views import View
from ..scene_metadata import describe_own_objects, join_meshes, join_objects
from . import instances, level_collections
from .levels import TYPE_PROPERTY, plain_name, saves_path, type_name
from .media import describe_media, sounds_of, tinted_nodes
from .overlay import is_on_button, screen_in
from .panel import paste
from .widget_shapes import alert_layer, widget_layers

LETTER_WIDTH = 0.5
"""The mean width of a text object's letters, as a part of its size."""


class FlowlabAdapter(FormatAdapter):
    """What Blender does differently for a Flowlab level."""

    format = FlowlabFormat()
    is_imported = reports_missing_objects = False
    restart_event, plays_in_a_plane = RESTART, True
    second_asset_refusal = (
        "A scene plays one Flowlab level, and this is a second, so its objects run the first one's "
        "types. Copy its behaviours where they came from, paste them here, and delete it."
    )

    def attach_itself(self, operator: Operator, context: Context, path: Path) -> "Status | None":
        return paste(operator, context, read_json(path))

    def describe_scene(self, mapper: SceneMapper) -> None:
        objects = list(mapper.scopes.scene.objects)
        boxes = {each: box for each in objects if (box := instances.bounds_of(each))}
        nodes = join_meshes(mapper) | join_objects(mapper, [*filter(type_name, objects), *boxes])
        for each in (each for each in boxes if each in nodes):
            mapper.document.item(NODES, nodes[each])[BOUNDS] = boxes[each]
        _place_types(mapper, nodes)
        level_collections.describe_levels(mapper, mapper.document.changed()["extensions"][FLOWLAB])
        describe_media(mapper, nodes)
        describe_own_objects(mapper)

    def revealing(self, scene: Scene) -> Iterable[Override]:
        return level_collections.revealing(scene)

    def fingerprint(self, scene: Scene) -> object:
        typed = {each.session_uid: type_name(each) for each in scene.objects if type_name(each)}
        return typed, level_collections.fingerprint(scene)

    def saves_path(self, scene: Scene) -> Path:
        return saves_path(scene)

    def overlay(self, state: State) -> object:
        return screen_in(state)

    def picture(self, state: State) -> ScreenPicture | None:
        def width(line: str, size: float) -> float:
            return len(line) * size * LETTER_WIDTH

        if (screen := screen_in(state)) is None:
            return None
        layers = [*widget_layers(screen, width), alert_layer(screen, width)]
        return ScreenPicture(screen.camera.screen, layers)

    def view(self, state: State) -> FlatView | None:
        screen = screen_in(state)
        return screen.camera if screen and screen.camera.is_used else None

    def overlay_event(
        self, state: State, area: Area, region: Region, mouse: tuple[int, int]
    ) -> str | None:
        screen = screen_in(state)
        return CLOSE_ALERT if screen and is_on_button(screen, View(area, region), mouse) else None

    def spawned(self, state: State) -> Iterable[SpawnedPose]:
        from ....core.formats.flowlab.poses import spawned

        return spawned(state)

    def nodes_with_looks(self, graph: Graph) -> Mapping[int, bool]:
        return tinted_nodes(graph)

    def looks(self, state: State) -> Mapping[int, ShownLook]:
        from ....core.formats.flowlab.looks import looks_in

        return looks_in(state)

    def hides_cursor(self, state: State) -> bool:
        from ....core.formats.flowlab.controls import hides_cursor

        return hides_cursor(state)

    def sounds(self, root: Json) -> Mapping[str, object]:
        return sounds_of(root)

    def clear_copy(self, copy: Object) -> None:
        copy.property_unset(TYPE_PROPERTY)


def _place_types(mapper: SceneMapper, nodes: dict[Object, int]) -> None:
    """List each object's node under its type, or under a plain type for a mesh that has none.

    An object names its type itself, so that a duplicate has it too.
    """
    from ....core.formats.flowlab.level import new_type

    level = mapper.document.changed()["extensions"][FLOWLAB]
    own = {each["name"]: {**each, "nodes": []} for each in level["types"] if each["payload"]}
    plain: dict[str, Json] = {}
    for block, index in sorted(nodes.items(), key=lambda each: each[1]):
        if entry := own.get(type_name(block)):
            entry["nodes"].append(index)
            if entry.get("body", {}).get("shape") == POLYGON:
                _add_vertices(mapper, block, index)
        elif instances.has_shape(block):
            name = plain_name(block, own)
            plain.setdefault(name, new_type(name, None, []))["nodes"].append(index)
    level["types"] = [*own.values(), *plain.values()]


def _add_vertices(mapper: SceneMapper, block: Object, index: int) -> None:
    """Give a node the outermost vertices of its mesh with modifiers, as seen from the front."""
    from ....core.formats.flowlab.mesh_vertices import VERTICES
    from ....core.formats.flowlab.outlines import outermost

    depsgraph = mapper.scopes.scene.view_layers[0].depsgraph
    mesh = (block.evaluated_get(depsgraph) if depsgraph else block).data
    if isinstance(mesh, Mesh):
        to_front = TO_Y_UP.T @ np.array(block.matrix_world)[(0, 2), :3].T
        points = outermost(points_of(mesh), tuple(to_front.ravel()))
        mapper.document.item(NODES, index)[VERTICES] = points.round(6).tolist()

"""Makes a game's own camera the scene's, so that a render or a bake shows what its player sees."""

from collections.abc import Iterator
from contextlib import suppress
from math import radians

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ...core.runtime.state import State
from ..bindings import authored_values
from ..bindings.binding import BindingContext
from ..bindings.fields import GONE, Field, FieldValue
from ..compiling.format_adapter import FlatView, FormatAdapter
from ..scene_map.blocks import TEMPORARY

NAME = "Game Camera"
DISTANCE = 100.0
"""How far the camera is from the game's plane. It sees as far behind that, too."""


class RenderCamera:
    """Keeps a temporary camera where a game's own one is. A game without one gets none."""

    def __init__(self, bound: BindingContext, adapter: FormatAdapter) -> None:
        self._bound, self._adapter = bound, adapter
        self._object: Object | None = None
        self._values: dict[Field, FieldValue] = {}

    def show(self, state: State) -> None:
        """Place the camera for a state, so that the scene's picture holds all of the screen."""
        if (view := self._adapter.view(state)) is None:
            return
        scene, pose = self._bound.scene, pose_of(view, self._bound.space())
        render, (width, height) = scene.render, view.size
        across = render.resolution_x * render.pixel_aspect_x
        aspect = across / (render.resolution_y * render.pixel_aspect_y)
        camera = self._object = self._object or _add_camera(scene)
        scale = pose.median_scale
        with suppress(*GONE):
            self._values = {
                Field(camera, "location"): (pose @ Vector((0, 0, DISTANCE)))[:],
                Field(camera, "rotation_euler"): pose.to_euler()[:],
                Field(camera.data, "ortho_scale"): max(width, height * aspect) * scale,
                Field(camera.data, "clip_end"): 2 * DISTANCE * scale,
            }
            for field, value in self._values.items():
                field.set(value)

    def written(self) -> Iterator[tuple[Field, FieldValue]]:
        """Yield what `show` has set last."""
        return iter(self._values.items())


def pose_of(view: FlatView, to_world: Matrix) -> Matrix:
    """Return the middle of a game's view in the world, with X to the right and Y up."""
    placed = to_world @ Matrix.Translation((*view.centre, 0))
    return placed @ Matrix.Rotation(-radians(view.angle), 4, "Z")


def _add_camera(scene: Scene) -> Object:
    """Give a scene a temporary camera. It is in no collection, so viewports do not draw it."""
    data = bpy.data.cameras.new(NAME)
    data.type, data.sensor_fit = "ORTHO", "HORIZONTAL"
    camera = bpy.data.objects.new(NAME, data)
    data[TEMPORARY] = camera[TEMPORARY] = True
    authored_values.override([(Field(scene, "camera"), camera)])
    return camera

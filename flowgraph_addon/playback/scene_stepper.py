"""Has Blender evaluate the scene itself for a step, where copies cannot tell a value ahead.

That is so for a rig or a driver that depends on what a graph does, or on Blender's simulations.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import ID, Scene, ViewLayer

from .. import file_state
from ..bindings.fields import GONE
from ..nodes.typed_api import given
from . import timeline_tweaks
from .clock import Clock


@dataclass
class SteppingState:
    """Whether the frame is being changed by a `SceneStepper`, and not by the user."""

    is_changing_frame: bool = False


state = file_state.part(SteppingState)


class SceneStepper:
    """Evaluates one scene for one session."""

    def __init__(self, scene: Scene, on_timeline: bool, show: Callable[[], bool] = bool) -> None:
        """`show` writes the runs' state to Blender's data, and says whether any changed."""
        self._scene, self._on_timeline, self._show = scene, on_timeline, show
        self._clock = Clock.of(scene)
        self._is_allowed = self._has_updated = False
        self._visited: int | None = None
        """The playhead at which the scene was evaluated last."""
        self._tweaks: timeline_tweaks.KeyedValues | None = None
        """While the scene is away from its frame, what its keyed properties held there."""
        self.is_needed = False
        """Whether any value has been asked for."""

    @contextmanager
    def stepping(self) -> Iterator[None]:
        """Allow changes of the scene's frame, and go back to the current one afterwards."""
        current = self._scene.frame_current, self._scene.frame_subframe
        self._is_allowed, self._visited = True, None
        try:
            yield
        finally:
            self._is_allowed = False
            if self.is_needed:
                with suppress(*GONE):
                    self._go_back(*current)

    @contextmanager
    def visiting(self, frame: float) -> Iterator[None]:
        """Have the scene at a frame for some work, and go back to the current one afterwards."""
        current = self._scene.frame_current, self._scene.frame_subframe
        whole, part = divmod(round(frame / self._clock.stretch, 3), 1)
        self._set_frame(int(whole), part)
        try:
            yield
        finally:
            self._go_back(*current)

    def evaluated(self, block: ID, frame: float) -> Any:
        """Return a data-block as it is at the first playhead that shows a step.

        On the timeline, but outside `stepping`, that is only the data-block as it is now.
        """
        self.is_needed = True
        if not self._on_timeline:
            self._show()
            layer_of(self._scene).update()
        elif self._is_allowed:
            self._go_to(self._clock.playhead(frame))
        else:
            return block
        return block.evaluated_get(given(layer_of(self._scene).depsgraph))

    def _go_to(self, playhead: int) -> None:
        """Evaluate a playhead. A simulation goes on only from the last, so none is skipped."""
        world = self._scene.rigidbody_world
        if self._visited is not None:
            first = self._visited + 1
        elif world and playhead <= self._clock.playhead(self._scene.frame_start):
            first = int(world.point_cache.frame_start / self._clock.stretch)
        else:
            first = playhead - 1
        if self._show() or playhead != self._visited:
            for each in range(min(first, playhead), playhead + 1):
                self._set_frame(each)
        self._visited = playhead

    def _go_back(self, frame: int, subframe: float) -> None:
        """Return to the user's frame, and to the values that they have not keyed there."""
        self._set_frame(frame, subframe)
        tweaks, self._tweaks = self._tweaks, None
        timeline_tweaks.put_back(tweaks or {})

    def _keyed_values(self) -> timeline_tweaks.KeyedValues:
        """Return those to keep. There are none if the user is changing the frame."""
        layer = layer_of(self._scene)
        shown = self._scene.evaluated_get(given(layer.depsgraph))
        if shown.frame_current_final != self._scene.frame_current_final:
            return {}
        layer.update()
        return timeline_tweaks.keyed_values()

    def _set_frame(self, frame: int, subframe: float = 0.0) -> None:
        state.is_changing_frame = True
        try:
            if not self._has_updated:
                # After loading, only this makes the dependency graph one that runs simulations.
                layer_of(self._scene).update()
                self._has_updated = True
            if self._tweaks is None:
                self._tweaks = self._keyed_values()
            self._scene.frame_set(frame, subframe=subframe)
        finally:
            state.is_changing_frame = False


def layer_of(scene: Scene) -> ViewLayer:
    """Return the active view layer if it is a scene's, and otherwise the scene's first."""
    layer = bpy.context.view_layer
    return layer if layer and layer.id_data == scene else scene.view_layers[0]

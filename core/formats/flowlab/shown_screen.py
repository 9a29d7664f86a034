"""Reads from a run's state what a host has to draw, besides the objects."""

from typing import NamedTuple

from ...runtime.state import State
from .looks import UNCHANGED, looks_in
from .screen import ANCHORS, CAMERA, WIDGETS, AlertWidget, GameCamera, LabelAnchor, Widget


class GameScreen(NamedTuple):
    """A game's camera and widgets at one moment."""

    camera: GameCamera
    widgets: tuple[tuple[Widget, LabelAnchor | None], ...]
    """From back to front, each with the pose of its instance if that has a label attached."""

    @property
    def alert(self) -> AlertWidget | None:
        """The alert that is in front, and that hides any other."""
        return next((w for w, _ in reversed(self.widgets) if isinstance(w, AlertWidget)), None)


def screen_of(state: State) -> GameScreen | None:
    """Return what a run's screen shows, or None if it has neither a Camera nor a widget."""
    camera, looks = state.tables.get(CAMERA, {}).get(None), looks_in(state)
    anchors = {
        instance: each._replace(alpha=looks.get(instance, UNCHANGED).colour[3])
        for instance, each in state.tables.get(ANCHORS, {}).items()
    }
    shown = state.tables.get(WIDGETS, {}).items()
    widgets = tuple((each, anchors.get(instance)) for instance, own in shown for _, each in own)
    return GameScreen(camera, widgets) if camera and (widgets or camera.is_used) else None

"""Has viewports look through a game's own camera, and gives them their own view back."""

from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
from bpy.types import SpaceView3D
from mathutils import Matrix, Quaternion, Vector

from .. import file_state
from ..compiling.format_adapter import FlatView
from ..nodes.typed_api import given
from . import views
from .game_camera import pose_of
from .session import Session

SENSOR = 72.0
"""An orthographic viewport's longer side shows its distance times this, divided by its lens."""


class OwnView(NamedTuple):
    """How a viewport looked before a game's camera took it over."""

    perspective: str
    rotation: Quaternion
    location: Vector
    distance: float
    shows_text: bool


@dataclass
class FollowedViews:
    """What has been done to the viewports, which are known by their addresses."""

    own: dict[int, OwnView] = field(default_factory=dict)
    aimed: dict[int, object] = field(default_factory=dict)
    """What each was last aimed for. Until that changes, the user may look around."""
    overlays: list[object] = field(default_factory=list)


_followed = file_state.part(FollowedViews)


def follow(session: Session) -> None:
    """Aim the viewports of a session's scene as its game says, and redraw what lies over them."""
    overlays = [each.adapter.overlay(each.player.state) for each in session.assets]
    if (overlays := [*filter(None, overlays)]) != _followed.overlays:
        _followed.overlays = overlays
        views.redraw(sidebar_only=False)
    for running in session.assets if overlays else ():
        if wanted := running.adapter.view(running.player.state):
            for view in views.of_scene(session.scene_uid):
                _aim(view, wanted, running.sync.bound.space())


def restore() -> None:
    """Give every viewport its own view back, and clear what lies over it."""
    for space in views.all_spaces() if _followed.own else ():
        if own := _followed.own.get(space.as_pointer()):
            _set(space, own)
    if _followed.overlays:
        views.redraw(sidebar_only=False)
    _followed.own, _followed.aimed, _followed.overlays = {}, {}, []


def _aim(view: views.View, wanted: FlatView, to_world: Matrix) -> None:
    space, region, box = view.space, view.region, view.fitted(*wanted.size)
    address, aim = space.as_pointer(), (wanted, box, region.width, region.height, space.lens)
    if len(space.region_quadviews) or box.width < 1 or _followed.aimed.get(address) == aim:
        return
    _followed.aimed[address], now = aim, given(space.region_3d)
    turn, place = now.view_rotation.copy(), now.view_location.copy()
    own = OwnView(now.view_perspective, turn, place, now.view_distance, space.overlay.show_text)
    _followed.own.setdefault(address, own)
    pose = pose_of(wanted, to_world)
    pixel = wanted.size[0] / box.width
    across = (region.width - box.width) / 2 - box.left
    up = (region.height - box.height) / 2 - box.bottom
    longer = max(region.width, region.height) * pixel * pose.median_scale
    middle = pose @ Vector((across * pixel, up * pixel, 0))
    _set(space, OwnView("ORTHO", pose.to_quaternion(), middle, longer * space.lens / SENSOR, False))


def _set(space: SpaceView3D, to: OwnView) -> None:
    view: bpy.types.RegionView3D = given(space.region_3d)
    view.view_perspective = to.perspective  # type: ignore[assignment]
    view.view_rotation, view.view_location = to.rotation, to.location
    view.view_distance, space.overlay.show_text = to.distance, to.shows_text

"""Finding viewports and editors. Nothing here is kept, because the user can close them at will."""

from collections.abc import Iterator
from typing import NamedTuple

import bpy
from bpy.types import Area, Region, RegionView3D, Space, SpaceView3D, Timer, Window
from bpy_extras import view3d_utils
from mathutils import Vector

from ..nodes.tree_data import TREE_TYPE
from ..nodes.typed_api import given

VIEWER_TYPE = "FlowgraphViewerTree"
"""The type of the tree that shows a graph which cannot be edited here."""


class PixelBox(NamedTuple):
    """A rectangle in a region's pixels."""

    left: float
    bottom: float
    width: float
    height: float


class View(NamedTuple):
    """A 3D viewport, with the region that has its picture."""

    area: Area
    region: Region

    @property
    def space(self) -> SpaceView3D:
        """The viewport's settings."""
        space = self.area.spaces.active
        assert isinstance(space, SpaceView3D)
        return space

    @property
    def region_view(self) -> RegionView3D:
        """The region's point of view and projection."""
        view: RegionView3D = given(self.region.data)
        return view

    def fitted(self, width: float, height: float) -> PixelBox:
        """Return the largest rectangle of a shape that no toolbar, header or sidebar covers."""
        region = self.region
        left, bottom, right, top = 0, 0, region.width, region.height
        for each in self.area.regions:
            x, y = each.x - region.x, each.y - region.y
            if min(each.width, each.height) > 1 and contains(region, (each.x + 1, each.y + 1)):
                left = max(left, x + each.width) if each.alignment == "LEFT" else left
                right = min(right, x) if each.alignment == "RIGHT" else right
                bottom = max(bottom, y + each.height) if each.alignment == "BOTTOM" else bottom
                top = min(top, y) if each.alignment == "TOP" else top
        scale = max(min((right - left) / width, (top - bottom) / height), 0.0)
        width, height = width * scale, height * scale
        return PixelBox((left + right - width) / 2, (bottom + top - height) / 2, width, height)

    def ray(self, mouse: tuple[int, int]) -> tuple[Vector, Vector]:
        """Return the origin and direction of the ray through a position in the window."""
        region, view = self.region, self.region_view
        at = (mouse[0] - region.x, mouse[1] - region.y)
        reach = None if view.is_perspective else self.space.clip_end / 2
        origin = view3d_utils.region_2d_to_origin_3d(region, view, at, clamp=reach)
        return origin, view3d_utils.region_2d_to_vector_3d(region, view, at)


def window_at(address: int) -> Window | None:
    """Return the window that has an address, or None if it has been closed."""
    return next((window for window in _windows() if window.as_pointer() == address), None)


def remove_timer(address: int, timer: Timer) -> None:
    """Remove a window's timer. A window that has closed has taken its timers with it."""
    if window_at(address):
        given(bpy.context.window_manager).event_timer_remove(timer)


def views(window: Window) -> Iterator[View]:
    """Yield a window's 3D viewports. A quad view counts as four."""
    for area in window.screen.areas:
        if area.type == "VIEW_3D":
            yield from (View(area, region) for region in area.regions if region.type == "WINDOW")


def of_scene(uid: int) -> Iterator[View]:
    """Yield the 3D viewports of the windows that show a scene."""
    for window in _windows():
        if given(window.scene).session_uid == uid:
            yield from views(window)


def all_spaces() -> Iterator[SpaceView3D]:
    """Yield the settings of every 3D viewport, also of those that are not in sight."""
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    return (space for area in areas for space in area.spaces if isinstance(space, SpaceView3D))


def view_under(window: Window, mouse: tuple[int, int]) -> View | None:
    """Return the viewport whose picture is under the mouse, with no panel or gizmo in the way."""
    for view in views(window):
        panels = [
            r for r in view.area.regions if r.type != "WINDOW" and r.width > 1 and r.height > 1
        ]
        if contains(view.region, mouse) and not any(contains(r, mouse) for r in panels):
            return None if _is_on_gizmo(view, panels, mouse) else view
    return None


def editors() -> list[tuple[Window, Area]]:
    """Return the window and area of each Flowgraph editor."""
    areas = ((window, area) for window in _windows() for area in window.screen.areas)
    return [(window, area) for window, area in areas if is_editor(area.spaces.active)]


def spaces(window: Window) -> list[Space | None]:
    """Return the editors of a window, with those that lie behind a maximised area."""
    screens = window.workspace.screens if window.screen.show_fullscreen else [window.screen]
    return [area.spaces.active for screen in screens for area in screen.areas]


def has_editor() -> bool:
    """Whether a Flowgraph editor is open in any window."""
    return any(is_editor(space) for window in _windows() for space in spaces(window))


def is_editor(space: Space | None) -> bool:
    """Whether an editor shows behaviour trees or a viewed graph."""
    return getattr(space, "tree_type", None) in (TREE_TYPE, VIEWER_TYPE)


def redraw(sidebar_only: bool) -> None:
    """Have every 3D viewport, or only its sidebar, drawn again."""
    for window in _windows():
        for area in (area for area in window.screen.areas if area.type == "VIEW_3D"):
            for region in area.regions:
                if region.type == "UI" or not sidebar_only:
                    region.tag_redraw()


def _windows() -> list[Window]:
    return [window for manager in bpy.data.window_managers for window in manager.windows]


def contains(region: Region, mouse: tuple[int, int]) -> bool:
    """Whether a position in the window lies in a region."""
    return bool(
        0 <= mouse[0] - region.x < region.width and 0 <= mouse[1] - region.y < region.height
    )


def _is_on_gizmo(view: View, panels: list[Region], mouse: tuple[int, int]) -> bool:
    """Whether the mouse is on the navigation ball, or on the column of buttons below it."""
    preferences = given(bpy.context.preferences)
    space, region = view.space, view.region
    if not (space.show_gizmo and space.show_gizmo_navigate):
        return False
    right = min([region.x + region.width, *(r.x for r in panels if r.alignment == "RIGHT")])
    top = min([region.y + region.height, *(r.y for r in panels if r.alignment == "TOP")])
    x, y = (
        (edge - at) / preferences.system.ui_scale
        for edge, at in zip((right, top), mouse, strict=True)
    )
    ball = preferences.view.gizmo_size_navigate_v3d + 15
    return bool((x < ball and y < ball) or (x < 40 and y < ball + 140))

"""The mouse during Play: what it points at, what it hovers over, and its cursor."""

from math import dist
from time import perf_counter

import bpy

from ...core.runtime.inputs import LEFT
from ...core.scene.model import HOVERABLE, SELECTABLE
from . import interleaving, mouse_buttons, picking, views
from .running_asset import RunningAsset
from .session import Session

REST, LONGEST_REST = 4, 0.1
"""Hovering rests so many times as long as its last ray took, but for no more than these seconds."""


class Mouse:
    """The mouse in Play's window, which is known by its address."""

    def __init__(self, window: int) -> None:
        self._window = window
        self.at: tuple[int, int] | None = None
        self._moved_to: tuple[int, int] | None = None
        """The position that the graphs were given last."""
        self._region = 0
        """The address of the viewport that the mouse was in last."""
        self._aim: object = None
        """The ray and the state that the present hover was found with."""
        self._rests_until = 0.0
        self.has_hand = self.is_hidden = False

    def ray(self) -> picking.Ray | None:
        """Return the ray through the mouse, or None unless that is over a viewport."""
        window = views.window_at(self._window)
        view = views.view_under(window, self.at) if window and self.at else None
        if view is None or self.at is None:
            return None
        self._region = view.region.as_pointer()
        return picking.Ray(*view.ray(self.at))

    def view(self) -> views.View | None:
        """Return the viewport that the mouse was in last, or else the largest."""
        window = views.window_at(self._window)
        return max(
            views.views(window) if window else (),
            key=lambda v: (v.region.as_pointer() == self._region, v.region.width * v.region.height),
            default=None,
        )

    def cast(self, assets: list[RunningAsset], ray: picking.Ray | None) -> list[picking.Hit]:
        """Return what a ray hits in the scene of the mouse's window."""
        if ray is None:
            return []
        with bpy.context.temp_override(window=views.window_at(self._window) or bpy.context.window):
            return picking.cast(assets, bpy.context.evaluated_depsgraph_get(), ray)

    def look_again(self) -> None:
        """Have the next `hover` cast its ray anew, as what is under the mouse may have changed."""
        self._aim = None

    def hover(self, session: Session, is_paused: bool, may_wait: bool = False) -> None:
        """Tell the graphs what is under the mouse, if it, the view or the scene has changed.

        With `may_wait`, that is left to a later call if rays are slow and one has just been cast.
        """
        if may_wait and perf_counter() < self._rests_until:
            return
        ray, assets = self.ray(), session.assets
        flags = [running.pickability() for running in assets] if ray else []
        if (ray, flags) == self._aim:
            return
        self._aim = (ray, flags)
        began, hits, now = perf_counter(), self.cast(assets, ray), perf_counter()
        self._rests_until = now + min(REST * (now - began), LONGEST_REST)
        if ray and self.at != self._moved_to and not is_paused:
            self._moved_to = self.at
            mouse_buttons.give(assets, "move", LEFT, ray, hits)
        if not (is_paused or give_hover(session, hits)):
            self.look_again()
        self.set_hand(_is_interactive(hits))

    def set_hand(self, has_hand: bool) -> None:
        """Show the pointing hand as the cursor, or restore the usual cursor."""
        if has_hand != self.has_hand:
            self.has_hand = has_hand
            self._show_cursor()

    def set_hidden(self, is_hidden: bool) -> None:
        if is_hidden != self.is_hidden:
            self.is_hidden = is_hidden
            self._show_cursor()

    def capture(self, assets: list[RunningAsset], at: tuple[int, int]) -> None:
        """Give a motion to the graphs that have locked the mouse, and keep it in the viewport."""
        takers = [each for each in assets if each.player.wants("motion", None) and not each.is_held]
        last = self.at
        window, view = views.window_at(self._window), self.view()
        if not (takers and last and window and view):
            return
        region = view.region
        middle = region.x + region.width // 2, region.y + region.height // 2
        by, reach = (at[0] - last[0], last[1] - at[1]), min(region.width, region.height) / 4
        if dist(at, middle) > reach:
            window.cursor_warp(*middle)
        # A jump to the middle is the warp's, and not the user's.
        if any(by) and not dist(at, middle) < reach < dist(last, middle):
            for running in takers:
                running.player.give(running.player.inputs.motion(by))

    def _show_cursor(self) -> None:
        if (window := views.window_at(self._window)) is None:
            return
        if self.is_hidden:
            window.cursor_modal_set("NONE")
        elif self.has_hand:
            function = window.bl_rna.functions["cursor_set"]  # type: ignore[attr-defined]
            cursors = function.parameters["cursor"].enum_items
            window.cursor_modal_set("HAND_POINT" if "HAND_POINT" in cursors else "HAND")
        else:
            window.cursor_modal_restore()


def _is_interactive(hits: list[picking.Hit]) -> bool:
    """Whether a graph reacts to hovering over, or to clicking, what a ray has hit."""
    hovered, selected = picking.first(hits, HOVERABLE), picking.first(hits, SELECTABLE)
    if hovered and any(each.player.reacts_to_hover(n) for each, n in hovered.nodes.items()):
        return True
    nodes = selected.nodes.items() if selected else ()
    return any(each.player.reacts_to_select(n) for each, n in nodes)


def give_hover(session: Session, hits: list[picking.Hit]) -> bool:
    """Tell each asset what is hovered. Return False if the debugger has paused one to be told."""
    hit, is_given, hovers = picking.first(hits, HOVERABLE), True, {}
    for running in session.assets:
        node = hit.nodes.get(running) if hit else None
        node = node if node is not None and running.player.reacts_to_hover(node) else None
        present = running.player.state.hovers.get(0)
        if node != (present.aimed if present else None):
            is_given &= not running.is_held
            if not running.is_held:
                hovers[running] = running.player.inputs.hover(node, 0)
    interleaving.give_together(hovers, session.shared)
    return is_given

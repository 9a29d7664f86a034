"""Play: starts, steps and stops the session, and runs it in real time on a timer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import bpy
from bpy.types import Context, Timer, Window

from ...core import Camera, Debugger, gc_pause
from .. import file_state
from ..host import stop_timer
from ..nodes.typed_api import given
from . import (
    camera,
    covered_edits,
    current_session,
    debugging,
    deforming_meshes,
    game_view,
    large_runs,
    live_edits,
    shading,
    takes,
    timeline,
    views,
)
from .keyboard import Keyboard
from .mouse import Mouse
from .running_asset import RunningAsset
from .session import Session

CATCH_UP = 0.25
"""The most seconds of play made up for at once. Past that, a slow machine slows the game."""
BUSY = 0.03
"""The seconds of work after which Blender gets its turn."""


@dataclass
class ViewportPlay:
    """One run of Play: its session, its window and the state of its input devices."""

    session: Session
    window: int
    """The window's address, or 0 where there is none."""
    records: bool
    is_paused: bool
    mouse: Mouse
    clock: float = field(default_factory=perf_counter)
    """The real time up to which the graphs have been stepped."""
    wake_timer: Timer | None = None
    """The timer that sends the window an event, until the modal operator has started."""
    keyboard: Keyboard = field(default_factory=Keyboard)
    scene_updated: bool = False
    """Whether Blender has updated the scene since the last step."""
    shown: object = None
    """A summary of what the sidebar showed last. The sidebar is redrawn when that changes."""


@dataclass
class ViewportState:
    """The Play of the open file."""

    play: ViewportPlay | None = None
    """None unless Play is running or paused."""


state = file_state.part(ViewportState)


def active_play() -> ViewportPlay | None:
    """Return the running Play, or None while it is stopped or suspended for a save or an undo."""
    return None if current_session.state.is_suspended else state.play


@gc_pause.paused()
def start(context: Context, records: bool, paused: bool, stepping: int = 0) -> Session:
    """Start Play at frame 0, or at the first node of the asset whose id is `stepping`.

    Without a window nothing moves but by `step`.
    """
    detach()
    session = current_session.begin(
        given(context.scene), on_timeline=False, is_debugged=debugging.is_wanted()
    )
    if not session.assets:
        stop()
        return session
    manager = given(context.window_manager)
    window = None if bpy.app.background else context.window or manager.windows[0]
    address = window.as_pointer() if window else 0
    state.play = play = ViewportPlay(session, address, records, paused, Mouse(address))
    if window:
        shading.override(window, session.assets)
        play.wake_timer = manager.event_timer_add(0.001, window=window)
        bpy.app.timers.register(_on_timer)
    debugging.sync()
    for running in session.assets:
        if running.debugger and running.uid == stepping:
            running.debugger.step_into()
    step()
    large_runs.hide(session.assets)
    return session


def stop() -> None:
    """End Play, keep the take if it was recording, and restore the scene."""
    scene, ended = current_session.scene_of_session(), state.play
    detach()
    current_session.end()
    if ended and ended.records and scene:
        takes.keep(scene, ended.session)
    if scene:
        timeline.follow(scene)
    views.redraw(sidebar_only=False)


def stop_if_playing() -> None:
    """Stop Play before an edit that needs the scene as authored. The timeline is left alone."""
    if state.play:
        stop()


def detach() -> None:
    """Remove Play's timers, cursor and shading from the window, without ending the session."""
    if play := state.play:
        play.mouse.set_hand(False)
        play.mouse.set_hidden(False)
        _remove_wake_timer(play)
        large_runs.free_all_but(play.session.assets)  # Now nothing is moving.
    state.play = None
    deforming_meshes.forget()
    shading.restore()
    stop_timer(_on_timer)


def override_shading() -> None:
    """Give the viewports of Play's window the shading that shows what the graphs change."""
    play = state.play
    if play and (window := views.window_at(play.window)):
        shading.override(window, play.session.assets)


def restart_by_event() -> bool:
    """Restart a graph that has an event for that, and return whether there is one."""
    if not (state.play and current_session.restart_by_event()):
        return False
    debugging.sync()
    resume()
    return True


def step() -> None:
    """Advance every graph by one step, and show the result."""
    if play := active_play():
        _follow_edits(play)
        for running in play.session.assets:
            running.look_for_edits()
        play.session.advance(_active_camera)
        _present(play)


def resume() -> None:
    """Continue after a pause or a breakpoint."""
    if play := state.play:
        play.is_paused = False
        play.mouse.look_again()
        if play.session.paused:
            step()


def move(debugger: Debugger, how: Callable[[Debugger], None]) -> None:
    """Make a debugger step. If the step reaches no node yet, Play goes on until it does."""
    if play := active_play():
        how(debugger)
        play.is_paused = False
        play.mouse.look_again()
        refresh()


def refresh() -> None:
    """Show what the graphs have done in answer to an input between two steps."""
    if play := active_play():
        play.session.collect()
        _present(play)


def _on_timer() -> float | None:
    """Run the steps that are due. Return the seconds until the next, or None once Play is over."""
    if (play := state.play) is None:
        return None
    if current_session.state.is_suspended:
        return play.session.step
    window, session = views.window_at(play.window), play.session
    has_view = window and any(space and space.type == "VIEW_3D" for space in views.spaces(window))
    if not (window and has_view and given(window.scene).session_uid == session.scene_uid):
        stop()
        return None
    try:
        _start_modal_operator(play, window)
        _run(play)
    except BaseException:
        stop()
        raise
    return max(play.clock + _interval(session) - perf_counter(), 0.001)


def _interval(session: Session) -> float:
    """Return the real seconds from one step to the next."""
    return float(session.step / debugging.settings().speed)


def _start_modal_operator(play: ViewportPlay, window: Window) -> None:
    """Start the operator that takes the input, once the window has handled an event.

    Disabling an add-on leaves its modal handlers dead in the window until then, and Blender 4.3
    crashes when a handler is added beside a dead one.
    """
    if play.wake_timer is not None and play.wake_timer.time_duration:
        _remove_wake_timer(play)
        operators: Any = bpy.ops
        with bpy.context.temp_override(window=window):
            operators.flowgraph.interact("INVOKE_DEFAULT")


def _remove_wake_timer(play: ViewportPlay) -> None:
    if play.wake_timer is not None:
        views.remove_timer(play.window, play.wake_timer)
    play.wake_timer = None


def _run(play: ViewportPlay) -> None:
    """Take in the user's edits and the hover, and step the graphs up to the present time."""
    session, now, interval = play.session, perf_counter(), _interval(play.session)
    _follow_edits(play)
    if play.scene_updated:
        play.scene_updated = False
        play.mouse.look_again()
        for running in session.assets:
            running.look_for_edits()
    play.mouse.hover(session, play.is_paused, may_wait=True)
    play.clock = now if play.is_paused else max(play.clock, now - max(CATCH_UP, interval))
    while play.clock + interval <= now and not session.paused:
        session.advance(_active_camera)
        play.clock += interval
        if perf_counter() > now + BUSY:
            play.clock = max(play.clock, now)
    _present(play)


def _follow_edits(play: ViewportPlay) -> None:
    """Recompile the programs whose trees have been edited during Play."""
    scene = current_session.scene_of_session()
    if covered_edits.has_new_rotation_mode():
        current_session.resume()  # A rotation is bound to the property of one mode.
    if scene and live_edits.follow_edits(play.session, scene):
        override_shading()
        play.mouse.look_again()


def _present(play: ViewportPlay) -> None:
    """Write the graphs' state to the scene, and redraw the sidebar if it has something new."""
    session = play.session
    session.show()
    game_view.follow(session)
    play.is_paused |= bool(session.paused)
    hides = any(each.adapter.hides_cursor(each.player.state) for each in session.assets)
    play.mouse.set_hidden(hides and not play.is_paused and play.mouse.ray() is not None)
    for running in session.assets:
        running.sounds.hold(play.is_paused)
    found = list(map(len, session.diagnostics_by_uid().values()))
    summary = (session.lines_logged, found, session.click, play.is_paused and session.time)
    if summary != play.shown:
        play.shown = summary
        views.redraw(sidebar_only=True)


def _active_camera(running: RunningAsset, frame: float) -> Camera | None:
    """Return the view that the mouse was in last as a camera, or else the scene's camera."""
    view = state.play.mouse.view() if state.play else None
    if view is None:
        return camera.from_scene(running, frame)
    return camera.from_view(running, view.space, view.region_view)

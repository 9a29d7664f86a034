"""Play: the session in real time, with the mouse as its controller."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import bpy

from ...core import Camera, Debugger
from ...core.runtime.inputs import LEFT
from .. import file_state
from ..host import stop_timer
from . import (
    camera,
    clicks,
    current_session,
    debugging,
    live_edits,
    mouse_buttons,
    picking,
    shading,
    takes,
    timeline,
    views,
)
from .keyboard import Keyboard
from .mouse import Mouse, give_hover
from .running_asset import RunningAsset
from .session import Session

CATCH_UP = 0.25
"""The most seconds of play made up for at once. Past that, a slow machine slows the game."""
BUSY = 0.03
"""The seconds of work after which Blender gets its turn."""


@dataclass
class ViewportPlay:
    session: Session
    window: int
    """The window's address, or 0 where there is none."""
    records: bool
    is_paused: bool
    mouse: Mouse
    clock: float = field(default_factory=perf_counter)
    wake_timer: Any = None
    """The timer that sends the window an event, until the mouse is taken."""
    keyboard: Keyboard = field(default_factory=Keyboard)
    scene_updated: bool = False
    shown: Any = None


@dataclass
class ViewportState:
    play: ViewportPlay | None = None
    """None unless Play is running or paused."""


state = file_state.part(ViewportState)


def start(context: Any, records: bool, paused: bool, stepping: int = 0) -> Session:
    """Begin at frame 0, or at the first node of the asset whose id `stepping` is.

    Without a window nothing moves but by `step`.
    """
    detach()
    session = current_session.begin(context.scene, on_timeline=False)
    if not session.assets:
        stop()
        return session
    window = None if bpy.app.background else context.window or context.window_manager.windows[0]
    address = window.as_pointer() if window else 0
    state.play = ViewportPlay(session, address, records, paused, Mouse(address))
    if window:
        shading.override(window, session.assets)
        state.play.wake_timer = context.window_manager.event_timer_add(0.001, window=window)
        bpy.app.timers.register(_on_timer)
    debugging.sync()
    for running in session.assets:
        if running.debugger and running.uid == stepping:
            running.debugger.step_into()
    step()
    return session


def stop() -> None:
    """End Play, keep the take if it was recording, and give the scene back."""
    scene, ended = current_session.scene_of_session(), state.play
    detach()
    current_session.end()
    if ended and ended.records and scene:
        takes.keep(scene, ended.session)
    if scene:
        timeline.follow(scene)
    views.redraw(sidebar_only=False)


def detach() -> None:
    """Let go of the window."""
    if state.play:
        state.play.mouse.set_hand(False)
        _remove_wake_timer(state.play)
    state.play = None
    shading.restore()
    stop_timer(_on_timer)


def override_shading() -> None:
    if state.play and (window := views.window_at(state.play.window)):
        shading.override(window, state.play.session.assets)


def restart_by_event() -> bool:
    if not (state.play and current_session.restart_by_event()):
        return False
    debugging.sync()
    resume()
    return True


def step() -> None:
    if state.play and not current_session.state.is_suspended:
        _follow_edits(state.play)
        for running in state.play.session.assets:
            running.look_for_edits()
        state.play.session.advance(_active_camera)
        _present(state.play)


def resume() -> None:
    if state.play:
        state.play.is_paused = False
        state.play.mouse.look_again()
        if state.play.session.paused:
            step()


def move(debugger: Debugger, how: Callable[[Debugger], None]) -> None:
    """Step. Where that leads nowhere yet, play goes on until it does."""
    if state.play and not current_session.state.is_suspended:
        how(debugger)
        state.play.is_paused = False
        state.play.mouse.look_again()
        refresh()


def refresh() -> None:
    """After an input from elsewhere."""
    if state.play and not current_session.state.is_suspended:
        state.play.session.collect()
        _present(state.play)


def click(mouse: tuple[int, int], button: int = 0) -> bool:
    """Press on, and select, what is under the mouse. Says whether a graph has a use for that."""
    if state.play is None or current_session.state.is_suspended:
        return False
    state.play.mouse.at, assets = mouse, state.play.session.assets
    state.play.mouse.hover(assets, state.play.is_paused)
    ray = state.play.mouse.ray()
    if ray is None:
        return False
    return _press(state.play, ray, button)


def click_along(ray: picking.Ray) -> None:
    """Click what a ray meets, as the left mouse button would."""
    if state.play and not current_session.state.is_suspended:
        _press(state.play, ray, LEFT)
        _release(state.play, ray, LEFT)


def hover_along(ray: picking.Ray) -> None:
    """Hover what a ray meets, until the mouse or another ray points elsewhere."""
    if state.play and not current_session.state.is_suspended:
        assets = state.play.session.assets
        hits = state.play.mouse.cast(assets, ray)
        mouse_buttons.give(assets, "move", LEFT, ray, hits)
        give_hover(assets, hits)
        refresh()


def _press(play: ViewportPlay, ray: picking.Ray, button: int) -> bool:
    assets = play.session.assets
    hits = play.mouse.cast(assets, ray)
    made = clicks.Click(assets, hits, ray.origin) if button == LEFT and assets else None
    is_used = mouse_buttons.give(assets, "press", button, ray, hits)
    if made:
        play.session.click = made
        is_used |= made.give()
    refresh()
    return is_used


def _release(play: ViewportPlay, ray: picking.Ray | None, button: int) -> None:
    assets = play.session.assets
    mouse_buttons.give(assets, "release", button, ray, play.mouse.cast(assets, ray))
    refresh()


def release(button: int) -> None:
    if state.play and not current_session.state.is_suspended:
        _release(state.play, state.play.mouse.ray(), button)


def key(event: Any) -> bool:
    """A key goes down for the graphs only while the mouse is over a viewport."""
    if state.play is None or current_session.state.is_suspended:
        return False
    state.play.mouse.at = (event.mouse_x, event.mouse_y)
    is_used = state.play.keyboard.take(
        event, state.play.session.assets if state.play.mouse.ray() else ()
    )
    refresh()
    return is_used


def _on_timer() -> float | None:
    if state.play is None:
        return None
    if current_session.state.is_suspended:
        return state.play.session.step
    window, session = views.window_at(state.play.window), state.play.session
    has_view = window and any(space and space.type == "VIEW_3D" for space in views.spaces(window))
    if not (has_view and window.scene.session_uid == session.scene_uid):
        stop()
        return None
    try:
        _take_mouse(state.play, window)
        _run(state.play)
    except BaseException:
        stop()
        raise
    return max(state.play.clock + _interval(session) - perf_counter(), 0.001)


def _interval(session: Session) -> float:
    """The real seconds from one step to the next."""
    return float(session.step / debugging.settings().speed)


def _take_mouse(play: ViewportPlay, window: Any) -> None:
    """Waits until the window has handled an event.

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
    session, now, interval = play.session, perf_counter(), _interval(play.session)
    _follow_edits(play)
    if play.scene_updated:
        play.scene_updated = False
        play.mouse.look_again()
        for running in session.assets:
            running.look_for_edits()
    play.mouse.hover(session.assets, play.is_paused)
    play.clock = now if play.is_paused else max(play.clock, now - max(CATCH_UP, interval))
    while play.clock + interval <= now and not session.paused:
        session.advance(_active_camera)
        play.clock += interval
        if perf_counter() > now + BUSY:
            play.clock = max(play.clock, now)
    _present(play)


def _follow_edits(play: ViewportPlay) -> None:
    scene = current_session.scene_of_session()
    if scene and live_edits.follow_edits(play.session, scene):
        override_shading()
        play.mouse.look_again()


def _present(play: ViewportPlay) -> None:
    session = play.session
    session.show()
    play.is_paused |= bool(session.paused)
    for running in session.assets:
        running.sounds.hold(play.is_paused)
    found = [len(list(session.diagnostics(running.uid))) for running in session.assets]
    news = (session.lines_logged, found, session.click, play.is_paused and session.time)
    if news != play.shown:
        play.shown = news
        views.redraw(sidebar_only=True)


def _active_camera(running: RunningAsset, frame: float) -> Camera | None:
    view = state.play.mouse.view() if state.play else None
    if view is None:
        return camera.from_scene(running, frame)
    return camera.from_view(running, view.area.spaces.active, view.region.data)

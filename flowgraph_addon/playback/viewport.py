"""Play: the session in real time, with the mouse as its controller."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import bpy

from ...core import Camera, Debugger
from ...core.scene.model import HOVERABLE, SELECTABLE
from . import camera, clicks, control, debugging, picking, shading, takes, timeline, touches, views
from .actor import Actor
from .keyboard import Keyboard
from .session import Session

CATCH_UP = 0.25
"""The most seconds of play made up for at once. Past that, a slow machine slows the game."""
BUSY = 0.03
"""The seconds of work after which Blender gets its turn."""


@dataclass
class Play:
    session: Session
    window: int
    """The window's address, or 0 where there is none."""
    records: bool
    is_paused: bool
    clock: float = field(default_factory=perf_counter)
    knock: Any = None
    """The timer that sends the window an event, until the mouse is taken."""
    mouse: tuple[int, int] | None = None
    moved_to: tuple[int, int] | None = None
    """Where the graphs last heard that it is."""
    keyboard: Keyboard = field(default_factory=Keyboard)
    region: int = 0
    """The address of the viewport that the mouse was in last."""
    aim: Any = None
    """The ray and the state that the present hover was found with."""
    has_hand: bool = False
    scene_updated: bool = False
    shown: Any = None


play: Play | None = None


def start(context: Any, records: bool, paused: bool, stepping: int = 0) -> Session:
    """Begin at frame 0, or at the first node of the asset whose id `stepping` is.

    Without a window nothing moves but by `step`.
    """
    global play
    detach()
    session = control.begin(context.scene, on_timeline=False)
    if not session.actors:
        stop()
        return session
    window = None if bpy.app.background else context.window or context.window_manager.windows[0]
    play = Play(session, window.as_pointer() if window else 0, records, paused)
    if window:
        shading.lend(window, session.actors)
        play.knock = context.window_manager.event_timer_add(0.001, window=window)
        bpy.app.timers.register(_on_timer)
    debugging.sync()
    for actor in session.actors:
        if actor.debugger and actor.uid == stepping:
            actor.debugger.step_into()
    step()
    return session


def stop() -> None:
    """End Play, keep the take if it was recording, and give the scene back."""
    scene, ended = control.scene_of_session(), play
    detach()
    control.end()
    if ended and ended.records and scene:
        takes.keep(scene, ended.session)
    if scene:
        timeline.follow(scene)
    views.redraw(sidebar_only=False)


def detach() -> None:
    """Let go of the window."""
    global play
    if play:
        _set_hand(play, False)
        _stop_knocking(play)
    play = None
    shading.give_back()
    if bpy.app.timers.is_registered(_on_timer):
        bpy.app.timers.unregister(_on_timer)


def lend_shading() -> None:
    if play and (window := views.window_at(play.window)):
        shading.lend(window, play.session.actors)


def restart_level() -> bool:
    if not (play and control.restart_level()):
        return False
    debugging.sync()
    resume()
    return True


def step() -> None:
    if play and not control.is_suspended:
        for actor in play.session.actors:
            actor.look_for_edits()
        play.session.advance(_active_camera)
        _present(play)


def resume() -> None:
    if play:
        play.is_paused, play.aim = False, None
        if play.session.paused:
            step()


def move(debugger: Debugger, how: Callable[[Debugger], None]) -> None:
    """Step. Where that leads nowhere yet, play goes on until it does."""
    if play and not control.is_suspended:
        how(debugger)
        play.is_paused, play.aim = False, None
        refresh()


def refresh() -> None:
    """After an input from elsewhere."""
    if play and not control.is_suspended:
        play.session.collect()
        _present(play)


def click(mouse: tuple[int, int], button: int = 0) -> bool:
    """Press on, and select, what is under the mouse. Says whether a graph has a use for that."""
    if play is None or control.is_suspended:
        return False
    play.mouse = mouse
    _hover(play)
    ray = _ray(play)
    if ray is None:
        return False
    hits, actors = _cast(play, ray), play.session.actors
    made = None if button else clicks.Click(actors, hits, ray[0])
    is_used = touches.give(actors, "press", button, ray, hits)
    if made:
        play.session.click = made
        is_used |= made.give()
    refresh()
    return is_used


def release(button: int) -> None:
    if play and not control.is_suspended:
        ray = _ray(play)
        touches.give(play.session.actors, "release", button, ray, _cast(play, ray))
        refresh()


def key(event: Any) -> bool:
    """A key goes down for the graphs only while the mouse is over a viewport."""
    if play is None or control.is_suspended:
        return False
    play.mouse = (event.mouse_x, event.mouse_y)
    is_used = play.keyboard.take(event, play.session.actors if _ray(play) else ())
    refresh()
    return is_used


def _on_timer() -> float | None:
    if play is None:
        return None
    if control.is_suspended:
        return play.session.step
    window, session = views.window_at(play.window), play.session
    has_view = window and any(space and space.type == "VIEW_3D" for space in views.spaces(window))
    if not (has_view and window.scene.session_uid == session.scene_uid):
        stop()
        return None
    try:
        _take_mouse(play, window)
        _run(play)
    except BaseException:
        stop()
        raise
    return max(play.clock + _interval(session) - perf_counter(), 0.001)


def _interval(session: Session) -> float:
    """The real seconds from one step to the next."""
    return float(session.step / debugging.settings().speed)


def _take_mouse(play: Play, window: Any) -> None:
    """Waits until the window has handled an event.

    Disabling an add-on leaves its modal handlers dead in the window until then, and Blender 4.3
    crashes when a handler is added beside a dead one.
    """
    if play.knock is not None and play.knock.time_duration:
        _stop_knocking(play)
        operators: Any = bpy.ops
        with bpy.context.temp_override(window=window):
            operators.flowgraph.interact("INVOKE_DEFAULT")


def _stop_knocking(play: Play) -> None:
    if play.knock is not None:
        views.remove_timer(play.window, play.knock)
    play.knock = None


def _run(play: Play) -> None:
    session, now, interval = play.session, perf_counter(), _interval(play.session)
    if play.scene_updated:
        play.scene_updated, play.aim = False, None
        for actor in session.actors:
            actor.look_for_edits()
    _hover(play)
    play.clock = now if play.is_paused else max(play.clock, now - max(CATCH_UP, interval))
    while play.clock + interval <= now and not session.paused:
        session.advance(_active_camera)
        play.clock += interval
        if perf_counter() > now + BUSY:
            play.clock = max(play.clock, now)
    _present(play)


def _present(play: Play) -> None:
    session = play.session
    session.show()
    play.is_paused |= bool(session.paused)
    found = [len(list(session.diagnostics(actor.uid))) for actor in session.actors]
    news = (session.lines_logged, found, session.click, play.is_paused and session.time)
    if news != play.shown:
        play.shown = news
        views.redraw(sidebar_only=True)


def _ray(play: Play) -> Any:
    window = views.window_at(play.window)
    view = views.view_under(window, play.mouse) if window and play.mouse else None
    if view is None or play.mouse is None:
        return None
    play.region = view.region.as_pointer()
    return view.ray(play.mouse)


def _cast(play: Play, ray: Any) -> list[picking.Hit]:
    if ray is None:
        return []
    with bpy.context.temp_override(window=views.window_at(play.window)):
        return picking.cast(play.session.actors, bpy.context.evaluated_depsgraph_get(), *ray)


def _hover(play: Play) -> None:
    """Hover follows the mouse, the view, and whatever moves or changes under them."""
    actors, ray = play.session.actors, _ray(play)
    flags = [actor.pickability() for actor in actors] if ray else []
    if (ray, flags) == play.aim:
        return
    play.aim = (ray, flags)
    hits = _cast(play, ray)
    if ray and play.mouse != play.moved_to and not play.is_paused:
        play.moved_to = play.mouse
        touches.give(actors, "move", 0, ray, hits)
    hovered, selected = picking.first(hits, HOVERABLE), picking.first(hits, SELECTABLE)
    if hovered and not hovered.actor.player.reacts_to_hover(hovered.node):
        hovered = None
    for actor in actors:
        node = hovered.node if hovered and hovered.actor is actor else None
        present = actor.player.state.hovers.get(0)
        if node != (present.aimed if present else None) and not play.is_paused:
            if actor.is_held:
                play.aim = None
            else:
                actor.player.hover(node)
    _set_hand(
        play, bool(hovered or (selected and selected.actor.player.reacts_to_select(selected.node)))
    )


def _set_hand(play: Play, has_hand: bool) -> None:
    if has_hand != play.has_hand and (window := views.window_at(play.window)):
        play.has_hand = has_hand
        if has_hand:
            cursors = window.bl_rna.functions["cursor_set"].parameters["cursor"].enum_items
            window.cursor_modal_set("HAND_POINT" if "HAND_POINT" in cursors else "HAND")
        else:
            window.cursor_modal_restore()


def _active_camera(actor: Actor, frame: float) -> Camera | None:
    window = views.window_at(play.window) if play else None
    found = list(views.views(window)) if window else []
    if not (play and found):
        return camera.from_scene(actor, frame)
    region = play.region
    view = max(
        found, key=lambda v: (v.region.as_pointer() == region, v.region.width * v.region.height)
    )
    return camera.from_view(actor, view.area.spaces.active, view.region.data)

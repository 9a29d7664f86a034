"""Passes clicks, hovers and keys to the graphs during Play."""

from bpy.types import Event

from ...core.runtime.inputs import LEFT
from . import clicks, deforming_meshes, mouse_buttons, viewport
from .mouse import give_hover
from .picking import Ray
from .viewport import ViewportPlay, active_play


def click(mouse: tuple[int, int], button: int = LEFT) -> bool:
    """Press on, and select, what is under the mouse. Return whether a graph uses the press."""
    if (play := active_play()) is None:
        return False
    play.mouse.at = mouse
    play.mouse.hover(play.session, play.is_paused)
    ray = play.mouse.ray()
    if ray is None:
        return False
    return (button == LEFT and _press_overlay(play, mouse)) or _press(play, ray, button)


def release(button: int) -> None:
    """Tell the graphs that a mouse button has come up."""
    if play := active_play():
        _release(play, play.mouse.ray(), button)


def click_along(ray: Ray) -> None:
    """Click what a ray meets, as the left mouse button would."""
    if play := active_play():
        _press(play, ray, LEFT)
        _release(play, ray, LEFT)


def hover_along(ray: Ray) -> None:
    """Hover what a ray meets, until the mouse or another ray points elsewhere."""
    if play := active_play():
        assets = play.session.assets
        hits = play.mouse.cast(assets, ray)
        mouse_buttons.give(assets, "move", LEFT, ray, hits)
        give_hover(play.session, hits)
        viewport.refresh()


def move(mouse: tuple[int, int]) -> None:
    """Note where the mouse is, and pass its motion on if a graph has locked it."""
    if play := viewport.state.play:
        if active_play() and not play.is_paused:
            play.mouse.capture(play.session.assets, mouse)
        play.mouse.at = mouse


def wheel(mouse: tuple[int, int], notches: int) -> bool:
    """Pass a turn of the wheel on, if it is over a viewport. Return whether a graph uses it."""
    if (play := active_play()) is None or play.is_paused:
        return False
    play.mouse.at = mouse
    players = [each.player for each in play.session.assets if play.mouse.ray()]
    listeners = [each for each in players if each.wants("wheel", None)]
    for player in listeners:
        player.give(player.inputs.wheel(notches))
    return bool(listeners)


def key(event: Event) -> bool:
    """Pass a key's press or release on. Return whether a graph uses it.

    A key goes down for the graphs only while the mouse is over a viewport.
    """
    if (play := active_play()) is None:
        return False
    play.mouse.at = (event.mouse_x, event.mouse_y)
    is_used = play.keyboard.take(event, play.session.assets if play.mouse.ray() else ())
    viewport.refresh()
    return is_used


def _press_overlay(play: ViewportPlay, mouse: tuple[int, int]) -> bool:
    """Press a button that a game draws over the viewport. Return whether there was one."""
    view = play.mouse.view()
    for running in play.session.assets:
        if view and (event := running.adapter.overlay_event(running.player.state, *view, mouse)):
            running.player.send(event)
            viewport.refresh()
            return True
    return False


def _press(play: ViewportPlay, ray: Ray, button: int) -> bool:
    assets = play.session.assets
    deforming_meshes.compare_faces_next()
    hits = play.mouse.cast(assets, ray)
    made = clicks.Click(assets, hits, ray.origin) if button == LEFT and assets else None
    is_used = mouse_buttons.give(assets, "press", button, ray, hits)
    if made:
        play.session.click = made
        is_used |= made.give(play.session.shared)
    viewport.refresh()
    return is_used


def _release(play: ViewportPlay, ray: Ray | None, button: int) -> None:
    assets = play.session.assets
    mouse_buttons.give(assets, "release", button, ray, play.mouse.cast(assets, ray))
    viewport.refresh()

"""The one session that may be running, and how it gives way to saving, undo and export."""

from typing import Any

import bpy

from ...core import gc_pause
from ..bindings import authored_values
from ..io.stored import assets_in
from .running_asset import RunningAsset
from .session import Session

session: Session | None = None
last: Session | None = None
"""The running or most recent session, for its log."""
is_suspended = False
"""While true, the scene is as authored, and the session's links to Blender data may be stale."""


def begin(scene: Any, on_timeline: bool) -> Session:
    global session, last
    end()
    with gc_pause.paused():
        session = last = Session(scene, on_timeline)
    return session


def end() -> None:
    global session, is_suspended
    for running in session.assets if session else ():
        running.sounds.fall_silent()
    session, is_suspended = None, False
    authored_values.restore_all()


def suspend() -> None:
    global is_suspended
    is_suspended = True
    authored_values.restore_all()


def resume() -> None:
    global is_suspended
    is_suspended = False
    authored_values.restore_all()
    scene = scene_of_session()
    if (
        session is None
        or scene is None
        or (session.rebind(scene) and (session.on_timeline or not session.assets))
    ):
        end()
    else:
        session.show()


def restart_level() -> bool:
    """A Flowlab level begins again with its Globals, and other assets anew; False without one."""
    scene = scene_of_session()
    levels = [a for a in session.assets if a.spawns and not a.player.stopped] if session else []
    if not (session and levels):
        return False
    from ...core.formats.flowlab.game import RESTART

    levels[0].player.send(RESTART)
    suspend()
    collections = {each.session_uid: each for each in assets_in(scene)}
    for place, running in enumerate(session.assets):
        if running is not levels[0] and running.uid in collections:
            running.sounds.fall_silent()
            session.assets[place] = RunningAsset(collections[running.uid], scene, None)
    resume()
    return True


def scene_of_session() -> Any:
    uid = session.scene_uid if session else None
    return next((scene for scene in bpy.data.scenes if scene.session_uid == uid), None)


def is_playing() -> bool:
    """Whether Play, rather than the timeline, is running."""
    return session is not None and not session.on_timeline

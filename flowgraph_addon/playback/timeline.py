"""Drives a scene's assets from its current frame."""

from dataclasses import dataclass
from typing import Any

from .. import file_state
from ..storage.stored import assets_in
from . import camera, current_session, markers
from .clock import Clock
from .session import Session


@dataclass
class TimelineState:
    """What tells the timeline that its session is out of date."""

    action_edits: int = 0
    """Counts the updates in which an Action has changed."""


state = file_state.part(TimelineState)


def follow(scene: Any) -> None:
    """Show the current frame, if the scene follows the timeline."""
    if current_session.is_playing() or current_session.state.is_suspended:
        return
    if scene.flowgraph.follow_timeline:
        session = session_for(scene)
        session.seek(scene.frame_current + scene.frame_subframe, camera.from_scene)
        session.show()
    elif (
        current_session.state.session
        and current_session.state.session.scene_uid == scene.session_uid
    ):
        current_session.end()


def session_for(scene: Any) -> Session:
    """The running session while all that it started from is the same; otherwise a new one."""
    session = current_session.state.session
    if session and session.scene_uid == scene.session_uid:
        edited = [running.look_for_edits() for running in session.assets]
        if not any(edited) and session.fingerprint == _fingerprint(scene, session):
            return session
    markers.update(scene)
    session = current_session.begin(scene, on_timeline=True)
    session.fingerprint = _fingerprint(scene, session)
    return session


def _fingerprint(scene: Any, session: Session) -> list[Any]:
    settings = scene.flowgraph
    assets = [each.flowgraph for each in assets_in(scene)]
    return [
        (settings.seed, settings.rate, Clock.of(scene)),
        [(each.id_data.session_uid, each.enabled, each.graph, each.scenario()) for each in assets],
        [each.revision for each in assets],
        state.action_edits
        * any(running.sync.bound.layout["animations"] for running in session.assets),
        [running.fingerprint() for running in session.assets],
        [camera.fingerprint(running) for running in session.assets if running.wants_camera],
    ]

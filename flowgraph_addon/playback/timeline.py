"""Drives a scene's assets from its current frame."""

from dataclasses import dataclass, field
from typing import Any

import bpy

from .. import file_state
from ..bindings.fcurves import digest
from ..compiling.program_sources import listed_sources
from ..nodes import reading
from . import camera, current_session, markers
from .clock import Clock
from .session import Session


@dataclass
class TimelineState:
    """What tells the timeline that its session is out of date."""

    action_edits: int = 0
    """Counts the updates in which an Action has changed."""
    digested: object = None
    digests: list[str] = field(default_factory=list)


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
    state.digested = None
    session = current_session.begin(scene, on_timeline=True)
    session.fingerprint = _fingerprint(scene, session)
    return session


def _fingerprint(scene: Any, session: Session) -> list[object]:
    """Return what changes when a new session would start from something else."""
    settings, sources = scene.flowgraph, listed_sources(scene)
    spawned = sum(len(list(running.spawns.shown())) for running in session.assets)
    return [
        (settings.seed, settings.rate, Clock.of(scene), reading.edit_count()),
        len(scene.objects) - spawned,
        [(s.uid, s.instance, s.settings.enabled, s.takes(scene).scenario()) for s in sources],
        [(each.stored.graph, each.stored.revision) for each in sources if each.stored],
        _action_digests(session),
        [running.fingerprint() for running in session.assets],
        [camera.fingerprint(running) for running in session.assets if running.wants_camera],
    ]


def _action_digests(session: Session) -> list[str]:
    """Return a digest of each played Action, made again only after an Action has been updated."""
    if state.digested != (id(session), state.action_edits):
        played = {action for each in session.assets for _, action in each.program.played}
        actions = (each for each in bpy.data.actions if each.session_uid in played)
        state.digested, state.digests = (
            (id(session), state.action_edits),
            list(map(digest, actions)),
        )
    return state.digests

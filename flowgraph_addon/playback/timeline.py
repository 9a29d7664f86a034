"""Drives a scene's programs from its current frame."""

from dataclasses import dataclass

import bpy
from bpy.types import ID, Scene

from .. import file_state
from ..bindings import authored_values
from ..compiling.program_sources import ProgramSource, listed_sources, sources_in
from ..nodes import reading
from . import (
    bake_records,
    camera,
    current_session,
    game_view,
    markers,
    scene_fingerprint,
    scene_stepper,
)
from .clock import Clock
from .session import Session, verbose_choice

ID_TYPES = ID.bl_rna.properties["id_type"].enum_items.keys()  # type: ignore[attr-defined]
SWITCHES = ("action", "mute", "enabled")
"""The attributes by which an Action, a track, a driver or a constraint is turned off."""


@dataclass
class TimelineState:
    """What tells the timeline whether to look for edits."""

    is_updated: bool = False
    """Whether Blender has reported an edit since the timeline last looked."""
    is_edited: bool = False
    """Whether it has reported one since the session began."""
    is_rendering: bool = False


state = file_state.part(TimelineState)


def follow(scene: Scene) -> None:
    """Show the current frame, if the scene follows the timeline."""
    if current_session.is_playing() or current_session.state.is_suspended:
        return
    if scene_stepper.state.is_changing_frame:
        return
    session = current_session.state.session
    session = session if session and session.scene_uid == scene.session_uid else None
    if ProgramSource(scene).settings.follow_timeline:
        if session is None or _is_outdated(session, scene):
            session = restart(scene)
        with session.stepper.stepping():
            session.seek(scene.frame_current + scene.frame_subframe, camera.from_scene)
            session.show()
        if not state.is_rendering:
            game_view.follow(session)
    elif session:
        current_session.end()


def restart(scene: Scene) -> Session:
    """Begin a session for the timeline, from the scene as it is now."""
    markers.update(scene)
    frame, session = _frame_of_takes(scene), current_session.state.session
    is_elsewhere = frame != scene.frame_current_final
    # If the running session holds animation, so will the next, which saves building it to find out.
    must_visit = is_elsewhere and session and _holds_animation(session)
    if not (session and must_visit):
        session = current_session.begin(scene, on_timeline=True)
        must_visit = is_elsewhere and _holds_animation(session)
    if must_visit:
        current_session.end()
        bake_records.set_aside()
        with scene_stepper.SceneStepper(scene, on_timeline=True).visiting(frame):
            session = current_session.begin(scene, on_timeline=True)
    session.fingerprint = _settings(scene), _of_formats(scene, session), _contents(scene, session)
    state.is_updated = True  # The scene may have no dependency graph yet, to note the next edit.
    state.is_edited = False
    return session


def request_samples(session: Session, scene: Scene) -> None:
    """Tell the samples of a session's runs all that will be asked of them, at any frame."""
    for running in session.assets:
        if running.wants_camera:
            camera.request_samples(running)
        running.curves.request_samples(running.samples, scene.frame_start)


def before_render(scene: Scene, *_: object) -> None:
    """Bring the session up to date, so that the render's frames need not make or sample one."""
    state.is_rendering, state.is_updated = False, True
    follow(scene)
    session = current_session.state.session
    if session and session.on_timeline and session.scene_uid == scene.session_uid:
        request_samples(session, scene)
        end = Clock.of(scene).keyed_frame(scene.frame_end + 1)  # Motion blur looks past the end.
        for running in session.assets:
            running.samples.sample_until(end)
    state.is_rendering = True


def after_render(*_: object) -> None:
    """Look for edits again, once a render has ended or was cancelled."""
    state.is_rendering = False


def note_update() -> None:
    """Call when Blender reports an edit. A render that fails to start does not report its end."""
    if scene_stepper.state.is_changing_frame:
        return
    state.is_updated = state.is_edited = True
    state.is_rendering = state.is_rendering and bpy.app.is_job_running("RENDER")


def _frame_of_takes(scene: Scene) -> float:
    """Return the frame at which the chosen takes were recorded, or else the start frame."""
    for holder in (each.takes(scene) for each in sources_in(scene) if each.settings.enabled):
        if holder.use_take and (take := holder.chosen_take()) and take.is_property_set("frame"):
            return float(take.frame)
    return Clock.of(scene).start


def _holds_animation(session: Session) -> bool:
    """Whether a session has turned off keys, drivers or constraints that it does not play in full.

    What those set stays as it was at the frame at which the session began.
    """
    programs = [running.program for running in session.assets]
    whole = (p for p in programs if all(each.code != "not-shown" for each in p.warnings))
    others = {uid for program in whole for uid, _ in program.played}
    others.add(session.scene_uid)  # Its Rigid Body World is off.
    return any(
        each.attribute in SWITCHES and each.block.session_uid not in others
        for each in authored_values.recorded()
    )


def _is_outdated(session: Session, scene: Scene) -> bool:
    """Whether a new session would start from something else."""
    settings, of_formats, contents = session.fingerprint
    if settings != _settings(scene):
        return True
    if state.is_rendering:
        return False
    screen = bpy.context.screen
    is_playing = screen and screen.is_animation_playing
    # What Blender has evaluated step by step cannot be compared, so any edit may have changed it.
    if session.stepper.is_needed and (state.is_edited or _awaited_updates(scene) - {"SCENE"}):
        return True
    # A script may edit and then change the frame, with no update between the two. Blender is not
    # even told when it sets an add-on's property.
    if (state.is_updated or not is_playing) and of_formats != _of_formats(scene, session):
        return True
    awaited = set() if is_playing or state.is_updated else _awaited_updates(scene)
    if not (state.is_updated or awaited):
        return False
    state.is_updated = False
    edited = [running.look_for_edits() for running in session.assets]
    if any(edited) or contents != _contents(scene, session):
        return True
    # Scrubbing tags the scene alone, and is no reason to sample again.
    return awaited != {"SCENE"} and any(each.samples.is_outdated() for each in session.assets)


def _awaited_updates(scene: Scene) -> set[str]:
    """Return the types of data-block that have been edited since Blender last updated a scene."""
    graph = scene_stepper.layer_of(scene).depsgraph
    return set(filter(graph.id_type_updated, ID_TYPES) if graph else ID_TYPES)


def _settings(scene: Scene) -> list[object]:
    """Return what changes with the behaviours, the takes and the clock."""
    settings, sources = ProgramSource(scene).settings, listed_sources(scene)
    return [
        (settings.seed, settings.rate, Clock.of(scene), reading.edit_count()),
        verbose_choice(),
        [(s.uid, s.instance, s.settings.enabled, s.takes(scene).scenario()) for s in sources],
        [(each.stored.chosen_graph, each.stored.revision) for each in sources if each.stored],
    ]


def _of_formats(scene: Scene, session: Session) -> list[object]:
    """Return what changes with the settings that a format keeps on objects and collections."""
    return [running.adapter.fingerprint(scene) for running in session.assets]


def _contents(scene: Scene, session: Session) -> list[object]:
    """Return what changes with the objects, keyframes and cameras that the programs depend on."""
    return [
        scene_fingerprint.of_scene(scene, session.assets),
        [running.curves.fingerprint() for running in session.assets],
        [camera.fingerprint(running) for running in session.assets if running.wants_camera],
    ]

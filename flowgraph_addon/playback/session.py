"""All the assets of a scene, playing together."""

from collections import deque
from collections.abc import Iterator
from functools import cache
from math import floor
from typing import NamedTuple

import bpy
from bpy.types import Scene

from ...core import Action, Call, Diagnostic, FlowgraphError, SentEvent, Sound
from ...core.diagnostics import error
from ...core.json_text import parse_json
from ...core.runtime.base_player import DEFAULT_STEP
from ...core.runtime.outbox import Effect, SavedValue
from ...core.scenario import Scenario, read_scenario
from ...core.values import REF
from ..compiling.format_adapter import adapters_of
from ..compiling.program import ProgramBuilder
from ..compiling.program_sources import ProgramSource, sources_in
from ..compiling.scopes import Scopes
from ..nodes import reading
from . import covered_edits, interleaving, take_targets
from .body_edits import BodyWatcher
from .camera import movers
from .clicks import Click
from .clock import Clock
from .new_targets import leave_room
from .running_asset import CameraSource, RunningAsset
from .saved_values import SavedValues
from .scene_setup import reveal, set_up
from .scene_stepper import SceneStepper
from .screen_objects import ScreenObjects
from .shared_properties import SharedProperties

LOG_LINES = 1000


class Line(NamedTuple):
    """One entry of the log."""

    time: float
    running: RunningAsset
    effect: Effect | Action


class Session:
    """One run of a scene's programs, for Play or for the timeline."""

    screen: ScreenObjects
    stepper: SceneStepper

    def __init__(self, scene: Scene, on_timeline: bool, is_debugged: bool = False) -> None:
        self.scene_uid: int = scene.session_uid
        self.on_timeline = on_timeline
        self.is_debugged = is_debugged
        """Whether a new run begins under the debugger, which saves linking it twice."""
        self.assets: list[RunningAsset] = []
        self.refused: dict[int, list[Diagnostic]] = {}
        """By the id of its collection or scene, why a program does not play."""
        self.log: deque[Line] = deque(maxlen=LOG_LINES)
        self.lines_logged = 0
        self.click: Click | None = None
        """The last click, for the panel to explain."""
        self.fingerprint: tuple[object, object, object] = None, None, None
        """On the timeline, the settings and the contents of the scene that it started from."""
        self.edit_count = reading.edit_count()
        """That of the behaviours which are playing."""
        self.is_remapping_due = False
        """Whether the scene has been edited such that its behaviours have to be built again."""
        self.shared = SharedProperties()
        self.body_watcher: BodyWatcher | None = None
        """Only during Play, and if a program uses physics."""
        self._clock = Clock.of(scene)
        self.frame: float = scene.frame_current_final
        """The frame of the timeline that the runs are at. In Play, the one at which they began."""
        self._revisions: dict[int, str] = {}
        sources = [each for each in sources_in(scene) if each.settings.enabled]
        reveal(
            scene, adapters_of(f for each in sources if each.stored for f in each.settings.formats)
        )
        scopes = Scopes(scene)
        for source in sources:
            if running := self.start(source, scopes):
                self.assets.append(running)
        self.bind(scene)

    def start(self, source: ProgramSource, scopes: Scopes) -> RunningAsset | None:
        """Return a new run of a source, or note why there can be none."""
        try:
            if source.stored:
                self._refuse_a_second(source)
                self._revisions[source.uid] = source.stored.revision
            if not self.on_timeline:
                running = start_run(source, scopes, None, "", self.is_debugged, verbose_choice())
                if path := running.adapter.saves_path(scopes.scene):
                    running.saved_values = SavedValues(
                        path, running.player, running.program.warnings
                    )
                return running
            takes = source.takes(scopes.scene)
            targets = take_targets.of_chosen(takes)
            return start_run(source, scopes, takes.scenario(), targets, verbose=verbose_choice())
        except FlowgraphError as fault:
            self.refused[source.uid] = fault.diagnostics
            return None

    @property
    def step(self) -> float:
        return min((running.step for running in self.assets), default=DEFAULT_STEP)

    @property
    def time(self) -> float:
        return max((running.player.time for running in self.assets), default=0.0)

    @property
    def is_running(self) -> bool:
        return any(not running.player.stopped for running in self.assets)

    @property
    def paused(self) -> RunningAsset | None:
        """An asset that the debugger has stopped."""
        return next((a for a in self.assets if a.debugger and a.debugger.pause), None)

    def advance(self, camera: CameraSource) -> None:
        """One step of every asset. While the debugger holds some back, only they go on."""
        held = [running.debugger for running in self.assets if running.debugger and running.is_held]
        frames = [debugger.frame for debugger in held]
        for debugger in held:
            debugger.resume(frames=1)
        # What was held may have been a click alone, and then the step is still to come.
        if not any(d.is_held or d.frame > frame for d, frame in zip(held, frames, strict=True)):
            self._play(self.assets, camera)
        self.collect()

    def seek(self, playhead: float, camera: CameraSource) -> None:
        """Go to the last step at or before a playhead of the timeline."""
        self.frame = playhead * self._clock.stretch
        seconds = self._clock.seconds(self.frame)
        targets = {running: floor(seconds / running.step + 1e-4) for running in self.assets}
        for running, target in targets.items():
            running.seek(target)
        self.shared.skip_changes()
        while behind := [
            a for a, t in targets.items() if a.player.frame < t and not a.player.stopped
        ]:
            # Takes may differ in their step, and events pass between assets in order of time.
            soonest = min(running.player.state.frame * running.step for running in behind)
            due = [a for a in behind if a.player.state.frame * a.step <= soonest + 1e-9]
            if interleaving.give_recorded_inputs(due, self.shared):
                self.collect()
            self._play(due, camera)
            self.collect()
            for running in self.assets if self.shared else ():
                running.note_end_of_step()

    def collect(self) -> None:
        """Empty the outboxes."""
        for running in self.assets:
            self.shared.pass_on(running)
            log = running.player.verbose_log
            for effect in (*(log.drain() if log else ()), *running.player.outbox.drain()):
                self.deliver(effect, running)

    def deliver(self, effect: Effect | Action, running: RunningAsset) -> None:
        """Log an asset's effect, and carry it out or, for an event, pass it to the other assets."""
        if isinstance(effect, SentEvent) and not effect.id.startswith("_"):
            for other in self.assets:
                if other is not running and not other.player.stopped:
                    other.incoming_events.append(_passed_on(effect, running, other))
        elif isinstance(effect, Sound | Call) and not self.on_timeline:
            _carry_out(effect, running)
        elif isinstance(effect, SavedValue) and running.saved_values:
            running.saved_values.write(effect)
        self.log.append(Line(effect.frame * running.step, running, effect))
        self.lines_logged += 1

    def show(self) -> bool:
        """Bring Blender's data up to date. Says whether any changed."""
        is_changed = self._show_runs()
        if self.on_timeline:
            self.screen.show(self.assets, self.frame)
        return is_changed

    def bind(self, scene: Scene) -> bool:
        """Find Blender's data, which is as authored. Says whether it has been edited meanwhile."""
        bounds = set_up(scene, self.assets)
        edited = [each.bind(bound) for each, bound in zip(self.assets, bounds, strict=True)]
        played = cache(lambda: {block for each in self.assets for block in each.played_blocks()})
        self.stepper = SceneStepper(scene, self.on_timeline, self._show_runs)
        for running in self.assets:
            running.samples.played, running.samples.stepper = played, self.stepper
            running.camera_movers = movers(running, self.assets)
        self.shared, self.screen = SharedProperties(self.assets), ScreenObjects(scene)
        is_watched = not self.on_timeline and any(each.program.has_bodies for each in self.assets)
        earlier = self.body_watcher
        self.body_watcher = BodyWatcher(scene, played, earlier) if is_watched else None
        covered_edits.begin(scene, [each.sync for each in self.assets])
        return any(edited)

    def rebind(self, scene: Scene) -> bool:
        """Bind again after an undo or a save, without the assets that are gone or changed."""
        sources, count = (
            {(each.uid, each.instance): each for each in sources_in(scene)},
            len(self.assets),
        )

        def is_there(running: RunningAsset) -> bool:
            source = sources.get((running.uid, running.program.instance))
            stored = source.stored if source else None
            return stored.revision == self._revisions[running.uid] if stored else bool(source)

        for running in self.assets:
            if not is_there(running):
                running.sounds.fall_silent()
        self.assets = list(filter(is_there, self.assets))
        return self.bind(scene) or len(self.assets) < count

    def diagnostics(self, uid: int) -> Iterator[Diagnostic]:
        """What playing has found in one asset."""
        return iter(self.diagnostics_by_uid().get(uid, ()))

    def diagnostics_by_uid(self) -> dict[int, list[Diagnostic]]:
        """What playing has found in each asset, by the id of its collection or scene."""
        found = {uid: [*faults] for uid, faults in self.refused.items()}
        for running in self.assets:
            own = found.setdefault(running.uid, [])
            own += filter(None, [running.player.stopped])
            own += *running.player.unhandled, *running.program.warnings
            own += running.sync.diagnostics.values()
        return found

    def _show_runs(self) -> bool:
        changed = [running.show() for running in self.assets]
        if any(changed):
            self.shared.note_shown()
        return any(changed)

    def _refuse_a_second(self, source: ProgramSource) -> None:
        """Raise FlowgraphError if an asset's format can play only once, and is playing."""
        for adapter in adapters_of(source.settings.formats):
            others = (each for each in self.assets if each.uid != source.uid)
            if adapter.second_asset_refusal and any(each.adapter is adapter for each in others):
                raise error("several-assets", adapter.second_asset_refusal)

    def _play(self, assets: list[RunningAsset], camera: CameraSource) -> None:
        assets = [each for each in assets if not each.player.stopped]
        for running in assets:
            frame = self._clock.frame(running.player.state.frame * running.step)
            running.open_step(frame, camera)
        interleaving.play_step(assets, self.shared)


def verbose_choice() -> bool | None:
    """Return whether the user has turned the verbose log on or off, or None for neither."""
    chosen = bpy.context.window_manager.flowgraph.verbose  # type: ignore[union-attr]
    return {"ON": True, "OFF": False}.get(chosen)


def start_run(
    source: ProgramSource,
    scopes: Scopes,
    scenario: str | None,
    targets: str = "",
    is_debugged: bool = False,
    verbose: bool | None = False,
) -> RunningAsset:
    """Build a source's program, and link it. Raises FlowgraphError.

    `scenario` is None for Play. On the timeline it is the take, or empty for none, and `targets`
    says what its indices stood for.
    """
    settings = ProgramSource(scopes.scene).settings
    take = Scenario(settings.seed, 1 / settings.rate)
    if scenario:
        take = read_scenario(parse_json(scenario))
        take.inputs = [entry for entry in take.inputs if not entry.json.get("fromScene")]
    program = ProgramBuilder(source, scopes, take.graph).build()
    if scenario is None and source.stored is None:
        leave_room(program)
    if targets:
        take_targets.renumber(take, targets, program, scopes.blocks)
    return RunningAsset(program, take, scenario is not None, is_debugged, verbose)


def _carry_out(effect: Sound | Call, running: RunningAsset) -> None:
    if isinstance(effect, Sound):
        running.sounds.hear(effect)
        if running.sounds.is_mute:
            running.sync.report("silent-sound", "", "This Blender has no audio device to play on.")
        return
    try:
        effect()
    except Exception as why:  # noqa: BLE001 (another add-on's fault must not end Play)
        message = f"The {effect} raised {type(why).__name__}: {why}."
        running.sync.report("operation-failed", running.player.graph.locate(effect.node), message)


def _passed_on(event: SentEvent, sender: RunningAsset, receiver: RunningAsset) -> SentEvent:
    """Abroad, a reference carries its asset's name, so that it keeps its identity."""
    player, home = sender.player, f"@{receiver.name}@"
    declared = player.graph.events[player.graph.nodes[event.node].config["event"]].values
    values = dict(event.values)
    for name in (name for name, value in values.items() if value and declared[name].type == REF):
        is_abroad = values[name].startswith("@")
        values[name] = (
            values[name].removeprefix(home) if is_abroad else f"@{sender.name}@{values[name]}"
        )
    return event._replace(values=values)

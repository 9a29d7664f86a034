"""One asset while it plays: its player, and what the Blender scene tells that player."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from bpy.types import ID

from ...core import Camera, Debugger, Input, Player, SentEvent
from ...core.debug.click_explanation import ClickExplainer
from ...core.runtime.base_player import BasePlayer
from ...core.runtime.frame_history import FrameHistory
from ...core.runtime.inputs import CheckedInput
from ...core.runtime.journal import PHASES
from ...core.runtime.state import HOLD
from ...core.scenario import Scenario, write_scenario
from ...core.scene.model import HOVERABLE, NODES, SELECTABLE
from ...core.values import Value
from ...core.view.names import Names
from ..bindings.binding import Binding, BindingContext
from ..bindings.scene_sync import SceneSync
from ..compiling.format_adapter import FormatAdapter
from ..compiling.objects import object_names
from ..compiling.program import Program
from ..scene_map.blocks import Blocks
from ..storage.sources import parse_source
from .game_camera import RenderCamera
from .object_looks import ObjectLooks
from .saved_values import SavedValues
from .sound_player import SoundPlayer
from .spawned_objects import SpawnedObjects
from .timeline_curves import TimelineCurves
from .timeline_samples import TimelineSamples, blocks_of
from .used_properties import UsedProperties
from .wall_clock import ClockFeed

CameraSource = Callable[["RunningAsset", float], Camera | None]
"""The active camera for an asset, at a frame of Blender's timeline."""


class RunningAsset:
    """One program while it plays. It shows nothing until `bind` has given it Blender's data."""

    sync: SceneSync
    spawns: SpawnedObjects
    looks: ObjectLooks
    game_camera: RenderCamera
    samples: TimelineSamples

    def __init__(
        self,
        program: Program,
        take: Scenario,
        on_timeline: bool,
        is_debugged: bool = False,
        verbose: bool | None = False,
    ) -> None:
        """Raises FlowgraphError if the program or the take cannot play."""
        self.program, self.uid, self.name = program, program.uid, program.name
        self._on_timeline, self._take = on_timeline, take
        self.last_frame, self.step = take.last_frame() or 0, take.step
        self.adapter = FormatAdapter.of(program.asset.graph(program.graph_index).format)
        self.sounds = SoundPlayer(partial(_sounds, self.adapter, program.text))
        kind = Debugger if is_debugged else Player
        self.player: BasePlayer = kind(
            program.asset, take.seed, program.graph_index, verbose=verbose
        )
        if self.debugger:
            self.debugger.names = self.names
        self.history = FrameHistory(self.player)
        self._script: dict[int, list[Input]] = {}
        journal, model = take.journal(self.player.inputs), program.model
        for given in journal:
            self._script.setdefault(given.frame, []).append(given)
        self.yields_to_keyframes = on_timeline and not self.last_frame
        """Whether keyframes win over the graph. With a take they do not, just as in Play."""
        self._properties = UsedProperties(self.player.graph, model)
        camera = range(model.camera, model.camera + len(Camera().slots()))
        self.wants_camera = not self._properties.reads.isdisjoint(camera)
        self.wants_camera &= all(given.kind != "camera" for given in journal)
        flags = [slot for name in (SELECTABLE, HOVERABLE) for slot in model.flags[name].values()]
        self._flags = slice(min(flags, default=0), max(flags, default=-1) + 1)
        self.camera: Camera | None = None
        self.camera_movers: list[RunningAsset] = []
        """The other programs that can move the camera in this one's space."""
        self._find_camera: Callable[[], Camera | None] = lambda: None
        self.incoming_events: list[SentEvent] = []
        self._before_edits: dict[str, Value] = {}
        self._wall_clock = ClockFeed()
        self._epoch = -1
        self._progress_after: dict[int, int] = {}
        """By frame, the player's progress once other programs had given it what they changed."""
        self.saved_values: SavedValues | None = None
        """Only Play has these, so that nothing else changes what has been saved."""
        self.is_successor = False
        """Whether it goes on from a run of behaviours that have been edited since."""

    @property
    def changes(self) -> set[int]:
        """The slots that the graph may change."""
        return self._properties.changes

    @property
    def reads(self) -> set[int]:
        """The slots that the graph may read."""
        return self._properties.reads

    @property
    def used(self) -> tuple[Binding, ...]:
        return self._properties.bindings

    @property
    def curves(self) -> TimelineCurves:
        return self._properties.curves

    @property
    def debugger(self) -> Debugger | None:
        return self.player if isinstance(self.player, Debugger) else None

    @property
    def plain_player(self) -> Player:
        """The player, or the one that the debugger drives."""
        player = self.debugger.player if self.debugger else self.player
        assert isinstance(player, Player)
        return player

    @property
    def is_held(self) -> bool:
        return isinstance(self.player, Debugger) and self.player.is_held

    @cached_property
    def names(self) -> Names:
        return Names(self.player.graph, self.player.scene, object_names(self.program.scene_map))

    @cached_property
    def explainer(self) -> ClickExplainer:
        return ClickExplainer(self.player, self.names)

    def pickability(self) -> Sequence[Any]:
        """Whether each node is itself selectable and hoverable."""
        return self.player.state.slots[self._flags]

    def set_debugging(self, is_on: bool) -> None:
        if is_on and not self.debugger:
            debugger = (
                Debugger.take_over(self.player, seconds=0)  # Its past was another graph's.
                if self.is_successor
                else Debugger.take_over(self.player)
            )
            debugger.names = self.names
            self.player, self._epoch = debugger, -1
        elif self.debugger and not is_on:
            self.player, self._epoch = self.debugger.hand_back(), -1

    def set_verbose(self, verbose: bool | None) -> None:
        """Turn the verbose log on or off during Play. A run that is held stays as it is."""
        if verbose != self.player.verbose and not self.is_held:
            was_debugged = self.debugger is not None
            self.player, self._epoch = self.plain_player.successor(verbose), -1
            self.set_debugging(was_debugged)

    def change(self, key: int | str, value: Value) -> None:
        """Set a variable, by index, or a property, by pointer, at this moment."""
        if self.debugger and self.debugger.is_held:
            self.debugger.change(key, value)
            self.camera = None  # The last that was given may lie in the future that is dropped.
        elif isinstance(key, str):
            self.player.set(key, value)
        else:
            self.player.variables[key] = value

    def bind(self, bound: BindingContext) -> bool:
        """Show the run in Blender's data, now at rest. Says whether that was edited meanwhile."""
        old: SceneSync | None = getattr(self, "sync", None)
        self.sync, self._epoch = SceneSync(bound, old.baseline if old else None), -1
        self.spawns = SpawnedObjects(bound, self.adapter, self.program.uid)
        self.looks = ObjectLooks(bound, self.adapter, self.player.graph)
        self.game_camera = RenderCamera(bound, self.adapter)
        was_sampled = bool(old and self.samples.is_used)  # An undo may have changed the samples.
        self.samples = TimelineSamples(bound.scene, self.step, self._on_timeline)
        stored = bound.model.stored
        poses = {stored[pointer].slot: each for pointer, each in self.program.poses.items()}
        constrained = {stored[p].slot: each for p, each in self.program.constrained.items()}
        self.sync.pin(poses)
        self.sync.assume(constrained)
        edits = self._properties.bind(self.sync, self._on_timeline, self.yields_to_keyframes)
        self.sync.accept(edits)
        self.sync.keep_hidden(self.sync.hidden_at_start())
        if old:
            self.sync.diagnostics = old.diagnostics
        slots = self.player.state.slots
        first = (
            []
            if old
            else [each for each in (constrained | poses).items() if slots[each[0]] != each[1]]
        )
        for slot, value in (*first, *edits):
            self.supply_property(slot, value)
        return bool(edits) or was_sampled

    def played_blocks(self) -> Iterator[ID]:
        """Yield the data-blocks that show what the graph changes, as no keyframes overrule it."""
        changed = (each for each in self.used if not self.changes.isdisjoint(each.slots))
        return blocks_of(each for each in changed if each not in self.curves.animated)

    def successor(self, program: Program) -> "RunningAsset":
        """Return a run of an edited program, with the same seed and step, that has not started."""
        is_debugged, verbose = self.debugger is not None, self.player.verbose
        new = RunningAsset(program, self._take, self._on_timeline, is_debugged, verbose)
        new.sounds, new.incoming_events = self.sounds, self.incoming_events
        moved = (self.program.model.pointers[slot] for slot in self.changes)
        kept = (program.model.stored.get(each) for each in moved if each.startswith(NODES))
        new.changes.update(each.slot for each in kept if each)
        new.saved_values = self.saved_values
        new.is_successor, new._before_edits = True, self._before_edits
        return new

    def follow_new_nodes(self, first: int, blocks: Blocks) -> None:
        """Go on with an object model that has gained the slots from some slot on."""
        values = self.program.model.initial[first:]
        self.player.state.slots[first : first + len(values)] = values
        self.sync.add_slots(values, blocks)
        vars(self).pop("names", None)
        if self.debugger:
            self.debugger.names = self.names

    def follow_patch(self, program: Program, reads: Iterable[str], writes: Iterable[str]) -> bool:
        """Go on with a patched graph that uses some pointers. Says whether any of them is new."""
        self.program = program
        vars(self).pop("explainer", None)
        return self._properties.add(reads, writes)

    def look_for_edits(self) -> bool:
        """Tell the graph what the user has changed. Says whether there was anything."""
        sync, slots = self.sync, self.player.state.slots
        if not (touched := self._properties.touched()):
            return False
        if self._on_timeline:
            # What play has displaced is play's; only the rest is the user's to edit.
            return bool(sync.read([b for b in touched if b not in sync.displaced], sync.baseline))
        edits = sync.read(touched, slots)
        for slot, _ in edits:
            self._before_edits.setdefault(sync.pointers[slot], sync.baseline[slot])
        sync.accept(edits)
        for slot, value in edits:
            self.change(sync.pointers[slot], value)
        return bool(edits)

    def recorded_inputs(self) -> list[CheckedInput]:
        """Return the take's inputs that open the next step."""
        return [CheckedInput(*each[1:]) for each in self._script.get(self.player.state.frame, ())]

    def open_step(self, blender_frame: float, camera: CameraSource) -> None:
        """Give what the scene supplies for a step, which falls at a frame of Blender's timeline."""
        player = self.player
        for slot, value in self.curves.changes_at(blender_frame, player.state.slots, self.samples):
            self.supply_property(slot, value)
        if self.wants_camera:
            self._find_camera = partial(camera, self, blender_frame)
            self._supply_camera()
        if not self._on_timeline and player.wants("clock", None):
            self._wall_clock.supply(player)
        if player.state.frame and player.state.delta != self.step:
            player.give(player.inputs.step(self.step))

    def play_phases(self, count: int) -> None:
        """Play the step's phases until so many of them are done."""
        if self.camera_movers:
            self._supply_camera()
        if count > self.player.state.phase:
            self._supply(CheckedInput(PHASES, count, None))

    def receive_events(self) -> None:
        """Deliver the events that other programs have sent."""
        inputs, events = self.player.inputs, self.player.graph.events
        numbered = enumerate(events if self.incoming_events else ())
        indices = {each.id: index for index, each in numbered if each.id}
        for event in (each for each in self.incoming_events if each.id in indices):
            declared = events[index := indices[event.id]].values
            shared = {name: value for name, value in event.values.items() if name in declared}
            with suppress(ValueError):  # It declares another type.
                self._supply(inputs.send(index, shared))
        self.incoming_events.clear()

    def finish_step(self) -> None:
        """Play what is left of the step."""
        if self.player.frame < 0:
            self.player.start()
        else:
            self.player.tick(self.step)
        if self._on_timeline:
            self.history.record()

    def note_end_of_step(self) -> None:
        """Call on the timeline when all programs have played a frame."""
        self._progress_after[self.player.frame] = self.player.progress

    def seek(self, frame: int) -> None:
        """Go to the end of a frame, or of the last that has been played if that is nearer."""
        self.history.seek(frame)
        while self.player.progress < self._progress_after.get(self.player.frame, 0):
            self.plain_player.play_turn()

    def hold(self, slot: int, is_held: bool) -> None:
        """Tell the physics whether another program animates a slot, which its body then follows."""
        pointer = self.sync.pointers[slot]
        if is_held != (pointer in self.player.state.table(HOLD)):
            self._supply(CheckedInput(HOLD, pointer, is_held))

    def supply_property(self, slot: int, value: Value) -> None:
        """Give the graph a value that the scene, or another program, has set."""
        self._supply(self.player.inputs.pointer(self.sync.pointers[slot], value))

    def set_simulating(self, is_on: bool) -> None:
        """Have the run simulate its bodies, or leave that to another program."""
        layout = self.player.scene.bodies
        if layout and layout.switch is not None:
            self.sync.accept([(layout.switch, is_on)])
            if self.player.state.slots[layout.switch] != is_on:
                self.supply_property(layout.switch, is_on)

    def show(self) -> bool:
        """Bring the Blender data up to date. Says whether any changed."""
        sync, state = self.sync, self.player.state
        if self._on_timeline:
            self.game_camera.show(state)
        again = sync.touched(sync.bulk.perhaps_touched(sync.displaced)) if self._on_timeline else ()
        if state.epoch == self._epoch and not again:
            return False
        self._epoch = state.epoch
        is_changed = sync.show(state.slots, again) | self.spawns.show(state)
        return self.looks.show(state, self.spawns) or is_changed

    def as_take(self) -> str:
        """Return the run as a scenario. What the user edited starts from where it was before."""
        if self.is_held:
            self.set_debugging(False)
        rewound = [Input(0, "pointer", *each) for each in self._before_edits.items()]
        journal, simulation = self.player.journal, self.player.machine.simulation
        if simulation and not simulation.is_on:  # Another program has given it every pose.
            journal = [each for each in journal if not (each.from_scene and each.kind == "pointer")]
        return write_scenario(self.player, journal + rewound)

    def _supply_camera(self) -> None:
        if (camera := self._find_camera()) and camera != self.camera:
            self.camera = camera
            self.player.set_camera(camera)

    def _supply(self, given: CheckedInput) -> None:
        """An input that the scene gives again whenever a take is replayed."""
        self.player.give(given._replace(from_scene=True))


def _sounds(adapter: FormatAdapter, source: str) -> Mapping[str, Any]:
    return adapter.sounds(parse_source(source))

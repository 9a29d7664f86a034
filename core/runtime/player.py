"""The public face of the runtime."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from .. import gc_pause
from ..asset import Asset
from ..diagnostics import Diagnostic, quote
from ..scene.camera import Camera
from ..scene.model import DerivedProperty
from ..values import Value
from . import journal, phases, picking
from .inputs import CheckedInput, InputChecker, NotFoundError
from .journal import Input
from .linker import Linker
from .machine import BudgetError, Machine
from .observers import CallbackTrace, Observer, Tracer
from .state import State

DEFAULT_STEP = 1 / 60
Point = Sequence[float] | None


class Snapshot(NamedTuple):
    state: State
    journal: list[Input]
    """Only ever appended to, so the first `cursor` entries stay those that led here."""
    cursor: int


class Player:
    """One run of one graph. Inputs take effect at once, as the opening of the next frame."""

    def __init__(
        self,
        asset: Asset,
        seed: int = 0,
        graph: int | None = None,
        *,
        trace: Tracer | Observer | None = None,
        journal: Sequence[Input] = (),
    ) -> None:
        self.asset, self.graph = asset, asset.graph(graph)
        self.graph_index = asset.default_graph if graph is None else graph
        self.scene = asset.scene_of(graph)
        observer = CallbackTrace(trace) if callable(trace) else trace
        self.machine = Machine(self.graph, self.scene, seed, observer)
        with gc_pause.paused():
            Linker(self.machine).link()
        self.state, self.outbox = self.machine.state, self.machine.outbox
        self.state.delta = DEFAULT_STEP
        self._first_frame, self._later_frames = (
            phases.plan(self.machine, names) for names in self.graph.schedule
        )
        self.inputs = InputChecker(self.graph, self.scene)
        self.variables = Variables(self, self.machine.first_variable)
        self.journal = list(journal)
        self._cursor = 0
        self._furthest = 0
        """The most progress made along this journal."""

    @property
    def frame(self) -> int:
        """The last frame played; -1 before the start."""
        return self.state.frame - 1

    @property
    def progress(self) -> int:
        """How many turns have been played. Each input is a turn, and so is each frame."""
        return self.state.frame + self._cursor

    @property
    def time(self) -> float:
        return self.state.time

    @property
    def stopped(self) -> Diagnostic | None:
        """Why the graph no longer runs, if it went past a limit."""
        return self.state.stopped

    @property
    def unhandled(self) -> list[Diagnostic]:
        """What has gone wrong without stopping the graph, such as an `err` flow with no link."""
        return list(self.machine.warnings.values())

    def start(self) -> None:
        """Play frame 0, unless that is done."""
        if self.frame < 0:
            self._branch()
            self._play_turn()

    def tick(self, seconds: float = DEFAULT_STEP) -> None:
        """Play the next frame, that many seconds after the last."""
        if not self.state.frame:
            self.start()
        if seconds != self.state.delta:
            self.give(self.inputs.step(seconds))
        self._branch()
        self._play_turn()

    def select(
        self,
        node: int | str,
        point: Point = None,
        origin: Point = None,
        controller: int = 0,
    ) -> None:
        self.give(self.inputs.select(node, point, origin, controller))

    def hover(self, node: int | str | None, controller: int = 0) -> None:
        self.give(self.inputs.hover(node, controller))

    def press(
        self, node: int | str | None, point: Point = None, controller: int = 0, button: int = 0
    ) -> None:
        self.give(self.inputs.mouse("press", node, point, controller, button))

    def release(
        self, node: int | str | None, point: Point = None, controller: int = 0, button: int = 0
    ) -> None:
        self.give(self.inputs.mouse("release", node, point, controller, button))

    def move(self, node: int | str | None, point: Point = None, controller: int = 0) -> None:
        self.give(self.inputs.mouse("move", node, point, controller, 0))

    def key_down(
        self,
        code: str,
        text: str | None = None,
        repeat: bool = False,
        modifiers: Sequence[str] = (),
    ) -> None:
        """The code is a browser's, such as `KeyA`. The modifiers are shift, ctrl, alt and meta."""
        self.give(self.inputs.key(code, True, text, repeat, modifiers))

    def key_up(self, code: str, text: str | None = None, modifiers: Sequence[str] = ()) -> None:
        self.give(self.inputs.key(code, False, text, False, modifiers))

    def send(self, event: int | str, values: Mapping[str, Value] | None = None) -> None:
        self.give(self.inputs.send(event, values or {}))

    def set(self, pointer: str, value: Value) -> None:
        self.give(self.inputs.pointer(pointer, value))

    def set_camera(self, camera: Camera) -> None:
        self.give(self.inputs.camera(camera))

    def get(self, pointer: str, type: str | None = None) -> Value:
        """A property's value. With `type="int"`, a link such as a parent comes as an index."""
        found = self.scene.find(pointer, type)
        if isinstance(found, DerivedProperty):
            if (value := found.read(self.state)) is not None:
                return value
        elif found:
            return self.state.slots[found.slot]
        raise NotFoundError(f"the scene has no property {quote(pointer)}")

    def reacts_to_select(self, node: int) -> bool:
        return picking.reacts(self.machine, [picking.SELECT], node) or self.wants("select", node)

    def reacts_to_hover(self, node: int) -> bool:
        kinds = [picking.HOVER_IN, picking.HOVER_OUT]
        return picking.reacts(self.machine, kinds, node) or self.wants("hover", node)

    def wants(self, kind: str, target: int | str | None) -> bool:
        """Whether the graph has a use for a key, or for a press, release or move over a node."""
        hook = self.machine.hooks.get(kind)
        return bool(hook and hook.wants(target))

    def give(self, given: CheckedInput) -> None:
        """Record and apply an input that `self.inputs` has checked."""
        if given.needs_start:
            self.start()
        self._branch()
        self.journal.append(Input(self.state.frame, *given))
        self._play_turn()

    def snapshot(self) -> Snapshot:
        return Snapshot(self.state.copy(), self.journal, self._cursor)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot. `replay` then follows the journal; anything else starts a new past."""
        self.state.copy_from(snapshot.state)
        cursor = self._cursor = snapshot.cursor
        mine, theirs = self.journal, snapshot.journal
        if mine is not theirs and mine[:cursor] != theirs[:cursor]:
            self.journal = list(theirs)

    def replay(self, frame: int) -> None:
        """Play up to a frame, taking the inputs and the step from the journal."""
        while self.state.frame <= frame and not self.state.stopped:
            self._play_turn()

    def _branch(self) -> None:
        """Live play leaves behind whatever future the journal held."""
        if self._cursor < len(self.journal) or self.progress < self._furthest:
            self.journal = self.journal[: self._cursor]
        self._furthest, self.outbox.delivered = 0, self.state.effects

    def _next_input(self) -> Input | None:
        """What the journal holds for the next turn; None if that is a frame."""
        entries, cursor = self.journal, self._cursor
        is_due = cursor < len(entries) and entries[cursor].frame <= self.state.frame
        return entries[cursor] if is_due else None

    def _play_turn(self) -> None:
        machine, state, given = self.machine, self.state, self._next_input()
        self._cursor += given is not None
        if state.stopped:
            return
        machine.reset_budget()
        try:
            if given:
                journal.apply(machine, given)
            else:
                self._play_phases()
        except BudgetError as overrun:
            state.stopped = overrun.diagnostic
        finally:
            self.outbox.catch_up()
        if not given:
            state.frame, state.step = state.frame + 1, 0
        if state.frame + self._cursor > self._furthest:
            self._furthest = state.frame + self._cursor

    def _play_phases(self) -> None:
        machine, state = self.machine, self.state
        state.time = state.frame_time
        machine.due_events = len(state.queue)
        for work, phase in self._later_frames if state.frame else self._first_frame:
            if work:
                phase(machine)
        if state.edits:
            machine.make_edits(inf)


class Variables:
    """A player's variables, by index or by name. Assigning to one is an input."""

    def __init__(self, player: Player, first_slot: int) -> None:
        self._player, self._first = player, first_slot

    def __getitem__(self, key: int | str) -> Value:
        return self._player.state.slots[self._first + self._player.inputs.variable_index(key)]

    def __setitem__(self, key: int | str, value: Value) -> None:
        self._player.give(self._player.inputs.variable(key, value))

    def __len__(self) -> int:
        return len(self._player.graph.variables)

    def __iter__(self) -> Iterator[Value]:
        return iter(self._player.state.slots[self._first : self._first + len(self)])

"""The public face of the runtime."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..asset import Asset
from ..diagnostics import Diagnostic, quote
from ..scene.camera import Camera
from ..scene.model import Derived
from ..values import Value, to_text
from . import journal, picking
from .inputs import Given, Inputs, NotFoundError
from .journal import Input
from .linker import Linker, Tracer
from .machine import BudgetError, Machine
from .phases import PHASES
from .state import State

DEFAULT_STEP = 1 / 60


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
        trace: Tracer | None = None,
        journal: Sequence[Input] = (),
    ) -> None:
        self.asset, self.graph = asset, asset.graph(graph)
        self.graph_index = asset.default_graph if graph is None else graph
        self._machine = Machine(self.graph, asset.scene, seed)
        Linker(self._machine, trace).link()
        self.state, self.outbox = self._machine.state, self._machine.outbox
        self.state.delta = DEFAULT_STEP
        self.inputs = Inputs(self.graph, asset.scene)
        self.variables = Variables(self, self._machine.first_variable)
        self.journal = list(journal)
        self._cursor = 0
        self._furthest = 0
        """The most frames plus inputs ever played. Short of that, effects would be repeats."""

    @property
    def frame(self) -> int:
        """The last frame played; -1 before the start."""
        return self.state.frame - 1

    @property
    def time(self) -> float:
        return self.state.time

    @property
    def stopped(self) -> Diagnostic | None:
        """Why the graph no longer runs, if it went past a limit."""
        return self.state.stopped

    @property
    def unhandled(self) -> list[Diagnostic]:
        """The nodes whose `err` flow has fired with nothing linked to it."""
        found = []
        for node, (frame, inputs) in self._machine.unhandled.items():
            given = ", ".join(f"{name} = {to_text(value)}" for name, value in inputs.items())
            message = f"In frame {frame}, {self.graph.describe(node)} failed, given {given}."
            found.append(Diagnostic("unhandled-err", "warning", message, self.graph.locate(node)))
        return found

    def start(self) -> None:
        """Play frame 0, unless that is done."""
        if self.frame < 0:
            self._branch()
            self._play_frame()

    def tick(self, seconds: float = DEFAULT_STEP) -> None:
        """Play the next frame, that many seconds after the last."""
        self.start()
        if seconds != self.state.delta:
            self.give(self.inputs.step(seconds))
        self._branch()
        self._play_frame()

    def select(
        self,
        node: int | str,
        point: Sequence[float] | None = None,
        origin: Sequence[float] | None = None,
        controller: int = 0,
    ) -> None:
        self.give(self.inputs.select(node, point, origin, controller))

    def hover(self, node: int | str | None, controller: int = 0) -> None:
        self.give(self.inputs.hover(node, controller))

    def send(self, event: int | str, values: Mapping[str, Value] | None = None) -> None:
        self.give(self.inputs.send(event, values or {}))

    def set(self, pointer: str, value: Value) -> None:
        self.give(self.inputs.pointer(pointer, value))

    def set_camera(self, camera: Camera) -> None:
        self.give(self.inputs.camera(camera))

    def get(self, pointer: str, type: str | None = None) -> Value:
        """A property's value. With `type="int"`, a link such as a parent comes as an index."""
        found = self.asset.scene.find(pointer, type)
        if isinstance(found, Derived):
            if (value := found.read(self.state)) is not None:
                return value
        elif found:
            return self.state.slots[found.slot]
        raise NotFoundError(f"the scene has no property {quote(pointer)}")

    def reacts_to_select(self, node: int) -> bool:
        return picking.reacts(self._machine, [picking.SELECT], node)

    def reacts_to_hover(self, node: int) -> bool:
        return picking.reacts(self._machine, [picking.HOVER_IN, picking.HOVER_OUT], node)

    def give(self, given: Given) -> None:
        """Record and apply an input that `self.inputs` has checked."""
        if given[0] in ("select", "hover", "send"):
            self.start()
        self._branch()
        self.journal.append(Input(self.state.frame, *given))
        self._play_input()

    def snapshot(self) -> Snapshot:
        return Snapshot(self.state.copy(), self.journal, self._cursor)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot. `replay` then follows the journal; anything else starts a new past."""
        self.state.become(snapshot.state)
        cursor = self._cursor = snapshot.cursor
        mine, theirs = self.journal, snapshot.journal
        if mine is not theirs and mine[:cursor] != theirs[:cursor]:
            self.journal = list(theirs)

    def replay(self, frame: int) -> None:
        """Play up to a frame, taking the inputs and the step from the journal."""
        state, entries = self.state, self.journal
        while state.frame <= frame and not state.stopped:
            if self._cursor < len(entries) and entries[self._cursor].frame <= state.frame:
                self._play_input()
            else:
                self._play_frame()

    def _branch(self) -> None:
        """Live play leaves behind whatever future the journal held."""
        if self._cursor < len(self.journal) or self.state.frame + self._cursor < self._furthest:
            self.journal = self.journal[: self._cursor]
        self._furthest = 0

    def _open(self) -> bool:
        """Get ready for one input or frame, and say whether the graph still runs."""
        progress = self.state.frame + self._cursor
        self.outbox.is_open = progress >= self._furthest
        self._furthest = max(self._furthest, progress + 1)
        self._machine.open_budget()
        return not self.state.stopped

    def _play_input(self) -> None:
        running = self._open()
        self._cursor += 1
        try:
            if running:
                journal.apply(self._machine, self.journal[self._cursor - 1])
        except BudgetError as overrun:
            self.state.stopped = overrun.diagnostic

    def _play_frame(self) -> None:
        if not self._open():
            return
        machine, state, schedule = self._machine, self.state, self.graph.schedule
        state.time = state.anchor[1] + (state.frame - state.anchor[0]) * state.delta
        machine.due_events = len(state.queue)
        try:
            for phase in schedule.later_frames if state.frame else schedule.first_frame:
                PHASES[phase](machine)
        except BudgetError as overrun:
            state.stopped = overrun.diagnostic
        state.frame, state.step = state.frame + 1, 0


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

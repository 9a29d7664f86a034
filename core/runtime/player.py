"""Plays a graph, one turn at a time.

A turn is one input or one frame. Nothing is running between two turns, so that is where snapshots
are taken, and the count of turns names a place in a run.
"""

from collections.abc import Iterable, Sequence
from math import inf

from .. import gc_pause
from ..asset import Asset
from ..physics.errors import PhysicsError
from . import phases
from .base_player import DEFAULT_STEP, BasePlayer
from .inputs import CheckedInput, InputChecker
from .journal import PHASES, Input, apply
from .linker import Linker
from .machine import BudgetError, Machine
from .observers import CallbackTrace, Observer, Tracer
from .snapshots import Snapshot
from .verbose_log import RunLog


class Player(BasePlayer):
    """One run of one graph. Inputs take effect at once, as the opening of the next frame."""

    def __init__(
        self,
        asset: Asset,
        seed: int = 0,
        graph: int | None = None,
        *,
        trace: Tracer | Observer | None = None,
        journal: Sequence[Input] = (),
        verbose: bool | None = None,
    ) -> None:
        observer = CallbackTrace(trace) if callable(trace) else trace
        played, self.verbose, self.verbose_log = asset.graph(graph), verbose, None
        if verbose or (verbose is None and played.logged_contexts):
            contexts = None if verbose else played.logged_contexts
            observer = self.verbose_log = RunLog(contexts, observer)
        machine = Machine(played, asset.scene_of(graph), seed, observer)
        with gc_pause.paused():
            linker = Linker(machine, observer)
            linker.link()
        self._linker = linker if machine.graph.patching else None
        super().__init__(asset, asset.default_graph if graph is None else graph, machine)
        self.state.delta = DEFAULT_STEP
        self._plan_frames()
        self._journal = list(journal)
        self._cursor = 0
        """How many of the journal's inputs have been played."""
        self._furthest = 0
        """The most progress made along this journal."""

    @property
    def journal(self) -> list[Input]:
        return self._journal

    @property
    def progress(self) -> int:
        return self.state.frame + self._cursor

    def snapshot(self) -> Snapshot:
        return Snapshot(self.state.copy(), self._journal, self._cursor)

    def restore(self, snapshot: Snapshot) -> None:
        self.state.copy_from(snapshot.state)
        self.machine.stack.clear()
        cursor = self._cursor = snapshot.cursor
        mine, theirs = self._journal, snapshot.journal
        if mine is not theirs and mine[:cursor] != theirs[:cursor]:
            self._journal = list(theirs)

    def replay(self, frame: int) -> None:
        while self.state.frame <= frame and not self.state.stopped:
            self.play_turn()

    # The rest is for those that drive a player turn by turn, as the debugger does.

    def link_again(self, nodes: Sequence[int]) -> None:
        """Go on with the graph as a patch has left it. See `Linker.link_again`."""
        assert self._linker and self.graph.patching
        self._linker.link_again(nodes)
        self.graph.patching.layout = self.machine.layout
        self._plan_frames()
        self.inputs = InputChecker(self.graph, self.scene)
        self.outbox.follow_events()
        self.machine.warnings.clear()
        self.state.invalidate_cache()

    def unlink(self) -> None:
        """Free the closures of a run that is over. Its variables and graph can still be read.

        They refer to each other, and the cycle collector takes ten times as long for them.
        """
        if self._linker:
            self._linker.forget_all()
        vars(self.machine).clear()

    def forget_inputs(self, kind: str, target: int) -> None:
        """Take the inputs to a target that is gone out of the journal, and all those to come."""
        played = self.played_inputs()
        self._journal = [each for each in played if (each.kind, each.target) != (kind, target)]
        self._cursor, self._furthest = len(self._journal), 0

    def played_inputs(self) -> list[Input]:
        """Return the part of the journal that has led to the present state."""
        return self._journal[: self._cursor]

    def next_input(self) -> Input | None:
        """Return the input that the journal holds for the next turn, or None if that is a frame."""
        entries, cursor = self._journal, self._cursor
        is_due = cursor < len(entries) and entries[cursor].frame <= self.state.frame
        return entries[cursor] if is_due else None

    @property
    def schedule(self) -> tuple[str, ...]:
        """The names of the phases of the frame that comes next."""
        first, later = self.graph.schedule
        return later if self.state.frame else first

    def has_work(self, phase: str) -> bool:
        """Whether a phase might do something if it were played now."""
        return phase in self._phases and bool(self._phases[phase][0])

    def replace_future(self, inputs: Iterable[Input]) -> None:
        """Give the journal other inputs to come. Snapshots keep the journal that they had."""
        self._journal, self._furthest = [*self.played_inputs(), *inputs], 0

    def prepare_turn(self, given: CheckedInput | None) -> None:
        """Make a new input, or else a new frame, the journal's next and last turn."""
        state = self.state
        if self._cursor < len(self._journal) or state.frame + self._cursor < self._furthest:
            self.replace_future(())
        self.mark_reported(state.step)
        if given:
            self._journal.append(Input(state.frame, *given))

    def mark_reported(self, step: int) -> None:
        """Count as new only the effects from now on, and the actions after one of this frame."""
        self.outbox.delivered = self.state.effects
        if self.verbose_log:
            self.verbose_log.reported = self.state.frame, step

    def successor(self, verbose: bool | None) -> "Player":
        """Return a player without a trace that carries on the run from between two turns."""
        player = Player(self.asset, self.state.seed, self.graph_index, verbose=verbose)
        player.restore(self.snapshot())
        player.machine.warnings.update(self.machine.warnings)
        return player

    def play_turn(self) -> None:
        """Play the journal's next input if one is due, and otherwise the next frame."""
        machine, state = self.machine, self.state
        if given := self.next_input() if self._cursor < len(self._journal) else None:
            self._cursor += 1
        if state.stopped:
            return
        machine.reset_budget()
        try:
            if not given:
                self._play_phases(None)
            elif given.kind == PHASES:
                self._play_phases(given.target)
            else:
                apply(machine, given)
        except (BudgetError, PhysicsError) as overrun:
            state.stopped = overrun.diagnostic
        finally:
            self.outbox.catch_up()
        if not given:
            state.frame, state.step = state.frame + 1, 0
        if state.frame + self._cursor > self._furthest:
            self._furthest = state.frame + self._cursor

    def _play_new_turn(self, given: CheckedInput | None) -> None:
        self.prepare_turn(given)
        self.play_turn()

    def _plan_frames(self) -> None:
        self._phases = phases.by_name(self.machine)
        self._first_frame, self._later_frames = map(self._plan, self.graph.schedule)

    def _plan(self, names: Sequence[str]) -> list[phases.Phase]:
        return [self._phases[name] for name in names if name in self._phases]

    def _play_phases(self, end: int | None) -> None:
        """Play the frame's phases up to a place in its schedule, or else all that are left."""
        machine, state = self.machine, self.state
        planned = self._later_frames if state.frame else self._first_frame
        if not state.phase:
            state.time, state.due_events = state.frame_time, len(state.queue)
        if state.phase or end:
            planned, state.phase = self._plan(self.schedule[state.phase : end]), end or 0
        for work, phase in planned:
            if work:
                phase(machine)
        if state.edits and not end:
            machine.make_edits(inf)

"""A player that stops at breakpoints, and steps both ways.

A pause throws away the Python stack and leaves the state as it is. Going on, or back, restores a
checkpoint and replays to a counted activation, so pausing cannot change what happens.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from functools import partial
from math import inf
from time import perf_counter
from typing import NamedTuple

from ..asset import Asset
from ..runtime.base_player import DEFAULT_STEP, BasePlayer
from ..runtime.inputs import CheckedInput
from ..runtime.journal import Input
from ..runtime.player import Player
from ..runtime.snapshots import Snapshot
from ..runtime.steps import Step
from ..values import Value
from .breakpoints import AtNode, Breakpoint, BreakpointChecker, Reason
from .call_stack import StackEntry
from .inspector import Inspector, sentence
from .profile import Profile
from .recorder import ActivationWrapper, RunRecord
from .replayer import HaltError, Moment, Replayer

SLOWDOWN = 5
"""The factor by which a frame may pass its limit of processor time while it is observed."""
INTO, OVER, FRAME = "into", "over", "frame"


class Pause(NamedTuple):
    """Where and why the debugger has stopped."""

    reason: str
    node: int | None
    """The node about to run; None between flows."""
    stack: tuple[int, ...]
    """The node about to run and those that led to it, back to a handler or a `done` flow."""
    culprit: int | None
    """Another node that the reason points at, such as where a NaN comes from."""
    moment: Moment


class Debugger(Inspector):
    """A player with breakpoints and stepping.

    While it is held (see `is_held`), ticks and inputs are queued, and `resume` plays them.
    """

    _replayer: Replayer

    def __init__(
        self,
        asset: Asset,
        seed: int = 0,
        graph: int | None = None,
        *,
        journal: Sequence[Input] = (),
        verbose: bool | None = None,
    ) -> None:
        super().__init__(asset, seed, graph, journal=journal, verbose=verbose)
        self.machine.cpu_seconds *= SLOWDOWN
        self.pause: Pause | None = None
        self.profile: Profile | None = None
        self.step_targets: Container[int] = range(len(self.graph.nodes))
        """The nodes that stepping stops at, and that a call stack lists. Of the several that a
        compiler makes of one tree node, only those at which a flow enters it should be here."""
        self._is_profiling = False
        self._waiting: deque[Callable[[], None]] = deque()
        self._hit_handler: Callable[[Moment, Reason | None], None] = self._halt
        self.first_frame = self.state.frame
        """The frame from which activations are counted."""
        self._begin_record()
        self.break_on()

    @classmethod
    def take_over(cls, player: BasePlayer, seconds: float = 0.5) -> Debugger:
        """Return a debugger that carries on a player's run.

        It can go back into that run's past too, if the past replays within `seconds`.
        """
        run = player.asset, player.state.seed, player.graph_index
        self = cls(*run, journal=player.journal, verbose=player.verbose)
        self.outbox.delivered = player.state.effects
        if self.verbose_log:
            self.verbose_log.reported = player.state.frame, player.state.step
        deadline = perf_counter() + seconds
        while self.progress < player.progress and not self.stopped and perf_counter() < deadline:
            self._play_turn()
        if self.progress != player.progress or self.stopped != player.stopped:
            self.restore(player.snapshot())
        self.machine.warnings.update(player.machine.warnings)
        return self

    def hand_back(self) -> Player:
        """Play whatever is queued, and return a plain player that carries on the run."""
        self.break_on()
        self.resume()
        return self.player.successor(self.verbose)

    def inherit(self, old: Debugger, nodes: Mapping[int, int], slots: Mapping[int, int]) -> None:
        """Go on counting from another graph's run, whose state `player` has just been given.

        `nodes` and `slots` have that run's indices as keys. There is no going back past here.
        """
        self.recorder.record.add_from(old.recorder.record, nodes, slots)
        self.first_frame = old.first_frame
        self.forget_past()

    def follow_edit(self, removed: Collection[int]) -> None:
        """Go on counting, without a past, in a graph that is edited and has lost some nodes."""
        self.inputs = self.player.inputs
        self.recorder.record.follow_patch(len(self.graph.nodes), removed)
        for times in (self.profile.handlers, self.profile.nodes) if self.profile else ():
            for node in removed:
                times.pop(node, None)
        self.forget_past()
        self.break_on()

    def forget_past(self) -> None:
        """Keep the counts, but go neither back from here nor on as before. Call between turns."""
        self.pause = None
        self._waiting.clear()
        self._begin_record()

    def take_turn_back(self) -> AtNode | None:
        """Go to the start of the turn that a pause has interrupted, if there is one.

        Returns a breakpoint at which the turn would be interrupted again.
        """
        if self.pause is None or self.pause.node is None:
            return None
        again = AtNode(self.pause.node, hits=self.hits[self.pause.node])
        self._stop_at(Moment(self.pause.moment.turn), None)
        return again

    @property
    def is_held(self) -> bool:
        """Whether the debugger is paused, or has gone back and not yet caught up."""
        return bool(self.pause or self._waiting) or self._is_behind

    @property
    def is_stepping(self) -> bool:
        """Whether the debugger will stop at the next node that runs."""
        return self._goal in (INTO, OVER)

    def break_on(self, *breakpoints: Breakpoint) -> None:
        """Replace the breakpoints. One that does not fit raises LookupError or ValueError."""
        self._checker = BreakpointChecker(self, breakpoints, self._on_breakpoint)
        self._arm()

    def set_profiling(self, is_on: bool) -> None:
        """Turn profiling on or off. Turning it on begins a new `profile`."""
        if is_on and not self._is_profiling:
            self.profile = Profile(self.recorder)
        self._is_profiling = is_on
        self._arm()

    def resume(self, frames: float = inf) -> None:
        """Go on to the next breakpoint.

        This replays at most `frames` frames that have been played before, and then plays the queued
        ticks and inputs.
        """
        self._go(None, frames)

    def step_into(self) -> None:
        """Go on to the next activation, or to the end of the turn.

        Between turns, with nothing left to play, the next tick or input stops at its first node.
        """
        self._go(INTO)

    def step_over(self, skipped: Container[int] = (), *, holds_nodes: bool = True) -> None:
        """Go on to the next activation that is not inside the current sequence or loop.

        Nor does it stop at the nodes in `skipped`. Without `holds_nodes`, those are all it passes.
        """
        self._go(OVER if holds_nodes else INTO, skipped=skipped)

    def next_frame(self) -> None:
        """Go on to the end of the frame, unless a breakpoint comes first."""
        self._go(FRAME)
        if not self.pause:
            self.tick(self.state.delta)

    def step_back(self, seconds: float = inf) -> None:
        """Go back to the previous activation, searching for at most `seconds`."""
        self._go_back(seconds, to_any_node=True)

    def run_back(self, seconds: float = inf) -> None:
        """Go back to where a breakpoint last applied, searching for at most `seconds`."""
        self._go_back(seconds, to_any_node=False)

    def change(self, key: int | str, value: Value) -> None:
        """Set a variable or a property at this very moment. What was played after it is dropped."""
        is_pointer = isinstance(key, str) and key.startswith("/")
        given = (
            self.inputs.pointer(str(key), value) if is_pointer else self.inputs.variable(key, value)
        )
        pause, (turn, step), frame = self.pause, self._moment, self.state.frame
        replayer = self._replayer
        self.player.mark_reported(step - 1 if step else self.state.step)
        replayer.seek(Moment(turn))
        interrupted = self.player.next_input() if step else None
        # Edits that an earlier pause made further on in this frame belong to the dropped future.
        this_frame = [each for each in self.player.played_inputs() if each.frame == frame]
        future = [each for each in this_frame if each.activation <= (step or self.state.step)]
        frame_start = self.progress - len(this_frame)
        if future != this_frame and replayer.checkpoints.latest(frame_start):
            replayer.seek(Moment(frame_start))
        else:
            future = []
        replayer.checkpoints.drop_after(self.progress)
        future.append(Input(frame, *given._replace(activation=step)))
        moment = Moment(self.progress + len(future), step)
        self.player.replace_future([*future, interrupted] if interrupted else future)
        self._furthest = moment.turn + bool(step)
        if pause:
            self._stop_at(moment, None)
        else:
            self._replayer.seek(moment)

    def start(self) -> None:
        self._call_or_queue(False, super().start)

    def tick(self, seconds: float = DEFAULT_STEP) -> None:
        if seconds != self.state.delta:
            self.inputs.step(seconds)
        self._call_or_queue(True, super().tick, seconds)

    def give(self, given: CheckedInput) -> None:
        self._call_or_queue(given.needs_start, super().give, given)

    def replay(self, frame: int) -> None:
        while self.state.frame <= frame and not self.state.stopped and not self.is_held:
            self._play_turn()
        if self.is_held:
            self._waiting.append(partial(self.replay, frame))

    def snapshot(self) -> Snapshot:
        """Save the state. In the midst of a flow, this saves the state before the current turn."""
        checkpoint = (
            self._replayer.checkpoints.latest(self._moment.turn) if self._moment.step else None
        )
        return checkpoint.snapshot if checkpoint else super().snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot, and begin the counts and the record of the past anew."""
        super().restore(snapshot)
        self.recorder.record.copy_from(RunRecord([0] * len(self.hits), {}, {}))
        self.forget_past()
        self.first_frame = self.state.frame

    @property
    def _is_behind(self) -> bool:
        return self.progress < self._furthest and not self.state.stopped

    @property
    def _moment(self) -> Moment:
        return self.pause.moment if self.pause else Moment(self.progress)

    def _call_or_queue(
        self, needs_start: bool, call: Callable[..., None], *arguments: object
    ) -> None:
        """Make a call now or, while the debugger is held, queue it."""
        if needs_start and not self.state.frame:
            self.start()
        if self.is_held:
            self._waiting.append(partial(self._call_or_queue, needs_start, call, *arguments))
        else:
            call(*arguments)

    def _begin_record(self) -> None:
        self._goal: str | None = None
        self._skipped: Container[int] = ()
        self._resumed = Moment(-1)
        self._furthest = self.progress
        """The most progress that has been made. Up to there, playing is replaying."""
        self._replayer = Replayer(self.player, self.recorder)

    def _arm(self) -> None:
        """Choose the wrapper of each node, for the current breakpoints and profile."""
        checker, profile = self._checker, self.profile if self._is_profiling else None
        nodes = range(len(self.graph.nodes))
        self._replay_wrappers: list[ActivationWrapper | None] = [
            checker.run_activation if i in checker.nodes else None for i in nodes
        ]
        self._first_time_wrappers = self._replay_wrappers
        """The wrappers for turns that are played for the first time. Only these are profiled."""
        if profile:

            def both(node: int, socket: str, step: Step) -> Step | None:
                return checker.run_activation(
                    node, socket, partial(profile.run_activation, node, socket, step)
                )

            self._first_time_wrappers = [
                both if armed else profile.run_activation for armed in self._replay_wrappers
            ]

    def _go(self, goal: str | None, frames: float = inf, skipped: Container[int] = ()) -> None:
        """Leave the pause, and play on to a goal, a breakpoint or the end of what is queued."""
        self._resumed = self._moment
        if self._resumed.step:
            self._replayer.seek(Moment(self._resumed.turn))
        self.pause, self._goal = None, goal
        self._skipped = skipped
        last = self.state.frame + frames
        while not self.pause and self._is_behind and self.state.frame < last:
            self._play_turn()
        while self._waiting and not (self.pause or self._is_behind):
            rest, self._waiting = self._waiting, deque()
            rest.popleft()()
            rest.extendleft(reversed(self._waiting))  # What a call left undone comes first.
            self._waiting = rest

    def _play_new_turn(self, given: CheckedInput | None) -> None:
        self.player.prepare_turn(given)
        self._furthest = self.progress
        self._play_turn()

    def _play_turn(self) -> None:
        """Play the journal's next turn, and pause if a breakpoint or the goal is reached."""
        began, frame, turn, goal = perf_counter(), self.state.frame, self.progress, self._goal
        is_fresh, was_stopped = turn >= self._furthest, self.stopped
        self._furthest = max(self._furthest, turn + (not was_stopped))
        try:
            if self.is_stepping:
                over = self._resumed.step if goal == OVER and turn == self._resumed.turn else 0
                self._replayer.trace_turn(self._halt_at_node, self._checker, over)
            else:
                self._replayer.play_turn(
                    self._first_time_wrappers if is_fresh else self._replay_wrappers, self._checker
                )
        except HaltError as halt:
            self._stop_at(halt.moment, halt.reason)
            return
        if self.profile and self._is_profiling and is_fresh:
            self.profile.frames += self.state.frame - frame
        if goal == FRAME and self.state.frame > frame:
            self._stop_at(Moment(self.progress), Reason(f"Frame {frame} has ended."))
        elif self.is_stepping and self._resumed.step and self._resumed.turn == turn:
            self._stop_at(Moment(self.progress), Reason("The flow has ended."))
        self._replayer.count_work(perf_counter() - began)

    def _on_breakpoint(self, step: int, reason: Reason) -> None:
        self._hit_handler(
            Moment(self._replayer.turn, step) if step else Moment(self._replayer.turn + 1), reason
        )

    def _halt(self, moment: Moment, reason: Reason | None) -> None:
        """Leave the turn, unless the moment is not after the one that play resumed from."""
        if moment > self._resumed:
            raise HaltError(moment, reason)

    def _halt_at_node(self, entry: StackEntry) -> None:
        is_passed = entry.is_hidden or entry.node in self._skipped
        if entry.node in self.step_targets and not is_passed:
            self._halt(Moment(self._replayer.turn, entry.step), None)

    def _stop_at(self, moment: Moment, reason: Reason | None) -> None:
        """Seek a moment, and pause there."""
        entry, self._goal = self._replayer.seek(moment), None
        if entry is None:
            text, culprit = reason or Reason("Between flows.")
            self.pause = Pause(text, None, (), culprit, Moment(self.progress))
            return
        cause, nodes = self.recorder.cause, self.graph.nodes
        stack = [i for i in entry.path() if nodes[i].origin == i and i in self.step_targets]
        if not nodes[cause].is_handler and stack[-1:] != [cause]:
            stack.append(cause)
        text, culprit = reason or Reason(sentence(f"{self.mention(entry.node)} is about to run"))
        self.pause = Pause(text, entry.node, tuple(stack), culprit, Moment(moment.turn, entry.step))

    def _go_back(self, seconds: float, to_any_node: bool) -> None:
        """Pause at the last earlier hit, by replaying from each checkpoint, latest first."""
        now = end = self._moment
        found: deque[tuple[Moment, Reason | None]] = deque(maxlen=1)
        deadline, reason = perf_counter() + seconds, "The record goes back no further."

        def note(moment: Moment, why: Reason | None = None) -> None:
            if moment < now:
                found.append((moment, why))

        def on_node(each: StackEntry) -> None:
            if to_any_node and each.node in self.step_targets:
                note(Moment(self._replayer.turn, each.step))

        self._hit_handler, replayer = note, self._replayer
        try:
            while not found and (
                checkpoint := replayer.checkpoints.latest(end.turn - (not end.step))
            ):
                if end < now and perf_counter() > deadline:
                    reason = "Nothing to stop at so far. Go back again to search further."
                    break
                replayer.rewind(checkpoint)
                while replayer.is_before(end.turn):
                    if to_any_node:
                        replayer.trace_turn(on_node, None)
                    else:
                        replayer.play_turn(self._replay_wrappers, self._checker)
                if end.step:
                    replayer.trace_until(end.step, on_node, None if to_any_node else self._checker)
                end = Moment(checkpoint.position)
        finally:
            self._hit_handler = self._halt
        self._stop_at(*(found[0] if found else (end, Reason(reason))))

"""A player that stops at breakpoints, and steps forwards.

A pause throws away the Python stack and leaves the state as it is. Going on restores a
checkpoint and replays to a counted activation, so pausing cannot change what happens.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Sequence
from enum import Enum
from functools import partial
from math import inf
from time import perf_counter
from typing import NamedTuple

from ..asset import Asset
from ..runtime.base_player import DEFAULT_STEP
from ..runtime.inputs import CheckedInput
from ..runtime.journal import Input
from ..runtime.snapshots import Snapshot
from ..runtime.steps import Step
from .breakpoints import Breakpoint, BreakpointChecker, Reason
from .call_stack import StackEntry
from .inspector import Inspector, sentence
from .profile import Profile
from .recorder import ActivationWrapper, RunRecord
from .replayer import HaltError, Moment, Replayer

SLOWDOWN = 5
"""The factor by which a frame may pass its limit of processor time while it is observed."""


class _Goal(Enum):
    """Where play is to pause, besides at breakpoints."""

    INTO = "the next activation"
    OVER = "the next activation outside the current sequence or loop"
    FRAME = "the end of the frame"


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


class Stepper(Inspector):
    """A player with breakpoints, stepping and profiling.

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

    def forget_past(self) -> None:
        """Drop the checkpoints and all that is queued, but keep the counts. Call between turns."""
        self.pause = None
        self._waiting.clear()
        self._begin_record()

    @property
    def is_held(self) -> bool:
        """Whether the debugger is paused, or has gone back and not yet caught up."""
        return bool(self.pause or self._waiting) or self._is_behind

    @property
    def is_stepping(self) -> bool:
        """Whether the debugger will stop at the next node that runs."""
        return self._goal in (_Goal.INTO, _Goal.OVER)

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
        self._go(_Goal.INTO)

    def step_over(self, skipped: Container[int] = (), *, holds_nodes: bool = True) -> None:
        """Go on to the next activation that is not inside the current sequence or loop.

        It also passes the nodes in `skipped`. With `holds_nodes` false, it passes only those.
        """
        self._go(_Goal.OVER if holds_nodes else _Goal.INTO, skipped=skipped)

    def next_frame(self) -> None:
        """Go on to the end of the frame, unless a breakpoint comes first."""
        self._go(_Goal.FRAME)
        if not self.pause:
            self.tick(self.state.delta)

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
        self._goal: _Goal | None = None
        self._skipped: Container[int] = ()
        self._resumed = Moment(-1)
        # The most progress that has been made. Up to there, playing is replaying.
        self._furthest = self.progress
        self._replayer = Replayer(self.player, self.recorder)

    def _arm(self) -> None:
        """Choose the wrapper of each node, for the current breakpoints and profile."""
        checker, profile = self._checker, self.profile if self._is_profiling else None
        nodes = range(len(self.graph.nodes))
        self._replay_wrappers: list[ActivationWrapper | None] = [
            checker.run_activation if i in checker.nodes else None for i in nodes
        ]
        # The wrappers for turns that are played for the first time. Only these are profiled.
        self._first_time_wrappers = self._replay_wrappers
        if profile:

            def both(node: int, socket: str, step: Step) -> Step | None:
                return checker.run_activation(
                    node, socket, partial(profile.run_activation, node, socket, step)
                )

            self._first_time_wrappers = [
                both if armed else profile.run_activation for armed in self._replay_wrappers
            ]

    def _go(self, goal: _Goal | None, frames: float = inf, skipped: Container[int] = ()) -> None:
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
                over = (
                    self._resumed.step if goal == _Goal.OVER and turn == self._resumed.turn else 0
                )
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
        if goal == _Goal.FRAME and self.state.frame > frame:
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

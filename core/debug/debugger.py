"""A player that stops at breakpoints, and steps both ways.

A pause throws away the Python stack and leaves the state as it is. Going on, or back, restores a
checkpoint and replays to a counted activation, so pausing cannot change what happens.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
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
from .breakpoints import Breakpoint, BreakpointChecker, Reason
from .call_stack import StackEntry
from .inspector import Inspector, sentence
from .profile import Profile
from .recorder import ActivationWrapper, RunRecord
from .replayer import HaltError, Moment, Replayer

SLOWDOWN = 5
"""By this much a frame may pass its limit of processor time, since watching it takes time."""
INTO, OVER, FRAME = "into", "over", "frame"


class Pause(NamedTuple):
    reason: str
    node: int | None
    """The node about to run; None between flows."""
    stack: tuple[int, ...]
    """That node, and those that led to it, back to the handler or the node that was done."""
    culprit: int | None
    """Another node that the reason points at, such as where a NaN comes from."""
    moment: Moment


class Debugger(Inspector):
    """While it is held, ticks and inputs wait their turn, and `resume` plays them."""

    _replayer: Replayer

    def __init__(
        self,
        asset: Asset,
        seed: int = 0,
        graph: int | None = None,
        *,
        journal: Sequence[Input] = (),
    ) -> None:
        super().__init__(asset, seed, graph, journal=journal)
        self.machine.cpu_seconds *= SLOWDOWN
        self.pause: Pause | None = None
        self.profile: Profile | None = None
        self._is_profiling = False
        self._waiting: deque[Callable[[], None]] = deque()
        self._hit_handler: Callable[[Moment, Reason | None], None] = self._halt
        self._begin_record()
        self.break_on()

    @classmethod
    def take_over(cls, player: BasePlayer, seconds: float = 0.5) -> Debugger:
        """Carry on another's run. Its past is known too, if that replays in the given time."""
        self = cls(player.asset, player.state.seed, player.graph_index, journal=player.journal)
        self.outbox.delivered = player.state.effects
        deadline = perf_counter() + seconds
        while self.progress < player.progress and not self.stopped and perf_counter() < deadline:
            self._play_turn()
        if self.progress != player.progress or self.stopped != player.stopped:
            self.restore(player.snapshot())
        self.machine.warnings.update(player.machine.warnings)
        return self

    def hand_back(self) -> Player:
        """A plain player that carries on the run, once whatever was held has been played."""
        self.break_on()
        self.resume()
        player = Player(self.asset, self.state.seed, self.graph_index)
        player.restore(self.snapshot())
        player.machine.warnings.update(self.machine.warnings)
        return player

    @property
    def is_held(self) -> bool:
        """Whether it is paused, or has gone back and not yet caught up."""
        return bool(self.pause or self._waiting) or self._is_behind

    @property
    def is_stepping(self) -> bool:
        """Whether it will stop at the next node that runs."""
        return self._goal in (INTO, OVER)

    def break_on(self, *breakpoints: Breakpoint) -> None:
        """Replace the breakpoints. One that does not fit raises LookupError or ValueError."""
        self._checker = BreakpointChecker(self, breakpoints, self._on_breakpoint)
        self._arm()

    def set_profiling(self, is_on: bool) -> None:
        """Turning it on begins a new `profile`."""
        if is_on and not self._is_profiling:
            self.profile = Profile(self.recorder)
        self._is_profiling = is_on
        self._arm()

    def resume(self, frames: float = inf) -> None:
        """Go on to the next breakpoint: through at most so many frames that have been played
        before, and then through the ticks and inputs that wait.
        """
        self._go(None, frames)

    def step_into(self) -> None:
        """To the next activation, or the end of the turn. From between turns, if nothing is left
        to play, the next tick or input stops at its first node.
        """
        self._go(INTO)

    def step_over(self) -> None:
        """The same, but past all that a sequence or a loop holds."""
        self._go(OVER)

    def next_frame(self) -> None:
        """To the end of the frame, unless a breakpoint comes first."""
        self._go(FRAME)
        if not self.pause:
            self.tick(self.state.delta)

    def step_back(self, seconds: float = inf) -> None:
        """To the activation before, searching for at most that long."""
        self._go_back(seconds, to_any_node=True)

    def run_back(self, seconds: float = inf) -> None:
        """To where a breakpoint last applied, searching for at most that long."""
        self._go_back(seconds, to_any_node=False)

    def change(self, key: int | str, value: Value) -> None:
        """Set a variable or a property at this very moment. What was played after it is dropped."""
        is_pointer = isinstance(key, str) and key.startswith("/")
        given = (
            self.inputs.pointer(str(key), value) if is_pointer else self.inputs.variable(key, value)
        )
        pause, (turn, step), frame = self.pause, self._moment, self.state.frame
        replayer = self._replayer
        self.outbox.delivered = self.state.effects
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
        self._when_free(False, super().start)

    def tick(self, seconds: float = DEFAULT_STEP) -> None:
        if seconds != self.state.delta:
            self.inputs.step(seconds)
        self._when_free(True, super().tick, seconds)

    def give(self, given: CheckedInput) -> None:
        self._when_free(given.needs_start, super().give, given)

    def replay(self, frame: int) -> None:
        while self.state.frame <= frame and not self.state.stopped and not self.is_held:
            self._play_turn()
        if self.is_held:
            self._waiting.append(partial(self.replay, frame))

    def snapshot(self) -> Snapshot:
        """In the midst of a flow, of the moment before its turn."""
        checkpoint = (
            self._replayer.checkpoints.latest(self._moment.turn) if self._moment.step else None
        )
        return checkpoint.snapshot if checkpoint else super().snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """The counts and the record of the past begin anew."""
        super().restore(snapshot)
        self.recorder.record.copy_from(RunRecord([0] * len(self.hits), {}, {}))
        self.pause = None
        self._waiting.clear()
        self._begin_record()

    @property
    def _is_behind(self) -> bool:
        return self.progress < self._furthest and not self.state.stopped

    @property
    def _moment(self) -> Moment:
        return self.pause.moment if self.pause else Moment(self.progress)

    def _when_free(self, needs_start: bool, call: Callable[..., None], *arguments: object) -> None:
        if needs_start and not self.state.frame:
            self.start()
        if self.is_held:
            self._waiting.append(partial(self._when_free, needs_start, call, *arguments))
        else:
            call(*arguments)

    def _begin_record(self) -> None:
        self.first_frame = self.state.frame
        """Where the counts begin."""
        self._goal: str | None = None
        self._resumed = Moment(-1)
        self._furthest = self.progress
        """The most progress that has been made. Up to there, playing is replaying."""
        self._replayer = Replayer(self.player, self.recorder)

    def _arm(self) -> None:
        checker, profile = self._checker, self.profile if self._is_profiling else None
        nodes = range(len(self.graph.nodes))
        self._replay_wrappers: list[ActivationWrapper | None] = [
            checker.around if i in checker.nodes else None for i in nodes
        ]
        self._first_time_wrappers = self._replay_wrappers
        """For turns that are played for the first time."""
        if profile:

            def both(node: int, socket: str, step: Step) -> Step | None:
                return checker.around(node, socket, partial(profile.around, node, socket, step))

            self._first_time_wrappers = [
                both if armed else profile.around for armed in self._replay_wrappers
            ]

    def _go(self, goal: str | None, frames: float = inf) -> None:
        self._resumed = self._moment
        if self._resumed.step:
            self._replayer.seek(Moment(self._resumed.turn))
        self.pause, self._goal = None, goal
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
        if moment > self._resumed:
            raise HaltError(moment, reason)

    def _halt_at_node(self, visit: StackEntry) -> None:
        if not visit.is_hidden:
            self._halt(Moment(self._replayer.turn, visit.step), None)

    def _stop_at(self, moment: Moment, reason: Reason | None) -> None:
        visit, self._goal = self._replayer.seek(moment), None
        if visit is None:
            text, culprit = reason or Reason("Between flows.")
            self.pause = Pause(text, None, (), culprit, Moment(self.progress))
            return
        cause, nodes = self.recorder.cause, self.graph.nodes
        stack = [node for node in visit.path() if nodes[node].origin == node]
        stack += [] if nodes[cause].is_handler or stack[-1:] == [cause] else [cause]
        text, culprit = reason or Reason(sentence(f"{self.mention(visit.node)} is about to run"))
        self.pause = Pause(text, visit.node, tuple(stack), culprit, Moment(moment.turn, visit.step))

    def _go_back(self, seconds: float, to_any_node: bool) -> None:
        now = end = self._moment
        found: deque[tuple[Moment, Reason | None]] = deque(maxlen=1)
        deadline, reason = perf_counter() + seconds, "The record goes back no further."

        def note(moment: Moment, why: Reason | None = None) -> None:
            if moment < now:
                found.append((moment, why))

        def visit(each: StackEntry) -> None:
            if to_any_node:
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
                        replayer.trace_turn(visit, None)
                    else:
                        replayer.play_turn(self._replay_wrappers, self._checker)
                if end.step:
                    replayer.trace_until(end.step, visit, None if to_any_node else self._checker)
                end = Moment(checkpoint.position)
        finally:
            self._hit_handler = self._halt
        self._stop_at(*(found[0] if found else (end, Reason(reason))))

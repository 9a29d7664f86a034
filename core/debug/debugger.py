"""The debugger: a `Stepper` that also goes back, and whose run can be changed or handed over."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Mapping
from math import inf
from time import perf_counter

from ..runtime.base_player import BasePlayer
from ..runtime.journal import Input
from ..runtime.player import Player
from ..values import Value
from .breakpoints import AtNode, Reason
from .call_stack import StackEntry
from .replayer import Moment
from .stepper import Stepper


class Debugger(Stepper):
    """A player that stops at breakpoints, steps both ways, and takes edits during a pause."""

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

    def take_turn_back(self) -> AtNode | None:
        """Go to the start of the turn that a pause has interrupted, if there is one.

        Returns a breakpoint at which the turn would be interrupted again.
        """
        if self.pause is None or self.pause.node is None:
            return None
        again = AtNode(self.pause.node, hits=self.hits[self.pause.node])
        self._stop_at(Moment(self.pause.moment.turn), None)
        return again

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

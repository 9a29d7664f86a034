"""Takes a run to any moment that it has been at, by restoring a checkpoint and replaying."""

from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import NamedTuple

from ..runtime.journal import PHASES
from ..runtime.player import Player
from ..runtime.snapshots import Checkpoint, SnapshotStore
from ..runtime.steps import Step
from .breakpoints import BreakpointChecker, Reason
from .call_stack import CallStack, StackEntry
from .recorder import ActivationWrapper, Recorder, RunRecord

CHECKPOINT_SECONDS = 0.05
"""The work between two checkpoints, and so the most that a step has to replay."""
OnNode = Callable[[StackEntry], None]
"""A function that is called before each activation of one of the file's nodes."""


class Moment(NamedTuple):
    """A place in a run."""

    turn: int
    step: int = 0
    """The activation of the turn's frame that comes next; 0 is before the turn."""


class HaltError(Exception):
    """Leaves a turn from inside it. The run's state stays as it is at that moment."""

    def __init__(self, moment: Moment, reason: Reason | None = None) -> None:
        self.moment, self.reason = moment, reason


class Replayer:
    """Plays a player's turns under observation, and keeps checkpoints from the present on."""

    def __init__(self, player: Player, recorder: Recorder) -> None:
        self._player, self._recorder = player, recorder
        self.checkpoints = SnapshotStore[RunRecord]()
        self.turn = 0
        """The turn that is being played, or was last."""
        self._unwrapped: list[ActivationWrapper | None] = [None] * len(player.graph.nodes)
        self._add_checkpoint()

    def play_turn(
        self, wrappers: list[ActivationWrapper | None], checker: BreakpointChecker | None
    ) -> None:
        """Play one turn, with a wrapper around some nodes' activations."""
        self.turn = self._player.progress
        self._recorder.arm(wrappers)
        given = self._player.next_input()
        if checker and checker.watched and (not given or given.kind == PHASES):
            checker.before_frame()
            self._player.play_turn()
            checker.after_frame()
        else:
            self._player.play_turn()

    def trace_turn(self, on_node: OnNode, checker: BreakpointChecker | None, over: int = 0) -> None:
        """Play one turn slowly, with its call stack. `over` is an activation to step over."""
        stack, nodes = CallStack(self._player.machine, over), self._player.graph.nodes

        def wrapper(node: int, socket: str, step: Step) -> Step | None:
            entry = stack.enter(node)
            if nodes[node].origin == node:
                on_node(entry)
            following = (
                checker.run_activation(node, socket, step)
                if checker and node in checker.nodes
                else step()
            )
            stack.leave(entry, following)
            return following

        self.play_turn([wrapper] * len(nodes), checker)

    def trace_until(
        self, step: int, on_node: OnNode, checker: BreakpointChecker | None
    ) -> StackEntry | None:
        """Trace a turn up to an activation, and return that, or None if the turn ends first."""
        reached = []

        def stop_there(entry: StackEntry) -> None:
            if entry.step >= step:
                reached.append(entry)
                raise HaltError(Moment(self.turn, entry.step))
            on_node(entry)

        with suppress(HaltError):
            self.trace_turn(stop_there, checker)
        return reached[0] if reached else None

    def seek(self, moment: Moment) -> StackEntry | None:
        """Go to a moment that has been played, past any breakpoint. Returns its activation."""
        checkpoint, player = self.checkpoints.latest(moment.turn), self._player
        assert checkpoint
        is_inside_a_flow = bool(player.machine.stack)
        if is_inside_a_flow or not checkpoint.position <= player.progress <= moment.turn:
            self.rewind(checkpoint)
        while self.is_before(moment.turn):
            self.play_turn(self._unwrapped, None)
        if not moment.step:
            return None
        self._add_checkpoint()
        return self.trace_until(moment.step, lambda _: None, None)

    def rewind(self, checkpoint: Checkpoint[RunRecord]) -> None:
        """Restore the player and the record to a checkpoint."""
        self._player.restore(checkpoint.snapshot)
        self._recorder.record.copy_from(checkpoint.extra)

    def is_before(self, turn: int) -> bool:
        """Whether playing on would bring the run nearer to a turn."""
        player = self._player
        return player.progress < turn and not (player.stopped and not player.next_input())

    def count_work(self, seconds: float) -> None:
        """Note how long a turn took, and add a checkpoint after enough work."""
        self._work_left -= seconds
        if self._work_left < 0:
            self._add_checkpoint()

    def _add_checkpoint(self) -> None:
        began, turn = perf_counter(), self._player.progress
        latest = self.checkpoints.latest(turn)
        if latest is None or latest.position < turn:
            record = self._recorder.record.copy()
            self.checkpoints.add(turn, self._player.snapshot(), record, record.size)
        # A large state is saved less often, so that saving takes at most a sixth of the time.
        took = perf_counter() - began
        self._work_left = CHECKPOINT_SECONDS and max(CHECKPOINT_SECONDS, 5 * took)

"""Random access to the frames of a run, in bounded memory."""

from .player import Player, Snapshot

MOST_SNAPSHOTS = 1024
MOST_VALUES = 4_000_000
"""Over all snapshots. A large scene gets fewer of them."""


class FrameHistory:
    """Keeps evenly spaced snapshots, and doubles the spacing whenever there are too many."""

    def __init__(self, player: Player) -> None:
        self._player, self._journal = player, player.journal
        self._spacing = 8
        self.snapshots: dict[int, Snapshot] = {}
        self.frontier = -1
        """The last frame that has been played."""

    def record(self) -> None:
        """Call after each new frame, from frame 0 on."""
        player, state = self._player, self._player.state
        self._journal, self.frontier = player.journal, player.frame
        if player.frame % self._spacing or player.frame in self.snapshots:
            return
        self.snapshots[player.frame] = player.snapshot()
        if len(self.snapshots) > max(min(MOST_SNAPSHOTS, MOST_VALUES // state.size), 2):
            self._spacing *= 2
            self.snapshots = {f: s for f, s in self.snapshots.items() if not f % self._spacing}

    def seek(self, frame: int) -> None:
        """Go to a frame, or to the frontier if that is nearer."""
        player = self._player
        if player.journal is not self._journal:  # An input in the past has made a new future.
            self.snapshots = {f: s for f, s in self.snapshots.items() if f <= player.frame}
            self._journal, self.frontier = player.journal, player.frame
        frame = min(frame, self.frontier)
        nearest = frame - frame % self._spacing
        if self.snapshots and not nearest <= player.frame <= frame:
            player.restore(self.snapshots[nearest])
        player.replay(frame)

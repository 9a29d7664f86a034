"""Random access to the frames of a run, for a timeline."""

from .base_player import BasePlayer
from .snapshots import SnapshotStore

LEAST_SPACING = 8


class FrameHistory:
    """Takes snapshots as a run goes on, and goes to any frame by replaying from one."""

    def __init__(self, player: BasePlayer) -> None:
        self._player, self._journal = player, player.journal
        self.snapshots = SnapshotStore[None]()
        self.frontier = -1
        """The last frame that has been played."""
        self.least_spacing = LEAST_SPACING
        """The fewest frames between two snapshots. A run that only goes forward needs few."""

    def record(self) -> None:
        """Note a newly played frame, and take a snapshot if one is due. Call it for every frame."""
        player, snapshots = self._player, self.snapshots
        self._journal, self.frontier = player.journal, player.frame
        latest = snapshots.latest(player.frame)
        if not latest or player.frame - latest.position >= max(
            self.least_spacing, snapshots.spacing
        ):
            snapshots.add(player.frame, player.snapshot(), None)

    def seek(self, frame: int) -> None:
        """Go to a frame, or to the last that has been played if that is nearer."""
        player = self._player
        if player.journal is not self._journal:  # An input in the past has made a new future.
            self.snapshots.drop_after(player.frame)
            self._journal, self.frontier = player.journal, player.frame
        frame = min(frame, self.frontier)
        nearest = self.snapshots.latest(frame)
        if nearest and not nearest.position <= player.frame <= frame:
            player.restore(nearest.snapshot)
        player.replay(frame)

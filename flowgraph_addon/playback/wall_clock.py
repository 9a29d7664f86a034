"""Gives a graph the date and time during Play."""

from datetime import datetime, timedelta

from ...core.runtime.base_player import BasePlayer

CLOCK_DRIFT = 0.5
"""The seconds by which a graph's clock may be wrong, after a pause or on a slow machine."""


class ClockFeed:
    """Keeps one run's clock near the computer's."""

    def __init__(self) -> None:
        self._origin = 0.0
        """The Unix time at which the run began, by the clock that it was given last."""

    def supply(self, player: BasePlayer) -> None:
        """Tell the graph the time, at first and whenever the run has drifted from it."""
        now = datetime.now().astimezone()
        origin, offset = now.timestamp() - player.time, now.utcoffset() or timedelta()
        if abs(origin - self._origin) >= CLOCK_DRIFT:
            self._origin = origin
            player.give(player.inputs.clock(now.timestamp(), offset.total_seconds()))

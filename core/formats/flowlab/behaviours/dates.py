"""Behaviours that tell the date and the time of day, by the clock in the journal."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from math import floor

from ....runtime.inputs import ClockInput
from ....runtime.machine import Hook
from ....runtime.node_context import NodeContext
from ....runtime.state import TIME_TOLERANCE
from ....runtime.steps import Step
from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..values import as_number

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
UNSET = ClockInput(946_684_800.0, 0.0)
"""The clock of a run that is given none: the start of the year 2000, in UTC."""
EARLIEST, LATEST = -6e10, 2.5e11
"""The stamps, in about the years 68 and 9892, between which there is a date."""


class WallClock:
    """The time of day, which goes on from the last `clock` input as the run's time does."""

    def __init__(self, n: NodeContext) -> None:
        self._state = n.state
        self._kept: dict[None, ClockInput] = n.state.table("flowlab/clock")
        """The clock as it was at the start of the run."""
        n.machine.hooks["clock"] = Hook(self._set)

    def stamp(self) -> float:
        """Return the whole seconds since 1970."""
        began = self._kept.get(None, UNSET).stamp
        return float(floor(began + self._state.time + TIME_TOLERANCE))

    def local(self, stamp: float) -> datetime:
        offset = self._kept.get(None, UNSET).utc_offset
        return EPOCH + timedelta(seconds=floor(max(EARLIEST, min(stamp + offset, LATEST))))

    def _set(self, _target: None, given: ClockInput) -> None:
        self._kept[None] = given._replace(stamp=given.stamp - self._state.time)


def _sending_parts(
    context: BehaviourContext, parts: Callable[[datetime, float], dict[str, float]]
) -> Actions:
    """Return the actions that send the parts of a local time and of its stamp, by output."""
    clock = context.node_context.singleton(WallClock)

    def tell(instance: int, value: Value) -> Step | None:
        stamp = as_number(value)
        found = parts(clock.local(stamp), stamp)
        return context.send(instance, *((name, float(each)) for name, each in found.items()))

    return {"now": lambda instance, _: tell(instance, clock.stamp()), "stamp": tell}


@behaviour("Calendar", "now, stamp > year, month, date, day", ignores_keys=True)
def calendar(context: BehaviourContext) -> Actions:
    """Sends the local date, of today or of a Unix time."""

    def parts(time: datetime, _stamp: float) -> dict[str, float]:
        day = time.isoweekday() % 7 + 1
        return {"year": time.year, "month": time.month, "date": time.day, "day": day}

    return _sending_parts(context, parts)


@behaviour("Clock", "now, stamp > hour, min, sec, stamp", ignores_keys=True)
def clock(context: BehaviourContext) -> Actions:
    """Sends the local time of day, of now or of a Unix time."""
    return _sending_parts(
        context, lambda t, stamp: {"hour": t.hour, "min": t.minute, "sec": t.second, "stamp": stamp}
    )

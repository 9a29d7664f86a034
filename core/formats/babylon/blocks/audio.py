"""Sounds. Their state is the graph's; a host that hears the outbox makes them audible."""

from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from ....runtime.machine import Hook
from ....runtime.node_context import NodeContext
from ....runtime.operands import Operand, computed
from ....runtime.outbox import Sound
from ....runtime.state import TIME_TOLERANCE
from ....runtime.steps import Step
from ....values import Value
from ..block_definition import BlockSockets, block, event_sockets, execution_sockets, instance_of
from ..dispatch import SOUNDS, Dispatcher
from ..values import Record, is_truthy, to_number
from .events import event_step
from .flow import error_step

SOUND_PLAYBACKS = "babylon/sounds"


class SoundPlayback(NamedTuple):
    """The playback state of one sound."""

    volume: float = 1.0
    ends: float | None = None
    """The time at which the sound ends, or None if it is not playing."""
    left: float | None = None
    """The seconds that remain while the sound is paused."""


def _name(n: NodeContext, given: Value) -> str | None:
    name = given.members.get("name") if isinstance(given, Record) else given
    return name if isinstance(name, str) and name in instance_of(n).coordinator.sounds else None


def _control(
    n: NodeContext, act: Callable[[str, SoundPlayback, float], tuple[SoundPlayback, Sound | None]]
) -> Step:
    """Return the step of a block that controls a sound.

    `act` takes the sound's name, its state and the time, and returns the new state and an effect.
    """
    sound, out, fail, playbacks = (
        n.input("sound"),
        n.flow("out"),
        error_step(n, "out"),
        n.state.table(SOUND_PLAYBACKS),
    )
    n.machine.hooks[SOUNDS] = Hook(lambda: _end_sounds(n))
    n.singleton(Dispatcher)

    def step() -> Step | None:
        if (name := _name(n, sound())) is None:
            return fail()
        playbacks[name], effect = act(
            name, playbacks.get(name, SoundPlayback()), n.state.frame_time
        )
        n.state.invalidate_cache()
        if effect:
            n.machine.outbox.put(effect)
        return out

    return step


def _end_sounds(n: NodeContext) -> None:
    playbacks = n.state.table(SOUND_PLAYBACKS)
    for name in [
        k
        for k, v in playbacks.items()
        if v.ends is not None and v.ends <= n.state.time + TIME_TOLERANCE
    ]:
        playbacks[name] = SoundPlayback(playbacks[name].volume)
        n.state.invalidate_cache()
        n.singleton(Dispatcher).fire("sound ended", name)


def _resumed(
    n: NodeContext, name: str, playback: SoundPlayback, now: float
) -> tuple[SoundPlayback, Sound]:
    return SoundPlayback(playback.volume, now + (playback.left or 0)), Sound(
        n.state.frame, n.index, name, "resume"
    )


@block(
    "PlaySound",
    execution_sockets(
        {"sound": None, "volume": 1.0, "startOffset": 0.0, "loop": False}, "out", "error"
    ),
)
def play(n: NodeContext) -> Step:
    """Plays a sound, over any of it that is still playing, or resumes it."""
    volume, offset, loop = map(n.input, ("volume", "startOffset", "loop"))

    def act(name: str, playback: SoundPlayback, now: float) -> tuple[SoundPlayback, Sound]:
        if playback.left is not None:
            return _resumed(n, name, playback, now)
        seconds, loops = instance_of(n).coordinator.sounds[name].seconds, is_truthy(loop())
        start = start if 0 < (start := to_number(offset())) < inf else 0.0
        ends = inf if loops or seconds is None else now + seconds - start
        effect = Sound(n.state.frame, n.index, name, "play", to_number(volume()), start, loops)
        return SoundPlayback(playback.volume, max(ends, playback.ends or 0.0)), effect

    return _control(n, act)


@block("StopSound", execution_sockets({"sound": None}, "out", "error"))
def stop(n: NodeContext) -> Step:
    """Stops a sound."""

    def act(name: str, playback: SoundPlayback, _now: float) -> tuple[SoundPlayback, Sound]:
        is_silent = playback.ends is None and playback.left is None
        return SoundPlayback(playback.volume, None if is_silent else -inf), Sound(
            n.state.frame, n.index, name, "stop"
        )

    return _control(n, act)


@block("PauseSound", execution_sockets({"sound": None}, "out", "error"))
def pause(n: NodeContext) -> Step:
    """Pauses a sound that is playing, or resumes one that is paused."""

    def act(name: str, playback: SoundPlayback, now: float) -> tuple[SoundPlayback, Sound | None]:
        if playback.left is not None:
            return _resumed(n, name, playback, now)
        if playback.ends is None or playback.ends == -inf:
            return playback, None
        return SoundPlayback(playback.volume, None, playback.ends - now), Sound(
            n.state.frame, n.index, name, "pause"
        )

    return _control(n, act)


@block("SetSoundVolume", execution_sockets({"sound": None, "volume": 1.0}, "out", "error"))
def set_volume(n: NodeContext) -> Step:
    """Sets how loud a sound is, now and when it next plays."""
    volume = n.input("volume")

    def act(name: str, playback: SoundPlayback, _now: float) -> tuple[SoundPlayback, Sound]:
        level = to_number(volume())
        return playback._replace(volume=level), Sound(n.state.frame, n.index, name, "volume", level)

    return _control(n, act)


def _query(n: NodeContext, answer: Callable[[SoundPlayback], Value]) -> dict[str, Operand]:
    """Return the outputs of a block that reads something from a sound's state."""
    sound, playbacks, otherwise = (
        n.input("sound"),
        n.state.table(SOUND_PLAYBACKS),
        instance_of(n).sockets.outputs["value"],
    )

    def value() -> Value:
        return (
            otherwise
            if (name := _name(n, sound())) is None
            else answer(playbacks.get(name, SoundPlayback()))
        )

    return {"value": computed(value), "isValid": computed(lambda: _name(n, sound()) is not None)}


@block("GetSoundVolume", BlockSockets({"sound": None}, {"value": 0.0, "isValid": False}))
def get_volume(n: NodeContext) -> dict[str, Operand]:
    """How loud a sound is."""
    return _query(n, lambda playback: playback.volume)


@block("IsSoundPlaying", BlockSockets({"sound": None}, {"value": False, "isValid": False}))
def is_playing(n: NodeContext) -> dict[str, Operand]:
    """Whether a sound is playing."""
    return _query(n, lambda playback: playback.ends not in (None, -inf))


@block("SoundEndedEvent", event_sockets({"sound": None}, {}))
def ended(n: NodeContext) -> None:
    """Fires when a sound has ended, or has been stopped."""
    sound, step = n.input("sound"), event_step(n)

    def accept(name: str) -> Iterator[Step]:
        if _name(n, sound()) == name:
            yield step

    n.singleton(Dispatcher).listen(n, "sound ended", "NoTrigger", accept)

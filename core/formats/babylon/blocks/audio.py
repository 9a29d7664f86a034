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
from ..catalogue import Shape, block, doing, event, placed
from ..dispatch import SOUNDS, Dispatcher
from ..values import Record, is_truthy, to_number
from .events import fired
from .flow import failing

VOICES = "babylon/sounds"


class Voice(NamedTuple):
    volume: float = 1.0
    ends: float | None = None
    """When it falls silent; None once it has."""
    left: float | None = None
    """While it is paused, the seconds that remain."""


def _name(n: NodeContext, given: Value) -> str | None:
    name = given.members.get("name") if isinstance(given, Record) else given
    return name if isinstance(name, str) and name in placed(n).world.sounds else None


def _control(
    n: NodeContext, act: Callable[[str, Voice, float], tuple[Voice, Sound | None]]
) -> Step:
    """`act` takes the sound's name, its state and the time."""
    sound, out, fail, voices = (
        n.input("sound"),
        n.flow("out"),
        failing(n, "out"),
        n.state.table(VOICES),
    )
    n.machine.hooks[SOUNDS] = Hook(lambda: _end_sounds(n))
    n.singleton(Dispatcher)

    def step() -> Step | None:
        if (name := _name(n, sound())) is None:
            return fail()
        voices[name], effect = act(name, voices.get(name, Voice()), n.state.frame_time)
        n.state.invalidate_cache()
        if effect:
            n.machine.outbox.put(effect)
        return out

    return step


def _end_sounds(n: NodeContext) -> None:
    voices = n.state.table(VOICES)
    for name in [
        k
        for k, v in voices.items()
        if v.ends is not None and v.ends <= n.state.time + TIME_TOLERANCE
    ]:
        voices[name] = Voice(voices[name].volume)
        n.state.invalidate_cache()
        n.singleton(Dispatcher).fire("sound ended", name)


def _resumed(n: NodeContext, name: str, voice: Voice, now: float) -> tuple[Voice, Sound]:
    return Voice(voice.volume, now + (voice.left or 0)), Sound(
        n.state.frame, n.index, name, "resume"
    )


@block(
    "PlaySound",
    doing({"sound": None, "volume": 1.0, "startOffset": 0.0, "loop": False}, "out", "error"),
)
def play(n: NodeContext) -> Step:
    """Plays a sound, over any of it that is still playing, or resumes it."""
    volume, offset, loop = map(n.input, ("volume", "startOffset", "loop"))

    def act(name: str, voice: Voice, now: float) -> tuple[Voice, Sound]:
        if voice.left is not None:
            return _resumed(n, name, voice, now)
        seconds, loops = placed(n).world.sounds[name].seconds, is_truthy(loop())
        start = start if 0 < (start := to_number(offset())) < inf else 0.0
        ends = inf if loops or seconds is None else now + seconds - start
        effect = Sound(n.state.frame, n.index, name, "play", to_number(volume()), start, loops)
        return Voice(voice.volume, max(ends, voice.ends or 0.0)), effect

    return _control(n, act)


@block("StopSound", doing({"sound": None}, "out", "error"))
def stop(n: NodeContext) -> Step:
    """Stops a sound."""

    def act(name: str, voice: Voice, _now: float) -> tuple[Voice, Sound]:
        is_silent = voice.ends is None and voice.left is None
        return Voice(voice.volume, None if is_silent else -inf), Sound(
            n.state.frame, n.index, name, "stop"
        )

    return _control(n, act)


@block("PauseSound", doing({"sound": None}, "out", "error"))
def pause(n: NodeContext) -> Step:
    """Pauses a sound that is playing, or resumes one that is paused."""

    def act(name: str, voice: Voice, now: float) -> tuple[Voice, Sound | None]:
        if voice.left is not None:
            return _resumed(n, name, voice, now)
        if voice.ends is None or voice.ends == -inf:
            return voice, None
        return Voice(voice.volume, None, voice.ends - now), Sound(
            n.state.frame, n.index, name, "pause"
        )

    return _control(n, act)


@block("SetSoundVolume", doing({"sound": None, "volume": 1.0}, "out", "error"))
def set_volume(n: NodeContext) -> Step:
    """Sets how loud a sound is, now and when it next plays."""
    volume = n.input("volume")

    def act(name: str, voice: Voice, _now: float) -> tuple[Voice, Sound]:
        level = to_number(volume())
        return voice._replace(volume=level), Sound(n.state.frame, n.index, name, "volume", level)

    return _control(n, act)


def _asking(n: NodeContext, answer: Callable[[Voice], Value]) -> dict[str, Operand]:
    sound, voices, otherwise = (
        n.input("sound"),
        n.state.table(VOICES),
        placed(n).shape.outputs["value"],
    )

    def value() -> Value:
        return (
            otherwise if (name := _name(n, sound())) is None else answer(voices.get(name, Voice()))
        )

    return {"value": computed(value), "isValid": computed(lambda: _name(n, sound()) is not None)}


@block("GetSoundVolume", Shape({"sound": None}, {"value": 0.0, "isValid": False}))
def get_volume(n: NodeContext) -> dict[str, Operand]:
    """How loud a sound is."""
    return _asking(n, lambda voice: voice.volume)


@block("IsSoundPlaying", Shape({"sound": None}, {"value": False, "isValid": False}))
def is_playing(n: NodeContext) -> dict[str, Operand]:
    """Whether a sound is playing."""
    return _asking(n, lambda voice: voice.ends not in (None, -inf))


@block("SoundEndedEvent", event({"sound": None}, {}))
def ended(n: NodeContext) -> None:
    """Fires when a sound has ended, or has been stopped."""
    sound, step = n.input("sound"), fired(n)

    def accept(name: str) -> Iterator[Step]:
        if _name(n, sound()) == name:
            yield step

    n.singleton(Dispatcher).listen(n, "sound ended", "NoTrigger", accept)

"""Makes an asset's sounds audible."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import bpy

from ...core import Sound
from ..nodes.typed_api import given
from .sounds import aud

if TYPE_CHECKING:
    from aud import Device, Handle
    from aud import Sound as Samples

VOICES = 32
"""How many times one sound can be playing at once."""


class SoundPlayer:
    """Plays the sounds of one running asset on Blender's audio device."""

    def __init__(self, decode: Callable[[], Mapping[str, "Samples"]]) -> None:
        """`decode` gives the sounds by name. It is called when the first one is played."""
        self._decode = decode
        self.voices: dict[str, list[tuple[Handle, float]]] = defaultdict(list)
        """By sound: each of its handles, with the volume that it was played at."""
        self._volumes: dict[str, float] = {}
        self._held: list[Handle] = []

    @property
    def is_mute(self) -> bool:
        """Whether this Blender has no audio device."""
        return self._device is None

    def hear(self, sound: Sound) -> None:
        """Carry out a graph's request to play, stop, pause or resume a sound, or set its volume."""
        self.hold(False)
        name, voices = sound.name, self.voices[sound.name]
        voices[:] = [each for each in voices if each[0].status]
        if (
            sound.action == "play"
            and self._device
            and name in self._sounds
            and len(voices) < VOICES
        ):
            handle = self._device.play(self._sounds[name])
            with suppress(aud.error):  # It has already ended.
                handle.position, handle.loop_count = sound.offset, -1 if sound.loops else 0
                handle.pitch = sound.pitch
            voices.append((handle, sound.volume))
        elif sound.action == "volume":
            self._volumes[name] = sound.volume
        for handle, volume in voices:
            with suppress(aud.error):  # It has just ended.
                level = volume * self._volumes.get(name, 1.0)
                handle.volume = min(level, 4.0) if level > 0 else 0.0
                if sound.action in ("stop", "pause", "resume"):
                    getattr(handle, sound.action)()

    def hold(self, is_held: bool) -> None:
        """Pause or resume the sounds along with Play. Those that the graph paused stay paused."""
        if is_held:
            self._held += [each for each in self._handles() if each.pause()]
        while self._held and not is_held:
            self._held.pop().resume()

    def fall_silent(self) -> None:
        """Stop every sound."""
        for handle in self._handles():
            handle.stop()
        self.voices.clear()

    def _handles(self) -> list["Handle"]:
        return [handle for voices in self.voices.values() for handle, _ in voices]

    @cached_property
    def _sounds(self) -> Mapping[str, "Samples"]:
        return self._decode()

    @cached_property
    def _device(self) -> "Device | None":
        """The audio device of the preferences, or None if this Blender has no sound."""
        preferences = given(bpy.context.preferences)
        if aud and preferences.system.audio_device != "None":
            with suppress(aud.error):
                device: Device = aud.Device(preferences.system.audio_device)
                return device
        return None

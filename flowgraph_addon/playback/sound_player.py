"""Makes an asset's sounds audible."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import bpy

from ...core import Sound
from .sounds import aud

VOICES = 32
"""Of one sound at once."""


class SoundPlayer:
    def __init__(self, decode: Callable[[], Mapping[str, Any]]) -> None:
        """`decode` gives the sounds by name. It is called when the first one is played."""
        self._decode = decode
        self.voices: dict[str, list[tuple[Any, float]]] = defaultdict(list)
        """By sound: each of its handles, with the volume that it was played at."""
        self._volumes: dict[str, float] = {}
        self._held: list[Any] = []

    @property
    def is_mute(self) -> bool:
        return self._device is None

    def hear(self, sound: Sound) -> None:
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
                handle.position, handle.loop_count = sound.offset, -sound.loops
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
        """Sounds wait while Play does. Those that the graph has paused stay so."""
        if is_held:
            self._held += [each for each in self._handles() if each.pause()]
        while self._held and not is_held:
            self._held.pop().resume()

    def fall_silent(self) -> None:
        for handle in self._handles():
            handle.stop()
        self.voices.clear()

    def _handles(self) -> list[Any]:
        return [handle for voices in self.voices.values() for handle, _ in voices]

    @cached_property
    def _sounds(self) -> Mapping[str, Any]:
        return self._decode()

    @cached_property
    def _device(self) -> Any:
        """The one in the preferences, or None if this Blender has no sound."""
        preferences: Any = bpy.context.preferences
        if aud and preferences.system.audio_device != "None":
            with suppress(aud.error):
                return aud.Device(preferences.system.audio_device)
        return None

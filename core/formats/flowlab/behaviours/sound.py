"""The Sound behaviour, which asks the host to play, and knows when the sound is over."""

from math import inf
from typing import NamedTuple

from ....runtime.outbox import Sound
from ....runtime.state import TIME_TOLERANCE
from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Ports, behaviour
from ..payload import PayloadNode
from ..values import as_number, as_text

SHORT_PORTS = ("play", "pause", "stop", "vol"), ("playing", "pause", "stop", "vol", "done")
MOST_VOICES = 32


class SoundVoices(NamedTuple):
    """What one node is playing for one instance."""

    name: str
    ends: tuple[float, ...]
    """When each playing of the sound is over, in the game's time."""
    paused: float | None = None
    """When they were paused."""


class SoundNode:
    """One Sound node's actions."""

    def __init__(self, context: BehaviourContext) -> None:
        self._context, self._state, config = context, context.state, context.config
        self._name, self.set_name = context.stored_input(config["sound"] or "sound", as_text)
        self._volume, self._set_volume = context.stored_input(config["volume"], as_number)
        self._offset, self.set_offset = context.stored_input(0.0, as_number)
        self._pitch, self.set_pitch = context.stored_input(config["pitch"], as_number)
        self._voices: dict[int, SoundVoices] = context.instance_table()
        self._volumes: dict[str, float] = context.state.table("flowlab/volumes")
        """What the host has been told of each sound's volume."""
        self._finish = context.trigger(context.out("done"))
        context.game.deliveries.append(self._deliver)

    def play(self, instance: int, _value: Value) -> None:
        config, now, name = self._context.config, self._context.game.time, self._name(instance)
        voices = self._voices.get(instance)
        if voices and voices.paused is not None and voices.name == name:
            ends = tuple(each + now - voices.paused for each in voices.ends)
            self._voices[instance] = SoundVoices(name, ends)
            self._ask(name, "resume")
            return
        overlaps = voices is not None and config["overlap"] and voices.name == name
        if voices and not overlaps:
            self.stop(instance, 1.0)
        offset, pitch = max(self._offset(instance), 0.0), self._pitch(instance) / 100
        pitch = max(0.5, min(pitch, 2.0))
        length = config["seconds"] or self._context.game.level.media.sounds.get(name, 0.0)
        end = inf if config["loop"] else now + max(length - offset, 0.0) / pitch
        earlier = voices.ends[1 - MOST_VOICES :] if voices and overlaps else ()
        self._voices[instance] = SoundVoices(name, (*earlier, end))
        self._tell_volume(instance)
        self._ask(name, "play", 1.0, offset, config["loop"], pitch)

    def pause(self, instance: int, _value: Value) -> None:
        voices = self._voices.get(instance)
        if voices and voices.paused is None:
            self._voices[instance] = voices._replace(paused=self._context.game.time)
        self._ask(voices.name if voices else self._name(instance), "pause")

    def stop(self, instance: int, _value: Value) -> None:
        voices = self._voices.pop(instance, None)
        self._ask(voices.name if voices else self._name(instance), "stop")

    def set_volume(self, instance: int, value: Value) -> None:
        self._set_volume(instance, value)
        self._tell_volume(instance)

    def _tell_volume(self, instance: int) -> None:
        name, level = self._name(instance), max(0.0, min(self._volume(instance) / 100, 1.0))
        if level != self._volumes.get(name, 1.0):
            self._volumes[name] = level
            self._ask(name, "volume", level)

    def _ask(self, name: str, action: str, *details: Value) -> None:
        n = self._context.node_context
        n.machine.outbox.put(Sound(self._state.frame, n.index, name, action, *details))

    def _deliver(self) -> None:
        """Send `done` for each playing that is over."""
        now, due = self._context.game.time + TIME_TOLERANCE, list[int]()
        for instance, voices in list(self._voices.items()):
            if voices.paused is None and min(voices.ends) <= now:
                left = tuple(each for each in voices.ends if each > now)
                due += [instance] * (len(voices.ends) - len(left))
                self._voices[instance] = voices._replace(ends=left)
                if not left:
                    del self._voices[instance]
        for instance in due:
            self._finish(instance, 1.0)


def _short_ports(saved: PayloadNode) -> Ports | None:
    return SHORT_PORTS if saved.inputs is None and not saved.json.get("ext") else None


@behaviour(
    "Sound",
    "play, pause, stop, vol, url, pan, pos, pitch"
    " > playing, pause, stop, vol, done, pan, pos, pitch",
    "components.SoundEffect2",
    {"sound": "", "volume": 100.0, "pitch": 100.0, "loop": False, "overlap": False, "seconds": 0.0},
    layout=_short_ports,
    subject=lambda config: config["sound"],
)
def sound(context: BehaviourContext) -> Actions:
    """Asks the host to play, pause or stop a sound, and sends `done` when that is over."""
    node = SoundNode(context)
    passed = {"pause": node.pause, "stop": node.stop, "vol": node.set_volume}
    return {
        "play": context.passing("playing", node.play),
        "url": node.set_name,
        "pan": context.out("pan"),
        "pos": context.passing("pos", node.set_offset),
        "pitch": context.passing("pitch", node.set_pitch),
        **{name: context.passing(name, each) for name, each in passed.items()},
    }

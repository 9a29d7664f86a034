"""Plays animation groups: the scene's own, and those that PlayAnimation makes of keyframes."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from math import fmod
from typing import NamedTuple

from ...maths import ieee, quaternion, vector
from ...runtime.machine import Hook
from ...runtime.node_context import NodeContext
from ...runtime.steps import Step
from ...values import FLOAT, INT, Value
from .block_definition import instance_of
from .dispatch import ANIMATE
from .easing import Easing
from .json_pointers import PointerPath
from .properties import FPS, PLAYBACKS, frames_of
from .values import MATRICES, QUATERNION, WIDTHS, Quaternion, to_number, type_of

SLACK = 1e-6
"""How near two positions in an animation must be to count as equal, in frames."""


@dataclass(frozen=True)
class PropertyKeyframes:
    """The output of an Interpolation block: keyframes for a property, without an object yet."""

    path: str
    frames: tuple[float, ...]
    values: tuple[Value, ...]
    easing: Easing | None

    def __str__(self) -> str:
        return f"animation of {self.path}"

    def at(self, frame: float) -> Value:
        """Return the interpolated value at a frame."""
        key = bisect_right(self.frames, frame) - 1
        if not 0 <= key < len(self.frames) - 1:
            return self.values[0 if key < 0 else -1]
        (start, end), (a, b) = self.frames[key : key + 2], self.values[key : key + 2]
        amount, value_type = ieee.divide(frame - start, end - start), type_of(a)
        amount = self.easing.at(amount) if self.easing else amount
        if value_type not in WIDTHS:
            return ieee.mix(to_number(a), to_number(b), amount) if value_type in (FLOAT, INT) else a
        if value_type in MATRICES or WIDTHS.get(type_of(b)) != len(a):
            return a
        if value_type == QUATERNION:
            return Quaternion(quaternion.slerp(a, b, amount))
        return type(a)(vector.lerp(a, b, amount))


@dataclass(frozen=True)
class KeyframeGroup:
    """An animation group that PlayAnimation has made: keyframes, each with the object it moves."""

    serial: int
    tracks: tuple[tuple[Value, PropertyKeyframes], ...]

    def __hash__(self) -> int:
        return self.serial

    def __str__(self) -> str:
        return f"animation of {self.tracks[0][1].path}"


class GroupPlayback(NamedTuple):
    """The state of an animation group that is playing or paused."""

    nodes: tuple[int, ...]
    """The PlayAnimation blocks that wait for the group, one at most in each context."""
    start: float
    end: float
    speed: float
    loops: bool
    began: float | None = None
    """The time of the first frame after the group was played, or None until then."""
    frame: float = 0.0
    is_paused: bool = False


class PlayAnimationBlock(NamedTuple):
    """A PlayAnimation block's context, and the steps that its event outputs fire."""

    context: int
    track_ended: Step | None
    track_looped: Step | None
    looped: Step | None


class Animator:
    """Advances the playing animation groups of one player in each frame."""

    def __init__(self, n: NodeContext) -> None:
        self._machine, self._state, self._scene = n.machine, n.state, instance_of(n).scene
        self._paths = instance_of(n).coordinator.paths
        self.playbacks: dict[Value, GroupPlayback] = n.state.table(PLAYBACKS)
        """The playbacks, by `KeyframeGroup` or by the reference of a group of the scene."""
        self.blocks: dict[int, PlayAnimationBlock] = {}
        n.machine.hooks[ANIMATE] = Hook(self._animate)
        n.machine.pending_work.append(self._pending_work)

    def range_of(self, group: Value) -> tuple[float, float]:
        """Return a group's first and last frame."""
        if isinstance(group, KeyframeGroup):
            return 0.0, max(keys.frames[-1] for _, keys in group.tracks)
        return frames_of(self._scene, group)

    def play(
        self, group: Value, node: int, start: float, end: float, speed: float, loops: bool
    ) -> None:
        """Start a group for a block. A group that another context has started just goes on."""
        context = self.blocks[node].context
        for owner, keys in group.tracks if isinstance(group, KeyframeGroup) else ():
            self.cancel(context, owner, keys.path)
        self.stop(context, group)
        if playback := self.playbacks.get(group):
            self.playbacks[group] = playback._replace(nodes=(*playback.nodes, node))
            return
        if speed < 0:
            start, end, speed = end, start, -speed
        first, last = self.range_of(group)
        speed = -speed if start > end else speed
        start, end = (
            start if first <= start <= last else first,
            end if first <= end <= last else last,
        )
        self.playbacks[group] = GroupPlayback((node,), start, end, speed, loops)

    def stop(self, context: int, group: Value) -> GroupPlayback | None:
        """Stop a group if the context has played it, and return its playback if so."""
        playback = self.playbacks.get(group)
        if playback and any(self.blocks[node].context == context for node in playback.nodes):
            self._state.invalidate_cache()
            return self.playbacks.pop(group)
        return None

    def cancel(self, context: int, owner: Value, path: Value) -> None:
        """Stop the context's groups that animate a property."""
        found = self._paths.find(owner, path) if self.playbacks else None
        for group in list(self.playbacks) if found else ():
            if isinstance(group, KeyframeGroup):
                moves = any(self._is_same(e, keys.path, owner, path) for e, keys in group.tracks)
            else:
                clip = self._scene.model.animations.get(group)
                moves = bool(clip and found and "." not in path and found.slot in clip.slots)
            if moves:
                self.stop(context, group)

    def _is_same(self, owner: Value, path: Value, other_owner: Value, other_path: Value) -> bool:
        """Whether two paths name one property. A pointer names it in a way of its own."""
        if PointerPath not in (type(path), type(other_path)):
            return bool(owner == other_owner and path == other_path)
        a, b = self._paths.find(owner, path), self._paths.find(other_owner, other_path)
        return bool(a and b and a.slot == b.slot)

    def _animate(self) -> None:
        for group, playback in list(self.playbacks.items()):
            if self.playbacks.get(group) is playback and not playback.is_paused:
                self._advance(group, playback)

    def _advance(self, group: Value, playback: GroupPlayback) -> None:
        now, (_, start, end, speed, loops, began, before, _) = self._state.time, playback
        began = now if began is None else began
        length, travelled = end - start, (now - began) * FPS * speed
        reached = travelled + (SLACK if speed > 0 else -SLACK)
        is_past = reached >= length if speed > 0 else reached <= length
        is_over = is_past and not loops
        frame = (
            end if is_over or not length else start + fmod(reached, length) - (reached - travelled)
        )
        # A group of keyframes holds its last value from its first pass on, even if it loops.
        held = (start if speed < 0 and is_over else end) if is_past else frame
        self._apply(group, held if isinstance(group, KeyframeGroup) else frame, playback.nodes[0])
        has_looped = before > frame + SLACK if speed > 0 else before < frame
        if is_over:
            del self.playbacks[group]
        else:
            self.playbacks[group] = playback._replace(began=began, frame=frame)
        for node in playback.nodes if has_looped or is_over else ():
            block, tracks = self.blocks[node], range(self._track_count(group))
            steps = [block.track_looped for _ in tracks] + [block.looped] if has_looped else []
            if is_over:
                steps += [block.track_ended for _ in tracks] + [self._machine.completions[node]]
            for step in steps:
                self._machine.run(step)

    def _track_count(self, group: Value) -> int:
        clip = self._scene.model.animations.get(group)
        return (
            len(group.tracks)
            if isinstance(group, KeyframeGroup)
            else len(clip.slots)
            if clip
            else 1
        )

    def _apply(self, group: Value, frame: float, node: int) -> None:
        state, paths, observer = self._state, self._paths, self._machine.observer
        slots: list[int] = []
        if isinstance(group, KeyframeGroup):
            for owner, keys in group.tracks:
                if paths.write(state, owner, keys.path, keys.at(frame)) and observer:
                    slots += [
                        each.slot
                        for each in [paths.find(owner, keys.path)]
                        if each and each.slot is not None
                    ]
        elif clip := self._scene.model.animations.get(group):
            clip.apply(min(max(frame / FPS, 0.0), clip.max_time), state.slots)
            slots = clip.slots
        state.epoch += 1
        if observer:
            observer.animating("", slots, node)

    def _pending_work(self) -> Iterator[tuple[str, int, str]]:
        for group, playback in self.playbacks.items():
            name = str(group) if isinstance(group, KeyframeGroup) else self._scene.name_of(group)
            paused = ", paused" if playback.is_paused else ""
            yield "animation", playback.nodes[0], f"{name} at frame {playback.frame:.1f}{paused}"

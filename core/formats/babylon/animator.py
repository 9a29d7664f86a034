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
from .catalogue import placed
from .dispatch import ANIMATE
from .easing import Easing
from .properties import FPS, RUNS, frames_of
from .values import MATRICES, QUATERNION, WIDTHS, Quaternion, kind_of, to_number

SLACK = 1e-6
"""In frames."""


@dataclass(frozen=True)
class Keys:
    """What Interpolation gives: keyframes for a property of an object that is yet to be named."""

    path: str
    frames: tuple[float, ...]
    values: tuple[Value, ...]
    easing: Easing | None

    def __str__(self) -> str:
        return f"animation of {self.path}"

    def at(self, frame: float) -> Value:
        key = bisect_right(self.frames, frame) - 1
        if not 0 <= key < len(self.frames) - 1:
            return self.values[0 if key < 0 else -1]
        (start, end), (a, b) = self.frames[key : key + 2], self.values[key : key + 2]
        amount, kind = ieee.divide(frame - start, end - start), kind_of(a)
        amount = self.easing.at(amount) if self.easing else amount
        if kind not in WIDTHS:
            return ieee.mix(to_number(a), to_number(b), amount) if kind in (FLOAT, INT) else a
        if kind in MATRICES or WIDTHS.get(kind_of(b)) != len(a):
            return a
        if kind == QUATERNION:
            return Quaternion(quaternion.slerp(a, b, amount))
        return type(a)(vector.lerp(a, b, amount))


@dataclass(frozen=True)
class Group:
    """Keyframes, each with the object that it moves."""

    serial: int
    tracks: tuple[tuple[Value, Keys], ...]

    def __hash__(self) -> int:
        return self.serial

    def __str__(self) -> str:
        return f"animation of {self.tracks[0][1].path}"


class Run(NamedTuple):
    nodes: tuple[int, ...]
    """The PlayAnimation blocks that wait for it, one at most in each context."""
    start: float
    end: float
    speed: float
    loops: bool
    began: float | None = None
    """Its clock starts in the first frame after it is played."""
    frame: float = 0.0
    is_paused: bool = False


class Player(NamedTuple):
    """A PlayAnimation block, and what it fires."""

    context: int
    track_ended: Step | None
    track_looped: Step | None
    looped: Step | None


class Animator:
    def __init__(self, n: NodeContext) -> None:
        self._machine, self._state, self._world = n.machine, n.state, placed(n).world
        self.runs: dict[Value, Run] = n.state.table(RUNS)
        """By group: a `Group`, or the reference of one of the scene's."""
        self.players: dict[int, Player] = {}
        n.machine.hooks[ANIMATE] = Hook(self._animate)
        n.machine.pending_work.append(self._under_way)

    def range_of(self, group: Value) -> tuple[float, float]:
        if isinstance(group, Group):
            return 0.0, max(keys.frames[-1] for _, keys in group.tracks)
        return frames_of(self._world, group)

    def play(
        self, group: Value, node: int, start: float, end: float, speed: float, loops: bool
    ) -> None:
        """One that another context has started goes on as it is."""
        context = self.players[node].context
        for owner, keys in group.tracks if isinstance(group, Group) else ():
            self.cancel(context, owner, keys.path)
        self.stop(context, group)
        if run := self.runs.get(group):
            self.runs[group] = run._replace(nodes=(*run.nodes, node))
            return
        if speed < 0:
            start, end, speed = end, start, -speed
        first, last = self.range_of(group)
        speed = -speed if start > end else speed
        start, end = (
            start if first <= start <= last else first,
            end if first <= end <= last else last,
        )
        self.runs[group] = Run((node,), start, end, speed, loops)

    def stop(self, context: int, group: Value) -> Run | None:
        """Only a context that has played a group can stop it."""
        run = self.runs.get(group)
        if run and any(self.players[node].context == context for node in run.nodes):
            self._state.invalidate_cache()
            return self.runs.pop(group)
        return None

    def cancel(self, context: int, owner: Value, path: Value) -> None:
        """Stop whatever moves a property."""
        found = self._world.paths.find(owner, path) if self.runs else None
        for group in list(self.runs) if found else ():
            if isinstance(group, Group):
                moves = any(each == owner and keys.path == path for each, keys in group.tracks)
            else:
                clip = self._world.scene.animations.get(group)
                moves = bool(clip and found and "." not in path and found.slot in clip.slots)
            if moves:
                self.stop(context, group)

    def _animate(self) -> None:
        for group, run in list(self.runs.items()):
            if self.runs.get(group) is run and not run.is_paused:
                self._advance(group, run)

    def _advance(self, group: Value, run: Run) -> None:
        now, (_, start, end, speed, loops, began, before, _) = self._state.time, run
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
        self._show(group, held if isinstance(group, Group) else frame, run.nodes[0])
        has_looped = before > frame + SLACK if speed > 0 else before < frame
        if is_over:
            del self.runs[group]
        else:
            self.runs[group] = run._replace(began=began, frame=frame)
        for node in run.nodes if has_looped or is_over else ():
            player, tracks = self.players[node], range(self._track_count(group))
            steps = [player.track_looped for _ in tracks] + [player.looped] if has_looped else []
            if is_over:
                steps += [player.track_ended for _ in tracks] + [self._machine.completions[node]]
            for step in steps:
                self._machine.run(step)

    def _track_count(self, group: Value) -> int:
        clip = self._world.scene.animations.get(group)
        return len(group.tracks) if isinstance(group, Group) else len(clip.slots) if clip else 1

    def _show(self, group: Value, frame: float, node: int) -> None:
        state, paths, observer = self._state, self._world.paths, self._machine.observer
        slots: list[int] = []
        if isinstance(group, Group):
            for owner, keys in group.tracks:
                if paths.write(state, owner, keys.path, keys.at(frame)) and observer:
                    slots += [
                        each.slot
                        for each in [paths.find(owner, keys.path)]
                        if each and each.slot is not None
                    ]
        elif clip := self._world.scene.animations.get(group):
            clip.apply(min(max(frame / FPS, 0.0), clip.max_time), state.slots)
            slots = clip.slots
        state.epoch += 1
        if observer:
            observer.animating("", slots, node)

    def _under_way(self) -> Iterator[tuple[str, int, str]]:
        for group, run in self.runs.items():
            name = str(group) if isinstance(group, Group) else self._world.name(group)
            yield (
                "animation",
                run.nodes[0],
                f"{name} at frame {run.frame:.1f}{', paused' * run.is_paused}",
            )

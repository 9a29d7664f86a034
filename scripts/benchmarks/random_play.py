"""Decides whether a mutant behaves differently, by long random play. It uses nothing of `diff`.

A mutant has its original's indices, so their slots are compared one for one.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from math import isclose
from pathlib import Path
from random import Random

import flowgraph_core as fg
from flowgraph_core.runtime.inputs import CheckedInput
from flowgraph_core.runtime.observers import Observer
from flowgraph_core.runtime.operands import Getter, Operand
from flowgraph_core.runtime.steps import Step
from flowgraph_core.values import Value

TOLERANCE = 2e-4
SESSIONS = 6
Session = list[list[CheckedInput]]
"""The inputs before each frame."""


class SharedDraws(Observer):
    """Makes a random number depend on the node that reads it, which a mutation does not move."""

    def __init__(self, seed: int) -> None:
        self._seed, self._frame = seed, -1
        self._runs = Counter[int]()
        self._reader, self._drawn = 0, dict[int, float]()

    def activation(self, node: int, socket: str, step: Step, targets: Sequence[Operand]) -> Step:
        def noted() -> Step | None:
            if self._frame != self.machine.state.frame:
                self._frame, self._runs = self.machine.state.frame, Counter()
            self._runs[node] += 1
            self._reader, self._drawn = node, {}
            return step()

        return noted

    def random_numbers(self, node: int) -> Getter:
        def draw() -> float:
            if node not in self._drawn:
                place = self._frame, self._reader, self._runs[self._reader], len(self._drawn)
                self._drawn[node] = Random(f"{self._seed} {place}").random()
            return self._drawn[node]

        return draw


class RandomPlay:
    """Plays a model with the inputs of its trace, and with random ones, and remembers the runs."""

    def __init__(self, model: Path, trace: Path, frames: int, seed: int) -> None:
        asset, random = fg.load(model), Random(seed)
        player = fg.Player(asset)
        self._sessions = [_random_session(player, frames, random) for _ in range(SESSIONS)]
        self._sessions[0] = _traced_session(player, trace, frames)
        self._is_random = any(asset.graph().using("math/random"))
        self._expected = list(self._observations(asset))

    def tells_apart(self, mutant: Path) -> bool:
        observed = self._observations(fg.load(mutant))
        return not all(
            a == b or _agree(a, b) for a, b in zip(self._expected, observed, strict=True)
        )

    def _observations(self, asset: fg.Asset) -> Iterator[Value]:
        """Yield, after each frame, the scene's writable properties and what has gone out."""
        writable = [each for each in asset.scene.stored.values() if each.mutable]
        for seed, session in enumerate(self._sessions):
            player = fg.Player(asset, trace=SharedDraws(seed) if self._is_random else None)
            player.start()
            slots = player.state.slots
            for inputs in session:
                for given in inputs:
                    player.give(given)
                player.tick()
                sent = [
                    (each.id, *each.values.values())
                    if isinstance(each, fg.SentEvent)
                    else str(each)
                    for each in player.outbox.drain()
                ]
                yield (
                    tuple([slots[each.slot] for each in writable]),
                    tuple(sent),
                    not player.stopped,
                )


def _agree(old: Value, new: Value) -> bool:
    if isinstance(old, tuple):
        return len(old) == len(new) and all(
            a == b or _agree(a, b) for a, b in zip(old, new, strict=True)
        )
    if isinstance(old, float) and isinstance(new, float):
        return isclose(old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE) or (
            old != old and new != new
        )
    return bool(old == new)


def _traced_session(player: fg.Player, trace: Path, frames: int) -> Session:
    session: Session = [[] for _ in range(frames)]
    for time, kind, node in json.loads(trace.read_text())["inputs"]:
        if round(60 * time) < frames:
            session[round(60 * time)].append(_pick(player, kind, None if node < 0 else node))
    return session


def _pick(player: fg.Player, kind: str, node: int | None) -> CheckedInput:
    if kind == "hover" or node is None:
        return player.inputs.hover(node, 0)
    return player.inputs.select(node, (0, 0, 0), (0, 0, 5), 0)


def _random_session(player: fg.Player, frames: int, random: Random) -> Session:
    """Return clicks and hovers on any mesh, and events with any values, in bursts and pauses."""
    meshes = [index for index, node in enumerate(player.scene.nodes) if node.has_mesh]
    public = [index for index, event in enumerate(player.graph.events) if event.id is not None]
    session: Session = [[] for _ in range(frames)]
    frame, given = 0, _pick(player, "hover", None)
    while (frame := frame + random.choice((1, 1, 2, 3, 5, 10, 30, random.randrange(200)))) < frames:
        if public and random.random() < 0.3:
            index = random.choice(public)
            declared = player.graph.events[index].values
            values = {name: _any_value(each.initial, random) for name, each in declared.items()}
            given = player.inputs.send(index, values)
        elif random.random() < 0.7:  # Otherwise the last input is repeated.
            kind = random.choice(("select", "select", "hover"))
            given = _pick(player, kind, random.choice([*meshes, None]))
        session[frame].append(given)
    return session


def _any_value(example: Value, random: Random) -> Value:
    if isinstance(example, tuple):
        return tuple(random.uniform(-1, 1) for _ in example)
    if isinstance(example, bool):
        return random.random() < 0.5
    if isinstance(example, int):
        return random.randrange(-1, 20)
    return random.uniform(-1, 1) if isinstance(example, float) else example

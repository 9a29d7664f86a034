"""Compares what can be seen of two players: the scene, the events to the host, and the log."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..pseudocode import SceneLabels, Statements
from ..pseudocode.labels import quoted
from ..runtime.outbox import Effect, LogLine, SentEvent
from ..runtime.player import Player
from ..scene.model import NODES, SceneModel
from ..scene_usage import changed_slots
from ..values import Value
from ..view.names import owner_of
from .matching import SceneMatch
from .tolerance import is_close

REFERENCE = re.compile(r"(?:/extensions/\w+)?/[a-z]+/#?\d+")
FRACTION = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")
ABSENT = "not in the scene"


class Discrepancy(NamedTuple):
    """Something that is not the same in the two versions, in words."""

    subject: str
    old: str
    new: str


class _PropertyPair(NamedTuple):
    name: str
    slots: tuple[int | None, int | None]
    is_rotation: bool


class BehaviourJudge:
    """Watches the properties that either graph may change.

    One that both have left as it began is part of the scene, and not of the behaviour.
    """

    def __init__(self, old: Statements, new: Statements, match: SceneMatch) -> None:
        self._statements = old, new
        self._scenes = old.labels.scene, new.labels.scene
        self._labels = [SceneLabels(each.labels.scene, each.labels.members) for each in (old, new)]
        pairs: dict[_PropertyPair, None] = {}
        flagged: dict[tuple[str, int, int], None] = {}
        for side, scene in enumerate(self._scenes):
            other = self._scenes[1 - side]
            flags = {s: (flag, n) for flag, each in scene.flags.items() for n, s in each.items()}
            for slot in sorted(changed_slots(self._statements[side].graph, scene)):
                pointer = scene.pointers[slot]
                if not (scene.stored[pointer].mutable and _is_shown(scene, pointer)):
                    continue
                counterpart = match.counterpart(pointer, not side)
                if slot in flags and counterpart:
                    flag, top = flags[slot]
                    for node in scene.subtree(top):
                        if partner := match.counterpart(f"{NODES}/{node}", not side):
                            index = int(partner.rpartition("/")[2])
                            flagged[(flag, index, node) if side else (flag, node, index)] = None
                    continue
                found = other.stored.get(counterpart or "")
                theirs = found.slot if found else None
                slots = (theirs, slot) if side else (slot, theirs)
                name = self._labels[side].pointer(pointer)
                pairs[_PropertyPair(name, slots, scene.stored[pointer].is_rotation)] = None
        self._pairs, self._flagged = list(pairs), list(flagged)
        self._flag_slots = [
            [slot for each in scene.flags.values() for slot in each.values()] if flagged else []
            for scene in self._scenes
        ]
        self._agreeing_flags: set[tuple[Value, ...]] = set()
        self.cost = 20 + len(pairs) + sum(map(len, self._flag_slots)) // 4
        """The work of one comparison, in the units of a search."""

    def discrepancies(self, old: Player, new: Player) -> list[Discrepancy]:
        """Return what differs now. Call it after each frame, as it drains the outboxes."""
        slots = old.state.slots, new.state.slots
        found = [*self._properties(*slots), *self._flags(*slots)]
        effects = old.outbox.drain(), new.outbox.drain()
        if any(effects):
            found += self._effects(*effects)
        if (old.stopped is None) != (new.stopped is None):
            texts = (each.stopped.message if each.stopped else "goes on" for each in (old, new))
            found.append(Discrepancy("the run", *texts))
        return found

    def _properties(self, old: Sequence[Value], new: Sequence[Value]) -> Iterator[Discrepancy]:
        for name, (first, second), is_rotation in self._pairs:
            a, b = None if first is None else old[first], None if second is None else new[second]
            if a == b or is_close(a, b, is_rotation):
                continue
            sides = zip(self._scenes, (first, second), (a, b), strict=True)
            if not all(
                slot is None or is_close(scene.initial[slot], value, is_rotation)
                for scene, slot, value in sides
            ):
                texts = (ABSENT if each is None else self._labels[0].value(each) for each in (a, b))
                yield Discrepancy(name, *texts)

    def _flags(self, old: Sequence[Value], new: Sequence[Value]) -> list[Discrepancy]:
        """Compare flags as they take effect: what lies below a hidden node is hidden too."""
        key = (*(old[s] for s in self._flag_slots[0]), *(new[s] for s in self._flag_slots[1]))
        if key in self._agreeing_flags:
            return []
        first, second, found = *self._scenes, []
        for flag, one, other in self._flagged:
            now = first.allows(flag, one, old), second.allows(flag, other, new)
            if now[0] != now[1] and now != (
                first.allows(flag, one, first.initial),
                second.allows(flag, other, second.initial),
            ):
                name = f"{self._labels[0].member(f'{NODES}/{one}')}.{flag}"
                found.append(Discrepancy(name, *map(self._labels[0].value, now)))
        if not found:
            self._agreeing_flags.add(key)
        return found

    def _effects(self, old: list[Effect], new: list[Effect]) -> Iterator[Discrepancy]:
        """Yield the first of a frame's log lines, events and sounds that differs."""
        for pair in zip_longest(old, new):
            first, second = (self._words(side, effect) for side, effect in enumerate(pair))
            if not is_close(first[1], second[1]):
                yield Discrepancy("the output", first[0], second[0])
                return

    def _words(self, side: int, effect: Effect | None) -> tuple[str, Value]:
        """Return an effect as text with names, and as a value that can be compared."""
        labels, statements = self._labels[side], self._statements[side]

        def named(match: re.Match[str]) -> str:
            return labels.member(match[0]) if match[0] in labels.members else match[0]

        if isinstance(effect, SentEvent):
            event = statements.graph.nodes[effect.node].config.get("event", -1)
            values = {}
            for name, value in sorted(effect.values.items()):
                collection = statements.expressions.indices.of_event_value(event, name)
                given = f"{collection}/{value}" if collection else value
                is_member = isinstance(given, str) and given in labels.members
                values[name] = (
                    (labels.member(given),) * 2 if is_member else (labels.value(value), value)
                )
            listed = ", ".join(f"{name}: {text}" for name, (text, _) in values.items())
            compared = (effect.id, *((name, value) for name, (_, value) in values.items()))
            return f"send {quoted(effect.id)}({listed})", compared
        if isinstance(effect, LogLine):
            text = REFERENCE.sub(named, effect.text)
            pieces = (float(x) if i % 2 else x for i, x in enumerate(FRACTION.split(text)))
            severity = f" with severity {effect.severity}" if effect.severity else ""
            return f"log {quoted(text)}{severity}", (effect.severity, *pieces)
        return ("nothing", None) if effect is None else (str(effect), effect[2:])


def _is_shown(scene: SceneModel, pointer: str) -> bool:
    """Whether a property is not that of a node outside the default scene."""
    collection, _, index = owner_of(pointer).rpartition("/")
    return collection != NODES or not scene.shown or int(index) in scene.shown
